"""One list of checks, each of which runs when its inputs exist."""

import inspect
import types
import typing

import pytest

from scorecard_kit.checks.check import DECLARED
from scorecard_kit.checks.evidence import Comparison, Evidence
from scorecard_kit.checks.policy import load_policy
from scorecard_kit.checks.run import CHECKS, run_checks


def without_none(hint):
    is_union = typing.get_origin(hint) in (typing.Union, types.UnionType)
    return {part for part in (typing.get_args(hint) if is_union else [hint]) if part is not type(None)}


def test_every_check_is_in_the_list():
    assert {check.function for check in CHECKS} == {check.function for check in DECLARED}


@pytest.mark.parametrize("check", CHECKS, ids=lambda check: check.function.__name__)
def test_a_checks_parameters_are_fields_of_the_evidence(check):
    """A misspelt parameter would be an input that never exists, and the check would never run."""
    fields = typing.get_type_hints(Evidence) | {"comparison": Comparison}
    hints = typing.get_type_hints(check.function)
    for name in inspect.signature(check.function).parameters:
        assert without_none(hints[name]) == without_none(fields[name])


def test_without_evidence_there_are_no_findings():
    assert run_checks(Evidence(load_policy())).empty


def test_a_model_alone_gets_the_checks_of_the_fit(developed):
    findings = run_checks(Evidence(load_policy(), model=developed.model))
    assert set(findings["check"]) == {"separation", "coefficient_sign", "coefficient_significance", "vif"}
