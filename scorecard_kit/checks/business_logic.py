"""Does a variable make sense, and is it fair to use? A large sample is checked on its draw."""

import math
from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations

import numpy as np
import pandas as pd
from scipy.special import chdtrc, ndtr

from scorecard_kit.binning.binning import Binning, counted_on_known
from scorecard_kit.binning.fine_classes import plain_bins
from scorecard_kit.binning.fitting import ExpectedTrend
from scorecard_kit.binning.solving import SOLVERS
from scorecard_kit.binning.variable import BinnedVariable
from scorecard_kit.checks.chance import judged_beyond_chance
from scorecard_kit.checks.check import check
from scorecard_kit.checks.column_names import protected_trait_in
from scorecard_kit.checks.evidence import ShortlistFigures
from scorecard_kit.checks.policy import Policy
from scorecard_kit.checks.strength import iv_by_chance
from scorecard_kit.core.bins import Bins
from scorecard_kit.core.counts import Counts, information_values
from scorecard_kit.core.findings import FAIL, INCONCLUSIVE, PASS, WARN, Finding, Status, not_tested
from scorecard_kit.core.named_bins import named_bins
from scorecard_kit.core.tables import rows_by_name
from scorecard_kit.core.wording import Text, joined, say
from scorecard_kit.data.sample import Sample
from scorecard_kit.data.samples import DEVELOPMENT, Samples
from scorecard_kit.selection import business_rules
from scorecard_kit.validation.measurements import Measurements
from scorecard_kit.validation.scorer import CardScorer

_TURNS = ("peak", "valley")


def trend_name(trend: str) -> Text:
    names = {
        "ascending": say("findings.ascending"),
        "descending": say("findings.descending"),
        "peak": say("findings.peak"),
        "valley": say("findings.valley"),
        "none": say("findings.irregular"),
    }
    return names[trend]


@check(all_passed=say("findings.no_direction_contradicted"))
def direction(
    development: Sample,
    binning: Binning,
    joint_variables: Sequence[str],
    policy: Policy,
    expected: Mapping[str, ExpectedTrend] | None = None,
) -> Iterator[Finding]:
    run = business_rules(development.drawn(), variables=joint_variables, expected=expected or {})
    tests = rows_by_name(run.table)
    level = policy["significance"] / max(int(run.table["statistic"].notna().sum()), 1)
    for name in joint_variables:
        wanted, test, trend = run.settings["expected"].get(name), tests[name], binning[name].trend
        if wanted is None:
            yield not_tested("direction", say("findings.no_direction"), name, DEVELOPMENT)
            continue
        if math.isnan(test["statistic"]):
            yield not_tested("direction", test["reason"], name, DEVELOPMENT)
            continue
        against = test["statistic"] if wanted == "descending" else -test["statistic"]
        _, status = judged_beyond_chance(against, 0, 0, test["p_value"] / 2, level)
        if status in (WARN, FAIL):
            message = test["reason"]
        elif trend not in (wanted, "flat", "categorical") and (status == PASS or trend in _TURNS):
            status, message = WARN, say("findings.other_trend", trend=trend_name(trend), expected=trend_name(wanted))
        elif status == INCONCLUSIVE:
            leans = say("variables.leans_the_other_way", expected=trend_name(wanted))
            message = joined([leans, say("variables.within_chance")])
        else:
            message = say("findings.direction_holds", expected=trend_name(wanted))
        yield Finding("direction", name, test["statistic"], 0, status, message, DEVELOPMENT)


@check(all_passed=say("variables.no_turns"))
def turning_trend(
    development: Sample,
    binning: Binning,
    joint_variables: Sequence[str],
    policy: Policy,
    expected: Mapping[str, ExpectedTrend] | None = None,
) -> Iterator[Finding]:
    """A turn against a declared direction or trend is the finding of `direction` or of `trend`."""
    known, declared = counted_on_known(binning, development), development.candidates(list(expected or {}))
    numeric = [name for name in joint_variables if binning[name].bins.kind == "numeric" and name not in declared]
    for name in numeric:
        variable = binning[name]
        if variable.trend not in _TURNS or variable.constraints.trend not in ("auto", "none"):
            yield Finding("turning_trend", name, 0, 0, PASS, say("variables.no_turn"), DEVELOPMENT)
            continue
        filled = np.flatnonzero(variable.counts.rows[: variable.bins.regular])
        rates = variable.counts.bad_rate[filled]
        turn = filled[rates.argmax() if variable.trend == "peak" else rates.argmin()]
        # The search for bins takes a turn only if it is far beyond chance. Any other is held against both ends.
        status: Status = WARN
        if variable.solver not in SOLVERS or variable.constraints.trend != "auto":
            p_value = max(_p_value_of_gap(known[name], turn, end) for end in filled[[0, -1]]) / 2
            _, status = judged_beyond_chance(1, 0, math.inf, p_value, policy["significance"] / len(numeric))
        found = say("variables.turning_trend", shape=trend_name(variable.trend), bin=named_bins(variable.bins, [turn]))
        advice = say("variables.mend_the_turn") if status == WARN else say("variables.within_chance")
        yield Finding("turning_trend", name, 1, 0, status, joined([found, advice]), DEVELOPMENT)


