"""scale: from log-odds to points."""

import math
from dataclasses import replace

import numpy as np

from scorecard_kit.core.counts import count_by_value
from scorecard_kit.core.errors import ScorecardError, check_choice, check_number
from scorecard_kit.core.scorecard import UNSEEN_POLICIES, Characteristic, Scaling, Scorecard
from scorecard_kit.model.fitting import Model


def checked_scaling(base_score: float, base_odds: float, pdo: float, decimals: int | None) -> Scaling:
    check_number("base_score", base_score)
    check_number("base_odds", base_odds, 0, exclusive=True)
    check_number("pdo", pdo, 0, exclusive=True)
    check_number("decimals", decimals, 0, 9, whole=True, optional=True)
    if decimals is None:
        decimals = max(0, math.ceil(round(1 - math.log10(pdo), 9)))
    return Scaling(float(base_score), float(base_odds), float(pdo), int(decimals))


def scale(
    model: Model,
    *,
    base_score: float = 600,
    base_odds: float = 50,
    pdo: float = 20,
    decimals: int | None = None,
    unseen: str = "neutral",
) -> Scorecard:
    """Points such that `base_score` means `base_odds` goods to one bad, and `pdo` more points double the odds.

    points = (offset - factor * intercept) / variables - factor * effect of the bin,
    with factor = pdo / ln 2 and offset = base_score - factor * ln(base_odds).

    Args:
        decimals: Of the printed points, which are the points used. By default none, or as many as it takes to
            make one step a tenth of `pdo` or less.
        unseen: For values that development never saw: "neutral" points (those of WoE 0), the variable's "worst"
            points, or an "error" when scoring.
    """
    check_choice("unseen", unseen, UNSEEN_POLICIES)
    scaling = checked_scaling(base_score, base_odds, pdo, decimals)
    if not isinstance(model, Model) or model.effects is None or model.binning is None:
        raise ScorecardError("Points need a model on bins. Make one with fit_model(sample, binning, variables=...).")
    neutral = (scaling.offset - scaling.factor * model.effects.intercept) / len(model.variables)
    characteristics = {}
    for name, effects in model.effects.by_bin.items():
        variable = model.binning[name]
        points, seen = neutral - scaling.factor * effects, variable.counts.rows > 0
        if unseen == "worst":
            points[~seen] = points[seen].min()
        rounded = np.round(points, scaling.decimals) + 0.0
        characteristics[name] = Characteristic(
            variable.bins, tuple(rounded.tolist()), tuple(points.tolist()), variable.counts
        )

    card = Scorecard(characteristics, scaling, unseen, (), model.sample.totals)
    scores, counts = count_by_value(
        (card.total_points(batch.frame), batch.bad, batch.weight) for batch in model.sample.batches()
    )
    return replace(card, development_scores=tuple(scores.astype(float).tolist()), development_counts=counts)
