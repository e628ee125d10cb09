import numpy as np
import pandas as pd
import pytest
from helpers import card_of, counted, logistic_frame, read_shared, sample_of
from scipy.stats import ks_2samp
from sklearn.metrics import roc_auc_score
from statsmodels.stats.proportion import proportions_ztest

import scorecard_kit as sk
from scorecard_kit.binning.cuts import roundest

ZIGZAG = [(1, 200, 10), (2, 200, 40), (3, 200, 20), (4, 200, 60), (5, 200, 30)]


@pytest.fixture(params=["optbinning", "exact"])
def fit(request):
    return lambda sample, **options: sk.fit_binning(sample, solver=request.param, **options)


def test_case_1_table_transform_points_and_saved_card_agree(fit, tmp_path):
    sample = sample_of((1, 400, 20), (2, 400, 60), (np.nan, 100, 50), (-9, 100, 40), special_codes={"x": [-9]})
    binning, applicants = fit(sample), pd.DataFrame({"x": [1, 2, np.nan, -9]})
    woe = [1.3588, 0.1490, -1.5856, -1.1802]
    assert binning.table("x")["woe"].round(4).tolist() == woe
    assert binning.transform(applicants)["x"].round(4).tolist() == woe
    assert round(binning.summary.at["x", "iv"], 4) == 1.0339
    card = card_of(sample, binning, shrink=False, decimals=6)
    card.save(tmp_path / "card.json")
    scored = sk.Scorecard.load(tmp_path / "card.json").score(applicants)
    assert scored["score"].tolist() == card.points["points"].tolist()
    assert scored["pd"].tolist() == pytest.approx([0.05, 0.15, 0.5, 0.4], abs=1e-6)


def test_case_2_each_special_code_has_a_bin(fit):
    sample = sample_of((1, 400, 40), (2, 400, 80), (-1, 100, 2), (-9, 100, 60), special_codes={"x": [-1, -9, 999]})
    woe = fit(sample).table("x").set_index("bin")["woe"].round(4)
    assert woe.iloc[2:].to_dict() == {"Special -1": 2.3890, "Special -9": -1.9083}


def test_case_3_a_pure_missing_bin_is_finite_and_flagged(fit):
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


@pytest.mark.parametrize("errors", [0, 2])
def test_case_4_the_target_itself_has_the_largest_iv(fit, errors):
    frame = logistic_frame(2000, {"strong": 3})
    frame["leak"] = frame["bad"].where(frame.index >= errors, 1 - frame["bad"])
    summary = fit(sk.Sample(frame, "bad"), min_bads=50).summary
    assert summary.index[0] == "leak"
    assert summary.at["leak", "gini"] > 0.99


@pytest.mark.parametrize("values", [(0, 1), ("no", "yes")])
def test_case_5_a_rare_flag_stays(fit, values):
    summary = fit(sample_of((values[0], 9700, 485), (values[1], 300, 150))).summary.loc["x"]
    assert (summary["bins"], round(summary["iv"], 4)) == (2, 0.6484)
    assert fit(sample_of((values[0], 19900, 995), (values[1], 100, 50))).summary.at["x", "bins"] == 2


def test_case_6_a_mostly_missing_variable_is_still_split(fit):
    known = [(value, 100, 2 + 6 * value) for value in range(8)]
    assert fit(sample_of((np.nan, 9200, 900), *known)).summary.at["x", "bins"] >= 5


def test_case_7_an_override_is_honoured_exactly_and_logged():
    sample = sample_of(*ZIGZAG)
    automatic = sk.fit_binning(sample)
    binning = automatic.override(sample, "x", cuts=[2, 3, 4, 5], reason="Policy")
    assert binning.table("x")["bads"].tolist() == [10, 40, 20, 60, 30]
    assert round(binning.summary.at["x", "iv"], 4) == 0.4449
    assert binning.findings["check"].tolist() == ["trend"]
    (entry,) = binning.overrides.to_dict("records")
    assert (entry["reason"], entry["iv_cost"]) == ("Policy", pytest.approx(automatic["x"].iv - binning["x"].iv))
    assert automatic.overrides.empty


