"""One suite over a DataFrame, Parquet files and a local Spark session."""

import tempfile

import numpy as np
import pandas as pd
import pytest

import scorecard_kit as sk
from scorecard_kit.data.sources import arrow

ROLES = {"target": "bad", "weight": "weight", "id": "customer", "date": "opened"}
VARIABLES = ["income", "arrears", "region"]
on_spark = pytest.mark.xdist_group("spark")


@pytest.fixture(autouse=True)
def small_chunks(monkeypatch):
    monkeypatch.setattr(arrow, "_CELLS_IN_A_CHUNK", 1)


@pytest.fixture(scope="module")
def frame():
    rng, rows = np.random.default_rng(0), 10_000
    income, arrears, region = rng.normal(size=rows), rng.poisson(1, rows), rng.integers(0, 4, rows)
    log_odds = -2 - 0.8 * income + 0.5 * arrears + 0.3 * (region - 1.5)
    return pd.DataFrame(
        {
            "customer": rng.integers(0, 7000, rows),
            "opened": pd.Timestamp("2023-01-01") + pd.to_timedelta(rng.integers(0, 700, rows), "D"),
            "weight": rng.integers(1, 4, rows).astype(float),
            "income": np.where(rng.random(rows) < 0.1, np.nan, np.round(3000 + 500 * income)),
            "arrears": arrears,
            "region": np.array(["north", "south", "east", "west"])[region],
            "noise": rng.normal(size=rows),
            "bad": (rng.random(rows) < 1 / (1 + np.exp(-log_odds))).astype(int),
        }
    )


def as_files(frame, folder, parts):
    folder.mkdir()
    for number, rows in enumerate(np.array_split(np.arange(len(frame)), parts)):
        frame.iloc[rows].to_parquet(folder / f"part-{number}.parquet", index=False, coerce_timestamps="us")
    return folder


@pytest.fixture(
    params=[
        ("parquet", 1),
        ("parquet", 7),
        pytest.param(("spark", 1), marks=on_spark),
        pytest.param(("spark", 3), marks=on_spark),
    ],
    ids=str,
)
def declare(request, frame, tmp_path):
    kind, parts = request.param
    folder = as_files(frame, tmp_path / "loans", parts)
    if kind == "parquet":
        return lambda **roles: sk.Sample.from_parquet(folder, **roles)
    rows = request.getfixturevalue("spark").read.parquet(str(folder)).repartition(parts)
    return lambda **roles: sk.Sample.from_spark(rows, **roles)


@pytest.mark.slow
@pytest.mark.parametrize(
    "roles", [ROLES, {"target": "bad", "ignore": ["customer", "opened", "weight"]}], ids=["id", "plain"]
)
def test_counts_and_coefficients_equal_a_dataframes(declare, frame, roles):
    held, streamed = sk.Sample(frame, **roles), declare(**roles)
    assert (streamed.rows, streamed.bads) == (len(frame), frame["bad"].sum())
    binning, again = sk.fit_binning(held, solver="exact"), sk.fit_binning(streamed, solver="exact")
    for name in VARIABLES:
        pd.testing.assert_frame_equal(again.table(name), binning.table(name), check_exact=True)
    expected, found = (sk.fit_model(sample, binning, variables=VARIABLES) for sample in (held, streamed))
    pd.testing.assert_frame_equal(found.coefficients, expected.coefficients, rtol=1e-8, atol=1e-8)


@pytest.mark.slow
@pytest.mark.parametrize(
    "declare", [("parquet", 7), pytest.param(("spark", 3), marks=on_spark)], indirect=True, ids=str
)
def test_develop_gives_a_dataframes_card(declare, frame, tmp_path):
    held, streamed = (
        sk.develop(*sample.split(0.3, seed=1)) for sample in (sk.Sample(frame, **ROLES), declare(**ROLES))
    )
    assert sorted(streamed.scorecard.variables) == sorted(VARIABLES)
    pd.testing.assert_frame_equal(streamed.scorecard.score(frame), held.scorecard.score(frame), atol=1e-8)
    streamed.to_excel(tmp_path / "pack.xlsx")
    assert "Summary" in pd.ExcelFile(tmp_path / "pack.xlsx", engine="openpyxl").sheet_names


