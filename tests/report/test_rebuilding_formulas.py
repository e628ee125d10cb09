"""The stored results of the formulas on Binning and Scorecard are those that a spreadsheet works out."""

from dataclasses import replace
from itertools import chain

import numpy as np
import openpyxl
import pytest
from helpers import as_frame, libreoffice, logistic_frame, read_tables

import scorecard_kit as sk
from scorecard_kit.report.formulas import rebuilt_woe_and_iv
from scorecard_kit.report.template import load_template


@pytest.fixture(scope="module")
def awkward():
    """Weighted, with a bin without bads, one without goods, an empty one, and thin ones with few bads and with many."""
    frame = logistic_frame(2500, {"x": 1, "y": 0.8, "z": 0.7})
    goods, bads = (frame.index[frame["bad"] == outcome] for outcome in (0, 1))
    frame.loc[goods[:40], "x"] = np.nan
    frame.loc[bads[:6], "y"] = np.nan
    frame.loc[[*goods[40:45], *bads[6:8]], "z"] = np.nan
    sample = sk.Sample(frame.assign(w=np.random.default_rng(0).uniform(1, 3, 2500)), "bad", weight="w")
    return sample, sk.fit_binning(sample, solver="exact").override(sample, "x", cuts=[-1, 0.3, 50])


def stored_and_recalculated(result, folder):
    (folder / "template.toml").write_text('sheets = ["binning", "scorecard"]')
    result.to_excel(folder / "pack.xlsx", template=folder / "template.toml")
    stored = read_tables(folder / "pack.xlsx", data_only=True)
    openpyxl.load_workbook(folder / "pack.xlsx").save(folder / "pack.xlsx")  # which drops the results
    assert as_frame(read_tables(folder / "pack.xlsx", data_only=True)["points"])["Agrees"].isna().all()
    recalculated = read_tables(libreoffice(folder / "pack.xlsx", "xlsx", folder), data_only=True)
    for name in ("points", "bins_1", "bins_2", "bins_3"):
        assert list(chain(*stored[name])) == pytest.approx(list(chain(*recalculated[name])), abs=1e-10)
    return stored


@pytest.mark.engine
@pytest.mark.parametrize(
    "options",
    [{}, {"fit": "bins", "unseen": "worst", "separate_base_points": True}, {"fit": "bins", "higher_is_safer": False}],
)
def test_stored_results_are_the_recalculated_ones(awkward, options, tmp_path):
    sample, binning = awkward
    stored = stored_and_recalculated(sk.develop(sample, binning=binning, **options), tmp_path)
    for name in ("points", "bins_1", "bins_2", "bins_3"):
        assert set(as_frame(stored[name])["Agrees"].dropna()) == {"Yes"}


@pytest.mark.engine
def test_points_that_the_model_does_not_give_are_stored_as_not_agreeing(awkward, tmp_path):
    sample, binning = awkward
    result = sk.develop(sample, binning=binning)
    name, first = next(iter(result.scorecard.characteristics.items()))
    changed = {name: replace(first, points=(first.points[0] + 3, *first.points[1:]))}
    card = replace(result.scorecard, characteristics={**result.scorecard.characteristics, **changed})
    agrees = as_frame(stored_and_recalculated(replace(result, scorecard=card), tmp_path)["points"])["Agrees"]
    assert agrees.tolist() == ["NO", *["Yes"] * (len(agrees) - 1)]


def test_a_woe_that_the_counts_do_not_give_is_stored_as_not_agreeing(awkward):
    variable = awkward[1]["y"]
    table = variable.table()
    stated = {"woe": np.append(table["woe"], np.nan), "iv": np.append(table["iv"], variable.iv)}
    stated["woe"][0] += 1e-6
    agrees = rebuilt_woe_and_iv(variable.counts[variable.shown], stated, load_template())["agrees"]
    assert [formula.result for formula in agrees] == ["NO", *["Yes"] * len(table)]
