"""Parquet as lakes write it is read right, and the same by read_table, from_parquet and scoring."""

import datetime
import os
import struct
import subprocess
import sys
from decimal import Decimal
from zoneinfo import ZoneInfo

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from pyarrow import parquet

import scorecard_kit as sk
from scorecard_kit.io import chunks
from scorecard_kit.io.parquet import parquet_tables
from scorecard_kit.io.parquet_times import ZONE_VARIABLE
from scorecard_kit.workflows.batch_scoring import score_file

DAYS = ["1955-07-01", "2024-01-01", "2024-07-01", "9999-12-31"]


@pytest.fixture(scope="module")
def card():
    rng = np.random.default_rng(0)
    x = rng.normal(size=1000)
    return sk.develop(sk.Sample(pd.DataFrame({"x": x, "bad": x + rng.normal(size=1000) > 1}), "bad")).scorecard


def write(path, columns=None, notes=None, **options):
    """A file of these columns, beside an outcome and the card's variable."""
    rows = len(next(iter(columns.values()))) if columns else 2
    table = pa.table({**(columns or {}), "x": np.arange(rows, dtype=float), "bad": np.arange(rows) % 2})
    path.parent.mkdir(parents=True, exist_ok=True)
    parquet.write_table(table.replace_schema_metadata(notes), path, **options)
    return path


