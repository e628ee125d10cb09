"""The demo command."""

import argparse

from scorecard_kit.cli.develop import add_output_arguments, write_results
from scorecard_kit.data.draws import hold_outs
from scorecard_kit.data.simulate import simulated_sample
from scorecard_kit.workflows.develop import develop
from scorecard_kit.workflows.outputs import check_run

_PACK = "demo_pack.xlsx"
_ABOUT = {
    "name": "Personal loans demo (simulated data)",
    "version": "1",
    "purpose": "To show what the pack holds. The loans are simulated, so the card must not be used for lending.",
    "data_source": "Simulated by scorecard_kit.simulate_portfolio",
    "limitations": "The loans are simulated, and no declined applicants are among them.",
    "descriptions": {"utilisation": "Balances as a percentage of limits on revolving credit; -9 means no bureau file."},
    "rationales": {"utilisation": "Customers near their limits have no room for a shock."},
    "bad_definition": "Simulated: 90 days past due within 12 months is bad, and 30 to 89 days is indeterminate.",
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_output_arguments(parser, _PACK)


def run(arguments: argparse.Namespace) -> None:
    out = arguments.out or _PACK
    check_run([], out, "pack", arguments.template, arguments.card, overwrite=arguments.overwrite)
    print("The demo's loans are simulated.")
    samples = hold_outs(simulated_sample(), test=0.3, out_of_time="2024-07-01", seed=0)
    write_results(develop(*samples, segment="channel", existing_score="old_score"), out, arguments, _ABOUT)
