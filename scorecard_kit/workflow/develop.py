"""From a sample to a validated scorecard. It only makes public calls, so an analyst can take over at any step."""

import math
import warnings
from collections.abc import Iterator, Mapping
from typing import Any

from scorecard_kit import selection
from scorecard_kit.binning.binning import Binning, check_counted_on
from scorecard_kit.binning.fitting import fit_binning
from scorecard_kit.checks.each_variable import in_brief, soundness_findings, too_good_findings
from scorecard_kit.checks.performance import performance_findings
from scorecard_kit.checks.policy import load_policy
from scorecard_kit.checks.samples import column_findings, overlap_table, repeat_finding, sample_findings
from scorecard_kit.checks.variables import leakage_findings, leaks, model_findings
from scorecard_kit.core.errors import ScorecardError, ScorecardWarning, listing
from scorecard_kit.core.findings import WARN, Finding, findings_table
from scorecard_kit.core.names import match_names
from scorecard_kit.core.storage import FilePath
from scorecard_kit.data.profile import profile_columns
from scorecard_kit.data.sample import Sample, check_sample
from scorecard_kit.model.design import candidates
from scorecard_kit.model.fitting import fit_model
from scorecard_kit.model.scaling import scale
from scorecard_kit.reject_inference.augmented import known_against_inferred, known_outcomes
from scorecard_kit.selection.stepwise_search import SEPARATION
from scorecard_kit.validation.bands import score_bands
from scorecard_kit.validation.validate import validate
from scorecard_kit.workflow.chain import select
from scorecard_kit.workflow.development import Development
from scorecard_kit.workflow.funnel import Funnel
from scorecard_kit.workflow.settings import Settings


def develop(
    sample: Sample,
    test: Sample | None = None,
    out_of_time: Sample | None = None,
    *,
    binning: Binning | None = None,
    policy: FilePath | Mapping[str, Any] | None = None,
    **options: Any,
) -> Development:
    """Check the data, bin, screen, run stepwise three ways, fit, scale and validate.

    Args:
        sample: The development sample. It alone decides bins, variables and points.
        test, out_of_time: Hold-outs, which are only measured.
        binning: Bins fitted on `sample`, with any overrides, to use instead of new ones.
        policy: A TOML file or a mapping that changes thresholds of templates/policy.toml.
        options: Any of `Settings`, and the binning limits of `Constraints`.
    """
    settings, thresholds = Settings.from_options(options), load_policy(policy)
    samples = checked_samples(sample, test, out_of_time)
    funnel = Funnel(sample, sample.candidates(settings.forced))
    wanted = set(sample.candidates(settings.variables))
    funnel.drop(
        "declared", {name: "Not among the variables asked for." for name in sample.variables if name not in wanted}
    )

    funnel.drop("declared", dict.fromkeys(sample.protected, "A protected column."))
    selection.business_rules(sample, variables=[], expected=settings.expected)  # checks them before the work
    funnel.drop(
        "declared",
        dict.fromkeys(
            match_names(settings.existing_score, sample.columns, "the sample (existing_score=)"), "The existing score."
        ),
    )
    match_names(settings.segment, sample.columns, "the sample (segment=)")
    wording = {sample.candidates([name])[0]: text for name, text in settings.reasons.items()}
    profile = profile_columns(sample)
    funnel.drop("data checks", profile.loc[profile["unusable"] != "", "unusable"].to_dict())
    given, binning = binning, _bin(sample, binning, funnel, settings)
    screened = list(funnel.remaining)
    funnel.drop("leakage", leaks(binning, screened, thresholds))
    selections = select(sample, binning, funnel, settings)

    with warnings.catch_warnings():
        warnings.simplefilter("ignore", ScorecardWarning)  # the funnel records what the final fit leaves out
        model = fit_model(
            sample, binning, variables=funnel.remaining, fit=settings.fit, force_in=funnel.forced, separation="firth"
        )
    funnel.drop("final fit", model.left_out)
    card = scale(model, **settings.pick("base_score", "base_odds", "pdo", "decimals", "unseen"))
    card = card.with_reasons({name: text for name, text in wording.items() if name in card.variables})
    validation = validate(
        card,
        sample,
        test,
        out_of_time,
        **settings.pick("grades", "segment", "existing_score", "existing_higher_is_safer"),
    )

    known = {name: known_outcomes(each) for name, each in samples.items()}
    overlap = overlap_table(known, screened)
    overridden = [entry.variable for entry in binning.override_log]
    by_variable = [
        finding for name in card.variables for finding in too_good_findings(sample, binning, name, thresholds)
    ]
    by_variable += soundness_findings(samples, binning, card.variables, settings.expected, sample.protected, thresholds)
    findings = [
        *sample_findings(known["development"], len(card.variables), overlap, thresholds),
        repeat_finding(known["development"], screened, thresholds),
        *in_brief(by_variable),
        *column_findings(sample, profile.loc[[name for name in profile.index if name in wanted]]),
        *leakage_findings(binning, screened, card.variables, thresholds),
        *(finding for name in dict.fromkeys(card.variables + overridden) for finding in binning[name].findings()),
        *_separation_findings(funnel),
        *model_findings(model, thresholds),
        *performance_findings(validation, thresholds),
    ]
    return Development(
        binning=binning,
        selections=selections,
        model=model,
        scorecard=card,
        validation=validation,
        findings=findings_table(findings),
        funnel=funnel.table(sample, binning, settings.pick("cross_fit", "folds", "seed")),
        samples=samples,
        profile=profile,
        overlap=overlap,
        settings=settings.as_options(),
        policy=thresholds,
        correlation=selection.correlation_filter(sample, binning, variables=card.variables, cross_fit=False).details[
            "correlation"
        ],
        binning_supplied=given is not None,
        known_validation=validate(card, *map(known.get, ("development", "test", "out_of_time")))
        if sample.inference
        else None,
        inferred_bad_rates=known_against_inferred(sample, card, score_bands(card, 10)) if sample.inference else None,
    )


