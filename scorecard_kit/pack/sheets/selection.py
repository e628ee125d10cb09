"""The Variables and Stepwise sheets."""

from collections.abc import Mapping

import pandas as pd

from scorecard_kit.pack.blocks import Block, Paragraph, Sheet, Styled, Table
from scorecard_kit.pack.contents import About, Results
from scorecard_kit.pack.template import Template
from scorecard_kit.selection import Selection, compare
from scorecard_kit.selection.stepwise_search import DIRECTIONS, FALSE_DISCOVERY_RATE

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


def _trail(run: Selection, chosen: bool, template: Template) -> list[Block]:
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
            "method": template.name(run.method) + (f" {template.say('gives_the_model')}" if chosen else ""),
            "rule": _rule(run, template),
        },
        headings={
            "statistic": template.heading(statistic),
            "runner_up_value": template.heading(f"runner_up_{criterion}"),
        },
        kinds={"runner_up_value": "p_value" if criterion == "p_value" else "one"},
        named=["action"],
        suffix=f"_{run.method}",
    )
    return [table, Paragraph(template.say("stopped", count=len(run.selected), why=run.note))]


def agreement_table(selections: Mapping[str, Selection], template: Template) -> Table:
    """Yes or no for each variable and method; blank where the variable had left before the method ran."""
    matrix = compare(selections)
    words = {True: Styled(template.name("yes"), "status pass"), False: template.name("no")}
    cells = {
        label: [words[chosen] if name in run.table.index else None for name, chosen in matrix[label].items()]
        for label, run in selections.items()
    }
    frame = pd.DataFrame({"variable": matrix.index, **cells})
    headings = {label: template.name(label) for label in selections}
    return template.table("agreement", frame, headings=headings, kinds=dict.fromkeys(selections, "word"))


def stepwise(results: Results, about: About, template: Template) -> Sheet:
    blocks: list[Block] = []
    for direction in DIRECTIONS:
        blocks += _trail(results.selections[direction], direction == results.settings["direction"], template)
    matrix = agreement_table(results.selections, template)
    method = template.say("tests_out_of_fold" if results.settings["cross_fit"] else "tests_in_sample")
    settings = results.settings
    if settings["cross_fit"] and settings["criterion"] == "p_value" and settings["p_enter"] is None:
        method += f" {template.say('automatic_level', rate=FALSE_DISCOVERY_RATE)}"
    return template.sheet("stepwise", [*blocks, matrix], {"method": method}, main=matrix)
