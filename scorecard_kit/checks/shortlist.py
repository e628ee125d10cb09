"""The checks that only the review of a shortlist has the figures for."""

import math
from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd
from scipy.special import bdtr, ndtr, ndtri

from scorecard_kit.binning.binning import Binning
from scorecard_kit.checks.chance import judged_beyond_chance
from scorecard_kit.checks.check import check, sample_name
from scorecard_kit.checks.evidence import ShortlistFigures
from scorecard_kit.checks.policy import Policy
from scorecard_kit.checks.strength import iv_by_chance
from scorecard_kit.core.findings import FAIL, INCONCLUSIVE, PASS, WARN, Finding, Status, not_tested
from scorecard_kit.core.tables import Figures, rows_by_name
from scorecard_kit.core.wording import joined, say
from scorecard_kit.data.sample import Sample
from scorecard_kit.data.samples import DEVELOPMENT, Samples
from scorecard_kit.model.fitting import Model
from scorecard_kit.validation.discrimination import drop_p_value

_GAIN_WORTH_KEEPING = 0.01  # of Gini
_UNLIKELY_IF_USEFUL = 0.1  # lenient, since it is the chance for a variable that is only just useful


def needs_the_others(review: ShortlistFigures, name: str, policy: Policy) -> str:
    """A sentence, if a variable that fails on its own is worth much beside the others. Then it is not to be dropped."""
    figures, level = rows_by_name(review.power)[name], policy["significance"] / len(review.power)
    if figures["company_gain"] >= _GAIN_WORTH_KEEPING and figures["company_p_value"] < level:
        return say("review.needs_the_others", gain=figures["company_gain"])
    return ""


def _chance_of_so_little(p_value: float, iv: float, sample: Sample) -> float:
    """The chance that a variable which truly has this IV shows no more evidence than this two-sided p-value."""
    return float(ndtr(-ndtri(p_value / 2) - math.sqrt(max(iv, 0) / iv_by_chance(sample))))


def _chance_if_useful(figures: Figures, sample: Sample, policy: Policy) -> float:
    """Small where a variable is shown to be below the least IV, and large where it is merely unproven."""
    evidence = min(figures["noise_p_value"], figures["raw_p_value"])
    return _chance_of_so_little(evidence, policy["power"]["min_iv"], sample)


def _chance_if_it_adds(figures: Figures, sample: Sample, policy: Policy) -> float:
    """The same beside the others, where it should add the part of its IV that they do not explain."""
    if math.isnan(figures.get("joint_p_value", math.nan)):
        return _chance_if_useful(figures, sample, policy)
    own_iv = max(policy["power"]["min_iv"], figures["iv_out_of_fold"] / figures["vif"])
    return _chance_of_so_little(figures["joint_p_value"], own_iv, sample)


def _judged_below(value: float, least: float, p_value: float, level: float) -> Status:
    """The one rule, for a figure where smaller is worse and that never fails."""
    return judged_beyond_chance(-value, -least, math.inf, p_value, level)[1]


def _with_doubt(message: str, status: Status) -> str:
    return joined([message, say("review.could_be_chance")]) if status == INCONCLUSIVE else message


@check()
def power(review: ShortlistFigures, development: Sample, policy: Policy) -> Iterator[Finding]:
    least = policy["power"]["min_iv"]
    for name, figures in rows_by_name(review.power).items():
        ivs = {"iv": figures["iv"], "out_of_fold": figures["iv_out_of_fold"]}
        p_value, level = _chance_if_useful(figures, development, policy), policy["significance"] / len(review.power)
        status = _judged_below(ivs["out_of_fold"], least, p_value, level)
        message = say("review.iv", **ivs) if status == PASS else say("review.weak", **ivs)
        yield Finding("power", name, ivs["out_of_fold"], least, status, _with_doubt(message, status), DEVELOPMENT)


def _noise_status(figures: Figures, sample: Sample, policy: Policy) -> Status:
    """To fail, it is not enough that a variable is unproven: a useful one would have had to show more."""
    limits, p_value = policy["power"], figures["noise_p_value"]
    if p_value <= limits["noise_warn"]:
        return PASS
    if_useful = _chance_if_useful(figures, sample, policy)
    if p_value > limits["noise_fail"] and if_useful < policy["significance"]:
        return FAIL
    return WARN if if_useful < _UNLIKELY_IF_USEFUL else INCONCLUSIVE


