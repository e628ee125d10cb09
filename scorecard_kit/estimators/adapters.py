"""WoETransformer, VariableSelector and ScorecardClassifier."""

import warnings
from collections.abc import Mapping, Sequence
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, ClassifierMixin, OneToOneFeatureMixin, TransformerMixin
from sklearn.feature_selection import SelectorMixin
from sklearn.utils.validation import check_is_fitted

from scorecard_kit.binning.binning import Binning
from scorecard_kit.binning.fitting import fit_binning
from scorecard_kit.binning.solving import Solver
from scorecard_kit.core.errors import ScorecardError, ScorecardWarning, check_choice
from scorecard_kit.core.scorecard import Scorecard
from scorecard_kit.estimators.inputs import as_frame, as_sample, if_bad_is_known, is_table, with_our_tags
from scorecard_kit.model.estimating import Fit
from scorecard_kit.selection import METHODS, MethodName, Selection
from scorecard_kit.selection.drift import later_periods
from scorecard_kit.workflows.develop import develop
from scorecard_kit.workflows.funnel import NothingQualifiesError


def _options(estimator: Any, *names: str) -> dict[str, Any]:
    """Those of these parameters that are set, and the estimator's `options`."""
    parameters = {name: getattr(estimator, name) for name in names}
    given = {name: value for name, value in parameters.items() if value is not None}
    return given | dict(estimator.options or {})


