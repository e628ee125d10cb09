"""How often a review finds each planted fault and fails a sound shortlist (`rates`), and its time.

The time is on HMEQ (`review_hmeq`) or on 100,000 rows by 100 (`review_wide`), with the imports that it sets off.
"""

import sys
from pathlib import Path

from portfolio import timed, wide_portfolio

import scorecard_kit as sk

sys.path.append(str(Path(__file__).parents[1] / "support"))

if "rates" in sys.argv:
    from planted import FAULTS, review_with, was_found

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
if "review_hmeq" in sys.argv:
    dev, test = sk.Sample(sk.read_table(Path(__file__).parents[3] / "shared/data/hmeq.csv"), "BAD").split(0.3, 1)
    print(f"{timed(sk.review_shortlist, dev, ['DELINQ', 'DEROG', 'DEBTINC', 'CLAGE'], test)[0]:.1f} s")
if "review_wide" in sys.argv:
    dev, test = (sk.Sample(wide_portfolio(130_000, 100), "bad")).split(3 / 13, 1)
    print(f"{timed(sk.review_shortlist, dev, [f'x{5 * i}' for i in range(12)], test)[0]:.1f} s")
