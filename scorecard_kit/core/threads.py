"""Work on several columns or slices at once. NumPy releases the interpreter's lock, so threads will do."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from typing import Any, TypeVar

import pyarrow as pa

from scorecard_kit.core.process_settings import shared_by_threads

Item = TypeVar("Item")
Result = TypeVar("Result")
WORTH_THREADS = 50_000  # rows
_MOST_THREADS = 8


def in_parallel(work: Callable[[Item], Result], items: Sequence[Item], rows: int) -> list[Result]:
    """The results in order."""
    return list(each_in_parallel(work, items, rows))


def each_in_parallel(work: Callable[[Item], Result], items: Sequence[Item], rows: int) -> Iterator[Result]:
    """For results that are added up as they come, and need not all be held.

    Arrow's count of processors honours OMP_NUM_THREADS and a container's share.
    """
    threads = min(pa.cpu_count(), len(items), _MOST_THREADS)
    if rows < WORTH_THREADS or threads < 2:
        yield from map(work, items)
        return
    with one_blas_thread(), ThreadPoolExecutor(threads) as pool:
        yield from pool.map(work, items)


@shared_by_threads
def one_blas_thread() -> Iterator[None]:
    """Our matrices are narrow, so BLAS's own threads gain nothing.

    On a busy machine they wait for each other so long that a fit takes fifty times its time.
    """
    with _libraries().limit(limits=1, user_api="blas"):
        yield


@cache
def _libraries() -> Any:
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController()
