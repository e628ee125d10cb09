"""The init and bins commands."""

import argparse
from typing import Any

from scorecard_kit.cli.outputs import add_overwrite, check_new, write_new
from scorecard_kit.cli.samples import FORMATS, add_reading_arguments, reading_options
from scorecard_kit.core.storage import check_not_input
from scorecard_kit.workflows.bin_edits import write_bins
from scorecard_kit.workflows.outputs import check_run
from scorecard_kit.workflows.project import Project
from scorecard_kit.workflows.starter import starter_settings


def add_commands(commands: Any) -> None:
    parser = commands.add_parser(
        "init",
        help="write a settings file from a loan file's columns",
        description="Write a commented settings file, with likely ids, dates and special codes as suggestions.",
    )
    parser.add_argument("file", metavar="FILE", help=f"the loans: {FORMATS}")
    parser.add_argument("--target", required=True, metavar="COLUMN", help="the outcome")
    for outcome in ("bad", "good"):
        parser.add_argument(f"--{outcome}", action="append", metavar="LABEL", help=f"the {outcome} label; may repeat")
    parser.add_argument("--out", default="model.toml", metavar="TOML", help="the settings file (default: model.toml)")
    add_reading_arguments(parser)
    add_overwrite(parser)
    parser.set_defaults(run=_init)

    parser = commands.add_parser(
        "bins",
        help="write a model's bins to a workbook, to edit them",
        description=(
            "Write the bins to a workbook. Name it as binning.edits in the settings, and develop applies your edits."
        ),
    )
    parser.add_argument("settings", metavar="TOML", help="the settings file")
    parser.add_argument("--out", default="bins.xlsx", metavar="XLSX", help="the workbook (default: bins.xlsx)")
    add_overwrite(parser)
    parser.set_defaults(run=_bins)


def _init(arguments: argparse.Namespace) -> None:
    check_not_input([arguments.file], arguments.out, overwrite=arguments.overwrite)
    check_new(arguments.out, arguments.overwrite)
    text = starter_settings(
        arguments.file, arguments.target, arguments.out, arguments.bad, arguments.good, **reading_options(arguments)
    )
    write_new(arguments.out, text, arguments.overwrite)
    print(f"Look over its suggestions, then run: scorecard-kit develop {arguments.out}")


def _bins(arguments: argparse.Namespace) -> None:
    project = Project.load(arguments.settings)
    check_run(project.inputs, arguments.out, "bins", overwrite=arguments.overwrite)
    binning = project.binning()
    write_bins(binning, project.samples[0], arguments.out, overwrite=arguments.overwrite)
    print(
        f"{binning}\nWrote {arguments.out}. To use your edits, name it as edits under [binning] in "
        f"{arguments.settings}."
    )
