import codecs
import copy
import random
import stat
import tomllib

import numpy as np
import pytest

import scorecard_kit as sk
from scorecard_kit.editor import settings_file
from scorecard_kit.editor.changes import Changes
from scorecard_kit.editor.settings_file import ChangedMeanwhile, SettingsFile, as_toml
from scorecard_kit.workflows.starter import starter_settings

START = '[data]\nfile = "loans.csv"\n\n[sample]\ntarget = "status"\nbad = "Bad"\ngood = "Good"\n'
AGE = {"variable": "age", "cuts": [30.0, 45.5], "reason": "Policy"}
EVERYTHING = Changes({"age": AGE}, {"utilisation": "Core"}, {"channel": "Not verified"}, ["test"])


@pytest.fixture
def path(tmp_path):
    path = tmp_path / "model.toml"
    path.write_text(START)
    return path


@pytest.fixture
def with_loans(path):
    sk.simulate_portfolio(1500).to_csv(path.with_name("loans.csv"), index=False)
    return path


def saved(path, text, changes):
    path.write_bytes(text.encode())
    SettingsFile(path).save(changes)
    return path.read_bytes().decode()


def test_new_keys_stand_below_their_examples_in_the_file_that_init_writes(with_loans):
    text = starter_settings(with_loans.with_name("loans.csv"), "status", with_loans, ["Bad"], ["Good"])
    after = saved(with_loans, text, EVERYTHING)
    override = '\n[[overrides]]\nvariable = "age"\ncuts = [30.0, 45.5]\nreason = "Policy"\n'
    assert f'# reason = "Policy limits"\n{override}\n[selection]\n' in after
    assert ']\nforce_in.utilisation = "Core"\n# drop = ' in after
    assert 'in the card" }\ndrop.channel = "Not verified"\n# expected' in after
    assert '[validation]\nhold_outs_seen = ["test"]\n' in after

    undone = saved(with_loans, after, Changes({"age": None}, {"utilisation": None}, {"channel": None}))
    assert undone == text.replace("[validation]\n", '[validation]\nhold_outs_seen = ["test"]\n')


def test_only_the_lines_that_differ_are_written(path):
    override = "\n[[overrides]]  # agreed\n  variable='age'\n  cuts  =  [ 20 ]   # years\n  reason='Policy'\n"
    after = saved(path, START + override, Changes({"age": AGE}))
    assert after == START + override.replace("[ 20 ]", "[30.0, 45.5]")


def test_a_new_key_is_not_put_under_the_comment_of_the_next_table(path):
    text = START + "\n[selection]\nmin_iv = 0.1\n\n# The scale\n[scorecard]\npdo = 40\n"
    assert saved(path, text, Changes(drop={"a": "No"})) == text.replace("0.1\n", '0.1\ndrop.a = "No"\n')


def test_an_inline_table_keeps_its_spacing(path):
    text = START + '[selection]\ndrop = { a = "x,  y}", b = "z" }   # agreed\n'
    assert saved(path, text, Changes(drop={"c": "No"})) == text.replace('"z"', '"z", c = "No"')
    assert saved(path, text, Changes(drop={"a": None})) == text.replace('a = "x,  y}", ', "")


def test_a_list_of_forced_variables_keeps_its_entries_and_comments(path):
    text = START + '[selection]\nforce_in = [\n  "a",  # since 2019\n  "B",\n]\n'
    assert saved(path, text, Changes(drop={"b": "No"})).endswith('[\n  "a",  # since 2019\n]\ndrop.b = "No"\n')
    after = saved(path, text, Changes(force_in={"c": "Yes"}))
    assert after.endswith('# since 2019\nforce_in.a = ""\nforce_in.B = ""\nforce_in.c = "Yes"\n')


def test_columns_that_differ_only_by_case_are_kept_apart():
    options = {"overrides": [AGE], "force_in": ["age"]}
    assert Changes({"AGE": None}).applied_to(options)["overrides"] == []
    after = Changes({"AGE": None}, drop={"AGE": "No"}, columns=["age", "AGE"]).applied_to(options)
    assert (after["overrides"], after["force_in"]) == ([AGE], ["age"])


