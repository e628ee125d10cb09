"""The dimensions behind the variables: clusters and principal components."""

from collections.abc import Sequence
from typing import NamedTuple, Unpack

import numpy as np
import pandas as pd

from scorecard_kit.binning.binning import Binning
from scorecard_kit.core.errors import check_number
from scorecard_kit.core.wording import Text, say
from scorecard_kit.data.sample import Sample
from scorecard_kit.selection.inputs import Fitting, Inputs
from scorecard_kit.selection.result import Selection, build_selection

_MAX_ROWS = 200_000


class _Centred(NamedTuple):
    """The candidates less their means. The mean stands in where a value is missing."""

    columns: pd.DataFrame
    covariance: np.ndarray
    rows_filled: "pd.Series[int]"
    unjudged: dict[str, Text]


def _centre(inputs: Inputs) -> _Centred:
    columns, unjudged = inputs.numbers()
    weight = inputs.sample.relative_weights(inputs.sample.in_memory())
    x = columns.to_numpy(dtype=float, copy=True)
    for column in x.T:
        known = ~np.isnan(column)
        column -= np.average(column[known], weights=weight[known])
        column[~known] = 0
    return _Centred(
        columns=pd.DataFrame(x, columns.index, columns.columns, copy=False),
        covariance=(x.T * weight) @ x / (len(x) - 1),
        rows_filled=columns.isna().sum(),
        unjudged=unjudged,
    )


def clustering(
    sample: Sample,
    binning: Binning | None = None,
    *,
    variables: Sequence[str] | None = None,
    threshold: float = 0.6,
    clusters: int | None = None,
    max_rows: int = _MAX_ROWS,
    **fitting: Unpack[Fitting],
) -> Selection:
    """Group correlated variables, and keep from each group the one with the lowest 1 - R² ratio.

    The ratio is (1 - R² with its own cluster's first component) / (1 - R² with the nearest other's).

    Args:
        sample: The development rows.
        binning: With one, the method works on WoE. Without, on raw values.
        variables: The candidates. By default, all of them.
        threshold: Groups are joined, by average linkage, while their mean squared correlation is at least the
            square of this.
        clusters: Join groups until this many are left instead.
        max_rows: A larger sample is drawn down to about this many rows.
        **fitting: `cross_fit`, `folds` and `seed`, as for every method.

    Returns:
        The variables, with the ratio as `statistic`, their `cluster`, `r_squared_own` and `r_squared_next`.
        `rows_filled` counts the missing values that the mean stood in for.

    Examples:
        >>> sample = sk.simulated_sample(1000)
        >>> table = sk.selection.clustering(sample, variables=["age", "income", "credit_limit"]).table
        >>> table["cluster"].sort_index().to_dict()
        {'age': 1, 'credit_limit': 2, 'income': 2}
    """
    check_number("threshold", threshold, 0, 1)
    check_number("clusters", clusters, 1, whole=True, optional=True)
    inputs = Inputs.of(sample, binning, variables, fitting).limited(max_rows, favour_bads=False).in_sample()
    centred = _centre(inputs)
    deviations = np.sqrt(np.diag(centred.covariance))
    correlation = np.clip(centred.covariance / np.outer(deviations, deviations), -1, 1)
    cluster_of = _clusters(correlation, threshold, clusters)
    r_squared_own, r_squared_next = _r_squared_with_clusters(correlation, cluster_of)
    figures = pd.DataFrame(
        {
            "statistic": np.round((1 - r_squared_own) / np.maximum(1 - r_squared_next, 1e-12), 10),
            "cluster": cluster_of + 1,
            "r_squared_own": r_squared_own,
            "r_squared_next": r_squared_next,
            "rows_filled": centred.rows_filled,
        },
        index=pd.Index(list(centred.columns), dtype=object),
    ).sort_values("statistic", kind="stable")

    sizes = figures["cluster"].value_counts()
    representatives: dict[int, str] = {}
    reasons = dict(centred.unjudged)
    for name, cluster in zip(figures.index, figures["cluster"], strict=True):
        if cluster in representatives:
            reasons[name] = say("selection.in_cluster", cluster=cluster, representative=representatives[cluster])
            continue
        representatives[cluster] = name
        if sizes[cluster] > 1:
            reasons[name] = say("selection.represents_cluster", cluster=cluster)
        else:
            reasons[name] = say("selection.own_cluster")
    selected = list(representatives.values())
    return build_selection(
        "clustering",
        inputs,
        figures,
        order=[*selected, *figures.index],
        selected=selected,
        reasons=reasons,
        settings={"threshold": threshold, "clusters": clusters},
    )


def _clusters(correlation: np.ndarray, threshold: float, count: int | None) -> np.ndarray:
    """Each variable's cluster, numbered from 0 in the order of the variables."""
    from scipy.cluster.hierarchy import fcluster, linkage

    if len(correlation) < 2:
        return np.zeros(len(correlation), dtype=int)
    distances = 1 - correlation[np.triu_indices(len(correlation), 1)] ** 2
    tree = linkage(distances, "average")
    labels: np.ndarray = fcluster(tree, count, "maxclust") if count else fcluster(tree, 1 - threshold**2, "distance")
    cluster_of, _ = pd.factorize(labels)
    return cluster_of


