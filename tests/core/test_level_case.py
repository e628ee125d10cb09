"""Levels that differ only by case are one, unless the column is declared case-sensitive."""

import pandas as pd
import pytest
from helpers import sample_of

import scorecard_kit as sk
from scorecard_kit.core.applicants import expected_scores

SPELLINGS = [("primary", 900, 90), ("Primary", 200, 5), ("PRIMARY", 200, 50), ("rent", 1000, 300)]


def scores(card, *values):
    return expected_scores(card, pd.DataFrame({"x": values}))["score"].tolist()


def test_spellings_are_one_level_under_the_commonest(tmp_path):
    result = sk.develop(sample_of(*SPELLINGS))
    assert result.binning.table("x")[["bin", "count"]].to_numpy().tolist() == [["primary", 1300], ["rent", 1000]]
    result.scorecard.save(tmp_path / "card.json")
    scored = sk.Scorecard.load(tmp_path / "card.json").score(
        pd.DataFrame({"x": ["pRIMARY", "primary", "Rent", "rent"]})
    )
    assert scored["score"][0] == scored["score"][1] > scored["score"][2] == scored["score"][3]


def test_a_column_whose_case_has_a_meaning_can_be_declared(tmp_path):
    sample = sample_of(*SPELLINGS, case_sensitive=["X"])
    result = sk.develop(sample)
    assert len(set(scores(result.scorecard, "primary", "Primary", "PRIMARY"))) == 3
    assert scores(result.scorecard, "Rent") == scores(result.scorecard, "boat")
    result.to_excel(tmp_path / "pack.xlsx")
    assert sk.replay(tmp_path / "pack.xlsx", sample.frame).same


def test_a_special_code_matches_in_any_case():
    sample = sample_of(*SPELLINGS, ("NOHIT", 50, 20), ("NoHit", 50, 20), special_codes=["nohit", "NoHit"])
    assert sk.fit_binning(sample).table("x").set_index("bin").at["Special nohit", "count"] == 100


def test_groups_name_a_level_in_any_spelling_or_set_spellings_apart():
    sample = sample_of(*SPELLINGS)
    binning = sk.fit_binning(sample)
    for first in (["Primary"], ["primary", "PRIMARY"]):
        assert binning.override(sample, "x", groups=[first, ["RENT"]]).table("x")["count"].tolist() == [1300, 1000]
    apart = binning.override(sample, "x", groups=[["primary", "Primary"], ["PRIMARY", "rent"]])
    assert apart.table("x")["count"].tolist() == [1100, 1200]
    with pytest.raises(sk.ScorecardError, match="leave out 'Primary'"):
        binning.override(sample, "x", groups=[["primary"], ["PRIMARY", "rent"]])


def test_someone_elses_card_heeds_case_only_where_its_bins_do():
    def card(*levels):
        return sk.read_points_table(pd.DataFrame({"variable": "x", "bin": levels, "points": [10, 20, 0]}))

    assert scores(card("own", "rent", "Else"), "OWN", "Rent") == [10, 20]
    assert scores(card("A", "a", "Else"), "A", "a") == [10, 20]
