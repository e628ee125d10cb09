"""From log-odds to points, and what a card remembers of its development sample."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import count
from typing import cast

import numpy as np

from scorecard_kit.binning.cross_fit import encode
from scorecard_kit.core.counts import ByValue, Counts
from scorecard_kit.core.errors import ScorecardError, check_choice, check_number
from scorecard_kit.core.scaling import Scaling
from scorecard_kit.core.scorecard import UNSEEN_POLICIES, Characteristic, Scorecard, UnseenPolicy
from scorecard_kit.core.weighting import as_sampled, bad_weight_of, is_development, with_bads_weighted
from scorecard_kit.data.batch import Batch, combine
from scorecard_kit.data.effective_size import customer_inflation
from scorecard_kit.data.sample import Sample, check_sample
from scorecard_kit.model.build_design import woe_term
from scorecard_kit.model.columns import Columns, StoredBatch
from scorecard_kit.model.fitting import Model

_BASE_SCORE, _PDO = 600, 20
_MAX_BANDS = 50
_MIN_ROWS_IN_A_BAND = 50  # so that a band's mean points describe no single customer


def scale(
    model: Model,
    *,
    base_score: float = 600,
    base_odds: float = 50,
    pdo: float = 20,
    decimals: int | None = None,
    unseen: UnseenPolicy = "neutral",
    score_range: Sequence[float] | None = None,
    higher_is_safer: bool = True,
    separate_base_points: bool = False,
) -> Scorecard:
    """Turn a model's log-odds into the points of a scorecard.

        factor = pdo / ln 2
        offset = base_score - factor * ln(base_odds)
        points of a bin = (offset - factor * intercept) / number of variables - factor * log-odds of the bin

    Args:
        model: A model that was fitted on bins.
        base_score: The score at which the odds are `base_odds`.
        base_odds: Goods to one bad.
        pdo: The points that double the odds.
        decimals: Of the printed points, which are the points used. By default none, or as many as it takes to
            make one step a tenth of `pdo` or less.
        unseen: For values that development never saw, and for missing or special values that it saw in under 30
            rows: "neutral" points (those of WoE 0), the variable's "worst" points, or an "error" when scoring.
        score_range: The lowest and the highest possible score, as in (300, 850), in place of `base_score` and `pdo`.
            The base points are then separate.
        higher_is_safer: With False the factor is negative, so that `pdo` more points halve the odds.
        separate_base_points: Put the intercept on a line of its own, so that a bin of average risk has 0 points.

    Returns:
        The card, with the model's sample as its development baseline.

    Examples:
        >>> loans = pd.DataFrame({"age": [25] * 100 + [45] * 100, "bad": [1] * 40 + [0] * 150 + [1] * 10})
        >>> sample = sk.Sample(loans, "bad")
        >>> model = sk.fit_model(sample, sk.fit_binning(sample, solver="exact"), shrink=False)
        >>> card = sk.scale(model, base_score=500, base_odds=9, pdo=20)
        >>> card.score(pd.DataFrame({"age": [25, 45]}))["score"].tolist()
        [448, 500]
    """
    check_choice("unseen", unseen, UNSEEN_POLICIES)
    scaling = Scaling.checked(base_score, base_odds, pdo, decimals, higher_is_safer)
    scaling.warn_if_upside_down()
    limits = checked_range(score_range, base_score, pdo)
    if not isinstance(model, Model) or model.effects is None or model.binning is None:
        raise ScorecardError("Points need a model on bins. Make one with fit_model(sample, binning, variables=...).")
    if limits:
        card = _within_range(model, scaling, decimals, unseen, limits)
    else:
        at_average_risk = round(scaling.offset - scaling.factor * model.effects.intercept, scaling.decimals)
        card = _card(model, scaling, unseen, at_average_risk if separate_base_points else 0.0)
    gini = model.statistics.get("gini_out_of_fold")
    card = _counted_on(card, model.sample, _from_stored_codes(card, model))
    return replace(card, gini_out_of_fold=None if gini is None else round(float(gini), 6))


def _card(model: Model, scaling: Scaling, unseen: UnseenPolicy, base_points: float) -> Scorecard:
    assert model.effects is not None
    assert model.binning is not None
    neutral_points = (scaling.offset - scaling.factor * model.effects.intercept - base_points) / len(model.variables)
    characteristics = {}
    for name, log_odds in model.effects.by_bin.items():
        variable = model.binning[name]
        points = neutral_points - scaling.factor * log_odds
        by_policy = ~variable.solid & (np.array(variable.set_points) == "")
        if unseen == "worst":
            points[by_policy] = neutral_points - scaling.factor * log_odds[variable.sets_own_points].max(initial=0)
        rounded = np.round(points, scaling.decimals) + 0.0  # adding 0.0 turns -0.0 into 0.0
        characteristics[name] = Characteristic(
            bins=variable.bins,
            points=tuple(rounded.tolist()),
            unrounded_points=tuple(points.tolist()),
            counts=variable.counts,
            by_policy=tuple(by_policy.tolist()),
        )
    return Scorecard(
        characteristics, scaling, unseen, (), model.sample.totals, base_points, intercept_points=base_points
    )


def checked_range(score_range: Sequence[float] | None, base_score: float, pdo: float) -> tuple[float, float] | None:
    if score_range is None:
        return None
    if not isinstance(score_range, list | tuple) or len(score_range) != 2:
        raise ScorecardError(f"score_range={score_range!r} is not valid. Give two scores, as in (300, 850).")
    low, high = score_range
    check_number("The start of score_range", low)
    check_number("The end of score_range", high, low + 1)
    if low % 1 or high % 1:
        raise ScorecardError(f"score_range={score_range!r} is not valid. Give whole numbers, as in (300, 850).")
    if (base_score, pdo) != (_BASE_SCORE, _PDO):
        raise ScorecardError("score_range= decides the base score and the PDO. Leave out base_score= and pdo=.")
    return float(low), float(high)


def _within_range(
    model: Model, given: Scaling, decimals: int | None, unseen: UnseenPolicy, limits: tuple[float, float]
) -> Scorecard:
    """The widest card whose rounded points fit the range, with base points that make its lowest score the start."""
    assert model.effects is not None
    low, high = limits
    span = sum(float(np.ptp(each.unrounded_points)) for each in _card(model, given, unseen, 0).characteristics.values())
    if span < 1e-6:
        raise ScorecardError(
            "This model gives every applicant the same score, so it has no range. Leave out score_range=."
        )
    exact_pdo = (given.pdo or 0) * (high - low) / span
    digits = Scaling.checked(0, 1, exact_pdo, decimals).decimals
    for thousandths in count(1020, -1):  # rounding the points can narrow the card as well as widen it
        scaling = replace(given, base_score=0.0, pdo=float(f"{exact_pdo * thousandths / 1000:.4g}"), decimals=digits)
        # With this base score the model's average risk scores about 0, so that neutral points are 0.
        base_score = round(scaling.factor * model.effects.intercept - scaling.offset, digits + 2)
        card = _card(model, replace(scaling, base_score=base_score), unseen, 0.0)
        lowest, highest = (sum(end(each.points) for each in card.characteristics.values()) for end in (min, max))
        if round(highest - lowest, digits) <= high - low:
            break
    base_points = round(low - lowest, digits)
    scaling = replace(scaling, base_score=round(base_score + base_points, digits + 2))
    return replace(card, scaling=scaling, base_points=base_points, intercept_points=base_points, score_range=limits)


@dataclass(frozen=True, eq=False)
class _ScoredRows:
    """What a card keeps of some rows. It adds over batches."""

    by_score: ByValue
    by_bin: dict[str, Counts]
    points_by_score: dict[float, np.ndarray]  # the weighted sum of each variable's points

    @classmethod
    def of(cls, card: Scorecard, batch: Batch) -> "_ScoredRows":
        return batch.in_blocks(lambda rows: cls.in_bins(card, card.assign(rows.frame, measuring=True), rows))

    @classmethod
    def in_bins(
        cls, card: Scorecard, bin_numbers: Mapping[str, np.ndarray], batch: Batch | StoredBatch
    ) -> "_ScoredRows":
        scores, score_of_row = np.unique(card.add_points(bin_numbers), return_inverse=True)
        weight = 1.0 if batch.weight is None else batch.weight
        by_bin = {}
        points = []
        for name, characteristic in card.characteristics.items():
            by_bin[name] = Counts.tally(bin_numbers[name], len(characteristic.bins), batch.bad, batch.weight)
            points.append(np.bincount(score_of_row, np.array(characteristic.points)[bin_numbers[name]] * weight))
        return cls(
            by_score=ByValue(scores, Counts.tally(score_of_row, len(scores), batch.bad, batch.weight)),
            by_bin=by_bin,
            points_by_score=dict(zip(scores.tolist(), np.transpose(points), strict=True)),
        )

    def __add__(self, other: "_ScoredRows") -> "_ScoredRows":
        return _ScoredRows(**combine(vars(self), vars(other)))

    def mean_points_by_band(self, band_count: int) -> dict[str, tuple[float, ...]]:
        """Each variable's mean points, in bands of the score that have about equal numbers of rows."""
        counts = self.by_score.counts
        middles = (np.cumsum(counts.rows) - counts.rows / 2) / counts.rows.sum()
        _, band_of_score = np.unique((middles * band_count).astype(int), return_inverse=True)
        band_weights = np.bincount(band_of_score, counts.count)
        points_by_variable = np.array([self.points_by_score[score] for score in self.by_score.values.tolist()]).T
        return {
            name: tuple(np.round(np.bincount(band_of_score, points) / band_weights, 6).tolist())
            for name, points in zip(self.by_bin, points_by_variable, strict=True)
        }


