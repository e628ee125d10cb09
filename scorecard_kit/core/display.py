"""Results as tables in a notebook."""

from html import escape

import pandas as pd


def _figure(number: float) -> str:
    return f"{number:,.0f}" if abs(number) >= 1000 else f"{number:.4g}"


def as_html(*parts: str | pd.DataFrame) -> str:
    """Lines of text and tables, with users' text escaped."""
    with pd.option_context("display.max_colwidth", None):
        shown = [
            f"<p>{escape(part)}</p>"
            if isinstance(part, str)
            else part.to_html(max_rows=200, float_format=_figure, na_rep="")
            for part in parts
        ]
    # The class keeps Jupyter from reading what stands between two dollar signs as mathematics.
    return f'<div class="tex2jax_ignore mathjax_ignore">{"".join(shown)}</div>'
