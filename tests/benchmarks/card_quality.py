"""Calibration and noise in default cards, on simulated loans whose truth is known.

python tests/benchmarks/card_quality.py [slope | noise]
"""

import sys
from contextlib import suppress
from pathlib import Path

import numpy as np

import scorecard_kit as sk
from scorecard_kit.workflows.funnel import NothingQualifiesError

sys.path.insert(0, str(Path(__file__).parents[1] / "support"))
from helpers import calibration_slope, loans_frame, short_list_frame


def slopes():
    new = loans_frame(100_000, seed=1000)
    for rows in (1600, 10_000):
        for shrink in (False, True):
            found = []
            for seed in range(40):
                with suppress(NothingQualifiesError):
                    result = sk.develop(sk.Sample(loans_frame(rows, seed), "bad"), solver="exact", shrink=shrink)
                    found.append(calibration_slope(result.scorecard, new))
            print(f"{rows:,} rows, shrink={shrink}: {len(found)} cards of 40, mean slope {np.mean(found):.2f}")


def noise():
    cards = [sk.develop(sk.Sample(short_list_frame(seed), "bad"), solver="exact").scorecard for seed in range(300)]
    share = np.mean([any(name.startswith("noise") for name in card.variables) for card in cards])
    print(f"Of {len(cards)} cards from 7 real and 5 noise candidates, {share:.0%} hold noise.")


if __name__ == "__main__":
    for name in sys.argv[1:] or ["slope", "noise"]:
        {"slope": slopes, "noise": noise}[name]()
