"""Bins that optbinning's own estimator fitted."""

import numpy as np
import pytest

import scorecard_kit as sk


def test_optbinnings_bins_carry_over(hmeq):
    from optbinning import BinningProcess

    names = ["DEBTINC", "JOB", "DELINQ"]
    frame = hmeq.assign(
        DELINQ=hmeq["DELINQ"].mask(hmeq.index % 20 == 0, -9).mask(hmeq.index % 20 == 1, -8),
        JOB=hmeq["JOB"].astype(object),
    )
    limits = {"JOB": {"cat_cutoff": 0.05}, "DELINQ": {"special_codes": [-9, -8]}}
    process = BinningProcess(names, binning_fit_params=limits).fit(frame[names], frame["BAD"])
    sample = sk.Sample(frame, "BAD")
    binning = sk.from_optbinning(process, sample)
    theirs = process.transform(frame[names], metric_missing="empirical", metric_special="empirical")
    np.testing.assert_allclose(binning.transform(frame), theirs, atol=1e-9)
    assert set(sk.develop(sample, binning=binning).scorecard.variables) == set(names)
    with pytest.raises(sk.ScorecardError, match="fitted BinningProcess"):
        sk.from_optbinning(BinningProcess(names), sample)
