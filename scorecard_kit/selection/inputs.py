"""What a selection method is asked to judge, in the forms that the methods need."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, TypedDict

import numpy as np
import pandas as pd

from scorecard_kit.binning.binning import Binning
from scorecard_kit.binning.cross_fit import FOLDS, Encoding, Folds, encode, encode_all
from scorecard_kit.binning.fine_classes import plain_bins
from scorecard_kit.core.bins import Bins
from scorecard_kit.core.counts import Counts, count_by_value
from scorecard_kit.core.errors import ScorecardError, listing
from scorecard_kit.core.progress import progress
from scorecard_kit.data import draws
from scorecard_kit.data.batch import Batch
from scorecard_kit.data.kinds import BINNABLE
from scorecard_kit.data.profile import unbinnable_reason
from scorecard_kit.data.sample import Sample
from scorecard_kit.model.design import Design, build_design, candidates
from scorecard_kit.model.logit import fit_logit
from scorecard_kit.model.raw_terms import raw_bins, raw_values
from scorecard_kit.model.significance import lone_p_value, score_tests

CONSTANT = "It does not vary among the rows that have a value."
ONE_OUTCOME = "The rows that have a value are all of one outcome."
INFINITE = "It holds infinite values, which have no mean. Pass a binning."


class CannotJudgeError(Exception):
    """A method has nothing to say about one variable. The text is the reason in its table."""


def draw_note(drawn: Sample, sample: Sample) -> str:
    return f"It used a seeded draw of {drawn.rows:,} of the {sample.rows:,} rows." * (drawn.rows < sample.rows)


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
        sample, once = self.sample, one_row_each and self.sample.customers < self.sample.rows
        wanted = int(max_rows * sample.rows / sample.customers) if once else max_rows
        drawn = draws.at_most(sample, wanted, self.seed, favour_bads=favour_bads)
        note = draw_note(drawn, sample) + " It used one row of each customer." * once
        drawn = draws.one_row_each(drawn, self.seed) if once else drawn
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

    def design(self, split: Folds | None = None) -> Design:
        return build_design(self.sample, self.binning, self.names, self.folds, split)

    def check_binnable(self, name: str) -> None:
        if self.binning is not None and name in self.binning.skipped:
            raise CannotJudgeError(self.binning.skipped[name])
        if self.binning is None and self.sample.kinds[name] not in BINNABLE:
            raise CannotJudgeError(unbinnable_reason(self.sample.kinds[name]))

    def raw_bins(self, name: str) -> Bins:
        """Of a number, or of a two-level category, which counts as 0 and 1."""
        self.check_binnable(name)
        bins = raw_bins(self.sample, [name])[name]
        if bins.regular > 2:
            raise CannotJudgeError(f"Its {bins.regular:,} levels have no order as raw values. Pass a binning.")
        return bins

    def raw_values(self, name: str, batch: Batch) -> np.ndarray:
        """Missing values and special codes are NaN."""
        return raw_values(self.raw_bins(name), batch)

    def encodings(self) -> dict[str, Encoding]:
        """Of every variable that has bins. Asking for all at once takes one pass."""
        binned = [self.binning[name] for name in self.names if name in self.binning] if self.binning else []
        return {each.classes.variable: each for each in encode_all(self.sample, binned, self.folds)}

    def distribution(self, name: str) -> tuple[np.ndarray, Counts]:
        """The distinct WoE or raw values, ascending, with their counts. Raw values leave missing rows out."""
        self.check_binnable(name)
        if self.binning is not None:
            values, counts = encode(self.sample, self.binning[name], self.folds).by_risk
            return values[counts.rows > 0], counts[counts.rows > 0]
        batch = self.sample.in_memory()
        raw = self.raw_values(name, batch)
        known = ~np.isnan(raw)
        values, counts = count_by_value(
            [(raw[known], batch.bad[known], None if batch.weight is None else batch.weight[known])]
        )
        if len(values) < 2:
            raise CannotJudgeError(CONSTANT)
        if counts.total.pure:
            raise CannotJudgeError(ONE_OUTCOME)
        return values, counts

    def distributions(self, name: str) -> list[tuple[np.ndarray, Counts]]:
        """`distribution` within each fold, for measures on ranks."""
        whole = self.distribution(name)
        if self.binning is None or self.folds is None:
            return [whole]
        return [fold for fold in encode(self.sample, self.binning[name], self.folds).by_fold if fold[1].rows.any()]

    def woe_p_values(self) -> pd.Series:
        """The score test of each variable's WoE on its own: calibrated out of fold, optimistic in sample."""
        p_values = dict.fromkeys(self.names, 1.0)
        if self.sample.customers < self.sample.rows:
            design = self.design()
            p_values |= {
                name: test.p_value for name, test in score_tests(fit_logit(design, []), list(design.columns)).items()
            }
        else:
            own = self.in_sample().encodings()
            varying = {name: each for name, each in self.encodings().items() if each.varies and own[name].varies}
            p_values |= {name: lone_p_value(each, self.sample.weighted) for name, each in varying.items()}
        return pd.Series(p_values, dtype=float)

    def score_p_value(self, values: np.ndarray) -> float:
        """The robust score test of one column against the outcome, on the rows where it is not NaN."""
        known = ~np.isnan(values)
        design = Design.of_arrays(self.sample.take(known), "values", [values[known]])
        return score_tests(fit_logit(design, []), ["values"])["values"].p_value
