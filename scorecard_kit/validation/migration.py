"""How customers move between grades from one period to the next in which they are seen."""

import math
from dataclasses import dataclass

import numpy as np
import pandas as pd

from scorecard_kit.core.counts import ratio
from scorecard_kit.core.scorecard import Scorecard
from scorecard_kit.data.batch import RowBatch
from scorecard_kit.data.rows import Rows
from scorecard_kit.validation.bands import band_of
from scorecard_kit.validation.grades import Grades


@dataclass(frozen=True, eq=False)
class Migration:
    """The weighted moves, from the grade of the row to that of the column. Grades are riskiest first."""

    moves: np.ndarray
    net_variance: float  # of downgrades less upgrades, with each customer as one draw

    @classmethod
    def of(cls, card: Scorecard, rows: Rows[RowBatch], grades: Grades, period_unit: str) -> "Migration | None":
        """None unless some customer is seen in two periods."""
        if rows.customers == rows.rows or rows.roles.date is None:
            return None
        size = grades.bands.regular

        def summary(batch: RowBatch) -> Migration:
            if batch.customer is None or batch.date is None:
                return cls(np.zeros((size, size)), 0.0)
            seen = pd.DataFrame(
                {
                    "customer": batch.customer,
                    "date": pd.to_datetime(batch.date),
                    "grade": band_of(grades.bands, card.total_points(batch.frame)),
                    "weight": 1.0 if batch.weight is None else batch.weight,
                }
            ).dropna(subset="date")
            seen["period"] = seen["date"].dt.to_period(period_unit)
            last = seen.sort_values(["customer", "date"]).drop_duplicates(["customer", "period"], keep="last")
            moved = last.assign(before=last.groupby("customer")["grade"].shift()).dropna(subset="before")
            cells = moved["before"].to_numpy(int) * size + moved["grade"].to_numpy(int)
            net = (np.sign(moved["before"] - moved["grade"]) * moved["weight"]).groupby(moved["customer"]).sum()
            moves = np.bincount(cells, moved["weight"], size * size).reshape(size, size)
            return cls(moves, float((net**2).sum()))

        migration = rows.summarise(summary, card.variables)
        return migration if migration.moves.any() else None

    def __add__(self, other: "Migration") -> "Migration":
        return Migration(self.moves + other.moves, self.net_variance + other.net_variance)

    @property
    def share_downgraded(self) -> float:
        return float(np.tril(self.moves, -1).sum() / self.moves.sum())

    @property
    def share_upgraded(self) -> float:
        return float(np.triu(self.moves, 1).sum() / self.moves.sum())

    @property
    def p_value(self) -> float:
        """The two-sided test that as many move up as down."""
        net = (self.share_downgraded - self.share_upgraded) * self.moves.sum()
        return math.erfc(abs(net) / math.sqrt(2 * self.net_variance)) if self.net_variance else 1.0

    def table(self, grades: Grades) -> pd.DataFrame:
        """A row for each grade that was left, safest first: its `count`, and the share that went to each grade."""
        names, moves = grades.names[::-1], self.moves[::-1, ::-1]
        table = pd.DataFrame(ratio(moves, moves.sum(axis=1, keepdims=True)), pd.Index(names, name="grade"), names)
        table.insert(0, "count", moves.sum(axis=1), allow_duplicates=True)
        return table.iloc[np.flatnonzero(moves.sum(axis=1))]
