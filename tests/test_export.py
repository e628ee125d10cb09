"""Exports are executed, and give Python's scores."""

import subprocess
import sys
from pathlib import Path
from unicodedata import normalize
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from engines import run_pmml, run_sql
from helpers import card_of, read_shared, sample_of

import scorecard_kit as sk
from scorecard_kit.cli import main
from scorecard_kit.core.applicants import edge_applicants, expected_scores

ENGINES = ["sqlite", "duckdb", "postgres", pytest.param("spark", marks=pytest.mark.xdist_group("spark")), "pmml"]
NAMES = ["select", 'say "hi"', "back\\slash", "O'Brien's", "with space", "年龄", "a.b", "tick`; --", "x" * 70, "50%"]
LEVELS = [
    "O'Brien",
    'a"b',
    "back\\",
    "\\n",
    "=1+1",
    "#N/A",
    "NA",
    "null",
    "<b>&amp;",
    "São",
    "是",
    "bell\x07",
    "${x}",
    "a b",
    "%",
    "Own",
    "own",
    "01",
    "001",
]
PORTFOLIOS = {
    "hmeq": {"target": "BAD"},
    "heloc": {"target": "RiskPerformance", "bad": "Bad", "special_codes": [-7, -8, -9]},
    "german": {"target": "creditability", "bad": "bad"},
}


@pytest.fixture(params=ENGINES)
def run(request):
    if request.param == "pmml":
        return lambda card, frame: run_pmml(card, frame)[["score", "pd"]].astype(float)
    connection = request.getfixturevalue(request.param) if request.param in ("postgres", "spark") else None
    return lambda card, frame: run_sql(card, frame, request.param, connection)


def assert_agrees(run, card, frame):
    found, expected = run(card, frame), expected_scores(card, frame)
    np.testing.assert_allclose(found["score"], expected["score"], rtol=0, atol=1e-12)
    np.testing.assert_allclose(found["pd"], expected["pd"], rtol=1e-10)


@pytest.fixture(scope="module", params=PORTFOLIOS)
def portfolio(request):
    frame = read_shared(f"data/{request.param}.csv")
    card = sk.develop(sk.Sample(frame, **PORTFOLIOS[request.param]), solver="exact").scorecard
    return card, frame[card.variables]


def test_public_portfolios(run, portfolio, request):
    card, frame = portfolio
    assert_agrees(run, card, frame[:300] if "pmml" in request.node.name else frame)  # pypmml takes a call a row
    assert_agrees(run, card, edge_applicants(card))


def test_case_is_ignored_in_every_script(run):
    levels = ["rent", "São Paulo", "Ärztin", "Großkunde", "business", "İzmir", "οδός", "a*[b]?é"]
    levels += ["съешь же ещё этих мягких французских булок да выпей чаю"]
    sample = sample_of(*((level, 200, 10 + 12 * place) for place, level in enumerate(levels)))
    card = card_of(sample, sk.fit_binning(sample).override(sample, "x", groups=[[level] for level in levels]))
    spellings = (str, str.upper, str.lower, str.title, str.swapcase, lambda text: normalize("NFD", text.upper()))
    known = pd.DataFrame({"x": [spell(level) for level in levels for spell in spellings]})
    assert card.score(known)["score"].tolist() == card.points["points"][: len(levels)].repeat(len(spellings)).tolist()
    assert_agrees(run, card, pd.concat([known, pd.DataFrame({"x": ["Sao Paulo", "IZMIR", "ABBÉ"]})], ignore_index=True))


def random_card(seed):
    rng, rows = np.random.default_rng(seed), 3000
    names, risk = [str(name) for name in rng.permutation(NAMES)[:5]], rng.normal(size=(5, rows))
    columns = [
        np.where(rng.random(rows) < 0.1, rng.choice([np.nan, -9], rows), risk[0] * 10.0 ** rng.integers(-6, 13)),
        rng.permutation(LEVELS)[pd.qcut(risk[1], len(LEVELS), labels=False)],
        pd.Series(risk[2].round(1), dtype=object).mask(rng.random(rows) < 0.1, "X'"),
        pd.qcut(risk[3], 4, labels=False) * 5,
        risk[4] > 0,
    ]
    frame = pd.DataFrame(dict(zip(names, columns, strict=True))).assign(
        bad=rng.logistic(size=rows) < 0.7 * risk.sum(axis=0) - 1
    )
    roles = {"categorical": [names[3]], "case_sensitive": [names[1]] if seed < 3 else []}
    sample = sk.Sample(frame, "bad", **roles, special_codes={names[0]: [-9], names[2]: ["X'"]})
    binning = sk.fit_binning(sample, solver="exact").override(
        sample, names[2], cuts=[-1 / 3, 0.1 + 0.2, 0.7], merge={"missing": 0}
    )
    card = card_of(sample, binning, decimals=seed % 3, unseen=["neutral", "worst", "error"][seed % 3])
    return sk.shift(card, 0.05, oversampled=True) if seed % 2 else card, frame[names]


