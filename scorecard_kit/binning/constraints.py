"""What the analyst requires of a variable's bins."""

from collections.abc import Mapping
from dataclasses import dataclass, fields, replace
from typing import Any

from scorecard_kit.core.errors import ScorecardError, check_choice, check_number, suggestion

TRENDS = ("auto", "monotone", "ascending", "descending", "peak", "valley", "none")
MAX_FINE_CLASSES = 100
# Binnings and replay records of format version 1 do not name these limits. Their bins were made with these values.
VERSION_1_LIMITS = {"min_standard_errors": 0.0, "min_turn_share": 0.0, "cut_rounding": 0.1}


@dataclass(frozen=True)
class Constraints:
    """Limits on the regular bins. Missing values and special codes have bins of their own, outside these limits.

    Attributes:
        max_bins, min_bins: How many bins there may be.
        min_bin_share: The least share of the whole sample in a bin. By default 1.5% of the rows with a regular
            value and at least 30 rows, and less where that would hide a rare flag.
        min_bads, min_goods: The least number of bad and of good rows in a bin. A large bin that is all but pure
            is exempt, because merging it away would hide the strongest signal of all.
        min_gap: The least difference in bad rate between neighbours.
        max_p_value: The largest two-sided p-value for the difference between neighbours.
        min_standard_errors: Of the best bins, neighbours that differ by fewer standard errors are then joined.
        trend: How the bad rate moves as a numeric variable rises. "auto" is monotone unless the data clearly
            show one turn, and "monotone" picks the better direction.
        min_turn_share: The least share of the regular rows in the bin at the top of a peak or the foot of a valley.
        rare_level_share: Levels with a smaller share are pooled. By default those too small to show their own risk.
        fine_classes: How many classes the cuts are chosen among.
        cut_rounding: How far a cut may move, in fine classes, to land on a round number.
    """

    max_bins: int = 10
    min_bins: int = 1
    min_bin_share: float | None = None
    min_bads: int = 5
    min_goods: int = 5
    min_gap: float = 0.0
    max_p_value: float | None = None
    trend: str = "auto"
    rare_level_share: float | None = None
    fine_classes: int = 40
    min_standard_errors: float = 0.5
    min_turn_share: float = 0.1
    cut_rounding: float = 0.4

    def __post_init__(self) -> None:
        check_number("max_bins", self.max_bins, 1, MAX_FINE_CLASSES, whole=True)
        check_number("min_bins", self.min_bins, 1, whole=True)
        check_number("min_bin_share", self.min_bin_share, 0, 1, optional=True)
        check_number("min_bads", self.min_bads, 0, whole=True)
        check_number("min_goods", self.min_goods, 0, whole=True)
        check_number("min_gap", self.min_gap, 0, 1)
        check_number("max_p_value", self.max_p_value, 0, 1, optional=True, exclusive=True)
        check_choice("trend", self.trend, TRENDS)
        check_number("rare_level_share", self.rare_level_share, 0, 1, optional=True)
        check_number("fine_classes", self.fine_classes, 2, MAX_FINE_CLASSES, whole=True)
        check_number("min_standard_errors", self.min_standard_errors, 0)
        check_number("min_turn_share", self.min_turn_share, 0, 1)
        check_number("cut_rounding", self.cut_rounding, 0, 0.5)

    @property
    def class_count(self) -> int:
        return max(self.fine_classes, self.max_bins)

    def changed(self, options: Mapping[str, Any]) -> "Constraints":
        for name in options:
            if name not in CONSTRAINT_NAMES:
                raise ScorecardError(f"There is no binning constraint {name!r}. {suggestion(name, CONSTRAINT_NAMES)}")
        return replace(self, **options)


CONSTRAINT_NAMES = tuple(field.name for field in fields(Constraints))
