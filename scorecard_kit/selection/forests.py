"""What a random forest makes of the variables: its splits, permutations, SHAP values and Boruta."""

import math
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, Unpack

import numpy as np
import pandas as pd

from scorecard_kit.binning.binning import Binning
from scorecard_kit.core.errors import ScorecardError, check_number
from scorecard_kit.core.progress import progress
from scorecard_kit.core.wording import say
from scorecard_kit.data.sample import Sample
from scorecard_kit.selection.inputs import Fitting, Inputs
from scorecard_kit.selection.matrix import MAX_ROWS, Matrix
from scorecard_kit.selection.ranking import SIGNIFICANCE, MeasureName, Ranking, Rule, ranked, ranking_inputs
from scorecard_kit.selection.result import Selection, build_selection

TREES = 100
_DEPTH = 6
_LEAF_ROWS = 20
_SHAP_ROWS = 2000
_SHUFFLES = 3  # of each variable in each fold, for permutation importance
_MIN_SHUFFLED_COPIES = 10  # the best of fewer would be too easy to beat

Forest = Any  # scikit-learn ships no types
# From a forest and the rows that it was grown on: each column's importance, in one row or in one for each case.
ColumnImportance = Callable[[Forest, np.ndarray], np.ndarray]


class _Contest(NamedTuple):
    """One forest, grown on the variables and on shuffled copies of them."""

    importance: "pd.Series[float]"
    best_shuffled: float


def tree_importance(
    sample: Sample,
    binning: Binning | None = None,
    *,
    variables: Sequence[str] | None = None,
    trees: int = TREES,
    max_rows: int = MAX_ROWS,
    **options: Unpack[Ranking],
) -> Selection:
    """Rank by the share of impurity removed in a random forest. By default keeps what beats every shuffled copy.

    Args:
        sample: The development rows.
        binning: With one, the method works on WoE. Without, on raw values.
        variables: The candidates. By default, all of them.
        trees: The size of the forest.
        max_rows: A larger sample is drawn down to about this many rows.
        **options: `top` and `threshold` replace the default rule. Also `cross_fit`, `folds` and `seed`.

    Returns:
        The ranking, with the importance as `statistic`. `note` gives that of the best shuffled copy.

    Examples:
        >>> sample = sk.simulated_sample(1000)
        >>> sk.selection.tree_importance(sample, variables=["utilisation", "contact_hour"], trees=20, top=1).selected
        ['utilisation']
    """
    inputs, rule = ranking_inputs(sample, binning, variables, options)
    inputs = inputs.limited(max_rows, one_row_per_customer=True)
    _refuse_p_value("tree_importance", rule)
    called = MeasureName(say("selection.importance"), say("selection.importance_capitalised"))
    return _keep_above_shuffled("tree_importance", inputs, Matrix.of(inputs), rule, trees, _impurity_removed, called)


def shap(
    sample: Sample,
    binning: Binning | None = None,
    *,
    variables: Sequence[str] | None = None,
    trees: int = TREES,
    max_rows: int = MAX_ROWS,
    **options: Unpack[Ranking],
) -> Selection:
    """Rank by the mean size of a variable's SHAP value in a forest's PD, over 2,000 rows drawn by weight.

    By default keeps what beats every shuffled copy. It needs the `shap` extra.

    Args:
        sample: The development rows.
        binning: With one, the method works on WoE. Without, on raw values.
        variables: The candidates. By default, all of them.
        trees: The size of the forest.
        max_rows: A larger sample is drawn down to about this many rows.
        **options: `top` and `threshold` replace the default rule. Also `cross_fit`, `folds` and `seed`.

    Returns:
        The ranking, with the mean size as `statistic`. `note` gives that of the best shuffled copy.

    Examples:
        >>> sample = sk.simulated_sample(1000)
        >>> sk.selection.shap(sample, variables=["utilisation", "contact_hour"], trees=10, top=1).selected
        ['utilisation']
    """
    try:
        from shap import TreeExplainer
    except ImportError as error:
        raise ScorecardError("The shap method needs another package. Run: pip install 'scorecard-kit[shap]'") from error
    inputs, rule = ranking_inputs(sample, binning, variables, options)
    inputs = inputs.limited(max_rows, one_row_per_customer=True)
    _refuse_p_value("shap", rule)
    matrix = Matrix.of(inputs)
    rows = np.random.default_rng(inputs.seed).choice(len(matrix.x), _SHAP_ROWS, p=matrix.weight / matrix.weight.sum())

    def shap_values_for_bad(forest: Forest, x: np.ndarray) -> np.ndarray:
        by_outcome: np.ndarray = TreeExplainer(forest).shap_values(x[rows])
        return by_outcome[:, :, 1]

    called = MeasureName(say("selection.mean_shap"), say("selection.mean_shap_capitalised"))
    return _keep_above_shuffled("shap", inputs, matrix, rule, trees, shap_values_for_bad, called)


