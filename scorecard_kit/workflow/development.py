"""What `develop` returns."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import pandas as pd

from scorecard_kit.binning.binning import Binning
from scorecard_kit.core.findings import FAIL, WARN
from scorecard_kit.core.scorecard import Scorecard
from scorecard_kit.core.storage import FilePath
from scorecard_kit.data.sample import Sample
from scorecard_kit.model.fitting import Model
from scorecard_kit.selection import Selection
from scorecard_kit.validation.validate import Validation


@dataclass(frozen=True, repr=False, eq=False)
class Development:
    """A scorecard with everything that led to it.

    Attributes:
        selections: Each screen and stepwise run, by method, in the order run.
        findings: Every check, worst first.
        funnel: Every column with its power, the stage at which it left, and why.
        profile: Every candidate's type, missing and special shares, and range.
        overlap: The customers and rows that each hold-out shares with development.
        settings, policy: Every option and threshold used, the defaults included.
    """

    binning: Binning
    selections: Mapping[str, Selection]
    model: Model
    scorecard: Scorecard
    validation: Validation
    findings: pd.DataFrame
    funnel: pd.DataFrame
    samples: Mapping[str, Sample]
    profile: pd.DataFrame
    overlap: pd.DataFrame
    settings: Mapping[str, Any]
    policy: Mapping[str, Any]

    def to_excel(self, path: FilePath, *, template: FilePath | None = None, **about: Any) -> None:
        """Write the model-development pack. The file appears whole or not at all.

        Args:
            template: A TOML file that changes keys of templates/pack.toml.
            about: The analyst's own text: `name`, `version`, `purpose`, `owner`, `date`, `bad_definition`.
        """
        from scorecard_kit.pack.development_pack import write_pack

        write_pack(self, path, template, about)

    def __repr__(self) -> str:
        variables, status = self.scorecard.variables, self.findings["status"]
        shown = self.validation.performance[["rows", "bad_rate", "gini", "ks", "psi"]].round(4)
        return (
            f"Scorecard on {len(variables)} of {len(self.profile):,} candidates: {', '.join(variables)}\n"
            f"{shown.to_string(index_names=False)}\n"
            f"Findings: {(status == FAIL).sum()} failed, {(status == WARN).sum()} with a warning"
        )
