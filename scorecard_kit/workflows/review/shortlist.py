"""The review's steps, in order."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd

from scorecard_kit import selection
from scorecard_kit.binning.binning import Binning
from scorecard_kit.binning.fitting import ExpectedTrend, expected_directions, fit_binning
from scorecard_kit.binning.solving import Solver
from scorecard_kit.checks.columns import with_cautions_only_on
from scorecard_kit.checks.evidence import Evidence, ShortlistFigures
from scorecard_kit.checks.leakage import disguise_finding, giveaway_finding
from scorecard_kit.checks.leaking_inputs import made_from_leaks
from scorecard_kit.checks.overlap import overlap_table
from scorecard_kit.checks.policy import Policy, load_policy
from scorecard_kit.checks.run import run_checks
from scorecard_kit.checks.strength import leaks
from scorecard_kit.core.errors import ScorecardError, check_number
from scorecard_kit.core.findings import FAIL
from scorecard_kit.core.names import as_list, match_names
from scorecard_kit.core.scorecard import Scorecard
from scorecard_kit.core.storage import FilePath
from scorecard_kit.core.threads import one_blas_thread
from scorecard_kit.data.profile import profile_columns
from scorecard_kit.data.sample import Sample, check_sample
from scorecard_kit.data.samples import Samples
from scorecard_kit.data.undeclared_weights import check_no_undeclared_weight
from scorecard_kit.io.name_lists import listed_names
from scorecard_kit.model.fitting import Model
from scorecard_kit.selection.agreement import voters
from scorecard_kit.workflows.measuring import without_inferred_outcomes
from scorecard_kit.workflows.review.in_company import company_table
from scorecard_kit.workflows.review.joint import ChallengerPool, joint_figures
from scorecard_kit.workflows.review.noise import noise_table
from scorecard_kit.workflows.review.power import power_table, raw_p_values
from scorecard_kit.workflows.review.reselection import selection_frequency, usual_selections
from scorecard_kit.workflows.review.result import Review
from scorecard_kit.workflows.review.verdicts import verdict_table
from scorecard_kit.workflows.validate import bins_of_card

_ONLY_FOR_CHECKS = ("raw_p_value", "company_gain", "company_p_value")


@one_blas_thread()
def review_shortlist(
    sample: Sample,
    variables: Sequence[str] | FilePath,
    test: Sample | None = None,
    out_of_time: Sample | None = None,
    binning: Binning | Scorecard | None = None,
    *,
    expected: Mapping[str, ExpectedTrend] | None = None,
    protected: Sequence[str] = (),
    policy: FilePath | Mapping[str, Any] | None = None,
    resamples: int = 30,
    shuffles: int = 199,
    solver: Solver = "optbinning",
    seed: int = 0,
) -> Review:
    """Challenge a modeller's list of variables, and give each one keep, review or drop.

    Args:
        sample: The development sample, with every candidate that the modeller could have chosen. After reject
            inference, only its known outcomes are used.
        variables: The shortlist, or a text or Excel file that lists it.
        binning: The modeller's bins, or their card. Variables that it lacks are binned here.
        expected: "ascending" or "descending" by variable: how the bad rate should move.
        protected: Columns that must not decide a loan, besides those that the sample declares.
        policy: A TOML file or a mapping that changes thresholds of templates/policy.toml.
        resamples: The bootstrap samples in which stepwise is run again.
        shuffles: The shuffled targets that each IV is held against.
        solver: For the listed variables that are binned here, and the challenger's. The exact solver bins the rest.
        seed: For the folds and draws.

    Examples:
        >>> dev, test = sk.simulated_sample(1500).split()
        >>> review = sk.review_shortlist(dev, ["utilisation", "currency"], test, resamples=0, solver="exact")
        >>> review.verdicts.at["currency", "verdict"]
        'drop'
    """
    check_sample(sample)
    samples = without_inferred_outcomes(Samples(sample, test, out_of_time).with_derived(sample.derivations))
    thresholds = load_policy(policy)
    sample = samples.development
    for each in samples.values():
        each.in_memory()  # the review resamples rows, so a streamed sample is refused before the work
    check_number("resamples", resamples, 0, whole=True)
    check_number("shuffles", shuffles, math.ceil(1 / max(thresholds["power"]["noise_warn"], 1e-4)) - 1, whole=True)
    check_number("seed", seed, 0, whole=True)
    listed = sample.candidates(listed_names(variables, sample.columns))
    if not listed:
        raise ScorecardError("The shortlist is empty. Name at least one variable.")
    protected = match_names([*sample.roles.protected, *as_list(protected)], sample.columns, "the sample (protected=)")
    barred = {name for name in sample.variables if {name, *sample.made_from(name)} & set(protected)}
    expected = expected_directions(sample, expected)

    profile = profile_columns(sample)
    check_no_undeclared_weight(sample, profile, listed)
    candidates = list(profile.index[profile["unusable"] == ""])
    given = _given_bins(binning)
    binning = _bins_for(sample, candidates, listed, given, solver)
    usable = [name for name in listed if name in candidates]
    # A leak would mask every other variable in a joint check, and is no candidate either.
    leaking = _leaks_of_any_kind(sample, binning, candidates, thresholds)
    joint = [name for name in usable if name not in leaking]
    others = [name for name in candidates if name not in (*listed, *leaking, *barred)]

    strongest = list(selection.information_value(sample, binning, variables=joint + others, seed=seed).table.index)
    selections = usual_selections(sample, binning, joint, strongest, seed)
    screened = [name for name in others if name not in given]
    for_challenger = ChallengerPool([name for name in joint + others if name not in barred], screened, solver)
    together = joint_figures(
        samples, binning, [name for name in strongest if name in joint], others, for_challenger, thresholds, seed
    )
    power = power_table(samples, binning, usable, candidates, seed)
    power = power.join(noise_table(sample, binning, usable, shuffles, seed))
    power = power.join(selection.clustering(sample, binning, variables=joint).table["cluster"])
    if together.model:
        power = power.join(together.gains.rename(columns={"p_value": "joint_p_value"}))
        power = power.join(together.model.coefficients.iloc[1:][["estimate", "vif"]])
    in_doubt = _in_doubt_alone(power.loc[joint], together.model, thresholds)
    power = power.join(raw_p_values(sample, usable)).join(company_table(sample, binning, in_doubt, joint, seed))
    figures = ShortlistFigures(
        listed=listed,
        power=power,
        hold_out_drift={
            name: selection.stability(sample, binning, variables=joint, other=hold_out)
            for name, hold_out in samples.hold_outs.items()
        },
        frequency=selection_frequency(sample, binning, joint, strongest, resamples, seed),
        votes=selection.compare(selections)["votes"],
        voters=len(voters(selections)),
        resamples=resamples,
        gains=together.gains,
        left_out=together.left_out,
        others_tried=len(others),
        challenge=together.challenge,
    )

    overlap = overlap_table(samples, candidates)
    evidence = Evidence(
        thresholds,
        samples=samples,
        known=samples,
        development=sample,
        overlap=overlap,
        profile=with_cautions_only_on(profile, listed),
        candidates=candidates,
        variables=usable,
        joint_variables=joint,
        binning=binning,
        expected=expected,
        protected=protected,
        model=together.model,
        validation=together.validation,
        review=figures,
        by_period=together.validation.periods if together.validation else pd.DataFrame(),
    )
    findings = run_checks(evidence)
    return Review(
        verdicts=verdict_table(listed, findings),
        findings=findings,
        power=power.drop(columns=[*_ONLY_FOR_CHECKS, *(f"gini_error_{name}" for name in samples)]),
        correlation=selection.correlation_filter(sample, binning, variables=joint, seed=seed).details["correlation"],
        stability=_psi_table(sample, binning, joint, figures.hold_out_drift),
        selections=selections,
        frequency=figures.frequency,
        left_out=together.left_out,
        challenge=together.challenge,
        challenger=together.challenger,
        model=together.model,
        validation=together.validation,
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
        policy=thresholds,
    )


def _given_bins(given: Binning | Scorecard | None) -> Binning:
    if given is None:
        return Binning({})
    if isinstance(given, Scorecard):
        return bins_of_card(given)
    if not isinstance(given, Binning):
        raise ScorecardError(f"binning= must be a Binning or a Scorecard, not {type(given).__name__}. Load it first.")
    return given


def _bins_for(sample: Sample, names: Sequence[str], listed: Sequence[str], given: Binning, solver: Solver) -> Binning:
    """The modeller's bins counted on this sample, and ours for the other candidates.

    `solver` bins those that are listed. The exact solver screens the rest, as it does in `develop`.
    """
    theirs = Binning({name: given[name] for name in names if name in given}).recount(sample)
    new = [name for name in names if name not in theirs]
    screened = fit_binning(sample, variables=new, solver="exact")
    solved = fit_binning(sample, variables=[name for name in new if name in listed], solver=solver)
    all_binned = {**screened.binned, **solved.binned, **theirs.binned}
    binned = {name: all_binned[name] for name in names}
    return Binning(binned, override_log=given.override_log)


def _leaks_of_any_kind(sample: Sample, binning: Binning, names: Sequence[str], policy: Policy) -> set[str]:
    leaking = {*leaks(binning, names, policy), *made_from_leaks(sample, names, policy)}
    for name in names:
        findings = giveaway_finding(binning[name], policy, sample), disguise_finding(sample.drawn(), name, policy)
        if any(finding.status == FAIL for finding in findings):
            leaking.add(name)
    return leaking


def _in_doubt_alone(power: pd.DataFrame, model: Model | None, policy: Policy) -> list[str]:
    """The variables that could be noise on their own, or whose WoE the model turns round."""
    in_doubt = power["noise_p_value"] > policy["power"]["noise_warn"]
    if model:
        in_doubt |= power["estimate"] >= 0
    return list(power.index[in_doubt])


def _psi_table(
    sample: Sample, binning: Binning, names: list[str], by_hold_out: Mapping[str, selection.Selection]
) -> pd.DataFrame:
    """A column for each hold-out, and then one for each period."""
    columns = {label: run.table["statistic"] for label, run in by_hold_out.items()}
    by_period = selection.stability(sample, binning, variables=names).details["psi"]
    return pd.DataFrame(columns, pd.Index(names, name="variable", dtype=object)).join(by_period)
