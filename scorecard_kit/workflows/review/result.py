"""What `review_shortlist` returns."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Unpack

import pandas as pd

from scorecard_kit.binning.binning import Binning
from scorecard_kit.checks.policy import Policy
from scorecard_kit.core.display import as_html
from scorecard_kit.core.findings import INCONCLUSIVE, NOT_TESTED, any_failed, as_lines, open_or_inconclusive
from scorecard_kit.core.scorecard import Scorecard
from scorecard_kit.core.storage import FilePath
from scorecard_kit.data.samples import Samples
from scorecard_kit.model.fitting import Model
from scorecard_kit.options.about import About, AboutOptions
from scorecard_kit.selection import Selection
from scorecard_kit.validation.measurements import Measurements
from scorecard_kit.workflows.outputs import Report, Reported


@dataclass(frozen=True, repr=False, eq=False)
class Review(Reported):
    """What a review found.

    Attributes:
        verdicts: By shortlisted variable: "keep", "review" or "drop", and the reasons.
        findings: Every check, worst first.
        power: By variable: IV, KS, Gini and BSS/WSS with intervals and ranks, the IV of noise, and what it adds.
        correlation: Between the WoE of the variables in the joint checks.
        stability: Each variable's PSI, by hold-out and by period.
        selections, frequency: What each method chose among all candidates, and how often stepwise picks each.
        left_out: What each of the best other candidates would add.
        challenge: By hold-out, DeLong's test of a challenger from `develop` against the shortlist.
        model, validation: Of the shortlist, less any leak; None if nothing is left.
        binning, samples, profile, overlap, settings, policy: As in `Development`.

    Examples:
        >>> frame = sk.simulate_portfolio(1000)[["status", "utilisation"]]
        >>> loans = sk.Sample(frame, "status", bad="Bad", good="Good")
        >>> review = sk.review_shortlist(loans, ["utilisation"], resamples=0, solver="exact")
        >>> list(review.verdicts.index)
        ['utilisation']
    """

    verdicts: pd.DataFrame
    findings: pd.DataFrame
    power: pd.DataFrame
    correlation: pd.DataFrame
    stability: pd.DataFrame
    selections: Mapping[str, Selection]
    frequency: pd.Series
    left_out: pd.DataFrame
    challenge: pd.DataFrame
    challenger: Scorecard | None
    model: Model | None
    validation: Measurements | None
    binning: Binning
    samples: Samples
    profile: pd.DataFrame
    overlap: pd.DataFrame
    settings: Mapping[str, Any]
    policy: Policy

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
        """Write the review. The arguments are those of `Development.to_excel`."""
        self._report(about).to_excel(path, template, overwrite)

    def _report(self, about: AboutOptions) -> Report:
        return Report("review", self, About.from_options(about, self.samples.first.columns))

    def _repr_html_(self) -> str:
        return as_html(self.verdicts, "Open findings", open_or_inconclusive(self.findings))

    def __repr__(self) -> str:
        width = max(map(len, self.verdicts.index))
        verdicts = [f"{name:{width}}  {verdict:6}  {reasons}" for name, verdict, reasons in self.verdicts.itertuples()]
        is_in_a_verdict = self.findings["variable"].isin(self.verdicts.index) & (
            self.findings["status"] != INCONCLUSIVE
        )
        untested = self.findings.loc[self.findings["status"] == NOT_TESTED, "check"].nunique()
        return "\n".join([*verdicts, *as_lines(self.findings[~is_in_a_verdict]), f"Checks not tested: {untested}"])
