"""From a sample and its binning to a design, which the sample keeps for the steps that ask for it again."""

from collections.abc import Hashable, Sequence

import numpy as np

from scorecard_kit.binning.binning import Binning
from scorecard_kit.binning.counting import cells
from scorecard_kit.binning.cross_fit import encode_all
from scorecard_kit.binning.encoding import Encoding, Folds
from scorecard_kit.binning.finer_classes import finer_classes
from scorecard_kit.core.errors import ScorecardError
from scorecard_kit.core.wording import say
from scorecard_kit.data.batch import Batch
from scorecard_kit.data.sample import Sample, check_sample
from scorecard_kit.model.columns import Columns, DesignBatch, Term
from scorecard_kit.model.design import LARGE, Design, is_large
from scorecard_kit.model.raw_terms import raw_terms

_DESIGNS_KEPT = 3


def candidates(sample: Sample, binning: Binning | None, variables: Sequence[str] | None) -> list[str]:
    """The variables that a call is about: those named, or else all that the binning or the sample has."""
    check_sample(sample)
    if binning is None:
        return sample.candidates(variables)
    if not isinstance(binning, Binning):
        raise ScorecardError(
            f"binning must come from fit_binning, not be a {type(binning).__name__}. Name variables with variables=."
        )
    if variables is None:
        return sample.candidates(
            [name for name in [*binning.variables, *binning.skipped] if name not in sample.roles.by_column]
        )
    names = sample.candidates(variables)
    if unbinned := [name for name in names if name not in binning and name not in binning.skipped]:
        raise ScorecardError(f"{unbinned[0]!r} is not in the binning. Bin it with fit_binning, or leave it out.")
    return names


def woe_term(sample: Sample, encoding: Encoding) -> Term:
    bins, bin_of_class, fold_count = encoding.classes, None, encoding.folds
    if encoding.partition is None and is_large(sample):
        bins, bin_of_class = finer_classes(sample, bins)  # the same codes then serve after bins are joined

    def cell_of_row(batch: Batch, fold: np.ndarray) -> np.ndarray:
        return cells(bins, batch, fold if fold_count > 1 else None, fold_count)

    return Term(bins.variable, (bins, encoding.partition), bins.variable, cell_of_row, encoding.woe, bin_of_class)


def store_codes(sample: Sample, binning: Binning, variables: Sequence[str], folds: Folds) -> None:
    """In one pass over a streamed sample, what its designs need: both in sample and out of fold."""
    if sample.streamed_from:
        binned = [binning[name] for name in variables]
        encodings = [*encode_all(sample, binned), *encode_all(sample, binned, folds)]
        Columns.of(sample, [woe_term(sample, each) for each in encodings], sample.folds(folds.count, folds.seed))


def build_design(
    sample: Sample,
    binning: Binning | None,
    variables: Sequence[str],
    folds: Folds | None = None,
    split: Folds | None = None,
) -> Design:
    """WoE with a binning, out of fold with `folds` too; raw columns without. `split` is as in `Design.of_terms`."""
    if binning is None:
        terms, unusable = raw_terms(sample, variables)
        return Design.of_terms(sample, terms, split, unusable=unusable)
    encodings = _varying_encodings(sample, binning, variables, folds)
    unusable = {
        name: binning.skipped.get(name) or binning[name].note or say("model.constant_woe")
        for name in variables
        if name not in encodings
    }
    recent: dict[Hashable, Design] = sample.cached("designs", dict)
    key = (*encodings.values(), *unusable.items(), folds, split)
    if key not in recent:
        recent[key] = Design.of_terms(
            sample,
            {name: [woe_term(sample, encoding)] for name, encoding in encodings.items()},
            folds or split,
            unusable=unusable,
            on_woe=True,
            folds=folds,
            degrees_of_freedom={name: encoding.degrees_of_freedom for name, encoding in encodings.items()},
        )
    for old_key in list(recent)[:-_DESIGNS_KEPT]:
        if old_key != key:
            recent.pop(old_key).forget()
    return recent[key]


def forget_fits(sample: Sample) -> None:
    """A fit's last digits depend on where it started, so a run that must repeat exactly uses no earlier run's."""
    recent: dict[Hashable, Design] = sample.cached("designs", dict)
    while recent:
        recent.popitem()[1].forget()
    sample.forget("known fits")
    matrices: dict[Hashable, list[DesignBatch]] = sample.cached("matrices", dict)
    matrices.clear()


def release_codes(sample: Sample) -> None:
    """Those of a large frame take much memory, and are soon made again if a refit needs them."""
    if sample.rows > LARGE and not sample.streamed_from:
        forget_fits(sample)
        sample.forget("columns")


def _varying_encodings(
    sample: Sample, binning: Binning, variables: Sequence[str], folds: Folds | None
) -> dict[str, Encoding]:
    """The WoE of each variable for which it varies, in the whole sample and also out of fold if there are folds."""
    binned = [binning[name] for name in variables if name not in binning.skipped]
    return {
        encoding.classes.variable: encoding
        for in_sample, encoding in zip(encode_all(sample, binned), encode_all(sample, binned, folds), strict=True)
        if in_sample.varies and encoding.varies
    }
