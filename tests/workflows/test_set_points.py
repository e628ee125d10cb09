"""Neutral or worst points for missing values and codes, from the fit to the pack."""

import sqlite3

import docx
import numpy as np
import openpyxl
import pandas as pd
import pytest
import statsmodels.api as sm

import scorecard_kit as sk

EDIT = {"variable": "debt", "points": {"missing": "neutral", "-9": "worst", "-8": "worst"}, "reason": "Feed is new"}


@pytest.fixture(scope="module")
def frame():
    """Blanks are very risky, -9 is safe, and -8 never occurs."""
    rng = np.random.default_rng(0)
    debt, age, kind = rng.normal(0, 1, 4000).round(2), rng.normal(0, 1, 4000).round(2), rng.random(4000)
    risk = np.select([kind < 0.2, kind < 0.3], [2.5, -1], debt) - 0.7 * age - 2
    debt = np.select([kind < 0.2, kind < 0.3], [np.nan, -9], debt)
    return pd.DataFrame({"debt": debt, "age": age, "bad": (rng.random(4000) < 1 / (1 + np.exp(-risk))).astype(int)})


@pytest.fixture(scope="module")
def loans(frame):
    return sk.Sample(frame, "bad", special_codes={"debt": [-9, -8]})


@pytest.fixture(scope="module")
def result(loans):
    return sk.develop(loans, solver="exact", overrides=[EDIT])


@pytest.mark.parametrize("fit", ["woe", "bins"])
@pytest.mark.parametrize("options", [{}, {"higher_is_safer": False, "shrink": False}, {"score_range": (300, 850)}])
def test_points_are_exactly_neutral_and_worst(frame, result, fit, options):
    card = result.refit(fit=fit, **options).scorecard
    debt, age = card.characteristics["debt"], card.characteristics["age"]
    points = card.scaling.sign * np.array(debt.points)
    assert debt.points[debt.bins.missing_bin] == age.points[age.bins.missing_bin]  # never seen, so of WoE 0
    assert set(points[list(debt.bins.special_bins)]) == {points[: debt.bins.regular].min()}
    assert not any(debt.by_policy)
    assert card.score(frame)["pd"].mean() == pytest.approx(frame["bad"].mean(), abs=0.002)


def test_the_coefficients_are_statsmodels_on_the_woe_that_the_points_use(frame, result):
    columns = {}
    for name in result.model.variables:
        labels = result.binning.transform(frame, [name], labels=True)[name].astype(str)
        goods, bads = (1 - frame["bad"]).groupby(labels).sum(), frame["bad"].groupby(labels).sum()
        woe = np.log(goods / goods.sum() / (bads / bads.sum()))
        np.testing.assert_allclose(result.binning.table(name).set_index("bin")["woe"][woe.index], woe)
        if name == "debt":
            woe["Missing"] = 0
            woe["Special -9"] = woe.min()
        columns[name] = labels.map(woe)
    fitted = sm.Logit(frame["bad"], sm.add_constant(pd.DataFrame(columns))).fit(disp=0)
    np.testing.assert_allclose(result.model.coefficients["estimate"], fitted.params, atol=1e-6)


def test_figures_out_of_fold_keep_no_credit_for_what_was_given_up(frame, loans, result):
    plain = sk.develop(loans, solver="exact")
    assert result.model.statistics["gini_out_of_fold"] < plain.model.statistics["gini_out_of_fold"] - 0.1
    assert result.funnel.at["debt", "iv_out_of_fold"] < plain.funnel.at["debt", "iv_out_of_fold"] / 2
    fresh = sk.develop(sk.Sample(frame, "bad", special_codes={"debt": [-9, -8]}), solver="exact")
    pd.testing.assert_frame_equal(plain.funnel, fresh.funnel)  # nothing cached for the edit is used without it
    pd.testing.assert_frame_equal(plain.correlation, fresh.correlation)
    assert result.funnel.at["debt", "iv"] == pytest.approx(plain.funnel.at["debt", "iv"], abs=0.01)


def test_a_variable_with_only_its_blanks_to_tell_leaves_when_they_are_neutral(frame):
    flags = sk.Sample(frame.assign(debt=frame["debt"] * 0), "bad")
    edit = {"variable": "debt", "points": {"missing": "neutral"}}
    assert sk.develop(flags, solver="exact", overrides=[edit]).scorecard.variables == ["age"]


