import numpy as np
import openpyxl
import polars
import pytest
from helpers import as_frame, read_shared, read_tables

import scorecard_kit as sk
from scorecard_kit.cli import main

ROLES = {"target": "status", "bad": "Bad", "good": "Good", "date": "opened"}


def still_open(result):
    return result.findings.query("status in ['warn', 'fail']")


def test_lending_club_drifts_in_calibration(tmp_path, capsys, monkeypatch):
    monkeypatch.chdir(tmp_path)
    frame = read_shared("data/lending_club_2018.csv.gz")[["loan_status", "issue_d", "sub_grade", "dti", "mort_acc"]]
    first, later = sk.Sample(frame, "loan_status", date="issue_d").split_by_date("2018-04-01")
    sk.develop(first, solver="exact").scorecard.save("card.json")
    later.frame.to_csv("later.csv", index=False)
    assert main(["monitor", "card.json", "later.csv", "--target", "loan_status", "--date", "issue_d", "--strict"]) == 1
    report = capsys.readouterr().out
    assert report.split("Fail: ")[1].startswith("The newest loans may not have had time to go bad")
    assert "in 2018-11" in report
    assert "in 2018-04" not in report
    assert as_frame(read_tables("monitoring.xlsx")["monitoring_calibration"])["Period"].tolist() == [
        *(f"2018-{month:02d}" for month in range(4, 13)),
        "All",
    ]


@pytest.mark.parametrize("seed", range(3))
def test_a_random_split_of_hmeq_shows_no_drift(hmeq, seed):
    dev, test = sk.Sample(hmeq, "BAD").split(0.3, seed)
    result = sk.monitor(sk.develop(dev, solver="exact").scorecard, test)
    assert still_open(result).empty


def test_the_figures_are_those_of_validate(developed, loans):
    result = sk.monitor(developed.scorecard, loans[2].frame, period="quarter", **ROLES)
    expected, figures = (
        developed.validation.periods.query("sample == 'out_of_time'"),
        ["rows", "psi", "gini", "ks", "mean_pd", "slope", "gini_drop_p_value"],
    )
    np.testing.assert_allclose(result.periods[figures], expected[figures])
    np.testing.assert_allclose(
        result.stability["points_shift"],
        developed.validation.stability.query("sample == 'out_of_time'")["points_shift"],
    )


@pytest.mark.parametrize("outcomes", ["none", "some", "only goods"])
def test_rows_without_an_outcome_count_for_stability(developed, loans, outcomes, tmp_path):
    frame = loans[2].frame.reset_index(drop=True)
    late = frame["opened"] >= "2024-12-01"
    frame = frame.assign(
        status=frame["status"].mask(late),
        utilisation=frame["utilisation"].mask(late, 95),
        purpose=frame["purpose"].mask(late & (frame.index % 2 == 0), "Yacht"),
    )
    frame = frame[frame["status"] != "Bad"] if outcomes == "only goods" else frame
    result = sk.monitor(developed.scorecard, frame, **({"date": "opened"} if outcomes == "none" else ROLES))
    assert result.periods["rows"].sum() == len(frame)
    assert {("variable_psi", "utilisation"), ("variable_psi", "purpose")} <= set(
        zip(*still_open(result)[["check", "variable"]].T.to_numpy(), strict=True)
    )
    assert result.new_levels.to_numpy().tolist() == [["purpose", "Yacht", (frame["purpose"] == "Yacht").sum()]]
    assert (result.findings.set_index("check").loc[["calibration"], "status"] == "not tested").all() == (
        outcomes != "some"
    )
    result.to_excel(tmp_path / "monitoring.xlsx")
    assert openpyxl.load_workbook(tmp_path / "monitoring.xlsx").sheetnames == [
        "Overview",
        "Findings",
        "Stability",
        "Performance",
        "Method",
    ]
    assert "2024-12" in repr(result)
    assert sk.plots.psi(result).lines[0].get_ydata()[-1] == result.periods["psi"].iloc[-1]


def test_a_polars_frame_is_scored_transformed_and_monitored_as_pandas_is(developed, loans):
    frame = loans[2].frame.reset_index(drop=True)
    for run in (
        developed.scorecard.score,
        developed.scorecard.reasons,
        developed.binning.transform,
        lambda rows: sk.monitor(developed.scorecard, rows, **ROLES).periods,
    ):
        assert run(polars.from_pandas(frame)).equals(run(frame))


def test_what_cannot_be_monitored_is_refused(developed, loans):
    card, frame = developed.scorecard, loans[2].frame
    without_baseline = sk.read_points_table(card.points)
    for call, message in [
        (lambda: sk.monitor(without_baseline, frame), "knows its development sample"),
        (lambda: sk.monitor(card, loans[2], date="opened"), "date= has no effect"),
        (lambda: sk.monitor(card, frame, segment="channel"), "no option 'segment'"),
        (lambda: sk.monitor(card, frame.head(1)), "at least two rows"),
    ]:
        with pytest.raises(sk.ScorecardError, match=message):
            call()


def test_a_card_that_refuses_unseen_values_has_them_counted(developed, loans):
    strict = sk.scale(developed.model, unseen="error")
    result = sk.monitor(strict, loans[2].frame.assign(purpose="Yacht"))
    assert result.stability.set_index("variable").at["purpose", "unseen_rows"] == loans[2].rows
