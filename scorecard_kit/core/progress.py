"""Progress bars for long runs, shown only where someone is watching."""

import sys
from collections.abc import Iterable
from typing import TypeVar

Item = TypeVar("Item")
SECONDS_BEFORE_SHOWING = 1.5


def progress(items: Iterable[Item], task: str, unit: str = "variable") -> Iterable[Item]:
    if "ipykernel" not in sys.modules and not (sys.stderr and sys.stderr.isatty()):
        return items
    from tqdm import tqdm

    return tqdm(items, desc=task, unit=f" {unit}", delay=SECONDS_BEFORE_SHOWING, leave=False)
