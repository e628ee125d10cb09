"""The points scorecard: scoring, reasons, saving and loading."""

import math
import warnings
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np
import pandas as pd

from scorecard_kit.core.bins import Bins
from scorecard_kit.core.counts import Counts, weight_of_evidence
from scorecard_kit.core.errors import ScorecardError, ScorecardWarning, check_number
from scorecard_kit.core.names import column_of
from scorecard_kit.core.storage import FilePath, counts_from_dict, counts_to_dict, load_json, save_json
from scorecard_kit.core.values import first_row

FORMAT_VERSION = 1
UNSEEN_POLICIES = ("neutral", "worst", "error")


@dataclass(frozen=True)
class Scaling:
    """score = offset + factor * ln(odds of good)."""

    base_score: float
    base_odds: float
    pdo: float
    decimals: int

    @property
    def factor(self) -> float:
        return self.pdo / math.log(2)

    @property
    def offset(self) -> float:
        return self.base_score - self.factor * math.log(self.base_odds)

    def probability_of_default(self, score: np.ndarray) -> np.ndarray:
        return np.exp(-np.logaddexp(0, (score - self.offset) / self.factor))

    def total(self, points: np.ndarray) -> np.ndarray:
        """A sum of printed points, free of floating-point dust."""
        rounded = np.round(points, self.decimals)
        return rounded if self.decimals else rounded.astype(np.int64)


@dataclass(frozen=True)
class Characteristic:
    """One variable of a card."""

    bins: Bins
    points: tuple[float, ...]
    unrounded_points: tuple[float, ...]
    counts: Counts  # in development

    @property
    def unseen(self) -> np.ndarray:
        """The bins that no development row fell in. Their points come from the card's policy."""
        return self.counts.rows == 0

    @property
    def mean_points(self) -> float:
        return float(self.counts.share @ self.points)


