"""What every command checks about the files that it is to write."""

import argparse

from scorecard_kit.core.storage import check_not_input, check_workbook_path
from scorecard_kit.pack.template import load_template


def check_outputs(arguments: argparse.Namespace) -> None:
    """Before the work, so that a slip does not cost a long run."""
    given = vars(arguments)
    check_not_input(
        [given.get("file"), given.get("bins"), *given.get("shortlist", ())], given.get("out"), given.get("card")
    )
    load_template(given.get("template"))
    if given.get("out"):
        check_workbook_path(given["out"])
