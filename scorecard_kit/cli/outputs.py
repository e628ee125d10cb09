"""What every command checks about the files that it is to write."""

import argparse
from pathlib import Path
from typing import Any

from scorecard_kit.core.storage import atomic_write, check_replaceable
from scorecard_kit.workflows.outputs import check_run

_INPUTS = ("file", "saved_card", "bins", "policy")


def add_overwrite(group: Any) -> None:
    group.add_argument(
        "--overwrite", action="store_true", help="replace a file even if it is your own, edited, read-only or an input"
    )


def check_outputs(arguments: argparse.Namespace, kind: str) -> None:
    """Before the work, so that a slip does not cost a long run. `kind` is that of the workbook."""
    given = vars(arguments)
    # A shortlist is either names or one file.
    shortlists = [name for name in given.get("shortlist", ()) if Path(name).suffix]
    inputs = [*(given.get(name) for name in _INPUTS), *shortlists]
    check_run(inputs, arguments.out, kind, arguments.template, given.get("card"), overwrite=arguments.overwrite)


def check_new(path: str, overwrite: bool) -> None:
    """For a text file that its owner goes on to edit, and that is theirs from then on."""
    check_replaceable(path, lambda _: "it exists already, and may hold your changes", overwrite)


def write_new(path: str, text: str, overwrite: bool) -> None:
    check_new(path, overwrite)
    with atomic_write(path) as temporary:
        temporary.write_text(text, encoding="utf-8")
    print(f"Wrote {path}")
