"""What every selection method promises."""

import inspect
import re
from typing import get_args

import numpy as np
import pandas as pd
import pytest
from helpers import logistic_frame

import scorecard_kit as sk
from scorecard_kit.core.wording import Text, Translations, catalogue
from scorecard_kit.data.draws import at_most
from scorecard_kit.selection import METHODS, MethodName

SMALL = {"trees": 15, "rounds": 5, "max_subsets": 16}
FILTERS = ["business_rules", "missing_rate", "near_constant", "duplicates", "stability"]
REDUNDANCY = ["duplicates", "correlation_filter", "vif", "clustering", "pca"]
JOINT = ["forward", "backward", "bidirectional", "sequential", "subset_search", "rfe", "bayesian_logistic"]
SUPERVISED = [name for name in METHODS if name not in FILTERS + REDUNDANCY]


def quickly(name, sample, binning, **options):
    small = {key: value for key, value in SMALL.items() if key in inspect.signature(METHODS[name]).parameters}
    return METHODS[name](sample, binning, **small | options)


def both_ways(sample):
    return sample, {"raw": None, "woe": sk.fit_binning(sample, solver="exact")}


@pytest.fixture(scope="module")
def awkward():
    frame, rng = logistic_frame(900, {"x": 1, "gaps": 0.7, "coded": 0.5}), np.random.default_rng(1)
    frame = frame.assign(
        gaps=frame["gaps"].mask(rng.random(900) < 0.3).astype("Float64"),
        coded=frame["coded"].mask(rng.random(900) < 0.1, -9),
        text=rng.choice(["own", "rent", "NA", None], 900),
        flag=rng.random(900) < 0.3,
        copy=frame["x"],
        constant=1,
        empty=np.nan,
        infinite=np.where(frame.index == 3, np.inf, rng.normal(size=900)),
        day=pd.date_range("2024-01-01", periods=900),
        name=[f"n{row}" for row in frame.index],
        nested=[[1]] * 900,
        w=rng.choice([1.0, 3.0], 900),
        customer=frame.index // 2,
    )
    return both_ways(sk.Sample(frame, "bad", weight="w", id="customer", special_codes={"coded": [-9]}))


@pytest.fixture(scope="module")
def planted():
    effects = {"strong": 1.0, "medium": 0.7, "noise_1": 0, "noise_2": 0, "noise_3": 0}
    return both_ways(sk.Sample(logistic_frame(4000, effects, seed=3).eval("copy = 2 * strong"), "bad"))


def test_all_31_methods_are_public_and_named_in_the_type():
    assert len(METHODS) == 31
    assert all(getattr(sk.selection, name) is method for name, method in METHODS.items())
    assert set(METHODS) <= set(sk.selection.__all__)
    assert get_args(MethodName) == tuple(METHODS)


@pytest.mark.slow
@pytest.mark.parametrize("basis", ["raw", "woe"])
@pytest.mark.parametrize("name", METHODS)
def test_shape_and_repeatability_on_awkward_columns(name, basis, awkward):
    sample, binning = awkward[0], awkward[1][basis]
    before = sample.frame.copy(deep=True)
    result = quickly(name, sample, binning)
    table = result.table
    assert result.method == name
    assert list(table.columns[:5]) == ["statistic", "p_value", "rank", "selected", "reason"]
    assert sorted(table.index) == sorted(sample.variables)
    assert sorted(result.selected) == sorted(table.index[table["selected"]])
    assert table["reason"].str.endswith(".").all()
    assert table["p_value"].dropna().between(0, 1).all()
    assert list(result.steps.columns[:4]) == ["action", "variable", "statistic", "p_value"]
    if name not in FILTERS:
        assert not {"constant", "empty", "day", "nested"} & set(result.selected)
    pd.testing.assert_frame_equal(METHODS[name](sample, binning, **result.settings).table, table)
    pd.testing.assert_frame_equal(sample.frame, before)


@pytest.mark.parametrize("basis", ["raw", "woe"])
@pytest.mark.parametrize("name", METHODS)
def test_every_reason_and_note_can_be_translated(name, basis, awkward):
    result = quickly(name, awkward[0], awkward[1][basis])
    sentences = [result.note, *result.table["reason"], *result.steps.get("reason", [])]
    assert [sentence for sentence in sentences if not isinstance(sentence, Text)] == []
    assert not any(table.attrs for table in (result.table, result.steps, *result.details.values()))


