"""The made-up applicants with which a bank proves, on its own engine, that an export gives Python's scores."""

import math
import warnings
from collections.abc import Mapping

import pandas as pd

from scorecard_kit.core.applicants import as_written, edge_applicants, expected_scores
from scorecard_kit.core.errors import ScorecardWarning
from scorecard_kit.core.scorecard import Scorecard
from scorecard_kit.export.dialect import double
from scorecard_kit.export.engines import dialect_named
from scorecard_kit.export.printing import heading, source_columns, wording
from scorecard_kit.export.sas_step import data_step, holds_words, sas, sas_name, session_literal
from scorecard_kit.export.sql_columns import POINTS, TOTALS
from scorecard_kit.export.sql_query import Query

_TOLERANCE = "1e-9"
_PURPOSE = "Lists each test applicant whose result differs from that of Python. No rows means that all agree."
_EXPECTED = ("test_applicant", "expected_score", "expected_pd", "expected_unseen")


def applicants(card: Scorecard) -> pd.DataFrame:
    """Made-up rows on every bin edge, level, missing, special and unseen value, with their expected scores."""
    rows = edge_applicants(card)
    expected = expected_scores(card, rows).add_prefix("expected_")
    expected["expected_unseen"] = expected.pop("expected_unseen")  # last, after the points
    return pd.concat([pd.Series(rows.index + 1, name="test_applicant"), rows, expected], axis="columns")


def self_check(
    card: Scorecard,
    dialect: str = "duckdb",
    *,
    columns: Mapping[str, str] | None = None,
    reasons: int = 0,
    cutoff: float | None = None,
    trust_types: bool = True,
    exact_names: bool = False,
    name: str = "Scorecard",
) -> str:
    """A query, or for "sas" a program, that scores the test applicants and lists any whose result differs.

    It needs no table. The other arguments are those of `sql`.
    """
    sources, rows = source_columns(card, columns), applicants(card)
    reason_names = [f"reason_{rank}" for rank in range(1, min(reasons, len(sources)) + 1)]
    rows = rows.join(_expected_reasons(card, rows, reason_names, cutoff))
    expected_names = [*_EXPECTED, *(f"expected_{own}" for own in reason_names)]
    if str(dialect).lower() == "sas":
        step = sas(
            card,
            "sk_applicants",
            out="sk_scored",
            columns=sources,
            reasons=reasons,
            cutoff=cutoff,
            prefix="found_",
            name=name,
        )
        return _sas_check(card, rows, sources, reason_names, step, name)
    engine = dialect_named(dialect)
    query = Query(card, engine, sources, reasons, cutoff, "found_", trust_types, exact_names)

    def literals(column: pd.Series) -> list[str]:
        if column.dtype == object:
            texts = map(as_written, column)
            return [engine.literal(text) if text else f"CAST(NULL AS {engine.text_type})" for text in texts]
        return [engine.as_double("NULL") if math.isnan(value) else double(value) for value in column]

    names = [query.quoted(own) for own in [*expected_names, *sources.values()]]
    values = zip(*(literals(rows[own]) for own in [*expected_names, *sources]), strict=True)
    scored = query.select(f"(\n{engine.rows(names, list(values))}\n)", expected_names)
    differs = [f"{query.result('found_score', TOTALS)} IS NULL"]
    for figure, stage in _figures(card).items():
        found, expected = query.result(f"found_{figure}", stage), query.result(f"expected_{figure}")
        differs.append(f"ABS({found} - {expected}) > {_TOLERANCE}")
    for own in reason_names:
        found, expected = query.result(f"found_{own}", TOTALS), query.result(f"expected_{own}")
        differs.append(f"COALESCE({engine.as_text(found)}, '-') <> COALESCE({engine.as_text(expected)}, '-')")
    comments = [f"-- {line}" for line in [*heading(card, name), _PURPOSE]]
    return "\n".join([*comments, scored, "WHERE " + "\n  OR ".join(differs)])


def _expected_reasons(card: Scorecard, rows: pd.DataFrame, names: list[str], cutoff: float | None) -> pd.DataFrame:
    if not names:
        return rows[[]]
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", ScorecardWarning)  # the unseen values are meant
        on_one_line = {variable: wording(part) for variable, part in card.characteristics.items()}
        reasons = card.reasons(rows, top=len(names), cutoff=cutoff, wording=on_one_line)
    return reasons[names].astype(object).add_prefix("expected_")


def _figures(card: Scorecard) -> dict[str, str]:
    """What is compared, and the stage that makes it."""
    return {"score": TOTALS, "unseen": POINTS} | ({"pd": TOTALS} if card.scaling.known else {})


def _sas_check(
    card: Scorecard, rows: pd.DataFrame, sources: Mapping[str, str], reason_names: list[str], step: str, name: str
) -> str:
    of_text = [variable for variable, part in card.characteristics.items() if holds_words(part)]
    of_text += (expected_reasons := [f"expected_{own}" for own in reason_names])
    names = {own: own for own in [*_EXPECTED, *expected_reasons]} | {
        variable: sas_name(source) for variable, source in sources.items()
    }

    def literal(variable: str, value: object) -> str:
        text = as_written(value)
        return session_literal(text) if variable in of_text else text or "."

    statements = [
        f"length {names[variable]} $ {max(len(literal(variable, value)) for value in rows[variable])};"
        for variable in of_text
    ]
    for row in rows[list(names)].to_dict("records"):
        statements.append(
            " ".join([*(f"{names[own]} = {literal(own, value)};" for own, value in row.items()), "output;"])
        )
    differs = [f"abs(found_{figure} - expected_{figure}) > {_TOLERANCE}" for figure in _figures(card)]
    differs += [f"not (found_{own} = expected_{own})" for own in reason_names]
    return "\n\n".join(
        [
            "\n".join(f"/* {line} */" for line in [*heading(card, name), _PURPOSE]),
            data_step("sk_applicants", statements),
            step,
            data_step("sk_differences", ["set sk_scored;", f"if {' or '.join(['missing(found_score)', *differs])};"]),
            "proc print data=sk_differences;\nrun;",
        ]
    )
