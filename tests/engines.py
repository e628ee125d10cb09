"""Real engines for the exports to run on."""

import os
import shutil
import socket
import sqlite3
import subprocess
import sys
import tempfile
from contextlib import closing, contextmanager
from pathlib import Path

import duckdb
import pandas as pd
import psycopg
import pyarrow as pa
from helpers import unavailable
from psycopg import sql

import scorecard_kit as sk

TABLE = 'new "applications"'


@contextmanager
def postgres_server():
    found = shutil.which("pg_ctl") or max(Path("/usr/lib/postgresql").glob("*/bin/pg_ctl"), default=None)
    if not found:
        unavailable("needs a PostgreSQL server's programs")
    user = {"user": "nobody"} if hasattr(os, "geteuid") and os.geteuid() == 0 else {}  # it refuses to run as root
    with tempfile.TemporaryDirectory() as folder, socket.socket() as probe:
        if user:
            shutil.chown(folder, **user)
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
        probe.close()

        def control(*arguments):
            subprocess.run(
                [found, "-D", f"{folder}/data", "-s", *arguments], check=True, cwd=folder, timeout=120, **user
            )

        control("initdb", "-o", "-U tester -A trust -E UTF8 --no-locale --no-sync")
        control("start", "-w", "-l", f"{folder}/log", "-o", f"-h 127.0.0.1 -p {port} -k {folder}")
        try:
            with psycopg.connect(
                host="127.0.0.1", port=port, user="tester", dbname="postgres", autocommit=True
            ) as connection:
                yield connection
        finally:
            control("stop", "-m", "immediate")


def needs_java():
    if not shutil.which("java"):
        unavailable("needs Java")


def spark_session(folder):
    needs_java()
    try:
        from pyspark.sql import SparkSession
    except ImportError:
        unavailable("needs the spark extra")
    os.environ |= {"PYSPARK_PYTHON": sys.executable, "SPARK_LOCAL_IP": "127.0.0.1"}
    options = {
        "ui.enabled": "false",
        "ui.showConsoleProgress": "false",
        "sql.shuffle.partitions": 3,
        "sql.warehouse.dir": folder,
        "driver.host": "127.0.0.1",
    }
    session = (
        SparkSession.builder.master("local[2]")
        .config(map={f"spark.{key}": str(value) for key, value in options.items()})
        .getOrCreate()
    )
    session.sparkContext.setLogLevel("ERROR")
    return session


def as_arrow(frame):
    """With row numbers. A column of numbers and words becomes text, as a database would hold it."""
    mixed = {name: frame[name].map(str, na_action="ignore") for name in frame if frame[name].dtype == object}
    return pa.Table.from_pandas(frame.assign(**mixed).assign(n=range(len(frame))), preserve_index=False)


def run_sql(card, frame, dialect, connection=None):
    """The export's score and pd for each row."""
    table, query = as_arrow(frame), sk.export.sql(card, TABLE, dialect, keep=["n"])
    kinds = {"double": "double precision", "float": "real", "int64": "bigint", "bool": "boolean"}
    columns = sql.SQL(", ").join(
        sql.Identifier(field.name) + sql.SQL(" " + kinds.get(str(field.type), "text")) for field in table.schema
    )
    name, rows = sql.Identifier(TABLE).as_string(), list(zip(*table.to_pydict().values(), strict=True))
    create = f"CREATE TABLE {name} ({columns.as_string()})"
    if dialect == "spark":
        connection.createDataFrame(table).createOrReplaceTempView(f"`{TABLE}`")
        found = connection.sql(query).collect()
    elif dialect == "duckdb":
        found = (
            duckdb.connect()
            .register("source", table)
            .execute(f"CREATE TABLE {name} AS FROM source")
            .execute(query)
            .fetchall()
        )
    elif dialect == "sqlite":
        with closing(sqlite3.connect(":memory:")) as database:
            database.execute(create).executemany(
                f"INSERT INTO {name} VALUES ({', '.join('?' * table.num_columns)})", rows
            )
            found = database.execute(query).fetchall()
    else:
        connection.execute(f"DROP TABLE IF EXISTS {name}; {create}")
        with connection.cursor().copy(f"COPY {name} FROM STDIN") as copy:
            for row in rows:
                copy.write_row(row)
        found = connection.execute(query).fetchall()
    return pd.DataFrame(
        [row[-2:] for row in sorted(found, key=lambda row: row[0])], columns=["score", "pd"], dtype=float
    )


def run_pmml(card, frame, **options):
    needs_java()
    from pypmml import Model

    model = Model.fromString(sk.export.pmml(card, **options))
    return pd.DataFrame([dict(model.predict(row)) for row in as_arrow(frame).to_pylist()])
