"""The strategy command."""

import argparse

from scorecard_kit.cli.flags import add_flags, given, number_or_name
from scorecard_kit.cli.outputs import add_oversampled, add_workbook
from scorecard_kit.cli.reports import check_out, write_out
from scorecard_kit.cli.samples import add_sample_arguments
from scorecard_kit.cli.scored_loans import read_scored_loans
from scorecard_kit.cli.validate import chosen_score
from scorecard_kit.core.option import fields_of
from scorecard_kit.options.about import AboutOptions
from scorecard_kit.options.tables import model_fields
from scorecard_kit.options.validation import ScoreOptions
from scorecard_kit.workflows.strategy import strategy

_TERMS = model_fields("strategy")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.usage = "%(prog)s FILE --target COLUMN (--score|--pd COLUMN | --card JSON) --margin M --lgd L [options]"
    one_of = parser.add_argument_group("the score").add_mutually_exclusive_group(required=True)
    one_of.add_argument("--score", metavar="COLUMN", help="A column of scores or of rating grades.")
    one_of.add_argument("--pd", metavar="COLUMN", help="A column of PDs: the same as --score with --is-pd.")
    one_of.add_argument("--card", metavar="JSON", help="A saved scorecard, which scores the loans.")
    add_flags(parser.add_argument_group("what the column means"), fields_of(ScoreOptions))
    add_sample_arguments(parser)

    group = parser.add_argument_group("strategy")
    add_flags(group, _TERMS, "margin", "lgd", required=True)
    add_flags(group, _TERMS, "exposure", "max_bad_rate", "min_approval_rate")
    group.add_argument("--cutoff", help="A cut-off to set beside the best. By default the card's.")
    group.add_argument("--default-rate", type=float, metavar="SHARE", help="Reweight the outcomes to this bad rate.")
    add_oversampled(group)
    group.add_argument("--seed", type=int, default=0, metavar="N", help="The seed of the bootstrap. (default: 0)")
    group = parser.add_argument_group("the output")
    add_workbook(group, "strategy.xlsx")
    add_flags(group, fields_of(AboutOptions), "name")


def run(arguments: argparse.Namespace) -> None:
    inputs = [arguments.file, arguments.card]
    check_out(arguments, "strategy", inputs)
    score, cutoff = chosen_score(arguments), arguments.cutoff
    lists_grades = "order" in arguments or "pds" in arguments  # of which 1.10 is not 1.1
    if cutoff is not None and not lists_grades:
        cutoff = number_or_name(cutoff)
    result = strategy(
        score,
        read_scored_loans(arguments, score),
        **given(arguments, _TERMS),
        cutoff=cutoff,
        default_rate=arguments.default_rate,
        oversampled=arguments.oversampled,
        seed=arguments.seed,
    )
    about = given(arguments, fields_of(AboutOptions))
    write_out(result, arguments, about)
    print(f"{result}\nWrote {arguments.out}")
