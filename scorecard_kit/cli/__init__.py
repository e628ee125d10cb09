"""The scorecard-kit command: arguments in, public calls out."""

import argparse
import os
import sys
import warnings
from collections.abc import Sequence
from typing import NoReturn

from scorecard_kit.cli import develop, pack, review, screen
from scorecard_kit.core.errors import ScorecardError, ScorecardWarning

BAD_INPUT, INTERRUPTED, CLOSED = 2, 130, 141


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise ScorecardError(f"{message}. See '{self.prog} --help'.")


def main(arguments: Sequence[str] | None = None) -> int:
    parser = _Parser(prog="scorecard-kit", description="Credit scorecards, from a loan file to an Excel pack.")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for module in (develop, screen, review, pack):
        module.add_commands(commands)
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
    print(f"scorecard-kit: {level}: {' '.join(str(message).splitlines())}", file=sys.stderr)
