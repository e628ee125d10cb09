"""From log-odds to points, and what a card remembers of its development sample."""

import math
from dataclasses import replace

import numpy as np

from scorecard_kit.core.counts import ByValue, Counts
from scorecard_kit.core.errors import ScorecardError, check_choice, check_number
from scorecard_kit.core.scaling import Scaling
from scorecard_kit.core.scorecard import UNSEEN_POLICIES, Characteristic, Scorecard
from scorecard_kit.data.batch import Batch
from scorecard_kit.data.sample import Sample, check_sample
from scorecard_kit.model.fitting import Model

_BANDS, _ROWS_IN_A_BAND = 50, 50  # so that a band's mean points describe no single customer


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
        unseen: For values that development never saw, and for missing or special values that it saw in under 30
            rows: "neutral" points (those of WoE 0), the variable's "worst" points, or an "error" when scoring.
    """
    check_choice("unseen", unseen, UNSEEN_POLICIES)
    scaling = Scaling.checked(base_score, base_odds, pdo, decimals)
    scaling.warn_if_upside_down()
    if not isinstance(model, Model) or model.effects is None or model.binning is None:
        raise ScorecardError("Points need a model on bins. Make one with fit_model(sample, binning, variables=...).")
    neutral = (scaling.offset - scaling.factor * model.effects.intercept) / len(model.variables)
    characteristics = {}
    for name, effects in model.effects.by_bin.items():
        variable = model.binning[name]
        points, by_policy = neutral - scaling.factor * effects, ~variable.solid
        if unseen == "worst":
            points[by_policy] = points[variable.solid].min(initial=neutral)
        rounded = np.round(points, scaling.decimals) + 0.0
        characteristics[name] = Characteristic(
            variable.bins, tuple(rounded.tolist()), tuple(points.tolist()), variable.counts, tuple(by_policy.tolist())
        )
    return with_development(Scorecard(characteristics, scaling, unseen, (), model.sample.totals), model.sample)


def with_development(card: Scorecard, sample: Sample) -> Scorecard:
    """The same points, with this sample as the baseline for stability, score bands and reasons."""
    check_sample(sample)
    parts = card.characteristics

    def summary(batch: Batch) -> tuple[ByValue, list[Counts], dict[float, np.ndarray]]:
        assigned = card.assign(batch.frame, measuring=True)
        scores, index = np.unique(card.add_points(assigned), return_inverse=True)
        weight = 1.0 if batch.weight is None else batch.weight
        points = [np.bincount(index, np.array(part.points)[assigned[name]] * weight) for name, part in parts.items()]
        return (
            ByValue(scores, Counts.tally(index, len(scores), batch.bad, batch.weight)),
            [Counts.tally(assigned[name], len(part.bins), batch.bad, batch.weight) for name, part in parts.items()],
            dict(zip(scores.tolist(), np.transpose(points), strict=True)),
        )

    by_score, by_bin, points = sample.summarise(summary, card.variables)
    rows, bands = by_score.counts.rows, max(min(_BANDS, sample.rows // _ROWS_IN_A_BAND), 1)
    band = np.unique(((np.cumsum(rows) - rows / 2) / rows.sum() * bands).astype(int), return_inverse=True)[1]
    sums = np.array([points[score] for score in by_score.values.tolist()]).T
    means = [
        tuple(np.round(np.bincount(band, each) / np.bincount(band, by_score.counts.count), 6).tolist()) for each in sums
    ]
    # Counts that differ only by the order of adding stay as they are, so that WoE equals the binning's exactly.
    counted = {
        name: replace(
            part,
            counts=part.counts if np.allclose(counts.sums, part.counts.sums, 1e-9, 0) else counts,
            points_by_band=mean,
        )
        for (name, part), counts, mean in zip(parts.items(), by_bin, means, strict=True)
    }
    scores = tuple(by_score.values.astype(float).tolist())
    return replace(card, characteristics=counted, development_scores=scores, development_counts=by_score.counts)


def shift(card: Scorecard, default_rate: float, *, oversampled: bool | None = None) -> Scorecard:
    """Add the same base points to every score, so that the mean PD is `default_rate` and the scaling still holds.

    The points are rounded as the card's are, so the rate is met to within half a step of the score.

    Args:
        oversampled: Must be given. True if development had too many bads: its goods and bads are then first
            reweighted to `default_rate`, and stay so as the baseline for stability. False keeps its mix of
            applicants, for a change of climate.
    """
    from scipy.optimize import brentq

    check_number("default_rate", default_rate, 0, 1, exclusive=True)
    if not (card.scaling.known and card.development_scores):
        raise ScorecardError("A shift needs the card's scaling and development sample. Give read_points_table both.")
    total = card.development_counts.total
    if not isinstance(oversampled, bool | np.bool_):
        raise ScorecardError(
            f"Development is {total.bad_rate:.1%} bad. Say why the rate is to be {default_rate:.1%}, since the points "
            "differ. Give oversampled=True if bads were oversampled and not weighted back: real applicants are then "
            "safer than development's, and the rate is met on them. Give oversampled=False if development is the real "
            "mix and the climate has changed: the rate is then met on applicants like development's."
        )
    factor = default_rate / (1 - default_rate) * float(total.goods / total.bads) if oversampled else 1.0

    def reweighted(counts: Counts) -> Counts:
        return Counts(counts.sums * np.array([1, factor, 1, 1, 1, factor**2])[:, None])

    scores, counts, scaling = np.array(card.development_scores), reweighted(card.development_counts), card.scaling
    reach = np.abs(scores - scaling.offset).max() + scaling.factor * (
        abs(math.log(default_rate / (1 - default_rate))) + 1
    )
    exact = brentq(
        lambda points: counts.share @ scaling.probability_of_default(scores + points) - default_rate, -reach, reach
    )
    points = round(exact, scaling.decimals)
    return replace(
        card,
        characteristics={
            name: replace(part, counts=reweighted(part.counts)) for name, part in card.characteristics.items()
        },
        development_scores=tuple(np.round(scores + points, scaling.decimals).tolist()),
        development_counts=counts,
        base_points=round(card.base_points + points, scaling.decimals),
    )
