"""What the Summary and the committee paper both show: the verdict, the gain, the cut-off, and bad rate by score."""

import math
from collections.abc import Sequence

import pandas as pd

from scorecard_kit.core.findings import FAIL, NOT_TESTED, PASS, WARN
from scorecard_kit.core.tables import Figures, rows_by_name
from scorecard_kit.core.values import number_text
from scorecard_kit.data.samples import Samples
from scorecard_kit.report.document import Chart, Charts, Paragraph, Series, Styled, Table
from scorecard_kit.report.inferred import real_size
from scorecard_kit.report.score_tables import band_on_an_axis
from scorecard_kit.report.statuses import worst
from scorecard_kit.report.template import Template
from scorecard_kit.validation.measurements import Measurements
from scorecard_kit.validation.scorer import CardScorer, cutoff_of

_NEAR_THE_RATE = 1.1  # a sample within this multiple of the default rate is a real one


def lead_sample(validation: Measurements) -> str:
    """The hardest test that there is: out of time, or else the test sample, or else the only one."""
    return str(validation.performance.index[-1])


def has_hold_out(validation: Measurements) -> bool:
    return list(validation.performance.index) != [validation.fitted_on]


def loans_measured(validation: Measurements, samples: Samples) -> dict[str, int]:
    """The lead sample's `rows` and `bads`, as plain counts of real loans."""
    name = lead_sample(validation)
    if samples[name].history.inference:
        return real_size(samples[name])
    figures = rows_by_name(validation.performance)[name]
    return {"rows": figures["rows"], "bads": figures["bad_rows"]}


def is_weighted(validation: Measurements, samples: Samples) -> bool:
    """Whether the lead sample's rates differ from those that its plain counts give."""
    name = lead_sample(validation)
    return bool(samples[name].weighted or samples[name].history.inference or name in validation.reweighted)


def may_have_been_seen(validation: Measurements, findings: pd.DataFrame, sample: str) -> bool:
    """Whether the score may have been built on some of a sample that is not the very one that it was fitted on.

    Only its development rows can show that it was not, and only if the sample has no copies of them.
    """
    if sample == validation.fitted_on:
        return False
    copies = findings[(findings["check"] == "copied_rows") & (findings["sample"] == sample)]
    return validation.fitted_on is None or bool(copies["status"].isin([FAIL, WARN]).any())


def looked_at(findings: pd.DataFrame) -> list[str]:
    """The hold-outs that the analyst looked at while editing bins."""
    return findings.loc[findings["check"] == "hold_out_seen", "sample"].tolist()


def not_independent(samples: Sequence[str], template: Template) -> str:
    """A caution for these hold-outs, which were looked at."""
    names = [template.name(name).lower() for name in samples]
    if len(names) > 1:
        return template.say("hold_outs_seen", samples=template.listed(names))
    return template.say("hold_out_seen", sample=names[0]) if names else ""


def standing(findings: pd.DataFrame, validation: Measurements, template: Template) -> tuple[str, str]:
    """The worst status, and what it means. Without a hold-out it is never a pass."""
    if has_hold_out(validation):
        status = worst(findings["status"].tolist()) or NOT_TESTED
        is_in_doubt = may_have_been_seen(validation, findings, lead_sample(validation))
        caution = template.say("standing_may_have_been_seen") if is_in_doubt else ""
    else:
        status, caution = worst([*findings["status"], NOT_TESTED]), template.say("standing_no_hold_out")
    return status, sentences(template.say(f"standing_{status.replace(' ', '_')}"), caution)


def with_status(status: str, subject: str, template: Template) -> Styled:
    """In one cell, which leaves the rest of the row to the text."""
    return Styled(template.say("summary_finding", status=template.name(status), subject=subject), shade=status)


def sentences(*texts: str) -> str:
    return " ".join(filter(None, texts))


def some_names(names: Sequence[str], most: int, template: Template) -> str:
    shown = list(names[:most])
    if len(names) > len(shown):
        shown.append(template.say("more", count=len(names) - len(shown)))
    return template.listed(shown)


def bad_rate_by_score(validation: Measurements, template: Template) -> Charts:
    name = lead_sample(validation)
    bands = validation.gains[validation.gains["sample"] == name]
    labels = [band_on_an_axis(band, template) for band in bands["band"]]
    table = Table.of_data({"band": labels, "bad_rate": bands["bad_rate"]})
    bars = Series(template.name(name), "band", "bad_rate", table, "bar", meaning=name, labelled=True)
    title = template.say("brief_chart_of_sample", title=template.say("band_chart"), sample=template.name(name).lower())
    return Charts(
        [Chart(title, template.heading("band"), template.heading("bad_rate"), [bars], y_format="0.0%")], "low"
    )


