import numpy as np
import pandas as pd
import pytest
from statsmodels.stats.proportion import proportion_confint

import scorecard_kit as sk
from scorecard_kit.binning.by_period import period_counts
from scorecard_kit.validation.bad_rates import bad_rate_intervals


@pytest.fixture
def loans():
    rng = np.random.default_rng(0)
    x = rng.normal(size=3000)
    day = pd.Series(pd.Timestamp("2024-01-01") + pd.to_timedelta(rng.integers(0, 120, 3000), "D"))
    bad = (rng.random(3000) < 1 / (1 + np.exp(1 - x))).astype(int)
    frame = pd.DataFrame({"x": x, "bad": bad, "day": day, "w": rng.uniform(1, 3, 3000)})
    frame.loc[::50, "x"] = np.nan
    frame.loc[::70, "day"] = pd.NaT
    return frame


@pytest.mark.parametrize("streamed", [False, True])
def test_the_table_is_that_of_pandas(loans, streamed, tmp_path):
    sample = sk.Sample(loans, "bad", date="day", weight="w")
    binning = sk.fit_binning(sample, solver="exact", max_bins=3)
    if streamed:
        loans.sort_values("day", ascending=False).to_parquet(tmp_path / "loans.parquet", row_group_size=400)
        sample = sk.Sample.from_parquet(tmp_path / "loans.parquet", "bad", date="day", weight="w")
    keys = [loans["day"].dt.strftime("%Y-%m").fillna("No date"), binning["x"].bins.assign(loans["x"])]
    expected = loans.assign(rows=1, bads=loans["w"] * loans["bad"]).groupby(keys)[["rows", "w", "bads"]].sum()
    table = binning.period_table(sample, "x").query("rows > 0")
    assert list(zip(table["period"], table["bin"], strict=True)) == expected.index.tolist()
    np.testing.assert_allclose(table[["rows", "count", "bads"]], expected)
    np.testing.assert_allclose(table["bad_rate"], expected["bads"] / expected["w"])


def test_it_needs_a_date_column(loans):
    sample = sk.Sample(loans[["x", "bad"]], "bad")
    with pytest.raises(sk.ScorecardError, match="no date column.*date="):
        sk.fit_binning(sample, solver="exact").period_table(sample, "x")


def test_intervals_are_exact_and_count_a_repeated_customer_once(loans):
    once = sk.Sample(loans, "bad", date="day", ignore=["w"])
    binning = sk.fit_binning(once, solver="exact", max_bins=3)
    counts = binning["x"].counts[binning["x"].shown]
    expected = proportion_confint(counts.bad_rows, counts.rows, method="beta")
    np.testing.assert_allclose(bad_rate_intervals(once, counts), expected)
    assert len(period_counts(once, binning["x"])) == len(binning.period_table(once, "x"))

    thrice = sk.Sample(pd.concat([loans.assign(id=loans.index, w=7.0)] * 3), "bad", id="id", weight="w", date="day")
    repeated = binning.recount(thrice)["x"]
    np.testing.assert_allclose(bad_rate_intervals(thrice, repeated.counts[repeated.shown]), expected)
