"""SQL for a bank's own tables, whatever their names, encodings and types."""

import pandas as pd
import psycopg
import pytest
from helpers import card_of, logistic_frame
from random_cards import assert_agrees
from routes import TABLE, Database, as_arrow, run_route

import scorecard_kit as sk


@pytest.mark.parametrize("dialect", ["sqlite", "duckdb", "postgres", "mysql"])
def test_the_tables_own_score_is_kept_beside_ours(dialect, request, towns):
    database = Database(dialect, request)
    database.load(as_arrow(pd.DataFrame({"DEBTINC": [1.0], "Município": "Essen", "score": 700})))
    found = database.query(sk.export.sql(towns, TABLE, dialect, prefix="card_"))
    assert found[["score", "card_score", "card_debtinc_value"]].astype(float).to_numpy().tolist() == [[700, 53, 1]]
    with pytest.raises(sk.ScorecardError, match="keep= has 'SCORE'.*prefix="):
        sk.export.sql(towns, TABLE, dialect, keep=["SCORE"])


@pytest.mark.parametrize("dialect", ["sqlite", "duckdb", "postgres", "mysql"])
@pytest.mark.parametrize("absent", ["DEBTINC", "Município"])
def test_an_absent_column_is_an_error(dialect, request, towns, absent):
    frame = pd.DataFrame({"DEBTINC": [1.0], "Município": "Essen"}).drop(columns=absent)
    with pytest.raises(Exception, match=absent):
        run_route(dialect, request, towns, frame)


@pytest.mark.parametrize(("server", "client"), [("UTF8", "WIN1252"), ("LATIN1", "UTF8"), ("LATIN1", "LATIN1")])
def test_postgres_with_unquoted_names_in_any_encoding(postgres, towns, server, client):
    name = f"{server}_{client}".lower()
    postgres.execute(f"CREATE DATABASE {name} ENCODING {server} TEMPLATE template0")
    with psycopg.connect(postgres.info.dsn, dbname=name, client_encoding=client) as connection:
        connection.execute("CREATE TABLE applications (ID integer, DEBTINC numeric, Município varchar(20))")
        connection.execute("INSERT INTO applications VALUES (1, 30.5, 'SÃO PAULO'), (2, 30.4, 'Eßen'), (3, 1, 'Lodz')")
        saved_file = sk.export.sql(towns, dialect="postgres", keep=["ID"]).encode()
        assert [row[-2] for row in sorted(connection.execute(saved_file))] == [30, 53, 51]


def test_mariadb_with_a_latin1_table_and_client_and_no_backslash_escapes(mysql, towns):
    cursor = mysql.cursor()
    cursor.execute("CREATE TABLE latin (debtinc DECIMAL(5, 2), town CHAR(20)) CHARACTER SET latin1")
    cursor.execute("INSERT INTO latin VALUES (30.5, 'SÃO PAULO'), (30.4, 'Sao Paulo')")
    cursor.execute("SET NAMES latin1, sql_mode = 'NO_BACKSLASH_ESCAPES,ANSI_QUOTES'")
    try:
        query = sk.export.sql(towns, "latin", "mysql", columns={"Município": "town"}, keep=[])
        cursor.execute(query.replace("Município", "town").encode("ascii"))
        assert [row[-2] for row in cursor.fetchall()] == [30, 51]
    finally:
        cursor.execute("SET NAMES utf8mb4, sql_mode = DEFAULT")


@pytest.mark.parametrize("dialect", ["oracle", "snowflake"])
def test_names_are_in_capitals_where_the_engine_stores_them_so(dialect, developed):
    assert 't."UTILISATION"' in sk.export.sql(developed.scorecard, dialect=dialect)
    assert 't."utilisation"' in sk.export.sql(developed.scorecard, dialect=dialect, exact_names=True)


@pytest.mark.slow
@pytest.mark.parametrize("route", ["sqlite", "postgres", "mysql"])
def test_reasons_on_a_card_of_many_variables(route, request):
    frame = logistic_frame(1000, {f"x{place}": 0.3 for place in range(35)})
    assert_agrees(
        route,
        request,
        card_of(sk.Sample(frame, "bad"), shrink=False),
        frame.sample(600, replace=True, random_state=0).reset_index(drop=True),
        reasons=4,
    )


def test_mariadb_bits_and_single_precision(mysql):
    bins = [["flag", "True", 10], ["flag", "False", 20], ["flag", "Else", 40]]
    bins += [["x", "< 0.7", 1], ["x", "[0.7, 250000)", 2], ["x", ">= 250000", 3]]
    card = sk.read_points_table(pd.DataFrame(bins, columns=["variable", "bin", "points"]))
    cursor = mysql.cursor()
    cursor.execute("CREATE TABLE bits (flag BIT(1), x FLOAT)")
    cursor.execute("INSERT INTO bits VALUES (1, 0.7), (0, 249999.75), (0, 250000)")
    cursor.execute(sk.export.sql(card, "bits", "mysql", keep=[]))
    assert [row[-2] for row in cursor.fetchall()] == [12, 22, 23]
