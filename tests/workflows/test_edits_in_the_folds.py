"""An edit that begins from the search earns no more out of fold than the search, and costs what it gives up."""

import numpy as np
import pandas as pd
import pytest

import scorecard_kit as sk
from scorecard_kit.binning.coarse_classes import coarse_classes
from scorecard_kit.workflows.review.reselection import _rebinned, _to_join

edits = sk.bin_edits


def loans_of(seed):
    rng, rows = np.random.default_rng(seed), 3000
    score, no_file = rng.normal(60, 10, rows).round(), rng.random(rows) < 0.1
    risk = np.where(no_file, 1.5, (60 - score) / 8 - 1.5)
    frame = pd.DataFrame({"score": np.where(no_file, -9, score), "branch": rng.integers(0, 40, rows)})
    frame["branch"] = frame["branch"].map("b{}".format).where(rng.random(rows) > 0.03)
    frame["bad"] = (rng.random(rows) < 1 / (1 + np.exp(-risk))).astype(int)
    frame.loc[:5, "score"] = np.nan
    return sk.Sample(frame, "bad", special_codes={"score": [-9]})


@pytest.fixture(scope="module")
def loans():
    return loans_of(0)


@pytest.fixture(scope="module")
def first(loans):
    return sk.develop(loans, solver="exact")


def out_of_fold(sample, binning, name):
    return sk.selection.information_value(sample, binning, variables=[name]).table.loc[name]


def warned(result, check):
    return result.findings.query("check == @check and status == 'warn'")["variable"].tolist()


@pytest.mark.parametrize("seed", range(6))
def test_no_edit_makes_noise_look_stronger(seed):
    sample = loans_of(seed)
    binning = sk.fit_binning(sample, variables=["branch"], solver="exact")
    before, level = out_of_fold(sample, binning, "branch"), binning["branch"].bins.groups[0][0]
    for edit in (edits.move_level(binning, "branch", level, 1), edits.merge_bins(binning, "branch", 0, 1)):
        after = out_of_fold(sample, binning.override(sample, **edit), "branch")
        assert after["p_value"] >= before["p_value"]
        assert after["statistic"] <= before["statistic"]
    moved = binning.override(sample, **edits.move_special(binning, "branch", "missing", 0))
    assert moved["branch"].solver == "exact"
    assert out_of_fold(sample, moved, "branch")["p_value"] > before["p_value"] / 10


def test_edited_noise_stays_out_and_is_flagged_if_forced_or_typed(first):
    edit = edits.move_level(first.binning, "branch", first.binning["branch"].bins.groups[0][0], 1, reason="Region")
    edited = first.edited(edit)
    assert edited.scorecard.variables == ["score"]
    forced = edited.refit(force_in={"branch": "Policy"})
    assert forced.scorecard.gini_out_of_fold <= first.refit(force_in=["branch"]).scorecard.gini_out_of_fold
    typed = first.edited({"variable": "branch", "groups": edit["groups"], "reason": "Region"})
    assert warned(forced, "hand_bins_power") == warned(typed, "hand_bins_power") == ["branch"]


def test_a_variable_that_the_search_left_whole_can_be_split_and_forced_in(loans):
    frame = loans.frame.assign(flag=np.arange(loans.rows) % 50)
    result = sk.develop(
        sk.Sample(frame, "bad", special_codes=[-9]), solver="exact", constraints={"flag": {"max_bins": 1}}
    )
    edit = edits.split_bin(result.binning, "flag", 25, reason="Policy")
    forced = result.refit(overrides=[edit], force_in={"flag": "Policy"})
    assert warned(forced, "hand_bins_power") == ["flag"]


@pytest.mark.parametrize("origin", ["automatic", "edited"])
def test_merged_bins_of_a_strong_variable_cost_what_typed_ones_do(first, origin):
    edit = {"variable": "score", "cuts": first.binning["score"].bins.cuts[:1], "points": {"missing": "neutral"}}
    typed, claimed = first.edited(edit), first.edited({**edit, "origin": origin})
    for result in (typed, claimed):
        assert result.funnel.at["score", "iv_out_of_fold"] == pytest.approx(result.binning["score"].iv, rel=0.1)
        assert warned(result, "hand_bins_power") == []
    assert claimed.scorecard.gini_out_of_fold == pytest.approx(typed.scorecard.gini_out_of_fold)
    assert claimed.scorecard.gini_out_of_fold < first.scorecard.gini_out_of_fold - 0.05


