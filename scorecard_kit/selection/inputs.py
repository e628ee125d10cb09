"""What a selection method is asked to judge, in the forms that the methods need."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, TypedDict

import numpy as np
import pandas as pd

from scorecard_kit.binning.binning import Binning
from scorecard_kit.binning.cross_fit import FOLDS, Folds, encode
from scorecard_kit.binning.fine_classes import fine_classes, plain_bins
from scorecard_kit.core.bins import Bins
from scorecard_kit.core.counts import Counts, count_by_value
from scorecard_kit.core.errors import ScorecardError, listing
from scorecard_kit.core.progress import progress
from scorecard_kit.core.values import as_numbers
from scorecard_kit.data import draws
from scorecard_kit.data.batch import Batch
from scorecard_kit.data.kinds import BINNABLE
from scorecard_kit.data.profile import unbinnable_reason
from scorecard_kit.data.sample import Sample
from scorecard_kit.model.design import Design, build_design, candidates
from scorecard_kit.model.logit import fit_logit
from scorecard_kit.model.significance import score_tests

CONSTANT = "It does not vary among the rows that have a value."
INFINITE = "It holds infinite values, which have no mean. Pass a binning."
_COLUMNS_AT_ONCE = 25


class CannotJudgeError(Exception):
    """A method has nothing to say about one variable. The text is the reason in its table."""


class Fitting(TypedDict, total=False):
    """What every method takes. By default WoE is out of fold wherever the outcome is used, in 10 folds with seed 0."""

    cross_fit: bool
    folds: int
    seed: int


@dataclass(frozen=True)
class Inputs:
    sample: Sample
    binning: Binning | None
    names: list[str]
    folds: Folds | None  # set where WoE is taken out of fold
    settings: dict[str, Any]
    note: str = ""  # says so where `sample` is a draw from the one given

    @classmethod
    def of(
        cls, sample: Sample, binning: Binning | None, variables: Sequence[str] | None, fitting: Mapping[str, Any]
    ) -> "Inputs":
        defaults: dict[str, Any] = {"cross_fit": True, "folds": FOLDS, "seed": 0}
        for option in fitting.keys() - defaults.keys():
            raise ScorecardError(
                f"This method has no option {option!r}. Its own are in its help(); all take {listing(defaults)}."
            )
        names, settings = candidates(sample, binning, variables), defaults | dict(fitting)
        folds = Folds(settings["folds"], settings["seed"])
        return cls(
            sample,
            binning,
            names,
            folds if settings["cross_fit"] and binning is not None else None,
            {"variables": names, **settings},
        )

    @property
    def seed(self) -> int:
        return abs(self.settings["seed"]) % 2**32

    @property
    def basis(self) -> str:
        return "raw values" if self.binning is None else "out-of-fold WoE" if self.folds else "in-sample WoE"

    def limited(self, max_rows: int, *, favour_bads: bool = True, one_row_each: bool = False) -> "Inputs":
        """For a method that needs its rows in memory: at most about this many."""
        sample = draws.one_row_each(self.sample, self.seed) if one_row_each else self.sample
        note = "It used one row of each customer. " * (sample is not self.sample)
        drawn = draws.at_most(sample, max_rows, self.seed, favour_bads=favour_bads)
        note += f"It used a seeded draw of {drawn.rows:,} of the {sample.rows:,} rows." * (drawn is not sample)
        return replace(self, sample=drawn, settings=self.settings | {"max_rows": max_rows}, note=note.strip())

    def classes(self, name: str) -> Bins:
        """The variable's bins, or without a binning its deciles or levels."""
        self.check_binnable(name)
        return plain_bins(self.sample, name) if self.binning is None else self.binning[name].bins

    def numbers(self) -> tuple[pd.DataFrame, dict[str, str]]:
        """In-sample WoE, or raw values with NaN for missing and special; and why the other variables have no column."""
        rows, columns, unjudged = self.sample.in_memory(), {}, {}
        for name in self.names:
            try:
                self.check_binnable(name)
                values = self.raw_values(name, rows) if self.binning is None else self.binning[name].woe_of(rows.frame)
                known = values[~np.isnan(values)]
                if np.isinf(known).any():
                    raise CannotJudgeError(INFINITE)
                if not len(known) or known.min() == known.max():
                    raise CannotJudgeError(CONSTANT)
                columns[name] = values
            except CannotJudgeError as reason:
                unjudged[name] = str(reason)
        return pd.DataFrame(columns, index=rows.frame.index), unjudged

    def in_sample(self) -> "Inputs":
        return replace(self, folds=None)

    def each(self, task: str) -> Iterator[str]:
        yield from progress(self.names, task)

    def design(self, names: Sequence[str] | None = None) -> Design:
        return build_design(self.sample, self.binning, self.names if names is None else names, self.folds)

    def check_binnable(self, name: str) -> None:
        if self.binning is not None and name in self.binning.skipped:
            raise CannotJudgeError(self.binning.skipped[name])
        if self.binning is None and self.sample.kinds[name] not in BINNABLE:
            raise CannotJudgeError(unbinnable_reason(self.sample.kinds[name]))

    def raw_values(self, name: str, batch: Batch) -> np.ndarray:
        """Numbers, or a two-level category as 0 and 1. Missing values and special codes are NaN."""
        self.check_binnable(name)
        codes = self.sample.special_codes.get(name, ())
        if self.sample.kinds[name] == "numeric":
            return as_numbers(batch.frame[name], codes)[0].astype(float, copy=False)
        bins = fine_classes(self.sample, name, 2, "categorical", codes).bins
        if bins.regular > 2:
            raise CannotJudgeError(f"Its {bins.regular:,} levels have no order as raw values. Pass a binning.")
        level = bins.assign(batch.frame[name])
        return np.where(level < bins.regular, level, np.nan)

    def distribution(self, name: str) -> tuple[np.ndarray, Counts]:
        """The distinct WoE or raw values, ascending, with their counts. Raw values leave missing rows out."""
        self.check_binnable(name)
        if self.binning is not None:
            values, counts = encode(self.sample, self.binning[name], self.folds).by_risk
            return values[counts.rows > 0], counts[counts.rows > 0]
        parts = []
        for batch in self.sample.batches():
            raw = self.raw_values(name, batch)
            known = ~np.isnan(raw)
            parts.append((raw[known], batch.bad[known], None if batch.weight is None else batch.weight[known]))
        values, counts = count_by_value(parts)
        if len(values) < 2:
            raise CannotJudgeError(CONSTANT)
        if counts.total.pure:
            raise CannotJudgeError("The rows that have a value are all of one outcome.")
        return values, counts

    def distributions(self, name: str) -> list[tuple[np.ndarray, Counts]]:
        """`distribution` within each fold, for measures on ranks."""
        whole = self.distribution(name)
        if self.binning is None or self.folds is None:
            return [whole]
        return [fold for fold in encode(self.sample, self.binning[name], self.folds).by_fold if fold[1].rows.any()]

    def woe_p_values(self) -> pd.Series:
        """The score test of each variable's WoE on its own: calibrated out of fold, optimistic in sample."""
        p_values: dict[str, float] = {}
        for start in range(0, len(self.names), _COLUMNS_AT_ONCE):
            design = self.design(self.names[start : start + _COLUMNS_AT_ONCE])
            tests = score_tests(fit_logit(design, []), list(design.columns))
            p_values |= {name: test.p_value for name, test in tests.items()} | dict.fromkeys(design.unusable, 1.0)
        return pd.Series(p_values, dtype=float)

    def score_p_value(self, values: np.ndarray) -> float:
        """The robust score test of one column against the outcome, on the rows where it is not NaN."""
        known = ~np.isnan(values)
        design = Design.of_columns(self.sample.take(known), {"values": values[known]})
        return score_tests(fit_logit(design, []), ["values"])["values"].p_value
