"""The fairness command."""

import argparse

from scorecard_kit.cli.flags import add_flags, names
from scorecard_kit.cli.outputs import add_oversampled, add_policy, add_workbook
from scorecard_kit.cli.reports import check_out, write_out
from scorecard_kit.cli.samples import add_sample_arguments
from scorecard_kit.cli.scored_loans import read_scored_loans
from scorecard_kit.cli.validate import chosen_score
from scorecard_kit.core.option import fields_of
from scorecard_kit.options.validation import ScoreOptions
from scorecard_kit.workflows.fairness import fairness


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.usage = "%(prog)s FILE --target COLUMN (--score COLUMN | --pd COLUMN | --card JSON) --group COLUMN [options]"
    one_of = parser.add_argument_group("what decides").add_mutually_exclusive_group(required=True)
    one_of.add_argument("--score", metavar="COLUMN", help="A column of scores or of rating grades.")
    one_of.add_argument("--pd", metavar="COLUMN", help="A column of PDs: the same as --score with --is-pd.")
    one_of.add_argument("--card", metavar="JSON", help="A saved scorecard, which scores the loans.")
    add_flags(parser.add_argument_group("what the column means"), fields_of(ScoreOptions))
    add_sample_arguments(parser)
    flags = parser.add_argument_group("fairness")
    flags.add_argument(
        "--cutoff", type=_cutoff, metavar="SCORE", help="The last score or grade approved. By default the card's."
    )
    flags.add_argument(
        "--group",
        dest="groups",
        action="append",
        type=_group,
        metavar="COLUMN[:CUT,CUT]",
        help="A column of groups, with any cuts, as in AGE:25,62. By default those of --protected. May repeat.",
    )
    flags.add_argument(
        "--reference",
        action="append",
        type=_reference,
        metavar="COLUMN:GROUP",
        help="The group to compare with. By default the most approved. May repeat.",
    )
    flags.add_argument("--age", metavar="COLUMN", help="The age in years, if its name does not show it.")
    add_oversampled(flags)
    add_policy(flags)
    add_workbook(parser.add_argument_group("the output"), "fairness.xlsx")


def run(arguments: argparse.Namespace) -> None:
    inputs = [arguments.file, arguments.card, arguments.policy]
    check_out(arguments, "fairness", inputs)
    score = chosen_score(arguments)
    result = fairness(
        score,
        read_scored_loans(arguments, score),
        cutoff=arguments.cutoff,
        groups=dict(arguments.groups) if arguments.groups else None,
        reference=dict(arguments.reference or ()),
        age=arguments.age,
        oversampled=arguments.oversampled,
        policy=arguments.policy,
    )
    write_out(result, arguments)
    print(f"{result}\nWrote {arguments.out}")


def _cutoff(text: str) -> float | str:
    try:
        return int(text) if text.isdecimal() else float(text)
    except ValueError:
        return text  # a grade


def _group(text: str) -> tuple[str, list[float] | None]:
    column, _, cuts = text.partition(":")
    try:
        return column.strip(), [float(cut) for cut in names(cuts)] or None
    except ValueError:
        raise argparse.ArgumentTypeError(f"{text!r} is not valid. Write SEX, or AGE:25,62") from None


def _reference(text: str) -> tuple[str, str]:
    column, _, group = (part.strip() for part in text.partition(":"))
    if not group:
        raise argparse.ArgumentTypeError(f"{text!r} is not valid. Write COLUMN:GROUP")
    return column, group
