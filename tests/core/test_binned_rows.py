"""What follows from applicants' bins: the counts of missing and unseen values."""

from dataclasses import replace

import pandas as pd
import pytest

import scorecard_kit as sk
from scorecard_kit.core.applicants import expected_scores
from scorecard_kit.core.binned_rows import BinnedRows


def test_an_applicant_with_no_value_at_all_is_marked(hmeq):
    card = sk.develop(sk.Sample(hmeq, "BAD"), variables=["DEBTINC", "DELINQ", "JOB"], solver="exact").scorecard
    frame = pd.DataFrame({"DEBTINC": [None, None, 30], "DELINQ": None, "JOB": [None, "Mgr", "Pilot"]})
    assert expected_scores(card, frame)["unseen"].tolist() == [3, 0, 1]
    assert expected_scores(replace(card, unseen_policy="worst"), frame[:1])["unseen"].tolist() == [3]


def test_missing_and_unseen_values_are_counted_by_variable():
    bins = [["age", "< 30", 10], ["age", ">= 30", 25], ["age", "Missing", 5], ["housing", "own", 30]]
    card = sk.read_points_table(pd.DataFrame(bins, columns=["variable", "bin", "points"]), unseen="worst")
    frame = pd.DataFrame({"age": [20, None, None], "housing": ["boat", "own", "own"]})
    rows = BinnedRows.of(card, frame)
    assert rows.missing_by_variable() == {"age": 2, "housing": 0}
    assert rows.unseen_by_variable() == {"housing": 1}
    with pytest.warns(sk.ScorecardWarning, match="'housing' in 1 of 3 rows") as caught:
        assert card.score(frame).attrs["unseen"] == {"housing": 1}
    assert caught[0].filename == __file__
