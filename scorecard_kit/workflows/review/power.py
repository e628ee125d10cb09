"""Each variable's power on its own: with intervals, and on other rows."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from scorecard_kit import selection
from scorecard_kit.binning.binning import Binning
from scorecard_kit.core.counts import Counts, gini, information_values, ks, merge_ties, weight_of_evidence
from scorecard_kit.core.progress import progress
from scorecard_kit.data.draws import bootstrap_counts
from scorecard_kit.data.sample import Sample
from scorecard_kit.data.samples import DEVELOPMENT, Samples
from scorecard_kit.validation.discrimination import discrimination
from scorecard_kit.validation.scored import Scored

MEASURES = ("iv", "ks", "gini", "power")
INTERVAL_RESAMPLES = 200


def _measures(counts: Counts) -> dict[str, float]:
    woe = weight_of_evidence(counts)
    _, by_risk = merge_ties(woe, counts)
    iv = float(information_values(counts).sum())
    return {"iv": iv, "ks": ks(by_risk), "gini": gini(by_risk), "power": _between_over_within(woe, counts)}


def _between_over_within(woe: np.ndarray, counts: Counts) -> float:
    centred = woe - counts.share @ woe
    between = float((counts.bads @ centred) ** 2 * (1 / counts.bads.sum() + 1 / counts.goods.sum()))
    within = float(counts.count @ centred**2) - between
    if within > 1e-9 * between:
        return between / within
    return np.inf if between > 0 else 0.0


def _bootstrapped(sample: Sample, binning: Binning, names: Sequence[str], seed: int) -> dict[str, pd.DataFrame]:
    """By variable, its measures on each bootstrap sample, with the bins held fixed."""
    rows, rng = sample.in_memory(), np.random.default_rng(seed)
    bin_of_rows = {name: binning[name].bins.assign(rows.column(name)) for name in names}
    draws: dict[str, list[dict[str, float]]] = {name: [] for name in names}
    for _ in progress(range(INTERVAL_RESAMPLES), "Intervals", "sample"):
        picked = np.repeat(np.arange(len(rows)), bootstrap_counts(rows, rng))
        bad, weight = rows.bad[picked], None if rows.weight is None else rows.weight[picked]
        for name in names:
            counts = Counts.tally(bin_of_rows[name][picked], len(binning[name].bins), bad, weight)
            draws[name].append(_measures(counts))
    return {name: pd.DataFrame(draws[name]) for name in names}


def power_table(
    samples: Samples, binning: Binning, names: list[str], candidates: Sequence[str], seed: int
) -> pd.DataFrame:
    """Each measure with its 95% bootstrap interval and its rank among the candidates; then on other rows."""
    sample = samples.development
    of_all = pd.DataFrame([_measures(binning[name].counts) for name in candidates], list(candidates), list(MEASURES))
    draws = _bootstrapped(sample, binning, names, seed)

    table = pd.DataFrame(index=pd.Index(names, name="variable", dtype=object))
    for measure in MEASURES:
        table[measure] = of_all[measure].reindex(names)
        for end, share in (("low", 0.025), ("high", 0.975)):
            table[f"{measure}_{end}"] = [np.quantile(draws[name][measure], share, method="nearest") for name in names]
        table[f"{measure}_rank"] = of_all[measure].round(12).rank(ascending=False, method="min").reindex(names)

    out_of_fold_iv = selection.information_value(sample, binning, variables=names, seed=seed)
    table["iv_out_of_fold"] = out_of_fold_iv.table["statistic"]
    table["gini_out_of_fold"] = selection.ks(sample, binning, variables=names, seed=seed).table["gini"]
    for label, rows in samples.items():
        rankings = [discrimination(Scored.of(rows, binning[name].woe_of, [name])) for name in names]
        if label != DEVELOPMENT:
            table[f"gini_{label}"] = [ranking["gini"] for ranking in rankings]
        table[f"gini_error_{label}"] = [ranking["gini_error"] for ranking in rankings]
    return table


def raw_p_values(sample: Sample, names: Sequence[str]) -> pd.Series:
    """The evidence in a variable's values, which bins may have missed: of a trend, or else of any difference."""
    of_trend = selection.spearman(sample, variables=names).table["p_value"]
    of_levels = selection.chi_square(sample, variables=list(of_trend.index[of_trend.isna()])).table["p_value"]
    return of_trend.fillna(of_levels).fillna(1.0).rename("raw_p_value")
