"""Writes reference.md from the docstrings, and the output under each example that has an `output` block."""

import contextlib
import sys
import tempfile
from pathlib import Path

DOCS = Path(__file__).resolve().parent
sys.path.insert(0, str(DOCS.parent / "tests" / "support"))

if __name__ == "__main__":
    from api_reference import reference_page
    from doc_examples import with_fresh_output

    (DOCS / "reference.md").write_text(reference_page(), "utf-8")
    for page in sorted(DOCS.glob("*.md")):
        text = page.read_text("utf-8")
        if "\n```output\n" in text:
            with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
                page.write_text(with_fresh_output(text, page.name), "utf-8")
