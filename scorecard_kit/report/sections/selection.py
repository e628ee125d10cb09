"""The Variables and Stepwise sheets."""

from collections.abc import Mapping, Sequence

import pandas as pd

from scorecard_kit.options.about import About
from scorecard_kit.report.contents import Results
from scorecard_kit.report.document import Block, Paragraph, Sheet, Styled, Table
from scorecard_kit.report.sections.reproduction import in_words
from scorecard_kit.report.template import Template
from scorecard_kit.selection import Selection, compare
from scorecard_kit.selection.stepwise_search import DIRECTIONS, FALSE_DISCOVERY_RATE

_STATED_ELSEWHERE = ("variables", "cross_fit", "folds", "seed", "other")
_LONG_MATRIX = 60
_IN_SAMPLE = ["iv", "strength", "ks", "gini", "bss", "wss", "power", "explained_variance"]
_FUNNEL_COLUMNS = [
    "stage",
    *_IN_SAMPLE,
    *(f"{name}_out_of_fold" for name in ("iv", "ks", "gini", "power", "p_value")),
    "reason",
]


def variables(results: Results, about: About, template: Template) -> Sheet:
    funnel = results.funnel[[column for column in _FUNNEL_COLUMNS if column in results.funnel]]
    table = template.table("funnel", funnel.reset_index(), named=["stage", "strength"])
    stages = results.funnel["stage"].value_counts(sort=False).iloc[::-1]
    counts = "; ".join(f"{template.name(stage)} ({count:,})" for stage, count in stages.items())
    method = (
        template.say("out_of_fold", folds=results.settings["folds"])
        if results.settings["cross_fit"]
        else template.say("in_sample")
    )
    return template.sheet("variables", [table], {"stages": counts, "method": method}, main=table)


def _rule(run: Selection, template: Template) -> str:
    settings, criterion = run.settings, run.settings["criterion"]
    if criterion == "p_value":
        parts = [template.say("rule_enter", p_enter=settings["p_enter"])] * (run.method != "backward")
        parts += [template.say("rule_stay", p_stay=settings["p_stay"])] * (run.method != "forward")
    else:
        parts = [template.say("rule_criterion", criterion=criterion.upper())]
    for limit in ("max_variables", "max_vif"):
        if settings[limit] is not None:
            parts.append(template.say(f"rule_{limit}", limit=settings[limit]))
    return " ".join(parts)


def _trail(label: str, run: Selection, chosen: bool, template: Template) -> list[Block]:
    criterion, steps = run.settings["criterion"], run.steps.reset_index()
    start = run.details["start"].assign(step=0, action="start")
    columns = [
        "variable",
        "step",
        "action",
        "statistic",
        "p_value",
        "runner_up",
        "runner_up_value",
        "variables",
        "aic",
        "bic",
        "gini",
        "reason",
    ]
    rows = pd.DataFrame([*start.to_dict("records"), *steps.to_dict("records")], columns=columns)
    statistic = "statistic_z" if run.settings["cross_fit"] else "statistic_chi_square"
    table = template.table(
        "steps",
        rows,
        fill={
            "method": template.name(label) + (f" {template.say('gives_the_model')}" if chosen else ""),
            "rule": _rule(run, template),
        },
        headings={
            "statistic": template.heading(statistic),
            "runner_up_value": template.heading(f"runner_up_{criterion}"),
        },
        kinds={"runner_up_value": "p_value" if criterion == "p_value" else "one"},
        named=["action"],
        suffix=f"_{label}",
    )
    return [table, Paragraph(template.say("stopped", count=len(run.selected), why=template.translated(run.note)))]


def agreement_table(
    selections: Mapping[str, Selection],
    template: Template,
    labels: Sequence[str] = (),
    suffix: str = "",
    votes: bool = True,
) -> Table:
    """Yes, with the rank, or no for each variable and method; blank where the variable had already left."""
    matrix, labels = compare(selections), labels or list(selections)

    if len(matrix) > _LONG_MATRIX and not votes:  # the Variables sheet has those that no method kept
        matrix = matrix[matrix[list(labels)].any(axis="columns")]

    def cell(run: Selection, name: str, chosen: bool, rank: float) -> object:
        if chosen and rank == rank:
            return Styled(template.say("chosen_at", rank=int(rank)), "status pass")
        return None if name not in run.table.index else template.name("not tested" if chosen else "no")

    cells = {
        label: [cell(selections[label], *row) for row in matrix[[label, f"{label}_rank"]].itertuples()]
        for label in labels
    }
    frame = pd.DataFrame(
        {"variable": matrix.index, **({"votes": matrix["votes"].to_numpy()} if votes else {}), **cells}
    )
    headings = {label: template.name(label) for label in labels}
    return template.table(
        "votes" if votes else "agreement",
        frame,
        fill={"voters": len(matrix.attrs["voters"])},
        headings=headings,
        kinds=dict.fromkeys(labels, "word"),
        suffix=suffix,
    )


def methods_table(selections: Mapping[str, Selection], template: Template) -> Table:
    """Each method with what it was given, what it kept, and its settings."""
    rows = []
    for label, run in selections.items():
        shown = {
            key: value
            for key, value in run.settings.items()
            if key not in _STATED_ELSEWHERE and value not in (None, [], {})
        }
        said = f"{run.note} {template.say('method_settings', settings=in_words(shown, template)[1:-1]) * bool(shown)}"
        rows.append((label, run.basis, len(run.table), len(run.selected), said.strip()))
    frame = pd.DataFrame(rows, columns=["method", "basis", "candidates", "kept", "note"])
    return template.table(
        "methods", frame, named=["method", "basis"], kinds={"candidates": "integer", "kept": "integer"}
    )


def stepwise(results: Results, about: About, template: Template) -> Sheet:
    settings, selections, blocks = results.settings, results.selections, []
    runs = {label: run for label, run in selections.items() if run.method in DIRECTIONS}
    for label, run in runs.items():
        blocks += _trail(label, run, settings["chain"] is None and label == settings["direction"], template)
    matrix = agreement_table(selections, template, votes=False)
    said = ["stepwise_runs", "tests_out_of_fold" if settings["cross_fit"] else "tests_in_sample"] * bool(runs)
    method = " ".join(template.say(key) for key in ["own_chain"] * (settings["chain"] is not None) + said)
    if runs and settings["cross_fit"] and settings["criterion"] == "p_value" and settings["p_enter"] is None:
        method += f" {template.say('automatic_level', rate=FALSE_DISCOVERY_RATE)}"
    if settings["chain"] is None and "backward" not in runs:
        method += f" {template.say('no_backward')}"
    stages = [methods_table(selections, template)] * (settings["chain"] is not None)
    return template.sheet("stepwise", [*stages, *blocks, matrix], {"method": method}, main=matrix)