def permutation_importance(
    sample: Sample,
    binning: Binning | None = None,
    *,
    variables: Sequence[str] | None = None,
    trees: int = TREES,
    max_rows: int = MAX_ROWS,
    **options: Unpack[Ranking],
) -> Selection:
    """Rank by the AUC that a forest loses on held-out rows when the variable is shuffled.

    By default keeps a loss of 0.001 or more that a t-test over the five folds finds at 5%.

    Args:
        sample: The development rows.
        binning: With one, the method works on WoE. Without, on raw values.
        variables: The candidates. By default, all of them.
        trees: The size of each fold's forest.
        max_rows: A larger sample is drawn down to about this many rows.
        **options: `top`, `threshold` and `max_p_value` replace the default rule. Also `cross_fit`, `folds` and `seed`.

    Returns:
        The ranking, with the mean AUC lost as `statistic`, and its `std_error`.

    Examples:
        >>> sample = sk.simulated_sample(1000)
        >>> names = ["utilisation", "contact_hour"]
        >>> sk.selection.permutation_importance(sample, variables=names, trees=10, top=1).selected
        ['utilisation']
    """
    from scipy.special import stdtr

    inputs, rule = ranking_inputs(sample, binning, variables, options)
    inputs = inputs.limited(max_rows)
    matrix = Matrix.of(inputs)
    rng = np.random.default_rng(inputs.seed)
    splits = list(matrix.splits()) if matrix.names else []
    by_fold = []
    for train, test in progress(splits, "Permuting", "fold"):
        by_fold.append(_auc_lost(_grow_forest(train, train.x, trees, inputs.seed), test, rng))

    losses = pd.DataFrame(by_fold, dtype=float)
    figures = pd.DataFrame({"statistic": losses.mean().clip(lower=0).round(12), "std_error": losses.sem()})
    t_values = (losses.mean() / losses.sem()).fillna(0)
    figures["p_value"] = stdtr(len(losses) - 1, -t_values)
    rule = rule.or_else(threshold=0.001, max_p_value=SIGNIFICANCE)
    called = MeasureName(say("selection.auc_lost"))
    return ranked("permutation_importance", inputs, figures, matrix.unusable, rule, called, settings={"trees": trees})


def _auc_lost(forest: Forest, test: Matrix, rng: np.random.Generator) -> dict[str, float]:
    """For each variable, the fall in the AUC when it is shuffled, as the mean of a few shuffles."""
    unshuffled = test.auc(forest.predict_proba(test.x)[:, 1])
    losses = {}
    for name, columns in test.columns.items():
        x = np.tile(test.x.astype(np.float32), (_SHUFFLES, 1))
        x[:, columns] = rng.permutation(x[:, columns])
        risk_by_shuffle = forest.predict_proba(x)[:, 1].reshape(_SHUFFLES, -1)
        losses[name] = unshuffled - float(np.mean([test.auc(risk) for risk in risk_by_shuffle]))
    return losses


