"""The scorecard-kit command: arguments in, public calls out.

Each command is the module of its name, with `add_arguments(parser)` and `run(arguments)`. Only the one that is asked
for is imported, so that scoring loads no modelling library.
"""

import argparse
import importlib
import io
import os
import sys
import warnings
from collections.abc import Sequence
from typing import NoReturn

from scorecard_kit.core.collector import skip_imports_in_collections
from scorecard_kit.core.errors import ScorecardError, ScorecardWarning

BAD_INPUT, INTERRUPTED, CLOSED = 2, 130, 141
COMMANDS = {
    "init": "Write a settings file from a loan file's columns.",
    "bins": "Write a model's bins to a workbook, to edit them.",
    "edit": "Shape a model's bins by hand in the browser, and see the card change.",
    "develop": "Build a scorecard from a loan file or a settings file, and write its pack.",
    "demo": "Build a scorecard and its pack on simulated loans.",
    "screen": "Compare selection methods on a loan file.",
    "review": "Give each variable of a shortlist keep, review or drop.",
    "compare": "Set cards, scores and PDs side by side on the same loans.",
    "validate": "Validate a score, a PD, rating grades or a saved card on a loan file.",
    "strategy": "Find the profit at each cut-off of a score or a saved card, and the best cut-off.",
    "fairness": "Give each group's approval rate and impact ratio at a cut-off.",
    "replay": "Rebuild a pack's model and list each figure that differs.",
    "template": "Copy the wording and layout of a pack, or the thresholds, to change them.",
    "score": "Score a file of applicants.",
    "monitor": "Compare new applicants with a card's development sample.",
    "export": "Write a card as SQL, SAS and PMML, with self-checks and test applicants.",
}


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise ScorecardError(f"{message.rstrip('.')}. See '{self.prog} --help'.")


def main(arguments: Sequence[str] | None = None) -> int:
    """Run a command, and give its exit code. Without `arguments` it is the program, and takes the process's own."""
    if arguments is None:
        arguments = sys.argv[1:]
        skip_imports_in_collections()
    if isinstance(sys.stdout, io.TextIOWrapper):  # a console may lack the letters of a column's name
        sys.stdout.reconfigure(errors="backslashreplace")
    parser = _parser_of_commands()

    def _tell(level: str, message: object) -> None:
        from scorecard_kit.cli.flags import with_flags_named  # imports pandas

        line = " ".join(str(message).splitlines())
        print(f"scorecard-kit: {level}: {with_flags_named(line, parser)}", file=sys.stderr)

    try:
        with warnings.catch_warnings():
            warnings.simplefilter("always", ScorecardWarning)
            warnings.showwarning = lambda message, *_, **__: _tell("warning", message)
            name = parser.parse_args(arguments[:1]).command
            command = importlib.import_module(f"{__name__}.{name}")
            parser = _Parser(prog=f"scorecard-kit {name}", description=COMMANDS[name])
            command.add_arguments(parser)
            return command.run(parser.parse_args(arguments[1:])) or 0
    except ScorecardError as error:
        _tell("error", error)
        return BAD_INPUT
    except BrokenPipeError:  # the reader, such as head, has seen enough
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return CLOSED
    except KeyboardInterrupt:
        _tell("error", "Interrupted.")
        return INTERRUPTED


def _parser_of_commands() -> argparse.ArgumentParser:
    parser = _Parser(prog="scorecard-kit", description="Credit scorecards, from a loan file to an Excel pack.")
    commands = parser.add_subparsers(title="commands", dest="command", metavar="COMMAND", required=True)
    for name, summary in COMMANDS.items():
        commands.add_parser(name, help=summary)
    return parser
