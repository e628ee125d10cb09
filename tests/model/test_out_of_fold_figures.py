"""What the binning flatters is also given out of fold, and that figure is the one judged."""

import numpy as np
import pandas as pd
import pytest
from books import VARIABLES, book

import scorecard_kit as sk

NOISE = [f"noise_{number}" for number in range(4)]


def with_noise(rows, seed):
    rng = np.random.default_rng(seed)
    noise = pd.DataFrame(rng.integers(0, 25, (rows, len(NOISE))), columns=NOISE).map("level {}".format)
    return sk.Sample(book(rows, "plain", seed)[[*VARIABLES, "bad"]].join(noise), "bad")


@pytest.fixture(scope="module")
def result():
    options = {"force_in": NOISE, "min_standard_errors": 0, "shrink": False, "solver": "exact"}
    return sk.develop(with_noise(2000, 0), with_noise(30_000, 1), **options)


def test_noise_that_entered_is_not_significant_out_of_fold(result):
    noise = result.model.coefficients.loc[[name for name in NOISE if name in result.scorecard.variables]]
    assert (noise["p_value"] < 0.05).sum() >= 2
    assert (noise["p_value_out_of_fold"] > 0.05).all()
    warned = result.findings.query("check == 'coefficient_significance' and status == 'warn'")["variable"]
    assert set(noise.index) <= set(warned)


def test_the_out_of_fold_gini_is_judged_and_is_the_baseline(result):
    development, test = (result.validation.performance.loc[name] for name in ("development", "test"))
    honest = development["gini_out_of_fold"]
    assert abs(honest - test["gini"]) < abs(development["gini"] - test["gini"])
    findings = result.findings.set_index(["check", "sample"]).sort_index()
    assert findings.loc[[("gini", "development")], "value"].tolist() == [honest]
    assert findings.loc[[("gini_drop", "test")], "value"].tolist() == pytest.approx([1 - test["gini"] / honest])


def test_a_saved_card_is_monitored_against_it(result, tmp_path):
    result.scorecard.save(tmp_path / "card.json")
    monitoring = sk.monitor(sk.Scorecard.load(tmp_path / "card.json"), with_noise(3000, 2))
    assert monitoring.development["gini"] == result.validation.performance["gini_out_of_fold"]["development"]
