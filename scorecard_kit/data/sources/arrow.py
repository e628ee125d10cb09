"""Arrow tables as the frames and keys that a sample reads."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from scorecard_kit.data.row_reader import KEY, customer_keys

_CELLS_IN_A_CHUNK = 8_000_000


def chunk_rows(columns: int) -> int:
    """A power of two, so that wide tables take no more memory than narrow ones."""
    return 2 ** int(np.clip(np.log2(_CELLS_IN_A_CHUNK / columns), 12, 17))


def as_frame(table: pa.Table) -> pd.DataFrame:
    columns = {}
    for name, column in zip(table.column_names, table.columns, strict=True):
        if pa.types.is_decimal(column.type):  # through text, which rounds as reading a number does
            long_codes = column.type.scale == 0 and column.type.precision > 15
            column = pc.cast(column, pa.string()) if long_codes else pc.cast(pc.cast(column, pa.string()), pa.float64())
        columns[name] = column.to_pandas(
            date_as_object=False, types_mapper={pa.int64(): pd.Int64Dtype()}.get if column.null_count else None
        )
    return pd.DataFrame(columns, copy=False)


def with_keys(table: pa.Table, id_column: str, row_numbers: np.ndarray) -> pa.Table:
    keys = customer_keys(as_frame(table.select([id_column]))[id_column], row_numbers)
    return table.append_column(KEY, pa.array(keys.view(np.int64)))
