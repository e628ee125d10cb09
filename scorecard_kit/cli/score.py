"""The score command, which needs only a saved card."""

import argparse

from scorecard_kit.cli.flags import add_list
from scorecard_kit.cli.outputs import FAILED, add_overwrite, add_reasons
from scorecard_kit.cli.reading import add_reading_arguments, reading_options
from scorecard_kit.core.scorecard import Scorecard
from scorecard_kit.core.storage import check_not_input
from scorecard_kit.io.formats import FORMAT_NAMES
from scorecard_kit.workflows.batch_scoring import score_file


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.usage = "%(prog)s CARD FILE [options]"
    parser.add_argument("card", metavar="CARD", help="The saved scorecard.")
    parser.add_argument("file", metavar="FILE", help=f"The applicants: {FORMAT_NAMES}.")
    parser.add_argument(
        "--out", default="scored.csv", metavar="FILE", help="A CSV, Parquet or xlsx file. (default: scored.csv)"
    )
    add_list(parser, "--keep", "The columns to copy. (default: all)")
    parser.add_argument("--points", action="store_true", help="Add each variable's points.")
    add_reasons(parser)
    parser.add_argument("--strict", action="store_true", help=f"Exit with {FAILED} if any row has an unseen value.")
    add_overwrite(parser)
    add_reading_arguments(parser)


def run(arguments: argparse.Namespace) -> int:
    check_not_input([arguments.card], arguments.out, overwrite=arguments.overwrite)
    report = score_file(
        Scorecard.load(arguments.card),
        arguments.file,
        arguments.out,
        keep=arguments.keep or None,
        points=arguments.points,
        reasons=arguments.reasons or 0,
        cutoff=arguments.cutoff,
        prefix=arguments.prefix,
        overwrite=arguments.overwrite,
        **reading_options(arguments),
    )
    print(f"{report}\nWrote {arguments.out}")
    return FAILED if arguments.strict and report.unseen_rows else 0
