"""Input that would give a wrong card draws a question instead."""

import numpy as np
import pandas as pd
import pytest
from helpers import as_frame, loans_frame, logistic_frame, read_tables

import scorecard_kit as sk
from scorecard_kit.cli import main
from scorecard_kit.data.profile import profile_columns

RNG = np.random.default_rng


@pytest.fixture(scope="module")
def frame():
    return logistic_frame(3000, {"x": 1, "y": 0.6})


@pytest.mark.parametrize("spell", [int, bool, str])
def test_a_target_of_mostly_ones_must_say_which_is_bad(frame, spell):
    turned = frame.assign(bad=(1 - frame["bad"]).map(spell)).rename(columns={"bad": "outcome"})
    with pytest.raises(sk.ScorecardError, match="of its rows are 1.*bad=0"):
        sk.Sample(turned, "outcome")
    assert sk.Sample(turned, "outcome", bad=0).bads == frame["bad"].sum()
    assert sk.Sample(turned, "outcome", bad=1).bads == (1 - frame["bad"]).sum()


@pytest.mark.parametrize("name", ["good", "IS_GOOD", "paid", "fullyPaid", "loan repaid", "no_default", "goodflag"])
def test_a_target_named_for_the_goods_must_say_which_is_bad(frame, name):
    with pytest.raises(sk.ScorecardError, match="name suggests.*bad="):
        sk.Sample(frame.rename(columns={"bad": name}), name)


@pytest.mark.parametrize(
    "name", ["unpaid", "not.fully.paid", "good_bad", "default", "non_performing", "failed_to_repay", "y2"]
)
def test_other_names_ask_nothing(frame, name):
    assert sk.Sample(frame.rename(columns={"bad": name}), name).bads == frame["bad"].sum()


def test_an_estimator_predicts_either_way_up_but_gives_no_doubtful_card(frame):
    model = sk.ScorecardClassifier(solver="exact").fit(frame[["x"]], 1 - frame["bad"])
    assert model.predict_proba(frame[["x"]])[:, 1].mean() == pytest.approx(1 - frame["bad"].mean(), abs=0.01)
    with pytest.raises(sk.ScorecardError, match="bad="):
        model.scorecard_  # noqa: B018


@pytest.mark.parametrize(
    ("name", "of_bads", "of_goods"),
    [
        ("k", [1], [30]),
        ("k", [1], [10, 20, 37.5]),
        ("k", [0.2], [5.5]),
        ("k", [1, 1.2], [25, 30, 40]),
        ("k", [1], RNG(0).uniform(20, 40, 999)),
        ("k", [1], [0, *[30] * 99]),
        ("SAMP_WT", [1, 2, 12], [10, 20, 40]),
    ],
)
def test_an_undeclared_weight_is_a_question(frame, name, of_bads, of_goods):
    weights = np.where(frame["bad"], RNG(0).choice(of_bads, len(frame)), RNG(1).choice(of_goods, len(frame)))
    weighted = frame.assign(**{name: weights})
    for run in (sk.develop, lambda sample: sk.review_shortlist(sample, ["x"])):
        with pytest.raises(sk.ScorecardError, match=f"weight={name!r}.*ignore="):
            run(sk.Sample(weighted, "bad"))
    card = sk.develop(sk.Sample(weighted, "bad", weight=name), solver="exact").scorecard
    true_rate = np.average(frame["bad"], weights=weights)
    assert np.average(card.score(frame)["pd"], weights=weights) == pytest.approx(true_rate, rel=0.03)
    assert sk.develop(sk.Sample(weighted, "bad", ignore=[name]), solver="exact").scorecard.variables == ["x", "y"]


def test_a_copy_of_the_target_is_a_leak_and_a_body_weight_a_variable(frame):
    others = {"copy": 1 + frame["bad"], "weight": (75 + 10 * frame["y"]).round()}
    others["payment_freq"] = np.where(RNG(0).random(len(frame)) < 0.4 + 0.15 * frame["bad"], 1, 4)
    funnel = sk.develop(sk.Sample(frame.drop(columns="y").assign(**others), "bad"), solver="exact").funnel
    assert funnel.loc[list(others), "stage"].tolist() == ["leakage", "in model", "in model"]


