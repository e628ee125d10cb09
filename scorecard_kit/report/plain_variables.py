"""A card's variables in plain words: what each is, which way it points, and how much it matters."""

import textwrap

import numpy as np
import pandas as pd

from scorecard_kit.binning.trend import observed_trend
from scorecard_kit.core.characteristic import Characteristic
from scorecard_kit.core.scorecard import Scorecard
from scorecard_kit.model.fitting import Model
from scorecard_kit.options.about import About
from scorecard_kit.report.document import Table
from scorecard_kit.report.in_brief import sentences, some_names
from scorecard_kit.report.template import Template

_VARIABLES_SHOWN = 20
_LONGEST_DESCRIPTION, _LONGEST_LABEL = 140, 45


def variables_table(card: Scorecard, model: Model | None, about: About, template: Template) -> Table:
    """With a model, a variable matters by its share of the fit, as on the Model sheet. Otherwise by its points."""
    if model is not None:
        key, kind, weights = "committee_share", "percent", model.contributions["share"].reindex(card.variables)
    else:
        ranges = {name: np.ptp(np.array(each.points)[_seen(each)]) for name, each in card.characteristics.items()}
        key, kind, weights = "points_range", "plain", pd.Series(ranges, dtype=float).round(9)
    weights = weights.sort_values(ascending=False, kind="stable")
    shown, others = list(weights.index[:_VARIABLES_SHOWN]), list(weights.index[_VARIABLES_SHOWN:])
    meanings = [
        sentences(_description(name, card, about), direction(card.characteristics[name], card.scaling.sign, template))
        for name in shown
    ]
    rows = pd.DataFrame({"variable": shown, key: weights[shown].to_numpy(), "committee_meaning": meanings})
    more = template.say("committee_other_variables", names=some_names(others, _VARIABLES_SHOWN, template))
    return template.table(
        "committee_variables",
        rows,
        fill={"others": more if others else ""},
        kinds={key: kind, "committee_meaning": "text"},
        bars=[key],
        widest={"variable": 30},
    )


def direction(characteristic: Characteristic, sign: float, template: Template) -> str:
    """Read from the points, since they decide. `sign` is -1 where a higher score is riskier."""
    bins, seen = characteristic.bins, _seen(characteristic)
    risk = -sign * np.array(characteristic.points, dtype=float)
    labels = template.bin_labels(bins)

    def label(number: int) -> str:
        return _shortened(labels[number], _LONGEST_LABEL)

    riskiest, safest = int(seen[risk[seen].argmax()]), int(seen[risk[seen].argmin()])
    trend = observed_trend(risk[seen[seen < bins.regular]]) if bins.kind == "numeric" else "none"
    if trend not in ("flat", "none"):
        # A missing value or a code has no place in the trend, so it is named if it is the riskiest.
        beside = template.say("committee_riskiest", riskiest=label(riskiest)) if riskiest >= bins.regular else ""
        return sentences(template.say(f"committee_{trend}"), beside)
    if risk[riskiest] == risk[safest]:
        return template.say("committee_flat")
    return sentences(
        template.say("committee_safest", safest=label(safest)),
        template.say("committee_riskiest", riskiest=label(riskiest)),
    )


def _seen(characteristic: Characteristic) -> np.ndarray:
    """The bins whose points are their own, and not set by policy."""
    own = np.flatnonzero(~characteristic.unseen)
    return own if len(own) else np.arange(len(characteristic.points))


def _description(name: str, card: Scorecard, about: About) -> str:
    derivation = card.characteristics[name].bins.derivation
    text = about.descriptions.get(name, "").strip() or (derivation.text if derivation else "")
    text = _shortened(text, _LONGEST_DESCRIPTION)
    return text if not text or text.endswith((".", "…", "?", "!")) else f"{text}."


def _shortened(text: str, width: int) -> str:
    return text if len(text) <= width else textwrap.wrap(text, width - 1)[0] + "…"
