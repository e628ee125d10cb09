"""Numbers without a percent sign in a column of percentages."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from scorecard_kit.core.errors import ScorecardError
from scorecard_kit.core.numbers import mask

_ABOVE_THE_LARGEST = 1.5  # times the largest percentage: up to there a fraction still belongs among them


def may_lack_the_sign(bare: np.ndarray, fractions: np.ndarray) -> np.ndarray:
    """Which numbers are not clearly fractions. 0.35 beside 35% is one, and 0.9 among 0.5% to 20% is not."""
    sizes = np.abs(fractions[fractions != 0])
    if not len(sizes):
        return np.zeros(len(bare), dtype=bool)
    # Beyond the scale of the percentages, or below zero where none is, a number is a code such as 999 or -9.
    on_the_scale = (np.abs(bare) <= max(100, 200 * sizes.max())) & ((bare > 0) | (fractions < 0).any())
    fits_with_a_sign = np.abs(bare) / 100 >= sizes.min()
    too_large_without = np.abs(bare) > _ABOVE_THE_LARGEST * sizes.max()
    return np.asarray(on_the_scale & (fits_with_a_sign | too_large_without))


def check_percent_signs(name: str, texts: pa.Array, numbers: np.ndarray, way_out: str) -> None:
    """`texts` are a column's distinct values, and `numbers` what they read as."""
    signed = mask(pc.match_substring(texts, "%")) & ~np.isnan(numbers)
    if (wrong := may_lack_the_sign(np.where(signed, np.nan, numbers), numbers[signed])).any():
        bare = texts[int(np.argmax(wrong))].as_py()
        percentage = texts[int(np.argmax(signed))].as_py()
        raise ScorecardError(
            f"Column {name!r} has {bare!r} beside {percentage!r}, so a percent sign may be missing. Write them all in "
            f"one way, or name the column in {way_out}."
        )
