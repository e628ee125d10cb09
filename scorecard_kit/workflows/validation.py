"""What `validate` returns."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Unpack

import pandas as pd

from scorecard_kit.binning.binning import Binning
from scorecard_kit.checks.policy import Policy
from scorecard_kit.core.display import as_html
from scorecard_kit.core.findings import any_failed, findings_in_brief, open_or_inconclusive
from scorecard_kit.core.scorecard import Scorecard
from scorecard_kit.core.storage import FilePath
from scorecard_kit.data.samples import Samples
from scorecard_kit.model.fitting import Model
from scorecard_kit.options.about import About, AboutOptions
from scorecard_kit.selection import Selection
from scorecard_kit.validation.measurements import Measurements
from scorecard_kit.validation.score_column import ScoreColumn
from scorecard_kit.workflows.outputs import Report, Reported


@dataclass(frozen=True, repr=False, eq=False)
class Validation(Measurements, Reported):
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

    Examples:
        >>> check = sk.validate(sk.ScoreColumn("old_score"), sk.simulated_sample(1000))
        >>> check.baseline_sample, check.failed
        ('development', False)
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
        """Whether any check failed."""
        return any_failed(self.findings)

    def to_excel(
        self,
        path: FilePath,
        *,
        template: FilePath | None = None,
        overwrite: bool = False,
        **about: Unpack[AboutOptions],
    ) -> None:
        """Write the validation, with those of the pack's sheets that its input allows.

        A score column gets its performance, a card also its points and calculator, and a card with its model the
        full pack. None of them can be replayed. The arguments are those of `Development.to_excel`.

        Examples:
            >>> sk.validate(sk.ScoreColumn("old_score"), sk.simulated_sample(1000)).to_excel("validation.xlsx")
            >>> pd.ExcelFile("validation.xlsx").sheet_names[3:7]
            ['Data', 'Discrimination', 'Calibration', 'Stability']
        """
        self._report(about).to_excel(path, template, overwrite)

    def _report(self, about: AboutOptions) -> Report:
        return Report("validation", self, About.from_options(about, self.samples.first.columns))

    def _repr_html_(self) -> str:
        return as_html("Validation", self.performance.T, "Open findings", open_or_inconclusive(self.findings))

    def __repr__(self) -> str:
        return f"{super().__repr__()}\n\n{findings_in_brief(self.findings)}"
