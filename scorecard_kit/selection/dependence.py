"""One variable's classes against the outcome, whatever the shape: chi-square, mutual information and AUC."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Unpack

import numpy as np

from scorecard_kit.binning.binning import Binning
from scorecard_kit.binning.constraints import Constraints
from scorecard_kit.binning.cross_fit import Folds, encode, encode_out_of_fold
from scorecard_kit.binning.fine_classes import fine_classes, unsplit
from scorecard_kit.binning.levels import order_levels
from scorecard_kit.binning.variable import count_bins
from scorecard_kit.core.bins import Bins
from scorecard_kit.core.counts import Counts
from scorecard_kit.core.errors import check_number
from scorecard_kit.data.sample import Sample
from scorecard_kit.model.design import Design, woe_term
from scorecard_kit.model.logit import fit_logit
from scorecard_kit.model.raw_terms import MAX_LEVELS
from scorecard_kit.model.significance import score_tests
from scorecard_kit.selection.inputs import CONSTANT, CannotJudgeError, Inputs
from scorecard_kit.selection.result import (
    Ranking,
    Selection,
    needs_rows,
    on_woe,
    ranked,
    ranking_inputs,
)
from scorecard_kit.selection.univariate import SIGNIFICANCE, measure_each


@needs_rows()
def chi_square(
    sample: Sample,
    binning: Binning | None = None,
    *,
    variables: Sequence[str] | None = None,
    **options: Unpack[Ranking],
) -> Selection:
    """Pearson's test of independence between a variable's classes and the outcome, ranked by chi-square.

    The classes are the bins, or else deciles or levels, with missing values as one more. `cramers_v` is
    sqrt(chi-square / rows). By default keeps what is significant at 5%.
    """
    inputs, rule = ranking_inputs(sample, binning, variables, options)
    figures, unjudged = measure_each(inputs, _chi_square, ["cramers_v", "df"])
    return ranked("chi_square", inputs, figures, unjudged, rule.or_else(max_p_value=SIGNIFICANCE), measure="chi-square")


@needs_rows()
def mutual_information(
    sample: Sample,
    binning: Binning | None = None,
    *,
    variables: Sequence[str] | None = None,
    **options: Unpack[Ranking],
) -> Selection:
    """Rank by what a variable's classes tell of the outcome, in nats. By default keeps what is significant at 5%."""
    inputs, rule = ranking_inputs(sample, binning, variables, options)
    figures, unjudged = measure_each(inputs, _mutual_information, [])
    rule = rule.or_else(max_p_value=SIGNIFICANCE)
    return ranked("mutual_information", inputs, figures, unjudged, rule, measure="mutual information")


def _classes(inputs: Inputs, name: str) -> Bins:
    """As `Inputs.classes`, but a category with few levels keeps them all."""
    sample = inputs.sample
    if inputs.binning is None and sample.kinds[name] == "categorical":
        levels = fine_classes(sample, unsplit(sample, name), MAX_LEVELS).bins
        if levels.regular <= MAX_LEVELS:
            return levels
    return inputs.classes(name)


def _predictions(inputs: Inputs, name: str) -> tuple[np.ndarray, Counts]:
    """The bad rate that each class predicts, and the rows that it is predicted for."""
    if inputs.folds:
        woe, counts = inputs.distribution(name)
        return _bad_rates(woe, inputs.sample), counts
    counts = count_bins(inputs.sample, _classes(inputs, name))
    if (counts.rows > 0).sum() < 2 and inputs.binning is None:
        raise CannotJudgeError(CONSTANT)
    return counts.bad_rate[counts.rows > 0], counts[counts.rows > 0]


def _bad_rates(woe: np.ndarray, sample: Sample) -> np.ndarray:
    return 1 / (1 + np.exp(woe) * (1 - sample.bad_rate) / sample.bad_rate)


def _squared_error(predicted: np.ndarray, counts: Counts) -> float:
    return float((counts.goods @ predicted**2 + counts.bads @ (1 - predicted) ** 2) / counts.count.sum())


def _chi_square(inputs: Inputs, name: str) -> dict[str, float]:
    # Chi-square is rows times the share of the squared error that the classes remove, which also holds out of fold.
    predicted, counts = _predictions(inputs, name)
    rate = inputs.sample.bad_rate
    share = max(round(1 - _squared_error(predicted, counts) / (rate * (1 - rate)), 14), 0.0)
    figures = {"statistic": inputs.sample.rows * share, "cramers_v": share**0.5}
    return figures if inputs.folds else figures | _independence(inputs, name)


def _mutual_information(inputs: Inputs, name: str) -> dict[str, float]:
    from scipy.special import xlogy

    predicted, counts = _predictions(inputs, name)
    rate = inputs.sample.bad_rate
    gain = xlogy(counts.bads, predicted / rate) + xlogy(counts.goods, (1 - predicted) / (1 - rate))
    figures = {"statistic": max(round(float(gain.sum() / counts.count.sum()), 15), 0.0)}
    return figures if inputs.folds else figures | _independence(inputs, name)


