"""The develop command, on a loan file or on a settings file."""

import argparse
from pathlib import Path
from typing import Any

from scorecard_kit.cli.flags import Flags, add_flags, given
from scorecard_kit.cli.outputs import add_overwrite, add_policy, add_styles
from scorecard_kit.cli.reports import check_out, check_styles_are_used, write_out
from scorecard_kit.cli.samples import (
    add_sample_arguments,
    add_split_arguments,
    read_samples,
    special_codes,
    split_options,
)
from scorecard_kit.core.option import fields_of
from scorecard_kit.core.storage import FilePath
from scorecard_kit.data.roles import Roles
from scorecard_kit.io.options import ReadingOptions
from scorecard_kit.options.about import AboutOptions
from scorecard_kit.options.develop import DevelopOptions
from scorecard_kit.options.tables import MODEL_TABLES, SplitOptions, model_fields
from scorecard_kit.workflows.develop import develop
from scorecard_kit.workflows.development import Development
from scorecard_kit.workflows.project import Project
from scorecard_kit.workflows.settings import Settings


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.usage = "%(prog)s FILE --target COLUMN [options]\n       %(prog)s SETTINGS.toml [options]"
    without_flags = [name for name, field in fields_of(DevelopOptions, AboutOptions).items() if not field.option.flag]
    parser.epilog = (
        "Beside a settings file, a flag replaces the whole value of its key, and a path in a flag is from the working "
        f"folder. Only a settings file can give: {', '.join(name for name in without_flags if name != 'seed')}."
    )
    add_sample_arguments(parser, or_settings=True)
    add_split_arguments(parser)
    groups = {table: parser.add_argument_group(table) for table in MODEL_TABLES}
    for table, group in groups.items():
        add_flags(group, model_fields(table))
    add_policy(groups["validation"])
    add_output_arguments(parser.add_argument_group("the output"), "pack.xlsx, or the settings file's")
    add_flags(parser.add_argument_group("the pack's text"), fields_of(AboutOptions))


def add_output_arguments(flags: Flags, default: str) -> None:
    flags.add_argument("--out", metavar="FILE", help=f"The pack: .xlsx or .docx. (default: {default})")
    flags.add_argument("--word", metavar="DOCX", help="Also write the pack in Word.")
    flags.add_argument("--card", metavar="JSON", help="Also save the scorecard.")
    flags.add_argument(
        "--template", metavar="TOML", help="Your own layout and wording, or 'committee' for the committee paper."
    )
    add_styles(flags)
    add_overwrite(flags)


def run(arguments: argparse.Namespace) -> None:
    if arguments.file.lower().endswith(".toml"):
        _run_settings_file(arguments)
    else:
        _run_loan_file(arguments)


def _run_loan_file(arguments: argparse.Namespace) -> None:
    out = arguments.out or "pack.xlsx"
    inputs = [arguments.file, arguments.policy]
    check_out(arguments, "pack", inputs, out)
    options = given(arguments, fields_of(DevelopOptions)) | {"seed": split_options(arguments)["seed"]}
    Settings.from_options(options)  # so that a slip does not cost the reading of a large file
    result = develop(*read_samples(arguments), policy=arguments.policy, **options)
    about = {"data_source": Path(arguments.file).name} | given(arguments, fields_of(AboutOptions))
    write_results(result, out, arguments, about)


def _run_settings_file(arguments: argparse.Namespace) -> None:
    project = Project.load(arguments.file).changed(**_tables_of_flags(arguments))
    if "special_codes" in arguments:
        codes = special_codes(arguments.special_codes, project.opened().columns)
        project = project.changed(sample={"special_codes": codes})
    out, card = project.outputs(arguments.out, arguments.card)
    word = arguments.word or project.file("pack", "word")
    check_styles_are_used(arguments, out, word)
    result = project.run(
        out, card, arguments.template, overwrite=arguments.overwrite, word=word, styles=arguments.styles
    )
    _report(result, out, word, card)


def _tables_of_flags(arguments: argparse.Namespace) -> dict[str, dict[str, Any]]:
    """The flags that were given, as the keys of a settings file."""
    tables = {table: given(arguments, model_fields(table)) for table in MODEL_TABLES}
    tables["data"] = given(arguments, fields_of(ReadingOptions))
    tables["sample"] = given(arguments, fields_of(Roles))
    tables["split"] = given(arguments, fields_of(SplitOptions))
    tables["pack"] = given(arguments, fields_of(AboutOptions))
    if "stream" in arguments:
        tables["data"]["stream"] = arguments.stream
    if "seed" in arguments:
        tables["selection"]["seed"] = arguments.seed
    if arguments.policy:
        tables["validation"]["policy"] = str(Path(arguments.policy).expanduser().absolute())
    return tables


def write_results(result: Development, out: str, arguments: argparse.Namespace, about: dict[str, Any]) -> None:
    write_out(result, arguments, about, out)
    if arguments.card:
        result.scorecard.save(arguments.card, overwrite=arguments.overwrite)
    _report(result, out, arguments.word, arguments.card)


def _report(result: Development, *written: FilePath | None) -> None:
    print(result)
    print(f"Wrote {' and '.join(str(path) for path in written if path)}")
