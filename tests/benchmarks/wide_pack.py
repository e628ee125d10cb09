"""The time to develop and to write the pack with 500 candidates."""

from portfolio import timed, wide_portfolio

import scorecard_kit as sk

seconds, result = timed(sk.develop, *sk.Sample(wide_portfolio(20_000, 500), "bad").split(), solver="exact")
print(f"develop: {seconds:.0f} s; the pack: {timed(result.to_excel, 'wide_pack.xlsx')[0]:.1f} s")
