"""The Variables and Stepwise sheets, and the tables of selection methods that other reports share."""

import math
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import pandas as pd

from scorecard_kit.binning.cross_fit import FOLDS
from scorecard_kit.core.tables import rows_by_name, rows_of
from scorecard_kit.report.document import Block, Paragraph, Section, Styled, Table
from scorecard_kit.report.section import section
from scorecard_kit.report.sections.reproduction import pairs_in_words
from scorecard_kit.report.template import Template
from scorecard_kit.selection import Selection, compare
from scorecard_kit.selection.agreement import voters
from scorecard_kit.selection.inputs import Basis
from scorecard_kit.selection.stepwise_search import DIRECTIONS, FALSE_DISCOVERY_RATE

_STATED_ELSEWHERE = ("variables", "cross_fit", "folds", "seed", "other")
_LONG_MATRIX = 60
_OUT_OF_FOLD: Basis = "out-of-fold WoE"
_IN_SAMPLE: Basis = "in-sample WoE"
_FUNNEL_COLUMNS = [
    "stage",
    *("iv", "strength", "ks", "gini", "bss", "wss", "power", "explained_variance"),
    *("iv_out_of_fold", "ks_out_of_fold", "gini_out_of_fold", "power_out_of_fold", "p_value_out_of_fold"),
    "reason",
]
_STEP_COLUMNS = [
    *("variable", "step", "action", "statistic", "p_value", "runner_up", "runner_up_value"),
    *("variables", "aic", "bic", "gini", "reason"),
]


@section("variables")
def variables(template: Template, funnel: pd.DataFrame, settings: Mapping[str, Any]) -> Section:
    table = template.table("funnel", funnel.filter(_FUNNEL_COLUMNS).reset_index(), named=["stage", "strength"])
    by_stage = funnel["stage"].value_counts(sort=False).iloc[::-1]
    stages = "; ".join(f"{template.name(str(stage))} ({count:,})" for stage, count in by_stage.items())
    method = template.say("in_sample")
    if "iv_out_of_fold" in funnel:
        method = template.say("out_of_fold", folds=settings.get("folds", FOLDS))
    return template.section("variables", [table], {"stages": stages, "method": method}, main=table)


@section("stepwise")
def stepwise(template: Template, selections: Mapping[str, Selection], settings: Mapping[str, Any]) -> Section:
    runs, has_own_chain = _stepwise_runs(selections), settings["chain"] is not None
    blocks: list[Block] = [methods_table(selections, template)] if has_own_chain else []
    for label, run in runs.items():
        blocks += _steps(label, run, template, gives_the_model=not has_own_chain and label == settings["direction"])
    matrix = agreement_table(selections, template, votes=False)
    method = " ".join(_how_develop_selected(runs, settings, template))
    return template.section("stepwise", [*blocks, matrix], {"method": method}, main=matrix)


@section("stepwise", only_in="validation")
def selections_supplied(template: Template, selections: Mapping[str, Selection]) -> Section:
    runs = _stepwise_runs(selections)
    blocks: list[Block] = [methods_table(selections, template)]
    for label, run in runs.items():
        blocks += _steps(label, run, template, gives_the_model=False)
    matrix = agreement_table(selections, template, votes=False)
    sentences, bases = [template.say("runs_supplied")], {run.basis for run in runs.values()}
    if bases == {_OUT_OF_FOLD}:
        sentences.append(template.say("tests_out_of_fold"))
    elif bases == {_IN_SAMPLE}:
        sentences.append(template.say("tests_in_sample"))
    return template.section("stepwise", [*blocks, matrix], {"method": " ".join(sentences)}, main=matrix)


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


def _steps(label: str, run: Selection, template: Template, gives_the_model: bool) -> list[Block]:
    criterion = run.settings["criterion"]
    start = run.details["start"].assign(step=0, action="start")
    rows = pd.DataFrame([*rows_of(start), *rows_of(run.steps.reset_index())], columns=_STEP_COLUMNS, dtype=object)
    method = template.name(label)
    if gives_the_model:
        method += f" {template.say('gives_the_model')}"
    table = template.table(
        "steps",
        rows,
        fill={"method": method, "rule": " ".join(_rule(run, template))},
        headings={
            "statistic": template.heading("statistic_z" if run.basis == _OUT_OF_FOLD else "statistic_chi_square"),
            "runner_up_value": template.heading(f"runner_up_{criterion}"),
        },
        kinds={"runner_up_value": "p_value" if criterion == "p_value" else "one"},
        named=["action"],
        suffix=f"_{_as_table_name(label)}",
    )
    return [table, Paragraph(template.say("stopped", count=len(run.selected), why=template.translated(run.note)))]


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
