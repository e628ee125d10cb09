"""Plots of a card's validation."""

from typing import Any

import numpy as np

from scorecard_kit.core.errors import ScorecardError, check_choice
from scorecard_kit.plots.axes import DARK, GREY, ORANGE, SAMPLES, categories, start
from scorecard_kit.validation.measurements import Measurements

_DASHED = {"color": GREY, "linestyle": "--", "linewidth": 0.8}


def roc(validation: Measurements, *, ax: Any = None) -> Any:
    ax = start(ax, "ROC curve", "Goods at or below the score", "Bads at or below the score", "xy", (5.5, 5))
    for name, points in validation.curves.groupby("sample", sort=False):
        label = f"{SAMPLES[name][0]}: Gini {validation.performance.at[name, 'gini']:.3f}"
        ax.plot([0, *points["cumulative_goods"]], [0, *points["cumulative_bads"]], color=SAMPLES[name][1], label=label)
    ax.plot([0, 1], [0, 1], **_DASHED)
    ax.legend(frameon=False, loc="lower right")
    return ax


def ks(validation: Measurements, *, sample: str | None = None, ax: Any = None) -> Any:
    """The cumulative shares of goods and bads in a sample, by default the last, and the widest gap between them."""
    sample = sample or validation.performance.index[-1]
    check_choice("sample", sample, list(validation.performance.index))
    points, figures = validation.curves[validation.curves["sample"] == sample], validation.performance.loc[sample]
    ax = start(ax, f"KS: {SAMPLES[sample][0].lower()}", "Score", "Share at or below the score", "y")
    for side, colour in (("bads", ORANGE), ("goods", DARK)):
        ax.plot(points["score"], points[f"cumulative_{side}"], color=colour, label=side.capitalize())
    widest = points.loc[(points["score"] - figures["ks_score"]).abs().idxmin()]
    label = f"KS {figures['ks']:.3f} at {figures['ks_score']:g}"
    ax.plot([widest["score"]] * 2, widest[["cumulative_goods", "cumulative_bads"]], label=label, **_DASHED)
    ax.legend(frameon=False)
    return ax


def score_distribution(validation: Measurements, *, ax: Any = None) -> Any:
    """Of goods and of bads in development."""
    table = validation.distribution
    ax = start(ax, "Score distribution in development", "Score", "Share of the class", "y")
    for side, colour, offset in (("good", DARK, -0.2), ("bad", ORANGE, 0.2)):
        ax.bar(table.index + offset, table[f"{side}_share"], 0.4, color=colour, label=f"{side.capitalize()}s")
    categories(ax, table["band"])
    ax.legend(frameon=False)
    return ax


def calibration(validation: Measurements, *, ax: Any = None) -> Any:
    """Bad rate against PD for each grade. A point's area follows the grade's share."""
    grades = validation.grades.dropna(subset=["pd", "bad_rate"])
    if grades.empty:
        raise ScorecardError("This card has no PDs to plot. Give read_points_table its base_score, base_odds and pdo.")
    ax = start(ax, "Calibration by grade", "PD", "Bad rate", "xy", (5.5, 5))
    for name, rows in grades.groupby("sample", sort=False):
        ax.scatter(
            rows["pd"], rows["bad_rate"], 12 + 250 * rows["share"], SAMPLES[name][1], alpha=0.75, label=SAMPLES[name][0]
        )
    ax.axline((0, 0), slope=1, label="Bad rate equal to PD", **_DASHED)
    ax.legend(frameon=False)
    return ax


def psi(validation: Any, *, variable: str | None = None, ax: Any = None) -> Any:
    """The PSI of the score, or of one variable, in each period. It takes a `Validation` or a `Monitoring`."""
    table = validation.periods if variable is None else validation.period_stability
    if table.empty:
        raise ScorecardError("There are no periods to plot. Declare date= on the samples.")
    if variable is not None:
        check_choice("variable", variable, list(table["variable"].unique()))
        table = table[table["variable"] == variable]
    periods = np.unique(table["period"])
    ax = start(ax, f"PSI of {variable or 'the score'} against development", "Period", "PSI")
    for name, rows in table.groupby("sample", sort=False) if "sample" in table else [("out_of_time", table)]:
        ax.plot(
            np.searchsorted(periods, rows["period"]),
            rows["psi"],
            "o-",
            color=SAMPLES[name][1],
            label=SAMPLES[name][0] if "sample" in table else "PSI",
        )
    ax.axhline(0.1, label="Customary warning level", **_DASHED)
    ax.set_ylim(0, max(ax.get_ylim()[1], 0.13))
    categories(ax, periods)
    ax.legend(frameon=False)
    return ax
