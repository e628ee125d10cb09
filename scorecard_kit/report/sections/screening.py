"""The sections of the workbook that has several selection methods side by side."""

from collections.abc import Mapping

import pandas as pd

from scorecard_kit.report.document import Answer, Section
from scorecard_kit.report.section import section
from scorecard_kit.report.sections.selection import agreement_table, methods_table
from scorecard_kit.report.template import Template, continued
from scorecard_kit.selection import Selection

_METHODS_ACROSS = 8
_DETAIL = ["variable", "rank", "statistic", "p_value", "selected", "reason"]


@section("agreement")
def agreement(template: Template, selections: Mapping[str, Selection], set_aside: Mapping[str, str]) -> Section:
    labels = list(selections)
    tables = [
        agreement_table(selections, template, labels[start : start + _METHODS_ACROSS], continued(start))
        for start in range(0, len(labels), _METHODS_ACROSS)
    ]
    if set_aside:
        reasons = pd.DataFrame(list(set_aside.items()), columns=["variable", "reason"], dtype=object)
        tables.append(template.table("set_aside", reasons))
    return template.section("agreement", [_answer(selections, template), *tables], portrait=True)


def _answer(selections: Mapping[str, Selection], template: Template) -> Answer:
    kept = [set(run.selected) for run in selections.values()]
    candidates = {name for run in selections.values() for name in run.table.index}
    by_all, by_any = set.intersection(*kept), set.union(*kept)
    if len(kept) == 1:
        return Answer(template.say("screened_by_one", candidates=len(candidates), kept=len(by_all)))
    counts = {"by_all": len(by_all), "by_some": len(by_any - by_all), "by_none": len(candidates - by_any)}
    return Answer(template.say("screened_by_several", candidates=len(candidates), methods=len(kept), **counts))


@section("screening_detail")
def detail(template: Template, selections: Mapping[str, Selection]) -> Section:
    by_method = {label: run.table.reset_index()[_DETAIL] for label, run in selections.items()}
    rows = pd.concat(by_method, names=["method"]).reset_index("method")
    table = template.table("screening_detail", rows, named=["method"], kinds={"statistic": "amount"}, grouped=True)
    return template.section("screening_detail", [table], portrait=True, main=table)


@section("methods")
def methods(template: Template, selections: Mapping[str, Selection]) -> Section:
    return template.section("methods", [methods_table(selections, template)], portrait=True)
