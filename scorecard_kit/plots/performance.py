"""Plots of a score's validation."""

from typing import Literal, Protocol

import pandas as pd

from scorecard_kit.core.errors import ScorecardError, check_choice
from scorecard_kit.render.figures import Axes, draw_chart
from scorecard_kit.report.charts import performance as charts
from scorecard_kit.report.charts.calibration import GradeCharts
from scorecard_kit.report.situations import for_validation
from scorecard_kit.report.template import Template, load_template
from scorecard_kit.validation.measurements import Measurements


class ByPeriod(Protocol):
    """A `Validation` or a `Monitoring`."""

    @property
    def periods(self) -> pd.DataFrame: ...

    @property
    def period_stability(self) -> pd.DataFrame: ...


def _template_for(result: object) -> Template:
    return for_validation(load_template(), result) if isinstance(result, Measurements) else load_template()


def roc(validation: Measurements, *, ax: Axes | None = None) -> Axes:
    """Each sample's ROC curve, with its Gini in the legend.

    Examples:
        >>> check = sk.validate(sk.ScoreColumn("old_score"), sk.simulated_sample(1000))
        >>> sk.plots.roc(check).get_title()
        'ROC curve'
    """
    template = _template_for(validation)
    return draw_chart(charts.Curves.of(validation, template).roc(), template, ax)


def ks(
    validation: Measurements,
    *,
    sample: Literal["development", "test", "out_of_time"] | None = None,
    ax: Axes | None = None,
) -> Axes:
    """The cumulative shares of goods and bads in a sample, by default the last, and the widest gap between them.

    Examples:
        >>> check = sk.validate(sk.ScoreColumn("old_score"), sk.simulated_sample(1000))
        >>> sk.plots.ks(check).get_title()
        'KS: development sample'
    """
    samples = list(validation.performance.index)
    name = sample or samples[-1]
    check_choice("sample", name, samples)
    template = _template_for(validation)
    return draw_chart(charts.Curves.of(validation, template).ks(name), template, ax)


def score_distribution(validation: Measurements, *, ax: Axes | None = None) -> Axes:
    """The scores of goods and of bads in the baseline, which is usually development.

    Examples:
        >>> check = sk.validate(sk.ScoreColumn("old_score"), sk.simulated_sample(1000))
        >>> sk.plots.score_distribution(check).get_title()
        'Score distribution in the development sample'
    """
    template = _template_for(validation)
    return draw_chart(
        charts.distribution_chart(charts.distribution_table(validation, template), template), template, ax
    )


def calibration(validation: Measurements, *, ax: Axes | None = None) -> Axes:
    """Bad rate against PD for each grade, on log axes with 95% intervals. A point's area follows the grade's share.

    Examples:
        >>> score = sk.ScoreColumn("old_score", base_score=600, base_odds=20, pdo=40)
        >>> sk.plots.calibration(sk.validate(score, sk.simulated_sample(1000))).get_xlabel()
        'PD'
    """
    grades = validation.grades.dropna(subset=["pd", "bad_rate"])
    if not (grades["pd"] > 0).any():
        raise ScorecardError("This card has no PDs to plot. Give read_points_table its base_score, base_odds and pdo.")
    template = _template_for(validation)
    return draw_chart(GradeCharts.of(grades, template).against_pd(), template, ax)


def psi(validation: ByPeriod, *, variable: str | None = None, ax: Axes | None = None) -> Axes:
    """The PSI of the score, or of one variable, in each period, with the customary warning level of 0.1.

    Args:
        validation: A `Validation` or a `Monitoring`.
        variable: One of a card's variables; by default the score.
        ax: The axis to draw on; by default that of a new figure.

    Examples:
        >>> check = sk.validate(sk.ScoreColumn("old_score"), sk.simulated_sample(1000), period="year")
        >>> sk.plots.psi(check).get_ylabel()
        'PSI'
    """
    table = validation.periods if variable is None else validation.period_stability
    if table.empty:
        raise ScorecardError("There are no periods to plot. Declare date= on the samples.")
    if variable is not None:
        check_choice("variable", variable, list(table["variable"].unique()))
        table = table[table["variable"] == variable]
    template = _template_for(validation)
    return draw_chart(charts.psi_chart(charts.psi_lines(table, template), template, variable), template, ax)
