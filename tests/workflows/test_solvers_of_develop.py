"""The exact solver screens the candidates, and optbinning solves those that reach the card."""

import pandas as pd
import pytest
from helpers import read_shared

import scorecard_kit as sk
from scorecard_kit.workflows.funnel import IN_MODEL


@pytest.fixture(scope="module")
def sample():
    return sk.Sample(read_shared("data/hmeq.csv"), "BAD")


def test_the_card_is_that_of_giving_optbinning_every_candidate(sample):
    result = sk.develop(sample, max_variables=4)
    assert result.scorecard == sk.develop(sample, binning=sk.fit_binning(sample), max_variables=4).scorecard
    in_card = result.funnel["stage"] == IN_MODEL
    solvers = result.binning.summary["solver"]
    assert set(solvers[in_card]) == {"optbinning"}
    assert set(solvers[~in_card]) == {"exact"}


def test_forced_and_overridden_variables_start_from_optbinnings_bins(sample):
    overrides = [{"variable": "mortdue", "points": {"missing": "neutral"}, "reason": "Policy"}]
    result = sk.develop(sample, variables=["DELINQ", "NINQ", "MORTDUE"], force_in=["NINQ"], overrides=overrides)
    theirs = sk.fit_binning(sample, variables=["NINQ", "MORTDUE"])
    assert result.binning["MORTDUE"].bins.cuts == theirs["MORTDUE"].bins.cuts
    assert result.binning["NINQ"].solver == "optbinning"
    assert set(result.binning["NINQ"].bins.cuts) <= set(theirs["NINQ"].bins.cuts)


def test_the_review_gives_optbinning_the_listed_variables(sample):
    review = sk.review_shortlist(sample, ["DELINQ", "CLAGE"], resamples=0, shuffles=99)
    solvers = review.binning.summary["solver"]
    assert set(solvers.index[solvers == "optbinning"]) == {"DELINQ", "CLAGE"}


def test_the_challenger_has_optbinnings_bins_of_variables_that_are_not_listed(sample):
    development, _ = sample.split(0.3, seed=1)
    review = sk.review_shortlist(development, ["LOAN", "YOJ", "DELINQ", "JOB"], resamples=0, shuffles=99)
    assert review.challenger == sk.develop(development, binning=sk.fit_binning(development)).scorecard
    assert review.challenger != sk.develop(development, binning=review.binning).scorecard


@pytest.mark.slow
def test_the_search_for_derived_variables_has_optbinnings_bins_of_every_candidate():
    frame = read_shared("data/polish.csv.gz")
    sample = sk.Sample(frame[[*frame.columns[20:46], "class"]], "class")
    expected = sk.suggest(sk.develop(sample, binning=sk.fit_binning(sample)))
    assert len(expected)
    pd.testing.assert_frame_equal(sk.suggest(sk.develop(sample)), expected)


def test_the_pack_says_that_the_exact_solver_screened(sample, tmp_path):
    def says_so(**options):
        sk.develop(sample, max_variables=2, **options).to_excel(tmp_path / "pack.xlsx", overwrite=True)
        cells = pd.read_excel(tmp_path / "pack.xlsx", "Variables", header=None)
        return "The exact solver screened" in " ".join(map(str, cells.to_numpy().ravel()))

    assert says_so()
    assert not says_so(solver="exact")
    assert not says_so(binning=sk.fit_binning(sample))
