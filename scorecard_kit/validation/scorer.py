"""Whatever gives each row a score: our card, or a column that holds a score, a PD or a rating grade."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Protocol

import numpy as np
import pandas as pd

from scorecard_kit.core.errors import ScorecardError, listing
from scorecard_kit.core.names import column_of
from scorecard_kit.core.numbers import MISSING_WORDS
from scorecard_kit.core.scaling import Scaling
from scorecard_kit.core.scorecard import Scorecard
from scorecard_kit.core.values import Code, as_numbers, distinct_texts, first_row, level_key, level_text
from scorecard_kit.validation.axis import ScoreAxis


class Scorer(Protocol):
    """All that validation needs of a score. It is sent to Spark's executors, so it holds no sample."""

    @property
    def columns(self) -> list[str]:
        """The columns that it reads."""

    @property
    def axis(self) -> ScoreAxis: ...

    @property
    def has_pd(self) -> bool: ...

    @property
    def scaling(self) -> Scaling | None:
        """Where the score is a linear function of the log-odds."""

    def scores(self, frame: pd.DataFrame) -> np.ndarray:
        """Higher is safer, and NaN means that the row has none."""

    def pds(self, scores: np.ndarray) -> np.ndarray:
        """NaN unless `has_pd`."""


@dataclass(frozen=True)
class CardScorer:
    card: Scorecard

    @property
    def columns(self) -> list[str]:
        return self.card.columns

    @property
    def axis(self) -> ScoreAxis:
        return ScoreAxis(self.card.scaling.higher_is_safer, decimals=self.card.scaling.decimals)

    @property
    def has_pd(self) -> bool:
        return self.card.scaling.known

    @property
    def scaling(self) -> Scaling | None:
        return self.card.scaling if self.has_pd else None

    def scores(self, frame: pd.DataFrame) -> np.ndarray:
        return np.asarray(self.card.scaling.sign * self.card.total_points(frame))

    def pds(self, scores: np.ndarray) -> np.ndarray:
        return self.card.scaling.probability_of_default(self.axis.shown(scores))


def cutoff_of(scorer: Scorer) -> float | None:
    """In the score's own terms. Only a card has one."""
    return scorer.card.cutoff if isinstance(scorer, CardScorer) else None


@dataclass(frozen=True)
class NumberScorer:
    """A column of scores or of PDs. A row with one of the special codes has no score."""

    column: str
    axis: ScoreAxis
    special_codes: tuple[Code, ...] = ()
    scaling: Scaling | None = None

    @property
    def columns(self) -> list[str]:
        return [self.column]

    @property
    def has_pd(self) -> bool:
        return self.axis.is_pd or self.scaling is not None

    def scores(self, frame: pd.DataFrame) -> np.ndarray:
        column = column_of(frame, self.column)
        values, _ = as_numbers(column, self.special_codes)
        if values.dtype == np.float32:  # widened as it is, its 0.1 would be above a limit of 0.1
            distinct, places = np.unique(values, return_inverse=True)
            values = distinct.astype(str).astype(float)[places]
        if self.axis.is_pd:
            remedy = "A PD is from 0 to 1. Divide percentages by 100, or declare a code in special_codes=."
            self._refuse(column, values, (values < 0) | (values > 1), remedy)
        self._refuse(column, values, np.isinf(values), "Give a finite score, or leave the cell empty.")
        return values if self.axis.higher_is_safer else -values

    def _refuse(self, column: pd.Series, values: np.ndarray, wrong: np.ndarray, remedy: str) -> None:
        if wrong.any():
            raise ScorecardError(
                f"Column {self.column!r} has {values[wrong][0]:g} in {first_row(column, wrong)} ({wrong.sum():,} such "
                f"rows). {remedy}"
            )

    def pds(self, scores: np.ndarray) -> np.ndarray:
        if self.axis.is_pd:
            return self.axis.shown(scores)
        if self.scaling is None:
            return np.full(len(scores), math.nan)
        return self.scaling.probability_of_default(scores)


@dataclass(frozen=True)
class GradeScorer:
    """A column of rating grades. The safest scores -1, the next -2, and so on."""

    column: str
    axis: ScoreAxis
    special_codes: tuple[Code, ...] = ()
    pd_of_grade: Mapping[str, float] | None = None
    case_sensitive: bool = False
    scaling: None = None

    @property
    def columns(self) -> list[str]:
        return [self.column]

    @property
    def has_pd(self) -> bool:
        return self.pd_of_grade is not None

    def scores(self, frame: pd.DataFrame) -> np.ndarray:
        column = column_of(frame, self.column)
        positions, texts = distinct_texts(column)
        score_of = {self._key(code): math.nan for code in self.special_codes}
        score_of |= {self._key(grade): -number for number, grade in enumerate(self.axis.grades, start=1)}
        is_unknown = np.array([self._key(text) not in score_of and text.lower() not in MISSING_WORDS for text in texts])
        if (unknown := is_unknown[positions]).any():
            raise ScorecardError(
                f"Column {self.column!r} has {texts[positions[unknown][0]]!r} in {first_row(column, unknown)}, which "
                f"is not among the grades {listing(self.axis.grades)}. Add it to them, or declare it in "
                "special_codes= if it means that there is no grade."
            )
        scores: np.ndarray = np.array([score_of.get(self._key(text), math.nan) for text in texts], float)[positions]
        return scores

    def _key(self, grade: object) -> str:
        return level_key(level_text(grade), self.case_sensitive)

    def pds(self, scores: np.ndarray) -> np.ndarray:
        if self.pd_of_grade is None:
            return np.full(len(scores), math.nan)
        return np.array([self.pd_of_grade[grade] for grade in self.axis.named(scores)], dtype=float)
