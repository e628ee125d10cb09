"""Random cards and tables with awkward names and values, and the check that a route agrees with Python."""

import warnings
from functools import cache
from unicodedata import normalize

import numpy as np
import pandas as pd
from helpers import card_of
from routes import run_route

import scorecard_kit as sk
from scorecard_kit.core.applicants import edge_values

NAMES = [
    "select",
    'say "hi"',
    "back\\slash",
    "O'Brien's",
    "with space",
    "年龄",
    "a.b",
    "tick`; --",
    "x" * 70,
    "50%",
    "Age",
]
LEVELS = ["O'Brien", 'a"b', "back\\", "\\n", "=1+1", "#N/A", "NA", "null", "<b>&amp;", "São", "是", "bell\x07", "${x}"]
LEVELS += ["$(x)", "a b", "%", "Own", "own", "01", "001", "Straße", "1D"]
LONG_CUTS, CUTS_FOR_A_SHEET = (-1 / 3, 0.1 + 0.2, 0.7), (-0.33333, 0.3, 0.7)  # a spreadsheet keeps 15 digits


def python_results(card, frame, reasons, cutoff=None):
    """A row that Python refuses has no score."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", sk.ScorecardWarning)
        try:
            scored = card.score(frame, unseen=True)
            return scored.join(card.reasons(frame, top=reasons, cutoff=cutoff)) if reasons else scored
        except sk.ScorecardError:
            if len(frame) == 1:
                return pd.DataFrame({"score": np.nan, "pd": np.nan}, frame.index)
    halves = (frame[: len(frame) // 2], frame[len(frame) // 2 :])
    return pd.concat([python_results(card, half, reasons, cutoff) for half in halves])


def assert_agrees(route, request, card, frame, reasons=0, **options):
    expected = python_results(card, frame, reasons, options.get("cutoff")).reset_index(drop=True)
    found, scored = run_route(route, request, card, frame, reasons, **options), expected["score"].notna()
    np.testing.assert_allclose(found["score"].astype(float), expected["score"], rtol=0, atol=1e-12)
    np.testing.assert_allclose(found["pd"].astype(float), expected["pd"], rtol=1e-10)
    if route not in ("jpmml", "pypmml", "calculator"):  # which have no such field
        assert found["unseen"].where(scored, 0).tolist() == expected["unseen"].fillna(0).tolist()
    for name in expected.filter(regex="^reason_"):
        if route == "pypmml":  # it goes on to list variables that lost no points
            found[name] = found[name].where(expected[name].notna())
        assert found[name].fillna("").tolist() == expected[name].fillna("").tolist()


@cache
def random_card(seed, cuts=LONG_CUTS):
    """Amounts with a number code and with a word code, awkward levels, levels that are numbers, and a flag."""
    rng, rows = np.random.default_rng(seed), 3000
    names, risk = [str(name) for name in rng.permutation(NAMES)[:5]], rng.normal(size=(5, rows))
    columns = [
        np.where(rng.random(rows) < 0.1, rng.choice([np.nan, -9], rows), risk[0] * 10.0 ** rng.integers(-6, 13)),
        rng.permutation(LEVELS)[pd.qcut(risk[1], len(LEVELS), labels=False)],
        pd.Series(risk[2].round(1), dtype=object).mask(rng.random(rows) < 0.1, "X'"),
        pd.qcut(risk[3], 4, labels=False) * 5,
        risk[4] > 0,
    ]
    frame = pd.DataFrame(dict(zip(names, columns, strict=True)))
    frame["bad"] = rng.logistic(size=rows) < 0.7 * risk.sum(axis=0) - 1
    roles = {"categorical": [names[3]], "case_sensitive": [names[1]] if seed % 4 == 1 else []}
    sample = sk.Sample(frame, "bad", **roles, special_codes={names[0]: [-9, -8], names[2]: ["X'"]})
    binning = sk.fit_binning(sample, solver="exact")
    binning = binning.override(sample, names[2], cuts=cuts, merge={"missing": 0})
    card = card_of(sample, binning, decimals=seed % 3, unseen=["neutral", "worst", "error"][seed % 3])
    card = card.with_reasons({names[0]: "Trop d'échéances"})
    return sk.shift(card, 0.05, oversampled=True) if seed % 2 else card, frame[names]


def random_table(seed, cuts=LONG_CUTS, rows=120):
    """Development's rows and every edge value, respelled at random, beside columns with clashing names."""
    (card, frame), rng = random_card(seed, cuts), np.random.default_rng(seed)
    spellings = [str, str.upper, str.title, " {}\xa0".format, lambda text: normalize("NFD", text.replace(" ", " \t"))]
    columns = {}
    for name, part in card.characteristics.items():
        edges = edge_values(part.bins)
        values = [*edges, *frame[name][: rows - len(edges)]]
        values = [values[place] for place in rng.permutation(rows)]
        if name == frame.columns[1]:
            columns[name] = pd.Series([value and rng.choice(spellings)(value) for value in values], dtype=object)
        elif name == frame.columns[2]:
            columns[name] = pd.Series(values, dtype=object).mask(rng.random(rows) < 0.05, "n/a")
        elif name == frame.columns[4] and seed % 2:
            columns[name] = pd.Series(values, dtype=float).round().astype("boolean")
        else:
            columns[name] = pd.Series(values, dtype=float)
    table = pd.DataFrame(columns)
    table.iloc[rows // 2] = None
    clashing = [
        "score",
        "pd",
        "unseen",
        "reason_1",
        *(f"{name[:40]}_{end}" for name in card.variables for end in ("value", "points")),
    ]
    others = {rng.choice([str, str.upper])(name): rng.integers(300, 900, rows) for name in clashing}
    others = {name: values for name, values in others.items() if name.lower() != "reason_1"} | {"reason_1": "Theirs"}
    return table.assign(**others)[list(rng.permutation([*table, *others]))]