def with_development(card: Scorecard, sample: Sample) -> Scorecard:
    """Make a sample the card's baseline for stability, score bands and reasons. The points stay as they are.

    Args:
        card: Any card, such as one from `read_points_table`.
        sample: The sample that stands for development.

    Returns:
        A new card, with that sample's counts by bin and by score. It keeps its grades and its cut-off. The record of
        a shift speaks of the rows that it was made on, so it is kept only if these are the same.

    Examples:
        >>> earlier, later = sk.simulated_sample(1000).split_by_date("2024-07-01")
        >>> card = sk.scale(sk.fit_model(earlier, sk.fit_binning(earlier, variables=["age"], solver="exact")))
        >>> rebased = sk.with_development(card, later)
        >>> int(rebased.development_counts.rows.sum()) == later.rows
        True
    """
    check_sample(sample)
    rebased = _counted_on(card, sample)
    scores, counts = np.array(rebased.development_scores), rebased.development_counts
    if card.calibration is None or is_development(card, scores, counts):
        return rebased
    if is_development(as_sampled(card), scores, counts):
        return with_bads_weighted(rebased, bad_weight_of(card))
    return replace(rebased, calibration=None)


def on_known_outcomes(card: Scorecard, known: Sample) -> Scorecard:
    """After reject inference: the card with the accepts of its development sample as the baseline."""
    recounted = with_bads_weighted(_counted_on(card, known), bad_weight_of(card))
    return replace(recounted, gini_out_of_fold=card.gini_out_of_fold)


