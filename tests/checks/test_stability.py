import pytest
from helpers import sample_of

import scorecard_kit as sk
from scorecard_kit.checks.policy import load_policy
from scorecard_kit.checks.stability import woe_order
from scorecard_kit.data.samples import Samples


@pytest.mark.parametrize(
    ("later_bads", "status", "message"),
    [
        ((60, 140, 410), "pass", "No two bins change"),
        (
            (150, 50, 400),
            "warn",
            "Bin “Under 2” is safer than “2 to under 3” in development, but riskier on the test sample",
        ),
        ((400, 150, 50), "fail", "Its WoE points the wrong way on the test sample"),
    ],
)
def test_bins_that_change_places_warn_and_a_reversed_variable_fails(later_bads, status, message):
    development, test = (
        sample_of(*((value, 1000, bads) for value, bads in enumerate(by_value, start=1)))
        for by_value in ((50, 150, 400), later_bads)
    )
    binning = sk.fit_binning(development, solver="exact")
    (finding,) = woe_order(Samples(development, test), binning, ["x"], load_policy())
    assert finding.status == status
    assert finding.message.startswith(message)
