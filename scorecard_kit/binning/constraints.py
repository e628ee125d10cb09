"""What the analyst requires of a variable's bins."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Annotated, Any, Literal, Unpack

from typing_extensions import TypedDict  # pydantic cannot read typing's own before Python 3.12

from scorecard_kit.core.errors import ScorecardError, suggestion
from scorecard_kit.core.option import Option, fields_of, with_fields_of

Trend = Literal["auto", "monotone", "ascending", "descending", "peak", "valley", "none"]
MAX_FINE_CLASSES = 100
# Binnings and replay records of format version 1 do not name these limits. Their bins were made with these values.
VERSION_1_LIMITS: dict[str, Any] = {"min_standard_errors": 0.0, "min_turn_share": 0.0, "cut_rounding": 0.1}


class Limits(TypedDict, total=False):
    """The keywords that limit the regular bins."""

    max_bins: Annotated[
        int,
        Option(
            "The most bins for a variable, besides missing and special.",
            label="Most regular bins",
            default=10,
            low=1,
            high=MAX_FINE_CLASSES,
        ),
    ]
    min_bins: Annotated[int, Option("The fewest bins for a variable.", label="Fewest regular bins", default=1, low=1)]
    min_bin_share: Annotated[
        float | None,
        Option(
            "The least share of the whole sample in a bin. By default 1.5% of the rows with a regular value and at "
            "least 30 rows, and less where that would hide a rare flag.",
            label="Least share in a bin",
            automatic=True,
            low=0,
            high=1,
        ),
    ]
    min_bads: Annotated[
        int,
        Option(
            "The fewest bad rows in a bin. A large bin that is all but pure is exempt, because merging it away would "
            "hide the strongest signal of all.",
            label="Fewest bads in a bin",
            default=5,
            low=0,
        ),
    ]
    min_goods: Annotated[
        int,
        Option(
            "The fewest good rows in a bin, with the same exemption.", label="Fewest goods in a bin", default=5, low=0
        ),
    ]
    min_gap: Annotated[
        float,
        Option(
            "The least difference in bad rate between neighbours.",
            label="Least gap in bad rate",
            default=0.0,
            low=0,
            high=1,
        ),
    ]
    max_p_value: Annotated[
        float | None,
        Option(
            "The largest two-sided p-value for the difference between neighbours.",
            label="Largest p-value between bins",
            low=0,
            high=1,
            exclusive=True,
        ),
    ]
    trend: Annotated[
        Trend,
        Option(
            "How the bad rate moves as a numeric variable rises. 'auto' is monotone unless the data clearly show one "
            "turn, and 'monotone' picks the better direction.",
            label="Trend of the bad rate",
            default="auto",
        ),
    ]
    keep_order: Annotated[
        bool,
        Option(
            "Neighbouring bins must keep their order of risk in every period of development. It needs a date column.",
            label="Bins keep their order in every period",
            default=False,
        ),
    ]
    rare_level_share: Annotated[
        float | None,
        Option(
            "Levels with a smaller share are pooled. By default those too small to show their own risk.",
            label="Share below which levels pool",
            automatic=True,
            low=0,
            high=1,
        ),
    ]
    fine_classes: Annotated[
        int,
        Option(
            "How many classes the cuts are chosen among.",
            label="Fine classes",
            default=40,
            low=2,
            high=MAX_FINE_CLASSES,
        ),
    ]
    min_standard_errors: Annotated[
        float,
        Option(
            "Of the best bins, neighbours that differ by fewer standard errors are then joined.",
            label="Least standard errors between bins",
            default=0.5,
            low=0,
        ),
    ]
    min_turn_share: Annotated[
        float,
        Option(
            "The least share of the regular rows in the bin at the top of a peak or the foot of a valley.",
            label="Least share at a peak or valley",
            default=0.1,
            low=0,
            high=1,
        ),
    ]
    cut_rounding: Annotated[
        float,
        Option(
            "How far a cut may move, in fine classes, to land on a round number.",
            label="Room to round a cut, in classes",
            default=0.4,
            low=0,
            high=0.5,
        ),
    ]


_LIMITS = fields_of(Limits)
CONSTRAINT_NAMES = tuple(_LIMITS)


@dataclass(frozen=True)
@with_fields_of(Limits)
class Constraints:
    """Limits on the regular bins. Missing values and special codes have bins of their own, outside these limits.

    Examples:
        >>> limits = sk.Constraints(max_bins=6)
        >>> limits.max_bins, limits.trend
        (6, 'auto')
    """

    if TYPE_CHECKING:

        def __init__(self, **limits: Unpack[Limits]) -> None: ...
        def __getattr__(self, name: str) -> Any: ...

    def __post_init__(self) -> None:
        for name, field in _LIMITS.items():
            field.check_range(getattr(self, name))

    @property
    def class_count(self) -> int:
        """How many fine classes are made: at least as many as there may be bins."""
        return int(max(self.fine_classes, self.max_bins))

    def changed(self, options: Mapping[str, Any]) -> "Constraints":
        """A copy with these limits, which are checked."""
        for name in options:
            if name not in CONSTRAINT_NAMES:
                raise ScorecardError(f"There is no binning constraint {name!r}. {suggestion(name, CONSTRAINT_NAMES)}")
        return replace(self, **options)