def _r_squared_with_clusters(correlation: np.ndarray, cluster_of: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each variable's R² with the first component of its own cluster, and with that of the nearest other."""
    clusters = np.arange(cluster_of.max(initial=0) + 1)
    r_squared = np.zeros((len(cluster_of), len(clusters)))
    for cluster in np.unique(cluster_of):
        inside = cluster_of == cluster
        variances, vectors = np.linalg.eigh(correlation[np.ix_(inside, inside)])  # the largest is last
        r_squared[:, cluster] = np.minimum((correlation[:, inside] @ vectors[:, -1]) ** 2 / variances[-1], 1)
    in_cluster = cluster_of[:, None] == clusters
    return r_squared[in_cluster], np.where(in_cluster, 0, r_squared).max(axis=1)


def pca(
    sample: Sample,
    binning: Binning | None = None,
    *,
    variables: Sequence[str] | None = None,
    share: float = 0.9,
    components: int | None = None,
    standardise: bool = True,
    max_rows: int = _MAX_ROWS,
    **fitting: Unpack[Fitting],
) -> Selection:
    """Find the components that hold `share` of the variance, and keep for each the variable that it loads on most.

    Args:
        sample: The development rows.
        binning: With one, the method works on WoE. Without, on raw values.
        variables: The candidates. By default, all of them.
        share: The share of the total variance that the components must hold.
        components: Take this many components instead.
        standardise: Give every variable a variance of 1 first.
        max_rows: A larger sample is drawn down to about this many rows.
        **fitting: `cross_fit`, `folds` and `seed`, as for every method.

    Returns:
        The variables, with the `component` that each represents. `statistic` is the share of a variable's variance
        that the components hold. `details` has "variance" by component, the "loadings" (unit vectors) and the
        "reduced" data.

    Examples:
        >>> sample = sk.simulated_sample(1000)
        >>> print(sk.selection.pca(sample, variables=["age", "income", "credit_limit"]).note)
        2 of 3 components hold 96.0% of the variance.
    """
    check_number("share", share, 0, 1)
    check_number("components", components, 1, whole=True, optional=True)
    inputs = Inputs.of(sample, binning, variables, fitting).limited(max_rows, favour_bads=False).in_sample()
    centred = _centre(inputs)
    names = pd.Index(list(centred.columns), name="variable", dtype=object)
    units = np.sqrt(np.diag(centred.covariance)) if standardise else np.ones(len(names))
    covariance = centred.covariance / np.outer(units, units)
    variances, loadings = _principal_components(covariance)
    shares = variances / variances.sum()
    needed = int(np.searchsorted(np.round(np.cumsum(shares), 12), share)) + 1
    count = min(components or needed, len(names))
    labels = [f"PC{number}" for number in range(1, len(names) + 1)]

    representatives = _representatives(covariance, loadings[:, :count])
    component_of = {names[variable]: labels[component] for variable, component in representatives.items()}
    reasons = centred.unjudged | dict.fromkeys(names, say("selection.represents_no_component"))
    for name, component in component_of.items():
        reasons[name] = say("selection.represents_component", component=component)
    figures = pd.DataFrame(
        {
            "statistic": pd.Series(loadings[:, :count] ** 2 @ variances[:count] / np.diag(covariance), names),
            "component": pd.Series(component_of, dtype=object),
            "rows_filled": centred.rows_filled,
        },
        index=names,
    )
    reduced = centred.columns.to_numpy() @ (loadings[:, :count] / units[:, None])
    details = {
        "variance": pd.DataFrame(
            {"variance": variances, "share": shares, "cumulative_share": np.cumsum(shares)},
            pd.Index(labels, name="component"),
        ),
        "loadings": pd.DataFrame(loadings, names, labels),
        "reduced": pd.DataFrame(reduced, centred.columns.index, labels[:count]),
    }
    return build_selection(
        "pca",
        inputs,
        figures,
        order=[*component_of, *names],
        selected=list(component_of),
        reasons=reasons,
        settings={"share": share, "components": components, "standardise": standardise},
        note=say("selection.components_hold", count=count, components=len(names), share=shares[:count].sum()),
        details=details,
    )


def _principal_components(covariance: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The components' variances, largest first, and their loadings as columns."""
    variances, loadings = np.linalg.eigh(covariance)
    loadings = loadings[:, ::-1]
    # A component's sign is arbitrary, so its largest loading is made positive.
    for component in loadings.T:
        component *= np.sign(component[np.round(np.abs(component), 9).argmax()])
    return np.maximum(variances[::-1], 0), loadings


def _representatives(covariance: np.ndarray, loadings: np.ndarray) -> dict[int, int]:
    """The position of each variable that is chosen, with that of the component which it represents."""
    chosen = {}
    unexplained = covariance.copy()  # by the variables chosen so far, so that no copy of one is chosen again
    for component, loading in enumerate(loadings.T):
        share_unexplained = np.diag(unexplained) / np.diag(covariance)
        if share_unexplained.max() > 1e-9:
            best = int(np.round(np.abs(loading) * np.sqrt(np.maximum(share_unexplained, 0)), 9).argmax())
            chosen[best] = component
            unexplained -= np.outer(unexplained[best], unexplained[best]) / unexplained[best, best]
    return chosen
