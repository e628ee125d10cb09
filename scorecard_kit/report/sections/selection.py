"""The Stepwise sheet, and the tables of selection methods that other reports share."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

import pandas as pd

from scorecard_kit.core.tables import rows_by_name, rows_of
from scorecard_kit.report.charts.variables import gini_by_step_chart
from scorecard_kit.report.document import Answer, Block, Charts, Paragraph, Section, Styled, Table
from scorecard_kit.report.section import section
from scorecard_kit.report.sections.reproduction import pairs_in_words
from scorecard_kit.report.template import Template
from scorecard_kit.selection import Selection, compare
from scorecard_kit.selection.agreement import voters
from scorecard_kit.selection.inputs import Basis
from scorecard_kit.selection.stepwise_rules import DIRECTIONS, FALSE_DISCOVERY_RATE

_STATED_ELSEWHERE = ("variables", "cross_fit", "folds", "seed", "other")
_LONG_MATRIX = 60
_OUT_OF_FOLD: Basis = "out-of-fold WoE"
_IN_SAMPLE: Basis = "in-sample WoE"
_STEP_COLUMNS = [
    *("variable", "step", "action", "statistic", "p_value", "runner_up", "runner_up_value"),
    *("variables", "aic", "bic", "gini", "reason"),
]


@section("stepwise")
def stepwise(template: Template, selections: Mapping[str, Selection], settings: Mapping[str, Any]) -> Section:
    runs, leading = _stepwise_runs(selections), settings["direction"]
    matrix = agreement_table(selections, template, votes=False)
    sentences = list(_how_develop_selected(runs, settings, template))
    in_full = _in_full(runs, template)
    if settings["chain"] is not None or leading not in runs:
        blocks = [methods_table(selections, template), *_in_print(runs, template), matrix, *in_full]
        return template.section("stepwise", blocks, {"method": " ".join(sentences)}, main=matrix)

    lead = runs.pop(leading)
    differing = {label: run for label, run in runs.items() if set(run.selected) != set(lead.selected)}
    agreeing = [label for label in runs if label not in differing]
    steps = _printed_steps(leading, lead, template, gives_the_model=True)
    blocks = [
        _answer(leading, lead, agreeing, differing, template),
        Charts([gini_by_step_chart(template).on(steps)]),
        steps,
        Paragraph(" ".join([_why_it_stopped(lead, template), *sentences[1:]])),
        *_in_print(differing, template),
        *in_full,
        replace(matrix, printed=False),
    ]
    return template.section("stepwise", blocks, {"method": sentences[0]}, portrait=True)


def _answer(
    label: str, lead: Selection, agreeing: Sequence[str], differing: Mapping[str, Selection], template: Template
) -> Answer:
    sentences = [template.say("stepwise_chose", method=template.name(label), count=len(lead.selected))]
    if agreeing:
        sentences.append(template.say("stepwise_agrees", methods=template.listed(list(map(template.name, agreeing)))))
    for other, run in differing.items():
        for key, chosen, without in (("stepwise_adds", run, lead), ("stepwise_omits", lead, run)):
            if names := [name for name in chosen.selected if name not in without.selected]:
                sentences.append(template.say(key, method=template.name(other), names=template.listed(names)))
    return Answer(" ".join(sentences))


def _in_print(runs: Mapping[str, Selection], template: Template) -> Iterator[Block]:
    for label, run in runs.items():
        yield _printed_steps(label, run, template)
        yield Paragraph(_why_it_stopped(run, template))


def _printed_steps(label: str, run: Selection, template: Template, gives_the_model: bool = False) -> Table:
    """Every step, with the information criterion only if the run followed it."""
    criterion = run.settings["criterion"]
    measures = ["statistic", "p_value"] if criterion == "p_value" else ["p_value", criterion]
    columns = ["variable", "step", "action", *measures, "gini", "runner_up", "runner_up_value", "reason"]
    title = template.name(label) + (f" {template.say('gives_the_model')}" if gives_the_model else "")
    return replace(_steps(label, run, columns, title, template), name=f"path_{_as_table_name(label)}")


def _in_full(runs: Mapping[str, Selection], template: Template) -> list[Table]:
    tables = []
    for label, run in runs.items():
        title = template.say("steps_not_printed", method=template.name(label))
        table = _steps(label, run, _STEP_COLUMNS, title, template)
        tables.append(replace(table, note=f"{table.note} {_why_it_stopped(run, template)}", printed=False))
    return tables


def _why_it_stopped(run: Selection, template: Template) -> str:
    return template.say("stopped", count=len(run.selected), why=template.translated(run.note))


@section("stepwise", only_in="validation")
def selections_supplied(template: Template, selections: Mapping[str, Selection]) -> Section:
    runs = _stepwise_runs(selections)
    blocks = [methods_table(selections, template), *_in_print(runs, template)]
    matrix = agreement_table(selections, template, votes=False)
    sentences, bases = [template.say("runs_supplied")], {run.basis for run in runs.values()}
    if bases == {_OUT_OF_FOLD}:
        sentences.append(template.say("tests_out_of_fold"))
    elif bases == {_IN_SAMPLE}:
        sentences.append(template.say("tests_in_sample"))
    blocks += [matrix, *_in_full(runs, template)]
    return template.section("stepwise", blocks, {"method": " ".join(sentences)}, main=matrix)


def _stepwise_runs(selections: Mapping[str, Selection]) -> dict[str, Selection]:
    return {label: run for label, run in selections.items() if run.method in DIRECTIONS}


def _how_develop_selected(
    runs: Mapping[str, Selection], settings: Mapping[str, Any], template: Template
) -> Iterator[str]:
    if settings["chain"] is not None:
        yield template.say("own_chain")
    if runs:
        yield template.say("stepwise_runs")
        yield template.say("tests_out_of_fold" if settings["cross_fit"] else "tests_in_sample")
        if settings["cross_fit"] and settings["criterion"] == "p_value" and settings["p_enter"] is None:
            yield template.say("automatic_level", rate=FALSE_DISCOVERY_RATE)
    if settings["chain"] is None and "backward" not in runs:
        yield template.say("no_backward")


def _rule(run: Selection, template: Template) -> Iterator[str]:
    settings = run.settings
    if settings["criterion"] != "p_value":
        yield template.say("rule_criterion", criterion=settings["criterion"].upper())
    else:
        if run.method != "backward":
            yield template.say("rule_enter", p_enter=settings["p_enter"])
        if run.method != "forward":
            yield template.say("rule_stay", p_stay=settings["p_stay"])
    for limit in ("max_variables", "max_vif"):
        if settings[limit] is not None:
            yield template.say(f"rule_{limit}", limit=settings[limit])


def _steps(label: str, run: Selection, columns: list[str], title: str, template: Template) -> Table:
    criterion = run.settings["criterion"]
    start = run.details["start"].assign(step=0, action="start")
    rows = pd.DataFrame([*rows_of(start), *rows_of(run.steps.reset_index())], columns=_STEP_COLUMNS, dtype=object)
    return template.table(
        "steps",
        rows[columns],
        fill={"method": title, "rule": " ".join(_rule(run, template))},
        headings={
            "statistic": template.heading("statistic_z" if run.basis == _OUT_OF_FOLD else "statistic_chi_square"),
            "runner_up_value": template.heading(f"runner_up_{criterion}"),
        },
        kinds={"runner_up_value": "p_value" if criterion == "p_value" else "one"},
        named=["action"],
        widest={"reason": 30},
        suffix=f"_{_as_table_name(label)}",
    )


def _as_table_name(label: str) -> str:
    """An analyst may label a run with any text, and a table's name takes only letters, digits and underscores."""
    return "".join(mark if mark.isalnum() or mark == "_" else f"_{ord(mark):x}" for mark in label)


