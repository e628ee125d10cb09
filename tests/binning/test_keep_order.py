from itertools import combinations, pairwise
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.stats import chi2_contingency

import scorecard_kit as sk
from scorecard_kit.binning.cross_fit import encode
from scorecard_kit.binning.encoding import Folds
from scorecard_kit.binning.exact_solver import solve_exactly
from scorecard_kit.binning.joining import join_close_bins
from scorecard_kit.binning.keep_order import breaks_declared_order, order_findings
from scorecard_kit.binning.possible_bins import PossibleBins
from scorecard_kit.binning.problem import Problem
from scorecard_kit.cli import main
from scorecard_kit.core.counts import Counts

SHAPES = {"ascending": ["u"], "descending": ["d"], "peak": ["u", "d", "ud"], "valley": ["u", "d", "du"]}
STEADY = [(400, 20), (400, 60), (400, 100), (400, 160)]
SWAPPED = [(400, 20), (400, 85), (400, 80), (400, 160)]


def book(*months):
    """Each month has the rows and bads of x = 0, 1, 2..."""
    parts = [
        pd.DataFrame({"x": x, "bad": np.arange(rows) < bads, "day": pd.Timestamp(2024, month, 15)})
        for month, classes in enumerate(months, start=1)
        for x, (rows, bads) in enumerate(classes)
    ]
    return pd.concat(parts, ignore_index=True).astype({"bad": int})


def fit(frame, solver="exact", **options):
    sample = sk.Sample(frame, "bad", date="day", weight="w" if "w" in frame else None)
    return sk.fit_binning(sample, solver=solver, **{"keep_order": True} | options)["x"]


def bin_of(variable, values=range(4)):
    return variable.bins.assign(pd.Series(list(values))).tolist()


def rate(classes):
    return classes[1].sum() / classes.sum() if classes.sum() else np.nan


def is_reversed(overall, period, first, second, beyond_chance):
    before, now = (rate(each[:, second]) - rate(each[:, first]) for each in (overall, period))
    if not before * now < 0:
        return False
    table = [period[:, first].sum(axis=1), period[:, second].sum(axis=1)]
    return not beyond_chance or chi2_contingency(table).pvalue / 2 < 0.05


def keeps_order(periods, edges):
    """The rule as the manual states it. `periods` is indexed [period, good or bad, class]."""
    overall = periods.sum(axis=0)
    for period in periods:
        for start, cut, end in zip(edges, edges[1:], edges[2:], strict=False):
            pair, sides = (slice(start, cut), slice(cut, end)), (slice(cut), slice(cut, None))
            if period.sum(axis=1).min() < 30 or min(period[:, side].sum() for side in sides) < 30:
                if is_reversed(overall, period, *pair, True) or is_reversed(overall, period, *sides, True):
                    return False
            elif is_reversed(overall, period, *pair, False) or not all(period[:, each].sum() for each in pair):
                return False
    return True


def brute_force_iv(periods, trend, max_bins):
    overall, size = periods.sum(axis=0), periods.shape[2]
    ivs = [0.0]
    for starts in (each for cuts in range(1, max_bins) for each in combinations(range(1, size), cuts)):
        goods, bads = np.add.reduceat(overall, [0, *starts], axis=1)
        steps = np.diff(bads / (goods + bads))
        ways = ["u" if step > 0 else "d" for step in steps]
        shape = ways[0] + "".join(way for before, way in pairwise(ways) if way != before)
        follows = steps.all() and (trend == "none" or shape in SHAPES[trend])
        if follows and min(goods.min(), bads.min()) >= 5 and keeps_order(periods, [0, *starts, size]):
            goods, bads = goods / goods.sum(), bads / bads.sum()
            ivs.append((goods - bads) @ np.log(goods / bads))
    return max(ivs)


@pytest.mark.parametrize("seed", range(60))
def test_the_bins_are_the_best_that_keep_their_order(seed):
    rng = np.random.default_rng(seed)
    trend = [*SHAPES, "none"][seed % 5]
    rows = rng.integers(0, [[200], [120], [25]], (3, 7)) * (rng.random((3, 7)) > 0.1)
    rows[0] += 40
    risk = np.sort(rng.uniform(0.1, 0.5, 7))
    risk = {"ascending": risk, "descending": risk[::-1]}.get(trend, rng.permutation(risk))
    bads = rng.binomial(rows, np.clip(risk + rng.normal(0, [[0.02], [0.04], [0.2]], (3, 7)), 0.02, 0.9))
    periods = np.stack([rows - bads, bads], axis=1)
    by_period = [Counts(np.tile(period, (3, 1)).astype(float)) for period in periods]
    classes = Counts.add(by_period)
    problem = Problem(
        classes, classes.total, sk.Constraints(max_bins=5, min_bin_share=0, keep_order=True), by_period=by_period
    )
    possible = PossibleBins([problem])
    edges = solve_exactly(possible, trend).edges
    assert keeps_order(periods, np.unique(edges).tolist())
    assert possible.iv(edges)[0] == pytest.approx(brute_force_iv(periods, trend, 5))


