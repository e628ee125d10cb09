"""One variable as the page draws it."""

import math
from dataclasses import replace
from typing import Any

import numpy as np

from scorecard_kit.binning.binning import Binning, counted_on_known
from scorecard_kit.binning.by_period import count_by_period
from scorecard_kit.binning.variable import BinnedVariable
from scorecard_kit.core.bins import MISSING
from scorecard_kit.core.counts import Counts
from scorecard_kit.core.values import level_text
from scorecard_kit.data.known_outcomes import known_outcomes
from scorecard_kit.data.sample import Sample
from scorecard_kit.editor.actions import LIMITS
from scorecard_kit.editor.classes import FEWEST_ROWS, classes_of, labels_of, without_rare_levels
from scorecard_kit.editor.words import word
from scorecard_kit.validation.bad_rates import bad_rate_intervals

View = dict[str, Any]
_POOLED_PERIODS = 6


def bins_view(binning: Binning, sample: Sample, name: str) -> View:
    """All that depends on the variable's own bins, and not on the card."""
    variable = binning[name]
    classes = classes_of(binning, sample, name)
    return {
        "kind": variable.bins.kind,
        "iv": variable.iv,
        "known_iv": _known_iv(binning, sample, name),
        "cuts": variable.bins.cuts,
        "limits": {limit: getattr(variable.constraints, limit) for limit in LIMITS},
        "bins": _bins(variable, sample),
        "classes": [{key: value for key, value in vars(each).items() if key != "levels"} for each in classes],
        "specials": _specials(variable),
        "periods": _periods(variable, sample),
        "pooled_periods": _periods(variable, sample, _POOLED_PERIODS),
        "problems": [
            {"status": finding.status, "message": without_rare_levels(finding.message, variable.bins, sample)}
            for finding in variable.findings()
        ],
    }


def _known_iv(binning: Binning, sample: Sample, name: str) -> float | None:
    """After reject inference, the IV that the findings quote."""
    if not sample.history.inference:
        return None
    return counted_on_known(replace(binning, binned={name: binning[name]}), known_outcomes(sample))[name].iv


def _bins(variable: BinnedVariable, sample: Sample) -> list[View]:
    counts, labels, woe, flags = variable.counts, labels_of(variable.bins, sample), variable.woe, variable.flags
    low, high = bad_rate_intervals(sample, counts)
    listed = [
        number
        for number in range(len(variable.bins))
        if variable.shown[number] or variable.set_points[number] or number < variable.bins.regular
    ]
    return [
        {
            "number": number,
            "shown_as": place,
            "label": labels[number],
            "regular": number < variable.bins.regular,
            "rows": counts.rows[number],
            "share": counts.share[number],
            "bad_rate": counts.bad_rate[number],
            "low": low[number],
            "high": high[number],
            "woe": woe[number],
            "flag": flags[number],
            "set_points": variable.set_points[number],
        }
        for place, number in enumerate(listed, start=1)
    ]


def _specials(variable: BinnedVariable) -> list[View]:
    bins = variable.bins
    names = [MISSING, *map(level_text, bins.special_codes)]
    return [
        {
            "label": label,
            "bin": number,
            "rows": variable.counts.rows[number],
            "in_regular_bin": number < bins.regular,
            "alone": number >= bins.regular and bins.missing_and_special_bins.count(number) == 1,
            "points": variable.set_points[number],
        }
        for label, number in zip(names, bins.missing_and_special_bins, strict=True)
    ]


def _periods(variable: BinnedVariable, sample: Sample, most: int | None = None) -> list[View]:
    """A cell for each period and bin. With `most`, neighbouring periods are pooled into that many runs or fewer."""
    dated = count_by_period(sample, [variable.bins])[0].dated if sample.roles.date else {}
    if len(dated) <= (most or 1):
        return []
    labels, cells = list(dated), []
    length = math.ceil(len(labels) / most) if most else 1
    for start in range(0, len(labels), length):
        run = labels[start : start + length]
        counts = Counts.add(dated[label] for label in run)
        low, high = bad_rate_intervals(sample, counts)
        period = word("run_of_periods", first=run[0], last=run[-1]) if len(run) > 1 else run[0]
        for number in np.flatnonzero(variable.shown):
            figures = {"bad_rate": counts.bad_rate[number], "low": low[number], "high": high[number]}
            rows = counts.rows[number]
            cells.append({"period": period, "bin": number, "rows": rows} | (figures if rows >= FEWEST_ROWS else {}))
    return cells
