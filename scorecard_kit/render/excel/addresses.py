"""Where a table's cells ended up, for formulas and defined names."""

from dataclasses import dataclass

from openpyxl.utils import get_column_letter

from scorecard_kit.render.excel.grid import Layout
from scorecard_kit.report.document import Table


@dataclass(frozen=True)
class Addresses:
    """As seen from one row of one table."""

    layout: Layout
    table: Table
    row: int

    def at(self, key: str, row: int | None = None, table: str | None = None) -> str:
        """A cell of the formula's own row is relative, and any other is absolute."""
        target = next(placed for placed in self.layout.body_rows if placed.name == table) if table else self.table
        column, rows = get_column_letter(target.position(key) + 1), self.layout.body_rows[target]
        if row is None:
            return f"{column}{rows[self.row] + 1}"
        return f"${column}${rows[row] + 1}"

    def span(self, key: str, first: int, last: int, table: str | None = None) -> str:
        return f"{self.at(key, first, table)}:{self.at(key, last, table)}"
