"""Small levels keep a real effect, and rare ones are pooled."""

import numpy as np
import openpyxl
import pandas as pd
import pytest
from helpers import as_frame, read_tables, sample_of
from scipy.special import expit
from sklearn.metrics import roc_auc_score

import scorecard_kit as sk
from scorecard_kit.core.applicants import expected_scores


def test_rare_levels_are_pooled(fit):
    rare = [(f"r{i}", 4, 4 * (i % 2)) for i in range(30)]
    groups = fit(sample_of(("a", 1000, 50), ("b", 1000, 200), *rare))["x"].bins.groups
    assert [len(group) for group in groups] == [1, 1, 30]


def dealers(spread, seed, rows=14_400, levels=180):
    """Development and new rows, with a real effect of this spread for each dealer."""
    rng = np.random.default_rng(seed)
    effect, dealer, x = rng.normal(0, spread, levels), rng.integers(0, levels, 3 * rows), rng.normal(size=3 * rows)
    bad = rng.random(3 * rows) < expit(-2.2 + effect[dealer] + 0.2 * x)
    frame = pd.DataFrame({"dealer": [f"D{number}" for number in dealer], "x": x, "bad": bad})
    return frame[:rows], frame[rows:]


def test_many_small_levels_keep_their_effect():
    development, new = dealers(0.8, seed=0)
    card = sk.develop(sk.Sample(development, "bad")).scorecard
    assert 2 * roc_auc_score(new["bad"], expected_scores(card, new)["pd"]) - 1 > 0.35


@pytest.mark.parametrize("seed", range(5))
def test_many_levels_of_noise_stay_out(seed):
    assert sk.develop(sk.Sample(dealers(0, seed)[0], "bad"), solver="exact").scorecard.variables == ["x"]


@pytest.mark.parametrize("solver", ["optbinning", "exact"])
@pytest.mark.parametrize(
    "others",
    [
        [("own", 5000, 200), ("rent", 5000, 1000)],
        [("own", 300, 6), ("rent", 9000, 900), ("other", 700, 200)],
        [("own", 9000, 450), ("rent", 1000, 400)],
    ],
)
@pytest.mark.parametrize("rare", [[("boat", 2, 0)], [("boat", 2, 0), ("tent", 9, 0), ("van", 6, 1)]])
def test_a_few_rare_rows_do_not_earn_the_best_group(others, rare, solver):
    card = sk.develop(sample_of(*others, *rare), solver=solver).scorecard
    scores = card.score(pd.DataFrame({"x": ["boat", "own"]}))["score"]
    assert scores[0] < scores[1]


def test_a_large_pool_speaks_for_itself():
    pool = [(f"town {number}", 10, number % 4 == 0) for number in range(80)]
    variable = sk.fit_binning(sample_of(("north", 4000, 400), ("south", 4000, 800), *pool))["x"]
    assert set(variable.bins.groups[0]) == set(variable.rare_levels) == {level for level, _, _ in pool}


def test_the_pack_names_the_rare_levels(tmp_path):
    pool = [(f"town {number:02d}", 2, number % 2) for number in range(20)]
    sk.develop(sample_of(("own", 5000, 200), ("rent", 5000, 1000), *pool)).to_excel(tmp_path / "pack.xlsx")
    notes = [cell for row in openpyxl.load_workbook(tmp_path / "pack.xlsx")["Binning"].values for cell in row]
    assert any("one pool: town 00; town 01" in str(note) for note in notes)
    listed = as_frame(read_tables(tmp_path / "pack.xlsx")["levels"])
    assert set(listed["Level"][listed["Pooled as rare"] == "Yes"]) == {level for level, _, _ in pool}
