import numpy as np
import openpyxl
import pandas as pd
import pytest
from helpers import as_frame, logistic_frame, read_shared, read_tables
from planted import FAULTS, SOUND, review_with, was_found

import scorecard_kit as sk
from scorecard_kit.cli import main
from scorecard_kit.io.name_lists import listed_names
from scorecard_kit.workflows.review.in_company import score_test

QUICK = {"resamples": 0, "shuffles": 99}


@pytest.fixture(scope="module")
def small():
    return sk.Sample(logistic_frame(1500, {"income": 0.6, "age": 0.5, "term": 0.4}), "bad")


@pytest.mark.slow
@pytest.mark.parametrize("fault", FAULTS)
def test_each_planted_fault_is_found(fault):
    review = review_with(fault, 0, shuffles=99, resamples=5 * (fault == "seldom chosen"))
    assert was_found(fault, review)
    if "leak" in fault:  # set aside, so that the others still show what they add
        assert review.verdicts.at["x", "verdict"] == "drop"
        assert sorted(review.model.variables) == sorted(SOUND)


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(3))
def test_a_sound_shortlist_is_kept(seed):
    review = review_with(None, seed, shuffles=99, resamples=3)
    assert not review.failed
    untested = review.findings.query("status == 'not tested' and check != 'direction'")
    assert untested["id"].tolist() == ["calibration-test"]  # the split was stratified
    assert (review.verdicts["verdict"] == "keep").sum() >= 2


@pytest.mark.slow
def test_hmeq_leaves_gini_on_the_table(hmeq, tmp_path):
    dev, test = sk.Sample(hmeq, "BAD").split(0.3, seed=1)
    review = sk.review_shortlist(dev, ["DELINQ", "DEROG", "DEBTINC", "CLAGE"], test=test, solver="exact", resamples=4)
    assert review.verdicts["verdict"].tolist() == ["review", "review", "review", "keep"]
    assert "is very strong" in review.verdicts.at["DELINQ", "reasons"]
    assert "A blank scores above every real answer" in review.verdicts.at["DEROG", "reasons"]
    assert {"VALUE", "JOB"} <= set(review.findings.query("check == 'left_out' and status == 'warn'")["variable"])
    power, summary = review.power, review.binning.summary.loc[review.power.index]
    textbook = sk.selection.discriminating_power(dev, review.binning, cross_fit=False).table["statistic"]
    for measure, theirs in {
        "iv": summary["iv"],
        "ks": summary["ks"],
        "gini": summary["gini"],
        "power": textbook[power.index],
    }.items():
        np.testing.assert_allclose(power[measure], theirs)
        assert power[measure].between(power[f"{measure}_low"], power[f"{measure}_high"]).all()
    delong = sk.validate(
        sk.scale(sk.fit_model(dev, review.binning, variables=["DEBTINC"]), decimals=6), dev
    ).performance
    assert power.at["DEBTINC", "gini_low"] == pytest.approx(delong["gini_low"].iloc[0], abs=0.01)

    review.to_excel(tmp_path / "review.xlsx")
    book, tables = openpyxl.load_workbook(tmp_path / "review.xlsx"), read_tables(tmp_path / "review.xlsx")
    assert (book.sheetnames[0], book.active.page_setup.fitToHeight) == ("Conclusion", 1)
    assert (
        as_frame(tables["verdicts"]).set_index("Variable")["Verdict"].str.lower().to_dict()
        == review.verdicts["verdict"].to_dict()
    )
    assert as_frame(tables["challenge"])["p-value"].tolist() == pytest.approx(review.challenge["p_value"].tolist())


def test_lending_club_shows_the_copy():
    frame = read_shared("data/lending_club_2018.csv.gz")[["loan_status", "issue_d", "grade", "grade.1", "dti"]]
    dev, later = sk.Sample(frame, "loan_status", date="issue_d").split_by_date("2018-07-01")
    verdicts = sk.review_shortlist(dev, ["grade", "grade.1", "dti"], out_of_time=later, **QUICK).verdicts
    assert verdicts.at["grade.1", "verdict"] == "drop" != verdicts.at["grade", "verdict"]
    assert "A copy of grade" in verdicts.at["grade.1", "reasons"]


def test_one_kaggle_row_makes_a_correlation():
    frame = read_shared("data/kaggle_customers.csv")[["id", "label"]].merge(read_shared("data/kaggle_payments.csv"))
    frame = frame.fillna({"highest_balance": frame["new_balance"]})[["label", "new_balance", "highest_balance"]]
    found = sk.review_shortlist(sk.Sample(frame, "label"), list(frame)[1:], **QUICK).findings
    assert found["message"].str.contains(r"0\.75 with \w+ rests on one row; the others give 0\.31").any()


def test_what_lacks_its_input_is_not_tested(small):
    found = sk.review_shortlist(small, ["income", "age", "term"], **QUICK).findings
    needs = "hold_out_power variable_psi period_psi woe_order woe_order_period direction protected challenger left_out"
    assert set(found.loc[found["check"].isin(needs.split()), "status"]) == {"not tested"}
    assert set(needs.split()) <= set(found["check"])


def test_nothing_usable_still_gives_a_workbook(small, tmp_path):
    sample = sk.Sample(small.frame.assign(leak=small.frame["bad"], fixed=1), "bad")
    for names in (["leak", "fixed"], ["fixed"]):
        review = sk.review_shortlist(sample, names, solver="exact")
        review.to_excel(tmp_path / "review.xlsx")
        assert set(as_frame(read_tables(tmp_path / "review.xlsx")["verdicts"])["Verdict"]) == {"Drop"}


