"""One variable's classes against the outcome, whatever the shape: chi-square, mutual information and AUC."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Unpack

import numpy as np

from scorecard_kit.binning.binning import Binning
from scorecard_kit.binning.constraints import Constraints
from scorecard_kit.binning.counting import count_bins
from scorecard_kit.binning.cross_fit import encode
from scorecard_kit.binning.encoding import Folds
from scorecard_kit.binning.fine_classes import declared_bins, fine_classes
from scorecard_kit.binning.fold_bins import encode_out_of_fold
from scorecard_kit.binning.levels import order_levels
from scorecard_kit.core.bins import Bins
from scorecard_kit.core.counts import Counts
from scorecard_kit.core.errors import check_number
from scorecard_kit.core.wording import say
from scorecard_kit.data.sample import Sample
from scorecard_kit.model.build_design import woe_term
from scorecard_kit.model.design import Design
from scorecard_kit.model.logit import fit_logit
from scorecard_kit.model.raw_terms import MAX_LEVELS
from scorecard_kit.model.significance import score_tests
from scorecard_kit.selection.independence import independence_test
from scorecard_kit.selection.inputs import Inputs
from scorecard_kit.selection.ranking import SIGNIFICANCE, MeasureName, Ranking, measure_each, ranked, ranking_inputs
from scorecard_kit.selection.reasons import CONSTANT, CannotJudgeError
from scorecard_kit.selection.result import Selection
from scorecard_kit.selection.streaming import needs_rows, on_woe
from scorecard_kit.selection.variance import goods_and_bads

_TREE_CLASSES = 40  # the fine classes that a tree may split between


@needs_rows()
def chi_square(
    sample: Sample,
    binning: Binning | None = None,
    *,
    variables: Sequence[str] | None = None,
    **options: Unpack[Ranking],
) -> Selection:
    """Rank by Pearson's chi-square between a variable's classes and the outcome.

    Missing values are one more class. By default keeps what is significant at 5%.

    Args:
        sample: The development rows.
        binning: The bins to use. Without one, deciles or levels.
        variables: The candidates. By default, all of them.
        **options: `top`, `threshold` and `max_p_value` replace the default rule. Also `cross_fit`, `folds` and `seed`.

    Returns:
        The ranking, with chi-square as `statistic`, its `df`, and `cramers_v` = sqrt(chi-square / rows).

    Examples:
        >>> sk.selection.chi_square(sk.simulated_sample(1000), variables=["housing", "region"]).selected
        ['housing']
    """
    inputs, rule = ranking_inputs(sample, binning, variables, options)
    figures, unjudged = measure_each(inputs, _chi_square, ["cramers_v", "df"])
    called = MeasureName(say("selection.chi_square"), say("selection.chi_square_capitalised"))
    return ranked("chi_square", inputs, figures, unjudged, rule.or_else(max_p_value=SIGNIFICANCE), called)


@needs_rows()
def mutual_information(
    sample: Sample,
    binning: Binning | None = None,
    *,
    variables: Sequence[str] | None = None,
    **options: Unpack[Ranking],
) -> Selection:
    """Rank by what a variable's classes tell of the outcome. By default keeps what is significant at 5%.

    It is the mean over rows of ln(chance of the row's outcome in its class / chance of that outcome overall).

    Args:
        sample: The development rows.
        binning: The bins to use. Without one, deciles or levels.
        variables: The candidates. By default, all of them.
        **options: `top`, `threshold` and `max_p_value` replace the default rule. Also `cross_fit`, `folds` and `seed`.

    Returns:
        The ranking, with the mutual information in nats as `statistic`.

    Examples:
        >>> sk.selection.mutual_information(sk.simulated_sample(1000), variables=["housing", "region"]).selected
        ['housing']
    """
    inputs, rule = ranking_inputs(sample, binning, variables, options)
    figures, unjudged = measure_each(inputs, _mutual_information)
    called = MeasureName(say("selection.mutual_information"), say("selection.mutual_information_capitalised"))
    return ranked("mutual_information", inputs, figures, unjudged, rule.or_else(max_p_value=SIGNIFICANCE), called)


def _classes(inputs: Inputs, name: str) -> Bins:
    """As `Inputs.classes`, but a category with few levels keeps them all."""
    sample = inputs.sample
    if inputs.binning is None and sample.kinds[name] == "categorical":
        levels = fine_classes(sample, declared_bins(sample, name), MAX_LEVELS).bins
        if levels.regular <= MAX_LEVELS:
            return levels
    return inputs.classes(name)


def _predictions(inputs: Inputs, name: str) -> tuple[np.ndarray, Counts]:
    """The bad rate that each class predicts, and the rows that it is predicted for."""
    if inputs.folds:
        woe = inputs.distribution(name)
        return _bad_rates(woe.values, inputs.sample), woe.counts
    counts = count_bins(inputs.sample, _classes(inputs, name))
    has_rows = counts.rows > 0
    if has_rows.sum() < 2 and inputs.binning is None:
        raise CannotJudgeError(CONSTANT)
    return counts.bad_rate[has_rows], counts[has_rows]


def _bad_rates(woe: np.ndarray, sample: Sample) -> np.ndarray:
    odds_of_good = np.exp(woe) * (1 - sample.bad_rate) / sample.bad_rate
    return np.asarray(1 / (1 + odds_of_good))


def _squared_error(predicted: np.ndarray, counts: Counts) -> float:
    return float((counts.goods @ predicted**2 + counts.bads @ (1 - predicted) ** 2) / counts.count.sum())


def _chi_square(inputs: Inputs, name: str) -> dict[str, float]:
    # Chi-square is rows times the share of the squared error that the classes remove, which also holds out of fold.
    predicted, counts = _predictions(inputs, name)
    rate = inputs.sample.bad_rate
    share = max(round(1 - _squared_error(predicted, counts) / (rate * (1 - rate)), 14), 0.0)
    figures = {"statistic": inputs.sample.rows * share, "cramers_v": share**0.5}
    return figures if inputs.folds else figures | _test_in_sample(inputs, name)


def _mutual_information(inputs: Inputs, name: str) -> dict[str, float]:
    from scipy.special import xlogy

    predicted, counts = _predictions(inputs, name)
    rate = inputs.sample.bad_rate
    gain = xlogy(counts.bads, predicted / rate) + xlogy(counts.goods, (1 - predicted) / (1 - rate))
    figures = {"statistic": max(round(float(gain.sum() / counts.count.sum()), 15), 0.0)}
    return figures if inputs.folds else figures | _test_in_sample(inputs, name)


def _test_in_sample(inputs: Inputs, name: str) -> dict[str, float]:
    sample = inputs.sample
    test = independence_test(sample, _classes(inputs, name).assign(sample.in_memory().column(name)))
    return {"p_value": test.p_value, "df": test.df}


@needs_rows(unless=on_woe)
def auc(
    sample: Sample,
    binning: Binning | None = None,
    *,
    variables: Sequence[str] | None = None,
    depth: int = 3,
    **options: Unpack[Ranking],
) -> Selection:
    """Rank by the ROC-AUC of each variable on its own. By default keeps what is significant at 5%.

    It is always out of fold, whatever `cross_fit` says.

    Args:
        sample: The development rows.
        binning: The bins to judge. Without one, a tree is grown on each variable.
        variables: The candidates. By default, all of them.
        depth: The depth of that tree.
        **options: `top`, `threshold` and `max_p_value` replace the default rule. Also `cross_fit`, `folds` and `seed`.

    Returns:
        The ranking, with the AUC as `statistic` and the `rmse` of the predicted bad rates.

    Examples:
        >>> sk.selection.auc(sk.simulated_sample(1000), variables=["utilisation", "region"]).selected
        ['utilisation']
    """
    check_number("depth", depth, 1, whole=True)
    inputs, rule = ranking_inputs(sample, binning, variables, options)
    folds = Folds(inputs.settings["folds"], inputs.settings["seed"])
    out_of_fold = replace(inputs, folds=folds)
    out_of_fold.encodings()  # all in one pass over the rows
    # The measure brings its own folds, so there is no in-sample figure to set beside it.
    figures, unjudged = measure_each(inputs.in_sample(), partial(_auc, folds=folds, depth=depth), ["rmse"])
    rule = rule.or_else(max_p_value=SIGNIFICANCE)
    called = MeasureName(say("selection.auc"))
    return ranked("auc", out_of_fold, figures, unjudged, rule, called, settings={"depth": depth})


def _auc(inputs: Inputs, name: str, *, folds: Folds, depth: int) -> dict[str, float]:
    sample = inputs.sample
    inputs.check_binnable(name)
    if inputs.binning is not None:
        encoding = encode(sample, inputs.binning[name], folds)
    else:
        classes = fine_classes(sample, declared_bins(sample, name), _TREE_CLASSES).bins
        encoding = encode_out_of_fold(sample, classes, folds, partial(_tree_leaves, classes, depth))
    if not encoding.varies:
        raise CannotJudgeError(say("selection.cannot_be_split"))
    design = Design.of_terms(
        sample,
        {name: [woe_term(sample, encoding)]},
        folds,
        folds=folds,
        degrees_of_freedom={name: encoding.degrees_of_freedom},
    )
    return {
        "statistic": (1 + encoding.gini) / 2,
        "p_value": score_tests(fit_logit(design, []), [name])[name].p_value,
        "rmse": _squared_error(_bad_rates(encoding.woe, sample), encoding.counts) ** 0.5,
    }


def _tree_leaves(classes: Bins, depth: int, training: Counts) -> tuple[np.ndarray, int]:
    """Each fine class's leaf in a tree grown on their counts, and how many classes the tree could tell apart.

    Missing and special values are leaves of their own.
    """
    from sklearn.tree import DecisionTreeClassifier

    regular = training[: classes.regular]
    if classes.kind == "categorical":
        order = order_levels(regular, training.total, Constraints())
        position = order.class_of
        separable = order.free_levels
    else:
        position = np.arange(classes.regular)
        separable = int((regular.rows > 0).sum())

    leaves = np.arange(len(classes))
    if separable > 1:
        # Each class is two weighted rows: one for its goods and one for its bads.
        x = np.tile(position, 2).astype(np.float32)[:, None]
        bad = np.repeat([0, 1], len(position))
        weights = np.round(goods_and_bads(regular).ravel() / regular.count.sum(), 12)
        tree = DecisionTreeClassifier(max_depth=depth, min_weight_fraction_leaf=0.02, random_state=0)
        tree.fit(x, bad, sample_weight=weights, check_input=False)
        _, leaf_of_class = np.unique(tree.apply(x[: len(position)], check_input=False), return_inverse=True)
        leaves[: classes.regular] = leaf_of_class
    return leaves, separable
