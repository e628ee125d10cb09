"""Scoring a file of any size."""

import warnings
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa

from scorecard_kit.core.errors import ScorecardError, ScorecardWarning, check_number
from scorecard_kit.core.names import match_name, match_names
from scorecard_kit.core.progress import progress
from scorecard_kit.core.scorecard import Scorecard
from scorecard_kit.core.storage import FilePath, atomic_write, check_not_input
from scorecard_kit.workflows.own_files import check_scored_file


@dataclass(frozen=True, repr=False)
class ScoredFile:
    """`met` has, by variable, the rows that were `missing` and the rows that were `unseen` in development.

    `unseen_rows` counts the rows that have any unseen value, or no value at all.
    """

    rows: int
    met: pd.DataFrame
    unseen_rows: int

    def __repr__(self) -> str:
        met, lines = self.met[self.met.any(axis="columns")], [f"Scored {self.rows:,} rows."]
        lines.append(met.to_string(index_names=False) if len(met) else "No value was missing or unseen.")
        if self.unseen_rows:
            lines.append(f"The column unseen marks {self.unseen_rows:,} with an unseen value, or with no value at all.")
        return "\n".join(lines)


def write_tables(tables: Iterable[pa.Table], out: FilePath, decimal: str = ".", amounts: Collection[str] = ()) -> None:
    """To CSV, Parquet or xlsx, by the name's ending. The file appears whole or not at all."""
    from scorecard_kit.io.writing import write_csv, write_parquet
    from scorecard_kit.render.excel.rows_workbook import write_rows

    writers: dict[str, Any] = {
        ".csv": partial(write_csv, decimal=decimal),
        ".parquet": write_parquet,
        ".xlsx": partial(write_rows, amounts=amounts),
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
    """Write the file's rows, in order and as they were, with `score`, `pd` and `unseen` beside them.

    Args:
        keep: The columns to copy; by default all.
        points, reasons, cutoff: Add each variable's points, and this many reasons, as in `Scorecard.reasons`.
        prefix: For the new columns' names, where the file has such columns already.
        overwrite: Replace `out` even if it is read-only, the input, or not an earlier scored file.
        reading: Options of `read_table`.
    """
    from scorecard_kit.io.copying import check_decimal_is_known, copied_columns, output_decimal
    from scorecard_kit.io.for_card import chunks_for
    from scorecard_kit.io.formats import check_is_path

    check_is_path(path)
    check_number("reasons", reasons, 0, whole=True)
    check_not_input([path], out, overwrite=overwrite)
    check_scored_file(out, overwrite)
    pieces = (piece for piece in chunks_for(card, path, {}, **reading) if len(piece[1]))
    if (first := next(pieces, None)) is None:
        raise ScorecardError(f"{str(path)!r} has no rows. Give a table of applicants.")
    in_file, decimal = first[0].table.column_names, output_decimal(first[0], path, out)
    copied = in_file if keep is None else match_names(keep, in_file, "the file (keep=)")
    check_decimal_is_known(first[0], copied)
    parts = {match_name(name, in_file, "the file"): part for name, part in card.characteristics.items()}
    amounts = [name for name, part in parts.items() if part.bins.kind == "numeric"]
    # Levels that were text in development stay text, even where this file's all look like numbers.
    codes = [name for name, part in parts.items() if name not in amounts and not part.bins.rules.levels_are_numbers]
    met, rows, unseen_rows = pd.DataFrame(0, pd.Index(card.variables, name="variable"), ["missing", "unseen"]), 0, 0

    def scored() -> Iterator[pa.Table]:
        nonlocal rows, unseen_rows
        for chunk, frame in progress(chain([first], pieces), "Scoring", "chunk"):
            with warnings.catch_warnings():
                warnings.simplefilter("ignore", ScorecardWarning)  # counted in the result instead
                added = card.score(frame, points=points, unseen=True)
                unseen = added.attrs["unseen"]
                added = added.join(card.reasons(frame, top=reasons, cutoff=cutoff)) if reasons else added
            for name, part in card.characteristics.items():
                met.loc[name] += [part.bins.rules.missing_rows(frame[name]).sum(), unseen.get(name, 0)]
            rows, unseen_rows = rows + len(frame), unseen_rows + int((added["unseen"] > 0).sum())
            yield _beside(copied_columns(chunk, copied, out, decimal, codes), added, prefix)

    write_tables(scored(), out, decimal, amounts)
    return ScoredFile(rows, met, unseen_rows)


def _beside(table: pa.Table, added: pd.DataFrame, prefix: str) -> pa.Table:
    names, columns = [prefix + name for name in added], list(table.columns)
    for name in table.column_names:
        if name in names:
            raise ScorecardError(
                f"The file has a column {name!r} already. Name the new ones with prefix=, or choose columns with keep=."
            )
    for name in added:
        is_text = added[name].dtype.kind not in "if"
        columns.append(pa.array(added[name], pa.string() if is_text else None, from_pandas=True))
    return pa.table(columns, names=[*table.column_names, *names])
