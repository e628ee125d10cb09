"""A choice that would give a wrong card draws a question, or is shown in the result."""

import pytest
from helpers import as_frame, loans_frame, logistic_frame, read_tables

import scorecard_kit as sk


@pytest.fixture(scope="module")
def frame():
    return logistic_frame(3000, {"x": 1, "y": 0.6})


def test_a_shift_must_say_whether_bads_were_oversampled(hmeq):
    card = sk.develop(sk.Sample(hmeq, "BAD"), solver="exact").scorecard
    with pytest.raises(sk.ScorecardError, match="oversampled=True if.*oversampled=False if"):
        sk.shift(card, 0.10)
    assert sk.shift(card, 0.10, oversampled=False).score(hmeq)["pd"].mean() == pytest.approx(0.10, rel=0.02)


def test_odds_below_one_draw_one_warning(frame):
    with pytest.warns(sk.ScorecardWarning, match="Did you mean 19 goods to a bad") as caught:
        sk.develop(sk.Sample(frame, "bad"), solver="exact", base_odds=1 / 19)
    assert len(caught) == 1


def printed_settings(path):
    table = as_frame(read_tables(path)["settings"])
    return dict(zip(table.iloc[:, 1], table.iloc[:, 2], strict=True))


@pytest.mark.slow
def test_the_pack_prints_the_limits_of_supplied_bins(frame, tmp_path):
    sample = sk.Sample(frame.assign(z=frame["x"] ** 2), "bad")
    binning = sk.fit_binning(sample, max_bins=3, solver="exact", constraints={"y": {"min_bads": 40}})
    sk.develop(sample, binning=binning).to_excel(tmp_path / "pack.xlsx")
    printed = printed_settings(tmp_path / "pack.xlsx")
    assert [printed[key] for key in ("max_bins", "solver", "min_bads", "constraints.y.min_bads")] == [3, "exact", 5, 40]
    assert printed["min_log_odds_gap"] == 0
    assert sk.replay(tmp_path / "pack.xlsx", sample.frame).same


def test_an_override_without_a_reason_is_a_finding():
    sample = sk.Sample(loans_frame(3000, seed=0), "bad")
    binning = sk.fit_binning(sample, solver="exact").override(sample, "x0", cuts=[0], reason="Policy")
    binning = binning.override(sample, "x1", cuts=[0])
    for findings in (binning.findings, sk.develop(sample, binning=binning).findings):
        assert findings.loc[findings["check"] == "override_reason", "variable"].tolist() == ["x1"]


def test_develop_prints_its_open_findings(hmeq):
    result = sk.develop(sk.Sample(hmeq, "BAD"), solver="exact")
    for message, status in result.findings[["message", "status"]].to_numpy():
        assert (message in repr(result)) == (status in ("warn", "fail"))
