"""The arguments that declare a sample, shared by every command that reads loans."""

import argparse
import shlex
from dataclasses import fields
from typing import Any

from scorecard_kit.core.errors import ScorecardError
from scorecard_kit.core.names import as_list, match_name
from scorecard_kit.data.from_file import open_file
from scorecard_kit.data.kinds import StrayWordsError
from scorecard_kit.data.sample import Sample
from scorecard_kit.io.formats import FORMAT_NAMES
from scorecard_kit.io.options import ALL, ReadingOptions

FORMATS = FORMAT_NAMES


def names(text: str) -> list[str]:
    return [name.strip() for name in text.split(",") if name.strip()]


def _rows(text: str) -> list[int]:
    try:
        return [int(row) for row in names(text.strip("[] "))]  # the brackets of a message may be pasted too
    except ValueError:
        raise argparse.ArgumentTypeError(f"{text!r} is not a list of row numbers, such as 2,302") from None


def _rows_or_all(text: str) -> list[int] | str:
    return text if text == ALL else _rows(text)


class _ExtendNames(argparse.Action):
    def __call__(self, parser: Any, namespace: argparse.Namespace, values: Any, flag: str | None = None) -> None:
        setattr(namespace, self.dest, getattr(namespace, self.dest) + names(",".join(as_list(values))))


def add_list(group: argparse._ActionsContainer, flag: str, description: str, **options: Any) -> None:
    group.add_argument(flag, action=_ExtendNames, default=[], metavar="A,B", help=description, **options)


def add_sample_arguments(parser: argparse.ArgumentParser, or_settings: bool = False) -> None:
    parser.add_argument(
        "file", metavar="FILE", help=f"the loans: {FORMATS}{'; or a settings file from init' * or_settings}"
    )
    group = parser.add_argument_group("the data")
    group.add_argument("--target", required=not or_settings, metavar="COLUMN", help="the outcome")
    for outcome, need in (("bad", "unless the target is 0/1"), ("good", "where there are indeterminates")):
        group.add_argument(
            f"--{outcome}", action="append", metavar="LABEL", help=f"the {outcome} label, needed {need}; may repeat"
        )
    group.add_argument("--weight", metavar="COLUMN", help="sampling weights")
    group.add_argument("--id", metavar="COLUMN", help="the customer, who then stays on one side of every split")
    group.add_argument("--date", metavar="COLUMN", help="the date of each row")
    group.add_argument(
        "--date-format", metavar="FORMAT", help="its spelling where that is ambiguous, as in %%d/%%m/%%Y"
    )
    add_list(group, "--ignore", "columns that are not candidates")
    add_list(group, "--categorical", "columns of numbers that are categories")
    add_list(group, "--numeric", "columns of amounts that have zeros in front")
    add_list(group, "--case-sensitive", "columns in which A and a are two levels")
    add_list(group, "--protected", "columns that must not decide a loan")
    group.add_argument(
        "--special-codes",
        action="append",
        default=[],
        metavar="[COLUMN:]A,B",
        help=(
            "values that are codes, for one column or for all; may repeat. Write --special-codes=-9,-8 for negative "
            "ones"
        ),
    )
    group.add_argument("--stream", action="store_true", help="read Parquet in passes, and never hold it whole")
    add_reading_arguments(parser)


def add_reading_arguments(parser: argparse.ArgumentParser, text: bool = True) -> None:
    group = parser.add_argument_group("the file, where an error asks")
    group.add_argument("--sheet", help="the sheet of a workbook that has several")
    group.add_argument("--encoding", help="of a text or SAS file, as in cp1252 (default: utf-8)")
    group.add_argument("--separator", metavar="MARK", help="between values")
    group.add_argument("--decimal", metavar="MARK", help="before decimals: . or ,")
    group.add_argument("--header-row", type=int, metavar="N", help="the row with the names; 0 if there is none")
    group.add_argument(
        "--skip-rows", type=_rows, action="extend", metavar="N,N", help="rows that are no applicants; -1 is the last"
    )
    group.add_argument("--keep-rows", type=_rows_or_all, metavar="N,N", help="doubted rows that are applicants, or all")
    if text:
        add_list(group, "--text", "columns to keep as text")


def reading_options(arguments: argparse.Namespace) -> dict[str, Any]:
    options = [field.name for field in fields(ReadingOptions)]
    return {name: value for name in options if (value := getattr(arguments, name, None)) not in (None, [])}


def add_split_arguments(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("hold-outs")
    group.add_argument(
        "--test", type=float, default=0.3, metavar="SHARE", help="held out at random; 0 for none (default: 0.3)"
    )
    group.add_argument("--out-of-time", metavar="DATE", help="hold out the rows from this date on; needs --date")
    group.add_argument("--seed", type=int, default=0, help="for the split and the folds (default: 0)")


def read_sample(arguments: argparse.Namespace) -> Sample:
    if arguments.target is None:
        raise ScorecardError("Name the outcome column with --target.")
    frame = open_file(arguments.file, arguments.stream, **reading_options(arguments))
    codes: dict[str, list[str]] = {}
    for entry in arguments.special_codes:
        column, _, values = entry.rpartition(":")
        for name in [match_name(column, frame.columns, "the data (--special-codes)")] if column else frame.columns:
            codes.setdefault(name, []).extend(names(values))
    roles = (
        "bad",
        "good",
        "weight",
        "id",
        "date",
        "date_format",
        "ignore",
        "categorical",
        "numeric",
        "case_sensitive",
        "protected",
    )
    declared = {role: getattr(arguments, role) for role in roles}
    try:
        return frame.sample(arguments.target, special_codes=codes, **declared)
    except StrayWordsError as error:
        new = {name: ",".join(map(str, own)) for name, own in error.codes.items() if own != codes.get(name)}
        flags = " ".join(f"--special-codes={shlex.quote(f'{name}:{own}')}" for name, own in new.items())
        raise ScorecardError(
            f"{error.findings} Correct the values, name the columns in --categorical or --ignore, or declare the "
            f"values as codes: {flags}"
        ) from error
