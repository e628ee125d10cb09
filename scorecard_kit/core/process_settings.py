"""Changing a setting of the whole process for a while, when several threads may want the same change."""

import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import wraps
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from contextlib import _GeneratorContextManager


def shared_by_threads(change: Callable[[], Iterator[None]]) -> Callable[[], "_GeneratorContextManager[None]"]:
    """As `contextmanager`, but the first to enter makes the change, and the last to leave undoes it."""
    lock, made, users = threading.Lock(), ExitStack(), 0

    @contextmanager
    @wraps(change)
    def held() -> Iterator[None]:
        nonlocal users
        with lock:
            if not users:
                made.enter_context(contextmanager(change)())
            users += 1
        try:
            yield
        finally:
            with lock:
                users -= 1
                if not users:
                    made.close()

    return held
