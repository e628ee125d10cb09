"""A section is written when the inputs that its parameters name exist."""

import inspect
import types
import typing
from dataclasses import fields, replace

import pytest

import scorecard_kit as sk
from scorecard_kit.options.about import About
from scorecard_kit.report.build import build_document, builder_of
from scorecard_kit.report.document import Paragraph
from scorecard_kit.report.inputs import Inputs
from scorecard_kit.report.section import DECLARED, section
from scorecard_kit.report.template import load_template
from scorecard_kit.report.template_checks import SHEETS_ON_REQUEST


def without_none(hint):
    is_union = typing.get_origin(hint) in (typing.Union, types.UnionType)
    return {part for part in (typing.get_args(hint) if is_union else [hint]) if part is not type(None)}


@pytest.mark.parametrize("function", DECLARED.values(), ids=lambda function: function.__name__)
def test_a_sections_parameters_are_fields_of_the_inputs(function):
    """A misspelt parameter would be an input that never exists, and the section would never be written."""
    inputs, hints = typing.get_type_hints(Inputs), typing.get_type_hints(function)
    for name in inspect.signature(function).parameters:
        assert without_none(hints[name]) == without_none(inputs[name])


def test_every_input_is_an_attribute_of_some_result():
    results = (sk.Development, sk.Validation, sk.Review, sk.Monitoring, sk.Screening)
    attributes = {field.name for result in results for field in fields(result)}
    attributes |= {name for result in results for name in vars(result)}  # those worked out when first read
    of_the_call = {"compared", "kind", "template", "about", "contents", "outcomes"}
    assert {field.name for field in fields(Inputs)} - attributes == of_the_call


def test_every_section_is_listed_and_every_listed_sheet_has_a_section():
    template = load_template()
    lists = {
        "pack": [*template["sheets"], *SHEETS_ON_REQUEST],
        "validation": template["sheets"],
        **template["sheets_of"],
    }
    assert {builder_of(key, kind) for kind, keys in lists.items() for key in keys} == set(DECLARED.values())


def test_a_new_sheet_is_one_function_and_its_wording(developed, monkeypatch):
    monkeypatch.setitem(DECLARED, ("terms", None), None)  # so that it is taken out again

    @section("terms")
    def terms(template, model):
        return template.section("terms", [Paragraph(", ".join(model.variables))])

    template = load_template()
    template["sheet"]["terms"] = {"name": "Terms", "title": "Terms", "intro": "", "contents": "The model's terms"}
    template.settings["sheets"] = ["cover", "terms"]
    inputs = Inputs.of("pack", developed, template, About())
    document = build_document(inputs)
    assert document.sections[1].blocks == [Paragraph(", ".join(developed.model.variables))]
    assert [row[1] for row in document.tables["contents"].rows] == ["The model's terms"]
    assert [built.name for built in build_document(replace(inputs, model=None)).sections] == ["Cover"]
