"""The analyst's own rules: what must be in, what must be out, and which way risk should run."""

from collections.abc import Mapping, Sequence
from typing import Unpack

import numpy as np
import pandas as pd

from scorecard_kit.binning.binning import Binning
from scorecard_kit.binning.fitting import expected_directions
from scorecard_kit.core.errors import ScorecardError
from scorecard_kit.data.sample import Sample
from scorecard_kit.selection.association import spearman
from scorecard_kit.selection.inputs import Fitting, Inputs
from scorecard_kit.selection.result import (
    Selection,
    needs_rows,
    verdict,
)
from scorecard_kit.selection.univariate import SIGNIFICANCE


@needs_rows(unless=lambda _, __, options: not options.get("expected"))
def business_rules(
    sample: Sample,
    binning: Binning | None = None,
    *,
    variables: Sequence[str] | None = None,
    include: Mapping[str, str] | None = None,
    exclude: Mapping[str, str] | None = None,
    expected: Mapping[str, str] | None = None,
    **fitting: Unpack[Fitting],
) -> Selection:
    """Keep every variable but those excluded, and those whose data contradict their expected direction at 5%.

    Args:
        include, exclude: Variables, each with its reason. An included one stays even if it is contradicted.
        expected: "ascending" where the bad rate should rise with the variable, "descending" where it should fall.
            `statistic` is then the rank correlation of its raw values with being bad.
    """
    names = Inputs.of(sample, binning, variables, fitting).names
    rules = {
        "include": _with_reasons(sample, "include", include),
        "exclude": _with_reasons(sample, "exclude", exclude),
        "expected": expected_directions(sample, expected),
    }
    for name in rules["include"].keys() & rules["exclude"].keys():
        raise ScorecardError(f"{name!r} is in both include= and exclude=. Put it in one.")
    inputs = Inputs.of(sample, None, list(dict.fromkeys([*names, *rules["include"]])), fitting)

    tested = spearman(sample, variables=[name for name in inputs.names if name in rules["expected"]]).table
    figures = tested[["statistic", "p_value", "rows_left_out"]].assign(
        expected=pd.Series(rules["expected"], dtype=object)
    )
    figures["observed"] = np.sign(tested["statistic"]).map({1: "ascending", -1: "descending"})
    figures["contradicted"] = (figures["observed"] != figures["expected"]) & (figures["p_value"] <= SIGNIFICANCE)
    reasons, selected = {}, []
    for name in inputs.names:
        against, said = name in figures.index and figures.at[name, "contradicted"], ""
        if against:
            row = figures.loc[name]
            said = (
                f"The bad rate is {row['observed']}, not {row['expected']} as expected (p-value {row['p_value']:.2g})."
            )
        elif name in figures.index:
            untested = np.isnan(figures.at[name, "statistic"])
            said = (
                f"Its direction is not tested. {tested.at[name, 'reason']}"
                if untested
                else "The data do not contradict its direction."
            )
        ruled = [
            f"{option.title()}d: {rules[option][name].rstrip('.')}."
            for option in ("include", "exclude")
            if name in rules[option]
        ]
        reasons[name] = " ".join([*ruled, said]).strip() or "No rule applies."
        if name in rules["include"] or not (against or name in rules["exclude"]):
            selected.append(name)
    selected.sort(key=lambda name: name not in rules["include"])
    return verdict("business_rules", inputs, figures, selected, selected, reasons, rules)


def _with_reasons(sample: Sample, option: str, given: Mapping[str, str] | None) -> dict[str, str]:
    if given and not (
        isinstance(given, Mapping) and all(isinstance(text, str) and text.strip() for text in given.values())
    ):
        raise ScorecardError(
            f"{option}={given!r} is not valid. Give each variable with its text, as in {{'age': 'the reason'}}."
        )
    return {sample.candidates([name])[0]: text for name, text in (given or {}).items()}
