"""Bins from a fitted optbinning object, so that existing work carries over."""

from collections.abc import Mapping
from typing import Any

from scorecard_kit.binning.binning import Binning
from scorecard_kit.binning.constraints import Constraints
from scorecard_kit.binning.variable import BinnedVariable, count_bins
from scorecard_kit.core.bins import Bins
from scorecard_kit.core.errors import ScorecardError
from scorecard_kit.core.names import as_list
from scorecard_kit.core.values import as_code, level_text
from scorecard_kit.data.sample import Sample, check_sample

IMPORTED = "imported"


def from_optbinning(fitted: Any, sample: Sample) -> Binning:
    """The cuts, groups and special bins of a `BinningProcess` or an `OptimalBinning`, counted on this sample.

    Only the variables that the process selected come over. Missing and special values get the WoE of their rows,
    where optbinning's default is 0. The bins were fitted to the outcome, so cross-fitting bins them again in its folds.
    """
    check_sample(sample)
    try:
        names = list(fitted.get_support(names=True)) if hasattr(fitted, "get_binned_variable") else None
        theirs = [fitted] if names is None else [fitted.get_binned_variable(str(name)) for name in names]
        described = [(each.name, each.dtype, each.splits, each.special_codes) for each in theirs]
    except (AttributeError, ValueError) as error:
        raise ScorecardError(
            f"Cannot take bins from this {type(fitted).__name__}. Give a fitted BinningProcess or OptimalBinning."
        ) from error
    binned = {}
    for name, dtype, splits, special in described:
        name, kind = sample.candidates([name])[0], "numeric" if dtype == "numerical" else "categorical"
        # A list of codes shares one bin there; a dict has a bin for each entry.
        together = (
            [as_list(codes) for codes in special.values()] if isinstance(special, Mapping) else [as_list(special)]
        )
        code_groups = [[as_code(code, kind) for code in codes] for codes in together if codes]
        cuts = tuple(map(float, splits)) if kind == "numeric" else ()
        groups = (
            ()
            if kind == "numeric"
            else tuple(tuple(dict.fromkeys(filter(None, map(level_text, group)))) for group in splits)
        )
        regular = len(cuts) + 1 if kind == "numeric" else len(groups)
        homes = (regular, *(regular + number for number, codes in enumerate(code_groups, start=1) for _ in codes))
        codes = tuple(code for codes in code_groups for code in codes)
        bins = Bins(name, kind, cuts, groups, codes, homes, case_sensitive=True)
        if name not in sample.roles.case_sensitive:
            bins = bins.ignoring_case()
        binned[name] = BinnedVariable(
            bins, count_bins(sample, bins), Constraints(), IMPORTED, rows_per_customer=sample.rows / sample.customers
        )
    return Binning(binned)
