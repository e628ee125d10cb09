"""Work on several columns or slices at once. NumPy releases the interpreter's lock, so threads will do."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

import pyarrow as pa

Item = TypeVar("Item")
Result = TypeVar("Result")
WORTH_THREADS = 50_000  # rows
_MOST_THREADS = 8


def in_parallel(work: Callable[[Item], Result], items: Sequence[Item], rows: int) -> list[Result]:
    """The results in order. Arrow's count of processors honours OMP_NUM_THREADS and a container's share."""
    threads = min(pa.cpu_count(), len(items), _MOST_THREADS)
    if rows < WORTH_THREADS or threads < 2:
        return list(map(work, items))
    with ThreadPoolExecutor(threads) as pool:
        return list(pool.map(work, items))
