"""Rows that may be no applicants: a second header, a total, a note or a ruled line.

None is ever dropped or kept on a guess. Each is reported, so that the analyst can say which it is.
"""

import re
from collections import Counter, deque
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from scorecard_kit.core.numbers import CURRENCY_PATTERN, SPECIAL_MISSING, Readings, mask
from scorecard_kit.core.values import level_text
from scorecard_kit.io.columns import TextColumn
from scorecard_kit.io.header import as_grid, is_ruled
from scorecard_kit.io.options import MOST_ROWS_LISTED
from scorecard_kit.io.totals import DWARFS, Totals

SECOND_HEADER, TOTAL, NOTE, RULE = "a second row of names or units", "a total or an average", "a note", "a ruled line"
_TOTAL_WORDS = "(?:grand|sub)?[ -]?totals?|gesamt|zwischensumme|totaal|totale|合计|总计|小计|итого"
_AVERAGE_WORDS = "average|median"  # these are ratings too
_OTHER_WORDS = (
    r"sums|summe|avg|mean|count|minimum|maximum|overall|mittelwert|moyenne|variance|standard deviation|std\.? ?dev"
    "|trailer|end of file"
)
_NAME_WORDS = "sum|suma|soma|min|max"  # no label where another word follows, as in Min Chen
_LABEL = (
    rf"(?i)^\W*(?:(?:{_TOTAL_WORDS}|{_AVERAGE_WORDS}|{_OTHER_WORDS})(?:[ :.(]|$)|(?:{_NAME_WORDS})(?: ?[:.(]| of |$))"
    "| (?:sub)?(?:total|average)[ :]*$"
)
_LABEL_OR_RULE = f"{_LABEL}|^[-=_+]{{2,}}$"
_TOTAL, _AVERAGE = (re.compile(rf"(?i)\W*(?:{words})\W*") for words in (_TOTAL_WORDS, _AVERAGE_WORDS))
_UNIT = (
    rf"(?i)^[(\[]?(?:in )?(?:k?{CURRENCY_PATTERN}|%|years?|months?|days?|amount|count|num\w*|int\w*|float\w*)[)\]]?$"
)
_LAST_ROWS = 3  # a footer is seldom longer, and the rest of it shows once these are left out
_NEARLY_ALL = 0.8  # of the first rows: a column that so many fill is one in which a blank is a gap
_MOST = 0.5  # of a row's cells. One odd cell is an applicant's own
_FEW_COLUMNS = 3  # in a table this narrow, an applicant may well have one cell only
_MANY_TEXTS = 10  # a column with more different ones holds names, and not ratings
_RUN_OF_A_LEVEL = 3  # rows running with one label: two may be a subtotal and the total, and more are a sorted level
_PROBED_ROWS, _SHARE_OF_TOTALS = 20, 1 / 3  # of the first rows without a first cell, chance sums are a smaller share
_MOST_COLUMNS_SEARCHED = _MOST_TOTALS_IN_A_COLUMN = 200  # to bound the time
_MOST_ROWS_JUDGED = 2 * MOST_ROWS_LISTED  # of each kind in a piece: enough to fill a message where half are applicants
_SHOWN_CHARACTERS = 60  # of a row, in a message


@dataclass(frozen=True)
class Doubt:
    position: int  # among the rows of the file
    looks_like: str
    text: str


