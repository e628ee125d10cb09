"""A card as one SELECT, which no other column of the table can confuse."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from scorecard_kit.core.errors import ScorecardError
from scorecard_kit.core.names import as_list
from scorecard_kit.core.scorecard import Scorecard
from scorecard_kit.export.dialect import Dialect
from scorecard_kit.export.engines import dialect_named
from scorecard_kit.export.printing import heading, reason_rankings, source_columns
from scorecard_kit.export.sql_columns import POINTS, RANKS, TOTALS, VALUES, Stage, stages, stems

_ALIASES = {VALUES: "v", POINTS: "p", RANKS: "r", TOTALS: "s"}
_READS = {VALUES: (), POINTS: (VALUES,), RANKS: (POINTS,), TOTALS: (POINTS, RANKS)}
_REMARKS = {
    VALUES: "Each variable as the card reads it",
    POINTS: "Its points, NULL for a value that the card refuses, and how many values were unseen",
    RANKS: "Its rank by points lost",
    TOTALS: "The score is the sum of the points",
}


def sql(
    card: Scorecard,
    table: str | Sequence[str] = "applications",
    dialect: str = "duckdb",
    *,
    keep: Sequence[str] | None = None,
    columns: Mapping[str, str] | None = None,
    reasons: int = 0,
    cutoff: float | None = None,
    prefix: str = "",
    trust_types: bool = True,
    exact_names: bool = False,
    name: str = "Scorecard",
) -> str:
    """A SELECT that gives `<variable>_points`, `unseen`, `score` and `pd`. A refused value has a NULL score.

    Args:
        table: Its name, with dots between catalogue, schema and table; or those parts as a list.
        dialect: One of `DIALECTS`.
        keep: The table's columns to give as well. By default all, and each `<variable>_value` as the card read it.
        columns: The column that holds a variable, where it has another name.
        reasons, cutoff: Add this many reasons, as in `Scorecard.reasons`.
        prefix: For the new columns' names, where the table has such columns already.
        trust_types: That an amount's column holds numbers. With False it may hold text, words for missing included.
        exact_names: Quote every name as it is spelled. By default a table made without quotes is found too.
        name: The card's, for the first comment.
    """
    engine = dialect_named(dialect)
    parts = table.split(".") if isinstance(table, str) else list(table)
    if not 1 <= len(parts) <= 3 or not all(parts) or any("\0" in part or "${" in part for part in parts):
        raise ScorecardError(f"table={table!r} is not valid. Give a name, as in 'risk.applications'.")
    query = Query(card, engine, source_columns(card, columns), reasons, cutoff, prefix, trust_types, exact_names)
    select = query.select(".".join(map(query.quoted, parts)), None if keep is None else as_list(keep))
    return "\n".join([*(f"-- {line}" for line in heading(card, name)), select])


@dataclass(frozen=True)
class Query:
    card: Scorecard
    dialect: Dialect
    sources: Mapping[str, str]  # the column of each variable
    reasons: int = 0
    cutoff: float | None = None
    prefix: str = ""
    trust_types: bool = True
    exact_names: bool = False

    def quoted(self, name: str) -> str:
        return self.dialect.quoted(name if self.exact_names else self.dialect.stored_name(name))

    def result(self, name: str, stage: str | None = None) -> str:
        """How a WHERE after a select with `keep` spells a column: a new one of this stage, or a kept one."""
        return f"{_ALIASES.get(stage or '', 't') if self.dialect.lateral else 'c'}.{self.quoted(name)}"

    def select(self, table: str, keep: list[str] | None) -> str:
        """`table` is SQL: a name, or a subquery in brackets."""
        self._check_names(keep or [])
        source = f"{table}{self.dialect.table_alias}t"
        return self._joined_to_each_row(source, keep) if self.dialect.lateral else self._stage_on_stage(source, keep)

    def _stages(self, column: Callable[[str], str], refer: Callable[[str, str], str]) -> dict[str, Stage]:
        return stages(
            self.card,
            self.dialect,
            {variable: column(name) for variable, name in self.sources.items()},
            stems(self.card, self.sources, self.dialect, self.prefix),
            refer,
            trusted=self.card.variables if self.trust_types else (),
            rankings=reason_rankings(self.card, self.reasons, self.cutoff),
            reasons=self.reasons,
            prefix=self.prefix,
        )

    def _outputs(self, found: Mapping[str, Stage], keep: list[str] | None) -> list[tuple[str, str]]:
        """The new columns in order, each with its stage."""
        values = [(VALUES, name) for name in found[VALUES] if name.endswith("_value") and keep is None]
        for name in keep or []:
            if name.lower() in (own.lower() for stage in found.values() for own in stage):
                raise ScorecardError(
                    f"keep= has {name!r}, which the query also makes. Name the new columns with prefix=, as in 'card_'."
                )
        return [*values, *((stage, name) for stage in (POINTS, TOTALS) for name in found[stage])]

    def _joined_to_each_row(self, source: str, keep: list[str] | None) -> str:
        """Each stage is a subquery with an alias of its own, so a name can only mean one column."""
        either_case = self._in_either_case([*self.sources.values(), *(keep or [])])

        def column(name: str) -> str:
            return f"{'n' if name in either_case else 't'}.{self.quoted(name)}"

        def refer(stage: str, name: str) -> str:
            return f"{_ALIASES[stage]}.{self.quoted(name)}"

        found = self._stages(column, refer)
        outputs = [refer(stage, name) for stage, name in self._outputs(found, keep)]
        lines = [_select([*(["t.*"] if keep is None else map(column, keep)), *outputs]), f"FROM {source}"]
        if either_case:
            lines.append(self._finding_either_case(either_case))
        for stage, columns in found.items():
            select = [_select([f"{expression} AS {self.quoted(name)}" for name, expression in columns.items()])]
            if fence := self.dialect.fence:
                # PostgreSQL counts each use of an outer column against its limit of 1,664, so each is read once.
                earlier = [_ALIASES[own] for own in _READS[stage] if own in found]
                once = ", ".join(f"(SELECT {alias}.* {fence}) AS {alias}" for alias in earlier)
                select.append(f"FROM {once} {fence}" if once else fence)
            lines += [f"-- {_REMARKS[stage]}", "CROSS JOIN LATERAL (", *map(_indent, select), f") AS {_ALIASES[stage]}"]
        return "\n".join(lines)

    def _in_either_case(self, names: list[str]) -> dict[str, str]:
        """The names that PostgreSQL stores in small letters if the table was made without quotes, and how."""
        if self.dialect.name != "postgres" or self.exact_names:
            return {}
        small = {name: name.encode().lower().decode() for name in names}  # it changes ASCII letters only
        stored = list(small.values())
        return {name: own for name, own in small.items() if own != name and stored.count(own) == 1}

    def _finding_either_case(self, small: Mapping[str, str]) -> str:
        """A name is sought in the nearest subquery first. If neither spelling is there, reading it is an error."""
        quoted, literal = self.dialect.quoted, self.dialect.literal
        absent = [f"CURRENT_SETTING({literal(f'no column {name}')}) AS {quoted(own)}" for name, own in small.items()]
        unquoted = [f"{quoted(own)} AS {quoted(name)}" for name, own in small.items()]
        return "\n".join(
            [
                "-- Each column as it is spelled here, or else in small letters",
                "CROSS JOIN LATERAL (",
                "  SELECT spelled.*",
                f"  FROM (SELECT {', '.join(absent)}) AS absent,",
                f"    LATERAL (SELECT {', '.join(unquoted)} FROM (SELECT t.*) AS own) AS small,",
                f"    LATERAL (SELECT {', '.join(map(quoted, small))} FROM (SELECT t.*) AS own) AS spelled",
                ") AS n",
            ]
        )

    def _stage_on_stage(self, source: str, keep: list[str] | None) -> str:
        """Each stage passes on the columns before it, so new names must not be mistaken for the table's.

        The new columns come first, since these engines give a name that two columns share to the first.
        """
        is_safe = keep is not None or self.dialect.first_name_wins
        tag = "" if is_safe else f"_{self.card.checksum[:6]}"

        def refer(stage: str, name: str) -> str:
            return f"c.{self.quoted(name + tag)}"  # SQLite takes a lone quoted name that it does not know for text

        found = self._stages(lambda name: f"t.{self.quoted(name)}", refer)
        outputs = self._outputs(found, keep)
        passed_on = ["t.*"] if keep is None else [f"t.{self.quoted(name)}" for name in keep]
        tables = []
        for stage, columns in found.items():
            select = _select(
                [*(f"{value} AS {self.quoted(name + tag)}" for name, value in columns.items()), *passed_on]
            )
            fence = self.dialect.fence if RANKS in found and stage != TOTALS else ""  # ranks read the points often
            body = _indent(f"{select}\nFROM {source} {fence}".rstrip())
            tables.append(f"-- {_REMARKS[stage]}\n{stage} AS (\n{body}\n)")
            source, passed_on = f"{stage} AS c", ["c.*"]

        if keep is not None:
            last = [f"c.{self.quoted(name)}" for name in [*keep, *(name for _, name in outputs)]]
        elif is_safe:
            last = ["c.*"]
        else:
            tagged = ", ".join(self.quoted(name + tag) for columns in found.values() for name in columns)
            without = f" {self.dialect.star_without} ({tagged})" if self.dialect.star_without else ""
            last = [*(f"{refer(stage, name)} AS {self.quoted(name)}" for stage, name in outputs), f"c.*{without}"]
        return "\n".join(["WITH", ",\n".join(tables), _select(last), f"FROM {source}"])

    def _check_names(self, keep: list[str]) -> None:
        dialect, names = self.dialect, list(self.sources.values())
        for name in [*names, *keep, f"{self.prefix}reason_1"]:
            shortens = dialect.name == "postgres"  # it cuts a long name short, in the table and in the query alike
            if not dialect.is_valid_name(name[:15] if shortens and "\0" not in name else name):
                raise ScorecardError(
                    f"{name!r} cannot be a column's name in {dialect.name}: it is too long, or has a character that "
                    "is not allowed. Say what the column is called there with columns=."
                )
        stored = [self.quoted(name) if dialect.heeds_case_of_names else name.lower() for name in dict.fromkeys(names)]
        for name, own in zip(dict.fromkeys(names), stored, strict=True):
            if stored.count(own) > 1:
                raise ScorecardError(
                    f"{name!r} differs from another variable only by case, which {dialect.name} ignores. Say what "
                    "each column is called there with columns=."
                )


def _indent(text: str) -> str:
    return "  " + text.replace("\n", "\n  ")


def _select(columns: Sequence[str]) -> str:
    return "SELECT\n" + _indent(",\n".join(columns))
