"""Loans with a known outcome, and the ways to split them."""

import copy
import datetime
import uuid
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, Literal, Unpack

import numpy as np
import pandas as pd

from scorecard_kit.core.counts import Counts
from scorecard_kit.core.dates import as_day
from scorecard_kit.core.errors import ScorecardError, check_number
from scorecard_kit.core.expressions.derivation import Derivation
from scorecard_kit.core.names import Table, match_names
from scorecard_kit.core.storage import FilePath
from scorecard_kit.data.batch import Batch
from scorecard_kit.data.declaration import declaration_of
from scorecard_kit.data.expression_inputs import derived_names, read_definitions
from scorecard_kit.data.history import History
from scorecard_kit.data.outcome import Outcome, read_outcome
from scorecard_kit.data.outcome_window import IMMATURE
from scorecard_kit.data.partition import Partition
from scorecard_kit.data.role_keywords import RoleKeywords
from scorecard_kit.data.roles import Roles
from scorecard_kit.data.row_stores import Filter, RowsInMemory, Source, StreamedRows
from scorecard_kit.data.rows import WAITING, Request, Rows
from scorecard_kit.data.size import Size
from scorecard_kit.data.sources.parquet import parquet_source
from scorecard_kit.data.sources.spark import SparkSource
from scorecard_kit.data.stratification import Stratification
from scorecard_kit.data.subsampling import Shares, affordable_share, draw_request, draw_rows, with_both_outcomes
from scorecard_kit.io.formats import check_is_path
from scorecard_kit.io.options import ReadingOptions
from scorecard_kit.io.reading import read_table


