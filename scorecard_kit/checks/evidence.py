"""Everything that a check can ask for, by the name of its parameter."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import pandas as pd

from scorecard_kit.binning.binning import Binning
from scorecard_kit.binning.encoding import Folds
from scorecard_kit.binning.fitting import ExpectedTrend
from scorecard_kit.checks.policy import Policy
from scorecard_kit.core.findings import Finding
from scorecard_kit.core.scorecard import Scorecard
from scorecard_kit.core.tables import Figures
from scorecard_kit.data.sample import Sample
from scorecard_kit.data.samples import Samples
from scorecard_kit.discovery.result import Discovery
from scorecard_kit.model.fitting import Model
from scorecard_kit.selection import Selection
from scorecard_kit.validation.fairness.figures import FairnessFigures
from scorecard_kit.validation.fairness.points import AgePoints
from scorecard_kit.validation.groups import Group
from scorecard_kit.validation.measurements import Measurements
from scorecard_kit.validation.migration import Migration
from scorecard_kit.validation.score_column import ScoreColumn


@dataclass(frozen=True, eq=False)
class Comparison:
    """A whole sample, or one period or segment of it, beside the baseline.

    Attributes:
        sample, group: Which rows. In monitoring the sample is "new".
        where, subject: The group in a sentence: "on the test sample", and "The test sample".
        figures: Its row of the table of performance. Without outcomes it has no Gini and no calibration.
        before, before_where: The baseline's Gini with its error, and its name. None if these are the baseline's rows.
        level: Its share of the policy's significance, for each check.
        variables, ranking, grades: Its rows of the tables of variable stability, variable ranking and grades.
        unseen_by_chance: In monitoring, the share of new levels that each variable can show without any drift.
        is_fitted: The PDs were likely fitted on just these rows, so that a match is no evidence.
        level_built_in: Its bad rate must match its mean PD, whatever the card is worth.
    """

    sample: str
    group: Group
    where: str
    subject: str
    figures: Figures
    before: Mapping[str, float] | None
    before_where: str
    level: float
    variables: pd.DataFrame | None = None
    ranking: pd.DataFrame | None = None
    grades: pd.DataFrame | None = None
    unseen_by_chance: Mapping[str, float] | None = None
    is_fitted: bool = False
    level_built_in: bool = False

    @property
    def is_segment(self) -> bool:
        return self.group.kind == "segment"

    @property
    def is_latest(self) -> bool:
        """The newest periods together, whose outcomes can show a lasting fault that each is too small to show."""
        return self.group.kind == "latest"

    @property
    def has_outcomes(self) -> bool:
        return "gini" in self.figures

    @property
    def has_pds(self) -> bool:
        return bool(self.figures.get("mean_pd", 0) >= 0) and self.has_outcomes


@dataclass(frozen=True)
class OneOutcome:
    """The only label that the monitored rows have, and the bads that development's bad rate would give them."""

    label: str
    rows: int
    expected_bads: float


@dataclass(frozen=True, eq=False)
class Exit:
    """Where a column left on the way to a card, and why."""

    stage: str
    reason: str


@dataclass(frozen=True, eq=False)
class SelectionRecord:
    """How `develop` came to its variables.

    Attributes:
        exits: By column that is not in the card.
        given_away: The findings on the candidates that left because they give the outcome away in part.
        expected: The direction that the analyst expected of any candidate.
    """

    exits: Mapping[str, Exit]
    given_away: Sequence[Finding]
    expected: Mapping[str, str]
    backward_was_skipped: bool


@dataclass(frozen=True, eq=False)
class ShortlistFigures:
    """What the review of a shortlist computes.

    Attributes:
        listed: The shortlist, with any variable that cannot be used.
        power: By variable: its measures in sample, out of fold, on hold-outs and against noise.
        hold_out_drift: By hold-out, a run of `selection.stability` against it.
        frequency, votes, voters: How often stepwise picks each variable, and how many of the methods keep it.
        resamples: The bootstrap samples behind `frequency`.
        gains, left_out: The out-of-fold Gini that each listed variable adds, and that each other would add.
        others_tried: How many other candidates there were.
        challenge: By hold-out, DeLong's test of a challenger against the shortlist.
    """

    listed: Sequence[str]
    power: pd.DataFrame
    hold_out_drift: Mapping[str, Selection]
    frequency: pd.Series
    votes: pd.Series
    voters: int
    resamples: int = 0
    gains: pd.DataFrame = field(default_factory=pd.DataFrame)
    left_out: pd.DataFrame = field(default_factory=pd.DataFrame)
    others_tried: int = 0
    challenge: pd.DataFrame = field(default_factory=pd.DataFrame)


@dataclass(frozen=True, eq=False)
class Evidence:
    """A workflow fills in what it has. What is None does not exist, and the checks that need it do not run.

    Attributes:
        samples: As the workflow was given them.
        known: The same, without the rows whose outcomes were inferred.
        development: The development sample among `known`.
        overlap: The customers and rows that each hold-out shares with development.
        hold_outs_seen: Those that the analyst looked at while editing bins.
        profile: The columns to report on.
        candidates: The variables that could have been used.
        variables: Those in use.
        joint_variables: Those of them that are checked together, which leaves out a review's leaks.
        binning: The bins of the candidates, counted on development.
        expected, protected: The directions that the analyst expects, and the columns that must not decide a loan.
        folds: Those that selection used.
        card: In a validation, the card whose bins `binning` holds.
        periods, migration, grade_pairs: In monitoring: all the new rows and then each period; the moves between
            grades; and the table that a validation has under that name.
        by_period: The known outcomes of each sample and period, as in `Measurements.periods`.
        as_sampled: The monitored rows are the card's own development rows, whose bads were oversampled.
    """

    policy: Policy
    samples: Samples | None = None
    known: Samples | None = None
    development: Sample | None = None
    overlap: pd.DataFrame | None = None
    hold_outs_seen: Sequence[str] | None = None
    profile: pd.DataFrame | None = None
    candidates: Sequence[str] | None = None
    variables: Sequence[str] | None = None
    joint_variables: Sequence[str] | None = None
    binning: Binning | None = None
    expected: Mapping[str, ExpectedTrend] | None = None
    protected: Sequence[str] | None = None
    selection: SelectionRecord | None = None
    model: Model | None = None
    folds: Folds | None = None
    card: Scorecard | None = None
    discovery: Discovery | None = None
    score_column: ScoreColumn | None = None
    fairness: FairnessFigures | None = None
    age_points: Sequence[AgePoints] | None = None
    validation: Measurements | None = None
    review: ShortlistFigures | None = None
    periods: Sequence[Comparison] | None = None
    migration: Migration | None = None
    grade_pairs: pd.DataFrame | None = None
    by_period: pd.DataFrame | None = None
    one_outcome: OneOutcome | None = None
    as_sampled: bool = False
