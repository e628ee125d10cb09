"""Bins from a fitted optbinning object, so that existing work carries over."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any, NamedTuple

from scorecard_kit.binning.binning import Binning
from scorecard_kit.binning.constraints import Constraints
from scorecard_kit.binning.counting import count_bins
from scorecard_kit.binning.variable import IMPORTED, BinnedVariable
from scorecard_kit.core.bins import Bins
from scorecard_kit.core.errors import ScorecardError
from scorecard_kit.core.names import as_list
from scorecard_kit.core.values import Code, as_code, level_text
from scorecard_kit.data.sample import Sample, check_sample


class _OptbinningVariable(NamedTuple):
    """What we take from an `OptimalBinning`, under its own names."""

    name: str
    dtype: str
    splits: Any  # the cuts, or the groups of levels
    special_codes: Any


def from_optbinning(fitted: Any, sample: Sample) -> Binning:
    """Take the cuts, groups and special bins of a fitted optbinning object, and count them on a sample.

    Only the variables that a process selected come over. Missing and special values get the WoE of their rows,
    where optbinning's default is 0. The bins were fitted to the outcome, so cross-fitting bins them again in its folds.

    Args:
        fitted: A fitted `BinningProcess` or `OptimalBinning`.
        sample: The development sample, which gives the counts and the WoE.

    Returns:
        A binning whose variables have the solver "imported".

    Examples:
        >>> from optbinning import OptimalBinning
        >>> loans = pd.DataFrame({"age": [25] * 100 + [45] * 100, "bad": [1] * 40 + [0] * 150 + [1] * 10})
        >>> fitted = OptimalBinning(name="age").fit(loans["age"], loans["bad"])
        >>> sk.from_optbinning(fitted, sk.Sample(loans, "bad"))["age"].bins.cuts
        (35.0,)
    """
    check_sample(sample)
    binned = {}
    for variable in _variables_of(fitted):
        bins = _as_bins(variable, sample)
        binned[bins.variable] = BinnedVariable(
            bins, count_bins(sample, bins), Constraints(), IMPORTED, rows_per_customer=sample.rows / sample.customers
        )
    return Binning(binned)


def _variables_of(fitted: Any) -> list[_OptbinningVariable]:
    try:
        if hasattr(fitted, "get_binned_variable"):
            binnings = [fitted.get_binned_variable(str(name)) for name in fitted.get_support(names=True)]
        else:
            binnings = [fitted]
        return [
            _OptbinningVariable(binning.name, binning.dtype, binning.splits, binning.special_codes)
            for binning in binnings
        ]
    except (AttributeError, ValueError) as error:
        raise ScorecardError(
            f"Cannot take bins from this {type(fitted).__name__}. Give a fitted BinningProcess or OptimalBinning."
        ) from error


def _as_bins(variable: _OptbinningVariable, sample: Sample) -> Bins:
    name = sample.candidates([variable.name])[0]
    if variable.dtype == "numerical":
        regular = Bins(name, "numeric", cuts=tuple(map(float, variable.splits)))
    else:
        groups = tuple(tuple(dict.fromkeys(filter(None, map(level_text, group)))) for group in variable.splits)
        regular = Bins(name, "categorical", groups=groups, case_sensitive=True)

    codes: list[Code] = []
    missing_and_special_bins = [regular.missing_bin]
    for special_bin, group in enumerate(_special_groups(variable.special_codes), start=regular.missing_bin + 1):
        for code in group:
            codes.append(as_code(code, regular.kind))
            missing_and_special_bins.append(special_bin)
    bins = replace(regular, special_codes=tuple(codes), missing_and_special_bins=tuple(missing_and_special_bins))
    return bins if name in sample.roles.case_sensitive else bins.ignoring_case()


def _special_groups(special_codes: Any) -> list[list[Any]]:
    """The codes of each special bin. In optbinning a list shares one bin, and a dict has one for each entry."""
    groups = special_codes.values() if isinstance(special_codes, Mapping) else [special_codes]
    return [codes for codes in map(as_list, groups) if codes]
