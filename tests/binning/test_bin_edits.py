"""Edits as plain data: each stands alone, in Python and in a settings file."""

import json
import tomllib

import numpy as np
import pandas as pd
import pytest

import scorecard_kit as sk

edits = sk.bin_edits
LEVELS = ["Missing", "missing", "None", "01", "1", "Rent", "rent", "a;b", "x"]
NAMES = ["amount", "home", "ratio", "size"]
OPTIONS = {"solver": "exact", "variables": NAMES, "folds": 3, "min_log_odds_gap": 0.3}


@pytest.fixture(scope="module")
def loans():
    rng = np.random.default_rng(1)
    rows = 3000
    amount, level, income = rng.normal(50, 15, rows).round(1), rng.integers(0, 9, rows), rng.integers(0, 30, rows)
    risk = (amount - 50) / 20 + (level - 4) / 4 - (income - 15) / 15 - 1
    frame = pd.DataFrame({"amount": amount, "home": np.array(LEVELS, dtype=object)[level], "income": income})
    frame["debt"] = rng.integers(5, 9, rows)
    for column, values in {"amount": [np.nan, -9, -8], "home": [None, "ZZ"]}.items():
        for value in values:
            frame.loc[rng.random(rows) < 0.05, column] = value
    frame = frame.assign(bad=(rng.random(rows) < 1 / (1 + np.exp(-risk))).astype(int), w=rng.uniform(0.5, 2, rows))
    size = "CASE WHEN income < 5 THEN 'small' WHEN income < 20 THEN 'middle' ELSE 'large' END"
    return sk.Sample(
        frame,
        "bad",
        weight="w",
        special_codes={"amount": [-9, -8], "home": ["ZZ"]},
        case_sensitive=["home"],
        derive={"ratio": "debt / income", "size": size},
    )


@pytest.fixture(scope="module")
def developed(loans):
    return sk.develop(loans, **OPTIONS)


def as_toml(value):
    if isinstance(value, dict):
        return "{" + ", ".join(f"{json.dumps(key)} = {as_toml(item)}" for key, item in value.items()) + "}"
    return json.dumps(value)


def random_edit(rng, binning, name):
    bins = binning[name].bins

    def pick(items):
        return items[rng.integers(len(items))]

    special, first = pick(["missing", *bins.special_codes]), int(rng.integers(bins.regular))
    any_bin = pick([first, *bins.missing_and_special_bins])
    choices = [
        lambda: edits.move_special(binning, name, special, pick([None, any_bin])),
        lambda: edits.rebin(binning, name, **pick([{"max_bins": 3}, {"max_bins": 5}, {"min_bin_share": 0.1}])),
    ]
    own_bin = bins.missing_and_special_bins[["missing", *bins.special_codes].index(special)]
    if own_bin >= bins.regular:
        choices += [lambda: edits.set_points(binning, name, special, pick(["neutral", "worst", "own"]))] * 2
    if own_bin != any_bin and own_bin >= bins.regular:
        choices.append(lambda: edits.merge_bins(binning, name, own_bin, any_bin))
    if first:
        choices.append(lambda: edits.merge_bins(binning, name, first - 1, first))
    if bins.kind == "categorical":
        level = pick(pick(bins.groups))
        choices.append(lambda: edits.move_level(binning, name, level, pick([None, first])))
        choices.append(lambda: edits.split_bin(binning, name, [level]))
    else:
        choices.append(lambda: edits.split_bin(binning, name, rng.uniform(0, 80 if name == "amount" else 2)))
        if first:
            choices.append(lambda: edits.move_cut(binning, name, bins.cuts[first - 1], bins.cuts[first - 1] + 1e-4))
    return pick(choices)()


def state(variable):
    return variable.bins, variable.set_points, variable.constraints, variable.counts.rows.tolist()


@pytest.mark.parametrize("name", NAMES)
def test_any_sequence_of_edits_gives_the_bins_of_its_last_edit_alone(loans, developed, name):
    automatic = sk.fit_binning(loans, variables=[name], solver="exact")
    for seed in range(8):
        rng, binning = np.random.default_rng(seed), developed.binning
        for _ in range(8):
            edit = random_edit(rng, binning, name)
            binning = binning.override(loans, **edit)
            from_file = tomllib.loads(f"edit = {as_toml(edit)}")["edit"]
            assert from_file == edit
            assert state(automatic.override(loans, **from_file)[name]) == state(binning[name])
        assert sk.Binning.from_dict(json.loads(json.dumps(binning.to_dict())))[name] == binning[name]


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(2))
def test_a_fresh_develop_on_the_last_edits_gives_the_edited_card(loans, developed, seed):
    rng, result, last = np.random.default_rng(seed), developed, {}
    for _ in range(4):
        last = {name: random_edit(rng, result.binning, name) for name in NAMES}
        expected = {name: state(result.binning.override(loans, **edit)[name]) for name, edit in last.items()}
        result = result.edited(*last.values())
        assert {name: state(result.binning[name]) for name in NAMES} == expected
    from_file = [tomllib.loads(f"edit = {as_toml(edit)}")["edit"] for edit in last.values()]
    pd.testing.assert_frame_equal(
        sk.develop(loans, overrides=from_file, **OPTIONS).scorecard.points, result.scorecard.points
    )
    assert len(result.binning.overrides) == len(NAMES)


