import argparse
import importlib
import subprocess
import sys

import pytest

from scorecard_kit.cli import COMMANDS, main
from scorecard_kit.cli.flags import given, with_flags_named
from scorecard_kit.core.option import fields_of
from scorecard_kit.data.roles import Roles
from scorecard_kit.io.options import ReadingOptions
from scorecard_kit.options.develop import DevelopOptions


def parser_of(command):
    parser = argparse.ArgumentParser()
    importlib.import_module(f"scorecard_kit.cli.{command}").add_arguments(parser)
    return parser


@pytest.mark.parametrize("command", COMMANDS)
def test_each_command_has_help(command, capsys):
    with pytest.raises(SystemExit, match="0"):
        main([command, "--help"])
    assert capsys.readouterr().out.startswith(f"usage: scorecard-kit {command}")


@pytest.mark.parametrize(
    ("flags", "options"),
    [
        ("", {}),
        ("--force-in a,b --force-in c", {"force_in": ["a", "b", "c"]}),
        ("--bad Late,90 --bad Lost", {"bad": ["Late,90", "Lost"]}),
        ("--skip-rows -1 --skip-rows [2,3] --keep-rows all", {"skip_rows": [-1, 2, 3], "keep_rows": "all"}),
        ("--no-cross-fit --shrink", {"cross_fit": False, "shrink": True}),
        ("--existing-higher-is-riskier", {"existing_higher_is_safer": False}),
        ("--expected age:descending --fit bins", {"expected": {"age": "descending"}, "fit": "bins"}),
        ("--decimal , --decimals 1", {"decimal": ",", "decimals": 1}),
    ],
)
def test_only_the_flags_that_were_given_become_options(flags, options):
    arguments = parser_of("develop").parse_args(["loans.csv", *flags.split()])
    assert given(arguments, fields_of(DevelopOptions, Roles, ReadingOptions)) == options


def test_every_option_of_develop_has_a_flag_unless_it_is_a_nested_table():
    text = parser_of("develop").format_help()
    without = [name for name in fields_of(DevelopOptions) if f"  --{name.replace('_', '-')}" not in text]
    assert without == ["constraints", "overrides", "reasons", "groups"]


@pytest.mark.parametrize(
    ("command", "message", "ending"),
    [
        ("develop", "Use ignore= or skip_rows=[2].", " (On the command line: --ignore, --skip-rows.)"),
        ("score", "Use ignore= or skip_rows=[2].", " (On the command line: --skip-rows.)"),
        ("replay", "Use ignore= or skip_rows=[2].", ""),
        ("validate", "Pass higher_is_safer=False.", " (On the command line: --higher-is-riskier.)"),
        ("develop", "Add --text=a.", ""),
    ],
)
def test_a_message_offers_only_flags_that_the_command_has(command, message, ending):
    assert with_flags_named(message, parser_of(command)) == message + ending


def test_the_score_command_loads_no_modelling_library(stored_result, stored_sample, tmp_path):
    stored_result.scorecard.save(tmp_path / "card.json")
    stored_sample.frame.to_csv(tmp_path / "new.csv", index=False)
    script = (
        "import sys; from scorecard_kit.cli import main\n"
        "assert main(['score', 'card.json', 'new.csv', '--reasons']) == 0\n"
        "print(sorted({'statsmodels', 'sklearn', 'optbinning', 'matplotlib', 'pydantic'} & set(sys.modules)))"
    )
    run = subprocess.run([sys.executable, "-c", script], cwd=tmp_path, capture_output=True, text=True, check=True)
    assert run.stdout.splitlines()[-1] == "[]"


def test_a_plain_develop_loads_neither_the_expression_parser_nor_pydantic(tmp_path):
    script = (
        "import sys, scorecard_kit as sk; from scorecard_kit.cli import main\n"
        "loans = sk.simulated_sample(1500).frame\n"
        "loans[['age', 'utilisation']].assign(bad=loans['status'].str.lower().eq('bad') * 1).to_csv('loans.csv')\n"
        "assert main(['develop', 'loans.csv', '--target', 'bad', '--solver', 'exact']) == 0\n"
        "print(sorted({'sqlglot', 'pydantic'} & set(sys.modules)))"
    )
    run = subprocess.run([sys.executable, "-c", script], cwd=tmp_path, capture_output=True, text=True, check=True)
    assert run.stdout.splitlines()[-1] == "[]"