def write_as_spark(path, times, zone, int96=True):
    """Spark moves local times to UTC, and does not record their zone."""
    local = [datetime.datetime.fromisoformat(time).replace(tzinfo=ZoneInfo(zone)) for time in times]
    epoch = datetime.datetime(1970, 1, 1, tzinfo=datetime.UTC)
    micros = [(time - epoch) // datetime.timedelta(microseconds=1) for time in local]
    columns = {"opened": pa.array(micros, pa.timestamp("us", "UTC"))}
    return write(path, columns, {"org.apache.spark.version": "3.5.0"}, use_deprecated_int96_timestamps=int96)


@pytest.fixture(params=["read_table", "from_parquet", "score"])
def read(request, card, tmp_path_factory):
    def scored(path):
        out = tmp_path_factory.mktemp("out") / "scored.parquet"
        score_file(card, path, out)
        return sk.read_table(out).drop(columns=["score", "pd", "unseen"])

    def streamed(path):
        sample = sk.Sample.from_parquet(path, "bad")
        return sample.drawn().frame[sample.columns]

    return {"read_table": sk.read_table, "from_parquet": streamed, "score": scored}[request.param]


def values(column):
    return [None if pd.isna(value) else value for value in column.tolist()]


def clock(column):
    return np.datetime_as_string(column.dt.tz_localize(None).to_numpy(), "m").tolist()


@pytest.mark.parametrize("given", ["lake/loans", "lake/loans/data", "lake"], ids=["table", "inside", "above"])
@pytest.mark.parametrize(
    ("log", "named"),
    [
        ("_delta_log/00000000000000000001.json", "Delta table.*DeltaTable"),
        ("metadata/00001-a.metadata.json", "Iceberg table.*pyiceberg"),
        (".hoodie/hoodie.properties", "Hudi table.*'hudi'"),
        ("_spark_metadata/0", "Spark stream.*spark.read"),
    ],
)
def test_a_table_that_keeps_its_old_rows_is_refused_with_the_way_to_read_it(read, tmp_path, log, named, given):
    for name in ("replaced", "current"):
        write(tmp_path / f"lake/loans/data/{name}.parquet")
    (tmp_path / "lake/loans" / log).parent.mkdir()
    (tmp_path / "lake/loans" / log).write_text("{}")
    with pytest.raises(sk.ScorecardError, match=named):
        read(tmp_path / given)


@pytest.mark.parametrize(
    ("file", "named"), [("base_0000002/000000_0", "Hive"), ("_temporary/0/part-1.parquet", "still writing")]
)
def test_transactions_and_unfinished_writes_are_refused(read, tmp_path, file, named):
    write(tmp_path / "part-0.parquet")
    write(tmp_path / file)
    with pytest.raises(sk.ScorecardError, match=named):
        read(tmp_path)


def test_a_writers_notes_are_passed_over_and_no_folder_of_rows_is(read, tmp_path):
    write(tmp_path / "loans/_year=2023/metadata/part.parquet")
    write(tmp_path / "elsewhere/part.parquet")
    (tmp_path / "loans/_year=2024").symlink_to(tmp_path / "elsewhere")
    for name in ("_SUCCESS", ".part.parquet.crc"):
        (tmp_path / "loans" / name).touch()
    pd.DataFrame().to_parquet(tmp_path / "loans/empty.parquet")
    assert values(read(tmp_path / "loans")["_year"]) == [2023, 2023, 2024, 2024]
    (tmp_path / "loans/latest").symlink_to(tmp_path / "elsewhere")
    with pytest.raises(sk.ScorecardError, match="twice"):
        read(tmp_path / "loans")


@pytest.mark.parametrize(
    ("folders", "expected"),
    [
        (["01", "1", "__HIVE_DEFAULT_PARTITION__"], ["01", "1", None]),
        (["-1", "2024", "__HIVE_DEFAULT_PARTITION__"], [-1, 2024, None]),
        (["__HIVE_DEFAULT_PARTITION__"], [None]),
        (["12345678901234567890", "7"], ["12345678901234567890", "7"]),
        (["NA", "S%C3%A3o Paulo", "a%2Fb+c"], ["NA", "São Paulo", "a/b+c"]),
    ],
)
def test_partitions_keep_their_spelling_and_their_nulls(read, tmp_path, folders, expected):
    for folder in folders:
        write(tmp_path / f"branch={folder}/part.parquet")
    assert values(read(tmp_path)["branch"])[::2] == expected


@pytest.mark.parametrize("int96", [True, False], ids=["INT96", "micros"])
@pytest.mark.parametrize(
    "zone", ["UTC", "Europe/London", "Europe/Berlin", "Asia/Kolkata", "Pacific/Auckland", "America/New_York"]
)
def test_sparks_local_midnights_keep_their_day_up_to_the_year_9999(read, tmp_path, zone, int96):
    file = write_as_spark(tmp_path / "loans.parquet", DAYS, zone, int96)
    assert clock(read(file)["opened"]) == [f"{day}T00:00" for day in DAYS]


def test_a_split_by_date_puts_local_midnight_on_its_own_day(tmp_path):
    file = write_as_spark(tmp_path / "a.parquet", ["2024-06-30"] * 2 + ["2024-07-01"] * 4, "Asia/Tokyo")
    earlier, later = sk.Sample.from_parquet(file, "bad", date="opened").split_by_date("2024-07-01")
    assert (earlier.rows, later.rows) == (2, 4)


def test_times_of_day_stay_in_utc_unless_their_zone_is_given(read, tmp_path, monkeypatch):
    times = ["2024-01-01T00:00", "2024-07-01T00:20"]
    file = write_as_spark(tmp_path / "loans.parquet", times, "Europe/Berlin")
    assert clock(read(file)["opened"]) == ["2023-12-31T23:00", "2024-06-30T22:20"]
    monkeypatch.setenv(ZONE_VARIABLE, "Europe/Berlin")
    assert clock(read(file)["opened"]) == times
    monkeypatch.setenv(ZONE_VARIABLE, "Berlin")
    with pytest.raises(sk.ScorecardError, match="'Berlin', which is no time zone"):
        read(file)


def test_a_birth_time_that_older_arrow_wrote_with_a_negative_time_of_day_is_read(read, tmp_path):
    born = pa.array([datetime.datetime(1955, 6, 30, 23), None], pa.timestamp("us"))
    options = {"use_deprecated_int96_timestamps": True, "compression": "none", "use_dictionary": False}
    file, hour, julian_day = write(tmp_path / "loans.parquet", {"born": born}, **options), 3600 * 10**9, 2435289
    right, as_older = struct.pack("<qi", 23 * hour, julian_day), struct.pack("<qi", -hour, julian_day + 1)
    file.write_bytes(file.read_bytes().replace(right, as_older))
    assert as_older in file.read_bytes()
    assert clock(read(file)["born"]) == ["1955-06-30T23:00", "NaT"]


def test_dates_kept_at_noon_are_not_moved(read, tmp_path):
    times = ["2024-06-01T12:00", "2024-07-01T12:00"]
    assert clock(read(write_as_spark(tmp_path / "loans.parquet", times, "UTC"))["opened"]) == times


@pytest.mark.parametrize(
    ("zone", "notes", "expected"),
    [
        (None, None, "2024-01-01T23:00"),
        ("Asia/Tokyo", None, "2024-01-02T08:00"),
        ("UTC", {"org.apache.spark.timeZone": "GMT+08:00"}, "2024-01-02T07:00"),
        ("UTC", {"writer.time.zone": "Asia/Kolkata"}, "2024-01-02T04:30"),
    ],
)
def test_the_zone_that_a_file_records_is_used(read, tmp_path, zone, notes, expected):
    times = pa.array([datetime.datetime(2024, 1, 1, 23)] * 2, pa.timestamp("us", zone))
    file = write(tmp_path / "loans.parquet", {"opened": times}, notes, use_deprecated_int96_timestamps=True)
    assert clock(read(file)["opened"]) == [expected] * 2


@pytest.mark.parametrize(
    "kind", [pa.binary(), pa.large_binary(), pa.binary(2), pa.dictionary(pa.int32(), pa.binary())], ids=str
)
def test_text_stored_as_bytes_is_text(read, tmp_path, kind):
    write(tmp_path / "a.parquet", {"grade": pa.array([b"AA", "É".encode(), None], kind)})
    write(tmp_path / "b.parquet", {"grade": ["B", "C"]})
    assert values(read(tmp_path)["grade"]) == ["AA", "É", None, "B", "C"]


def test_hashes_stay_bytes_and_another_encoding_is_named(read, tmp_path):
    hashes = [b"\xff\x00\x81", b"ab"]
    assert values(read(write(tmp_path / "a.parquet", {"hash": hashes}))["hash"]) == hashes
    with pytest.raises(sk.ScorecardError, match=r"'city' has b'S\\xe3o'.*decode"):
        read(write(tmp_path / "b.parquet", {"city": [b"Rio", "São".encode("cp1252")]}))


RANDOM_NAMES = [f"part-00000-{digit * 8}-1c2d-4e5f-8a9b-0c1d2e3f4a5b-c000" for digit in "f0"]


def write_in_turn(folder, *files):
    for time, (name, columns) in enumerate(files):
        (folder / name).parent.mkdir(exist_ok=True)
        os.utime(write(folder / f"{name}.parquet", columns), (time, time))


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("a", "b", [None, None, 5, 6]),
        ("month=9/a", "month=10/a", [5, 6, None, None]),
        (*RANDOM_NAMES, [5, 6, None, None]),
    ],
)
def test_a_column_only_in_later_files_is_missing_in_the_earlier_rows(read, tmp_path, old, new, expected):
    write_in_turn(tmp_path, (old, {}), (new, {"bureau": [5, 6]}))
    assert values(read(tmp_path)["bureau"]) == expected


