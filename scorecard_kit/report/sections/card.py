"""The Scorecard and Levels sheets."""

import numpy as np
import pandas as pd

from scorecard_kit.binning.binning import Binning
from scorecard_kit.core.bins import LEVELS_IN_A_LABEL
from scorecard_kit.core.plain_labels import plain_labels
from scorecard_kit.core.scorecard import Scorecard
from scorecard_kit.core.tables import rows_of
from scorecard_kit.model.fitting import Model
from scorecard_kit.options.about import About
from scorecard_kit.report.card_in_print import base_points_table, card_table, how_to_use, policy_flags
from scorecard_kit.report.document import Section, Styled, Table
from scorecard_kit.report.formulas import points_agree, rebuilt_points
from scorecard_kit.report.section import section
from scorecard_kit.report.sections.derived import derived_variables
from scorecard_kit.report.sections.final_card import master_scale_table
from scorecard_kit.report.set_points import set_points_of_card
from scorecard_kit.report.template import Template
from scorecard_kit.validation.measurements import Measurements

_SCALING_IN_PRINT = (
    "base_score",
    "base_odds",
    "pdo",
    "factor",
    "offset",
    "largest_difference",
    "gini_unrounded",
    "gini",
)


@section("scorecard")
def points(
    template: Template, about: About, scorecard: Scorecard, validation: Measurements, model: Model | None = None
) -> Section:
    has_scaling = scorecard.scaling.known
    blocks = [
        how_to_use(scorecard, template),
        base_points_table(scorecard, template),
        card_table(scorecard, about.descriptions, template, model.binning if model else None),
        set_points_of_card(model, template),
        master_scale_table(scorecard, template),
        derived_variables(scorecard.derivations, template, "derived_in_card"),
        *(_scaling_tables(scorecard, validation, model, template) if has_scaling else []),
        _points_table(scorecard, model, template),  # last, since read_points_table reads on from its header
    ]
    fill = {
        "score_rule": template.say("sum_with_base_points" if scorecard.base_points else "sum_of_points"),
        "pd_rule": template.say("pd_formula" if has_scaling else "no_scaling"),
    }
    return template.section("scorecard", blocks, fill, portrait=True)


def _scaling_tables(card: Scorecard, validation: Measurements, model: Model | None, template: Template) -> list[Table]:
    """One to read, and one in a row for the formulas."""
    scaling = card.scaling
    figures: dict[str, object] = {
        "points_rule": template.say("score_formula"),
        "rounding": template.say("rounded_to", decimals=scaling.decimals),
        "base_score": scaling.base_score,
        "base_odds": scaling.base_odds,
        "pdo": scaling.pdo,
        "factor": scaling.factor,
        "offset": scaling.offset,
    }
    if card.cutoff is not None:
        figures["cutoff"] = card.cutoff
    if model is not None and model.effects is not None:
        in_development = rows_of(validation.rounding)[0]
        figures |= {name: in_development[name] for name in ("largest_difference", "gini_unrounded", "gini")}
        figures["intercept"] = Styled(model.effects.intercept, "four")
        if card.intercept_points:
            figures["intercept_points"] = card.intercept_points
        figures["variables"] = len(card.variables)
        figures["shrinkage"] = Styled(model.shrinkage, "four")
    headings = {"gini": template.heading("gini_rounded"), "intercept": template.heading("card_intercept")}
    in_a_row = template.table(
        "scaling", pd.DataFrame([figures]), headings=headings, kinds={"gini": "four"}, printed=False
    )
    facts = [
        (column.heading, Styled(value, column.kind))
        for column, value in zip(in_a_row.columns, in_a_row.rows[0], strict=True)
        if column.key in _SCALING_IN_PRINT
    ]
    frame = pd.DataFrame(facts, columns=["item", "value"])
    return [template.table("scaling_in_brief", frame), in_a_row]


def _points_table(card: Scorecard, model: Model | None, template: Template) -> Table:
    """A row for each bin. Any base points follow in a row of their own, where the other columns stay blank."""
    points, characteristics = card.points, card.characteristics.values()
    # Never translated, so that read_points_table can read them back.
    labels = [str(label) for characteristic in characteristics for label in plain_labels(characteristic.bins)]
    rows = points[["variable"]].assign(
        bin=pd.Series(labels),
        points=points["points"],
        goods=pd.Series(np.concatenate([characteristic.counts.goods for characteristic in characteristics])),
        bads=pd.Series(np.concatenate([characteristic.counts.bads for characteristic in characteristics])),
        bad_rate=points["bad_rate"],
        woe=points["woe"],
    )
    if model is not None:
        rows = rows.join(_from_the_model(card, model, template))
    flags = [flag for each in characteristics for flag in policy_flags(each, card, model.binning if model else None)]
    rows["flag"] = pd.Series(flags, dtype=object)
    return template.table("points", rows, named=["flag"], grouped=True, printed=False)


def _from_the_model(card: Scorecard, model: Model, template: Template) -> pd.DataFrame:
    """For each bin: what the model gave it, and the formula that rebuilds its points from that."""
    assert model.effects is not None
    formulas = list(rebuilt_points(card, model))
    bins = card.points.head(len(formulas))
    if model.fit == "bins":
        log_odds = np.concatenate([model.effects.by_bin[name] for name in card.variables])
        columns = pd.DataFrame({"log_odds": log_odds / model.shrinkage})
    else:
        columns = pd.DataFrame({"estimate": model.coefficients["estimate"].loc[bins["variable"]].to_numpy()})
    assert model.binning is not None
    binned = [model.binning[name] for name in card.variables]
    if any(variable.hand_points for variable in binned):
        columns.insert(0, "model_woe", np.concatenate([variable.model_woe for variable in binned]))
    return columns.assign(
        unrounded_points=bins["unrounded_points"],
        points_rebuilt=pd.Series(formulas),
        agrees=pd.Series(
            [
                points_agree(rebuilt, points, card.scaling.decimals, template)
                for rebuilt, points in zip(formulas, bins["points"], strict=True)
            ]
        ),
    )


@section("levels")
def levels(template: Template, scorecard: Scorecard, binning: Binning | None = None) -> Section | None:
    """Every level of the groups that are too long for a label, and which of them were pooled as rare."""
    rows = []
    for name, characteristic in scorecard.characteristics.items():
        rare = set() if binning is None else set(binning[name].rare_levels)
        rows += [
            {"variable": name, "level": level, "points": characteristic.points[place], "pooled": level in rare}
            for place, group in enumerate(characteristic.bins.groups)
            if len(group) > LEVELS_IN_A_LABEL
            for level in group
        ]
    if not rows:
        return None
    table = template.table("levels", pd.DataFrame(rows), grouped=True)
    return template.section("levels", [table], portrait=True, main=table)
