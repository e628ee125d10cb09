"""Us beside the peers, both in one run.

python tests/benchmarks/speed.py develop ROWS COLUMNS
python tests/benchmarks/speed.py binning COLUMNS
python tests/benchmarks/speed.py stepwise
"""

import sys
from importlib.util import find_spec

import numpy as np
import statsmodels.api as sm
from optbinning import BinningProcess
from portfolio import developed, peak_megabytes, timed, wide_portfolio
from scipy import stats

import scorecard_kit as sk


def peer_binning(frame):
    names = list(frame.columns[:-1])
    return timed(BinningProcess(names, max_n_bins=8, min_bin_size=0.02).fit, frame[names], frame["bad"])


def binning(columns):
    frame = wide_portfolio(1_000_000, columns)
    peer_seconds, peer = peer_binning(frame)
    print(f"BinningProcess {peer_seconds:.1f} s, mean IV {peer.summary()['iv'].mean():.5f}")
    for solver in ("optbinning", "exact"):
        seconds, ours = timed(sk.fit_binning, sk.Sample(frame, "bad"), solver=solver, max_bins=8, min_bin_share=0.02)
        print(f"{solver} {seconds:.2f} s, {peer_seconds / seconds:.1f} times, mean IV {ours.summary['iv'].mean():.5f}")


def refit_forward(frame, level=0.05):
    chosen, left, current = [], list(frame.columns[:-1]), sm.Logit(frame["bad"], np.ones(len(frame))).fit(disp=0).llf
    while left:
        fits = {name: sm.Logit(frame["bad"], sm.add_constant(frame[[*chosen, name]])).fit(disp=0).llf for name in left}
        best = max(fits, key=fits.get)
        if stats.chi2.sf(2 * (fits[best] - current), 1) > level:
            break
        chosen, left, current = [*chosen, best], [name for name in left if name != best], fits[best]
    return chosen


def stepwise():
    frame = wide_portfolio(50_000, 50)
    frame = np.log1p(frame.fillna(frame.median())).assign(bad=frame["bad"])
    sk.selection.forward(sk.Sample(frame[:2000], "bad"))  # imports are not timed on either side
    seconds, ours = timed(sk.selection.forward, sk.Sample(frame, "bad"), p_enter=0.05)
    peer_seconds, path = timed(refit_forward, frame)
    print(f"{seconds:.2f} s against {peer_seconds:.1f} s, {peer_seconds / seconds:.0f} times")
    print("the same variables:", set(path) == set(ours.selected))
    if find_spec("toad"):
        from toad.selection import stepwise as toad_stepwise

        peer_seconds, _ = timed(toad_stepwise, frame, "bad", estimator="lr", direction="forward")
        print(f"toad {peer_seconds:.1f} s, {peer_seconds / seconds:.0f} times")


def develop(rows, columns):
    """Ours goes first, so that the peak is not the peer's. A tiny job loads what each side imports on first use."""
    tiny = wide_portfolio(500, 2)
    loading, _ = timed(lambda: developed(sk.Sample(tiny, "bad"), force_in=["x0"]))
    peer_binning(tiny)
    frame = wide_portfolio(rows, columns)
    seconds, card = timed(lambda: developed(sk.Sample(frame, "bad")))
    peak, size = peak_megabytes(), frame.memory_usage().sum() / 2**20
    peer_seconds, _ = peer_binning(frame)
    print(f"{seconds:.1f} s against BinningProcess's {peer_seconds:.1f} s: {seconds / peer_seconds:.3f}")
    print(f"with our tiny job's {loading:.1f} s: {(seconds + loading) / peer_seconds:.3f}")
    print(f"peak {peak:.0f} MB for a frame of {size:.0f} MB: {peak / size:.2f}")
    print(f"scoring on {len(card.variables)} variables {timed(card.score, frame)[0]:.2f} s")


if __name__ == "__main__":
    jobs = {job.__name__: job for job in (binning, stepwise, develop)}
    jobs[sys.argv[1]](*map(int, sys.argv[2:]))
