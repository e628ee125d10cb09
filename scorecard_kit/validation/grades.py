"""Rating grades, from the bank's master scale or built from the score, and the tests of each."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import betainc

from scorecard_kit.core.bins import Bins
from scorecard_kit.core.errors import ScorecardError
from scorecard_kit.core.master_scale import MasterScale, master_scale
from scorecard_kit.core.scaling import Scaling
from scorecard_kit.validation.bad_rates import exact_interval
from scorecard_kit.validation.bands import count_bands, mean_by_band
from scorecard_kit.validation.baseline import Baseline
from scorecard_kit.validation.chance import effective_accounts
from scorecard_kit.validation.scored import Scored
from scorecard_kit.validation.scorer import CardScorer, Scorer

_MOST_GRADES, _END_SHARE = 12, 0.02


@dataclass(frozen=True)
class Grades:
    """Bands of the score. Names and PDs are in the bands' order, riskiest first.

    Attributes:
        pds: NaN where the mean PD of the grade's accounts is to be tested.
        origin: "master_scale"; "column" for the score's own grades; "steps" of a scaled score; or "equal_shares".
    """

    bands: Bins
    names: list[str]
    pds: list[float]
    origin: str

    @classmethod
    def of(cls, baseline: Baseline, given: MasterScale | None) -> "Grades":
        scale, scorer = master_scale(given), baseline.scorer
        if scale is None and isinstance(scorer, CardScorer):
            scale = [grade._asdict() for grade in scorer.card.master_scale] or None
        if scale is not None:
            return cls._of_master_scale(scorer, scale)
        if (bands := scorer.axis.grade_bands) is not None:
            return cls._named(bands, scorer.axis.band_labels(bands), "column")
        if scorer.scaling is not None:
            return cls._numbered(_doubling_bands(baseline, scorer.scaling), "steps")
        return cls._numbered(baseline.bands(10), "equal_shares")

    @classmethod
    def _named(cls, bands: Bins, names: Sequence[str], origin: str) -> "Grades":
        return cls(bands, list(names), [math.nan] * bands.regular, origin)

    @classmethod
    def _numbered(cls, bands: Bins, origin: str) -> "Grades":
        return cls._named(bands, [str(number) for number in range(bands.regular, 0, -1)], origin)

    @classmethod
    def _of_master_scale(cls, scorer: Scorer, safest_first: list[dict[str, Any]]) -> "Grades":
        scale = safest_first[::-1]
        limits = [row["max_pd"] for row in scale[1:]]
        if scorer.axis.grades:
            raise ScorecardError(
                f"{scorer.columns[0]!r} holds grades already, so leave out grades=. To test their PDs, give each "
                "grade's own in pds=."
            )
        if scorer.axis.is_pd:
            cuts = [-limit for limit in limits]
        elif (scaling := scorer.scaling) is not None:
            cuts = [round(scaling.sign * scaling.score_at(limit), 9) for limit in limits]
        else:
            raise ScorecardError(
                "A master scale needs PDs, and this score has no scaling. Give base_score, base_odds and pdo."
            )
        names, pds = [row["grade"] for row in scale], [row.get("pd") or math.nan for row in scale]
        return cls(Bins("score", "numeric", cuts=tuple(cuts)), names, pds, "master_scale")


def _doubling_bands(baseline: Baseline, scaling: Scaling) -> Bins:
    """Steps of PDO from the base score, halved or doubled to give at most 12 grades. Each end holds 2% or more."""
    low, high = baseline.quantiles(_END_SHARE, 1 - _END_SHARE)
    base, step = scaling.sign * (scaling.base_score or 0), (scaling.pdo or 1) / 4
    while (high - low) / step > _MOST_GRADES - 1:
        step *= 2
    steps = range(math.floor((low - base) / step) + 1, math.floor((high - base) / step) + 1)
    return Bins("score", "numeric", cuts=tuple(round(base + number * step, 9) for number in steps))


def grade_tests(accounts: Any, bads: Any, pds: Any) -> tuple[np.ndarray, np.ndarray]:
    """Jeffreys' and the binomial one-sided p-values that the PD is too low."""
    jeffreys = betainc(bads + 0.5, accounts - bads + 0.5, pds)
    binomial = np.where(bads == 0, 1.0, betainc(bads, accounts - bads + 1, pds))
    return jeffreys, np.where(np.isnan(jeffreys), np.nan, binomial)


