"""The size of a streamed chunk, and its customers' keys."""

import numpy as np
import pyarrow as pa

from scorecard_kit.data.row_reader import KEY, customer_keys
from scorecard_kit.io.arrow_frames import as_series

_CELLS_IN_A_CHUNK = 8_000_000


def chunk_rows(columns: int) -> int:
    """A power of two, so that wide tables take no more memory than narrow ones."""
    exponent = int(np.clip(np.log2(_CELLS_IN_A_CHUNK / columns), 12, 17))
    return 1 << exponent


def with_keys(table: pa.Table, id_column: str, row_numbers: np.ndarray) -> pa.Table:
    """With the column `KEY`, as signed integers, since Spark has no others."""
    keys = customer_keys(as_series(table, id_column), row_numbers)
    return table.append_column(KEY, pa.array(keys.view(np.int64)))
