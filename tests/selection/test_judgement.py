"""The analyst's business rules."""

import pytest
from helpers import logistic_frame

import scorecard_kit as sk
from scorecard_kit import selection


def test_an_included_variable_stays_and_an_excluded_or_contradicted_one_goes(simulated):
    result = selection.business_rules(
        simulated[0],
        include={"c": "Policy"},
        exclude={"E": "Not allowed"},
        expected={"a": "ascending", "b": "descending", "c": "descending"},
    )
    assert result.selected == ["c", "a", "d"]
    assert result.table.at["e", "reason"] == "Excluded: Not allowed."
    assert result.table.loc[["a", "b", "c"], "contradicted"].tolist() == [False, True, True]
    with pytest.raises(sk.ScorecardError, match="both include= and exclude="):
        selection.business_rules(simulated[0], include={"a": "x"}, exclude={"a": "y"})


@pytest.mark.parametrize(
    ("sign", "expected", "observed"), [(1, "descending", "ascending"), (-1, "ascending", "descending")]
)
def test_a_contradiction_names_both_directions(sign, expected, observed):
    sample = sk.Sample(logistic_frame(1000, {"x": sign}), "bad")
    reason = selection.business_rules(sample, expected={"x": expected}).table.at["x", "reason"]
    assert reason.startswith(f"The bad rate is {observed}, not {expected} as expected")
