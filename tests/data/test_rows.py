"""Rows have roles and need no outcome."""

import numpy as np
import pandas as pd
import pytest

import scorecard_kit as sk
from scorecard_kit.data.roles import Roles
from scorecard_kit.data.rows import Rows

ROLES = Roles(date="opened", weight="w", id="customer", ignore=["note"])
APPLICANTS = pd.DataFrame(
    {
        "customer": ["a", "a", "b", "c"],
        "opened": ["2024-01-15", "2024-03-01", None, "2024-09-30"],
        "w": [1.0, 2.0, 3.0, 0.0],
        "note": ["x", "y", "z", "x"],
        "income": ["1500", "2000", "NA", "900"],
        "housing": ["Own", "Rent", "Own", "Rent"],
    }
)


def test_rows_without_a_target_are_counted_weighted_and_dated():
    rows = Rows(APPLICANTS, ROLES)
    assert (rows.rows, rows.customers, rows.rows_supplied, rows.exclusions) == (3, 2, 4, {"zero_weight": 1})
    assert rows.kinds == {"income": "numeric", "housing": "categorical"}
    assert rows.date_range.astype(str).tolist() == ["2024-01-15", "2024-03-01"]
    assert rows.summarise(rows.relative_weights, []).tolist() == [0.5, 1.0, 1.5]


@pytest.mark.parametrize("roles", [ROLES, Roles(ignore=list(APPLICANTS))], ids=["every role", "all ignored"])
def test_one_row_is_enough(roles):
    rows = Rows(APPLICANTS.head(1), roles)
    assert (len(rows), rows.customers, rows.weighted) == (1, 1, False)
    assert rows.frame.equals(APPLICANTS.head(1))
    assert rows.date_range.tolist() == ([np.datetime64("2024-01-15").item()] * 2 if roles.date else [])


@pytest.mark.parametrize("frame", [APPLICANTS.head(0), APPLICANTS.assign(w=0)], ids=["empty", "no weight"])
def test_no_rows_are_an_error(frame):
    with pytest.raises(sk.ScorecardError, match="No row is left"):
        Rows(frame, ROLES)
