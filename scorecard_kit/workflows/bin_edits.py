"""Editing bins in Excel: out to a workbook, and back as logged overrides."""

import re
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from scorecard_kit.binning import hand_made
from scorecard_kit.binning.binning import Binning
from scorecard_kit.binning.variable import count_bins
from scorecard_kit.core.bins import Bins
from scorecard_kit.core.errors import ScorecardError
from scorecard_kit.core.numbers import Readings
from scorecard_kit.core.storage import FilePath
from scorecard_kit.core.values import is_number, level_text
from scorecard_kit.data.sample import Sample, check_sample
from scorecard_kit.report.template import load_template

if TYPE_CHECKING:
    from scorecard_kit.render.excel.bin_workbook import EditedRow

EditedRows = dict[str, dict[str, list["EditedRow"]]]  # by variable, then by sheet


def write_bins(binning: Binning, sample: Sample, path: FilePath, *, overwrite: bool = False) -> None:
    """Write a workbook in which cuts, groups, merges and their reasons can be edited.

    A workbook with edits is replaced only with `overwrite`.
    """
    from scorecard_kit.render.excel.bin_workbook import write_bin_workbook
    from scorecard_kit.render.excel.earlier_workbook import check_workbook

    check_sample(sample)
    reasons = [level_text(entry.reason) for entry in binning.override_log]
    check_workbook(path, "bins", load_template(), overwrite, reasons)
    by_level = {}
    for name, variable in binning.binned.items():
        levels = [level for group in variable.bins.groups for level in group]
        apart = replace(
            variable.bins,
            cuts=(),
            closed_above=(),
            groups=tuple((level,) for level in levels),
            missing_and_special_bins=(),
        )
        counts, own = count_bins(sample, apart), ["", *map(level_text, apart.special_codes)]
        by_level[name] = {
            level: counts[place]
            for level, place in zip(levels + own, [*range(len(levels)), *apart.missing_and_special_bins], strict=True)
        }
    write_bin_workbook(binning, by_level, path)


def read_bins(path: FilePath, sample: Sample, binning: Binning) -> Binning:
    """The binning with the workbook's edits as overrides. A variable is edited if it has a change or a reason."""
    for override in as_overrides(edited_rows(path), sample, binning):
        binning = binning.override(sample, **override)
    return binning


def edited_rows(path: FilePath) -> EditedRows:
    """The rows of each variable that has a change or a reason."""
    from scorecard_kit.render.excel.bin_workbook import read_bin_workbook

    sheets = read_bin_workbook(path)
    by_variable: EditedRows = {}
    for key, rows in sheets.items():
        for row in rows:
            by_variable.setdefault(row.variable, {sheet: [] for sheet in sheets})[key].append(row)
    return {
        name: own for name, own in by_variable.items() if any(row.changed or row.reason for row in chain(*own.values()))
    }


def as_overrides(edited: EditedRows, sample: Sample, binning: Binning) -> list[dict[str, Any]]:
    """The arguments of `Binning.override` for each edit that `binning` does not have as an override already."""
    overrides, overridden = [], {entry.variable for entry in binning.override_log}
    for name, own in edited.items():
        rows = list(chain(*own.values()))
        with _blaming(rows[0].cells["variable"]):
            before = binning[name]
        edit = _edit(before.bins, sample, own["edit_cuts"], own["edit_groups"], own["edit_merges"])
        reason = " ".join(dict.fromkeys(row.reason for row in rows if row.reason))
        if not reason:
            cell = next(row for row in rows if row.changed).cells["reason"]
            raise ScorecardError(f"In {cell}: the bins of {name!r} were changed without a reason. Give one.")
        if name not in overridden or binning.override(sample, name, **edit)[name].bins != before.bins:
            overrides.append({"variable": name, **edit, "reason": reason})
    return overrides


def edited_workbooks(folder: Path, reasons_in_use: Collection[str]) -> list[Path]:
    """The bins workbooks in a folder in which a cell was changed, or a new reason given."""
    from scorecard_kit.render.excel.bin_workbook import is_bin_workbook

    def has_changes(path: Path) -> bool:
        try:
            rows = [row for own in edited_rows(path).values() for row in chain(*own.values())]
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


def _edit(
    bins: Bins,
    sample: Sample,
    cuts: Sequence["EditedRow"],
    groups: Sequence["EditedRow"],
    merges: Sequence["EditedRow"],
) -> dict[str, Any]:
    """The arguments of the override. Each is tried here, so that a mistake names its cell."""
    edit: dict[str, Any] = {"merge": {}}
    for row in cuts:
        with _blaming(row.cells["now"]):
            if "cuts" in edit:
                raise ScorecardError(f"{bins.variable!r} has a second row. Keep one.")
            edit["cuts"] = _read_cuts(row.now)
            bins = hand_made.with_cuts(bins, edit["cuts"])
    by_group: dict[str, list[str]] = {}
    known, seen = {level for group in bins.groups for level in group}, set()
    for row in groups:
        if not level_text(row.now):
            raise ScorecardError(f"In {row.cells['now']}: the level {row.level!r} has no group. Give it one.")
        if row.level in seen or (row.level not in known and not row.was):
            fault = "has a second row" if row.level in seen else f"is no level of {bins.variable!r}"
            raise ScorecardError(f"In {row.cells['level']}: {row.level!r} {fault}. Correct it, or delete the row.")
        seen.add(row.level)
        by_group.setdefault(level_text(row.now).casefold(), []).append(row.level)
    if groups:
        with _blaming(groups[0].cells["now"]):
            edit["groups"] = list(by_group.values())
            bins = hand_made.with_groups(bins, edit["groups"], sample)
    for row in (row for row in merges if level_text(row.now)):
        with _blaming(row.cells["now"]):
            merge = {"" if row.level == "Missing" else row.level: row.now}
            bins, edit["merge"] = hand_made.with_merges(bins, merge), edit["merge"] | merge
    return edit


def _read_cuts(typed: Any) -> list[float]:
    if is_number(typed):
        return [float(typed)]
    if not isinstance(typed, str):
        raise ScorecardError(f"Excel turned the cuts into {typed}. Format the cell as text, and type them again.")
    texts = [
        text.strip()
        for text in re.split(r";|, " if ";" in typed or ", " in typed else r" ", typed.strip("[] "))
        if text.strip()
    ]
    readings = Readings.of(texts)
    unclear = (
        readings.stray
        | readings.blank
        | (np.array(["," in text for text in texts], dtype=bool) & (readings.ambiguous | (";" not in typed)))
    )
    if unclear.any() or len(readings.decimals) > 1:
        raise ScorecardError(
            f"{texts[int(np.argmax(unclear))]!r} is not clearly one number. Write the cuts with a decimal point, no "
            "thousands "
            "marks, and semicolons between them, as in 0.5; 30; 1200."
        )
    return (readings.comma if readings.decimals == {","} else readings.point).tolist()
