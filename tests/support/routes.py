"""Every way in which a card can score a table, behind one call."""

import sqlite3
from contextlib import suppress
from unittest.mock import patch

import duckdb
import openpyxl
import pandas as pd
import pyarrow as pa
import pytest
from engines import needs_java
from helpers import as_frame, libreoffice
from sqlglot import exp
from stand_ins import duckdb_query, run_sas, stand_in_database

import scorecard_kit as sk
from scorecard_kit.render.excel.workbook import write_workbook
from scorecard_kit.render.formats import safe_text
from scorecard_kit.report.sections.calculator import calculator
from scorecard_kit.report.template import load_template

TABLE = "new applications"
STAND_INS = ["tsql", "oracle", "snowflake", "bigquery"]
DIALECTS = ["sqlite", "duckdb", "postgres", "mysql", "spark", *STAND_INS]
NEED_AN_ENGINE = ["postgres", "mysql", "jpmml", "pypmml", "calculator"]
KNOW_TYPES = ["sqlite", "duckdb", "postgres", "spark", "score_spark", "sas", "parquet"]
MORE_TYPES = {
    "int32": "integer",
    "decimal128(12, 2)": "decimal(12, 2)",
    "date32[day]": "date",
    "timestamp[s]": "timestamp",
}


def as_params(routes):
    return [pytest.param(name, marks=_marks_of(name)) for name in routes]


def _marks_of(route):
    if "spark" in route:
        return [pytest.mark.engine, pytest.mark.xdist_group("spark")]
    return [pytest.mark.engine] if route in NEED_AN_ENGINE else []


def as_arrow(frame):
    """With row numbers. A column of numbers and words becomes text, as a database would hold it."""
    mixed = {
        name: frame[name].map(str, na_action="ignore").astype("string") for name in frame if frame[name].dtype == object
    }
    return pa.Table.from_pandas(frame.assign(**mixed).assign(n=range(len(frame))), preserve_index=False)


def _is_text_in_sqlite(kind):
    return pa.types.is_temporal(kind) or pa.types.is_decimal(kind)


class Database:
    def __init__(self, dialect, request):
        self.dialect = dialect
        if dialect in ("postgres", "mysql", "spark"):
            self.connection = request.getfixturevalue(dialect)
        elif dialect in STAND_INS:
            self.connection = stand_in_database(dialect)
        else:
            self.connection = sqlite3.connect(":memory:") if dialect == "sqlite" else duckdb.connect()

    def load(self, table):
        if self.dialect == "spark":
            rows = list(zip(*table.to_pydict().values(), strict=True))
            kinds = {"double": "double", "float": "float", "int64": "bigint", "bool": "boolean"} | MORE_TYPES
            columns = (
                f"`{field.name.replace('`', '``')}` {kinds.get(str(field.type), 'string')}" for field in table.schema
            )
            return self.connection.createDataFrame(rows, ", ".join(columns)).createOrReplaceTempView(f"`{TABLE}`")
        real = "duckdb" if self.dialect in STAND_INS else self.dialect
        kinds = {"double": "double precision", "float": "float4", "int64": "bigint", "bool": "boolean"} | MORE_TYPES
        if real == "mysql":
            kinds["timestamp[s]"] = "datetime"
        if self.dialect in ("tsql", "oracle"):
            kinds["bool"] = "smallint"
        name, *names = (exp.to_identifier(each, quoted=True).sql(real) for each in [TABLE, *table.column_names])
        columns = ", ".join(
            f"{own} {kinds.get(str(kind), 'text')}" for own, kind in zip(names, table.schema.types, strict=True)
        )
        cursor = self.connection.cursor()
        cursor.execute(f"DROP TABLE IF EXISTS {name}")
        cursor.execute(f"CREATE TABLE {name} ({columns})")
        if real == "duckdb":
            return cursor.register("source", table).execute(f"INSERT INTO {name} FROM source")
        if real == "sqlite":  # it holds dates and decimals as text
            as_text = [
                field.with_type(pa.string()) if _is_text_in_sqlite(field.type) else field for field in table.schema
            ]
            table = table.cast(pa.schema(as_text))
        marks = ", ".join(["?" if real == "sqlite" else "%s"] * len(names))
        return cursor.executemany(
            f"INSERT INTO {name} VALUES ({marks})", list(zip(*table.to_pydict().values(), strict=True))
        )

    def query(self, text):
        """Under names in small letters. Where the table has a column named like a new one, the new one is kept."""
        if self.dialect == "spark":
            result = self.connection.sql(text)
            names, rows = result.columns, result.collect()
        else:
            cursor = self.connection if self.dialect in STAND_INS else self.connection.cursor()
            cursor.execute(duckdb_query(text, self.dialect) if self.dialect in STAND_INS else text)
            names, rows = [column[0] for column in cursor.description], cursor.fetchall()
        found = pd.DataFrame(list(map(tuple, rows)), columns=[name.lower() for name in names])
        return found.loc[:, ~found.columns.duplicated("last" if self.dialect in ("postgres", "spark") else "first")]


def in_order(found):
    return found.sort_values("n").reset_index(drop=True)


