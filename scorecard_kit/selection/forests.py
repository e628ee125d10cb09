"""What a random forest makes of the variables: its splits, permutations, SHAP values and Boruta."""

from collections.abc import Callable, Sequence
from typing import Any, Unpack

import numpy as np
import pandas as pd

from scorecard_kit.binning.binning import Binning
from scorecard_kit.core.errors import ScorecardError, check_number
from scorecard_kit.core.progress import progress
from scorecard_kit.data.sample import Sample
from scorecard_kit.selection.inputs import Fitting, Inputs
from scorecard_kit.selection.matrix import Matrix
from scorecard_kit.selection.result import (
    Ranking,
    Rule,
    Selection,
    ranked,
    ranking_inputs,
    verdict,
)
from scorecard_kit.selection.univariate import SIGNIFICANCE

MAX_ROWS, TREES = 20_000, 100
_DEPTH, _LEAF_ROWS, _EXPLAINED_ROWS, _REPEATS = 6, 20, 2000, 3


def _forest(matrix: Matrix, x: np.ndarray, trees: int, seed: int) -> Any:
    from sklearn.ensemble import RandomForestClassifier

    check_number("trees", trees, 1, whole=True)
    forest = RandomForestClassifier(
        trees,
        max_depth=_DEPTH,
        min_samples_leaf=min(_LEAF_ROWS, max(len(x) // 50, 1)),
        monotonic_cst=[-1] * x.shape[1] if matrix.one_way else None,
        random_state=seed,
    )
    return forest.fit(x, matrix.bad, matrix.weight if np.ptp(matrix.weight) else None)


def _against_shadows(
    matrix: Matrix, trees: int, rng: np.random.Generator, measure: Callable[[Any, np.ndarray], np.ndarray]
) -> tuple[pd.Series, float]:
    """Each variable's importance, and the largest that a shuffled copy of any reached in the same forest."""
    if not matrix.names:
        return pd.Series(dtype=float), 0.0
    copies = -(-10 // len(matrix.names))  # the best of a few shadows would be too easy to beat
    x = np.hstack([matrix.x, *(matrix.x[rng.permutation(len(matrix.x))] for _ in range(copies))])
    by_column = measure(_forest(matrix, x, trees, int(rng.integers(2**31))), x)
    by_copy = by_column.reshape(len(by_column), copies + 1, -1)
    sizes = {name: np.abs(by_copy[:, :, own].sum(axis=2)).mean(axis=0) for name, own in matrix.columns.items()}
    return pd.Series({name: size[0] for name, size in sizes.items()}), float(
        max(size[1:].max() for size in sizes.values())
    )


def _impurity(forest: Any, _: np.ndarray) -> np.ndarray:
    return forest.feature_importances_[None, :]


def _above_shadows(
    method: str, inputs: Inputs, rule: Rule, trees: int, measure: Callable[[Matrix], Any], called: str
) -> Selection:
    if rule.max_p_value is not None:
        raise ScorecardError(f"{method} has no p-values, so max_p_value= cannot apply. Give top= or threshold=.")
    matrix = Matrix.of(inputs)
    importance, shadow = _against_shadows(matrix, trees, np.random.default_rng(inputs.seed), measure(matrix))
    rule, note = rule.or_else(threshold=float(f"{shadow:.3g}")), f"The best shuffled copy reached {shadow:.3g}."
    return ranked(
        method,
        inputs,
        importance.to_frame("statistic"),
        matrix.unusable,
        rule,
        measure=called,
        settings={"trees": trees},
        note=note,
    )


def tree_importance(
    sample: Sample,
    binning: Binning | None = None,
    *,
    variables: Sequence[str] | None = None,
    trees: int = TREES,
    max_rows: int = MAX_ROWS,
    **options: Unpack[Ranking],
) -> Selection:
    """Rank by the share of impurity removed in a forest. By default keeps what beats every shuffled copy."""
    inputs, rule = ranking_inputs(sample, binning, variables, options)
    inputs = inputs.limited(max_rows, one_row_each=True)
    return _above_shadows("tree_importance", inputs, rule, trees, lambda _: _impurity, "importance")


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
    """
    try:
        from shap import TreeExplainer
    except ImportError as error:
        raise ScorecardError("The shap method needs another package. Run: pip install 'scorecard-kit[shap]'") from error
    inputs, rule = ranking_inputs(sample, binning, variables, options)
    inputs = inputs.limited(max_rows, one_row_each=True)

    def values(matrix: Matrix) -> Callable[[Any, np.ndarray], np.ndarray]:
        rows = np.random.default_rng(inputs.seed).choice(
            len(matrix.x), _EXPLAINED_ROWS, p=matrix.weight / matrix.weight.sum()
        )
        return lambda forest, x: TreeExplainer(forest).shap_values(x[rows])[:, :, 1]

    return _above_shadows("shap", inputs, rule, trees, values, "mean SHAP value")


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
    """
    from scipy.special import stdtr

    inputs, rule = ranking_inputs(sample, binning, variables, options)
    inputs = inputs.limited(max_rows)
    matrix, rng, by_fold = Matrix.of(inputs), np.random.default_rng(inputs.seed), []
    for train, test in progress(list(matrix.splits()) if matrix.names else [], "Permuting", "fold"):
        forest = _forest(train, train.x, trees, inputs.seed)
        whole, losses = test.auc(forest.predict_proba(test.x)[:, 1]), {}
        for name, own in matrix.columns.items():
            x = np.tile(test.x.astype(np.float32), (_REPEATS, 1))
            x[:, own] = rng.permutation(x[:, own])
            losses[name] = whole - np.mean(
                [test.auc(risk) for risk in forest.predict_proba(x)[:, 1].reshape(_REPEATS, -1)]
            )
        by_fold.append(losses)
    table = pd.DataFrame(by_fold, dtype=float)
    figures = pd.DataFrame({"statistic": table.mean().clip(lower=0).round(12), "std_error": table.sem()})
    figures["p_value"] = stdtr(len(table) - 1, -(table.mean() / table.sem()).fillna(0))
    rule = rule.or_else(threshold=0.001, max_p_value=SIGNIFICANCE)
    return ranked(
        "permutation_importance", inputs, figures, matrix.unusable, rule, measure="AUC lost", settings={"trees": trees}
    )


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

    `statistic` is the share of rounds won, and `decision` is "confirmed", "tentative" or "rejected", by a binomial test
    at 5% over all the variables. Each forest sees a random half of the rows, so that a fluke cannot win them all.
    """
    from scipy.stats import binom

    check_number("rounds", rounds, 5, whole=True)
    inputs = Inputs.of(sample, binning, variables, fitting).limited(max_rows, one_row_each=True)
    matrix, rng, importances, wins = Matrix.of(inputs), np.random.default_rng(inputs.seed), [], []
    for _ in progress(range(rounds), "Boruta", "round"):
        half = np.concatenate([rng.permutation(np.flatnonzero(side))[::2] for side in (matrix.bad, ~matrix.bad)])
        importance, shadow = _against_shadows(matrix.take(half), trees, rng, _impurity)
        importances.append(importance)
        wins.append(importance > shadow)
    won, level = pd.DataFrame(wins).sum().astype(int), SIGNIFICANCE / max(len(matrix.names), 1)
    figures = pd.DataFrame(
        {
            "statistic": won / rounds,
            "p_value": binom.sf(won - 1, rounds, 0.5),
            "importance": pd.DataFrame(importances).mean(),
        }
    )
    figures["decision"] = np.select(
        [figures["p_value"] <= level, binom.cdf(won, rounds, 0.5) <= level], ["confirmed", "rejected"], "tentative"
    )
    order = list(figures.sort_values(["statistic", "importance"], ascending=False).index)
    reasons = matrix.unusable | {
        name: f"{figures.at[name, 'decision'].title()}: it beat every shuffled copy in {won[name]} of {rounds} rounds."
        for name in order
    }
    chosen = [name for name in order if figures.at[name, "decision"] == "confirmed"]
    return verdict("boruta", inputs, figures, order, chosen, reasons, {"rounds": rounds, "trees": trees})
