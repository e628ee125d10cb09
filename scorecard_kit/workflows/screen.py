"""Several selection methods side by side."""

import warnings
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Unpack

import pandas as pd

from scorecard_kit.binning.binning import Binning, counted_on_known
from scorecard_kit.core.display import as_html
from scorecard_kit.core.errors import ScorecardWarning
from scorecard_kit.core.progress import progress
from scorecard_kit.core.storage import FilePath
from scorecard_kit.data.known_outcomes import known_outcomes
from scorecard_kit.data.profile import profile_columns
from scorecard_kit.data.sample import Sample
from scorecard_kit.model.build_design import candidates
from scorecard_kit.options.about import About, AboutOptions
from scorecard_kit.selection import METHODS, Selection, compare
from scorecard_kit.selection.agreement import FILTERS, by_label, voters
from scorecard_kit.selection.inputs import Fitting
from scorecard_kit.selection.stepwise_search import TooManyCandidatesError
from scorecard_kit.workflows.outputs import Report, Reported
from scorecard_kit.workflows.stages import read_stages

USUAL_METHODS = ("information_value", "ks", "discriminating_power", "forward", "backward", "bidirectional", "lasso")


@dataclass(frozen=True, repr=False, eq=False)
class Screening(Reported):
    """What several selection methods made of the same candidates.

    Attributes:
        selections: Each method's result, by label.
        set_aside: The columns that could not be candidates, with the reason.

    Examples:
        >>> sk.screen(sk.simulated_sample(1000), methods=["ks"], variables=["age", "currency"]).set_aside.keys()
        dict_keys(['currency'])
    """

    selections: Mapping[str, Selection]
    set_aside: Mapping[str, str]

    @property
    def matrix(self) -> pd.DataFrame:
        """The variables by method, with their votes and vetoes, as `selection.compare` gives it."""
        return compare(self.selections)

    def to_excel(self, path: FilePath, *, template: FilePath | None = None, overwrite: bool = False) -> None:
        """Write the matrix, and a sheet with every method's figure and reason for every variable."""
        self._report({}).to_excel(path, template, overwrite)

    def _report(self, about: AboutOptions) -> Report:
        return Report("screening", self, About.from_options(about, []))

    def _repr_html_(self) -> str:
        return as_html(self.matrix)

    def __repr__(self) -> str:
        matrix = self.matrix
        shown = matrix[list(self.selections)].map(lambda kept: "yes" if kept else "-")
        lines = [f"{matrix['votes'].max()} is the most votes, of {len(voters(self.selections))} possible."]
        if len(self.selections) > 8:  # names would not fit across a terminal
            shown.columns = pd.RangeIndex(1, len(self.selections) + 1)
            lines += [f"{number}: {label}" for number, label in enumerate(self.selections, start=1)]
        lines += [f"Set aside {name}: {reason}" for name, reason in self.set_aside.items()]
        shown = shown.assign(votes=matrix["votes"])
        if any(run.method in FILTERS for run in self.selections.values()):
            shown = shown.assign(vetoes=matrix["vetoes"])
        return "\n".join([shown.to_string(index_names=False), *lines])


def screen(
    sample: Sample,
    binning: Binning | None = None,
    *,
    methods: Sequence[Any] = USUAL_METHODS,
    variables: Sequence[str] | None = None,
    **fitting: Unpack[Fitting],
) -> Screening:
    """Run each method on the same candidates, after setting aside ids, dates and constants.

    Args:
        sample: The development sample. After reject inference, only its known outcomes are used.
        binning: With bins the methods work on WoE, and without them on raw values.
        methods: As in `develop`'s `chain`: each a name, or a name with its options.
        variables: The candidates; by default all.
        fitting: `cross_fit`, `folds` and `seed`, for every method.

    Returns:
        Each method's result, and their votes.

    Examples:
        >>> result = sk.screen(sk.simulated_sample(1000), methods=["ks", "auc"], variables=["age", "utilisation"])
        >>> list(result.selections)
        ['ks', 'auc']
    """
    stages, names = read_stages(methods), candidates(sample, binning, variables)
    sample = known_outcomes(sample)
    if binning is not None:
        binning = counted_on_known(binning, sample)
    unusable = profile_columns(sample)["unusable"]
    asked_for = sample.variables if variables is None else names
    set_aside = {name: unusable[name] for name in asked_for if unusable[name]}
    usable = [name for name in names if name not in set_aside]
    runs = []
    for stage in progress(stages, "Screening", "method"):
        try:
            runs.append(METHODS[stage.pop("method")](sample, binning, variables=usable, **{**fitting, **stage}))
        except TooManyCandidatesError as error:
            if len(stages) == 1:
                raise
            warnings.warn(f"{error} It has no vote.", ScorecardWarning, stacklevel=2)
    return Screening(by_label(runs), set_aside)
