"""A score's discrimination, calibration and stability on each sample, period and segment."""

import math
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from scorecard_kit.core.bins import Bins
from scorecard_kit.core.counts import Counts, Frequencies, effective_size, gini, psi, psi_p_value, ratio
from scorecard_kit.core.display import as_html
from scorecard_kit.core.errors import ScorecardError, check_number, listing
from scorecard_kit.core.master_scale import MasterScale
from scorecard_kit.core.names import match_name
from scorecard_kit.core.tables import rows_by_name
from scorecard_kit.data.history import History
from scorecard_kit.data.sample import Sample
from scorecard_kit.data.samples import OUT_OF_TIME, Samples
from scorecard_kit.validation.bands import count_bands, curve_points, gains_table, score_distribution
from scorecard_kit.validation.baseline import Baseline
from scorecard_kit.validation.calibration import calibration
from scorecard_kit.validation.chance import effective_accounts
from scorecard_kit.validation.cutoffs import at_own_cutoff, cutoff_table
from scorecard_kit.validation.discrimination import discrimination, drop_p_value
from scorecard_kit.validation.final_card import approval_figures, shift_figures
from scorecard_kit.validation.grades import Grades, grade_pairs, grade_table
from scorecard_kit.validation.groups import ALL, Grouping, Period, unit_of
from scorecard_kit.validation.scored import Scored, with_variances
from scorecard_kit.validation.scorer import CardScorer, Scorer
from scorecard_kit.validation.tallies import Rounding, Tallies
from scorecard_kit.validation.two_scores import TwoScores
from scorecard_kit.validation.variables import bin_table, variable_ranking, variable_stability

BANDS = 10
_MOVED_BY_ROUNDING = 0.06  # the most by which rounding the points moves the mean PD, as a share of it
_INDEXED_BY_SAMPLE = ("performance", "existing", "rounding", "unscored", "at_equal_approval")


@dataclass(frozen=True, repr=False, eq=False)
class Measurements:
    """The tables of a validation. Every PSI is against the baseline. A table that lacks its input is empty.

    Attributes:
        performance: By sample: size, Gini and KS with 95% intervals, divergence, the test for a drop in Gini, score
            PSI, mean PD against bad rate, Brier, Hosmer-Lemeshow, slope, intercept and Herfindahl's index.
        periods, segments: The same by sample and period, and by sample and segment.
        gains: By sample and score band, on bands fixed on the baseline.
        grades: By sample and rating grade: PD against bad rate, with Jeffreys' and the binomial test.
        cutoffs, at_cutoff: By sample and cut-off: approval rate and bad rate. The same at the card's own cut-off.
        existing, swaps: Against an existing score: DeLong's test by sample, and the swap sets by cut-off.
        curves: By sample, the points of the ROC, CAP and KS curves. A grade's `score` is its number, 1 for the safest.
        distribution: The scores of goods and of bads in the baseline, in bands of equal width.
        bins: By sample, variable and bin: counts, bad rate and WoE.
        stability: By sample and variable: PSI, the shift in mean points, and the rows that were unseen.
        period_stability, segment_stability, period_grades, segment_grades: Those tables by period and by segment.
        rounding: By sample: what rounding a card's points does to scores and Gini.
        unscored: By sample: the rows without a value in a score column, which no other table counts.
        grade_pairs: By sample and pair of grades: their bad rates, and the tests of their order.
        variable_ranking: By sample, period or segment, and variable: its Gini, and the test that it has reversed.
        at_equal_approval: By sample: the bad rates of this score and the existing one when each approves as many as
            the card's cut-off does, or 80% without one.
        baseline: The counts by score that the others are measured against.
        baseline_sample: The sample whose rows those are; None if they are a card's and no sample given has them.
        fitted_on: The same, if those are the development rows that a card stores, where it was likely fitted.
        level_built_in: The samples whose bad rate must match the mean PD: that one, and a stratified split of it.
        grade_origin: "master_scale"; "column" for a score's own grades; "steps" of a scaled score; or "equal_shares".
        reweighted: The samples whose bads were weighted back, as those of an oversampled card's development are.
        look_oversampled: Hold-outs from another table that have about as many bads, and were not.
    """

    performance: pd.DataFrame
    periods: pd.DataFrame
    segments: pd.DataFrame
    gains: pd.DataFrame
    grades: pd.DataFrame
    period_grades: pd.DataFrame
    segment_grades: pd.DataFrame
    cutoffs: pd.DataFrame
    at_cutoff: pd.DataFrame
    existing: pd.DataFrame
    swaps: pd.DataFrame
    curves: pd.DataFrame
    distribution: pd.DataFrame
    bins: pd.DataFrame
    stability: pd.DataFrame
    period_stability: pd.DataFrame
    segment_stability: pd.DataFrame
    rounding: pd.DataFrame
    unscored: pd.DataFrame
    grade_pairs: pd.DataFrame
    variable_ranking: pd.DataFrame
    at_equal_approval: pd.DataFrame
    baseline: Baseline
    baseline_sample: str | None
    fitted_on: str | None
    level_built_in: tuple[str, ...]
    grade_origin: str
    reweighted: tuple[str, ...] = field(default=(), kw_only=True)
    look_oversampled: tuple[str, ...] = field(default=(), kw_only=True)

    def _repr_html_(self) -> str:
        return as_html("Validation", self.performance.T)

    def __repr__(self) -> str:
        shown = self.performance[["rows", "bad_rate", "mean_pd", "gini", "gini_low", "gini_high", "ks", "psi"]]
        return f"Validation\n{shown.dropna(axis='columns', how='all').round(4).to_string()}"


