"""What the profile of the columns gives cause to look at."""

import math
from collections.abc import Iterator, Sequence

import pandas as pd

from scorecard_kit.checks.check import check
from scorecard_kit.checks.samples import MOST_ROWS_PER_CUSTOMER
from scorecard_kit.core.findings import WARN, Finding
from scorecard_kit.core.tables import rows_by_name
from scorecard_kit.core.wording import joined, say
from scorecard_kit.data.samples import Samples


def with_cautions_only_on(profile: pd.DataFrame, variables: Sequence[str]) -> pd.DataFrame:
    """For a workflow that judges these variables and not the table's other columns."""
    return profile.assign(caution=profile["caution"].where(profile.index.isin(variables), ""))


@check()
def column_values(samples: Samples, profile: pd.DataFrame) -> Iterator[Finding]:
    sample = samples.first
    profiled_rows = (sample.drawn() if sample.streamed_from else sample).rows
    for name, column in rows_by_name(profile).items():
        if column["caution"]:
            yield Finding("column_values", name, math.nan, math.nan, WARN, column["caution"])
        if sample.roles.id is None and column["looks_like"] == "id":
            rows_per_value = profiled_rows * (1 - column["missing_share"]) / max(column["distinct"], 1)
            if rows_per_value > MOST_ROWS_PER_CUSTOMER:
                sentences = [say("findings.looks_like_an_id", rows=rows_per_value), say("findings.declare_it_as_id")]
                yield Finding("repeated_customers", name, rows_per_value, 1, WARN, joined(sentences))
