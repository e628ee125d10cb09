"""A sample from a file remembers how it was read."""

import inspect

import pytest
from helpers import logistic_frame

import scorecard_kit as sk
from scorecard_kit.data.from_file import open_file
from scorecard_kit.data.role_keywords import RoleKeywords

READING = {"encoding": "cp1252", "decimal": ",", "skip_rows": [-1]}


@pytest.fixture
def path(tmp_path):
    loans = logistic_frame(1500, {"x": 1, "dívida": 0.6}).round(2)
    text = loans.to_csv(sep=";", decimal=",", index=False, lineterminator="\n") + "Total;;\n"
    (tmp_path / "loans.csv").write_bytes(text.encode("cp1252"))
    return tmp_path / "loans.csv"


def keywords_of(function):
    parameters = inspect.signature(function).parameters.values()
    return {parameter.name: parameter.default for parameter in parameters if parameter.kind is parameter.KEYWORD_ONLY}


def test_a_script_records_what_the_command_line_does(path):
    sample = sk.Sample.from_file(path, "bad", ignore=["x"], **READING)
    assert (sample.rows, sample.variables) == (1500, ["dívida"])
    assert sample.history.reading == open_file(path, **READING).sample("bad").history.reading == READING


def test_its_pack_is_replayed_without_reading_options(path, tmp_path):
    with pytest.raises(sk.ScorecardError, match="encoding="):
        sk.read_table(path)
    samples = sk.Sample.from_file(path, "bad", **READING).split()
    sk.develop(*samples, solver="exact").to_excel(tmp_path / "pack.xlsx")
    assert sk.replay(tmp_path / "pack.xlsx", path).same


def test_it_takes_every_reading_option_and_every_role():
    assert keywords_of(sk.Sample.from_file) == keywords_of(sk.read_table)
    assert RoleKeywords.__optional_keys__ == keywords_of(sk.Sample).keys()
