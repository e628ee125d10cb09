"""The Summary and the committee paper."""

import math
import re
from dataclasses import replace

import numpy as np
import openpyxl
import pandas as pd
import pytest
from helpers import read_tables
from sheet_words import loans, sheet, table, words

import scorecard_kit as sk
from scorecard_kit.core.findings import FAIL, INCONCLUSIVE, NOT_TESTED, PASS, WARN, Finding, findings_table
from scorecard_kit.core.wording import catalogue
from scorecard_kit.report.document import Answer

JARGON = re.compile(r"out.of.fold|WoE|PSI|Hosmer|p-value|Gini|\binf\b|\bnan\b", re.IGNORECASE)


def having(result, *findings):
    found = [Finding(check, variable, 0.2, 0.1, status, "It moved.") for check, status, variable in findings]
    return replace(result, findings=findings_table(found))


def card_of(sign=1):
    points = pd.DataFrame(
        {
            "variable": ["x"] * 4 + ["home"] * 2,
            "bin": ["< 1", "[1, 2)", "[2, 3)", ">= 3", "own", "rent"],
            "points": sign * np.array([0, 20, 40, 60, 17, 0]) + 200,
        }
    )
    return sk.read_points_table(points, higher_is_safer=sign > 0).with_cutoff(400 + sign * 20)


def validated(noise=2.0, sign=1):
    first, second = (sk.Sample(loans(seed, noise), "bad", weight="w") for seed in (0, 1))
    return sk.validate(card_of(sign), first, test=second, existing_score="old")


@pytest.fixture(scope="module")
def checked():
    return validated(noise=6)


@pytest.mark.parametrize("sign", [1, -1])
def test_the_bad_rates_at_equal_approval_are_those_of_pandas(sign):
    frame = loans(1)
    ours = frame[(frame["x"] >= 1)]
    ranked = frame.sort_values("old", ascending=False)
    taken = (ours["w"].sum() - (ranked["w"].cumsum() - ranked["w"])).clip(0, ranked["w"])
    expected = [np.average(ours["bad"], weights=ours["w"]), np.average(ranked["bad"], weights=taken)]
    result = validated(sign=sign)
    rate = ours["w"].sum() / frame["w"].sum()
    assert result.at_equal_approval.loc["test"].tolist() == pytest.approx(
        [rate, *expected, expected[0] / expected[1] - 1]
    )
    paper = sheet(result, "committee")
    assert f"That approves {rate:.1%} of the test sample" in words(paper)
    assert [row[2] for row in table(paper, "committee_variables")] == [
        "Higher is safer.",
        "Safest: own. Riskiest: rent.",
    ]


def test_a_gain_is_claimed_only_where_it_is_shown(checked):
    assert re.search("fewer bad loans.*better. That is a gain only if", words(sheet(checked, "committee")))
    assert re.search("more bad loans.*worse than the score in use", words(sheet(validated(noise=0.01), "committee")))
    by_chance = replace(checked, existing=checked.existing.assign(ci_low=-0.01))
    assert "no clear gain" in words(sheet(by_chance, "committee"))
    alone = sk.develop(sk.Sample(loans(0, 6), "bad", ignore=["old", "w"]), existing_score="old", solver="exact")
    assert "no evidence of a gain: the score was built on those loans" in words(sheet(alone, "committee", "pack"))


@pytest.mark.parametrize("key", ["summary", "committee"])
@pytest.mark.parametrize("status", [FAIL, WARN, INCONCLUSIVE, NOT_TESTED, PASS])
def test_the_verdict_is_a_pass_only_if_all_passed_on_a_hold_out(checked, key, status):
    def answer(result):
        return next(block for block in sheet(result, key).blocks if isinstance(block, Answer))

    result = having(checked, ("gini", PASS, ""), ("vif", status, "x"))
    assert answer(result).status == status
    assert ("Every check passed" in answer(result).text) == (status == PASS)
    no_hold_out = replace(result, performance=result.performance.iloc[:1], fitted_on="development")
    assert answer(no_hold_out).status != PASS
    assert "has not been tested" in answer(no_hold_out).text


def test_alike_findings_do_not_crowd_the_summary(checked):
    alike = [(check, status, name) for check, status in (("vif", WARN), ("noise", INCONCLUSIVE)) for name in "abcdefg"]
    rows = table(sheet(having(checked, *alike, ("thin_bin", FAIL, "x")), "summary"), "top_findings")
    assert [row[0] for row in rows] == ["Fail: Thin bin", "Warn: VIF", "Inconclusive: 7 findings"]
    assert rows[1][1] == "a: It moved. This check has 6 more."


def test_every_check_has_plain_words(checked):
    checks = [key[len("next_steps.") : -len("_unit")] for key in catalogue() if re.fullmatch("next_steps.*_unit", key)]
    for check in checks:
        ((risk, meaning),) = table(sheet(having(checked, (check, WARN, "")), "committee"), "committee_risks")
        assert risk.startswith("Warn: ")
        assert "Other checks" not in risk or check in ("chosen_again", "challenger", "left_out")  # a review's
        assert not JARGON.search(meaning)
    paper = sheet(having(checked, *((check, WARN, "x") for check in checks)), "committee")
    assert len(table(paper, "committee_risks")) == 7
    assert not JARGON.search(words(paper))


def test_a_cut_off_that_approves_none_has_no_bad_rate():
    frame = loans(1)
    result = sk.validate(
        card_of(), sk.Sample(loans(0), "bad"), test=sk.Sample(frame.assign(x=0), "bad"), existing_score="old"
    )
    assert math.isnan(result.at_equal_approval.at["test", "change_in_bads"])
    text = words(sheet(result, "committee"))
    assert "approves none" in text
    assert not JARGON.search(text)


def test_sign_offs_are_carried_over_and_a_new_cut_off_is_pointed_out(tmp_path):
    path, sample = tmp_path / "paper.xlsx", sk.Sample(loans(0), "bad", ignore=["old", "w"])
    result = sk.develop(sample, solver="exact")
    cutoff = result.scorecard.development_scores[2]
    first = result.refit(cutoff=cutoff)
    first.to_excel(path, template="committee")
    book = openpyxl.load_workbook(path)
    ((name, cells),) = book.defined_names["sign_offs"].destinations
    book[name][cells][-1][1].value = "The chair"
    book.save(path)
    for again, is_stale in ((first, False), (result.refit(cutoff=cutoff + 1), True)):
        again.to_excel(path, template="committee")
        assert read_tables(path)["sign_offs"][-1][1] == "The chair"
        assert ("until they are renewed" in str(list(openpyxl.load_workbook(path).active.values))) == is_stale
