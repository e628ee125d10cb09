"""Bringing several models to their maxima in the same passes over a large sample.

Each starts where an `Approximation` puts its maximum, so two passes usually do for all. Whatever is found here is a
plain pass over every row, from which statsmodels then takes the last step.
"""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial

import numpy as np

from scorecard_kit.model.approximation import Approximation, not_too_far, rough_maximum
from scorecard_kit.model.columns import Sums, Term
from scorecard_kit.model.derivatives import Derivatives, derivatives, score_products
from scorecard_kit.model.design import Design
from scorecard_kit.model.known_fits import KnownFits, NearMaximum, positions_of

_MOST_PASSES = 8
_WORST_CONDITION = 1e9  # of the information, once its columns are on one scale

Terms = tuple[Term, ...]


def near_maximum(design: Design, columns: Sequence[int]) -> NearMaximum | None:
    """None on a small sample, and where the passes do not settle."""
    if design.known is None:
        return None
    approach_together(design, [columns])
    terms = design.terms_of(columns)
    known = design.known.maxima[design.known.key(terms, design.folds)]
    return known and known.in_order(terms)


def is_known(design: Design, columns: Sequence[int]) -> bool:
    """Whether `approach_together` has had this model."""
    return design.known is not None and design.known.key(design.terms_of(columns), design.folds) in design.known.maxima


def approach_together(design: Design, models: Sequence[Sequence[int]]) -> None:
    """Each model is a list of the design's columns."""
    known = design.known
    if known is None:
        return
    new = {known.key(design.terms_of(columns), design.folds): design.terms_of(columns) for columns in models}
    new = {key: terms for key, terms in new.items() if key not in known.maxima}
    with np.errstate(all="ignore"):  # under separation the steps run off, and the model is left to `fit_logit`
        params_of = _first_params(design, known, list(new.values()))
        found: dict[Terms, NearMaximum] = {}
        for passes in range(1, _MOST_PASSES + 1):
            unsettled = {}
            for terms, reached in _one_pass(design, params_of).items():
                step = _newton_step(reached.derivatives)
                if step is not None and np.abs(step).max() <= design.negligible_step():
                    found[terms] = replace(_with_gini(reached), passes=passes)
                elif step is not None:
                    nearby = Approximation(design.drawn(terms), reached.params, reached.derivatives)
                    further = nearby.maximum(list(range(len(step)))) - reached.params
                    unsettled[terms] = reached.params + not_too_far(further)
            params_of = unsettled
    known.maxima.update({key: found.get(terms) for key, terms in new.items()})


def _first_params(design: Design, known: KnownFits, models: Sequence[Terms]) -> dict[Terms, np.ndarray]:
    approximations: dict[NearMaximum, Approximation] = {}
    first_params = {}
    for terms in models:
        if not terms:
            first_params[terms] = np.log([design.bad_rate / (1 - design.bad_rate)])
        elif larger := known.holding(terms):
            if larger not in approximations:
                approximations = {larger: Approximation(design.drawn(larger.terms), larger.params, larger.derivatives)}
            free = [0, *positions_of(terms, larger.terms)]
            first_params[terms] = approximations[larger].maximum(free)[free]
        elif (params := known.params_on_other_woe(terms)) is not None:
            first_params[terms] = params
        else:
            with suppress(np.linalg.LinAlgError):
                first_params[terms] = rough_maximum(design.drawn(terms))
    return first_params


def _one_pass(design: Design, params_of: dict[Terms, np.ndarray]) -> dict[Terms, NearMaximum]:
    if not params_of:
        return {}
    wanted = [Sums(partial(derivatives, params, design.ranker), terms) for terms, params in params_of.items()]
    if design.robust:
        wanted += [Sums(partial(score_products, params), terms) for terms, params in params_of.items()]
    sums = design.summarise_together(wanted, with_moments=True)
    products = sums[len(params_of) :] or [None] * len(params_of)
    return {
        terms: NearMaximum(terms, params, sums[number], np.nan, products[number])
        for number, (terms, params) in enumerate(params_of.items())
    }


def _newton_step(at: Derivatives) -> np.ndarray | None:
    """None where columns are collinear or the likelihood is flat."""
    spread = np.sqrt(np.diag(at.information))
    on_one_scale = at.information / np.outer(spread, spread)
    if not np.isfinite(on_one_scale).all() or np.linalg.cond(on_one_scale) > _WORST_CONDITION:
        return None
    step: np.ndarray = np.linalg.solve(at.information, at.score)
    return step


def _with_gini(reached: NearMaximum) -> NearMaximum:
    assert reached.derivatives.ranking is not None
    return replace(
        reached, derivatives=replace(reached.derivatives, ranking=None), gini=reached.derivatives.ranking.gini
    )