@pytest.mark.parametrize(("old", "new"), [("month=9/a", "month=10/a"), RANDOM_NAMES, ("b", "a")])
def test_a_column_that_a_later_file_drops_is_named_whatever_the_files_are_called(read, tmp_path, old, new):
    write_in_turn(tmp_path, (old, {"bureau": [5, 6]}), (new, {}))
    with pytest.raises(sk.ScorecardError, match=f"{new}.parquet' lacks the column 'bureau'"):
        read(tmp_path)


def test_writing_an_earlier_month_again_does_not_hide_a_dropped_column(read, tmp_path):
    write_in_turn(tmp_path, ("month=10/a", {}), ("month=9/a", {"bureau": [5, 6]}))
    with pytest.raises(sk.ScorecardError, match="month=10/a.parquet' lacks the column 'bureau'"):
        read(tmp_path)


@pytest.mark.parametrize("older", ["a", "b"])
def test_a_renamed_column_is_named_and_not_read_as_two_half_empty_ones(read, tmp_path, older):
    write(tmp_path / "a.parquet", {"income": [1, 2]})
    write(tmp_path / "b.parquet", {"salary": [1, 2]})
    os.utime(tmp_path / f"{older}.parquet", (0, 0))
    with pytest.raises(sk.ScorecardError, match=r"b\.parquet' lacks the column 'income'"):
        read(tmp_path)


def test_numbers_of_different_widths_keep_their_values(read, tmp_path):
    parts = [pa.array([1, 2], pa.int8()), pa.array([0.7, 0.1], pa.float32()), pa.array([None, None]), [300.5, 1e-3]]
    for number, part in enumerate(parts):
        write(tmp_path / f"{number}.parquet", {"ratio": part})
    assert values(read(tmp_path)["ratio"]) == [1, 2, 0.7, 0.1, None, None, 300.5, 1e-3]


@pytest.mark.parametrize("other", [["a", "b"], [2**60 + 1, 1]], ids=["text", "too long for a float"])
def test_types_that_cannot_be_joined_are_named(read, tmp_path, other):
    write(tmp_path / "a.parquet", {"account": [0.5, 1.5]})
    write(tmp_path / "b.parquet", {"account": other})
    with pytest.raises(sk.ScorecardError, match=r"b\.parquet' the column 'account'.*one type"):
        read(tmp_path)


def test_long_ids_keep_every_digit_and_decimals_are_numbers(read, tmp_path):
    long = 123456789012345678
    columns = {
        "whole": [long, None, 0],
        "decimal": pa.array([Decimal(long), Decimal(100), Decimal(0)], pa.decimal128(38, 10)),
        " rate ": [Decimal("0.70"), None, Decimal("13.50")],
    }
    frame = read(write(tmp_path / "loans.parquet", columns))
    assert values(frame["whole"]) == [long, None, 0]
    assert values(frame["decimal"]) == [str(long), "100", "0"]
    assert values(frame["rate"]) == [0.7, None, 13.5]


