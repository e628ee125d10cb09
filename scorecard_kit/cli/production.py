"""The score, export and monitor commands, which need only a saved card."""

import argparse
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa

from scorecard_kit import export
from scorecard_kit.cli.outputs import add_overwrite, check_outputs
from scorecard_kit.cli.samples import FORMATS, add_list, add_reading_arguments, reading_options
from scorecard_kit.core.errors import ScorecardError
from scorecard_kit.core.scorecard import Scorecard
from scorecard_kit.core.storage import atomic_write, check_not_input
from scorecard_kit.core.values import level_text
from scorecard_kit.monitoring.monitor import monitor
from scorecard_kit.validation.validate import PERIODS
from scorecard_kit.workflow.batch_scoring import score_file, write_tables
from scorecard_kit.workflow.own_files import check_exported_file

FAILED = 1
_ROLES = {
    "target": "the outcome, where it is known",
    "date": "the date of each row",
    "weight": "sampling weights",
    "id": "the customer",
}


def _command(commands: Any, name: str, summary: str, run: Any, reads_rows: bool = True) -> Any:
    parser = commands.add_parser(name, help=summary, description=f"{summary[0].upper()}{summary[1:]}.")
    parser.add_argument("saved_card", metavar="CARD", help="the saved scorecard")
    if reads_rows:
        parser.add_argument("file", metavar="FILE", help=f"the applicants: {FORMATS}")
        add_reading_arguments(parser, text=False)
    add_overwrite(parser)
    parser.set_defaults(run=run)
    return parser


def add_commands(commands: Any) -> None:
    parser = _command(commands, "score", "score a file of applicants", _score)
    parser.add_argument(
        "--out", default="scored.csv", metavar="FILE", help="CSV, Parquet or xlsx (default: scored.csv)"
    )
    add_list(parser, "--keep", "the columns to copy (default: all)")
    parser.add_argument("--points", action="store_true", help="add each variable's points")
    parser.add_argument("--reasons", type=int, nargs="?", const=4, default=0, metavar="N", help="add 4 reasons, or N")
    parser.add_argument(
        "--cutoff", type=float, metavar="SCORE", help="measure reasons against applicants at this score"
    )
    parser.add_argument("--prefix", default="", metavar="TEXT", help="for the new columns' names")

    parser = _command(
        commands, "export", "write a card as SQL and PMML, with test applicants", _export, reads_rows=False
    )
    parser.add_argument("--out", default="export", metavar="FOLDER", help="for the files (default: export)")
    parser.add_argument("--table", default="applications", help="that the SQL reads (default: applications)")
    add_list(parser, "--dialect", f"of {', '.join(export.DIALECTS)} (default: all)")

    parser = _command(commands, "monitor", "compare new applicants with a card's development sample", _monitor)
    for role, meaning in _ROLES.items():
        parser.add_argument(f"--{role}", metavar="COLUMN", help=meaning)
    for outcome in ("bad", "good"):
        parser.add_argument(f"--{outcome}", action="append", metavar="LABEL", help=f"the {outcome} label; may repeat")
    parser.add_argument("--date-format", metavar="FORMAT", help="the dates' spelling, where that is ambiguous")
    parser.add_argument("--period", choices=list(PERIODS), help="default: the finest that gives about 20 or fewer")
    parser.add_argument(
        "--out", default="monitoring.xlsx", metavar="XLSX", help="the workbook (default: monitoring.xlsx)"
    )
    parser.add_argument("--policy", metavar="TOML", help="your own thresholds")
    parser.add_argument("--template", metavar="TOML", help="your own layout and wording")
    parser.add_argument("--name", metavar="TEXT", help="the model's name, for the workbook")
    parser.add_argument("--strict", action="store_true", help=f"exit with {FAILED} if a check fails, for a pipeline")


def _score(arguments: argparse.Namespace) -> None:
    check_not_input([arguments.saved_card], arguments.out, overwrite=arguments.overwrite)
    options = {name: getattr(arguments, name) for name in ("points", "reasons", "cutoff", "prefix", "overwrite")}
    options |= reading_options(arguments)
    report = score_file(
        Scorecard.load(arguments.saved_card), arguments.file, arguments.out, keep=arguments.keep or None, **options
    )
    print(f"{report}\nWrote {arguments.out}")


def _export(arguments: argparse.Namespace) -> None:
    card, folder, stem = (
        Scorecard.load(arguments.saved_card),
        Path(arguments.out).expanduser(),
        Path(arguments.saved_card).stem,
    )
    texts = {
        folder / f"{stem}.{dialect}.sql": f"{export.sql(card, arguments.table, dialect)};\n"
        for dialect in arguments.dialect or export.DIALECTS
    }
    texts[folder / f"{stem}.pmml"] = export.pmml(card, name=stem)
    rows = export.applicants(card)
    rows = rows.assign(
        **{name: [level_text(value) or None for value in rows[name]] for name in rows if rows[name].dtype == object}
    )
    try:
        folder.mkdir(exist_ok=True)
    except OSError as error:
        raise ScorecardError(
            f"Cannot make the folder {arguments.out!r}: {error.strerror}. Choose another with --out."
        ) from error
    tables = [folder / f"{stem}.applicants.{ending}" for ending in ("csv", "parquet")]
    check_not_input([arguments.saved_card], *texts, *tables, overwrite=arguments.overwrite)
    for path in [*texts, *tables]:  # all before any, so that a refusal leaves no mixture of two cards
        check_exported_file(path, arguments.overwrite)
    for path, text in texts.items():
        with atomic_write(path) as temporary:
            temporary.write_text(text, encoding="utf-8")
    for path in tables:
        write_tables([pa.Table.from_pandas(rows, preserve_index=False)], path)
    print("\n".join(f"Wrote {path}" for path in [*texts, *tables]))


def _monitor(arguments: argparse.Namespace) -> int:
    from scorecard_kit.data.files.for_card import chunks_for

    check_outputs(arguments, "monitoring")
    card = Scorecard.load(arguments.saved_card)
    roles = {role: getattr(arguments, role) for role in (*_ROLES, "bad", "good", "date_format")}
    kinds = {roles[role]: "numeric" if role == "weight" else "categorical" for role in _ROLES if roles[role]}
    kinds |= {name: part.bins.kind for name, part in card.characteristics.items()}
    frame = pd.concat(
        [frame for _, frame in chunks_for(kinds, arguments.file, **reading_options(arguments))], ignore_index=True
    )
    result = monitor(card, frame, period=arguments.period, policy=arguments.policy, **roles)
    result.to_excel(arguments.out, template=arguments.template, overwrite=arguments.overwrite, name=arguments.name)
    print(f"{result}\nWrote {arguments.out}")
    return FAILED if arguments.strict and result.failed else 0
