"""From a sample to a validated scorecard."""

import copy
from collections.abc import Mapping
from dataclasses import replace
from typing import Any, Unpack

from scorecard_kit.binning.binning import Binning
from scorecard_kit.binning.encoding import Folds
from scorecard_kit.binning.fitting import expected_directions
from scorecard_kit.checks.evidence import Evidence, SelectionRecord
from scorecard_kit.checks.overlap import ask_ahead_for_overlap, overlap_table
from scorecard_kit.checks.policy import load_policy
from scorecard_kit.checks.redundancy import woe_correlations
from scorecard_kit.checks.run import run_checks
from scorecard_kit.core.errors import ScorecardError
from scorecard_kit.core.names import match_name, match_names
from scorecard_kit.core.storage import FilePath
from scorecard_kit.core.threads import one_blas_thread
from scorecard_kit.data.fingerprint import fingerprint_request
from scorecard_kit.data.sample import Sample, check_sample
from scorecard_kit.data.samples import Samples
from scorecard_kit.model.build_design import release_codes
from scorecard_kit.options.develop import DevelopOptions
from scorecard_kit.workflows.ages import points_for_age
from scorecard_kit.workflows.card_bins import settings_used
from scorecard_kit.workflows.declared import dropped_variables
from scorecard_kit.workflows.development import Development
from scorecard_kit.workflows.discovering import reasons_of
from scorecard_kit.workflows.fairness_result import fairness_of_development
from scorecard_kit.workflows.final_card import check_card_options, final_card
from scorecard_kit.workflows.group_figures import Population
from scorecard_kit.workflows.measuring import InferenceFigures, measure_score, without_inferred_outcomes
from scorecard_kit.workflows.modelling import build_model
from scorecard_kit.workflows.recipe import Recipe
from scorecard_kit.workflows.settings import Settings
from scorecard_kit.workflows.strategy import check_strategy, strategy_of_card
from scorecard_kit.workflows.validation import Validation


def develop(
    sample: Sample,
    test: Sample | None = None,
    out_of_time: Sample | None = None,
    *,
    binning: Binning | None = None,
    policy: FilePath | Mapping[str, Any] | None = None,
    **options: Unpack[DevelopOptions],
) -> Development:
    """Check the data, bin, screen, run stepwise three ways, fit, scale and validate.

    Before any work starts, these are checked: the name, type and range of every option and threshold; the names and
    types of the options of each stage of a chain; and that every column which an option names is in the samples that
    need it. The range of an option that only one selection method has is checked when that stage runs.

    Args:
        sample: The development sample. It alone decides bins, variables and points. After reject inference, its
            known outcomes alone decide the variables.
        test, out_of_time: Hold-outs, which are only measured.
        binning: Bins fitted on `sample`, with any overrides, to use instead of new ones.
        policy: A TOML file or a mapping that changes thresholds of templates/policy.toml.
        **options: Any of `Settings`, which include the binning limits of `Constraints`.

    Returns:
        The scorecard with its model, its validation and its findings. `to_excel` writes the pack.

    Examples:
        >>> dev, test = sk.simulated_sample(1500).split()
        >>> result = sk.develop(dev, test, variables=["utilisation", "currency"], solver="exact")
        >>> result.scorecard.variables
        ['utilisation']
    """
    return follow(Recipe(sample, test, out_of_time, binning, load_policy(policy), Settings.from_options(options)))


