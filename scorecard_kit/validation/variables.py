"""A card's variables on a sample: their bins, and how far they have moved since development."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from scorecard_kit.core.counts import Counts, Frequencies, psi, psi_p_value, weight_of_evidence
from scorecard_kit.core.long_tails import expected_counts
from scorecard_kit.core.scorecard import Scorecard


def bin_table(card: Scorecard, by_bin: Mapping[str, Counts]) -> pd.DataFrame:
    return pd.concat(
        pd.DataFrame(
            {
                "variable": name,
                "bin": card.characteristics[name].bins.labels,
                "rows": counts.rows,
                "count": counts.count,
                "share": counts.share,
                "goods": counts.goods,
                "bads": counts.bads,
                "bad_rate": counts.bad_rate,
                "woe": np.where(counts.rows > 0, weight_of_evidence(counts), np.nan),
            }
        )
        for name, counts in by_bin.items()
    )


def variable_stability(
    card: Scorecard, by_bin: Mapping[str, Counts | Frequencies], rows_per_customer: float
) -> pd.DataFrame:
    rows = []
    for name, characteristic in card.characteristics.items():
        actual = by_bin[name]
        expected = expected_counts(characteristic.bins, characteristic.counts, actual, rows_per_customer)
        rows.append(
            {
                "variable": name,
                "psi": psi(expected, actual),
                "psi_p_value": psi_p_value(expected, actual, rows_per_customer),
                "points_shift": float((actual.share - characteristic.counts.share) @ characteristic.points),
                "unseen_rows": int(actual.rows[characteristic.unseen].sum()),
            }
        )
    return pd.DataFrame(rows)
