"""The shortlist as one model: what each variable adds, what others would add, and how a challenger does."""

import warnings
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
import pandas as pd

from scorecard_kit.binning.binning import Binning
from scorecard_kit.binning.encoding import Folds
from scorecard_kit.binning.solving import Solver
from scorecard_kit.checks.policy import Policy
from scorecard_kit.core.errors import ScorecardWarning
from scorecard_kit.core.progress import progress
from scorecard_kit.core.scorecard import Scorecard
from scorecard_kit.data.sample import Sample
from scorecard_kit.data.samples import Samples
from scorecard_kit.model.build_design import build_design
from scorecard_kit.model.design import Design
from scorecard_kit.model.fitting import Model, fit_model
from scorecard_kit.model.logit import LogitFit, SeparationError, fit_logit
from scorecard_kit.model.scaling import scale
from scorecard_kit.model.significance import score_tests, wald_test
from scorecard_kit.validation.measurements import Measurements
from scorecard_kit.validation.scorer import CardScorer
from scorecard_kit.validation.two_scores import delong_by_hold_out
from scorecard_kit.workflows.final_card import final_card
from scorecard_kit.workflows.funnel import NothingQualifiesError
from scorecard_kit.workflows.measuring import measure_score
from scorecard_kit.workflows.modelling import build_model
from scorecard_kit.workflows.settings import Settings

_MOST_LEFT_OUT = 30


def _gain_table(rows: Mapping[str, tuple[float, float]]) -> pd.DataFrame:
    index = pd.Index(list(rows), name="variable", dtype=object)
    return pd.DataFrame(list(rows.values()), index, ["gini_gain", "p_value"], dtype=float)


@dataclass(frozen=True, eq=False)
class JointFigures:
    """The defaults are those of a shortlist that leaves nothing to fit.

    Attributes:
        gains, left_out: The out-of-fold Gini that each listed variable adds to the rest, and that each other would add.
        challenge: DeLong's test on each hold-out: `gini` is the challenger's and `other_gini` the shortlist's.
    """

    model: Model | None = None
    validation: Measurements | None = None
    gains: pd.DataFrame = field(default_factory=lambda: _gain_table({}))
    left_out: pd.DataFrame = field(default_factory=lambda: _gain_table({}))
    challenger: Scorecard | None = None
    challenge: pd.DataFrame = field(default_factory=pd.DataFrame)


class ChallengerPool(NamedTuple):
    """The challenger's candidates. `solver` bins those of `screened` that reach its card."""

    names: Sequence[str]
    screened: Sequence[str]
    solver: Solver


def joint_figures(
    samples: Samples,
    binning: Binning,
    listed: Sequence[str],
    others: Sequence[str],
    for_challenger: ChallengerPool,
    policy: Policy,
    seed: int,
) -> JointFigures:
    """`listed` is strongest first, so that of two copies the weaker is left out."""
    if all(np.ptp(binning[name].model_woe) == 0 for name in listed):
        return JointFigures()
    sample = samples.development
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", ScorecardWarning)  # the findings report the copies
        model = fit_model(sample, binning, variables=listed, sign_check=False, separation="firth", seed=seed)
    design = build_design(sample, binning, [*model.variables, *others], Folds(seed=seed))
    whole = _fit(design, [name for name in model.variables if name in design.columns])
    card, challenger = scale(model), _challenger(sample, binning, for_challenger, policy, seed)
    return JointFigures(
        model=model,
        validation=measure_score(card, samples),
        gains=_gains_of_listed(design, whole),
        left_out=_gains_of_others(design, whole, others),
        challenger=challenger,
        challenge=pd.DataFrame() if challenger is None else _challenge(card, challenger, samples),
    )


def _fit(design: Design, names: Sequence[str], start: LogitFit | None = None) -> LogitFit:
    try:
        return fit_logit(design, names, start)
    except SeparationError:
        return fit_logit(design, names, start, firth=True)


def _gains_of_listed(design: Design, whole: LogitFit) -> pd.DataFrame:
    gains = {}
    for name in progress(whole.variables, "Dropping"):
        without = _fit(design, [other for other in whole.variables if other != name], whole)
        gains[name] = whole.gini - without.gini, wald_test(whole, name).p_value
    return _gain_table(gains)


def _gains_of_others(design: Design, whole: LogitFit, others: Sequence[str]) -> pd.DataFrame:
    tests = score_tests(whole, [name for name in others if name in design.columns])
    best_first = sorted((name for name in tests if tests[name].expected_sign), key=lambda name: tests[name].sort_key)
    gains = {}
    for name in progress(best_first[:_MOST_LEFT_OUT], "Adding"):
        with_it = _fit(design, [*whole.variables, name], whole)
        gains[name] = with_it.gini - whole.gini, tests[name].p_value
    return _gain_table(gains).sort_values("gini_gain", ascending=False)


def _challenger(sample: Sample, binning: Binning, pool: ChallengerPool, policy: Policy, seed: int) -> Scorecard | None:
    """The card that `develop` would make from these bins, without the checks and the validation that nobody reads."""
    options = {"variables": pool.names, "seed": seed, "solver": pool.solver}
    settings = Settings.from_options(options).in_effect(bins_supplied=True)
    try:
        modelling = build_model(sample.with_derived(binning.derivations), binning, settings, policy, pool.screened)
        return final_card(modelling.fitted.model, settings)
    except NothingQualifiesError:
        return None


def _challenge(card: Scorecard, challenger: Scorecard, samples: Samples) -> pd.DataFrame:
    return delong_by_hold_out(samples, CardScorer(challenger), CardScorer(card))
