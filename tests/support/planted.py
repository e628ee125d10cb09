"""A sound shortlist on simulated loans, and the same with one fault planted. Tests and a benchmark share them."""

import numpy as np
import pandas as pd

import scorecard_kit as sk

SOUND = ["income", "arrears", "housing"]
# Each fault: the check that should find it, and the variable that it should name.
FAULTS = {
    "adds nothing": ("contribution", "x"),
    "noise": ("noise", "x"),
    "leak": ("leakage", "x"),
    "leak through missing": ("giveaway", "x"),
    "id": ("usable", "x"),
    "date in disguise": ("disguise", "x"),
    "twin": ("correlation", "x"),
    "sign flip": ("coefficient_sign", "x"),
    "outlier correlation": ("fragile_correlation", "x"),
    "shift out of time": ("variable_psi", "x"),
    "drift in development": ("period_psi", "x"),
    "reversal": ("woe_order", "x"),
    "reversal in a period": ("woe_order_period", "x"),
    "against direction": ("direction", "income"),
    "thin bin": ("thin_bin", "x"),
    "rests on missing": ("missing_dependence", "x"),
    "protected": ("protected", "housing"),
    "proxy": ("protected", "x"),
    "seldom chosen": ("chosen_again", "x"),
    "left out": ("left_out", "x"),
    "weak against a challenger": ("challenger", ""),
    "repeated customers": ("repeated_customers", ""),
    "shared customers": ("shared_customers", ""),
    "few bads": ("bads_per_variable", ""),
}


def review_with(fault, seed, **options):
    rng, rows = np.random.default_rng(seed), 260 if fault == "few bads" else 8000
    day, (income, strain, own, spare, hidden) = rng.integers(0, 730, rows), rng.normal(size=(5, rows))
    housing, late = rng.choice(["own", "rent", "other"], rows), day >= 547
    log_odds = -1.9 - 0.6 * income + 0.55 * strain + 0.8 * (housing == "rent")
    effect = {
        "reversal": np.where(late, -0.6, 0.6),
        "reversal in a period": np.where(day // 91 == 2, -0.9, 0.7),
        "sign flip": -0.35,
    }
    effect |= dict.fromkeys(["adds nothing", "noise", "seldom chosen", "twin", "leak", "id", "few bads", None], 0)
    log_odds = log_odds + effect.get(fault, 0.5) * own + 0.9 * (hidden > 0.5) * (fault == "rests on missing")
    bad = rng.random(rows) < 1 / (1 + np.exp(-log_odds))
    x = {
        "adds nothing": income + 1.2 * own,
        "seldom chosen": income + 1.2 * own,
        "leak": bad + 0.15 * own,
        "leak through missing": np.where(bad & (hidden > 0.4), own, np.nan),
        "id": rng.permutation(rows) + 10_000,
        "date in disguise": (730 - day) / 30.4,
        "twin": income + 0.45 * own,
        "sign flip": 1.3 * strain + own,
        "shift out of time": own + 1.2 * late,
        "drift in development": own + day / 400,
        "thin bin": np.where(np.arange(rows) < 25, np.nan, own),
        "rests on missing": np.where(hidden > 0.5, np.nan, spare),
    }.get(fault, own)
    frame = pd.DataFrame(
        {
            "income": income,
            "arrears": np.floor(np.exp(strain)),
            "housing": housing,
            "x": x,
            "spare": rng.normal(size=rows),
        }
    )
    frame = frame.assign(sex=np.where((own if fault == "proxy" else spare) + 0.4 * hidden > 0, "F", "M"), bad=bad)
    frame = frame.assign(customer=np.arange(rows), opened=pd.Timestamp("2023-01-01") + pd.to_timedelta(day, "D"))
    if fault == "outlier correlation":
        frame.loc[np.flatnonzero(~late)[:5], ["income", "x"]] = 150
    if fault == "repeated customers":
        frame = frame.loc[frame.index.repeat(rng.integers(1, 4, rows))]

    roles = {"id": "customer", "date": "opened", "protected": ["housing" if fault == "protected" else "sex"]}
    earlier, out_of_time = sk.Sample(frame, "bad", **roles).split_by_date("2024-07-01")
    dev, test = earlier.split(0.3, seed)
    if fault == "shared customers":
        test = earlier.split(0.3, seed + 1)[1]
    listed = SOUND + ["x"] * (fault not in (None, "left out", "weak against a challenger"))
    expected = {"income": "ascending" if fault == "against direction" else "descending", "arrears": "ascending"}
    return sk.review_shortlist(dev, listed, test, out_of_time, expected=expected, solver="exact", seed=seed, **options)


def was_found(fault, review):
    check, variable = FAULTS[fault]
    found = review.findings
    named = found["variable"].isin([variable, "income"] if fault in ("twin", "outlier correlation") else [variable])
    return bool((named & (found["check"] == check) & found["status"].isin(["warn", "fail"])).any())
