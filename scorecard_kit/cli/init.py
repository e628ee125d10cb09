"""The init command."""

import argparse

from scorecard_kit.cli.flags import add_flags, given
from scorecard_kit.cli.outputs import add_overwrite, check_new, write_new
from scorecard_kit.cli.reading import add_reading_arguments, reading_options
from scorecard_kit.core.option import fields_of
from scorecard_kit.core.storage import check_not_input
from scorecard_kit.data.roles import Roles
from scorecard_kit.io.formats import FORMAT_NAMES
from scorecard_kit.workflows.starter import starter_settings


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "Likely ids, dates and special codes are written as comments, for you to look over."
    parser.add_argument("file", metavar="FILE", help=f"The loans: {FORMAT_NAMES}.")
    add_flags(parser, fields_of(Roles), "target", required=True)
    add_flags(parser, fields_of(Roles), "bad", "good")
    parser.add_argument("--out", default="model.toml", metavar="TOML", help="The settings file. (default: model.toml)")
    add_overwrite(parser)
    add_reading_arguments(parser)


def run(arguments: argparse.Namespace) -> None:
    check_not_input([arguments.file], arguments.out, overwrite=arguments.overwrite)
    check_new(arguments.out, arguments.overwrite)
    outcome = given(arguments, fields_of(Roles))
    text = starter_settings(arguments.file, path=arguments.out, **outcome, **reading_options(arguments))
    write_new(arguments.out, text, arguments.overwrite)
    print(f"Look over its suggestions, then run: scorecard-kit develop {arguments.out}")
