"""validate: the tables and findings of any score, whoever made it."""

import warnings
from collections.abc import Mapping, Sequence
from dataclasses import asdict, replace
from typing import Any

import pandas as pd

from scorecard_kit.binning.binning import Binning
from scorecard_kit.binning.constraints import Constraints
from scorecard_kit.binning.fitting import ExpectedTrend, expected_directions
from scorecard_kit.binning.variable import BY_HAND, BinnedVariable
from scorecard_kit.checks.columns import with_cautions_only_on
from scorecard_kit.checks.evidence import Evidence
from scorecard_kit.checks.overlap import overlap_table
from scorecard_kit.checks.policy import load_policy
from scorecard_kit.checks.redundancy import woe_correlations
from scorecard_kit.checks.run import run_checks
from scorecard_kit.core.errors import ScorecardError, ScorecardWarning
from scorecard_kit.core.master_scale import MasterScale, master_scale
from scorecard_kit.core.scorecard import Scorecard
from scorecard_kit.core.storage import FilePath
from scorecard_kit.data.kinds import BINNABLE
from scorecard_kit.data.profile import profile_columns
from scorecard_kit.data.sample import Sample
from scorecard_kit.data.samples import DEVELOPMENT, Samples
from scorecard_kit.model.fitting import Model
from scorecard_kit.selection import Selection
from scorecard_kit.validation.groups import Period
from scorecard_kit.validation.measurements import BANDS
from scorecard_kit.validation.score_column import ScoreColumn
from scorecard_kit.validation.scorer import CardScorer
from scorecard_kit.workflows.measuring import InferenceFigures, measure_score, without_inferred_outcomes
from scorecard_kit.workflows.own_model import binning_behind, funnel_of, runs_behind
from scorecard_kit.workflows.validation import Validation


def validate(
    card: Scorecard | ScoreColumn,
    development: Sample | None = None,
    test: Sample | None = None,
    out_of_time: Sample | None = None,
    *,
    model: Model | None = None,
    selections: Sequence[Selection] | Mapping[str, Selection] = (),
    expected: Mapping[str, ExpectedTrend] | None = None,
    bands: int = BANDS,
    grades: MasterScale | None = None,
    period: Period | None = None,
    segment: str | None = None,
    existing_score: str | None = None,
    existing_higher_is_safer: bool = True,
    policy: FilePath | Mapping[str, Any] | None = None,
) -> Validation:
    """Measure a card or any other score on each sample given, with its weights, and judge the figures.

    Stability and drops in Gini are against the baseline: the development counts that a card stores, or else the
    first sample given.

    Args:
        card: A `Scorecard`, or a `ScoreColumn` for a score, a PD or a rating grade that is in the data.
        development, test, out_of_time: One sample or more.
        model: The model that the card was scaled from. The fit is then checked too, and `to_excel` writes the full
            pack. Its sample is the development sample.
        selections: With `model`, the selection runs that led to it, for the pack.
        expected: "ascending" or "descending" by variable of a card: how the bad rate should move. The trends that the
            model's bins were held to count too.
        bands: How many score bands the gains table, the score PSI and Hosmer-Lemeshow have. A column of grades has a
            band for each grade.
        grades: The master scale: each grade's highest PD, `{"A": 0.01, "B": 0.05, "C": 1}`, or rows of `grade`,
            `max_pd` and `pd`. By default the card's own, or equal steps of a scaled score, or else tenths of the
            baseline.
        period: "month", "quarter" or "year". By default the finest that gives about 20 or fewer.
        segment: A column whose values are also measured one by one.
        existing_score: A column with the score in use, to compare with.
        existing_higher_is_safer: False where a higher existing score is riskier.
        policy: A TOML file or a mapping that changes thresholds of templates/policy.toml.

    Examples:
        >>> earlier, later = sk.simulated_sample(3000).split_by_date("2024-07-01")
        >>> check = sk.validate(sk.ScoreColumn("old_score"), earlier, out_of_time=later)
        >>> list(check.performance.index)
        ['development', 'out_of_time']
        >>> check.findings.query("check == 'gini'")["status"].tolist()
        ['pass', 'pass']
    """
    if not isinstance(card, Scorecard | ScoreColumn):
        hint = f"ScoreColumn({card!r})" if isinstance(card, str) else "a Scorecard or a ScoreColumn"
        raise ScorecardError(f"A {type(card).__name__} cannot be validated. Give {hint}, and then the samples.")
    if development is None and isinstance(model, Model):
        development = model.sample
    samples, thresholds = Samples(development, test, out_of_time), load_policy(policy)
    if isinstance(card, Scorecard):
        samples = samples.with_derived(card.derivations)
    binning = _bins_in_development(card, samples) if model is None else binning_behind(card, model, samples.first)
    runs = runs_behind(model, selections)
    directions = expected_directions(samples.first, expected)
    if binning is not None:
        directions = _declared_trends(binning) | directions
    if period is not None and not any(sample.roles.date for sample in samples.values()):
        warnings.warn("period= has no effect without dates. Declare date= too.", ScorecardWarning, stacklevel=2)

    options: dict[str, Any] = {
        "bands": bands,
        "grades": master_scale(grades),
        "period": period,
        "segment": segment,
        "existing_score": existing_score,
        "existing_higher_is_safer": existing_higher_is_safer,
    }
    measurements = measure_score(card, samples, **options)
    scorer, known = measurements.baseline.scorer, without_inferred_outcomes(samples)
    inference = InferenceFigures()
    if isinstance(scorer, CardScorer):
        inference = InferenceFigures.of(measurements, scorer.card, samples, known, **options)
    profile = _profile(card, samples)
    on_known_outcomes = inference.known_validation or measurements
    # Years are too few to show an unfinished outcome window, so that check takes the usual periods.
    evidence = Evidence(
        thresholds,
        samples=samples,
        known=known,
        profile=with_cautions_only_on(profile, card.variables if isinstance(card, Scorecard) else []),
        expected=directions,
        score_column=card if isinstance(card, ScoreColumn) else None,
        model=model,
        card=card if isinstance(card, Scorecard) and model is None else None,
        validation=on_known_outcomes,
        by_period=measure_score(card, known).periods if period == "year" else on_known_outcomes.periods,
    )
    variables = card.variables if isinstance(card, Scorecard) else scorer.columns
    evidence = _with_development(evidence, known, profile, binning, variables)
    result = Validation(
        **vars(measurements),
        findings=run_checks(evidence),
        samples=samples,
        profile=profile,
        overlap=evidence.overlap,
        settings=options,
        policy=thresholds,
    )
    if not isinstance(scorer, CardScorer):
        assert isinstance(card, ScoreColumn)
        declared = asdict(card)
        return replace(result, score_column=card, settings={"score": declared.pop("name"), **declared, **options})

    result = replace(result, scorecard=scorer.card, **vars(inference))
    if binning is not None and all(name in binning for name in variables):
        correlation = woe_correlations(samples.development, binning, variables).details["correlation"]
        result = replace(result, binning=binning, correlation=correlation.copy())
    if binning is not None and model is not None:
        result = replace(result, model=model, funnel=funnel_of(model, binning, profile, runs), selections=runs or None)
    return result


