"""The check that finds an unfinished outcome window from the bad rates by period."""

from collections import Counter

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from helpers import read_shared
from scipy import stats

import scorecard_kit as sk
from scorecard_kit.checks.maturity import newest_fall, outcome_window
from scorecard_kit.checks.policy import load_policy

POLICY = load_policy()
MONTHS = pd.period_range("2023-01", periods=24, freq="M")
AGE = np.arange(24)[::-1] + 0.5  # in months, on the book's last day
LEVEL = np.ones(24)
EVEN = np.minimum(AGE / 12, 1)  # the share of a 12-month window's bads that have shown
HUMPED = stats.beta(2, 2).cdf(AGE / 12)
HUMPED_EARLY = stats.beta(2, 4).cdf(AGE / 12)
HUMPED_LATE = stats.beta(2, 2).cdf((AGE - 4) / 8)  # no loan is 90 days late in its first months
BETTER_MIX = np.linspace(1.4, 0.5, 24)


def book(factors, rows=20_000, unit="Q", rng=None, mean_pd=0.1, psi=0.0):
    """The table by period of a book that is 10% bad, times each month's factor. Without `rng` it has no noise."""
    count = np.full(24, rows / 24) if rng is None else rng.multinomial(rows, LEVEL / 24)
    bads = count * 0.1 * factors if rng is None else rng.binomial(count, 0.1 * factors)
    months = pd.DataFrame({"count": count, "bads": bads, "mean_pd": mean_pd * LEVEL, "psi": psi * LEVEL})
    periods = months.groupby(MONTHS.asfreq(unit).astype(str).rename("period"))
    table = periods[["count", "bads"]].sum().join(periods[["mean_pd", "psi"]].mean())
    return table.assign(effective_rows=table["count"]).reset_index()


def finding_on(table):
    (finding,) = outcome_window(table, POLICY)
    return finding


def statuses(factors, runs, **options):
    rng = np.random.default_rng(0)
    return Counter(finding_on(book(factors, rng=rng, **options)).status for _ in range(runs))


def alarms(counted):
    return (counted["warn"] + counted["fail"]) / counted.total()


def from_month(month, factor):
    return np.where(np.arange(24) >= month, factor, 1.0)


def in_months(months, factor):
    return np.where(np.isin(np.arange(24), months), factor, 1.0)


def of(result):
    (row,) = result.findings[result.findings["check"] == "outcome_window"].to_dict("records")
    return row


def test_the_finding_names_the_start_the_size_and_what_to_do():
    finding = finding_on(book(EVEN))
    assert (finding.status, finding.sample, finding.group) == ("fail", "new", "2024Q1")
    assert finding.value == pytest.approx(0.875)
    for words in ("From 2024Q1", "in 2024Q4", "expect 10.0%", "real improvement", "outcome_months= and observed_on="):
        assert words in finding.message


def test_the_p_value_is_that_of_weighted_least_squares_beside_the_strongest_rival():
    table = book(0.2 + 0.8 * EVEN, rng=np.random.default_rng(1))
    level, place = np.sqrt(table["bads"] / table["count"]), np.arange(8)
    precision = 4 * table["count"] / (1 - table["bads"].sum() / table["count"].sum())
    ramps = [np.maximum(place - start - 0.5, 0) ** power for start in range(6) for power in (1, 2)]

    def fit(ramp, *others):
        design = np.column_stack([ramp, np.ones(8), *others]).astype(float)
        return sm.WLS(level.to_numpy(), design, precision).fit(cov_type="fixed scale")

    rivals = [[place >= at] for at in range(1, 8)] + [[place == at] for at in range(8)]
    rivals += [[place == at, place > at] for at in range(1, 6)]
    z = max(min(fit(ramp, *rival).tvalues[0] for ramp in ramps) for rival in rivals)
    dispersion = max(min(fit(ramp).ssr for ramp in ramps) / 6, 1)
    assert newest_fall(table).p_value == pytest.approx(12 * stats.norm.cdf(z / np.sqrt(dispersion)), rel=1e-6, abs=0)


