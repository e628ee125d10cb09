"""`mypy --strict` passes a user's correct script, and reports a misspelt function, option or choice."""

import pytest
from helpers import ROOT
from mypy import api

START = "import scorecard_kit as sk\n\ndev, test = sk.simulated_sample(1000).split()\n"
CORRECT = """
result = sk.develop(dev, test, max_bins=6, fit="bins", force_in=["age"], expected={"age": "descending"})
sk.develop(dev, chain=["ks", ("lasso", {"penalty": 0.01})], constraints={"age": {"trend": "peak"}})
sk.develop(dev, overrides=[{"variable": "age", "cuts": [30, 40]}], grades={"A": 0.05, "B": 1})
selected: list[str] = sk.selection.lasso(dev, result.binning).selected
failed: bool = sk.validate(sk.ScoreColumn("old_score"), dev, test).failed
sk.Settings(pdo=40), sk.Constraints(max_bins=4)
"""
# By script: its last line, and what mypy is to say of it.
MISTAKES = {
    "function": ("sk.devlop(dev)", 'no attribute "devlop"'),
    "option": ("sk.develop(dev, max_binz=5)", 'keyword argument "max_binz"'),
    "choice": ('sk.develop(dev, fit="bin")', 'Argument "fit"'),
    "number": ('sk.develop(dev, max_bins="6")', 'Argument "max_bins"'),
}

pytestmark = pytest.mark.xdist_group("mypy")


@pytest.fixture(scope="module")
def errors(tmp_path_factory):
    """By script, from one run."""
    folder = tmp_path_factory.mktemp("scripts")
    scripts = {"correct": CORRECT} | {name: line for name, (line, _) in MISTAKES.items()}
    for name, text in scripts.items():
        (folder / f"{name}.py").write_text(f"{START}{text}\n")
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder)
        patch.setenv("MYPYPATH", str(ROOT))
        report, failure, status = api.run(["--strict", "--follow-imports=silent", *(f"{name}.py" for name in scripts)])
    assert status in (0, 1), report + failure
    lines = [line for line in report.splitlines() if ": error:" in line]
    return {name: [line for line in lines if line.startswith(f"{name}.py:")] for name in scripts}


@pytest.mark.slow
def test_a_correct_script_passes(errors):
    assert errors["correct"] == []


@pytest.mark.slow
@pytest.mark.parametrize("mistake", MISTAKES)
def test_a_mistake_is_reported(errors, mistake):
    (error,) = errors[mistake]
    assert MISTAKES[mistake][1] in error
