"""The special codes that a sample declares: which column each belongs to, and whether it can be one."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from scorecard_kit.core.errors import ScorecardError
from scorecard_kit.core.names import as_list, match_name
from scorecard_kit.core.values import Code, as_code, level_key


def codes_by_column(special_codes: Any, columns: Sequence[str], variables: Sequence[str]) -> dict[str, list[Any]]:
    """The codes as declared, by column. A single list applies to every variable."""
    if not isinstance(special_codes, Mapping):
        special_codes = dict.fromkeys(variables, special_codes) if as_list(special_codes) else {}
    place = "the data (special_codes=)"
    return {match_name(name, columns, place): as_list(codes) for name, codes in special_codes.items()}


def checked_codes(variable: str, codes: Sequence[Any], kind: str, case_sensitive: bool) -> tuple[Code, ...]:
    """Each code once, in the form that the column's values are compared with."""
    distinct: dict[Code, Code] = {}
    for given in codes:
        code = as_code(given, kind)
        key = level_key(str(code), case_sensitive) if kind == "categorical" else code
        distinct.setdefault(key, code)
    checked = tuple(distinct.values())
    if any(code in ("", np.inf, -np.inf) for code in checked):
        raise ScorecardError(
            f"special_codes for {variable!r} is {list(codes)}. Leave out blanks, NaN and infinity: "
            "missing values have a bin of their own already, and infinity falls in an end bin."
        )
    return checked
