"""Profit by cut-off against plain pandas, and the bootstrap against a known truth."""

import numpy as np
import openpyxl
import pandas as pd
import pytest
from scipy.special import expit
from scipy.stats import norm

import scorecard_kit as sk
from scorecard_kit.cli import main

SCORE = sk.ScoreColumn("score")
TERMS = {"exposure": "amount", "margin": 0.08, "lgd": 0.6}


def book(rows=1500, seed=0):
    rng = np.random.default_rng(seed)
    quality = rng.normal(size=rows)
    return pd.DataFrame(
        {
            "score": np.round(550 + 20 * quality),
            "bad": (rng.random(rows) < expit(-2.2 - 1.2 * quality)).astype(int),
            "amount": rng.integers(500, 9000, rows).astype(float),
            "rate": rng.uniform(0.04, 0.12, rows),
            "severity": rng.uniform(0.3, 0.9, rows),
            "w": rng.uniform(1, 5, rows),
        }
    )


def by_pandas(loans, margin=0.08, lgd=0.6, weight=1.0):
    loans = loans.assign(w=weight, earns=loans.amount * margin * (1 - loans.bad), loses=loans.amount * lgd * loans.bad)
    rows = []
    for cutoff in sorted(loans.score.unique()):
        taken = loans[loans.score >= cutoff]
        loss = taken.w @ taken.loses
        rates = taken.w.sum() / loans.w.sum(), taken.w @ taken.bad / taken.w.sum()
        rows.append((cutoff, *rates, taken.w @ taken.amount, loss, taken.w @ taken.earns - loss))
    return pd.DataFrame(rows, columns=["cutoff", "approval_rate", "bad_rate", "exposure", "loss", "profit"])


def assert_same(table, expected):
    pd.testing.assert_frame_equal(table[expected.columns], expected, check_dtype=False, rtol=1e-9)


@pytest.mark.parametrize(("cap", "floor"), [(None, None), (0.03, None), (None, 0.9), (0.1, 0.75)])
def test_the_table_and_the_best_are_those_of_pandas(cap, floor):
    loans = book()
    sample = sk.Sample(loans, "bad", weight="w", derive={"lent": "amount * 1"})
    terms = {"exposure": "lent", "margin": "rate", "lgd": "severity"}
    plan = sk.strategy(SCORE, sample, **terms, max_bad_rate=cap, min_approval_rate=floor, cutoff=540.5)
    expected = by_pandas(loans, loans.rate, loans.severity, loans.w)
    assert_same(plan.table, expected)
    allowed = expected[(expected.bad_rate <= (cap or 1)) & (expected.approval_rate >= (floor or 0))]
    assert plan.best_cutoff == allowed.cutoff[allowed.profit.idxmax()]
    assert plan.interval[0] <= plan.best_cutoff <= plan.interval[1]
    assert plan.choices.at["chosen", "profit"] == pytest.approx(expected.profit[expected.cutoff > 540.5].iloc[0])
    assert "only booked loans" in repr(plan)


def test_pds_scores_of_risk_and_grades_approve_the_safer_side(tmp_path):
    loans = book()
    loans["score"] = np.digitize(loans.score, [520, 535, 550, 565])
    loans = loans.assign(
        risk=9 - loans.score, pd=(9 - loans.score) / 100, grade=[*map("EDCBA".__getitem__, loans.score)]
    )
    sample, expected = sk.Sample(loans, "bad"), by_pandas(loans)
    best = expected.profit.idxmax()
    for column, cutoffs in [
        (sk.ScoreColumn("risk", higher_is_safer=False), [9, 8, 7, 6, 5]),
        (sk.ScoreColumn("pd", is_pd=True), [0.09, 0.08, 0.07, 0.06, 0.05]),
        (sk.ScoreColumn("grade"), list("EDCBA")),
    ]:
        plan = sk.strategy(column, sample, **TERMS, cutoff=cutoffs[1])
        assert_same(plan.table, expected.assign(cutoff=cutoffs))
        assert plan.best_cutoff == cutoffs[best]
        assert plan.choices.at["chosen", "profit"] == pytest.approx(expected.profit[1])
        plan.to_excel(tmp_path / f"{column.name}.xlsx")
    with pytest.raises(sk.ScorecardError, match="higher_is_safer=False"):
        sk.strategy(sk.ScoreColumn("risk"), sample, **TERMS)