@dataclass(frozen=True, eq=False)
class SampleTables:
    """One sample's part of each table, by the table's name in `Measurements`."""

    tables: Mapping[str, list[pd.DataFrame]]
    is_baseline: bool


@dataclass(frozen=True)
class Measurer:
    """Measures any rows against a baseline, on score bands and grades that are fixed on it."""

    baseline: Baseline
    bands: Bins
    grades: Grades

    @classmethod
    def of(cls, baseline: Baseline, bands: int, grades: MasterScale | None) -> "Measurer":
        check_number("bands", bands, 2, 100, whole=True)
        return cls(baseline, baseline.scorer.axis.grade_bands or baseline.bands(bands), Grades.of(baseline, grades))

    def score_stability(self, by_band: Counts | Frequencies, inflation: float) -> dict[str, float]:
        """`inflation` is that of these rows, by repeated customers."""
        expected = count_bands(self.bands, self.baseline.scores, self.baseline.counts)
        p_value = psi_p_value(expected, by_band, self.baseline.inflation_beside(inflation), inflation)
        return {
            "psi": psi(expected, by_band),
            "psi_p_value": p_value,
            "effective_size": effective_size(by_band, inflation),
        }

    def tables_of(
        self,
        sample: Sample,
        name: str,
        grouping: Grouping,
        may_be_baseline: bool = False,
        is_fitted: bool = False,
        beside_baseline: bool = False,
    ) -> SampleTables:
        """`is_fitted` says that the PDs were fitted on the baseline's rows; `beside_baseline`, that those came too."""
        scorer = self.baseline.scorer
        columns = [*scorer.columns, grouping.segment] if grouping.segment else scorer.columns
        tally = partial(Tallies.of, scorer=scorer, grouping=grouping)
        tallies = sample.summarise(lambda batch: batch.in_blocks(tally), columns)
        grouping.check_found(tallies.by_score)
        check_both_outcomes_scored(tallies.by_score[ALL].counts if tallies.by_score else None, scorer, name)
        scored = with_variances(sample, scorer.scores, columns, tallies.by_score, grouping, scorer.pds)
        is_own = self.baseline.has_rows_of(scored[ALL].counts)
        is_baseline, is_later = may_be_baseline and is_own, name == OUT_OF_TIME and not is_own

        tables = defaultdict(list)
        for group in sorted(scored):
            labels = {"sample": name} if group == ALL else {"sample": name, group.kind: group.label}
            main_table, prefix = ("performance", "") if group == ALL else (f"{group.kind}s", f"{group.kind}_")
            figures = self._figures(scored[group], is_baseline and group == ALL, is_fitted)
            figures |= self._of_final_card(scored[group], figures, is_own or beside_baseline, is_later)
            tables[main_table].append(labelled(figures, **labels))
            tables[f"{prefix}grades"].append(labelled(grade_table(scorer, self.grades, scored[group]), **labels))
            if isinstance(scorer, CardScorer):
                by_bin, inflation = tallies.by_bin[group], scored[group].share_inflation
                stability = variable_stability(
                    scorer.card, by_bin, self.baseline.inflation_beside(inflation), inflation
                )
                tables[f"{prefix}stability"].append(labelled(stability, **labels))
                ranking = variable_ranking(scorer.card, by_bin, scored[group])
                place = {"sample": name, "period": "", "segment": ""} | labels
                tables["variable_ranking"].append(labelled(ranking, **place))
        for table, content in self._of_whole_sample(sample, scored[ALL], tallies).items():
            tables[table].append(labelled(content, sample=name))
        return SampleTables(tables, is_baseline)

    def _figures(self, scored: Scored, is_baseline: bool, is_fitted: bool) -> dict[str, Any]:
        scorer, total = self.baseline.scorer, scored.counts.total
        ranking = discrimination(scored)
        ranking["ks_score"] = float(scorer.axis.shown(ranking["ks_score"]))
        before = self.baseline.before(scored.inflation)
        accounts = effective_accounts(total, total.bad_rate, scored.weight_ratio, scored.inflation)
        rarer_outcome = min(ratio(total.bads**2, total.bad_squares), ratio(total.goods**2, total.good_squares))
        out_of_fold = self.baseline.gini_out_of_fold if is_baseline and is_fitted else None
        by_grade = count_bands(self.grades.bands, scored.scores, scored.counts)
        return {
            "rows": int(total.rows),
            "bad_rows": int(total.bad_rows),
            "count": float(total.count),
            "bads": float(total.bads),
            "bad_rate": float(total.bad_rate),
            "effective_rows": float(accounts),
            "effective_bads": 0.0 if total.pure else float(rarer_outcome) / scored.inflation,
            **ranking,
            "gini_out_of_fold": math.nan if out_of_fold is None else out_of_fold,
            "gini_drop": math.nan if is_baseline else before["gini"] - ranking["gini"],
            "gini_drop_p_value": math.nan if is_baseline else drop_p_value(before, ranking),
            **self.score_stability(count_bands(self.bands, scored.scores, scored.counts), scored.share_inflation),
            "mean_score": float(scored.counts.share @ scorer.axis.shown(scored.scores)),
            **calibration(scored, scorer, self.bands, fitted_here=is_baseline and is_fitted),
            "herfindahl": float((by_grade.share**2).sum()),
        }

    def _of_final_card(
        self, scored: Scored, figures: dict[str, Any], was_known: bool, is_later: bool
    ) -> dict[str, float]:
        scorer = self.baseline.scorer
        found: dict[str, float] = {}
        if isinstance(scorer, CardScorer) and scorer.card.calibration:
            found |= shift_figures(scorer.card, scored, self.bands, figures, was_known, is_later)
        if isinstance(scorer, CardScorer) and scorer.card.cutoff is not None:
            rate = float(scored.counts.share @ scorer.card.approves(scorer.axis.shown(scored.scores)))
            inflation = self.baseline.inflation_beside(scored.share_inflation)
            found |= approval_figures(scorer.card, rate, figures["effective_size"], inflation)
        return found

    def _of_whole_sample(
        self, sample: Sample, scored: Scored, tallies: Tallies
    ) -> dict[str, pd.DataFrame | dict[str, float]]:
        scorer = self.baseline.scorer
        tables: dict[str, pd.DataFrame | dict[str, float]] = {
            "gains": gains_table(self.baseline, self.bands, scored),
            "curves": curve_points(scorer.axis, scored),
            "cutoffs": cutoff_table(self.baseline, scored),
            "grade_pairs": grade_pairs(self.grades, scored),
        }
        if isinstance(scorer, CardScorer) and scorer.card.cutoff is not None:
            tables["at_cutoff"] = at_own_cutoff(scorer, scorer.card.cutoff, scored)
        if isinstance(scorer, CardScorer) and tallies.rounding:
            tables["bins"] = bin_table(scorer.card, tallies.by_bin[ALL])
            tables["rounding"] = _effect_of_rounding(tallies.rounding, scored)
        else:
            tables["unscored"] = _unscored(sample, scored)
        return tables


