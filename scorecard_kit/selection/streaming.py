"""Methods that need their rows in memory run on a subsample where the sample is streamed."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import wraps
from typing import Any, TypeVar, cast

from scorecard_kit.binning.binning import Binning
from scorecard_kit.core.wording import joined
from scorecard_kit.data.sample import Sample
from scorecard_kit.selection.reasons import draw_note
from scorecard_kit.selection.result import Selection

Method = TypeVar("Method", bound=Callable[..., Selection])
CanStream = Callable[[Sample, Binning | None, Mapping[str, Any]], bool]


def needs_rows(unless: CanStream | None = None) -> Callable[[Method], Method]:
    """Make a method run on the subsample of a streamed sample, and say so in its note.

    `unless` takes the sample, the binning and the options, and is true where the method can stream after all.
    """

    def decorate(method: Method) -> Method:
        @wraps(method)
        def on_rows(sample: Sample, binning: Binning | None = None, **options: Any) -> Selection:
            # Anything but a Sample goes on to the method, which has the error message for it.
            streamed = isinstance(sample, Sample) and sample.streamed_from
            if not streamed or (unless is not None and unless(sample, binning, options)):
                return method(sample, binning, **options)
            subsample = sample.drawn()
            result = method(subsample, binning, **options)
            return replace(result, note=joined([result.note, draw_note(subsample, sample)]))

        return cast(Method, on_rows)  # it takes what the method takes

    return decorate


def on_woe(sample: Sample, binning: Binning | None, options: Mapping[str, Any]) -> bool:
    """Counts by bin add up over batches."""
    return binning is not None


def by_moments(sample: Sample, binning: Binning | None, options: Mapping[str, Any]) -> bool:
    """Sums of squares add up over batches. Only their robust test on raw values needs the rows."""
    return binning is not None or not sample.needs_robust_tests
