"""A card's variables on a sample: their bins, and how far they have moved since development."""

import math
from collections.abc import Mapping

import numpy as np
import pandas as pd

from scorecard_kit.core.counts import Counts, Frequencies, gini, merge_ties, psi, psi_p_value, weight_of_evidence
from scorecard_kit.core.long_tails import expected_counts
from scorecard_kit.core.scorecard import Scorecard
from scorecard_kit.validation.chance import variance_of_bads
from scorecard_kit.validation.scored import Scored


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
    card: Scorecard, by_bin: Mapping[str, Counts | Frequencies], baseline_inflation: float, inflation: float
) -> pd.DataFrame:
    rows = []
    for name, characteristic in card.characteristics.items():
        actual = by_bin[name]
        expected = expected_counts(characteristic.bins, characteristic.counts, actual, baseline_inflation)
        rows.append(
            {
                "variable": name,
                "psi": psi(expected, actual),
                "psi_p_value": psi_p_value(expected, actual, baseline_inflation, inflation),
                "points_shift": float((actual.share - characteristic.counts.share) @ characteristic.points),
                "unseen_rows": int(actual.rows[characteristic.unseen].sum()),
            }
        )
    return pd.DataFrame(rows)


def variable_ranking(card: Scorecard, by_bin: Mapping[str, Counts], scored: Scored) -> pd.DataFrame:
    """Each variable's Gini by its development WoE, and the one-sided p-value that it now points the wrong way."""
    rows = []
    for name, characteristic in card.characteristics.items():
        # A bin that was empty in development has no place in the order to lose.
        seen = characteristic.counts.rows > 0
        woe, counts = weight_of_evidence(characteristic.counts)[seen], by_bin[name][seen]
        if not (counts.good_rows.any() and counts.bad_rows.any()):
            continue
        centred, bad_rates = woe - counts.share @ woe, np.full(len(woe), float(counts.total.bad_rate))
        variance = float(variance_of_bads(counts, bad_rates, scored.weight_ratio) @ centred**2) * scored.inflation
        z = float(counts.bads @ centred) / math.sqrt(variance) if variance > 1e-12 else 0.0
        _, by_risk = merge_ties(woe, counts)
        rows.append({"variable": name, "gini": gini(by_risk), "p_reversed": math.erfc(z / math.sqrt(2)) / 2})
    return pd.DataFrame(rows, columns=["variable", "gini", "p_reversed"])