def test_the_modellers_bins_are_used(small):
    theirs, _ = small.split()
    binning = sk.fit_binning(theirs, variables=["income"]).override(theirs, "income", cuts=[0, 2.3])
    review = sk.review_shortlist(small, ["income", "age"], binning=binning, resamples=2)
    assert review.binning["income"].bins.cuts == (0, 2.3)
    assert review.binning.table("income")["count"].sum() == 1500
    assert "too few for a reliable WoE" in review.verdicts.at["income", "reasons"]


@pytest.mark.parametrize(
    "text",
    [
        "income\r\nAge \r\n\r\n",
        "\ufeffincome, Age\n",
        "# agreed\nVariable\nincome\nAge",
        "No;Name;Note\n1;income;gross\n2;Age;years",
    ],
)
def test_a_shortlist_in_a_file(text, tmp_path):
    (tmp_path / "list.txt").write_text(text, "utf-8")
    assert listed_names(tmp_path / "list.txt", ["income", "age"]) == ["income", "Age"]


@pytest.mark.slow
def test_the_command(small, tmp_path, capsys, monkeypatch):
    monkeypatch.chdir(tmp_path)
    small.frame.to_csv("loans.csv", index=False)
    pd.DataFrame({"Variable": ["income", "age"]}).to_excel("list.xlsx", index=False)
    command = ["review", "loans.csv", "--target", "bad", "--resamples", "0", "--shortlist"]
    assert main([*command, "list.xlsx", "--descending", "age"]) == 0
    assert main([*command, "income,age", "--descending", "age", "--strict"]) == 1
    assert "age     drop" in capsys.readouterr().out
    assert main([*command, "incme"]) == 2
    assert "Did you mean 'income'" in capsys.readouterr().err


def test_develop_makes_the_same_checks(small):
    frame = small.frame.assign(sex=small.frame["age"] > 0)
    result = sk.develop(sk.Sample(frame, "bad", protected=["sex"]), expected={"term": "descending"}, solver="exact")
    assert result.funnel.at["sex", "reason"] == "A protected column."
    still_open = result.findings.query("status in ['warn', 'fail']")
    assert {("protected", "age"), ("direction", "term")} <= set(
        zip(still_open["check"], still_open["variable"], strict=True)
    )


@pytest.mark.slow
@pytest.mark.parametrize("alone", [0.0, 0.25])
def test_a_limit_that_matters_only_beside_the_balance_is_not_dropped(alone):
    frame = logistic_frame(8000, {"use": 0.8, "limit": alone, "income": -0.5})
    frame = frame.assign(balance=np.exp(frame["limit"] + frame["use"]), limit=np.exp(frame["limit"]))
    sample = sk.Sample(frame.drop(columns="use"), "bad")
    review = sk.review_shortlist(sample, ["balance", "limit", "income"], solver="exact", **QUICK)
    assert review.verdicts.at["limit", "verdict"] == "review"
    assert "try it in a ratio" in review.verdicts.at["limit", "reasons"]


def test_the_score_test_agrees_with_statsmodels():
    import statsmodels.api as sm

    frame = logistic_frame(20_000, {"a": 0.6, "b": 0.03, "c": 0})
    others, added = sm.add_constant(frame[["a"]].to_numpy()), frame[["b", "c"]].to_numpy()
    theirs = sm.GLM(frame["bad"], others, family=sm.families.Binomial()).fit().score_test(exog_extra=added)[1]
    ours = score_test(others, added, sk.Sample(frame, "bad").in_memory(), np.ones(len(frame)))
    assert ours == pytest.approx(theirs.item(), rel=1e-3)


def test_the_score_test_keeps_its_level_with_few_bads_and_repeated_customers():
    p_values = []
    for seed in range(100):
        frame = logistic_frame(600, {"a": 0.6, "noise": 0}, seed, intercept=-3).reset_index(names="customer")
        rows = sk.Sample(pd.concat([frame] * 3), "bad", id="customer").in_memory()
        classes = pd.get_dummies(pd.qcut(rows.frame["noise"], 10), drop_first=True).to_numpy(dtype=float)
        p_values.append(score_test(np.column_stack([np.ones(1800), rows.frame["a"]]), classes, rows, np.ones(1800)))
    assert np.mean(np.array(p_values) < 0.05) <= 0.1


@pytest.mark.slow
def test_tenure_beside_sequential_ids_is_not_dropped():
    frame = logistic_frame(4000, {"tenure": -0.6, "income": -0.5})
    frame = frame.assign(customer=(-frame["tenure"]).rank().astype(int), tenure=(60 + 15 * frame["tenure"]).round())
    review = sk.review_shortlist(sk.Sample(frame, "bad", id="customer"), ["tenure", "income"], solver="exact", **QUICK)
    assert review.verdicts.at["tenure", "verdict"] == "review"


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(4))
def test_a_weak_variable_on_a_small_book_is_unproven_and_not_dropped(seed):
    sample = sk.Sample(logistic_frame(2000, {"a": 0.7, "weak": 0.18}, seed, intercept=-3.1), "bad")
    review = sk.review_shortlist(sample, ["a", "weak"], solver="exact", **QUICK)
    assert not review.failed
    for message in review.findings.query("variable == 'weak' and status == 'inconclusive'")["message"]:
        assert message in review.verdicts.at["weak", "reasons"]
