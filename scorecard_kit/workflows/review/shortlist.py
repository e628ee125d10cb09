"""The review's steps, in order."""

import math
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any

import numpy as np
import pandas as pd

from scorecard_kit import selection
from scorecard_kit.binning.binning import Binning
from scorecard_kit.binning.constraints import Constraints
from scorecard_kit.binning.fitting import expected_directions, fit_binning
from scorecard_kit.binning.variable import BY_HAND, BinnedVariable
from scorecard_kit.checks.each_variable import soundness_findings, too_good_findings
from scorecard_kit.checks.performance import performance_findings
from scorecard_kit.checks.policy import SAMPLE_NAMES, Policy, load_policy
from scorecard_kit.checks.samples import column_findings, overlap_table, repeat_finding, sample_findings
from scorecard_kit.checks.stability import drift_findings
from scorecard_kit.checks.variables import leakage_findings, leaks, model_findings
from scorecard_kit.core.errors import ScorecardError, check_number
from scorecard_kit.core.findings import FAIL, Finding, findings_table, not_tested
from scorecard_kit.core.names import as_list, match_names
from scorecard_kit.core.progress import progress
from scorecard_kit.core.scorecard import Scorecard
from scorecard_kit.core.storage import FilePath
from scorecard_kit.data.profile import profile_columns
from scorecard_kit.data.sample import Sample
from scorecard_kit.data.samples import Samples
from scorecard_kit.data.undeclared_weights import check_no_undeclared_weight
from scorecard_kit.io.name_lists import listed_names
from scorecard_kit.model.scaling import scale
from scorecard_kit.selection.stepwise_search import TooManyCandidatesError
from scorecard_kit.validation.validate import validate
from scorecard_kit.workflows.develop import develop
from scorecard_kit.workflows.funnel import NothingQualifiesError
from scorecard_kit.workflows.review.joint import (
    challenge_findings,
    challenge_table,
    contribution_findings,
    gains,
    left_out_findings,
    shortlist_model,
)
from scorecard_kit.workflows.review.power import noise_table, power_findings, power_table
from scorecard_kit.workflows.review.reselection import frequency_findings, selection_frequency
from scorecard_kit.workflows.review.verdicts import Review, verdict_table
from scorecard_kit.workflows.screen import USUAL_METHODS

_MOST_IN_STEPWISE = 50


def review_shortlist(
    sample: Sample,
    variables: Sequence[str] | FilePath,
    test: Sample | None = None,
    out_of_time: Sample | None = None,
    binning: Binning | Scorecard | None = None,
    *,
    expected: Mapping[str, str] | None = None,
    protected: Sequence[str] = (),
    policy: FilePath | Mapping[str, Any] | None = None,
    resamples: int = 30,
    shuffles: int = 199,
    solver: str = "optbinning",
    seed: int = 0,
) -> Review:
    """Challenge a modeller's list of variables, and give each one keep, review or drop.

    Args:
        sample: The development sample, with every candidate that the modeller could have chosen.
        variables: The shortlist, or a text or Excel file that lists it.
        binning: The modeller's bins, or their card. Variables that it lacks are binned here.
        expected: "ascending" or "descending" by variable: how the bad rate should move.
        protected: Columns that must not decide a loan, besides those that the sample declares.
        policy: A TOML file or a mapping that changes thresholds of templates/policy.toml.
        resamples: The bootstrap samples in which stepwise is run again.
        shuffles: The shuffled targets that each IV is held against.
    """
    samples, limits = Samples(sample, test, out_of_time), load_policy(policy)
    for each in samples.values():
        each.in_memory()  # the review resamples rows, so a streamed sample is refused before the work
    check_number("resamples", resamples, 0, whole=True)
    check_number("shuffles", shuffles, math.ceil(1 / max(limits["power"]["noise_warn"], 1e-4)) - 1, whole=True)
    check_number("seed", seed, 0, whole=True)
    listed = sample.candidates(listed_names(variables, sample.columns))
    if not listed:
        raise ScorecardError("The shortlist is empty. Name at least one variable.")
    protected = match_names([*sample.roles.protected, *as_list(protected)], sample.columns, "the sample (protected=)")
    expected = expected_directions(sample, expected)
    hold_outs = {label: each for label, each in samples.items() if label != "development"}

    profile = profile_columns(sample)
    check_no_undeclared_weight(sample, profile, listed)
    usable = list(profile.index[profile["unusable"] == ""])
    binning = _bins_for(sample, usable, binning, solver)
    names, leaking = [name for name in listed if name in usable], leaks(binning, usable, limits)
    findings = [
        Finding("usable", name, math.nan, math.nan, FAIL, profile.at[name, "unusable"])
        for name in listed
        if name not in usable
    ]
    findings += leakage_findings(binning, names, names, limits) if names else []
    too_good = {name: too_good_findings(sample, binning, name, limits) for name in usable}
    findings += [finding for name in names for finding in too_good[name]]
    # A leak would mask every other variable in a joint check, and is no candidate either.
    aside = {name for name in usable if name in leaking or any(finding.status == FAIL for finding in too_good[name])}
    joint = [name for name in names if name not in aside]
    others = [name for name in usable if name not in (*listed, *aside, *protected)]
    findings += [
        not_tested("joint_checks", "It was set aside before the joint checks.", name)
        for name in listed
        if name not in joint
    ]

    power = power_table(samples, binning, names, usable, seed).join(noise_table(sample, binning, names, shuffles, seed))
    findings += [finding for name in names for finding in binning.findings_on(name)]
    findings += soundness_findings(samples, binning, joint, expected, protected, limits)
    stability, drifts = _stability(samples, binning, joint, limits)
    clusters = selection.clustering(sample, binning, variables=joint).table
    power = power.join(clusters["cluster"])

    strongest = list(selection.information_value(sample, binning, variables=joint + others, seed=seed).table.index)
    pool = [name for place, name in enumerate(strongest) if place < _MOST_IN_STEPWISE or name in joint]
    selections = _selections(sample, binning, pool, len(strongest), seed)
    frequency = (
        selection_frequency(sample, binning, joint, strongest, resamples, seed)
        if joint and resamples
        else pd.Series(dtype=float)
    )
    findings += [*drifts, *frequency_findings(frequency, selection.compare(selections), joint, limits)]

    model = validation = challenger = None
    left_out, challenge = pd.DataFrame(columns=["gini_gain", "p_value"]), pd.DataFrame()
    if any(np.ptp(binning[name].woe) > 0 for name in joint):
        model = shortlist_model(sample, binning, [name for name in strongest if name in joint], seed)
        inside, left_out = gains(sample, binning, model, others, seed)
        power = power.join(inside.rename(columns={"p_value": "joint_p_value"})).join(
            model.coefficients.iloc[1:][["estimate", "vif"]]
        )
        card = scale(model)
        validation = validate(card, sample, test, out_of_time)
        findings += [*contribution_findings(model, inside, limits), *left_out_findings(left_out, len(others), limits)]
        findings += [
            finding for finding in model_findings(model, limits) if finding.check != "coefficient_significance"
        ]
        findings += [finding for finding in performance_findings(validation, limits) if finding.check != "variable_psi"]
        challenger = _challenger(
            sample, binning, [name for name in joint + others if name not in protected], limits, seed
        )
        challenge = challenge_table(card, challenger, hold_outs) if challenger else challenge
    else:
        findings.append(not_tested("joint_checks", "No variable is left for a model."))
    findings = [*power_findings(power, list(hold_outs), limits), *findings]
    lacking = "There is no hold-out sample." if not hold_outs else "There is no challenger to compare with."
    findings += list(challenge_findings(challenge, limits)) or [not_tested("challenger", lacking)]

    overlap = overlap_table(samples, usable)
    findings += [*sample_findings(sample, len(listed), overlap, limits), repeat_finding(sample, usable, limits)]
    findings += [f for f in column_findings(sample, profile) if f.variable in listed or f.check == "repeated_customers"]
    table = findings_table(findings)
    return Review(
        verdicts=verdict_table(listed, table),
        findings=table,
        power=power.drop(columns=power.filter(like="gini_error").columns),
        correlation=selection.correlation_filter(sample, binning, variables=joint, seed=seed).details["correlation"],
        stability=stability,
        selections=selections,
        frequency=frequency,
        left_out=left_out,
        challenge=challenge,
        challenger=challenger,
        model=model,
        validation=validation,
        binning=binning,
        samples=samples,
        profile=profile,
        overlap=overlap,
        settings={
            "variables": listed,
            "expected": expected,
            "protected": protected,
            "resamples": resamples,
            "shuffles": shuffles,
            "solver": solver,
            "seed": seed,
        },
        policy=limits,
    )


