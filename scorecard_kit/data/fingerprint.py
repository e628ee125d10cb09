"""Hashes of rows that are the same whichever file format, pandas type or partitioning held them."""

import hashlib
from collections.abc import Callable, Sequence

import numpy as np
from pandas.util import hash_array

from scorecard_kit.core.names import column_of
from scorecard_kit.core.values import as_numbers
from scorecard_kit.data.batch import Batch
from scorecard_kit.data.row_reader import text_hashes
from scorecard_kit.data.sample import Sample


def row_hasher(sample: Sample, variables: Sequence[str]) -> Callable[[Batch], np.ndarray]:
    """A hash of each row's outcome and variables."""
    kinds, codes = {name: sample.kinds[name] for name in variables}, sample.special_codes

    def hashes(batch: Batch) -> np.ndarray:
        found = hash_array(batch.bad)
        for name, kind in kinds.items():
            column = column_of(batch.frame, name)
            if kind == "numeric":
                numbers, word_rows = as_numbers(column, [code for code in codes.get(name, ()) if isinstance(code, str)])
                parts = [np.where(np.isnan(numbers), np.nan, numbers.astype(float) + 0.0).view(np.uint64), *word_rows]
            else:
                parts = [] if kind == "unsupported" else [text_hashes(column)[0]]
            for part in parts:
                found = hash_array(found ^ part)
        return found

    return hashes


def fingerprint(sample: Sample) -> str:
    """SHA-256 of the variables' names and of sums over the rows' hashes, with their keys, weights and dates.

    It shows a changed row, and without an id a changed order. It is not proof against a forger.
    """
    names = sorted(sample.variables)
    of_rows = row_hasher(sample, names)

    def sums(batch: Batch) -> np.ndarray:
        found = of_rows(batch)
        for part in (batch.key, batch.weight, batch.date):
            found = found if part is None else hash_array(found ^ part.view(np.uint64))
        return np.array([found.sum(), hash_array(found).sum()], dtype="<u8")

    def digest() -> str:
        return hashlib.sha256(
            "\0".join(names).encode(errors="replace") + sample.summarise(sums, names).tobytes()
        ).hexdigest()

    return sample.cached("fingerprint", digest)
