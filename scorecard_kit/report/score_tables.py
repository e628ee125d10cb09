"""What the tables of a score's performance share: plain bands, samples side by side, and data that is not printed."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

import pandas as pd

from scorecard_kit.core.plain_labels import INTERVAL, plain_interval
from scorecard_kit.data.samples import DEVELOPMENT, TEST
from scorecard_kit.report.document import Table
from scorecard_kit.report.kinds import KINDS
from scorecard_kit.report.template import Template


def plain_band(label: str, template: Template, of_variable: bool = False) -> str:
    """A label with its interval as people say it. A grade's name stays, but not a group `of_variable`."""
    if "grade_column" in template.situations and not of_variable:
        return label
    return str(template.translated(plain_interval(label)))


def band_on_an_axis(label: str, template: Template) -> str:
    """By the end that it includes, since its neighbour shows the other."""
    found = INTERVAL.fullmatch(label)
    if found is None or "inf" in label or "grade_column" in template.situations:
        return plain_band(label, template)
    bracket, low, high, _ = found.groups()
    return template.say("brief_band_from", low=low) if bracket == "[" else template.say("brief_band_up_to", high=high)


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


def repeats_development(table: pd.DataFrame) -> pd.Series:
    """By row. A random test sample covers the same periods and segments as development, with fewer rows."""
    return (table["sample"] == TEST) & (DEVELOPMENT in set(table["sample"]))
