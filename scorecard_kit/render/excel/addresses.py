"""Where a table's cells ended up, for formulas and defined names."""

from dataclasses import dataclass

from openpyxl.utils import get_column_letter

from scorecard_kit.render.excel.layout import Layout
from scorecard_kit.report.document import Table


@dataclass(frozen=True)
class Addresses:
    """As seen from one row of one table."""

    layout: Layout
    table: Table
    row: int

    def _parts(self, key: str, row: int, name: str | None) -> tuple[str, int]:
        table = next(table for table in self.layout.body_rows if table.name == name) if name else self.table
        return get_column_letter(table.position(key) + 1), self.layout.body_rows[table][row] + 1

    def at(self, key: str, row: int | None = None, table: str | None = None) -> str:
        column, number = self._parts(key, self.row if row is None else row, table)
        return f"{column}{number}" if row is None else f"${column}${number}"

    def span(self, key: str, first: int, last: int, table: str | None = None) -> str:
        return f"{self.at(key, first, table)}:{self.at(key, last, table)}"