def test_300_levels_are_wrapped(path):
    groups = [[f"branch {number}" for number in range(start, start + 100)] for start in (0, 100, 200)]
    after = saved(path, START, Changes({"b": {"variable": "b", "groups": groups, "reason": "Regions"}}))
    assert tomllib.loads(after)["overrides"][0]["groups"] == groups
    assert max(map(len, after.splitlines())) <= 100
    assert len(after.splitlines()) < 80


def test_numpy_values_and_tuples_are_plain(path):
    edit = {"variable": "a", "cuts": (np.float64(0.1), np.int64(2)), "merge": {-9: 1}, "groups": None, "reason": "Why"}
    assert as_toml(Changes({"a": edit})) == (
        '[[overrides]]\nvariable = "a"\ncuts = [0.1, 2]\nmerge = { "-9" = 1 }\nreason = "Why"\n'
    )


NAMES = [
    "age",
    "a.b",
    'say "hi"',
    "it's",
    "two\nlines",
    "größe",
    "收入",
    "#1 [x] = {y}",
    "back\\slash",
    "\x1b\x7f",
    "12",
]
FLOATS = [0.1 + 0.2, 1e-7, 1e22, 5e-324, -1.7976931348623157e308, 1 / 3, 30.0, 7]


def random_edit(rng, name):
    edit = {"variable": name}
    if rng.random() < 0.5:
        edit["cuts"] = sorted(rng.sample(FLOATS, rng.randint(0, 8)))
    else:
        edit["groups"] = [rng.choices(NAMES, k=rng.choice([1, 2, 20])) for _ in range(2)]
    if rng.random() < 0.5:
        edit["merge"] = {key: rng.choice([*FLOATS, *NAMES]) for key in rng.sample(["missing", "-9", "0.5"], 2)}
    return edit | {"reason": rng.choice(NAMES)}


class Speller:
    """Writes settings in any of the ways that TOML has, with a numbered comment wherever one may stand."""

    def __init__(self, rng):
        self.rng, self.comments = rng, []

    def comment(self):
        if self.rng.random() < 0.6:
            return ""
        self.comments.append(f"# it's [note] \"{len(self.comments)}.")
        return f"  {self.comments[-1]}"

    def text(self, text):
        if text.isprintable() and "'" not in text and self.rng.random() < 0.3:
            return f"'{text}'"
        return '"' + "".join(c if c.isalnum() else f"\\u{ord(c):04x}" for c in text) + '"'

    def key(self, keys):
        parts = [key if key.isascii() and key.isalnum() and self.rng.random() < 0.8 else self.text(key) for key in keys]
        return self.rng.choice([".", " . "]).join(parts)

    def value(self, value):
        if isinstance(value, dict):
            pairs = []
            for key, item in value.items():
                if isinstance(item, dict) and item and self.rng.random() < 0.3:
                    pairs += [f"{self.key([key, inner])} = {self.value(each)}" for inner, each in item.items()]
                else:
                    pairs.append(f"{self.key([key])} = {self.value(item)}")
            return self.rng.choice(["{{{}}}", "{{ {} }}"]).format(", ".join(pairs))
        if isinstance(value, list) and self.rng.random() < 0.4:
            return "[\n" + "".join(f"  {self.value(item)},{self.comment()}\n" for item in value) + "]"
        if isinstance(value, list):
            return f"[{', '.join(map(self.value, value))}]"
        if value == "two\nlines" and self.rng.random() < 0.5:
            return self.rng.choice(['"""two\nlines"""', "'''\ntwo\nlines'''"])
        return self.text(value) if isinstance(value, str) else repr(value)

    def table(self, table, heading=(), dotted=()):
        """Its own lines, and the tables that follow them."""
        lines, below = "", []
        for key, value in table.items():
            way, keys = self.rng.random(), (*heading, *dotted, key)
            if isinstance(value, dict) and value and way < 0.3:
                own, more = self.table(value, heading, (*dotted, key))
                lines, below = lines + own, below + more
            elif isinstance(value, dict) and way < 0.7:
                own, more = self.table(value, keys)
                below += [f"\n{self.comment()}\n[{self.key(keys)}]{self.comment()}\n{own}", *more]
            elif key == "overrides" and value and way < 0.7:
                for override in value:
                    own, more = self.table(override, keys)
                    below += [f"{self.comment()}\n[[ overrides ]]{self.comment()}\n{own}", *more]
            else:
                lines += f"{self.key([*dotted, key])} = {self.value(value)}{self.comment()}\n"
        return lines, below


