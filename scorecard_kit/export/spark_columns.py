"""A card on a Spark DataFrame, as Spark's own column expressions."""

import re
import uuid
from typing import Any

from scorecard_kit.core.errors import ScorecardError
from scorecard_kit.core.names import match_name
from scorecard_kit.core.scorecard import Scorecard
from scorecard_kit.export.engines import Spark
from scorecard_kit.export.printing import reason_rankings
from scorecard_kit.export.sql_columns import POINTS, TOTALS, stages, stems

_TYPES = {"numeric": re.compile(r"\w*int|float|double|decimal.*"), "categorical": re.compile(r"string")}


def score_spark(
    card: Scorecard,
    frame: Any,
    *,
    points: bool = False,
    unseen: bool = False,
    reasons: int = 0,
    cutoff: float | None = None,
    prefix: str = "",
) -> Any:
    """The frame with `score` and `pd`, and the other columns of `sql` if asked. No Python runs on the executors."""
    spark, types, tag = Spark(), dict(frame.dtypes), uuid.uuid4().hex
    sources = {name: match_name(name, frame.columns, "the Spark DataFrame") for name in card.variables}
    for name in sources.values():
        if not spark.is_valid_name(name):
            raise ScorecardError(f"{name!r} cannot be a name in Spark's SQL. Rename it, and develop again.")
    found = stages(
        card,
        spark,
        {name: spark.quoted(own) for name, own in sources.items()},
        stems(card, sources, spark, prefix),
        lambda _, name: spark.quoted(name + tag),
        trusted=[
            name for name, own in sources.items() if _TYPES[card.characteristics[name].bins.kind].fullmatch(types[own])
        ],
        rankings=reason_rankings(card, reasons, cutoff),
        reasons=reasons,
        prefix=prefix,
    )
    *own_points, unseen_name = found[POINTS]
    added = [*(own_points if points else []), *([unseen_name] if unseen else []), *found[TOTALS]]
    for name in frame.columns:
        if name.lower() in map(str.lower, added):
            raise ScorecardError(
                f"The DataFrame has a column {name!r} already, which scoring would add. Name the new ones with prefix=."
            )
    scored = frame
    for columns in found.values():
        scored = scored.selectExpr("*", *(f"{value} AS {spark.quoted(name + tag)}" for name, value in columns.items()))
    scored = scored.selectExpr("*", *(f"{spark.quoted(name + tag)} AS {spark.quoted(name)}" for name in added))
    return scored.drop(*(name + tag for columns in found.values() for name in columns))
