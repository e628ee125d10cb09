"""Work on several columns or slices at once. NumPy releases the interpreter's lock, so threads will do."""

import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from functools import cache
from typing import Any, TypeVar

import pyarrow as pa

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


class _BlasLimit:
    """The limit is the whole process's, so the first caller sets it and the last one lifts it."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._callers = 0
        self._limit = ExitStack()

    @contextmanager
    def held(self) -> Iterator[None]:
        with self._lock:
            if not self._callers:
                self._limit.enter_context(_libraries().limit(limits=1, user_api="blas"))
            self._callers += 1
        try:
            yield
        finally:
            with self._lock:
                self._callers -= 1
                if not self._callers:
                    self._limit.close()


@cache
def _libraries() -> Any:
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController()


# Our matrices are narrow. BLAS's own threads gain nothing on them, and on a busy machine they wait for each other so
# long that a fit takes fifty times its time.
one_blas_thread = _BlasLimit().held
