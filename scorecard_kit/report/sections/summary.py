"""The Summary of a development, and that of a validation: one page, with the verdict first."""

import math
import textwrap
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

import pandas as pd

from scorecard_kit.core.findings import FAIL, INCONCLUSIVE, NOT_TESTED, OPEN, WARN, outcomes_look_unfinished
from scorecard_kit.core.scorecard import Scorecard
from scorecard_kit.core.tables import Figures, rows_by_name, rows_of
from scorecard_kit.core.values import number_text
from scorecard_kit.data.samples import Samples
from scorecard_kit.discovery.result import Discovery
from scorecard_kit.model.fitting import Model
from scorecard_kit.options.about import About, entries
from scorecard_kit.report import basis, in_brief
from scorecard_kit.report.document import Answer, Block, Headlines, Paragraph, Section, Table
from scorecard_kit.report.in_brief import sentences, some_names
from scorecard_kit.report.section import section
from scorecard_kit.report.sections.calibration import tests_by_sample
from scorecard_kit.report.sections.discrimination import with_out_of_fold_row
from scorecard_kit.report.sections.final_card import shift_in_words
from scorecard_kit.report.sections.findings import open_findings, verdict
from scorecard_kit.report.sections.variables import count_candidates
from scorecard_kit.report.statuses import Place, Statuses
from scorecard_kit.report.template import Template
from scorecard_kit.selection import Selection
from scorecard_kit.validation.measurements import Measurements
from scorecard_kit.validation.scorer import cutoff_of

_HEADLINES, _TOP_FINDINGS, _NAMES_SHOWN = 4, 4, 6
_LONGEST_FINDING = 240  # characters
_GAIN = ["approval_rate", "bad_rate", "existing_bad_rate", "gini", "other_gini"]
_DISCRIMINATION = ["sample", "rows", "gini", "gini_low", "gini_high", "ks", "ks_low", "ks_high"]
_CALIBRATION = ["sample", "bad_rows", "bad_rate", "mean_pd", "calibration_p_value", "psi"]


@section("summary")
def development_summary(
    template: Template,
    about: About,
    scorecard: Scorecard,
    validation: Measurements,
    findings: pd.DataFrame,
    samples: Samples,
    funnel: pd.DataFrame,
    selections: Mapping[str, Selection],
    settings: Mapping[str, Any],
    known_validation: Measurements | None = None,
    discovery: Discovery | None = None,
) -> Section:
    subject = basis.of_development(
        scorecard, validation, samples.development, count_candidates(funnel), selections, settings, discovery, template
    )
    return _summary(subject, validation, known_validation, findings, samples, about, template)


@section("summary", only_in="validation")
def validation_summary(
    template: Template,
    about: About,
    validation: Measurements,
    findings: pd.DataFrame,
    samples: Samples,
    profile: pd.DataFrame,
    model: Model | None = None,
    funnel: pd.DataFrame | None = None,
    known_validation: Measurements | None = None,
) -> Section:
    candidates = len(profile) if funnel is None else count_candidates(funnel)
    subject = basis.of_validation(validation, samples, candidates, model is not None, template)
    return _summary(subject, validation, known_validation, findings, samples, about, template)


def _summary(
    subject: str,
    validation: Measurements,
    known: Measurements | None,
    findings: pd.DataFrame,
    samples: Samples,
    about: About,
    template: Template,
) -> Section:
    inference = basis.inference(samples, validation, known, template)
    rests_on = sentences(
        subject,
        in_brief.not_independent(in_brief.looked_at(findings), template),
        shift_in_words(validation, template),
        in_brief.if_oversampled(validation, template),
        inference,
    )
    limitations = "\n".join(entries(about.limitations))
    blocks = [
        _verdict(findings, validation, template),
        Headlines(list(_headlines(validation, known, findings, samples, template))[:_HEADLINES]),
        in_brief.bad_rate_by_score(validation, template),
        *_top_findings(findings, template),  # here they are on the first page, however long the rest is
        in_brief.against_score_in_use(validation, findings, samples, _GAIN, template),
        in_brief.cutoff_and_effect(validation, samples, template),
        Paragraph(rests_on, template.say("summary_basis")),
        Paragraph(limitations, template.say("limitations")) if limitations else None,
        *_for_programs(validation, findings, template),
    ]
    return template.section("summary", blocks, portrait=True, one_page=True)


def _verdict(findings: pd.DataFrame, validation: Measurements, template: Template) -> Answer:
    status, meaning = in_brief.standing(findings, validation, template)
    texts = [meaning, verdict(findings, template)]
    of_whole_samples = findings[(findings["check"] == "calibration") & (findings["group"] == "")]
    if (of_whole_samples["status"] == FAIL).any() and not outcomes_look_unfinished(findings):
        texts.append(template.say("recalibrate"))
    if in_brief.has_hold_out(validation) and list(validation.performance.index) == [validation.baseline_sample]:
        texts.append(template.say("one_sample"))
    return Answer(sentences(*texts), status)


