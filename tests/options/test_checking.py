"""What Python may pass as an option, and what is said of the rest."""

import datetime
import pickle

import numpy as np
import pandas as pd
import pytest

import scorecard_kit as sk
from scorecard_kit.options.about import About


@pytest.mark.parametrize(
    ("name", "given", "read"),
    [
        ("max_bins", np.int64(4), 4),
        ("pdo", np.float32(40), 40.0),
        ("cross_fit", np.False_, False),
        ("force_in", "age", ["age"]),
        ("force_in", None, []),
        ("force_in", ("age", "income"), ["age", "income"]),
        ("variables", pd.Index(["age", "income"]), ["age", "income"]),
        ("variables", pd.Series(["age"]), ["age"]),
        ("variables", pd.RangeIndex(2), ["0", "1"]),
        ("reasons", pd.Series({"age": "Too young"}), {"age": "Too young"}),
        ("constraints", {"age": {"max_bins": np.int8(3)}}, {"age": {"max_bins": 3}}),
        ("overrides", ({"variable": "age", "cuts": np.array([30, 40])},), [{"variable": "age", "cuts": [30, 40]}]),
        ("grades", pd.DataFrame({"grade": ["A"], "max_pd": [1]}), [{"grade": "A", "max_pd": 1}]),
    ],
)
def test_values_from_numpy_and_pandas_become_plain_data(name, given, read):
    assert repr(sk.Settings(**{name: given}).as_options()[name]) == repr(read)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"max_binz": 5}, "develop has no option 'max_binz'. Did you mean 'max_bins'?"),
        ({"max_bins": True}, "max_bins=True is not valid. Give a whole number, at least 1 and at most 100."),
        ({"pdo": "20"}, "pdo='20' is not valid. Give a number, above 0."),
        ({"fit": "bin"}, "fit='bin' is not known. Choose from 'woe', 'bins'."),
        ({"cross_fit": "no"}, "cross_fit='no' is not known. Choose from True, False."),
        ({"segment": ["a"]}, "segment=['a'] is not valid. Give text in quotes."),
        ({"expected": {"age": "up"}}, "expected['age']='up' is not valid. Give 'ascending' or 'descending'."),
        ({"reasons": ["age"]}, "reasons=['age'] is not valid. Give a mapping, as in {'name': value}."),
        ({"constraints": {"age": 4}}, "constraints['age']=4 is not valid. Give a mapping, as in {'name': value}."),
        (
            {"constraints": {"age": {"max_bin": 4}}},
            "constraints['age'] has the key 'max_bin', which is not known. Did you mean 'max_bins'?",
        ),
        (
            {"constraints": {"age": {"min_gap": 2}}},
            "constraints['age']['min_gap']=2 is not valid. Give a number, at least 0 and at most 1.",
        ),
        ({"overrides": [{"cuts": [1]}]}, "overrides[0]={'cuts': [1]} lacks the key 'variable'. Add it."),
        (
            {"overrides": [{"variable": "a", "cuts": [True]}]},
            "overrides[0]['cuts'][0]=True is not valid. Give a number.",
        ),
        (
            {"overrides": [{"variable": "a"}]},
            "To override 'a', give cuts= or groups= (not both), limits=, merge= or points=.",
        ),
    ],
)
def test_a_fault_is_named_with_its_remedy(options, message):
    with pytest.raises(sk.ScorecardError) as raised:
        sk.Settings(**options)
    assert str(raised.value) == message


def test_settings_share_no_default_and_can_be_pickled():
    sk.Settings().force_in.append("age")
    assert sk.Settings().changed_options() == {}
    for value in (sk.Settings(pdo=40), sk.Constraints(max_bins=4)):
        assert pickle.loads(pickle.dumps(value)) == value


def test_the_packs_text_is_checked_and_dated_today():
    about = About.from_options({"version": 1.2, "owner": None, "descriptions": {"AGE": "In years"}}, ["age"])
    assert (about.version, about.owner, about.descriptions) == ("1.2", "", {"age": "In years"})
    assert about.date == datetime.date.today()
    assert About.from_options({"date": pd.Timestamp("2024-01-31")}, []).date.year == 2024
    with pytest.raises(sk.ScorecardError, match="rationales='Why' is not valid. Give a mapping"):
        About.from_options({"rationales": "Why"}, [])