@pytest.mark.parametrize("solver", ["exact", pytest.param("optbinning", marks=pytest.mark.slow)])
def test_bins_that_change_places_in_one_month_are_joined(solver):
    frame = book(STEADY, SWAPPED, STEADY)
    assert bin_of(fit(frame, solver, keep_order=False)) == [0, 1, 2, 3]
    assert bin_of(fit(frame, solver)) == [0, 1, 1, 2]
    assert bin_of(fit(frame, solver, keep_order=False, constraints={"x": {"keep_order": True}})) == [0, 1, 1, 2]


def test_groups_keep_their_order():
    frame = book(STEADY, SWAPPED, STEADY)
    assert bin_of(fit(frame.assign(x=frame["x"].map(dict(enumerate("dbca"))))), "dbca") == [0, 1, 1, 2]


def test_a_thin_month_counts_only_beyond_chance():
    assert bin_of(fit(book(STEADY, STEADY, [(10, 2), (10, 1), (10, 1), (10, 0)]))) == [0, 1, 2, 3]
    with pytest.raises(sk.ScorecardError, match="meets keep_order=True"):
        fit(book(STEADY, STEADY, [(10, 8), (10, 6), (10, 2), (10, 0)]))


def test_a_value_that_begins_later_keeps_its_bin():
    assert bin_of(fit(book(STEADY[:3], STEADY, STEADY))) == [0, 1, 2, 3]


def test_an_empty_bin_does_not_hide_a_reversal_around_it():
    steady = [(400, 20), (400, 60), (400, 120)]
    with pytest.raises(sk.ScorecardError, match="meets keep_order=True"):
        fit(book(steady, steady, [(400, 70), (0, 0), (400, 60)]))


def test_rows_without_a_date_are_counted_and_are_no_period():
    frame = book(STEADY, STEADY, SWAPPED)
    variable = fit(frame.assign(day=frame["day"].where(frame["day"].dt.month < 3)))
    assert (variable.bins.regular, variable.counts.rows.sum()) == (4, len(frame))


def test_weights_set_the_order_and_their_scale_does_not():
    frame = book(STEADY, STEADY, STEADY, [(10, 2), (10, 1), (10, 1), (10, 0)])
    weight = np.where((frame["day"].dt.month == 2) & (frame["x"] == 1) & (frame["bad"] == 1), 2.0, 1.0)
    for scale in (1e-4, 1, 1e5):
        assert bin_of(fit(frame.assign(w=weight * scale))) == [0, 1, 1, 2]


@pytest.mark.parametrize("step", [1, -1])
def test_a_variable_that_cannot_keep_its_order_names_the_constraint(step):
    frame = book(STEADY[::step], STEADY[::step], STEADY[::-step])
    with pytest.raises(
        sk.ScorecardError, match="Cannot bin 'x'. No split into two or more bins meets keep_order=True."
    ):
        fit(frame, keep_order=False, constraints={"x": {"keep_order": True}})
    with pytest.raises(sk.ScorecardError, match="min_bins=2 bins meets keep_order=True"):
        fit(frame, min_bins=2)


def test_it_needs_dates_in_several_periods():
    with pytest.raises(sk.ScorecardError, match="keep_order=True needs periods.*date="):
        sk.fit_binning(sk.Sample(book(STEADY)[["x", "bad"]], "bad"), keep_order=True)
    with pytest.raises(sk.ScorecardError, match="two periods or more.*'day'"):
        fit(book(STEADY))


def test_a_streamed_sample_gives_the_same_bins(tmp_path):
    book(STEADY, SWAPPED, STEADY).to_parquet(tmp_path / "loans.parquet", row_group_size=500)
    sample = sk.Sample.from_parquet(tmp_path / "loans.parquet", "bad", date="day")
    assert bin_of(sk.fit_binning(sample, solver="exact", keep_order=True)["x"]) == [0, 1, 1, 2]


def test_each_fold_keeps_the_order_of_its_own_training_rows():
    frame = book(STEADY, [(400, 20), (400, 81), (400, 80), (400, 160)], STEADY)
    sample = sk.Sample(frame, "bad", date="day")
    encoding = encode(sample, sk.fit_binning(sample, solver="exact", keep_order=True)["x"], Folds())
    fold_of_row = encoding.partition.part_of(sample.in_memory())
    classes = encoding.classes.assign(pd.Series(range(4)))
    bin_counts = set()
    for fold, woe in enumerate(encoding.woe.reshape(encoding.folds, -1)):
        alone = fit(frame[fold_of_row != fold])
        np.testing.assert_allclose(woe[classes], alone.woe[bin_of(alone)])
        bin_counts.add(alone.bins.regular)
    assert bin_counts == {3, 4}