def _bins_for(sample: Sample, names: Sequence[str], given: Binning | Scorecard | None, solver: str) -> Binning:
    """The modeller's bins counted on this sample, and ours for the other candidates."""
    if isinstance(given, Scorecard):
        parts = given.characteristics
        given = Binning(
            {name: BinnedVariable(part.bins, part.counts, Constraints(), BY_HAND) for name, part in parts.items()}
        )
    if not isinstance(given, Binning | None):
        raise ScorecardError(f"binning= must be a Binning or a Scorecard, not {type(given).__name__}. Load it first.")
    theirs = Binning({name: given[name] for name in names if given is not None and name in given}).recount(sample)
    ours = fit_binning(sample, variables=[name for name in names if name not in theirs], solver=solver)
    log = given.override_log if given is not None else ()
    return Binning({name: (theirs if name in theirs else ours)[name] for name in names}, override_log=log)


def _stability(
    samples: Mapping[str, Sample], binning: Binning, names: Sequence[str], policy: Policy
) -> tuple[pd.DataFrame, list[Finding]]:
    sample, columns = samples["development"], {}
    findings: list[Finding] = []
    for label, other in list(samples.items())[1:]:
        run = selection.stability(sample, binning, variables=names, other=other)
        findings += drift_findings("variable_psi", run, f"on the {SAMPLE_NAMES[label]} sample", policy)
        columns[label] = run.table["statistic"]
    if not columns:
        findings += [not_tested("variable_psi", "There is no hold-out sample.", name) for name in names]
    by_period = selection.stability(sample, binning, variables=names).details["psi"]
    return pd.DataFrame(columns, pd.Index(names, name="variable", dtype=object)).join(by_period), findings


def _selections(
    sample: Sample, binning: Binning, names: Sequence[str], tried: int, seed: int
) -> dict[str, selection.Selection]:
    runs = {}
    for method in progress([*USUAL_METHODS, "bayesian_logistic"], "Selecting", "method"):
        options = {"candidates_tried": max(tried, 1)} if method in ("forward", "backward", "bidirectional") else {}
        with suppress(TooManyCandidatesError):  # backward then has no vote
            runs[method] = selection.METHODS[method](sample, binning, variables=names, seed=seed, **options)
    return runs


def _challenger(sample: Sample, binning: Binning, names: Sequence[str], policy: Policy, seed: int) -> Scorecard | None:
    try:
        return develop(sample, binning=binning, variables=names, policy=policy, seed=seed).scorecard
    except NothingQualifiesError:
        return None
