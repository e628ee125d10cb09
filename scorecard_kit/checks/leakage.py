"""Does a variable give the outcome away in part of its range, or stand for a date or an id?"""

import math

import numpy as np
import pandas as pd

from scorecard_kit.binning.fine_classes import plain_bins
from scorecard_kit.binning.variable import BinnedVariable
from scorecard_kit.checks.policy import Policy
from scorecard_kit.core.findings import FAIL, PASS, WARN, Finding
from scorecard_kit.data.sample import Sample

_LEAST_ROWS = 30


def giveaway_finding(variable: BinnedVariable, policy: Policy) -> Finding:
    """Leakage that covers only some of the bads, as when a field is filled in after default."""
    limits, counts, name = policy["leakage"], variable.counts, variable.bins.variable
    total, missing = counts.total, np.arange(len(counts)) == variable.bins.missing_bin
    sides = {"Rows where it is missing": missing, "Rows where it is present": ~missing}
    if variable.bins.missing_bin < variable.bins.regular or not counts[missing].rows.any():
        sides = {}
    for side, bins in sides.items():
        held = counts[bins].total
        expected = held.count / total.count * total.bad_rows
        if (
            held.goods >= total.goods / 2
            and expected >= _LEAST_ROWS
            and held.bad_rows <= (1 - limits["bad_rate"]) * expected
        ):
            message = (
                f"Likely leakage: {side.lower()} hold {held.goods / total.goods:.0%} of the goods and "
                f"{held.bad_rows:.0f} bads."
            )
            return Finding("giveaway", name, float(1 - held.bad_rate), limits["bad_rate"], FAIL, message)
    certain = np.nan_to_num(counts.bad_rate) >= limits["bad_rate"]
    sides[f"Rows in {'; '.join(np.array(variable.bins.labels)[certain])}"] = certain
    worst = 0.0
    for side, bins in sides.items():
        held = counts[bins].total
        if held.rows >= _LEAST_ROWS and held.bads >= limits["share_of_bads"] * total.bads:
            worst = max(worst, float(held.bad_rate))
            if worst >= limits["bad_rate"]:
                message = (
                    f"Likely leakage: r{side[1:]} are {worst:.0%} bad and hold {held.bads / total.bads:.0%} of the "
                    "bads."
                )
                return Finding("giveaway", name, worst, limits["bad_rate"], FAIL, message)
    return Finding(
        "giveaway", name, worst, limits["bad_rate"], PASS, "Neither being missing nor any bin gives the outcome away."
    )


def _correlation_ratio(classes: np.ndarray, values: pd.Series) -> float:
    ranks = values.rank()
    spread = ranks.var(ddof=0)
    return (
        math.sqrt(ranks.groupby(classes).transform("mean")[ranks.notna()].var(ddof=0) / spread) if spread > 0 else 0.0
    )


def disguise_finding(sample: Sample, name: str, policy: Policy) -> Finding:
    limit, rows = policy["leakage"]["date_correlation"], sample.in_memory()
    classes = plain_bins(sample, name).assign(rows.frame[name])

    def found(value: float, status: str, message: str) -> Finding:
        return Finding("disguise", name, value, limit, status, message)

    with_date = math.nan if rows.date is None else _correlation_ratio(classes, pd.Series(rows.date))
    if with_date >= limit:
        return found(
            with_date,
            FAIL,
            f"A date in disguise: it follows {sample.roles.date} with a correlation of {with_date:.2f}.",
        )
    if (
        sample.roles.id
        and (with_id := _correlation_ratio(classes, pd.Series(_id_order(rows.frame[sample.roles.id])))) >= limit
    ):
        return found(
            with_id, FAIL, f"An id in disguise: it follows {sample.roles.id} with a correlation of {with_id:.2f}."
        )
    with_order = _correlation_ratio(classes, pd.Series(np.arange(len(classes))))
    if with_order >= limit:
        message = (
            "It follows the order of the rows. Unless the file was sorted by it, it is an id or a date in disguise."
        )
        return found(with_order, WARN, message)
    return found(
        np.fmax(with_date, with_order),
        PASS,
        "It is no id, and follows neither the order of the rows nor any declared date.",
    )


def _id_order(ids: pd.Series) -> np.ndarray:
    comparable = ids if ids.dtype.kind in "iuf" else ids.astype(str)
    return comparable.rank().to_numpy(dtype=float, na_value=np.nan)
