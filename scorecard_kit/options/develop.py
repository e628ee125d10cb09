"""The options of `develop`.

A field added here is a keyword of `develop`, a key of its table in a settings file, a flag of the develop command and
a row of the Reproduction sheet. The workflow reads it as `settings.options["name"]`.
"""

from collections.abc import Callable, Mapping, Sequence
from typing import Annotated, Any, Literal, TypeAlias

from typing_extensions import TypedDict  # pydantic cannot read typing's own before Python 3.12

from scorecard_kit.binning.constraints import Limits
from scorecard_kit.binning.edit import BinEdit
from scorecard_kit.binning.encoding import FOLDS
from scorecard_kit.binning.fitting import ExpectedTrend
from scorecard_kit.binning.solving import Solver
from scorecard_kit.core.master_scale import MasterScale
from scorecard_kit.core.option import Option
from scorecard_kit.core.scorecard import UnseenPolicy
from scorecard_kit.model.estimating import Fit
from scorecard_kit.selection.stepwise_rules import Criterion, Direction

Method: TypeAlias = str | Callable[..., Any]
Stage: TypeAlias = Method | Mapping[str, Any] | tuple[Method, Mapping[str, Any]]


class ModelOptions(TypedDict, total=False):
    """All but the binning limits, in the order of the Reproduction sheet."""

    variables: Annotated[
        Sequence[str] | None,
        Option(
            "The candidates. By default every column without a role.", label="Variables, if not all", table="selection"
        ),
    ]
    force_in: Annotated[
        Sequence[str] | Mapping[str, str],
        Option(
            "Variables that pass every screen and stay in the model. Given as in `drop`, each has a reason, which the "
            "pack records.",
            label="Variables forced in",
            default=[],
            table="selection",
        ),
    ]
    drop: Annotated[
        Mapping[str, str],
        Option(
            "Variables to leave out, each with the reason, which the pack records. What is derived from one goes too.",
            label="Variables dropped",
            default={},
            table="selection",
            metavar="VARIABLE:REASON",
            repeats=True,
        ),
    ]
    expected: Annotated[
        Mapping[str, ExpectedTrend],
        Option(
            "By variable, how the bad rate should move: ascending or descending. It is the trend of the bins unless a "
            "constraint names another, and a finding says if the data contradict it.",
            label="Expected directions",
            default={},
            table="selection",
            metavar="VARIABLE:DIRECTION,...",
        ),
    ]
    solver: Annotated[
        Solver,
        Option(
            "What finds the cuts of the variables that reach the card. 'exact' is built in, and screens the others.",
            label="Solver for the cuts",
            default="optbinning",
            table="binning",
        ),
    ]
    constraints: Annotated[
        Mapping[str, Limits],
        Option(
            "Limits for single variables, as in {'age': {'max_bins': 4}}.",
            label="Limits for single variables",
            default={},
            table="binning",
            flag=False,
        ),
    ]
    overrides: Annotated[
        Sequence[BinEdit],
        Option(
            "Bins made by hand, applied in turn. Each has `variable` and the arguments of `Binning.override`.",
            default=[],
            flag=False,
        ),
    ]
    chain: Annotated[
        Sequence[Stage] | None,
        Option(
            "Selection methods to run in turn, in place of the three screens and three stepwise runs.",
            label="Own chain of selection methods",
            table="selection",
        ),
    ]
    min_iv: Annotated[
        float,
        Option(
            "The IV below which a variable is screened out.",
            label="Least IV to pass the screen",
            default=0.005,
            low=0,
            table="selection",
        ),
    ]
    max_correlation: Annotated[
        float,
        Option(
            "Of two variables whose WoE correlate beyond this, the weaker is screened out.",
            label="Largest correlation of WoE",
            default=0.9,
            low=0,
            high=1,
            table="selection",
        ),
    ]
    max_candidates: Annotated[
        int,
        Option(
            "How many of the best by BSS/WSS go on to stepwise.",
            label="Most candidates for stepwise",
            default=50,
            low=1,
            table="selection",
        ),
    ]
    direction: Annotated[
        Direction,
        Option(
            "Which of the three stepwise runs gives the model.",
            label="Stepwise run that gives the model",
            default="bidirectional",
            table="selection",
        ),
    ]
    criterion: Annotated[
        Criterion,
        Option("What decides each step of stepwise.", label="Stepwise criterion", default="p_value", table="selection"),
    ]
    p_enter: Annotated[
        float | None,
        Option(
            "The p-value to enter. By default 0.05, or less for many candidates.",
            label="p-value to enter",
            automatic=True,
            low=0,
            high=1,
            table="selection",
        ),
    ]
    p_stay: Annotated[
        float | None,
        Option(
            "The p-value to stay. By default the same as to enter.",
            label="p-value to stay",
            automatic=True,
            low=0,
            high=1,
            table="selection",
        ),
    ]
    max_variables: Annotated[
        int | None,
        Option("The most variables in the card.", label="Most variables in the model", low=1, table="selection"),
    ]
    max_vif: Annotated[
        float | None,
        Option(
            "The largest variance inflation that stepwise allows.",
            label="Largest VIF in stepwise",
            low=1,
            table="selection",
        ),
    ]
    discover: Annotated[
        bool,
        Option(
            "Search for ratios, rules on two variables and suppressors, and add those that improve the card.",
            label="Search for derived variables",
            default=False,
            table="selection",
        ),
    ]
    cross_fit: Annotated[
        bool,
        Option(
            "Select on out-of-fold WoE. Otherwise on in-sample WoE, as SAS does, and nothing is shrunk.",
            label="Selection on out-of-fold WoE",
            default=True,
            table="selection",
        ),
    ]
    folds: Annotated[
        int, Option("The number of folds.", label="Folds", default=FOLDS, low=2, high=50, table="selection")
    ]
    # The flag of this name, which seeds the split, sets this too.
    seed: Annotated[
        int, Option("The seed of the folds.", label="Seed of the folds", default=0, table="selection", flag=False)
    ]
    fit: Annotated[
        Fit,
        Option(
            "One coefficient for each variable's WoE, or points for each bin.",
            label="Fit of the points",
            default="woe",
            table="scorecard",
        ),
    ]
    shrink: Annotated[
        bool,
        Option(
            "Shrink the log-odds, so that the PDs hold on new applicants.",
            label="Shrinkage of the log-odds",
            default=True,
            table="scorecard",
        ),
    ]
    min_log_odds_gap: Annotated[
        float | None,
        Option(
            "Neighbouring bins whose log-odds in the card differ by less are joined. By default 0.07, or 0 without "
            "cross-fitting. Bins that the analyst supplies or overrides are never joined.",
            label="Least gap in the card's log-odds",
            low=0,
            table="scorecard",
        ),
    ]
    base_score: Annotated[
        float, Option("The score at the base odds.", label="Base score", default=600, table="scorecard")
    ]
    base_odds: Annotated[
        float,
        Option(
            "The goods to one bad at the base score.",
            label="Base odds",
            default=50,
            low=0,
            exclusive=True,
            table="scorecard",
        ),
    ]
    pdo: Annotated[
        float,
        Option(
            "The points that double the odds.",
            label="Points to double the odds",
            default=20,
            low=0,
            exclusive=True,
            table="scorecard",
        ),
    ]
    decimals: Annotated[
        int | None,
        Option(
            "The decimals of the points. By default none, unless fewer than 10 points double the odds.",
            label="Decimals of the points",
            automatic=True,
            low=0,
            high=9,
            table="scorecard",
        ),
    ]
    score_range: Annotated[
        Sequence[float] | None,
        Option(
            "The lowest and the highest possible score, such as 300 and 850, in place of the base score and the PDO.",
            label="Score range, if it sets base score and PDO",
            table="scorecard",
            metavar="LOW,HIGH",
        ),
    ]
    higher_is_safer: Annotated[
        bool,
        Option(
            "Which way the card's score runs.",
            label="A higher value is safer",
            default=True,
            table="scorecard",
            opposite="higher-is-riskier",
        ),
    ]
    separate_base_points: Annotated[
        bool,
        Option(
            "Put the intercept on a line of its own, so that a bin of average risk has 0 points.",
            label="Base points on a line of their own",
            default=False,
            table="scorecard",
        ),
    ]
    default_rate: Annotated[
        float | None,
        Option(
            "The mean PD to shift the card to. `oversampled` must then say why.",
            label="Default rate to shift to",
            low=0,
            high=1,
            exclusive=True,
            table="scorecard",
        ),
    ]
    oversampled: Annotated[
        bool | None,
        Option(
            "True if development has too many bads. False if it is the real mix, and the rate is for another climate.",
            label="Bads were oversampled",
            table="scorecard",
            opposite="not-oversampled",
        ),
    ]
    unseen: Annotated[
        UnseenPolicy,
        Option(
            "What the card does with a value that development never saw.",
            label="Points for unseen values",
            default="neutral",
            table="scorecard",
        ),
    ]
    reasons: Annotated[
        Mapping[str, str],
        Option(
            "The bank's wording for each variable as a reason for a low score.",
            label="Wording of reasons",
            default={},
            table="scorecard",
            flag=False,
        ),
    ]
    cutoff: Annotated[
        float | None,
        Option(
            "The score from which an applicant is approved. The card stores it.", label="Cut-off", table="scorecard"
        ),
    ]
    grades: Annotated[
        MasterScale | None,
        Option(
            "The master scale: each grade with its highest PD, of which the last is 1. The card stores it.",
            label="Master scale",
            table="validation",
            metavar="GRADE:PD,...",
        ),
    ]
    groups: Annotated[
        Mapping[str, Sequence[float] | None],
        Option(
            "For the figures of fairness: the cuts of protected columns, and other columns, as in {'age': [25, 62]}.",
            label="Cuts between groups",
            default={},
            table="fairness",
            flag=False,
        ),
    ]
    reference: Annotated[
        Mapping[str, str | int | float],
        Option(
            "By column, the group that the others are compared with. By default the most approved.",
            label="Reference groups",
            default={},
            table="fairness",
            metavar="COLUMN:GROUP,...",
        ),
    ]
    age: Annotated[
        str | None,
        Option(
            "The column of ages in years, if its name does not show it.",
            label="Age column",
            table="fairness",
            metavar="COLUMN",
        ),
    ]
    hold_outs_seen: Annotated[
        Sequence[Literal["test", "out_of_time"]],
        Option(
            "The hold-outs that were looked at while bins were edited: test, out_of_time or both. The pack says so.",
            label="Hold-outs seen while bins were edited",
            default=[],
            table="validation",
        ),
    ]
    segment: Annotated[
        str | None,
        Option(
            "A column whose values are also validated one by one.",
            label="Segment column",
            table="validation",
            metavar="COLUMN",
        ),
    ]
    existing_score: Annotated[
        str | None,
        Option(
            "A column with the score in use, to compare with.",
            label="Existing score column",
            table="validation",
            metavar="COLUMN",
        ),
    ]
    existing_higher_is_safer: Annotated[
        bool,
        Option(
            "Which way the existing score runs. For a PD, higher is riskier.",
            label="A higher existing score is safer",
            default=True,
            table="validation",
            opposite="existing-higher-is-riskier",
        ),
    ]
    exposure: Annotated[
        float | str | None,
        Option(
            "The amount lent, as a number or a column. By default 1 for each loan.",
            label="Exposure",
            table="strategy",
            metavar="N|COLUMN",
        ),
    ]
    margin: Annotated[
        float | str | None,
        Option(
            "The share of the exposure that a good loan earns, as a number or a column.",
            label="Margin",
            table="strategy",
            metavar="SHARE|COLUMN",
        ),
    ]
    lgd: Annotated[
        float | str | None,
        Option(
            "The share of the exposure that a bad loan loses, as a number or a column.",
            label="Loss given default",
            table="strategy",
            metavar="SHARE|COLUMN",
        ),
    ]
    max_bad_rate: Annotated[
        float | None,
        Option(
            "A cap on the bad rate at the best cut-off.",
            label="Cap on the bad rate",
            table="strategy",
            metavar="SHARE",
        ),
    ]
    min_approval_rate: Annotated[
        float | None,
        Option(
            "A floor on the approval rate at the best cut-off.",
            label="Floor on the approval rate",
            table="strategy",
            metavar="SHARE",
        ),
    ]
    benchmark: Annotated[
        bool,
        Option(
            "Measure gradient boosting beside the card on each hold-out. `discover` does so too.",
            label="Benchmark against boosting",
            default=False,
            table="validation",
        ),
    ]


class DevelopOptions(ModelOptions, Limits, total=False):
    """Every keyword that `develop` takes, besides the samples, `binning` and `policy`."""
