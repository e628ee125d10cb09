"""What a bank's IT gets: SQL for its own tables, a SAS step, and checks that prove them on its engine."""

import json
import re
import subprocess
import sys
from dataclasses import replace
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import psycopg
import pytest
from helpers import STORED, card_of, logistic_frame, sample_of
from random_cards import assert_agrees, random_card
from routes import DIALECTS, TABLE, Database, as_arrow, as_params, run_route
from stand_ins import run_sas

import scorecard_kit as sk
from scorecard_kit.cli import main
from scorecard_kit.core.applicants import expected_scores


@pytest.fixture(scope="module")
def towns():
    """A card whose names have capitals, and whose levels need more than ASCII and more than Latin-1."""
    bins = [["DEBTINC", "< 30.5", 50], ["DEBTINC", ">= 30.5", 20], ["Município", "São Paulo", 10]]
    bins += [["Município", "Łódź", 5], ["Município", "Essen", 3], ["Município", "Else", 1]]
    table = pd.DataFrame(bins, columns=["variable", "bin", "points"])
    return sk.read_points_table(table, base_score=40, base_odds=1, pdo=10)


def differences(route, request, text):
    return run_sas(text, {})["sk_differences"] if route == "sas" else Database(route, request).query(text)


@pytest.mark.parametrize("seed", [0, 2])
@pytest.mark.parametrize("route", as_params([*DIALECTS, "sas"]))
def test_a_self_check_lists_nobody_until_a_point_is_changed(route, request, seed):
    card = random_card(seed)[0]
    columns = {name: f"v{place}" for place, name in enumerate(card.variables)}
    text = sk.export.self_check(card, route, columns=columns, reasons=2)
    assert differences(route, request, text).empty
    assert not differences(route, request, re.sub(r"(_?rank\S* = )1 ", r"\g<1>3 ", text, flags=re.IGNORECASE)).empty

    first = card.characteristics[card.variables[0]]
    was = f"{'_points =' if route == 'sas' else 'THEN'} {first.points[0]:g}"
    assert was in text
    reached = sk.export.applicants(card)[f"expected_{card.variables[0]}_points"] == first.points[0]
    listed = differences(route, request, text.replace(was, f"{was} + 1"))
    assert set(reached.index[reached] + 1) <= set(listed["test_applicant"]) != set(reached.index + 1)


@pytest.mark.parametrize("version", [1, 2])
def test_every_export_names_the_checksum_of_the_saved_card(version):
    path = STORED / f"card_v{version}.json"
    card, checksum = sk.Scorecard.load(path), json.loads(path.read_text())["checksum"]
    for text in (sk.export.sql(card), sk.export.sas(card), sk.export.pmml(card), sk.export.self_check(card)):
        assert checksum in text
    assert card.with_reasons({"housing": "Home"}).checksum != checksum


def test_a_card_has_its_checksum_before_it_is_saved(towns, tmp_path):
    before = towns.checksum
    towns.save(tmp_path / "card.json")
    assert json.loads((tmp_path / "card.json").read_text())["checksum"] == before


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


@pytest.mark.parametrize(
    ("dialect", "name"), [("mysql", "x" * 65), ("oracle", 'a"b'), ("bigquery", "a.b"), ("sas", "x" * 33)]
)
def test_a_name_that_the_engine_cannot_hold_asks_for_another(dialect, name, towns):
    with pytest.raises(sk.ScorecardError, match="cannot be a.*columns="):
        sk.export.self_check(towns, dialect, columns={"DEBTINC": name})


@pytest.mark.parametrize("route", ["sqlite", "oracle", "sas"])
def test_a_group_of_more_levels_than_a_list_may_hold(route, request):
    rows = [["zip", "; ".join(f"Z{code}" for code in range(1200)), 5], ["zip", "Else", 1]]
    card = sk.read_points_table(pd.DataFrame(rows, columns=["variable", "bin", "points"]))
    assert_agrees(route, request, card, pd.DataFrame({"zip": ["z0", "Z1199", "Z1200"]}))
    assert max(map(len, sk.export.self_check(card, route).splitlines())) < 1000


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


