"""The SAS step, run by a small interpreter."""

import numpy as np
import pandas as pd
import pytest
from helpers import card_of, sample_of
from stand_ins import run_sas

import scorecard_kit as sk


def test_sas_in_a_latin_session(towns):
    frame = pd.DataFrame({"DEBTINC": [30.5, 1, 1], "town": ["SÃO\xa0PAULO", "eßen", "Sao Paulo"]})
    program = sk.export.sas(towns, columns={"Município": "town"})
    assert program.isascii()
    assert run_sas(program, {"applications": frame}, "cp1252")["scored"]["score"].tolist() == [30, 53, 51]


def test_sas_special_missing_values_are_codes_and_never_the_lowest_bin():
    sample = sample_of((1, 400, 20), (2, 400, 60), (".A", 100, 50), (None, 100, 30), special_codes=[".A"])
    card, frame = card_of(sample), pd.DataFrame({"x": [1, ".A", None, ".B"]})
    found = run_sas(sk.export.sas(card), {"applications": frame})["scored"]["score"]
    np.testing.assert_array_equal(found, [*card.score(frame[:3])["score"], np.nan])
    assert run_sas(sk.export.self_check(card, "sas"), {})["sk_differences"].empty


def test_sas_never_replaces_its_input_or_a_variable(towns):
    with pytest.raises(sk.ScorecardError, match="replace the applicants"):
        sk.export.sas(towns, "work.loans", out="LOANS")
    with pytest.raises(sk.ScorecardError, match="reads 'Score'.*prefix="):
        sk.export.sas(towns, columns={"DEBTINC": "Score"})
