"""One variable as the page draws it."""

from typing import Any

import numpy as np

from scorecard_kit.binning.binning import Binning
from scorecard_kit.binning.by_period import NO_DATE, period_counts
from scorecard_kit.binning.variable import BinnedVariable
from scorecard_kit.core.bins import MISSING
from scorecard_kit.core.tables import rows_of
from scorecard_kit.core.values import level_text
from scorecard_kit.data.sample import Sample
from scorecard_kit.editor.actions import LIMITS
from scorecard_kit.editor.classes import FEWEST_ROWS, classes_of, labels_of, without_rare_levels
from scorecard_kit.validation.bad_rates import bad_rate_intervals

View = dict[str, Any]


def bins_view(binning: Binning, sample: Sample, name: str) -> View:
    """All that depends on the variable's own bins, and not on the card."""
    variable = binning[name]
    classes = classes_of(binning, sample, name)
    return {
        "kind": variable.bins.kind,
        "iv": variable.iv,
        "cuts": variable.bins.cuts,
        "limits": {limit: getattr(variable.constraints, limit) for limit in LIMITS},
        "bins": _bins(variable, sample),
        "classes": [{key: value for key, value in vars(each).items() if key != "levels"} for each in classes],
        "specials": _specials(variable),
        "periods": _periods(binning, sample, name),
        "problems": [
            {"status": finding.status, "message": without_rare_levels(finding.message, variable.bins, sample)}
            for finding in variable.findings()
        ],
    }


def _bins(variable: BinnedVariable, sample: Sample) -> list[View]:
    counts, labels, woe, flags = variable.counts, labels_of(variable.bins, sample), variable.woe, variable.flags
    low, high = bad_rate_intervals(sample, counts)
    return [
        {
            "number": number,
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
        for number in range(len(variable.bins))
        if variable.shown[number] or variable.set_points[number] or number < variable.bins.regular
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


def _periods(binning: Binning, sample: Sample, name: str) -> list[View]:
    if not sample.roles.date:
        return []
    table = binning.period_table(sample, name)[["period", "bin", "rows", "bad_rate"]]
    table["low"], table["high"] = bad_rate_intervals(sample, period_counts(sample, binning[name]))
    table.loc[table["rows"] < FEWEST_ROWS, ["bad_rate", "low", "high"]] = np.nan
    dated = table[table["period"] != NO_DATE]
    return [dict(row) for row in rows_of(dated)] if dated["period"].nunique() > 1 else []
