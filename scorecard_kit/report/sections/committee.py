"""The committee paper: two pages that ask for a decision, in words that a committee knows."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import replace

import pandas as pd

from scorecard_kit.core.findings import OPEN, outcomes_look_unfinished
from scorecard_kit.core.scorecard import Scorecard
from scorecard_kit.core.tables import rows_by_name, rows_of
from scorecard_kit.core.values import number_text
from scorecard_kit.data.samples import Samples
from scorecard_kit.model.fitting import Model
from scorecard_kit.options.about import About, entries
from scorecard_kit.report import in_brief
from scorecard_kit.report.document import Answer, Block, Headlines, Paragraph, Section, Table
from scorecard_kit.report.in_brief import sentences
from scorecard_kit.report.plain_risks import main_risks
from scorecard_kit.report.plain_variables import variables_table
from scorecard_kit.report.score_tables import plain_band
from scorecard_kit.report.section import section
from scorecard_kit.report.sections.cover import sign_offs
from scorecard_kit.report.sections.governance import as_points
from scorecard_kit.report.template import Template
from scorecard_kit.validation.fairness.figures import FairnessFigures
from scorecard_kit.validation.measurements import Measurements
from scorecard_kit.validation.scorer import cutoff_of
from scorecard_kit.validation.strategy import StrategyFigures, cutoff_text, money

_HEADLINES, _POINTS_SHOWN, _COLUMNS_SHOWN = 4, 5, 4
_PARTICULARS = ("model_id", "version", "status", "owner", "date")
_NOT_IN_THE_PAPER = ("outcome_window", "assumptions", "change_history")


@section("committee")
def committee(
    template: Template,
    about: About,
    validation: Measurements,
    findings: pd.DataFrame,
    samples: Samples,
    scorecard: Scorecard | None = None,
    model: Model | None = None,
    strategy: StrategyFigures | None = None,
    fairness: FairnessFigures | None = None,
    known_validation: Measurements | None = None,
) -> Section:
    name = about.name or template.say("unnamed")
    status, meaning = in_brief.standing(findings, validation, template)
    unfinished = template.say("committee_unfinished") if outcomes_look_unfinished(findings) else ""
    blocks = [
        Paragraph(_what_is_asked(validation, about, template), template.say("committee_asked")),
        Answer(sentences(meaning, unfinished), status),
        Headlines(list(_headlines(validation, findings, samples, template))[:_HEADLINES]),
        Paragraph(_the_evidence(validation, findings, samples, template)),
        in_brief.bad_rate_by_score(validation, template),
        *_gain(validation, findings, samples, template),
        in_brief.cutoff_and_effect(validation, samples, template) if not validation.at_cutoff.empty else None,
        _profit(strategy, template) if strategy else None,
        _fairness(fairness, template) if fairness else None,
        main_risks(findings, known_validation or validation, template),
        variables_table(scorecard, model, about, template) if scorecard else None,
        *_conditions(about, template),
        sign_offs(template),
    ]
    particulars = [f"{template.heading(key)}: {_plain(getattr(about, key))}" for key in _PARTICULARS if about.has(key)]
    fill = {"name": name, "particulars": "  ·  ".join(particulars)}
    return template.section("committee", blocks, fill, portrait=True, logo=True)


def _plain(value: object) -> str:
    """A date without its time, which reads the same once a replay record has held it."""
    return str(value.isoformat()[:10] if hasattr(value, "isoformat") else value)


def _what_is_asked(validation: Measurements, about: About, template: Template) -> str:
    cutoff = cutoff_of(validation.baseline.scorer)
    lines = [
        template.say("committee_ask")
        if cutoff is None
        else template.say("committee_ask_cutoff", cutoff=number_text(cutoff))
    ]
    lines += [f"{template.heading(key)}: {getattr(about, key)}" for key in ("purpose", "population") if about.has(key)]
    return "\n".join(lines)


def _headlines(
    validation: Measurements, findings: pd.DataFrame, samples: Samples, template: Template
) -> Iterator[Table]:
    """In order of interest."""
    name = in_brief.lead_sample(validation)
    figures = rows_by_name(validation.performance)[name]

    def headline(key: str, figure: float, kind: str, note: str) -> Table:
        return template.headline(f"committee_{key}", template.heading(f"committee_{key}"), figure, kind, note)

    if (cutoff := cutoff_of(validation.baseline.scorer)) is not None:
        decided = in_brief.at_cutoff(validation)
        note = template.say("summary_at_cutoff", cutoff=number_text(cutoff))
        yield headline("approved", decided["approval_rate"], "percent", note)
        if not math.isnan(decided["bad_rate"]):
            note = template.say("committee_of_all", bad_rate=figures["bad_rate"])
            yield headline("bad_rate", decided["bad_rate"], "fine_percent", note)
    if not validation.existing.empty:
        alike = rows_by_name(validation.at_equal_approval)[name]
        if not math.isnan(alike["change_in_bads"]):
            ranking = template.say(f"brief_ranks_{in_brief.gain_shown(validation, findings, name)}")
            note = template.say("committee_both_approve", rate=alike["approval_rate"], ranking=ranking)
            yield headline("change", alike["change_in_bads"], "signed_percent", note)
    if cutoff is not None:
        note = template.say("committee_goods_declined", share=decided["goods_declined"])
        yield headline("declined", decided["bads_declined"], "percent", note)
    bands = rows_of(validation.gains[(validation.gains["sample"] == name) & (validation.gains["count"] > 0)])
    for key, band in (("riskiest", bands[0]), ("safest", bands[-1])):
        yield headline(key, band["bad_rate"], "fine_percent", template.say("committee_of_loans", share=band["share"]))
    yield headline("all", figures["bad_rate"], "fine_percent", template.say("committee_without_cutoff"))
    size = in_brief.loans_measured(validation, samples)
    key = "committee_went_bad_unweighted" if in_brief.is_weighted(validation, samples) else "committee_went_bad"
    yield headline("loans", size["rows"], "integer", template.say(key, bads=size["bads"]))


def _the_evidence(validation: Measurements, findings: pd.DataFrame, samples: Samples, template: Template) -> str:
    """Which loans the figures are of, and how the score is read."""
    name, scorer = in_brief.lead_sample(validation), validation.baseline.scorer
    is_inferred, bad_rate = bool(samples[name].history.inference), validation.performance["bad_rate"][name]
    key = "fitted" if name == validation.fitted_on else "later" if name == "out_of_time" else "other"
    if in_brief.may_have_been_seen(validation, findings, name):
        key = "supplied"
    size = in_brief.loans_measured(validation, samples)
    texts = [template.say(f"committee_{key}_loans", sample=template.name(name).lower(), **size)]
    texts.append(in_brief.not_independent(in_brief.looked_at(findings), template))
    if is_inferred:
        texts.append(template.say("committee_with_declined", bad_rate=bad_rate))
    elif in_brief.is_weighted(validation, samples):
        texts.append(template.say("committee_counts_and_weights", bad_rate=bad_rate))
    if not validation.unscored.empty and (rows := rows_by_name(validation.unscored)[name]["rows"]):
        texts.append(template.say("committee_some_unscored" if is_inferred else "committee_unscored", rows=rows))
    if samples.first.history.inference and not is_inferred:
        texts.append(template.say("committee_inferred_elsewhere", first=template.name(next(iter(samples))).lower()))
    if not scorer.axis.grades:
        texts.append(
            template.say("committee_higher_safer" if scorer.axis.higher_is_safer else "committee_higher_riskier")
        )
    return sentences(*texts, in_brief.if_oversampled(validation, template))


def _gain(validation: Measurements, findings: pd.DataFrame, samples: Samples, template: Template) -> list[Block]:
    """Here the sentence is the answer, and no note to the table."""
    gain = in_brief.against_score_in_use(validation, findings, samples, ["bad_rate", "existing_bad_rate"], template)
    if isinstance(gain, Paragraph):
        return [gain]
    return [Paragraph(gain.note, gain.title), replace(gain, title="", note="")]


def _profit(strategy: StrategyFigures, template: Template) -> Paragraph:
    choices = rows_by_name(strategy.choices)
    texts = [
        template.say(
            f"committee_profit_{key}", cutoff=cutoff_text(choices[key]["cutoff"]), profit=money(choices[key]["profit"])
        )
        for key in ("chosen", "approve_all", "best")
        if key in choices
    ]
    if strategy.best_cutoff is None:
        texts.append(template.translated(strategy.answer[0]))
    sample = template.name(strategy.sample_name or "all").lower()
    _, terms = strategy.notes[0].values["parts"]  # after the rule for approval, which is stated above
    texts += [template.translated(terms), template.say("committee_profit_basis", sample=sample)]
    return Paragraph(sentences(*texts), template.say("committee_profit"))


def _fairness(fairness: FairnessFigures, template: Template) -> Paragraph:
    """For each column, the group that is approved least; those that were flagged come first."""
    tested = fairness.table[fairness.table["tested"]]
    flagged = tested.loc[tested["status"].isin(OPEN), "column"].tolist()
    columns = sorted(tested["column"].unique(), key=lambda column: column not in flagged)
    texts = [template.say("committee_groups_of", sample=template.name(fairness.sample).lower())]
    for column in columns[:_COLUMNS_SHOWN]:
        groups = rows_of(tested[tested["column"] == column].sort_values("approval_rate", kind="stable"))
        low, high = (plain_band(str(group["group"]), template) for group in (groups[0], groups[-1]))
        rates = {"low_rate": groups[0]["approval_rate"], "high_rate": groups[-1]["approval_rate"]}
        texts.append(template.say("committee_groups", column=column, low=low, high=high, **rates))
        if column in flagged:
            texts.append(template.say("committee_gap_flagged"))
    if len(columns) > _COLUMNS_SHOWN:
        texts.append(template.say("committee_more", count=len(columns) - _COLUMNS_SHOWN))
    if len(tested) < len(fairness.table) or fairness.ungrouped or not columns:
        texts.append(template.say("committee_groups_untested"))
    return Paragraph(sentences(*texts, template.say("committee_no_clearance")), template.say("committee_fairness"))


def _conditions(about: About, template: Template) -> Iterator[Paragraph]:
    if limits := [*entries(about.limits_of_use), *entries(about.limitations)]:
        yield Paragraph(as_points(_first_few(limits, template), template), template.say("committee_limits"))
    if watched := [_watched(item, template) for item in entries(about.monitoring_plan)]:
        text = "; ".join(each.rstrip(".") for each in _first_few(watched, template))
        yield Paragraph(f"{text}.", template.say("committee_monitoring"))
    if parts := _only_in_the_pack(about, template):
        yield Paragraph(template.say("committee_only_in_pack", parts="; ".join(parts)))


def _only_in_the_pack(about: About, template: Template) -> list[str]:
    """The headings of the governance text that the paper has no room for."""
    parts = [template.heading(key) for key in _NOT_IN_THE_PAPER if about.has(key)]
    plan = [item for item in entries(about.monitoring_plan) if not isinstance(item, str)]
    if any(item.get("trigger") or item.get("action") for item in plan):
        parts.append(template.say("committee_triggers"))
    return parts + [heading for heading, text in about.sections.items() if entries(text)]


def _first_few(texts: list[str], template: Template) -> list[str]:
    if len(texts) <= _POINTS_SHOWN:
        return texts
    return [*texts[:_POINTS_SHOWN], template.say("committee_more", count=len(texts) - _POINTS_SHOWN)]


def _watched(item: Mapping[str, str] | str, template: Template) -> str:
    if isinstance(item, str):
        return item
    return template.say("committee_watched", **item) if item.get("frequency") else item["measure"]
