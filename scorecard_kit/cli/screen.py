"""The screen command."""

import argparse

from scorecard_kit.binning.fitting import fit_binning
from scorecard_kit.cli.flags import names
from scorecard_kit.cli.outputs import add_overwrite, add_template
from scorecard_kit.cli.reports import check_out, write_out
from scorecard_kit.cli.samples import add_sample_arguments, read_sample
from scorecard_kit.selection import METHODS
from scorecard_kit.workflows.screen import USUAL_METHODS, screen
from scorecard_kit.workflows.stages import read_stages


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.usage = "%(prog)s FILE --target COLUMN [options]"
    parser.epilog = f"The methods: {', '.join(METHODS)}."
    add_sample_arguments(parser)
    group = parser.add_argument_group("the methods")
    group.add_argument(
        "--methods",
        action="extend",
        nargs="+",
        default=[],
        metavar="A,B",
        help=f"The methods to run, or 'all'. (default: {', '.join(USUAL_METHODS)})",
    )
    group.add_argument("--raw", action="store_true", help="Run them on raw values instead of WoE.")
    group.add_argument("--no-cross-fit", dest="cross_fit", action="store_false", help="Run them on in-sample WoE.")
    group.add_argument("--seed", type=int, default=0, metavar="N", help="The seed of folds and forests. (default: 0)")
    group = parser.add_argument_group("the output")
    group.add_argument("--out", metavar="FILE", help="Also write a report with the detail: .xlsx or .docx.")
    add_template(group)
    add_overwrite(group)


def run(arguments: argparse.Namespace) -> None:
    check_out(arguments, "screening", [arguments.file])
    asked_for = names(",".join(arguments.methods))
    methods = read_stages(list(METHODS) if asked_for == ["all"] else asked_for or USUAL_METHODS)
    sample = read_sample(arguments)
    binning = None if arguments.raw else fit_binning(sample)
    result = screen(sample, binning, methods=methods, cross_fit=arguments.cross_fit, seed=arguments.seed)
    if arguments.out:
        write_out(result, arguments)
    print(result)
    if arguments.out:
        print(f"Wrote {arguments.out}")
