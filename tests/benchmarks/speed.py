"""Us beside the peers. Give a job and its size: binning 20, stepwise, develop 100 or parquet 1000000."""

import resource
import sys
import tempfile
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import statsmodels.api as sm
from optbinning import BinningProcess
from portfolio import timed, wide_portfolio
from scipy import stats

import scorecard_kit as sk


def peak_megabytes():
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024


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


def developed(sample, folder):
    result = sk.develop(*sample.split(0.3, seed=1))
    result.to_excel(Path(folder, "pack.xlsx"))
    return result.scorecard


def develop(columns, rows=1_000_000):
    frame = wide_portfolio(rows, columns)
    with tempfile.TemporaryDirectory() as folder:
        seconds, card = timed(developed, sk.Sample(frame, "bad"), folder)
    print(f"{seconds:.1f} s, peak {peak_megabytes():.0f} MB, frame {frame.memory_usage().sum() / 2**20:.0f} MB")
    print(f"scoring on {len(card.variables)} variables {timed(card.score, frame)[0]:.2f} s")


def parquet(rows):
    with tempfile.TemporaryDirectory() as files, tempfile.TemporaryDirectory() as folder:
        for part in range(rows // 100_000):
            wide_portfolio(100_000, 20, seed=part).to_parquet(Path(files, f"{part:04}.parquet"))
        seconds, _ = timed(lambda: developed(sk.Sample.from_parquet(files, "bad"), folder))
    print(f"{seconds:.1f} s, peak {peak_megabytes():.0f} MB")


if __name__ == "__main__":
    jobs = {job.__name__: job for job in (binning, stepwise, develop, parquet)}
    jobs[sys.argv[1]](*map(int, sys.argv[2:]))
