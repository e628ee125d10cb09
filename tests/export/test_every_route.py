"""Every route from a value to a score is executed, and gives Python's score, PD and reasons."""

from unicodedata import normalize

import numpy as np
import pandas as pd
import pytest
from helpers import card_of, read_shared, sample_of
from random_cards import CUTS_FOR_A_SHEET, LONG_CUTS, assert_agrees, python_results, random_card, random_table
from routes import DIALECTS, KNOW_TYPES, as_params, run_route

import scorecard_kit as sk
from scorecard_kit.core.applicants import edge_applicants, expected_scores

EXPORTS = [*DIALECTS, "score_spark", "jpmml", "pypmml", "sas"]
PORTFOLIOS = {
    "hmeq": {"target": "BAD"},
    "heloc": {"target": "RiskPerformance", "bad": "Bad", "special_codes": [-7, -8, -9]},
    "german": {"target": "creditability", "bad": "bad"},
}


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize("route", as_params([*EXPORTS, "csv", "parquet", "calculator"]))
def test_random_cards_on_random_tables(route, seed, request):
    cuts = CUTS_FOR_A_SHEET if route == "calculator" else LONG_CUTS
    card, table = random_card(seed, cuts)[0], random_table(seed, cuts)
    options = {"cutoff": float(np.median(card.development_scores))} if seed % 2 and route != "calculator" else {}
    if route in ("csv", "parquet") and card.unseen_policy == "error":  # a file is scored whole or not at all
        with pytest.raises(sk.ScorecardError, match="development never saw"):
            run_route(route, request, card, table)
    else:
        assert_agrees(route, request, card, table, reasons=3, **options)


@pytest.mark.parametrize("route", as_params(DIALECTS))
def test_columns_that_are_kept_and_types_that_are_not_trusted(route, request):
    card, table = random_card(0)[0], random_table(0)
    assert_agrees(route, request, card, table, reasons=2, keep=["n"], trust_types=False)


@pytest.fixture(scope="module", params=PORTFOLIOS)
def portfolio(request):
    frame = read_shared(f"data/{request.param}.csv")
    return sk.develop(sk.Sample(frame, **PORTFOLIOS[request.param]), solver="exact").scorecard, frame


@pytest.mark.slow
@pytest.mark.parametrize("route", as_params([*DIALECTS, "jpmml", "sas"]))
def test_public_portfolios_and_their_test_applicants(route, request, portfolio):
    card, frame = portfolio
    assert_agrees(route, request, card, frame)
    assert_agrees(route, request, card, edge_applicants(card), reasons=4)


@pytest.mark.parametrize("route", as_params(EXPORTS))
def test_case_is_ignored_in_every_script(route, request):
    levels = ["rent", "São Paulo", "Ärztin", "Großkunde", "business", "İzmir", "οδός", "a*[b]?é", "izmit"]
    levels += ["съешь же ещё этих мягких французских булок да выпей чаю"]
    sample = sample_of(*((level, 200, 10 + 12 * place) for place, level in enumerate(levels)))
    card = card_of(sample, sk.fit_binning(sample).override(sample, "x", groups=[[level] for level in levels]))
    spellings = (str, str.upper, str.lower, str.title, str.swapcase, lambda text: normalize("NFD", text.upper()))
    known = pd.DataFrame({"x": [spell(level) for level in levels for spell in spellings]})
    assert card.score(known)["score"].tolist() == card.points["points"][: len(levels)].repeat(len(spellings)).tolist()
    others = pd.DataFrame({"x": ["Sao Paulo", "IZMIR", "İzmit", "ABBÉ"]})
    assert_agrees(route, request, card, pd.concat([known, others], ignore_index=True))


@pytest.fixture(scope="module")
def small_card():
    bins = {
        "x": ["<= 0.7", "(0.7, 10)", ">= 10", "Missing"],
        "town": ["São Paulo", "01", "Missing", "Else"],
        "code": ["10", "20", "Else"],
    }
    rows = [
        [name, label, 10**power * place] for power, name in enumerate(bins) for place, label in enumerate(bins[name], 1)
    ]
    table = pd.DataFrame(rows, columns=["variable", "bin", "points"])
    return sk.read_points_table(table.replace({"10": "10; A"}), base_score=200, base_odds=1, pdo=100)


def applicants(**columns):
    return pd.DataFrame({"x": 5.0, "town": "São Paulo", "code": "20"} | columns)


