"""A file in pieces, with a card's variables read as they were in development."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from scorecard_kit.core.names import match_name
from scorecard_kit.core.rules import Rules
from scorecard_kit.core.scorecard import Scorecard
from scorecard_kit.core.storage import FilePath
from scorecard_kit.core.values import distinct_texts, has_number_type, level_key
from scorecard_kit.data.files.chunks import Chunk, file_chunks


def chunks_for(
    card: Scorecard, path: FilePath, others: Mapping[str, str], **reading: Any
) -> Iterator[tuple[Chunk, pd.DataFrame]]:
    """Each piece of the file, and its columns for the card. `others` gives the kind of any further column."""
    kinds = {**others, **{name: part.bins.kind for name, part in card.characteristics.items()}}
    first_row = 1
    for chunk in file_chunks(path, **reading):
        names, columns = chunk.table.column_names, {}
        for name, kind in kinds.items():
            own = match_name(name, names, repr(Path(path).name))
            if kind == "numeric":
                columns[name] = chunk.values(own, is_number=True)
            elif name in card.characteristics and not chunk.has_types:
                columns[name] = _levels(chunk, own, card.characteristics[name].bins.rules)
            else:
                columns[name] = chunk.levels(own)
        frame = pd.DataFrame(columns)
        frame.attrs["first_row"], first_row = first_row, first_row + len(frame)
        # A typed file may hold 13.5% as text, and reading that is the reader's job.
        yield chunk, card.read_numbers(frame)


def _levels(chunk: Chunk, name: str, rules: Rules) -> pd.Series:
    """Text that is a level stays so. The rest is as `read_table` gives it: 7.5% is then 0.075, and NA missing."""
    levels = chunk.levels(name)
    positions, texts = distinct_texts(levels)
    is_known = np.array([not text or level_key(text, rules.case_sensitive) in rules.texts for text in texts])
    if is_known.all():
        return levels
    values = chunk.values(name)
    return (
        levels.astype(object).where(is_known[positions], values.astype(object)) if has_number_type(values) else levels
    )
