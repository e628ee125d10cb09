"""How scores are shown. The statistics take a higher score to be safer, and the reader sees the score's own terms."""

import math
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from scorecard_kit.core.bins import Bins
from scorecard_kit.core.values import number_text


@dataclass(frozen=True)
class ScoreAxis:
    """What a score's values are.

    Attributes:
        higher_is_safer: False where the statistics work on the negated values, as for a PD or a grade's number.
        is_pd: The values are probabilities of default.
        grades: The names of rating grades, safest first. Their values are 1, 2, 3 and so on.
        numbered_grades: The scores, ascending, of a column that holds only a few whole numbers.
        decimals: Of a card's points. Other scores may have any number.
    """

    higher_is_safer: bool = True
    is_pd: bool = False
    grades: tuple[str, ...] = ()
    numbered_grades: tuple[float, ...] = ()
    decimals: int | None = None

    @property
    def grade_scores(self) -> tuple[float, ...]:
        """The score of each of the column's own grades, ascending. Any other score has none."""
        return self.numbered_grades or tuple(-float(number) for number in range(len(self.grades), 0, -1))

    @property
    def grade_bands(self) -> Bins | None:
        """A band for each of those grades."""
        return Bins("score", "numeric", cuts=self.grade_scores[1:]) if self.grade_scores else None

    def shown(self, scores: np.ndarray | float) -> np.ndarray:
        """The score's own values."""
        return np.asarray(scores) if self.higher_is_safer else 0.0 - np.asarray(scores)

    def named(self, scores: np.ndarray) -> np.ndarray | list[str]:
        """The same, with a grade's name in place of its number."""
        if self.grades:
            return [self.grades[math.floor(number) - 1] for number in self.shown(scores)]
        return self.shown(scores)

    def band_labels(self, bands: Bins) -> list[str]:
        """Riskiest first, as the bands are. Those of a column of grades are `grade_bands`."""
        if self.grades:
            return list(self.grades[::-1])
        if self.numbered_grades:
            return [number_text(float(value)) for value in self.shown(np.array(self.numbered_grades))]
        if self.higher_is_safer:
            return bands.labels[: bands.regular]
        limits = [self._text(-cut) for cut in bands.cuts]
        if not limits:
            return ["All"]
        between = [f"({low}, {high}]" for high, low in pairwise(limits)]
        return [f"Above {limits[0]}", *between, f"Up to {limits[-1]}"]

    def _text(self, value: float) -> str:
        return f"{number_text(round(100 * value, 12) + 0.0)}%" if self.is_pd else number_text(value + 0.0)