def test_case_7_empty_and_pure_hand_made_bins_are_kept():
    sample = sample_of(*ZIGZAG, (6, 50, 0))
    binning = sk.fit_binning(sample).override(sample, "x", cuts=[2.2, 2.4, 6])
    table = binning.table("x")
    assert table["count"].tolist() == [400, 0, 600, 50]
    assert table["woe"][1] == 0
    assert {"empty_bin", "pure_bin"} <= set(binning.findings["check"])


@pytest.mark.parametrize(
    ("options", "named"),
    [
        ({"min_bins": 4, "trend": "ascending"}, "min_bins=4.*trend='ascending'"),
        ({"min_bin_share": 0.45}, "min_bin_share=0.45"),
        ({"min_bin_share": 0.6}, "min_bin_share=0.6"),
        ({"min_bads": 100}, "min_bads=100"),
        ({"min_bins": 6}, "5 distinct values.*min_bins=6"),
        ({"min_bins": 4, "max_bins": 3}, "min_bins=4.*max_bins=3"),
        ({"constraints": {"x": {"min_gap": 0.5}}}, "min_gap=0.5"),
    ],
)
def test_case_8_impossible_constraints_are_named(fit, options, named):
    with pytest.raises(sk.ScorecardError, match=f"'x'.*{named}"):
        fit(sample_of(*ZIGZAG), **options)


def test_a_variable_that_a_shared_limit_leaves_whole_says_so(fit):
    frame = counted(*ZIGZAG).assign(flag=np.arange(1000) % 50 == 0)
    binning = fit(sk.Sample(frame, "bad"), min_bin_share=0.05)
    assert "min_bin_share=0.05" in binning.summary.at["flag", "note"]
    assert binning.findings[["check", "variable"]].to_numpy().tolist() == [["single_bin", "flag"]]


@pytest.mark.parametrize(
    ("values", "cuts"),
    [
        ((0.1, 0.2, 0.3), (0.2, 0.3)),
        ((0.0011, 0.0012, 0.0013), (0.0012, 0.0013)),
        ((34, 35, 36), (35, 36)),
        ((0.6, 0.7, 0.9), (0.7, 0.9)),
    ],
)
@pytest.mark.parametrize("dtype", ["float64", "float32"])
def test_case_11_the_printed_cut_is_the_applied_cut(fit, values, cuts, dtype):
    frame = counted(*zip(values, (300,) * 3, (15, 60, 150), strict=True)).astype({"x": dtype})
    binning = fit(sk.Sample(frame, "bad"))
    assert binning.table("x")["bin"][1] == f"[{cuts[0]}, {cuts[1]})"
    for scored_as in ("float64", "float32"):
        applicants = pd.DataFrame({"x": [-np.inf, *values, np.inf]}, dtype=scored_as)
        assert binning["x"].bins.assign(applicants["x"]).tolist() == [0, 0, 1, 2, 2]


def test_case_11_infinity_in_development_falls_in_an_end_bin(fit):
    table = fit(sample_of((-np.inf, 50, 1), (1, 300, 15), (2, 300, 90), (np.inf, 50, 30))).table("x")
    assert table[["bin", "count"]].to_numpy().tolist() == [["(-inf, 2)", 350], ["[2, inf)", 350]]


def test_cuts_on_continuous_values_are_short():
    frame = logistic_frame(20_000, {"x": 1})
    cuts = sk.fit_binning(sk.Sample(frame.assign(x=frame["x"] * 1e4 + 5e4), "bad"))["x"].bins.cuts
    assert len(cuts) > 3
    assert all(cut % 100 == 0 for cut in cuts)


@pytest.mark.parametrize(
    ("above", "up_to", "expected"),
    [(34, 35, 35), (34.2, 41.7, 40), (-3, 2, 0), (-0.35, -0.29, -0.3), (1e-7, 1.26e-7, 1.2e-7)],
)
def test_roundest(above, up_to, expected):
    assert roundest(above, up_to, up_to) == expected


