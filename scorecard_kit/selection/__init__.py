"""Selection methods: each is `method(sample, binning=None, *, variables=None, ...)` and returns a `Selection`.

With a binning a method works on WoE, and without one on raw values. `METHODS` has them all by name.

Every method takes these options:

- `cross_fit`: take the WoE out of fold wherever the outcome is used, so that noise does not look strong. Default True.
- `folds`: how many folds. Default 10.
- `seed`: fixes the folds and every random draw. Default 0.

A method that ranks also takes these. All that are given must hold, and they replace the method's default rule:

- `top`: keep at most this many variables.
- `threshold`: keep a statistic of at least this size.
- `max_p_value`: keep a p-value of at most this.
"""

from collections.abc import Callable
from typing import Literal

from scorecard_kit.selection.agreement import compare
from scorecard_kit.selection.association import anova_f, kendall, pearson, spearman
from scorecard_kit.selection.bayesian import bayesian_logistic
from scorecard_kit.selection.copies import duplicates
from scorecard_kit.selection.dependence import auc, chi_square, mutual_information
from scorecard_kit.selection.drift import stability
from scorecard_kit.selection.forests import boruta, permutation_importance, shap, tree_importance
from scorecard_kit.selection.judgement import business_rules
from scorecard_kit.selection.lasso_selection import lasso
from scorecard_kit.selection.quality import missing_rate, near_constant
from scorecard_kit.selection.redundancy import correlation_filter, vif
from scorecard_kit.selection.result import Selection
from scorecard_kit.selection.stepwise_selection import backward, bidirectional, forward, stepwise
from scorecard_kit.selection.structure import clustering, pca
from scorecard_kit.selection.subsets import subset_search
from scorecard_kit.selection.univariate import discriminating_power, information_value, ks
from scorecard_kit.selection.wrappers import rfe, sequential

MethodName = Literal[
    "business_rules",
    "missing_rate",
    "near_constant",
    "duplicates",
    "stability",
    "information_value",
    "ks",
    "discriminating_power",
    "anova_f",
    "pearson",
    "spearman",
    "kendall",
    "chi_square",
    "mutual_information",
    "auc",
    "correlation_filter",
    "vif",
    "clustering",
    "pca",
    "forward",
    "backward",
    "bidirectional",
    "sequential",
    "subset_search",
    "rfe",
    "lasso",
    "bayesian_logistic",
    "tree_importance",
    "permutation_importance",
    "shap",
    "boruta",
]

_ALL: list[Callable[..., Selection]] = [
    business_rules,
    missing_rate,
    near_constant,
    duplicates,
    stability,
    information_value,
    ks,
    discriminating_power,
    anova_f,
    pearson,
    spearman,
    kendall,
    chi_square,
    mutual_information,
    auc,
    correlation_filter,
    vif,
    clustering,
    pca,
    forward,
    backward,
    bidirectional,
    sequential,
    subset_search,
    rfe,
    lasso,
    bayesian_logistic,
    tree_importance,
    permutation_importance,
    shap,
    boruta,
]
METHODS = {method.__name__: method for method in _ALL}


__all__ = [
    "METHODS",
    "MethodName",
    "Selection",
    "anova_f",
    "auc",
    "backward",
    "bayesian_logistic",
    "bidirectional",
    "boruta",
    "business_rules",
    "chi_square",
    "clustering",
    "compare",
    "correlation_filter",
    "discriminating_power",
    "duplicates",
    "forward",
    "information_value",
    "kendall",
    "ks",
    "lasso",
    "missing_rate",
    "mutual_information",
    "near_constant",
    "pca",
    "pearson",
    "permutation_importance",
    "rfe",
    "sequential",
    "shap",
    "spearman",
    "stability",
    "stepwise",
    "subset_search",
    "tree_importance",
    "vif",
]
