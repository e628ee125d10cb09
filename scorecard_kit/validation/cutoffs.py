"""What each cut-off approves."""

import numpy as np
import pandas as pd

from scorecard_kit.core.counts import ratio
from scorecard_kit.validation.baseline import Baseline
from scorecard_kit.validation.scored import Scored
from scorecard_kit.validation.scorer import CardScorer, Scorer


def at_or_above(scores: np.ndarray, values: np.ndarray, cutoffs: np.ndarray) -> np.ndarray:
    """For each cut-off, the sum of the `values` whose score reaches it."""
    from_the_top = np.append(np.cumsum(values[::-1])[::-1], 0)
    return from_the_top[np.searchsorted(scores, cutoffs)]


def cutoff_table(baseline: Baseline, scored: Scored) -> pd.DataFrame:
    """Approving the cut-off and every safer score: at each grade, or at steps of about 5% of the baseline."""
    scorer = baseline.scorer
    if scorer.axis.grade_scores:
        cutoffs = np.array(scorer.axis.grade_scores)
    else:
        cutoffs = np.array([min(baseline.scores[0], scored.scores[0]), *baseline.bands(20).cuts])
    return _figures_at(cutoffs, scorer, scored)


def at_own_cutoff(scorer: CardScorer, cutoff: float, scored: Scored) -> pd.DataFrame:
    """The same row for the card's own cut-off, which is seldom one of those steps."""
    return _figures_at(np.array([-np.inf, scorer.card.scaling.sign * cutoff]), scorer, scored).iloc[1:]


def _figures_at(cutoffs: np.ndarray, scorer: Scorer, scored: Scored) -> pd.DataFrame:
    """The first cut-off approves all."""
    counts = scored.counts
    approved = at_or_above(scored.scores, counts.count, cutoffs)
    bads = at_or_above(scored.scores, counts.bads, cutoffs)
    expected_bads = at_or_above(scored.scores, counts.count * scorer.pds(scored.scores), cutoffs)
    goods = approved - bads
    return pd.DataFrame(
        {
            "cutoff": scorer.axis.named(cutoffs),
            "approval_rate": approved / approved[0],
            "bad_rate": ratio(bads, approved),
            "mean_pd": ratio(expected_bads, approved),
            "bads_declined": 1 - bads / bads[0],
            "goods_declined": 1 - goods / goods[0],
        }
    )
