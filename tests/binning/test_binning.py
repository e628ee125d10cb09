"""A binning's tables and WoE agree with each other and with independent figures."""

import pickle

import numpy as np
import pandas as pd
import pytest
from helpers import (
    card_of,
    counted,
    read_shared,
    sample_of,
)
from scipy.stats import ks_2samp
from sklearn.metrics import roc_auc_score

import scorecard_kit as sk
from scorecard_kit.core.wording import Translations, key_of


def test_table_transform_points_and_saved_card_agree(fit, tmp_path):
    sample = sample_of((1, 400, 20), (2, 400, 60), (np.nan, 100, 50), (-9, 100, 40), special_codes={"x": [-9]})
    binning, applicants = fit(sample), pd.DataFrame({"x": [1, 2, np.nan, -9]})
    woe = [1.3588, 0.1490, -1.5856, -1.1802]
    assert binning.table("x")["woe"].round(4).tolist() == woe
    assert binning.transform(applicants)["x"].round(4).tolist() == woe
    assert round(binning.summary.at["x", "iv"], 4) == 1.0339
    card = card_of(sample, binning, shrink=False, decimals=6)
    card.save(tmp_path / "card.json")
    scored = sk.Scorecard.load(tmp_path / "card.json").score(applicants)
    assert scored["score"].tolist() == card.points["points"].tolist()
    assert scored["pd"].tolist() == pytest.approx([0.05, 0.15, 0.5, 0.4], abs=1e-6)


def test_each_special_code_has_a_bin(fit):
    sample = sample_of((1, 400, 40), (2, 400, 80), (-1, 100, 2), (-9, 100, 60), special_codes={"x": [-1, -9, 999]})
    woe = fit(sample).table("x").set_index("bin")["woe"].round(4)
    assert woe.iloc[2:].to_dict() == {"Special -1": 2.3890, "Special -9": -1.9083}


def test_german_information_values_match_the_published_ones():
    published = {
        "status_of_existing_checking_account": "0.6660115",
        "credit_history": "0.2932335",
        "savings_account_and_bonds": "0.1960096",
        "purpose": "0.1691951",
        "property": "0.1126383",
        "present_employment_since": "0.08643363",
        "housing": "0.08329343",
        "foreign_worker": "0.04387741",
        "job": "0.008762766",
    }
    frame = read_shared("data/german.csv")
    sample = sk.Sample(frame, "creditability", bad="bad")
    binning = sk.fit_binning(sample, variables=list(published), solver="exact")
    for name, iv in published.items():
        binning = binning.override(sample, name, groups=[[level] for level in frame[name].unique()])
        assert f"{binning.summary.at[name, 'iv']:.7g}" == iv


def test_ks_and_gini_match_scipy_and_scikit_learn(hmeq):
    binning = sk.fit_binning(sk.Sample(hmeq, "BAD"), solver="exact")
    bad = hmeq["BAD"] == 1
    for name, woe in binning.transform(hmeq).items():
        assert binning.summary.at[name, "gini"] == pytest.approx(2 * roc_auc_score(bad, -woe) - 1)
        assert binning.summary.at[name, "ks"] == pytest.approx(ks_2samp(woe[bad], woe[~bad], method="asymp").statistic)
        assert binning.table(name)["ks"].max() == pytest.approx(binning.summary.at[name, "ks"])


def test_counts_of_two_samples_are_not_mixed(zigzag):
    dev, test = sample_of(*zigzag).split(0.3)
    binning = sk.fit_binning(dev)
    for call in (lambda: binning.override(test, "x", cuts=[2]), lambda: sk.fit_model(test, binning)):
        with pytest.raises(sk.ScorecardError, match="binned on 700 rows"):
            call()
    assert sk.fit_model(test, binning.recount(test)).binning.table("x")["count"].sum() == 300


def test_notes_and_reasons_can_be_translated(zigzag):
    frame = counted(*zigzag).assign(flag=np.arange(1000) % 50 == 0)
    sample = sk.Sample(frame, "bad")
    binning = sk.fit_binning(sample, solver="exact", min_bin_share=0.05).override(sample, "x", cuts=[2])
    german = Translations(
        {
            "No split into {goal} meets {limits}.": "Keine Teilung in {goal} erfüllt {limits}.",
            "two or more bins": "Klassen",
        }
    )
    for copy in (binning, pickle.loads(pickle.dumps(binning))):
        assert german.apply(copy.summary.at["flag", "note"]) == "Keine Teilung in Klassen erfüllt min_bin_share=0.05."
    assert [key_of(finding.message) for finding in binning.findings_on("flag")] == ["bins.no_split_meets"]
    assert [key_of(finding.message) for finding in binning.findings_on("x")] == ["bins.override_without_reason"]


def test_a_saved_note_comes_back_in_english(zigzag, tmp_path):
    frame = counted(*zigzag).assign(flag=np.arange(1000) % 50 == 0)
    sk.fit_binning(sk.Sample(frame, "bad"), solver="exact", min_bin_share=0.05).save(tmp_path / "bins.json")
    note = sk.Binning.load(tmp_path / "bins.json")["flag"].note
    assert note == "No split into two or more bins meets min_bin_share=0.05."
