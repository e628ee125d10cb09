"""The flags that say how a file is to be read."""

import argparse
from typing import Any

from scorecard_kit.cli.flags import add_flags, given
from scorecard_kit.core.option import fields_of
from scorecard_kit.io.options import ReadingOptions


def add_reading_arguments(parser: argparse.ArgumentParser) -> None:
    add_flags(parser.add_argument_group("the file, where an error asks"), fields_of(ReadingOptions))


def reading_options(arguments: argparse.Namespace) -> dict[str, Any]:
    return given(arguments, fields_of(ReadingOptions))
