"""What each cut-off approves."""

import numpy as np
import pandas as pd

from scorecard_kit.core.counts import ratio
from scorecard_kit.validation.baseline import Baseline
from scorecard_kit.validation.scored import Scored


def at_or_above(scores: np.ndarray, values: np.ndarray, cutoffs: np.ndarray) -> np.ndarray:
    """For each cut-off, the sum of the `values` whose score reaches it."""
    from_the_top = np.append(np.cumsum(values[::-1])[::-1], 0)
    return from_the_top[np.searchsorted(scores, cutoffs)]


def cutoff_table(baseline: Baseline, scored: Scored) -> pd.DataFrame:
    """Approving the cut-off and every safer score: at each grade, or at steps of about 5% of the baseline."""
    scorer, counts = baseline.scorer, scored.counts
    if scorer.axis.grade_scores:
        cutoffs = np.array(scorer.axis.grade_scores)
    else:
        cutoffs = np.array([min(baseline.scores[0], scored.scores[0]), *baseline.bands(20).cuts])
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