@check(all_passed=say("variables.no_blank_rewarded"))
def blank_rewarded(
    development: Sample,
    binning: Binning,
    joint_variables: Sequence[str],
    validation: Measurements | None = None,
    review: ShortlistFigures | None = None,
) -> Iterator[Finding]:
    """Where a blank earns the most points, an applicant gains by not answering. The value is its lead in WoE."""
    known, scorer = counted_on_known(binning, development), validation.baseline.scorer if validation else None
    with_blanks = [name for name in joint_variables if _has_blanks_and_answers(binning[name])]
    for name in with_blanks:
        variable, blank = known[name], binning[name].bins.missing_bin
        points = binning[name].model_woe
        if isinstance(scorer, CardScorer) and not review:
            points = scorer.card.scaling.sign * np.array(scorer.card.characteristics[name].points)
        answers = np.flatnonzero(binning[name].counts.rows[: variable.bins.regular])
        best = answers[points[answers].argmax()]
        lead = float(variable.model_woe[blank] - variable.model_woe[best])
        if points[blank] <= points[best]:
            message = say("variables.blank_not_rewarded")
            yield Finding("blank_rewarded", name, min(lead, 0), 0, PASS, message, DEVELOPMENT)
            continue
        # The points are a fact about the card. A lead that could be chance makes them no better.
        rates = {"blank_rate": variable.counts.bad_rate[blank], "best_rate": variable.counts.bad_rate[best]}
        rewarded = say("variables.blank_rewarded", **rates, best=named_bins(variable.bins, [best]))
        yield Finding(
            "blank_rewarded", name, lead, 0, WARN, joined([rewarded, say("variables.mend_the_blank")]), DEVELOPMENT
        )


def _has_blanks_and_answers(variable: BinnedVariable) -> bool:
    bins, solid = variable.bins, variable.solid
    return bool(bins.missing_bin >= bins.regular and solid[bins.missing_bin] and solid[: bins.regular].any())


def p_value_of_broken_trend(variable: BinnedVariable) -> float:
    """The chance of such a move the wrong way. Where either way would do, the bad rate must both rise and fall."""
    pairs = list(combinations(np.flatnonzero(variable.counts.rows[: variable.bins.regular]).tolist(), 2))
    rise = fall = 1.0
    for earlier, later in pairs:
        p_value = _p_value_of_gap(variable, earlier, later) / 2 * len(pairs)
        if variable.counts.bad_rate[later] > variable.counts.bad_rate[earlier]:
            rise = min(rise, p_value)
        else:
            fall = min(fall, p_value)
    return {"ascending": fall, "descending": rise}.get(variable.constraints.trend, max(rise, fall))


def _p_value_of_gap(variable: BinnedVariable, first: int, second: int) -> float:
    """The two-sided test that two bins have one bad rate, on their effective rows."""
    pair: Counts = variable.counts[[first, second]]
    if not pair.rows.all() or pair.total.pure:
        return 1.0
    total = pair.total
    variance = total.bad_rate * (1 - total.bad_rate) * total.design_effect * (1 / pair.count).sum()
    gap = abs(pair.bad_rate[0] - pair.bad_rate[1])
    return float(2 * ndtr(-gap / math.sqrt(variance * variable.rows_per_customer)))


@check(all_passed=say("findings.none_rests_on_missing"))
def missing_dependence(
    development: Sample, binning: Binning, joint_variables: Sequence[str], policy: Policy
) -> Iterator[Finding]:
    limit, binning = policy["sense"]["max_missing_iv_share"], counted_on_known(binning, development)
    for name in joint_variables:
        variable = binning[name]
        counts, missing_bin = variable.counts, variable.bins.missing_bin
        share, p_value = 0.0, 1.0
        if missing_bin >= variable.bins.regular and counts.rows[missing_bin] and variable.iv > 0:
            missing_or_not = counts.regroup((np.arange(len(counts)) == missing_bin).astype(int), 2)
            iv = float(information_values(missing_or_not).sum())
            share, p_value = min(iv / variable.iv, 1.0), float(chdtrc(1, iv / iv_by_chance(development)))
        _, status = judged_beyond_chance(share, limit, math.inf, p_value, policy["significance"] / len(joint_variables))
        message = say("findings.iv_from_missing", share=share)
        if status != PASS:
            comment = say("findings.collection_matters") if status == WARN else say("variables.within_chance")
            message = joined([message, comment])
        yield Finding("missing_dependence", name, share, limit, status, message, DEVELOPMENT)