@pytest.mark.slow
@pytest.mark.parametrize("unit", ["M", "Q"])
@pytest.mark.parametrize("shown", [EVEN, HUMPED, HUMPED_EARLY, HUMPED_LATE], ids=["even", "humped", "early", "late"])
def test_an_unfinished_window_is_found(shown, unit):
    assert alarms(statuses(shown, 50, unit=unit)) >= 0.9


@pytest.mark.slow
@pytest.mark.parametrize("unit", ["M", "Q"])
@pytest.mark.parametrize("rows", [3_000, 20_000, 200_000])
def test_a_stationary_book_seldom_warns_and_does_not_fail(rows, unit):
    counted = statuses(LEVEL, 200, rows=rows, unit=unit)
    assert counted["warn"] <= 2
    assert not counted["fail"]
    assert counted["pass"] >= 160


OTHER_CAUSES = {
    "a shift that stays": from_month(15, 0.5),
    "a shift within a quarter": from_month(16, 0.5),
    "an early shift": from_month(3, 0.3),
    "one low quarter": in_months([18, 19, 20], 0.4),
    "one high quarter": in_months([15, 16, 17], 2.5),
    "a rise": 2 - EVEN,
}


@pytest.mark.parametrize("unit", ["M", "Q"])
@pytest.mark.parametrize("cause", ["a shift that stays", "a shift within a quarter", "an early shift", "a rise"])
def test_a_shift_or_a_rise_passes(cause, unit):
    assert finding_on(book(OTHER_CAUSES[cause], 200_000, unit)).status == "pass"


@pytest.mark.slow
@pytest.mark.parametrize("rows", [20_000, 200_000])
@pytest.mark.parametrize("cause", OTHER_CAUSES)
def test_the_window_is_not_blamed_for_other_movements(cause, rows):
    assert alarms(statuses(OTHER_CAUSES[cause], 50, rows=rows)) <= 0.02


@pytest.mark.parametrize(("unit", "month"), [("M", 23), ("Q", 21)])
def test_a_drop_in_the_newest_period_alone_is_neither_blamed_nor_passed(unit, month):
    finding = finding_on(book(from_month(month, 0.4), 200_000, unit))
    assert finding.status == "inconclusive"
    assert "a single shift" in finding.message


@pytest.mark.parametrize("unit", ["M", "Q"])
@pytest.mark.parametrize("month", [3, 12, 13, 17, 21])
def test_a_book_whose_unfinished_loans_are_all_coded_as_good_is_found(month, unit):
    finding = finding_on(book(from_month(month, 0.0), unit=unit, rng=np.random.default_rng(0)))
    assert finding.status == "fail"
    assert "all but vanishes" in finding.message


def test_one_bad_quarter_does_not_make_an_unfinished_window_pass():
    assert finding_on(book(EVEN * in_months([6, 7, 8], 4))).status != "pass"


def test_a_better_mix_that_the_pds_explain_passes_at_any_level_of_pd():
    assert finding_on(book(BETTER_MIX, 200_000, mean_pd=0.1 * BETTER_MIX)).status == "pass"
    assert finding_on(book(BETTER_MIX, 200_000, mean_pd=0.2 * BETTER_MIX)).status == "pass"


def test_a_worse_mix_does_not_hide_an_unfinished_window():
    assert finding_on(book(LEVEL, mean_pd=0.1 / np.maximum(EVEN, 0.2))).status == "fail"


def test_without_pds_a_fall_counts_unless_the_scores_moved_enough_to_explain_it():
    assert finding_on(book(EVEN, mean_pd=np.nan)).status == "fail"
    finding = finding_on(book(BETTER_MIX, 200_000, mean_pd=np.nan, psi=np.log(BETTER_MIX) ** 2))
    assert finding.status == "inconclusive"
    assert "without PDs" in finding.message


def test_a_fall_in_a_population_that_moved_only_warns():
    finding = finding_on(book(EVEN, psi=0.3))
    assert finding.status == "warn"
    assert "scores have moved" in finding.message


