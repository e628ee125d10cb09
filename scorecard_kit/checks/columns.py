"""What the profile of the columns gives cause to look at."""

import math
from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd

from scorecard_kit.checks.check import check
from scorecard_kit.checks.column_names import is_named_like_an_id
from scorecard_kit.checks.samples import MOST_ROWS_PER_CUSTOMER
from scorecard_kit.core.findings import WARN, Finding
from scorecard_kit.core.tables import rows_by_name
from scorecard_kit.core.values import as_numbers, distinct_texts
from scorecard_kit.core.wording import joined, say
from scorecard_kit.data.profile import profile_columns
from scorecard_kit.data.samples import Samples
from scorecard_kit.validation.score_column import ScoreColumn

_MANY_IDS = 50  # with no more values than this, a column is a category


def with_cautions_only_on(profile: pd.DataFrame, variables: Sequence[str]) -> pd.DataFrame:
    """For a workflow that judges these variables and not the table's other columns."""
    return profile.assign(caution=profile["caution"].where(profile.index.isin(variables), ""))


@check()
def column_values(samples: Samples, profile: pd.DataFrame) -> Iterator[Finding]:
    for name, column in rows_by_name(profile).items():
        if column["caution"]:
            yield Finding("column_values", name, math.nan, math.nan, WARN, column["caution"], next(iter(samples)))


@check()
def undeclared_id(samples: Samples, profile: pd.DataFrame) -> Iterator[Finding]:
    """An id that repeats. To ignore it is not to declare it."""
    label, sample = next(iter(samples.items()))
    if sample.roles.id is not None:
        return
    role_of, profiled_as_ids = sample.roles.by_column, set(profile.index[profile["looks_like"] == "id"])
    for name in sample.columns:
        may_be_an_id = role_of.get(name, "ignored") == "ignored" and name not in sample.roles.categorical
        if name in profiled_as_ids or (may_be_an_id and is_named_like_an_id(name)):
            rows = (sample.drawn() if sample.streamed_from else sample).in_memory()
            ids = _as_ids(rows.column(name))
            if ids.nunique() > _MANY_IDS and (rows_per_id := len(ids) / ids.nunique()) > MOST_ROWS_PER_CUSTOMER:
                sentences = [say("findings.looks_like_an_id", rows=rows_per_id), say("findings.declare_it_as_id")]
                yield Finding("repeated_customers", name, rows_per_id, 1, WARN, joined(sentences), label)


def _as_ids(column: pd.Series) -> pd.Series:
    """The values that are not blank. None at all if they are amounts with fractions."""
    if column.dtype.kind in "iuf":
        numbers = column.dropna()
        return numbers if (numbers % 1 == 0).all() else numbers.iloc[:0]
    positions, texts = distinct_texts(column)
    ids = pd.Series(np.array(texts, dtype=object)[positions])
    return ids[ids != ""]


@check()
def score_values(score_column: ScoreColumn, samples: Samples) -> Iterator[Finding]:
    """Values that look like codes for no score, in any sample."""
    cautions = []
    for sample in samples.values():
        alone = score_column.alone(samples, sample=sample)
        (column,) = alone.columns
        cautions.append(profile_columns(alone)["caution"][column])
        if alone.kinds[column] == "numeric" and not score_column.is_pd:
            values, _ = as_numbers(alone.frame[column], alone.special_codes.get(column, ()))
            if _zero_stands_apart(values):
                cautions.append(say("columns.likely_codes", codes="0"))
    for caution in dict.fromkeys(filter(None, cautions)):
        yield Finding("column_values", score_column.name, math.nan, math.nan, WARN, caution)


def _zero_stands_apart(scores: np.ndarray) -> bool:
    """As among scores from 300 to 850: the gap down to 0 is over a third of the others' range."""
    others = scores[scores > 0]
    if not (scores == 0).any() or (scores < 0).any() or len(np.unique(others)) <= 30:
        return False
    return bool(others.min() > np.ptp(others) / 3)
