"""The template command."""

import argparse
import json

from scorecard_kit.cli.outputs import add_overwrite, write_new
from scorecard_kit.core.templates import shipped_text
from scorecard_kit.options.labels import setting_labels
from scorecard_kit.report.template import SHIPPED


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "name", choices=[*SHIPPED, "policy"], help="The full pack, the committee paper, or the thresholds."
    )
    parser.add_argument("--out", metavar="TOML", help="The copy. (default: the same name, in this folder)")
    add_overwrite(parser)


def run(arguments: argparse.Namespace) -> None:
    text = shipped_text(arguments.name)
    if arguments.name == "pack":
        text += _settings_table()
    write_new(arguments.out or f"{arguments.name}.toml", text, arguments.overwrite)


def _settings_table() -> str:
    """The labels are declared with the options, so the shipped file lacks them. JSON's text is TOML's too."""
    lines = ["", "# The words for each setting and threshold on the Reproduction sheet.", "[settings]"]
    lines += [f"{json.dumps(name)} = {json.dumps(label)}" for name, label in setting_labels().items()]
    return "\n".join(lines) + "\n"