@pytest.mark.parametrize("seed", range(6))
def test_random_cards_with_awkward_names_and_levels(run, seed):
    card, frame = random_card(seed)
    assert_agrees(run, card, frame[:100])
    applicants = edge_applicants(card)
    assert_agrees(
        run,
        card,
        applicants.astype({frame.columns[3]: object})
        if seed % 3 == 2
        else applicants[applicants[frame.columns[3]] != "Never seen"],
    )


@pytest.fixture(scope="module")
def small_card():
    rows = [
        ["x", "<= 0.7", 1],
        ["x", "(0.7, 10)", 2],
        ["x", ">= 10", 3],
        ["x", "Missing", 4],
        ["town", "São Paulo", 10],
        ["town", "01", 20],
        ["town", "Missing", 30],
    ]
    return sk.read_points_table(
        pd.DataFrame(rows, columns=["variable", "bin", "points"]), base_score=20, base_odds=1, pdo=10
    )


def test_values_as_tables_hold_them(run, small_card, request):
    towns = [" São\xa0 Paulo\t", "Sa\u0303o Paulo", "", "01"]
    assert_agrees(run, small_card, pd.DataFrame({"x": [0.7, np.inf, -np.inf, np.nan], "town": towns}))
    if "pmml" not in request.node.name:  # which declares one type for each field
        assert_agrees(run, small_card, pd.DataFrame({"x": ["9", " 10", "NA", ""], "town": 1.0}))
    if not {"pmml", "sqlite"} & set(request.node.callspec.id.split("-")):
        assert_agrees(run, small_card, pd.DataFrame({"x": np.float32([0.7, 0.71]), "town": 1}))


@pytest.mark.parametrize("dialect", ["sqlite", "duckdb", "postgres"])
def test_what_python_refuses_is_null(dialect, small_card, request):
    connection = request.getfixturevalue("postgres") if dialect == "postgres" else None
    frame = pd.DataFrame({"x": ["about 5", "5", "5"], "town": ["01", "Hull", "01"]})
    assert run_sql(small_card, frame, dialect, connection)["score"].isna().tolist() == [True, True, False]
    with pytest.raises(Exception, match="town"):
        run_sql(small_card, frame[["x"]], dialect, connection)


@pytest.mark.parametrize("cutoff", [None, 560])
def test_pmml_reason_codes(developed, loans, cutoff):
    card, frame = developed.scorecard, loans[1].frame[developed.scorecard.variables][:100]
    ours = card.reasons(frame, cutoff=cutoff, wording=dict(zip(card.variables, card.reason_codes, strict=True)))
    theirs = run_pmml(card, frame, cutoff=cutoff)
    for reason in ("reason_1", "reason_2"):
        given = ours[reason].notna().to_numpy()
        assert theirs[reason][given].tolist() == ours[reason][given].tolist()


def test_the_command_writes_applicants_that_score_as_expected(developed, tmp_path):
    developed.scorecard.save(tmp_path / "card.json")
    assert main(["export", str(tmp_path / "card.json"), "--out", str(tmp_path / "out")]) == 0
    assert len(list((tmp_path / "out").glob("card.*.sql"))) == 4
    assert ElementTree.parse(tmp_path / "out/card.pmml").getroot().get("version") == "4.4"
    for ending in ("csv", "parquet"):
        rows = sk.read_table(tmp_path / f"out/card.applicants.{ending}")
        assert run_sql(developed.scorecard, rows, "duckdb")["score"].tolist() == rows["expected_score"].tolist()
    for name, part in developed.scorecard.characteristics.items():
        assert set(part.bins.assign(rows[name])) == set(range(len(part.bins)))


def test_scoring_imports_no_modelling_library():
    card = Path(__file__).with_name("stored") / "card_v1.json"
    code = (
        "import sys, scorecard_kit as sk; sk.Scorecard.load(sys.argv[1]).score(sk.simulate_portfolio(50)); "
        "print(*sys.modules)"
    )
    loaded = subprocess.check_output([sys.executable, "-W", "ignore", "-c", code, card], text=True).split()
    assert not {"optbinning", "statsmodels", "sklearn", "matplotlib", "openpyxl", "sqlglot"} & set(loaded)
