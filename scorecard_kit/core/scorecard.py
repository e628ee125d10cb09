"""The points scorecard: scoring, reasons, saving and loading."""

import warnings
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd

from scorecard_kit.core.bins import Bins
from scorecard_kit.core.counts import Counts, weight_of_evidence
from scorecard_kit.core.display import as_html
from scorecard_kit.core.errors import ScorecardError, ScorecardWarning, check_number
from scorecard_kit.core.names import as_pandas, column_of, match_name
from scorecard_kit.core.scaling import Scaling
from scorecard_kit.core.storage import FilePath, checksum_of, counts_from_dict, counts_to_dict, load_json, save_json
from scorecard_kit.core.values import as_numbers, first_row, has_number_type, with_numbers_read

FORMAT_VERSION = 2
BASE_POINTS = "Base points"
UNSEEN_POLICIES = ("neutral", "worst", "error")


@dataclass(frozen=True)
class Characteristic:
    """One variable of a card."""

    bins: Bins
    points: tuple[float, ...]
    unrounded_points: tuple[float, ...]
    counts: Counts  # in development
    by_policy: tuple[bool, ...]  # the bins with no or too few development rows, whose points come from the policy
    points_by_band: tuple[float, ...] = ()  # the mean in each narrow band of development scores
    reason: str = ""  # the bank's wording

    @property
    def unseen(self) -> np.ndarray:
        return np.array(self.by_policy)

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
    base_points: float = 0.0  # that everyone gets
    _file_checksum: str = field(default="", init=False, compare=False)  # `replace` does not hand it on

    @property
    def variables(self) -> list[str]:
        return list(self.characteristics)

    @property
    def checksum(self) -> str:
        """That of the card's saved file. Every export names it."""
        return self._file_checksum or checksum_of("scorecard", FORMAT_VERSION, self._content())

    @property
    def reason_codes(self) -> list[str]:
        """One for each variable, in order."""
        return [f"R{number:02d}" for number in range(1, len(self.characteristics) + 1)]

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
        if self.base_points:
            base = {"variable": BASE_POINTS, "bin": "", "points": self.scaling.total(np.array([self.base_points]))}
            tables.append(pd.DataFrame({**base, "unrounded_points": self.base_points, "by_policy": False}))
        return pd.concat(tables, ignore_index=True)

    def assign(self, frame: pd.DataFrame, *, measuring: bool = False) -> dict[str, np.ndarray]:
        """Each row's bin, by variable. In `measuring` a sample, it is read as in development, and no value that
        development had is refused."""
        frame, assigned = as_pandas(frame), {}
        for variable, part in self.characteristics.items():
            column = column_of(frame, variable)
            assigned[variable] = part.bins.assign(column, plain_numbers=not measuring)
            refused = part.unseen & (part.counts.rows == 0) if measuring else part.unseen
            if self.unseen_policy == "error" and (unseen := refused[assigned[variable]]).any():
                raise ScorecardError(
                    f"Column {variable!r} has {column[unseen].tolist()[0]!r} in {first_row(column, unseen)}, which "
                    f"development never saw, or too seldom to set its points ({unseen.sum():,} such rows). Correct "
                    "the value, or scale the card with unseen='neutral' or unseen='worst'."
                )
        return assigned

    def read_numbers(self, frame: pd.DataFrame) -> pd.DataFrame:
        """A copy with the card's amounts and codes as numbers, where they were text such as 13.5% or $1,200."""
        frame = as_pandas(frame)
        converted = frame.copy(deep=False)
        for variable, part in self.characteristics.items():
            column, words = column_of(frame, variable), list(part.bins.rules.texts)
            if has_number_type(column) or not part.bins.rules.reads_like_amounts:
                continue
            if part.bins.kind == "categorical":
                converted[column.name] = with_numbers_read(column)
            else:
                numbers, word_rows = as_numbers(column, words)
                converted[column.name] = np.where(np.any(word_rows, axis=0), column, numbers) if words else numbers
        return converted

    def add_points(self, assigned: Mapping[str, np.ndarray]) -> np.ndarray:
        """The scores of rows whose bins are known."""
        parts = (np.array(part.points)[assigned[variable]] for variable, part in self.characteristics.items())
        return self.scaling.total(sum(parts, np.full(1, self.base_points)))

    def total_points(self, frame: pd.DataFrame) -> np.ndarray:
        """The scores alone, for measuring a sample. Unseen values are not reported."""
        return self.add_points(self.assign(frame, measuring=True))

    def score(self, frame: pd.DataFrame, *, points: bool = False, unseen: bool = False) -> pd.DataFrame:
        """`score` and `pd` on the frame's index; with `points=True`, also `<variable>_points`.

        Rows that get points by the policy for unseen values draw a warning, and are counted by variable in
        the result's `attrs["unseen"]`. `unseen=True` adds a column that counts each row's variables of that kind,
        or all the variables where the row has no value at all.
        """
        frame = as_pandas(frame)
        assigned = self.assign(frame)
        score = self.add_points(assigned)
        columns = {"score": score, "pd": self.scaling.probability_of_default(score)}
        if unseen:
            columns["unseen"] = self._count_unseen(frame, assigned)
        if points:
            for variable, part in self.characteristics.items():
                columns[f"{variable}_points"] = self.scaling.total(np.array(part.points))[assigned[variable]]
        scored = pd.DataFrame(columns, index=frame.index)
        scored.attrs["unseen"] = self._report_unseen(assigned)
        return scored

    def _count_unseen(self, frame: pd.DataFrame, assigned: Mapping[str, np.ndarray]) -> np.ndarray:
        by_policy, all_blank = np.zeros(len(frame), dtype=int), np.ones(len(frame), dtype=bool)
        for name, part in self.characteristics.items():
            by_policy += part.unseen[assigned[name]]
            if all_blank.any():
                all_blank &= part.bins.rules.missing_rows(column_of(frame, name))
        return np.where(all_blank, len(self.characteristics), by_policy)

    def with_reasons(self, wording: Mapping[str, str]) -> "Scorecard":
        """The card with the bank's wording for each variable as a reason. It is saved and exported with the card."""
        parts = dict(self.characteristics)
        for variable, text in wording.items():
            name = match_name(variable, parts, "the card")
            parts[name] = replace(parts[name], reason=str(text))
        return replace(self, characteristics=parts)

    def baselines(self, cutoff: float | None = None) -> dict[str, float]:
        """Each variable's mean points in development: of all applicants, or of those who scored `cutoff`."""
        check_number("cutoff", cutoff, optional=True)
        if not self.development_scores:
            raise ScorecardError(
                "This card does not know its development sample, which reasons are measured against. "
                "Give it one with card = with_development(card, sample)."
            )
        parts = self.characteristics
        if cutoff is None:
            return {name: part.mean_points for name, part in parts.items()}
        low, high = self.development_scores[0], self.development_scores[-1]
        if not low <= cutoff <= high:
            raise ScorecardError(
                f"cutoff={cutoff!r} is outside the development scores. Give one from {low:g} to {high:g}."
            )
        scores = self.base_points + np.sum([part.points_by_band for part in parts.values()], axis=0)
        return {name: float(np.interp(cutoff, scores, part.points_by_band)) for name, part in parts.items()}

    def ranking_baselines(self, cutoff: float | None = None) -> dict[str, float]:
        """The baselines that every route ranks reasons by.

        Each is a hair lower than the last, so that rounding errors never decide: of equal losses the earlier variable
        comes first, and a loss of nothing is no reason.
        """
        return {
            name: round(round(baseline, 6) - place * 1e-9, 9)
            for place, (name, baseline) in enumerate(self.baselines(cutoff).items(), start=1)
        }

    def reasons(
        self,
        frame: pd.DataFrame,
        *,
        top: int = 4,
        cutoff: float | None = None,
        wording: Mapping[str, str] | None = None,
    ) -> pd.DataFrame:
        """The variables on which each applicant lost most points.

        Columns are `reason_1`, `points_lost_1`, `reason_2`... A variable that cost nothing is no reason.

        Args:
            cutoff: Measure against the development applicants at this score, and not against the mean of all.
            wording: Text to show for each variable, in place of the card's own or the variable's name.
        """
        check_number("top", top, 1, whole=True)
        parts, baselines = self.with_reasons(wording or {}).characteristics, self.baselines(cutoff)
        frame = as_pandas(frame)
        assigned = self.assign(frame)
        self._report_unseen(assigned)
        points = np.column_stack([np.array(part.points)[assigned[name]] for name, part in parts.items()])
        lost, ranked = list(baselines.values()) - points, list(self.ranking_baselines(cutoff).values()) - points
        order, rows = np.argsort(-ranked, axis=1)[:, :top], np.arange(len(points))
        names, columns = np.array([part.reason or name for name, part in parts.items()], dtype=object), {}
        for place, which in enumerate(order.T, start=1):
            is_reason = ranked[rows, which] > 0
            columns[f"reason_{place}"] = np.where(is_reason, names[which], np.array(None))
            columns[f"points_lost_{place}"] = np.where(is_reason, lost[rows, which], np.nan)
        return pd.DataFrame(columns, index=frame.index)

    def _report_unseen(self, assigned: Mapping[str, np.ndarray]) -> dict[str, int]:
        rows = {name: int(part.unseen[assigned[name]].sum()) for name, part in self.characteristics.items()}
        unseen = {name: count for name, count in rows.items() if count}
        if unseen:
            where = ", ".join(
                f"{name!r} in {count:,} of {len(assigned[name]):,} rows" for name, count in unseen.items()
            )
            message = f"Values that development never saw, or too seldom, got {self.unseen_policy} points: {where}."
            warnings.warn(message, ScorecardWarning, stacklevel=3)
        return unseen

    def save(self, path: FilePath, *, overwrite: bool = False) -> None:
        """Write the card as JSON. It holds counts by bin and by score, and no customer rows."""
        save_json(path, "scorecard", FORMAT_VERSION, self._content(), overwrite)
        object.__setattr__(self, "_file_checksum", "")

    def _content(self) -> dict[str, Any]:
        content: dict[str, Any] = {"scaling": asdict(self.scaling), "unseen_policy": self.unseen_policy}
        content["base_points"] = self.base_points
        content["variables"] = [
            {
                **part.bins.to_dict(),
                "labels": part.bins.labels,
                "points": part.points,
                "unrounded_points": part.unrounded_points,
                "by_policy": part.by_policy,
                "reason": part.reason,
                "development": {**counts_to_dict(part.counts), "points_by_band": part.points_by_band},
            }
            for part in self.characteristics.values()
        ]
        content["development"] = {"scores": self.development_scores, **counts_to_dict(self.development_counts)}
        return content

    @classmethod
    def load(cls, path: FilePath) -> "Scorecard":
        stored = load_json(path, "scorecard", FORMAT_VERSION)
        characteristics = {
            part["variable"]: Characteristic(
                Bins.from_dict(part),
                tuple(part["points"]),
                tuple(part["unrounded_points"]),
                counts_from_dict(part["development"]),
                tuple(part["by_policy"]),
                tuple(part["development"]["points_by_band"]),
                part["reason"],
            )
            for part in stored["variables"]
        }
        development = stored["development"]
        card = cls(
            characteristics,
            Scaling(**stored["scaling"]),
            stored["unseen_policy"],
            tuple(development["scores"]),
            counts_from_dict(development),
            stored["base_points"],
        )
        object.__setattr__(card, "_file_checksum", checksum_of("scorecard", stored["version"], stored))
        return card

    def _repr_html_(self) -> str:
        return as_html(repr(self).partition("\n")[0], self.points.set_index(["variable", "bin"]))

    def __repr__(self) -> str:
        scaling, meaning = self.scaling, "no scaling is known, so there is no PD"
        if scaling.known:
            meaning = (
                f"{scaling.base_score:g} points at odds of {scaling.base_odds:g} to 1, doubling every {scaling.pdo:g}"
            )
        return f"Scorecard: {meaning}\n{self.points[['variable', 'bin', 'points']].to_string(index=False)}"
