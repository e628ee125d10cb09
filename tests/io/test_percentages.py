"""A number without a percent sign among percentages is named."""

import numpy as np
import pandas as pd
import pytest

import scorecard_kit as sk


def loans(**columns):
    frame = pd.DataFrame(columns)
    return frame.assign(bad=np.arange(len(frame)) % 2)


def through_csv(frame, tmp_path):
    frame.to_csv(tmp_path / "loans.csv", index=False)
    return sk.read_table(tmp_path / "loans.csv")


def test_a_percent_sign_that_some_rows_lack_is_named(tmp_path):
    frame = loans(use=["35%", "35", "60%", "20%"])
    for read in (lambda: through_csv(frame, tmp_path), lambda: sk.Sample(frame, "bad")):
        with pytest.raises(sk.ScorecardError, match="'use' has '35' beside '35%'"):
            read()
    assert through_csv(loans(use=["35%", "0.4", "0", "-9", "999"]), tmp_path)["use"].tolist() == [0.35, 0.4, 0, -9, 999]


@pytest.mark.parametrize(("lowest", "bare"), [(0, "0.9"), (5, "0.9"), (0, "0.15"), (0, "1")])
def test_a_small_number_that_may_be_a_percentage_is_not_read_as_a_fraction(lowest, bare, tmp_path):
    frame = loans(rate=[*(f"{tenths / 10}%" for tenths in range(10 * lowest, 201)), bare])
    for read in (lambda: through_csv(frame, tmp_path), lambda: sk.Sample(frame, "bad")):
        with pytest.raises(sk.ScorecardError, match=f"'rate' has '{bare}' beside"):
            read()
