"""What each cut-off approves, and how that differs from an existing score."""

import numpy as np
import pandas as pd

from scorecard_kit.core.counts import Counts, ratio
from scorecard_kit.core.errors import ScorecardError
from scorecard_kit.core.names import column_of
from scorecard_kit.core.scorecard import Scorecard
from scorecard_kit.core.values import as_numbers
from scorecard_kit.data.batch import Batch
from scorecard_kit.data.sample import Sample
from scorecard_kit.validation.bands import score_bands
from scorecard_kit.validation.discrimination import delong_test
from scorecard_kit.validation.scored import Scored, by_score


def _at_or_above(scores: np.ndarray, values: np.ndarray, cutoffs: np.ndarray) -> np.ndarray:
    return np.append(np.cumsum(values[::-1])[::-1], 0)[np.searchsorted(scores, cutoffs)]


def cutoff_table(card: Scorecard, scored: Scored) -> pd.DataFrame:
    """Approving every score from the cut-off up, at steps of about 5% of development."""
    counts, cutoffs = (
        scored.counts,
        np.array([min(card.development_scores[0], scored.scores[0]), *score_bands(card, 20).cuts]),
    )
    expected = counts.count * card.scaling.probability_of_default(scored.scores)
    approved, bads, risk = (
        _at_or_above(scored.scores, values, cutoffs) for values in (counts.count, counts.bads, expected)
    )
    return pd.DataFrame(
        {
            "cutoff": cutoffs,
            "approval_rate": approved / approved[0],
            "bad_rate": ratio(bads, approved),
            "mean_pd": ratio(risk, approved),
            "bads_declined": 1 - bads / bads[0],
            "goods_declined": 1 - (approved - bads) / (approved[0] - bads[0]),
        }
    )


def against_existing(
    card: Scorecard, sample: Sample, column: str, higher_is_safer: bool
) -> tuple[dict[str, float], pd.DataFrame]:
    """DeLong's test, and the swap sets at equal approval rates, on the rows that have the existing score."""
    sign, codes, columns = 1 if higher_is_safer else -1, sample.special_codes.get(column, ()), [*card.variables, column]

    def existing(frame: pd.DataFrame) -> np.ndarray:
        return sign * as_numbers(column_of(frame, column), codes)[0].astype(float)

    def ours(frame: pd.DataFrame) -> np.ndarray:
        return np.where(np.isnan(existing(frame)), np.nan, card.total_points(frame))

    new, old = by_score(sample, ours, columns), by_score(sample, existing, columns)
    if not (old.counts.good_rows.any() and old.counts.bad_rows.any()):
        raise ScorecardError(
            f"The existing score {column!r} is missing for all goods or all bads of a sample. Fill it in, or leave it "
            "out."
        )
    test = delong_test(sample, ours, existing, columns)

    cutoffs = np.array(score_bands(card, 10).cuts)
    wanted, reached = (
        _at_or_above(new.values, new.counts.share, cutoffs),
        _at_or_above(old.values, old.counts.share, old.values),
    )
    theirs = [old.values[np.abs(reached - share).round(12).argmin()] for share in wanted]

    def swaps(batch: Batch) -> list[Counts]:
        score, other = ours(batch.frame), existing(batch.frame)
        cells = (
            np.where(np.isnan(other), 4, (score >= a) + 2 * (other >= b)) for a, b in zip(cutoffs, theirs, strict=True)
        )
        return [Counts.tally(cell, 5, batch.bad, batch.weight)[:4] for cell in cells]

    rows = [
        {
            "cutoff": cutoff,
            "approval_rate": sets.share[[1, 3]].sum(),
            "bad_rate": float(sets[[1, 3]].total.bad_rate),
            "existing_cutoff": sign * other,
            "existing_approval_rate": sets.share[2:].sum(),
            "existing_bad_rate": float(sets[2:].total.bad_rate),
            "swap_in_share": sets.share[1],
            "swap_in_bad_rate": sets.bad_rate[1],
            "swap_out_share": sets.share[2],
            "swap_out_bad_rate": sets.bad_rate[2],
        }
        for cutoff, other, sets in zip(cutoffs, theirs, sample.summarise(swaps, columns), strict=True)
    ]
    return test | {"rows_left_out": sample.rows - test["rows"]}, pd.DataFrame(rows)
