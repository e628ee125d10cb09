"""Counting the passes that a streamed sample makes over its Parquet files, and over its stored codes."""

from contextlib import contextmanager
from dataclasses import dataclass
from unittest.mock import patch

from scorecard_kit.data.sources.parquet import ParquetSource, Spill


@dataclass
class Passes:
    over_data: int = 0
    over_codes: int = 0


@contextmanager
def counting_passes():
    passes = Passes()
    read_data, read_codes = ParquetSource._results, Spill.summarise

    def over_data(*arguments):
        passes.over_data += 1
        return read_data(*arguments)

    def over_codes(*arguments):
        passes.over_codes += 1
        return read_codes(*arguments)

    with patch.object(ParquetSource, "_results", over_data), patch.object(Spill, "summarise", over_codes):
        yield passes
