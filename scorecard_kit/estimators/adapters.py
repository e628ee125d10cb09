"""WoETransformer, VariableSelector and ScorecardClassifier."""

import warnings
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin, OneToOneFeatureMixin, TransformerMixin
from sklearn.feature_selection import SelectorMixin
from sklearn.utils.validation import check_is_fitted

from scorecard_kit.binning.binning import Binning
from scorecard_kit.binning.fitting import fit_binning
from scorecard_kit.core.errors import ScorecardError, ScorecardWarning, check_choice
from scorecard_kit.core.scorecard import Scorecard
from scorecard_kit.estimators.inputs import DROPPED, as_frame, as_sample, if_bad_is_known, is_table, with_our_tags
from scorecard_kit.selection import METHODS
from scorecard_kit.selection.drift import later_periods
from scorecard_kit.workflows.develop import develop
from scorecard_kit.workflows.funnel import NothingQualifiesError


def _given(estimator: Any, *names: str) -> dict[str, Any]:
    """The estimator's `options`, and those of these parameters that are set."""
    return {name: value for name in names if (value := getattr(estimator, name)) is not None} | dict(
        estimator.options or {}
    )


class WoETransformer(OneToOneFeatureMixin, TransformerMixin, BaseEstimator):
    """Each column as its WoE. `options` holds any other argument of `fit_binning`; the rest are as in `Sample`.

    Without `bad`, WoE is that of the first class in `classes_` against the second, and `binning_` needs 0/1 labels.
    """

    def __init__(
        self,
        max_bins: int | None = None,
        min_bin_share: float | None = None,
        trend: str | None = None,
        solver: str | None = None,
        options: Mapping[str, Any] | None = None,
        bad: Any = None,
        categorical: Sequence[str] | None = None,
        special_codes: Any = None,
        case_sensitive: Sequence[str] | None = None,
    ) -> None:
        self.max_bins, self.min_bin_share, self.trend, self.solver = max_bins, min_bin_share, trend, solver
        self.options, self.bad, self.categorical, self.special_codes = options, bad, categorical, special_codes
        self.case_sensitive = case_sensitive

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> "WoETransformer":
        binning = fit_binning(
            as_sample(self, X, y, sample_weight), **_given(self, "max_bins", "min_bin_share", "trend", "solver")
        )
        for name, reason in binning.skipped.items():
            raise ScorecardError(f"Column {name!r} has no WoE. {reason}")
        self._binning = binning
        return self

    @property
    def binning_(self) -> Binning:
        return if_bad_is_known(self, self._binning)

    def transform(self, X: Any) -> np.ndarray:
        frame = as_frame(self, X)
        return self._binning.transform(frame).to_numpy()

    def __sklearn_tags__(self) -> Any:
        return with_our_tags(super().__sklearn_tags__())


