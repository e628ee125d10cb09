"""The dimensions behind the variables: clusters and principal components."""

from collections.abc import Sequence
from typing import Unpack

import numpy as np
import pandas as pd

from scorecard_kit.binning.binning import Binning
from scorecard_kit.core.errors import check_number
from scorecard_kit.data.sample import Sample
from scorecard_kit.selection.inputs import Fitting, Inputs
from scorecard_kit.selection.result import (
    Selection,
    verdict,
)


def _centred(inputs: Inputs) -> tuple[pd.DataFrame, pd.DataFrame, pd.Series, dict[str, str]]:
    """The columns less their means, which stand in where a value is missing; their covariance; the rows so filled."""
    columns, unjudged = inputs.numbers()
    weight = inputs.sample.relative_weights(inputs.sample.in_memory())
    x, filled = columns.to_numpy(dtype=float, copy=True), columns.isna().sum()
    for column in x.T:
        known = ~np.isnan(column)
        column -= np.average(column[known], weights=weight[known])
        column[~known] = 0
    covariance = pd.DataFrame((x.T * weight) @ x / (len(x) - 1), columns.columns, columns.columns)
    return pd.DataFrame(x, columns.index, columns.columns, copy=False), covariance, filled, unjudged


def clustering(
    sample: Sample,
    binning: Binning | None = None,
    *,
    variables: Sequence[str] | None = None,
    threshold: float = 0.6,
    clusters: int | None = None,
    max_rows: int = 200_000,
    **fitting: Unpack[Fitting],
) -> Selection:
    """Group correlated variables, and keep from each group the one with the lowest 1 - R² ratio.

    The ratio is (1 - R² with its own cluster's first component) / (1 - R² with the nearest other's). Groups are joined
    by average linkage while their mean squared correlation is at least `threshold`², or until `clusters` are left.
    """
    from scipy.cluster.hierarchy import fcluster, linkage

    check_number("threshold", threshold, 0, 1)
    check_number("clusters", clusters, 1, whole=True, optional=True)
    inputs = Inputs.of(sample, binning, variables, fitting).limited(max_rows, favour_bads=False).in_sample()
    _, covariance, filled, reasons = _centred(inputs)
    names, spread = list(covariance), np.sqrt(np.diag(covariance))
    correlation = np.clip(covariance.to_numpy() / np.outer(spread, spread), -1, 1)
    member = np.zeros(len(names), dtype=int)
    if len(names) > 1:
        tree = linkage(1 - correlation[np.triu_indices(len(names), 1)] ** 2, "average")
        member = pd.factorize(
            fcluster(tree, clusters, "maxclust") if clusters else fcluster(tree, 1 - threshold**2, "distance")
        )[0]

    explained = np.zeros((len(names), member.max(initial=0) + 1))
    for cluster in np.unique(member):
        inside = member == cluster
        variances, vectors = np.linalg.eigh(correlation[np.ix_(inside, inside)])
        explained[:, cluster] = np.minimum((correlation[:, inside] @ vectors[:, -1]) ** 2 / variances[-1], 1)
    own = explained[np.arange(len(names)), member]
    nearest = np.where(member[:, None] == np.arange(explained.shape[1]), 0, explained).max(axis=1)
    ratio = np.round((1 - own) / np.maximum(1 - nearest, 1e-12), 10)
    figures = pd.DataFrame(
        {
            "statistic": ratio,
            "cluster": member + 1,
            "r_squared_own": own,
            "r_squared_next": nearest,
            "rows_filled": filled,
        },
        index=pd.Index(names, dtype=object),
    ).sort_values("statistic", kind="stable")
    heads = {cluster: name for name, cluster in figures["cluster"].drop_duplicates().items()}
    for name, cluster in figures["cluster"].items():
        head = f"Represents cluster {cluster}." if (member + 1 == cluster).sum() > 1 else "In a cluster of its own."
        reasons[name] = head if heads[cluster] == name else f"In cluster {cluster}, which {heads[cluster]} represents."
    order, settings = (
        list(dict.fromkeys([*heads.values(), *figures.index])),
        {"threshold": threshold, "clusters": clusters},
    )
    return verdict("clustering", inputs, figures, order, list(heads.values()), reasons, settings)


def pca(
    sample: Sample,
    binning: Binning | None = None,
    *,
    variables: Sequence[str] | None = None,
    share: float = 0.9,
    components: int | None = None,
    standardise: bool = True,
    max_rows: int = 200_000,
    **fitting: Unpack[Fitting],
) -> Selection:
    """Find the components that hold `share` of the variance, and keep for each the variable that it loads on most.

    `statistic` is the share of a variable's variance that those components hold. `details` has "variance" by
    component, the "loadings" (unit vectors) and the "reduced" data.
    """
    check_number("share", share, 0, 1)
    check_number("components", components, 1, whole=True, optional=True)
    inputs = Inputs.of(sample, binning, variables, fitting).limited(max_rows, favour_bads=False).in_sample()
    centred, covariance, filled, reasons = _centred(inputs)
    names = pd.Index(covariance.columns, name="variable", dtype=object)
    unit = np.sqrt(np.diag(covariance)) if standardise else np.ones(len(names))
    matrix = covariance.to_numpy() / np.outer(unit, unit)
    variances, vectors = np.linalg.eigh(matrix)
    variances, vectors = np.maximum(variances[::-1], 0), vectors[:, ::-1]
    for vector in vectors.T:
        vector *= np.sign(vector[np.round(np.abs(vector), 9).argmax()])
    labels, explained = [f"PC{number}" for number in range(1, len(names) + 1)], variances / variances.sum()
    count = min(components or int(np.searchsorted(np.round(np.cumsum(explained), 12), share)) + 1, len(names))

    heads: dict[str, str] = {}
    unexplained = matrix.copy()  # by the variables chosen so far, so that no copy of one is chosen again
    for label, vector in zip(labels[:count], vectors.T, strict=False):
        left = np.diag(unexplained) / np.diag(matrix)
        if left.max() > 1e-9:
            best = int(np.round(np.abs(vector) * np.sqrt(np.maximum(left, 0)), 9).argmax())
            heads[names[best]] = label
            unexplained -= np.outer(unexplained[best], unexplained[best]) / unexplained[best, best]
    held = pd.Series(vectors[:, :count] ** 2 @ variances[:count] / np.diag(matrix), names)
    figures = pd.DataFrame(
        {"statistic": held, "component": pd.Series(heads, dtype=object), "rows_filled": filled}, index=names
    )
    reasons |= {name: f"Represents {heads[name]}." if name in heads else "Represents no component." for name in names}
    details = {
        "variance": pd.DataFrame(
            {"variance": variances, "share": explained, "cumulative_share": np.cumsum(explained)},
            pd.Index(labels, name="component"),
        ),
        "loadings": pd.DataFrame(vectors, names, labels),
        "reduced": pd.DataFrame(
            centred.to_numpy() @ (vectors[:, :count] / unit[:, None]), centred.index, labels[:count]
        ),
    }
    note = f"{count} of {len(names)} components hold {explained[:count].sum():.1%} of the variance."
    settings = {"share": share, "components": components, "standardise": standardise}
    return verdict(
        "pca",
        inputs,
        figures,
        list(dict.fromkeys([*heads, *names])),
        list(heads),
        reasons,
        settings,
        note,
        details=details,
    )
