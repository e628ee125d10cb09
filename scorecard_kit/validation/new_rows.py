"""A card on rows whose outcome need not be known: how their scores and bins are spread."""

from collections import Counter
from dataclasses import dataclass

import numpy as np
import pandas as pd
from pandas.util import hash_array

from scorecard_kit.core.bins import Bins
from scorecard_kit.core.counts import Frequencies
from scorecard_kit.core.scorecard import Scorecard
from scorecard_kit.core.values import distinct_texts
from scorecard_kit.core.weighting import is_development
from scorecard_kit.data.batch import RowBatch, combine
from scorecard_kit.data.effective_size import Repeats
from scorecard_kit.data.rows import Rows
from scorecard_kit.validation.bands import band_of
from scorecard_kit.validation.groups import Group, Grouping

_NEW_LEVELS_SHOWN = 10


@dataclass(frozen=True, eq=False)
class Spread:
    by_band: Frequencies
    by_bin: dict[str, Frequencies]
    total_score: float  # weighted
    repeats: Repeats
    approved: float  # weighted, and 0 without a cut-off
    digest: int  # the sum of the rows' hashes

    def __add__(self, other: "Spread") -> "Spread":
        by_bin = combine(self.by_bin, other.by_bin)
        total_score = self.total_score + other.total_score
        return Spread(
            self.by_band + other.by_band,
            by_bin,
            total_score,
            self.repeats + other.repeats,
            self.approved + other.approved,
            (self.digest + other.digest) % 2**64,
        )

    @property
    def rows(self) -> int:
        return int(self.by_band.rows.sum())

    @property
    def mean_score(self) -> float:
        return self.total_score / float(self.by_band.count.sum())


def spread_by_group(card: Scorecard, rows: Rows[RowBatch], bands: Bins, grouping: Grouping) -> dict[Group, Spread]:
    def summary(batch: RowBatch) -> dict[Group, Spread]:
        bins = card.assign(batch.frame, measuring=True)
        scores = card.add_points(bins)
        band = band_of(bands, card.scaling.sign * scores)
        is_approved = np.zeros(len(batch), dtype=bool) if card.cutoff is None else card.approves(scores)
        hashes = _row_hashes(bins, batch)
        spreads = {}
        for group, mask in grouping.rows_by_group(batch, np.ones(len(batch), dtype=bool)).items():
            weight = None if batch.weight is None else batch.weight[mask]
            by_bin = {
                name: Frequencies.tally(bins[name][mask], len(characteristic.bins), weight)
                for name, characteristic in card.characteristics.items()
            }
            total_score = float(scores[mask].sum() if weight is None else scores[mask] @ weight)
            by_band = Frequencies.tally(band[mask], bands.regular, weight)
            approved = float(is_approved[mask].sum() if weight is None else is_approved[mask] @ weight)
            spreads[group] = Spread(
                by_band, by_bin, total_score, Repeats.of(batch, mask), approved, int(hashes[mask].sum())
            )
        return spreads

    return dict(sorted(rows.summarise(summary, card.columns).items()))


def _row_hashes(bins: dict[str, np.ndarray], batch: RowBatch) -> np.ndarray:
    hashes = np.ones(len(batch), dtype=np.uint64)
    for assigned in bins.values():
        hashes = hash_array(hashes ^ assigned.astype(np.uint64))
    for values in (batch.weight, batch.date):
        if values is not None:
            hashes = hash_array(hashes ^ values.view(np.uint64))
    return hashes


def are_development_rows(card: Scorecard, rows: Rows[RowBatch]) -> bool:
    """Whether they have just the counts by score that the card holds. It needs no outcomes."""
    if rows.rows != card.development_counts.rows.sum():
        return False
    own = np.array(card.development_scores)

    def summary(batch: RowBatch) -> tuple[Frequencies, int]:
        scores = card.total_points(batch.frame)
        places = np.searchsorted(own, scores).clip(max=len(own) - 1)
        return Frequencies.tally(places, len(own), batch.weight), int((own[places] != scores).sum())

    by_score, with_other_scores = rows.summarise(summary, card.columns)
    return not with_other_scores and is_development(card, own, by_score)


def new_levels(card: Scorecard, rows: Rows[RowBatch]) -> pd.DataFrame:
    """Each categorical variable's commonest levels that development never saw."""
    categorical = {name: each.bins for name, each in card.characteristics.items() if each.bins.kind == "categorical"}

    def summary(batch: RowBatch) -> dict[str, dict[str, int]]:
        rows_by_level = {}
        for name, bins in categorical.items():
            column, unseen_bin = bins.values_in(batch.frame), len(bins) - 1
            positions, texts = distinct_texts(column[bins.assign(column) == unseen_bin])
            rows_by_level[name] = dict(Counter(np.array(texts, dtype=object)[positions]))
        return rows_by_level

    listed = [
        (name, level, count)
        for name, rows_by_level in rows.summarise(summary, card.columns).items()
        for level, count in Counter(rows_by_level).most_common(_NEW_LEVELS_SHOWN)
    ]
    return pd.DataFrame(listed, columns=["variable", "level", "rows"])
