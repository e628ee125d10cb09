"""A file in pieces, with a card's variables read as they were in development."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from scorecard_kit.core.errors import ScorecardError
from scorecard_kit.core.names import match_name, match_names
from scorecard_kit.core.numbers import MISSING_WORDS, parse_numbers
from scorecard_kit.core.rules import Rules
from scorecard_kit.core.scorecard import Scorecard
from scorecard_kit.core.storage import FilePath
from scorecard_kit.core.values import distinct_texts, has_number_type, level_key, number_text
from scorecard_kit.io.chunks import Chunk, file_chunks


def chunks_for(
    card: Scorecard, path: FilePath, others: Mapping[str, str], **reading: Any
) -> Iterator[tuple[Chunk, pd.DataFrame]]:
    """Each piece of the file, and its columns for the card. `others` gives the kind of any further column."""
    kinds = {**others, **{name: part.bins.kind for name, part in card.characteristics.items()}}
    first_row = 1
    for chunk in file_chunks(path, **reading):
        names, columns = chunk.table.column_names, {}
        as_text = match_names(reading.get("text"), names, repr(Path(path).name))
        for name, kind in kinds.items():
            own = match_name(name, names, repr(Path(path).name))
            if kind == "numeric":
                columns[name] = chunk.values(own, is_number=True)
            elif name in card.characteristics and not chunk.has_types:
                columns[name] = _levels(chunk, own, card.characteristics[name].bins.rules, own in as_text)
            else:
                columns[name] = chunk.levels(own)
        frame = pd.DataFrame(columns)
        frame.attrs["first_row"], first_row = first_row, first_row + len(frame)
        # A typed file may hold 13.5% as text, and reading that is the reader's job.
        yield chunk, card.read_numbers(frame)


def _levels(chunk: Chunk, name: str, rules: Rules, kept_as_text: bool) -> pd.Series:
    """Where the levels were numbers, so are the values: 7.5% is 0.075, and NA is missing. Other levels stay text."""
    levels = chunk.levels(name)
    positions, texts = distinct_texts(levels)
    is_known = np.array([not text or level_key(text, rules.case_sensitive) in rules.texts for text in texts])
    if is_known.all() or kept_as_text:
        return levels
    values = chunk.values(name, is_number=rules.levels_are_numbers)
    if rules.levels_are_numbers:
        return values.mask(np.array([text.lower() in MISSING_WORDS for text in texts])[positions])
    if has_number_type(values):  # a spreadsheet may have taken the zeros from 01 and 02
        return levels.astype(object).where(is_known[positions], values.astype(object))
    for text, number, known in zip(texts, parse_numbers(texts)[0], is_known, strict=True):
        if not known and number in rules.held_numbers and text == number_text(number):
            raise ScorecardError(
                f"Column {name!r} has {text!r}, which is no level, but may be one that lost its zeros. Correct it, "
                "or name the column in text= to score it as unseen."
            )
    return levels
