"""What `validate` returns."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import pandas as pd

from scorecard_kit.binning.binning import Binning
from scorecard_kit.checks.policy import Policy
from scorecard_kit.core.display import as_html
from scorecard_kit.core.findings import any_failed, findings_in_brief, still_open
from scorecard_kit.core.scorecard import Scorecard
from scorecard_kit.data.samples import Samples
from scorecard_kit.model.fitting import Model
from scorecard_kit.selection import Selection
from scorecard_kit.validation.measurements import Measurements
from scorecard_kit.validation.score_column import ScoreColumn


@dataclass(frozen=True, repr=False, eq=False)
class Validation(Measurements):
    """A score's tables, which `Measurements` lists, with its findings and what they were made from.

    Attributes:
        findings: Every check, worst first.
        scorecard, score_column: What was validated. One of them is None.
        profile: The type, missing and special shares, and range of the columns.
        overlap: The customers and rows that each hold-out shares with development, if that was given.
        binning, correlation: A card's bins counted on development, and the correlation of their WoE.
        model, funnel, selections: Where `validate` was given the model: it, the power of every candidate, and the
            selection runs that it was given.
        settings, policy: Every option and threshold used, the defaults included.
        known_validation, inferred_bad_rates: As in `Development`.
    """

    findings: pd.DataFrame
    samples: Samples
    profile: pd.DataFrame
    settings: Mapping[str, Any]
    policy: Policy
    scorecard: Scorecard | None = None
    score_column: ScoreColumn | None = None
    overlap: pd.DataFrame | None = None
    binning: Binning | None = None
    correlation: pd.DataFrame | None = None
    model: Model | None = None
    funnel: pd.DataFrame | None = None
    selections: Mapping[str, Selection] | None = None
    known_validation: Measurements | None = None
    inferred_bad_rates: pd.DataFrame | None = None

    @property
    def failed(self) -> bool:
        return any_failed(self.findings)

    def _repr_html_(self) -> str:
        return as_html("Validation", self.performance.T, "Open findings", still_open(self.findings))

    def __repr__(self) -> str:
        return f"{super().__repr__()}\n\n{findings_in_brief(self.findings)}"
