"""The reasons and notes that several methods share."""

from collections.abc import Mapping

from scorecard_kit.core.wording import Text, joined, say
from scorecard_kit.data.sample import Sample

NO_NOTE = joined([])
CONSTANT = say("selection.constant")
ONE_OUTCOME = say("selection.one_outcome")
INFINITE = say("selection.infinite")
FORCED_IN = say("selection.forced_in")


class CannotJudgeError(Exception):
    """A method has nothing to say about one variable. `reason` goes in its table."""

    def __init__(self, reason: str) -> None:
        super().__init__(reason)
        self.reason = as_text(reason)


def as_text(reason: str) -> Text:
    """A reason from the binning or the model as a `Text`. One that was read from a saved binning is a plain string."""
    return reason if isinstance(reason, Text) else joined([reason])


def as_texts(reasons: Mapping[str, str]) -> dict[str, Text]:
    return {name: as_text(reason) for name, reason in reasons.items()}


def draw_note(subsample: Sample, sample: Sample) -> Text:
    """Blank where the subsample has every row."""
    if subsample.rows < sample.rows:
        return say("selection.subsample", used=subsample.rows, rows=sample.rows)
    return NO_NOTE
