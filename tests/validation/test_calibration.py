"""Calibration, grades, cut-offs, segments, shifts and reasons, against computations on the rows."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from helpers import card_of, logistic_frame
from scipy import stats
from sklearn.metrics import brier_score_loss, roc_auc_score

import scorecard_kit as sk
from scorecard_kit.validation.grades import grade_tests


@pytest.fixture(scope="module")
def rows(developed, loans):
    frame = loans[1].frame
    return frame.join(developed.scorecard.score(frame, points=True)).assign(bad=(frame["status"] == "Bad").astype(int))


@pytest.mark.parametrize(
    ("accounts", "bads", "pd_", "expected"),
    [
        (1000, 0, 0.002, [0.9546347, 1]),
        (500, 9, 0.01, [0.0461885, 0.0671102]),
        (200, 15, 0.05, [0.0592925, 0.0781344]),
        (50, 20, 0.3, [0.0641976, 0.0848026]),
    ],
)
def test_the_grade_tests_match_r(accounts, bads, pd_, expected):
    assert np.round(grade_tests(accounts, bads, pd_), 7).tolist() == expected


def test_the_figures_of_a_sample(developed, rows):
    check = developed.validation
    figures, log_odds = check.performance.loc["test"], np.log(rows["pd"] / (1 - rows["pd"]))
    assert figures["brier"] == pytest.approx(brier_score_loss(rows["bad"], rows["pd"]))
    assert figures["slope"] == pytest.approx(
        sm.Logit(rows["bad"], sm.add_constant(log_odds)).fit(disp=0).params.iloc[1]
    )
    assert figures["intercept"] == pytest.approx(
        sm.Logit(rows["bad"], np.ones(len(rows)), offset=log_odds).fit(disp=0).params.item()
    )
    scores = rows.groupby("bad")["score"]
    assert figures["divergence"] == pytest.approx(np.diff(scores.mean())[0] ** 2 / scores.var(ddof=0).mean())

    cuts = [float(band[1:].split(",")[0]) for band in check.gains.query("sample == 'test'")["band"]]
    observed, expected = (
        rows.assign(good=1 - rows[key]).groupby(np.digitize(rows["score"], cuts))[[key, "good"]].sum()
        for key in ("bad", "pd")
    )
    statistic = stats.chisquare(observed.to_numpy(), expected.to_numpy(), axis=None).statistic
    assert figures[["hosmer_lemeshow", "hosmer_lemeshow_p_value"]].tolist() == pytest.approx(
        [statistic, stats.chi2.sf(statistic, 10)]
    )
    before = check.performance.loc["development"]
    z = (before["gini_out_of_fold"] - figures["gini"]) / np.hypot(before["gini_error"], figures["gini_error"])
    assert figures["gini_drop_p_value"] == pytest.approx(stats.norm.sf(z))


def test_a_master_scale(developed, loans, rows):
    scale = [{"grade": "A", "max_pd": 0.03, "pd": 0.015}, {"grade": "C", "max_pd": 1}, {"grade": "B", "max_pd": 0.12}]
    check = sk.validate(developed.scorecard, test=loans[1], grades=scale)
    grades, by_grade = (
        check.grades.set_index("grade"),
        rows.groupby(pd.cut(rows["pd"], [0, 0.03, 0.12, 1]), observed=False),
    )
    assert grades["count"].to_dict() == dict(zip("ABC", by_grade.size(), strict=True))
    assert grades["pd"].tolist() == pytest.approx([0.015, *by_grade["pd"].mean().iloc[1:]])
    assert grades["lowest_score"][:2].tolist() == by_grade["score"].min().iloc[:2].tolist()
    for _, grade in grades.iterrows():
        theirs = stats.binomtest(int(grade["bads"]), int(grade["count"]), grade["pd"], "greater")
        assert grade["binomial_p_value"] == pytest.approx(theirs.pvalue)
    assert check.performance["herfindahl"].item() == pytest.approx(((by_grade.size() / len(rows)) ** 2).sum())
    with pytest.raises(sk.ScorecardError, match="last must reach 1"):
        sk.validate(developed.scorecard, test=loans[1], grades={"A": 0.1, "B": 0.5})


def test_weights_and_repeats_do_not_make_evidence():
    frame = logistic_frame(3000, {"x": 1}).reset_index(names="id")
    card, keys = card_of(sk.Sample(frame[["x", "bad"]], "bad")), ["hosmer_lemeshow", "slope", "brier"]
    once = sk.validate(card, test=sk.Sample(frame, "bad"))
    for sample in (
        sk.Sample(frame.assign(w=500), "bad", weight="w"),
        sk.Sample(pd.concat([frame] * 5), "bad", id="id"),
    ):
        again = sk.validate(card, test=sample)
        pd.testing.assert_frame_equal(again.performance[keys], once.performance[keys], rtol=1e-6)
        pd.testing.assert_series_equal(again.grades["jeffreys_p_value"], once.grades["jeffreys_p_value"], rtol=1e-6)


def test_segments_and_periods_equal_their_own_samples(developed, loans):
    check, test = developed.validation, loans[1]
    for table, column, label, mask in (
        ("segment", "segments", "Broker", test.frame["channel"] == "Broker"),
        ("period", "periods", "2023Q2", test.frame["opened"].between("2023-04-01", "2023-06-30")),
    ):
        alone, where = (
            sk.validate(developed.scorecard, test=test.take(mask.to_numpy())),
            f"sample == 'test' and {table} == '{label}'",
        )
        np.testing.assert_allclose(
            getattr(check, column).query(where).iloc[0, 2:].astype(float), alone.performance.iloc[0]
        )
        np.testing.assert_allclose(getattr(check, f"{table}_stability").query(where)["psi"], alone.stability["psi"])


def test_cutoffs_and_swap_sets(developed, rows):
    check = developed.validation
    for row in check.cutoffs.query("sample == 'test'").itertuples():
        approved = rows["score"] >= row.cutoff
        assert (row.approval_rate, row.bad_rate) == pytest.approx((approved.mean(), rows["bad"][approved].mean()))
    for row in check.swaps.query("sample == 'test'").itertuples():
        new, old = rows["score"] >= row.cutoff, rows["old_score"] >= row.existing_cutoff
        assert abs(new.mean() - old.mean()) < 0.015
        assert (row.swap_in_share, row.swap_out_bad_rate) == pytest.approx(
            ((new & ~old).mean(), rows["bad"][old & ~new].mean())
        )
    assert check.existing.at["test", "other_gini"] == pytest.approx(
        2 * roc_auc_score(rows["bad"], -rows["old_score"]) - 1
    )


def test_an_existing_pd_with_gaps(developed, rows):
    sample = sk.Sample(rows.assign(old=rows["pd"].mask(rows["age"] < 25)), "bad", special_codes={"utilisation": [-9]})
    with pytest.raises(sk.ScorecardError, match="existing_higher_is_safer=False"):
        sk.validate(developed.scorecard, test=sample, existing_score="old")
    test = sk.validate(developed.scorecard, test=sample, existing_score="old", existing_higher_is_safer=False).existing
    assert test[["difference", "p_value", "rows_left_out"]].iloc[0].tolist() == [0, 1, (rows["age"] < 25).sum()]


def test_a_shift_undoes_oversampling(tmp_path):
    population = logistic_frame(60_000, {"a": 0.8, "b": 0.5}, intercept=-3.5)
    card = card_of(sk.Sample(population[(population["bad"] == 1) | (population.index % 10 == 0)], "bad"))
    shifted = sk.shift(card, population["bad"].mean(), oversampled=True)
    figures = sk.validate(shifted, test=sk.Sample(population, "bad")).performance.iloc[0]
    assert figures["mean_pd"] == pytest.approx(figures["bad_rate"], rel=0.04)
    assert figures["psi"] < 0.01
    assert shifted.points.iloc[-1][["variable", "points"]].tolist() == [
        "Base points",
        pytest.approx(20 * np.log2(10), abs=1),
    ]
    assert (shifted.score(population)["score"] - card.score(population)["score"] == shifted.base_points).all()
    shifted.save(tmp_path / "card.json")
    assert sk.Scorecard.load(tmp_path / "card.json") == shifted
    same_mix = sk.shift(card, 0.1, oversampled=False)
    assert same_mix.development_counts.share @ card.scaling.probability_of_default(
        np.array(same_mix.development_scores)
    ) == pytest.approx(0.1, rel=0.02)


def test_reasons_against_the_mean_and_the_cutoff(developed, loans):
    card, frame = developed.scorecard, loans[0].frame
    points = card.score(frame, points=True)
    parts = points.filter(like="_points").set_axis(card.variables, axis="columns")
    assert card.baselines(550) == pytest.approx(parts[points["score"].between(547, 553)].mean().to_dict(), abs=3)
    assert sum(card.baselines(550).values()) == pytest.approx(550)
    for cutoff, baseline in ((None, parts.mean()), (550, pd.Series(card.baselines(550)))):
        reasons, lost = (
            card.reasons(frame, cutoff=cutoff, wording={"UTILISATION": "Near your limits"}),
            baseline - parts,
        )
        given = lost.max(axis="columns") > 0
        np.testing.assert_allclose(reasons["points_lost_1"][given], lost.max(axis="columns")[given])
        assert (
            reasons["reason_1"][given].tolist()
            == lost.idxmax(axis="columns").replace("utilisation", "Near your limits")[given].tolist()
        )