@pytest.mark.parametrize(
    ("index", "expected"),
    [
        (pd.RangeIndex(100, 90, -2, name="loan"), {"loan": [100, 98, 96, 94, 92]}),
        (pd.Index(list("abcde"), name="loan"), {"loan": list("abcde")}),
        (pd.MultiIndex.from_arrays([[5, 3, 1, 2, 4], list("abcde")], names=[None, "loan"]), {"loan": list("abcde")}),
        (pd.Index([5, 3, 1, 2, 4]), {}),
        (pd.RangeIndex(5), {}),
    ],
)
def test_a_named_index_is_a_column_and_an_unnamed_one_is_not(read, tmp_path, index, expected):
    columns = {"x": [0.0, 1, 2, 3, 4], "bad": [0, 1, 0, 1, 0]}
    pd.DataFrame(columns, index).to_parquet(tmp_path / "loans.parquet", row_group_size=3)
    assert list(read(tmp_path / "loans.parquet").to_dict("list").items()) == list((expected | columns).items())
    tables = list(parquet_tables(tmp_path / "loans.parquet", 2))
    assert [len(table) for table in tables] == [2, 2, 1]
    assert pa.concat_tables(tables).to_pydict() == expected | columns


def test_a_range_that_partitioning_lost_is_not_dealt_to_other_rows(read, tmp_path):
    frame = pd.DataFrame({"x": [0.0, 1, 2, 3], "bad": [0, 1, 0, 1]}, pd.RangeIndex(4, name="loan"))
    parquet.write_to_dataset(pa.Table.from_pandas(frame), tmp_path, partition_cols=["bad"])
    assert list(read(tmp_path).columns) == ["x", "bad"]


def test_read_table_gives_back_what_pandas_wrote(tmp_path):
    frame = pd.DataFrame(
        {
            "grade": pd.Categorical(["low", None, "high"], ["low", "mid", "high"], ordered=True),
            "count": pd.array([1, None, 3], "Int16"),
            "flag": pd.array([True, None, False], "boolean"),
            "month": pd.period_range("2024-01", periods=3, freq="M"),
            "when": pd.date_range("2024-01-01", periods=3, tz="Asia/Tokyo"),
            "ratio": np.float32([0.7, 0.1, np.nan]),
            "name": ["a", None, "c"],
        }
    )
    for rows in (frame, frame.drop(columns="grade")[:0]):
        rows.to_parquet(tmp_path / "loans.parquet")
        pd.testing.assert_frame_equal(
            sk.read_table(tmp_path / "loans.parquet"), pd.read_parquet(tmp_path / "loans.parquet")
        )


def test_months_are_not_read_as_numbers_in_a_process_that_never_wrote_them(tmp_path):
    pd.DataFrame({"month": pd.PeriodIndex(["2024-01", None], freq="M")}).to_parquet(tmp_path / "loans.parquet")
    program = (
        "import pathlib, sys; from scorecard_kit.io.parquet import parquet_tables; "
        "print(next(parquet_tables(pathlib.Path(sys.argv[1]), 9))['month'].to_pylist())"
    )
    shown = subprocess.run([sys.executable, "-c", program, tmp_path], capture_output=True, text=True, check=True)
    assert shown.stdout.strip() == "['2024-01', None]"


def test_files_cut_at_any_row_are_scored_to_csv_once_each(card, tmp_path, monkeypatch):
    monkeypatch.setattr(chunks, "CHUNK_ROWS", 4)
    for number, loans in enumerate(np.split(np.arange(23), [4, 12, 13, 16])):
        write(tmp_path / f"loans/{number}.parquet", {"loan": loans})
    score_file(card, tmp_path / "loans", tmp_path / "scored.csv")
    assert pd.read_csv(tmp_path / "scored.csv")["loan"].tolist() == list(range(23))


def test_files_with_other_categories_and_integer_types_are_joined(read, tmp_path):
    for name, levels, counts in (("a", ["u", None], pd.array([1, None], "Int8")), ("b", ["w", "v"], [300, 4])):
        columns = {"level": pd.Categorical(levels, ordered=True), "count": counts, "x": 0.0, "bad": [0, 1]}
        pd.DataFrame(columns).to_parquet(tmp_path / f"{name}.parquet")
    frame = read(tmp_path)
    assert (values(frame["level"]), values(frame["count"])) == (["u", None, "w", "v"], [1, None, 300, 4])


def test_what_polars_wrote_is_read(read, tmp_path):
    columns = {"x": [0.0, 1.0], "bad": [0, 1], "text": ["a", None], "bytes": [b"A", b"B"]}
    levels = pl.Series("level", ["u", "v"], pl.Categorical)
    pl.DataFrame(columns).with_columns(levels).write_parquet(tmp_path / "loans.parquet")
    frame = read(tmp_path / "loans.parquet")
    assert [values(frame[name]) for name in ("text", "bytes", "level")] == [["a", None], ["A", "B"], ["u", "v"]]
