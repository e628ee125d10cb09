"""The error and the warning that users see, and checks on the options they pass."""

import difflib
import math
from collections.abc import Iterable, Sequence
from numbers import Integral, Real


class ScorecardError(ValueError):
    """Bad input. The message names the column, the value and the remedy.

    Examples:
        >>> try:
        ...     sk.Bins("age", "numeric", cuts=(50, 30))
        ... except sk.ScorecardError as error:
        ...     print(error)
        The cuts of 'age' are [50, 30]. Give finite numbers in rising order, each once.
    """


class ScorecardWarning(UserWarning):
    """A result stands, but something happened on the way that the analyst should know.

    Examples:
        In production, make it stop the run:

        >>> import warnings
        >>> table = pd.DataFrame({"variable": "housing", "bin": ["own", "rent"], "points": [30, 10]})
        >>> card = sk.read_points_table(table, unseen="worst")
        >>> with warnings.catch_warnings(action="error", category=sk.ScorecardWarning):
        ...     try:
        ...         card.score(pd.DataFrame({"housing": ["boat"]}))
        ...     except sk.ScorecardWarning as warning:
        ...         print(warning)
        Values that development never saw, or too seldom, got worst points: 'housing' in 1 of 1 rows.
    """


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
        in_range = low < number < high if exclusive else low <= number <= high
        if math.isfinite(number) and in_range:
            return
    raise ScorecardError(f"{option}={value!r} is not valid. Give {_valid_numbers(low, high, whole, exclusive)}.")


def _valid_numbers(low: float, high: float, whole: bool, exclusive: bool) -> str:
    bounds = []
    if math.isfinite(low):
        bounds.append(f"above {low:g}" if exclusive else f"at least {low:g}")
    if math.isfinite(high):
        bounds.append(f"below {high:g}" if exclusive else f"at most {high:g}")
    kind = "a whole number" if whole else "a number"
    return f"{kind}, {' and '.join(bounds)}" if bounds else kind