def test_it_says_why_there_is_no_best(tmp_path):
    loans = book()
    loans.loc[loans.score == loans.score.max(), "bad"] = 1
    sample = sk.Sample(loans, "bad")
    unmet = sk.strategy(SCORE, sample, **TERMS, max_bad_rate=0.01, min_approval_rate=0.9, cutoff=900)
    assert unmet.best_cutoff is unmet.interval is None
    assert "No cut-off has a bad rate of at most 1% and an approval rate of at least 90%" in repr(unmet)
    assert "approves none" in repr(unmet)
    unmet.to_excel(tmp_path / "strategy.xlsx")
    losing = sk.strategy(SCORE, sample, margin=0.001, lgd=1)
    assert losing.best_cutoff is None
    assert "No cut-off is profitable" in repr(losing)
    assert "least loss" in repr(sk.strategy(SCORE, sample, margin=0.001, lgd=1, min_approval_rate=0.5))


@pytest.mark.parametrize(
    ("value", "options", "message"),
    [
        (np.nan, {}, "'amount' .exposure=. has a blank in row 4"),
        (-5, {}, "negative value -5"),
        (np.inf, {}, "infinite"),
        (99999, {}, "special code 99999"),
        (0, {"exposure": "inverse"}, "Zero divisor"),
        (1, {"margin": 8}, "8% is 0.08"),
        (1, {"lgd": 60}, "60% is 0.6"),
        (1, {"lgd": "w"}, "Give shares from 0 to 1"),
        (1, {"margin": -0.1}, "margin=-0.1"),
        (1, {"margin": None}, "margin= is a NoneType"),
        (1, {"max_bad_rate": 5}, "5% is 0.05"),
        (1, {"exposure": "bad"}, "the sample's target"),
        (1, {"exposure": "amont"}, "amount"),
        (1, {"cutoff": "B"}, "cutoff='B'"),
    ],
)
def test_bad_terms_are_refused(value, options, message):
    loans = book(200)
    loans.loc[3, "amount"] = value
    sample = sk.Sample(loans, "bad", special_codes={"amount": [99999]}, derive={"inverse": "1 / amount"})
    with pytest.raises(sk.ScorecardError, match=message):
        sk.strategy(SCORE, sample, **TERMS | options)


def test_unscored_rows_are_counted_and_goods_need_no_lgd():
    loans = book()
    loans.loc[:9, ["score", "amount"]] = np.nan
    loans["severity"] = np.where(loans.bad, 0.6, np.nan)
    plan = sk.strategy(SCORE, sk.Sample(loans, "bad"), **TERMS | {"lgd": "severity"})
    assert_same(plan.table, by_pandas(loans[10:]))
    assert plan.rows_without_score == 10
    assert "left out: 10" in repr(plan)


def test_an_oversampled_card_has_its_outcomes_reweighted(tmp_path):
    loans = book()
    sample, rate = sk.Sample(loans, "bad"), loans.bad.mean()
    weights = np.where(loans.bad, 0.03 / rate, 0.97 / (1 - rate))
    assert_same(sk.strategy(SCORE, sample, **TERMS, default_rate=0.03).table, by_pandas(loans, weight=weights))

    card = sk.scale(sk.fit_model(sample, sk.fit_binning(sample, variables=["score"], solver="exact")))
    card = sk.shift(card, 0.03, oversampled=True)
    scores = card.score(loans)["score"]
    plan = sk.strategy(card, sample, **TERMS)
    assert_same(plan.table, by_pandas(loans.assign(score=scores), weight=weights))
    assert "oversampled" in repr(plan)
    assert sk.strategy(card, sample, **TERMS, default_rate=rate).table.bad_rate[0] == pytest.approx(rate)
    sk.validate(card, test=sample.split()[0]).to_excel(tmp_path / "validation.xlsx", template="committee")
    assert "oversampled" in str(list(openpyxl.load_workbook(tmp_path / "validation.xlsx")["Committee"].values))

    as_bad = sk.Sample(loans.iloc[1:], "bad")  # oversampled, or a real rise in defaults
    with pytest.raises(sk.ScorecardError, match="oversampled=False if its bads are the real mix"):
        sk.strategy(card, as_bad, **TERMS)
    assert sk.strategy(card, as_bad, **TERMS, oversampled=False).table.bad_rate[0] == pytest.approx(as_bad.bad_rate)
    assert sk.strategy(card, as_bad, **TERMS, oversampled=True).table.bad_rate[0] == pytest.approx(0.03, abs=1e-3)

    cutoff = scores.median()
    fairness = sk.fairness(card, sample, cutoff=cutoff, groups={"amount": [loans["amount"].median()]})
    assert fairness.approval_rate == pytest.approx(np.average(scores >= cutoff, weights=weights))
    compared = sk.compare_scores({"Card": card, "Column": SCORE}, sample)
    assert compared.table["bad_rate"].tolist() == pytest.approx([0.03, 0.03])
    assert compared.table["fitted_here"].tolist() == [True, False]