def _independence(inputs: Inputs, name: str) -> dict[str, float]:
    sample = inputs.sample
    return independence_test(sample, _classes(inputs, name).assign(sample.in_memory().frame[name]))


def independence_test(sample: Sample, classes: np.ndarray) -> dict[str, float]:
    """The p-value and degrees of freedom of the outcome's independence from each row's class.

    Two classes take Yates's correction, as in R and scipy. Under weights or repeats it is the robust score test.
    """
    from scipy.stats import chi2_contingency

    rows = sample.in_memory()
    if rows.customer is not None:
        first = np.unique(rows.customer, return_index=True)[1]
        if all(np.array_equal(part, part[first][rows.customer]) for part in (classes, rows.bad)):
            return independence_test(sample.take(first), classes[first])  # the repeats add nothing
    # The test needs at least one bad and one good to be expected in each class, so smaller ones are pooled.
    classes = classes.astype(np.intp)
    size, least = np.bincount(classes), sample.rows / min(sample.bads, sample.rows - sample.bads)
    order = np.argsort(size, kind="stable")
    pooled = order[: max(int((size < least).sum()), int(np.searchsorted(np.cumsum(size[order]), least)) + 1)]
    kept, classes = np.unique(np.where(np.isin(classes, pooled), -1, classes), return_inverse=True)
    if len(kept) < 2:
        return {"p_value": 1.0, "df": 0}
    if sample.needs_robust_tests:
        design = Design.of_arrays(sample, "classes", [classes == k for k in range(1, len(kept))])
        test = score_tests(fit_logit(design, []), ["classes"])["classes"]
        return {"p_value": test.p_value, "df": test.df}
    table = Counts.tally(classes, len(kept), rows.bad, None).sums[:2]
    return {"p_value": float(chi2_contingency(table).pvalue), "df": len(kept) - 1}


@needs_rows(unless=on_woe)
def auc(
    sample: Sample,
    binning: Binning | None = None,
    *,
    variables: Sequence[str] | None = None,
    depth: int = 3,
    **options: Unpack[Ranking],
) -> Selection:
    """Rank by the out-of-fold ROC-AUC of the bins, or without a binning of a tree of `depth` on that one variable.

    `rmse` is that of the predicted bad rates. It is always out of fold, and by default keeps what is significant at 5%.
    """
    check_number("depth", depth, 1, whole=True)
    inputs, rule = ranking_inputs(sample, binning, variables, options)
    folds = Folds(inputs.settings["folds"], inputs.settings["seed"])

    def measure(_: Inputs, name: str) -> dict[str, float]:
        inputs.check_binnable(name)
        if binning is not None:
            encoding = encode(sample, binning[name], folds)
        else:
            classes = fine_classes(sample, unsplit(sample, name), 40).bins
            encoding = encode_out_of_fold(sample, classes, folds, partial(_tree_leaves, classes, depth))
        if not encoding.varies:
            raise CannotJudgeError("It cannot be split, so it predicts the same for every row.")
        design = Design.of_terms(
            sample, {name: [woe_term(encoding)]}, folds, folds=folds, freedom={name: encoding.freedom}
        )
        return {
            "statistic": (1 + encoding.gini) / 2,
            "p_value": score_tests(fit_logit(design, []), [name])[name].p_value,
            "rmse": _squared_error(_bad_rates(encoding.woe, sample), encoding.counts) ** 0.5,
        }

    replace(inputs, folds=folds).encodings()
    figures, unjudged = measure_each(inputs.in_sample(), measure, ["rmse"])
    inputs, rule = replace(inputs, folds=folds), rule.or_else(max_p_value=SIGNIFICANCE)
    return ranked("auc", inputs, figures, unjudged, rule, measure="AUC", settings={"depth": depth})


def _tree_leaves(classes: Bins, depth: int, training: Counts) -> tuple[np.ndarray, int]:
    """A tree grown on the counts of the fine classes. Missing and special values are leaves of their own."""
    from sklearn.tree import DecisionTreeClassifier

    regular, leaves = training[: classes.regular], np.arange(len(classes))
    place, free = leaves[: classes.regular].copy(), int((regular.rows > 0).sum())
    if classes.kind == "categorical":
        order = order_levels(regular, training.total, Constraints())
        place, free = order.class_of, order.free_levels
    if free > 1:
        x = np.tile(place, 2).astype(np.float32)[:, None]
        tree = DecisionTreeClassifier(max_depth=depth, min_weight_fraction_leaf=0.02, random_state=0)
        weights = np.round(regular.sums[:2].ravel() / regular.count.sum(), 12)
        tree.fit(x, np.repeat([0, 1], len(place)), sample_weight=weights, check_input=False)
        leaves[: classes.regular] = np.unique(tree.apply(x[: len(place)], check_input=False), return_inverse=True)[1]
    return leaves, free