class _UsualRows:
    """What applicants look like, from the first rows of the table."""

    def __init__(self, head: Sequence[Sequence[str]], names: Sequence[str]) -> None:
        grid = as_grid(head, len(names))
        self.grid = grid[(grid != np.array(names, dtype=object)).any(axis=1)]
        readings = Readings.of(list(self.grid.ravel()))
        self.number, self.stray = (part.reshape(self.grid.shape) for part in (readings.number, readings.stray))
        self.filled, self.named = self.grid != "", np.array([bool(name) for name in names])
        self.numeric = self.number.sum(axis=0) >= np.maximum(self.stray.sum(axis=0), 1)
        self.always_filled = self.filled.sum(axis=0) >= max(_NEARLY_ALL * (len(self.grid) - 1), 1)
        labelled = _matches(list(self.grid.ravel()), _LABEL).reshape(self.grid.shape)
        sizes = np.nan_to_num(np.abs(readings.either)).reshape(self.grid.shape)
        self.largest = sizes[~labelled.any(axis=1)].max(axis=0, initial=0)
        plain = (row for row in np.flatnonzero(labelled.any(axis=1)) if not self.is_unlike_them(self.grid[row]))
        counts = Counter(text for row in plain for text in self.grid[row][labelled[row]])
        self.levels = {text for text, rows in counts.items() if rows > 1}  # such as the rating "Average"

    def has_gap(self, cells: np.ndarray) -> bool:
        return bool((self.always_filled & (cells == "")).any())

    def is_beside_the_table(self, cells: np.ndarray) -> bool:
        return not any(cells[self.named | self.always_filled])

    def is_unlike_them(self, cells: np.ndarray) -> bool:
        """Of a row with a label such as Sum, which is a surname too."""
        readings = Readings.of(list(cells))
        labels = _matches(list(cells), _LABEL)
        others = self.always_filled & ~labels
        words = others & ~self.numeric if (others & ~self.numeric).any() else others
        is_sparse = words.any() and (cells[words] == "").mean() >= _MOST
        amounts = readings.number & self.numeric
        may_be_a_sum = amounts.any() and not all(map(_AVERAGE.fullmatch, cells[labels]))
        is_large = may_be_a_sum and (np.abs(readings.either) > DWARFS * self.largest)[amounts].mean() > _MOST
        return bool(is_sparse or is_large or (labels & self.numeric).any())

    def _first_cell(self, cells: np.ndarray) -> tuple[str, np.ndarray]:
        """A row's first text, and the other texts that the first rows have in that column."""
        column = int(np.argmax(cells != ""))
        usual = self.grid[self.filled[:, column], column]
        return cells[column], usual[usual != cells[column]]

    def has_a_word_for_an_id(self, cells: np.ndarray) -> bool:
        """Its first cell is a word, where all the others have a digit."""
        text, usual = self._first_cell(cells)
        is_word = Readings.of([text]).stray[0] and not re.search(r"\d", text) and not SPECIAL_MISSING.fullmatch(text)
        is_rare = (self.grid == text).sum() < 2  # the first rows may include this one
        return bool(is_word and is_rare and len(usual) and _matches(list(usual), r"\d").all())

    def is_surely_labelled(self, cells: np.ndarray, is_last: bool) -> bool:
        """By a word that no applicant has in that place."""
        text, usual = self._first_cell(cells)
        if _AVERAGE.fullmatch(text):
            return is_last and (len(set(usual)) > _MANY_TEXTS or self.has_a_word_for_an_id(cells))
        return bool(_TOTAL.fullmatch(text)) and (is_last or "sub" in text.lower())

    def is_footer(self, cells: np.ndarray, follows_a_blank_row: bool) -> bool:
        """Of one of the last rows: a trailer record, a statistic of any name, or a stray cell."""
        if not self.has_gap(cells):
            return False
        is_empty = cells[self.always_filled] == ""
        is_stray = len(is_empty) > _FEW_COLUMNS and is_empty[0] and (cells != "").sum() == 1
        return bool(is_stray or (follows_a_blank_row and is_empty.mean() >= _MOST) or self.has_a_word_for_an_id(cells))

    def is_note(self, cells: np.ndarray, is_last: bool) -> bool:
        """Of a row with one cell filled, which may also be an applicant of whom only the id or the name is known."""
        column = int(np.argmax(cells != ""))
        text, usual = cells[column], self.grid[self.filled[:, column] & (self.filled.sum(axis=1) > 1), column]
        if not len(usual) or text in usual or not Readings.of([text]).stray[0] or SPECIAL_MISSING.fullmatch(text):
            return False
        if len(text.split()) > max(len(other.split()) for other in usual):
            return True
        if is_last and " " in text and self.always_filled.sum() > _FEW_COLUMNS:
            return True
        return any(
            bool(re.search(mark, text)) != shown and all(bool(re.search(mark, other)) == shown for other in usual)
            for mark, shown in ((r"\d", True), (r"[:*#]", False))
        )

    def second_headers(self) -> int:
        """How many of the first rows have words over every column of numbers, and not the codes of a thin file."""
        for row in range(len(self.grid) - 1):
            numeric = self.number[row + 1 :].sum(axis=0) > self.stray[row + 1 :].sum(axis=0)
            words = set(self.grid[row][self.stray[row] & numeric])
            recurs = ((self.grid[row + 1 :] == self.grid[row]) & self.stray[row] & numeric).any()
            one_code = (
                len(words) == 1
                and (self.stray[row] & numeric).sum() > 1
                and self.filled[row, self.always_filled].all()
                and not _matches(list(words), _UNIT).any()
            )
            is_applicant = self.number[row, numeric].any() or recurs or one_code
            are_units = set(self.grid[row]) == {"", "-"} and self.has_gap(self.grid[row])  # a dash for no unit
            if not are_units and (is_applicant or all(map(SPECIAL_MISSING.fullmatch, words))):
                return row
        return max(len(self.grid) - 1, 0)


