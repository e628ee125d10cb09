"""The table of derived variables, which the Data and Scorecard sheets share."""

from collections.abc import Mapping

import pandas as pd

from scorecard_kit.core.expressions.derivation import Derivation
from scorecard_kit.core.values import level_text
from scorecard_kit.report.document import Table
from scorecard_kit.report.template import Template


def derived_variables(derivations: Mapping[str, Derivation], template: Template, key: str = "derived") -> Table | None:
    if not derivations:
        return None
    rows = [
        {"variable": name, "codes_of_inputs": _codes(derivation), "expression": derivation.text}
        for name, derivation in derivations.items()
    ]
    frame = pd.DataFrame(rows).dropna(axis="columns", how="all")
    return template.table(key, frame, kinds={"expression": "text"}, widest={"codes_of_inputs": 16})


def _codes(derivation: Derivation) -> str | None:
    with_codes = [each for each in derivation.inputs if each.special_codes]
    return "; ".join(f"{each.name}: {', '.join(map(level_text, each.special_codes))}" for each in with_codes) or None