def test_a_blank_is_judged_by_the_points_that_it_gets(frame):
    safe_blanks = sk.Sample(frame.assign(age=frame["age"].mask(frame["age"] > 1.2)), "bad")
    first = sk.develop(safe_blanks, variables=["age"], force_in=["age"], solver="exact")
    second = first.edited(sk.bin_edits.set_points(first.binning, "age", "missing", "worst", reason="Policy"))
    statuses = [each.findings.query("check == 'blank_rewarded'")["status"].tolist() for each in (first, second)]
    assert statuses == [["warn"], ["pass"]]


def test_a_set_bin_is_not_unseen_in_python_or_sql(result):
    card = result.refit(unseen="error").scorecard
    rows = pd.DataFrame({"debt": [-8, -9, np.nan, 0.0], "age": 0.0})
    scores = card.score(rows)["score"].tolist()
    assert scores[0] == scores[1] < scores[2]
    connection = sqlite3.connect(":memory:")
    rows.to_sql("applicants", connection)
    assert (
        pd.read_sql(sk.export.sql(card, table="applicants", dialect="sqlite"), connection)["score"].tolist() == scores
    )
    connection.close()


@pytest.mark.slow
@pytest.mark.parametrize("options", [{}, {"fit": "bins", "higher_is_safer": False, "unseen": "worst"}])
def test_the_pack_says_so_rebuilds_the_points_and_replays(frame, result, tmp_path, options):
    result = result.refit(**options)
    result.to_excel(tmp_path / "pack.xlsx")
    book = openpyxl.load_workbook(tmp_path / "pack.xlsx", data_only=True)
    for sheet in ("Binning", "Scorecard", "Model"):
        cells = [str(value) for row in book[sheet].values for value in row]
        assert "set by hand to neutral" in " ".join(cells)
        assert "Feed is new" in " ".join(cells)
        assert "NO" not in cells
    assert sk.replay(tmp_path / "pack.xlsx", frame).same
    read_back = sk.read_points_table(tmp_path / "pack.xlsx", sheet="Scorecard")
    assert read_back.score(frame)["score"].tolist() == result.scorecard.score(frame)["score"].tolist()
    result.to_word(tmp_path / "pack.docx")
    assert any("Reason: Feed is new" in each.text for each in docx.Document(tmp_path / "pack.docx").paragraphs)


def typed(path, sheet, level, value):
    book = openpyxl.load_workbook(path)
    row = next(row for row in book[sheet].iter_rows() if level in [cell.value for cell in row])
    place = [cell.value for cell in row].index(level)
    row[place + 4].value, row[place + 5].value = value, "Typed"
    book.save(path)


def test_points_are_set_and_taken_back_in_the_bins_workbook(loans, tmp_path):
    binning, path = sk.fit_binning(loans, variables=["debt"], solver="exact"), tmp_path / "bins.xlsx"
    sk.write_bins(binning, loans, path)
    typed(path, "Points", "Missing", "Neutral")
    edited = sk.read_bins(path, loans, binning)
    assert edited["debt"].hand_points == ("neutral", "", "")
    sk.write_bins(edited, loans, path, overwrite=True)
    assert sk.read_bins(path, loans, edited) == edited
    typed(path, "Points", "Missing", None)
    assert sk.read_bins(path, loans, edited)["debt"].hand_points == ()
    typed(path, "Points", "-9", "best")
    with pytest.raises(sk.ScorecardError, match=r"sheet 'Points', cell .*'best'"):
        sk.read_bins(path, loans, edited)


def test_a_workbook_of_version_1_leaves_set_points_as_they_are(loans, result, tmp_path):
    path = tmp_path / "bins.xlsx"
    sk.write_bins(result.binning, loans, path)
    book = openpyxl.load_workbook(path)
    del book["Points"]
    book.custom_doc_props["scorecard_kit.bins"].value = "1"
    book.save(path)
    typed(path, "Missing and special", "-9", "0")
    assert sk.read_bins(path, loans, result.binning)["debt"].hand_points == ("neutral", "", "worst")
