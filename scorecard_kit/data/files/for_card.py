"""A file in pieces, with a card's variables read as the types that the card knows."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa

from scorecard_kit.core.names import match_name
from scorecard_kit.core.storage import FilePath
from scorecard_kit.data.files.chunks import file_chunks


def chunks_for(kinds: Mapping[str, str], path: FilePath, **reading: Any) -> Iterator[tuple[pa.Table, pd.DataFrame]]:
    """Every column as the file has it, and the variables in `kinds` as numbers or levels."""
    for chunk in file_chunks(path, **reading):
        table, columns = chunk.table, {}
        for name, kind in kinds.items():
            own = match_name(name, table.column_names, repr(Path(path).name))
            columns[name] = chunk.values(own, is_number=True) if kind == "numeric" else chunk.levels(own)
        yield table, pd.DataFrame(columns)
