"""Joining neighbours that chance could have set apart."""

import numpy as np

from scorecard_kit.binning.possible_bins import Edges, PossibleBins
from scorecard_kit.core.counts import ratio


def join_alike(possible: PossibleBins, edges: Edges, trends: np.ndarray) -> Edges:
    """In each problem the closest go first, for as long as the constraints and the trend still hold."""
    edge_numbers = np.arange(len(edges))[:, None]
    refused = np.zeros(edges[1:-1].shape, dtype=bool)  # by pair: its join was tried on these very bins
    while True:
        apart = _standard_errors_apart(possible, edges)
        to_try = (edges[1:-1] < edges[2:]) & (apart < possible.limits.min_standard_errors) & ~refused
        if not to_try.any():
            return edges
        closest = np.where(to_try, apart, np.inf).argmin(axis=0)
        joined = np.where(edge_numbers > closest, np.vstack([edges[1:], edges[-1:]]), edges)
        is_joined = to_try.any(axis=0) & possible.allows(joined, trends)
        edges = np.where(is_joined, joined, edges)
        refused[closest, possible.each] = True
        refused[:, is_joined] = False


def _standard_errors_apart(possible: PossibleBins, edges: Edges) -> np.ndarray:
    """The pooled z of each pair of neighbours, allowing for weights and repeated customers."""
    bins = possible.bins(edges)
    first, second = bins[:-1], bins[1:]
    pair = first + second
    variance = pair.bad_rate * (1 - pair.bad_rate) * pair.design_effect * possible.rows_per_customer
    with np.errstate(invalid="ignore"):
        standard_error = np.sqrt(variance * (ratio(1, first.count) + ratio(1, second.count)))
    z: np.ndarray = np.nan_to_num(ratio(np.abs(second.bad_rate - first.bad_rate), standard_error))
    return np.round(z, 9)
