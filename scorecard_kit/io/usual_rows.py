"""What a table's applicants look like, judged from its first rows, and how another row differs from them."""

import re
from collections import Counter
from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from scorecard_kit.core.numbers import CURRENCY_PATTERN, SPECIAL_MISSING, Readings, mask
from scorecard_kit.io.header import as_grid
from scorecard_kit.io.totals import DWARFS

_TOTAL_WORDS = "(?:grand|sub)?[ -]?totals?|gesamt|zwischensumme|totaal|totale|合计|总计|小计|итого"
_AVERAGE_WORDS = "average|median"  # these are ratings too
_OTHER_WORDS = (
    r"sums|summe|avg|mean|count|minimum|maximum|overall|mittelwert|moyenne|variance|standard deviation|std\.? ?dev"
    "|trailer|end of file"
)
_NAME_WORDS = "sum|suma|soma|min|max"  # no label where another word follows, as in Min Chen
# The label of a total or of another statistic.
LABEL = (
    rf"(?i)^\W*(?:(?:{_TOTAL_WORDS}|{_AVERAGE_WORDS}|{_OTHER_WORDS})(?:[ :.(]|$)|(?:{_NAME_WORDS})(?: ?[:.(]| of |$))"
    "| (?:sub)?(?:total|average)[ :]*$"
)
TOTAL_LABEL = re.compile(rf"(?i)\W*(?:{_TOTAL_WORDS})\W*")
_AVERAGE_LABEL = re.compile(rf"(?i)\W*(?:{_AVERAGE_WORDS})\W*")
_UNIT = (
    rf"(?i)^[(\[]?(?:in )?(?:k?{CURRENCY_PATTERN}|%|years?|months?|days?|amount|count|num\w*|int\w*|float\w*)[)\]]?$"
)
_NEARLY_ALL = 0.8  # of the first rows: a column that so many fill is one in which a blank is a gap
_MOST = 0.5  # of a row's cells. One odd cell is an applicant's own
_FEW_COLUMNS = 3  # in a table this narrow, an applicant may well have one cell only
_MANY_TEXTS = 10  # a column with more different ones holds names, and not ratings


