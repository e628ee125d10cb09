"""What `fairness` returns."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from types import SimpleNamespace
from typing import Unpack

import pandas as pd

from scorecard_kit.checks.evidence import Evidence
from scorecard_kit.checks.policy import Policy
from scorecard_kit.checks.run import run_checks
from scorecard_kit.core.display import as_html
from scorecard_kit.core.findings import findings_in_brief, open_or_inconclusive
from scorecard_kit.core.scorecard import Scorecard
from scorecard_kit.core.storage import FilePath
from scorecard_kit.core.wording import say
from scorecard_kit.model.fitting import Model
from scorecard_kit.options.about import About, AboutOptions
from scorecard_kit.selection import Selection
from scorecard_kit.validation.fairness.figures import FairnessFigures
from scorecard_kit.validation.scorer import CardScorer
from scorecard_kit.workflows.alternatives import Refits
from scorecard_kit.workflows.funnel import IN_MODEL, Funnel
from scorecard_kit.workflows.group_figures import Population
from scorecard_kit.workflows.outputs import Report, Reported
from scorecard_kit.workflows.searching import usable_variables
from scorecard_kit.workflows.settings import Settings

_SHOWN = ["column", "group", "rows", "approval_rate", "impact_ratio", "impact_low", "impact_high", "status"]
_ALTERNATIVES_SHOWN = ["column", "removed", "added", "impact_ratio", "impact_change", "gini", "gini_change"]


@dataclass(frozen=True, repr=False, eq=False)
class Fairness(FairnessFigures, Reported):
    """What a cut-off does to groups of applicants. It does not say whether a score is fair or lawful.

    Attributes:
        table: A row for each group: its approval rate, impact ratio with a 95% interval, and other figures.
        gaps: For a card: each group's gap in mean score from its reference, split by variable.
        alternatives: For a card: its Gini and lowest impact ratio without each variable, at equal approval.
        age_points: For each scored age: the most points that being elderly can cost.
        cutoff, approval_rate, gini: Of all the rows together.
        sample: In a development, the name of the sample that was measured.
        notes: What the figures do not speak for.
        ungrouped: The protected columns that give no groups, such as dates, with the reason.
        findings, policy: The checks of the impact ratios and of the points for age, and their thresholds.

    Examples:
        >>> sample = sk.simulated_sample(1000)
        >>> groups = sk.fairness(sk.ScoreColumn("old_score"), sample, cutoff=545, groups={"age": [40]})
        >>> groups.findings["check"].unique().tolist()
        ['impact_ratio']
    """

    findings: pd.DataFrame
    policy: Policy

    @classmethod
    def of(cls, figures: FairnessFigures, policy: Policy) -> "Fairness":
        """The figures with their findings."""
        return cls(
            **vars(figures),
            findings=run_checks(Evidence(policy, fairness=figures, age_points=figures.age_points)),
            policy=policy,
        )

    def to_excel(
        self,
        path: FilePath,
        *,
        template: FilePath | None = None,
        overwrite: bool = False,
        **about: Unpack[AboutOptions],
    ) -> None:
        """Write the Fairness sheet and the findings. The arguments are as in `Development.to_excel`."""
        self._report(about).to_excel(path, template, overwrite)

    def _report(self, about: AboutOptions) -> Report:
        shown = SimpleNamespace(fairness=self, findings=self.findings, policy=self.policy)
        return Report("fairness", shown, About.from_options(about, list(self.gaps["variable"].unique())))

    def _blocks(self) -> list[str | pd.DataFrame]:
        heading = say("fairness.heading", cutoff=self.cutoff, approval_rate=self.approval_rate)
        blocks: list[str | pd.DataFrame] = [heading, self.table[_SHOWN]]
        if not self.gaps.empty:
            costliest = self.gaps.groupby(["column", "group"], sort=False).head(1)
            blocks += [say("fairness.gaps_heading"), costliest]
        if not self.alternatives.empty:
            best = self.alternatives.groupby("column", sort=False).head(3)
            blocks += [say("fairness.alternatives_heading"), best[_ALTERNATIVES_SHOWN]]
        return [*blocks, " ".join([*self.notes, say("fairness.figures_only")])]

    def _repr_html_(self) -> str:
        return as_html(*self._blocks(), "Open findings", open_or_inconclusive(self.findings))

    def __repr__(self) -> str:
        parts = [
            block if isinstance(block, str) else block.round(3).to_string(index=False, na_rep="")
            for block in self._blocks()
        ]
        return "\n\n".join([*parts, findings_in_brief(self.findings)])


def fairness_of_development(
    population: Population | None,
    card: Scorecard,
    model: Model,
    funnel: Funnel,
    selections: Mapping[str, Selection],
    settings: Settings,
    policy: Policy,
    oversampled: Collection[str],
) -> Fairness | None:
    """`oversampled` names the samples whose bads are to be weighted back."""
    cutoff = settings.options["cutoff"]
    if population is None or cutoff is None:
        return None
    stages = {name: left.stage for name, left in funnel.exits.items()} | dict.fromkeys(card.variables, IN_MODEL)
    refits = Refits(model, usable_variables(model, stages, selections, settings, policy))
    return Fairness.of(
        population.measure(CardScorer(card), cutoff, policy, refits, population.name in oversampled), policy
    )
