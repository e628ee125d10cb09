"""What makes a function a section."""

from collections.abc import Callable
from typing import TypeVar

from scorecard_kit.report.document import DocumentKind, Section

Builder = Callable[..., Section | None]
SectionFunction = TypeVar("SectionFunction", bound=Builder)

DECLARED: dict[tuple[str, DocumentKind | None], Builder] = {}


def section(key: str, only_in: DocumentKind | None = None) -> Callable[[SectionFunction], SectionFunction]:
    """Declare a section, in any module of report/sections.

    Its parameters name the fields of `Inputs` that it shows, and it is written when they exist. A parameter with a
    default is one that it can do without. It may return None if there is nothing to show after all.

    Args:
        key: Under which pack.toml lists it and words it.
        only_in: The kind of document in which it stands for that key, in place of the general section.
    """

    def declare(function: SectionFunction) -> SectionFunction:
        DECLARED[key, only_in] = function
        return function

    return declare
