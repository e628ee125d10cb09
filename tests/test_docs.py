"""The examples in the README, docs/ and the docstrings run and print what they show, and the links lead somewhere."""

import doctest
import inspect
import re

import pandas as pd
import pytest
from api_reference import public_objects, reference_page
from doc_examples import EXAMPLE, with_fresh_output
from helpers import ROOT

import scorecard_kit as sk

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
STALE = "Run python docs/make_pages.py, and read the text around what changed."
PUBLIC = public_objects()


@pytest.mark.slow
@pytest.mark.parametrize(
    "page", [page for page in PAGES if EXAMPLE.search(page.read_text("utf-8"))], ids=lambda page: page.name
)
def test_the_examples_print_what_the_page_shows(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    text = page.read_text("utf-8")
    assert with_fresh_output(text, page.name).split() == text.split(), STALE


@pytest.mark.slow
@pytest.mark.parametrize("name", [name for name, value in PUBLIC.items() if ">>>" in (inspect.getdoc(value) or "")])
def test_the_example_in_a_docstring_runs(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    example = doctest.DocTestParser().get_doctest(inspect.getdoc(PUBLIC[name]), {"sk": sk, "pd": pd}, name, None, 0)
    report = []
    assert not doctest.DocTestRunner().run(example, out=report.append).failed, "".join(report)


def test_every_public_function_has_an_example():
    functions = {name: value for name, value in PUBLIC.items() if name.rpartition(".")[0] not in PUBLIC}
    assert [name for name, value in functions.items() if inspect.isfunction(value) and ">>>" not in value.__doc__] == []


def test_the_reference_is_made_from_todays_docstrings():
    assert (ROOT / "docs" / "reference.md").read_text("utf-8") == reference_page(), STALE


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_resolve(page):
    prose = re.sub(r"```.*?```|`[^`\n]*`", "", page.read_text("utf-8"), flags=re.DOTALL)
    for file, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / file if file else page
        assert target.exists(), file
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_files_that_a_page_names_exist(page):
    for path in re.findall(r"\b(?:tests|docs|templates)/[\w/]+\.(?:py|toml)", page.read_text("utf-8")):
        assert (ROOT / path).exists(), path
