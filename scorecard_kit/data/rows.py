"""A table of applicants or loans with its roles declared. It needs no outcome."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from typing import Any, Generic, NamedTuple, TypeGuard, TypeVar, cast

import numpy as np
import pandas as pd

from scorecard_kit.core.dates import date_order, spelled_days
from scorecard_kit.core.errors import ScorecardError
from scorecard_kit.core.expressions.derivation import Derivation
from scorecard_kit.core.names import Table, as_pandas, match_names
from scorecard_kit.core.values import DERIVED_CODES
from scorecard_kit.data.batch import RowBatch, Summary
from scorecard_kit.data.exclusions import Exclusions, rows_left
from scorecard_kit.data.expression_inputs import derived_names, read_definitions
from scorecard_kit.data.kinds import kinds_of
from scorecard_kit.data.outcome import Outcome, spelling_counts
from scorecard_kit.data.outcome_window import IMMATURE
from scorecard_kit.data.roles import Roles
from scorecard_kit.data.row_reader import RowReader
from scorecard_kit.data.row_stores import RowsInMemory, Source, Store, StreamedRows
from scorecard_kit.data.size import Size
from scorecard_kit.data.special_codes import checked_codes, codes_by_column

AnyBatch = TypeVar("AnyBatch", bound=RowBatch, covariant=True)
_MOST_LABELS = 10_000
WAITING = "requests that wait for a pass"


class Request(NamedTuple):
    """The arguments of `Rows.summarise`, with a key under which the answer is cached."""

    key: Hashable
    summary: Callable[[Any], Any]
    columns: Sequence[str]


class Rows(Generic[AnyBatch]):
    """Rows in memory or in a source that is read again for each pass, with their roles checked once.

    Attributes:
        columns: Every column's name.
        variables: The names of the candidates, which have no role.
        kinds: By candidate: "numeric", "categorical", "date" or "unsupported".
        special_codes: By candidate, for those that have any.
        exclusions: How many of the rows supplied are not in use, by reason.
        rules, derivations: The exclusion rules and the derived variables, by name.
        rows_supplied: How many there were before any exclusion or split.
    """

    _excluded: Exclusions
    _outcome: Outcome | None

    def __init__(self, table: Table | Source, roles: Roles) -> None:
        supplied = table if _is_source(table) else _with_text_names(table)
        raw_columns = list(supplied.columns)
        self.columns: list[str] = [*raw_columns, *derived_names(roles.derive, raw_columns)]
        self.roles = roles.matched_to(self.columns)
        with_a_role = self.roles.by_column
        self.variables = [name for name in self.columns if name not in with_a_role]
        raw_variables = [name for name in raw_columns if name not in with_a_role]
        declared_codes = codes_by_column(roles.special_codes, self.columns, raw_variables)
        definitions = read_definitions(self.roles, raw_columns, supplied)
        self.rules, self.derivations = definitions.rules, dict(definitions.derived)

        store = self._hold(supplied) if isinstance(supplied, pd.DataFrame) else self._stream(supplied)
        self.exclusions = self._excluded.rows_by_reason
        self._use(store.with_derived(self.derivations), self._what_left_too_few())
        self.rows_supplied = self.rows + sum(self.exclusions.values())

        # What a rule removes, such as test accounts full of junk, does not decide a column's type.
        frame = (
            rows_left(supplied, self.rules, raw_variables)
            if isinstance(supplied, pd.DataFrame)
            else self._rows_for_types()
        )
        self.kinds = kinds_of(frame, raw_variables, declared_codes, self.roles.categorical, self.roles.numeric)
        for name, derivation in self.derivations.items():
            if name in self.variables:
                self.kinds[name] = derivation.kind
            if derivation.special_codes:
                declared_codes[name] = [*declared_codes.get(name, ()), *derivation.special_codes]
        self.special_codes = {
            name: checked_codes(name, codes, self.kinds[name], name in self.roles.case_sensitive)
            for name, codes in declared_codes.items()
            if name in self.kinds
        }

    def _what_left_too_few(self) -> str:
        """How an error about a sample with one outcome begins."""
        if by_rules := sum(self.exclusions[name] for name in self.rules):
            return f"Leaving out the {by_rules:,} rows that meet the rules of exclude="
        if immature := self.exclusions.get(IMMATURE):
            return f"Leaving out the {immature:,} rows that are immature under {self.roles.window}"
        return "Giving every row of one outcome weight zero"

    def _read_outcome(self, spellings: Mapping[str, int]) -> Outcome | None:
        """Only a `Sample` has one."""
        return None

    def _rows_for_types(self) -> pd.DataFrame:
        """The rows of a streamed source from which the columns' types are told."""
        raise ScorecardError("Streamed rows need an outcome. Give a target, or read the rows into a DataFrame.")

    def _hold(self, frame: pd.DataFrame) -> RowsInMemory:
        self._outcome = self._read_outcome(_labels(frame, self.roles, self.rules))
        usable = RowReader(self.roles, self._outcome, rules=self.rules).read(frame)
        self._excluded = usable.exclusions()
        return self._in_memory_store(usable.batch)

    def _in_memory_store(self, batch: RowBatch) -> RowsInMemory:
        return RowsInMemory(batch, keyed_by_id=self.roles.id is not None)

    def _stream(self, source: Source) -> StreamedRows:
        """A first pass settles what the labels mean and how the dates are spelled. A second counts the exclusions."""
        roles, rules = self.roles, self.rules
        if roles.id:
            source = source.by_customer(roles.id)
        columns = RowReader(roles, rules=rules).columns
        labels, days = source.summarise(lambda _, frame: _labels_and_days(frame, roles, rules), columns) or ({}, {})
        self._outcome = self._read_outcome(labels)
        order = date_order(roles.date, list(days)) if roles.date and days else None
        reader = RowReader(roles, self._outcome, order, rules)
        self._excluded = source.summarise(lambda _, frame: reader.read(frame).exclusions(), columns)
        return StreamedRows(source, reader)

    def _use(self, store: RowsInMemory | StreamedRows, cause: str) -> None:
        """Make these the rows in use. `cause` says, in an error, what left too few."""
        self._cache: dict[Hashable, Any] = {}
        self._store = store.numbered()
        self._size = self._measure(cause)

    def _measure(self, cause: str) -> Size:
        size: Size | None = self._store.summarise(Size.of, [])
        if size is None:
            raise ScorecardError(
                "No row is left: the table is empty, every weight is zero, or exclude= removes all. Supply other rows."
            )
        return size

    @property
    def rows(self) -> int:
        """The number of rows in use."""
        return self._size.rows

    @property
    def customers(self) -> int:
        """The number of customers. Without an id, each row is one."""
        return self._size.customers

    @property
    def weighted(self) -> bool:
        """Whether the weights differ."""
        return self._size.max_weight > self._size.min_weight

    @property
    def mean_weight(self) -> float | None:
        """None where the weights are all the same."""
        return self._size.total_weight / self.rows if self.weighted else None

    @property
    def date_range(self) -> np.ndarray:
        """The first and the last day, or nothing where there are no dates."""
        return self._size.date_range

    @property
    def streamed_from(self) -> str | None:
        """The kind of source, where the rows are not in memory."""
        return self._store.source.name if isinstance(self._store, StreamedRows) else None

    @property
    def frame(self) -> pd.DataFrame:
        """The rows in use, as supplied."""
        frame = self.in_memory().frame
        return frame.drop(columns=list(self.derivations)) if self.derivations else frame.copy(deep=False)

    @property
    def derived(self) -> pd.DataFrame:
        """The derived variables on those rows, to look at. "Zero divisor" and "Special input" are shown as text."""
        frame = self.in_memory().only(list(self.derivations)).frame[list(self.derivations)]
        return frame.map(lambda value: DERIVED_CODES.get(value, value))

    @property
    def waterfall(self) -> pd.DataFrame:
        """From the rows supplied to those left before any split: a row for each rule, reason and indeterminate label.

        `bad_rate` is among the goods and bads of the step's own rows, and `bad_rate_left` among those left after it.
        """
        return self._excluded.waterfall()

    def sources_of(self, variable: str) -> list[str]:
        """The raw columns that a variable is made from, which is the variable itself unless it is derived."""
        return self.derivations[variable].columns if variable in self.derivations else [variable]

    def made_from(self, variable: str) -> list[str]:
        """The raw columns and the other derived variables behind a derived one. A raw one has none."""
        return self.derivations[variable].made_from if variable in self.derivations else []

    def __len__(self) -> int:
        return self.rows

    def summarise(self, summary: Callable[[AnyBatch], Summary], columns: Sequence[str]) -> Summary:
        """One pass over the rows: `summary` of each batch, combined. It may read only `columns` of the frame.

        A derived variable brings the raw columns that it is made from. On Spark, `summary` is sent to the executors,
        so it must not refer to the sample.
        """
        along: dict[Hashable, Request] = self._cache.pop(WAITING, {})
        if not along:
            return cast(Summary, self._store.summarise(summary, self._with_sources(columns)))
        summaries = [summary, *(request.summary for request in along.values())]
        all_columns = [*columns, *(name for request in along.values() for name in request.columns)]
        own, *others = self._store.summarise(lambda batch: [each(batch) for each in summaries], all_columns)
        self._cache.update(zip(along, others, strict=True))
        return cast(Summary, own)

    def ask_ahead(self, request: Request) -> None:
        """Have the next pass over a streamed source answer this too, which spares it a pass of its own."""
        if self.streamed_from and request.key not in self._cache:
            self._cache.setdefault(WAITING, {})[request.key] = request

    def answer(self, request: Request) -> Any:
        """The request's summary of all the rows. It is cached."""
        self._cache.get(WAITING, {}).pop(request.key, None)
        return self.cached(request.key, lambda: self.summarise(request.summary, request.columns))

    def store(self, prepare: Callable[[AnyBatch], Any], columns: Sequence[str]) -> Store:
        """Keep what `prepare` makes of each batch, for many passes."""
        return self._store.store(prepare, self._with_sources(columns))

    def _with_sources(self, columns: Sequence[str]) -> list[str]:
        return list(dict.fromkeys([*columns, *(source for name in columns for source in self.sources_of(name))]))

    def cached(self, key: Hashable, compute: Callable[[], Summary]) -> Summary:
        """Steps ask for the same counts and folds again and again. They are kept for as long as the rows are."""
        if key not in self._cache:
            self._cache[key] = compute()
        return cast(Summary, self._cache[key])

    def forget(self, key: Hashable) -> None:
        """Take this out of the cache, if it is there."""
        self._cache.pop(key, None)

    def __getstate__(self) -> dict[str, Any]:
        return self.__dict__ | {"_cache": {}}

    def in_memory(self) -> AnyBatch:
        """All the rows at once, for the few steps that need them so."""
        if isinstance(self._store, StreamedRows):
            raise ScorecardError(
                f"This needs every row in memory, and the sample is streamed from {self.streamed_from}. Use "
                "sample.drawn(), a seeded draw of it."
            )
        return cast(AnyBatch, self._store.batch)

    def relative_weights(self, batch: RowBatch) -> np.ndarray:
        """A batch's weights, scaled to a mean of 1 over all the rows. Equal weights are exactly 1."""
        return batch.relative_weights(self.mean_weight)

    def ordered_categories(self, column: str) -> list[Any]:
        """Nothing, unless the column is stored as categories with an order."""
        if isinstance(self._store, StreamedRows):
            return self._store.source.ordered_categories(column)
        dtype = self._store.batch.column(column).dtype
        return list(dtype.categories) if isinstance(dtype, pd.CategoricalDtype) and dtype.ordered else []

    def candidates(self, variables: Sequence[str] | None = None) -> list[str]:
        """The variables meant by `variables`; all of them for None."""
        if variables is None:
            return list(self.variables)
        names = match_names(variables, self.columns, "the sample")
        role_of = self.roles.by_column
        if with_a_role := [name for name in names if name in role_of]:
            name = with_a_role[0]
            raise ScorecardError(
                f"Column {name!r} has the role {role_of[name]!r} in the sample, so it cannot be a variable. "
                "Leave it out, or declare the sample without that role."
            )
        return names


