"""The test of whether the outcome depends on a row's class."""

from typing import NamedTuple

import numpy as np

from scorecard_kit.core.counts import Counts
from scorecard_kit.data.sample import Sample
from scorecard_kit.model.design import Design
from scorecard_kit.model.logit import fit_logit
from scorecard_kit.model.significance import score_tests
from scorecard_kit.selection.variance import goods_and_bads


class Independence(NamedTuple):
    p_value: float
    df: int


def independence_test(sample: Sample, classes: np.ndarray) -> Independence:
    """Pearson's chi-square test of the outcome against each row's class.

    Two classes take Yates's correction, as in R and scipy. Under weights or repeats it is the robust score test.
    """
    from scipy.stats import chi2_contingency

    rows = sample.in_memory()
    if rows.customer is not None:
        _, first_rows = np.unique(rows.customer, return_index=True)
        if all(np.array_equal(column, column[first_rows][rows.customer]) for column in (classes, rows.bad)):
            # All of a customer's rows agree, so the repeats add nothing.
            return independence_test(sample.take(first_rows), classes[first_rows])

    distinct, classes = np.unique(_pool_small_classes(sample, classes.astype(np.intp)), return_inverse=True)
    if len(distinct) < 2:
        return Independence(p_value=1.0, df=0)
    if sample.needs_robust_tests:
        indicators = [classes == number for number in range(1, len(distinct))]
        design = Design.of_arrays(sample, "classes", indicators)
        test = score_tests(fit_logit(design, []), ["classes"])["classes"]
        return Independence(test.p_value, test.df)
    table = goods_and_bads(Counts.tally(classes, len(distinct), rows.bad, None))
    return Independence(float(chi2_contingency(table).pvalue), len(distinct) - 1)


def _pool_small_classes(sample: Sample, classes: np.ndarray) -> np.ndarray:
    """The test needs at least one bad and one good to be expected in each class, so smaller ones become class -1."""
    sizes = np.bincount(classes)
    min_rows = sample.rows / min(sample.bads, sample.rows - sample.bads)
    smallest_first = np.argsort(sizes, kind="stable")
    too_small = int((sizes < min_rows).sum())
    needed_to_fill_pool = int(np.searchsorted(np.cumsum(sizes[smallest_first]), min_rows)) + 1
    pooled = smallest_first[: max(too_small, needed_to_fill_pool)]
    return np.where(np.isin(classes, pooled), -1, classes)
