"""The workbook of several selection methods side by side."""

from collections.abc import Mapping

import pandas as pd

from scorecard_kit.core.storage import FilePath
from scorecard_kit.render.excel.earlier_workbook import check_workbook
from scorecard_kit.render.excel.workbook import write_workbook
from scorecard_kit.report.sections.selection import agreement_table, methods_table
from scorecard_kit.report.template import Template
from scorecard_kit.selection import Selection

_METHODS_ACROSS = 11


def write_screening(
    selections: Mapping[str, Selection],
    set_aside: Mapping[str, str],
    path: FilePath,
    template: Template,
    overwrite: bool,
) -> None:
    check_workbook(path, "screening", template, overwrite)
    labels = list(selections)
    matrices = [
        agreement_table(selections, template, labels[start : start + _METHODS_ACROSS], f"_{start + 1}" * bool(start))
        for start in range(0, len(labels), _METHODS_ACROSS)
    ]
    aside = (
        template.table("set_aside", pd.DataFrame(set_aside.items(), columns=["variable", "reason"]))
        if set_aside
        else None
    )
    columns = ["variable", "rank", "statistic", "p_value", "selected", "reason"]
    rows = pd.concat({label: run.table.reset_index()[columns] for label, run in selections.items()}, names=["method"])
    detail = template.table(
        "screening_detail", rows.reset_index("method"), named=["method"], kinds={"statistic": "amount"}, grouped=True
    )
    sheets = [
        template.sheet("agreement", [*matrices, aside]),
        template.sheet("screening_detail", [detail], portrait=True, main=detail),
        template.sheet("methods", [methods_table(selections, template)]),
    ]
    write_workbook(path, sheets, template, sheets[0].title)
