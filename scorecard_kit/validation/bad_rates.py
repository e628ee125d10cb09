"""How sure a bad rate is."""

import numpy as np
from scipy.special import betaincinv

from scorecard_kit.core.counts import Counts
from scorecard_kit.data.effective_size import customer_inflation
from scorecard_kit.data.sample import Sample
from scorecard_kit.validation.chance import bad_weight_ratio, effective_accounts


def bad_rate_intervals(sample: Sample, counts: Counts) -> tuple[np.ndarray, np.ndarray]:
    """The low and high ends of each bad rate's 95% interval, for any bins or classes counted on the sample.

    They allow for weights and repeated customers, and are NaN where there are no rows.
    """
    accounts = effective_accounts(counts, counts.bad_rate, bad_weight_ratio(sample.totals), customer_inflation(sample))
    return exact_interval(counts.bad_rate, accounts)


def exact_interval(bad_rates: np.ndarray, accounts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Clopper and Pearson's 95% interval, for bad rates among so many independent rows."""
    bads, goods = accounts * bad_rates, accounts * (1 - bad_rates)
    low = np.where(bads == 0, 0.0, betaincinv(bads, goods + 1, 0.025))
    high = np.where(goods == 0, 1.0, betaincinv(bads + 1, goods, 0.975))
    return low, high
