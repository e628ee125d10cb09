"""A score, a PD or a rating grade that is in the data, against scikit-learn, statsmodels and plain pandas."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from helpers import read_shared
from scipy.stats import binom, ks_2samp
from sklearn.metrics import brier_score_loss, roc_auc_score

import scorecard_kit as sk
from scorecard_kit.validation.grade_order import in_usual_order

LETTERS = list("ABCDEF")


@pytest.fixture(scope="module")
def book():
    """One risk as a PD, as a score at 600 points for odds of 50 to 1, as its negative, and as grades."""
    rng = np.random.default_rng(5)
    log_odds = rng.normal(-2.3, 1, 6000)
    frame = pd.DataFrame({"risk": 1 / (1 + np.exp(-log_odds)), "w": rng.lognormal(0, 0.5, 6000)})
    frame["bad"] = (rng.random(6000) < frame["risk"]).astype(int)
    frame["points"] = 600 + 20 / np.log(2) * (-log_odds - np.log(50))
    frame["danger"] = -frame["points"]
    frame["grade"] = pd.qcut(log_odds, 6, labels=LETTERS).astype(str)
    frame["opened"] = pd.Timestamp("2023-01-01") + pd.to_timedelta(rng.integers(0, 700, 6000), "D")
    return frame


def figures(score, frame, **roles):
    return sk.validate(score, sk.Sample(frame, "bad", **roles)).performance.loc["development"]


def statuses(check, name):
    return check.findings.loc[check.findings["check"] == name, "status"].tolist()


@pytest.mark.parametrize(
    "score",
    [sk.ScoreColumn("points"), sk.ScoreColumn("risk", is_pd=True), sk.ScoreColumn("danger", higher_is_safer=False)],
    ids=lambda score: score.name,
)
def test_gini_and_ks_are_those_of_the_rows(book, score):
    bad = book["bad"] == 1
    assert figures(score, book)["ks"] == pytest.approx(ks_2samp(book["risk"][bad], book["risk"][~bad]).statistic)
    weighted = figures(score, book, weight="w")
    assert weighted["auc"] == pytest.approx(roc_auc_score(bad, book["risk"], sample_weight=book["w"]))
    assert weighted["mean_score"] == pytest.approx(np.average(book[score.name], weights=book["w"]))


@pytest.mark.parametrize(
    "score",
    [sk.ScoreColumn("risk", is_pd=True), sk.ScoreColumn("points", base_score=600, base_odds=50, pdo=20)],
    ids=["pd", "scaled"],
)
def test_calibration_is_that_of_the_rows(book, score):
    found = figures(score, book)
    log_odds = np.log(book["risk"] / (1 - book["risk"]))
    assert found["mean_pd"] == pytest.approx(book["risk"].mean())
    assert found["brier"] == pytest.approx(brier_score_loss(book["bad"], book["risk"]))
    assert found["slope"] == pytest.approx(sm.Logit(book["bad"], sm.add_constant(log_odds)).fit(disp=0).params.iloc[1])


def test_a_pd_that_is_too_low_fails_on_the_only_sample(book):
    check = sk.validate(sk.ScoreColumn("risk", is_pd=True), sk.Sample(book.assign(risk=book["risk"] / 2), "bad"))
    assert statuses(check, "calibration") == ["fail"]
    assert statuses(check, "grade_calibration") == ["fail"]
    assert check.failed


def test_nothing_passes_for_want_of_pds_or_of_a_second_sample(book):
    check = sk.validate(sk.ScoreColumn("points"), test=sk.Sample(book, "bad"))
    for name in ("calibration", "grade_calibration", "gini_drop", "score_psi"):
        assert statuses(check, name) == ["not tested"]


def test_a_drop_and_a_shift_are_measured_from_the_first_sample(book):
    later = book.assign(points=book["points"] + np.random.default_rng(0).normal(60, 60, len(book)))
    check = sk.validate(sk.ScoreColumn("points"), test=sk.Sample(book, "bad"), out_of_time=sk.Sample(later, "bad"))
    assert statuses(check, "gini_drop") == statuses(check, "score_psi") == ["fail"]
    assert "on the test sample to" in check.findings.set_index("check").at["gini_drop", "message"]


def test_the_bands_and_cut_offs_of_a_pd_are_in_its_own_terms(book):
    check = sk.validate(sk.ScoreColumn("risk", is_pd=True), sk.Sample(book, "bad"), grades={"Low": 0.05, "High": 1})
    for row in check.cutoffs.itertuples():
        assert row.approval_rate == pytest.approx((book["risk"] <= row.cutoff).mean())
    limit = float(check.gains["band"].iloc[-1].removeprefix("Up to ").removesuffix("%")) / 100
    assert check.gains["count"].iloc[-1] == (book["risk"] <= limit).sum()
    assert check.gains["share"].between(0.095, 0.105).all()
    assert max(map(len, check.gains["band"])) <= len("(12.34%, 12.34%]")
    assert check.grades["count"].tolist() == [(book["risk"] <= 0.05).sum(), (book["risk"] > 0.05).sum()]


def test_grades_are_tested_against_their_own_pds(book):
    pds = dict(zip(LETTERS, [0.02, 0.04, 0.08, 0.05, 0.18, 0.3], strict=True))
    check = sk.validate(sk.ScoreColumn("grade", order=LETTERS, pds=pds), sk.Sample(book, "bad"))
    by_grade = book.groupby("grade")["bad"].agg(["size", "sum"])
    assert check.grades["grade"].tolist() == LETTERS
    np.testing.assert_allclose(
        check.grades["binomial_p_value"], binom.sf(by_grade["sum"] - 1, by_grade["size"], list(pds.values()))
    )
    assert check.findings.set_index("check").at["grade_calibration", "message"].startswith("Grade D is")
    approved = check.cutoffs.set_index("cutoff")["approval_rate"]
    assert approved["B"] == pytest.approx(book["grade"].isin(["A", "B"]).mean())


def test_lending_clubs_sub_grades_rank_as_their_names_do():
    frame = read_shared("data/lending_club_2018.csv.gz")
    check = sk.validate(sk.ScoreColumn("sub_grade"), sk.Sample(frame, "loan_status", date="issue_d"))
    rank = frame["sub_grade"].rank(method="dense")
    assert check.performance["auc"].item() == pytest.approx(roc_auc_score(frame["loan_status"], rank))
    assert check.grades["grade"].tolist() == sorted(set(frame["sub_grade"]))
    assert check.periods["rows"].sum() == check.gains["count"].sum() == len(frame)


@pytest.mark.parametrize(
    "order",
    [
        ["A1", "A2", "A10", "B1"],
        ["A+", "A", "A-", "B+"],
        ["AAA", "AA+", "AA", "A", "BBB-", "BB", "CCC", "D"],
        ["Aaa", "Aa2", "A1", "Baa3", "Ba1", "B2"],
        ["Grade 2", "Grade 10"],
        ["1A", "1B", "2A", "10A"],
    ],
    ids=" ".join,
)
def test_the_usual_names_give_the_order_of_grades(order):
    assert in_usual_order("grade", sorted(order, reverse=True)) == order


@pytest.mark.parametrize("names", [["Low", "Medium", "High"], ["L", "M", "H"], ["G", "A", "R"], ["A", "B", "NR"]])
def test_other_names_need_an_order(names):
    with pytest.raises(sk.ScorecardError, match="do not show their order.*order="):
        in_usual_order("grade", names)


def test_an_ordered_categorical_gives_its_own_order(book):
    words = ["Prime", "Near prime", "Standard", "Watch", "Doubtful", "Bad"]
    band = pd.Categorical(book["grade"].map(dict(zip(LETTERS, words, strict=True))), words, ordered=True)
    by_letter = figures(sk.ScoreColumn("grade"), book)["gini"]
    assert figures(sk.ScoreColumn("band"), book.assign(band=band))["gini"] == by_letter


def test_a_few_whole_numbers_are_grades_already(book):
    frame = book.assign(rating=book["grade"].map(LETTERS.index) + 1)
    check = sk.validate(sk.ScoreColumn("rating", higher_is_safer=False), sk.Sample(frame, "bad"))
    assert check.grades["grade"].tolist() == list("123456")
    np.testing.assert_allclose(check.grades["bad_rate"], frame.groupby("rating")["bad"].mean())


@pytest.mark.parametrize("role", [{}, {"ignore": ["points"]}], ids=["candidate", "ignored"])
def test_rows_without_a_score_are_left_out_and_counted(book, role):
    points = book["points"].mask(book.index % 10 == 0).mask(book.index % 10 == 1, 9999)
    sample = sk.Sample(book.assign(points=points), "bad", date="opened", special_codes={"points": [9999]}, **role)
    check, scored = sk.validate(sk.ScoreColumn("points"), sample), book.index % 10 > 1
    assert check.performance["auc"].item() == pytest.approx(roc_auc_score(book["bad"][scored], book["risk"][scored]))
    assert check.unscored.loc["development"].tolist() == pytest.approx(
        [1200, 0.2, book["bad"][~scored].mean(), book["bad"][~scored].sum() / book["bad"].sum()]
    )
    assert check.periods["rows"].sum() == 4800
    assert statuses(check, "unscored_rows") == ["warn"]
    against = sk.validate(sk.ScoreColumn("risk", is_pd=True), sample, existing_score="points").existing
    assert against[["rows_left_out", "difference"]].to_numpy().tolist() == [[1200, pytest.approx(0)]]


def test_a_code_that_nobody_declared_draws_a_finding(book):
    frame = book.assign(points=book["points"].round().mask(book.index % 10 == 0, 9999))
    check = sk.validate(sk.ScoreColumn("points"), sk.Sample(frame, "bad", ignore=["points"]))
    assert "9999" in check.findings.set_index("check").at["column_values", "message"]


def test_repeating_a_customer_does_not_narrow_the_interval(book):
    frame = book.head(1000).assign(points=lambda rows: rows["points"].mask(rows.index % 7 == 0))
    repeated = frame.loc[frame.index.repeat(5)].reset_index(names="customer")
    once = figures(sk.ScoreColumn("points"), frame)["gini_error"]
    assert figures(sk.ScoreColumn("points"), repeated, id="customer")["gini_error"] == pytest.approx(once, rel=0.01)


@pytest.mark.parametrize("column", ["points", "grade"])
def test_parquet_in_several_files_gives_the_same(book, column, tmp_path):
    for number, start in enumerate(range(0, len(book), 2500)):
        book[start : start + 2500].to_parquet(tmp_path / f"part{number}.parquet")
    streamed, held = (
        sk.validate(sk.ScoreColumn(column), *sample.split_by_date("2024-06-01"))
        for sample in (sk.Sample.from_parquet(tmp_path, "bad", date="opened"), sk.Sample(book, "bad", date="opened"))
    )
    pd.testing.assert_frame_equal(streamed.periods, held.periods)
    pd.testing.assert_frame_equal(streamed.findings, held.findings)


def test_a_score_that_is_said_to_rank_backwards_fails(book):
    check = sk.validate(sk.ScoreColumn("danger", higher_is_safer=True), sk.Sample(book, "bad"))
    assert statuses(check, "gini") == ["fail"]


@pytest.mark.parametrize(
    ("score", "message"),
    [
        (lambda: sk.ScoreColumn("risk"), "'risk' has a Gini of -0.* is_pd=True"),
        (lambda: sk.ScoreColumn("points", is_pd=True), "'points' has 5.* A PD is from 0 to 1"),
        (lambda: sk.ScoreColumn("grade", is_pd=True), "not numbers"),
        (lambda: sk.ScoreColumn("grade", order=LETTERS[:-1]), "has 'F' in .* not among the grades"),
        (lambda: sk.ScoreColumn("grade", order=[*LETTERS, "a"]), "List each of them once"),
        (lambda: sk.ScoreColumn("grade", order=LETTERS, pds={"A": 0.1}), "'B'.* only one of"),
        (lambda: sk.ScoreColumn("grade", order={"A", "B"}), "is no list"),
        (lambda: sk.ScoreColumn("grade", higher_is_safer=True), "may mean the first or the last"),
        (lambda: sk.ScoreColumn("grade", pds={"A": 0.1, "B": 0.2, "C": 0.02}), "do not settle the order"),
        (lambda: sk.ScoreColumn("risk", order=["1.1", "1.10"]), "'1.1', '1.10' are one.* text="),
        (lambda: sk.ScoreColumn("grade", pds={"A": 2}), "PD of grade A"),
        (lambda: sk.ScoreColumn("risk", is_pd=True, higher_is_safer=True), "contradicts"),
        (lambda: sk.ScoreColumn("points", pdo=20), "not whole"),
        (lambda: sk.ScoreColumn("pionts"), "Did you mean 'points'"),
        (lambda: sk.ScoreColumn("bad"), "is the sample's target"),
        (lambda: sk.ScoreColumn("opened"), "not numbers"),
        (lambda: sk.ScoreColumn("empty"), "'empty' has no score"),
        (lambda: "points", r"Give ScoreColumn\('points'\)"),
    ],
)
def test_a_score_that_cannot_be_read_is_refused_with_the_remedy(book, score, message):
    with pytest.raises(sk.ScorecardError, match=message):
        sk.validate(score(), sk.Sample(book.assign(empty=np.nan), "bad"))


@pytest.mark.parametrize("names", [LETTERS, [1, 2, 3, 4, 5, 6]], ids=["lettered", "numbered"])
def test_a_grade_that_the_baseline_lacks_has_its_own_row_and_shifts_the_psi(book, names):
    later = book.assign(grade=book["grade"].map(dict(zip(LETTERS, names, strict=True))))
    earlier = later.assign(grade=later["grade"].replace({names[5]: names[4]}))
    score = sk.ScoreColumn("grade", higher_is_safer=False)
    check = sk.validate(score, sk.Sample(earlier, "bad"), out_of_time=sk.Sample(later, "bad"))
    grades = check.grades.query("sample == 'out_of_time'")
    assert dict(zip(grades["grade"], grades["count"], strict=True)) == dict.fromkeys(map(str, names), 1000)
    assert check.cutoffs.query("sample == 'out_of_time'")["approval_rate"].tolist() == pytest.approx(
        np.arange(6, 0, -1) / 6
    )
    assert statuses(check, "score_psi") == ["fail"]


def test_a_baseline_of_one_band_tests_no_shift(book):
    constant = sk.Sample(book.assign(points=500.5), "bad")
    check = sk.validate(sk.ScoreColumn("points"), constant, test=sk.Sample(book, "bad"))
    assert statuses(check, "score_psi") == ["not tested"]


def test_equal_pds_go_by_the_names_of_their_grades(book):
    pds = {"B": 0.04, "A": 0.04, "C": 0.08, "D": 0.1, "F": 0.3, "E": 0.3}
    assert sk.validate(sk.ScoreColumn("grade", pds=pds), sk.Sample(book, "bad")).grades["grade"].tolist() == LETTERS


def test_a_float32_pd_on_the_limit_of_a_grade_is_in_it(book):
    sample = sk.Sample(book.assign(risk=np.where(book["risk"] > 0.1, 0.2, 0.1).astype("float32")), "bad")
    check = sk.validate(sk.ScoreColumn("risk", is_pd=True), sample, grades={"A": 0.1, "B": 0.2, "C": 1})
    assert check.grades["count"].tolist() == [(book["risk"] <= 0.1).sum(), (book["risk"] > 0.1).sum(), 0]


def test_a_streamed_category_keeps_its_order(book, tmp_path):
    names = ["A3", "A2", "A1", "B3", "B2", "B1"]
    grade = pd.Categorical(book["grade"].map(dict(zip(LETTERS, names, strict=True))), names, ordered=True)
    book.assign(grade=grade).to_parquet(tmp_path / "loans.parquet")
    check = sk.validate(sk.ScoreColumn("grade"), sk.Sample.from_parquet(tmp_path / "loans.parquet", "bad"))
    assert check.grades["grade"].tolist() == names


def test_a_score_that_is_blanked_after_default_warns(book):
    blanked = book.assign(points=book["points"].mask((book["bad"] == 1) & (book.index % 2 == 0)))
    assert statuses(sk.validate(sk.ScoreColumn("points"), sk.Sample(blanked, "bad")), "unscored_rows") == ["warn"]


def test_a_bad_with_a_pd_of_zero_fails(book):
    frame = book.assign(risk=book["risk"].mask(book.index < 40, 0))
    check = sk.validate(sk.ScoreColumn("risk", is_pd=True), sk.Sample(frame, "bad"))
    assert check.findings.set_index("check").loc["zero_pd", ["value", "status"]].tolist() == [
        book["bad"][:40].sum(),
        "fail",
    ]


def test_a_score_that_holds_the_outcome_warns(book):
    sample = sk.Sample(book.assign(points=book["points"] - 500 * book["bad"]), "bad")
    assert statuses(sk.validate(sk.ScoreColumn("points"), sample), "leakage") == ["warn"]


@pytest.mark.parametrize("code", [0, 9999])
def test_a_code_in_a_hold_out_alone_draws_a_finding(book, code):
    clean = book.assign(points=book["points"].round())
    coded = clean.assign(points=clean["points"].mask(book.index % 20 == 0, code))
    check = sk.validate(sk.ScoreColumn("points"), sk.Sample(clean, "bad"), test=sk.Sample(coded, "bad"))
    assert f"Treats {code} as" in check.findings.set_index("check").at["column_values", "message"]


def test_a_period_that_has_shifted_is_named_in_a_single_sample(book):
    def finding(frame):
        check = sk.validate(sk.ScoreColumn("points"), sk.Sample(frame, "bad", date="opened"), period="quarter")
        return check.findings.query("check == 'score_psi' and group != ''").iloc[0]

    shifted = finding(book.assign(points=book["points"] + 40 * (book["opened"] >= "2024-10-01")))
    assert (finding(book)["status"], shifted["status"]) == ("pass", "fail")
    assert "in 2024Q4" in shifted["message"]
