"""A table of loans with its roles declared and checked once."""

import copy
import datetime
import hashlib
import uuid
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any, TypeVar

import numpy as np
import pandas as pd

from scorecard_kit.core.counts import Counts
from scorecard_kit.core.errors import ScorecardError, check_number
from scorecard_kit.core.names import as_list, check_frame, match_name, match_names
from scorecard_kit.core.values import Code, as_code, as_numbers, distinct_texts, first_row, level_text
from scorecard_kit.data.batch import Batch, Partition, repeated_customers
from scorecard_kit.data.dates import as_dates, as_day
from scorecard_kit.data.kinds import kind_of
from scorecard_kit.data.outcome import read_outcome

Summary = TypeVar("Summary")


class Sample:
    """Loans with a known outcome.

    Args:
        target: The outcome column. Rows where it is missing are excluded and counted.
        bad, good: The label, or labels, of each outcome. 0/1 needs neither, two other labels need one, and more
            need both; the remaining labels are indeterminates, which are excluded and counted.
        weight: A column of sampling weights. Rows of weight zero are excluded and counted.
        id: The customer. Splits and folds keep a customer together, and tests count a customer once.
        date, date_format: The date of each row, and its `strptime` spelling where that is ambiguous.
        ignore: Columns that are not candidates.
        categorical: Columns to treat as categories although they hold numbers.
        special_codes: Values that are codes and not amounts, by column, or one list for every column.
        protected: Columns, such as sex, that must not decide a loan. `develop` leaves them out and looks for proxies.
    """

    def __init__(
        self,
        frame: pd.DataFrame,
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
    ) -> None:
        frame, reading = _with_text_names(frame), frame.attrs.get("reading", {})
        frame.attrs = {}
        self.columns: list[str] = list(frame.columns)
        self.target = match_name(target, self.columns, "the data (target=)")
        self.weight, self.id, self.date = (
            None if name is None else match_name(name, self.columns, f"the data ({role}=)")
            for role, name in (("weight", weight), ("id", id), ("date", date))
        )
        self.date_format = date_format
        self.ignore = match_names(ignore, self.columns, "the data (ignore=)")
        self.categorical = match_names(categorical, self.columns, "the data (categorical=)")
        self.protected = match_names(protected, self.columns, "the data (protected=)")
        self.roles = self._roles()
        self.variables = [name for name in self.columns if name not in self.roles]

        declared = self._declared_codes(special_codes)
        self.kinds = {
            name: "categorical" if name in self.categorical else kind_of(frame[name], declared.get(name, ()))
            for name in self.variables
        }
        self.special_codes = {
            name: _checked_codes(name, codes, self.kinds[name])
            for name, codes in declared.items()
            if name in self.kinds
        }

        outcome = read_outcome(frame[self.target], bad, good)
        self.bad_labels, self.good_labels = outcome.bad_labels, outcome.good_labels
        self.indeterminate_labels = outcome.indeterminate_labels
        known = outcome.bad | outcome.good
        weights = None if self.weight is None else read_weights(frame[self.weight], known)
        used = known if weights is None else known & (weights > 0)
        self.rows_supplied = len(frame)
        self.exclusions = {
            "no_outcome": int(outcome.missing.sum()),
            "indeterminate": int((~known & ~outcome.missing).sum()),
            "zero_weight": int((known & ~used).sum()),
        }
        self.origin = uuid.uuid4()  # shared by the samples that are split from this one
        self.reading: dict[str, Any] = dict(reading)  # how read_table was told to read the file
        self.inference: dict[str, Any] | None = None  # the method and its assumptions, if some outcomes are inferred
        self.splits: list[dict[str, Any]] = []  # how this sample was cut from the supplied rows

        key = np.arange(len(frame), dtype=np.uint64) if self.id is None else _customer_keys(frame[self.id])
        dates = None if self.date is None else as_dates(frame[self.date], date_format)
        everything = Batch(frame, outcome.bad, weights, key, repeated_customers(key), dates)
        self._hold(everything if used.all() else everything.take(used), "Giving every row of one outcome weight zero")

    def _roles(self) -> dict[str, str]:
        roles = dict.fromkeys(self.ignore, "ignored")
        for role, name in (("target", self.target), ("weight", self.weight), ("id", self.id), ("date", self.date)):
            if name is None:
                continue
            if roles.get(name, "ignored") != "ignored":
                raise ScorecardError(f"Column {name!r} is given as both {roles[name]}= and {role}=. Give it one role.")
            roles[name] = role
        return roles

    def _declared_codes(self, special_codes: Any) -> dict[str, list[Any]]:
        if not isinstance(special_codes, Mapping):
            special_codes = dict.fromkeys(self.variables, special_codes) if as_list(special_codes) else {}
        place = "the data (special_codes=)"
        return {match_name(name, self.columns, place): as_list(codes) for name, codes in special_codes.items()}

    def _hold(self, rows: Batch, cause: str) -> None:
        self._known: dict[str, Any] = {}
        self.rows, self.bads = len(rows.bad), int(rows.bad.sum())
        if self.bads in (0, self.rows):
            raise ScorecardError(
                f"{cause} leaves a sample with {self.bads:,} bads and {self.rows - self.bads:,} goods in "
                f"{self.target!r}. Each sample needs both classes; change it, or supply more rows."
            )
        # Without an id, a row's key is its place in this sample, so equal samples get equal folds.
        self._rows = rows if self.id else replace(rows, key=np.arange(self.rows, dtype=np.uint64))
        self.totals = Counts.tally(np.zeros(self.rows, dtype=int), 1, rows.bad, rows.weight).total
        self.weighted = rows.weight is not None and bool(np.ptp(rows.weight) > 0)
        days = np.array([], "datetime64[D]") if rows.date is None else rows.date[~np.isnat(rows.date)]
        self.date_range = np.array([days.min(), days.max()]) if len(days) else days
        self.customers = self.rows if rows.customer is None else int(rows.customer.max()) + 1

    @property
    def frame(self) -> pd.DataFrame:
        """The rows in use, as supplied."""
        return self._rows.frame.copy(deep=False)

    @property
    def declaration(self) -> dict[str, Any]:
        """The arguments that make this sample from the rows supplied, before any split."""
        roles = {
            name: getattr(self, name)
            for name in ("weight", "id", "date", "date_format", "ignore", "categorical", "protected")
        }
        codes = {name: [level_text(code) for code in codes] for name, codes in self.special_codes.items()}
        return {
            "target": self.target,
            "bad": self.bad_labels,
            "good": self.good_labels,
            **roles,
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

    def batches(self) -> Iterator[Batch]:
        """The rows, for statistics that add up over batches."""
        yield self._rows

    def summarise(self, summary: Callable[[Batch], Summary], columns: Sequence[str]) -> Summary:
        """One pass over the rows: `summary` of each batch, combined. It may read only `columns` of the frame."""
        return summary(self._rows)

    def in_memory(self) -> Batch:
        """All the rows at once, for the few steps that need them so."""
        return self._rows

    def every_row(self, job: str) -> Batch:
        """All the rows at once, for a job that cannot do with less."""
        return self._rows

    def relative_weights(self, batch: Batch) -> np.ndarray:
        """A batch's weights, scaled to a mean of 1 over the sample. Equal weights are exactly 1."""
        if batch.weight is None or not self.weighted:
            return np.ones(len(batch.bad))
        return batch.weight * (self.rows / self.totals.count)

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
        held_out = Partition.stratified(self._rows, [test, 1 - test], seed, "split").part_of(self._rows) == 0
        return self._divide(held_out, f"Splitting with test={test}", {"test": float(test), "seed": int(seed)})

    def split_by_date(self, start: str | datetime.date) -> tuple["Sample", "Sample"]:
        """The rows before `start`, and the out-of-time rows from `start` on."""
        dates = self._rows.date
        if dates is None:
            raise ScorecardError("A split by date needs the sample's date column. Name it with date=.")
        if (undated := np.isnat(dates)).any():
            raise ScorecardError(
                f"Date column {self.date!r} is missing in {undated.sum():,} rows, which would belong to neither side. "
                "Fill those dates or remove the rows."
            )
        day = as_day(start)
        cause = f"Splitting at {day}, where {self.date!r} runs from {dates.min()} to {dates.max()},"
        return self._divide(dates >= day, cause, {"start": str(day)})

    def _divide(self, held_out: np.ndarray, cause: str, settings: dict[str, Any]) -> tuple["Sample", "Sample"]:
        sides = copy.copy(self), copy.copy(self)
        for side, is_held_out in zip(sides, (False, True), strict=True):
            side.splits = [*self.splits, {**settings, "held_out": is_held_out}]
            side._hold(self._rows.take(held_out == is_held_out), cause)
        return sides

    def take(self, rows: np.ndarray, weight: np.ndarray | None = None) -> "Sample":
        """The sample of the rows that a mask or positions pick. `weight`, for every row, replaces the weights."""
        part = copy.copy(self)
        part.origin = uuid.uuid4()
        part._hold(
            (self._rows if weight is None else replace(self._rows, weight=weight)).take(rows), "Taking these rows"
        )
        return part

    def folds(self, count: int, seed: int) -> Partition:
        """Stratified folds that keep a customer together."""
        return Partition.stratified(self._rows, [1 / count] * count, seed, "folds")

    def customer_keys(self) -> np.ndarray:
        """A hash of each distinct id. Rows without one are left out."""
        hashes, missing = _text_hashes(self._rows.frame[self.id])
        return np.unique(hashes[~missing])

    def row_hashes(self, variables: Sequence[str]) -> np.ndarray:
        """A hash of each row's outcome and variables, the same whichever file format or pandas type held them."""
        hashes = pd.util.hash_array(self._rows.bad)
        for name in variables:
            column = self._rows.frame[name]
            if self.kinds[name] == "numeric":
                words = [code for code in self.special_codes.get(name, ()) if isinstance(code, str)]
                numbers, word_rows = as_numbers(column, words)
                parts = [np.where(np.isnan(numbers), np.nan, numbers.astype(float) + 0.0), *word_rows]
            else:
                parts = [] if self.kinds[name] == "unsupported" else [_text_hashes(column)[0]]
            for part in parts:
                hashes = pd.util.hash_array(hashes) ^ pd.util.hash_array(part)
        return hashes

    def fingerprint(self) -> str:
        """SHA-256 over the rows in order: their variables, outcomes, weights, customers and dates."""
        return self._remembered("fingerprint", self._fingerprint)

    def _remembered(self, key: str, compute: Callable[[], Summary]) -> Summary:
        if key not in self._known:
            self._known[key] = compute()
        return self._known[key]

    def _fingerprint(self) -> str:
        rows, names = self._rows, sorted(self.variables)
        digest = hashlib.sha256("\0".join(names).encode(errors="replace"))
        for part in (self.row_hashes(names), rows.weight, rows.key, rows.date):
            if part is not None:
                digest.update(part.tobytes())
        return digest.hexdigest()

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


def _with_text_names(frame: pd.DataFrame) -> pd.DataFrame:
    check_frame(frame)
    names = pd.Index([str(label) for label in frame.columns])
    if names.has_duplicates:
        raise ScorecardError(f"Several columns are named {names[names.duplicated()][0]!r}. Rename or drop all but one.")
    # A copy, lazy where pandas allows it, so that later edits to the user's frame do not reach the sample.
    return frame.set_axis(names, axis="columns")


def _checked_codes(variable: str, codes: Sequence[Any], kind: str) -> tuple[Code, ...]:
    checked = tuple(dict.fromkeys(as_code(code, kind) for code in codes))
    if any(code in ("", np.inf, -np.inf) for code in checked):
        raise ScorecardError(
            f"special_codes for {variable!r} is {list(codes)}. Leave out blanks, NaN and infinity: "
            "missing values have a bin of their own already, and infinity falls in an end bin."
        )
    return checked


def read_weights(column: pd.Series, needed: np.ndarray) -> np.ndarray:
    weights = as_numbers(column)[0].astype(float)
    if (wrong := needed & ~(np.isfinite(weights) & (weights >= 0))).any():
        value = weights[wrong][0]
        raise ScorecardError(
            f"Weight column {column.name!r} is {'missing' if np.isnan(value) else f'{value:g}'} in "
            f"{first_row(column, wrong)} ({wrong.sum():,} such rows in all). "
            "Give every row a weight that is finite and not negative."
        )
    return weights


def _text_hashes(column: pd.Series) -> tuple[np.ndarray, np.ndarray]:
    """A hash of each value's text, and which values are missing."""
    positions, texts = distinct_texts(column)
    distinct = np.array(texts, dtype=object)
    return pd.util.hash_array(distinct, categorize=False)[positions], (distinct == "")[positions]


def _customer_keys(column: pd.Series) -> np.ndarray:
    hashes, missing = _text_hashes(column)
    # A row without an id is a customer of its own.
    return np.where(missing, np.arange(len(column), dtype=np.uint64), hashes)