def boruta(
    sample: Sample,
    binning: Binning | None = None,
    *,
    variables: Sequence[str] | None = None,
    rounds: int = 20,
    trees: int = 50,
    max_rows: int = MAX_ROWS,
    **fitting: Unpack[Fitting],
) -> Selection:
    """Keep the variables that beat every shuffled copy in significantly more than half of `rounds` forests.

    Each forest sees a random half of the rows, so that a fluke cannot win them all.

    Args:
        sample: The development rows.
        binning: With one, the method works on WoE. Without, on raw values.
        variables: The candidates. By default, all of them.
        rounds: How many forests to grow.
        trees: The size of each.
        max_rows: A larger sample is drawn down to about this many rows.
        **fitting: `cross_fit`, `folds` and `seed`, as for every method.

    Returns:
        The variables, with the share of rounds won as `statistic` and the mean `importance`. `decision` is
        "confirmed", "tentative" or "rejected", by a binomial test at 5% over all the variables.

    Examples:
        >>> sample = sk.simulated_sample(1000)
        >>> table = sk.selection.boruta(sample, variables=["contact_hour"], rounds=8, trees=10).table
        >>> print(table.at["contact_hour", "decision"])
        rejected
    """
    from scipy.stats import binom

    check_number("rounds", rounds, 5, whole=True)
    inputs = Inputs.of(sample, binning, variables, fitting).limited(max_rows, one_row_per_customer=True)
    matrix = Matrix.of(inputs)
    rng = np.random.default_rng(inputs.seed)
    contests = []
    for _ in progress(range(rounds), "Boruta", "round"):
        half = np.concatenate([rng.permutation(np.flatnonzero(outcome))[::2] for outcome in (matrix.bad, ~matrix.bad)])
        contests.append(_against_shuffled(matrix.take(half), trees, rng, _impurity_removed))

    wins = pd.DataFrame([contest.importance > contest.best_shuffled for contest in contests]).sum().astype(int)
    figures = pd.DataFrame(
        {
            "statistic": wins / rounds,
            "p_value": binom.sf(wins - 1, rounds, 0.5),
            "importance": pd.DataFrame([contest.importance for contest in contests]).mean(),
        }
    )
    level = SIGNIFICANCE / max(len(matrix.names), 1)  # Bonferroni's correction
    confirmed = figures["p_value"] <= level
    rejected = pd.Series(binom.cdf(wins, rounds, 0.5) <= level, figures.index)
    figures["decision"] = np.select([confirmed, rejected], ["confirmed", "rejected"], "tentative")

    order = list(figures.sort_values(["statistic", "importance"], ascending=False).index)
    reasons = dict(matrix.unusable)
    for name in order:
        if confirmed[name]:
            reasons[name] = say("selection.boruta_confirmed", wins=wins[name], rounds=rounds)
        elif rejected[name]:
            reasons[name] = say("selection.boruta_rejected", wins=wins[name], rounds=rounds)
        else:
            reasons[name] = say("selection.boruta_tentative", wins=wins[name], rounds=rounds)
    selected = [name for name in order if confirmed[name]]
    settings = {"rounds": rounds, "trees": trees}
    return build_selection(
        "boruta", inputs, figures, order=order, selected=selected, reasons=reasons, settings=settings
    )


def _grow_forest(matrix: Matrix, x: np.ndarray, trees: int, seed: int) -> Forest:
    from sklearn.ensemble import RandomForestClassifier

    check_number("trees", trees, 1, whole=True)
    forest = RandomForestClassifier(
        trees,
        max_depth=_DEPTH,
        min_samples_leaf=min(_LEAF_ROWS, max(len(x) // 50, 1)),
        monotonic_cst=[-1] * x.shape[1] if matrix.negative_slopes_only else None,
        random_state=seed,
    )
    return forest.fit(x, matrix.bad, matrix.weight if np.ptp(matrix.weight) else None)


def _impurity_removed(forest: Forest, x: np.ndarray) -> np.ndarray:
    by_column: np.ndarray = forest.feature_importances_
    return by_column[None, :]


def _against_shuffled(matrix: Matrix, trees: int, rng: np.random.Generator, measure: ColumnImportance) -> _Contest:
    """Each variable's importance, and the largest that a shuffled copy of any reached in the same forest."""
    if not matrix.names:
        return _Contest(pd.Series(dtype=float), 0.0)
    copies = math.ceil(_MIN_SHUFFLED_COPIES / len(matrix.names))
    x = np.hstack([matrix.x, *(matrix.x[rng.permutation(len(matrix.x))] for _ in range(copies))])
    forest = _grow_forest(matrix, x, trees, seed=int(rng.integers(2**31)))
    by_column = measure(forest, x)
    by_copy = by_column.reshape(len(by_column), copies + 1, -1)

    importance = {}
    shuffled_importance = []
    for name, columns in matrix.columns.items():
        original, *shuffled = np.abs(by_copy[:, :, columns].sum(axis=2)).mean(axis=0)
        importance[name] = original
        shuffled_importance += shuffled
    return _Contest(pd.Series(importance), float(max(shuffled_importance)))


def _refuse_p_value(method: str, rule: Rule) -> None:
    if rule.max_p_value is not None:
        raise ScorecardError(f"{method} has no p-values, so max_p_value= cannot apply. Give top= or threshold=.")


def _keep_above_shuffled(
    method: str, inputs: Inputs, matrix: Matrix, rule: Rule, trees: int, measure: ColumnImportance, called: MeasureName
) -> Selection:
    contest = _against_shuffled(matrix, trees, np.random.default_rng(inputs.seed), measure)
    rule = rule.or_else(threshold=float(f"{contest.best_shuffled:.3g}"))  # rounded as the note prints it
    note = say("selection.best_shuffled_copy", importance=contest.best_shuffled)
    figures = contest.importance.to_frame("statistic")
    return ranked(method, inputs, figures, matrix.unusable, rule, called, settings={"trees": trees}, note=note)
