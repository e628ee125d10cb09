"""How each kind of figure is shown, and text in the form that an Office file can hold."""

import datetime
import math
import re
from decimal import ROUND_HALF_UP, Decimal
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from scorecard_kit.report.document import Entry, Formula, Link, Styled, Subheading, Table
from scorecard_kit.report.kinds import TEXT_KINDS

NUMBER_FORMATS = {
    "integer": "#,##0",
    "fraction_count": "#,##0.00",
    "percent": "0.0%",
    "fine_percent": "0.00%",
    "finest_percent": "0.000%",
    "one": "#,##0.0",
    "two": "#,##0.00",
    "three": "0.000",
    "four": "0.0000",
    "six": "0.000000",
    "p_value": '[<0.0001]"<0.0001";0.0000',
    "scientific": "0.000E+00",
    "plain": "General",
    "setting": "General",  # a number in a column of text
    "date": "yyyy-mm-dd",
    "tiny": "0.000000000",
    "signed_one": "+#,##0.0;-#,##0.0;0.0",
    "signed_three": "+0.000;-0.000;0.000",
    "signed_percent": "+0.0%;-0.0%;0.0%",
    "right": "General",  # a word that stands in for a number
}
# Against Arial, in which the layout measures text.
_FONT_WIDTHS = dict.fromkeys(["arial", "helvetica", "liberation sans", "calibri", "carlito", "times new roman"], 1.0)
_FONT_WIDTHS |= {"aptos": 1.0, "tahoma": 1.02, "segoe ui": 1.04}
_WIDTH_OF_OTHER_FONTS = 1.16  # Verdana's, the widest in common use
_NOT_IN_XML = re.compile("[\x00-\x08\x0b-\x1f\x7f\ud800-\udfff\ufffe\uffff]")
_CELL_LIMIT = 32_767
# A spreadsheet reads _x000D_ as the character of that number, unless its underscore is itself written as _x005F_.
_STARTS_A_CODE = re.compile("_(?=x[0-9A-Fa-f]{4}_)")
_ESCAPED_UNDERSCORE = re.compile("_x005F_(?=x[0-9A-Fa-f]{4}_)")


def width_of_font(name: str) -> float:
    return _FONT_WIDTHS.get(name.lower(), _WIDTH_OF_OTHER_FONTS)


def legible(text: str) -> str:
    """Text as a cell will show it: characters that XML forbids are spelled out, and it is cut to a cell's limit."""
    spelled = _NOT_IN_XML.sub(lambda match: f"<U+{ord(match[0]):04X}>", text.replace("\r\n", "\n"))
    return spelled if len(spelled) <= _CELL_LIMIT else spelled[: _CELL_LIMIT - 1] + "…"


def safe_text(text: str) -> str:
    """Text as it is written to the file. Apply it once, since it escapes."""
    return _STARTS_A_CODE.sub("_x005F_", legible(text))


def unescaped(value: Any) -> Any:
    """A cell's value as it is shown. openpyxl leaves the escapes of `safe_text` in what it wrote itself."""
    return _ESCAPED_UNDERSCORE.sub("_", value) if isinstance(value, str) else value


class Resolved(NamedTuple):
    value: Any  # a plain Python value, a formula, an entry, a link or a subheading; None for a blank
    kind: str
    shade: str = ""


def resolve(value: Any, kind: str) -> Resolved:
    """A table's value with the kind that it is shown in, which is not always its column's."""
    if type(value) is float and math.isfinite(value):  # most cells, which need none of the tests below
        return Resolved(value, kind if kind == "entry" else _kind_of_number(value, kind))
    if isinstance(value, Styled):
        return resolve(value.value, value.kind or kind)._replace(shade=value.shade)
    if isinstance(value, Formula | Entry):
        return Resolved(value, kind)
    if isinstance(value, np.generic):
        value = value.item()
    if isinstance(value, str):
        return Resolved(legible(value) or None, kind if kind in TEXT_KINDS else "right")
    if value is None or value is pd.NA or value != value:
        return Resolved(None, kind)
    if kind == "entry":
        return Resolved(value, kind)
    if isinstance(value, datetime.date):
        return Resolved(value, "date")
    if not isinstance(value, int | float):
        return Resolved(value, kind)
    if math.isinf(value):
        return Resolved("infinite" if value > 0 else "minus infinite", "right")
    return Resolved(value, _kind_of_number(value, kind))


def _kind_of_number(number: float, kind: str) -> str:
    size = abs(number)
    if size >= 1e15:
        return "scientific"
    if kind != "amount":
        return "setting" if kind in TEXT_KINDS else kind
    if 0 < size < 1e-3:
        return "six" if size >= 1e-5 else "tiny"
    if number == round(number) or size >= 1e4:
        return "integer"
    return "two" if size >= 10 else "four"


def values_of(table: Table) -> list[list[Any]]:
    """What its cells will hold."""
    return [[resolve(value, "label").value for value in row] for row in table.rows]


def shown(value: Any, kind: str) -> str:
    """About what Excel will display, for measuring."""
    if value is None:
        return ""
    if isinstance(value, Formula):
        return value.looks_like
    if isinstance(value, Entry):
        return str(value.value or "")
    if isinstance(value, Link | Subheading):
        return value.text
    if isinstance(value, str):
        return value.replace("-", "- ") if kind == "id" else value  # a line can end at a hyphen
    if kind == "p_value":
        return "0" * len("<0.0001")
    if kind == "scientific" or not isinstance(value, int | float):
        return "0" * len("yyyy-mm-dd")
    return displayed(value, kind)


def displayed(value: Any, kind: str) -> str:
    """A resolved value exactly as its cell shows it."""
    if isinstance(value, Formula):
        value = value.result
    elif isinstance(value, Entry):
        value, kind = resolve(value.value, "entry").value, "entry"
    if value is None:
        return ""
    if isinstance(value, Link | Subheading):
        return value.text
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, datetime.date):
        return f"{value:%Y-%m-%d}"
    return (
        number_in_format(value, NUMBER_FORMATS.get(kind, "General")) if isinstance(value, int | float) else str(value)
    )


def number_in_format(value: float, pattern: str) -> str:
    """As a spreadsheet shows it, which keeps 15 digits and rounds a half away from zero."""
    size = abs(Decimal(f"{value:.15g}"))
    if pattern == NUMBER_FORMATS["p_value"]:
        return "<0.0001" if value < 0.0001 else number_in_format(value, "0.0000")
    if pattern == "General":
        digits = _in_general_format(size)
    elif pattern == NUMBER_FORMATS["scientific"]:
        digits = f"{float(_rounded(size, 3 - size.adjusted())):.3E}"
    else:
        positive = pattern.partition(";")[0]
        decimals, comma = len(positive.rstrip("%").partition(".")[2]), "," if "," in positive else ""
        scale, unit = (100, "%") if positive.endswith("%") else (1, "")
        digits = f"{_rounded(size * scale, decimals):{comma}f}{unit}"
    if pattern.startswith("+") and value:
        return f"{'+' if value > 0 else '-'}{digits}"
    return f"-{digits}" if value < 0 and digits.strip("0.%") else digits


def _in_general_format(size: Decimal) -> str:
    """Up to ten digits, or all of a whole number's."""
    if size and not -10 < size.adjusted() < 15:
        return f"{float(size):.6G}"
    return f"{_rounded(size, max(9 - size.adjusted(), 0)).normalize():f}"


def _rounded(size: Decimal, decimals: int) -> Decimal:
    return size.scaleb(decimals).to_integral_value(ROUND_HALF_UP).scaleb(-decimals) + Decimal(0).scaleb(-decimals)
