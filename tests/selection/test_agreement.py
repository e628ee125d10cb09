"""The votes of several methods."""

from helpers import logistic_frame

import scorecard_kit as sk
from scorecard_kit import selection
from scorecard_kit.selection.agreement import voters


def test_each_method_has_a_column_and_a_vote():
    sample = sk.Sample(logistic_frame(2000, {"a": 1, "b": 0.5, "c": 0}), "bad")
    runs = [
        sk.selection.ks(sample, top=1),
        sk.selection.ks(sample, top=2),
        sk.selection.stepwise(sample, variables=["b"]),
    ]
    matrix = sk.selection.compare(runs)
    assert matrix["votes"].to_dict() == {"a": 2, "b": 2, "c": 0}
    assert matrix.loc[["a", "b", "c"], ["ks", "ks_2", "bidirectional"]].to_numpy().tolist() == [
        [True, True, False],
        [False, True, True],
        [False] * 3,
    ]


def test_methods_that_rank_alike_share_a_vote_and_one_that_judged_nothing_has_none(simulated):
    runs = {name: selection.METHODS[name](simulated[0]) for name in ("anova_f", "ks", "pearson", "stability")}
    assert voters(runs) == [["anova_f", "pearson"], ["ks"]]
    matrix = selection.compare(runs)
    assert matrix.at["a", "votes"] == 2
    assert not matrix.attrs


def test_filters_have_vetoes_and_no_votes():
    frame = logistic_frame(2000, {"a": 1, "noise": 0})
    sample = sk.Sample(frame.assign(copy=frame["a"]), "bad")
    methods = ["ks", "missing_rate", "near_constant", "duplicates", "correlation_filter", "business_rules"]
    screened = sk.screen(sample, methods=methods)
    assert screened.matrix[["votes", "vetoes"]].T.to_dict("list") == {"a": [1, 0], "copy": [1, 2], "noise": [0, 0]}
    assert "of 1 possible" in repr(screened)
    assert "vetoes" in repr(screened)