def _headlines(
    validation: Measurements, known: Measurements | None, findings: pd.DataFrame, samples: Samples, template: Template
) -> Iterator[Table]:
    """In order of interest. Each is shaded by the findings about that figure."""
    name, scorer = in_brief.lead_sample(validation), validation.baseline.scorer
    statuses, psi_note = Statuses.of(findings, template), "summary_psi"
    if known is not None and not samples[name].history.inference:
        figures, psi_note = rows_by_name(known.performance)[name], "summary_psi_on_known"  # those of the findings
    else:
        figures, statuses = rows_by_name(validation.performance)[name], statuses.beside(validation, known)

    def headline(key: str, figure: float, kind: str, note: str, *checks: str) -> Table:
        label = template.say("summary_figure", figure=template.heading(key), sample=template.name(name).lower())
        return statuses.headline(f"summary_{key}", label, figure, kind, note, checks, Place(name))

    yield headline("gini", figures["gini"], "three", _beside_the_gini(validation, name, template), "gini", "gini_drop")
    note = (
        template.say("summary_mean_pd", mean_pd=figures["mean_pd"]) if scorer.has_pd else template.say("summary_no_pds")
    )
    yield headline("bad_rate", figures["bad_rate"], "fine_percent", note, "calibration")
    if name != validation.baseline_sample and not math.isnan(figures["psi"]):
        yield headline("psi", figures["psi"], "four", template.say(psi_note), "score_psi")
    if (cutoff := cutoff_of(scorer)) is not None:
        note = template.say("summary_at_cutoff", cutoff=number_text(cutoff))
        yield headline("approval_rate", figures["approval_rate"], "percent", note, "approval_rate")
    note = template.say("summary_interval", low=figures["ks_low"], high=figures["ks_high"])
    yield headline("ks", figures["ks"], "three", note)
    size = in_brief.loans_measured(validation, samples)
    key = "summary_bads_unweighted" if in_brief.is_weighted(validation, samples) else "summary_bads"
    yield headline("rows", size["rows"], "integer", template.say(key, bads=size["bads"]))


def _beside_the_gini(validation: Measurements, name: str, template: Template) -> str:
    figures = rows_by_name(validation.performance)[name]
    if name == validation.fitted_on:
        return template.say("summary_gini_flatters")
    if name == validation.baseline_sample:
        return template.say("summary_interval", low=figures["gini_low"], high=figures["gini_high"])
    key = "summary_gini_before" if validation.baseline.gini_out_of_fold is None else "summary_gini_out_of_fold"
    return template.say(key, gini=validation.baseline.discrimination["gini"])


def _top_findings(findings: pd.DataFrame, template: Template) -> list[Block]:
    """A row for each check that failed or warns, then one for all that is inconclusive and one for all not tested."""
    is_first = (findings["check"] == "outcome_window") & findings["status"].isin(OPEN)
    is_serious = findings["status"].isin([FAIL, WARN]) | is_first
    by_check = [alike for _, alike in findings[is_serious].groupby("check", sort=False)]
    rows = [_of_one_check(alike, template) for alike in by_check[:_TOP_FINDINGS]]
    for status in (INCONCLUSIVE, NOT_TESTED):
        if not (alike := findings[~is_serious & (findings["status"] == status)]).empty:
            rows.append(_of_one_check(alike, template) if len(alike) == 1 else _of_one_status(alike, template))
    if not rows:
        return [template.in_place_of("top_findings", template.say("no_open_findings"))]
    others = [template.name(alike["check"].iloc[0]) for alike in by_check[_TOP_FINDINGS:]]
    note = template.say("summary_other_checks", checks=some_names(others, _NAMES_SHOWN, template)) if others else ""
    return [
        template.table("top_findings", pd.DataFrame(rows, dtype=object), fill={"others": note}, widest={"check": 24})
    ]


def _of_one_check(alike: pd.DataFrame, template: Template) -> Figures:
    first, *others = rows_of(alike)
    message = _opening(template.translated(first["message"]))
    if first["variable"]:
        message = f"{first['variable']}: {message}"
    more = template.say("summary_more_alike", count=len(others)) if others else ""
    return _row(first["status"], template.name(first["check"]), sentences(message, more), template)


def _of_one_status(alike: pd.DataFrame, template: Template) -> Figures:
    status, checks = alike["status"].iloc[0], [template.name(check) for check in alike["check"].unique()]
    key = "summary_inconclusive" if status == INCONCLUSIVE else "summary_not_tested"
    message = template.say(key, checks=some_names(checks, _NAMES_SHOWN, template))
    return _row(status, template.say("summary_count", count=len(alike)), message, template)


def _row(status: str, subject: str, message: str, template: Template) -> Figures:
    return {"check": in_brief.with_status(status, subject, template), "message": message}


def _opening(message: str) -> str:
    """As many whole sentences as a Summary has room for. The Findings sheet has the rest."""
    if len(message) <= _LONGEST_FINDING:
        return message
    opening, stop, _ = message[:_LONGEST_FINDING].rpartition(". ")
    return f"{opening}." if stop else textwrap.wrap(message, _LONGEST_FINDING)[0] + " …"


def _for_programs(validation: Measurements, findings: pd.DataFrame, template: Template) -> list[Table]:
    """Tables that programs read by name. Other sheets print their figures."""
    ranking = with_out_of_fold_row(validation.performance).reset_index()
    blocks = [
        template.table("summary_discrimination", ranking[_DISCRIMINATION], named=["sample"]),
        template.table("summary_calibration", tests_by_sample(validation, _CALIBRATION), named=["sample"]),
        *open_findings(findings, template),
    ]
    return [replace(block, printed=False) for block in blocks if isinstance(block, Table)]
