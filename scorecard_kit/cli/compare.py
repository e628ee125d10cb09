"""The compare command."""

import argparse
from dataclasses import replace
from pathlib import Path
from typing import Any

from scorecard_kit.cli.flags import add_flags, names
from scorecard_kit.cli.outputs import add_oversampled, add_workbook
from scorecard_kit.cli.reports import check_out, write_out
from scorecard_kit.cli.samples import add_sample_arguments, split_options
from scorecard_kit.cli.scored_loans import read_scored_loans
from scorecard_kit.core.errors import ScorecardError
from scorecard_kit.core.option import fields_of
from scorecard_kit.core.scorecard import Scorecard
from scorecard_kit.data.draws import hold_outs
from scorecard_kit.options.tables import SplitOptions
from scorecard_kit.validation.score_column import ScoreColumn
from scorecard_kit.workflows.compare import APPROVAL_RATES, compare_scores


class _AddScore(argparse.Action):
    """The scores keep the order in which they were given, whatever their flags."""

    def __call__(self, parser: Any, namespace: argparse.Namespace, values: Any, flag: str | None = None) -> None:
        namespace.scores = [*namespace.scores, (self.const, values)]


def _rates(text: str) -> list[float]:
    try:
        return [float(rate) for rate in names(text)]
    except ValueError:
        raise argparse.ArgumentTypeError(f"{text!r} is not a list of shares, such as 0.7,0.8") from None


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.usage = "%(prog)s FILE --target COLUMN (--card JSON | --score COLUMN | --pd COLUMN) ... [options]"
    group = parser.add_argument_group("what to compare", "Two or more, each named after its file or its column.")
    for kind, metavar, text in (
        ("card", "JSON", "A saved scorecard."),
        ("score", "COLUMN", "A column of rating grades, or of scores on which higher is safer."),
        ("risk-score", "COLUMN", "A column of scores on which higher is riskier."),
        ("pd", "COLUMN", "A column of PDs."),
    ):
        group.add_argument(
            f"--{kind}", dest="scores", action=_AddScore, const=kind, default=[], metavar=metavar, help=text
        )
    group.add_argument("--against", metavar="NAME", help="What the others are tested against. (default: the first)")
    group.add_argument(
        "--approval-rates", type=_rates, default=APPROVAL_RATES, metavar="A,B", help="Where to count the swap sets."
    )
    add_sample_arguments(parser)
    add_oversampled(parser)
    split = fields_of(SplitOptions)
    split["test"] = replace(split["test"], option=replace(split["test"].option, default=0))
    unsplit = "Without them the whole file is compared. With them, the out-of-time sample is, or else the test sample."
    add_flags(parser.add_argument_group("hold-outs", unsplit), split)
    add_workbook(parser.add_argument_group("the output"), "comparison.xlsx")


def run(arguments: argparse.Namespace) -> None:
    cards = [given for kind, given in arguments.scores if kind == "card"]
    check_out(arguments, "comparison", [arguments.file, *cards])
    scores = _scores(arguments.scores)
    arguments.score = [score.name for score in scores.values() if isinstance(score, ScoreColumn)]
    split = split_options(arguments)
    split["test"] = getattr(arguments, "test", 0)
    whole, test, out_of_time = hold_outs(read_scored_loans(arguments, *scores.values()), **split)
    result = compare_scores(
        scores,
        out_of_time or test or whole,
        against=arguments.against,
        approval_rates=arguments.approval_rates,
        oversampled=arguments.oversampled,
    )
    write_out(result, arguments)
    print(f"{result}\nWrote {arguments.out}")


def _scores(flags: list[tuple[str, str]]) -> dict[str, Scorecard | ScoreColumn]:
    if len(flags) < 2:
        raise ScorecardError("Give two or more scores, each with --card, --score, --risk-score or --pd.")
    short_names = [Path(given).stem if kind == "card" else given for kind, given in flags]
    scores: dict[str, Scorecard | ScoreColumn] = {}
    for (kind, given), short_name in zip(flags, short_names, strict=True):
        name = short_name if short_names.count(short_name) == 1 else given
        if name in scores:
            raise ScorecardError(f"{given!r} is given twice. Give each score once.")
        if kind == "card":
            scores[name] = Scorecard.load(given)
        else:
            higher_is_safer = False if kind == "risk-score" else None
            scores[name] = ScoreColumn(given, is_pd=kind == "pd", higher_is_safer=higher_is_safer)
    return scores