def _short_names(card, frame, route):
    """A bank would give its columns names that the engine allows."""
    limits = {"mysql": 64, "sas": 32}
    forbidden = {"oracle": '"', "bigquery": '"\\.`;'}.get(route, "")
    bad = [name for name in frame if len(name.encode()) > limits.get(route, 999) or set(name) & set(forbidden)]
    new = {name: f"column_{place}" for place, name in enumerate(bad)}
    return frame.rename(columns=new), {name: new[name] for name in card.columns if name in new}


def run_pmml(card, frame, evaluator="jpmml", **options):
    """A row that the evaluator refuses has no score."""
    needs_java()
    dates = {name: frame[name].dt.strftime("%Y-%m-%dT%H:%M:%S") for name in frame.select_dtypes("datetime")}
    frame = frame.assign(**dates)[card.columns]
    document, rows = sk.export.pmml(card, **options), as_arrow(frame).drop_columns("n").to_pylist()
    if evaluator == "pypmml":
        from py4j.protocol import Py4JJavaError, get_return_value
        from pypmml import Model

        model, results = Model.fromString(document), [{} for _ in rows]
        for row, result in zip(rows, results, strict=True):
            # It refuses with a Java error. Once Spark has run, Spark's handler would seek that in its own JVM.
            with patch("py4j.java_gateway.get_return_value", get_return_value), suppress(Py4JJavaError):
                result |= model.predict(row)
        found = pd.DataFrame(results)
    else:
        from jpmml_evaluator import make_evaluator

        model = make_evaluator(document.encode(), backend="py4j").verify()
        found = model.evaluateAll(pd.DataFrame(rows, dtype=object), parallelism=1)
    wording = {
        code: part.reason or name
        for code, (name, part) in zip(card.reason_codes, card.characteristics.items(), strict=True)
    }
    return found.assign(**{name: found[name].map(wording) for name in found.filter(like="reason_")})


def run_calculator(card, frame, folder, reasons):
    """Each row is typed into a copy of the pack's Calculator, which LibreOffice works out."""
    path, template = folder / "calculator.xlsx", load_template()
    write_workbook(path, [calculator(template, card)], template, "Card")
    book = openpyxl.load_workbook(path)
    (_, entries), (_, result) = (next(book.defined_names[name].destinations) for name in ("calculator", "calculated"))
    for applicant in frame[card.columns].astype(object).itertuples(index=False):
        for row, value in zip(book.copy_worksheet(book["Calculator"])[entries][1:], applicant, strict=True):
            row[1].value = None if pd.isna(value) else safe_text(value) if isinstance(value, str) else value
            if isinstance(value, str):
                row[1].data_type = "s"
    book.save(path)
    _, variables = next(book.defined_names["calculator_points" if card.derivations else "calculator"].destinations)
    found = []
    for sheet in openpyxl.load_workbook(libreoffice(path, "xlsx", folder), data_only=True).worksheets[1:]:
        ranks = as_frame([[cell.value for cell in row] for row in sheet[variables]])["Reason"]
        named = {
            rank: part.reason or name for rank, (name, part) in zip(ranks, card.characteristics.items(), strict=True)
        }
        score, risk = (pd.to_numeric(cell.value, errors="coerce") for cell in sheet[result][1][:2])
        grade = {"grade": sheet[result][1][2].value} if card.master_scale else {}
        found.append(
            {"score": score, "pd": risk} | grade | {f"reason_{rank}": named.get(rank) for rank in range(1, reasons + 1)}
        )
    return pd.DataFrame(found)


def run_route(route, request, card, frame, reasons=0, **options):
    """`score`, `pd`, `unseen` and the reasons for each row, in order."""
    frame, columns = _short_names(card, frame, route)
    table = as_arrow(frame)
    if route in ("jpmml", "pypmml"):
        return run_pmml(card, frame, route, reasons=reasons, **options)
    if route == "calculator":
        return run_calculator(card, frame, request.getfixturevalue("tmp_path"), reasons)
    if route == "sas":
        program = sk.export.sas(card, columns=columns, reasons=reasons, **options)
        return run_sas(program, {"applications": table.to_pandas()})["scored"]
    if route in ("csv", "xlsx", "parquet"):
        folder = request.getfixturevalue("tmp_path_factory").mktemp("files")
        source = folder / f"in.{route}"
        {"csv": frame.to_csv, "xlsx": frame.to_excel, "parquet": table.to_pandas().to_parquet}[route](
            source, index=False
        )
        sk.score_file(card, source, folder / "out.parquet", reasons=reasons, prefix="card_", **options)
        return pd.read_parquet(folder / "out.parquet").filter(regex="^card_").rename(columns=lambda name: name[5:])
    database = Database("spark" if route == "score_spark" else route, request)
    database.load(table)
    if route == "score_spark":
        source = database.connection.table(f"`{TABLE}`")
        scored = sk.export.score_spark(card, source, unseen=True, reasons=reasons, prefix="card_", **options)
        found = in_order(pd.DataFrame(scored.collect(), columns=scored.columns))
        return found.filter(regex="^card_").rename(columns=lambda name: name[5:])
    return in_order(database.query(sk.export.sql(card, TABLE, route, columns=columns, reasons=reasons, **options)))
