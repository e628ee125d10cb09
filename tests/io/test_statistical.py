"""SAS, Stata and SPSS files, whole and in pieces."""

import datetime

import numpy as np
import pandas as pd
import pyreadstat
import pytest
from file_formats import WRITERS, both_ways, in_chunks
from helpers import shared

import scorecard_kit as sk
from scorecard_kit.io import chunks


@pytest.fixture(autouse=True)
def small_chunks(monkeypatch):
    monkeypatch.setattr(chunks, "CHUNK_ROWS", 30)


@both_ways
def test_sas_dates_that_start_late_or_lie_far_ahead(read, tmp_path):
    days = [None] * 40 + [datetime.date(2024, 2, 13), datetime.date(9999, 12, 31)]
    pyreadstat.write_xport(pd.DataFrame({"x": np.arange(42.0), "day": days}), tmp_path / "loans.xpt")
    assert [None if day is pd.NaT else day.date() for day in read(tmp_path / "loans.xpt")["day"]] == days


def test_a_transport_file_s_encoding_is_not_guessed(tmp_path):
    WRITERS["loans.xpt"](path := tmp_path / "loans.xpt")
    path.write_bytes(path.read_bytes().replace("São Paulo".encode(), "São Paulo ".encode("cp1252")))
    with pytest.raises(sk.ScorecardError, match="encoding="):
        sk.read_table(path)
    assert sk.read_table(path, encoding="latin-1")["town"][0] == "São Paulo"


def test_a_sas_data_set_is_the_same_in_pieces(monkeypatch):
    monkeypatch.setattr(chunks, "CHUNK_ROWS", 1490)  # the last piece ends at the last row
    path = shared("data/as-saved/hmeq.sas7bdat")
    pd.testing.assert_frame_equal(in_chunks(path), sk.read_table(path))


@both_ways
def test_special_missing_values_of_sas_are_codes(read, tmp_path):
    path = tmp_path / "loans.xpt"
    pyreadstat.write_xport(
        pd.DataFrame({"bad": np.arange(100) % 2, "x": [2.5, 0, np.nan, 1] * 24 + [5, 6, 7, 1]}), path
    )
    content = path.read_bytes()
    for number, code in ((5, b"A"), (6, b"B"), (7, b"_")):  # as IBM floats
        content = content.replace(bytes([0x41, number << 4]) + bytes(6), code + bytes(7))
    path.write_bytes(content)
    frame = read(path)
    assert frame["x"].fillna("").tolist() == ["2.5", "0", "", "1"] * 24 + [".A", ".B", "._", "1"]
    with pytest.raises(sk.ScorecardError, match=r"special missing.*special_codes=\{'x': \['.A', '.B', '._'\]\}"):
        sk.Sample(frame, "bad")
    assert sk.Sample(frame, "bad", special_codes={"x": [".A", ".B", "._"]}).kinds == {"x": "numeric"}


def test_stata_s_codes_short_floats_and_dates(tmp_path):
    coded = pd.DataFrame({"x": pd.Series([1.5, "a", np.nan], dtype=object)})
    pyreadstat.write_dta(coded, tmp_path / "coded.dta", missing_user_values={"x": ["a"]})
    assert sk.read_table(tmp_path / "coded.dta")["x"].fillna("").tolist() == ["1.5", ".a", ""]
    frame = pd.DataFrame({"x": np.float32([0.7]), "day": pd.to_datetime(["2024-02-13"])})
    frame.to_stata(tmp_path / "short.dta", write_index=False, convert_dates={"day": "td"})
    found = sk.read_table(tmp_path / "short.dta")
    assert (found["x"].dtype, found["day"][0]) == (np.float32, frame["day"][0])


@pytest.mark.parametrize(
    ("damage", "message"),
    [(lambda whole: whole[:-333], "middle of a record"), (lambda whole: whole + whole[240:], "holds 2 tables")],
)
def test_a_transport_file_that_is_not_one_whole_table_is_refused(damage, message, tmp_path):
    WRITERS["loans.xpt"](path := tmp_path / "loans.xpt")
    path.write_bytes(damage(path.read_bytes()))
    with pytest.raises(sk.ScorecardError, match=message):
        sk.read_table(path)
