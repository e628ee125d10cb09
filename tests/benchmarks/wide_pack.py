"""The time to develop and to write the pack with 500 candidates."""

import tempfile
from pathlib import Path

from portfolio import timed, wide_portfolio

import scorecard_kit as sk

seconds, result = timed(sk.develop, *sk.Sample(wide_portfolio(20_000, 500), "bad").split(), solver="exact")
with tempfile.TemporaryDirectory() as folder:
    writing, _ = timed(result.to_excel, Path(folder, "pack.xlsx"))
print(f"develop: {seconds:.0f} s; the pack: {writing:.1f} s")