@pytest.mark.parametrize(
    "convert",
    [
        pd.DataFrame.convert_dtypes,
        lambda frame: frame.convert_dtypes(dtype_backend="pyarrow"),
        lambda frame: frame.astype("category"),
        lambda frame: frame.astype(object),
        lambda frame: frame.astype({"flag": bool}),
        lambda frame: frame.astype({"flag": "boolean"}),
        lambda frame: frame.astype({"code": str, "amount": "string"}),
        lambda frame: (
            frame.astype({"code": float}).astype({"code": str}).assign(code=lambda f: f["code"].str.removesuffix(".0"))
        ),
        lambda frame: frame.iloc[:, ::-1],
    ],
)
def test_case_14_column_types_change_nothing(convert):
    base = logistic_frame(1500, {"amount": 0.8, "flag": 0.8, "code": 0.8, "home": 0.8})
    frame = base.assign(
        amount=base["amount"].round(1).where(base.index % 9 > 0),
        flag=(base["flag"] > 0).astype(int),
        code=np.digitize(base["code"], [-0.5, 0.5]) * 10,
        home=pd.Series(np.where(base["home"] > 0, "rent", "own")).where(base.index % 7 > 0),
    )
    card = card_of(sk.Sample(frame, "bad", categorical=["code"]))
    expected = card.score(frame)
    pd.testing.assert_frame_equal(card.score(convert(frame)), expected)
    pd.testing.assert_frame_equal(card.score(convert(frame).iloc[[9]]), expected.iloc[[9]])
    pd.testing.assert_frame_equal(
        card_of(sk.Sample(convert(frame), "bad", categorical=["code"])).score(frame), expected
    )


def test_codes_match_by_value_only_where_spelling_is_lost():
    numbers = sk.Bins("code", "categorical", groups=(("1",), ("2",)))
    assert numbers.assign(pd.Series(["1.0", "02", "3"])).tolist() == [0, 1, 3]
    spelled = sk.Bins("code", "categorical", groups=(("01",), ("001",), ("02",)))
    assert spelled.assign(pd.Series(["001", "2"])).tolist() == [1, 4]
    assert spelled.assign(pd.Series([2])).tolist() == [2]
    with pytest.raises(sk.ScorecardError, match="'01' or '001'"):
        spelled.assign(pd.Series([1]))


def test_german_information_values_match_the_published_ones():
    published = {
        "status_of_existing_checking_account": "0.6660115",
        "credit_history": "0.2932335",
        "savings_account_and_bonds": "0.1960096",
        "purpose": "0.1691951",
        "property": "0.1126383",
        "present_employment_since": "0.08643363",
        "housing": "0.08329343",
        "foreign_worker": "0.04387741",
        "job": "0.008762766",
    }
    frame = read_shared("data/german.csv")
    sample = sk.Sample(frame, "creditability", bad="bad")
    binning = sk.fit_binning(sample, variables=list(published), solver="exact")
    for name, iv in published.items():
        binning = binning.override(sample, name, groups=[[level] for level in frame[name].unique()])
        assert f"{binning.summary.at[name, 'iv']:.7g}" == iv


def test_ks_and_gini_match_scipy_and_scikit_learn(hmeq):
    binning = sk.fit_binning(sk.Sample(hmeq, "BAD"), solver="exact")
    bad = hmeq["BAD"] == 1
    for name, woe in binning.transform(hmeq).items():
        assert binning.summary.at[name, "gini"] == pytest.approx(2 * roc_auc_score(bad, -woe) - 1)
        assert binning.summary.at[name, "ks"] == pytest.approx(ks_2samp(woe[bad], woe[~bad], method="asymp").statistic)
        assert binning.table(name)["ks"].max() == pytest.approx(binning.summary.at[name, "ks"])


def test_every_constraint_holds(fit):
    sample = sk.Sample(logistic_frame(4000, {"x": 1, "y": -0.6}), "bad")
    binning = fit(
        sample,
        max_bins=5,
        min_bin_share=0.1,
        min_bads=40,
        min_gap=0.04,
        max_p_value=0.01,
        constraints={"y": {"max_bins": 3}},
    )
    for name, most in (("x", 5), ("y", 3)):
        table = binning.table(name)
        assert 2 < len(table) <= most
        assert table["share"].min() >= 0.1
        assert table["bads"].min() >= 40
        assert table["bad_rate"].diff().abs().min() >= 0.04
        pairs = (table.iloc[i : i + 2] for i in range(len(table) - 1))
        assert max(proportions_ztest(pair["bads"], pair["count"])[1] for pair in pairs) <= 0.01


