"""A file of loans that is open, so that its columns can be looked at before their roles are declared."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Unpack

import pandas as pd

from scorecard_kit.core.errors import ScorecardError
from scorecard_kit.core.storage import FilePath
from scorecard_kit.data.role_keywords import RoleKeywords
from scorecard_kit.data.row_stores import Source
from scorecard_kit.data.sample import Sample
from scorecard_kit.data.sources.parquet import parquet_source
from scorecard_kit.io.options import ReadingOptions
from scorecard_kit.io.reading import read_table


@dataclass(frozen=True, eq=False)
class OpenedFile:
    """A file's table, or its Parquet as a source, with the reading options that differ from the defaults."""

    table: pd.DataFrame | Source
    reading: Mapping[str, Any]

    @property
    def columns(self) -> list[str]:
        return list(self.table.columns)

    def sample(self, target: str, **roles: Unpack[RoleKeywords]) -> Sample:
        return Sample(self.table, target, **roles).with_history(reading=self.reading)


def open_file(path: FilePath, stream: bool = False, **reading: Any) -> OpenedFile:
    if not stream:
        return OpenedFile(read_table(path, **reading), ReadingOptions(**reading).given)
    if reading.get("skip_rows"):
        raise ScorecardError("Rows cannot be left out of a streamed file. Leave out skip_rows=, or do not stream it.")
    return OpenedFile(parquet_source(path), {})
