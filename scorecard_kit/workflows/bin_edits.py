"""Editing bins in Excel: out to a workbook, and back as logged overrides."""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import Any, cast

import numpy as np

from scorecard_kit.binning import hand_made, overriding
from scorecard_kit.binning.binning import Binning
from scorecard_kit.binning.constraints import Limits
from scorecard_kit.binning.counting import count_bins
from scorecard_kit.binning.edit import BinEdit
from scorecard_kit.binning.variable import BinnedVariable
from scorecard_kit.core.bins import Bins
from scorecard_kit.core.counts import Counts
from scorecard_kit.core.errors import ScorecardError
from scorecard_kit.core.numbers import Readings
from scorecard_kit.core.storage import FilePath
from scorecard_kit.core.values import is_number, level_text
from scorecard_kit.data.sample import Sample, check_sample
from scorecard_kit.render.excel.bin_workbook import EditedRow, is_bin_workbook, read_bin_workbook
from scorecard_kit.render.excel.save import save_workbook
from scorecard_kit.report.bin_editing import bins_document
from scorecard_kit.report.template import load_template

EditedRows = dict[str, dict[str, list[EditedRow]]]  # by variable, then by sheet


def write_bins(binning: Binning, sample: Sample, path: FilePath, *, overwrite: bool = False) -> None:
    """Write a workbook in which cuts, groups, merges, set points and their reasons can be edited.

    Args:
        binning: The bins to start from.
        sample: The sample that they were fitted on.
        path: Ends in .xlsx.
        overwrite: Replace the file even if it holds edits, or is not ours.

    Examples:
        >>> loans = sk.simulated_sample(1000)
        >>> sk.write_bins(sk.fit_binning(loans, variables=["age"], solver="exact"), loans, "bins.xlsx")
        >>> pd.ExcelFile("bins.xlsx").sheet_names
        ['Cuts', 'Groups', 'Missing and special', 'Points', 'Bins']
    """
    check_sample(sample)
    template = load_template()
    by_level = {name: _counts_by_level(variable.bins, sample) for name, variable in binning.binned.items()}
    reasons = [level_text(entry.reason) for entry in binning.override_log]
    save_workbook(bins_document(binning, by_level, template), path, template, overwrite, reasons)


def _counts_by_level(bins: Bins, sample: Sample) -> dict[str, Counts]:
    """Of each level and special code, and under "" of the missing values."""
    levels = [level for group in bins.groups for level in group]
    alone = tuple((level,) for level in levels)
    unmerged = replace(bins, cuts=(), closed_above=(), groups=alone, missing_and_special_bins=())
    counts = count_bins(sample, unmerged)
    places = {level: place for place, level in enumerate(levels)}
    places |= zip(["", *map(level_text, bins.special_codes)], unmerged.missing_and_special_bins, strict=True)
    return {level: counts[place] for level, place in places.items()}


def read_bins(path: FilePath, sample: Sample, binning: Binning) -> Binning:
    """Apply the edits in a workbook from `write_bins`. A variable is edited if it has a change or a reason.

    Args:
        path: The edited workbook.
        sample: The sample that the bins were fitted on.
        binning: The bins to apply the edits to.

    Returns:
        A new binning, with each edit as a logged override.

    Examples:
        >>> loans = sk.simulated_sample(1000)
        >>> binning = sk.fit_binning(loans, variables=["age"], solver="exact")
        >>> sk.write_bins(binning.override(loans, "age", cuts=[30], reason="Policy"), loans, "edited.xlsx")
        >>> sk.read_bins("edited.xlsx", loans, binning).overrides["reason"].tolist()
        ['Policy']
    """
    for override in as_overrides(edited_rows(path), sample, binning):
        binning = binning.override(sample, **override)
    return binning


def edited_rows(path: FilePath) -> EditedRows:
    """The rows of each variable that has a change or a reason."""
    sheets = read_bin_workbook(path)
    by_variable: EditedRows = {}
    for key, rows in sheets.items():
        for row in rows:
            by_variable.setdefault(row.variable, {sheet: [] for sheet in sheets})[key].append(row)
    return {
        name: by_sheet
        for name, by_sheet in by_variable.items()
        if any(row.changed or row.reason for row in chain(*by_sheet.values()))
    }


def as_overrides(edited: EditedRows, sample: Sample, binning: Binning) -> list[BinEdit]:
    """Each edit that `binning` does not have as an override already."""
    overridden = {entry.variable for entry in binning.override_log}
    overrides = []
    for name, by_sheet in edited.items():
        rows = list(chain(*by_sheet.values()))
        with _blaming(rows[0].cells.variable):
            before = binning[name]
        edit = _edit(before, sample.with_derived(binning.derivations), by_sheet)
        reason = " ".join(dict.fromkeys(row.reason for row in rows if row.reason))
        if not reason:
            cell = next(row for row in rows if row.changed).cells.reason
            raise ScorecardError(f"In {cell}: the bins of {name!r} were changed without a reason. Give one.")
        after = binning.override(sample, **edit)[name] if name in overridden else None
        if after is None or (after.bins, after.set_points) != (before.bins, before.set_points):
            edit["reason"] = reason
            overrides.append(edit)
    return overrides


