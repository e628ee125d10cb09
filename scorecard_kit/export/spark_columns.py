"""A card on a Spark DataFrame, as Spark's own column expressions."""

import uuid
from typing import Any

from scorecard_kit.core.errors import ScorecardError
from scorecard_kit.core.names import match_name
from scorecard_kit.core.scorecard import Scorecard
from scorecard_kit.data.sources.spark import quoted
from scorecard_kit.export.sql_query import sql


def score_spark(card: Scorecard, frame: Any, *, points: bool = False) -> Any:
    """The frame with `score` and `pd`, and perhaps each variable's points. No Python runs on the executors."""
    sources = {name: match_name(name, frame.columns, "the Spark DataFrame") for name in card.variables}
    own = [f"{name}_{part}".lower() for name in card.variables for part in ("value", "points")]
    for name in (name for name in frame.columns if name.lower() in ("score", "pd", *own)):
        raise ScorecardError(
            f"The DataFrame has a column {name!r} already, which scoring would add. Rename or drop it."
        )
    view = f"scorecard_kit_{uuid.uuid4().hex}"
    frame.createTempView(view)
    scored = frame.sparkSession.sql(sql(card, view, "spark", columns=sources))
    added = [*(f"{name}_points" for name in card.variables if points), "score", "pd"]
    return scored.select([quoted(name) for name in [*frame.columns, *added]])