def random_settings(rng):
    def spelled(name):
        return rng.choice([name, name.upper(), f" {name}"])

    names = [spelled(name) for name in rng.sample(NAMES, 6)]
    forced, dropped = names[: rng.randint(0, 3)], names[3 : rng.randint(3, 6)]
    selection = {
        "force_in": rng.choice([forced, dict.fromkeys(forced, "Asked for")]),
        "min_iv": 0.01,
        "drop": dict.fromkeys(dropped, "Not wanted"),
    }
    optional = {
        "selection": {key: value for key, value in selection.items() if rng.random() < 0.8},
        "overrides": [random_edit(rng, spelled(name)) for name in rng.choices(NAMES[:5], k=rng.randint(0, 4))],
        "validation": rng.choice([{}, {"segment": "x"}, {"hold_outs_seen": ["out_of_time"]}]),
    }
    tables = [("data", {"file": "loans.csv"}), ("sample", {"target": "bad"})]
    tables += [item for item in optional.items() if rng.random() < 0.85]
    return dict(rng.sample(tables, len(tables)))


def random_changes(rng):
    names = rng.sample(NAMES, 6)
    return Changes(
        {name: rng.choice([None, random_edit(rng, name)]) for name in rng.sample(NAMES[:7], rng.randint(0, 4))},
        {name: rng.choice([None, *NAMES[:3]]) for name in names[: rng.randint(0, 3)]},
        {name: rng.choice([None, *NAMES[3:6]]) for name in names[3 : rng.randint(3, 6)]},
        rng.choice([[], ["test"]]),
        why_automatic={name: rng.choice(NAMES) for name in rng.sample(NAMES[:5], 2)},
        why_released={name: rng.choice(NAMES) for name in names[:3]},
    )


def check_saving_twice(path, seed):
    rng = random.Random(seed)
    settings, speller, line_end = random_settings(rng), Speller(rng), rng.choice(["\n", "\r\n"])
    lines, below = speller.table(settings)
    text = (lines + "".join(below)).removesuffix(rng.choice(["", "\n"])).replace("\n", line_end)
    assert tomllib.loads(text) == settings
    mark = rng.choice([b"", codecs.BOM_UTF8])
    path.write_bytes(mark + text.encode())

    file, options = SettingsFile(path), sk.Project.load(path).options()
    for _ in range(2):
        changes, earlier = random_changes(rng), copy.deepcopy(options)
        wanted = changes.applied_to(options)
        assert options == earlier
        file.save(changes)
        now, content = sk.Project.load(path).options(), path.read_bytes()
        assert now == wanted
        assert set(earlier["hold_outs_seen"]) <= set(now["hold_outs_seen"])
        assert content.startswith(codecs.BOM_UTF8) == bool(mark)
        assert not set("\r\n") & set(content.decode().replace(line_end, ""))
        assert [content.decode().count(comment) for comment in speller.comments] == [1] * len(speller.comments)
        file.save(changes)
        assert path.read_bytes() == content


@pytest.mark.parametrize("seed", range(60))
def test_any_spelling_reads_back_with_the_changes(path, seed):
    check_saving_twice(path, seed)


def test_overrides_that_stand_apart_stay_where_they_are(path):
    first = '[[overrides]]\nvariable = "a"\ncuts = [1]\n'
    second = '[[overrides]]\nvariable = "age"\ncuts = [1]\nreason = "Policy"\n'
    after = saved(path, f"{first}{START}{second}[split]\n[overrides.merge]\nmissing = 3\n", Changes({"age": AGE}))
    assert after == f"{first}{START}{second.replace('[1]', '[30.0, 45.5]')}[split]\n"


def test_a_link_and_the_permissions_are_kept(path):
    link = path.with_name("link.toml")
    link.symlink_to(path)
    path.chmod(0o640)
    SettingsFile(link).save(EVERYTHING)
    assert link.is_symlink()
    assert stat.S_IMODE(path.stat().st_mode) == 0o640
    assert "Not verified" in path.read_text()


