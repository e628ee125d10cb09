"""A card that the analyst built step by step: is it the model's, and what became of the other candidates?"""

import warnings
from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from scorecard_kit.binning.binning import Binning
from scorecard_kit.binning.encoding import FOLDS
from scorecard_kit.core.errors import ScorecardError, ScorecardWarning, listing
from scorecard_kit.core.scorecard import Scorecard
from scorecard_kit.core.wording import say
from scorecard_kit.data.fingerprint import fingerprint
from scorecard_kit.data.sample import Sample
from scorecard_kit.model.fitting import Model
from scorecard_kit.selection import Selection
from scorecard_kit.selection.agreement import by_label
from scorecard_kit.workflows.funnel import Funnel


def binning_behind(card: object, model: object, development: Sample) -> Binning:
    """The model's bins, once it is sure that the card and the sample are the model's. A pack must not mix two."""
    if not isinstance(model, Model) or model.binning is None or model.effects is None:
        raise ScorecardError("model= must be a model on bins. Make one with fit_model(sample, binning, variables=...).")
    if not isinstance(card, Scorecard) or not _was_scaled_from(card, model):
        raise ScorecardError("The score to validate is not this model's card. Give scale(model), or leave out model=.")
    if development is not model.sample and fingerprint(development) != fingerprint(model.sample):
        raise ScorecardError(
            "The development sample is not the one that the model was fitted on. Give that one, and other rows as "
            "test= or out_of_time=."
        )
    return model.binning


def _was_scaled_from(card: Scorecard, model: Model) -> bool:
    if model.binning is None or model.effects is None:
        return False
    if set(card.variables) != set(model.variables) or not card.scaling.known:
        return False
    scaling = card.scaling
    neutral_points = (scaling.offset - scaling.factor * model.effects.intercept - card.intercept_points) / len(
        model.variables
    )
    for name, characteristic in card.characteristics.items():
        if characteristic.bins != model.binning[name].bins:
            return False
        gaps = characteristic.unrounded_points - (neutral_points - scaling.factor * model.effects.by_bin[name])
        if not np.allclose(gaps[~characteristic.unseen], 0, atol=1e-6):
            return False
    return True


def runs_behind(model: Model | None, selections: Sequence[Selection] | Mapping[str, Selection]) -> dict[str, Selection]:
    """The selection runs by label. The pack shows them as the way to the model, so they should have led there."""
    if not selections:
        return {}
    if model is None:
        raise ScorecardError("selections= are shown with the model that they led to. Give model= too.")
    runs = by_label(selections)
    kept = {name for run in runs.values() for name in run.selected}
    if unexplained := [name for name in model.variables if name not in kept]:
        warnings.warn(
            f"None of selections= kept {listing(unexplained)}, which the model has. The pack shows those runs all the "
            "same, so check that they are the ones that led to it.",
            ScorecardWarning,
            stacklevel=3,
        )
    return runs


def funnel_of(
    model: Model, binning: Binning, profile: pd.DataFrame, selections: Mapping[str, Selection]
) -> pd.DataFrame:
    """The table of `Development.funnel`. A candidate has the reason of the last selection run that dropped it."""
    funnel = Funnel(model.sample, forced=model.variables)
    unusable = profile["unusable"]
    funnel.drop("data checks", {name: unusable[name] for name in funnel.remaining if unusable[name]})
    not_binned = [name for name in funnel.remaining if name not in binning]
    funnel.drop("binning", {name: binning.skipped.get(name, say("funnel.not_in_binning")) for name in not_binned})
    last_to_judge = {name: label for label, run in selections.items() for name in run.table.index}
    for label, run in selections.items():
        dropped = run.table.index[~run.table["selected"]]
        funnel.drop(label, {name: run.table["reason"][name] for name in dropped if last_to_judge[name] == label})
    funnel.drop("final fit", model.left_out)
    funnel.drop("not chosen", dict.fromkeys(funnel.remaining, say("funnel.not_chosen_by_analyst")))
    funnel.why_kept = dict.fromkeys(model.variables, say("funnel.chosen_by_analyst"))
    return funnel.table(model.sample, binning, {"cross_fit": True, "folds": FOLDS, "seed": 0})
