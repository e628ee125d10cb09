"""Reading an interval in the words of a pack: "Under 2", "2 to under 9", "9 or more"."""

import re

_AMOUNT = r"(-?(?:[1-9]\d{0,2}(?:,\d{3})+|\d+)(?:\.\d+)?(?:e[-+]?\d+)?)"
_BRACKETS = {
    "Any amount": "(-inf, inf)",
    "Under {}": "(-inf, {})",
    "{} or less": "(-inf, {}]",
    "{} to under {}": "[{}, {})",
    "{} up to and including {}": "[{}, {}]",
    "Over {} to under {}": "({}, {})",
    "Over {} up to and including {}": "({}, {}]",
    "{} or more": "[{}, inf)",
    "Over {}": "({}, inf)",
}


def in_brackets(label: str) -> str | None:
    """As in "[2, 9)". None for any other label."""
    for words, brackets in _BRACKETS.items():
        if found := re.fullmatch(words.replace("{}", _AMOUNT), label):
            return brackets.format(*(amount.replace(",", "") for amount in found.groups()))
    return None
