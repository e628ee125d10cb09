"""One pass over a sample: its counts by score and by bin, in all and for each period and segment."""

from dataclasses import dataclass

import numpy as np

from scorecard_kit.core.counts import ByValue, Counts, count_by_value
from scorecard_kit.core.errors import ScorecardError
from scorecard_kit.core.names import column_of
from scorecard_kit.core.scorecard import Scorecard
from scorecard_kit.core.values import distinct_texts
from scorecard_kit.data.batch import Batch, Largest
from scorecard_kit.io.dates import periods
from scorecard_kit.validation.scored import ALL, Group

MAX_SEGMENTS = 50


@dataclass(frozen=True)
class Tallies:
    card: Scorecard
    period_unit: str
    segment: str | None

    def groups(self, batch: Batch) -> dict[Group, np.ndarray]:
        found: dict[Group, np.ndarray] = {ALL: np.ones(len(batch.bad), dtype=bool)}
        ways = {} if batch.date is None else {"period": periods(batch.date, self.period_unit)}
        if self.segment:
            ways["segment"] = distinct_texts(column_of(batch.frame, self.segment))
            if len(set(ways["segment"][1])) > MAX_SEGMENTS + 1:
                raise ScorecardError(
                    f"Segment column {self.segment!r} has more than {MAX_SEGMENTS} values. Group them first."
                )
        for way, (position, labels) in ways.items():
            for place in np.flatnonzero(np.bincount(position)):
                key = way, labels[place] or "Missing"
                found[key] = (position == place) | found.get(key, False)
        return found

    def __call__(self, batch: Batch) -> tuple[dict[Group, tuple[ByValue, dict[str, Counts]]], ByValue, Largest, float]:
        """By group, the counts by score and by bin; then the scores without rounding, and the largest and total gap."""
        card, parts = self.card, self.card.characteristics
        assigned = card.assign(batch.frame, measuring=True)
        score, by_group = card.add_points(assigned), {}
        for key, mask in self.groups(batch).items():
            rows = slice(None) if key == ALL else np.flatnonzero(mask)
            outcome = batch.bad[rows], None if batch.weight is None else batch.weight[rows]
            by_bin = {
                name: Counts.tally(assigned[name][rows], len(part.bins), *outcome) for name, part in parts.items()
            }
            by_group[key] = ByValue(*count_by_value([(score[rows], *outcome)])), by_bin
        exact = card.base_points + sum(np.array(part.unrounded_points)[assigned[name]] for name, part in parts.items())
        # Two more decimals keep the table small, and move Gini by less than a millionth.
        unrounded = ByValue(*count_by_value([(np.round(exact, card.scaling.decimals + 2), batch.bad, batch.weight)]))
        return by_group, unrounded, Largest(np.abs(exact - score).max()), float(np.abs(exact - score).sum())