def test_a_streamed_samples_note_can_be_translated(planted, tmp_path):
    planted[0].frame.to_parquet(tmp_path / "loans.parquet")
    note = sk.selection.duplicates(sk.Sample.from_parquet(tmp_path / "loans.parquet", "bad")).note
    assert Translations({catalogue()["selection.repeated_rows"]: "{repeated} Zeilen."}).apply(note) == "0 Zeilen."


def test_a_reason_is_translated_with_the_phrases_in_it(planted):
    words = Translations(
        {"Correlation": "Korrelation", "{figure} is below {threshold}.": "{figure} ist unter {threshold}."}
    )
    reason = sk.selection.pearson(planted[0], threshold=0.9).table.at["strong", "reason"]
    assert re.fullmatch(r"Korrelation 0\.\d+ ist unter 0\.9\.", words.apply(reason))


@pytest.mark.parametrize("name", METHODS)
def test_nothing_to_judge_and_a_wrong_option(name, awkward):
    for variables in ([], ["constant"]):
        for binning in awkward[1].values():
            result = quickly(name, awkward[0], binning, variables=variables)
            assert list(result.table.index) == variables
            assert name in FILTERS or not result.selected
    with pytest.raises((sk.ScorecardError, TypeError), match="treshold"):
        METHODS[name](awkward[0], treshold=1)


@pytest.mark.slow
@pytest.mark.parametrize(
    "name", [name for name in METHODS if name not in ("business_rules", "duplicates", "stability")]
)
def test_weights_count_and_their_scale_does_not(name, awkward):
    frame = awkward[0].frame[["x", "gaps", "flag", "coded", "bad"]]
    weights = np.where(frame["bad"] & (frame["x"] < 0) | frame["gaps"].isna(), 6.0, 1.0)
    plain, weighted, scaled = (
        quickly(
            name,
            sk.Sample(frame.assign(w=w), "bad", weight="w"),
            None,
            **{"clustering": {"clusters": 2}, "pca": {"components": 2}}.get(name, {}),
        ).table.sort_index()["statistic"]
        for w in (1.0, weights, weights * 1000)
    )
    pd.testing.assert_series_equal(weighted, scaled, rtol=1e-5)
    assert not np.allclose(plain, weighted, equal_nan=True)


@pytest.mark.slow
@pytest.mark.parametrize("basis", ["raw", "woe"])
@pytest.mark.parametrize("name", SUPERVISED)
def test_it_finds_the_signal_and_not_the_noise(name, basis, planted):
    chosen = set(METHODS[name](planted[0], planted[1][basis]).selected)
    assert "medium" in chosen
    assert len(chosen & {"strong", "copy"}) in ([1] if name in JOINT else [1, 2])
    assert len(chosen - {"strong", "copy", "medium"}) <= 1  # of three, at about 5% each


@pytest.mark.parametrize("basis", ["raw", "woe"])
@pytest.mark.parametrize("name", REDUNDANCY)
def test_it_finds_the_copy(name, basis, planted):
    chosen = METHODS[name](planted[0], planted[1][basis]).selected
    assert {"strong", "copy", "medium"} - set(chosen) in ({"strong"}, {"copy"})


@pytest.mark.parametrize("name", ["lasso", "rfe", "tree_importance", "pca"])
def test_a_draw_from_large_data_is_recorded(name, planted):
    result = quickly(name, planted[0], None, max_rows=1000)
    assert 900 < result.rows_used < 1100
    assert f"{result.rows_used:,} of the 4,000 rows" in result.note


def test_a_draw_keeps_rare_bads_and_the_bad_rate():
    sample = sk.Sample(logistic_frame(50_000, {"x": 1}, intercept=-5), "bad")
    drawn = at_most(sample, 5000)
    assert drawn.bads > 400
    assert drawn.bad_rate == pytest.approx(sample.bad_rate, rel=0.1)


@pytest.mark.parametrize("name", ["anova_f", "spearman", "kendall", "chi_square", "mutual_information", "ks", "auc"])
def test_repeated_noise_is_not_significant(name):
    customers, rng = logistic_frame(300, {f"x{i}": 0 for i in range(40)}), np.random.default_rng(0)
    rows = customers.loc[customers.index.repeat(rng.integers(1, 15, 300))].reset_index(names="id")
    rows.iloc[:, 1:-1] += rng.normal(0, 0.2, (len(rows), 40))
    assert (METHODS[name](sk.Sample(rows, "bad", id="id")).table["p_value"] <= 0.05).sum() <= 5
