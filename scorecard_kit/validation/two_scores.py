"""One score against another on the rows that have both: DeLong's test, and who is swapped in and out."""

import math
from dataclasses import dataclass

import numpy as np
import pandas as pd

from scorecard_kit.core.counts import ByValue, Counts, gini
from scorecard_kit.core.errors import ScorecardError, listing
from scorecard_kit.data.batch import Batch, sum_by_customer
from scorecard_kit.data.sample import Sample
from scorecard_kit.model.fitting import Z_95
from scorecard_kit.validation.cutoffs import at_or_above
from scorecard_kit.validation.scored import auc_influence, by_score, row_influence
from scorecard_kit.validation.scorer import Scorer

# Who approves a row.
_NEITHER, _FIRST_ONLY, _OTHER_ONLY, _BOTH, _UNSCORED = range(5)


@dataclass(frozen=True)
class _Pair:
    """Two scores, each of them missing wherever either is."""

    first: Scorer
    other: Scorer

    @property
    def columns(self) -> list[str]:
        return [*self.first.columns, *self.other.columns]

    def scores(self, frame: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
        first, other = self.first.scores(frame), self.other.scores(frame)
        unscored = np.isnan(first) | np.isnan(other)
        return np.where(unscored, np.nan, first), np.where(unscored, np.nan, other)


@dataclass(frozen=True, eq=False)
class TwoScores:
    sample: Sample
    pair: _Pair
    by_first: ByValue
    by_other: ByValue

    @classmethod
    def on(cls, sample: Sample, first: Scorer, other: Scorer) -> "TwoScores":
        pair = _Pair(first, other)
        by_first = by_score(sample, lambda frame: pair.scores(frame)[0], pair.columns)
        by_other = by_score(sample, lambda frame: pair.scores(frame)[1], pair.columns)
        if not (by_other.counts.good_rows.any() and by_other.counts.bad_rows.any()):
            raise ScorecardError(
                f"The existing score {listing(other.columns)} is missing for all goods or all bads of a sample. Fill "
                "it in, or leave it out."
            )
        return cls(sample, pair, by_first, by_other)

    def delong_test(self) -> dict[str, float]:
        """Both Ginis, and the two-sided test of their difference."""
        pair, by_first, by_other = self.pair, self.by_first, self.by_other
        first_table, other_table = auc_influence(by_first.counts), auc_influence(by_other.counts)

        def variance(batch: Batch) -> float:
            first, other = pair.scores(batch.frame)
            scored = ~np.isnan(first)
            rows = batch.without_frame().take(scored)
            on_first = row_influence(first_table, by_first.values, rows, first[scored])
            on_other = row_influence(other_table, by_other.values, rows, other[scored])
            return float((sum_by_customer(on_first - on_other, rows.customer) ** 2).sum())

        difference = gini(by_first.counts) - gini(by_other.counts)
        error = 2 * math.sqrt(self.sample.summarise(variance, pair.columns))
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
        pair, other_cutoffs = self.pair, self._cutoffs_of_equal_approval(cutoffs)

        def count_sets(batch: Batch) -> list[Counts]:
            first, other = pair.scores(batch.frame)
            counted = []
            for cutoff, other_cutoff in zip(cutoffs, other_cutoffs, strict=True):
                approvers = _FIRST_ONLY * (first >= cutoff) + _OTHER_ONLY * (other >= other_cutoff)
                approvers[np.isnan(first)] = _UNSCORED
                counted.append(Counts.tally(approvers, _UNSCORED + 1, batch.bad, batch.weight)[:_UNSCORED])
            return counted

        rows = []
        for cutoff, other_cutoff, sets in zip(
            pair.first.axis.named(cutoffs),
            pair.other.axis.named(other_cutoffs),
            self.sample.summarise(count_sets, pair.columns),
            strict=True,
        ):
            by_first, by_other = [_FIRST_ONLY, _BOTH], [_OTHER_ONLY, _BOTH]
            rows.append(
                {
                    "cutoff": cutoff,
                    "approval_rate": sets.share[by_first].sum(),
                    "bad_rate": float(sets[by_first].total.bad_rate),
                    "existing_cutoff": other_cutoff,
                    "existing_approval_rate": sets.share[by_other].sum(),
                    "existing_bad_rate": float(sets[by_other].total.bad_rate),
                    "swap_in_share": sets.share[_FIRST_ONLY],
                    "swap_in_bad_rate": sets.bad_rate[_FIRST_ONLY],
                    "swap_out_share": sets.share[_OTHER_ONLY],
                    "swap_out_bad_rate": sets.bad_rate[_OTHER_ONLY],
                }
            )
        return pd.DataFrame(rows)

    def _cutoffs_of_equal_approval(self, cutoffs: np.ndarray) -> np.ndarray:
        first, other = self.by_first, self.by_other
        wanted = at_or_above(first.values, first.counts.share, cutoffs)
        reached = at_or_above(other.values, other.counts.share, other.values)
        return np.array([other.values[np.abs(reached - share).round(12).argmin()] for share in wanted])
