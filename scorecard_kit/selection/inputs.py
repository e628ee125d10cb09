"""What a selection method is asked to judge, in the forms that the methods need."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from scorecard_kit.binning.binning import Binning
from scorecard_kit.binning.cross_fit import Folds, encode
from scorecard_kit.binning.fine_classes import fine_classes
from scorecard_kit.core.counts import Counts, count_by_value
from scorecard_kit.core.progress import progress
from scorecard_kit.core.values import as_numbers
from scorecard_kit.data.batch import Batch
from scorecard_kit.data.kinds import BINNABLE
from scorecard_kit.data.profile import unbinnable_reason
from scorecard_kit.data.sample import Sample
from scorecard_kit.model.design import Design, build_design, candidates
from scorecard_kit.model.logit import fit_logit
from scorecard_kit.model.significance import score_tests

_COLUMNS_AT_ONCE = 25


class CannotJudgeError(Exception):
    """A method has nothing to say about one variable. The text is the reason in its table."""


@dataclass(frozen=True)
class Inputs:
    sample: Sample
    binning: Binning | None
    names: list[str]
    folds: Folds | None  # set where WoE is taken out of fold
    settings: dict[str, Any]

    @classmethod
    def of(cls, sample: Sample, binning: Binning | None, variables: Sequence[str] | None, **fitting: Any) -> "Inputs":
        """`fitting` is `cross_fit`, `folds` and `seed`, for the methods that use the target."""
        names = candidates(sample, binning, variables)
        folds = Folds(fitting["folds"], fitting["seed"]) if fitting.get("cross_fit") and binning is not None else None
        return cls(sample, binning, names, folds, {"variables": names, **fitting})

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
            raise CannotJudgeError("It does not vary among the rows that have a value.")
        if counts.total.pure:
            raise CannotJudgeError("The rows that have a value are all of one outcome.")
        return values, counts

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
