"""Every name, keyword, attribute, flag and settings key of release 0.1.0 is still there."""

import inspect
import json
import re
from functools import reduce

import pytest
from helpers import STORED

import scorecard_kit as sk
from scorecard_kit.cli import main
from scorecard_kit.options.tables import TABLES

RELEASED = json.loads((STORED / "names_0.1.0.json").read_text("utf-8"))


def keywords_of(function):
    """With those that it takes as `**options: Unpack[...]`."""
    parameters = inspect.signature(function).parameters.values()
    names = [parameter.name for parameter in parameters if parameter.name not in ("self", "cls")]
    for parameter in parameters:
        if parameter.kind is parameter.VAR_KEYWORD:
            (options,) = getattr(parameter.annotation, "__args__", [object])
            names += getattr(options, "__annotations__", [])
    return names


def test_the_public_names_are_there():
    assert set(RELEASED["names"]) <= set(sk.__all__)
    assert all(getattr(sk, name) for name in sk.__all__)


def test_every_call_takes_its_keywords():
    for call, keywords in RELEASED["keywords"].items():
        assert set(keywords) <= set(keywords_of(reduce(getattr, call.split("."), sk))), call
    assert set(RELEASED["develop_options"]) <= set(keywords_of(sk.develop))


def test_every_result_has_its_attributes():
    for name, attributes in RELEASED["attributes"].items():
        result = getattr(sk, name)
        assert set(attributes) <= {*dir(result), *getattr(result, "__dataclass_fields__", ())}, name


@pytest.mark.parametrize("command", RELEASED["flags"])
def test_every_command_has_its_flags(command, capsys):
    with pytest.raises(SystemExit):
        main([command, "--help"])
    assert set(RELEASED["flags"][command]) <= set(re.findall(r"--[\w-]+", capsys.readouterr().out))


def test_a_settings_file_has_its_keys():
    for table, keys in RELEASED["settings"].items():
        assert set(keys) <= set(TABLES[table]), table
