"""The demo command."""

import argparse

from scorecard_kit.cli.develop import add_output_arguments, write_results
from scorecard_kit.cli.reports import check_out
from scorecard_kit.core.templates import shipped_template
from scorecard_kit.data.draws import hold_outs
from scorecard_kit.data.simulate import simulated_sample
from scorecard_kit.workflows.develop import develop

_PACK = "demo_pack.xlsx"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_output_arguments(parser, _PACK)


def run(arguments: argparse.Namespace) -> None:
    out = arguments.out or _PACK
    check_out(arguments, "pack", [], out)
    print("The demo's loans are simulated.")
    demo = shipped_template("demo")
    samples = hold_outs(simulated_sample(), **demo["split"])
    write_results(develop(*samples, **demo["develop"]), out, arguments, demo["pack"])
