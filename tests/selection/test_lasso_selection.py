"""LASSO's coefficients and its choice of penalty."""

import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import scale

from scorecard_kit import selection


@pytest.mark.parametrize("strength", [0.01, 0.1, 10])
def test_lasso_equals_scikit_learn(strength, simulated):
    sample, x, y, _ = simulated
    options = {"C": strength, "solver": "saga", "l1_ratio": 1, "tol": 1e-9, "max_iter": 2000, "random_state": 0}
    theirs = LogisticRegression(**options).fit(scale(x), y).coef_[0]
    np.testing.assert_allclose(selection.lasso(sample, C=strength).table.loc[list(x), "coefficient"], theirs, atol=1e-5)


@pytest.mark.parametrize(("options", "penalty"), [({"penalty": 0.02}, 0.02), ({"C": 0.1}, 1 / (0.1 * 2500))])
def test_a_given_penalty_is_the_chosen_one(options, penalty, simulated):
    details = selection.lasso(simulated[0], **options).details
    assert details["chosen_penalty"].to_dict("list") == {"penalty": [penalty]}


def test_the_cross_validated_penalty_is_the_largest_within_a_standard_error_of_the_best(simulated):
    result = selection.lasso(simulated[0])
    loss, path = result.details["loss"], result.details["path"]
    chosen = result.details["chosen_penalty"].iat[0, 0]
    assert chosen == loss.index[loss["log_loss"] - loss["log_loss"].min() <= loss["std_error"]].max()
    assert path.loc[chosen].to_dict() == result.table["coefficient"].to_dict()
