"""Loans with a known outcome, and the ways to split them."""

import copy
import datetime
import uuid
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from scorecard_kit.core.counts import Counts
from scorecard_kit.core.errors import ScorecardError, check_number
from scorecard_kit.core.storage import FilePath
from scorecard_kit.core.values import level_text
from scorecard_kit.data.batch import Batch, Gathered, Partition, draw
from scorecard_kit.data.history import History
from scorecard_kit.data.outcome import Outcome, read_outcome
from scorecard_kit.data.roles import Roles
from scorecard_kit.data.row_reader import KEY
from scorecard_kit.data.row_stores import Filter, HeldRows, Source, StreamedRows
from scorecard_kit.data.rows import Rows
from scorecard_kit.data.size import Size
from scorecard_kit.data.sources.parquet import parquet_source
from scorecard_kit.io.dates import as_day
from scorecard_kit.io.formats import check_is_path

DRAWN_ROWS, _DRAWN_CELLS, _FEWEST_DRAWN = 100_000, 20_000_000, 100


class Sample(Rows[Batch]):
    """Loans with a known outcome.

    Args:
        frame: A pandas or Polars DataFrame, or an Arrow table.
        target: The outcome column. Rows where it is missing are excluded and counted.
        bad, good: The label, or labels, of each outcome. 0/1 needs neither, two other labels need one, and more
            need both; the remaining labels are indeterminates, which are excluded and counted.
        weight: A column of sampling weights. Rows of weight zero are excluded and counted.
        id: The customer. Splits and folds keep a customer together, and tests count a customer once.
        date, date_format: The date of each row, and its `strptime` spelling where that is ambiguous.
        ignore: Columns that are not candidates.
        categorical: Columns to treat as categories although they hold numbers.
        numeric: Columns to treat as amounts although zeros in front make them look like codes.
        case_sensitive: Columns in which "A" and "a" are two levels. In the others they are one.
        special_codes: Values that are codes and not amounts, by column, or one list for every column.
        protected: Columns, such as sex, that must not decide a loan. `develop` leaves them out and looks for proxies.
    """

    def __init__(
        self,
        frame: pd.DataFrame | Source,
        target: str,
        *,
        bad: Any = None,
        good: Any = None,
        weight: str | None = None,
        id: str | None = None,
        date: str | None = None,
        date_format: str | None = None,
        ignore: Sequence[str] = (),
        categorical: Sequence[str] = (),
        special_codes: Mapping[str, Sequence[Any]] | Sequence[Any] | None = None,
        protected: Sequence[str] = (),
        case_sensitive: Sequence[str] = (),
        numeric: Sequence[str] = (),
    ) -> None:
        if target is None:
            raise ScorecardError("A sample needs its outcome. Name that column with target=.")
        self.history = History()
        roles = Roles(
            target=target,
            bad=bad,
            good=good,
            weight=weight,
            id=id,
            date=date,
            date_format=date_format,
            ignore=ignore,
            categorical=categorical,
            case_sensitive=case_sensitive,
            protected=protected,
            numeric=numeric,
            special_codes=special_codes,
        )
        super().__init__(frame, roles)
        if self.streamed_from:  # its draw was taken before the types were known, in order to tell them
            draw = self.drawn()
            draw.kinds, draw.special_codes, draw.rows_supplied = self.kinds, self.special_codes, self.rows_supplied

    @classmethod
    def from_parquet(cls, path: FilePath, target: str, **roles: Any) -> "Sample":
        """A file or a folder of them, which is read again for each pass and never held whole."""
        check_is_path(path)
        return cls(parquet_source(path), target, **roles)

    @classmethod
    def from_spark(cls, frame: Any, target: str, **roles: Any) -> "Sample":
        """A Spark DataFrame, which is cached on the executors and summarised there."""
        from scorecard_kit.data.sources.spark import SparkSource

        return cls(SparkSource(frame), target, **roles)

    def _read_outcome(self, spellings: Mapping[str, int]) -> Outcome:
        self.outcome = read_outcome(self.target, spellings, self.roles.bad, self.roles.good)
        return self.outcome

    def _rows_for_types(self) -> pd.DataFrame:
        return self.drawn().in_memory().frame

    def _measure(self, cause: str) -> Size:
        def size_and_totals(batch: Batch) -> tuple[Size, Counts]:
            one_class = np.zeros(len(batch), dtype=np.uint8)
            return Size.of(batch), Counts.tally(one_class, 1, batch.bad, batch.weight).total

        size, totals = self.summarise(size_and_totals, []) or (Size(), Counts(np.zeros(6)))
        self.totals: Counts = totals
        if self.bads in (0, size.rows):
            raise ScorecardError(
                f"{cause} leaves a sample with {self.bads:,} bads and {size.rows - self.bads:,} goods in "
                f"{self.target!r}. Each sample needs both classes; change it, or supply more rows."
            )
        return replace(size, total_weight=float(totals.count))

    @property
    def target(self) -> str:
        assert self.roles.target is not None
        return self.roles.target

    @property
    def bads(self) -> int:
        """The number of bad rows, whatever their weights."""
        return int(self.totals.bad_rows)

    @property
    def bad_rate(self) -> float:
        return float(self.totals.bad_rate)

    @property
    def needs_robust_tests(self) -> bool:
        """Weights differ or customers repeat, so rows are not equal, independent draws."""
        return self.weighted or self.customers < self.rows

    @property
    def declaration(self) -> dict[str, Any]:
        """The arguments that make this sample from the rows supplied, before any split."""
        declared = {
            role: list(value) if isinstance(value, tuple) else value for role, value in vars(self.roles).items()
        }
        declared["bad"], declared["good"] = self.outcome.bad_labels, self.outcome.good_labels
        declared["special_codes"] = {name: list(map(level_text, codes)) for name, codes in self.special_codes.items()}
        if not self.roles.numeric:
            del declared["numeric"]
        return declared

    def with_history(self, **changes: Any) -> "Sample":
        """The same rows, with these fields of their `History` changed."""
        changed = copy.copy(self)
        changed.history = replace(self.history, **changes)
        return changed

    def drawn(self) -> "Sample":
        """In memory: the sample if it is small, or else a seeded draw of about 100,000 rows from all its parts."""
        rows = int(np.clip(_DRAWN_CELLS // len(self.columns), DRAWN_ROWS // 5, DRAWN_ROWS))
        share = 1.0 if self.rows <= 2 * rows else rows / self.rows
        if share == 1 and not self.streamed_from:
            return self
        # A draw must hold both outcomes, however rare one is.
        of_goods, of_bads = (max(share, _FEWEST_DRAWN / count) for count in (self.rows - self.bads, self.bads))
        return self.cached("drawn", lambda: self.draw(of_goods, of_bads, seed=0))

    def draw(self, of_goods: float, of_bads: float, seed: int) -> "Sample":
        """In memory, these shares of the always-good customers and of the others. Weights make up a difference."""
        of_goods, of_bads, mean_weight = min(of_goods, 1.0), min(of_bads, 1.0), self.mean_weight

        def picked(batch: Batch) -> Gathered:
            chance = np.where(batch.ever_bad, of_bads, of_goods)
            weighted = (
                batch if of_goods == of_bads else replace(batch, weight=batch.relative_weights(mean_weight) / chance)
            )
            return Gathered([weighted.take(draw(batch.key, seed, "rows") / 2.0**64 <= chance)])

        batch = Batch.joined(self.summarise(picked, self.columns).parts)
        return self._part(
            HeldRows(replace(batch, frame=batch.frame.drop(columns=KEY, errors="ignore")), self.roles.id is not None),
            "Drawing rows",
        )

    def split(self, test: float = 0.3, seed: int = 0) -> tuple["Sample", "Sample"]:
        """Development and test samples with the same bad rate. A customer's rows stay on one side."""
        check_number("test", test, 0, 1, exclusive=True)
        check_number("seed", seed, whole=True)
        sides = Partition.stratified(self.summarise, [test, 1 - test], seed, "split")
        return self._divide(
            lambda batch: sides.part_of(batch) == 0,
            f"Splitting with test={test}",
            {"test": float(test), "seed": int(seed)},
        )

    def split_by_date(self, start: str | datetime.date) -> tuple["Sample", "Sample"]:
        """The rows before `start`, and the out-of-time rows from `start` on."""
        if self.roles.date is None:
            raise ScorecardError("A split by date needs the sample's date column. Name it with date=.")
        if undated := self.summarise(lambda batch: int(np.isnat(np.asarray(batch.date)).sum()), []):
            raise ScorecardError(
                f"Date column {self.roles.date!r} is missing in {undated:,} rows, which would belong to neither side. "
                "Fill those dates or remove the rows."
            )
        day, (first, last) = as_day(start), self.date_range
        cause = f"Splitting at {day}, where {self.roles.date!r} runs from {first} to {last},"
        return self._divide(lambda batch: np.asarray(batch.date) >= day, cause, {"start": str(day)})

    def _divide(self, held_out: Filter, cause: str, settings: dict[str, Any]) -> tuple["Sample", "Sample"]:
        sides = (
            self._part(self._store.where(lambda batch: ~held_out(batch)), cause),
            self._part(self._store.where(held_out), cause),
        )
        for side, is_held_out in zip(sides, (False, True), strict=True):
            side.history = replace(self.history, splits=(*self.history.splits, {**settings, "held_out": is_held_out}))
        return sides

    def _part(self, rows: HeldRows | StreamedRows, cause: str) -> "Sample":
        part = copy.copy(self)
        part.history = replace(self.history, origin=uuid.uuid4())
        part._use(rows, cause)
        return part

    def take(self, rows: np.ndarray, weight: np.ndarray | None = None) -> "Sample":
        """The sample of the rows that a mask or positions pick. `weight`, for every row, replaces the weights."""
        batch = self.in_memory() if weight is None else replace(self.in_memory(), weight=weight)
        return self._part(HeldRows(batch.take(rows), self.roles.id is not None), "Taking these rows")

    def folds(self, count: int, seed: int) -> Partition:
        """Stratified folds that keep a customer together."""
        return self.cached(
            ("folds", count, seed), lambda: Partition.stratified(self.summarise, [1 / count] * count, seed, "folds")
        )

    def __repr__(self) -> str:
        excluded = "".join(
            f", {count:,} excluded ({why.replace('_', ' ')})" for why, count in self.exclusions.items() if count
        )
        return (
            f"Sample: {self.rows:,} rows, {self.bads:,} bad in {self.target!r} (bad rate {self.bad_rate:.1%}), "
            f"{len(self.variables):,} variables{excluded}"
        )


def check_sample(sample: object, option: str = "sample") -> None:
    if not isinstance(sample, Sample):
        raise ScorecardError(
            f"{option} must be a Sample, not {type(sample).__name__}. Make one with Sample(frame, target=...)."
        )
