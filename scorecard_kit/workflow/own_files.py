"""Knowing the scored files and exports of an earlier run, which may be replaced, from the user's own files."""

import csv
import re
from collections.abc import Sequence
from functools import partial
from pathlib import Path

import pyarrow as pa

from scorecard_kit.core.storage import FilePath, check_replaceable

_HEAD_CHARACTERS = 1_000_000
# What scoring can add to the right of `score`. Any other column there is someone's own.
_AFTER_SCORE = r"pd|grade|unseen|.+_points|reason_\d+|points_lost_\d+"
_FIRST_COMMENT = re.compile(r"\s*(?:--|/\*|\*)[^\n]*\bscorecard_kit\b")
_PMML_HEADER = re.compile(r"<Header\b(?:(?!</Header>).)*<Application[^>]*\bscorecard_kit\b", re.DOTALL)
# The queries of release 0.1.0 have no comment. They are known by their first lines and the sum of their points.
_UNMARKED_SQL = re.compile(r'SELECT\n  \*,\n.*["`]t["`]\.["`][^\n]*_points["`][^\n]* AS ["`]score["`]', re.DOTALL)


def check_scored_file(path: FilePath, overwrite: bool, prefix: str = "") -> None:
    """Before writing scored rows, to CSV, Parquet or xlsx."""
    check_replaceable(path, partial(_unless_scored, prefix=prefix), overwrite)


def check_exported_file(path: FilePath, overwrite: bool) -> None:
    """Before writing SQL, SAS, PMML or test applicants."""
    check_replaceable(path, _unless_exported, overwrite)


def _unless_scored(file: Path, prefix: str) -> str | None:
    names = _column_names(file)
    if _ends_in_scores(names, prefix) or _ends_in_scores(names, ""):
        return None
    return "it is not a scored file as scorecard_kit writes it"


def _ends_in_scores(names: Sequence[str], prefix: str) -> bool:
    if prefix + "score" not in names:
        return False
    added = names[names.index(prefix + "score") + 1 :]
    return prefix + "pd" in added and all(
        re.fullmatch(f"{re.escape(prefix)}(?:{_AFTER_SCORE})", name) for name in added
    )


def _unless_exported(file: Path) -> str | None:
    if file.suffix.lower() in (".csv", ".parquet"):
        names = _column_names(file)
        is_ours = "test_applicant" in names and names[-1].startswith("expected_")
    else:
        head = _head(file)
        is_ours = bool(_FIRST_COMMENT.match(head) or _PMML_HEADER.search(head) or _UNMARKED_SQL.match(head))
    return None if is_ours else "it is not an export as scorecard_kit writes it"


def _head(file: Path) -> str:
    with file.open(encoding="utf-8-sig", errors="replace") as text:
        return text.read(_HEAD_CHARACTERS)


def _column_names(file: Path) -> list[str]:
    """Of a table as we write one; none for a file that is not one."""
    from pyarrow import parquet

    from scorecard_kit.pack.earlier_workbook import scored_headings

    ending = file.suffix.lower()
    if ending == ".xlsx":
        return scored_headings(file)
    try:
        if ending == ".parquet":
            return list(parquet.read_schema(file).names)
        lines = _head(file).splitlines(keepends=True)
        return max((next(csv.reader(lines, delimiter=mark), []) for mark in ",;"), key=_likely_split)
    except (csv.Error, pa.ArrowException):
        return []


def _likely_split(names: Sequence[str]) -> tuple[bool, int]:
    """A name may hold the other separator, so the split that leaves no quote in the last name comes first."""
    return bool(names) and '"' not in names[-1], len(names)
