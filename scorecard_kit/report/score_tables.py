"""What the tables of a score's performance share: plain bands, samples side by side, and data that is not printed."""

import re
from collections.abc import Iterable, Mapping, Sequence
from copy import copy
from dataclasses import replace
from typing import Any

import pandas as pd

from scorecard_kit.core.wording import say
from scorecard_kit.data.samples import DEVELOPMENT, TEST
from scorecard_kit.report.document import Chart, Table
from scorecard_kit.report.kinds import KINDS
from scorecard_kit.report.template import Template

_END = r"-?(?:inf|\d[\d.]*(?:e[+-]?\d+)?%?)"
_INTERVAL = re.compile(rf"([\[(])({_END}), ({_END})([\])])")


def plain_band(label: str, template: Template, of_variable: bool = False) -> str:
    """A label with its interval as people say it. A grade's name stays, but not a group `of_variable`."""
    match = _INTERVAL.search(label)
    if match is None or ("grade_column" in template.situations and not of_variable):
        return label
    opening, low, high, closing = match.groups()
    start = say("bins.over", low=low) if opening == "(" else low
    if (low, high) == ("-inf", "inf"):
        words = say("bins.any_amount")
    elif low == "-inf":
        words = say("bins.or_less", high=high) if closing == "]" else say("bins.under", high=high)
    elif high == "inf":
        words = say("bins.over", low=low) if opening == "(" else say("bins.or_more", low=low)
    elif closing == "]":
        words = say("bins.up_to", start=start, high=high)
    else:
        words = say("bins.to_under", start=start, high=high)
    return f"{label[: match.start()]}{template.translated(words)}{label[match.end() :]}"


def side_by_side(
    key: str,
    labels: Mapping[str, Sequence[Any]],
    frame: pd.DataFrame,
    figures: Sequence[str],
    template: Template,
    **layout: Any,
) -> Table:
    """The `labels`, and then each sample's figures, as in `test_bad_rate`. The samples have the same rows in order."""
    columns: dict[str, Any] = {name: pd.Series(values, dtype=object) for name, values in labels.items()}
    headings, kinds, groups = {}, {}, {}
    for sample in frame["sample"].unique():
        for figure in figures:
            if figure not in template.omitted:
                name = f"{sample}_{figure}"
                columns[name] = frame.loc[frame["sample"] == sample, figure].to_numpy()
                headings[name], groups[name] = template.heading(figure), template.name(sample)
                kinds[name] = template.kinds.get(figure, KINDS.get(figure, "percent"))
    return template.table(key, pd.DataFrame(columns), headings=headings, kinds=kinds, groups=groups, **layout)


def unprinted(tables: Iterable[Table], template: Template) -> list[Table]:
    """The detail behind a printed table, which programs read by its name."""
    return [
        replace(table, printed=False, title=template.say("detail_unprinted", title=table.title)) for table in tables
    ]


def with_own_data(chart: Chart) -> Chart:
    """Stored in the chart alone. LibreOffice leaves out the marks of a chart whose other series refer to cells."""
    return replace(chart, series=[replace(each, table=copy(each.table)) for each in chart.series])


def repeats_development(table: pd.DataFrame) -> pd.Series:
    """By row. A random test sample covers the same periods and segments as development, with fewer rows."""
    return (table["sample"] == TEST) & (DEVELOPMENT in set(table["sample"]))