def test_streaming_the_scale_of_weights_and_copies_of_a_customer_change_nothing(tmp_path):
    loans = book().assign(id=range(1500))
    plan = sk.strategy(SCORE, sk.Sample(loans, "bad", weight="w", id="id"), **TERMS)
    pd.concat([loans] * 3).assign(w=lambda rows: rows.w * 10).to_parquet(tmp_path / "loans.parquet", index=False)
    other = sk.strategy(SCORE, sk.Sample.from_parquet(tmp_path / "loans.parquet", "bad", weight="w", id="id"), **TERMS)
    assert (other.best_cutoff, other.interval) == (plan.best_cutoff, plan.interval)
    assert other.profit_interval == pytest.approx(30 * np.array(plan.profit_interval))


def test_after_reject_inference_it_says_what_is_assumed():
    loans = book()[["score", "amount", "bad"]]
    accepts = sk.Sample(loans[loans.score >= 530], "bad")
    card = sk.scale(sk.fit_model(accepts, sk.fit_binning(accepts, variables=["score"], solver="exact")))
    everyone = sk.reject_inference.fuzzy_augmentation(accepts, loans[loans.score < 530].drop(columns="bad"), card)
    plan = sk.strategy(card, everyone, **TERMS)
    assert plan.table.exposure[0] == pytest.approx(loans.amount.sum())
    assert "reject inference (fuzzy augmentation)" in repr(plan)
    assert "only booked" not in repr(plan)


@pytest.mark.slow
def test_the_intervals_cover_the_truth_and_the_optimism_is_allowed_for():
    rows, runs = 2000, 150
    grid = np.linspace(-6, 6, 12001)
    risk = expit(-2.2 - 1.2 * grid)
    per_loan = (0.08 * (1 - risk) - 0.6 * risk) * norm.pdf(grid) * 0.001
    true_profit = rows * np.cumsum(per_loan[::-1])[::-1]
    figures = []
    for seed in range(runs):
        rng = np.random.default_rng(seed)
        score = rng.normal(size=rows)
        loans = pd.DataFrame({"score": score, "bad": (rng.random(rows) < expit(-2.2 - 1.2 * score)).astype(int)})
        plan = sk.strategy(SCORE, sk.Sample(loans, "bad"), margin=0.08, lgd=0.6)
        earned = np.interp(plan.best_cutoff, grid, true_profit)
        figures.append(
            {
                "cutoff_covered": plan.interval[0] <= grid[true_profit.argmax()] <= plan.interval[1],
                "profit_covered": plan.profit_interval[0] <= earned <= plan.profit_interval[1],
                "raw_error": plan.table.profit.max() - earned,
                "error": plan.expected_profit - earned,
            }
        )
    means = pd.DataFrame(figures).mean()
    assert 0.9 <= means.cutoff_covered <= 0.995
    assert 0.9 <= means.profit_covered <= 0.995
    assert abs(means.error) < means.raw_error / 2


@pytest.mark.slow
def test_a_settings_file_puts_it_in_a_pack_that_replays(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    book(3000)[["score", "amount", "bad"]].to_csv("loans.csv", index=False)
    (tmp_path / "model.toml").write_text(
        '[data]\nfile = "loans.csv"\n[sample]\ntarget = "bad"\n[binning]\nsolver = "exact"\n[scorecard]\ncutoff = 540\n'
        '[strategy]\nexposure = "amount"\nmargin = 0.08\nlgd = 0.6\n'
    )
    result = sk.Project.load("model.toml").run("pack.xlsx")
    test = result.samples["test"].frame
    assert_same(result.strategy.table, by_pandas(test.assign(score=result.scorecard.score(test)["score"])))
    assert "amount" in result.binning.variables
    texts = [cell for row in openpyxl.load_workbook("pack.xlsx")["Cut-off"].values for cell in row]
    assert {"Best cut-off: test sample", *result.strategy.answer} <= set(texts)
    assert "The chosen cut-off, 540," in result.strategy.answer[1]
    assert main(["replay", "pack.xlsx", "loans.csv"]) == 0


def test_develop_refuses_half_a_strategy():
    with pytest.raises(sk.ScorecardError, match="Give lgd= too"):
        sk.develop(sk.Sample(book(), "bad"), exposure="amount", margin=0.08)


def test_the_command_prints_the_answer_and_writes_it(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    loans = book()
    loans.to_csv("loans.csv", index=False)
    flags = "--target bad --score score --exposure amount --margin rate --lgd 0.6 --cutoff 540"
    assert main(["strategy", "loans.csv", *flags.split()]) == 0
    expected = by_pandas(loans, loans.rate)
    assert f"cut-off is {expected.cutoff[expected.profit.idxmax()]:g}." in capsys.readouterr().out
    assert openpyxl.load_workbook("strategy.xlsx").sheetnames == ["Strategy"]
