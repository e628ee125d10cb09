"""The flags for what a command writes, and the care that it takes of the user's own files."""

import argparse

from scorecard_kit.cli.flags import Flags
from scorecard_kit.core.storage import atomic_write, check_replaceable

FAILED = 1


def add_overwrite(flags: Flags) -> None:
    flags.add_argument(
        "--overwrite", action="store_true", help="Replace a file even if it is your own, edited, read-only or an input."
    )


def add_workbook(flags: Flags, default: str) -> None:
    flags.add_argument(
        "--out", default=default, metavar="FILE", help=f"The report: .xlsx or .docx. (default: {default})"
    )
    add_template(flags)
    add_overwrite(flags)


def add_template(flags: Flags) -> None:
    flags.add_argument("--template", metavar="TOML", help="Your own layout and wording.")
    add_styles(flags)


def add_styles(flags: Flags) -> None:
    flags.add_argument("--styles", metavar="DOCX", help="Your own Word document, for a .docx report's styles.")


def add_policy(flags: Flags) -> None:
    flags.add_argument("--policy", metavar="TOML", help="Your own thresholds for the findings.")


def add_oversampled(flags: Flags) -> None:
    flags.add_argument(
        "--oversampled",
        action=argparse.BooleanOptionalAction,
        help="Whether these loans have oversampled bads, as the card's development sample had.",
    )


def add_strict(flags: Flags) -> None:
    flags.add_argument("--strict", action="store_true", help=f"Exit with {FAILED} if a check fails, for a pipeline.")


def add_reasons(flags: Flags) -> None:
    flags.add_argument("--reasons", type=int, nargs="?", const=4, metavar="N", help="Add 4 reasons, or N.")
    flags.add_argument(
        "--cutoff", type=float, metavar="SCORE", help="Measure reasons against applicants at this score."
    )
    flags.add_argument("--prefix", default="", metavar="TEXT", help="Put this before the new columns' names.")


def check_new(path: str, overwrite: bool) -> None:
    """For a text file that its owner goes on to edit, and that is theirs from then on."""
    check_replaceable(path, lambda _: "it exists already, and may hold your changes", overwrite)


def write_new(path: str, text: str, overwrite: bool) -> None:
    check_new(path, overwrite)
    with atomic_write(path) as temporary:
        temporary.write_text(text, encoding="utf-8")
    print(f"Wrote {path}")
