"""What a pack is made from: the results, and the analyst's own text."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import pandas as pd

from scorecard_kit.binning.binning import Binning
from scorecard_kit.core.scorecard import Scorecard
from scorecard_kit.data.sample import Sample
from scorecard_kit.model.fitting import Model
from scorecard_kit.selection import Selection
from scorecard_kit.validation.measurements import Measurements


@dataclass(frozen=True, repr=False, eq=False)
class Results:
    """A scorecard with everything that led to it.

    Attributes:
        selections: Each screen and stepwise run, by method, in the order run.
        findings: Every check, worst first.
        funnel: Every column with its power, the stage at which it left, and why.
        profile: Every candidate's type, missing and special shares, and range.
        overlap: The customers and rows that each hold-out shares with development.
        settings, policy: Every option and threshold used, the defaults included.
        correlation: Between the WoE of the card's variables.
        binning_supplied: Whether the bins were given to `develop`, or fitted by it.
        known_validation, inferred_bad_rates: After reject inference: the card on known outcomes alone, and known
            against inferred bad rates by score band.
    """

    binning: Binning
    selections: Mapping[str, Selection]
    model: Model
    scorecard: Scorecard
    validation: Measurements
    findings: pd.DataFrame
    funnel: pd.DataFrame
    samples: Mapping[str, Sample]
    profile: pd.DataFrame
    overlap: pd.DataFrame
    settings: Mapping[str, Any]
    policy: Mapping[str, Any]
    correlation: pd.DataFrame
    binning_supplied: bool
    known_validation: Measurements | None
    inferred_bad_rates: pd.DataFrame | None


@dataclass(frozen=True, repr=False, eq=False)
class ReviewResults:
    """What a review found.

    Attributes:
        verdicts: By shortlisted variable: "keep", "review" or "drop", and the reasons.
        findings: Every check, worst first.
        power: By variable: IV, KS, Gini and BSS/WSS with intervals and ranks, the IV of noise, and what it adds.
        correlation: Between the WoE of the variables in the joint checks.
        stability: Each variable's PSI, by hold-out and by period.
        selections, frequency: What each method chose among all candidates, and how often stepwise picks each.
        left_out: What each of the best other candidates would add.
        challenge: By hold-out, DeLong's test of a challenger from `develop` against the shortlist.
        model, validation: Of the shortlist, less any leak; None if nothing is left.
    """

    verdicts: pd.DataFrame
    findings: pd.DataFrame
    power: pd.DataFrame
    correlation: pd.DataFrame
    stability: pd.DataFrame
    selections: Mapping[str, Selection]
    frequency: pd.Series
    left_out: pd.DataFrame
    challenge: pd.DataFrame
    challenger: Scorecard | None
    model: Model | None
    validation: Measurements | None
    binning: Binning
    samples: Mapping[str, Sample]
    profile: pd.DataFrame
    overlap: pd.DataFrame
    settings: Mapping[str, Any]
    policy: Mapping[str, Any]


@dataclass(frozen=True, repr=False, eq=False)
class MonitoringResults:
    """A card on new rows.

    Attributes:
        overall, periods: In all and by period: rows, mean score and score PSI; and on the rows with an outcome,
            Gini, KS and calibration.
        stability, period_stability: By variable, in all and by period: PSI, shift in points and unseen rows.
        new_levels: The commonest levels that development never saw.
        grades: By rating grade, on all the rows with an outcome.
        development: The card's own Gini, KS, bad rate and mean score.
    """

    overall: pd.Series
    periods: pd.DataFrame
    stability: pd.DataFrame
    period_stability: pd.DataFrame
    new_levels: pd.DataFrame
    grades: pd.DataFrame
    findings: pd.DataFrame
    development: Mapping[str, float]
    policy: Mapping[str, Any]
