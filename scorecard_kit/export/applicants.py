"""The test applicants with which a bank checks its own implementation."""

import pandas as pd

from scorecard_kit.core.applicants import edge_applicants, expected_scores
from scorecard_kit.core.scorecard import Scorecard


def applicants(card: Scorecard) -> pd.DataFrame:
    """Made-up rows on every bin edge, level, missing, special and unseen value, with their expected scores."""
    rows = edge_applicants(card)
    expected = expected_scores(card, rows).add_prefix("expected_")
    return pd.concat([pd.Series(rows.index + 1, name="test_applicant"), rows, expected], axis="columns")