@pytest.mark.parametrize("route", as_params([*EXPORTS, "csv", "xlsx", "parquet"]))
def test_values_as_tables_hold_them(route, request, small_card):
    towns = [" São\xa0 Paulo\t", "Sa\u0303o Paulo", "", "01"]
    table = applicants(x=[0.7, 0.7000001, 10, np.nan], town=towns, code=["10.0", "10", "020", "1D"])
    assert_agrees(route, request, small_card, table)
    assert_agrees(route, request, small_card, applicants(code=[10.0, 20.0, 30.0]))


@pytest.mark.parametrize("route", as_params(["duckdb", "postgres", "mysql", "spark", "score_spark", "parquet"]))
def test_a_single_precision_value_on_a_cut(route, request, small_card):
    assert_agrees(route, request, small_card, applicants(x=np.float32([0.7, 0.71, 0.69])))


@pytest.mark.parametrize("route", as_params([*EXPORTS, "parquet"]))
def test_a_level_that_lost_its_leading_zero_matches_or_is_refused(route, request, small_card):
    table = applicants(town=[1, 1])
    if route in KNOW_TYPES:
        assert_agrees(route, request, small_card, table)
    else:
        assert run_route(route, request, small_card, table)["score"].isna().all()


@pytest.mark.parametrize("route", as_params([*DIALECTS, "score_spark", "jpmml"]))
def test_formatted_and_stray_text_is_refused_and_never_scored(route, request, small_card):
    table = applicants(x=["9", " 10", "NA", "", "13.5%", "$1,200", "(300)", "about 5"])
    assert python_results(small_card, table, 0)["score"].isna().tolist() == [False] * 4 + [True] * 4
    assert_agrees(route, request, small_card, table, **({"trust_types": False} if route in DIALECTS else {}))


@pytest.mark.parametrize("route", ["sqlite", "mysql", *as_params(["spark"])])
def test_an_engine_that_casts_in_silence_refuses_text_in_a_trusted_column(route, request, small_card):
    assert_agrees(route, request, small_card, applicants(x=["9", "0.7", "13.5%", "about 5"]))


def test_python_takes_formatted_numbers_once_they_are_read(small_card):
    table = applicants(x=["13.5%", "$1,200", "(300)", "n/a"])
    with pytest.raises(sk.ScorecardError, match="'x' has '13.5%' in row 1.*read_numbers"):
        small_card.score(table)
    expected = expected_scores(small_card, applicants(x=[0.135, 1200, -300, np.nan]))["score"]
    assert small_card.score(small_card.read_numbers(table))["score"].tolist() == expected.tolist()
    assert table["x"][0] == "13.5%"


@pytest.mark.parametrize("route", as_params(EXPORTS))
def test_equal_losses_rank_in_the_cards_order_and_no_loss_is_no_reason(route, request):
    rows = [[name, label, points] for name in "abc" for label, points in (("< 1", 10), ("[1, 2)", 20), (">= 2", 30))]
    card = sk.read_points_table(
        pd.DataFrame(rows, columns=["variable", "bin", "points"]), base_score=60, base_odds=1, pdo=20
    )
    grid = pd.MultiIndex.from_product([[0.0, 1.0, 2.0]] * 3, names=list("abc")).to_frame(index=False)
    card = sk.with_development(card, sk.Sample(grid.assign(bad=grid.index % 2), "bad"))
    assert card.reasons(grid[:2], top=3).filter(like="reason").fillna("").to_numpy().tolist() == [
        ["a", "b", "c"],
        ["a", "b", ""],
    ]
    assert_agrees(route, request, card, grid, reasons=3)


@pytest.mark.parametrize("route", as_params(EXPORTS))
def test_among_levels_that_were_numbers_na_is_missing_and_a_percentage_is_refused(route, request):
    card = card_of(sample_of((0.075, 200, 10), (2, 200, 40), (None, 200, 80), categorical=["x"]))
    table = pd.DataFrame({"x": ["0.075", "2.0", "NA", None, "ZZ", "7.5%", "€2"]})
    found = python_results(card, table, 0)["score"].tolist()
    assert found[2] == found[3] != found[4]
    assert np.isnan(found[5:]).all()
    assert expected_scores(card, card.read_numbers(table))["score"].tolist() == [*found[:5], *found[:2]]
    assert_agrees(route, request, card, table)
