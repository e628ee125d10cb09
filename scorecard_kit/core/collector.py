"""Sparing Python's garbage collector from searching objects that are all still in use.

With the modelling libraries loaded, one full collection takes a quarter of a second.
"""

import atexit
import gc
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any


class _Pauses:
    """There is one collector for all threads, so the first pause stops it and the last to end restores it."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._open = 0
        self._was_enabled = False

    def begin(self) -> None:
        with self._lock:
            if not self._open:
                self._was_enabled = gc.isenabled()
                gc.disable()
            self._open += 1

    def end(self) -> None:
        with self._lock:
            self._open -= 1
            if not self._open and self._was_enabled:
                gc.enable()


_PAUSES = _Pauses()


@contextmanager
def collector_paused() -> Iterator[None]:
    """For short work that builds many lasting objects. Not for a pass over rows, whose garbage has no bound."""
    _PAUSES.begin()
    try:
        yield
    finally:
        _PAUSES.end()


def skip_imports_in_collections() -> None:
    """For the rest of the process, so only for a process that is ours.

    What an import builds lasts until the end, so it is frozen, which hides it from the collector. Libraries load on
    first use, so this follows every import. What a run makes between imports is collected as usual.
    """
    modules_frozen = 0

    def freeze_after_imports(phase: str, _: dict[str, Any]) -> None:
        nonlocal modules_frozen
        if phase == "stop" and len(sys.modules) != modules_frozen:
            modules_frozen = len(sys.modules)
            gc.freeze()

    gc.callbacks.append(freeze_after_imports)
    atexit.register(gc.freeze)  # the interpreter collects several times on its way out
