"""The review command."""

import argparse
from pathlib import Path
from typing import Any

from scorecard_kit.binning.binning import Binning
from scorecard_kit.cli.outputs import add_overwrite, check_outputs
from scorecard_kit.cli.samples import (
    add_list,
    add_sample_arguments,
    add_split_arguments,
    read_sample,
)
from scorecard_kit.core.errors import ScorecardError
from scorecard_kit.data.draws import hold_outs
from scorecard_kit.workflows.review.shortlist import review_shortlist

FAILED = 1


def add_commands(commands: Any) -> None:
    parser = commands.add_parser(
        "review",
        help="challenge a shortlist of variables",
        description="Give each variable of a shortlist keep, review or drop.",
    )
    add_sample_arguments(parser)
    add_split_arguments(parser)
    group = parser.add_argument_group("the review")
    add_list(group, "--shortlist", "the variables, or a text or Excel file that lists them", required=True)
    group.add_argument("--bins", metavar="FILE", help="the modeller's saved binning")
    add_list(group, "--ascending", "variables with which the bad rate should rise")
    add_list(group, "--descending", "variables with which it should fall")
    group.add_argument("--policy", metavar="TOML", help="your own thresholds")
    group.add_argument(
        "--resamples", type=int, default=30, metavar="N", help="bootstrap runs of stepwise (default: 30)"
    )
    group = parser.add_argument_group("the output")
    group.add_argument("--out", default="review.xlsx", metavar="XLSX", help="the workbook (default: review.xlsx)")
    group.add_argument("--template", metavar="TOML", help="your own layout and wording")
    group.add_argument("--name", metavar="TEXT", help="the model's name, for the workbook")
    group.add_argument("--strict", action="store_true", help=f"exit with {FAILED} if a check fails, for a pipeline")
    add_overwrite(group)
    parser.set_defaults(run=_review)


def _review(arguments: argparse.Namespace) -> int:
    check_outputs(arguments, "review")
    for name in set(arguments.ascending) & set(arguments.descending):
        raise ScorecardError(f"{name!r} is in both --ascending and --descending. Put it in one.")
    sample, test, out_of_time = hold_outs(read_sample(arguments), arguments.test, arguments.out_of_time, arguments.seed)
    review = review_shortlist(
        sample,
        arguments.shortlist,
        test,
        out_of_time,
        Binning.load(arguments.bins) if arguments.bins else None,
        expected=dict.fromkeys(arguments.ascending, "ascending") | dict.fromkeys(arguments.descending, "descending"),
        policy=arguments.policy,
        resamples=arguments.resamples,
        seed=arguments.seed,
    )
    review.to_excel(
        arguments.out,
        template=arguments.template,
        overwrite=arguments.overwrite,
        name=arguments.name,
        data_source=Path(arguments.file).name,
    )
    print(f"{review}\nWrote {arguments.out}")
    return FAILED if arguments.strict and review.failed else 0
