"""Books of loans over 24 months on which one card is exactly right, and the same with one fault planted.

The tests and tests/benchmarks/checks.py share them.
"""

import warnings
from functools import cache

import numpy as np
import pandas as pd
from scipy.special import expit, logit

import scorecard_kit as sk

KINDS = ("plain", "weighted", "repeated")
WORKFLOWS = ("develop", "validate", "monitor", "review")
LATER, BAD_QUARTER = "2024-07-01", "2023Q3"
_POINTS = {
    "income": [("< -0.8", 92), ("[-0.8, 0)", 104), ("[0, 0.8)", 114), (">= 0.8", 126)],
    "arrears": [("< -0.8", 125), ("[-0.8, 0)", 114), ("[0, 0.8)", 104), (">= 0.8", 93)],
    "tenure": [("< -0.5", 97), ("[-0.5, 0.5)", 109), (">= 0.5", 121)],
    "balance": [("< -0.5", 120), ("[-0.5, 0.5)", 109), (">= 0.5", 98)],
    "housing": [("own", 128), ("rent", 104), ("other", 116)],
}
VARIABLES = list(_POINTS)

# Each fault: the check that should find it, the word by which the finding should name it, and the workflows that
# have the input for it.
FAULTS = {
    "slope": ("calibration_slope", "", WORKFLOWS),
    "level": ("calibration", "", WORKFLOWS),
    "one grade": ("grade_calibration", "Grade", WORKFLOWS),
    "one segment": ("segment_gini", "broker", ("develop", "validate")),
    "one period": ("calibration", BAD_QUARTER, WORKFLOWS),
    "reversed variable": ("woe_order", "arrears", WORKFLOWS),
    "dead feed": ("variable_psi", "arrears", WORKFLOWS),
    "partial leak": ("giveaway", "recovered", ("develop", "review")),
    "unfinished outcomes": ("outcome_window", "", WORKFLOWS),
}
# These state what the book is, which no chance is in.
NOT_STATISTICAL = {"repeated_customers", "shared_customers", "sample_size", "bads_per_variable"}


@cache
def true_card():
    rows = [(name, label, points) for name, bins in _POINTS.items() for label, points in bins]
    table = pd.DataFrame(rows, columns=["variable", "bin", "points"])
    return sk.read_points_table(table, base_score=600, base_odds=50, pdo=20, unseen="worst")


def book(rows, kind, seed, fault=None):
    """About 11% bad. Weighted: a tenth of the rows weigh 20. Repeated: four rows a customer, much alike."""
    rng = np.random.default_rng(seed)
    customer = np.arange(rows) // 4 if kind == "repeated" else np.arange(rows)

    def persistent():
        return 0.95 * rng.normal(size=rows)[customer] + 0.31 * rng.normal(size=rows)

    frame = pd.DataFrame({name: persistent().round(3) for name in VARIABLES[:-1]})
    frame["housing"] = rng.choice(["own", "rent", "other"], rows)[customer]
    frame["channel"] = rng.choice(["branch", "online", "broker"], rows, p=[0.5, 0.3, 0.2])[customer]
    frame["opened"] = pd.Timestamp("2023-01-01") + pd.to_timedelta(rng.integers(0, 731, rows), "D")
    frame["customer"] = rng.permutation(rows)[customer]
    frame["weight"] = np.where(rng.random(rows) < 0.1, 20.0, 1.0) if kind == "weighted" else 1.0
    log_odds = logit(true_card().score(frame)["pd"].to_numpy())
    # A customer mostly keeps their luck, so that their outcomes are alike too.
    luck = np.where(rng.random(rows) < 0.8, rng.random(rows)[customer], rng.random(rows))
    frame["bad"] = (luck < expit(_with_fault(log_odds, frame, fault))).astype(int)

    months_seen = (pd.Timestamp("2025-01-01") - frame["opened"]).dt.days / 30.4
    if fault == "unfinished outcomes":
        frame["bad"] *= rng.uniform(0, 12, rows) < months_seen
    if fault == "dead feed":
        frame["arrears"] = frame["arrears"].mask(months_seen < 2)
    if fault == "partial leak":
        frame["recovered"] = (rng.random(rows) < np.where(frame["bad"], 0.6, 0.002)).astype(int)
    return frame


def _with_fault(log_odds, frame, fault):
    later, centre = (frame["opened"] >= LATER).to_numpy(), log_odds.mean()
    points = true_card().score(frame, points=True)["arrears_points"].to_numpy()
    of_arrears = -(points - points.mean()) * np.log(2) / 20
    where, changed = {
        "slope": (later, centre + 0.5 * (log_odds - centre) + 0.15),
        "level": (later, log_odds + np.log(1.6)),
        "one grade": (later & (log_odds > np.quantile(log_odds, 0.9)), log_odds + np.log(2.5)),
        "one segment": (frame["channel"] == "broker", 2 * centre - log_odds),
        "one period": (frame["opened"].dt.to_period("Q") == BAD_QUARTER, log_odds + np.log(2)),
        "reversed variable": (later, log_odds - 2 * of_arrears),
    }.get(fault, (False, log_odds))
    return np.where(where, changed, log_odds)


def findings_of(workflow, rows, kind, seed, fault=None):
    frame = book(rows, kind, seed, fault)
    roles = {"date": "opened", "id": "customer", "weight": "weight"}
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", sk.ScorecardWarning)
        if workflow == "monitor":
            earlier = sk.Sample(book(rows, kind, seed + 10**6), "bad", **roles)
            period = "month" if fault is None else "quarter"
            return sk.monitor(
                sk.with_development(true_card(), earlier), frame, target="bad", period=period, **roles
            ).findings
        earlier, later = sk.Sample(frame, "bad", ignore=["channel"], **roles).split_by_date(LATER)
        if workflow == "validate":
            return sk.validate(true_card(), earlier, out_of_time=later, segment="channel").findings
        development, test = earlier.split(0.3, seed)
        if workflow == "develop":
            return sk.develop(development, test, later, segment="channel", solver="exact").findings
        options = {"resamples": 0, "shuffles": 99, "solver": "exact"}
        return sk.review_shortlist(development, development.variables, test, later, **options).findings


def alarms(findings):
    """The checks that failed, and the statistical ones that warned."""
    failed = findings.query("status == 'fail'")["check"]
    return set(failed), set(findings.query("status == 'warn'")["check"]) - NOT_STATISTICAL


def is_found(findings, fault):
    check, name, _ = FAULTS[fault]
    faults = findings[findings["status"].isin(["warn", "fail"]) & (findings["check"] == check)]
    return any(name in f"{row.variable} {row.message}" for row in faults.itertuples())
