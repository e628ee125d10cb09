"""Rows that may be no applicants: a second header, a total, a note or a ruled line.

None is ever dropped or kept on a guess. Each is reported, so that the analyst can say which it is.
"""

from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum

import numpy as np
import pyarrow.compute as pc

from scorecard_kit.core.numbers import mask
from scorecard_kit.core.values import level_text
from scorecard_kit.io.columns import TextColumn
from scorecard_kit.io.header import is_ruled
from scorecard_kit.io.options import MOST_ROWS_LISTED
from scorecard_kit.io.totals import Totals
from scorecard_kit.io.usual_rows import LABEL, TOTAL_LABEL, UsualRows, matches

_LABEL_OR_RULE = f"{LABEL}|^[-=_+]{{2,}}$"
_LAST_ROWS = 3  # a footer is seldom longer, and the rest of it shows once these are left out
_RUN_OF_A_LEVEL = 3  # rows running with one label: two may be a subtotal and the total, and more are a sorted level
_PROBED_ROWS = 20  # of those without a first cell
_SHARE_OF_TOTALS = 1 / 3  # of the probed rows. Chance sums are a smaller share
_MOST_COLUMNS_SEARCHED = _MOST_TOTALS_IN_A_COLUMN = 200  # to bound the time
_MOST_ROWS_JUDGED = 2 * MOST_ROWS_LISTED  # of each kind in a piece: enough to fill a message where half are applicants
_SHOWN_CHARACTERS = 60  # of a row, in a message


class RowKind(Enum):
    SECOND_HEADER = "a second row of names or units"
    TOTAL = "a total or an average"
    NOTE = "a note"
    RULE = "a ruled line"


@dataclass(frozen=True)
class Doubt:
    position: int  # among the rows of the file
    looks_like: RowKind
    text: str


@dataclass(frozen=True, eq=False)
class Piece:
    """Some consecutive rows of a file, as text."""

    columns: list[TextColumn]
    positions: np.ndarray  # of its rows, among those of the file
    blank: np.ndarray  # a mask of the rows without any value

    def cells(self, row: int) -> np.ndarray:
        return np.array([level_text(column.cells[row].as_py()) for column in self.columns], dtype=object)

    def doubt(self, row: int, looks_like: RowKind) -> Doubt:
        text = ", ".join(filter(None, self.cells(row)))
        return Doubt(int(self.positions[row]), looks_like, text[:_SHOWN_CHARACTERS])


