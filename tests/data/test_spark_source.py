"""Spark DataFrames as clusters give them. These tests use nothing that Spark 3.5 or Spark Connect lacks."""

import datetime
import gc

import numpy as np
import pandas as pd
import pytest

import scorecard_kit as sk

pytestmark = pytest.mark.xdist_group("spark")
ROWS = 760


@pytest.fixture(scope="module")
def frame():
    rng = np.random.default_rng(0)
    rate = rng.normal(size=ROWS)
    columns = {"customer.id": np.arange(ROWS) // 2, "int.rate": rate, "a `b`": rng.normal(size=ROWS)}
    return pd.DataFrame(columns | {"not.paid": (rate + rng.normal(size=ROWS) > 1).astype(int)})


@pytest.fixture
def loans(spark, frame, tmp_path):
    frame.to_parquet(tmp_path / "loans.parquet")
    return spark.read.parquet(str(tmp_path / "loans.parquet"))


@pytest.fixture
def no_cache(loans, monkeypatch):
    def refuse(*_):
        raise RuntimeError("[NOT_SUPPORTED_WITH_SERVERLESS] PERSIST TABLE is not supported on serverless compute.")

    for method in ("persist", "cache", "unpersist", "localCheckpoint"):
        monkeypatch.setattr(type(loans), method, refuse)


def changing(loans):
    """A query that gives other values each time that it is run."""
    return loans.selectExpr("*", "reflect('java.lang.Math', 'random') AS noise")


def rates(sample):
    return sorted(sample.drawn().frame["int.rate"])


def test_a_customers_rows_are_found_under_a_name_with_a_dot(loans, frame):
    sample = sk.Sample.from_spark(loans, "not.paid", id="customer.id")
    assert (sample.customers, rates(sample)) == (ROWS // 2, sorted(frame["int.rate"]))


def test_where_caching_is_refused_the_split_and_the_fit_are_a_dataframes(loans, frame, no_cache):
    held, streamed = (
        sample.split(0.3, seed=1)[0]
        for sample in (sk.Sample(frame, "not.paid"), sk.Sample.from_spark(loans, "not.paid"))
    )
    assert rates(streamed) == rates(held)
    binning = sk.fit_binning(held, solver="exact")
    expected, found = (sk.fit_model(sample, binning, variables=["int.rate"]) for sample in (held, streamed))
    pd.testing.assert_frame_equal(found.coefficients, expected.coefficients, rtol=1e-8, atol=1e-8)


def test_a_sample_keeps_its_rows_when_another_on_the_same_dataframe_goes(loans):
    query = changing(loans).where("noise < 0.9")
    first, second = (sk.Sample.from_spark(query, "not.paid") for _ in range(2))
    del first
    gc.collect()
    dev, test = second.split(0.3)
    assert sorted(rates(dev) + rates(test)) == rates(second)


def test_rows_that_change_between_passes_are_refused(loans, no_cache):
    with pytest.raises(sk.ScorecardError, match="other rows.*Save it to a table"):
        sk.Sample.from_spark(changing(loans), "not.paid", id="customer.id")


def test_sparks_types_are_read_the_same_from_a_session_and_from_its_files(spark, tmp_path):
    zone = spark.conf.get("spark.sql.session.timeZone")
    spark.conf.set("spark.sql.session.timeZone", "Europe/Berlin")
    try:
        loans = spark.sql(
            """SELECT id, bad, CAST(opened AS TIMESTAMP) AS opened, CAST(grade AS BINARY) AS grade, branch,
                CAST(rate AS DECIMAL(38, 10)) AS rate, map('a', id) AS extras
            FROM VALUES (1, 0, '2024-01-01', 'A', '01', 0.7), (2, 1, '2024-07-01', 'B', '1', 0),
                (3, 0, '9999-12-31', 'É', NULL, 13.5) AS loans (id, bad, opened, grade, branch, rate)"""
        )
        loans.write.partitionBy("branch").parquet(str(tmp_path / "loans"))
        from_session = sk.Sample.from_spark(loans, "bad", id="id", date="opened").drawn().frame
    finally:
        spark.conf.set("spark.sql.session.timeZone", zone)
    for found in (from_session, sk.read_table(tmp_path / "loans")):
        rows = found.sort_values("id")
        assert rows["opened"].tolist() == [
            datetime.datetime(*day) for day in ((2024, 1, 1), (2024, 7, 1), (9999, 12, 31))
        ]
        assert rows["grade"].tolist() == ["A", "B", "É"]
        assert rows["branch"].fillna("none").tolist() == ["01", "1", "none"]
        assert rows["rate"].tolist() == [0.7, 0, 13.5]


def test_a_pandas_frame_is_sent_to_sample(frame):
    with pytest.raises(sk.ScorecardError, match="For pandas, use Sample"):
        sk.Sample.from_spark(frame, "not.paid")
