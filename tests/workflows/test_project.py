"""The settings file, and bins edited in Excel."""

import datetime
from pathlib import Path

import openpyxl
import pytest
from helpers import libreoffice

import scorecard_kit as sk
from scorecard_kit.cli import main

COLUMNS = ["customer_id", "opened", "age", "income", "housing", "utilisation", "status"]
START = 'data.file = "loans.csv"\nsample = { target = "status", bad = "Bad", good = "Good" }\n'


@pytest.fixture(scope="module")
def frame():
    return sk.simulate_portfolio(5000, seed=4)[COLUMNS]


@pytest.fixture(autouse=True)
def folder(frame, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    frame.to_csv("loans.csv", index=False, sep=";", decimal=",")


@pytest.fixture
def written(frame):
    sample = sk.Sample(
        frame, "status", bad="Bad", good="Good", id="customer_id", date="opened", special_codes={"utilisation": [-9]}
    )
    binning = sk.fit_binning(sample, solver="exact")
    sk.write_bins(binning, sample, "bins.xlsx")
    return sample, binning


def edit(sheet, key, value, reason="Because"):
    """Type into the row that starts with `key`, and give the cell."""
    book = openpyxl.load_workbook("bins.xlsx")
    row = next(row for row in book[sheet].iter_rows() if [cell.value for cell in row[: len(key)]] == key)
    now, why = row[4:6] if sheet == "Cuts" else row[5:7]
    now.value, why.value = value, reason
    book.save("bins.xlsx")
    return now.coordinate if reason else why.coordinate


def test_from_init_through_an_edited_bin_to_a_pack(capsys):
    assert main(["init", "loans.csv", "--target", "STATUS"]) == 0
    assert main(["develop", "model.toml"]) == 2
    assert "bad= and good=" in capsys.readouterr().err
    text = Path("model.toml").read_text()
    for suggestion in (
        'id = "customer_id"',
        'date = "opened"',
        '"utilisation" = [-9]',
        "out_of_time = 2024",
        "max_bins = 10",
    ):
        assert f"# {suggestion}" in text
        text = text.replace(f"# {suggestion}", suggestion)
    text = text.replace('# force_in = ["age"]', 'force_in = ["age"]')
    Path("model.toml").write_text(text.replace('# bad = ""', 'bad = "Bad"').replace('# good = ""', 'good = "Good"'))
    assert main(["init", "loans.csv", "--target", "status"]) == 2  # it would replace that work
    assert main(["bins", "model.toml"]) == 0
    edit("Cuts", ["age"], "25; 40", "Policy")
    Path("model.toml").write_text(Path("model.toml").read_text().replace("# edits =", "edits ="))
    assert main(["develop", "model.toml"]) == 0
    assert sk.Scorecard.load("model.json").characteristics["age"].bins.cuts == (25, 40)
    assert main(["replay", "model.xlsx", "loans.csv"]) == 0


def test_a_settings_file_equals_the_calls(frame, monkeypatch):
    lines = [
        "split = { test = 0.2, seed = 5 }",
        'binning = { max_bins = 4, solver = "exact", constraints.age.trend = "descending" }',
        'selection.chain = ["ks", { method = "forward", p_enter = 0.01 }]\nscorecard.pdo = 30\npack.date = 2024-01-31',
        '[[overrides]]\nvariable = "income"\ncuts = [30000]\nmerge = { missing = 0 }\nreason = "Policy"',
    ]
    Path("model.toml").write_text(START + "\n".join(lines))
    path = Path("model.toml").resolve()
    monkeypatch.chdir(path.parent.parent)
    dev, _ = sk.Sample(frame, "status", bad="Bad", good="Good").split(0.2, 5)
    binning = sk.fit_binning(
        dev, variables=COLUMNS[2:-1], max_bins=4, solver="exact", constraints={"age": {"trend": "descending"}}
    )
    binning = binning.override(dev, "income", cuts=[30000], merge={"missing": 0}, reason="Policy")
    expected = sk.develop(dev, binning=binning, chain=["ks", ("forward", {"p_enter": 0.01})], pdo=30)
    assert sk.Project.load(path).run().scorecard == expected.scorecard
    assert sk.replay(path.with_suffix(".xlsx"), path.with_name("loans.csv")).same


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("binning.max_bin = 4", "'binning.max_bin'.*Did you mean 'max_bins'"),
        ("selection.pdo = 4", r"'selection.pdo'.*under \[scorecard\]"),
        ('scorecard.pdo = "20"', "scorecard.pdo = '20'. Give a number"),
        ("binning.constraints.age.max_bins = 2.5", "binning.constraints.age.max_bins = 2.5. Give a whole number"),
        ('overrides = [{ variable = "age", cuts = [1, "2"] }]', r"overrides\[1\].cuts\[2\] = '2'"),
        ("version = 2", "Upgrade"),
        ("selection.folds = true", "selection.folds = True. Give a whole number"),
        ('selection.force_in = "age"', "selection.force_in = 'age'. Give a list in brackets"),
        ("selection.chain = [1]", r"chain\[1\] = 1. Give text in quotes or a table\."),
        ('scorecard.fit = "bin"', "scorecard.fit = 'bin'. Give 'woe' or 'bins'"),
        ("scorecard.pdo = 0", "pdo=0 is not valid"),
        ("binning.constraints.age.max_bin = 2", "'binning.constraints.age.max_bin'.*Did you mean 'max_bins'"),
        ("overrides = [{ cuts = [1] }]", r"lacks overrides\[1\].variable"),
        ("validation.policy = 1", "validation.policy = 1. Give text in quotes or a table"),
        ('validation.grades = { A = "low" }', "validation.grades.A = 'low'. Give a number"),
        ("split = 0.3", "split = 0.3. Give a table"),
        ("max_bins = 4", r"'max_bins'.*under \[binning\]"),
        ("[selektion]", "Did you mean 'selection'"),
        ('pack.out = "loans.xlsx"\nscorecard.out = "loans.csv"', "would replace an input"),
    ],
)
def test_a_faulty_key_is_named(text, message):
    Path("model.toml").write_text(START + text)
    with pytest.raises(sk.ScorecardError, match=message):
        sk.Project.load("model.toml").run()


