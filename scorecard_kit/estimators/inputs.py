"""From scikit-learn's X, y and sample_weight to a Sample, and from X to a frame."""

from typing import Any

import numpy as np
import pandas as pd
from sklearn.utils import ClassifierTags, check_array, check_consistent_length, column_or_1d
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from scorecard_kit.core.errors import ScorecardError, listing
from scorecard_kit.data.outcome import doubt_that_one_is_bad
from scorecard_kit.data.sample import Sample

_TARGET, _WEIGHT = "(target)", "(weight)"


class UndeclaredBadError(ScorecardError, AttributeError):
    """Also an AttributeError, so that scikit-learn's probes of fitted attributes pass over it."""


def as_frame(estimator: Any, x: Any, fitting: bool = False) -> pd.DataFrame:
    """A DataFrame keeps its types and is matched by name, in any order. An array's columns are x0, x1..."""
    if not fitting:
        check_is_fitted(estimator)
    if isinstance(x, pd.DataFrame):
        known = list(getattr(estimator, "feature_names_in_", ()))
        x = x[known] if not fitting and known and sorted(map(str, x.columns)) == sorted(known) else x
    else:
        x = check_array(x, dtype=None, ensure_all_finite=False, estimator=estimator, ensure_min_samples=1 + fitting)
    validate_data(estimator, x, skip_check_array=True, reset=fitting)
    names = getattr(estimator, "feature_names_in_", [f"x{place}" for place in range(x.shape[1])])
    return pd.DataFrame(x).set_axis(list(names), axis="columns")


def as_sample(estimator: Any, x: Any, y: Any, sample_weight: Any) -> Sample:
    """Sets `classes_`, and `bad_index_`: the place in it of the class that is modelled as bad."""
    if y is None:
        raise ScorecardError(f"{type(estimator).__name__} requires y to be passed, but the target y is None.")
    target_name = str(getattr(y, "name", ""))
    frame, y = as_frame(estimator, x, fitting=True), column_or_1d(y, warn=True)
    check_classification_targets(check_array(y, ensure_2d=False, dtype=None, input_name="y"))
    check_consistent_length(frame, y)
    classes = np.unique(y)
    if len(classes) != 2:
        raise ScorecardError(
            f"Only binary classification is supported. y has {len(classes)} class(es): {listing(classes.tolist())}."
        )
    if estimator.bad is not None and estimator.bad not in classes.tolist():
        raise ScorecardError(f"bad={estimator.bad!r} is not in y. Choose from {listing(classes.tolist())}.")
    estimator.classes_, estimator.bad_index_ = (
        classes,
        1 if estimator.bad is None else classes.tolist().index(estimator.bad),
    )
    columns = {_TARGET: y == classes[estimator.bad_index_]}
    estimator._doubt = doubt_that_one_is_bad(target_name, float(columns[_TARGET].mean()))
    if sample_weight is not None:
        columns[_WEIGHT] = check_array(sample_weight, ensure_2d=False, dtype=float, input_name="sample_weight")
        if columns[_WEIGHT].shape != y.shape:
            raise ScorecardError(
                f"sample_weight has the shape {columns[_WEIGHT].shape}. Give one weight for each of the {len(y):,} "
                "rows."
            )
    roles = {"categorical": estimator.categorical or (), "special_codes": estimator.special_codes}
    roles["case_sensitive"] = estimator.case_sensitive or ()
    return Sample(frame.assign(**columns), _TARGET, bad=True, weight=_WEIGHT if _WEIGHT in columns else None, **roles)


def if_bad_is_known(estimator: Any, result: Any) -> Any:
    """Predictions hold whichever class is called bad. Tables and points do not, so they need it to be known."""
    if estimator.bad is None and estimator.classes_.tolist() != [0, 1]:
        raise UndeclaredBadError(
            f"y has the labels {listing(estimator.classes_.tolist())}. Say which is bad with bad=, and fit again."
        )
    if estimator.bad is None and estimator._doubt:
        raise UndeclaredBadError(f"y is 0 or 1. {estimator._doubt} Say which is bad with bad=, and fit again.")
    return result


def with_our_tags(tags: Any) -> Any:
    tags.input_tags.allow_nan = tags.input_tags.string = tags.target_tags.required = True
    tags.classifier_tags = ClassifierTags(multi_class=False)
    return tags
