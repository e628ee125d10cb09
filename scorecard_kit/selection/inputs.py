"""What a selection method is asked to judge, in the forms that the methods need."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal, NamedTuple, TypedDict

import numpy as np
import pandas as pd

from scorecard_kit.binning.binning import Binning
from scorecard_kit.binning.cross_fit import encode, encode_all
from scorecard_kit.binning.encoding import FOLDS, Encoding, Folds
from scorecard_kit.binning.fine_classes import plain_bins
from scorecard_kit.core.bins import Bins
from scorecard_kit.core.counts import ByValue, count_by_value
from scorecard_kit.core.errors import ScorecardError, listing
from scorecard_kit.core.wording import Text, joined, say
from scorecard_kit.data import draws
from scorecard_kit.data.batch import Batch
from scorecard_kit.data.kinds import BINNABLE
from scorecard_kit.data.profile import unbinnable_reason
from scorecard_kit.data.sample import Sample
from scorecard_kit.model.build_design import build_design, candidates
from scorecard_kit.model.design import Design
from scorecard_kit.model.logit import fit_logit
from scorecard_kit.model.raw_terms import raw_bins, raw_values
from scorecard_kit.model.significance import p_value_from_counts, score_tests
from scorecard_kit.selection.reasons import CONSTANT, INFINITE, NO_NOTE, ONE_OUTCOME, CannotJudgeError, draw_note

Basis = Literal["raw values", "in-sample WoE", "out-of-fold WoE"]


class Fitting(TypedDict, total=False):
    """What every method takes. By default WoE is out of fold wherever the outcome is used, in 10 folds with seed 0."""

    cross_fit: bool
    folds: int
    seed: int


class Numbers(NamedTuple):
    """The candidates as columns of numbers, and why the other candidates have no column."""

    columns: pd.DataFrame
    unjudged: dict[str, Text]


@dataclass(frozen=True)
class Inputs:
    """The rows, the bins and the candidates of one run, checked."""

    sample: Sample
    binning: Binning | None
    names: list[str]
    folds: Folds | None  # set where WoE is taken out of fold
    settings: dict[str, Any]
    note: Text = NO_NOTE  # says so where `sample` is a draw from the one given

    @classmethod
    def of(
        cls, sample: Sample, binning: Binning | None, variables: Sequence[str] | None, fitting: Mapping[str, Any]
    ) -> "Inputs":
        defaults: dict[str, Any] = {"cross_fit": True, "folds": FOLDS, "seed": 0}
        unknown = [option for option in fitting if option not in defaults]
        if unknown:
            raise ScorecardError(
                f"This method has no option {unknown[0]!r}. Its own are in its help(); all take {listing(defaults)}."
            )
        names = candidates(sample, binning, variables)
        settings = {"variables": names, **defaults, **fitting}
        folds = Folds(settings["folds"], settings["seed"])
        out_of_fold = settings["cross_fit"] and binning is not None
        return cls(sample, binning, names, folds if out_of_fold else None, settings)

    @property
    def seed(self) -> int:
        """The seed, in the range that scikit-learn accepts."""
        return abs(int(self.settings["seed"])) % 2**32

    @property
    def basis(self) -> Basis:
        if self.binning is None:
            return "raw values"
        return "out-of-fold WoE" if self.folds else "in-sample WoE"

    def in_sample(self) -> "Inputs":
        return replace(self, folds=None)

    def limited(self, max_rows: int, *, favour_bads: bool = True, one_row_per_customer: bool = False) -> "Inputs":
        """These inputs on at most about `max_rows` rows, for a method that needs its rows in memory."""
        sample = self.sample
        drop_repeats = one_row_per_customer and sample.customers < sample.rows
        rows_wanted = int(max_rows * sample.rows / sample.customers) if drop_repeats else max_rows
        subsample = draws.at_most(sample, rows_wanted, self.seed, favour_bads=favour_bads)
        note = draw_note(subsample, sample)
        if drop_repeats:
            subsample = draws.one_row_per_customer(subsample, self.seed)
            note = joined([note, say("selection.one_row_per_customer")])
        return replace(self, sample=subsample, settings=self.settings | {"max_rows": max_rows}, note=note)

    def design(self, split: Folds | None = None) -> Design:
        return build_design(self.sample, self.binning, self.names, self.folds, split)

    def check_binnable(self, name: str) -> None:
        if self.binning is not None and name in self.binning.skipped:
            raise CannotJudgeError(self.binning.skipped[name])
        if self.binning is None and self.sample.kinds[name] not in BINNABLE:
            raise CannotJudgeError(unbinnable_reason(self.sample.kinds[name]))

    def classes(self, name: str) -> Bins:
        """The variable's bins, or without a binning its deciles or levels."""
        self.check_binnable(name)
        return plain_bins(self.sample, name) if self.binning is None else self.binning[name].bins

    def raw_bins(self, name: str) -> Bins:
        """The bins that read a variable as raw values: a number, or a two-level category, which counts as 0 and 1."""
        self.check_binnable(name)
        bins = raw_bins(self.sample, [name])[name]
        if bins.regular > 2:
            raise CannotJudgeError(say("selection.unordered_levels", levels=bins.regular))
        return bins

    def raw_values(self, name: str, batch: Batch) -> np.ndarray:
        """Missing values and special codes are NaN."""
        return raw_values(self.raw_bins(name), batch)

    def numbers(self) -> Numbers:
        """In-sample WoE, or raw values with NaN for missing and special."""
        rows = self.sample.in_memory()
        columns = {}
        unjudged = {}
        for name in self.names:
            try:
                columns[name] = self._varying_numbers(name, rows)
            except CannotJudgeError as error:
                unjudged[name] = error.reason
        return Numbers(pd.DataFrame(columns, index=rows.table.index, copy=False), unjudged)

    def _varying_numbers(self, name: str, rows: Batch) -> np.ndarray:
        self.check_binnable(name)
        values = (
            self.raw_values(name, rows)
            if self.binning is None
            else self.binning[name].woe_of(self._columns_of(name, rows))
        )
        known = values[~np.isnan(values)]
        if np.isinf(known).any():
            raise CannotJudgeError(INFINITE)
        if not len(known) or known.min() == known.max():
            raise CannotJudgeError(CONSTANT)
        return values

    def _columns_of(self, name: str, rows: Batch) -> pd.DataFrame:
        return rows.only(self.sample.sources_of(name)).frame

    def encodings(self) -> dict[str, Encoding]:
        """The WoE of every variable that has bins. It takes one pass over the rows, and is cached on the sample."""
        binned = [self.binning[name] for name in self.names if name in self.binning] if self.binning else []
        return {encoding.classes.variable: encoding for encoding in encode_all(self.sample, binned, self.folds)}

    def distribution(self, name: str) -> ByValue:
        """The distinct WoE or raw values, ascending, with their counts. Raw values leave missing rows out."""
        self.check_binnable(name)
        if self.binning is not None:
            values, counts = encode(self.sample, self.binning[name], self.folds).by_risk
            return ByValue(values[counts.rows > 0], counts[counts.rows > 0])
        rows = self.sample.in_memory()
        raw = self.raw_values(name, rows)
        known = ~np.isnan(raw)
        weight = None if rows.weight is None else rows.weight[known]
        values, counts = count_by_value([(raw[known], rows.bad[known], weight)])
        if len(values) < 2:
            raise CannotJudgeError(CONSTANT)
        if counts.total.pure:
            raise CannotJudgeError(ONE_OUTCOME)
        return ByValue(values, counts)

    def distribution_by_fold(self, name: str) -> list[ByValue]:
        """`distribution` within each fold, for measures on ranks. In sample, all the rows are one fold."""
        whole = self.distribution(name)
        if self.binning is None or self.folds is None:
            return [whole]
        by_fold = encode(self.sample, self.binning[name], self.folds).by_fold
        return [ByValue(values, counts) for values, counts in by_fold if counts.rows.any()]

    def woe_p_values(self) -> "pd.Series[float]":
        """The score test of each variable's WoE on its own: calibrated out of fold, optimistic in sample."""
        p_values = dict.fromkeys(self.names, 1.0)
        if self.sample.customers < self.sample.rows:
            design = self.design()
            for name, test in score_tests(fit_logit(design, []), list(design.columns)).items():
                p_values[name] = test.p_value
        else:
            in_sample = self.in_sample().encodings()
            for name, encoding in self.encodings().items():
                if encoding.varies and in_sample[name].varies:
                    p_values[name] = p_value_from_counts(encoding, self.sample.weighted)
        return pd.Series(p_values, dtype=float)

    def score_p_value(self, values: np.ndarray) -> float:
        """The robust score test of one column against the outcome, on the rows where it is not NaN."""
        known = ~np.isnan(values)
        design = Design.of_arrays(self.sample.take(known), "values", [values[known]])
        return score_tests(fit_logit(design, []), ["values"])["values"].p_value
