"""What the passes over a large sample have found, kept for all of its designs."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from scorecard_kit.data.batch import Batch
from scorecard_kit.data.partition import Partition
from scorecard_kit.data.sample import Sample
from scorecard_kit.model.columns import DesignBatch, StoredBatch, Term
from scorecard_kit.model.derivatives import Derivatives

_GOODS_DRAWN, _BADS_DRAWN = 8000, 4000


@dataclass(frozen=True, eq=False)
class NearMaximum:
    """A pass over every row at coefficients so near the best that no other is needed."""

    terms: Sequence[Term]
    params: np.ndarray
    derivatives: Derivatives  # without its ranking, which is large
    gini: float
    score_products: np.ndarray | None  # for the sandwich variance, where weights differ or customers repeat
    passes: int = 0  # that it took to get here

    def in_order(self, terms: Sequence[Term]) -> "NearMaximum":
        order = [0, *positions_of(terms, self.terms)]
        pairs, derivatives = np.ix_(order, order), self.derivatives
        return replace(
            self,
            terms=terms,
            params=self.params[order],
            derivatives=replace(
                derivatives, score=derivatives.score[order], information=derivatives.information[pairs]
            ),
            score_products=None if self.score_products is None else self.score_products[pairs],
        )


def positions_of(terms: Sequence[Term], among: Sequence[Term]) -> list[int]:
    """Where these terms' parameters stand in a model of `among`, whose intercept is first."""
    position = {term.identity: number for number, term in enumerate(among, start=1)}
    return [position[term.identity] for term in terms]


class KnownFits:
    """Models go by their terms in any order, and by the folds within which their Gini is taken.

    Attributes:
        maxima: None for a model whose passes did not settle, as under separation.
    """

    def __init__(self, sample: Sample) -> None:
        self.maxima: dict[tuple[frozenset[Hashable], Hashable], NearMaximum | None] = {}
        self._moments: list[tuple[Sequence[Term], np.ndarray]] = []
        self._drawn = sample.drawn_rows()
        self._kept = _thinned(self._drawn.bad)
        self._rows = _standing_for(self._drawn.take(self._kept), sample)
        self._codes: dict[Hashable, np.ndarray] = {}

    @staticmethod
    def key(terms: Sequence[Term], folds: Hashable) -> tuple[frozenset[Hashable], Hashable]:
        return frozenset(term.identity for term in terms), folds

    def holding(self, terms: Sequence[Term]) -> NearMaximum | None:
        """The smallest known model that has all these terms."""
        wanted = {term.identity for term in terms}
        larger = [known for (has, _), known in self.maxima.items() if known and wanted <= has]
        return min(larger, key=lambda known: len(known.terms), default=None)

    def params_on_other_woe(self, terms: Sequence[Term]) -> np.ndarray | None:
        """Of the latest model of the same variables: out of fold, or before bins were joined."""
        names = [term.name for term in terms]
        for known in reversed(self.maxima.values()):
            if known and sorted(term.name for term in known.terms) == sorted(names):
                slopes = dict(zip((term.name for term in known.terms), known.params[1:], strict=True))
                return np.array([known.params[0], *(slopes[name] for name in names)])
        return None

    def moments_of(self, terms: Sequence[Term]) -> np.ndarray | None:
        wanted = {term.identity for term in terms}
        for among, moments in self._moments:
            if wanted <= {term.identity for term in among}:
                order = [0, *positions_of(terms, among)]
                return moments[np.ix_(order, order)]
        return None

    def keep_moments(self, terms: Sequence[Term], moments: np.ndarray) -> None:
        self._moments.append((terms, moments))

    def drawn(self, terms: Sequence[Term], partition: Partition | None) -> DesignBatch:
        """These terms on a few thousand rows, which are weighted to stand for all."""
        rows = self._rows
        fold = np.zeros(len(rows), dtype=np.uint8)
        if new := [term for term in terms if term.key not in self._codes]:
            folds_of_rows = partition.part_of(self._drawn)[self._kept] if partition else fold
            self._codes.update({term.key: term.read(rows, folds_of_rows) for term in new})
        stored = StoredBatch([self._codes[term.key] for term in terms], rows.bad, rows.weight, 1.0, None, fold)
        return stored.design_batch(slice(0, len(rows)), range(len(terms)), [term.value_of_code for term in terms])


def _thinned(bad: np.ndarray) -> np.ndarray:
    """A bad says more than a good, so more of them stay."""
    kept = []
    for rows, most in ((np.flatnonzero(~bad), _GOODS_DRAWN), (np.flatnonzero(bad), _BADS_DRAWN)):
        kept.append(np.random.default_rng(0).choice(rows, min(most, len(rows)), replace=False))
    return np.sort(np.concatenate(kept))


def _standing_for(rows: Batch, sample: Sample) -> Batch:
    """With weights that add up to the sample's goods and to its bads, at a mean weight of 1."""
    weight = np.ones(len(rows)) if rows.weight is None else rows.weight
    for_bads = sample.bad_rate / weight[rows.bad].sum()
    for_goods = (1 - sample.bad_rate) / weight[~rows.bad].sum()
    return replace(rows, weight=weight * np.where(rows.bad, for_bads, for_goods) * sample.rows)
