import copy
import pickle
import re
from pathlib import Path

import scorecard_kit
from scorecard_kit.core.wording import Translations, catalogue, joined, key_of, say
from scorecard_kit.report.kinds import KIND_OF_UNIT
from scorecard_kit.report.template import load_template

CODE = "".join(file.read_text("utf-8") for file in Path(scorecard_kit.__file__).parent.rglob("*.py"))
GINI = say("findings.gini", gini=0.61234, sample=say("findings.development"))


def test_every_key_in_the_code_has_its_english_and_none_is_left_over():
    looked_up_by_check = {key for key in catalogue() if key.startswith("next_steps.")}
    assert set(re.findall(r'(?<![.\w])say\(\s*"([\w.]+)"', CODE)) == set(catalogue()) - looked_up_by_check


def test_every_check_has_its_unit_and_its_next_step():
    checks = set(re.findall(r'(?:\bFinding|not_tested|_finding|_too_few)\(\s*"([a-z_]+)"', CODE))
    assert len(checks) > 40
    wanted = {f"next_steps.{check}{ending}" for check in checks for ending in ("", "_unit")}
    assert sorted(wanted - set(catalogue())) == []


def test_every_unit_has_its_format_and_its_name():
    units = {unit for key, unit in catalogue().items() if re.fullmatch(r"next_steps\.\w+_unit", key) and unit}
    assert units <= set(KIND_OF_UNIT) <= set(load_template()["names"])


def test_a_sentence_is_text_that_keeps_its_key():
    assert GINI == "Gini is 0.612 on the development sample."
    for same in (GINI, copy.deepcopy(GINI), pickle.loads(pickle.dumps(GINI))):
        assert (key_of(same), same.values["gini"]) == ("findings.gini", 0.61234)


def test_a_bank_names_and_orders_the_placeholders_as_it_likes():
    words = Translations({"Gini is {g} on the {s} sample.": "{s}: Gini {g}.", "development": "Entwicklung"})
    assert words.apply(joined([GINI, say("findings.no_id")])) == "Entwicklung: Gini 0.612. No customer id was declared."


def test_a_pattern_may_be_copied_with_its_formats():
    assert Translations({catalogue()["findings.gini"]: "{gini}, {gini:.3f}"}).apply(GINI) == "0.612, 0.612"


def test_users_text_is_never_taken_for_ours():
    words = Translations({"test": "Prüfung", "No such sentence.": "Kein solcher Satz."})
    assert words.apply(say("findings.a_copy", other="test")).startswith("A copy of test")
    assert words.apply(say("findings.a_copy", other="{x}")).startswith("A copy of {x}")
    assert words.unknown == ["No such sentence."]
