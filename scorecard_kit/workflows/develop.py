"""From a sample to a validated scorecard."""

import math
from collections.abc import Iterator, Mapping
from typing import Any

from scorecard_kit import selection
from scorecard_kit.binning.binning import Binning
from scorecard_kit.binning.fitting import expected_directions
from scorecard_kit.checks.each_variable import in_brief, soundness_findings, too_good_findings
from scorecard_kit.checks.performance import performance_findings
from scorecard_kit.checks.policy import load_policy
from scorecard_kit.checks.samples import column_findings, overlap_table, repeat_finding, sample_findings
from scorecard_kit.checks.variables import giveaways, leakage_findings, leaks, model_findings
from scorecard_kit.core.findings import WARN, Finding, findings_table, not_tested
from scorecard_kit.core.names import match_names
from scorecard_kit.core.storage import FilePath
from scorecard_kit.data.profile import profile_columns
from scorecard_kit.data.sample import Sample
from scorecard_kit.data.samples import Samples
from scorecard_kit.data.undeclared_weights import check_no_undeclared_weight
from scorecard_kit.model.scaling import scale
from scorecard_kit.reject_inference.augmented import known_against_inferred, known_outcomes
from scorecard_kit.selection import Selection
from scorecard_kit.selection.stepwise_search import SEPARATION
from scorecard_kit.validation.bands import score_bands
from scorecard_kit.validation.validate import validate
from scorecard_kit.workflows.card_bins import bin_candidates, settings_used
from scorecard_kit.workflows.chain import level_to_stay, select
from scorecard_kit.workflows.development import Development
from scorecard_kit.workflows.final_fit import final_fit
from scorecard_kit.workflows.funnel import Funnel
from scorecard_kit.workflows.settings import Settings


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
    given, thresholds = binning, load_policy(policy)
    settings = Settings.from_options(options).in_effect(bins_supplied=given is not None)
    samples = Samples(sample, test, out_of_time)
    funnel = Funnel(sample, sample.candidates(settings.forced))
    wanted = set(sample.candidates(settings.variables))
    funnel.drop(
        "declared", {name: "Not among the variables asked for." for name in sample.variables if name not in wanted}
    )

    funnel.drop("declared", dict.fromkeys(sample.roles.protected, "A protected column."))
    directions = expected_directions(sample, settings.expected)
    funnel.drop(
        "declared",
        dict.fromkeys(
            match_names(settings.existing_score, sample.columns, "the sample (existing_score=)"), "The existing score."
        ),
    )
    match_names(settings.segment, sample.columns, "the sample (segment=)")
    wording = {sample.candidates([name])[0]: text for name, text in settings.reasons.items()}
    profile = profile_columns(sample)
    check_no_undeclared_weight(sample, profile, funnel.forced)
    funnel.drop("data checks", profile.loc[profile["unusable"] != "", "unusable"].to_dict())
    binning = bin_candidates(sample, given, funnel, settings)
    screened = list(funnel.remaining)
    funnel.drop("leakage", leaks(binning, screened, thresholds))
    given_away = giveaways(binning, [name for name in funnel.remaining if name not in funnel.forced], thresholds)
    funnel.drop("leakage", {name: finding.message for name, finding in given_away.items()})
    selections = select(sample, binning, funnel, settings)
    model, binning = final_fit(sample, binning, funnel, settings, level_to_stay(selections, settings))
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
    by_variable += soundness_findings(
        samples, binning, card.variables, settings.expected, sample.roles.protected, thresholds
    )
    findings = [
        *sample_findings(known["development"], len(card.variables), overlap, thresholds),
        repeat_finding(known["development"], screened, thresholds),
        *in_brief(by_variable),
        *column_findings(sample, profile.loc[[name for name in profile.index if name in wanted]]),
        *leakage_findings(binning, screened, card.variables, thresholds),
        *(each._replace(status=WARN, message=f"{each.message} It was left out.") for each in given_away.values()),
        *(finding for name in dict.fromkeys(card.variables + overridden) for finding in binning.findings_on(name)),
        *_findings_on_exits(funnel, selections, settings, directions),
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
        settings=settings_used(settings, given),
        policy=thresholds,
        correlation=selection.correlation_filter(sample, binning, variables=card.variables, cross_fit=False).details[
            "correlation"
        ],
        binning_supplied=given is not None,
        known_validation=validate(card, *map(known.get, ("development", "test", "out_of_time")))
        if sample.history.inference
        else None,
        inferred_bad_rates=known_against_inferred(sample, card, score_bands(card, 10))
        if sample.history.inference
        else None,
    )


def _findings_on_exits(
    funnel: Funnel, selections: Mapping[str, Selection], settings: Settings, directions: Mapping[str, str]
) -> Iterator[Finding]:
    """What a reader would not expect to be missing: a variable that separates or was expected, or a stepwise run."""
    for name, (stage, reason) in funnel.exits.items():
        if reason == SEPARATION:
            message = f"{SEPARATION} It was left out; if it is no leak, make it a policy rule or force it in."
            yield Finding("separation", name, math.nan, math.nan, WARN, message)
        elif name in directions and stage == "binning":
            message = f"Its bad rate was expected to be {directions[name]}, and it was left out. {reason}"
            yield Finding("direction", name, math.nan, math.nan, WARN, message)
    if settings.chain is None and "backward" not in selections:
        yield not_tested("backward", "Backward selection was not run: there are too many candidates for a full model.")
