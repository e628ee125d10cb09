"""The bins command."""

import argparse

from scorecard_kit.cli.outputs import add_overwrite
from scorecard_kit.workflows.bin_edits import write_bins
from scorecard_kit.workflows.outputs import check_run
from scorecard_kit.workflows.project import Project


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "Name the workbook as binning.edits in the settings, and develop applies your edits."
    parser.add_argument("settings", metavar="TOML", help="The settings file.")
    parser.add_argument("--out", default="bins.xlsx", metavar="XLSX", help="The workbook. (default: bins.xlsx)")
    add_overwrite(parser)


def run(arguments: argparse.Namespace) -> None:
    project = Project.load(arguments.settings)
    check_run(project.inputs, arguments.out, "bins", overwrite=arguments.overwrite)
    binning = project.binning()
    write_bins(binning, project.samples.development, arguments.out, overwrite=arguments.overwrite)
    print(binning)
    print(f"Wrote {arguments.out}. To use your edits, name it as edits under [binning] in {arguments.settings}.")
