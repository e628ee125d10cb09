"""Replay records of earlier format versions, as today's."""

import re
from typing import Any

from scorecard_kit.binning.constraints import VERSION_1_LIMITS
from scorecard_kit.binning.fine_classes import SMALL_LEVEL_ROWS, SMALL_LEVEL_SHARE
from scorecard_kit.data.profile import profile_columns
from scorecard_kit.data.sample import Sample
from scorecard_kit.data.undeclared_weights import undeclared_weights
from scorecard_kit.render.excel.record import StoredPack

_ENTRY_RULE = "The best candidate enters if its score test has a p-value of {p_enter:g} or less."  # in release 0.1.0


def from_version_1(stored: StoredPack, development: Sample) -> dict[str, Any]:
    """The record, with what it left automatic or could not name set to the values that its card was made with."""
    record = stored.record
    settings = record["settings"] | VERSION_1_LIMITS | {"shrink": False, "min_log_odds_gap": 0.0}
    if settings["p_enter"] is None:
        settings["p_enter"] = _printed_entry_level(stored)
    if settings["rare_level_share"] is None:
        asked = 1.0 if settings["min_bin_share"] is None else settings["min_bin_share"]
        settings["rare_level_share"] = min(SMALL_LEVEL_SHARE, SMALL_LEVEL_ROWS / development.rows, asked)

    declared = {"case_sensitive": [name for name, kind in development.kinds.items() if kind == "categorical"]}
    # Such a column was left out as a leak, and a replay cannot answer a question about it.
    weights = undeclared_weights(development, profile_columns(development))
    declared["ignore"] = [*development.roles.ignore, *(name for name in weights if name not in settings["force_in"])]
    samples = {
        name: entry | {"declaration": entry["declaration"] | declared} if entry["source"] == "development" else entry
        for name, entry in record["samples"].items()
    }
    return record | {"settings": settings, "samples": samples}


def _printed_entry_level(stored: StoredPack) -> float | None:
    """The automatic level, which could be as high as 0.2, stands only on the Stepwise sheet."""
    sentence = stored.record["template"].get("text", {}).get("rule_enter", _ENTRY_RULE)
    around_level = re.split(r"\{p_enter.*?\}", sentence, maxsplit=1)
    pattern = r"([\d.e-]*\d)".join(map(re.escape, around_level))
    levels = {float(level) for text in stored.texts for match in re.finditer(pattern, text) for level in match.groups()}
    return levels.pop() if len(levels) == 1 else None
