"""Bins that are empty, pure or thin get a finite WoE and a finding."""

import numpy as np
import pytest
from helpers import counted, sample_of

import scorecard_kit as sk
from scorecard_kit.core.wording import Translations, key_of


def test_a_pure_missing_bin_is_finite_and_flagged(fit):
    binning = fit(sample_of((1, 450, 20), (2, 450, 60), (np.nan, 100, 100)))
    missing = binning.table("x").iloc[-1]
    assert (missing["bad_rate"], missing["smoothed"]) == (1, True)
    assert -10 < missing["woe"] < -4
    assert binning.findings["check"].tolist() == ["pure_bin"]


@pytest.mark.parametrize("bad_rate", [0.02, 0.5, 0.9])
def test_a_lone_row_never_looks_like_the_other_outcome(bad_rate):
    rest = (1, 1000, int(1000 * bad_rate))
    woe = sk.fit_binning(sample_of(rest, (-1, 1, 0), (-2, 1, 1), bad=1, special_codes=[-1, -2])).table("x")["woe"]
    assert woe[1] > 0 > woe[2]


SMOOTHED = "so its WoE is smoothed toward the overall bad rate."
AS_UNSEEN = "to earn points of its own. A card treats its values as unseen."


@pytest.mark.parametrize(
    ("rows", "bads", "flag", "check", "ending"),
    [
        (0, 0, "empty", "empty_bin", "0 rows, so its WoE is set to 0."),
        (1, 0, "no bads", "pure_bin", f"1 row and no bads, {SMOOTHED}"),
        (1, 1, "no goods", "pure_bin", f"1 row and no goods, {SMOOTHED}"),
        (1200, 0, "no bads", "pure_bin", f"1,200 rows and no bads, {SMOOTHED}"),
        (40, 40, "no goods", "pure_bin", f"40 rows and no goods, {SMOOTHED}"),
        (29, 9, "thin", "thin_bin", "29 rows, too few for a reliable WoE."),
    ],
)
def test_a_weak_regular_bin_is_flagged_and_explained(rows, bads, flag, check, ending):
    sample = sample_of((1, 500, 100), (2, rows, bads))
    variable = sk.fit_binning(sample, solver="exact").override(sample, "x", cuts=[2])["x"]
    (finding,) = variable.findings()
    assert variable.flags[:2].tolist() == ["", flag]
    assert (finding.check, finding.message) == (check, f"Bin “2 or more” has {ending}")
    assert key_of(finding.message)


@pytest.mark.parametrize(
    ("customers", "rows_each", "ending"),
    [
        (1, 1, f"1 row, too few {AS_UNSEEN}"),
        (5, 1, f"5 rows, too few {AS_UNSEEN}"),
        (5, 8, f"40 rows, which stand for too few customers {AS_UNSEEN}"),
    ],
)
def test_a_thin_missing_bin_is_said_to_count_as_unseen(customers, rows_each, ending):
    frame = counted((1, 500, 50), (2, 500, 150), (np.nan, customers, 1)).reset_index(names="customer")
    sample = sk.Sample(frame.loc[frame.index.repeat(rows_each)], "bad", id="customer")
    (finding,) = sk.fit_binning(sample, solver="exact")["x"].findings()
    assert finding.message == f"Bin “Missing” has {ending}"
    assert key_of(finding.message)


def test_a_broken_trend_is_named_in_words_that_can_be_translated():
    sample = sample_of((1, 500, 50), (2, 500, 150))
    binning = sk.fit_binning(sample, solver="exact", expected={"x": "descending"}).override(sample, "x", cuts=[2])
    (finding,) = binning["x"].findings()
    assert finding.message == "The bad rate across the bins is ascending, not descending."
    assert "is steigend, not descending" in Translations({"ascending": "steigend"}).apply(finding.message)
