"""The checks that only the review of a shortlist has the figures for."""

import math
from collections.abc import Iterator, Sequence

import pandas as pd

from scorecard_kit.checks.check import check, judged, sample_name
from scorecard_kit.checks.evidence import ShortlistFigures
from scorecard_kit.checks.policy import Policy
from scorecard_kit.core.findings import FAIL, PASS, WARN, Finding, not_tested
from scorecard_kit.core.tables import rows_by_name
from scorecard_kit.core.wording import joined, say
from scorecard_kit.data.samples import Samples
from scorecard_kit.model.fitting import Model
from scorecard_kit.validation.discrimination import drop_p_value


@check()
def power(review: ShortlistFigures, policy: Policy) -> Iterator[Finding]:
    least = policy["power"]["min_iv"]
    for name, figures in rows_by_name(review.power).items():
        iv, out_of_fold = figures["iv"], figures["iv_out_of_fold"]
        if out_of_fold < least:
            yield Finding("power", name, out_of_fold, least, WARN, say("review.weak", iv=iv, out_of_fold=out_of_fold))
        else:
            yield Finding("power", name, out_of_fold, least, PASS, say("review.iv", iv=iv, out_of_fold=out_of_fold))


@check()
def noise(review: ShortlistFigures, policy: Policy) -> Iterator[Finding]:
    limits = policy["power"]
    for name, figures in rows_by_name(review.power).items():
        p_value, ivs = figures["noise_p_value"], {"iv": figures["iv"], "noise_iv": figures["noise_iv"]}
        threshold, status = judged(p_value, limits["noise_warn"], limits["noise_fail"])
        message = say("review.above_noise", **ivs) if status == PASS else say("review.could_be_noise", **ivs)
        if status == FAIL and figures.get("joint_p_value", 1.0) <= policy["model"]["max_p_value"]:
            status, message = WARN, joined([message, say("review.adds_beside_others")])
        yield Finding("noise", name, p_value, threshold, status, message)


@check()
def hold_out_power(review: ShortlistFigures, samples: Samples, policy: Policy) -> Iterator[Finding]:
    least = policy["power"]["min_hold_out_share"]
    for name, figures in rows_by_name(review.power).items():
        if not samples.hold_outs:
            yield not_tested("hold_out_power", say("findings.no_hold_out"), name)
        for hold_out in samples.hold_outs:
            before = {"gini": figures["gini"], "gini_error": figures["gini_error_development"]}
            after = {"gini": figures[f"gini_{hold_out}"], "gini_error": figures[f"gini_error_{hold_out}"]}
            share_kept = after["gini"] / before["gini"] if before["gini"] else 1.0
            is_lost = share_kept < least and drop_p_value(before, after) < policy["significance"]
            message = say("review.gini_goes", before=before["gini"], after=after["gini"], sample=sample_name(hold_out))
            if share_kept < least and not is_lost:
                message = joined([message, say("review.could_be_chance")])
            yield Finding("hold_out_power", name, share_kept, least, WARN if is_lost else PASS, message)


@check()
def set_aside(
    review: ShortlistFigures, profile: pd.DataFrame, joint_variables: Sequence[str], model: Model | None = None
) -> Iterator[Finding]:
    for name in review.listed:
        if reason := profile["unusable"][name]:
            yield Finding("usable", name, math.nan, math.nan, FAIL, reason)
        if name not in joint_variables:
            yield not_tested("joint_checks", say("review.set_aside"), name)
    if model is None:
        yield not_tested("joint_checks", say("review.no_model"))


@check()
def chosen_again(review: ShortlistFigures, joint_variables: Sequence[str], policy: Policy) -> Iterator[Finding]:
    least = policy["selection"]["min_frequency"]
    for name in joint_variables:
        if review.frequency.empty:
            yield not_tested("chosen_again", say("review.no_resamples"), name)
        else:
            frequency = review.frequency[name]
            message = say("review.chosen_again", frequency=frequency, votes=review.votes[name], voters=review.voters)
            yield Finding("chosen_again", name, frequency, least, PASS if frequency >= least else WARN, message)


@check()
def contribution(review: ShortlistFigures, model: Model, policy: Policy) -> Iterator[Finding]:
    limit = policy["model"]["max_p_value"]
    for name, reason in model.left_out.items():
        yield Finding("contribution", name, 1, limit, FAIL, reason)
    for name, figures in rows_by_name(review.gains).items():
        gain, p_value = figures["gini_gain"], figures["p_value"]
        change = {"direction": say("review.falls") if gain >= 0 else say("review.rises"), "size": abs(gain)}
        if p_value > limit:
            yield Finding("contribution", name, p_value, limit, WARN, say("review.adds_little", **change, p=p_value))
        else:
            yield Finding("contribution", name, p_value, limit, PASS, say("review.without_it", **change))


@check()
def left_out(review: ShortlistFigures, model: Model, policy: Policy) -> Iterator[Finding]:
    least, tried, others = policy["selection"]["min_gain"], review.others_tried, review.left_out
    if not tried:
        yield not_tested("left_out", say("review.no_other_candidates"))
        return
    # The level allows for the number of candidates, so that noise is seldom recommended.
    missed = others[(others["gini_gain"] >= least) & (others["p_value"] * tried <= policy["model"]["max_p_value"])]
    for name, figures in rows_by_name(missed).items():
        message = say("review.would_add", gain=figures["gini_gain"], p_value=figures["p_value"])
        yield Finding("left_out", name, figures["gini_gain"], least, WARN, message)
    if missed.empty:
        yield Finding("left_out", "", others["gini_gain"].max(), least, PASS, say("review.none_would_add", count=tried))


@check()
def challenger(review: ShortlistFigures, samples: Samples, policy: Policy) -> Iterator[Finding]:
    if not samples.hold_outs:
        yield not_tested("challenger", say("findings.no_hold_out"))
    elif review.challenge.empty:
        yield not_tested("challenger", say("review.no_challenger"))
    least = policy["selection"]["min_gain"]
    for hold_out, test in rows_by_name(review.challenge).items():
        is_better = test["difference"] >= least and test["p_value"] < policy["model"]["max_p_value"]
        message = say(
            "review.challenger",
            sample=sample_name(hold_out),
            gini=test["gini"],
            other_gini=test["other_gini"],
            p_value=test["p_value"],
        )
        yield Finding("challenger", "", test["difference"], least, WARN if is_better else PASS, message)