def checked_samples(sample: Sample, test: Sample | None, out_of_time: Sample | None) -> dict[str, Sample]:
    check_sample(sample)
    samples = {"development": sample}
    for name, hold_out in (("test", test), ("out_of_time", out_of_time)):
        if hold_out is not None:
            check_sample(hold_out, name)
            if set(hold_out.bad_labels) & set(sample.good_labels) and hold_out.target == sample.target:
                raise ScorecardError(
                    f"In {sample.target!r}, {name} counts {listing(hold_out.bad_labels)} as bad and development counts "
                    f"{listing(sample.bad_labels)}. Give both samples the same bad=."
                )
            samples[name] = hold_out
    return samples


def _bin(sample: Sample, given: Binning | None, funnel: Funnel, settings: Settings) -> Binning:
    if given is None:
        binning = fit_binning(
            sample,
            variables=[*funnel.remaining, *(entry["variable"] for entry in settings.overrides)],
            solver=settings.solver,
            constraints=settings.constraints,
            **settings.limits,
        )
    elif settings.limits or settings.constraints:
        raise ScorecardError(
            f"binning= is used as it is, so {listing([*settings.limits] or ['constraints'])} would have no effect. "
            "Pass limits to fit_binning instead."
        )
    else:
        binning = given
        for name in candidates(sample, given, None):
            if name in given:
                check_counted_on(given[name], sample)
    for entry in settings.overrides:
        binning = binning.override(sample, **entry)
    reasons = {
        name: binning.skipped.get(name, "Not in the binning supplied.")
        for name in funnel.remaining
        if name not in binning
    }
    for name in funnel.remaining:
        if name in binning and (binning[name].counts.rows > 0).sum() < 2:
            reasons[name] = (
                binning[name].note or "It has one bin only: no level or range has enough rows to stand apart."
            )
    funnel.drop("binning", reasons, even_if_forced=True)
    return binning


def _separation_findings(funnel: Funnel) -> Iterator[Finding]:
    for name in (name for name, (_, reason) in funnel.exits.items() if reason == SEPARATION):
        message = f"{SEPARATION} It was left out; if it is no leak, make it a policy rule or force it in."
        yield Finding("separation", name, math.nan, math.nan, WARN, message)
