"""One variable's bins with their development counts, and what follows from those."""

import math
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from functools import cached_property
from typing import Any, Final, Literal

import numpy as np
import pandas as pd

from scorecard_kit.binning.constraints import VERSION_1_LIMITS, Constraints
from scorecard_kit.binning.set_points import NEUTRAL, with_set_points
from scorecard_kit.binning.trend import ObservedTrend, follows, observed_trend
from scorecard_kit.core.bins import THIN_ROWS, Bins
from scorecard_kit.core.characteristic import Characteristic
from scorecard_kit.core.counts import Counts, gini, information_values, ks, merge_ties, share_gap, weight_of_evidence
from scorecard_kit.core.findings import WARN, Finding
from scorecard_kit.core.named_bins import named_bins
from scorecard_kit.core.storage import counts_from_dict, counts_to_dict
from scorecard_kit.core.wording import say

BY_HAND: Final = "by hand"
IMPORTED: Final = "imported"
BinFlag = Literal["", "empty", "no bads", "no goods", "thin"]
Strength = Literal["not useful", "weak", "medium", "strong", "very strong"]
_IV_BELOW: dict[Strength, float] = {
    "not useful": 0.02,
    "weak": 0.1,
    "medium": 0.3,
    "strong": 0.5,
    "very strong": math.inf,
}


def iv_strength(iv: float) -> Strength:
    return next(strength for strength, limit in _IV_BELOW.items() if iv < limit)


@dataclass(frozen=True)
class BinnedVariable:
    """One variable of a `Binning`.

    Attributes:
        bins: Its cuts or groups, with the bins of missing values and special codes.
        counts: The goods and bads of each bin in development.
        constraints: The limits that it was binned under.
        solver: What chose the cuts or groups.
        note: Why there is one regular bin only, if that is so.
        rare_levels: The levels that were pooled, and grouped as one.
        rows_per_customer: The mean in development.
        hand_points: For missing and then each code: "", "neutral" or "worst". Empty if no points were set by hand.
        limits, constraints_before: If an override binned it again: its limits, and the constraints that they changed.
        edited_from_search: Whether the regular bins began as the search's, and an override has changed them since.
    """

    bins: Bins
    counts: Counts
    constraints: Constraints
    solver: Literal["optbinning", "exact", "by hand", "imported"]
    note: str = ""
    rare_levels: tuple[str, ...] = ()
    rows_per_customer: float = 1.0
    hand_points: tuple[str, ...] = ()
    limits: Mapping[str, Any] | None = None
    constraints_before: Constraints | None = None
    edited_from_search: bool = False

    @property
    def own_constraints(self) -> Constraints:
        """Without the limits of an override."""
        return self.constraints_before or self.constraints

    @property
    def began_from_search(self) -> bool:
        """Whether the outcome had a part in the regular bins."""
        return self.solver != BY_HAND or self.edited_from_search

    @property
    def has_merges(self) -> bool:
        """Whether missing values or a code share a bin with anything else."""
        numbers = self.bins.missing_and_special_bins
        return min(numbers) < self.bins.regular or len(set(numbers)) < len(numbers)

    @property
    def set_points(self) -> tuple[str, ...]:
        """For each bin: "neutral" or "worst" if its points were set by hand, and otherwise ""."""
        by_bin = dict(zip(self.bins.missing_and_special_bins, self.hand_points, strict=False))
        return tuple(by_bin.get(number, "") for number in range(len(self.bins)))

    @property
    def model_woe(self) -> np.ndarray:
        """The WoE that a model is fitted on. It differs from `woe` only where points were set by hand."""
        return with_set_points(self.woe, self.set_points, self.solid) if self.hand_points else self.woe

    @property
    def woe(self) -> np.ndarray:
        return self._woe.copy()

    @cached_property
    def _woe(self) -> np.ndarray:
        return weight_of_evidence(self.counts)

    def woe_of(self, frame: pd.DataFrame) -> np.ndarray:
        woe: np.ndarray = self.model_woe[self.bins.assign(self.bins.values_in(frame))]
        return woe

    @cached_property
    def iv(self) -> float:
        return float(information_values(self.counts).sum())

    @property
    def shown(self) -> np.ndarray:
        """The bins that tables list: those with rows, and every hand-made one."""
        shown = self.counts.rows > 0
        if self.solver == BY_HAND:
            shown[: self.bins.regular] = True
        return shown

    @property
    def thin(self) -> np.ndarray:
        """The bins with too few customers to set their own points.

        These are bins of missing, special or unseen values. Regular bins count only if next to no row has a regular
        value.
        """
        min_rows = THIN_ROWS * self.rows_per_customer
        thin = self.counts.rows < min_rows
        mostly_absent = self.counts.rows[: self.bins.regular].sum() < min_rows and not thin.all()
        if not mostly_absent:
            thin[: self.bins.regular] = False
        return thin

    @property
    def solid(self) -> np.ndarray:
        """The bins with enough rows to earn points."""
        solid: np.ndarray = (self.counts.rows > 0) & ~self.thin
        return solid

    @property
    def sets_own_points(self) -> np.ndarray:
        """The bins whose own rows count toward their points. A bin set to the worst may be the worst itself."""
        own: np.ndarray = self.solid & (np.array(self.set_points) != NEUTRAL)
        return own

    @property
    def trend(self) -> ObservedTrend | Literal["categorical"]:
        if self.bins.kind == "categorical":
            return "categorical"
        return observed_trend(self.counts.bad_rate[: self.bins.regular])

    @property
    def separates(self) -> bool:
        """Whether a regression on this WoE alone has no maximum: some bins are pure, and the rest share one WoE."""
        counts = self.counts
        return bool(counts.pure.any()) and len(np.unique(self.model_woe[(counts.rows > 0) & ~counts.pure])) <= 1

    @property
    def flags(self) -> np.ndarray:
        """Each bin's `BinFlag`."""
        return np.array(list(map(_flag, self.counts.good_rows, self.counts.bad_rows)))

    def table(self, every_bin: bool = False) -> pd.DataFrame:
        """A row for each bin that is `shown`, or for every bin."""
        counts = self.counts
        table = pd.DataFrame(
            {
                "bin": self.bins.labels,
                "count": counts.count,
                "goods": counts.goods,
                "bads": counts.bads,
                "bad_rate": counts.bad_rate,
                "woe": self.woe,
                "iv": information_values(counts),
                "ks": self._ks_by_bin(),
                "share": counts.share,
                "smoothed": counts.pure,
            }
        )
        return table if every_bin else table[self.shown].reset_index(drop=True)

    def _ks_by_bin(self) -> np.ndarray:
        """KS accumulates in order of risk, as the score does, from the end that the table starts at."""
        woe = self.woe
        last_regular = max(self.bins.regular, 1) - 1
        order = np.argsort(woe if woe[0] <= woe[last_regular] else -woe, kind="stable")
        gaps = np.empty(len(woe))
        gaps[order] = np.round(np.abs(np.cumsum(share_gap(self.counts)[order])), 15)
        return gaps

    def summary(self) -> dict[str, Any]:
        """Its row of `Binning.summary`."""
        return dict(self._summary)

    @cached_property
    def _summary(self) -> dict[str, Any]:
        _, by_risk = merge_ties(self.woe, self.counts)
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

    def findings(self, on_card: Characteristic | None = None) -> list[Finding]:
        """Warnings of a single bin, a broken trend, and bins that are empty, pure or thin.

        A card that is made already has settled which bins it treats as unseen.
        """
        name = self.bins.variable
        findings = []
        if self.note:
            findings.append(Finding("single_bin", name, 1, 2, WARN, self.note))
        if self.bins.kind == "numeric" and not follows(self.trend, self.constraints.trend):
            message = _trend_message(self.trend, self.constraints.trend)
            findings.append(Finding("trend", name, math.nan, math.nan, WARN, message))
        for bin_number in np.flatnonzero(self.shown).tolist():
            if finding := self._finding_on_bin(bin_number, on_card):
                findings.append(finding)
        return findings

    def _finding_on_bin(self, bin_number: int, on_card: Characteristic | None) -> Finding | None:
        name = self.bins.variable
        counts = self.counts[bin_number]
        rows = float(counts.rows)
        flag = _flag(float(counts.good_rows), float(counts.bad_rows))
        if (not flag and not self.thin[bin_number]) or (self.hand_points and self.set_points[bin_number]):
            return None
        as_unseen = self.thin[bin_number]
        if on_card is not None and not on_card.by_policy[bin_number]:
            as_unseen, rows_on_card = False, on_card.counts.rows
            if bin_number >= self.bins.regular and rows_on_card.any() and rows_on_card[bin_number] < THIN_ROWS:
                return None  # so few rows escape the policy only where their points were set by hand
        label = named_bins(self.bins, [bin_number])
        if flag == "empty":
            return Finding("empty_bin", name, 0, 1, WARN, say("bins.empty", bin=label))
        if as_unseen:
            check = "pure_bin" if counts.pure else "thin_bin"
            return Finding(check, name, rows, THIN_ROWS, WARN, _treated_as_unseen_message(label, rows))
        if flag == "thin":
            return Finding("thin_bin", name, rows, THIN_ROWS, WARN, say("bins.thin", bin=label, rows=rows))
        if flag == "no bads":
            return Finding("pure_bin", name, 0, 1, WARN, _no_bads_message(label, rows))
        if flag == "no goods":
            return Finding("pure_bin", name, 0, 1, WARN, _no_goods_message(label, rows))
        return None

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
            "hand_points": self.hand_points,
            "limits": self.limits,
            "constraints_before": asdict(self.constraints_before) if self.constraints_before else None,
            "edited_from_search": self.edited_from_search,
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
            hand_points=tuple(stored.get("hand_points", ())),
            limits=stored.get("limits"),
            constraints_before=Constraints(**before) if (before := stored.get("constraints_before")) else None,
            edited_from_search=stored.get("edited_from_search", False),
        )


