"""validate: a card's discrimination, calibration and stability on each sample, period and segment."""

import math
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from scorecard_kit.core.bins import Bins
from scorecard_kit.core.counts import Counts, gini, psi, psi_p_value, weight_of_evidence
from scorecard_kit.core.display import as_html
from scorecard_kit.core.errors import ScorecardError, check_choice, check_number
from scorecard_kit.core.long_tails import expected_counts
from scorecard_kit.core.names import match_names
from scorecard_kit.core.scorecard import Scorecard
from scorecard_kit.data.sample import Sample, check_sample
from scorecard_kit.io.dates import period_unit
from scorecard_kit.model.scaling import with_development
from scorecard_kit.validation.bands import count_bands, curve_points, gains_table, score_bands, score_distribution
from scorecard_kit.validation.calibration import calibration
from scorecard_kit.validation.cutoffs import against_existing, cutoff_table
from scorecard_kit.validation.discrimination import discrimination, drop_p_value
from scorecard_kit.validation.grades import Grades, grade_table
from scorecard_kit.validation.scored import ALL, Scored, auc_influence, with_variances
from scorecard_kit.validation.tallies import Tallies

PERIODS = {"month": "M", "quarter": "Q", "year": "Y"}


@dataclass(frozen=True, repr=False, eq=False)
class Validation:
    """Every PSI here is against the development counts that the card stores. A table that lacks its input is empty.

    Attributes:
        performance: By sample: size, Gini and KS with 95% intervals, divergence, the test for a drop in Gini, score
            PSI, mean PD against bad rate, Brier, Hosmer-Lemeshow, slope, intercept and Herfindahl's index.
        periods, segments: The same by sample and period, and by sample and segment.
        gains: By sample and score band, on bands fixed at development.
        grades: By sample and rating grade: PD against bad rate, with Jeffreys' and the binomial test.
        cutoffs: By sample and cut-off: approval rate and bad rate.
        existing, swaps: Against an existing score: DeLong's test by sample, and the swap sets by cut-off.
        curves: By sample, the points of the ROC, CAP and KS curves.
        distribution: The scores of goods and of bads in development, in bands of equal width.
        bins: By sample, variable and bin: counts, bad rate and WoE.
        stability: By sample and variable: PSI, the shift in mean points, and the rows that were unseen.
        period_stability, segment_stability, period_grades, segment_grades: Those tables by period and by segment.
        rounding: By sample: what rounding the points does to scores and Gini.
    """

    performance: pd.DataFrame
    periods: pd.DataFrame
    segments: pd.DataFrame
    gains: pd.DataFrame
    grades: pd.DataFrame
    period_grades: pd.DataFrame
    segment_grades: pd.DataFrame
    cutoffs: pd.DataFrame
    existing: pd.DataFrame
    swaps: pd.DataFrame
    curves: pd.DataFrame
    distribution: pd.DataFrame
    bins: pd.DataFrame
    stability: pd.DataFrame
    period_stability: pd.DataFrame
    segment_stability: pd.DataFrame
    rounding: pd.DataFrame

    def _repr_html_(self) -> str:
        return as_html("Validation", self.performance.T)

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
    grades: Any = None,
    period: str | None = None,
    segment: str | None = None,
    existing_score: str | None = None,
    existing_higher_is_safer: bool = True,
) -> Validation:
    """Measure a card on each sample given, with its weights.

    A card that does not know its development sample takes the first sample given as its baseline.

    Args:
        bands: How many score bands the gains table, the score PSI and Hosmer-Lemeshow have.
        grades: The master scale: each grade's highest PD, `{"A": 0.01, "B": 0.05, "C": 1}`, or rows of `grade`,
            `max_pd` and `pd`. By default, equal steps of the score.
        period: "month", "quarter" or "year". By default the finest that gives about 20 or fewer.
        segment: A column whose values are also measured one by one.
        existing_score: A column with the score in use, to compare with.
    """
    check_number("bands", bands, 2, 100, whole=True)
    check_choice("period", period or "month", list(PERIODS))
    given = {"development": development, "test": test, "out_of_time": out_of_time}
    samples = {name: sample for name, sample in given.items() if sample is not None}
    if not isinstance(card, Scorecard) or not samples:
        raise ScorecardError(
            "Give a Scorecard and at least one sample, as in validate(card, development=dev, test=test)."
        )
    for name, sample in samples.items():
        check_sample(sample, name)
    card = card if card.development_scores else with_development(card, next(iter(samples.values())))
    unit = (
        PERIODS[period] if period else period_unit(np.concatenate([sample.date_range for sample in samples.values()]))
    )
    yardstick = Yardstick.of(card, bands, grades)

    tables: dict[str, list[pd.DataFrame]] = defaultdict(list)
    for name, sample in samples.items():
        segments = match_names(segment, sample.columns, f"the {name} sample (segment=)")
        for key, table in measure(yardstick, sample, name, Tallies(card, unit, segments[0] if segments else None)):
            tables[key].append(table)
        for column in match_names(existing_score, sample.columns, f"the {name} sample (existing_score=)"):
            comparison, swaps = against_existing(card, sample, column, existing_higher_is_safer)
            if comparison["other_gini"] < 0 and not tables["existing"]:
                raise ScorecardError(
                    f"The existing score {column!r} has a Gini of {comparison['other_gini']:.2f}, so it runs the other "
                    f"way. Pass existing_higher_is_safer={not existing_higher_is_safer}."
                )
            tables["existing"].append(labelled(comparison, sample=name))
            tables["swaps"].append(labelled(swaps, sample=name))

    whole = {
        key: pd.concat(tables[key], ignore_index=True) if tables[key] else pd.DataFrame(columns=["sample"])
        for key in Validation.__annotations__
    }
    by_sample = {key: whole[key].set_index("sample") for key in ("performance", "existing", "rounding")}
    return Validation(**whole | by_sample | {"distribution": score_distribution(card)})