def gain_shown(validation: Measurements, findings: pd.DataFrame, sample: str) -> str:
    """Whether it ranks "better" or "worse" than the score in use, or that is "unclear" or "untested".

    A gain on loans that may have shaped the score is "better_if_new" or "better_but_seen".
    A loss is judged as in the findings. The rows that a card was fitted on flatter it, so they show no gain.
    """
    about_it = findings[(findings["check"] == "existing_score") & (findings["sample"] == sample)]
    if about_it["status"].isin([FAIL, WARN]).any():
        return "worse"
    if sample == validation.fitted_on:
        return "untested"
    has_passed = (about_it["status"] == PASS).all()
    if not (has_passed and rows_by_name(validation.existing)[sample]["ci_low"] > 0):
        return "unclear"
    if sample in looked_at(findings):
        return "better_but_seen"
    return "better_if_new" if may_have_been_seen(validation, findings, sample) else "better"


def against_score_in_use(
    validation: Measurements, findings: pd.DataFrame, samples: Samples, columns: Sequence[str], template: Template
) -> Table | Paragraph:
    """On each hold-out. The `columns` are among those of `at_equal_approval`, and the two Ginis."""
    if validation.existing.empty:
        return template.in_place_of("brief_gain", template.say("brief_no_existing"))
    names = [name for name in validation.existing.index if name != validation.fitted_on] or [lead_sample(validation)]
    rows = validation.at_equal_approval.join(validation.existing[["gini", "other_gini"]]).loc[names, list(columns)]
    rows["ranking"] = [template.say(f"brief_ranks_{gain_shown(validation, findings, name)}") for name in names]
    headings = {key: template.heading(f"brief_{key}") for key in rows.columns}
    fill = {"answer": _gain_in_words(validation, findings, samples, template)}
    return template.table(
        "brief_gain", rows.reset_index(), fill=fill, headings=headings, kinds={"ranking": "text"}, named=["sample"]
    )


def _gain_in_words(validation: Measurements, findings: pd.DataFrame, samples: Samples, template: Template) -> str:
    name = lead_sample(validation)
    figures, shown = rows_by_name(validation.at_equal_approval)[name], gain_shown(validation, findings, name)
    sample, change, rate = template.name(name).lower(), figures["change_in_bads"], figures["approval_rate"]
    effect = ""
    if not math.isnan(change):
        key = "same" if round(change, 3) == 0 else "fewer" if change < 0 else "more"
        effect = template.say(f"brief_{key}_bads", rate=rate, sample=sample, change=abs(change))
    left_out = rows_by_name(validation.existing)[name]["rows_left_out"]
    without_both = "brief_applicants_without_both" if samples[name].history.inference else "brief_without_both"
    brings_none = shown.startswith("better") and change >= 0
    return sentences(
        effect,
        template.say("brief_gain_elsewhere" if brings_none else f"brief_gain_{shown}"),
        template.say("brief_rate_is_an_example") if validation.at_cutoff.empty else "",
        template.say(without_both, rows=int(left_out)) if left_out else "",
    )


def at_cutoff(validation: Measurements) -> Figures:
    """On the lead sample, for a card with a cut-off."""
    return rows_by_name(validation.at_cutoff.set_index("sample"))[lead_sample(validation)]


def cutoff_and_effect(validation: Measurements, samples: Samples, template: Template) -> Paragraph:
    scorer, name = validation.baseline.scorer, lead_sample(validation)
    if (cutoff := cutoff_of(scorer)) is None:
        return Paragraph(template.say("brief_no_cutoff"), template.say("brief_cutoff"))
    rule = "brief_from_cutoff" if scorer.axis.higher_is_safer else "brief_up_to_cutoff"
    figures, of_all = at_cutoff(validation), validation.performance["bad_rate"][name]
    effect = "brief_effect" if figures["approval_rate"] > 0 else "brief_approves_none"
    text = sentences(
        template.say(rule, cutoff=number_text(cutoff)),
        template.say(effect, **figures | {"sample": template.name(name).lower(), "of_all": of_all}),
        template.say("brief_partly_assumed" if samples[name].history.inference else "brief_booked_only"),
    )
    return Paragraph(text, template.say("brief_cutoff"))


def if_oversampled(validation: Measurements, template: Template) -> str:
    """A caution for the samples that still hold too many bads."""
    scorer = validation.baseline.scorer
    shift = scorer.card.calibration if isinstance(scorer, CardScorer) else None
    if shift is None or shift.bad_weight == 1:
        return ""
    names = [
        template.name(name).lower()
        for name, figures in rows_by_name(validation.performance).items()
        if name not in validation.reweighted and figures["bad_rate"] > _NEAR_THE_RATE * shift.default_rate
    ]
    return template.say("brief_as_sampled", samples=template.listed(names), rate=shift.default_rate) if names else ""
