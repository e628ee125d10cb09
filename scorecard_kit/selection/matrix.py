"""The candidates as one standardised matrix in memory, for the methods that fit scikit-learn's models."""

import warnings
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from scorecard_kit.binning.cross_fit import Folds
from scorecard_kit.core.counts import count_by_value, gini
from scorecard_kit.core.errors import ScorecardError
from scorecard_kit.data.batch import Gathered
from scorecard_kit.selection.inputs import Inputs

VALIDATION_FOLDS = 5
_RIDGE_C = 100.0  # just enough of a penalty to keep copies and separation finite


@dataclass(frozen=True, eq=False)
class Matrix:
    x: np.ndarray
    bad: np.ndarray
    weight: np.ndarray
    fold: np.ndarray
    columns: Mapping[str, list[int]]
    terms: list[str]
    unusable: dict[str, str]
    # Out-of-fold WoE that points the wrong way is an echo of the folds, so no model may use it so.
    one_way: bool

    @classmethod
    def of(cls, inputs: Inputs) -> "Matrix":
        # Whole WoE folds are held out together.
        design = inputs.design(inputs.folds or Folds(seed=inputs.settings["seed"]))
        parts = design.summarise(lambda batch: Gathered([batch]), range(len(design.terms))).parts
        x, bad, weight, fold = (
            np.concatenate([getattr(part, field) for part in parts]) for field in ("x", "bad", "weight", "fold")
        )
        x = x[:, 1:] - weight @ x[:, 1:] / len(x)
        x /= np.sqrt(weight @ x**2 / len(x))
        weight = np.round(weight, 12)  # so that the scale of the weights cannot tip a split in a tree
        return cls(
            x,
            bad > 0,
            weight,
            fold % VALIDATION_FOLDS,
            design.columns,
            design.terms,
            dict(design.unusable),
            bool(inputs.folds),
        )

    @property
    def names(self) -> list[str]:
        return list(self.columns)

    def take(self, rows: np.ndarray) -> "Matrix":
        return replace(self, x=self.x[rows], bad=self.bad[rows], weight=self.weight[rows], fold=self.fold[rows])

    def splits(self) -> Iterator[tuple["Matrix", "Matrix"]]:
        """Training and held-out rows for each fold. A customer stays on one side."""
        for fold in np.unique(self.fold):
            held_out = self.take(self.fold == fold)
            if held_out.bad.all() or not held_out.bad.any():
                raise ScorecardError(
                    f"A fold has no goods or no bads among its {len(held_out.bad):,} rows, so it cannot validate a "
                    "model. Supply more rows of each outcome, or use a method that does not cross-validate."
                )
            yield self.take(self.fold != fold), held_out

    def auc(self, risk: np.ndarray) -> float:
        return (1 + gini(count_by_value([(-np.round(risk, 10), self.bad, self.weight)])[1])) / 2

    def by_variable(self, by_column: np.ndarray) -> dict[str, float]:
        """The size of each variable's coefficients."""
        return {name: float(np.linalg.norm(by_column[own])) for name, own in self.columns.items()}

    def logistic(self, names: Sequence[str]) -> np.ndarray:
        """The slopes of a logistic regression on these variables, with 0 for every other column."""
        from sklearn import config_context
        from sklearn.linear_model import LogisticRegression

        used, slopes = (
            np.array([column for name in names for column in self.columns[name]], dtype=int),
            np.zeros(len(self.terms)),
        )
        with config_context(assume_finite=True, skip_parameter_validation=True), warnings.catch_warnings():
            warnings.simplefilter("ignore")  # an ill-conditioned step falls back on another solver, and says so
            while len(used):
                model = LogisticRegression(C=_RIDGE_C, solver="newton-cholesky", tol=1e-6)
                fitted = model.fit(self.x[:, used], self.bad, self.weight).coef_[0]
                if not self.one_way or (fitted < 0).all():
                    slopes[used] = fitted
                    break
                used = used[fitted < 0]
        return slopes