def labelled(figures: pd.DataFrame | Mapping[str, Any], **labels: str) -> pd.DataFrame:
    table = figures.reset_index(drop=True) if isinstance(figures, pd.DataFrame) else pd.DataFrame([figures])
    return pd.concat([pd.DataFrame(labels, table.index), table], axis="columns")


@dataclass(frozen=True)
class Yardstick:
    """What is fixed at development, and any group of rows is measured against."""

    card: Scorecard
    bands: Bins
    grades: Grades
    expected: Counts  # by band
    development: Mapping[str, float]  # its discrimination

    @classmethod
    def of(cls, card: Scorecard, bands: int, grades: Any) -> "Yardstick":
        scores, counts, score_band = (
            np.array(card.development_scores),
            card.development_counts,
            score_bands(card, bands),
        )
        variance = float((auc_influence(counts) ** 2 * counts.sums[4:]).sum())
        development = {"gini": gini(counts), "gini_error": 2 * math.sqrt(variance)}
        return cls(card, score_band, Grades.of(card, grades), count_bands(score_band, scores, counts), development)

    def score_stability(self, scores: np.ndarray, counts: Counts, repetition: float) -> dict[str, float]:
        actual = count_bands(self.bands, scores, counts)
        return {
            "psi": psi(self.expected, actual),
            "psi_p_value": psi_p_value(self.expected, actual, repetition),
            "mean_score": float(counts.share @ scores),
        }

    def performance(self, scored: Scored, repetition: float, fitted_here: bool = False) -> dict[str, Any]:
        total, ranking = scored.counts.total, discrimination(scored)
        before = {**self.development, "gini_error": self.development["gini_error"] * math.sqrt(scored.inflation)}
        return {
            "rows": int(total.rows),
            "bad_rows": int(total.bad_rows),
            "count": float(total.count),
            "bads": float(total.bads),
            "bad_rate": float(total.bad_rate),
            **ranking,
            "gini_drop": math.nan if fitted_here else before["gini"] - ranking["gini"],
            "gini_drop_p_value": math.nan if fitted_here else drop_p_value(before, ranking),
            **self.score_stability(scored.scores, scored.counts, repetition),
            **calibration(scored, self.card.scaling, self.bands, fitted_here),
            "herfindahl": float((count_bands(self.grades.bands, scored.scores, scored.counts).share ** 2).sum()),
        }


def measure(yardstick: Yardstick, sample: Sample, name: str, tallies: Tallies) -> Iterator[tuple[str, pd.DataFrame]]:
    """The sample's part of each table."""
    card, repetition = yardstick.card, sample.rows / sample.customers
    columns = [*card.variables, *filter(None, [tallies.segment])]
    groups, unrounded, largest, gaps = sample.summarise(tallies, columns)
    by_score = {key: counted for key, (counted, _) in groups.items()}
    scored = with_variances(
        sample, card.total_points, columns, by_score, tallies.groups, card.scaling.probability_of_default
    )

    for way, label in sorted(scored):
        each, labels = scored[way, label], {"sample": name} | ({} if way == "all" else {way: label})
        prefix = "" if way == "all" else f"{way}_"
        figures = yardstick.performance(each, repetition, (way, name) == ("all", "development"))
        yield "performance" if way == "all" else f"{way}s", labelled(figures, **labels)
        yield f"{prefix}stability", labelled(variable_stability(card, groups[way, label][1], repetition), **labels)
        yield f"{prefix}grades", labelled(grade_table(card, yardstick.grades, each), **labels)

    whole = scored[ALL]
    rounding = {"largest_difference": float(largest), "mean_difference": gaps / sample.rows}
    for key, figures in {
        "gains": gains_table(card, yardstick.bands, whole.scores, whole.counts),
        "curves": curve_points(whole.scores, whole.counts),
        "cutoffs": cutoff_table(card, whole),
        "bins": _bin_table(card, groups[ALL][1]),
        "rounding": rounding | {"gini_unrounded": gini(unrounded.counts), "gini": gini(whole.counts)},
    }.items():
        yield key, labelled(figures, sample=name)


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


def variable_stability(card: Scorecard, by_bin: Mapping[str, Counts], repetition: float) -> pd.DataFrame:
    rows = []
    for name, part in card.characteristics.items():
        actual = by_bin[name]
        expected = expected_counts(part.bins, part.counts, actual, repetition)
        rows.append(
            {
                "variable": name,
                "psi": psi(expected, actual),
                "psi_p_value": psi_p_value(expected, actual, repetition),
                "points_shift": float((actual.share - part.counts.share) @ part.points),
                "unseen_rows": int(actual.rows[part.unseen].sum()),
            }
        )
    return pd.DataFrame(rows)
