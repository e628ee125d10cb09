"""A variable's fine classes, each with the bin that holds it."""

from dataclasses import replace

import numpy as np
import pandas as pd

from scorecard_kit.binning.counting import count_bins
from scorecard_kit.binning.fine_classes import fine_classes
from scorecard_kit.binning.hand_made import bin_of_each_class, names_of_special
from scorecard_kit.binning.variable import BinnedVariable
from scorecard_kit.core.bins import Bins
from scorecard_kit.core.counts import weight_of_evidence
from scorecard_kit.data.sample import Sample


def fine_table(variable: BinnedVariable, sample: Sample) -> pd.DataFrame:
    bins, classes = variable.bins, _classes(variable, sample)
    counts = count_bins(sample, classes)
    regular, others = classes.regular, len(classes) - classes.regular
    columns: dict[str, object] = {"label": classes.labels}
    if bins.kind == "numeric":
        columns["low"] = [-np.inf, *classes.cuts, *[np.nan] * others]
        columns["high"] = [*classes.cuts, np.inf, *[np.nan] * others]
    else:
        columns["level"] = pd.Series([*(group[0] for group in classes.groups), *[None] * others], dtype=object)
    special = np.full(len(classes), None, dtype=object)
    special[list(classes.missing_and_special_bins)] = names_of_special(bins)
    columns |= {
        "special": pd.Series(special, dtype=object),
        "bin": bin_of_each_class(bins, classes),
        "rows": counts.rows.astype(int),
    }
    columns |= {figure: getattr(counts, figure) for figure in ("count", "goods", "bads", "share", "bad_rate")}
    table = pd.DataFrame(columns | {"woe": weight_of_evidence(counts)})
    return table[(table.index < regular) | (counts.rows > 0)].reset_index(drop=True)


def _classes(variable: BinnedVariable, sample: Sample) -> Bins:
    """A cut made by hand divides the class that it falls in, so that every class lies in one bin."""
    bins, limits = variable.bins, variable.constraints
    if bins.kind == "categorical":
        alone = tuple((level,) for group in bins.groups for level in group)
        return replace(bins, groups=alone, missing_and_special_bins=())
    if bins.closed_above:
        return replace(bins, missing_and_special_bins=())
    fine = fine_classes(sample, bins, limits.class_count, limits.cut_rounding).bins
    return replace(bins, cuts=tuple(sorted({*fine.cuts, *bins.cuts})), missing_and_special_bins=())
