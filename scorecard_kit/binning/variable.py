"""One variable's bins with their development counts, and what follows from those."""

import math
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np
import pandas as pd

from scorecard_kit.binning.constraints import VERSION_1_LIMITS, Constraints
from scorecard_kit.binning.trend import follows, observed_trend
from scorecard_kit.core.bins import THIN_ROWS, Bins
from scorecard_kit.core.counts import Counts, gini, information_values, ks, merge_ties, share_gap, weight_of_evidence
from scorecard_kit.core.findings import WARN, Finding
from scorecard_kit.core.names import column_of
from scorecard_kit.core.storage import counts_from_dict, counts_to_dict
from scorecard_kit.core.threads import in_parallel
from scorecard_kit.data.batch import Batch, Partition
from scorecard_kit.data.sample import Sample

BY_HAND = "by hand"
_STRENGTHS = ((0.02, "not useful"), (0.1, "weak"), (0.3, "medium"), (0.5, "strong"), (math.inf, "very strong"))


def iv_strength(iv: float) -> str:
    return next(label for limit, label in _STRENGTHS if iv < limit)


def count_all(sample: Sample, several: Sequence[Bins], folds: Partition | None = None) -> list[Counts]:
    """The counts of each set of bins, in one pass. With `folds`, they run through each fold's bins in turn."""
    known: dict[Bins, Counts] = sample.cached(("counts", folds), dict)
    new, parts = [bins for bins in dict.fromkeys(several) if bins not in known], folds.parts if folds else 1

    def summary(batch: Batch) -> list[Counts]:
        fold = folds.part_of(batch) if folds else None

        def count(bins: Bins) -> Counts:
            return Counts.tally(cells(bins, batch, fold, parts), parts * len(bins), batch.bad, batch.weight)

        return in_parallel(count, new, len(batch.bad))

    if new:
        known |= zip(new, sample.summarise(summary, [bins.variable for bins in new]), strict=True)
    return [known[bins] for bins in several]


def cells(bins: Bins, batch: Batch, fold: np.ndarray | None, parts: int) -> np.ndarray:
    """Each row's bin, or its bin within its fold."""
    index, narrow = bins.assign(column_of(batch.frame, bins.variable)), np.min_scalar_type(parts * len(bins)).type
    return index if fold is None else fold.astype(narrow) * narrow(len(bins)) + index


def count_bins(sample: Sample, bins: Bins) -> Counts:
    return count_all(sample, [bins])[0]