def _is_source(table: object) -> TypeGuard[Source]:
    # A DataFrame's columns are its attributes, so with the wrong names it would pass for a source.
    return not isinstance(table, pd.DataFrame) and isinstance(table, Source)


def _labels(frame: pd.DataFrame, roles: Roles, rules: Mapping[str, Derivation]) -> dict[str, int]:
    """The rows by label. A label that only excluded rows have, such as that of rejects, needs no meaning."""
    if not roles.target:
        return {}
    return spelling_counts(rows_left(frame, rules, [roles.target])[roles.target])


def _labels_and_days(
    frame: pd.DataFrame, roles: Roles, rules: Mapping[str, Derivation]
) -> tuple[dict[str, int], dict[str, int]]:
    """A chunk's rows by label, and its distinct days where their spelling is not declared, as the keys of a dict."""
    labels = _labels(frame, roles, rules)
    if len(labels) > _MOST_LABELS:
        raise ScorecardError(
            f"Target {roles.target!r} has more than {_MOST_LABELS:,} values. Give a column of outcomes."
        )
    days = []
    if roles.date and not roles.date_format:
        days = spelled_days(rows_left(frame, rules, [roles.date])[roles.date])
    return labels, dict.fromkeys(days, 0)


def _with_text_names(table: Any) -> pd.DataFrame:
    frame = as_pandas(table)
    names = pd.Index([str(label) for label in frame.columns])
    if names.has_duplicates:
        raise ScorecardError(f"Several columns are named {names[names.duplicated()][0]!r}. Rename or drop all but one.")
    # A copy, lazy where pandas allows it, so that later edits to the user's frame do not reach the sample.
    frame = frame.set_axis(names, axis="columns")
    frame.attrs = {}  # pandas would copy the user's notes at every step
    return frame
