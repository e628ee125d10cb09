"""The four methods. None observes a reject's outcome; each only carries an assumption into the sample."""

import numpy as np
import pandas as pd

from scorecard_kit.core.counts import Counts
from scorecard_kit.core.errors import check_number
from scorecard_kit.core.scorecard import Scorecard
from scorecard_kit.data.sample import Sample
from scorecard_kit.reject_inference.augmented import Applicants, with_odds


def hard_cutoff(
    accepts: Sample,
    rejects: pd.DataFrame,
    card: Scorecard,
    *,
    cutoff: float | None = None,
    odds_factor: float = 1.0,
    reject_weight: float | None = None,
) -> Sample:
    """Rejects that score below `cutoff` are bad, and the others good.

    Args:
        cutoff: By default the one that gives the rejects the bad rate that the card expects of them.
        odds_factor: How many times the card's odds of bad a reject has. Lenders often assume 2 to 4.
        reject_weight: Of each reject, if they are a sample of those declined. By default their own weight, or 1.
    """
    check_number("cutoff", cutoff, optional=True)
    given = Applicants.of(accepts, rejects, card, reject_weight)
    settings = {"odds_factor": odds_factor} if cutoff is None else {}
    if cutoff is None:
        scores, index = np.unique(given.reject_scores, return_inverse=True)
        below = np.append(0, np.cumsum(np.bincount(index, given.reject_weights)))
        cutoff = float(
            np.append(scores, scores[-1] + 1)[
                np.abs(below - given.reject_weights @ given.reject_risk(odds_factor)).argmin()
            ]
        )
    return given.sample(
        "hard_cutoff", settings | {"cutoff": cutoff}, np.arange(len(rejects)), given.reject_scores < cutoff
    )


def fuzzy_augmentation(
    accepts: Sample,
    rejects: pd.DataFrame,
    card: Scorecard,
    *,
    odds_factor: float = 1.0,
    reject_weight: float | None = None,
) -> Sample:
    """Each reject becomes a bad row weighted by its PD and a good row weighted by the rest. They share an id."""
    given = Applicants.of(accepts, rejects, card, reject_weight)
    risk, rows = given.reject_risk(odds_factor), len(rejects)
    bad, share = np.repeat([True, False], rows), np.concatenate([risk, 1 - risk])
    return given.sample("fuzzy_augmentation", {"odds_factor": odds_factor}, np.tile(np.arange(rows), 2), bad, share)


def _bands(given: Applicants, count: int) -> tuple[Counts, np.ndarray, np.ndarray]:
    """Equal shares of the accepts, so that none is empty: their counts, and each accept's and reject's band."""
    check_number("bands", count, 1, 100, whole=True)
    scores, index = np.unique(given.accept_scores, return_inverse=True)
    below = np.round(np.cumsum(np.bincount(index, given.accept_weights))[:-1] / given.accept_weights.sum(), 12)
    cuts = scores[1:][np.diff(np.floor(below * count), prepend=0) > 0]
    of_accepts, of_rejects = (
        np.searchsorted(cuts, each, side="right") for each in (given.accept_scores, given.reject_scores)
    )
    return (
        Counts.tally(of_accepts, len(cuts) + 1, given.accepts.in_memory().bad, given.accept_weights),
        of_accepts,
        of_rejects,
    )


def parcelling(
    accepts: Sample,
    rejects: pd.DataFrame,
    card: Scorecard,
    *,
    odds_factor: float = 1.0,
    bands: int = 10,
    seed: int = 0,
    reject_weight: float | None = None,
) -> Sample:
    """In each score band, rejects are made bad at random, at the accepts' odds of bad times `odds_factor`."""
    check_number("seed", seed, 0, whole=True)
    given, rng = Applicants.of(accepts, rejects, card, reject_weight), np.random.default_rng(seed)
    (counts, _, band), bad = _bands(given, bands), np.zeros(len(rejects), dtype=bool)
    for number, rate in enumerate(with_odds(counts.bad_rate, odds_factor)):
        rows = rng.permutation(np.flatnonzero(band == number))
        weights = given.reject_weights[rows]
        bad[rows] = np.cumsum(weights) - weights * rng.random() < rate * weights.sum()
    return given.sample(
        "parcelling", {"odds_factor": odds_factor, "bands": len(counts), "seed": seed}, np.arange(len(rejects)), bad
    )


def reweighting(
    accepts: Sample, rejects: pd.DataFrame, card: Scorecard, *, bands: int = 10, reject_weight: float | None = None
) -> Sample:
    """The accepts alone, each weighted by all applicants over accepts in its score band."""
    given = Applicants.of(accepts, rejects, card, reject_weight)
    counts, of_accepts, of_rejects = _bands(given, bands)
    factors = 1 + np.bincount(of_rejects, given.reject_weights, len(counts)) / counts.count
    settings, none = {"bands": len(counts), "largest_factor": round(float(factors.max()), 2)}, np.array([], dtype=int)
    return given.sample("reweighting", settings, none, none.astype(bool), factor=factors[of_accepts])
