"""The order of rating grades, where their names leave no doubt about it."""

import re
from collections.abc import Mapping, Sequence
from itertools import pairwise

from scorecard_kit.core.errors import ScorecardError, listing

_SIGNS = {"+": 0, "": 1, "-": 2}
_LETTER_FIRST = re.compile(r"(?P<letter>[A-Z])[ _.-]?(?P<number>\d*)(?P<sign>[+-]?)")
_NUMBER_FIRST = re.compile(r"(?P<word>[^\W\d]*)[ _.-]?(?P<number>\d+)[ _.]?(?P<letter>[A-Z]?)(?P<sign>[+-]?)")
_AGENCY_GRADE = re.compile(r"(?P<letters>[A-Z]+)(?P<number>[123]?)(?P<sign>[+-]?)")
_AGENCY_SCALES = (
    ("AAA", "AA", "A", "BBB", "BB", "B", "CCC", "CC", "C", "D"),
    ("AAA", "AA", "A", "BAA", "BA", "B", "CAA", "CA", "C"),
)

Place = tuple[int, ...]


def in_usual_order(column: str, grades: Sequence[str]) -> list[str]:
    """A before B, 1 before 2, A+ before A, and AAA before AA. Any other names need an order from the analyst."""
    order = _order_of_names(grades)
    if order is None:
        raise ScorecardError(
            f"Column {column!r} has the grades {listing(sorted(grades))}, whose names do not show their order. List "
            "them from safest to riskiest in order=. Declare a value that means no grade in special_codes=."
        )
    return order


def in_order_of_pds(column: str, pd_of_grade: Mapping[str, float]) -> list[str]:
    """The names decide between equal PDs. Where they contradict the PDs, one of the two may be a slip."""
    by_name = _order_of_names(list(pd_of_grade))
    if by_name is not None:
        for order in (by_name, by_name[::-1]):
            if all(pd_of_grade[safer] <= pd_of_grade[riskier] for safer, riskier in pairwise(order)):
                return order
    elif len(set(pd_of_grade.values())) == len(pd_of_grade):
        return sorted(pd_of_grade, key=pd_of_grade.__getitem__)
    shown = ", ".join(f"{grade}: {pd_of_grade[grade]:g}" for grade in by_name or pd_of_grade)
    raise ScorecardError(
        f"The PDs of {column!r} do not settle the order of its grades ({shown}). Correct pds=, or list the grades "
        "from safest to riskiest in order= too."
    )


def _order_of_names(grades: Sequence[str]) -> list[str] | None:
    names = [grade.upper() for grade in grades]
    for read_places in (_as_lettered, _as_numbered, _as_an_agency_scale):
        places = read_places(names) if names else None
        if places is not None and len(set(places)) == len(places):
            return [grade for _, grade in sorted(zip(places, grades, strict=True))]
    return None


def _as_lettered(names: Sequence[str]) -> list[Place] | None:
    """A, B2 or C+. The letters must follow each other, since H, L and M are initials and not a scale."""
    parts = _parts(_LETTER_FIRST, names)
    if parts is None:
        return None
    letters = {ord(part["letter"]) for part in parts}
    if max(letters) - min(letters) >= len(letters):
        return None
    return [(ord(part["letter"]), int(part["number"] or 0), _SIGNS[part["sign"]]) for part in parts]


def _as_numbered(names: Sequence[str]) -> list[Place] | None:
    """3, 3B, 3+ or Grade 3."""
    parts = _parts(_NUMBER_FIRST, names)
    if parts is None or len({part["word"] for part in parts}) > 1:
        return None
    return [(int(part["number"]), ord(part["letter"] or " "), _SIGNS[part["sign"]]) for part in parts]


def _as_an_agency_scale(names: Sequence[str]) -> list[Place] | None:
    parts = _parts(_AGENCY_GRADE, names)
    if parts is None:
        return None
    for scale in _AGENCY_SCALES:
        if all(part["letters"] in scale for part in parts):
            return [(scale.index(part["letters"]), int(part["number"] or 0), _SIGNS[part["sign"]]) for part in parts]
    return None


def _parts(pattern: re.Pattern[str], names: Sequence[str]) -> list[re.Match[str]] | None:
    """None unless every name has this shape."""
    matches = [match for name in names if (match := pattern.fullmatch(name))]
    return matches if len(matches) == len(names) else None