def test_a_join_that_would_break_the_order_is_passed_over():
    usual = [(400, 40), (400, 80), (400, 160), (400, 20)]
    sample = sk.Sample(book(usual, usual, [(400, 40), (400, 80), (400, 120), (4000, 200)]), "bad", date="day")
    variable = sk.fit_binning(sample, solver="exact", keep_order=True, trend="peak", min_standard_errors=0)["x"]
    assert variable.bins.regular == 4
    log_odds = np.array([0, 1, 2, 2.01])
    assert breaks_declared_order(sample, join_close_bins(variable, log_odds, 0.07, 1))
    assert (
        join_close_bins(variable, log_odds, 0.07, 1, lambda joined: breaks_declared_order(sample, joined)) == variable
    )


def test_the_joins_of_develop_keep_the_order():
    usual = [(400, 40), (400, 80), (400, 160), (400, 130)]
    frame = book(usual, usual, [(400, 40), (400, 170), (400, 180), (4000, 1100)])
    sample = sk.Sample(frame, "bad", date="day")
    options = {"solver": "exact", "trend": "peak", "shrink": False, "min_bins": 3}
    fitted = sk.fit_binning(sample, solver="exact", trend="peak", keep_order=True)
    joined = sk.develop(sample, keep_order=True, min_log_odds_gap=0.61, **options).binning["x"]
    unchecked = join_close_bins(fitted["x"], fitted["x"].woe, 0.61, 3)
    assert breaks_declared_order(sample, unchecked)
    assert not breaks_declared_order(sample, joined)


@pytest.mark.slow
def test_a_review_takes_bins_that_keep_their_order():
    frame = book(STEADY, SWAPPED, STEADY)
    sample = sk.Sample(frame.assign(noise=np.random.default_rng(0).normal(size=len(frame))), "bad", date="day")
    binning = sk.fit_binning(sample, solver="exact", keep_order=True)
    findings = sk.review_shortlist(sample, ["x"], binning=binning).findings
    assert findings.query("check == 'keep_order'")[["variable", "status"]].to_numpy().tolist() == [["x", "pass"]]


def test_thin_periods_are_no_pass():
    thin = [(60, 3), (60, 20)]
    frame = book(thin, thin)
    (finding,) = order_findings(sk.Sample(frame, "bad", date="day"), fit(frame))
    assert finding.status == "inconclusive"


def test_bins_set_by_hand_that_break_the_order_are_a_finding():
    sample = sk.Sample(book(STEADY, SWAPPED, STEADY), "bad", date="day")
    override = {"variable": "x", "cuts": [1, 2, 3], "reason": "Policy"}
    findings = sk.develop(sample, solver="exact", keep_order=True, overrides=[override]).findings
    (finding,) = findings[findings["check"] == "keep_order"].itertuples()
    assert (finding.variable, finding.status) == ("x", "warn")
    assert "in 1 of 3. The first is 2024-02" in finding.message


def test_hold_outs_play_no_part():
    sample = sk.Sample(book(STEADY, STEADY, SWAPPED), "bad", date="day")
    development, later = sample.split_by_date("2024-03-01")
    result = sk.develop(development, out_of_time=later, solver="exact", keep_order=True)
    assert bin_of(result.binning["x"]) == [0, 1, 2, 3]
    assert result.findings.query("check == 'keep_order'")["status"].tolist() == ["pass"]


def test_it_is_saved_and_earlier_binnings_have_it_off(tmp_path):
    sample = sk.Sample(book(STEADY, SWAPPED), "bad", date="day")
    sk.fit_binning(sample, solver="exact", keep_order=True).save(tmp_path / "bins.json")
    assert sk.Binning.load(tmp_path / "bins.json")["x"].constraints.keep_order
    earlier = sk.Binning.load(Path(__file__).parents[1] / "stored" / "binning_v3.json")
    assert {variable.constraints.keep_order for variable in earlier.binned.values()} == {False}


@pytest.mark.slow
@pytest.mark.parametrize(
    ("settings", "flags"),
    [
        ("[binning]\nkeep_order = true", []),
        ("[binning.constraints]\nx = { keep_order = true }", []),
        ("", ["--keep-order"]),
    ],
)
def test_from_a_settings_file_or_a_flag_to_a_replay(settings, flags, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    book(STEADY, SWAPPED, STEADY).to_csv("loans.csv", index=False)
    roles = '[data]\nfile = "loans.csv"\n[sample]\ntarget = "bad"\ndate = "day"\n[split]\ntest = 0\n'
    Path("model.toml").write_text(f"version = 1\n{roles}{settings}\n")
    assert main(["develop", "model.toml", "--solver", "exact", *flags]) == 0
    (pack,) = tmp_path.rglob("*.xlsx")
    replay = sk.replay(pack, "loans.csv")
    assert replay.same
    assert bin_of(replay.result.binning["x"]) == [0, 1, 1, 2]
    assert pd.read_excel(pack, "Reproduction").astype(str).map(lambda cell: "keep_order" in str(cell)).any(axis=None)
