"""A table of loans with its roles declared and checked once."""

import copy
import datetime
import uuid
from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import replace
from typing import Any, TypeVar

import numpy as np
import pandas as pd

from scorecard_kit.core.counts import Counts
from scorecard_kit.core.errors import ScorecardError, check_number
from scorecard_kit.core.names import as_pandas, match_name, match_names
from scorecard_kit.core.storage import FilePath
from scorecard_kit.core.values import level_text
from scorecard_kit.data.batch import Batch, Gathered, Largest, Partition, draw, joined
from scorecard_kit.data.kinds import kinds_of
from scorecard_kit.data.outcome import read_outcome, spelling_counts
from scorecard_kit.data.row_reader import KEY, RowReader
from scorecard_kit.data.rows import Filter, HeldRows, Source, Store, StreamedRows
from scorecard_kit.data.special_codes import checked_codes, codes_by_column
from scorecard_kit.io.dates import as_day, date_order, spelled_days

Summary = TypeVar("Summary")
DRAWN_ROWS, _DRAWN_CELLS, _FEWEST_DRAWN = 100_000, 20_000_000, 100
_MOST_LABELS = 10_000


class Sample:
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
        streamed = not isinstance(frame, pd.DataFrame) and isinstance(frame, Source)
        self.reading: dict[str, Any] = dict(frame.attrs.get("reading", {})) if isinstance(frame, pd.DataFrame) else {}
        supplied: Any = frame if streamed else _with_text_names(frame)
        self.columns: list[str] = list(supplied.columns)
        self.target = match_name(target, self.columns, "the data (target=)")
        self.weight, self.id, self.date = (
            None if name is None else match_name(name, self.columns, f"the data ({role}=)")
            for role, name in (("weight", weight), ("id", id), ("date", date))
        )
        self.date_format = date_format
        self.ignore = match_names(ignore, self.columns, "the data (ignore=)")
        self.categorical = match_names(categorical, self.columns, "the data (categorical=)")
        self.numeric = match_names(numeric, self.columns, "the data (numeric=)")
        self.protected = match_names(protected, self.columns, "the data (protected=)")
        self.case_sensitive = match_names(case_sensitive, self.columns, "the data (case_sensitive=)")
        self.roles = self._roles()
        self.variables = [name for name in self.columns if name not in self.roles]

        self.origin = uuid.uuid4()  # shared by the samples that are split from this one
        self.inference: dict[str, Any] | None = None  # the method and its assumptions, if some outcomes are inferred
        self.splits: list[dict[str, Any]] = []  # how this sample was cut from the supplied rows

        declared = codes_by_column(special_codes, self.columns, self.variables)
        rows = self._streamed_rows(supplied, bad, good) if streamed else self._held_rows(supplied, bad, good)
        self._hold(rows, "Giving every row of one outcome weight zero")
        seen = self.drawn().in_memory().frame if streamed else supplied
        self.kinds = kinds_of(seen, self.variables, declared, self.categorical, self.numeric)
        self.special_codes = {
            name: checked_codes(name, codes, self.kinds[name], name in self.case_sensitive)
            for name, codes in declared.items()
            if name in self.kinds
        }
        if streamed:
            self.drawn().kinds, self.drawn().special_codes = self.kinds, self.special_codes

    @classmethod
    def from_parquet(cls, path: FilePath, target: str, **roles: Any) -> "Sample":
        """A file or a folder of them, which is read again for each pass and never held whole."""
        from scorecard_kit.data.sources.parquet import parquet_source
        from scorecard_kit.io.formats import check_is_path

        check_is_path(path)
        return cls(parquet_source(path), target, **roles)

    @classmethod
    def from_spark(cls, frame: Any, target: str, **roles: Any) -> "Sample":
        """A Spark DataFrame, which is cached on the executors and summarised there."""
        from scorecard_kit.data.sources.spark import SparkSource

        return cls(SparkSource(frame), target, **roles)

    def _reader(self, spellings: Mapping[str, int], bad: Any, good: Any) -> RowReader:
        outcome = read_outcome(self.target, spellings, bad, good)
        self.bad_labels, self.good_labels = outcome.bad_labels, outcome.good_labels
        self.indeterminate_labels, self.rows_supplied = outcome.indeterminate_labels, sum(spellings.values())
        return RowReader(self.target, outcome, self.weight, self.id, self.date, self.date_format)

    def _held_rows(self, frame: pd.DataFrame, bad: Any, good: Any) -> HeldRows:
        batch, self.exclusions = self._reader(spelling_counts(frame[self.target]), bad, good).read(frame)
        return HeldRows(batch, self.id is not None)

    def _streamed_rows(self, source: Source, bad: Any, good: Any) -> StreamedRows:
        target, date = self.target, None if self.date_format else self.date
        source = source.by_customer(self.id) if self.id else source
        roles = list(filter(None, (target, self.weight, self.date)))

        def spellings(_: int, frame: pd.DataFrame) -> tuple[dict[str, int], dict[str, int]]:
            if len(labels := spelling_counts(frame[target])) > _MOST_LABELS:
                raise ScorecardError(
                    f"Target {target!r} has more than {_MOST_LABELS:,} values. Give a column of outcomes."
                )
            return labels, dict.fromkeys(spelled_days(frame[date]) if date else (), 0)

        labels, days = source.summarise(spellings, roles) or ({}, {})
        reader = replace(
            self._reader(labels, bad, good), date_order=date_order(date, list(days)) if date and days else None
        )
        self.exclusions = source.summarise(lambda _, frame: reader.read(frame)[1], roles)
        return StreamedRows(source, reader)

    def _roles(self) -> dict[str, str]:
        roles = dict.fromkeys(self.ignore, "ignored")
        for role, name in (("target", self.target), ("weight", self.weight), ("id", self.id), ("date", self.date)):
            if name is None:
                continue
            if roles.get(name, "ignored") != "ignored":
                raise ScorecardError(f"Column {name!r} is given as both {roles[name]}= and {role}=. Give it one role.")
            roles[name] = role
        return roles

    def _hold(self, rows: HeldRows | StreamedRows, cause: str) -> None:
        self._known: dict[Hashable, Any] = {}
        self.totals: Counts
        self.customers: int
        self._rows = rows.numbered()
        self.totals, self.customers, heaviest, lightest, days = self._rows.summarise(_size, []) or (
            Counts(np.zeros(6)),
            0,
            0,
            0,
            None,
        )
        self.rows, self.bads = int(self.totals.rows), int(self.totals.bad_rows)
        if self.bads in (0, self.rows):
            raise ScorecardError(
                f"{cause} leaves a sample with {self.bads:,} bads and {self.rows - self.bads:,} goods in "
                f"{self.target!r}. Each sample needs both classes; change it, or supply more rows."
            )
        self.weighted = heaviest > -lightest
        self.date_range = (
            np.array([-days[0], days[1]], dtype=int).astype("datetime64[D]") if days else np.array([], "datetime64[D]")
        )

    @property
    def streamed_from(self) -> str | None:
        """The kind of source, where the rows are not in memory."""
        return self._rows.source.name if isinstance(self._rows, StreamedRows) else None

    @property
    def frame(self) -> pd.DataFrame:
        """The rows in use, as supplied."""
        return self.in_memory().frame.copy(deep=False)

    @property
    def declaration(self) -> dict[str, Any]:
        """The arguments that make this sample from the rows supplied, before any split."""
        roles = {
            name: getattr(self, name)
            for name in ("weight", "id", "date", "date_format", "ignore", "categorical", "case_sensitive", "protected")
        }
        codes = {name: [level_text(code) for code in codes] for name, codes in self.special_codes.items()}
        return {
            "target": self.target,
            "bad": self.bad_labels,
            "good": self.good_labels,
            **roles,
            **({"numeric": self.numeric} if self.numeric else {}),
            "special_codes": codes,
        }

    @property
    def bad_rate(self) -> float:
        return float(self.totals.bad_rate)

    @property
    def needs_robust_tests(self) -> bool:
        """Weights differ or customers repeat, so rows are not equal, independent draws."""
        return self.weighted or self.customers < self.rows

    def __len__(self) -> int:
        return self.rows

    def summarise(self, summary: Callable[[Batch], Summary], columns: Sequence[str]) -> Summary:
        """One pass over the rows: `summary` of each batch, combined. It may read only `columns` of the frame.

        On Spark it is sent to the executors, so it must not refer to the sample.
        """
        return self._rows.summarise(summary, columns)

    def store(self, prepare: Callable[[Batch], Any], columns: Sequence[str]) -> Store:
        """Keep what `prepare` makes of each batch, for many passes."""
        return self._rows.store(prepare, columns)

    def remembered(self, key: Hashable, compute: Callable[[], Summary]) -> Summary:
        """Steps ask for the same counts and folds again and again. They go when the sample does."""
        if key not in self._known:
            self._known[key] = compute()
        return self._known[key]

    def __getstate__(self) -> dict[str, Any]:
        return self.__dict__ | {"_known": {}}

    def in_memory(self) -> Batch:
        """All the rows at once, for the few steps that need them so."""
        if isinstance(self._rows, StreamedRows):
            raise ScorecardError(
                f"This needs every row in memory, and the sample is streamed from {self.streamed_from}. Use "
                "sample.drawn(), a seeded draw of it."
            )
        return self._rows.batch

    def drawn(self) -> "Sample":
        """In memory: the sample if it is small, or else a seeded draw of about 100,000 rows from all its parts."""
        rows = int(np.clip(_DRAWN_CELLS // len(self.columns), DRAWN_ROWS // 5, DRAWN_ROWS))
        share = 1.0 if self.rows <= 2 * rows else rows / self.rows
        if share == 1 and not self.streamed_from:
            return self
        # A draw must hold both outcomes, however rare one is.
        of_goods, of_bads = (max(share, _FEWEST_DRAWN / count) for count in (self.rows - self.bads, self.bads))
        return self.remembered("drawn", lambda: self.draw(of_goods, of_bads, seed=0))

    def draw(self, of_goods: float, of_bads: float, seed: int) -> "Sample":
        """In memory, these shares of the always-good customers and of the others. Weights make up a difference."""
        of_goods, of_bads, mean_weight = min(of_goods, 1.0), min(of_bads, 1.0), self.mean_weight

        def picked(batch: Batch) -> Gathered:
            chance = np.where(batch.ever_bad, of_bads, of_goods)
            weighted = (
                batch if of_goods == of_bads else replace(batch, weight=batch.relative_weights(mean_weight) / chance)
            )
            return Gathered([weighted.take(draw(batch.key, seed, "rows") / 2.0**64 <= chance)])

        batch = joined(self.summarise(picked, self.columns).parts)
        return self._part(
            HeldRows(replace(batch, frame=batch.frame.drop(columns=KEY, errors="ignore")), self.id is not None),
            "Drawing rows",
        )

    @property
    def mean_weight(self) -> float | None:
        """None where the weights are all the same."""
        return float(self.totals.count / self.rows) if self.weighted else None

    def relative_weights(self, batch: Batch) -> np.ndarray:
        """A batch's weights, scaled to a mean of 1 over the sample. Equal weights are exactly 1."""
        return batch.relative_weights(self.mean_weight)

    def candidates(self, variables: Sequence[str] | None = None) -> list[str]:
        """The variables meant by `variables`; all of them for None."""
        if variables is None:
            return list(self.variables)
        names = match_names(variables, self.columns, "the sample")
        for name in names:
            if name in self.roles:
                raise ScorecardError(
                    f"Column {name!r} has the role {self.roles[name]!r} in the sample, so it cannot be a variable. "
                    "Leave it out, or declare the sample without that role."
                )
        return names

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
        if self.date is None:
            raise ScorecardError("A split by date needs the sample's date column. Name it with date=.")
        if undated := self.summarise(lambda batch: int(np.isnat(np.asarray(batch.date)).sum()), []):
            raise ScorecardError(
                f"Date column {self.date!r} is missing in {undated:,} rows, which would belong to neither side. "
                "Fill those dates or remove the rows."
            )
        day, (first, last) = as_day(start), self.date_range
        cause = f"Splitting at {day}, where {self.date!r} runs from {first} to {last},"
        return self._divide(lambda batch: np.asarray(batch.date) >= day, cause, {"start": str(day)})

    def _divide(self, held_out: Filter, cause: str, settings: dict[str, Any]) -> tuple["Sample", "Sample"]:
        sides = (
            self._part(self._rows.where(lambda batch: ~held_out(batch)), cause),
            self._part(self._rows.where(held_out), cause),
        )
        for side, is_held_out in zip(sides, (False, True), strict=True):
            side.origin, side.splits = self.origin, [*self.splits, {**settings, "held_out": is_held_out}]
        return sides

    def _part(self, rows: HeldRows | StreamedRows, cause: str) -> "Sample":
        part = copy.copy(self)
        part.origin = uuid.uuid4()
        part._hold(rows, cause)
        return part

    def take(self, rows: np.ndarray, weight: np.ndarray | None = None) -> "Sample":
        """The sample of the rows that a mask or positions pick. `weight`, for every row, replaces the weights."""
        batch = self.in_memory() if weight is None else replace(self.in_memory(), weight=weight)
        return self._part(HeldRows(batch.take(rows), self.id is not None), "Taking these rows")

    def folds(self, count: int, seed: int) -> Partition:
        """Stratified folds that keep a customer together."""
        return self.remembered(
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


def _with_text_names(frame: Any) -> pd.DataFrame:
    frame = as_pandas(frame)
    names = pd.Index([str(label) for label in frame.columns])
    if names.has_duplicates:
        raise ScorecardError(f"Several columns are named {names[names.duplicated()][0]!r}. Rename or drop all but one.")
    # A copy, lazy where pandas allows it, so that later edits to the user's frame do not reach the sample.
    frame = frame.set_axis(names, axis="columns")
    frame.attrs = {}
    return frame


def _size(batch: Batch) -> tuple[Counts, int, Largest, Largest, tuple[Largest, Largest] | None]:
    """Totals, customers, and the ranges of weights and days, each low end negated so that the largest can be kept."""
    totals = Counts.tally(np.zeros(len(batch.bad), dtype=np.uint8), 1, batch.bad, batch.weight).total
    customers = len(batch.bad) if batch.customer is None else int(batch.customer.max()) + 1
    weights = np.ones(1) if batch.weight is None else batch.weight
    days = np.array([]) if batch.date is None else batch.date[~np.isnat(batch.date)].astype(int)
    return (
        totals,
        customers,
        Largest(weights.max()),
        Largest(-weights.min()),
        (Largest(-days.min()), Largest(days.max())) if len(days) else None,
    )