@dataclass(frozen=True)
class BinnedVariable:
    bins: Bins
    counts: Counts
    constraints: Constraints
    solver: str  # which solver chose the cuts or groups, or BY_HAND
    note: str = ""  # why there is one regular bin only
    rare_levels: tuple[str, ...] = ()  # those that were pooled, and grouped as one
    rows_per_customer: float = 1.0

    @property
    def woe(self) -> np.ndarray:
        return weight_of_evidence(self.counts)

    def woe_of(self, frame: pd.DataFrame) -> np.ndarray:
        return self.woe[self.bins.assign(column_of(frame, self.bins.variable))]

    @property
    def iv(self) -> float:
        return float(information_values(self.counts).sum())

    @property
    def shown(self) -> np.ndarray:
        """The bins that tables list: those with rows, and every hand-made one."""
        by_hand = (np.arange(len(self.bins)) < self.bins.regular) & (self.solver == BY_HAND)
        return (self.counts.rows > 0) | by_hand

    @property
    def thin(self) -> np.ndarray:
        """The bins with too few customers to set their own points: of missing, special or unseen values, and the
        regular ones where next to no row has a regular value."""
        few = self.counts.rows < THIN_ROWS * self.rows_per_customer
        regular = np.arange(len(self.bins)) < self.bins.regular
        mostly_absent = self.counts.rows[regular].sum() < THIN_ROWS * self.rows_per_customer and not few.all()
        return few & (~regular | mostly_absent)

    @property
    def solid(self) -> np.ndarray:
        """The bins whose own rows set their points."""
        return (self.counts.rows > 0) & ~self.thin

    @property
    def trend(self) -> str:
        if self.bins.kind == "categorical":
            return "categorical"
        return observed_trend(self.counts.bad_rate[: self.bins.regular])

    @property
    def separates(self) -> bool:
        """Whether a regression on this WoE alone has no maximum: some bins are pure, and the rest share one WoE."""
        counts = self.counts
        return bool(counts.pure.any()) and len(np.unique(self.woe[(counts.rows > 0) & ~counts.pure])) <= 1

    @property
    def flags(self) -> np.ndarray:
        counts = self.counts
        conditions = [counts.rows == 0, counts.bad_rows == 0, counts.good_rows == 0, counts.rows < THIN_ROWS]
        return np.select(conditions, ["empty", "no bads", "no goods", "thin"], "")

    def table(self, every_bin: bool = False) -> pd.DataFrame:
        counts, woe = self.counts, self.woe
        # KS accumulates in order of risk, as the score does, from the end that the table starts at.
        order = np.argsort(woe if woe[0] <= woe[max(self.bins.regular, 1) - 1] else -woe, kind="stable")
        gaps = np.empty(len(woe))
        gaps[order] = np.round(np.abs(np.cumsum(share_gap(counts)[order])), 15)
        table = pd.DataFrame(
            {
                "bin": self.bins.labels,
                "count": counts.count,
                "goods": counts.goods,
                "bads": counts.bads,
                "bad_rate": counts.bad_rate,
                "woe": woe,
                "iv": information_values(counts),
                "ks": gaps,
                "share": counts.share,
                "smoothed": counts.pure,
            }
        )
        return table if every_bin else table[self.shown].reset_index(drop=True)

    def summary(self) -> dict[str, Any]:
        by_risk = merge_ties(self.woe, self.counts)[1]
        return {
            "iv": self.iv,
            "ks": ks(by_risk),
            "gini": gini(by_risk),
            "bins": int(self.shown.sum()),
            "trend": self.trend,
            "strength": iv_strength(self.iv),
            "type": self.bins.kind,
            "solver": self.solver,
            "note": self.note,
        }

    def findings(self) -> list[Finding]:
        name, wanted = self.bins.variable, self.constraints.trend
        found = [Finding("single_bin", name, 1, 2, WARN, self.note)] if self.note else []
        if self.bins.kind == "numeric" and not follows(self.trend, wanted):
            shape = "rises and falls more than once" if self.trend == "none" else f"is {self.trend}, not {wanted}"
            found.append(Finding("trend", name, math.nan, math.nan, WARN, f"The bad rate across the bins {shape}."))
        for index in np.flatnonzero(self.shown & ((self.flags != "") | self.thin)):
            label, flag, rows = self.bins.labels[index], self.flags[index], float(self.counts.rows[index])
            held = f"Bin {label} has {rows:,.0f} row{'s' * (rows != 1)}"
            if flag == "empty":
                found.append(Finding("empty_bin", name, 0, 1, WARN, f"{held}, so its WoE is set to 0."))
            elif self.thin[index]:
                check = "pure_bin" if self.counts.pure[index] else "thin_bin"
                too_few = "too few" if rows < THIN_ROWS else "which stand for too few customers"
                message = f"{held}, {too_few} to earn points of its own. A card treats its values as unseen."
                found.append(Finding(check, name, rows, THIN_ROWS, WARN, message))
            elif flag == "thin":
                found.append(Finding("thin_bin", name, rows, THIN_ROWS, WARN, f"{held}, too few for a reliable WoE."))
            else:
                message = f"{held} and {flag}, so its WoE is smoothed toward the overall bad rate."
                found.append(Finding("pure_bin", name, 0, 1, WARN, message))
        return found

    def to_dict(self) -> dict[str, Any]:
        return {
            **self.bins.to_dict(),
            "labels": self.bins.labels,
            "development": counts_to_dict(self.counts),
            "constraints": asdict(self.constraints),
            "solver": self.solver,
            "note": self.note,
            "rare_levels": self.rare_levels,
            "rows_per_customer": self.rows_per_customer,
        }

    @classmethod
    def from_dict(cls, stored: dict[str, Any]) -> "BinnedVariable":
        return cls(
            Bins.from_dict(stored),
            counts_from_dict(stored["development"]),
            Constraints(**VERSION_1_LIMITS | stored["constraints"]),
            stored["solver"],
            stored["note"],
            tuple(stored.get("rare_levels", ())),
            stored.get("rows_per_customer", 1.0),
        )
