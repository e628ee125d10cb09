"""The replay and template commands."""

import argparse
from typing import Any

from scorecard_kit.cli.outputs import add_overwrite, write_new
from scorecard_kit.core.templates import shipped_text
from scorecard_kit.report.template import SHIPPED
from scorecard_kit.workflows.replay import replay

DIFFERS = 1


def add_commands(commands: Any) -> None:
    parser = commands.add_parser(
        "replay",
        help="rebuild a pack's model and list each figure that differs",
        description=(
            f"Rebuild a pack's model from the settings that it records. Exits with {DIFFERS} if anything differs."
        ),
    )
    parser.add_argument("pack", metavar="PACK", help="the model-development pack")
    parser.add_argument("file", metavar="FILE", help="the loans that it was made from")
    parser.add_argument("--test", metavar="FILE", help="the test sample, if it was a file of its own")
    parser.add_argument("--out-of-time", metavar="FILE", help="the out-of-time sample, if it was a file of its own")
    parser.set_defaults(run=_replay)

    parser = commands.add_parser(
        "template",
        help="copy a template, to change it",
        description="Copy the wording and layout of a pack, or the thresholds.",
    )
    parser.add_argument(
        "name", choices=[*SHIPPED, "policy"], help="the full pack, the committee summary, or the thresholds"
    )
    parser.add_argument("--out", metavar="TOML", help="the copy (default: the same name, in this folder)")
    add_overwrite(parser)
    parser.set_defaults(run=_template)


def _replay(arguments: argparse.Namespace) -> int:
    outcome = replay(arguments.pack, arguments.file, test=arguments.test, out_of_time=arguments.out_of_time)
    print(outcome.report())
    return 0 if outcome.same else DIFFERS


def _template(arguments: argparse.Namespace) -> None:
    write_new(arguments.out or f"{arguments.name}.toml", shipped_text(arguments.name), arguments.overwrite)