def _flag(good_rows: float, bad_rows: float) -> BinFlag:
    if good_rows + bad_rows == 0:
        return "empty"
    if bad_rows == 0:
        return "no bads"
    if good_rows == 0:
        return "no goods"
    if good_rows + bad_rows < THIN_ROWS:
        return "thin"
    return ""


def _trend_message(observed: str, wanted: str) -> str:
    if observed == "none":
        return say("bins.irregular_trend")
    words = {
        "ascending": say("bins.ascending"),
        "descending": say("bins.descending"),
        "monotone": say("bins.monotone"),
        "peak": say("bins.peak"),
        "valley": say("bins.valley"),
    }
    return say("bins.wrong_trend", observed=words[observed], wanted=words[wanted])


def _treated_as_unseen_message(label: str, rows: float) -> str:
    if rows == 1:
        return say("bins.one_row_as_unseen", bin=label)
    if rows < THIN_ROWS:
        return say("bins.few_rows_as_unseen", bin=label, rows=rows)
    return say("bins.few_customers_as_unseen", bin=label, rows=rows)


def _no_bads_message(label: str, rows: float) -> str:
    if rows == 1:
        return say("bins.no_bads_in_one_row", bin=label)
    return say("bins.no_bads", bin=label, rows=rows)


def _no_goods_message(label: str, rows: float) -> str:
    if rows == 1:
        return say("bins.no_goods_in_one_row", bin=label)
    return say("bins.no_goods", bin=label, rows=rows)
