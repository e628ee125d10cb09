"""Rating grades, from the bank's master scale or built from the card, and the tests of each."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd

from scorecard_kit.core.bins import Bins
from scorecard_kit.core.errors import ScorecardError, check_number
from scorecard_kit.core.scorecard import Scorecard
from scorecard_kit.validation.bands import count_bands, mean_by_band, score_bands
from scorecard_kit.validation.calibration import effective_rows
from scorecard_kit.validation.scored import Scored

_MOST_GRADES, _END_SHARE = 12, 0.02
_EXAMPLE = "Give each grade's highest PD, as in {'A': 0.01, 'B': 0.05, 'C': 1}, or rows of grade, max_pd and pd."


def master_scale(given: Any) -> list[dict[str, Any]] | None:
    """The grades as plain rows, safest first, each with `grade`, `max_pd` and perhaps the `pd` that it stands for."""
    if given is None:
        return None
    if isinstance(given, Mapping):
        given = [{"grade": grade, "max_pd": limit} for grade, limit in given.items()]
    rows = given.to_dict("records") if isinstance(given, pd.DataFrame) else given
    if not (
        isinstance(rows, list | tuple)
        and rows
        and all(
            isinstance(row, Mapping) and {"grade", "max_pd"} <= set(row) <= {"grade", "max_pd", "pd"} for row in rows
        )
    ):
        raise ScorecardError(f"grades= is not a master scale. {_EXAMPLE}")
    for row in rows:
        check_number(f"max_pd of grade {row['grade']}", row["max_pd"], 1e-12, 1)
    scale = sorted(({**row, "grade": str(row["grade"])} for row in rows), key=lambda row: row["max_pd"])
    if scale[-1]["max_pd"] != 1 or any(len({row[key] for row in scale}) < len(scale) for key in ("grade", "max_pd")):
        raise ScorecardError(f"The grades must differ in name and in max_pd, and the last must reach 1. {_EXAMPLE}")
    for below, row in pairwise([{"max_pd": 0}, *scale]):
        check_number(f"pd of grade {row['grade']}", row.get("pd"), below["max_pd"], row["max_pd"], optional=True)
    return scale


@dataclass(frozen=True)
class Grades:
    """Bands of the score. Names and PDs are in the bands' order, riskiest first."""

    bands: Bins
    names: list[str]
    pds: list[float]  # NaN where the mean PD of the grade's accounts is to be tested

    @classmethod
    def of(cls, card: Scorecard, given: Any) -> "Grades":
        scale, scaling = master_scale(given), card.scaling
        if scale is None:
            bands = _doubling_bands(card) if scaling.known else score_bands(card, 10)
            return cls(bands, [str(number) for number in range(bands.regular, 0, -1)], [math.nan] * bands.regular)
        if not scaling.known:
            raise ScorecardError(
                "A master scale needs PDs, and this card has no scaling. Give base_score, base_odds and pdo."
            )
        scale.reverse()
        cuts = (scaling.offset + scaling.factor * math.log(1 / row["max_pd"] - 1) for row in scale[1:])
        bands = Bins("score", "numeric", cuts=tuple(round(cut, 9) for cut in cuts))
        return cls(bands, [row["grade"] for row in scale], [row.get("pd") or math.nan for row in scale])


def _doubling_bands(card: Scorecard) -> Bins:
    """Steps of PDO from the base score, halved or doubled to give at most 12 grades. Each end holds 2% or more."""
    scaling, scores = card.scaling, np.array(card.development_scores)
    low, high = scores[np.searchsorted(np.cumsum(card.development_counts.share), [_END_SHARE, 1 - _END_SHARE])]
    base, step = scaling.base_score or 0, (scaling.pdo or 1) / 4
    while (high - low) / step > _MOST_GRADES - 1:
        step *= 2
    cuts = (
        round(base + k * step, 9)
        for k in range(math.floor((low - base) / step) + 1, math.floor((high - base) / step) + 1)
    )
    return Bins("score", "numeric", cuts=tuple(cuts))


def grade_tests(accounts: Any, bads: Any, pd_: Any) -> tuple[np.ndarray, np.ndarray]:
    """Jeffreys' and the binomial one-sided p-values that the PD is too low."""
    from scipy.special import betainc

    jeffreys = betainc(bads + 0.5, accounts - bads + 0.5, pd_)
    return jeffreys, np.where(bads == 0, 1 + 0 * jeffreys, betainc(bads, accounts - bads + 1, pd_))


def grade_table(card: Scorecard, grades: Grades, scored: Scored) -> pd.DataFrame:
    """A row for each grade, safest first."""
    counts, risk = (
        count_bands(grades.bands, scored.scores, scored.counts),
        card.scaling.probability_of_default(scored.scores),
    )
    tested = np.where(np.isnan(grades.pds), mean_by_band(grades.bands, scored.scores, scored.counts, risk), grades.pds)
    accounts = effective_rows(counts, scored.inflation)
    jeffreys, binomial = grade_tests(accounts, accounts * counts.bad_rate, tested)
    unit = 10.0**card.scaling.decimals
    reachable = [math.ceil(round(cut * unit, 6)) / unit for cut in grades.bands.cuts]
    table = {
        "grade": grades.names,
        "lowest_score": [math.nan, *reachable],
        "count": counts.count,
        "share": counts.share,
        "bads": counts.bads,
        "bad_rate": counts.bad_rate,
        "pd": tested,
        "jeffreys_p_value": jeffreys,
        "binomial_p_value": binomial,
    }
    return pd.DataFrame(table).iloc[::-1]