def test_a_plain_merge_holds_in_the_folds(loans, first):
    merged = first.binning.override(loans, "score", merge={-9: 90})
    assert merged["score"].iv < 0.7 * first.binning["score"].iv
    assert out_of_fold(loans, merged, "score")["statistic"] == pytest.approx(merged["score"].iv, rel=0.25)


def test_the_origin_survives_files(loans, first, tmp_path):
    result = first.edited(edits.merge_bins(first.binning, "score", 0, 1, reason="Alike"))
    assert sk.Binning.from_dict(result.binning.to_dict())["score"].edited_from_search
    sk.write_bins(result.binning, loans, tmp_path / "bins.xlsx")
    assert sk.read_bins(tmp_path / "bins.xlsx", loans, first.binning)["score"] == result.binning["score"]


@pytest.mark.slow
def test_the_origin_survives_a_replay(loans, first, tmp_path):
    result = first.edited(edits.merge_bins(first.binning, "branch", 0, 1, reason="Alike")).refit(force_in=["branch"])
    result.to_excel(tmp_path / "pack.xlsx")
    assert sk.replay(tmp_path / "pack.xlsx", loans.frame).same


def test_reasons_stay_while_their_edits_do(first):
    second = first.edited(edits.rebin(first.binning, "score", max_bins=3, reason="Three bands"))
    third = second.edited(edits.set_points(second.binning, "score", -9, "worst", reason="No file"))
    assert third.binning.overrides["reason"].tolist() == ["Three bands; No file"]
    fourth = third.edited({"variable": "score", "cuts": [60], "reason": "Policy"})
    assert fourth.binning.overrides["reason"].tolist() == ["Policy"]


def test_a_split_keeps_the_limits_of_a_rebin():
    sample = sk.simulated_sample(3000)
    start = sk.fit_binning(sample, variables=["age"], solver="exact")
    ordered = start.override(sample, **edits.rebin(start, "age", keep_order=True, trend="descending"))
    split = start.override(sample, **edits.split_bin(ordered, "age", 33.5))["age"]
    assert (split.constraints.keep_order, split.constraints.trend, split.solver) == (True, "descending", "by hand")


def test_validation_knows_that_set_points_are_not_those_of_unseen_values(loans, first):
    result = first.edited(edits.set_points(first.binning, "score", "missing", "worst", reason="Required"))
    for developed, is_unseen in ((first, True), (result, False)):
        messages = sk.validate(developed.scorecard, development=loans).findings["message"]
        assert any("as unseen" in message for message in messages) == is_unseen


def test_a_cut_that_leaves_a_bin_empty_is_refused(loans, first):
    lowest = first.binning["score"].bins.cuts[0]
    for make in (
        lambda: edits.split_bin(first.binning, "score", -9, sample=loans),
        lambda: edits.move_cut(first.binning, "score", lowest, -8, sample=loans),
        lambda: first.edited(edits.split_bin(first.binning, "score", -9)),
    ):
        with pytest.raises(sk.ScorecardError, match=r"at -\d leaves a bin without rows"):
            make()


def test_messages_name_no_levels_and_no_infinity(loans, first):
    merged = first.binning.override(loans, **edits.move_special(first.binning, "branch", "missing", 0))
    for make in (
        lambda: edits.set_points(merged, "branch", "missing", "worst"),
        lambda: edits.merge_bins(merged, "branch", 0, 99),
        lambda: edits.move_cut(merged, "score", merged["score"].bins.cuts[0], 500),
    ):
        with pytest.raises(sk.ScorecardError) as error:
            make()
        assert not pd.Series([str(error.value)]).str.contains(r"b\d|inf").any()


def test_a_merge_holds_when_a_review_bins_again(loans, first):
    merged = first.binning.override(loans, "score", merge={-9: 90})["score"]
    to_join = _to_join(merged, loans)
    assert _rebinned(merged, loans, to_join, *coarse_classes([to_join], "exact")).iv == pytest.approx(
        merged.iv, rel=0.25
    )
