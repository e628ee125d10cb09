"""The Discovery and Benchmark sheets."""

import pandas as pd

from scorecard_kit.core.findings import NOT_TESTED
from scorecard_kit.core.tables import rows_by_name
from scorecard_kit.discovery.gains import SEARCH_FOLDS
from scorecard_kit.discovery.result import Discovery
from scorecard_kit.report.charts.variables import benchmark_chart
from scorecard_kit.report.document import Answer, Block, Paragraph, Section, Table
from scorecard_kit.report.section import section
from scorecard_kit.report.template import Template


@section("discovery")
def search(template: Template, discovery: Discovery) -> Section:
    taken = template.listed([each.name for each in discovery.taken])
    answer = template.say("discovery_added", names=taken) if taken else template.say("discovery_added_none")
    blocks: list[Block] = [
        Answer(answer if discovery.suggestions else template.say("nothing_discovered")),
        Paragraph(template.say("searched", rows=discovery.rows, variables=len(discovery.variables))),
        _searched(discovery, template),
    ]
    if discovery.suggestions:
        expressions = pd.DataFrame({"variable": discovery.table["name"], "expression": discovery.table["expression"]})
        blocks.append(_found(discovery, template))
        blocks.append(template.table("discovered_expressions", expressions, kinds={"expression": "text"}))
    if discovery.taken:
        flattery = sum(each.flattery for each in discovery.taken)
        text = template.say("search_allowed_for", folds=SEARCH_FOLDS, flattery=flattery, shrinkage=discovery.shrinkage)
        blocks.append(Paragraph(text, template.heading("search_allowance")))
    return template.section("discovery", blocks, portrait=True)


def _searched(discovery: Discovery, template: Template) -> Table:
    rows = [
        {
            "search_kind": kind,
            "search_tried": tried,
            "search_found": sum(each.kind == kind for each in discovery.suggestions),
            "search_taken": sum(each.kind == kind for each in discovery.taken),
        }
        for kind, tried in discovery.tried.items()
    ]
    kinds = dict.fromkeys(["search_tried", "search_found", "search_taken"], "integer")
    return template.table("searched", pd.DataFrame(rows), named=["search_kind"], kinds=kinds)


def _found(discovery: Discovery, template: Template) -> Table:
    found = discovery.table
    outcomes = [discovery.left_out.get(name, template.name("in model")) for name in found["name"]]
    rows = pd.DataFrame(
        {
            "variable": found["name"],
            "search_kind": found["kind"],
            "search_gain": found["gini_gain"],
            "p_value": found["p_value"],
            "search_meaning": found["meaning"],
            "search_outcome": pd.Series(outcomes, dtype=object),
        }
    )
    kinds = {"search_gain": "four", "search_meaning": "text", "search_outcome": "text"}
    return template.table("discovered", rows, named=["search_kind"], kinds=kinds)


@section("benchmark")
def against_boosting(template: Template, benchmark: pd.DataFrame) -> Section:
    if benchmark.empty:
        return template.section("benchmark", [Answer(template.say("no_benchmark"), NOT_TESTED)], portrait=True)
    kinds = dict.fromkeys(["gini", "boosting_gini"], "three") | dict.fromkeys(
        ["difference", "ci_low", "ci_high"], "signed_three"
    )
    chart = benchmark_chart(float(benchmark[["gini", "boosting_gini"]].to_numpy().min()), template)
    table = template.table("benchmark", benchmark.reset_index(), named=["sample"], kinds=kinds, chart=chart)
    return template.section("benchmark", [Answer(benchmark_in_words(benchmark, template)), table], portrait=True)


def benchmark_in_words(benchmark: pd.DataFrame | None, template: Template) -> str:
    if benchmark is None:
        return template.say("boosting_not_run")
    sentences = []
    for sample, row in rows_by_name(benchmark).items():
        key = "boosting_ahead" if row["ci_high"] < 0 else "boosting_behind" if row["ci_low"] > 0 else "boosting_alike"
        ginis = {"gini": row["gini"], "boosting_gini": row["boosting_gini"]}
        sentences.append(template.say(key, sample=template.name(sample).lower(), **ginis))
    return " ".join(sentences) or template.say("no_benchmark")
