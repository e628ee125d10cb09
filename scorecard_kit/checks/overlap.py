"""The customers and the rows that a hold-out shares with development."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from scorecard_kit.data.batch import Batch, Gathered
from scorecard_kit.data.fingerprint import row_hasher
from scorecard_kit.data.sample import Sample
from scorecard_kit.data.samples import Samples

_MOST_HASHES, _LARGEST_ROW_NUMBER = 1_000_000, 2**46
_COLUMNS = ["rows", "shared_customers", "copied_rows"]


class _Hashes(NamedTuple):
    of_rows: np.ndarray
    of_ids: np.ndarray  # those that are not missing


def overlap_table(samples: Samples, variables: Sequence[str]) -> pd.DataFrame:
    """For each hold-out, its customers and its rows that are also in development. NaN where that cannot be told.

    Past a million rows, both sides compare the same share of all hashes; `rows` is that share of the hold-out.
    """
    development = samples.development
    share = min(_MOST_HASHES / max(sample.rows for sample in samples.values()), 1.0)
    overlaps = {}
    for name, hold_out in samples.hold_outs.items():
        compared = tuple(column for column in variables if hold_out.kinds.get(column) == development.kinds[column])
        ours, theirs = _hashes(development, compared, share), _hashes(hold_out, compared, share)
        customers = copies = math.nan
        if development.roles.id and hold_out.roles.id:
            customers = len(np.intersect1d(ours.of_ids, theirs.of_ids))
        # With few or coarse columns, different customers have identical rows, and copies cannot be told from them.
        can_tell_copies = len(np.unique(ours.of_rows)) >= 0.9 * len(ours.of_rows) or len(compared) >= 10
        if can_tell_copies and len(theirs.of_rows):
            copies = int(np.isin(theirs.of_rows, ours.of_rows).sum())
        overlaps[name] = {"rows": len(theirs.of_rows), "shared_customers": customers, "copied_rows": copies}
    return pd.DataFrame.from_dict(overlaps, orient="index", columns=_COLUMNS).rename_axis("sample")


def _hashes(sample: Sample, variables: tuple[str, ...], share: float) -> _Hashes:
    hash_rows = row_hasher(sample, variables)

    def kept_of_batch(batch: Batch) -> list[Gathered]:
        ids = batch.key[batch.key >= _LARGEST_ROW_NUMBER]  # a row without an id has its number for a key
        return [Gathered([hashes[hashes / 2.0**64 <= share]]) for hashes in (hash_rows(batch), ids)]

    def kept() -> _Hashes:
        of_rows, of_ids = sample.summarise(kept_of_batch, variables)
        return _Hashes(np.concatenate(of_rows.parts), np.concatenate(of_ids.parts))

    return sample.cached(("hashes", variables, share), kept)
