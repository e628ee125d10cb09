"""How often a review finds each planted fault and fails a sound shortlist (`rates`), and its time (`speed`)."""

import sys
from pathlib import Path

from portfolio import timed, wide_portfolio

import scorecard_kit as sk

sys.path.append(str(Path(__file__).parents[1] / "support"))
from planted import FAULTS, review_with, was_found

if "rates" in sys.argv:
    for fault in FAULTS:
        resamples = 10 if fault == "seldom chosen" else 0  # no other fault, and no failure, depends on them
        found = sum(
            was_found(fault, review_with(fault, seed, resamples=resamples, shuffles=99)) for seed in range(100, 110)
        )
        print(f"{fault}: found in {found} of 10", flush=True)
    print(
        "sound: a failure in "
        f"{sum(review_with(None, seed, resamples=0, shuffles=99).failed for seed in range(100, 200))} of 100"
    )
if "speed" in sys.argv:
    dev, test = sk.Sample(sk.read_table(Path(__file__).parents[3] / "shared/data/hmeq.csv"), "BAD").split(0.3, 1)
    print(f"HMEQ: {timed(sk.review_shortlist, dev, ['DELINQ', 'DEROG', 'DEBTINC', 'CLAGE'], test)[0]:.0f} s")
    dev, test = (sk.Sample(wide_portfolio(130_000, 100), "bad")).split(3 / 13, 1)
    print(f"100,000 by 100: {timed(sk.review_shortlist, dev, [f'x{5 * i}' for i in range(12)], test)[0]:.0f} s")
