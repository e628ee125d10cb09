"""Scoring a file of any size."""

import warnings
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import count
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from scorecard_kit.core.errors import ScorecardError, ScorecardWarning, check_number
from scorecard_kit.core.names import match_names
from scorecard_kit.core.progress import progress
from scorecard_kit.core.scorecard import Scorecard
from scorecard_kit.core.storage import FilePath, atomic_write, check_not_input
from scorecard_kit.core.values import as_numbers, distinct_texts
from scorecard_kit.workflow.own_files import check_scored_file


@dataclass(frozen=True, repr=False)
class ScoredFile:
    """`met` has, by variable, the rows that were `missing` and the rows that were `unseen` in development."""

    rows: int
    met: pd.DataFrame

    def __repr__(self) -> str:
        met = self.met[self.met.any(axis="columns")]
        return (
            f"Scored {self.rows:,} "
            f"rows.\n{met.to_string(index_names=False) if len(met) else 'No value was missing or unseen.'}"
        )


def write_tables(tables: Iterable[pa.Table], out: FilePath, codes: Collection[str] = ()) -> None:
    """To CSV, Parquet or xlsx, by the name's ending. The file appears whole or not at all."""
    from scorecard_kit.data.files.writing import write_csv, write_parquet
    from scorecard_kit.pack.rows_workbook import write_rows

    writers: dict[str, Any] = {
        ".csv": write_csv,
        ".parquet": write_parquet,
        ".xlsx": partial(write_rows, codes=codes),
    }
    if (ending := Path(out).suffix.lower()) not in writers:
        raise ScorecardError(f"Cannot write {str(out)!r}. Give a name that ends in .csv, .parquet or .xlsx.")
    with atomic_write(out) as temporary:
        writers[ending](tables, temporary)


def score_file(
    card: Scorecard,
    path: FilePath,
    out: FilePath,
    *,
    keep: Sequence[str] | None = None,
    points: bool = False,
    reasons: int = 0,
    cutoff: float | None = None,
    prefix: str = "",
    overwrite: bool = False,
    **reading: Any,
) -> ScoredFile:
    """Write the file's rows, in order and as they were, with `score` and `pd` beside them.

    Args:
        keep: The columns to copy; by default all.
        points, reasons, cutoff: Add each variable's points, and this many reasons, as in `Scorecard.reasons`.
        prefix: For the new columns' names, where the file has such columns already.
        overwrite: Replace `out` even if it is read-only, the input, or not an earlier scored file.
        reading: Options of `read_table`.
    """
    from scorecard_kit.data.files.for_card import chunks_for

    check_number("reasons", reasons, 0, whole=True)
    check_not_input([path], out, overwrite=overwrite)
    check_scored_file(out, overwrite, prefix)
    kinds = {name: part.bins.kind for name, part in card.characteristics.items()}
    met, rows = pd.DataFrame(0, pd.Index(card.variables, name="variable"), ["missing", "unseen"]), 0
    codes: set[str] = set()

    def scored() -> Iterator[pa.Table]:
        nonlocal rows
        for _, (table, frame) in zip(
            progress(count(), "Scoring", "chunk"), chunks_for(kinds, path, **reading), strict=False
        ):
            frame.attrs["first_row"] = rows + 1
            with warnings.catch_warnings():
                warnings.simplefilter("ignore", ScorecardWarning)  # counted in the result instead
                added = card.score(frame, points=points)
                unseen = added.attrs["unseen"]
                added = added.join(card.reasons(frame, top=reasons, cutoff=cutoff)) if reasons else added
            for name, part in card.characteristics.items():
                met.loc[name] += [_missing(frame[name], part.bins), unseen.get(name, 0)]
            levels = [name for name in kinds if kinds[name] == "categorical"]
            codes.update(
                match_names(levels, table.column_names, "the file"),
                (prefix + name for name in added if name.startswith("reason_")),
            )
            table = table if keep is None else table.select(match_names(keep, table.column_names, "the file (keep=)"))
            for name in added:
                if prefix + name in table.column_names:
                    raise ScorecardError(
                        f"The file has a column {prefix + name!r} already. Name the new ones with prefix=, or choose "
                        "columns with keep=."
                    )
                column = pa.array(added[name], pa.string() if name.startswith("reason_") else None, from_pandas=True)
                table = pa.table([*table.columns, column], names=[*table.column_names, prefix + name])
            rows += len(frame)
            yield table
        if not rows:
            raise ScorecardError(f"{str(path)!r} has no rows. Give a table of applicants.")

    write_tables(scored(), out, codes)
    return ScoredFile(rows, met)


def _missing(column: pd.Series, bins: Any) -> int:
    if bins.kind == "categorical":
        positions, texts = distinct_texts(column)
        return int((np.array(texts, dtype=object) == "")[positions].sum())
    numbers, special_rows = as_numbers(column, bins.special_codes)
    return int(np.isnan(numbers).sum() - sum(rows.sum() for rows in special_rows))
