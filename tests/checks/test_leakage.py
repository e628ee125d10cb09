import numpy as np
import pandas as pd
from helpers import sample_of

import scorecard_kit as sk
from scorecard_kit.checks.leakage import disguise_finding, giveaway_finding
from scorecard_kit.checks.policy import load_policy


def giveaway(*groups):
    return giveaway_finding(sk.fit_binning(sample_of(*groups), solver="exact")["x"], load_policy())


def test_a_field_that_is_blank_only_for_goods_gives_the_outcome_away():
    finding = giveaway((np.nan, 1200, 0), (1, 400, 100), (2, 400, 160))
    assert finding.status == "fail"
    assert finding.message == "Likely leakage: rows where it is missing hold 69% of the goods and 0 bads."


def test_blanks_that_are_merely_safer_do_not():
    assert giveaway((np.nan, 1200, 30), (1, 400, 100), (2, 400, 160)).status == "pass"


def test_a_variable_that_follows_the_id_is_the_id_in_disguise():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({"customer": rng.permutation(1000), "bad": rng.random(1000) < 0.2})
    frame = frame.assign(serial=frame["customer"] * 3.5, amount=rng.normal(size=1000))
    sample = sk.Sample(frame, "bad", id="customer")
    assert disguise_finding(sample, "serial", load_policy()).message.startswith(
        "An id in disguise: it follows customer"
    )
    assert disguise_finding(sample, "amount", load_policy()).status == "pass"
