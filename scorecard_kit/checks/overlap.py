"""The customers and the rows that a hold-out shares with development."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from scorecard_kit.data.batch import Batch, Gathered
from scorecard_kit.data.fingerprint import row_hasher
from scorecard_kit.data.rows import Request
from scorecard_kit.data.sample import Sample
from scorecard_kit.data.samples import Samples

_MOST_HASHES, _LARGEST_ROW_NUMBER = 1_000_000, 2**46
_FEW_KINDS = 5
_COLUMNS = ["rows", "shared_customers", "copied_rows"]


class _Hashes(NamedTuple):
    of_rows: np.ndarray
    keys: np.ndarray  # of those rows, if there is an id
    of_ids: np.ndarray  # those that are not missing


def overlap_table(samples: Samples, variables: Sequence[str]) -> pd.DataFrame:
    """For each hold-out, its customers and its rows that are also in development. NaN where that cannot be told.

    Past a million rows, both sides compare the same share of all hashes; `rows` is that share of the hold-out.
    """
    development, overlaps = samples.development, {}
    for name, hold_out in samples.hold_outs.items():
        compared, share = _compared(development, hold_out, variables), _share_hashed(samples)
        ours, theirs = _hashes(development, compared, share), _hashes(hold_out, compared, share)
        customers = copies = math.nan
        if development.roles.id and hold_out.roles.id:
            customers = int(_is_among(pd.unique(theirs.of_ids), ours.of_ids).sum())
            copies = _copies_of_one_customer(ours, theirs) if len(theirs.of_rows) else math.nan
        elif len(theirs.of_rows) and _can_tell_copies(development, ours, compared):
            copies = int(_is_among(theirs.of_rows, ours.of_rows).sum())
        overlaps[name] = {"rows": len(theirs.of_rows), "shared_customers": customers, "copied_rows": copies}
    return pd.DataFrame.from_dict(overlaps, orient="index", columns=_COLUMNS).rename_axis("sample")


def ask_ahead_for_overlap(samples: Samples, variables: Sequence[str]) -> None:
    for hold_out in samples.hold_outs.values():
        compared = _compared(samples.development, hold_out, variables)
        for sample in (samples.development, hold_out):
            sample.ask_ahead(_hashes_request(sample, compared, _share_hashed(samples)))


def share_identical_by_chance(samples: Samples, hold_out: Sample, variables: Sequence[str]) -> float:
    """The share of a hold-out's rows that would match development if none were copied, as dormant accounts do.

    It is the share of development's rows that match another of them, less those that are copies themselves.
    """
    development = samples.development
    if development.roles.id and hold_out.roles.id:
        return 0.0  # other customers' rows are not counted
    compared = _compared(development, hold_out, variables)
    hashes = pd.Series(_hashes(development, compared, _share_hashed(samples)).of_rows)
    matching = float(hashes.duplicated(keep=False).mean())
    return matching * share_of_repeats_by_chance(development.drawn(), compared) if matching else 0.0


def share_of_repeats_by_chance(sample: Sample, variables: Sequence[str]) -> float:
    """Of the rows that match another, the share that hold only common values.

    Two customers do not agree by chance in an amount that nobody else has.
    """
    rows = sample.in_memory()
    hashes = row_hasher(sample, variables)(rows)
    _, first, times = np.unique(hashes, return_index=True, return_counts=True)
    if times.max() == 1:
        return 1.0
    has_own_value = np.zeros(len(first), dtype=bool)
    for name in variables:
        if sample.kinds[name] == "numeric":
            values = rows.column(name).iloc[first]
            has_own_value |= ~values.duplicated(keep=False).to_numpy() & values.notna().to_numpy()
    is_copy = has_own_value & (times > 1)
    if is_copy.sum() < _FEW_KINDS:  # one kind of dormant account may be alone in its zeros
        return 1.0
    return float(1 - times[is_copy].sum() / times[times > 1].sum())


def row_hashes(sample: Sample, variables: Sequence[str]) -> np.ndarray:
    """Of every row. The overlap has usually asked for the same."""
    return _hashes(sample, tuple(variables), 1.0).of_rows


def _can_tell_copies(development: Sample, hashes: _Hashes, compared: Sequence[str]) -> bool:
    """With few or coarse columns, different customers have identical rows, and copies cannot be told from them."""
    if len(compared) >= 10 or count_distinct(hashes.of_rows) >= 0.9 * len(hashes.of_rows):
        return True
    return share_of_repeats_by_chance(development.drawn(), compared) < 0.5


def _compared(development: Sample, hold_out: Sample, variables: Sequence[str]) -> tuple[str, ...]:
    return tuple(column for column in variables if hold_out.kinds.get(column) == development.kinds[column])


def _share_hashed(samples: Samples) -> float:
    return min(_MOST_HASHES / max(sample.rows for sample in samples.values()), 1.0)


def _copies_of_one_customer(ours: _Hashes, theirs: _Hashes) -> int:
    """Their rows that match one of ours, unless the ids show that it is another customer's."""
    same_customer = _is_among(theirs.of_rows ^ theirs.keys, ours.of_rows ^ ours.keys)
    theirs_unnamed = (theirs.keys < _LARGEST_ROW_NUMBER) & _is_among(theirs.of_rows, ours.of_rows)
    ours_unnamed = _is_among(theirs.of_rows, ours.of_rows[ours.keys < _LARGEST_ROW_NUMBER])
    return int((same_customer | theirs_unnamed | ours_unnamed).sum())


def _is_among(hashes: np.ndarray, others: np.ndarray) -> np.ndarray:
    """Several times as fast as NumPy's `isin` on a million hashes, and smaller than a hash table."""
    if not len(others):
        return np.zeros(len(hashes), dtype=bool)
    in_order = np.sort(others)
    return np.asarray(in_order.take(in_order.searchsorted(hashes), mode="clip") == hashes)


def count_distinct(hashes: np.ndarray) -> int:
    return min(len(hashes), 1) + int(np.count_nonzero(np.diff(np.sort(hashes))))


def _hashes(sample: Sample, variables: tuple[str, ...], share: float) -> _Hashes:
    fields = sample.answer(_hashes_request(sample, variables, share))
    return _Hashes(*(field.parts[0] if len(field.parts) == 1 else np.concatenate(field.parts) for field in fields))


def _hashes_request(sample: Sample, variables: tuple[str, ...], share: float) -> Request:
    hash_rows, has_id = row_hasher(sample, variables), sample.roles.id is not None

    def kept_of_batch(batch: Batch) -> list[Gathered]:
        ids = batch.key[batch.key >= _LARGEST_ROW_NUMBER]  # a row without an id has its number for a key
        hashes = hash_rows(batch)
        is_kept = hashes / 2.0**64 <= share
        return [
            Gathered([part]) for part in (hashes[is_kept], batch.key[is_kept & has_id], ids[ids / 2.0**64 <= share])
        ]

    return Request(("hashes", variables, share), kept_of_batch, variables)
