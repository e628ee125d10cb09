"""Work on several columns or slices at once. NumPy releases the interpreter's lock, so threads will do."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from typing import Any, TypeVar

import pyarrow as pa

from scorecard_kit.core.process_settings import shared_by_threads

Item = TypeVar("Item")
Result = TypeVar("Result")
Whole = TypeVar("Whole")
WORTH_THREADS = 50_000  # rows
_MOST_THREADS = 8


def in_parallel(work: Callable[[Item], Result], items: Sequence[Item], rows: int) -> list[Result]:
    """The results in order."""
    return collected_in_parallel(list, work, items, rows)


def collected_in_parallel(
    collect: Callable[[Iterator[Result]], Whole], work: Callable[[Item], Result], items: Sequence[Item], rows: int
) -> Whole:
    """`collect` takes the results in order as they come, so that they need not all be held.

    Arrow's count of processors honours OMP_NUM_THREADS and a container's share.
    """
    threads = min(pa.cpu_count(), len(items), _MOST_THREADS)
    if rows < WORTH_THREADS or threads < 2:
        return collect(map(work, items))
    with one_blas_thread():
        pool = ThreadPoolExecutor(threads)
        try:
            return collect(pool.map(work, items))
        finally:
            pool.shutdown(cancel_futures=True)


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
