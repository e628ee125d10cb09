"""One score against another on the rows that have both: DeLong's test, and who is swapped in and out."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from scorecard_kit.core.counts import ByValue, Counts, gini, ratio
from scorecard_kit.core.errors import ScorecardError, listing
from scorecard_kit.data.batch import Batch, sum_by_customer
from scorecard_kit.data.sample import Sample
from scorecard_kit.data.samples import Samples
from scorecard_kit.model.fitting import Z_95
from scorecard_kit.validation.cutoffs import at_or_above
from scorecard_kit.validation.scored import auc_influence, by_score, row_influence
from scorecard_kit.validation.scorer import Scorer, cutoff_of

_BELOW, _AT, _ABOVE = range(3)  # where a row's score is, beside a cut-off
_USUAL_APPROVAL_RATE = 0.8  # at which two scores are compared where there is no cut-off
_UNSCORED = 9  # the cell after those of the two scores' places


@dataclass(frozen=True)
class OnSharedRows:
    """A score that is missing wherever one of the `others` is."""

    scorer: Scorer
    others: tuple[Scorer, ...]

    @property
    def columns(self) -> list[str]:
        return list(dict.fromkeys(column for each in (self.scorer, *self.others) for column in each.columns))

    def scores(self, frame: pd.DataFrame) -> np.ndarray:
        scores = self.scorer.scores(frame)
        for other in self.others:
            scores = np.where(np.isnan(other.scores(frame)), np.nan, scores)
        return scores


class _Cutoff(NamedTuple):
    score: float
    share_of_ties: float = 1.0  # how much of the weight at exactly that score is approved


@dataclass(frozen=True, eq=False)
class TwoScores:
    sample: Sample
    first: OnSharedRows
    other: OnSharedRows
    by_first: ByValue
    by_other: ByValue

    @classmethod
    def on(cls, sample: Sample, first: Scorer, other: Scorer) -> "TwoScores":
        pair = OnSharedRows(first, (other,)), OnSharedRows(other, (first,))
        by_first, by_other = (by_score(sample, each.scores, each.columns) for each in pair)
        if not (by_other.counts.good_rows.any() and by_other.counts.bad_rows.any()):
            raise ScorecardError(
                f"The existing score {listing(other.columns)} is missing for all goods or all bads of a sample. Fill "
                "it in, or leave it out."
            )
        return cls(sample, *pair, by_first, by_other)

    @property
    def _columns(self) -> list[str]:
        return list(dict.fromkeys([*self.first.columns, *self.other.columns]))

    def delong_test(self) -> dict[str, float]:
        """Both Ginis, and the two-sided test of their difference."""
        pair, by_first, by_other = (self.first, self.other), self.by_first, self.by_other
        first_table, other_table = auc_influence(by_first.counts), auc_influence(by_other.counts)

        def variance(batch: Batch) -> float:
            first, other = (each.scores(batch.frame) for each in pair)
            scored = ~np.isnan(first)
            rows = batch.without_frame().take(scored)
            on_first = row_influence(first_table, by_first.values, rows, first[scored])
            on_other = row_influence(other_table, by_other.values, rows, other[scored])
            return float((sum_by_customer(on_first - on_other, rows.customer) ** 2).sum())

        difference = gini(by_first.counts) - gini(by_other.counts)
        error = 2 * math.sqrt(self.sample.summarise(variance, self._columns))
        z = difference / max(error, 1e-12)
        return {
            "rows": int(by_first.counts.rows.sum()),
            "gini": gini(by_first.counts),
            "other_gini": gini(by_other.counts),
            "difference": difference,
            "ci_low": difference - Z_95 * error,
            "ci_high": difference + Z_95 * error,
            "z": z,
            "p_value": math.erfc(abs(z) / math.sqrt(2)),
        }

    def swap_sets(self, cutoffs: np.ndarray) -> pd.DataFrame:
        """At each of the first score's cut-offs, against the other's cut-off that approves the nearest share."""
        nearest = self._cutoffs_of_equal_approval(cutoffs)
        table = self._swaps([(_Cutoff(ours), _Cutoff(theirs)) for ours, theirs in zip(cutoffs, nearest, strict=True)])
        return table.rename(columns=lambda name: name.replace("other_", "existing_"))

    def swap_sets_at_rates(self, approval_rates: Sequence[float]) -> pd.DataFrame:
        """Each score approves exactly these shares of the weight."""
        cutoffs = [(_approving(self.by_first, rate), _approving(self.by_other, rate)) for rate in approval_rates]
        return self._swaps(cutoffs).assign(approval_rate=list(approval_rates)).drop(columns="other_approval_rate")

    def at_equal_approval(self) -> dict[str, float]:
        """The bad rate of those whom each score approves, when both approve as many as the first one's cut-off."""
        scorer, counted, rate = self.first.scorer, self.by_first, _USUAL_APPROVAL_RATE
        if (cutoff := cutoff_of(scorer)) is not None:
            lowest = cutoff if scorer.axis.higher_is_safer else -cutoff
            rate = float(counted.counts.share @ (counted.values >= lowest))
        swaps = self.swap_sets_at_rates([rate]).iloc[0]
        ours, theirs = float(swaps["bad_rate"]), float(swaps["other_bad_rate"])
        change = round(ours / theirs - 1, 12) + 0.0 if theirs > 0 else math.nan
        return {"approval_rate": rate, "bad_rate": ours, "existing_bad_rate": theirs, "change_in_bads": change}

    def _swaps(self, cutoffs: Sequence[tuple[_Cutoff, _Cutoff]]) -> pd.DataFrame:
        pair = self.first, self.other

        def count_cells(batch: Batch) -> list[Counts]:
            first, other = (each.scores(batch.frame) for each in pair)
            counted = []
            for ours, theirs in cutoffs:
                cell = np.where(np.isnan(first), _UNSCORED, 3 * _place(first, ours) + _place(other, theirs))
                counted.append(Counts.tally(cell, _UNSCORED + 1, batch.bad, batch.weight)[:_UNSCORED])
            return counted

        rows = []
        for (ours, theirs), cells in zip(cutoffs, self.sample.summarise(count_cells, self._columns), strict=True):
            # The share of each cell that is approved. Both scores break ties by the same lot, so a tie is no swap.
            by_first = np.repeat([0, ours.share_of_ties, 1], 3)
            by_other = np.tile([0, theirs.share_of_ties, 1], 3)
            by_both = np.minimum(by_first, by_other)
            row: dict[str, Any] = {"cutoff": self.first.scorer.axis.named(np.array([ours.score]))[0]}
            row["approval_rate"], row["bad_rate"] = _share_and_bad_rate(cells, by_first)
            row["other_cutoff"] = self.other.scorer.axis.named(np.array([theirs.score]))[0]
            row["other_approval_rate"], row["other_bad_rate"] = _share_and_bad_rate(cells, by_other)
            row["swap_in_share"], row["swap_in_bad_rate"] = _share_and_bad_rate(cells, by_first - by_both)
            row["swap_out_share"], row["swap_out_bad_rate"] = _share_and_bad_rate(cells, by_other - by_both)
            rows.append(row)
        return pd.DataFrame(rows)

    def _cutoffs_of_equal_approval(self, cutoffs: np.ndarray) -> np.ndarray:
        first, other = self.by_first, self.by_other
        wanted = at_or_above(first.values, first.counts.share, cutoffs)
        reached = at_or_above(other.values, other.counts.share, other.values)
        return np.array([other.values[np.abs(reached - share).round(12).argmin()] for share in wanted])


def delong_by_hold_out(samples: Samples, first: Scorer, other: Scorer) -> pd.DataFrame:
    tests = {name: TwoScores.on(sample, first, other).delong_test() for name, sample in samples.hold_outs.items()}
    return pd.DataFrame.from_dict(tests, orient="index").rename_axis("sample")


def _approving(counted: ByValue, rate: float) -> _Cutoff:
    """Shares are rounded, so that a rate which falls between two scores splits neither."""
    shares = counted.counts.share
    reached = at_or_above(counted.values, shares, counted.values)
    place = int(np.flatnonzero(reached.round(10) >= round(rate, 10))[-1])
    too_many = round(float(reached[place]) - rate, 10)
    return _Cutoff(float(counted.values[place]), float(np.clip(1 - too_many / shares[place], 0, 1)))


def _place(scores: np.ndarray, cutoff: _Cutoff) -> np.ndarray:
    return np.select([scores > cutoff.score, scores == cutoff.score], [_ABOVE, _AT], _BELOW)


def _share_and_bad_rate(cells: Counts, taken: np.ndarray) -> tuple[float, float]:
    """Of the rows that make up these shares of the cells."""
    return float(cells.share @ taken), float(ratio(cells.bads @ taken, cells.count @ taken))
