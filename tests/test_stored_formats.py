"""Files saved in each version of each format still open, whole. Never regenerate them: add a migration."""

import shutil

import pandas as pd
import pytest
from helpers import STORED

import scorecard_kit as sk

RECORDED_IV = {"utilisation": 0.5145440814, "housing": 0.0989205299, "age": 0.0378724842}


@pytest.fixture(scope="module")
def sample():
    frame = sk.read_table(STORED / "loans.csv")
    return sk.Sample(frame, "status", bad="Bad", good="Good", special_codes={"utilisation": [-9]})


@pytest.mark.parametrize("version", [1, 2, 3, 4])
def test_a_card_gives_its_recorded_scores(version):
    rows = sk.read_table(STORED / f"card_v{version}_applicants.csv")
    with pytest.warns(sk.ScorecardWarning, match="never saw"):
        scored = sk.Scorecard.load(STORED / f"card_v{version}.json").score(rows)
    assert scored["score"].tolist() == rows["expected_score"].tolist()
    assert scored["pd"].tolist() == pytest.approx(rows["expected_pd"].tolist(), rel=1e-12)
    assert list(scored.get("grade", ())) == list(rows.get("expected_grade", ()))


def test_a_binning_keeps_its_bins_and_counts():
    assert sk.Binning.load(STORED / "binning_v1.json").summary["iv"].to_dict() == pytest.approx(RECORDED_IV)


def test_a_version_3_binning_keeps_its_expressions():
    binning = sk.Binning.load(STORED / "binning_v3.json")
    assert binning["use_per_year"].iv == pytest.approx(0.3747530575)
    at_zero = binning.transform(pd.DataFrame({"utilisation": [50], "age": [30]}), ["use_per_year"]).iloc[0, 0]
    assert at_zero == binning.table("use_per_year").set_index("bin").at["Zero divisor", "woe"]


def test_a_bins_workbook_gives_its_edits(sample):
    edited = sk.read_bins(STORED / "bins_v1.xlsx", sample, sk.fit_binning(sample))
    assert edited.table("age")["count"].tolist() == [235, 765, 483]


def test_a_version_4_binning_and_a_version_2_bins_workbook_keep_points_set_by_hand(sample):
    from_workbook = sk.read_bins(STORED / "bins_v2.xlsx", sample, sk.fit_binning(sample, solver="exact"))
    for binning in (sk.Binning.load(STORED / "binning_v4.json"), from_workbook):
        assert binning["utilisation"].bins.cuts == (30, 60)
        assert list(binning["utilisation"].set_points) == ["", "", "", "", "worst"]
        assert binning.overrides["reason"].tolist() == ["No file, no credit"]


def test_a_settings_file_runs(tmp_path):
    for name in ("model_v1.toml", "loans.csv"):
        shutil.copy(STORED / name, tmp_path)
    sk.Project.load(tmp_path / "model_v1.toml").run()
    assert "utilisation" in sk.Scorecard.load(tmp_path / "model_v1.json").variables


def test_a_pack_replays():
    replayed = sk.replay(STORED / "pack_v1.xlsx", STORED / "loans.csv")
    assert not replayed.other_data
    assert replayed.result.binning.summary["iv"].to_dict() == pytest.approx(RECORDED_IV)


@pytest.mark.parametrize("name", ["pack_v1", "pack_v2", "pack_v2_with_manifest", "pack_v3", "pack_v4"])
def test_an_earlier_pack_replays_to_its_own_figures(name):
    replayed = sk.replay(STORED / f"{name}.xlsx", STORED / "loans.csv")
    assert (replayed.same, replayed.earlier_format) == (True, True), replayed
    assert replayed.compared > 500


def test_a_version_5_pack_replays_whole():
    replayed = sk.replay(STORED / "pack_v5.xlsx", STORED / "loans.csv")
    assert (replayed.same, replayed.earlier_format) == (True, False), replayed


def test_version_1_matches_levels_in_their_exact_case_and_version_2_in_any():
    spellings = pd.Series(["Owner", "OWNER"])
    for version, bins_reached in ((1, 2), (2, 1)):
        card = sk.Scorecard.load(STORED / f"card_v{version}.json")
        binning = sk.Binning.load(STORED / f"binning_v{version}.json")
        for bins in (card.characteristics["housing"].bins, binning["housing"].bins):
            assert len(set(bins.assign(spellings))) == bins_reached


def test_a_version_1_card_saved_again_keeps_its_matching(tmp_path):
    card = sk.Scorecard.load(STORED / "card_v1.json")
    card.save(tmp_path / "again.json")
    assert sk.Scorecard.load(tmp_path / "again.json") == card


def test_a_version_2_pack_replays_to_its_stored_card_and_binning():
    result = sk.replay(STORED / "pack_v2.xlsx", STORED / "loans.csv").result
    points = sk.Scorecard.load(STORED / "card_v2.json").points
    assert result.scorecard.points["points"].tolist() == points["points"].tolist()
    stored_iv = sk.Binning.load(STORED / "binning_v2.json").summary["iv"].to_dict()
    assert result.binning.summary["iv"].to_dict() == pytest.approx(stored_iv)


def test_version_1_takes_a_word_among_numeric_codes_as_unseen():
    stored = {"variable": "x", "kind": "categorical", "groups": [["1"], ["2"]], "missing_bin": 2, "special": []}
    assert sk.Bins.from_dict(stored).assign(pd.Series(["NA", "2%", "2.0"]), plain_numbers=True).tolist() == [3, 3, 1]
