"""The shortlist as one model: what each variable adds, what others would add, and how a challenger does."""

import warnings
from collections.abc import Iterator, Mapping, Sequence

import pandas as pd

from scorecard_kit.binning.binning import Binning
from scorecard_kit.binning.cross_fit import Folds
from scorecard_kit.checks.policy import SAMPLE_NAMES, Policy
from scorecard_kit.core.errors import ScorecardWarning
from scorecard_kit.core.findings import FAIL, PASS, WARN, Finding, not_tested
from scorecard_kit.core.progress import progress
from scorecard_kit.core.scorecard import Scorecard
from scorecard_kit.data.sample import Sample
from scorecard_kit.model.design import build_design
from scorecard_kit.model.fitting import Model, fit_model
from scorecard_kit.model.logit import LogitFit, SeparationError, fit_logit
from scorecard_kit.model.significance import score_tests, wald_test
from scorecard_kit.validation.discrimination import delong_test

_MOST_LEFT_OUT = 30


def shortlist_model(sample: Sample, binning: Binning, names: Sequence[str], seed: int) -> Model:
    """The variables as listed, wrong signs and all. Only a copy is left out."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", ScorecardWarning)  # the findings report the copies
        return fit_model(sample, binning, variables=names, sign_check=False, separation="firth", seed=seed)


def gains(
    sample: Sample, binning: Binning, model: Model, others: Sequence[str], seed: int
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Out of fold: the Gini that each listed variable adds to the rest, and that each other candidate would add."""
    design = build_design(sample, binning, [*model.variables, *others], Folds(seed=seed))
    listed = [name for name in model.variables if name in design.columns]

    def fit(names: Sequence[str], start: LogitFit | None = None) -> LogitFit:
        try:
            return fit_logit(design, names, start)
        except SeparationError:
            return fit_logit(design, names, start, firth=True)

    whole = fit(listed)
    inside = {
        name: (
            whole.gini - fit([other for other in whole.variables if other != name], whole).gini,
            wald_test(whole, name).p_value,
        )
        for name in progress(whole.variables, "Dropping")
    }
    tests = score_tests(whole, [name for name in others if name in design.columns])
    best = sorted((name for name in tests if tests[name].expected_sign), key=lambda name: tests[name].weakness)
    outside = {
        name: (fit([*whole.variables, name], whole).gini - whole.gini, tests[name].p_value)
        for name in progress(best[:_MOST_LEFT_OUT], "Adding")
    }
    tables = [
        pd.DataFrame(
            list(found.values()), pd.Index(found, name="variable", dtype=object), ["gini_gain", "p_value"], dtype=float
        )
        for found in (inside, outside)
    ]
    return tables[0], tables[1].sort_values("gini_gain", ascending=False)


def contribution_findings(model: Model, inside: pd.DataFrame, policy: Policy) -> Iterator[Finding]:
    limit = policy["model"]["max_p_value"]
    for name, reason in model.left_out.items():
        yield Finding("contribution", name, 1, limit, FAIL, reason)
    for name, (gain, p_value) in inside.iterrows():
        message = f"Without it the out-of-fold Gini {'falls' if gain >= 0 else 'rises'} by {abs(gain):.4f}"
        message += f", so it adds too little to the others (p-value {p_value:.2g})." if p_value > limit else "."
        yield Finding("contribution", name, p_value, limit, WARN if p_value > limit else PASS, message)


def left_out_findings(outside: pd.DataFrame, tried: int, policy: Policy) -> Iterator[Finding]:
    least = policy["selection"]["min_gain"]
    if not tried:
        yield not_tested("left_out", "The data have no other candidates.")
        return
    # The level allows for the number of candidates, so that noise is seldom recommended.
    wanted = outside[(outside["gini_gain"] >= least) & (outside["p_value"] * tried <= policy["model"]["max_p_value"])]
    for name, (gain, p_value) in wanted.iterrows():
        message = (
            f"It is not on the shortlist, and would raise the out-of-fold Gini by {gain:.4f} (p-value {p_value:.2g})."
        )
        yield Finding("left_out", name, gain, least, WARN, message)
    if wanted.empty:
        message = f"None of the {tried:,} other candidates would improve the model beyond chance."
        yield Finding("left_out", "", outside["gini_gain"].max(), least, PASS, message)


def challenge_table(card: Scorecard, challenger: Scorecard, hold_outs: Mapping[str, Sample]) -> pd.DataFrame:
    """DeLong's test on each hold-out: `gini` is the challenger's and `other_gini` the shortlist's."""
    tests = {
        label: delong_test(sample, challenger.total_points, card.total_points, card.variables + challenger.variables)
        for label, sample in hold_outs.items()
    }
    return pd.DataFrame.from_dict(tests, orient="index").rename_axis("sample")


def challenge_findings(challenge: pd.DataFrame, policy: Policy) -> Iterator[Finding]:
    limit = policy["model"]["max_p_value"]
    for label, row in challenge.iterrows():
        better = row["difference"] >= policy["selection"]["min_gain"] and row["p_value"] < limit
        message = (
            f"On the {SAMPLE_NAMES[label]} sample a challenger has a Gini of {row['gini']:.3f} against the shortlist's "
            f"{row['other_gini']:.3f} (DeLong's p-value {row['p_value']:.2g})."
        )
        yield Finding(
            "challenger", "", row["difference"], policy["selection"]["min_gain"], WARN if better else PASS, message
        )
