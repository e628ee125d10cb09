"""Does the score rank well enough, and what could not be tested?"""

from collections.abc import Iterator, Sequence

from scorecard_kit.binning.binning import Binning
from scorecard_kit.checks.check import check, sample_name
from scorecard_kit.checks.evidence import Comparison, ShortlistFigures
from scorecard_kit.checks.policy import Policy
from scorecard_kit.checks.psi import psi_finding
from scorecard_kit.core.findings import FAIL, PASS, WARN, Finding, not_tested
from scorecard_kit.core.tables import rows_by_name, rows_of
from scorecard_kit.core.wording import joined, say
from scorecard_kit.data.samples import OUT_OF_TIME
from scorecard_kit.validation.measurements import Measurements
from scorecard_kit.validation.score_column import ScoreColumn
from scorecard_kit.validation.scorer import CardScorer


@check()
def gini(validation: Measurements, policy: Policy) -> Iterator[Finding]:
    least = policy["performance"]["min_gini"]
    for name, figures in rows_by_name(validation.performance).items():
        message = say("findings.gini", gini=figures["gini"], sample=sample_name(name))
        yield Finding("gini", "", figures["gini"], least, PASS if figures["gini"] >= least else FAIL, message)


@check()
def concentration(validation: Measurements, policy: Policy) -> Iterator[Finding]:
    index, most = validation.performance["herfindahl"].iloc[0], policy["performance"]["max_herfindahl"]
    message = say("findings.concentration", index=index, grades=1 / index)
    yield Finding("concentration", "", index, most, PASS if index <= most else WARN, message)


@check()
def existing_score(validation: Measurements, policy: Policy) -> Iterator[Finding]:
    """On the last sample, which is the furthest from development."""
    for name, test in rows_by_name(validation.existing.tail(1)).items():
        is_worse = test["difference"] < 0 and test["p_value"] < policy["significance"]
        message = say(
            "findings.against_existing",
            sample=sample_name(name),
            gini=test["gini"],
            other_gini=test["other_gini"],
            p_value=test["p_value"],
        )
        yield Finding("existing_score", "", test["difference"], 0, WARN if is_worse else PASS, message)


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
        yield Finding("unscored_rows", "", larger, most, PASS if larger <= most else WARN, message)


@check()
def score_too_good(score_column: ScoreColumn, validation: Measurements, policy: Policy) -> Iterator[Finding]:
    largest, limit = validation.performance["gini"].max(), policy["leakage"]["gini"]
    if largest >= limit:
        message = joined([say("findings.score_too_good", gini=largest), say("findings.confirm_known")])
        yield Finding("leakage", score_column.name, largest, limit, WARN, message)


@check()
def score_by_period(validation: Measurements, policy: Policy, binning: Binning | None = None) -> Iterator[Finding]:
    """Where there are no variables whose shifts between periods are checked. The periods share the level."""
    if binning is not None:
        return
    if validation.periods.empty or validation.periods["period"].nunique() < 2:
        yield not_tested("period_psi", say("findings.no_periods"))
        return
    level = policy["significance"] / len(validation.periods)
    period = max(rows_of(validation.periods), key=lambda row: (row["psi_p_value"] < level, row["psi"]))
    where = say("findings.in_period", period=period["period"])
    finding = psi_finding("period_psi", "", period["psi"], period["psi_p_value"] < level, where, policy)
    yield finding._replace(message=joined([say("findings.period_furthest"), finding.message]))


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
    for name in ("calibration", "grade_calibration"):
        if not scorer.has_pd:
            yield not_tested(name, no_pd)
        elif samples == [validation.fitted_on]:
            yield not_tested(name, no_hold_out)
    if has_only_baseline:
        yield not_tested("score_psi", no_hold_out)
    if has_only_baseline and is_a_card and not review:
        yield not_tested("variable_psi", no_hold_out)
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
        yield not_tested("calibration", lacking)
        yield not_tested("grade_calibration", lacking)
    if len(periods) == 1:
        yield not_tested("period_psi", say("findings.no_periods"))