def test_samples_are_added_whatever_their_order_and_the_scale_of_their_weights():
    whole = book(EVEN, 5_000, rng=np.random.default_rng(2))
    half = whole.assign(effective_rows=whole["effective_rows"] / 2)
    heavy = half.assign(count=half["count"] * 50, bads=half["bads"] * 50)
    undated = whole[:1].assign(period="No date", bads=0)
    not_yet_known = whole[:1].assign(period="2025Q1", count=np.nan, bads=np.nan, mean_pd=np.nan)
    parts, alone = newest_fall(pd.concat([heavy[::-1], undated, not_yet_known, half])), newest_fall(whole)
    assert (parts.start, parts.newest) == (alone.start, alone.newest)
    assert (parts.size, parts.p_value) == pytest.approx((alone.size, alone.p_value))


def test_a_few_rows_in_the_newest_period_are_joined_to_the_one_before():
    table = book(LEVEL)
    stub = table[:1].assign(period="2025Q1", count=12, bads=0, effective_rows=12)
    finding = finding_on(pd.concat([table, stub]))
    assert finding.status == "pass"
    assert "2024Q4 to 2025Q1" in finding.message


@pytest.mark.parametrize(
    "table",
    [
        pd.DataFrame(),
        book(EVEN)[:3],
        book(EVEN, rows=900),
        book(0 * LEVEL),
        book(EVEN).assign(period="No date"),
        book(EVEN).assign(effective_rows=50),
    ],
    ids=["no table", "three periods", "few bads", "no bads", "no dates", "few customers"],
)
def test_too_little_is_not_tested(table):
    assert finding_on(table).status == "not tested"


@pytest.fixture(scope="module")
def young_loans():
    """As they stood on the book's last day, with loans that will go bad later coded as good."""
    rng = np.random.default_rng(0)
    age, risk = rng.integers(0, 731, 20_000), rng.normal(size=20_000)
    chance = 1 / (1 + np.exp(2.5 - risk))
    bad = (rng.random(20_000) < chance) & (rng.uniform(0, 365, 20_000) < age)
    return pd.DataFrame({"opened": np.datetime64("2024-12-31") - age, "risk": risk, "pd": chance, "bad": bad * 1})


@pytest.mark.slow
@pytest.mark.parametrize(
    ("months", "status", "words"),
    [(None, "fail", "give outcome_months="), (4, "warn", "left out already"), (12, "pass", "not fallen far enough")],
)
def test_unfinished_outcomes_coded_as_good_are_found_until_the_whole_window_is_declared(
    young_loans, months, status, words
):
    window = {"outcome_months": months, "observed_on": "2024-12-31"} if months else {}
    result = sk.validate(sk.ScoreColumn("pd", is_pd=True), sk.Sample(young_loans, "bad", date="opened", **window))
    finding = of(result)
    assert (finding["status"], finding["sample"]) == (status, "development")
    assert words in finding["message"]
    assert result.findings.set_index("check").at["excluded_rows", "status"] == "pass"


@pytest.fixture(scope="module")
def lending_club():
    frame = read_shared("data/lending_club_2018.csv.gz")[["loan_status", "issue_d", "grade", "dti"]]
    return sk.Sample(frame, "loan_status", date="issue_d")


@pytest.mark.slow
def test_lending_clubs_window_comes_first_in_every_workflow(lending_club):
    earlier, later = lending_club.split_by_date("2018-07-01")
    out_of_time = sk.develop(earlier, out_of_time=later, solver="exact")
    for result in (
        out_of_time,
        sk.develop(*lending_club.split(), solver="exact"),
        sk.validate(sk.ScoreColumn("grade", order=list("ABCDEFG")), lending_club),
        sk.monitor(out_of_time.scorecard, lending_club),
        sk.monitor(out_of_time.scorecard, later),
        sk.review_shortlist(earlier, ["grade", "dti"], out_of_time=later, resamples=0, shuffles=99, solver="exact"),
    ):
        assert of(result)["status"] in ("warn", "fail")
        assert "10.2% in 2018-12" in of(result)["message"]
    assert out_of_time.findings["check"].iloc[0] == "outcome_window"
