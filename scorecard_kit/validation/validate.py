"""validate: a card's performance and stability on each sample."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from scorecard_kit.core.bins import Bins
from scorecard_kit.core.counts import Counts, gini, psi, psi_p_value, weight_of_evidence
from scorecard_kit.core.errors import ScorecardError, check_number
from scorecard_kit.core.scorecard import Scorecard
from scorecard_kit.data.dates import period_unit, periods
from scorecard_kit.data.sample import Sample, check_sample
from scorecard_kit.validation.bands import count_bands, curve_points, gains_table, score_bands, score_distribution
from scorecard_kit.validation.calibration import calibration_in_the_large
from scorecard_kit.validation.discrimination import discrimination
from scorecard_kit.validation.scored import Scored, ScoredBatch


@dataclass(frozen=True, repr=False, eq=False)
class Validation:
    """Every PSI here is against the development counts that the card stores.

    Attributes:
        performance: By sample: size, Gini and KS with 95% intervals, score PSI, mean PD against bad rate.
        periods: The same by sample and period, for the samples with dates.
        gains: By sample and score band, on bands fixed at development.
        curves: By sample, the points of the ROC, CAP and KS curves.
        distribution: The scores of goods and of bads in development, in bands of equal width.
        bins: By sample, variable and bin: counts, bad rate and WoE.
        stability: By sample and variable: PSI, the shift in mean points, and the rows that were unseen.
        rounding: By sample: what rounding the points does to scores and Gini.
    """

    performance: pd.DataFrame
    periods: pd.DataFrame
    gains: pd.DataFrame
    curves: pd.DataFrame
    distribution: pd.DataFrame
    bins: pd.DataFrame
    stability: pd.DataFrame
    rounding: pd.DataFrame

    def __repr__(self) -> str:
        shown = ["rows", "bad_rate", "mean_pd", "gini", "gini_low", "gini_high", "ks", "psi"]
        return f"Validation\n{self.performance[shown].round(4).to_string()}"


def validate(
    card: Scorecard,
    development: Sample | None = None,
    test: Sample | None = None,
    out_of_time: Sample | None = None,
    *,
    bands: int = 10,
) -> Validation:
    """Measure a card on each sample given, with its weights."""
    check_number("bands", bands, 2, 100, whole=True)
    given = {"development": development, "test": test, "out_of_time": out_of_time}
    samples = {name: sample for name, sample in given.items() if sample is not None}
    if not isinstance(card, Scorecard) or not samples:
        raise ScorecardError(
            "Give a Scorecard and at least one sample, as in validate(card, development=dev, test=test)."
        )
    score_band = score_bands(card, bands)
    performance, rounding, gains, curves, bins, stability, scored = {}, {}, {}, {}, {}, {}, {}
    for name, sample in samples.items():
        check_sample(sample, name)
        scored[name], unrounded, by_bin = _score(card, sample)
        scores, counts = scored[name].scores, scored[name].counts
        performance[name] = _performance(card, score_band, scored[name])
        rounding[name] = _rounding(scored[name], unrounded, performance[name]["gini"])
        gains[name], curves[name] = gains_table(card, score_band, scores, counts), curve_points(scores, counts)
        bins[name], stability[name] = _bin_table(card, by_bin), _stability(card, by_bin, scored[name].repetition)
    return Validation(
        performance=pd.DataFrame.from_dict(performance, orient="index").rename_axis("sample"),
        periods=_by_period(card, score_band, samples, scored),
        gains=_stacked(gains),
        curves=_stacked(curves),
        distribution=score_distribution(card),
        bins=_stacked(bins),
        stability=_stacked(stability),
        rounding=pd.DataFrame.from_dict(rounding, orient="index").rename_axis("sample"),
    )


def _stacked(tables: Mapping[str, pd.DataFrame]) -> pd.DataFrame:
    return pd.concat(tables, names=["sample"]).reset_index("sample").reset_index(drop=True)


def _score(card: Scorecard, sample: Sample) -> tuple[Scored, Scored, dict[str, Counts]]:
    """One pass: the scores, the scores without rounding, and each variable's counts by bin."""
    rounded, unrounded = [], []
    tallies: dict[str, list[Counts]] = {name: [] for name in card.variables}
    for batch in sample.batches():
        assigned = card.assign(batch.frame)
        exact = np.zeros(len(batch.bad))
        for name, part in card.characteristics.items():
            exact += np.array(part.unrounded_points)[assigned[name]]
            tallies[name].append(Counts.tally(assigned[name], len(part.bins), batch.bad, batch.weight))
        rounded.append(ScoredBatch(card.add_points(assigned), batch.bad, batch.weight, batch.customer))
        unrounded.append(ScoredBatch(exact, batch.bad, batch.weight, batch.customer))
    return Scored(rounded), Scored(unrounded), {name: Counts.add(parts) for name, parts in tallies.items()}


def _performance(card: Scorecard, bands: Bins, scored: Scored) -> dict[str, Any]:
    counts, total = scored.counts, scored.counts.total
    expected = count_bands(bands, np.array(card.development_scores), card.development_counts)
    actual = count_bands(bands, scored.scores, counts)
    return {
        "rows": int(total.rows),
        "bad_rows": int(total.bad_rows),
        "count": float(total.count),
        "bads": float(total.bads),
        "bad_rate": float(total.bad_rate),
        **discrimination(scored),
        "psi": psi(expected, actual),
        "psi_p_value": psi_p_value(expected, actual, scored.repetition),
        "mean_score": float(counts.share @ scored.scores),
        **calibration_in_the_large(scored, card.scaling),
    }


def _rounding(rounded: Scored, unrounded: Scored, rounded_gini: float) -> dict[str, float]:
    gaps = [np.abs(a.score - b.score) for a, b in zip(rounded.batches, unrounded.batches, strict=True)]
    return {
        "largest_difference": float(max(gap.max() for gap in gaps)),
        "mean_difference": float(sum(gap.sum() for gap in gaps) / sum(map(len, gaps))),
        "gini_unrounded": gini(unrounded.counts),
        "gini": rounded_gini,
    }


def _bin_table(card: Scorecard, by_bin: Mapping[str, Counts]) -> pd.DataFrame:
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


def _stability(card: Scorecard, by_bin: Mapping[str, Counts], repetition: float) -> pd.DataFrame:
    return pd.DataFrame(
        {
            "variable": name,
            "psi": psi(part.counts, by_bin[name]),
            "psi_p_value": psi_p_value(part.counts, by_bin[name], repetition),
            "points_shift": float((by_bin[name].share - part.counts.share) @ part.points),
            "unseen_rows": int(by_bin[name].rows[part.unseen].sum()),
        }
        for name, part in card.characteristics.items()
    )


def _by_period(
    card: Scorecard, bands: Bins, samples: Mapping[str, Sample], scored: Mapping[str, Scored]
) -> pd.DataFrame:
    dates = {name: days for name, sample in samples.items() if (days := sample.in_memory().date) is not None}
    if not dates:
        return pd.DataFrame(columns=["sample", "period"])
    unit, rows = period_unit(np.concatenate(list(dates.values()))), []
    for name, days in dates.items():
        period_of, labels = periods(days, unit)
        for place in np.unique(period_of):
            figures = _performance(card, bands, scored[name].where([period_of == place]))
            rows.append({"sample": name, "period": labels[place], **figures})
    return pd.DataFrame(rows)