@pytest.mark.slow
@pytest.mark.parametrize("order", ["bad", "opened"])
def test_sorted_files_give_the_card_of_shuffled_ones(frame, tmp_path, order):
    shuffled, ordered = (
        sk.develop(sk.Sample.from_parquet(as_files(rows, tmp_path / name, 5), **ROLES)).scorecard
        for name, rows in (("shuffled", frame), ("sorted", frame.sort_values(order)))
    )
    pd.testing.assert_frame_equal(ordered.score(frame), shuffled.score(frame), atol=1e-8)


@pytest.mark.parametrize(
    "spoil",
    [
        lambda file, frame: file.write_bytes(file.read_bytes()[:500]),
        lambda file, frame: frame.drop(columns="income").to_parquet(file, coerce_timestamps="us"),
        lambda file, frame: frame.astype({"arrears": str}).to_parquet(file, coerce_timestamps="us"),
    ],
    ids=["truncated", "column lost", "type changed"],
)
def test_a_faulty_file_is_named_and_nothing_is_left_behind(frame, tmp_path, monkeypatch, spoil):
    folder, scratch = as_files(frame, tmp_path / "loans", 3), tmp_path / "scratch"
    scratch.mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(scratch))
    declared = sk.Sample.from_parquet(folder, "bad")
    spoil(folder / "part-1.parquet", frame)
    with pytest.raises(sk.ScorecardError, match="part-1"):
        sk.Sample.from_parquet(folder, **ROLES)
    with pytest.raises(sk.ScorecardError, match="part-1"):
        sk.develop(declared)
    assert not list(scratch.iterdir())


@on_spark
def test_a_card_scores_a_spark_dataframe_without_python(spark, frame, tmp_path, capsys):
    card = sk.develop(sk.Sample(frame, **ROLES)).scorecard
    rows = spark.read.parquet(str(as_files(frame.assign(n=range(len(frame))), tmp_path / "loans", 2)))
    scored = sk.export.score_spark(card, rows)
    assert np.allclose(
        scored.orderBy("n").select("score", "pd").collect(), card.score(frame)[["score", "pd"]], 0, 1e-12
    )
    scored.explain()
    plan = capsys.readouterr().out
    assert "Physical Plan" in plan
    assert "Python" not in plan


@pytest.mark.parametrize("id_column", [None, "customer"])
@pytest.mark.parametrize(
    ("column", "value", "message"),
    [("weight", "-1", "'weight' is -1 in row 9,001 "), ("income", "lots", "row 9,001 is 'lots'")],
)
def test_an_error_names_the_row_of_the_file_and_not_of_its_chunk(frame, tmp_path, id_column, column, value, message):
    spoiled = frame.astype({column: "string", "bad": float})
    spoiled.loc[9000, column] = value
    spoiled.loc[::7, "bad"] = np.nan  # excluded rows still count
    with pytest.raises(sk.ScorecardError, match=message):
        sk.Sample.from_parquet(as_files(spoiled, tmp_path / "loans", 2), "bad", weight="weight", id=id_column)


def test_the_subsample_has_the_declaration_of_the_streamed_sample(frame, tmp_path):
    sample = sk.Sample.from_parquet(as_files(frame, tmp_path / "loans", 2), **ROLES, special_codes={"arrears": [0]})
    subsample = sample.drawn()
    assert (subsample.kinds, subsample.special_codes) == (sample.kinds, {"arrears": (0,)})
    assert (subsample.rows_supplied, subsample.streamed_from) == (len(frame), None)
    assert subsample.frame["noise"].sort_index().tolist() == frame["noise"].tolist()