class VariableSelector(SelectorMixin, BaseEstimator):
    """The columns that one of `selection.METHODS` keeps. `options` holds its arguments, and `selection_` its result.

    With `woe`, it bins the columns and judges them out of fold. So put it before a `WoETransformer`: after one, noise
    would look significant. "stability" judges the raw columns, and needs `date`, the column of X that has each row's
    date, or `options={"other": sample}`. The date is not passed on.
    """

    def __init__(
        self,
        method: str = "information_value",
        options: Mapping[str, Any] | None = None,
        woe: bool = True,
        bad: Any = None,
        categorical: Sequence[str] | None = None,
        special_codes: Any = None,
        case_sensitive: Sequence[str] | None = None,
        date: str | None = None,
        date_format: str | None = None,
    ) -> None:
        self.method, self.options, self.woe = method, options, woe
        self.date, self.date_format = date, date_format
        self.bad, self.categorical, self.special_codes = bad, categorical, special_codes
        self.case_sensitive = case_sensitive

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> "VariableSelector":
        check_choice("method", self.method, list(METHODS))
        sample = as_sample(self, X, y, sample_weight, date=self.date, date_format=self.date_format)
        options, by_stability = _given(self), self.method == "stability"
        if by_stability and options.get("other") is None and later_periods(sample.drawn()) is None:
            raise ScorecardError(
                "The method 'stability' has nothing to compare. Give date=, a column of X whose dates span several "
                "months, or options={'other': sample}."
            )
        # A column that does not predict has one bin, in which no drift could show.
        binning = fit_binning(sample, solver="exact") if self.woe and not by_stability else None
        self._selection = METHODS[self.method](sample, binning, **options)
        self.support_ = np.isin(sample.columns[: self.n_features_in_], self._selection.selected)
        return self

    @property
    def selection_(self) -> Any:
        return if_bad_is_known(self, self._selection)

    def _get_support_mask(self) -> np.ndarray:
        check_is_fitted(self)
        return self.support_

    def transform(self, X: Any) -> Any:
        """Any table gives a pandas DataFrame, so that its text columns and names reach the next step."""
        frame = as_frame(self, X)
        kept = frame.loc[:, self.support_]
        kept.attrs = {DROPPED: [*frame.attrs.get(DROPPED, ()), *frame.columns[~self.support_]]}
        return kept if is_table(X) else kept.to_numpy(dtype=np.asarray(X).dtype)

    def __sklearn_tags__(self) -> Any:
        return with_our_tags(super().__sklearn_tags__())


class ScorecardClassifier(ClassifierMixin, BaseEstimator):
    """`develop` as a classifier. `options` holds any other of its arguments, and `fit_by` is its `fit`.

    `scorecard_` needs 0/1 labels or `bad`. If no variable qualifies, it warns, that is None, and every
    row gets the overall bad rate, so that one such fold does not end a search. `funnel_` says why a column left.
    """

    def __init__(
        self,
        max_bins: int | None = None,
        min_bin_share: float | None = None,
        solver: str | None = None,
        p_enter: float | None = None,
        max_variables: int | None = None,
        fit_by: str = "woe",
        options: Mapping[str, Any] | None = None,
        bad: Any = None,
        categorical: Sequence[str] | None = None,
        special_codes: Any = None,
        case_sensitive: Sequence[str] | None = None,
    ) -> None:
        self.max_bins, self.min_bin_share, self.solver = max_bins, min_bin_share, solver
        self.p_enter, self.max_variables, self.fit_by = p_enter, max_variables, fit_by
        self.options, self.bad, self.categorical, self.special_codes = options, bad, categorical, special_codes
        self.case_sensitive = case_sensitive

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> "ScorecardClassifier":
        sample = as_sample(self, X, y, sample_weight)
        options: dict[str, Any] = {"fit": self.fit_by} | _given(
            self, "max_bins", "min_bin_share", "solver", "p_enter", "max_variables"
        )
        try:
            result = develop(sample, **options)
            self._card: Scorecard | None = result.scorecard  # not the whole result, which holds the rows
            self.funnel_ = result.funnel
        except NothingQualifiesError as error:
            warnings.warn(f"{error} Every row gets the overall bad rate.", ScorecardWarning, stacklevel=2)
            self._card = self.funnel_ = None
        self.bad_rate_ = sample.bad_rate
        return self

    @property
    def scorecard_(self) -> Scorecard | None:
        return if_bad_is_known(self, self._card)

    def predict_proba(self, X: Any) -> np.ndarray:
        frame = as_frame(self, X)
        risk = np.full(len(frame), self.bad_rate_)
        if self._card:
            risk = self._card.score(self._card.read_numbers(frame))["pd"].to_numpy()
        return np.column_stack([1 - risk, risk] if self.bad_index_ else [risk, 1 - risk])

    def predict(self, X: Any) -> np.ndarray:
        likelier = self.predict_proba(X).argmax(axis=1)
        return self.classes_[likelier]

    def __sklearn_tags__(self) -> Any:
        tags = with_our_tags(super().__sklearn_tags__())
        tags.classifier_tags.poor_score = True  # a column that all but separates the classes is left out as a leak
        return tags
