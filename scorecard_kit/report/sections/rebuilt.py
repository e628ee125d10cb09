"""The formulas that rebuild WoE, IV and points from the counts beside them."""

from scorecard_kit.core.counts import Counts
from scorecard_kit.render.excel.formats import safe_text
from scorecard_kit.report.document import Cells
from scorecard_kit.report.template import Template


def quoted(text: str) -> str:
    """A word of the template as a constant in a formula."""
    return '"' + safe_text(text)[:120].replace('"', '""') + '"'


def shares(cells: Cells, first: int, last: int) -> tuple[str, str]:
    """This row's share of the goods and of the bads in rows `first` to `last`."""
    goods, bads = (f"{cells.at(side)}/SUM({cells.span(side, first, last)})" for side in ("goods", "bads"))
    return goods, bads


def woe_formula(cells: Cells, first: int, last: int, counts: Counts, total: Counts) -> str:
    goods, bads = shares(cells, first, last)
    if not counts.rows:
        return f"{cells.at('goods')}+{cells.at('bads')}"
    top_up = f"+0.5/{total.good_rows if counts.bad_rows else total.bad_rows:.0f}" * bool(counts.pure)
    return f"LN(({goods}{top_up})/({bads}{top_up}))"


def agreement(condition: str, template: Template) -> str:
    return f"IF({condition},{quoted(template.name('yes'))},{quoted(template.name('no').upper())})"
