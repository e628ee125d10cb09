"""Checking and writing a command's report, as a workbook or in Word."""

import argparse
from collections.abc import Iterable, Mapping
from typing import Any

from scorecard_kit.core.errors import ScorecardError
from scorecard_kit.core.storage import FilePath
from scorecard_kit.workflows.outputs import Reported, check_run, is_word, write_report


def check_styles_are_used(arguments: argparse.Namespace, *outputs: FilePath | None) -> None:
    if arguments.styles and not any(map(is_word, outputs)):
        raise ScorecardError("--styles is for a Word document. Give --out a name that ends in .docx, or leave it out.")


def check_out(arguments: argparse.Namespace, kind: str, inputs: Iterable[FilePath | None], default: str = "") -> None:
    """Only the commands that develop a card have --card as an output, and --word."""
    out = arguments.out or default or None
    card, word = (arguments.card, arguments.word) if kind == "pack" else (None, None)
    check_run(
        inputs, out, kind, arguments.template, card, overwrite=arguments.overwrite, word=word, styles=arguments.styles
    )
    check_styles_are_used(arguments, out, word)


def write_out(
    result: Reported, arguments: argparse.Namespace, about: Mapping[str, Any] | None = None, default: str = ""
) -> None:
    out, word, styles = arguments.out or default, getattr(arguments, "word", None), arguments.styles
    write_report(result, out, arguments.template, about or {}, overwrite=arguments.overwrite, word=word, styles=styles)