@dataclass(frozen=True, repr=False)
class Scorecard:
    """Points for every bin of every variable. The score is their sum, and the PD follows from the score."""

    characteristics: Mapping[str, Characteristic]
    scaling: Scaling
    unseen_policy: str
    development_scores: tuple[float, ...]  # distinct, ascending
    development_counts: Counts  # by score

    @property
    def variables(self) -> list[str]:
        return list(self.characteristics)

    @property
    def points(self) -> pd.DataFrame:
        """A row for every bin, those for missing, special and unseen values included."""
        tables = [
            pd.DataFrame(
                {
                    "variable": variable,
                    "bin": part.bins.labels,
                    "points": self.scaling.total(np.array(part.points)),
                    "unrounded_points": part.unrounded_points,
                    "woe": weight_of_evidence(part.counts),
                    "count": part.counts.count,
                    "share": part.counts.share,
                    "bad_rate": part.counts.bad_rate,
                    "by_policy": part.unseen,
                }
            )
            for variable, part in self.characteristics.items()
        ]
        return pd.concat(tables, ignore_index=True)

    def assign(self, frame: pd.DataFrame) -> dict[str, np.ndarray]:
        """Each row's bin, by variable."""
        assigned = {}
        for variable, part in self.characteristics.items():
            column = column_of(frame, variable)
            assigned[variable] = part.bins.assign(column)
            if self.unseen_policy == "error" and (unseen := part.unseen[assigned[variable]]).any():
                raise ScorecardError(
                    f"Column {variable!r} has {column[unseen].tolist()[0]!r} in {first_row(column, unseen)}, which "
                    f"development never saw ({unseen.sum():,} such rows). Correct the value, or scale the card "
                    "with unseen='neutral' or unseen='worst'."
                )
        return assigned

    def add_points(self, assigned: Mapping[str, np.ndarray]) -> np.ndarray:
        """The scores of rows whose bins are known."""
        parts = (np.array(part.points)[assigned[variable]] for variable, part in self.characteristics.items())
        return self.scaling.total(sum(parts, np.zeros(1)))

    def total_points(self, frame: pd.DataFrame) -> np.ndarray:
        """The scores alone, with no report of unseen values."""
        return self.add_points(self.assign(frame))

    def score(self, frame: pd.DataFrame, *, points: bool = False) -> pd.DataFrame:
        """`score` and `pd` on the frame's index; with `points=True`, also `<variable>_points`.

        Rows that get points by the policy for unseen values draw a warning, and are counted by variable in
        the result's `attrs["unseen"]`.
        """
        assigned = self.assign(frame)
        score = self.add_points(assigned)
        columns = {"score": score, "pd": self.scaling.probability_of_default(score)}
        if points:
            for variable, part in self.characteristics.items():
                columns[f"{variable}_points"] = self.scaling.total(np.array(part.points))[assigned[variable]]
        scored = pd.DataFrame(columns, index=frame.index)
        scored.attrs["unseen"] = self._report_unseen(assigned)
        return scored

    def reasons(self, frame: pd.DataFrame, *, top: int = 4) -> pd.DataFrame:
        """The variables on which each applicant lost most points against the development mean.

        Columns are `reason_1`, `points_lost_1`, `reason_2`... A variable that cost nothing is no reason.
        """
        check_number("top", top, 1, whole=True)
        assigned = self.assign(frame)
        self._report_unseen(assigned)
        lost = np.column_stack(
            [(part.mean_points - np.array(part.points))[assigned[name]] for name, part in self.characteristics.items()]
        )
        order = np.argsort(-lost, axis=1, kind="stable")[:, :top]
        names, columns = np.array(self.variables, dtype=object), {}
        for place, which in enumerate(order.T, start=1):
            loss = lost[np.arange(len(lost)), which]
            columns[f"reason_{place}"] = np.where(loss > 1e-9, names[which], np.array(None))
            columns[f"points_lost_{place}"] = np.where(loss > 1e-9, loss, np.nan)
        return pd.DataFrame(columns, index=frame.index)

    def _report_unseen(self, assigned: Mapping[str, np.ndarray]) -> dict[str, int]:
        rows = {name: int(part.unseen[assigned[name]].sum()) for name, part in self.characteristics.items()}
        unseen = {name: count for name, count in rows.items() if count}
        if unseen:
            where = ", ".join(
                f"{name!r} in {count:,} of {len(assigned[name]):,} rows" for name, count in unseen.items()
            )
            message = f"Values that development never saw got {self.unseen_policy} points: {where}."
            warnings.warn(message, ScorecardWarning, stacklevel=3)
        return unseen

    def save(self, path: FilePath) -> None:
        """Write the card as JSON. It holds counts by bin and by score, and no customer rows."""
        content: dict[str, Any] = {"scaling": asdict(self.scaling), "unseen_policy": self.unseen_policy}
        content["variables"] = [
            {
                **part.bins.to_dict(),
                "labels": part.bins.labels,
                "points": part.points,
                "unrounded_points": part.unrounded_points,
                "development": counts_to_dict(part.counts),
            }
            for part in self.characteristics.values()
        ]
        content["development"] = {"scores": self.development_scores, **counts_to_dict(self.development_counts)}
        save_json(path, "scorecard", FORMAT_VERSION, content)

    @classmethod
    def load(cls, path: FilePath) -> "Scorecard":
        stored = load_json(path, "scorecard", FORMAT_VERSION)
        characteristics = {
            part["variable"]: Characteristic(
                Bins.from_dict(part),
                tuple(part["points"]),
                tuple(part["unrounded_points"]),
                counts_from_dict(part["development"]),
            )
            for part in stored["variables"]
        }
        development = stored["development"]
        return cls(
            characteristics,
            Scaling(**stored["scaling"]),
            stored["unseen_policy"],
            tuple(development["scores"]),
            counts_from_dict(development),
        )

    def __repr__(self) -> str:
        scaling = self.scaling
        return (
            f"Scorecard: {scaling.base_score:g} points at odds of {scaling.base_odds:g} to 1, doubling every "
            f"{scaling.pdo:g}\n{self.points[['variable', 'bin', 'points']].to_string(index=False)}"
        )
