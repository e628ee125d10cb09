"""Progress bars for long runs, shown only where someone is watching."""

import sys
from collections.abc import Iterable
from typing import TypeVar

Item = TypeVar("Item")
SECONDS_BEFORE_SHOWING = 1.5


def progress(items: Iterable[Item], task: str, unit: str = "variable") -> Iterable[Item]:
    in_notebook = "ipykernel" in sys.modules
    in_terminal = sys.stderr is not None and sys.stderr.isatty()
    if not (in_notebook or in_terminal):
        return items
    from tqdm import tqdm

    with_bar: Iterable[Item] = tqdm(items, desc=task, unit=f" {unit}", delay=SECONDS_BEFORE_SHOWING, leave=False)
    return with_bar