class DoubtfulRows:
    """Takes a file's rows piece by piece."""

    def __init__(self, head: Sequence[Sequence[str]], names: Sequence[str], decimal: str | None) -> None:
        self._usual = UsualRows(head, names)
        self._decimal = decimal
        self._totals = Totals()
        self._headers_to_come = self._usual.second_headers()
        self._doubts: list[Doubt] = []
        # These hold only if no more rows come, or if the first row proves to be the total of all the others.
        self._doubts_if_last: deque[Doubt | None] = deque(maxlen=_LAST_ROWS)
        self._first_row_as_total: Doubt | None = None
        self._first_row_amounts: dict[int, float] = {}
        self._last_position = -1  # of the latest row with a value

    @property
    def doubts(self) -> list[Doubt]:
        """Once all the rows are in. Each row comes once, in the order of the file."""
        doubts = [*filter(None, self._doubts_if_last), *self._doubts]
        if self._first_row_as_total and self._totals.sums_up_the_rest(self._first_row_amounts):
            doubts.insert(0, self._first_row_as_total)
        by_position = {doubt.position: doubt for doubt in doubts}
        return [by_position[position] for position in sorted(by_position)]

    def add(self, piece: Piece) -> None:
        amounts = {position: column.amounts(self._decimal) for position, column in enumerate(piece.columns)}
        self._totals.add({position: values for position, values in amounts.items() if values is not None})
        filled_rows = np.flatnonzero(~piece.blank)
        if self._first_row_as_total is None and len(filled_rows):
            self._first_row_as_total = piece.doubt(filled_rows[0], RowKind.TOTAL)
            self._first_row_amounts = self._totals.filled_amounts(filled_rows[0])
        self._judge_every_row(piece, filled_rows)
        self._judge_last_rows(piece, filled_rows)

    def _judge_every_row(self, piece: Piece, filled_rows: np.ndarray) -> None:
        kinds = dict.fromkeys(self._largest_totals(piece), RowKind.TOTAL) | self._without_a_first_cell(piece)
        for row in self._worth_a_look(piece):
            if row not in kinds and (kind := self._looks_like(row, piece.cells(row), is_last=False)):
                kinds[row] = kind
        for row in filled_rows[: self._headers_to_come].tolist():
            kinds[row] = RowKind.RULE if is_ruled(list(piece.cells(row))) else RowKind.SECOND_HEADER
            self._headers_to_come -= 1
        self._doubts += [piece.doubt(row, kind) for row, kind in kinds.items()]

    def _judge_last_rows(self, piece: Piece, filled_rows: np.ndarray) -> None:
        after_blanks = np.diff(piece.positions[filled_rows], prepend=self._last_position) > 1
        last_rows = filled_rows[-_LAST_ROWS:].tolist()
        for row, follows_a_blank_row in zip(last_rows, after_blanks[-_LAST_ROWS:], strict=True):
            cells = piece.cells(row)
            kind = self._looks_like(row, cells, is_last=True)
            if kind is None and self._usual.is_footer(cells, follows_a_blank_row):
                kind = RowKind.NOTE
            self._doubts_if_last.append(piece.doubt(row, kind) if kind else None)
            self._last_position = int(piece.positions[row])

    def _worth_a_look(self, piece: Piece) -> list[int]:
        """Rows with a label or a rule, or with one cell of text only."""
        has_label_or_rule = np.zeros(len(piece.blank), dtype=bool)
        has_text = np.zeros(len(piece.blank), dtype=bool)
        cells_filled = np.zeros(len(piece.blank), dtype=np.int16)
        for column in piece.columns:
            is_filled = np.asarray(pc.is_valid(column.cells)) if column.cells.null_count else np.True_
            cells_filled += is_filled
            if column.plain is None:
                has_label_or_rule |= self._labels_and_rules(column)
                has_text |= is_filled
        rows = _first_rows(has_label_or_rule & ~piece.blank)
        if len(piece.columns) > 1:
            rows += _first_rows(has_text & (cells_filled == 1) & ~piece.blank)
        return sorted(set(rows))

    def _labels_and_rules(self, column: TextColumn) -> np.ndarray:
        """A mask. A label that proves to be one of the column's levels counts as a level from then on."""
        rows = column.matching(_LABEL_OR_RULE, but=self._usual.levels)
        if levels := _sorted_levels(column, rows):
            self._usual.levels |= levels
            rows = column.matching(_LABEL_OR_RULE, but=self._usual.levels)
        return rows

    def _without_a_first_cell(self, piece: Piece) -> dict[int, RowKind]:
        """Subtotals without a label, and remarks beside the table."""
        first_column = piece.columns[int(np.argmax(self._usual.always_filled))]
        rows = _first_rows(mask(pc.is_null(first_column.cells)) & ~piece.blank)

        def subtotals_among(candidates: list[int]) -> list[int]:
            return [row for row in candidates if self._totals.is_subtotal(row, is_unusual=True)]

        kinds: dict[int, RowKind] = {}
        # Where many applicants lack that cell, a few add up by chance. Then the first ones show it.
        probe = rows[:_PROBED_ROWS]
        if len(subtotals_among(probe)) >= _SHARE_OF_TOTALS * len(probe):
            kinds |= dict.fromkeys(subtotals_among(rows), RowKind.TOTAL)
        if not self._usual.named.all():
            kinds |= {row: RowKind.NOTE for row in rows if self._usual.is_beside_the_table(piece.cells(row))}
        return kinds

    def _largest_totals(self, piece: Piece) -> list[int]:
        """A total without a label or a gap is the largest amount of its column, or second to other totals."""
        rows = []
        for column, values in list(self._totals.amounts.items())[:_MOST_COLUMNS_SEARCHED]:
            sizes = np.abs(values)
            sizes[np.isnan(sizes)] = 0
            for _ in range(_MOST_TOTALS_IN_A_COLUMN):
                row = int(sizes.argmax())
                is_total = self._totals.is_grand_total(column, row) or (
                    self._totals.adds_up_a_run(column, row)
                    and self._totals.is_subtotal(row, self._usual.has_gap(piece.cells(row)))
                )
                if not (sizes[row] and is_total):
                    break
                rows.append(row)
                sizes[row] = 0
        return rows

    def _looks_like(self, row: int, cells: np.ndarray, is_last: bool) -> RowKind | None:
        """None for an applicant."""
        usual = self._usual
        filled = [text for text in cells if text]
        if not filled:
            return None
        if is_ruled(filled):
            return RowKind.RULE
        leading = filled[:2]
        is_labelled = bool(set(np.array(leading)[matches(leading, LABEL)]) - usual.levels)
        if is_labelled and (usual.is_surely_labelled(cells, is_last) or usual.is_unlike_them(cells)):
            return RowKind.TOTAL
        if usual.is_beside_the_table(cells) or (len(filled) == 1 and usual.is_note(cells, is_last)):
            return RowKind.NOTE
        is_unusual = is_labelled or (is_last and usual.has_gap(cells))
        if self._totals.is_subtotal(row, is_unusual) or (is_last and self._totals.sums_up_the_table(row, is_unusual)):
            return RowKind.TOTAL
        return None


def _sorted_levels(column: TextColumn, is_label: np.ndarray) -> set[str]:
    """Labels that fill rows running, as the rating Average does far down a sorted file."""
    rows = np.flatnonzero(is_label)
    if len(rows) < _RUN_OF_A_LEVEL:
        return set()
    texts = np.array(column.cells.take(rows).to_pylist(), dtype=object)
    span = _RUN_OF_A_LEVEL - 1
    ends_a_run = (rows[span:] - rows[:-span] == span) & (texts[span:] == texts[:-span])
    repeated = [level_text(text) for text in set(texts[span:][ends_a_run])]
    return {text for text in repeated if not (is_ruled([text]) or TOTAL_LABEL.fullmatch(text))}


def _first_rows(marked: np.ndarray) -> list[int]:
    return list(np.flatnonzero(marked)[:_MOST_ROWS_JUDGED].tolist())
