"""The profit curve, and the tables that it is drawn from."""

from typing import Any

import numpy as np
import pandas as pd

from scorecard_kit.report.document import Chart, Mark, Series, Table
from scorecard_kit.report.template import Template
from scorecard_kit.validation.profit import even_steps
from scorecard_kit.validation.strategy import StrategyFigures, cutoff_text

_POINTS_ON_THE_CURVE = 400
_PRINTED_STEPS = 20
_AMOUNTS = ["exposure", "loss", "profit"]
_COLUMNS = ["cutoff", "approval_rate", "bad_rate", *_AMOUNTS]


def _has_large_amounts(strategy: StrategyFigures) -> bool:
    return bool(strategy.table["profit"].abs().max() >= 1000)


def _table(key: str, rows: pd.DataFrame, strategy: StrategyFigures, template: Template, **layout: Any) -> Table:
    kinds = dict.fromkeys(_AMOUNTS, "integer" if _has_large_amounts(strategy) else "two")
    kinds["cutoff"] = "word" if strategy.axis.grades else "finest_percent" if strategy.axis.is_pd else "plain"
    return template.table(key, rows, kinds=kinds, **layout)


def _in_steps(strategy: StrategyFigures, steps: int) -> pd.DataFrame:
    """With the best cut-off among them."""
    table = strategy.table
    places = even_steps(table["approval_rate"].to_numpy(), steps)
    return table.iloc[np.union1d(places, np.flatnonzero(table["cutoff"] == strategy.best_cutoff))][_COLUMNS]


def choices_table(strategy: StrategyFigures, template: Template) -> Table:
    rows = strategy.choices[_COLUMNS].rename(index=lambda name: f"{name}_cutoff").reset_index()
    return _table(
        "strategy_choices",
        rows,
        strategy,
        template,
        named=["choice"],
        marked=np.flatnonzero(strategy.choices.index == "best").tolist(),
    )


def steps_table(strategy: StrategyFigures, template: Template) -> Table:
    rows = _in_steps(strategy, _PRINTED_STEPS)
    best = np.flatnonzero(rows["cutoff"] == strategy.best_cutoff).tolist()
    return _table("strategy_steps", rows, strategy, template, marked=best)


def curve_table(strategy: StrategyFigures, template: Template) -> Table:
    return _table("strategy_curve", _in_steps(strategy, _POINTS_ON_THE_CURVE), strategy, template, printed=False)


def profit_chart(strategy: StrategyFigures, template: Template, curve: Table, choices: Table) -> Chart:
    series = [Series(template.heading("profit"), "approval_rate", "profit", curve, meaning=strategy.sample_name or "")]
    for row, (name, cutoff) in enumerate(strategy.choices["cutoff"].items()):
        if name in ("best", "chosen"):
            label, rows = template.name(f"{name}_cutoff"), slice(row, row + 1)
            series.append(
                Series(
                    label,
                    "approval_rate",
                    "profit",
                    choices,
                    "points",
                    rows,
                    cutoff_text(cutoff),
                    meaning="text" if name == "chosen" else "muted",
                )
            )
    marks = []
    if strategy.interval:
        rates = strategy.choices["approval_rate"]
        marks = [Mark(template.name("cutoff_interval"), x=rates["loosest"]), Mark(x=rates["strictest"])]
    return Chart(
        template.say("profit_chart"),
        template.heading("approval_rate"),
        template.heading("profit"),
        series,
        x_range=(0, 1),
        y_format="#,##0" if _has_large_amounts(strategy) else "General",
        marks=marks,
    )
