"""The error and the warning that users see, and checks on the options they pass."""

import difflib
import math
from collections.abc import Iterable, Sequence
from numbers import Integral, Real


class ScorecardError(ValueError):
    """Bad input. The message names the column, the value and the remedy."""


class ScorecardWarning(UserWarning):
    """A result stands, but something happened on the way that the analyst should know."""


def listing(values: Iterable[object], limit: int = 8) -> str:
    """Quote the first few values and count the rest."""
    items = list(values)
    shown = ", ".join(repr(item) for item in items[:limit])
    return shown if len(items) <= limit else f"{shown} and {len(items) - limit:,} more"


def suggestion(wanted: object, known: Iterable[str]) -> str:
    """A sentence that offers the nearest known name, or else lists them."""
    by_folded = {name.casefold(): name for name in known}
    nearest = difflib.get_close_matches(str(wanted).casefold(), by_folded, n=1)
    return f"Did you mean {by_folded[nearest[0]]!r}?" if nearest else f"Choose from {listing(by_folded.values(), 15)}."


def check_choice(option: str, value: object, choices: Sequence[object]) -> None:
    if value not in choices:
        raise ScorecardError(f"{option}={value!r} is not known. Choose from {listing(choices, len(choices))}.")


def check_number(
    option: str,
    value: object,
    low: float = -math.inf,
    high: float = math.inf,
    *,
    whole: bool = False,
    optional: bool = False,
    exclusive: bool = False,
) -> None:
    """Require a finite number from `low` to `high`; `exclusive` leaves both ends out."""
    if value is None and optional:
        return
    if isinstance(value, Real) and not isinstance(value, bool) and (not whole or isinstance(value, Integral)):
        number = float(value)
        if math.isfinite(number) and (low < number < high if exclusive else low <= number <= high):
            return
    above, below = ("above", "below") if exclusive else ("at least", "at most")
    bounds = [f"{word} {bound:g}" for word, bound in ((above, low), (below, high)) if math.isfinite(bound)]
    wanted = ", ".join(filter(None, ["a whole number" if whole else "a number", " and ".join(bounds)]))
    raise ScorecardError(f"{option}={value!r} is not valid. Give {wanted}.")
