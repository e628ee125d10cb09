"""Whether predicted PDs match observed bad rates."""

import math

from scorecard_kit.core.scorecard import Scaling
from scorecard_kit.validation.scored import Scored


def calibration_in_the_large(scored: Scored, scaling: Scaling) -> dict[str, float]:
    """The mean PD, and the two-sided p-value of the bad rate's distance from it."""
    counts, risk = scored.counts, scaling.probability_of_default(scored.scores)
    total = counts.total
    excess = float(total.bads - counts.count @ risk)
    # What the card implies for independent rows of this mean weight, and what the rows themselves show.
    variance = float(counts.count @ (risk * (1 - risk)) * total.count / total.rows)
    if (
        any(batch.customer is not None for batch in scored.batches)
        or abs(total.design_effect * total.rows / total.count - 1) > 1e-9
    ):
        shift = excess / total.count
        variance = variance if total.pure else scored.variance(scored.by_row(-risk - shift, 1 - risk - shift))
    p_value = math.erfc(abs(excess) / math.sqrt(2 * variance)) if variance > 0 else float(excess == 0)
    return {"mean_pd": float(counts.count @ risk / total.count), "calibration_p_value": p_value}
