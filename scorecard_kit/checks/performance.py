"""Does the score rank well enough, and what could not be tested?"""

import math
from collections.abc import Iterator, Sequence

from scorecard_kit.checks.chance import judged_beyond_chance, with_doubt
from scorecard_kit.checks.check import check, on_sample, sample_name
from scorecard_kit.checks.comparisons import p_value_below
from scorecard_kit.checks.evidence import Comparison, ShortlistFigures
from scorecard_kit.checks.policy import Policy
from scorecard_kit.core.findings import PASS, WARN, Finding, not_tested
from scorecard_kit.core.tables import rows_by_name
from scorecard_kit.core.wording import joined, say
from scorecard_kit.data.samples import OUT_OF_TIME
from scorecard_kit.validation.measurements import Measurements
from scorecard_kit.validation.score_column import ScoreColumn
from scorecard_kit.validation.scorer import CardScorer


@check()
def gini(validation: Measurements, policy: Policy) -> Iterator[Finding]:
    """On the rows that a card was fitted on, the honest figure is the one out of fold."""
    least, level = policy["performance"]["min_gini"], policy["significance"] / len(validation.performance)
    for name, figures in rows_by_name(validation.performance).items():
        value = figures["gini"]
        message = say("findings.gini", gini=value, sample=sample_name(name))
        if not math.isnan(figures["gini_out_of_fold"]):
            value = figures["gini_out_of_fold"]
            message = say("findings.gini_out_of_fold", gini=value, sample=sample_name(name), fitted=figures["gini"])
        p_value = p_value_below(value, figures["gini_error"], least)
        _, status = judged_beyond_chance(-value, -least, -least, p_value, level)
        yield Finding("gini", "", value, least, status, with_doubt(message, status, p_value, level), name)


@check()
def concentration(
    policy: Policy, validation: Measurements | None = None, periods: Sequence[Comparison] = ()
) -> Iterator[Finding]:
    """On the sample where it is highest."""
    where: str
    if validation is not None:
        sample = str(validation.performance["herfindahl"].idxmax())
        index, where = validation.performance["herfindahl"][sample], on_sample(sample)
    elif periods and periods[0].has_outcomes:
        index, where = periods[0].figures["herfindahl"], periods[0].where
    else:
        return
    most = policy["performance"]["max_herfindahl"]
    message = say("findings.concentration", index=index, grades=1 / index, where=where)
    yield Finding("concentration", "", index, most, PASS if index <= most else WARN, message)


@check()
def existing_score(validation: Measurements, policy: Policy) -> Iterator[Finding]:
    """Its own development rows flatter a card, so there only a loss is a finding."""
    for name, test in rows_by_name(validation.existing).items():
        level = policy["significance"] / len(validation.existing)
        _, status = judged_beyond_chance(-test["difference"], 0, math.inf, test["p_value"], level)
        figures = {key: test[key] for key in ("gini", "other_gini", "p_value")}
        message = say("findings.against_existing", sample=sample_name(name), **figures)
        if status != PASS or name != validation.fitted_on:
            yield Finding("existing_score", "", test["difference"], 0, status, message, name)
        elif len(validation.existing) == 1:
            yield not_tested("existing_score", say("findings.no_hold_out"))


@check()
def unscored_rows(validation: Measurements, policy: Policy) -> Iterator[Finding]:
    most = policy["sample"]["max_excluded_share"]
    for name, unscored in rows_by_name(validation.unscored).items():
        share, sample = unscored["share"], sample_name(name)
        message = say("findings.all_scored", sample=sample)
        if unscored["rows"]:
            count = say("findings.unscored", rows=unscored["rows"], sample=sample, share=share)
            risk = say("findings.unscored_bad_rate", bad_rate=unscored["bad_rate"], share=unscored["share_of_bads"])
            message = joined([count, risk])
        # A score that is blanked after default is missing in few rows, yet for many of the bads.
        larger = max(share, unscored["share_of_bads"])
        yield Finding("unscored_rows", "", larger, most, PASS if larger <= most else WARN, message, name)


@check()
def score_too_good(score_column: ScoreColumn, validation: Measurements, policy: Policy) -> Iterator[Finding]:
    largest, limit = validation.performance["gini"].max(), policy["leakage"]["gini"]
    if largest >= limit:
        message = joined([say("findings.score_too_good", gini=largest), say("findings.confirm_known")])
        yield Finding("leakage", score_column.name, largest, limit, WARN, message, unit="Gini")


@check()
def lacking_in_validation(
    validation: Measurements, variables: Sequence[str] = (), review: ShortlistFigures | None = None
) -> Iterator[Finding]:
    scorer, samples = validation.baseline.scorer, list(validation.performance.index)
    is_a_card = isinstance(scorer, CardScorer)
    no_hold_out, no_pd = say("findings.no_hold_out"), say("findings.card_has_no_pd")
    if not is_a_card:
        no_pd = joined([say("findings.score_has_no_pd"), say("findings.how_to_give_pds")])
    has_only_baseline = samples == [validation.baseline_sample]

    if has_only_baseline:
        yield not_tested("gini_drop", no_hold_out)
    for name in ("calibration", "calibration_slope", "grade_calibration"):
        if not scorer.has_pd:
            yield not_tested(name, no_pd)
        elif samples == [validation.fitted_on]:
            yield not_tested(name, no_hold_out)
    if has_only_baseline:
        yield not_tested("score_psi", no_hold_out)
    if has_only_baseline and is_a_card and not review:
        yield not_tested("variable_psi", no_hold_out)
    if not variables and (validation.periods.empty or validation.periods["period"].nunique() < 2):
        yield not_tested("period_psi", say("findings.no_periods"))
    if OUT_OF_TIME not in samples:
        message = say("findings.no_out_of_time") if is_a_card else say("findings.no_out_of_time_for_score")
        yield not_tested("out_of_time", message)
    if is_a_card and not variables:
        yield not_tested("variable_checks", say("findings.no_variable_checks"))
    elif is_a_card:
        unchecked = [name for name in scorer.columns if name not in variables]
        yield from (not_tested("variable_checks", say("findings.no_variable_checks"), name) for name in unchecked)
    if is_a_card and validation.baseline_sample is None:
        yield not_tested("sample_overlap", say("findings.overlap_unknown"))


@check()
def lacking_in_monitoring(periods: Sequence[Comparison]) -> Iterator[Finding]:
    all_rows = periods[0]
    if not all_rows.has_outcomes:
        yield not_tested("gini_drop", say("findings.no_outcomes"))
    if not all_rows.has_pds:
        lacking = say("findings.card_has_no_pd") if all_rows.has_outcomes else say("findings.no_outcomes")
        yield from (not_tested(name, lacking) for name in ("calibration", "calibration_slope", "grade_calibration"))
    if len(periods) == 1:
        yield not_tested("period_psi", say("findings.no_periods"))
