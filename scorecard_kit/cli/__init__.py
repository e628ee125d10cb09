"""The scorecard-kit command: arguments in, public calls out."""

import argparse
import io
import os
import re
import sys
import warnings
from collections.abc import Sequence
from typing import NoReturn

from scorecard_kit.cli import develop, exports, pack, production, project, review, screen
from scorecard_kit.core.errors import ScorecardError, ScorecardWarning

BAD_INPUT, INTERRUPTED, CLOSED = 2, 130, 141
# The settings that a message may ask for by their Python names.
_FLAGS = (
    "bad|good|sheet|encoding|separator|decimal|header_row|text|skip_rows|keep_rows|date|date_format|special_codes"
    "|categorical|numeric|case_sensitive|ignore|force_in|weight|keep|prefix|columns|overwrite"
)


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise ScorecardError(f"{message}. See '{self.prog} --help'.")


def main(arguments: Sequence[str] | None = None) -> int:
    parser = _Parser(prog="scorecard-kit", description="Credit scorecards, from a loan file to an Excel pack.")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for module in (project, develop, screen, review, pack, production, exports):
        module.add_commands(commands)
    if isinstance(sys.stdout, io.TextIOWrapper):  # a console may lack the letters of a column's name
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("always", ScorecardWarning)
            warnings.showwarning = lambda message, *_, **__: _say("warning", message)
            parsed = parser.parse_args(arguments)
            return parsed.run(parsed) or 0
    except ScorecardError as error:
        _say("error", error)
        return BAD_INPUT
    except BrokenPipeError:  # the reader, such as head, has seen enough
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return CLOSED
    except KeyboardInterrupt:
        _say("error", "Interrupted.")
        return INTERRUPTED


def _say(level: str, message: object) -> None:
    print(f"scorecard-kit: {level}: {_as_flags(' '.join(str(message).splitlines()))}", file=sys.stderr)


def _as_flags(message: str) -> str:
    """Point out the flag for each setting that a message asks for by its Python name."""
    asked = dict.fromkeys(re.findall(rf"\b({_FLAGS})=", message))
    flags = ", ".join(f"--{name.replace('_', '-')}" for name in asked)
    return f"{message} (On the command line: {flags}.)" if flags else message
