"""All the selection methods on HMEQ, and all but the wrappers and forests on 100,000 rows by 100 columns."""

from pathlib import Path

from portfolio import timed, wide_portfolio

import scorecard_kit as sk

SLOW = {"sequential", "subset_search", "rfe", "tree_importance", "permutation_importance", "shap", "boruta"}
SLOW |= {"forward", "backward", "bidirectional"}

hmeq = sk.Sample(sk.read_table(Path(__file__).parents[3] / "shared/data/hmeq.csv"), "BAD")
for label, sample, skipped in (
    ("HMEQ", hmeq, set()),
    ("100,000 by 100", sk.Sample(wide_portfolio(100_000, 100), "bad"), SLOW),
):
    for basis, binning in (("WoE", sk.fit_binning(sample, solver="exact")), ("raw values", None)):
        seconds = {
            name: timed(method, sample, binning)[0]
            for name, method in sk.selection.METHODS.items()
            if name not in skipped
        }
        slowest = ", ".join(f"{name} {seconds[name]:.1f}" for name in sorted(seconds, key=seconds.get)[:-7:-1])
        print(f"{label}, {basis}: {len(seconds)} methods in {sum(seconds.values()):.0f} s ({slowest})")
