"""New levels of a long-tailed column are no drift, until there are more than its tail explains."""

import numpy as np
import pandas as pd
import pytest

import scorecard_kit as sk
from scorecard_kit.checks.policy import load_policy
from scorecard_kit.checks.stability import woe_order
from scorecard_kit.data.samples import Samples


def applicants(rows, seed, exponent=1.3):
    rng = np.random.default_rng(seed)
    employer, x = rng.zipf(exponent, rows), rng.normal(size=rows)
    log_odds = -1.5 + x - 0.8 * (employer == 1) + 0.6 * (employer == 2) + 0.5 * (employer > 20)
    return pd.DataFrame(
        {
            "employer": [f"firm {number}" for number in employer],
            "x": x,
            "opened": pd.Timestamp("2024-01-01") + pd.to_timedelta(rng.integers(0, 360, rows), "D"),
            "bad": rng.random(rows) < 1 / (1 + np.exp(-log_odds)),
        }
    )


def card_of(sample):
    binning = sk.fit_binning(sample, solver="exact")
    return sk.scale(sk.fit_model(sample, binning, variables=["employer", "x"])), binning


def textbook_psi(before, after):
    return float((np.array(after) - before) @ np.log(np.array(after) / before))


@pytest.fixture(scope="module")
def fitted():
    sample = sk.Sample(applicants(8000, 0), "bad", date="opened")
    return sample, *card_of(sample)


@pytest.mark.parametrize(("rows", "exponent"), [(2000, 1.3), (10_000, 1.1), (10_000, 1.3), (2000, 1.7), (30_000, 1.5)])
def test_a_long_tailed_column_split_at_random_has_not_drifted(rows, exponent):
    dev, test = sk.Sample(applicants(rows, 1, exponent), "bad", date="opened").split(0.3)
    card, binning = card_of(dev)
    found = sk.validate(card, dev, test).stability.set_index(["sample", "variable"]).loc["test", "employer"]
    assert found["psi"] < 0.02
    assert found["psi_p_value"] > 0.01
    assert found["unseen_rows"] == (~test.frame["employer"].isin(dev.frame["employer"])).sum() > 0
    assert sk.selection.stability(dev, binning, other=test).table.at["employer", "statistic"] == found["psi"]
    assert sk.selection.stability(dev, other=test).table.at["employer", "p_value"] > 0.01


def test_a_tail_of_customers_with_many_rows_each_has_not_drifted():
    panel = pd.concat([applicants(3000, 2).assign(customer=range(3000))] * 6)
    dev, test = sk.Sample(panel, "bad", id="customer", ignore=["opened"]).split(0.3)
    assert sk.validate(card_of(dev)[0], test=test).stability["psi"].max() < 0.03


def test_monitoring_finds_no_drift_in_the_same_population(fitted):
    result = sk.monitor(fitted[1], applicants(2400, 3).drop(columns="bad"), date="opened")
    assert "No drift was found" in repr(result)


def test_more_new_levels_than_the_tail_explains_are_drift(fitted):
    new = applicants(3000, 3).drop(columns="bad")
    new.loc[:1200, "employer"] += " ltd"
    findings = sk.monitor(fitted[1], new).findings.query("variable == 'employer'")
    assert findings[["check", "status"]].to_numpy().tolist() == [["variable_psi", "fail"]]
    assert "never saw" in findings["message"].item()


def test_a_shift_among_the_common_levels_is_still_found(fitted):
    sample, card, _ = fitted
    new = applicants(20_000, 4)
    new = new[(new["employer"] != "firm 1") | (new.index % 5 == 0)]
    groups = card.characteristics["employer"].bins.groups
    place = {level: number for number, group in enumerate(groups) for level in group}
    tail = np.argmax([len(group) for group in groups])
    before, after = (
        np.bincount(frame["employer"].map(place).fillna(tail).astype(int)) / len(frame) for frame in (sample.frame, new)
    )
    # Counting every new level with the rare ones can only lower a PSI.
    found = sk.validate(card, test=sk.Sample(new, "bad")).stability["psi"].iloc[0]
    assert 0.25 < textbook_psi(before, after) <= found < 1.1 * textbook_psi(before, after)


def test_a_new_level_of_an_ordinary_column_counts_in_full():
    frame = applicants(2000, 5)
    frame["employer"] = np.where(frame["employer"] == "firm 1", "state", "private")
    new = frame.assign(employer=frame["employer"].mask(frame.index < 100, "charity"))
    found = sk.validate(card_of(sk.Sample(frame, "bad", date="opened"))[0], test=sk.Sample(new, "bad")).stability
    before = [*frame["employer"].value_counts(normalize=True), 0.5 / 2000]
    assert found["psi"].iloc[0] == pytest.approx(textbook_psi(before, new["employer"].value_counts(normalize=True)))


def test_unseen_levels_have_no_order_of_risk_to_reverse(fitted):
    sample, _, binning = fitted
    new = applicants(8000, 6)
    new.loc[~new["employer"].isin(sample.frame["employer"]), "bad"] = True
    (finding,) = woe_order(Samples(sample, sk.Sample(new, "bad")), binning, ["employer"], load_policy(None))
    assert finding.status == "pass"
