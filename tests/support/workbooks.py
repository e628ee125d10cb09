"""A workbook of every kind, each written once for the tests that hold for all of them."""

import warnings
from functools import cache

import numpy as np
import pandas as pd
from helpers import logistic_frame, read_shared

import scorecard_kit as sk
from scorecard_kit.cli import main

LEVELS = ["own", "Own", "o*", "o?n", "01", "007", "=1+1", "two  spaces"]
GRADES = {"A": 0.02, "B": 0.06, "C": 0.15, "D": 1}
PACKS = ["demo", "awkward", "derived", "riskier", "graded"]
OTHERS = ["committee", "validation", "review", "monitoring", "screening", "strategy", "fairness", "comparison", "bins"]


def awkward_development(**options):
    frame, rng = logistic_frame(5000, {"x": 1, "kind": 0.8, "coded": 0.7}), np.random.default_rng(0)
    frame["coded"] = (
        (frame["coded"] / 1000)
        .round(5)
        .astype(object)
        .mask(rng.random(5000) < 0.05, -9)
        .mask(rng.random(5000) < 0.05, "X")
    )
    frame["kind"] = np.array(LEVELS)[pd.qcut(frame["kind"], 8, labels=False)]
    frame.loc[frame.index[frame["bad"] == 0][:12], "x"] = np.nan  # a bin without bads
    frame.loc[frame.index[frame["bad"] == 1][:6], "coded"] = np.nan  # a thin one with the bads to be below neutral
    frame["town"] = np.where(frame["bad"] + rng.normal(size=5000) > 0.5, "São Paulo", "Großenhain")
    frame["branch"] = np.where(frame["bad"] + rng.normal(size=5000) > 0.5, 10, 0.5)
    roles = {"weight": "w", "categorical": ["branch"], "special_codes": {"coded": [-9, "X", 99]}}
    sample = sk.Sample(frame.assign(w=rng.uniform(1, 3, 5000)), "bad", **roles)
    binning = sk.fit_binning(sample, solver="exact").override(sample, "kind", groups=[[level] for level in LEVELS])
    return sk.develop(sample, binning=binning.override(sample, "x", cuts=[-1, 0.1, 0.3, 50]), **options)


def _derived():
    frame = read_shared("data/hmeq.csv")
    frame["opened"] = pd.Timestamp("2024-01-31") - pd.to_timedelta((frame.pop("CLAGE") * 30).round(), "D")
    derive = {
        "history": "MONTHS_BETWEEN('2024-01-31', opened)",
        "late_share": "(DELINQ + DEROG) / CLNO",
        "work": "COALESCE(JOB, 'None')",
    }
    sample = sk.Sample(frame, "BAD", derive=derive)
    return sk.develop(*sample.split(0.3, seed=0), solver="exact", variables=[*derive, "DEBTINC"], cutoff=520)


def _lending_club():
    sample = sk.Sample(read_shared("data/lending_club_2018.csv.gz"), "loan_status", date="issue_d")
    earlier, later = sample.split_by_date("2018-07-01")
    return sk.develop(*earlier.split(0.3, seed=0), later, solver="exact")


@cache
def _loans():
    earlier, later = sk.simulated_sample(6000, seed=1).split_by_date("2024-07-01")
    return (*earlier.split(0.3, seed=1), later)


@cache
def _graded():
    options = {"grades": GRADES, "cutoff": 545, "existing_score": "old_score", "segment": "channel"}
    return sk.develop(*_loans(), solver="exact", **options)


def _result(kind):
    old, (development, test, later) = sk.ScoreColumn("old_score"), _loans()
    shortlist, scaling = ["age", "utilisation", "income"], {"higher_is_safer": False, "score_range": (300, 850)}
    return {
        "awkward": awkward_development,
        "derived": _derived,
        "lending_club": _lending_club,
        "graded": _graded,
        "riskier": lambda: sk.develop(development, test, solver="exact", grades=GRADES, cutoff=600, **scaling),
        "validation": lambda: sk.validate(old, development, test, later),
        "review": lambda: sk.review_shortlist(development, shortlist, test, later, resamples=0, solver="exact"),
        "monitoring": lambda: sk.monitor(_graded().scorecard, later),
        "screening": lambda: sk.screen(development, methods=["ks", "auc"], variables=shortlist),
        "strategy": lambda: sk.strategy(_graded().scorecard, test, margin=0.08, lgd=0.6),
        "fairness": lambda: sk.fairness(_graded(), test, cutoff=545, groups={"age": [40]}),
        "comparison": lambda: sk.compare_scores({"Old": old, "New": _graded().scorecard}, test),
    }[kind]()


def workbook(kind, tmp_path_factory):
    """Its path. The tests only read it."""
    path = tmp_path_factory.getbasetemp() / "every_workbook" / f"{kind}.xlsx"
    if path.exists():
        return path
    path.parent.mkdir(exist_ok=True)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", sk.ScorecardWarning)
        if kind in ("demo", "committee"):
            assert main(["demo", "--out", str(path), *(["--template", kind] if kind == "committee" else [])]) == 0
        elif kind == "bins":
            sk.write_bins(_graded().binning, _loans()[0], path)
        else:
            _result(kind).to_excel(path)
    return path


def users_names():
    """The columns of the data, which a heading may show as they are spelled."""
    return {*sk.simulate_portfolio(100).columns, "late_share"}