class UsualRows:
    """Each question takes the `cells` of one row, as an array of trimmed text.

    Attributes:
        named: By column, whether the header names it.
        always_filled: By column, whether nearly every applicant has a value.
        levels: Words that read like labels but are applicants' values here, such as the rating "Average".
    """

    def __init__(self, head: Sequence[Sequence[str]], names: Sequence[str]) -> None:
        grid = as_grid(head, len(names))
        repeats_the_header = (grid == np.array(names, dtype=object)).all(axis=1)
        self._grid = grid[~repeats_the_header]
        shape = self._grid.shape
        texts = list(self._grid.ravel())
        readings = Readings.of(texts)

        # By cell
        self._is_number = readings.number.reshape(shape)
        self._is_word = readings.stray.reshape(shape)
        self._is_filled = self._grid != ""
        is_label = matches(texts, LABEL).reshape(shape)
        sizes = np.nan_to_num(np.abs(readings.either)).reshape(shape)

        # By column
        self.named = np.array([bool(name) for name in names])
        self.always_filled = self._is_filled.sum(axis=0) >= max(_NEARLY_ALL * (len(self._grid) - 1), 1)
        self._numeric = self._is_number.sum(axis=0) >= np.maximum(self._is_word.sum(axis=0), 1)
        self._largest = sizes[~is_label.any(axis=1)].max(axis=0, initial=0)

        self.levels = self._labels_of_several_applicants(is_label)

    def _labels_of_several_applicants(self, is_label: np.ndarray) -> set[str]:
        rows_by_label: Counter[str] = Counter()
        for row in np.flatnonzero(is_label.any(axis=1)):
            if not self.is_unlike_them(self._grid[row]):
                rows_by_label.update(self._grid[row][is_label[row]])
        return {label for label, rows in rows_by_label.items() if rows > 1}

    def has_gap(self, cells: np.ndarray) -> bool:
        return bool((self.always_filled & (cells == "")).any())

    def is_beside_the_table(self, cells: np.ndarray) -> bool:
        return not any(cells[self.named | self.always_filled])

    def is_unlike_them(self, cells: np.ndarray) -> bool:
        """Of a row with a label such as Sum, which is a surname too."""
        readings = Readings.of(list(cells))
        is_label = matches(list(cells), LABEL)
        # A total leaves the columns of text empty. Where there are none, the other columns must show it.
        expected = self.always_filled & ~is_label
        if (expected & ~self._numeric).any():
            expected = expected & ~self._numeric
        is_sparse = expected.any() and (cells[expected] == "").mean() >= _MOST
        is_amount = readings.number & self._numeric
        may_be_a_sum = is_amount.any() and not all(map(_AVERAGE_LABEL.fullmatch, cells[is_label]))
        is_large = may_be_a_sum and (np.abs(readings.either) > DWARFS * self._largest)[is_amount].mean() > _MOST
        return bool(is_sparse or is_large or (is_label & self._numeric).any())

    def _first_cell(self, cells: np.ndarray) -> tuple[str, np.ndarray]:
        """A row's first text, and the other texts that the first rows have in that column."""
        column = int(np.argmax(cells != ""))
        usual = self._grid[self._is_filled[:, column], column]
        return cells[column], usual[usual != cells[column]]

    def has_a_word_for_an_id(self, cells: np.ndarray) -> bool:
        """Its first cell is a word, where all the others have a digit."""
        text, usual = self._first_cell(cells)
        is_rare = (self._grid == text).sum() < 2  # the first rows may include this one
        others_have_digits = len(usual) > 0 and matches(list(usual), r"\d").all()
        return bool(_is_a_word(text) and not _has_digit(text) and is_rare and others_have_digits)

    def is_surely_labelled(self, cells: np.ndarray, is_last: bool) -> bool:
        """By a word that no applicant has in that place."""
        text, usual = self._first_cell(cells)
        if _AVERAGE_LABEL.fullmatch(text):
            return is_last and (len(set(usual)) > _MANY_TEXTS or self.has_a_word_for_an_id(cells))
        return bool(TOTAL_LABEL.fullmatch(text)) and (is_last or "sub" in text.lower())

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
        text = cells[column]
        usual = self._grid[self._is_filled[:, column] & (self._is_filled.sum(axis=1) > 1), column]
        if not len(usual) or text in usual or not _is_a_word(text):
            return False
        if len(text.split()) > max(len(other.split()) for other in usual):
            return True
        if is_last and " " in text and self.always_filled.sum() > _FEW_COLUMNS:
            return True
        alone_lacks_a_digit = not _has_digit(text) and all(map(_has_digit, usual))
        alone_has_a_mark = _has_mark_of_a_note(text) and not any(map(_has_mark_of_a_note, usual))
        return alone_lacks_a_digit or alone_has_a_mark

    def second_headers(self) -> int:
        """How many of the first rows hold further names or units."""
        last = max(len(self._grid) - 1, 0)
        return next((row for row in range(last) if not self._is_second_header(row)), last)

    def _is_second_header(self, row: int) -> bool:
        """It has words over the columns of numbers, and they are not the codes of an applicant with a thin file."""
        cells = self._grid[row]
        if set(cells) == {"", "-"} and self.has_gap(cells):  # a dash for no unit
            return True
        below = slice(row + 1, None)
        numeric = self._is_number[below].sum(axis=0) > self._is_word[below].sum(axis=0)
        word_over_numbers = self._is_word[row] & numeric
        words = set(cells[word_over_numbers])
        recurs = ((self._grid[below] == cells) & word_over_numbers).any()
        has_one_code_throughout = (
            len(words) == 1
            and word_over_numbers.sum() > 1
            and self._is_filled[row, self.always_filled].all()
            and not matches(list(words), _UNIT).any()
        )
        is_applicant = self._is_number[row, numeric].any() or recurs or has_one_code_throughout
        return not is_applicant and not all(map(SPECIAL_MISSING.fullmatch, words))


def matches(texts: Sequence[str], pattern: str) -> np.ndarray:
    return mask(pc.match_substring_regex(pa.array(texts, pa.string()), pattern))


def _is_a_word(text: str) -> bool:
    """Neither a number nor a way to write missing."""
    return bool(Readings.of([text]).stray[0]) and not SPECIAL_MISSING.fullmatch(text)


def _has_digit(text: str) -> bool:
    return re.search(r"\d", text) is not None


def _has_mark_of_a_note(text: str) -> bool:
    return re.search(r"[:*#]", text) is not None
