"""What `monitor` returns."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Unpack

import pandas as pd

from scorecard_kit.checks.policy import Policy
from scorecard_kit.core.display import as_html
from scorecard_kit.core.findings import PASS, any_failed, as_lines
from scorecard_kit.core.storage import FilePath
from scorecard_kit.options.about import About, AboutOptions
from scorecard_kit.validation.measurements import labelled
from scorecard_kit.validation.monitored import Monitored
from scorecard_kit.workflows.outputs import Report, Reported


@dataclass(frozen=True, repr=False, eq=False)
class Monitoring(Reported):
    """A card on new rows.

    Attributes:
        overall, periods: In all and by period: rows, mean score and score PSI; at the card's cut-off, the approval
            rate; and on the rows with an outcome, Gini, KS and calibration.
        stability, period_stability: By variable, in all and by period: PSI, shift in points and unseen rows.
        new_levels: The commonest levels that development never saw.
        grades: By rating grade, on all the rows with an outcome.
        migration: With an `id`: by grade, the share of its customers in each grade when they are next seen.
        development: The card's own Gini, KS, bad rate and mean score, and any cut-off with its approval rate.
        findings, policy: Every check, worst first, and the thresholds used.
        monitored: The card's checksum and variables, the rows' dates and fingerprint, and the day of the run.

    Examples:
        >>> card = sk.develop(sk.simulated_sample(1000), variables=["utilisation"], solver="exact").scorecard
        >>> result = sk.monitor(card, sk.simulate_portfolio(500, seed=1))
        >>> int(result.overall["rows"])
        500
    """

    overall: pd.Series
    periods: pd.DataFrame
    stability: pd.DataFrame
    period_stability: pd.DataFrame
    new_levels: pd.DataFrame
    grades: pd.DataFrame
    migration: pd.DataFrame
    findings: pd.DataFrame
    development: Mapping[str, float]
    policy: Policy
    monitored: Monitored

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
        """Write the monitoring workbook. The arguments are those of `Development.to_excel`."""
        self._report(about).to_excel(path, template, overwrite)

    def _report(self, about: AboutOptions) -> Report:
        return Report("monitoring", self, About.from_options(about, list(self.stability["variable"])))

    def _table(self) -> pd.DataFrame:
        table = pd.concat([self.periods, labelled(dict(self.overall), period="All")]).set_index("period")
        figures = table.filter(["rows", "mean_score", "psi", "approval_rate", "bad_rate", "mean_pd", "gini", "ks"])
        return figures.astype(float).astype({"rows": int})

    def _repr_html_(self) -> str:
        return as_html(self._table(), "Open findings", self.findings[self.findings["status"] != PASS])

    def __repr__(self) -> str:
        lines = as_lines(self.findings) or ["No drift was found."]
        return "\n".join([self._table().round(4).to_string(index_names=False), *lines])
