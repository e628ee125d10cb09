"""Seeded random samples, with awkward values, on which the parts must agree."""

import numpy as np
import pandas as pd
import pytest
from helpers import card_of

import scorecard_kit as sk


def random_sample(seed):
    rng = np.random.default_rng(seed)
    rows = int(rng.integers(400, 2500))
    hidden = rng.normal(size=(rows, 3))
    amount = [np.exp(3 * hidden[:, 0]), hidden[:, 0].round(1), np.maximum(hidden[:, 0], 0) * 1e-3, hidden[:, 0] * 1e9][
        seed % 4
    ]
    frame = pd.DataFrame(
        {
            "amount": np.select([rng.random(rows) < p for p in (0.1, 0.05, 0.005)], [np.nan, -99, np.inf], amount),
            "count": np.digitize(hidden[:, 1], np.linspace(-2, 2, rng.integers(2, 30))),
            "level": pd.Series(np.digitize(hidden[:, 2], np.linspace(-3, 3, rng.integers(3, 40))))
            .map("L{}".format)
            .where(rng.random(rows) > 0.1),
            "bad": (rng.random(rows) < 1 / (1 + np.exp(1.5 - hidden.sum(axis=1)))).astype(int),
            "w": rng.uniform(0.2, 5, rows),
        }
    )
    weighting = {"weight": "w"} if seed % 2 else {"ignore": ["w"]}
    return sk.Sample(frame, "bad", special_codes={"amount": [-99, 12345]}, **weighting)


@pytest.fixture(params=range(12), scope="module")
def fitted(request):
    sample = random_sample(request.param)
    return sample, sk.fit_binning(sample, solver="exact" if request.param % 3 else "optbinning")


def test_the_printed_intervals_partition_every_value(fitted):
    _, binning = fitted
    bins = binning["amount"].bins
    cuts = np.array(bins.cuts)
    values = np.concatenate([cuts, np.nextafter(cuts, -np.inf), np.nextafter(cuts, np.inf), [-1e300, 1e300, 0]])
    limits = [tuple(map(float, label[1:-1].split(", "))) for label in bins.labels[: bins.regular]]
    for value, index in zip(values, bins.assign(pd.Series(values)), strict=True):
        assert [place for place, (low, high) in enumerate(limits) if low <= value < high] == [index]


def test_every_level_is_in_one_group(fitted):
    sample, binning = fitted
    assert sorted(level for group in binning["level"].bins.groups for level in group) == sorted(
        sample.frame["level"].dropna().unique()
    )


def test_counts_add_up_and_woe_is_the_textbook_one(fitted):
    sample, binning = fitted
    frame = sample.frame
    weight = frame["w"] if sample.roles.weight else pd.Series(1.0, frame.index)
    woe = binning.transform(frame)
    for name in binning.variables:
        table = binning.table(name)
        assert table["count"].sum() == pytest.approx(weight.sum())
        by_woe = table.groupby("woe")["bads"].sum()
        assert (weight * frame["bad"]).groupby(woe[name]).sum().to_dict() == pytest.approx(by_woe.to_dict())
        textbook = np.log(
            (table["goods"] / table["goods"].sum() / (table["bads"] / table["bads"].sum()))[~table["smoothed"]]
        )
        assert table["woe"][~table["smoothed"]].tolist() == pytest.approx(textbook.tolist())


@pytest.mark.parametrize("decimals", [0, 2])
def test_the_score_is_the_sum_of_the_printed_points(fitted, decimals):
    sample, binning = fitted
    card = card_of(sample, binning, decimals=decimals)
    frame, woe = sample.frame, binning.transform(sample.frame)
    printed = sum(
        woe[name].map(dict(zip(rows["woe"], rows["points"], strict=True)))
        for name, rows in card.points.groupby("variable")
    )
    scored = card.score(frame)
    assert scored["score"].tolist() == pytest.approx(printed.tolist(), abs=1e-9)
    assert scored["pd"].tolist() == pytest.approx((1 / (1 + 50 * 2 ** ((printed - 600) / 20))).tolist())
    for _, rows in card.points.groupby("variable"):
        assert rows.sort_values("woe")["points"].is_monotonic_increasing


def test_saved_files_load_back_exactly(fitted, tmp_path):
    sample, binning = fitted
    card = card_of(sample, binning)
    binning = binning.override(sample, "amount", cuts=[0.1, 1 / 3], merge={"missing": 0}, reason="Ünïcode 理由")
    for stored in (binning, card):
        stored.save(tmp_path / "stored.json")
        assert type(stored).load(tmp_path / "stored.json") == stored


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("factor", [0.01, 1000])
def test_the_scale_of_the_weights_changes_nothing(seed, factor):
    base = random_sample(seed)
    weights = base.frame["w"] if base.roles.weight else 1.0
    scaled = sk.Sample(base.frame.assign(w=weights * factor), "bad", weight="w", special_codes=base.special_codes)
    first, second = sk.develop(base), sk.develop(scaled)
    for name in first.binning.variables:
        assert first.binning[name].bins == second.binning[name].bins
        np.testing.assert_allclose(first.binning[name].woe, second.binning[name].woe, atol=1e-10)
    for method, result in first.selections.items():
        pd.testing.assert_frame_equal(result.table, second.selections[method].table, rtol=1e-6)
    pd.testing.assert_frame_equal(first.model.coefficients, second.model.coefficients, rtol=1e-6)
    measures = first.validation.performance.columns.drop(["count", "bads"])
    pd.testing.assert_frame_equal(
        first.validation.performance[measures], second.validation.performance[measures], rtol=1e-6
    )
