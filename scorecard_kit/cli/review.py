"""The review command."""

import argparse
from pathlib import Path
from typing import Any

from scorecard_kit.binning.binning import Binning
from scorecard_kit.cli.flags import add_flags, add_list, given
from scorecard_kit.cli.outputs import FAILED, add_policy, add_strict, add_workbook
from scorecard_kit.cli.reports import check_out, write_out
from scorecard_kit.cli.samples import add_sample_arguments, add_split_arguments, read_samples, split_options
from scorecard_kit.core.errors import ScorecardError
from scorecard_kit.core.option import fields_of
from scorecard_kit.options.about import AboutOptions
from scorecard_kit.options.validation import ReviewOptions
from scorecard_kit.workflows.review.shortlist import review_shortlist


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.usage = "%(prog)s FILE --target COLUMN --shortlist A,B [options]"
    add_sample_arguments(parser)
    add_split_arguments(parser)
    group = parser.add_argument_group("the review")
    add_list(group, "--shortlist", "The variables, or a text or Excel file that lists them.", required=True)
    group.add_argument("--bins", metavar="FILE", help="The modeller's saved binning.")
    add_list(group, "--ascending", "Variables with which the bad rate should rise.")
    add_list(group, "--descending", "Variables with which it should fall.")
    add_policy(group)
    add_flags(group, fields_of(ReviewOptions))
    group = parser.add_argument_group("the output")
    add_workbook(group, "review.xlsx")
    add_flags(group, fields_of(AboutOptions), "name")
    add_strict(group)


def run(arguments: argparse.Namespace) -> int:
    listing_files = [name for name in arguments.shortlist if Path(name).suffix]
    inputs = [arguments.file, arguments.bins, arguments.policy, *listing_files]
    check_out(arguments, "review", inputs)
    expected = _expected_directions(arguments)
    sample, test, out_of_time = read_samples(arguments)
    review = review_shortlist(
        sample,
        arguments.shortlist,
        test,
        out_of_time,
        Binning.load(arguments.bins) if arguments.bins else None,
        expected=expected,
        policy=arguments.policy,
        seed=split_options(arguments)["seed"],
        **given(arguments, fields_of(ReviewOptions)),
    )
    about: dict[str, Any] = {"data_source": Path(arguments.file).name} | given(arguments, fields_of(AboutOptions))
    write_out(review, arguments, about)
    print(f"{review}\nWrote {arguments.out}")
    return FAILED if arguments.strict and review.failed else 0


def _expected_directions(arguments: argparse.Namespace) -> dict[str, Any]:
    if in_both := set(arguments.ascending) & set(arguments.descending):
        raise ScorecardError(f"{min(in_both)!r} is in both --ascending and --descending. Put it in one.")
    return dict.fromkeys(arguments.ascending, "ascending") | dict.fromkeys(arguments.descending, "descending")
