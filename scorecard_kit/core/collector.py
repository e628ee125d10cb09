"""Sparing Python's garbage collector from searching objects that are all still in use.

With the modelling libraries loaded, one full collection takes a quarter of a second.
"""

import atexit
import gc
import sys
from collections.abc import Iterator
from typing import Any

from scorecard_kit.core.process_settings import shared_by_threads


@shared_by_threads
def collector_paused() -> Iterator[None]:
    """For short work that builds many lasting objects. Not for a pass over rows, whose garbage has no bound."""
    was_enabled = gc.isenabled()
    gc.disable()
    yield
    if was_enabled:
        gc.enable()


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
