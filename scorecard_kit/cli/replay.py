"""The replay command."""

import argparse

from scorecard_kit.workflows.replay import replay

DIFFERS = 1


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = f"It uses the settings that the pack records, and exits with {DIFFERS} if anything differs."
    parser.add_argument("pack", metavar="PACK", help="The model-development pack.")
    parser.add_argument("file", metavar="FILE", help="The loans that it was made from.")
    parser.add_argument("--test", metavar="FILE", help="The test sample, if it was a file of its own.")
    parser.add_argument("--out-of-time", metavar="FILE", help="The out-of-time sample, if it was a file of its own.")


def run(arguments: argparse.Namespace) -> int:
    outcome = replay(arguments.pack, arguments.file, test=arguments.test, out_of_time=arguments.out_of_time)
    print(outcome.report())
    return 0 if outcome.same else DIFFERS
