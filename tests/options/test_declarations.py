"""The declarations agree with the templates, and with the functions that their options are passed to."""

import inspect
import math
import tomllib
from typing import get_args

import numpy as np
import pytest

import scorecard_kit as sk
from scorecard_kit.binning.solving import SOLVERS
from scorecard_kit.checks.policy import load_policy
from scorecard_kit.cli import main
from scorecard_kit.core.option import fields_of
from scorecard_kit.core.scorecard import UNSEEN_POLICIES
from scorecard_kit.core.templates import shipped_template
from scorecard_kit.model.estimating import FITS
from scorecard_kit.options.develop import DevelopOptions
from scorecard_kit.options.labels import setting_labels
from scorecard_kit.options.tables import TABLES, TOP_KEYS
from scorecard_kit.options.validation import MeasuringOptions, ReviewOptions, ScoreOptions
from scorecard_kit.selection.stepwise_rules import CRITERIA, DIRECTIONS


def test_each_option_of_develop_has_help_a_label_and_a_key():
    keys = {*TOP_KEYS, *(name for fields in TABLES.values() for name in fields)}
    for name, field in fields_of(DevelopOptions).items():
        assert name in keys
        assert field.option.help in sk.Settings.__doc__
        assert field.option.help.endswith(".")
        assert name in setting_labels() or name == "overrides"  # they have a table of their own in the pack


def test_the_choices_are_those_that_the_steps_take():
    choices = {
        "solver": SOLVERS,
        "fit": FITS,
        "criterion": CRITERIA,
        "direction": DIRECTIONS,
        "unseen": UNSEEN_POLICIES,
    }
    assert {name: get_args(fields_of(DevelopOptions)[name].annotation) for name in choices} == choices


@pytest.mark.parametrize(
    ("declaration", "function"),
    [(ScoreOptions, sk.ScoreColumn), (MeasuringOptions, sk.validate), (ReviewOptions, sk.review_shortlist)],
)
def test_the_defaults_in_the_help_are_those_of_the_function(declaration, function):
    parameters = inspect.signature(function).parameters
    for name, field in fields_of(declaration).items():
        assert field.default() == parameters[name].default


def test_the_readable_policy_is_the_declared_one():
    assert repr(shipped_template("policy")) == repr(load_policy())


@pytest.mark.parametrize(
    ("policy", "message"),
    [
        ({"significance": 5}, "In the policy, significance=5 is not valid. Give a number, above 0 and below 1."),
        ({"stability": {"psi_warn": math.nan}}, "stability.psi_warn=nan is not valid"),
        ({"significance": True}, "significance = True. Give a number"),
        (0.05, "policy=0.05 is not valid"),
    ],
)
def test_a_threshold_that_makes_no_sense_is_refused(policy, message):
    with pytest.raises(sk.ScorecardError, match=message):
        load_policy(policy)


def test_a_threshold_beyond_its_figures_range_stands_with_a_warning():
    with pytest.warns(sk.ScorecardWarning, match="leakage.gini=90, and its figure is from 0 to 1"):
        assert load_policy({"leakage": {"gini": 90}})["leakage"]["gini"] == 90


def test_a_threshold_may_come_from_numpy_or_be_out_of_reach():
    policy = load_policy({"model": {"vif_warn": np.float64(4), "vif_fail": math.inf}})
    assert policy["model"] == {"vif_warn": 4, "vif_fail": math.inf, "max_p_value": 0.05}


def test_the_copied_pack_template_has_the_labels_to_translate(tmp_path):
    assert main(["template", "pack", "--out", str(tmp_path / "pack.toml")]) == 0
    assert tomllib.loads((tmp_path / "pack.toml").read_text("utf-8"))["settings"] == setting_labels()
