"""Known and inferred outcomes can be told apart again, and unfit rejects are refused."""

import pytest
from helpers import as_frame, read_tables

import scorecard_kit as sk
from scorecard_kit import reject_inference

METHODS = [getattr(reject_inference, name) for name in reject_inference.__all__]


@pytest.mark.slow
@pytest.mark.parametrize("method", METHODS)
def test_the_pack_shows_assumptions_and_known_outcomes(method, applicants, tmp_path):
    sample = method(*applicants)
    result = sk.develop(*sample.split(), solver="exact")
    result.to_excel(tmp_path / "pack.xlsx")
    tables, known = read_tables(tmp_path / "pack.xlsx"), result.samples["test"].frame.query("`(known weight)` > 0")
    alone = sk.validate(result.scorecard, test=sk.Sample(known[["a", "b", "bad"]], "bad")).performance
    assert as_frame(tables["known_performance"])["Gini"][1] == pytest.approx(alone["gini"].item())
    total = as_frame(tables["inferred_bad_rates"]).iloc[-1]
    assert total["Inferred bad rate"] > total["Known bad rate"]
    assert dict(map(tuple, tables["assumptions"]))["Declined rows"] == len(applicants[1])
    assert "repeated_customers" not in set(result.findings.query("status == 'warn'")["check"])
    assert sk.replay(tmp_path / "pack.xlsx", sample.frame).same


def test_what_the_rejects_lack_is_named(applicants):
    accepts, rejects, card = applicants
    with pytest.raises(sk.ScorecardError, match="no column 'b'"):
        reject_inference.parcelling(accepts, rejects[["a"]], card)
    with pytest.raises(sk.ScorecardError, match="reject_weight="):
        reject_inference.parcelling(sk.Sample(accepts.frame.assign(w=2), "bad", weight="w"), rejects, card)
