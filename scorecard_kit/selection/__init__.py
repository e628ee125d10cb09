"""Selection methods: each is `method(sample, binning=None, *, variables=None, ...)` and returns a `Selection`."""

from collections.abc import Callable

from scorecard_kit.selection.agreement import compare
from scorecard_kit.selection.redundancy import correlation_filter
from scorecard_kit.selection.result import Selection
from scorecard_kit.selection.stepwise_selection import backward, bidirectional, forward, stepwise
from scorecard_kit.selection.univariate import discriminating_power, information_value, ks

_ALL: list[Callable[..., Selection]] = [
    information_value,
    ks,
    discriminating_power,
    correlation_filter,
    forward,
    backward,
    bidirectional,
]
METHODS = {method.__name__: method for method in _ALL}

__all__ = ["METHODS", "Selection", "compare", "stepwise", *METHODS]
