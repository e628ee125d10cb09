"""The groups of rows that are measured: all of them, each period and each segment."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np

from scorecard_kit.core.dates import period_unit, periods
from scorecard_kit.core.errors import ScorecardError, check_choice
from scorecard_kit.core.values import distinct_texts
from scorecard_kit.data.batch import RowBatch

Period = Literal["month", "quarter", "year"]
PERIODS = {"month": "M", "quarter": "Q", "year": "Y"}
MAX_SEGMENTS = 50


class Group(NamedTuple):
    kind: str  # "all", "period" or "segment"; in monitoring also "latest", for the newest periods together
    label: str


ALL = Group("all", "")


def unit_of(period: Period | None, dates: np.ndarray) -> str:
    """The period asked for, or else the finest that gives about 20 or fewer between these dates."""
    if period is None:
        return period_unit(dates)
    check_choice("period", period, list(PERIODS))
    return PERIODS[period]


@dataclass(frozen=True)
class Grouping:
    period_unit: str | None = None
    segment: str | None = None

    def rows_by_group(self, batch: RowBatch, wanted: np.ndarray) -> dict[Group, np.ndarray]:
        """A mask for each group that has any of the wanted rows."""
        masks = {ALL: wanted} if wanted.any() else {}
        for kind, (positions, labels) in self._classes(batch).items():
            for place in np.flatnonzero(np.bincount(positions[wanted])):
                group = Group(kind, labels[place] or "Missing")
                masks[group] = ((positions == place) & wanted) | masks.get(group, False)
        return masks

    def _classes(self, batch: RowBatch) -> dict[str, tuple[np.ndarray, list[str]]]:
        """For periods and for segments: each row's place among the labels, and the labels."""
        classes = {}
        if self.period_unit and batch.date is not None:
            classes["period"] = periods(batch.date, self.period_unit)
        if self.segment:
            positions, labels = distinct_texts(batch.column(self.segment))
            self._check_segments(set(labels) - {""})
            classes["segment"] = positions, labels
        return classes

    def check_found(self, groups: Iterable[Group]) -> None:
        """Those of all the batches, since in sorted rows each batch has only a few segments."""
        self._check_segments({group.label for group in groups if group.kind == "segment"} - {"Missing"})

    def _check_segments(self, labels: set[str]) -> None:
        if len(labels) > MAX_SEGMENTS:
            raise ScorecardError(
                f"Segment column {self.segment!r} has more than {MAX_SEGMENTS} values. Group them first."
            )


@dataclass(frozen=True)
class PeriodsTogether(Grouping):
    """Some periods as one period, which is called `label`. The other rows are in no period."""

    members: tuple[str, ...] = ()
    label: str = ""

    def rows_by_group(self, batch: RowBatch, wanted: np.ndarray) -> dict[Group, np.ndarray]:
        masks = super().rows_by_group(batch, wanted)
        of_members = [mask for group, mask in masks.items() if group.kind == "period" and group.label in self.members]
        together = {group: mask for group, mask in masks.items() if group == ALL}
        if of_members:
            together[Group("period", self.label)] = np.logical_or.reduce(of_members)
        return together