@check()
def noise(review: ShortlistFigures, development: Sample, policy: Policy) -> Iterator[Finding]:
    for name, figures in rows_by_name(review.power).items():
        status, ivs = _noise_status(figures, development, policy), {key: figures[key] for key in ("iv", "noise_iv")}
        message = say("review.above_noise", **ivs) if status == PASS else say("review.could_be_noise", **ivs)
        if status != PASS and (in_company := needs_the_others(review, name, policy)):
            status, message = WARN if status == FAIL else status, joined([message, in_company])
        elif status == FAIL and figures.get("joint_p_value", 1.0) <= policy["model"]["max_p_value"]:
            status, message = WARN, joined([message, say("review.adds_beside_others")])
        elif status == INCONCLUSIVE:
            message = joined([message, say("review.too_few_to_tell")])
        threshold = policy["power"]["noise_fail"] if status == FAIL else policy["power"]["noise_warn"]
        yield Finding("noise", name, figures["noise_p_value"], threshold, status, message, DEVELOPMENT)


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
            level = policy["significance"] / (len(review.power) * len(samples.hold_outs))
            # Bins flatter the rows that they were made on, so a loss is tested against the Gini out of fold.
            honest = before | {"gini": float(np.fmin(figures["gini"], figures["gini_out_of_fold"]))}
            status = _judged_below(share_kept, least, drop_p_value(honest, after), level)
            message = say("review.gini_goes", before=before["gini"], after=after["gini"], sample=sample_name(hold_out))
            yield Finding("hold_out_power", name, share_kept, least, status, _with_doubt(message, status), hold_out)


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
def chosen_again(
    review: ShortlistFigures, development: Sample, joint_variables: Sequence[str], policy: Policy
) -> Iterator[Finding]:
    least, power_of = policy["selection"]["min_frequency"], rows_by_name(review.power)
    for name in joint_variables:
        if review.frequency.empty:
            yield not_tested("chosen_again", say("review.no_resamples"), name)
            continue
        frequency, level = review.frequency[name], policy["significance"] / len(joint_variables)
        if power_of[name].get("joint_p_value", 1.0) < level:
            # It is proven, so a rival takes its place, and only the resampling is in doubt.
            p_value = float(bdtr(round(frequency * review.resamples), review.resamples, min(least, 1.0)))
        else:
            p_value = _chance_if_it_adds(power_of[name], development, policy)
        status = _judged_below(frequency, least, p_value, level)
        message = say("review.chosen_again", frequency=frequency, votes=review.votes[name], voters=review.voters)
        yield Finding("chosen_again", name, frequency, least, status, _with_doubt(message, status), DEVELOPMENT)


@check()
def contribution(
    review: ShortlistFigures, development: Sample, binning: Binning, model: Model, policy: Policy
) -> Iterator[Finding]:
    limit, power_of = policy["model"]["max_p_value"], rows_by_name(review.power)
    for name, reason in model.left_out.items():
        status: Status = FAIL
        if in_company := needs_the_others(review, name, policy):
            status, reason = WARN, joined([reason, in_company])
        elif binning[name].sets_own_points.sum() < 2 and _noise_status(power_of[name], development, policy) != FAIL:
            status, reason = INCONCLUSIVE, joined([reason, say("review.too_few_to_tell")])
        yield Finding("contribution", name, 1, limit, status, reason, DEVELOPMENT)
    for name, figures in rows_by_name(review.gains).items():
        gain, p_value = figures["gini_gain"], figures["p_value"]
        if_it_adds = _chance_if_it_adds(power_of[name], development, policy)
        _, status = judged_beyond_chance(
            p_value, limit, math.inf, if_it_adds, policy["significance"] / len(review.gains)
        )
        change = {"direction": say("review.falls") if gain >= 0 else say("review.rises"), "size": abs(gain)}
        message = (
            say("review.without_it", **change) if status == PASS else say("review.adds_little", **change, p=p_value)
        )
        yield Finding("contribution", name, p_value, limit, status, _with_doubt(message, status), DEVELOPMENT)


@check()
def left_out(review: ShortlistFigures, model: Model, policy: Policy) -> Iterator[Finding]:
    least, tried, others = policy["selection"]["min_gain"], review.others_tried, review.left_out
    if not tried:
        yield not_tested("left_out", say("review.no_other_candidates"))
        return
    # The level allows for the number of candidates, so that noise is seldom recommended. Only one sign counts.
    missed = others[(others["gini_gain"] >= least) & (others["p_value"] / 2 < policy["significance"] / tried)]
    for name, figures in rows_by_name(missed).items():
        message = say("review.would_add", gain=figures["gini_gain"], p_value=figures["p_value"])
        yield Finding("left_out", name, figures["gini_gain"], least, WARN, message, DEVELOPMENT)
    if not missed.empty:
        return
    best = others["gini_gain"].max()
    if best >= least:
        message = joined([say("review.may_add", count=tried, gain=best), say("review.could_be_chance")])
        yield Finding("left_out", "", best, least, INCONCLUSIVE, message, DEVELOPMENT)
    else:
        yield Finding("left_out", "", best, least, PASS, say("review.none_would_add", count=tried), DEVELOPMENT)


@check()
def challenger(review: ShortlistFigures, samples: Samples, policy: Policy) -> Iterator[Finding]:
    if not samples.hold_outs:
        yield not_tested("challenger", say("findings.no_hold_out"))
    elif review.challenge.empty:
        yield not_tested("challenger", say("review.no_challenger"))
    least = policy["selection"]["min_gain"]
    for hold_out, test in rows_by_name(review.challenge).items():
        level = policy["significance"] / len(review.challenge)
        _, status = judged_beyond_chance(test["difference"], least, math.inf, test["p_value"] / 2, level)
        message = say(
            "review.challenger",
            sample=sample_name(hold_out),
            gini=test["gini"],
            other_gini=test["other_gini"],
            p_value=test["p_value"],
        )
        yield Finding("challenger", "", test["difference"], least, status, _with_doubt(message, status), hold_out)
