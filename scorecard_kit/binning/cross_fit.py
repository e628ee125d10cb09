"""Out-of-fold WoE: each row gets the WoE of bins that were made without its fold."""

from collections.abc import Hashable, Sequence
from dataclasses import replace
from functools import partial
from itertools import chain, islice

import numpy as np

from scorecard_kit.binning.coarse_classes import coarse_classes
from scorecard_kit.binning.counting import count_all
from scorecard_kit.binning.encoding import Encoding, Folds
from scorecard_kit.binning.finer_classes import finer_classes
from scorecard_kit.binning.fold_bins import counted_by_fold, is_edited
from scorecard_kit.binning.variable import BY_HAND, BinnedVariable
from scorecard_kit.core.counts import share_gap
from scorecard_kit.data.sample import Sample


def encode(sample: Sample, variable: BinnedVariable, folds: Folds | None = None) -> Encoding:
    """The variable's own WoE, or with `folds` its out-of-fold WoE."""
    return encode_all(sample, [variable], folds)[0]


def encode_all(sample: Sample, variables: Sequence[BinnedVariable], folds: Folds | None = None) -> list[Encoding]:
    """`encode` for several variables, with one pass over the rows for them all."""
    if folds is not None and any(variable.edited_from_search for variable in variables):
        return _with_edits_capped(sample, variables, folds)
    if folds is None:
        new = _not_encoded(sample, variables, None)
        _cached(sample, None).update(zip(new, _in_sample(sample, list(new.values())), strict=True))
    else:
        cross_fit_together([(sample, variables)], folds)
    return [_cached(sample, folds)[_cache_key(variable, folds)] for variable in variables]


def cross_fit_together(several: Sequence[tuple[Sample, Sequence[BinnedVariable]]], folds: Folds) -> None:
    """Cache the out-of-fold WoE of each sample's variables. The folds of them all are solved at once."""
    counted = []
    for sample, variables in several:
        counted += counted_by_fold(sample, list(_not_encoded(sample, variables, folds).values()), folds)
    to_join = [each.to_join() for each in counted]
    solutions = iter(coarse_classes(list(chain.from_iterable(to_join)), "exact", "Cross-fitting"))
    for each, asked in zip(counted, to_join, strict=True):
        encoding = each.encoding(list(islice(solutions, len(asked))))
        _cached(each.sample, folds)[_cache_key(each.variable, folds)] = encoding


def _cached(sample: Sample, folds: Folds | None) -> dict[Hashable, Encoding]:
    return sample.cached(("encodings", folds), dict)


def _not_encoded(
    sample: Sample, variables: Sequence[BinnedVariable], folds: Folds | None
) -> dict[Hashable, BinnedVariable]:
    by_key = {_cache_key(variable, folds): variable for variable in variables}
    return {key: variable for key, variable in by_key.items() if key not in _cached(sample, folds)}


def as_searched(variable: BinnedVariable) -> BinnedVariable:
    """The variable as one whose regular bins each fold searches for."""
    return replace(variable, solver="exact", edited_from_search=False)


def _with_edits_capped(sample: Sample, variables: Sequence[BinnedVariable], folds: Folds) -> list[Encoding]:
    """Bins that began as the search's have seen every fold's outcomes, so held still they would be flattered.

    They get what the search earns in the folds, unless they are weaker even when held still.
    """
    searched = encode_all(sample, [as_searched(each) if each.edited_from_search else each for each in variables], folds)
    edited = [place for place, variable in enumerate(variables) if variable.edited_from_search]
    held = [replace(variables[place], solver=BY_HAND, edited_from_search=False) for place in edited]
    for place, held_still in zip(edited, encode_all(sample, held, folds), strict=True):
        automatic = searched[place]
        if (_strength(held_still) < _strength(automatic)).all():
            # With the search's degrees of freedom, the smaller statistic cannot have the smaller p-value.
            capped = partial(replace, held_still, degrees_of_freedom=automatic.degrees_of_freedom)
            searched[place] = sample.cached(("capped encoding", held_still, automatic), capped)
    return searched


def _strength(encoding: Encoding) -> np.ndarray:
    """The IV, and the same over the spread of the WoE, which the test statistic goes by."""
    if not encoding.varies:
        return np.zeros(2)
    counts, woe = encoding.counts, encoding.woe
    iv = share_gap(counts) @ woe
    return np.array([iv, iv / np.sqrt(counts.share @ (woe - counts.share @ woe) ** 2)])


def _cache_key(variable: BinnedVariable, folds: Folds | None) -> Hashable:
    """All that the encoding depends on."""
    bins = variable.bins
    if folds is None:
        return bins, variable.model_woe.tobytes()
    if variable.solver == BY_HAND:
        return bins, variable.hand_points
    if is_edited(variable):
        return bins, variable.hand_points, variable.constraints
    # Automatic bins are searched for again in each fold, so their own cuts and groups play no part.
    return bins.variable, bins.kind, bins.special_codes, bins.case_sensitive, bins.regular > 1, variable.constraints


def _in_sample(sample: Sample, variables: Sequence[BinnedVariable]) -> list[Encoding]:
    finer = [finer_classes(sample, variable.bins) for variable in variables]
    encodings = []
    for variable, fine, by_class in zip(
        variables, finer, count_all(sample, [each.classes for each in finer]), strict=True
    ):
        counts = by_class.regroup(fine.bin_of_class, len(variable.bins))
        # The order of adding moves the last digit of a sum of weights, and must not move any result.
        if np.allclose(counts.sums, variable.counts.sums, rtol=1e-9, atol=0):
            counts = variable.counts
        encodings.append(Encoding(variable.bins, None, variable.model_woe, counts, int((counts.rows > 0).sum()) - 1))
    return encodings