def test_points_and_merges_keep_the_bins_that_develop_joined(loans, developed):
    seen = developed.binning["amount"].bins.cuts
    assert len(seen) < len(sk.fit_binning(loans, variables=["amount"], solver="exact")["amount"].bins.cuts)
    neutral = developed.edited(edits.set_points(developed.binning, "amount", -9, "neutral"))
    merged = neutral.edited(edits.move_special(neutral.binning, "amount", "missing", 1))
    assert neutral.binning["amount"].bins.cuts == merged.binning["amount"].bins.cuts == seen
    assert neutral.binning["amount"].solver == "exact"
    assert merged.binning["amount"].bins.missing_bin == 1
    assert merged.binning["amount"].hand_points == ("", "neutral", "")


def test_each_function_does_what_it_says(loans, developed):
    start = developed.binning.override(loans, "amount", cuts=[30, 50, 70], merge={"missing": 60, -8: -9})

    def after(function, *arguments):
        bins = start.override(loans, **function(start, "amount", *arguments))["amount"].bins
        return bins.cuts, bins.missing_and_special_bins

    assert after(edits.merge_bins, 1, 0) == ((50, 70), (1, 3, 3))
    assert after(edits.merge_bins, 4, 0) == ((30, 50, 70), (2, 0, 0))
    assert after(edits.split_bin, 40) == ((30, 40, 50, 70), (3, 5, 5))
    assert after(edits.move_cut, 50, 65) == ((30, 65, 70), (2, 4, 4))
    assert after(edits.move_special, -8, None) == ((30, 50, 70), (2, 4, 5))
    grouped = start.override(loans, "home", groups=[["Missing", None], LEVELS[1:]])
    moved = grouped.override(loans, **edits.move_level(grouped, "home", "01", 0))["home"].bins
    assert (moved.groups[0], moved.missing_bin) == (("01", "Missing"), 0)


def test_limits_give_the_exact_solvers_bins_and_stay_automatic(loans, developed):
    result = developed.edited(edits.rebin(developed.binning, "amount", max_bins=3, reason="Simpler"))
    direct = sk.fit_binning(loans, variables=["amount"], solver="exact", max_bins=3)
    assert result.binning["amount"].bins == direct["amount"].bins
    ivs = [
        sk.selection.information_value(loans, binning, variables=["amount"]).table["statistic"].iloc[0]
        for binning in (result.binning, direct)
    ]
    assert ivs[0] == pytest.approx(ivs[1])
    assert result.binning.overrides[["reason", "limits"]].to_numpy().tolist() == [["Simpler", "max_bins=3"]]


@pytest.mark.parametrize("name", NAMES)
def test_fine_classes_add_up_to_their_bins(loans, developed, name):
    binning = developed.binning.override(loans, "amount", cuts=[33.33, 50], merge={-9: 40})
    by_bin = binning.fine_table(loans, name).groupby("bin")[["count", "bads"]].sum()
    table = binning[name].table(every_bin=True).query("count > 0")
    np.testing.assert_allclose(by_bin, table[["count", "bads"]])
    assert by_bin.index.tolist() == table.index.tolist()


@pytest.mark.parametrize(
    ("function", "arguments", "message"),
    [
        (edits.merge_bins, ("amount", 0, 2), "not neighbours"),
        (edits.merge_bins, ("amount", 0, 99), "no bin 99"),
        (edits.split_bin, ("amount", 30), "already"),
        (edits.split_bin, ("amount", float("nan")), "finite number"),
        (edits.move_cut, ("amount", 30, 50), "cannot move"),
        (edits.move_cut, ("home", 1, 2), "categorical"),
        (edits.move_level, ("home", "boat", 0), "no level"),
        (edits.set_points, ("amount", 40, "worst"), "no special code"),
        (edits.set_points, ("amount", -9, "best"), "neutral"),
        (edits.set_points, ("amount", "missing", "worst"), "is merged into"),
    ],
)
def test_mistakes_are_refused(loans, developed, function, arguments, message):
    binning = developed.binning.override(loans, "amount", cuts=[30, 50], merge={"missing": 40})
    with pytest.raises(sk.ScorecardError, match=message):
        function(binning, *arguments)


def test_limits_do_not_go_with_cuts():
    with pytest.raises(sk.ScorecardError, match="leave out cuts="):
        sk.Settings(overrides=[{"variable": "a", "cuts": [1], "limits": {"max_bins": 2}}])
