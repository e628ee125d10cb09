"""The flags that declare a sample and its hold-outs, shared by every command that reads loans."""

import argparse
import shlex
from collections.abc import Sequence
from typing import Any

from scorecard_kit.cli.flags import add_flags, given, names
from scorecard_kit.cli.reading import add_reading_arguments, reading_options
from scorecard_kit.core.errors import ScorecardError
from scorecard_kit.core.names import match_name
from scorecard_kit.core.option import defaults_of, fields_of
from scorecard_kit.data.draws import hold_outs
from scorecard_kit.data.from_file import OpenedFile, open_file
from scorecard_kit.data.kinds import StrayWordsError
from scorecard_kit.data.roles import Roles
from scorecard_kit.data.sample import Sample
from scorecard_kit.io.formats import FORMAT_NAMES
from scorecard_kit.options.tables import DataOptions, SplitOptions


def add_sample_arguments(parser: argparse.ArgumentParser, or_settings: bool = False) -> None:
    loans = f"The loans: {FORMAT_NAMES}."
    parser.add_argument("file", metavar="FILE", help=f"{loans} Or a settings file from init." if or_settings else loans)
    group = parser.add_argument_group("the data")
    roles = fields_of(Roles)
    add_flags(group, {"target": roles.pop("target")}, required=not or_settings)
    add_flags(group, roles)
    add_flags(group, fields_of(DataOptions), "stream")
    add_reading_arguments(parser)


def add_split_arguments(parser: argparse.ArgumentParser) -> None:
    add_flags(parser.add_argument_group("hold-outs"), fields_of(SplitOptions))


def split_options(arguments: argparse.Namespace) -> dict[str, Any]:
    """`test`, `out_of_time` and `seed`, with their defaults."""
    return defaults_of(SplitOptions) | given(arguments, fields_of(SplitOptions))


def open_loans(arguments: argparse.Namespace) -> OpenedFile:
    return open_file(arguments.file, getattr(arguments, "stream", False), **reading_options(arguments))


def special_codes(entries: Sequence[str], columns: Sequence[str]) -> dict[str, list[str]]:
    """By column, from entries such as "age:-1" and "-9,-8". One that names no column is for all."""
    codes: dict[str, list[str]] = {}
    for entry in entries:
        column, _, values = entry.rpartition(":")
        meant = [match_name(column, columns, "the data (--special-codes)")] if column else columns
        for name in meant:
            codes.setdefault(name, []).extend(names(values))
    return codes


def declared_roles(arguments: argparse.Namespace, columns: Sequence[str]) -> dict[str, Any]:
    """The arguments of `Sample`."""
    roles = given(arguments, fields_of(Roles))
    return roles | {"special_codes": special_codes(roles.get("special_codes", []), columns)}


def sample_of(loans: OpenedFile, roles: dict[str, Any]) -> Sample:
    """An error about words among numbers ends in the flags that would settle it."""
    try:
        return loans.sample(**roles)
    except StrayWordsError as error:
        flags = []
        for name, codes in error.codes.items():
            if codes != roles["special_codes"].get(name):
                flags.append("--special-codes=" + shlex.quote(f"{name}:{','.join(map(str, codes))}"))
        raise ScorecardError(
            f"{error.findings} Correct the values, name the columns in --categorical or --ignore, or declare the "
            f"values as codes: {' '.join(flags)}"
        ) from error


def read_sample(arguments: argparse.Namespace) -> Sample:
    if "target" not in arguments:
        raise ScorecardError("Name the outcome column with --target.")
    loans = open_loans(arguments)
    return sample_of(loans, declared_roles(arguments, loans.columns))


def read_samples(arguments: argparse.Namespace) -> tuple[Sample, Sample | None, Sample | None]:
    """Development, test and out of time."""
    return hold_outs(read_sample(arguments), **split_options(arguments))
