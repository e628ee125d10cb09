"""Bins as unions of classes that have been counted already, which spares reading the rows for them."""

from typing import NamedTuple

import numpy as np

from scorecard_kit.binning.counting import finest_counted
from scorecard_kit.binning.hand_made import bin_of_each_class
from scorecard_kit.core.bins import Bins
from scorecard_kit.data.sample import Sample


class FinerClasses(NamedTuple):
    classes: Bins
    bin_of_class: np.ndarray


def finer_classes(sample: Sample, bins: Bins) -> FinerClasses:
    """Where no counted classes will do, the bins are their own classes."""
    classes = finest_counted(sample, bins.variable)
    if classes is None or not _are_unions(bins, classes):
        return FinerClasses(bins, np.arange(len(bins)))
    return FinerClasses(classes, bin_of_each_class(bins, classes))


def _are_unions(bins: Bins, classes: Bins) -> bool:
    """Whether all the values of each class fall in one bin."""
    ways_to_read = {
        (each.kind, each.special_codes, each.case_sensitive, each.reads_like_amounts, each.derivation)
        for each in (bins, classes)
    }
    one_each = range(classes.regular, classes.regular + 1 + len(classes.special_codes))
    if len(ways_to_read) > 1 or classes.missing_and_special_bins != tuple(one_each):
        return False
    if bins.kind == "numeric":
        return set(bins.edges) <= set(classes.edges)
    return bool(bins.groups) and {(level,) for group in bins.groups for level in group} == set(classes.groups)