def test_the_automatic_trend_turns_only_on_clear_evidence():
    frame = logistic_frame(3000, {f"weak_{i}": 0.15 for i in range(25)} | {"bowl": 0})
    trends = sk.fit_binning(sk.Sample(frame, "bad"), solver="exact").summary["trend"]
    assert trends.isin(["peak", "valley"]).sum() <= 1
    frame["bad"] = (np.random.default_rng(1).random(3000) < 0.1 + 0.08 * frame["bowl"] ** 2).astype(int)
    sample = sk.Sample(frame[["bowl", "bad"]], "bad")
    assert sk.fit_binning(sample).summary.at["bowl", "trend"] == "valley"
    assert sk.fit_binning(sample, trend="monotone").summary.at["bowl", "trend"] in ("ascending", "descending")


def test_optbinning_solves_by_default_with_and_without_weights():
    frame = logistic_frame(2000, {"x": 1})
    for weight in (None, "w"):
        sample = sk.Sample(frame.assign(w=1 + 9 * (1 - frame["bad"])), "bad", weight=weight)
        assert sk.fit_binning(sample, variables=["x"]).summary.at["x", "solver"] == "optbinning"


def test_rare_levels_are_pooled(fit):
    rare = [(f"r{i}", 4, 4 * (i % 2)) for i in range(30)]
    groups = fit(sample_of(("a", 1000, 50), ("b", 1000, 200), *rare))["x"].bins.groups
    assert [len(group) for group in groups] == [1, 1, 30]


def test_missing_values_and_codes_can_be_merged():
    sample = sample_of((1, 400, 20), (2, 400, 60), (np.nan, 50, 5), (-8, 60, 30), (-9, 40, 20), special_codes=[-8, -9])
    binning = sk.fit_binning(sample).override(sample, "x", merge={"missing": 2, -8: -9})
    table = binning.table("x")
    assert table[["bin", "count"]].to_numpy().tolist() == [
        ["(-inf, 2)", 400],
        ["[2, inf) or Missing", 450],
        ["Special -8 or Special -9", 100],
    ]
    assert binning.transform(pd.DataFrame({"x": [np.nan, -8]}))["x"].tolist() == table["woe"][1:].tolist()


def test_groups_may_hold_missing_and_levels_not_yet_seen():
    sample = sample_of(("a", 300, 30), ("b", 300, 60), ("c", 300, 90), (None, 100, 10))
    binning = sk.fit_binning(sample).override(sample, "x", groups=[["a", None], ["b", "c", "new"]])
    assert binning.table("x")["bin"].tolist() == ["a or Missing", "b; c; new"]


@pytest.mark.parametrize(
    ("variable", "change", "message"),
    [
        ("x", {"cuts": [3, 2]}, "rising order"),
        ("x", {"cuts": [np.nan]}, "finite"),
        ("x", {"cuts": ["2"]}, "Give numbers"),
        ("x", {}, "cuts= or groups="),
        ("x", {"merge": {5: 1}}, "only 'missing'"),
        ("home", {"cuts": [1]}, "takes groups="),
        ("home", {"groups": [["own"], ["rnet"]]}, "leave out 'rent'.*'rnet'"),
        ("home", {"groups": [["own", "rent"], ["own"]]}, "more than one place"),
        ("home", {"merge": {"missing": "boat"}}, "No bin of 'home' holds 'boat'"),
        ("hme", {"cuts": [1]}, "Did you mean 'home'"),
    ],
)
def test_a_faulty_override_is_refused(variable, change, message):
    sample = sk.Sample(counted(*ZIGZAG).assign(home=["own", "rent"] * 500), "bad")
    with pytest.raises(sk.ScorecardError, match=message):
        sk.fit_binning(sample, solver="exact").override(sample, variable, **change)


def test_counts_of_two_samples_are_not_mixed():
    dev, test = sample_of(*ZIGZAG).split(0.3)
    binning = sk.fit_binning(dev)
    for call in (lambda: binning.override(test, "x", cuts=[2]), lambda: sk.fit_model(test, binning)):
        with pytest.raises(sk.ScorecardError, match="binned on 700 rows"):
            call()
    assert sk.fit_model(test, binning.recount(test)).binning.table("x")["count"].sum() == 300


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"max_bin": 3}, "Did you mean 'max_bins'"),
        ({"min_bin_share": 5}, "at most 1"),
        ({"trend": "up"}, "'ascending'"),
        ({"solver": "cp"}, "'exact'"),
    ],
)
def test_options_are_checked(options, message):
    with pytest.raises(sk.ScorecardError, match=message):
        sk.fit_binning(sample_of(*ZIGZAG), **options)
