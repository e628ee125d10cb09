"""A card as one SELECT."""

from collections.abc import Mapping, Sequence
from functools import reduce
from typing import Any

from scorecard_kit.core.errors import ScorecardError, check_choice
from scorecard_kit.core.names import as_list, match_name
from scorecard_kit.core.numbers import MISSING_WORDS, TRUTH_WORDS
from scorecard_kit.core.scorecard import Characteristic, Scorecard
from scorecard_kit.export.rules import letters_to_fold, rules

DIALECTS = ("sqlite", "duckdb", "postgres", "spark")
_LONGEST_POSTGRES_NAME = 63


def sql(
    card: Scorecard,
    table: str | Sequence[str] = "applications",
    dialect: str = "duckdb",
    *,
    keep: Sequence[str] | None = None,
    columns: Mapping[str, str] | None = None,
) -> str:
    """A SELECT that gives `<variable>_points`, `score` and `pd`. Where Python would raise an error, they are NULL.

    Args:
        table: Its name, with dots between catalogue, schema and table; or those parts as a list.
        dialect: "sqlite", "duckdb", "postgres" (or "postgresql") or "spark".
        keep: The table's columns to give as well. By default all, and each `<variable>_value` as the card read it.
        columns: The column that holds a variable, where it has another name.
    """
    from sqlglot import exp

    from scorecard_kit.export import sql_expressions as of

    dialect = "postgres" if str(dialect).lower() == "postgresql" else str(dialect).lower()
    check_choice("dialect", dialect, DIALECTS)
    parts = table.split(".") if isinstance(table, str) else list(table)
    sources = {name: name for name in card.variables} | {
        match_name(name, card.variables, "the card"): own for name, own in (columns or {}).items()
    }
    _check_names([*parts, *as_list(keep)], list(sources.values()), dialect)
    if not 1 <= len(parts) <= 3 or not all(parts):
        raise ScorecardError(f"table={table!r} is not valid. Give a name, as in 'risk.applications'.")

    def column(name: str) -> Any:
        return exp.column(name, "t", quoted=True)  # SQLite takes a lone quoted name that it does not know for text

    def on_top_of(inner: Any, kept: list[Any], added: Mapping[str, Any]) -> Any:
        source = inner.subquery("t") if isinstance(inner, exp.Select) else inner
        return exp.select(*kept, *(exp.alias_(value, name, quoted=True) for name, value in added.items())).from_(source)

    values, points = {}, {}
    for place, (name, part) in enumerate(card.characteristics.items(), start=1):
        stem = name
        if dialect == "postgres" and len(name.encode()) + len("_points") > _LONGEST_POSTGRES_NAME:
            stem = f"{name.encode()[:50].decode(errors='ignore')}_{place}"
        source, flag = column(sources[name]), _is_flag(part)
        values[f"{stem}_value"] = (
            of.as_number(source, dialect, flag) if part.bins.kind == "numeric" else of.as_level(source, dialect)
        )
        points[f"{stem}_points"] = _points(part, card.unseen_policy, source, column(f"{stem}_value"), dialect)

    scaling, double = card.scaling, exp.DataType.build("double")
    terms = [*map(column, points), *[of.number(card.base_points)] * bool(card.base_points)]
    total = reduce(lambda sum_, term: exp.Add(this=sum_, expression=term), terms)
    score = exp.Cast(this=of.call("ROUND", total, scaling.decimals), to=double) if scaling.decimals else total
    risk: Any = exp.Null()
    if scaling.known:
        log_odds = (exp.Cast(this=column("score"), to=double.copy()) - of.number(scaling.offset)) * of.number(
            1 / scaling.factor
        )
        risk = exp.Div(
            this=of.number(1),
            expression=exp.paren(1 + of.call("EXP", log_odds)),
            typed=dialect in ("sqlite", "postgres"),
            safe=dialect != "postgres",
        )

    query = exp.table_(**dict(zip(("table", "db", "catalog"), reversed(parts), strict=False)), quoted=True, alias="t")
    query = on_top_of(on_top_of(query, [exp.Star()], values), [exp.Star()], points)
    query = on_top_of(
        query, [exp.Star()] if keep is None else list(map(column, [*as_list(keep), *points])), {"score": score}
    )
    return on_top_of(query, [exp.Star()], {"pd": risk}).sql(dialect, pretty=True, max_text_width=160)


def _check_names(others: list[str], variables: list[str], dialect: str) -> None:
    for name in [*others, *variables]:
        if "\0" in name or (dialect == "spark" and "${" in name):
            raise ScorecardError(f"{name!r} cannot be a name in {dialect}. Rename it, and say so with columns=.")
    folded = [name.lower() for name in variables]
    if dialect != "postgres" and len(set(folded)) < len(folded):
        twin = next(name for name in variables if folded.count(name.lower()) > 1)
        raise ScorecardError(
            f"{twin!r} differs from another variable only by case, which {dialect} ignores. Rename one, and develop "
            "again."
        )


def _is_flag(part: Characteristic) -> bool:
    """Whether its column may well be boolean."""
    levels = [level.lower() for group in part.bins.groups for level in group]
    return (
        bool({*TRUTH_WORDS, "0", "1"} & set(levels))
        if levels
        else all(0 <= cut <= 1 for cut in part.bins.cuts) and len(part.bins.cuts) < 2
    )


def _points(part: Characteristic, policy: str, source: Any, value: Any, dialect: str) -> Any:
    from sqlglot import exp

    from scorecard_kit.export import sql_expressions as of

    numeric, case = part.bins.kind == "numeric", exp.Case()
    level = of.as_level(source, dialect) if numeric else value
    number = value if numeric else of.as_number(source, dialect, _is_flag(part))
    for test, operand, points in rules(part, policy):
        result = exp.Null() if points is None else of.number(points)
        if test == "else":
            return case.else_(result)
        if test == "missing":
            codes = {code.lower() for code in part.bins.special_codes if isinstance(code, str)}
            words = of.call("LOWER", of.call("TRIM", of.as_text(source))).isin(
                *map(of.text, sorted(MISSING_WORDS - codes))
            )
            # A database's NaN is missing too. As text it is a level like any other.
            not_a_number = exp.and_(of.has_number_type(source, dialect), of.call("LOWER", value.copy()).eq("nan"))
            coded = not numeric and any(rule.test.endswith("number") for rule in rules(part, policy))
            holds = exp.or_(source.is_(exp.Null()), words if numeric else value.eq(""), *[not_a_number] * coded)
        elif test == "text":
            folded = {} if part.bins.case_sensitive else letters_to_fold(operand)
            *earlier, holds = of.is_among(level, operand, folded, dialect)
            for each in earlier:
                case = case.when(each, result)
        elif test in ("number", "typed number"):
            holds = number.isin(*map(of.number, operand))
            holds = exp.and_(of.has_number_type(source, dialect), holds) if test == "typed number" else holds
        elif test == "any number":
            holds = value.is_(exp.Null()).not_()
        else:
            holds = {"<": exp.LT, "<=": exp.LTE, ">": exp.GT, ">=": exp.GTE}[test](
                this=value.copy(), expression=of.number(operand)
            )
        case = case.when(holds, result)
    return case
