"""Has the population, or the card's accuracy, moved since development?"""

import math
from collections.abc import Iterator, Mapping

import pandas as pd

from scorecard_kit.checks.performance import calibration_finding, drop_finding, psi_finding
from scorecard_kit.checks.policy import Policy
from scorecard_kit.core.findings import PASS, WARN, Finding, condensed, not_tested


def drift_findings(
    figures: Mapping[str, pd.Series],
    variables: Mapping[str, pd.DataFrame],
    development: Mapping[str, float],
    tails: Mapping[str, float],
    repetition: float,
    policy: Policy,
) -> Iterator[Finding]:
    """`figures` and `variables` are keyed by words such as "in 2024-03". The level is shared among those, so that
    chance fails no period. `tails` has the share of new levels that each variable can show without any drift.
    """
    policy = policy | {"significance": policy["significance"] / len(figures)}
    shifts = (
        psi_finding("score_psi", "", row["psi"], row["psi_p_value"], where, policy) for where, row in figures.items()
    )
    yield from condensed(shifts, "The score's distribution has not moved beyond the limit and beyond chance.")
    shifts = (
        psi_finding("variable_psi", row.variable, row.psi, row.psi_p_value, where, policy)
        for where, table in variables.items()
        for row in table.itertuples()
    )
    yield from condensed(shifts, "No variable's distribution has moved beyond the limit and beyond chance.")
    yield from condensed(
        _unseen(figures, variables, tails, repetition, policy),
        "Values that development never saw are few, or no more than a variable's rare levels explain.",
    )

    known = {where: row for where, row in figures.items() if row.get("known_rows", 0) > 0}
    lacking = "There are no outcomes of both kinds yet."
    drops = [drop_finding(development, row, where, policy) for where, row in known.items()]
    yield from condensed(
        drops or [not_tested("gini_drop", lacking)], "Gini has not dropped beyond the limit and beyond chance."
    )
    gaps = [
        calibration_finding(row, f"the business {where}", policy) for where, row in known.items() if row["mean_pd"] > 0
    ]
    untested = not_tested("calibration", "The card has no scaling, so it has no PD." if known else lacking)
    yield from condensed(
        gaps or [untested], "The bad rate has not left the mean PD beyond the limit and beyond chance."
    )
    if len(figures) == 1:
        yield not_tested("period_psi", "There are no dates that span several periods.")


def _unseen(
    figures: Mapping[str, pd.Series],
    variables: Mapping[str, pd.DataFrame],
    tails: Mapping[str, float],
    repetition: float,
    policy: Policy,
) -> Iterator[Finding]:
    from scipy.special import ndtri

    z = -float(ndtri(policy["significance"]))
    for where, table in variables.items():
        for row in table.itertuples():
            rows, tail = figures[where]["rows"], min(tails[row.variable], 1.0)
            by_chance = z * math.sqrt(tail * (1 - tail) * repetition / rows) if tail else 0.0
            share, most = row.unseen_rows / rows, policy["stability"]["max_unseen_share"] + tail + by_chance
            message = (
                f"{row.unseen_rows:,} of the rows {where} have a value that development never saw, or too seldom, "
                "and got points by policy."
            )
            yield Finding("unseen_values", row.variable, share, most, WARN if share > most else PASS, message)
