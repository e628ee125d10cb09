"""Out-of-fold WoE does not let noise pass for signal."""

import numpy as np
import pandas as pd
import pytest
from helpers import fold_of_rows, logistic_frame, out_of_fold_woe
from scipy import stats

import scorecard_kit as sk
from scorecard_kit.selection.stepwise_rules import entry_level

# The rows (or customers), their bad rate, and a column of noise.
NOISE = {
    "numeric": (1500, 0.2, lambda rng, n: rng.normal(size=n)),
    "many levels": (1500, 0.2, lambda rng, n: np.char.add("L", rng.integers(0, 40, n).astype(str))),
    "few bads": (1500, 0.02, lambda rng, n: rng.normal(size=n)),
    "rare flag": (1500, 0.2, lambda rng, n: (rng.random(n) < 0.04).astype(int)),
    "flag under the least share": (6000, 0.1, lambda rng, n: (rng.random(n) < 0.008).astype(int)),
    "repeated customers": (400, 0.2, lambda rng, n: rng.normal(size=n)),
    "repeated customers, levels": (400, 0.2, lambda rng, n: rng.choice(list("abcdefgh"), n)),
}


def noise_sample(kind, seed, columns):
    rng, (rows, bad_rate, column) = np.random.default_rng(seed), NOISE[kind]
    frame = pd.DataFrame({f"x{i}": column(rng, rows) for i in range(columns)}).assign(bad=rng.random(rows) < bad_rate)
    if not kind.startswith("repeated"):
        return sk.Sample(frame, "bad")
    return sk.Sample(frame.loc[frame.index.repeat(rng.integers(1, 12, rows))].reset_index(names="id"), "bad", id="id")


def p_values(sample, **options):
    binning = sk.fit_binning(sample, solver="exact")
    return sk.selection.information_value(sample, binning, **options).table["p_value"]


@pytest.mark.slow
@pytest.mark.parametrize("kind", NOISE)
def test_noise_passes_no_more_often_than_the_level_allows(kind):
    found = pd.concat(p_values(noise_sample(kind, seed, 80), seed=seed) for seed in range(3))
    for level in (0.01, 0.05, 0.2):
        assert (found <= level).sum() <= stats.binom.ppf(0.99, len(found), level)
    assert (found <= 0.2).mean() > 0.08  # and not because nothing ever passes


def test_the_textbook_test_is_fooled():
    assert (p_values(noise_sample("numeric", 0, 60), cross_fit=False) <= 0.05).mean() > 0.3


@pytest.mark.parametrize("by_hand", [False, True])
def test_a_fold_takes_no_woe_from_its_own_outcomes(by_hand):
    frame = logistic_frame(2000, {"x": 0.8})
    sample = sk.Sample(frame, "bad")
    binning = sk.fit_binning(sample, solver="exact")
    binning = binning.override(sample, "x", cuts=[-1, 0, 1]) if by_hand else binning
    inside = fold_of_rows(sample) == 3
    woe = out_of_fold_woe(sample, binning["x"])[3][inside]
    group = pd.Series(woe, frame["x"][inside]).sort_index()
    assert group.is_monotonic_decreasing
    # Rebuild one bin's WoE from the other nine folds alone.
    others = frame[~inside]
    if by_hand:
        bads = others.loc[others["x"] < -1, "bad"]
        expected = np.log((1 - bads).sum() / (1 - others["bad"]).sum() / (bads.sum() / others["bad"].sum()))
        assert group.iloc[0] == pytest.approx(expected)
    taught = pd.Series(out_of_fold_woe(sample, binning["x"])[3], frame.index)[~inside]
    counts = pd.crosstab(taught, others["bad"], normalize="columns")
    np.testing.assert_allclose(np.log(counts[0] / counts[1]), counts.index, atol=1e-12)


def test_a_reversed_association_is_no_power():
    sample = noise_sample("numeric", 1, 30)
    table = sk.selection.discriminating_power(sample, sk.fit_binning(sample, solver="exact")).table
    reversed_ = table[table["direction"] > 0]
    assert len(reversed_) > 3
    assert (reversed_[["statistic", "bss"]] == 0).all(axis=None)
    assert (reversed_["in_sample"] > 0).any()


def test_the_level_to_enter_loosens_as_variables_enter():
    assert [entry_level(place, 50) for place in (1, 2, 10, 45)] == [0.001, 0.0061, 0.035, 0.05]
    assert entry_level(1, 1) == 0.05


@pytest.mark.slow
def test_a_long_list_of_noise_seldom_gives_any_model():
    samples = [noise_sample("numeric", seed, 20) for seed in range(10)]
    runs = [sk.selection.stepwise(sample, sk.fit_binning(sample, solver="exact")) for sample in samples]
    assert sum(bool(run.selected) for run in runs) <= 2


def test_noise_stays_out_of_an_hmeq_card(hmeq):
    noise = pd.DataFrame(np.random.default_rng(5).normal(size=(len(hmeq), 30))).add_prefix("noise_")
    dev, test = sk.Sample(hmeq.join(noise), "BAD").split(0.3, seed=2)
    ours, textbook = (sk.develop(dev, test, solver="exact", cross_fit=choice) for choice in (True, False))
    entrants = [sum(name.startswith("noise") for name in each.scorecard.variables) for each in (ours, textbook)]
    assert entrants[0] <= 2 < 6 <= entrants[1]
    assert ours.validation.performance.at["test", "gini"] > textbook.validation.performance.at["test", "gini"]
    run = ours.selections["bidirectional"]
    assert sk.selection.stepwise(dev, ours.binning, **run.settings).selected == run.selected


@pytest.mark.parametrize("rows", [20_000, 250_000])  # the larger takes its cuts from a draw
@pytest.mark.parametrize("seed", range(4))
def test_a_rare_flag_has_its_bin_in_the_whole_sample_and_in_every_fold(rows, seed):
    rng = np.random.default_rng(seed)
    flag = rng.random(rows) < 0.01
    frame = pd.DataFrame({"number": flag * 1, "word": np.where(flag, "yes", "no")})
    sample = sk.Sample(frame.assign(bad=rng.random(rows) < np.where(flag, 0.3, 0.04)), "bad")
    table = sk.selection.information_value(sample, sk.fit_binning(sample, solver="exact")).table
    goods, bads = pd.crosstab(flag, sample.frame["bad"], normalize="columns").to_numpy().T
    assert table.at["number", "in_sample"] == pytest.approx((goods - bads) @ np.log(goods / bads))
    assert table.at["number", "statistic"] == pytest.approx(table.at["word", "statistic"])
    assert table.at["number", "statistic"] > 0.95 * table.at["number", "in_sample"]