def bins_of_card(card: Scorecard) -> Binning:
    return Binning(
        {
            name: BinnedVariable(characteristic.bins, characteristic.counts, Constraints(), BY_HAND)
            for name, characteristic in card.characteristics.items()
        }
    )


def _bins_in_development(score: Scorecard | ScoreColumn, samples: Samples) -> Binning | None:
    """A card's bins counted on the development sample, for those of its variables that are candidates there."""
    if not isinstance(score, Scorecard) or DEVELOPMENT not in samples:
        return None
    kinds = samples.development.kinds
    binned = {name: bins for name, bins in bins_of_card(score).binned.items() if kinds.get(name) in BINNABLE}
    return Binning(binned).recount(samples.development) if binned else None


def _declared_trends(binning: Binning) -> dict[str, ExpectedTrend]:
    trends = {name: variable.constraints.trend for name, variable in binning.binned.items()}
    numeric = [name for name in trends if binning[name].bins.kind == "numeric"]
    return {name: trends[name] for name in numeric if trends[name] in ("ascending", "descending")}


def _profile(score: Scorecard | ScoreColumn, samples: Samples) -> pd.DataFrame:
    """Of the first sample's candidates. A score column comes first, whatever its role."""
    profile = profile_columns(samples.first)
    if isinstance(score, Scorecard):
        return profile
    of_score = profile_columns(score.alone(samples)).assign(unusable="", looks_like="")
    others = profile.drop(index=of_score.index, errors="ignore")
    return pd.concat([of_score, others]) if len(others) else of_score


def _with_development(
    evidence: Evidence, known: Samples, profile: pd.DataFrame, binning: Binning | None, variables: Sequence[str]
) -> Evidence:
    """With what only a development sample can show."""
    if DEVELOPMENT not in known:
        return evidence
    development = known.development
    candidates = [name for name in development.variables if name in variables or not profile["unusable"][name]]
    evidence = replace(
        evidence, development=development, candidates=candidates, overlap=overlap_table(known, candidates)
    )
    if binning is None:
        return evidence
    binned, protected = [name for name in variables if name in binning], development.roles.protected
    return replace(evidence, binning=binning, variables=binned, joint_variables=binned, protected=protected)
