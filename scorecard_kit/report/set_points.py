"""What the pack says of bins whose points were set by hand."""

from collections.abc import Iterator

from scorecard_kit.binning.binning import Binning
from scorecard_kit.binning.variable import BinnedVariable
from scorecard_kit.model.fitting import Model
from scorecard_kit.report.document import Paragraph
from scorecard_kit.report.template import Template


def set_bins(variable: BinnedVariable, template: Template) -> Iterator[str]:
    """A sentence for each such bin, with the WoE that a validator needs to fit the model again."""
    labels = template.bin_labels(variable.bins)
    for label, choice, woe in zip(labels, variable.set_points, variable.model_woe, strict=True):
        if choice:
            yield template.say(f"points_set_{choice}", bin=label, woe=woe)


def set_points_of_card(model: Model | None, template: Template) -> Paragraph | None:
    """A line for each of the card's variables that has any, with the reason."""
    if model is None or model.binning is None:
        return None
    lines = []
    for name in model.variables:
        if sentences := " ".join(set_bins(model.binning[name], template)):
            reason = _reason(model.binning, name) or template.name("not provided")
            lines.append(template.say("points_set_in", variable=name, bins=sentences, reason=reason))
    return Paragraph("\n".join(lines), template.heading("points_set_by_hand")) if lines else None


def _reason(binning: Binning, variable: str) -> str:
    """Those of the overrides that set the points, and not of a later one that left them as they were."""
    points = ""
    reasons: list[str] = []
    for entry in binning.override_log:
        if entry.variable == variable and entry.points != points:
            points = entry.points
            reasons = [*reasons, entry.reason] if points else []
    return "; ".join(dict.fromkeys(filter(None, reasons)))
