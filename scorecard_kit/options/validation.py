"""The options that `validate` and `review_shortlist` have besides those of `develop`, for their flags and labels."""

from collections.abc import Mapping, Sequence
from typing import Annotated, TypedDict

from scorecard_kit.core.option import Option
from scorecard_kit.validation.groups import Period
from scorecard_kit.validation.measurements import BANDS


class ScoreOptions(TypedDict, total=False):
    """What the values of a `ScoreColumn` mean."""

    is_pd: Annotated[
        bool,
        Option("The numbers are probabilities of default, from 0 to 1.", label="The values are PDs", default=False),
    ]
    higher_is_safer: Annotated[
        bool | None,
        Option(
            "Which way a column of numbers runs. By default higher is safer, and it is an error if the outcomes show "
            "the opposite.",
            label="A higher value is safer",
            opposite="higher-is-riskier",
        ),
    ]
    order: Annotated[
        Sequence[str] | None,
        Option("The grades from safest to riskiest, where their names do not show it.", label="Grades, safest first"),
    ]
    pds: Annotated[
        Mapping[str, float] | None,
        Option(
            "The PD of each grade, so that calibration can be tested.",
            label="PDs of the grades",
            metavar="GRADE:PD,...",
        ),
    ]
    base_score: Annotated[
        float | None, Option("The score at the base odds. With the next two, calibration can be tested.")
    ]
    base_odds: Annotated[float | None, Option("The goods to one bad at the base score.")]
    pdo: Annotated[float | None, Option("The points that double the odds.")]


class MeasuringOptions(TypedDict, total=False):
    bands: Annotated[
        int,
        Option("The score bands of the gains table, the PSI and Hosmer-Lemeshow.", label="Score bands", default=BANDS),
    ]
    period: Annotated[
        Period | None,
        Option(
            "The periods to compare. By default the finest that gives about 20 or fewer.",
            label="Length of a period",
            automatic=True,
        ),
    ]


class ReviewOptions(TypedDict, total=False):
    resamples: Annotated[
        int,
        Option(
            "The bootstrap samples in which stepwise is run again.", label="Bootstrap samples for stepwise", default=30
        ),
    ]
    shuffles: Annotated[
        int, Option("The shuffled targets that each IV is held against.", label="Shuffled targets", default=199)
    ]