def test_sas_in_a_latin_session(towns):
    frame = pd.DataFrame({"DEBTINC": [30.5, 1, 1], "town": ["SÃO\xa0PAULO", "eßen", "Sao Paulo"]})
    program = sk.export.sas(towns, columns={"Município": "town"})
    assert program.isascii()
    assert run_sas(program, {"applications": frame}, "cp1252")["scored"]["score"].tolist() == [30, 53, 51]


def test_sas_special_missing_values_are_codes_and_never_the_lowest_bin():
    sample = sample_of((1, 400, 20), (2, 400, 60), (".A", 100, 50), (None, 100, 30), special_codes=[".A"])
    card, frame = card_of(sample), pd.DataFrame({"x": [1, ".A", None, ".B"]})
    found = run_sas(sk.export.sas(card), {"applications": frame})["scored"]["score"]
    np.testing.assert_array_equal(found, [*card.score(frame[:3])["score"], np.nan])
    assert run_sas(sk.export.self_check(card, "sas"), {})["sk_differences"].empty


def test_sas_never_replaces_its_input_or_a_variable(towns):
    with pytest.raises(sk.ScorecardError, match="replace the applicants"):
        sk.export.sas(towns, "work.loans", out="LOANS")
    with pytest.raises(sk.ScorecardError, match="reads 'Score'.*prefix="):
        sk.export.sas(towns, columns={"DEBTINC": "Score"})


def test_an_applicant_with_no_value_at_all_is_marked(hmeq):
    card = sk.develop(sk.Sample(hmeq, "BAD"), variables=["DEBTINC", "DELINQ", "JOB"], solver="exact").scorecard
    frame = pd.DataFrame({"DEBTINC": [None, None, 30], "DELINQ": None, "JOB": [None, "Mgr", "Pilot"]})
    assert expected_scores(card, frame)["unseen"].tolist() == [3, 0, 1]
    assert expected_scores(replace(card, unseen_policy="worst"), frame[:1])["unseen"].tolist() == [3]


def test_the_command_writes_each_export_with_its_check(developed, tmp_path, request):
    card, out = developed.scorecard, tmp_path / "out"
    card.save(tmp_path / "card.json")
    options = ["--table", TABLE.replace(" ", "_"), "--columns", "utilisation=UTIL", "--keep", "n", "--reasons", "2"]
    for _ in range(2):  # a rerun replaces its own files
        assert main(["export", str(tmp_path / "card.json"), "--out", str(out), *options]) == 0
    endings = [f"{dialect}{check}.sql" for dialect in DIALECTS for check in ("", ".check")]
    endings += ["sas", "check.sas", "pmml", "applicants.csv", "applicants.parquet"]
    assert {path.name for path in out.iterdir()} == {f"card.{ending}" for ending in endings}
    assert ElementTree.parse(out / "card.pmml").getroot().get("version") == "4.4"
    database = Database("duckdb", request)
    assert database.query((out / "card.duckdb.check.sql").read_text()).empty
    for ending in ("csv", "parquet"):
        rows = sk.read_table(out / f"card.applicants.{ending}")
        database.load(as_arrow(rows.rename(columns={"utilisation": "UTIL"})))
        found = database.query((out / "card.duckdb.sql").read_text().replace("new_applications", TABLE))
        assert found["score"].tolist() == rows["expected_score"].tolist()
    for name, part in card.characteristics.items():
        assert set(part.bins.assign(rows[name])) == set(range(len(part.bins)))


def test_scoring_imports_no_modelling_library():
    card = STORED / "card_v1.json"
    code = (
        "import sys, scorecard_kit as sk; sk.Scorecard.load(sys.argv[1]).score(sk.simulate_portfolio(50)); "
        "print(*sys.modules)"
    )
    loaded = subprocess.check_output([sys.executable, "-W", "ignore", "-c", code, card], text=True).split()
    assert not {"optbinning", "statsmodels", "sklearn", "matplotlib", "openpyxl", "sqlglot"} & set(loaded)
