"""Results as tables in a notebook."""

from html import escape

import pandas as pd


def _figure(number: float) -> str:
    return f"{number:,.0f}" if abs(number) >= 1000 else f"{number:.4g}"


def _block_as_html(block: str | pd.DataFrame) -> str:
    if isinstance(block, str):
        return f"<p>{escape(block)}</p>"
    with pd.option_context("display.max_colwidth", None):
        return block.to_html(max_rows=200, float_format=_figure, na_rep="")


def as_html(*blocks: str | pd.DataFrame) -> str:
    """Lines of text and tables, with users' text escaped."""
    body = "".join(map(_block_as_html, blocks))
    # The class keeps Jupyter from reading what stands between two dollar signs as mathematics.
    return f'<div class="tex2jax_ignore mathjax_ignore">{body}</div>'
