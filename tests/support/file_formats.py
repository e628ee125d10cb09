"""One small table in every format, and the two ways to read it."""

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


def in_chunks(path, **options):
    pieces = list(chunks.file_chunks(path, **options))
    names = pa.concat_tables(piece.table for piece in pieces).column_names  # which needs one schema
    return pd.concat(
        [pd.DataFrame({name: piece.values(name) for name in names}) for piece in pieces], ignore_index=True
    )


both_ways = pytest.mark.parametrize("read", [sk.read_table, in_chunks])