@check(all_passed=joined([say("findings.none_protected"), say("variables.proxies_only")]))
def protected_columns(
    samples: Samples, joint_variables: Sequence[str], policy: Policy, protected: Sequence[str] = ()
) -> Iterator[Finding]:
    if not protected:
        yield from (not_tested("protected", say("findings.no_protected"), name) for name in joint_variables)
        return
    limit, sample = policy["sense"]["proxy_correlation"], samples.development.drawn()
    rows = sample.in_memory()
    weight = sample.relative_weights(rows)
    group_bins = {column: _bins_of_protected(sample, column) for column in protected}
    groups = {column: bins.assign(rows.column(column)) for column, bins in group_bins.items()}
    for name in joint_variables:
        if name in protected:
            yield Finding("protected", name, 1, limit, FAIL, say("findings.is_protected"))
            continue
        if made_from := [column for column in sample.made_from(name) if column in protected]:
            yield Finding("protected", name, 1, limit, FAIL, say("findings.made_from_protected", column=made_from[0]))
            continue
        classes = plain_bins(sample, name).assign(rows.column(name))
        closeness = {}
        for column, group in groups.items():
            known = group < group_bins[column].regular
            closeness[column] = maximal_correlation(classes[known], group[known], weight[known])
        nearest = max(closeness, key=closeness.__getitem__)
        correlation = closeness[nearest]
        if correlation > limit:
            message = say("findings.close_proxy", column=nearest, correlation=correlation)
            yield Finding("protected", name, correlation, limit, WARN, message, DEVELOPMENT)
        else:
            found = say("findings.no_proxy", column=nearest, correlation=correlation)
            message = joined([found, say("variables.proxies_only")])
            yield Finding("protected", name, correlation, limit, PASS, message, DEVELOPMENT)


@check()
def protected_input(
    samples: Samples, validation: Measurements, policy: Policy, variables: Sequence[str] = ()
) -> Iterator[Finding]:
    """A column that the score reads and that has no other check, such as one that the sample ignores."""
    protected = {column.casefold() for sample in samples.values() for column in sample.roles.protected}
    checked = {column for name in variables for column in samples.first.sources_of(name)}
    for name in validation.baseline.scorer.columns:
        if name not in checked and name.casefold() in protected:
            yield Finding(
                "protected", name, 1, policy["sense"]["proxy_correlation"], FAIL, say("findings.is_protected")
            )


@check()
def protected_name(
    samples: Samples,
    validation: Measurements | None = None,
    variables: Sequence[str] = (),
    protected: Sequence[str] = (),
) -> Iterator[Finding]:
    """A variable in use that nobody declared protected, and whose name says that it may be."""
    declared = [*protected, *(column for sample in samples.values() for column in sample.roles.protected)]
    scored = validation.baseline.scorer.columns if validation else ()
    inputs = [column for name in variables for column in samples.first.sources_of(name)]
    for name in dict.fromkeys([*variables, *inputs, *scored]):
        if (word := protected_trait_in(name)) and name.casefold() not in map(str.casefold, declared):
            yield Finding("protected_name", name, math.nan, math.nan, WARN, say("variables.protected_name", word=word))


def _bins_of_protected(sample: Sample, column: str) -> Bins:
    """A protected column is often an ignored one, which the sample has not typed, so it gets a sample of its own."""
    rows = sample.in_memory()
    frame = pd.DataFrame({"protected": rows.column(column).array, "bad": rows.bad})
    alone = Sample(frame, "bad", bad=True, categorical=["protected"] if column in sample.roles.categorical else [])
    return plain_bins(alone, "protected", "numeric" if alone.kinds["protected"] == "numeric" else "categorical")


def maximal_correlation(first: np.ndarray, second: np.ndarray, weight: np.ndarray) -> float:
    """The largest correlation that any scoring of two sets of classes can reach."""
    if not len(first):
        return 0.0
    table = pd.Series(weight).groupby([first, second]).sum().unstack(fill_value=0).to_numpy()
    if min(table.shape) < 2:
        return 0.0
    standardised = table / np.sqrt(np.outer(table.sum(axis=1), table.sum(axis=0)))
    return float(np.linalg.svd(standardised, compute_uv=False)[1])
