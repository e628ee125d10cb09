"""Hashes of rows that are the same whichever file format, pandas type or partitioning held them."""

import hashlib
from collections.abc import Callable, Sequence

import numpy as np
import pandas as pd
from pandas.util import hash_array

from scorecard_kit.core.values import Code, as_numbers
from scorecard_kit.data.batch import Batch, Gathered
from scorecard_kit.data.row_reader import text_hashes
from scorecard_kit.data.rows import Request
from scorecard_kit.data.sample import Sample


def row_hasher(sample: Sample, variables: Sequence[str]) -> Callable[[Batch], np.ndarray]:
    """A hash of each row's outcome and variables."""
    kinds = {name: sample.kinds[name] for name in variables}
    special_codes = sample.special_codes

    def hash_block(block: Batch) -> Gathered:
        hashes = hash_array(block.bad)
        for name, kind in kinds.items():
            for bits in _as_bits(block.column(name), kind, special_codes.get(name, ())):
                hashes = hash_array(hashes ^ bits)
        return Gathered([hashes])

    def hash_rows(batch: Batch) -> np.ndarray:
        return np.concatenate(batch.in_blocks(hash_block).parts)

    return hash_rows


def _as_bits(column: pd.Series, kind: str, special_codes: Sequence[Code]) -> list[np.ndarray]:
    """Arrays of whole numbers that together say what each row holds."""
    if kind == "unsupported":
        return []
    if kind != "numeric":
        return [text_hashes(column).hashes]
    numbers, word_rows = as_numbers(column, [code for code in special_codes if isinstance(code, str)])
    # NaN has many patterns of bits, and zero has two. Adding 0.0 turns -0.0 into 0.0.
    canonical = np.add(numbers, 0.0, dtype=float)
    np.copyto(canonical, np.nan, where=np.isnan(canonical))
    return [canonical.view(np.uint64), *word_rows]


def fingerprint(sample: Sample) -> str:
    """SHA-256 of the variables' names and of sums over the rows' hashes, with their keys, weights and dates.

    It shows a changed row, and without an id a changed order. It is not proof against a forger.
    """
    request = fingerprint_request(sample)
    of_names = "\0".join(request.columns).encode(errors="replace")
    return hashlib.sha256(of_names + sample.answer(request).tobytes()).hexdigest()


def fingerprint_request(sample: Sample) -> Request:
    declared = sample.roles.derive or {}  # a variable that was found later is not of the data
    names = sorted(name for name in sample.variables if name not in sample.derivations or name in declared)
    hash_rows = row_hasher(sample, names)

    def sums(batch: Batch) -> np.ndarray:
        hashes = hash_rows(batch)
        for values in (batch.key, batch.weight, batch.date):
            if values is not None:
                hashes = hash_array(hashes ^ values.view(np.uint64))
        return np.array([hashes.sum(), hash_array(hashes).sum()], dtype="<u8")

    return Request("fingerprint", sums, names)
