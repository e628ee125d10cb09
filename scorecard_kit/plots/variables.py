"""Plots of bins and of selection."""

from typing import Literal

import pandas as pd

from scorecard_kit.binning.binning import Binning
from scorecard_kit.core.errors import ScorecardError, check_choice
from scorecard_kit.render.figures import Axes, draw_chart, draw_heat_map
from scorecard_kit.report.bin_tables import bin_table
from scorecard_kit.report.charts import variables as charts
from scorecard_kit.report.template import load_template
from scorecard_kit.selection import Selection


def _detail(selection: Selection, key: str, method: str) -> pd.DataFrame:
    if not isinstance(selection, Selection) or key not in selection.details:
        raise ScorecardError(f"This plot needs the result of selection.{method}. Run that, and pass what it returns.")
    return selection.details[key]


def bins(binning: Binning, variable: str, *, ax: Axes | None = None) -> Axes:
    """Each bin's share as a bar with its WoE above, and its bad rate on a second axis.

    Examples:
        >>> binning = sk.fit_binning(sk.simulated_sample(1000), variables=["utilisation"], solver="exact")
        >>> sk.plots.bins(binning, "utilisation").get_xlabel()
        'Bin'
    """
    binned, template = binning[variable], load_template()
    table = bin_table(binned, hold_outs={}, number=1, template=template, description="")
    return draw_chart(charts.bin_chart(binned, [], template).on(table), template, ax)


def ranking(selection: Selection, *, top: int = 25, ax: Axes | None = None) -> Axes:
    """The method's statistic for its `top` variables. The selected ones are dark.

    Examples:
        >>> run = sk.selection.ks(sk.simulated_sample(1000), variables=["age", "income"])
        >>> sk.plots.ranking(run).get_title()
        'KS: selected variables are dark'
    """
    template = load_template()
    return draw_chart(charts.ranking_chart(selection, top, template), template, ax)


def correlation(source: Selection | pd.DataFrame, *, ax: Axes | None = None) -> Axes:
    """A heat map of a correlation matrix, or of the one in a result of `correlation_filter`.

    Examples:
        >>> sk.plots.correlation(pd.DataFrame({"a": [1, 2, 4], "b": [3, 1, 2]}).corr()).get_title()
        'Correlation'
    """
    matrix = source if isinstance(source, pd.DataFrame) else _detail(source, "correlation", "correlation_filter")
    return draw_heat_map(charts.correlation_map(matrix, load_template()), ax)


def stepwise_path(
    selection: Selection, *, measure: Literal["gini", "aic", "bic"] = "gini", ax: Axes | None = None
) -> Axes:
    """The Gini, AIC or BIC after each step of a stepwise run.

    Examples:
        >>> run = sk.selection.forward(sk.simulated_sample(1000), variables=["age", "enquiries"])
        >>> sk.plots.stepwise_path(run, measure="aic").get_ylabel()
        'AIC, on raw values'
    """
    check_choice("measure", measure, ("gini", "aic", "bic"))
    start, template = _detail(selection, "start", "stepwise"), load_template()
    return draw_chart(charts.stepwise_chart(selection, start, measure, template), template, ax)


def lasso_path(selection: Selection, *, top: int = 10, ax: Axes | None = None) -> Axes:
    """Each standardised coefficient as the penalty falls. The `top` largest are named; the chosen penalty is dashed.

    Examples:
        >>> run = sk.selection.lasso(sk.simulated_sample(1000), variables=["age", "enquiries"], penalty=0.01)
        >>> sk.plots.lasso_path(run).get_title()
        'LASSO path'
    """
    path, template = _detail(selection, "path", "lasso"), load_template()
    penalty = selection.settings["penalty"] or selection.details["chosen_penalty"].to_numpy().item()
    return draw_chart(charts.lasso_chart(path, penalty, top, template), template, ax)


def pca_variance(selection: Selection, *, ax: Axes | None = None) -> Axes:
    """Each component's share of the variance, and the running total. The components kept are dark.

    Examples:
        >>> run = sk.selection.pca(sk.simulated_sample(1000), variables=["age", "enquiries"])
        >>> sk.plots.pca_variance(run).get_xlabel()
        'Component'
    """
    variance, template = _detail(selection, "variance", "pca"), load_template()
    kept = len(selection.details["reduced"].columns)
    return draw_chart(charts.components_chart(variance, kept, template), template, ax)
