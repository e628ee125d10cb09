"""A Parquet file or folder, whole or in pieces."""

from collections.abc import Iterator
from pathlib import Path

import pandas as pd
import pyarrow as pa
from pyarrow import dataset


def parquet_frame(path: Path) -> pd.DataFrame:
    return pd.read_parquet(path)


def parquet_tables(path: Path, rows: int) -> Iterator[pa.Table]:
    """Every column, in tables of at most this many rows that share one schema."""
    for batch in dataset.dataset(path, partitioning="hive").to_batches(
        batch_size=rows, batch_readahead=1, fragment_readahead=1
    ):
        yield pa.Table.from_batches([batch]).replace_schema_metadata()
