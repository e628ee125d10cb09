"""The candidates as one standardised matrix in memory, for the methods that fit scikit-learn's models."""

import warnings
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from scorecard_kit.binning.encoding import Folds
from scorecard_kit.core.counts import count_by_value, gini
from scorecard_kit.core.errors import ScorecardError
from scorecard_kit.core.wording import Text
from scorecard_kit.data.batch import Gathered
from scorecard_kit.selection.inputs import Inputs
from scorecard_kit.selection.reasons import as_texts

MAX_ROWS = 20_000
VALIDATION_FOLDS = 5
_RIDGE_C = 100.0  # just enough of a penalty to keep copies and separation finite


@dataclass(frozen=True, eq=False)
class Matrix:
    """The regression terms as columns of mean 0 and variance 1, with each row's outcome, weight and fold."""

    x: np.ndarray
    bad: np.ndarray
    weight: np.ndarray
    fold: np.ndarray
    columns: Mapping[str, list[int]]  # each variable's columns of x
    terms: list[str]  # each column's name
    unusable: dict[str, Text]  # the variables without columns, and why
    # Out-of-fold WoE that is higher for bads is an artefact of the folds, so no model may give it a positive slope.
    negative_slopes_only: bool

    @classmethod
    def of(cls, inputs: Inputs) -> "Matrix":
        # Whole WoE folds are held out together.
        design = inputs.design(inputs.folds or Folds(seed=inputs.settings["seed"]))
        batches = design.summarise(lambda batch: Gathered([batch]), range(len(design.terms))).parts
        weight = np.concatenate([batch.weight for batch in batches])
        x = np.concatenate([batch.x for batch in batches])[:, 1:]  # without the intercept
        x = x - weight @ x / len(x)
        x /= np.sqrt(weight @ x**2 / len(x))
        return cls(
            x=x,
            bad=np.concatenate([batch.bad for batch in batches]) > 0,
            weight=np.round(weight, 12),  # so that the scale of the weights cannot tip a split in a tree
            fold=np.concatenate([batch.fold for batch in batches]) % VALIDATION_FOLDS,
            columns=design.columns,
            terms=design.terms,
            unusable=as_texts(design.unusable),
            negative_slopes_only=inputs.folds is not None,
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
        """The AUC of a prediction for each row that is higher for riskier rows."""
        _, riskiest_first = count_by_value([(-np.round(risk, 10), self.bad, self.weight)])
        return (1 + gini(riskiest_first)) / 2

    def coefficient_sizes(self, slopes: np.ndarray) -> dict[str, float]:
        """The size of each variable's coefficient, or for several columns the root of their sum of squares."""
        return {name: float(np.linalg.norm(slopes[columns])) for name, columns in self.columns.items()}

    def logistic(self, names: Sequence[str]) -> np.ndarray:
        """The slopes of a logistic regression on these variables, with 0 for every other column."""
        from sklearn import config_context
        from sklearn.linear_model import LogisticRegression

        used = np.array([column for name in names for column in self.columns[name]], dtype=int)
        slopes = np.zeros(len(self.terms))
        with config_context(assume_finite=True, skip_parameter_validation=True), warnings.catch_warnings():
            warnings.simplefilter("ignore")  # an ill-conditioned step falls back on another solver, and says so
            while len(used):
                model = LogisticRegression(C=_RIDGE_C, solver="newton-cholesky", tol=1e-6)
                fitted = model.fit(self.x[:, used], self.bad, self.weight).coef_[0]
                if not self.negative_slopes_only or (fitted < 0).all():
                    slopes[used] = fitted
                    break
                used = used[fitted < 0]
        return slopes
