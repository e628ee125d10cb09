"""Every format gives the same table, whole and in pieces."""

import datetime
import zipfile

import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from file_formats import LOANS, WRITERS, both_ways

import scorecard_kit as sk
from scorecard_kit.io import chunks
from scorecard_kit.io.writing import write_csv


@pytest.fixture(autouse=True)
def small_chunks(monkeypatch):
    monkeypatch.setattr(chunks, "CHUNK_ROWS", 30)


@both_ways
@pytest.mark.parametrize("name", WRITERS)
def test_a_format_gives_every_row_and_takes_the_options(read, name, tmp_path):
    WRITERS[name](tmp_path / name)
    pd.testing.assert_frame_equal(read(tmp_path / name).convert_dtypes(), LOANS.convert_dtypes())
    assert read(tmp_path / name, text=["BAD"], skip_rows=[-1])["bad"].tolist() == list(map(str, LOANS["bad"][:-1]))


@both_ways
def test_columns_lined_up_with_spaces(read, tmp_path):
    frame = LOANS.fillna({"amount": 0, "town": "York"}).replace("São Paulo", "Leeds")
    (tmp_path / "loans.dat").write_text(frame.to_string(index=False))
    pd.testing.assert_frame_equal(read(tmp_path / "loans.dat"), frame, check_dtype=False)


@pytest.mark.parametrize("text", ["full name\nAnn Lee\nBo Li\n", "loan term\n36 months\n60 months\n"])
def test_spaces_within_a_single_column_do_not_split_it(text, tmp_path):
    (tmp_path / "loans.csv").write_text(text)
    assert sk.read_table(tmp_path / "loans.csv").shape == (2, 1)


@both_ways
def test_feather_from_polars_keeps_long_ids_categories_and_dates(read, tmp_path):
    columns = {"id": [10**18 + 1, None], "home": pl.Series(["own", "rent"], dtype=pl.Categorical)}
    pl.DataFrame({**columns, "day": [datetime.date(2024, 2, 13)] * 2}).write_ipc(tmp_path / "loans.feather")
    found = read(tmp_path / "loans.feather", skip_rows=[2])
    assert found.iloc[0].tolist() == [10**18 + 1, "own", pd.Timestamp("2024-02-13")]


def test_an_archive_of_several_tables_names_them(tmp_path):
    with zipfile.ZipFile(tmp_path / "two.zip", "w") as archive:
        for name in ("a.csv", "b.csv"):
            archive.writestr(name, "x,y\n1,2\n")
    with pytest.raises(sk.ScorecardError, match="holds 'a.csv', 'b.csv'"):
        sk.read_table(tmp_path / "two.zip")


@both_ways
def test_our_own_csv_gives_back_the_text_that_it_defused(read, tmp_path):
    columns = {"=note": ["=1+1", "+A1", "-x", "@y", "'s-Hertogenbosch", "O'Brien"], "loss": ["-$120"] * 6}
    write_csv([pa.table(columns)], tmp_path / "scored.csv")
    assert read(tmp_path / "scored.csv").to_dict("list") == {"=note": columns["=note"], "loss": [-120] * 6}
