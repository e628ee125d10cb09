"""The develop and demo commands."""

import argparse
from functools import partial
from pathlib import Path
from typing import Any

from scorecard_kit.binning.coarse_classes import SOLVERS
from scorecard_kit.cli.outputs import add_overwrite, check_outputs
from scorecard_kit.cli.samples import (
    add_list,
    add_sample_arguments,
    add_split_arguments,
    read_sample,
)
from scorecard_kit.core.errors import ScorecardError
from scorecard_kit.core.storage import FilePath
from scorecard_kit.data.draws import hold_outs
from scorecard_kit.data.simulate import simulated_sample
from scorecard_kit.model.fitting import FITS
from scorecard_kit.selection.stepwise_search import CRITERIA
from scorecard_kit.workflows.develop import develop
from scorecard_kit.workflows.development import Development
from scorecard_kit.workflows.project import Project
from scorecard_kit.workflows.settings import Settings

_MODEL_OPTIONS: dict[str, dict[str, Any]] = {
    "max_bins": {"type": int, "help": "the most bins for a variable, besides missing and special (default: 10)"},
    "min_bin_share": {"type": float, "help": "the least share of the sample in a bin (default: about 0.015)"},
    "solver": {"choices": SOLVERS, "help": "for the cuts"},
    "criterion": {"choices": CRITERIA, "help": "for stepwise"},
    "p_enter": {"type": float, "help": "the p-value to enter (default: 0.05, or less for many candidates)"},
    "p_stay": {"type": float, "help": "the p-value to stay (default: the same)"},
    "max_variables": {"type": int, "help": "the most variables in the card"},
    "fit": {"choices": FITS, "help": "one coefficient for each variable's WoE, or points for each bin"},
    "base_score": {"type": float, "help": "the score at the base odds"},
    "base_odds": {"type": float, "help": "goods to one bad"},
    "pdo": {"type": float, "help": "the points that double the odds"},
}
_TEXTS = ("name", "version", "purpose", "owner", "bad_definition")


def add_commands(commands: Any) -> None:
    summary = "build a scorecard from a loan file and write its pack"
    parser = commands.add_parser("develop", help=summary, description=f"{summary.capitalize()}.")
    add_sample_arguments(parser, or_settings=True)
    add_split_arguments(parser)
    model = parser.add_argument_group("the model")
    add_list(model, "--force-in", "variables that must be in the card")
    add_list(model, "--chain", "selection methods to run in turn, in place of the usual screens and stepwise runs")
    for name, options in _MODEL_OPTIONS.items():
        default = getattr(Settings(), name, None)
        described = options["help"] + ("" if default is None else f" (default: {default})")
        model.add_argument(
            f"--{name.replace('_', '-')}",
            **options | {"help": described, "metavar": None if "choices" in options else "N"},
        )
    model.add_argument("--no-cross-fit", action="store_true", help="select on in-sample WoE, as SAS does")
    model.add_argument("--no-shrink", action="store_true", help="do not shrink the log-odds for new applicants")
    checks = parser.add_argument_group("validation")
    checks.add_argument("--segment", metavar="COLUMN", help="also validate each of its values")
    checks.add_argument("--existing-score", metavar="COLUMN", help="the score in use, to compare with")
    checks.add_argument("--existing-higher-is-riskier", action="store_true", help="as when it is a PD")
    output = _add_output_arguments(parser, "pack.xlsx")
    output.add_argument("--policy", metavar="TOML", help="your own thresholds for the findings")
    for name in _TEXTS:
        output.add_argument(
            f"--{name.replace('_', '-')}", metavar="TEXT", help=f"the model's {name.replace('_', ' ')}, for the pack"
        )
    parser.set_defaults(run=partial(_develop, parser))

    summary = "do the same on a simulated portfolio"
    parser = commands.add_parser("demo", help=summary, description="Build a scorecard and its pack on simulated loans.")
    _add_output_arguments(parser, "demo_pack.xlsx")
    parser.set_defaults(run=_demo)


def _add_output_arguments(parser: argparse.ArgumentParser, default: str) -> Any:
    group = parser.add_argument_group("the output")
    group.add_argument("--out", metavar="XLSX", help=f"the pack (default: {default})")
    group.add_argument("--card", metavar="JSON", help="also save the scorecard")
    group.add_argument(
        "--template", metavar="TOML", help="your own layout and wording, or 'committee' for the short summary"
    )
    add_overwrite(group)
    return group


def _run_settings(parser: argparse.ArgumentParser, arguments: argparse.Namespace) -> None:
    for name, value in vars(arguments).items():
        if name not in ("file", "out", "card", "template", "overwrite", "run") and value != parser.get_default(name):
            raise ScorecardError(
                f"--{name.replace('_', '-')} cannot be given beside a settings file. Put it in {arguments.file!r}."
            )
    project = Project.load(arguments.file)
    result = project.run(arguments.out, arguments.card, arguments.template, overwrite=arguments.overwrite)
    _report(result, *project.outputs(arguments.out, arguments.card))


def _develop(parser: argparse.ArgumentParser, arguments: argparse.Namespace) -> None:
    if arguments.file.lower().endswith(".toml"):
        return _run_settings(parser, arguments)
    arguments.out = arguments.out or "pack.xlsx"
    check_outputs(arguments, "pack")
    options = {name: value for name in _MODEL_OPTIONS if (value := getattr(arguments, name)) is not None}
    options |= {"force_in": arguments.force_in, "seed": arguments.seed, "cross_fit": not arguments.no_cross_fit}
    options |= {"segment": arguments.segment, "existing_score": arguments.existing_score}
    options["shrink"] = not arguments.no_shrink
    options["existing_higher_is_safer"] = not arguments.existing_higher_is_riskier
    samples = hold_outs(read_sample(arguments), arguments.test, arguments.out_of_time, arguments.seed)
    result = develop(*samples, policy=arguments.policy, chain=arguments.chain or None, **options)
    _finish(
        result,
        arguments,
        {name: getattr(arguments, name) for name in _TEXTS} | {"data_source": Path(arguments.file).name},
    )


def _demo(arguments: argparse.Namespace) -> None:
    arguments.out = arguments.out or "demo_pack.xlsx"
    check_outputs(arguments, "pack")
    print("The demo's loans are simulated.")
    about = {
        "name": "Personal loans demo (simulated data)",
        "version": "1",
        "purpose": "To show what the pack holds. The loans are simulated, so the card must not be used for lending.",
        "data_source": "Simulated by scorecard_kit.simulate_portfolio",
        "limitations": "The loans are simulated, and no declined applicants are among them.",
        "descriptions": {
            "utilisation": "Balances as a percentage of limits on revolving credit; -9 means no bureau file."
        },
        "rationales": {"utilisation": "Customers near their limits have no room for a shock."},
        "bad_definition": "Simulated: 90 days past due within 12 months is bad, and 30 to 89 days is indeterminate.",
    }
    _finish(
        develop(*hold_outs(simulated_sample(), 0.3, "2024-07-01", 0), segment="channel", existing_score="old_score"),
        arguments,
        about,
    )


def _finish(result: Development, arguments: argparse.Namespace, about: dict[str, Any]) -> None:
    result.to_excel(arguments.out, template=arguments.template, overwrite=arguments.overwrite, **about)
    if arguments.card:
        result.scorecard.save(arguments.card, overwrite=arguments.overwrite)
    _report(result, arguments.out, arguments.card)


def _report(result: Development, *written: FilePath | None) -> None:
    print(result)
    print(f"Wrote {' and '.join(str(path) for path in written if path)}")
