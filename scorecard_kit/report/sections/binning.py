"""The Binning sheet."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from scorecard_kit.binning.binning import Binning, Override
from scorecard_kit.core.plain_labels import in_plain_words
from scorecard_kit.core.scorecard import Scorecard
from scorecard_kit.model.fitting import Model
from scorecard_kit.options.about import About
from scorecard_kit.report.bin_tables import bin_table, hold_out_bins, rebuilding_table
from scorecard_kit.report.document import Answer, Block, Paragraph, Section, Table
from scorecard_kit.report.in_brief import not_independent
from scorecard_kit.report.section import section
from scorecard_kit.report.template import Template
from scorecard_kit.validation.measurements import Measurements


@section("binning")
def bins_of_card(
    template: Template,
    about: About,
    binning: Binning,
    scorecard: Scorecard,
    validation: Measurements,
    settings: Mapping[str, Any],
    model: Model | None = None,
) -> Section:
    blocks: list[Block] = [_answer(scorecard.variables, binning, model is not None, template)]
    if seen := [name for name in validation.performance.index if name in settings.get("hold_outs_seen", ())]:
        blocks.append(Paragraph(not_independent(seen, template)))
    if gap := settings.get("min_log_odds_gap"):
        blocks.append(Paragraph(template.say("joined_bins", gap=gap, points=gap * abs(scorecard.scaling.factor))))
    if model is not None and binning.override_log:
        blocks.append(_overrides(binning, template))
    blocks += bin_tables(scorecard.variables, binning, validation, about, template)
    return template.section("binning", blocks, portrait=True)


def bin_tables(
    names: Iterable[str], binning: Binning, validation: Measurements | None, about: About, template: Template
) -> list[Table]:
    """One to read for each variable, and then the unprinted ones that rebuild them."""
    printed, workings = [], []
    for number, name in enumerate(names, start=1):
        hold_outs = hold_out_bins(validation, name)
        printed.append(bin_table(binning[name], hold_outs, number, template, about.descriptions.get(name, "")))
        workings.append(rebuilding_table(binning[name], hold_outs, number, template))
    return printed + workings


def _answer(names: Sequence[str], binning: Binning, knows_overrides: bool, template: Template) -> Answer:
    """A card alone does not know how its bins were made."""
    strongest = max(names, key=lambda name: binning[name].iv)
    sentences = [template.say("strongest_bins", variable=strongest, iv=binning[strongest].iv)]
    changed = {entry.variable for entry in binning.override_log}
    if by_hand := [name for name in names if name in changed]:
        sentences.append(template.say("bins_changed_by_hand", names=template.listed(by_hand)))
    elif knows_overrides:
        sentences.append(template.say("no_bins_changed_by_hand"))
    return Answer(" ".join(sentences))


def _overrides(binning: Binning, template: Template) -> Table:
    """Each override as a few lines, because its bins and its reason are too long for the columns of the bin tables."""
    log, no_reason = binning.overrides, template.name("not provided")

    def plainly(name: str, labels: str) -> str:
        if name in binning.binned and binning[name].bins.kind == "categorical":
            return labels
        return " | ".join(template.translated(in_plain_words(label)) for label in labels.split(" | "))

    def story(entry: Override) -> str:
        before, after = plainly(entry.variable, entry.before), plainly(entry.variable, entry.after)
        lines = [template.say("override", reason=entry.reason or no_reason, before=before, after=after)]
        if entry.limits:
            lines.append(template.say("override_limits", limits=entry.limits))
        if entry.points:
            lines.append(template.say("override_points", points=entry.points))
        return "\n".join(lines)

    stories = [story(entry) for entry in binning.override_log]
    rows = log.assign(number=log.index + 1, reason=stories)
    columns = ["number", "variable", "iv_before", "iv_after", "iv_cost", "reason"]
    return template.table("overrides", rows[columns], widest={"reason": 40})
