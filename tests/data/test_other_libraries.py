"""Tables of Polars and Arrow are converted where they come in."""

import datetime
import subprocess
import sys

import duckdb
import narwhals as nw
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import scorecard_kit as sk
from scorecard_kit.core.names import as_pandas
from scorecard_kit.data.fingerprint import fingerprint


@pytest.mark.parametrize("convert", [pl.from_pandas, pa.Table.from_pandas])
def test_a_polars_frame_or_an_arrow_table_is_a_sample(convert):
    frame = sk.simulate_portfolio(300)
    roles = {"target": "status", "bad": "Bad", "good": "Good", "id": "customer_id", "date": "opened"}
    assert fingerprint(sk.Sample(convert(frame), **roles)) == fingerprint(sk.Sample(frame, **roles))


def test_long_ids_from_polars_stay_exact_and_a_lazy_frame_is_named():
    frame = pl.DataFrame({"id": [10**18 + 1, None]})
    assert as_pandas(frame)["id"][0] == 10**18 + 1
    with pytest.raises(sk.ScorecardError, match="collect"):
        sk.Sample(frame.lazy(), "id")


@pytest.mark.parametrize(
    "convert", [pa.table, pa.record_batch, pl.DataFrame, lambda rows: nw.from_native(pa.table(rows))]
)
def test_values_keep_their_meaning(convert):
    frame = as_pandas(convert({"id": [10**18 + 1, None], "day": [datetime.date(9999, 12, 31), None], "x": [0.5, None]}))
    assert frame["id"].tolist() == [10**18 + 1, pd.NA]
    assert [dtype.kind for dtype in frame.dtypes] == ["i", "M", "f"]
    assert frame["day"][0].year == 9999


def test_a_query_that_has_not_run_is_refused():
    with duckdb.connect() as database, pytest.raises(sk.ScorecardError, match="lazy frame of duckdb"):
        as_pandas(database.sql("SELECT 1 AS bad"))


@pytest.mark.parametrize("given", [{"bad": [0, 1]}, "loans.csv", pd.Series([0, 1]), None])
def test_what_is_no_table_is_told_how_to_make_one(given):
    with pytest.raises(sk.ScorecardError, match=f"got {type(given).__name__}.*read_table"):
        as_pandas(given)


def test_pandas_rows_do_not_load_narwhals():
    script = (
        "import sys, pandas; from scorecard_kit.core.names import as_pandas; as_pandas(pandas.DataFrame()); "
        "print('narwhals' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stdout == "False\n"
