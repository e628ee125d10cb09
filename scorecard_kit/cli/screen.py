"""The screen command."""

import argparse
from typing import Any

from scorecard_kit.binning.fitting import fit_binning
from scorecard_kit.cli.outputs import add_overwrite, check_outputs
from scorecard_kit.cli.samples import add_list, add_sample_arguments, read_sample
from scorecard_kit.selection import METHODS
from scorecard_kit.workflows.screen import USUAL_METHODS, screen
from scorecard_kit.workflows.stages import read_stages


def add_commands(commands: Any) -> None:
    parser = commands.add_parser(
        "screen",
        help="compare selection methods on a loan file",
        description="Print which methods select which variables.",
        epilog=f"The methods: {', '.join(METHODS)}.",
    )
    add_sample_arguments(parser)
    group = parser.add_argument_group("the methods")
    add_list(group, "--methods", f"or 'all' (default: {', '.join(USUAL_METHODS)})", nargs="+")
    group.add_argument("--raw", action="store_true", help="on raw values instead of WoE")
    group.add_argument("--no-cross-fit", action="store_true", help="on in-sample WoE")
    group.add_argument("--seed", type=int, default=0, help="for folds and forests (default: 0)")
    group = parser.add_argument_group("the output")
    group.add_argument("--out", metavar="XLSX", help="also write a workbook, with a sheet of detail")
    group.add_argument("--template", metavar="TOML", help="your own layout and wording")
    add_overwrite(group)
    parser.set_defaults(run=_screen)


def _screen(arguments: argparse.Namespace) -> None:
    check_outputs(arguments, "screening")
    methods = read_stages(list(METHODS) if arguments.methods == ["all"] else arguments.methods or USUAL_METHODS)
    sample = read_sample(arguments)
    binning = None if arguments.raw else fit_binning(sample)
    result = screen(sample, binning, methods=methods, cross_fit=not arguments.no_cross_fit, seed=arguments.seed)
    if arguments.out:
        result.to_excel(arguments.out, template=arguments.template, overwrite=arguments.overwrite)
    print(result, *[f"Wrote {arguments.out}"] * bool(arguments.out), sep="\n")