class Sample(Rows[Batch]):
    """Loans with a known outcome.

    Args:
        frame: A pandas or Polars DataFrame, or an Arrow table.
        target: The outcome column. Rows where it is missing are excluded and counted.
        bad: The label, or labels, of a bad loan. A target of 0 and 1 needs none.
        good: The same for a good loan. With two labels, either `bad` or `good` will do. With more, both are needed,
            and the remaining labels are indeterminates, which are excluded and counted.
        weight: A column of sampling weights. Rows of weight zero are excluded and counted.
        id: The customer. Splits and folds keep a customer together, and tests count a customer once.
        date: The date of each row.
        date_format: The date's `strptime` spelling where that is ambiguous, or "excel" or "sas" for a count of days.
        outcome_months: The months from its date that a loan has to go bad. It needs `date` and `observed_on`.
        observed_on: The day on which the outcomes were observed, as in "2025-06-30". Rows whose window ends after it
            are immature, and are excluded and counted, bads too. A date without a day counts from its month's end.
        ignore: Columns that are not candidates.
        categorical: Columns to treat as categories although they hold numbers.
        special_codes: Values that are codes and not amounts, by column, or one list for every column.
        protected: Columns, such as sex, that must not decide a loan. `develop` leaves them out and looks for proxies.
        case_sensitive: Columns in which "A" and "a" are two levels. In the others they are one.
        numeric: Columns to treat as amounts although zeros in front make them look like codes.
        exclude: Rules that remove rows, by name, as in `{"Staff": "channel = 'staff'"}`. They apply in turn, and
            before anything else. A row stays if a rule cannot be decided, as where its column is missing.
        derive: Candidates to work out from other columns, by name, as in `{"ltv": "LOAN / VALUE"}`. A card takes
            the raw columns, and works them out itself.

    Attributes:
        variables: The candidates, which are the columns without a role.
        kinds: By candidate: "numeric", "categorical", "date" or "unsupported".
        exclusions: How many of the rows supplied are not in use, by rule or reason, in order.
        totals: The weighted counts of goods and of bads.
        history: How the rows were read and split, which a pack records.

    Examples:
        >>> loans = pd.DataFrame({"age": [25, 40, 33, 58], "status": ["Bad", "Good", "Late", "Good"]})
        >>> sk.Sample(loans, "status", bad="Bad", good="Good")
        Sample: 3 rows, 1 bad in 'status' (bad rate 33.3%), 1 variables, 1 excluded (indeterminate)
    """

    totals: Counts

    def __init__(
        self,
        frame: Table | Source,
        target: str,
        *,
        bad: Any = None,
        good: Any = None,
        weight: str | None = None,
        id: str | None = None,
        date: str | None = None,
        date_format: str | None = None,
        outcome_months: int | None = None,
        observed_on: str | datetime.date | None = None,
        ignore: Sequence[str] = (),
        categorical: Sequence[str] = (),
        special_codes: Mapping[str, Sequence[Any]] | Sequence[Any] | None = None,
        protected: Sequence[str] = (),
        case_sensitive: Sequence[str] = (),
        numeric: Sequence[str] = (),
        exclude: Mapping[str, str] | None = None,
        derive: Mapping[str, str] | None = None,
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
            outcome_months=outcome_months,
            observed_on=observed_on,
            ignore=ignore,
            categorical=categorical,
            case_sensitive=case_sensitive,
            protected=protected,
            numeric=numeric,
            special_codes=special_codes,
            exclude=exclude,
            derive=derive,
        )
        super().__init__(frame, roles)

    @classmethod
    def from_file(
        cls,
        path: FilePath,
        target: str,
        *,
        sheet: str | None = None,
        encoding: str = "utf-8",
        separator: str | None = None,
        decimal: Literal[".", ","] | None = None,
        header_row: int | None = None,
        text: Sequence[str] = (),
        skip_rows: Sequence[int] = (),
        keep_rows: Sequence[int] | Literal["all"] = (),
        **roles: Unpack[RoleKeywords],
    ) -> "Sample":
        """Read a file into memory. A pack records how it was read, so that `replay` needs only the file.

        The options from `sheet` to `keep_rows` are those of `read_table`, and the `roles` those of `Sample`.

        Examples:
            >>> pd.DataFrame({"income": ["1.200", "2.500"], "bad": [1, 0]}).to_csv("loans.csv", sep=";", index=False)
            >>> sample = sk.Sample.from_file("loans.csv", "bad", decimal=",")
            >>> sample.frame["income"].tolist(), sample.history.reading
            ([1200, 2500], {'decimal': ','})
        """
        reading = ReadingOptions(sheet, encoding, separator, decimal, header_row, text, skip_rows, keep_rows).given
        return cls(read_table(path, **reading), target, **roles).with_history(reading=reading)

    @classmethod
    def from_parquet(cls, path: FilePath, target: str, **roles: Unpack[RoleKeywords]) -> "Sample":
        """Stream a Parquet file or a folder of them. It is read again for each pass, and never held whole.

        The `roles` are those of `Sample`.

        Examples:
            >>> pd.DataFrame({"age": [25, 40, 33], "bad": [1, 0, 0]}).to_parquet("loans.parquet")
            >>> sample = sk.Sample.from_parquet("loans.parquet", "bad")
            >>> sample.rows, sample.streamed_from
            (3, 'Parquet')
        """
        check_is_path(path)
        return cls(parquet_source(path), target, **roles)

    @classmethod
    def from_spark(cls, frame: Any, target: str, **roles: Unpack[RoleKeywords]) -> "Sample":
        """Use a Spark DataFrame, which is cached on the executors and summarised there.

        The `roles` are those of `Sample`, as in `Sample.from_spark(spark.table("loans"), "bad", id="customer")`.
        """
        return cls(SparkSource(frame), target, **roles)

    @property
    def target(self) -> str:
        """The name of the outcome column."""
        assert self.roles.target is not None
        return self.roles.target

    @property
    def outcome(self) -> Outcome:
        """Which of the target's labels are bad, which good and which indeterminate."""
        assert self._outcome is not None
        return self._outcome

    @property
    def bads(self) -> int:
        """The number of bad rows, whatever their weights."""
        return int(self.totals.bad_rows)

    @property
    def bad_rate(self) -> float:
        """The weight of the bads, divided by the weight of all the rows."""
        return float(self.totals.bad_rate)

    @property
    def needs_robust_tests(self) -> bool:
        """Whether weights differ or customers repeat, so that rows are not equal, independent observations."""
        return self.weighted or self.customers < self.rows

    @property
    def declaration(self) -> dict[str, Any]:
        """The arguments that make this sample from the rows supplied, before any split."""
        return declaration_of(self, self.outcome)

    def read_expressions(self, derive: Mapping[str, str]) -> Mapping[str, Derivation]:
        """More derived variables, as `with_derived` takes them. `derive` is as the argument of that name."""
        derived_names(derive, self.columns)
        raw_columns = [name for name in self.columns if name not in self.derivations]
        frame = (self.drawn() if self.streamed_from else self).in_memory().frame
        roles = replace(self.roles, derive=derive, exclude=None)
        return read_definitions(roles, raw_columns, frame, self.derivations).derived

    def with_derived(self, derivations: Mapping[str, Derivation]) -> "Sample":
        """The same rows with these variables of a card or a binning, in place of any columns of their names."""
        new = {name: each for name, each in derivations.items() if self.derivations.get(name) != each}
        if not new:
            return self
        for name, derivation in new.items():
            match_names(derivation.columns, self.columns, f"the data, which {name!r} is derived from")
        sample = copy.copy(self)
        sample.derivations = self.derivations | new
        sample.columns = list(dict.fromkeys([*self.columns, *new]))
        candidates = {name: each for name, each in new.items() if name not in self.roles.by_column}
        sample.variables = list(dict.fromkeys([*self.variables, *candidates]))
        sample.kinds = self.kinds | {name: each.kind for name, each in candidates.items()}
        sample.special_codes = self.special_codes | {name: each.special_codes for name, each in candidates.items()}
        sample._store = self._store.with_derived(new)
        # What was counted of the other columns still holds. Each entry is copied, so that the two grow apart.
        only_adds = new.keys().isdisjoint(self.columns)
        kept = {key: each for key, each in self._cache.items() if only_adds and isinstance(each, dict | Partition)}
        sample._cache = {key: copy.copy(each) if isinstance(each, dict) else each for key, each in kept.items()}
        for key in ("designs", "matrices", WAITING):  # they hold the rows, or name all the columns
            sample.forget(key)
        return sample

    def with_history(self, **changes: Any) -> "Sample":
        """The same rows, with these fields of their `History` changed."""
        changed = copy.copy(self)
        changed.history = replace(self.history, **changes)
        return changed

    def split(self, test: float = 0.3, seed: int = 0) -> tuple["Sample", "Sample"]:
        """Split at random into two samples with the same bad rate. A customer's rows stay on one side.

        Args:
            test: The share of the customers to hold out.
            seed: The same rows and seed give the same split.

        Returns:
            The development sample and the test sample.

        Examples:
            >>> development, test = sk.Sample(pd.DataFrame({"bad": [1] * 10 + [0] * 90}), "bad").split(0.3)
            >>> development.rows, development.bads, test.rows, test.bads
            (70, 7, 30, 3)
        """
        check_number("test", test, 0, 1, exclusive=True)
        check_number("seed", seed, whole=True)
        sides = Stratification(self._customers, [test, 1 - test], seed, "split").partition(self)
        settings = {"test": float(test), "seed": int(seed)}
        return self._divide(lambda batch: sides.part_of(batch) == 0, f"Splitting with test={test}", settings)

    def split_by_date(self, start: str | datetime.date) -> tuple["Sample", "Sample"]:
        """Hold out the latest rows.

        Args:
            start: The first day of the out-of-time sample, as in "2024-07-01".

        Returns:
            The rows before `start`, and the out-of-time rows from `start` on.

        Examples:
            >>> earlier, out_of_time = sk.simulated_sample(1000).split_by_date("2024-07-01")
            >>> str(earlier.date_range[-1]) < "2024-07-01" <= str(out_of_time.date_range[0])
            True
        """
        if self.roles.date is None:
            raise ScorecardError("A split by date needs the sample's date column. Name it with date=.")
        if undated := self.summarise(lambda batch: int(np.isnat(np.asarray(batch.date)).sum()), []):
            raise ScorecardError(
                f"Date column {self.roles.date!r} is missing in {undated:,} rows, which would belong to neither side. "
                "Fill those dates or remove the rows."
            )
        day = as_day(start)
        first, last = self.date_range
        among = " in the mature rows" if self.exclusions.get(IMMATURE) else ""
        cause = f"Splitting at {day}, where {self.roles.date!r} runs from {first} to {last}{among},"
        return self._divide(lambda batch: np.asarray(batch.date) >= day, cause, {"start": str(day)})

    def folds(self, count: int, seed: int) -> Partition:
        """This many folds with the same bad rate. A customer's rows stay in one fold."""
        return self.cached(("folds", count, seed), lambda: self.fold_search(count, seed).partition(self))

    def fold_search(self, count: int, seed: int) -> Stratification:
        """What finds the `folds`. Its request can be asked ahead."""
        return Stratification(self._customers, [1 / count] * count, seed, "folds")

    def take(self, rows: np.ndarray, weight: np.ndarray | None = None) -> "Sample":
        """The sample of some of the rows in memory.

        Args:
            rows: A mask, or positions.
            weight: Weights to replace the sample's, one for every row before the choice.
        """
        batch = self.in_memory()
        if weight is not None:
            batch = replace(batch, weight=weight)
        return self._with_rows(self._in_memory_store(batch.take(rows)), "Taking these rows")

    def with_bads_weighted(self, factor: float, *, same_total: bool = False) -> "Sample":
        """The same rows, with each bad's weight times `factor`. `same_total` then scales all to their earlier sum."""
        totals = self.totals
        scale = float(totals.count / (totals.goods + factor * totals.bads)) if same_total else 1.0

        def reweighted(batch: Batch) -> Batch:
            return replace(
                batch, weight=scale * np.where(batch.bad, factor, 1.0) * (1 if batch.weight is None else batch.weight)
            )

        sample = self._with_rows(self._store.changed(reweighted), "Weighting the bads")
        sample.history = self.history
        return sample

    def drawn(self) -> "Sample":
        """The sample in memory: whole if it is small, or else a seeded draw of about 100,000 rows from all over it."""
        if affordable_share(self) == 1 and not self.streamed_from:
            return self
        return self.cached("subsample", lambda: self._of_drawn_rows(self.drawn_rows()))

    def draw(self, of_goods: float, of_bads: float, seed: int) -> "Sample":
        """In memory, these shares of the always-good customers and of the others. Weights make up a difference."""
        return self._of_drawn_rows(draw_rows(self, Shares(of_goods, of_bads), seed))

    def __repr__(self) -> str:
        reasons = {why if why in self.rules else why.replace("_", " "): rows for why, rows in self.exclusions.items()}
        excluded = "".join(f", {rows:,} excluded ({why})" for why, rows in reasons.items() if rows)
        return (
            f"Sample: {self.rows:,} rows, {self.bads:,} bad in {self.target!r} (bad rate {self.bad_rate:.1%}), "
            f"{len(self.variables):,} variables{excluded}"
        )

    def _read_outcome(self, spellings: Mapping[str, int]) -> Outcome:
        return read_outcome(self.target, spellings, self.roles.bad, self.roles.good)

    def _rows_for_types(self) -> pd.DataFrame:
        return self.drawn_rows().frame

    def _measure(self, cause: str) -> Size:
        """It counts the `totals` too, in the same pass over the rows."""

        def size_and_totals(batch: Batch) -> tuple[Size, Counts, int]:
            one_class = np.zeros(len(batch), dtype=np.uint8)
            bad_customers = batch.bad.sum() if batch.customer is None else len(pd.unique(batch.customer[batch.bad]))
            return Size.of(batch), Counts.tally(one_class, 1, batch.bad, batch.weight).total, int(bad_customers)

        size, self.totals, bad_customers = self.summarise(size_and_totals, []) or (Size(), Counts(np.zeros(6)), 0)
        self._customers = {"good": size.customers - bad_customers, "bad": bad_customers}
        if self.bads in (0, size.rows):
            raise ScorecardError(
                f"{cause} leaves a sample with {self.bads:,} bads and {size.rows - self.bads:,} goods in "
                f"{self.target!r}. Each sample needs both classes; change it, or supply more rows."
            )
        return replace(size, total_weight=float(self.totals.count))

    def drawn_rows(self) -> Batch:
        """The rows of `drawn`, with the keys that they have in this sample, and so with their folds."""

        def join() -> Batch:
            request = self._draw_request()
            drawn = Batch.joined(self.answer(request).parts)
            self.forget(request.key)
            return drawn

        return self.cached("drawn rows", join)

    def draw_ahead(self) -> None:
        """Have the next pass over a streamed sample make the draw too."""
        if "drawn rows" not in self._cache:
            self.ask_ahead(self._draw_request())

    def _draw_request(self) -> Request:
        shares = with_both_outcomes(affordable_share(self), goods=self.rows - self.bads, bads=self.bads)
        return draw_request(self, shares, seed=0)

    def _of_drawn_rows(self, rows: Batch) -> "Sample":
        return self._with_rows(self._in_memory_store(rows), "Drawing rows")

    def _divide(self, is_held_out: Filter, cause: str, settings: dict[str, Any]) -> tuple["Sample", "Sample"]:
        if self.history.inference:
            raise ScorecardError(
                "This sample has inferred outcomes, which echo the first card and would flatter a hold-out. Split the "
                "accepts first, build the first card and infer on the development side, and give the other as test=."
            )

        def side(keep: Filter, held_out: bool) -> "Sample":
            sample = self._with_rows(self._store.where(keep), cause)
            split = {**settings, "held_out": held_out}
            sample.history = replace(self.history, splits=(*self.history.splits, split))
            return sample

        return side(lambda batch: ~is_held_out(batch), held_out=False), side(is_held_out, held_out=True)

    def _with_rows(self, rows: RowsInMemory | StreamedRows, cause: str) -> "Sample":
        """A sample with the same declaration and an origin of its own, since its history cannot make it again."""
        sample = copy.copy(self)
        sample.history = replace(self.history, origin=uuid.uuid4())
        sample._use(rows, cause)
        return sample


def check_sample(sample: object, option: str = "sample") -> None:
    if not isinstance(sample, Sample):
        raise ScorecardError(
            f"{option} must be a Sample, not {type(sample).__name__}. Make one with Sample(frame, target=...)."
        )