def test_a_file_that_changed_meanwhile_loses_neither_side(path):
    file = SettingsFile(path)
    path.write_text(START + "# theirs\n")
    taken = path.with_name("model_edited.toml")
    taken.write_text("mine")
    with pytest.raises(ChangedMeanwhile, match="has changed since it was opened"):
        file.save(EVERYTHING)
    beside = file.save_copy(EVERYTHING)
    assert (path.read_text(), taken.read_text()) == (START + "# theirs\n", "mine")
    assert beside == path.with_name("model_edited_2.toml")
    assert sk.Project.load(beside).options() == EVERYTHING.applied_to(sk.Project.load(path).options())

    path.unlink()
    with pytest.raises(ChangedMeanwhile):
        file.save(EVERYTHING)
    assert file.save_copy(EVERYTHING).read_text() == beside.read_text()


def test_a_read_only_file_is_refused_and_can_be_copied(path):
    path.chmod(0o444)
    with pytest.raises(sk.ScorecardError, match="it is read-only"):
        SettingsFile(path).save(EVERYTHING)
    assert path.read_text() == START
    assert "Not verified" in SettingsFile(path).save_copy(EVERYTHING).read_text()


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        (Changes({"age": AGE | {"reason": " "}}), "No reason is given for the change to 'age'"),
        (Changes(force_in={"a": ""}, drop={"b": ""}), "No reason is given for the change to 'a'.* 'b'"),
        (Changes(hold_outs_seen=["development"]), "hold_outs_seen"),
        (Changes(drop={"a": "half a character: \ud800"}), "read back exactly"),
    ],
)
def test_what_cannot_be_saved_leaves_the_file_alone(path, changes, message):
    with pytest.raises(sk.ScorecardError, match=message):
        SettingsFile(path).save(changes)
    assert [each.read_text() for each in path.parent.iterdir()] == [START]


def test_a_variable_cannot_be_both_added_and_dropped():
    with pytest.raises(sk.ScorecardError, match="'age' is both added"):
        Changes(force_in={"age": "Yes"}, drop={"Age": "No"})


@pytest.mark.parametrize(("right", "wrong"), [("45.5", "45.6"), ("loans.csv", "other.csv"), ("[selection]", "[")])
def test_text_that_does_not_read_back_is_refused(path, monkeypatch, right, wrong):
    edited = settings_file._edited
    monkeypatch.setattr(settings_file, "_edited", lambda *arguments: edited(*arguments).replace(right, wrong))
    with pytest.raises(sk.ScorecardError, match="read back exactly"):
        SettingsFile(path).save(EVERYTHING)
    assert path.read_text() == START


def test_a_full_disk_loses_nothing(path, monkeypatch):
    def full(descriptor):
        raise OSError(28, "No space left on device")

    file = SettingsFile(path)
    with monkeypatch.context() as patched:
        patched.setattr("os.fsync", full)
        for write in (file.save, file.save_copy):
            with pytest.raises(sk.ScorecardError, match="No space left"):
                write(EVERYTHING)
    assert [each.read_text() for each in path.parent.iterdir()] == [START]
    file.save(EVERYTHING)
    assert "Not verified" in path.read_text()


def test_an_edit_that_the_workbook_would_overrule_is_refused(with_loans):
    sample = sk.Project.load(with_loans).samples.development
    binning = sk.fit_binning(sample, variables=["age", "utilisation"], solver="exact")
    sk.write_bins(binning.override(sample, "age", cuts=[50], reason="Excel"), sample, with_loans.with_name("bins.xlsx"))
    with_loans.write_text(START + '[binning]\nsolver = "exact"\nedits = "bins.xlsx"\n')
    file = SettingsFile(with_loans)
    assert file.workbook_variables() == ["age"]
    for write in (file.save, file.save_copy):
        for edit in (AGE, None):
            with pytest.raises(sk.ScorecardError, match="The bins of 'AGE' are set in 'bins.xlsx'"):
                write(Changes({"AGE": edit}))
    file.save(Changes({"utilisation": {"cuts": [0.5], "reason": "Half"}}))
    assert [each["reason"] for each in sk.Project.load(with_loans).options()["overrides"]] == ["Half", "Excel"]