@one_blas_thread()
def follow(recipe: Recipe) -> Development:
    """The work of `develop` and of `refit`."""
    sample, supplied_bins, thresholds = recipe.sample, recipe.binning, copy.deepcopy(recipe.policy)
    settings = recipe.settings.in_effect(bins_supplied=supplied_bins is not None)
    options = settings.options
    check_sample(sample)
    check_card_options(sample, settings)
    if isinstance(supplied_bins, Binning):
        sample = sample.with_derived(supplied_bins.derivations)
    samples = Samples(sample, recipe.test, recipe.out_of_time).with_derived(sample.derivations)
    dropped = dropped_variables(sample, settings)
    asked_for = [name for name in sample.candidates(options["variables"]) if name not in dropped]
    _check_columns_named(samples, supplied_bins, settings)
    check_strategy(samples, options)
    population = Population.for_development(samples, settings)
    expected = expected_directions(sample, options["expected"])
    wording = {sample.candidates([name])[0]: text for name, text in options["reasons"].items()}

    modelling = recipe.modelling
    if modelling is None or not modelling.holds_for(supplied_bins, settings, thresholds):
        modelling = build_model(sample, supplied_bins, settings, thresholds)
    fitted, profile, candidates = modelling.fitted, modelling.profile, modelling.candidates
    given_away, selections, discovery = modelling.given_away, modelling.selections, modelling.discovery
    if discovery is not None:
        wording |= reasons_of(discovery, wording)
        sample = fitted.model.sample
        samples = Samples(sample, recipe.test, recipe.out_of_time).with_derived(sample.derivations)
    known = without_inferred_outcomes(samples)
    model, binning, funnel = fitted.model, fitted.binning, fitted.funnel
    correlation = woe_correlations(sample, binning, model.variables).details["correlation"].copy()
    release_codes(sample)
    card = final_card(model, settings)
    card = card.with_reasons({name: text for name, text in wording.items() if name in card.variables})

    # A dropped column still tells two rows apart, and with it a refit finds the rows' hashes made already.
    telling = {*candidates, *(name for name in dropped if not profile["unusable"].get(name, True))}
    compared = [name for name in sample.variables if name in telling]
    ask_ahead_for_overlap(known, compared)
    for each in samples.values():
        each.ask_ahead(fingerprint_request(each))  # for the pack
        each.draw_ahead()  # for the checks
    validation_options = settings.pick("grades", "segment", "existing_score", "existing_higher_is_safer")
    measurements = measure_score(card, samples, **validation_options)
    inference = InferenceFigures.of(measurements, card, samples, known, **validation_options)
    overlap = overlap_table(known, compared)
    backward_was_skipped = not settings.stages and "backward" not in selections
    on_known_outcomes = inference.known_validation or measurements
    fairness = fairness_of_development(
        population, card, model, funnel, selections, settings, thresholds, measurements.reweighted
    )
    age_points = fairness.age_points if fairness else None
    if fairness is None and options["age"]:
        age_points = points_for_age(card, sample, options["age"], thresholds["fairness"]["elderly_age"])
    evidence = Evidence(
        thresholds,
        samples=samples,
        known=known,
        development=known.development,
        overlap=overlap,
        hold_outs_seen=options["hold_outs_seen"],
        profile=profile[profile.index.isin(asked_for)],
        candidates=list(dict.fromkeys([*candidates, *card.variables])),
        variables=card.variables,
        joint_variables=card.variables,
        binning=binning,
        expected=options["expected"],
        protected=sample.roles.protected,
        fairness=fairness,
        age_points=age_points,
        selection=SelectionRecord(funnel.exits, given_away, expected, backward_was_skipped),
        model=model,
        folds=Folds(options["folds"], options["seed"]),
        discovery=discovery,
        validation=on_known_outcomes,
        by_period=on_known_outcomes.periods,
    )
    in_both_results: dict[str, Any] = {
        "findings": run_checks(evidence),
        "samples": samples,
        "profile": profile,
        "overlap": overlap,
        "policy": thresholds,
        "binning": binning,
        "correlation": correlation,
        "model": model,
        "scorecard": card,
        **vars(inference),
    }
    return Development(
        **in_both_results,
        validation=Validation(**vars(measurements), **in_both_results, settings=validation_options),
        selections=selections,
        strategy=strategy_of_card(card, samples, options, measurements.reweighted),
        fairness=fairness,
        funnel=funnel.table(sample, binning, settings.pick("cross_fit", "folds", "seed")),
        settings=settings_used(settings, supplied_bins),
        _recipe=replace(recipe, modelling=modelling),
        binning_supplied=supplied_bins is not None,
        discovery=discovery,
    )


def _check_columns_named(samples: Samples, supplied_bins: Binning | None, settings: Settings) -> None:
    """Those that would otherwise be looked up only after the binning, or after the fit."""
    development, options = samples.development, settings.options
    overridden = [override["variable"] for override in options["overrides"]]
    if supplied_bins is None:
        development.candidates([*overridden, *options["constraints"]])
    elif isinstance(supplied_bins, Binning):
        match_names(overridden, supplied_bins.variables, "the binning (overrides=)")
    else:
        raise ScorecardError(f"binning= is a {type(supplied_bins).__name__}. Give the result of fit_binning.")
    development.candidates(list(settings.directions))
    for stage in settings.stages:
        match_names(list(stage.get("exclude") or ()), development.columns, "the sample (exclude=)")
    for option, column in settings.pick("segment", "existing_score").items():
        for name, sample in samples.items():
            if column is not None:
                match_name(column, sample.columns, f"the {name} sample ({option}=)")