# scikit-learn ships no types, so mypy cannot check the base classes.
class WoETransformer(OneToOneFeatureMixin, TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """A scikit-learn transformer that gives each column as its WoE = ln(share of goods / share of bads).

    Without `bad`, the first class in `classes_` counts as good and the second as bad.

    Args:
        max_bins: The most bins of a column. This and the next three are as in `fit_binning`, and None is its default.
        min_bin_share: The smallest share of the rows in a bin.
        trend: The shape that the bad rate must follow.
        solver: What finds the bins.
        options: Any other arguments of `fit_binning`.
        bad: The label in y that means bad. It is not needed for labels of 0 and 1.
        categorical: Columns of numbers that are categories, as in `Sample`.
        special_codes: Values that get bins of their own, as in `Sample`.
        case_sensitive: Columns whose levels may differ by case alone, as in `Sample`.

    Examples:
        >>> X = pd.DataFrame({"housing": ["own"] * 200 + ["rent"] * 200, "branch": ["north", "south"] * 200})
        >>> y = [1] * 20 + [0] * 180 + [1] * 60 + [0] * 140
        >>> transformer = sk.WoETransformer(solver="exact").fit(X, y)
        >>> transformer.transform(X)[[0, -1], 0].round(3).tolist()
        [0.811, -0.539]
    """

    def __init__(
        self,
        max_bins: int | None = None,
        min_bin_share: float | None = None,
        trend: str | None = None,
        solver: Solver | None = None,
        options: Mapping[str, Any] | None = None,
        bad: Any = None,
        categorical: Sequence[str] | None = None,
        special_codes: Any = None,
        case_sensitive: Sequence[str] | None = None,
    ) -> None:
        self.max_bins = max_bins
        self.min_bin_share = min_bin_share
        self.trend = trend
        self.solver = solver
        self.options = options
        self.bad = bad
        self.categorical = categorical
        self.special_codes = special_codes
        self.case_sensitive = case_sensitive

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Bin every column. One that cannot be binned is an error."""
        sample = as_sample(self, X, y, sample_weight)
        binning = fit_binning(sample, **_options(self, "max_bins", "min_bin_share", "trend", "solver"))
        if binning.skipped:
            name, reason = next(iter(binning.skipped.items()))
            raise ScorecardError(f"Column {name!r} has no WoE. {reason}")
        self._binning = binning
        return self

    @property
    def binning_(self) -> Binning:
        """The fitted bins. They need labels of 0 and 1, or `bad`."""
        return if_bad_is_known(self, self._binning)

    def transform(self, X: Any) -> np.ndarray:
        """The WoE of each value's bin."""
        frame = as_frame(self, X)
        return self._binning.transform(frame).to_numpy()

    def __sklearn_tags__(self) -> Any:
        return with_our_tags(super().__sklearn_tags__())


class VariableSelector(SelectorMixin, BaseEstimator):  # type: ignore[misc]
    """A scikit-learn selector that keeps the columns that a selection method keeps.

    Put it before a `WoETransformer`. It bins the columns for itself and judges them out of fold, whereas after the
    transformer noise would look significant.

    Args:
        method: One of `selection.METHODS`. "stability" always judges the raw columns, and needs `date` or
            `options={"other": sample}`.
        options: The method's arguments.
        woe: Judge each column by its WoE, and not as it is.
        bad: The label in y that means bad. It is not needed for labels of 0 and 1.
        categorical: Columns of numbers that are categories, as in `Sample`.
        special_codes: Values that get bins of their own, as in `Sample`.
        case_sensitive: Columns whose levels may differ by case alone, as in `Sample`.
        date: The column of X that has each row's date. It is not passed on.
        date_format: How those dates are written, as in `Sample`.

    Examples:
        >>> X = pd.DataFrame({"housing": ["own"] * 200 + ["rent"] * 200, "branch": ["north", "south"] * 200})
        >>> y = [1] * 20 + [0] * 180 + [1] * 60 + [0] * 140
        >>> sk.VariableSelector("information_value").fit(X, y).get_feature_names_out().tolist()
        ['housing']
    """

    def __init__(
        self,
        method: MethodName = "information_value",
        options: Mapping[str, Any] | None = None,
        woe: bool = True,
        bad: Any = None,
        categorical: Sequence[str] | None = None,
        special_codes: Any = None,
        case_sensitive: Sequence[str] | None = None,
        date: str | None = None,
        date_format: str | None = None,
    ) -> None:
        self.method = method
        self.options = options
        self.woe = woe
        self.bad = bad
        self.categorical = categorical
        self.special_codes = special_codes
        self.case_sensitive = case_sensitive
        self.date = date
        self.date_format = date_format

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Run the method."""
        check_choice("method", self.method, list(METHODS))
        sample = as_sample(self, X, y, sample_weight, date=self.date, date_format=self.date_format)
        options = _options(self)
        by_stability = self.method == "stability"
        if by_stability and options.get("other") is None and later_periods(sample.drawn()) is None:
            raise ScorecardError(
                "The method 'stability' has nothing to compare. Give date=, a column of X whose dates span several "
                "months, or options={'other': sample}."
            )
        # Stability is not judged on bins: a column that does not predict has one bin, in which no drift could show.
        binning = fit_binning(sample, solver="exact") if self.woe and not by_stability else None
        self._selection: Selection = METHODS[self.method](sample, binning, **options)
        self.support_ = np.isin(sample.columns[: self.n_features_in_], self._selection.selected)
        return self

    @property
    def selection_(self) -> Selection:
        """The method's result. It needs labels of 0 and 1, or `bad`."""
        return if_bad_is_known(self, self._selection)

    def _get_support_mask(self) -> np.ndarray:
        check_is_fitted(self)
        return self.support_

    def transform(self, X: Any) -> Any:
        """The kept columns. Any table gives a pandas DataFrame, so that its text and names reach the next step."""
        kept = as_frame(self, X).loc[:, self.support_]
        return kept if is_table(X) else kept.to_numpy(dtype=np.asarray(X).dtype)

    def __sklearn_tags__(self) -> Any:
        return with_our_tags(super().__sklearn_tags__())


class ScorecardClassifier(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """`develop` as a scikit-learn classifier.

    If no variable qualifies, it warns and gives every row the overall bad rate, so that one such fold does not end a
    search.

    Args:
        max_bins: The most bins of a variable. This and the next four are as in `develop`, and None is its default.
        min_bin_share: The smallest share of the rows in a bin.
        solver: What finds the bins.
        p_enter: The p-value that a variable needs to enter the model.
        max_variables: The most variables in the card.
        fit_by: The `fit` of `develop`.
        options: Any other arguments of `develop`.
        bad: The label in y that means bad. It is not needed for labels of 0 and 1.
        categorical: Columns of numbers that are categories, as in `Sample`.
        special_codes: Values that get bins of their own, as in `Sample`.
        case_sensitive: Columns whose levels may differ by case alone, as in `Sample`.

    Attributes:
        funnel_: Why each column left, or None if no variable qualified.
        bad_rate_: The overall bad rate.

    Examples:
        >>> X = pd.DataFrame({"housing": ["own"] * 200 + ["rent"] * 200, "branch": ["north", "south"] * 200})
        >>> y = [1] * 20 + [0] * 180 + [1] * 60 + [0] * 140
        >>> classifier = sk.ScorecardClassifier(solver="exact").fit(X, y)
        >>> classifier.scorecard_.variables
        ['housing']
        >>> classifier.predict_proba(X)[[0, -1], 1].round(1).tolist()
        [0.1, 0.3]
    """

    def __init__(
        self,
        max_bins: int | None = None,
        min_bin_share: float | None = None,
        solver: Solver | None = None,
        p_enter: float | None = None,
        max_variables: int | None = None,
        fit_by: Fit = "woe",
        options: Mapping[str, Any] | None = None,
        bad: Any = None,
        categorical: Sequence[str] | None = None,
        special_codes: Any = None,
        case_sensitive: Sequence[str] | None = None,
    ) -> None:
        self.max_bins = max_bins
        self.min_bin_share = min_bin_share
        self.solver = solver
        self.p_enter = p_enter
        self.max_variables = max_variables
        self.fit_by = fit_by
        self.options = options
        self.bad = bad
        self.categorical = categorical
        self.special_codes = special_codes
        self.case_sensitive = case_sensitive

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Develop a card."""
        sample = as_sample(self, X, y, sample_weight)
        options: dict[str, Any] = {"fit": self.fit_by}
        options |= _options(self, "max_bins", "min_bin_share", "solver", "p_enter", "max_variables")
        try:
            result = develop(sample, **options)
            self._card: Scorecard | None = result.scorecard  # not the whole result, which holds the rows
            self.funnel_: pd.DataFrame | None = result.funnel
        except NothingQualifiesError as error:
            warnings.warn(f"{error} Every row gets the overall bad rate.", ScorecardWarning, stacklevel=2)
            self._card = None
            self.funnel_ = None
        self.bad_rate_ = sample.bad_rate
        return self

    @property
    def scorecard_(self) -> Scorecard | None:
        """The card, or None if no variable qualified. It needs labels of 0 and 1, or `bad`."""
        return if_bad_is_known(self, self._card)

    def predict_proba(self, X: Any) -> np.ndarray:
        """The probability of each class, in the order of `classes_`. That of the bad class is the card's PD."""
        frame = as_frame(self, X)
        if self._card is None:
            bad = np.full(len(frame), self.bad_rate_)
        else:
            bad = self._card.score(self._card.read_numbers(frame))["pd"].to_numpy()
        return np.column_stack([1 - bad, bad] if self.bad_index_ == 1 else [bad, 1 - bad])

    def predict(self, X: Any) -> np.ndarray:
        """The likelier class of each row."""
        likelier = self.predict_proba(X).argmax(axis=1)
        labels: np.ndarray = self.classes_[likelier]
        return labels

    def __sklearn_tags__(self) -> Any:
        tags = with_our_tags(super().__sklearn_tags__())
        tags.classifier_tags.poor_score = True  # a column that all but separates the classes is left out as a leak
        return tags
