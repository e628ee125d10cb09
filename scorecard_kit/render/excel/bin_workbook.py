"""The workbook in which an analyst edits bins, and its cells when it comes back."""

import zipfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd
from openpyxl import load_workbook
from openpyxl.utils.exceptions import InvalidFileException

from scorecard_kit.binning.binning import Binning
from scorecard_kit.binning.hand_made import merges_of
from scorecard_kit.core.counts import Counts
from scorecard_kit.core.errors import ScorecardError
from scorecard_kit.core.storage import FilePath
from scorecard_kit.core.values import level_text, number_text
from scorecard_kit.io.workbooks import check_unpacked_size
from scorecard_kit.render.excel.workbook import write_workbook
from scorecard_kit.report.document import Entry
from scorecard_kit.report.sections.binning import bin_table
from scorecard_kit.report.template import load_template

FORMAT_VERSION, _VERSION_PROPERTY = 1, "scorecard_kit.bins"
# Each sheet's columns. The last three are what was written, what to edit, and why.
COLUMNS = {
    "edit_cuts": ["variable", "iv", "trend", "was", "cuts", "why"],
    "edit_groups": ["variable", "level", "count", "bad_rate", "was", "group", "why"],
    "edit_merges": ["variable", "level", "count", "bad_rate", "was", "joins", "why"],
}


def write_bin_workbook(binning: Binning, by_level: Mapping[str, Mapping[str, Counts]], path: FilePath) -> None:
    """`by_level` has the counts of each variable's levels and special codes, and under "" of its missing values."""
    template, reasons = load_template(), {entry.variable: entry.reason for entry in binning.override_log}
    rows: dict[str, list[list[Any]]] = {key: [] for key in COLUMNS}

    def add(key: str, facts: list[Any], was: str, reason: str) -> None:
        rows[key].append([*facts, was, Entry(was, True), Entry(reason, True)])

    def level_facts(name: str, level: str) -> list[Any]:
        counts = by_level[name][level]
        return [name, level or template.heading("missing_share"), float(counts.count), float(counts.bad_rate)]

    names = list(binning.summary.index)
    for name in names:
        variable, reason = binning[name], reasons.get(name, "")
        if variable.bins.kind == "numeric":
            add(
                "edit_cuts",
                [name, variable.iv, variable.trend],
                "; ".join(map(number_text, variable.bins.cuts)),
                reason,
            )
        for number, group in enumerate(variable.bins.groups, start=1):
            for level in group:
                add("edit_groups", level_facts(name, level), str(number), reason * (number == 1 and level == group[0]))
        for level, joins in merges_of(variable.bins).items():
            add("edit_merges", level_facts(name, level), joins, reason * bool(joins))

    sheets = []
    for key, columns in COLUMNS.items():
        kinds = dict.fromkeys(columns[-2:], "entry")
        table = template.table(
            key, pd.DataFrame(rows[key], columns=columns), kinds=kinds, named=["trend"], grouped=key != "edit_cuts"
        )
        sheets.append(template.sheet(key, [table], main=table))
    sheets.append(
        template.sheet(
            "edit_bins",
            [bin_table(binning[name], {}, number, template, "") for number, name in enumerate(names, start=1)],
        )
    )
    write_workbook(path, sheets, template, sheets[-1].name, {_VERSION_PROPERTY: str(FORMAT_VERSION)})


class EditedRow(NamedTuple):
    variable: str
    level: str
    was: str
    now: Any
    reason: str
    cells: Mapping[str, str]  # where "variable", "level", "now" and "reason" stand, in words

    @property
    def changed(self) -> bool:
        return level_text(self.now).replace("; ", ";") != self.was.replace("; ", ";")


def is_bin_workbook(path: Path) -> bool:
    """Without loading it, since it may be any large workbook."""
    try:
        with zipfile.ZipFile(path) as package, package.open("docProps/custom.xml") as properties:
            return _VERSION_PROPERTY.encode() in properties.read(100_000)
    except (OSError, KeyError, zipfile.BadZipFile):
        return False


def read_bin_workbook(path: FilePath) -> dict[str, list[EditedRow]]:
    template, file = load_template(), Path(path).expanduser()
    try:
        check_unpacked_size(file)
        book = load_workbook(file, data_only=True)
    except (OSError, KeyError, ValueError, zipfile.BadZipFile, InvalidFileException) as error:
        raise ScorecardError(f"Cannot read {str(path)!r}: {error}. Give a workbook that write_bins wrote.") from error
    if any(each.name == _VERSION_PROPERTY and each.value != str(FORMAT_VERSION) for each in book.custom_doc_props):
        raise ScorecardError(f"{str(path)!r} was written by a later scorecard_kit. Upgrade scorecard_kit.")
    found: dict[str, list[EditedRow]] = {}
    for key, columns in COLUMNS.items():
        title, wanted = template["sheet"][key]["name"], ["variable", columns[1], *columns[-3:]]
        rows, headings = iter(book[title].iter_rows() if title in book else ()), list(map(template.heading, wanted))
        header = next((texts for row in rows if set(headings) <= set(texts := [cell.value for cell in row])), None)
        if header is None:
            raise ScorecardError(
                f"{str(path)!r} has no sheet {title!r} with the columns {', '.join(headings)}. Restore them."
            )
        found[key] = []
        for row in rows:
            cells = [row[header.index(heading)] for heading in headings]
            variable, level, was, now, reason = (level_text(cell.value) for cell in cells)
            if variable or now:
                places = {
                    part: f"{file.name!r}, sheet {title!r}, cell {cell.coordinate}"
                    for part, cell in zip(EditedRow._fields, cells, strict=False)
                }
                found[key].append(
                    EditedRow(
                        variable,
                        level,
                        was,
                        now if isinstance(cells[3].value, str | None) else cells[3].value,
                        reason,
                        places,
                    )
                )
    return found