def _from_stored_codes(card: Scorecard, model: Model) -> _ScoredRows | None:
    """A streamed sample's bins were kept for the fit, which spares reading it again."""
    sample, binning = model.sample, model.binning
    if not sample.streamed_from or binning is None:
        return None
    terms = [woe_term(sample, encode(sample, binning[name])) for name in card.variables]
    if (kept := Columns.kept_for(sample, terms)) is None:
        return None
    places = {term.name: (kept.positions[term.key], np.asarray(term.place_in_table)) for term in terms}

    def score(stored: StoredBatch) -> _ScoredRows:
        bin_numbers = {name: bin_of.take(stored.values[place]) for name, (place, bin_of) in places.items()}
        return _ScoredRows.in_bins(card, bin_numbers, stored)

    return cast(_ScoredRows, kept.store.summarise(score))


def _counted_on(card: Scorecard, sample: Sample, scored: _ScoredRows | None = None) -> Scorecard:
    scored = scored or sample.summarise(partial(_ScoredRows.of, card), card.columns)
    mean_points = scored.mean_points_by_band(max(min(_MAX_BANDS, sample.rows // _MIN_ROWS_IN_A_BAND), 1))
    characteristics = {}
    for name, characteristic in card.characteristics.items():
        counts = scored.by_bin[name]
        # Counts that differ only by the order of adding stay as they are, so that WoE equals the binning's exactly.
        if np.allclose(counts.sums, characteristic.counts.sums, rtol=1e-9, atol=0):
            counts = characteristic.counts
        characteristics[name] = replace(characteristic, counts=counts, points_by_band=mean_points[name])
    return replace(
        card,
        characteristics=characteristics,
        development_scores=tuple(scored.by_score.values.astype(float).tolist()),
        development_counts=scored.by_score.counts,
        development_inflation=round(customer_inflation(sample), 6),
        gini_out_of_fold=None,
    )
