"""What each inference method recovers, on simulated applicants whose outcomes are all known. Means over five seeds."""

import warnings

import numpy as np
import pandas as pd
from sklearn.metrics import roc_auc_score

import scorecard_kit as sk
from scorecard_kit import reject_inference

warnings.simplefilter("ignore", sk.ScorecardWarning)


def applicants(rng, hidden_in_decision):
    """Half are declined: on the columns and by chance, or on the columns and on something that they lack."""
    columns, hidden = rng.normal(size=(40_000, 4)), rng.normal(size=40_000)
    seen = columns @ [0.8, 0.6, 0.4, 0.3]
    frame = pd.DataFrame(columns, columns=list("abcd")).assign(bad=rng.logistic(size=40_000) < seen + 0.7 * hidden - 2)
    return frame, seen + 0.7 * (hidden if hidden_in_decision else rng.normal(size=40_000)) > 0


rows = []
for scenario in (False, True):
    for seed in range(5):
        (frame, declined), (new, new_declined) = (
            applicants(np.random.default_rng([seed, part]), scenario) for part in (0, 1)
        )
        accepts = sk.Sample(frame[~declined], "bad")
        given = accepts, frame[declined].drop(columns="bad"), sk.develop(accepts, solver="exact").scorecard
        samples = {"accepts only": accepts} | {
            name: getattr(reject_inference, name)(*given) for name in reject_inference.__all__
        }
        samples |= {
            "fuzzy, odds_factor=2": reject_inference.fuzzy_augmentation(*given, odds_factor=2),
            "every outcome known": sk.Sample(frame, "bad"),
        }
        for name, sample in samples.items():
            risk = sk.develop(sample, solver="exact").scorecard.score(new)["pd"]
            gini = 2 * roc_auc_score(new["bad"], risk) - 1
            rows.append((scenario, name, gini, risk[new_declined].mean(), new["bad"][new_declined].mean()))
table = pd.DataFrame(rows, columns=["hidden_in_decision", "method", "gini", "pd_of_rejects", "their_bad_rate"])
print(table.groupby(["hidden_in_decision", "method"], sort=False).mean().round(3).to_string())
