"""From scikit-learn's X, y and sample_weight to a Sample, and from X to a frame."""

import warnings
from collections.abc import Mapping
from typing import Any, TypeVar

import numpy as np
import pandas as pd
from sklearn.utils import ClassifierTags, check_array, check_consistent_length, column_or_1d
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from scorecard_kit.core.errors import ScorecardError, ScorecardWarning, listing, suggestion
from scorecard_kit.core.names import as_list
from scorecard_kit.core.values import level_text
from scorecard_kit.data.outcome import doubt_that_one_is_bad
from scorecard_kit.data.sample import Sample

_TARGET = "(target)"
_WEIGHT = "(weight)"
Result = TypeVar("Result")


class UndeclaredBadError(ScorecardError, AttributeError):
    """Also an AttributeError, so that scikit-learn's probes of fitted attributes pass over it."""


def is_table(x: Any) -> bool:
    """A DataFrame of pandas or Polars, or an Arrow table: its columns have names and types."""
    return isinstance(x, pd.DataFrame) or (hasattr(x, "to_pandas") and len(getattr(x, "shape", ())) == 2)


def as_frame(estimator: Any, x: Any, fitting: bool = False) -> pd.DataFrame:
    """A table keeps its types and is matched by name, in any order. An array's columns are x0, x1..."""
    if not fitting:
        check_is_fitted(estimator)
    if is_table(x):
        x = x if isinstance(x, pd.DataFrame) else x.to_pandas()
        labels = list(x.columns)
    else:
        fewest_rows = 2 if fitting else 1
        x = check_array(x, dtype=None, ensure_all_finite=False, estimator=estimator, ensure_min_samples=fewest_rows)
        labels = []
    # scikit-learn keeps a table's labels only if they are text, and would take other columns by position.
    if fitting:
        estimator._labels = labels
    elif labels != estimator._labels and set(labels) == set(estimator._labels):
        x = x[estimator._labels]
    validate_data(estimator, x, skip_check_array=True, reset=fitting)
    names = getattr(estimator, "feature_names_in_", [f"x{position}" for position in range(x.shape[1])])
    return pd.DataFrame(x).set_axis(list(names), axis="columns")


def as_sample(estimator: Any, x: Any, y: Any, sample_weight: Any, **other_roles: Any) -> Sample:
    """The rows to fit on. Sets `classes_`, and `bad_index_`: the position there of the class modelled as bad."""
    if y is None:
        raise ScorecardError(f"{type(estimator).__name__} requires y to be passed, but the target y is None.")
    target_name = str(getattr(y, "name", ""))
    frame = as_frame(estimator, x, fitting=True)
    y = column_or_1d(y, warn=True)
    check_classification_targets(check_array(y, ensure_2d=False, dtype=None, input_name="y"))
    check_consistent_length(frame, y)

    classes = np.unique(y)
    estimator.bad_index_ = _bad_index(classes.tolist(), estimator.bad)
    estimator.classes_ = classes
    is_bad = y == classes[estimator.bad_index_]
    estimator._doubt = doubt_that_one_is_bad(target_name, float(is_bad.mean()))

    added = {_TARGET: is_bad}
    if sample_weight is not None:
        added[_WEIGHT] = _checked_weights(sample_weight, rows=len(y))
    roles = _declared_roles(estimator, frame) | other_roles
    return Sample(frame.assign(**added), _TARGET, bad=True, weight=_WEIGHT if _WEIGHT in added else None, **roles)


def _bad_index(classes: list[object], bad: object) -> int:
    if len(classes) != 2:
        raise ScorecardError(
            f"Only binary classification is supported. y has {len(classes)} class(es): {listing(classes)}."
        )
    if bad is None:
        return 1
    if bad not in classes:
        raise ScorecardError(f"bad={bad!r} is not in y. Choose from {listing(classes)}.")
    return classes.index(bad)


def _checked_weights(sample_weight: Any, rows: int) -> np.ndarray:
    weights: np.ndarray = check_array(sample_weight, ensure_2d=False, dtype=float, input_name="sample_weight")
    if weights.shape != (rows,):
        raise ScorecardError(
            f"sample_weight has the shape {weights.shape}. Give one weight for each of the {rows:,} rows."
        )
    return weights


def _declared_roles(estimator: Any, frame: pd.DataFrame) -> dict[str, Any]:
    """What the estimator declares about the columns that are there."""
    roles: dict[str, Any] = {}
    for option in ("categorical", "case_sensitive"):
        names = as_list(getattr(estimator, option))
        roles[option] = [name for name in names if _applies(estimator, option, name, frame)]
    codes = estimator.special_codes
    if isinstance(codes, Mapping):
        codes = {name: codes[name] for name in codes if _applies(estimator, "special_codes", name, frame)}
    roles["special_codes"] = codes
    return roles


def _applies(estimator: Any, option: str, name: object, frame: pd.DataFrame) -> bool:
    """An absent column draws a warning and no error, since an earlier step of a pipeline may have dropped it."""
    # An array has lost its names, so the column may well be there under another. `Sample` refuses that.
    if not hasattr(estimator, "feature_names_in_") or _folded(name) in map(_folded, frame.columns):
        return True
    warnings.warn(
        f"{option}= of {type(estimator).__name__} names {name!r}, which is no column of X, so it has no effect. "
        f"{suggestion(name, frame.columns)} If an earlier step dropped that column, nothing is amiss.",
        ScorecardWarning,
        stacklevel=2,
    )
    return False


def _folded(name: object) -> str:
    return level_text(str(name)).casefold()


def if_bad_is_known(estimator: Any, result: Result) -> Result:
    """Predictions hold whichever class is called bad. Tables and points do not, so they need it to be known."""
    if estimator.bad is None and estimator.classes_.tolist() != [0, 1]:
        raise UndeclaredBadError(
            f"y has the labels {listing(estimator.classes_.tolist())}. Say which is bad with bad=, and fit again."
        )
    if estimator.bad is None and estimator._doubt:
        raise UndeclaredBadError(f"y is 0 or 1. {estimator._doubt} Say which is bad with bad=, and fit again.")
    return result


def with_our_tags(tags: Any) -> Any:
    """Tell scikit-learn that X may have blanks and text, and that y is needed and binary."""
    tags.input_tags.allow_nan = True
    tags.input_tags.string = True
    tags.target_tags.required = True
    tags.classifier_tags = ClassifierTags(multi_class=False)
    return tags
