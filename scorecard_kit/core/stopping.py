"""Giving up a long run that nobody waits for any more, as when the editor's next edit has come."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

_is_wanted: ContextVar[Callable[[], bool]] = ContextVar("is_wanted", default=lambda: True)


class NoLongerWanted(BaseException):
    """Like an interrupt, it is no error that a step might handle."""


@contextmanager
def only_while(is_wanted: Callable[[], bool]) -> Iterator[None]:
    token = _is_wanted.set(is_wanted)
    try:
        yield
    finally:
        _is_wanted.reset(token)


def stop_if_unwanted() -> None:
    """Call it between steps, where nothing cached is half made."""
    if not _is_wanted.get()():
        raise NoLongerWanted