@pytest.mark.engine
def test_edits_come_back_as_overrides_and_survive_another_round(written, tmp_path):
    sample, binning = written
    assert sk.read_bins("bins.xlsx", sample, binning) == binning
    edit("Cuts", ["income"], "25000,5; 40000", "Policy")
    edit("Cuts", ["age"], 30)
    for level, group in (("Owner", "A"), ("Mortgage", "a"), ("Tenant", 7), ("With family", "7")):
        edit("Groups", ["housing", level], group, "Simpler")
    edit("Missing and special", ["income", "Missing"], 30000, "Thin")
    edit("Missing and special", ["utilisation", "-9"], "missing")
    edited = sk.read_bins(libreoffice(tmp_path / "bins.xlsx", "xlsx", tmp_path), sample, binning)
    assert edited["income"].bins.labels == ["(-inf, 25000.5)", "[25000.5, 40000) or Missing", "[40000, inf)"]
    assert sorted(map(sorted, edited["housing"].bins.groups)) == [["Mortgage", "Owner"], ["Tenant", "With family"]]
    assert edited.overrides.set_index("variable")["reason"].to_dict() == {
        "income": "Policy Thin",
        "age": "Because",
        "housing": "Simpler",
        "utilisation": "Because",
    }
    sk.write_bins(edited, sample, "again.xlsx")
    again = sk.read_bins("again.xlsx", sample, binning)
    assert all(again[name].bins == edited[name].bins for name in binning.variables)


@pytest.mark.parametrize(
    ("sheet", "key", "value", "reason", "message"),
    [
        ("Cuts", ["age"], "40; 30", "x", "rising order"),
        ("Cuts", ["age"], "30; forty", "x", "'forty' is not clearly one number"),
        ("Cuts", ["age"], "30,40", "x", "not clearly one number"),
        ("Cuts", ["age"], datetime.date(2024, 1, 2), "x", "Format the cell as text"),
        ("Cuts", ["age"], "30", None, "without a reason"),
        ("Groups", ["housing", "Owner"], None, "x", "has no group"),
        ("Missing and special", ["housing", "Missing"], "Boat", "x", "No bin of 'housing' holds 'Boat'"),
    ],
)
def test_a_mistake_names_its_sheet_and_cell(written, sheet, key, value, reason, message):
    cell = edit(sheet, key, value, reason)
    with pytest.raises(sk.ScorecardError, match=f"sheet '{sheet}', cell {cell}: .*{message}"):
        sk.read_bins("bins.xlsx", *written)


@pytest.mark.slow
@pytest.mark.parametrize("reason_alone", [False, True])
def test_edits_that_are_not_switched_on_are_pointed_out(capsys, reason_alone):
    Path("model.toml").write_text(START + '[binning]\n# edits = "bins.xlsx"\n')
    assert main(["bins", "model.toml"]) == main(["develop", "model.toml"]) == 0
    assert capsys.readouterr().err == ""
    cuts = sk.Project.load("model.toml").develop().binning["utilisation"].bins.cuts
    edit("Cuts", ["utilisation"], "; ".join(f"{cut:g}" for cut in cuts) if reason_alone else "30; 60")
    assert main(["develop", "model.toml"]) == 0
    assert "'bins.xlsx' has edits that are not used" in capsys.readouterr().err


def test_an_edit_changes_one_variable_and_keeps_the_settings():
    Path("model.toml").write_text(START + '[binning]\nmax_bins = 4\nsolver = "exact"\n')
    before = sk.Project.load("model.toml").develop()
    assert main(["bins", "model.toml"]) == 0
    edit("Missing and special", ["income", "Missing"], "20000")
    edit("Cuts", ["utilisation"], "30; 30.5; 60")
    Path("model.toml").write_text(Path("model.toml").read_text() + 'edits = "bins.xlsx"\n')
    after = sk.Project.load("model.toml").run()
    assert (after.settings["max_bins"], after.settings["solver"]) == (4, "exact")
    assert after.binning["utilisation"].bins.cuts == (30, 30.5, 60)
    assert after.binning["housing"] == before.binning["housing"]
    assert sk.replay("model.xlsx", "loans.csv").same


def test_a_reason_alone_keeps_bins_from_being_joined(written):
    cuts = written[1]["utilisation"].bins.cuts
    edit("Cuts", ["utilisation"], "; ".join(f"{cut:g}" for cut in cuts), "Agreed")
    Path("model.toml").write_text(START + 'binning.edits = "bins.xlsx"\nscorecard.min_log_odds_gap = 0.5\n')
    assert sk.Project.load("model.toml").develop().binning["utilisation"].bins.cuts == cuts