def agreement_table(
    selections: Mapping[str, Selection],
    template: Template,
    labels: Sequence[str] = (),
    suffix: str = "",
    votes: bool = True,
) -> Table:
    """Yes, with the rank, or no for each variable and method; blank where the variable had already left."""
    matrix = compare(selections)
    labels = list(labels or selections)
    if len(matrix) > _LONG_MATRIX and not votes:  # the Variables sheet has those that no method kept
        matrix = matrix[matrix[labels].any(axis="columns")]

    def cell(label: str, variable: str, outcomes: Mapping[str, Any]) -> object:
        is_chosen, rank = outcomes[label], outcomes[f"{label}_rank"]
        if is_chosen and not math.isnan(rank):
            return Styled(template.say("chosen_at", rank=int(rank)), "status", "pass")
        if variable not in selections[label].table.index:
            return None
        return template.name("not tested" if is_chosen else "no")

    frame, by_variable = pd.DataFrame({"variable": matrix.index}), rows_by_name(matrix)
    if votes:
        frame["votes"] = matrix["votes"].to_numpy()
        if matrix["vetoes"].any():
            frame["vetoes"] = matrix["vetoes"].to_numpy()
    for label in labels:
        frame[label] = pd.Series([cell(label, name, outcomes) for name, outcomes in by_variable.items()], dtype=object)
    return template.table(
        "votes" if votes else "agreement",
        frame,
        fill={"voters": len(voters(selections))},
        headings={label: template.name(label) for label in labels},
        kinds=dict.fromkeys(labels, "word"),
        suffix=suffix,
    )


def methods_table(selections: Mapping[str, Selection], template: Template) -> Table:
    """Each method with what it was given, what it kept, and its settings."""
    rows = [
        {
            "method": label,
            "basis": run.basis,
            "candidates": len(run.table),
            "kept": len(run.selected),
            "note": f"{template.translated(run.note)} {_settings_in_words(run, template)}".strip(),
        }
        for label, run in selections.items()
    ]
    kinds = {"candidates": "integer", "kept": "integer"}
    return template.table("methods", pd.DataFrame(rows), named=["method", "basis"], kinds=kinds)


def _settings_in_words(run: Selection, template: Template) -> str:
    given = {
        key: value
        for key, value in run.settings.items()
        if key not in _STATED_ELSEWHERE and value not in (None, [], {})
    }
    return template.say("method_settings", settings=pairs_in_words(given, template)) if given else ""