def grade_table(scorer: Scorer, grades: Grades, scored: Scored) -> pd.DataFrame:
    """A row for each grade, safest first."""
    counts = count_bands(grades.bands, scored.scores, scored.counts)
    mean_pds = mean_by_band(grades.bands, scored, scorer.pds(scored.scores))
    tested_pds = np.where(np.isnan(grades.pds), mean_pds, grades.pds)
    accounts = effective_accounts(counts, tested_pds, scored.weight_ratio, scored.inflation)
    jeffreys, binomial = grade_tests(accounts, accounts * counts.bad_rate, tested_pds)
    table = {
        "grade": grades.names,
        **_limits(scorer, grades),
        "count": counts.count,
        "share": counts.share,
        "bads": counts.bads,
        "bad_rate": counts.bad_rate,
        "pd": tested_pds,
        "jeffreys_p_value": jeffreys,
        "binomial_p_value": binomial,
        "effective_rows": accounts,
    }
    return pd.DataFrame(table).iloc[::-1]


def with_bad_rate_intervals(grades: pd.DataFrame) -> pd.DataFrame:
    """With each bad rate's exact 95% interval on the effective rows, and the bad rate as a multiple of the PD."""
    accounts, rates = grades["effective_rows"].to_numpy(), grades["bad_rate"].to_numpy()
    low, high = exact_interval(rates, accounts)
    return grades.assign(
        bad_rate_low=low,
        bad_rate_high=high,
        pd_multiple=rates / grades["pd"].where(grades["pd"] > 0).to_numpy(),
    )


def _limits(scorer: Scorer, grades: Grades) -> dict[str, list[float]]:
    """The riskiest value that each grade holds, under the name that fits the score."""
    axis, cuts = scorer.axis, list(grades.bands.cuts)
    if grades.origin == "column":
        return {}
    if axis.decimals is not None:  # a card's score moves in steps
        unit = 10.0**axis.decimals
        cuts = [math.ceil(round(cut * unit, 6)) / unit for cut in cuts]
    if axis.higher_is_safer:
        return {"lowest_score": [math.nan, *cuts]}
    return {"highest_pd" if axis.is_pd else "highest_score": [math.nan, *(-cut for cut in cuts)]}


def grade_pairs(grades: Grades, scored: Scored) -> pd.DataFrame:
    """Each grade that has rows against each riskier one: the one-sided p-values that it is worse, and better."""
    counts = count_bands(grades.bands, scored.scores, scored.counts)
    in_use = np.flatnonzero(counts.rows)[::-1].tolist()
    rows = []
    for (place, safer), (other_place, riskier) in combinations(enumerate(in_use), 2):
        both = counts[[safer, riskier]]
        rate = np.full(2, float(both.total.bad_rate))
        accounts = effective_accounts(both, rate, scored.weight_ratio, scored.inflation)
        # Given the bads of the two together, those of one are binomial.
        bads, share = accounts * both.bad_rate, accounts[0] / accounts.sum()
        rows.append(
            {
                "safer": grades.names[safer],
                "riskier": grades.names[riskier],
                "neighbours": other_place == place + 1,
                "safer_bad_rate": both.bad_rate[0],
                "riskier_bad_rate": both.bad_rate[1],
                "p_reversed": betainc(bads[0], bads[1] + 1, share) if bads[0] else 1.0,
                "p_in_order": betainc(bads[1], bads[0] + 1, 1 - share) if bads[1] else 1.0,
            }
        )
    columns = ["safer", "riskier", "neighbours", "safer_bad_rate", "riskier_bad_rate", "p_reversed", "p_in_order"]
    return pd.DataFrame(rows, columns=columns)