def measure(
    baseline: Baseline,
    samples: Samples,
    *,
    taken_from: str | None = None,
    bands: int = BANDS,
    grades: MasterScale | None = None,
    period: Period | None = None,
    segment: str | None = None,
    existing: Scorer | None = None,
) -> Measurements:
    """`taken_from` names the sample that gave the baseline, where it is not a card's own."""
    measurer = Measurer.of(baseline, bands, grades)
    unit = unit_of(period, np.concatenate([sample.date_range for sample in samples.values()]))

    parts: dict[str, list[pd.DataFrame]] = defaultdict(list)
    baseline_sample = None
    for name, sample in samples.items():
        column = match_name(segment, sample.columns, f"the {name} sample (segment=)") if segment else None
        may_be_baseline = name == taken_from if taken_from else baseline_sample is None
        was_known = baseline_sample is not None and not _came_later(name, sample, samples[baseline_sample])
        measured = measurer.tables_of(
            sample, name, Grouping(unit, column), may_be_baseline, taken_from is None, was_known
        )
        if measured.is_baseline:
            baseline_sample = name
        for table, rows in measured.tables.items():
            parts[table] += rows
        if existing is not None:
            both = TwoScores.on(sample, baseline.scorer, existing)
            parts["at_equal_approval"].append(labelled(both.at_equal_approval(), sample=name))
            test = both.delong_test()
            parts["existing"].append(labelled(test | {"rows_left_out": sample.rows - test["rows"]}, sample=name))
            parts["swaps"].append(labelled(both.swap_sets(np.array(baseline.bands(BANDS).cuts)), sample=name))

    parts["distribution"] = [score_distribution(baseline)]
    names = [each.name for each in fields(Measurements) if each.type is pd.DataFrame]
    tables: dict[str, Any] = {name: _whole_table(name, parts[name]) for name in names}
    fitted_on = baseline_sample if taken_from is None else None
    return Measurements(
        **tables,
        baseline=baseline,
        baseline_sample=baseline_sample,
        fitted_on=fitted_on,
        level_built_in=_with_level_built_in(samples, fitted_on, tables["performance"]),
        grade_origin=measurer.grades.origin,
    )


