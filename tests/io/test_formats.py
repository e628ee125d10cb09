"""Every format gives the same table, whole and in pieces."""

import datetime
import gzip
import zipfile

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyreadstat
import pytest

import scorecard_kit as sk
from scorecard_kit.io import chunks
from scorecard_kit.io.writing import write_csv

LOANS = pd.DataFrame(
    {
        "bad": np.arange(100) % 2,
        "amount": np.where(np.arange(100) == 3, np.nan, np.arange(100) * 70.25),
        "town": ["São Paulo", "Hull"] * 45 + [None] * 10,
    }
)


def zipped(path):
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("export/loans.csv", LOANS.to_csv(index=False))
        archive.writestr("__MACOSX/export/._loans.csv", "")
        archive.writestr("README.txt", "The loans")


def gzipped_transport(path):
    pyreadstat.write_xport(LOANS, path)
    path.write_bytes(gzip.compress(path.read_bytes()))


WRITERS = {
    "loans.zip": zipped,
    "loans.csv.zip": lambda path: LOANS.to_csv(path, index=False),
    "loans.dta": lambda path: pyreadstat.write_dta(LOANS, path),
    "loans.sav": lambda path: pyreadstat.write_sav(LOANS, path),
    "loans.xpt": lambda path: pyreadstat.write_xport(LOANS, path, file_format_version=5),
    "loans.xpt.gz": gzipped_transport,
    "loans.parquet": LOANS.to_parquet,
    "loans.feather": LOANS.to_feather,
    "polars.arrow": lambda path: pl.from_pandas(LOANS).write_ipc(path),
    "unicode.txt": lambda path: LOANS.to_csv(path, index=False, sep="\t", encoding="utf-16"),
    "big_endian.csv": lambda path: path.write_text("\ufeff" + LOANS.to_csv(index=False), encoding="utf-16-be"),
    "spaces.txt": lambda path: LOANS.to_csv(path, index=False, sep=" "),
    "spaces_and_commas.txt": lambda path: LOANS.to_csv(path, index=False, sep=" ", decimal=","),
}


@pytest.fixture(autouse=True)
def small_chunks(monkeypatch):
    monkeypatch.setattr(chunks, "CHUNK_ROWS", 30)


def in_chunks(path, **options):
    pieces = list(chunks.file_chunks(path, **options))
    names = pa.concat_tables(piece.table for piece in pieces).column_names  # which needs one schema
    return pd.concat(
        [pd.DataFrame({name: piece.values(name) for name in names}) for piece in pieces], ignore_index=True
    )


both_ways = pytest.mark.parametrize("read", [sk.read_table, in_chunks])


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
