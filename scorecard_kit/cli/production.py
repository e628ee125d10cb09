"""The score and monitor commands, which need only a saved card."""

import argparse
from typing import Any

import pandas as pd

from scorecard_kit.cli.outputs import add_overwrite, check_outputs
from scorecard_kit.cli.samples import FORMATS, add_list, add_reading_arguments, reading_options
from scorecard_kit.core.scorecard import Scorecard
from scorecard_kit.core.storage import check_not_input
from scorecard_kit.validation.groups import PERIODS
from scorecard_kit.workflows.batch_scoring import score_file
from scorecard_kit.workflows.monitor import monitor

FAILED = 1
_ROLES = {
    "target": "the outcome, where it is known",
    "date": "the date of each row",
    "weight": "sampling weights",
    "id": "the customer",
}


def _command(commands: Any, name: str, summary: str, run: Any) -> Any:
    parser = commands.add_parser(name, help=summary, description=f"{summary[0].upper()}{summary[1:]}.")
    parser.add_argument("saved_card", metavar="CARD", help="the saved scorecard")
    parser.add_argument("file", metavar="FILE", help=f"the applicants: {FORMATS}")
    add_reading_arguments(parser)
    add_overwrite(parser)
    parser.set_defaults(run=run)
    return parser


def add_commands(commands: Any) -> None:
    parser = _command(commands, "score", "score a file of applicants", _score)
    parser.add_argument(
        "--out", default="scored.csv", metavar="FILE", help="CSV, Parquet or xlsx (default: scored.csv)"
    )
    add_list(parser, "--keep", "the columns to copy (default: all)")
    parser.add_argument("--points", action="store_true", help="add each variable's points")
    parser.add_argument("--reasons", type=int, nargs="?", const=4, default=0, metavar="N", help="add 4 reasons, or N")
    parser.add_argument(
        "--cutoff", type=float, metavar="SCORE", help="measure reasons against applicants at this score"
    )
    parser.add_argument("--prefix", default="", metavar="TEXT", help="for the new columns' names")
    parser.add_argument("--strict", action="store_true", help=f"exit with {FAILED} if any row has an unseen value")

    parser = _command(commands, "monitor", "compare new applicants with a card's development sample", _monitor)
    for role, meaning in _ROLES.items():
        parser.add_argument(f"--{role}", metavar="COLUMN", help=meaning)
    for outcome in ("bad", "good"):
        parser.add_argument(f"--{outcome}", action="append", metavar="LABEL", help=f"the {outcome} label; may repeat")
    parser.add_argument("--date-format", metavar="FORMAT", help="the dates' spelling, where that is ambiguous")
    parser.add_argument("--period", choices=list(PERIODS), help="default: the finest that gives about 20 or fewer")
    parser.add_argument(
        "--out", default="monitoring.xlsx", metavar="XLSX", help="the workbook (default: monitoring.xlsx)"
    )
    parser.add_argument("--policy", metavar="TOML", help="your own thresholds")
    parser.add_argument("--template", metavar="TOML", help="your own layout and wording")
    parser.add_argument("--name", metavar="TEXT", help="the model's name, for the workbook")
    parser.add_argument("--strict", action="store_true", help=f"exit with {FAILED} if a check fails, for a pipeline")


def _score(arguments: argparse.Namespace) -> int:
    check_not_input([arguments.saved_card], arguments.out, overwrite=arguments.overwrite)
    options = {name: getattr(arguments, name) for name in ("points", "reasons", "cutoff", "prefix", "overwrite")}
    options |= reading_options(arguments)
    report = score_file(
        Scorecard.load(arguments.saved_card), arguments.file, arguments.out, keep=arguments.keep or None, **options
    )
    print(f"{report}\nWrote {arguments.out}")
    return FAILED if arguments.strict and report.unseen_rows else 0


def _monitor(arguments: argparse.Namespace) -> int:
    from scorecard_kit.io.for_card import chunks_for

    check_outputs(arguments, "monitoring")
    card = Scorecard.load(arguments.saved_card)
    roles = {role: getattr(arguments, role) for role in (*_ROLES, "bad", "good", "date_format")}
    others = {roles[role]: "numeric" if role == "weight" else "categorical" for role in _ROLES if roles[role]}
    pieces = chunks_for(card, arguments.file, others, **reading_options(arguments))
    frame = pd.concat([frame for _, frame in pieces], ignore_index=True)
    result = monitor(card, frame, period=arguments.period, policy=arguments.policy, **roles)
    result.to_excel(arguments.out, template=arguments.template, overwrite=arguments.overwrite, name=arguments.name)
    print(f"{result}\nWrote {arguments.out}")
    return FAILED if arguments.strict and result.failed else 0