def edited_workbooks(folder: Path, reasons_in_use: Collection[str]) -> list[Path]:
    """The bins workbooks in a folder in which a cell was changed, or a new reason given."""

    def has_changes(path: Path) -> bool:
        try:
            rows = list(chain(*read_bin_workbook(path).values()))
        except ScorecardError:
            return True  # a sheet or a column is gone, so someone has been at it
        return any(row.changed or (row.reason and row.reason not in reasons_in_use) for row in rows)

    return [path for path in sorted(folder.glob("*.xlsx")) if is_bin_workbook(path) and has_changes(path)]


@contextmanager
def _blaming(cell: str) -> Iterator[None]:
    try:
        yield
    except ScorecardError as error:
        raise ScorecardError(f"In {cell}: {error}") from error


def _edit(before: BinnedVariable, sample: Sample, by_sheet: Mapping[str, Sequence[EditedRow]]) -> BinEdit:
    """Each part is tried here, so that a mistake names its cell."""
    bins, groups = before.bins, by_sheet["edit_groups"]
    edit = BinEdit(variable=bins.variable)
    for row in by_sheet["edit_cuts"]:
        with _blaming(row.cells.now):
            if "cuts" in edit:
                raise ScorecardError(f"{bins.variable!r} has a second row. Keep one.")
            edit["cuts"] = cuts = _read_cuts(row.now)
            bins = hand_made.with_cuts(bins, cuts)
    if groups:
        edit["groups"] = levels = _read_groups(groups, bins)
        with _blaming(groups[0].cells.now):
            bins = hand_made.with_groups(bins, levels, sample)
    merge = {}
    for row in by_sheet["edit_merges"]:
        if level_text(row.now):
            value = _special_named(row, bins)
            merge[value] = row.now if is_number(row.now) else level_text(row.now)
            with _blaming(row.cells.now):
                bins = hand_made.with_merges(bins, {value: merge[value]})
    edit["merge"] = merge
    if points := _read_points(by_sheet.get("edit_points"), replace(before, bins=bins)):
        edit["points"] = points
    # Workbooks from before the sheet of points give the cards that they gave.
    if before.began_from_search and "edit_points" in by_sheet and (groups or by_sheet["edit_cuts"]):
        is_changed = any(row.changed for row in [*by_sheet["edit_cuts"], *groups])
        edit["origin"] = "automatic" if (merge or points) and not is_changed else "edited"
        if before.limits is not None:
            edit["limits"] = cast(Limits, dict(before.limits))
    return edit


def _special_named(row: EditedRow, bins: Bins) -> str:
    return hand_made.names_of_special(bins)[0] if row.level == "Missing" else row.level


def _read_points(rows: Sequence[EditedRow] | None, variable: BinnedVariable) -> dict[str, Any]:
    """A workbook from before the sheet of points has no say in them, so they stay wherever the value is not merged."""
    bins = variable.bins
    if rows is None:
        each = zip(hand_made.names_of_special(bins), bins.missing_and_special_bins, variable.hand_points, strict=False)
        return {name: choice for name, number, choice in each if choice and number >= bins.regular}
    points: dict[str, Any] = {}
    for row in rows:
        if level_text(row.now) or row.was:
            points[_special_named(row, bins)] = level_text(row.now).lower() or "own"
            with _blaming(row.cells.now):
                overriding.with_points(variable, points)
    return points


def _read_groups(rows: Sequence[EditedRow], bins: Bins) -> list[list[str]]:
    known = {level for group in bins.groups for level in group}
    by_group: dict[str, list[str]] = {}
    seen = set()
    for row in rows:
        if not level_text(row.now):
            raise ScorecardError(f"In {row.cells.now}: the level {row.level!r} has no group. Give it one.")
        if row.level in seen or (row.level not in known and not row.was):
            fault = "has a second row" if row.level in seen else f"is no level of {bins.variable!r}"
            raise ScorecardError(f"In {row.cells.level}: {row.level!r} {fault}. Correct it, or delete the row.")
        seen.add(row.level)
        by_group.setdefault(level_text(row.now).casefold(), []).append(row.level)
    return list(by_group.values())


def _read_cuts(typed: Any) -> list[float]:
    if is_number(typed):
        return [float(typed)]
    if not isinstance(typed, str):
        raise ScorecardError(f"Excel turned the cuts into {typed}. Format the cell as text, and type them again.")
    separator = ";|, " if ";" in typed or ", " in typed else " "
    texts = [text.strip() for text in re.split(separator, typed.strip("[] ")) if text.strip()]
    readings = Readings.of(texts)
    # A comma is a decimal mark only where semicolons separate the cuts, and it cannot be a thousands mark.
    has_comma = np.array(["," in text for text in texts], dtype=bool)
    unclear = readings.stray | readings.blank | (has_comma & (readings.ambiguous | (";" not in typed)))
    if unclear.any() or len(readings.decimals) > 1:
        raise ScorecardError(
            f"{texts[int(np.argmax(unclear))]!r} is not clearly one number. Write the cuts with a decimal point, no "
            "thousands marks, and semicolons between them, as in 0.5; 30; 1200."
        )
    numbers = readings.comma if readings.decimals == {","} else readings.point
    return [float(number) for number in numbers]
