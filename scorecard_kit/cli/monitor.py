"""The monitor command, which needs only a saved card."""

import argparse
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd

from scorecard_kit.cli.flags import add_flags, given
from scorecard_kit.cli.outputs import FAILED, add_policy, add_strict, add_workbook
from scorecard_kit.cli.reading import add_reading_arguments, reading_options
from scorecard_kit.cli.reports import check_out, write_out
from scorecard_kit.cli.samples import special_codes
from scorecard_kit.core.names import match_names
from scorecard_kit.core.option import fields_of
from scorecard_kit.core.scorecard import Scorecard
from scorecard_kit.data.roles import Roles
from scorecard_kit.io.for_card import CardChunk, chunks_for
from scorecard_kit.io.formats import FORMAT_NAMES
from scorecard_kit.options.about import AboutOptions
from scorecard_kit.options.validation import MeasuringOptions
from scorecard_kit.workflows.monitor import monitor
from scorecard_kit.workflows.monitored_rows import MonitoredRoles

_KIND_OF_ROLE = {"target": "categorical", "date": "categorical", "weight": "numeric", "id": "categorical"}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.usage = "%(prog)s CARD FILE [options]"
    parser.add_argument("card", metavar="CARD", help="The saved scorecard.")
    parser.add_argument("file", metavar="FILE", help=f"The applicants: {FORMAT_NAMES}.")
    group = parser.add_argument_group("the data, as far as they are known")
    add_flags(group, fields_of(Roles), *MonitoredRoles.__annotations__)
    add_flags(group, fields_of(MeasuringOptions), "period")
    add_reading_arguments(parser)
    group = parser.add_argument_group("the output")
    add_workbook(group, "monitoring.xlsx")
    add_policy(group)
    add_flags(group, fields_of(AboutOptions), "name")
    add_strict(group)


def run(arguments: argparse.Namespace) -> int:
    inputs = [arguments.file, arguments.card, arguments.policy]
    check_out(arguments, "monitoring", inputs)
    card = Scorecard.load(arguments.card)
    roles = given(arguments, fields_of(Roles))
    other_columns = {roles[role]: kind for role, kind in _KIND_OF_ROLE.items() if role in roles}
    pieces = chunks_for(card, arguments.file, other_columns, **reading_options(arguments))
    frame = pd.concat([_with_columns_of_rules(piece, card, roles) for piece in pieces], ignore_index=True)
    roles["special_codes"] = special_codes(roles.get("special_codes", []), list(frame.columns))
    result = monitor(card, frame, policy=arguments.policy, **roles, **given(arguments, fields_of(MeasuringOptions)))
    named = replace(result.monitored, card_file=Path(arguments.card).name, data_file=Path(arguments.file).name)
    result = replace(result, monitored=named)
    about = given(arguments, fields_of(AboutOptions))
    write_out(result, arguments, about)
    print(f"{result}\nWrote {arguments.out}")
    return FAILED if arguments.strict and result.failed else 0


def _with_columns_of_rules(piece: CardChunk, card: Scorecard, roles: Mapping[str, Any]) -> pd.DataFrame:
    frame, in_file = piece.frame.reset_index(drop=True), piece.chunk.table.column_names
    if "exclude" not in roles:
        return frame
    from scorecard_kit.core.expressions import parsing, syntax  # sqlglot is slow to import

    already_read = match_names(list(frame.columns), in_file, "the file")
    derived = [*card.derivations, *roles.get("derive", ())]
    for option in ("exclude", "derive"):
        for name, text in roles.get(option, {}).items():
            source = syntax.Source(text, f"{option}[{name!r}]")
            for column in parsing.columns_named(source, list(dict.fromkeys([*in_file, *derived]))):
                if column not in (*already_read, *derived):
                    frame[column] = piece.chunk.values(column)
    return frame
