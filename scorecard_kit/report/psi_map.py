"""The heat map of PSI by variable and period, and the plain grids of the same shape."""

import math
from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd

from scorecard_kit.checks.policy import Policy
from scorecard_kit.core.tables import rows_of
from scorecard_kit.report.document import Column, Styled, Table
from scorecard_kit.report.kinds import KINDS
from scorecard_kit.report.statuses import Place, Statuses, worst
from scorecard_kit.report.template import Template, continued

_GROUPS_ACROSS, _PERIODS_IN_A_MAP = 10, 9
PSI_CHECKS = ("score_psi", "variable_psi")


def psi_limits(policy: Policy) -> tuple[float, float]:
    return policy["stability"]["psi_warn"], policy["stability"]["psi_fail"]


def psi_maps(periods: pd.DataFrame, variables: pd.DataFrame, policy: Policy, statuses: Statuses) -> Iterator[Table]:
    """The key, and then the score above the variables, in as many tables as the periods need."""
    template, (warn, fail) = statuses.template, psi_limits(policy)
    steps = [warn / 2, warn, fail]
    psis = {Place(row["sample"], row["period"]): row["psi"] for row in rows_of(periods)}
    across = list(psis)
    psis |= {Place(row["sample"], row["period"], row["variable"]): row["psi"] for row in rows_of(variables)}
    names = ["", *variables["variable"].unique()]
    yield _key(steps, template)
    size = math.ceil(len(across) / math.ceil(len(across) / _PERIODS_IN_A_MAP))
    for start in range(0, len(across), size):
        shown = across[start : start + size]
        columns = [Column("variable", template.heading("variable"), "label")]
        columns += [
            Column(f"{sample} {period}", template.translated(period), KINDS["psi"], template.name(sample))
            for sample, period, _ in shown
        ]
        rows, found = [], []
        for name in names:
            places = [place._replace(variable=name) for place in shown]
            rows.append([name or template.say("the_score_row"), *(_heated(psis[place], steps) for place in places)])
            found.append(worst([statuses.at(PSI_CHECKS, place) for place in places]))
        if any(found):
            columns.append(Column("open_status", template.heading("open_status"), "status"))
            rows = [[*row, template.status(each) if each else None] for row, each in zip(rows, found, strict=True)]
        first, last = shown[0].group, shown[-1].group
        title = template.translated(first) if first == last else template.say("psi_map_periods", first=first, last=last)
        yield Table(f"psi_map{continued(start)}", title, "", columns, rows, marked=[0])


def _heated(psi: float, steps: Sequence[float]) -> Styled:
    return Styled(psi, shade="" if math.isnan(psi) else f"heat {np.searchsorted(steps, psi)}")


def _key(steps: Sequence[float], template: Template) -> Table:
    headings = {"item": template.heading("psi"), "heat_0": template.say("psi_up_to", limit=steps[0])}
    cells: dict[str, list[object]] = {
        "item": [template.say("psi_key_row")],
        "heat_0": [Styled(template.say("heat_0"), shade="heat 0")],
    }
    for depth, step in enumerate(filter(math.isfinite, steps), start=1):
        headings[f"heat_{depth}"] = template.say("psi_over", limit=step)
        cells[f"heat_{depth}"] = [Styled(template.say(f"heat_{depth}"), shade=f"heat {depth}")]
    kinds = dict.fromkeys(list(cells)[1:], "plain")
    return template.table("psi_key", pd.DataFrame(cells), headings=headings, kinds=kinds)


def variable_grids(
    key: str, stability: pd.DataFrame, across: str, figure: str, statuses: Statuses, sample: str
) -> Iterator[Table]:
    """One figure with a row for each variable and a column for each period or segment. A segment's breach is shaded."""
    template = statuses.template
    grid = stability.pivot(index="variable", columns=across, values=figure).loc[list(stability["variable"].unique())]
    for start in range(0, len(grid.columns), _GROUPS_ACROSS):
        on_one_page = grid.iloc[:, start : start + _GROUPS_ACROSS]
        headings = {f"{across} {label}": str(label) for label in on_one_page.columns}
        table = template.table(
            key,
            on_one_page.set_axis(list(headings), axis="columns").reset_index(),
            fill={"sample": template.name(sample).lower()},
            headings=headings,
            kinds=dict.fromkeys(headings, KINDS[figure]),
            suffix=f"_{sample}{continued(start)}",
        )
        if across == "segment":
            found = [
                {column: statuses.at(PSI_CHECKS, Place(sample, label, name)) for column, label in headings.items()}
                for name in grid.index
            ]
            table = statuses.shaded(table, found)
        yield table