def arrears(clean):
    return pd.DataFrame({"x": range(100), "status": [clean] * 80 + ["30 DPD"] * 12 + ["90 DPD"] * 8})


@pytest.mark.parametrize("clean", ["None", "-", "N/A", None])
def test_a_label_that_reads_as_missing_may_be_the_good_one(clean):
    with pytest.raises(sk.ScorecardError, match=r"\(80\), which may mean.*good="):
        sk.Sample(arrears(clean), "status", bad="90 DPD")


@pytest.mark.parametrize("middle", ["1", "Paid late", "Non-accrual", "Late not charged off"])
def test_a_label_of_arrears_is_never_taken_for_good(middle):
    with pytest.raises(sk.ScorecardError, match="good="):
        sk.Sample(arrears("None").replace("30 DPD", middle), "status", bad="90 DPD")


def test_none_can_be_named_as_good():
    sample = sk.Sample(arrears("None"), "status", bad="90 DPD", good="None")
    assert (sample.rows, sample.bads, sample.exclusions["indeterminate"]) == (88, 8, 12)


def test_rows_without_an_outcome_beside_plain_labels_ask_nothing():
    labels = arrears(None).replace({"30 DPD": "Good", "90 DPD": "Bad"})
    assert sk.Sample(labels, "status", bad="Bad").exclusions["no_outcome"] == 80


def day_counts(first, rows=3000):
    days = first + RNG(0).integers(0, 730, rows)
    days[0] -= 13_000  # one loan from before 1990
    return days


@pytest.mark.parametrize("first", [23_000, 44_900], ids=["sas", "excel"])
@pytest.mark.parametrize("name", ["open_date", "AppDt", "booked", "last_pay_date", "v17"])
def test_a_count_of_days_is_set_aside_as_a_date(frame, first, name):
    dated = frame.sort_values("y").assign(**{name: np.sort(day_counts(first))}).drop(columns="y")
    funnel = sk.develop(sk.Sample(dated, "bad"), solver="exact").funnel
    assert funnel.at[name, "stage"] == "data checks"
    assert funnel.at[name, "reason"].startswith("A date")


@pytest.mark.parametrize(
    ("name", "values", "is_date"),
    [
        ("cohort", (pd.date_range("2022-01", periods=30, freq="MS") - pd.Timestamp("1960")).days.repeat(100), True),
        ("dob", RNG(0).integers(-5000, 15_000, 3000), True),
        ("created_ts", RNG(0).integers(1.6e9, 1.7e9, 3000), True),
        ("app_date", np.where(np.arange(3000) < 450, -1, day_counts(23_000)), True),
        ("app_date", np.where(np.arange(3000) < 450, 2_958_465, day_counts(44_900)), True),
        ("first_credit_line_date", RNG(0).integers(5000, 23_000, 3000), True),
        ("customer_since", RNG(0).integers(42_000, 45_000, 3000), True),
        ("orig", 45_000 - RNG(0).exponential(400, 3000).round(), True),
        ("v12", RNG(0).integers(18_600, 23_000, 3000), True),
        ("snapshot", RNG(0).uniform(44_000, 45_000, 3000), True),
        ("amount_disbursed", RNG(0).normal(19_000, 3000, 3000).round(), False),
        ("disbursed", RNG(0).normal(19_000, 3000, 3000).round(-2), False),
        ("income_at_time_of_application", RNG(0).normal(42_000, 3000, 3000).round(2), False),
        ("zip", RNG(0).integers(33_000, 35_000, 3000), False),
        ("v1", RNG(0).normal(42_000, 600, 3000).round(), False),
        ("v2", RNG(0).lognormal(10, 0.15, 3000).round(), False),
        ("v3", RNG(0).integers(200, 230, 3000) * 100, False),
        ("salary", RNG(0).integers(40_000, 43_000, 3000), False),
        ("paid_to_date", RNG(0).integers(12_000, 28_000, 3000), False),
        ("days_since_open_date", RNG(0).integers(11_000, 14_000, 3000), False),
        ("last_update", RNG(0).normal(20_000, 2000, 3000).round(), False),
    ],
)
def test_amounts_in_the_range_of_dates_stay(frame, name, values, is_date):
    profile = profile_columns(sk.Sample(frame.assign(**{name: np.asarray(values)}), "bad"))
    assert profile.at[name, "unusable"].startswith("A date") == is_date


