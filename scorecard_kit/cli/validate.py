"""The validate command."""

import argparse
from dataclasses import replace
from pathlib import Path
from typing import Any

from scorecard_kit.cli.flags import add_flags, given
from scorecard_kit.cli.outputs import FAILED, add_policy, add_strict, add_workbook
from scorecard_kit.cli.reports import check_out, write_out
from scorecard_kit.cli.samples import add_sample_arguments, split_options
from scorecard_kit.cli.scored_loans import read_scored_loans
from scorecard_kit.core.errors import ScorecardError
from scorecard_kit.core.option import fields_of
from scorecard_kit.core.scorecard import Scorecard
from scorecard_kit.data.draws import hold_outs
from scorecard_kit.options.about import AboutOptions
from scorecard_kit.options.tables import SplitOptions, model_fields
from scorecard_kit.options.validation import MeasuringOptions, ScoreOptions
from scorecard_kit.validation.score_column import ScoreColumn
from scorecard_kit.workflows.validate import validate

_MEASURING = model_fields("validation") | fields_of(MeasuringOptions)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.usage = "%(prog)s FILE --target COLUMN (--score COLUMN | --pd COLUMN | --card JSON) [options]"
    one_of = parser.add_argument_group("what to validate").add_mutually_exclusive_group(required=True)
    one_of.add_argument("--score", metavar="COLUMN", help="A column of scores or of rating grades.")
    one_of.add_argument("--pd", metavar="COLUMN", help="A column of PDs: the same as --score with --is-pd.")
    one_of.add_argument("--card", metavar="JSON", help="A saved scorecard, which scores the loans.")
    add_flags(parser.add_argument_group("what the column means"), fields_of(ScoreOptions))
    add_sample_arguments(parser)

    split = fields_of(SplitOptions)
    split["test"] = replace(split["test"], option=replace(split["test"].option, default=0))
    unsplit = "Without them the file is one sample, which for a saved card is the test sample."
    add_flags(parser.add_argument_group("hold-outs", unsplit), split)
    group = parser.add_argument_group("validation")
    add_flags(group, _MEASURING)
    add_policy(group)
    group = parser.add_argument_group("the output")
    add_workbook(group, "validation.xlsx")
    add_strict(group)
    add_flags(parser.add_argument_group("the workbook's text"), fields_of(AboutOptions))


def run(arguments: argparse.Namespace) -> int:
    inputs = [arguments.file, arguments.card, arguments.policy]
    check_out(arguments, "validation", inputs)
    score = chosen_score(arguments)
    split = split_options(arguments)
    split["test"] = getattr(arguments, "test", 0)
    first, test, out_of_time = hold_outs(read_scored_loans(arguments, score), **split)
    options = given(arguments, _MEASURING) | {"policy": arguments.policy}
    if isinstance(score, Scorecard) and test is None and out_of_time is None:
        result = validate(score, test=first, **options)
    else:
        result = validate(score, first, test, out_of_time, **options)
    about: dict[str, Any] = {"data_source": Path(arguments.file).name} | given(arguments, fields_of(AboutOptions))
    write_out(result, arguments, about)
    print(f"{result}\nWrote {arguments.out}")
    return FAILED if arguments.strict and result.failed else 0


def chosen_score(arguments: argparse.Namespace) -> Scorecard | ScoreColumn:
    meaning = given(arguments, fields_of(ScoreOptions))
    if arguments.card is not None:
        if meaning:
            raise ScorecardError(f"A saved card says what its score means. Leave out {next(iter(meaning))}=.")
        return Scorecard.load(arguments.card)
    if arguments.pd is not None:
        meaning["is_pd"] = True
    return ScoreColumn(arguments.pd or arguments.score, **meaning)
