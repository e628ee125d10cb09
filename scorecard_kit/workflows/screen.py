"""Several selection methods side by side."""

import warnings
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Unpack

import pandas as pd

from scorecard_kit.binning.binning import Binning
from scorecard_kit.core.display import as_html
from scorecard_kit.core.errors import ScorecardWarning
from scorecard_kit.core.progress import progress
from scorecard_kit.core.storage import FilePath
from scorecard_kit.data.profile import profile_columns
from scorecard_kit.data.sample import Sample
from scorecard_kit.model.design import candidates
from scorecard_kit.report.template import load_template
from scorecard_kit.selection import METHODS, Selection, compare
from scorecard_kit.selection.agreement import by_label
from scorecard_kit.selection.inputs import Fitting
from scorecard_kit.selection.stepwise_search import TooManyCandidatesError
from scorecard_kit.workflows.stages import read_stages

USUAL_METHODS = ("information_value", "ks", "discriminating_power", "forward", "backward", "bidirectional", "lasso")


@dataclass(frozen=True, repr=False, eq=False)
class Screening:
    """Each method's result by label, and the columns that could not be candidates, with the reason."""

    selections: Mapping[str, Selection]
    set_aside: Mapping[str, str]

    @property
    def matrix(self) -> pd.DataFrame:
        return compare(self.selections)

    def to_excel(self, path: FilePath, *, template: FilePath | None = None, overwrite: bool = False) -> None:
        """Write the matrix, and a sheet with every method's figure and reason for every variable."""
        from scorecard_kit.report.screening import write_screening

        write_screening(self.selections, self.set_aside, path, load_template(template), overwrite)

    def _repr_html_(self) -> str:
        return as_html(self.matrix)

    def __repr__(self) -> str:
        matrix = self.matrix
        shown = matrix[list(self.selections)].map(lambda kept: "yes" if kept else "-")
        lines = [f"{matrix['votes'].max()} is the most votes, of {len(matrix.attrs['voters'])} possible."]
        if len(self.selections) > 8:  # names would not fit across a terminal
            shown.columns = range(1, len(self.selections) + 1)
            lines += [f"{number}: {label}" for number, label in enumerate(self.selections, start=1)]
        lines += [f"Set aside {name}: {reason}" for name, reason in self.set_aside.items()]
        return "\n".join([shown.assign(votes=matrix["votes"]).to_string(index_names=False), *lines])


def screen(
    sample: Sample,
    binning: Binning | None = None,
    *,
    methods: Sequence[Any] = USUAL_METHODS,
    variables: Sequence[str] | None = None,
    **fitting: Unpack[Fitting],
) -> Screening:
    """Run each method on the same candidates, after setting aside ids, dates and constants.

    Methods are given as in `develop`'s `chain`. With a binning they work on WoE, and without one on raw values.
    """
    stages, names = read_stages(methods), candidates(sample, binning, variables)
    unusable = profile_columns(sample)["unusable"]
    set_aside = {name: unusable[name] for name in (sample.variables if variables is None else names) if unusable[name]}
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