class DoubtfulRows:
    """Takes a file's rows piece by piece."""

    def __init__(self, head: Sequence[Sequence[str]], names: Sequence[str], decimal: str | None) -> None:
        self._usual, self._decimal, self._totals = _UsualRows(head, names), decimal, Totals()
        self._headers_to_come = self._usual.second_headers()
        self._found: dict[int, Doubt] = {}
        self._if_last: deque[Doubt | None] = deque(maxlen=_LAST_ROWS)
        self._first: tuple[Doubt | None, dict[int, float]] | None = None  # the first row if a total, and its amounts
        self._last_position = -1  # of the latest row with a value

    @property
    def doubts(self) -> list[Doubt]:
        """Once all the rows are in."""
        on_top = self._first[0] if self._first and self._totals.sums_up_the_rest(self._first[1]) else None
        found = {doubt.position: doubt for doubt in (on_top, *self._if_last) if doubt} | self._found
        return [found[position] for position in sorted(found)]

    def add(self, columns: Sequence[TextColumn], positions: np.ndarray, blank: np.ndarray) -> None:
        amounts = ((place, column.amounts(self._decimal)) for place, column in enumerate(columns))
        self._totals.add({place: values for place, values in amounts if values is not None})

        def cells(row: int) -> np.ndarray:
            return np.array([level_text(column.cells[row].as_py()) for column in columns], dtype=object)

        def doubt(row: int, looks_like: str | None) -> Doubt | None:
            if looks_like is None:
                return None
            return Doubt(int(positions[row]), looks_like, ", ".join(filter(None, cells(row)))[:_SHOWN_CHARACTERS])

        filled = np.flatnonzero(~blank)
        if self._first is None and len(filled):
            self._first = doubt(filled[0], TOTAL), self._totals.filled_amounts(filled[0])
        verdicts: dict[int, str | None] = dict.fromkeys(self._largest_totals(cells), TOTAL)
        verdicts |= self._without_a_first_cell(columns, blank, cells)
        for row in self._worth_a_look(columns, blank):
            verdicts[row] = verdicts.get(row) or self._looks_like(row, cells(row), is_last=False)
        for row in filled[: self._headers_to_come].tolist():
            verdicts[row] = RULE if is_ruled(list(cells(row))) else SECOND_HEADER
            self._headers_to_come -= 1
        for row, looks_like in verdicts.items():
            if found := doubt(row, looks_like):
                self._found[found.position] = found
        after_blanks = np.diff(positions[filled], prepend=self._last_position) > 1
        for row, follows_a_blank_row in zip(filled[-_LAST_ROWS:].tolist(), after_blanks[-_LAST_ROWS:], strict=True):
            looks_like = self._looks_like(row, cells(row), is_last=True)
            is_footer = not looks_like and self._usual.is_footer(cells(row), follows_a_blank_row)
            self._if_last.append(doubt(row, NOTE if is_footer else looks_like))
            self._last_position = int(positions[row])

    def _worth_a_look(self, columns: Sequence[TextColumn], blank: np.ndarray) -> list[int]:
        """Rows with a label or a rule, or with one cell only."""
        marked, cells_filled = np.zeros(len(blank), dtype=bool), np.zeros(len(blank), dtype=np.int16)
        lone_text = np.zeros(len(blank), dtype=bool)
        for column in columns:
            filled = np.asarray(pc.is_valid(column.cells)) if column.cells.null_count else np.True_
            cells_filled += filled
            if column.plain is None:
                matches = column.matching(_LABEL_OR_RULE, but=self._usual.levels)
                if levels := _sorted_levels(column, matches):
                    self._usual.levels |= levels
                    matches = column.matching(_LABEL_OR_RULE, but=self._usual.levels)
                marked |= matches
                lone_text |= filled
        lone_text &= (cells_filled == 1) & (len(columns) > 1)
        return sorted({row for kind in (marked, lone_text) for row in _first_rows(kind & ~blank)})

    def _without_a_first_cell(
        self, columns: Sequence[TextColumn], blank: np.ndarray, cells: Callable[[int], np.ndarray]
    ) -> dict[int, str]:
        """Subtotals without a label, and remarks beside the table."""
        first = columns[int(np.argmax(self._usual.always_filled))]
        rows = _first_rows(mask(pc.is_null(first.cells)) & ~blank)
        # Where many applicants lack that cell, a few add up by chance. Then the first ones show it.
        probe = rows[:_PROBED_ROWS]
        are_totals = sum(self._totals.is_subtotal(row, is_unusual=True) for row in probe) >= _SHARE_OF_TOTALS * len(
            probe
        )
        found = {row: TOTAL for row in rows if are_totals and self._totals.is_subtotal(row, is_unusual=True)}
        if not self._usual.named.all():
            found |= {row: NOTE for row in rows if self._usual.is_beside_the_table(cells(row))}
        return found

    def _largest_totals(self, cells: Callable[[int], np.ndarray]) -> list[int]:
        """A total without a label or a gap is the largest amount of its column, or second to other totals."""
        rows = []
        for column, values in list(self._totals.amounts.items())[:_MOST_COLUMNS_SEARCHED]:
            sizes = np.abs(values)
            sizes[np.isnan(sizes)] = 0
            for _ in range(_MOST_TOTALS_IN_A_COLUMN):
                row = int(sizes.argmax())
                is_total = self._totals.is_grand_total(column, row) or (
                    self._totals.adds_up_a_run(column, row)
                    and self._totals.is_subtotal(row, self._usual.has_gap(cells(row)))
                )
                if not (sizes[row] and is_total):
                    break
                rows.append(row)
                sizes[row] = 0
        return rows

    def _looks_like(self, row: int, cells: np.ndarray, is_last: bool) -> str | None:
        usual, filled = self._usual, [text for text in cells if text]
        if not filled:
            return None
        if is_ruled(filled):
            return RULE
        is_labelled = bool(set(np.array(filled[:2])[_matches(filled[:2], _LABEL)]) - usual.levels)
        if is_labelled and (usual.is_surely_labelled(cells, is_last) or usual.is_unlike_them(cells)):
            return TOTAL
        if usual.is_beside_the_table(cells) or (len(filled) == 1 and usual.is_note(cells, is_last)):
            return NOTE
        is_unusual = is_labelled or (is_last and usual.has_gap(cells))
        if self._totals.is_subtotal(row, is_unusual) or (is_last and self._totals.sums_up_the_table(row, is_unusual)):
            return TOTAL
        return None


def _sorted_levels(column: TextColumn, matches: np.ndarray) -> set[str]:
    """Labels that fill rows running, as the rating Average does far down a sorted file."""
    rows = np.flatnonzero(matches)
    if len(rows) < _RUN_OF_A_LEVEL:
        return set()
    texts, span = np.array(column.cells.take(rows).to_pylist(), dtype=object), _RUN_OF_A_LEVEL - 1
    runs = (rows[span:] - rows[:-span] == span) & (texts[span:] == texts[:-span])
    repeated = [level_text(text) for text in set(texts[span:][runs])]
    return {text for text in repeated if not (is_ruled([text]) or _TOTAL.fullmatch(text))}


def _first_rows(marked: np.ndarray) -> list[int]:
    return list(np.flatnonzero(marked)[:_MOST_ROWS_JUDGED].tolist())


def _matches(texts: Sequence[str], pattern: str) -> np.ndarray:
    return mask(pc.match_substring_regex(pa.array(texts, pa.string()), pattern))
