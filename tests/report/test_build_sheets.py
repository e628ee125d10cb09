"""The sheets on how a card was built: Variables, Binning, Stepwise, Correlation, Model, Benchmark and Scorecard."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from helpers import logistic_frame

import scorecard_kit as sk
from scorecard_kit.core.bins import Bins
from scorecard_kit.core.plain_labels import in_plain_words, plain_labels
from scorecard_kit.core.wording import say
from scorecard_kit.data.interval_words import in_brackets
from scorecard_kit.data.points_bins import PointsRow, read_characteristic
from scorecard_kit.options.about import About
from scorecard_kit.render.excel.grid import PAPERS, POINTS_PER_UNIT, SIDE_MARGIN
from scorecard_kit.render.excel.layout import SMALLEST_SCALE, lay_out
from scorecard_kit.render.formats import values_of
from scorecard_kit.report.build import build_document
from scorecard_kit.report.card_in_print import card_table, how_to_use
from scorecard_kit.report.document import Answer, Paragraph, Subheading
from scorecard_kit.report.inputs import Inputs
from scorecard_kit.report.sections.correlation import correlations
from scorecard_kit.report.sections.discovery import benchmark_in_words
from scorecard_kit.report.sections.variables import variables
from scorecard_kit.report.template import load_template


@pytest.fixture(scope="module")
def result():
    frame = logistic_frame(3000, {"a": 1, "b": 0.8, "c": 0.6})
    frame["a"] = frame["a"].mask(np.arange(3000) % 9 == 0)
    development, test = sk.Sample(frame, "bad").split(0.3, seed=0)
    binning = sk.fit_binning(development, solver="exact").override(development, "a", cuts=[-1, 0.5], reason="Policy.")
    return sk.develop(development, test, binning=binning, separate_base_points=True)


def sheet(result, key, about=None, **changes):
    template = load_template()
    template.settings["sheets"] = [key]
    return build_document(replace(Inputs.of("pack", result, template, about or About()), **changes))


def as_columns(table):
    return pd.DataFrame(values_of(table), columns=[column.key for column in table.columns])


def words(document):
    return " ".join(block.text for block in document.sections[0].blocks if isinstance(block, Answer | Paragraph))


def print_scale(section):
    layout, paper = lay_out(section, PAPERS["A4"], 1, False), PAPERS["A4"]
    across = (paper.width if layout.portrait else paper.height) - 2 * SIDE_MARGIN
    return across / POINTS_PER_UNIT / sum(layout.widths[: layout.printed_columns])


def test_500_candidates_and_40_variables_print_legibly(result):
    names, template = [f"months_since_last_delinquency_on_card_{number}" for number in range(500)], load_template()
    funnel = result.funnel.iloc[[0] * 500].set_axis(pd.Index(names, name="variable"))
    section = variables(template, funnel, {})
    in_brief, statistics, _ = section.tables
    assert (len(in_brief.rows), len(in_brief.columns), section.frozen_columns) == (500, 6, 1)
    assert statistics.printed
    assert statistics.rows[0][statistics.position("bss")] == funnel["bss"].iloc[0]
    assert print_scale(section) >= SMALLEST_SCALE
    matrix = pd.DataFrame(np.random.default_rng(0).normal(size=(60, 40)), columns=names[:40]).corr()
    section = correlations(template, matrix)
    assert print_scale(section) >= SMALLEST_SCALE
    first, second = matrix.abs().where(np.triu(np.ones((40, 40)), 1) > 0).stack().idxmax()
    assert f"{first} and {second}, with a correlation of {matrix.at[first, second]:.2f}" in section.blocks[0].text


def test_a_reason_has_no_exponent():
    assert "0.000038 in the final fit" in say("funnel.weak_in_final_fit", p_value=3.8e-05, limit=1e-5)


def test_bins_have_plain_labels_hold_out_counts_and_missing_off_the_line(result):
    document = sheet(result, "binning")
    table = next(table for table in document.tables.values() if table.title == "a")
    rows, test = as_columns(table), result.samples["test"].frame["a"]
    assert rows["bin"].tolist() == ["Under -1", "-1 to under 0.5", "0.5 or more", "Missing", "Total"]
    counts = pd.cut(test, [-np.inf, -1, 0.5, np.inf], right=False).value_counts(sort=False)
    assert rows["count_test"].tolist() == [*counts, test.isna().sum(), len(test)]
    assert {(series.x, series.joined) for series in table.chart.series[1:]} == {("bin", 3)}
    (story,) = as_columns(document.tables["overrides"])["reason"]
    assert re.fullmatch(r"Policy\.\nBefore: Under [^[(]+\nAfter: Under -1 \| -1 to under 0.5 \| 0.5 or more", story)
    assert "Changed by hand: a." in words(document)


def test_another_run_is_printed_only_where_it_differs(result):
    def printed(document):
        return [name for name, table in document.tables.items() if table.printed]

    assert printed(sheet(result, "stepwise")) == ["path_bidirectional"]
    fewer = sk.selection.forward(result.samples["development"], result.binning, variables=["a", "b"])
    document = sheet(result, "stepwise", selections={**result.selections, "forward": fewer})
    assert printed(document) == ["path_bidirectional", "path_forward"]
    assert "Backward chose the same. Forward left out c." in words(document)


def test_only_the_described_variables_have_a_row(result):
    document = sheet(result, "model", About(descriptions={"a": "Age", "b": "Debt"}, rationales={"a": "Settled"}))
    assert dict(document.tables["descriptions"].rows) == {
        "a": "Description: Age\nRationale: Settled",
        "b": "Description: Debt",
    }
    assert re.search("not provided for (b and c|c and b)", words(document))
    assert "benchmark=True" in words(document)


def test_a_coefficient_is_shaded_by_its_finding(result):
    findings = pd.DataFrame({"check": ["vif", "coefficient_significance"], "variable": "b", "status": ["fail", "warn"]})
    table = sheet(result, "model", findings=findings).tables["coefficients"]
    shades = {
        (row[0], column.key): value.shade
        for row in table.rows
        for column, value in zip(table.columns, row, strict=True)
        if hasattr(value, "shade")
    }
    assert shades == {("b", "vif"): "fail", ("b", "p_value_out_of_fold"): "warn", ("b", "status"): "fail"}


@pytest.mark.parametrize(
    ("low", "high", "said"),
    [(-0.2, -0.1, "boosting ranks better"), (0.1, 0.2, "card ranks better"), (-0.1, 0.1, "does not show")],
)
def test_the_benchmark_names_a_winner_only_beyond_chance(low, high, said):
    benchmark = pd.DataFrame({"gini": 0.5, "boosting_gini": 0.6, "ci_low": low, "ci_high": high}, index=["test"])
    assert said in benchmark_in_words(benchmark, load_template())


def test_an_applicant_can_be_scored_from_the_printed_card(result):
    document = sheet(result, "scorecard", About(descriptions={"a": "Age"}))
    by_variable = {}
    for label, points, *_ in document.tables["card_in_print"].rows:
        if isinstance(label, Subheading):
            bins = by_variable[label.text] = []
        else:
            bins.append(points)
    assert set(by_variable) == {"a: Age", "b", "c"}
    base = document.tables["card_base_points"].rows[0][1]
    score = result.scorecard.score(pd.DataFrame({name: [-99] for name in "abc"}))["score"].item()
    assert base + sum(bins[0] for bins in by_variable.values()) == score
    lowest, highest = (base + sum(map(end, by_variable.values())) for end in (min, max))
    assert f"from {lowest} to {highest}. No cut-off" in words(document)


def test_a_riskier_card_approves_below_its_cutoff_and_shows_no_points_for_what_it_refuses():
    table = pd.DataFrame({"variable": "age", "bin": ["< 30", ">= 30"], "points": [25, 10]})
    card, template = sk.read_points_table(table, higher_is_safer=False).with_cutoff(12), load_template()
    assert "from 10 to 25. A score of 12 or less is approved." in how_to_use(card, template).text
    assert as_columns(card_table(card, {}, template))["points"][1:].tolist() == [25, 10, "Refused"]


@pytest.mark.parametrize("seed", range(20))
def test_intervals_go_into_words_and_back(seed):
    rng = np.random.default_rng(seed)
    cuts = tuple(np.unique((rng.normal(size=seed % 5) * 10.0 ** rng.integers(-5, 8)).round(7)).tolist())
    closed = tuple(np.flatnonzero(rng.random(len(cuts)) < 0.5).tolist())
    bins = Bins("x", "numeric", cuts=cuts, closed_above=closed, special_codes=(-9.0,), missing_and_special_bins=(0, 0))
    labels = plain_labels(bins)
    assert list(map(in_plain_words, bins.labels)) == labels
    rows = [PointsRow("", label, points) for points, label in enumerate(labels)]
    assert read_characteristic("x", rows, False, True, is_from_a_pack=True).bins.labels == bins.labels


def test_words_beside_other_levels_are_levels():
    table = pd.DataFrame({"variable": "age", "bin": ["Under 25", "25-64", "65 or more"], "points": [1, 2, 3]})
    assert sk.read_points_table(table).score(pd.DataFrame({"age": ["Under 25"]}))["score"].item() == 1
    assert in_brackets("Under 1,5") is None