def _came_later(name: str, sample: Sample, development: Sample) -> bool:
    """Whether these are newer rows from another table, which a default rate set beforehand must hold on."""
    if sample.history.table == development.history.table:
        return False
    are_dated = len(sample.date_range) > 0 and len(development.date_range) > 0
    return name == OUT_OF_TIME or (are_dated and bool(sample.date_range[0] > development.date_range[-1]))


def _with_level_built_in(samples: Samples, fitted_on: str | None, performance: pd.DataFrame) -> tuple[str, ...]:
    if fitted_on is None:
        return ()
    figures, fitted = rows_by_name(performance)[fitted_on], samples[fitted_on].history
    if not abs(figures["bad_rate"] - figures["mean_pd"]) <= _MOVED_BY_ROUNDING * figures["mean_pd"]:
        return ()  # it was shifted since, or fitted elsewhere

    def is_other_side(history: History) -> bool:
        is_stratified = bool(history.splits) and "test" in history.splits[-1]
        return is_stratified and history.origin == fitted.origin and history.splits[:-1] == fitted.splits[:-1]

    return tuple(name for name, sample in samples.items() if name == fitted_on or is_other_side(sample.history))


def _whole_table(name: str, parts: list[pd.DataFrame]) -> pd.DataFrame:
    table = pd.concat(parts, ignore_index=True) if parts else pd.DataFrame(columns=["sample"])
    return table.set_index("sample") if name in _INDEXED_BY_SAMPLE else table


def labelled(figures: pd.DataFrame | Mapping[str, Any], **labels: str) -> pd.DataFrame:
    """A table, or one row of figures, with a column in front for each label."""
    table = figures.reset_index(drop=True) if isinstance(figures, pd.DataFrame) else pd.DataFrame([figures])
    return pd.concat([pd.DataFrame(labels, table.index), table], axis="columns")


def check_both_outcomes_scored(counts: Counts | None, scorer: Scorer, sample: str) -> None:
    if counts is None or not (counts.good_rows.any() and counts.bad_rows.any()):
        raise ScorecardError(
            f"{listing(scorer.columns)} has no score for any good, or for any bad, of the {sample} sample. Name the "
            "column that holds the score, or leave that sample out."
        )


def _effect_of_rounding(rounding: Rounding, scored: Scored) -> dict[str, float]:
    return {
        "largest_difference": rounding.largest_difference,
        "mean_difference": rounding.total_difference / float(scored.counts.rows.sum()),
        "gini_unrounded": gini(rounding.by_unrounded_score.counts),
        "gini": gini(scored.counts),
    }


def _unscored(sample: Sample, scored: Scored) -> dict[str, float]:
    everyone, with_score = sample.totals, scored.counts.total
    rows = int(everyone.rows - with_score.rows)
    weight, bads = float(everyone.count - with_score.count), max(float(everyone.bads - with_score.bads), 0.0)
    return {
        "rows": rows,
        "share": weight / float(everyone.count) if rows else 0.0,
        "bad_rate": bads / weight if rows else math.nan,
        "share_of_bads": bads / float(everyone.bads) if rows else 0.0,
    }