def test_likely_codes_are_suggested_by_init_and_the_findings(frame, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    rng, coded = RNG(0), np.arange(len(frame)) < 20
    columns = {
        "late": np.where(coded, np.resize([96, 98], len(frame)), rng.integers(0, 16, len(frame))),
        "cards": np.where(coded, 99, rng.integers(0, 3, len(frame))),
        "amount": np.where(coded, 99_999_999, rng.lognormal(9, 2, len(frame)).round()),
        "age": rng.integers(18, 100, len(frame)),
        "term": rng.choice([6, 12, 18, 24, 36, 96], len(frame)),
        "months": np.where(coded, 999, rng.integers(0, 600, len(frame))),
        "change": rng.integers(-9, 10, len(frame)),
        "opened": day_counts(23_000),
    }
    frame.assign(**columns).to_csv("loans.csv", index=False)
    assert main(["init", "loans.csv", "--target", "bad"]) == 0
    text = (tmp_path / "model.toml").read_text()
    for line in ('"late" = [96, 98]', '"cards" = [99]', '"amount" = [99999999]', 'date_format = "sas"'):
        assert f"# {line}" in text
    findings = sk.develop(sk.Sample(frame.assign(**columns), "bad"), solver="exact").findings
    assert set(findings["variable"][findings["check"] == "column_values"]) == {"late", "cards", "amount", "months"}


def test_a_shift_must_say_whether_bads_were_oversampled(hmeq):
    card = sk.develop(sk.Sample(hmeq, "BAD"), solver="exact").scorecard
    with pytest.raises(sk.ScorecardError, match="oversampled=True if.*oversampled=False if"):
        sk.shift(card, 0.10)
    assert sk.shift(card, 0.10, oversampled=False).score(hmeq)["pd"].mean() == pytest.approx(0.10, rel=0.02)


def test_odds_below_one_draw_one_warning(frame):
    with pytest.warns(sk.ScorecardWarning, match="Did you mean 19 goods to a bad") as caught:
        sk.develop(sk.Sample(frame, "bad"), solver="exact", base_odds=1 / 19)
    assert len(caught) == 1


def printed_settings(path):
    table = as_frame(read_tables(path)["settings"])
    return dict(zip(table.iloc[:, 1], table.iloc[:, 2], strict=True))


def test_the_pack_prints_the_limits_of_supplied_bins(frame, tmp_path):
    sample = sk.Sample(frame.assign(z=frame["x"] ** 2), "bad")
    binning = sk.fit_binning(sample, max_bins=3, solver="exact", constraints={"y": {"min_bads": 40}})
    sk.develop(sample, binning=binning).to_excel(tmp_path / "pack.xlsx")
    printed = printed_settings(tmp_path / "pack.xlsx")
    assert [printed[key] for key in ("max_bins", "solver", "min_bads", "constraints.y.min_bads")] == [3, "exact", 5, 40]
    assert printed["min_log_odds_gap"] == 0
    assert sk.replay(tmp_path / "pack.xlsx", sample.frame).same


def test_an_override_without_a_reason_is_a_finding():
    sample = sk.Sample(loans_frame(3000, seed=0), "bad")
    binning = sk.fit_binning(sample, solver="exact").override(sample, "x0", cuts=[0], reason="Policy")
    binning = binning.override(sample, "x1", cuts=[0])
    for findings in (binning.findings, sk.develop(sample, binning=binning).findings):
        assert findings.loc[findings["check"] == "override_reason", "variable"].tolist() == ["x1"]


def test_develop_prints_its_open_findings(hmeq):
    result = sk.develop(sk.Sample(hmeq, "BAD"), solver="exact")
    for message, status in result.findings[["message", "status"]].to_numpy():
        assert (message in repr(result)) == (status in ("warn", "fail"))
