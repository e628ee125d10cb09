"""Whether a formula in a stored pack is still the one that we wrote, whichever program has saved it since."""

import re
from dataclasses import dataclass
from typing import Any

from scorecard_kit.render.excel.record import StoredPack

_TOKEN = re.compile(r'(?P<text>"(?:[^"]|"")*")|(?P<name>[A-Za-z_$][\w.$]*)|(?P<number>\d*\.?\d+(?:[Ee][-+]?\d+)?)|\S')
_PREFIX_OR_ANCHOR = re.compile(r"^_XL\w+\.|\$")
_CONSTANT_AS_FUNCTION = re.compile(r"\b(TRUE|FALSE) \( \)")
_RANGE_OF_ONE_CELL = re.compile(r"\b([A-Z]+\d+) : \1\b")


@dataclass(frozen=True)
class StoredAddresses:
    """As seen from one row of one table, where the tables now stand. So a row inserted above them is no change."""

    stored: StoredPack
    table: str
    row: int

    def at(self, key: str, row: int | None = None, table: str | None = None) -> str:
        name = table or self.table
        column: int = self.stored.record["columns"][name].index(key)
        return self.stored.addresses[name][self.row if row is None else row][column]

    def span(self, key: str, first: int, last: int, table: str | None = None) -> str:
        return f"{self.at(key, first, table)}:{self.at(key, last, table)}"


def is_same_formula(in_pack: Any, written: str) -> bool:
    return isinstance(in_pack, str) and _plainly(in_pack) == _plainly(written)


def _plainly(formula: str) -> str:
    """Without what each program spells in its own way: spaces, case, prefixes, 1E-9, TRUE() and A1:A1."""
    tokens = []
    for token in _TOKEN.finditer(formula):
        if token["number"]:
            tokens.append(f"{float(token[0]):.15g}")
        elif token["name"]:
            tokens.append(_PREFIX_OR_ANCHOR.sub("", token[0].upper()))
        else:
            tokens.append(token[0])
    return _RANGE_OF_ONE_CELL.sub(r"\1", _CONSTANT_AS_FUNCTION.sub(r"\1", " ".join(tokens)))
