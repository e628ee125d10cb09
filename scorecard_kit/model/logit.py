"""Fitting one logistic regression on a design, with separation found and not returned as numbers."""

import math
import warnings
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from scorecard_kit.core.errors import ScorecardError
from scorecard_kit.data.batch import sum_by_customer
from scorecard_kit.model.columns import DesignBatch
from scorecard_kit.model.derivatives import Ranking, residuals
from scorecard_kit.model.design import LARGE, Design

_NEWTON_STEPS = 40
_TOLERANCE = 1e-7  # on the last step; Newton's next would be about its square
_NEGLIGIBLE, _SMALL = 1e-10, 1e-5  # steps that need no further pass; the second on large samples
_FLAT = 1e-13  # information this small, relative to that of the null model, means a PD of 0 or 1


class SeparationError(ScorecardError):
    def __init__(self, variable: str) -> None:
        self.variable = variable
        super().__init__(
            f"Separation on {variable!r}: some of its values, alone or with other variables, are all good or all "
            "bad, so its coefficient has no finite estimate. Check it for leakage, then merge those values, leave "
            "it out, or fit with separation='firth'."
        )

    def __reduce__(self) -> tuple[Any, ...]:
        return SeparationError, (self.variable,)


@dataclass(frozen=True, eq=False)
class LogitFit:
    """Parameters are on the design's scale: the intercept, then the variables' columns in order."""

    design: Design
    columns: Mapping[str, list[int]]
    params: np.ndarray
    information: np.ndarray
    log_likelihood: float
    iterations: int
    firth: bool
    ranking: Ranking | None = None  # where the fit's last pass took it along
    # By column, from its score test: the parameters one Newton step after it enters.
    next_steps: dict[int, np.ndarray] = field(default_factory=dict)

    @property
    def variables(self) -> list[str]:
        return list(self.columns)

    @cached_property
    def used(self) -> list[int]:
        return [column for own in self.columns.values() for column in own]

    def positions(self, variable: str) -> list[int]:
        """Where the variable's parameters are."""
        return [self.used.index(column) + 1 for column in self.columns[variable]]

    @cached_property
    def covariance(self) -> np.ndarray:
        """The inverse information; under weights or repeated customers, the sandwich (HC0, summed by customer)."""
        inverse, params = np.linalg.inv(self.information), self.params
        if not self.design.robust or self.firth:  # under separation the residuals vanish, and a sandwich with them
            return inverse * self.design.repetition

        def meat(batch: DesignBatch) -> np.ndarray:
            scores = sum_by_customer(batch.x * residuals(batch, batch.x @ params)[0][:, None], batch.customer)
            return scores.T @ scores

        return inverse @ self.design.summarise(meat, self.used) @ inverse

    def criterion(self, name: str) -> float:
        """AIC or BIC. Where customers repeat, the likelihood and the rows count each customer's information once."""
        repetition = self.design.repetition
        penalty = 2 if name == "aic" else math.log(self.design.rows / repetition)
        return -2 * self.log_likelihood / repetition + penalty * len(self.params)

    @cached_property
    def gini(self) -> float:
        params, folds = self.params, self.design.folds.count if self.design.folds else 1
        ranking = self.ranking or self.design.summarise(
            lambda batch: Ranking.of(batch, batch.x @ params, folds, True), self.used
        )
        return ranking.gini

    def wrong_signs(self) -> list[str]:
        """The WoE variables whose coefficient would give the riskier bin more points."""
        return [variable for variable in self.columns if self.params[self.positions(variable)[0]] >= 0]


def fit_logit(design: Design, variables: Sequence[str], start: LogitFit | None = None, firth: bool = False) -> LogitFit:
    """Maximise the likelihood in statsmodels, from `start` if given. Collinear variables are left out of the fit."""
    if (key := ("fit", tuple(variables), firth)) not in design.known:
        design.known[key] = _fit(design, variables, start, firth)
    return design.known[key]


def _warm_start(start: LogitFit, used: list[int]) -> np.ndarray:
    """One Newton step from a fit with a column more or fewer."""
    if used[:-1] == start.used and used and used[-1] in start.next_steps:
        return start.next_steps[used[-1]]
    params, gone = start.params, [place for place, column in enumerate(start.used, start=1) if column not in used]
    if gone and not start.firth:
        inverse = np.linalg.inv(start.information)
        params = params - inverse[:, gone] @ np.linalg.solve(inverse[np.ix_(gone, gone)], params[gone])
    earlier = dict(zip(start.used, params[1:], strict=True))
    return np.array([params[0], *(earlier.get(column, 0.0) for column in used)])


def _fit(design: Design, variables: Sequence[str], start: LogitFit | None, firth: bool) -> LogitFit:
    from scorecard_kit.model.likelihood import BatchLogit

    columns = {variable: own for variable, own in design.independent_columns(variables).items() if own}
    used = [column for own in columns.values() for column in own]
    model = BatchLogit(design, used, firth, 0.0 if firth else _SMALL if design.rows > LARGE else _NEGLIGIBLE)
    null = np.array([math.log(design.bad_rate / (1 - design.bad_rate))] + [0.0] * len(used))
    warm = null if start is None else _warm_start(start, used)

    params, iterations = (None, 0) if firth else _newton(model, warm)
    if params is None or _is_flat(model, params):
        # Newton can overshoot. A method that only ever climbs gets near the maximum, if there is one.
        options = {"min_method": "BFGS", "gtol": 1e-9} if firth else {"min_method": "trust-exact", "gtol": 1e-7}
        near = _maximise(model, null, method="minimize", maxiter=500 if firth else 60, skip_hessian=True, **options)
        params, iterations = (near.params, near.mle_retvals["iterations"]) if firth else _newton(model, near.params)
        if params is None or _is_flat(model, params):
            raise SeparationError(_separating_variable(model, near.params, columns))
    information, log_likelihood = model.information(params), model.plain_loglike(params)
    return LogitFit(design, columns, params, information, log_likelihood, iterations, firth, model.ranking)


def _maximise(model: Any, start: np.ndarray, **options: Any) -> Any:
    with warnings.catch_warnings(), np.errstate(all="ignore"):
        warnings.simplefilter("ignore")  # the caller judges convergence
        return model.fit(start_params=start, disp=False, warn_convergence=False, **options)


def _newton(model: Any, start: np.ndarray) -> tuple[np.ndarray | None, int]:
    try:
        result = _maximise(model, start, method="newton", maxiter=_NEWTON_STEPS, tol=_TOLERANCE, ridge_factor=0)
    except np.linalg.LinAlgError:
        return None, 0
    converged = result.mle_retvals["converged"] and np.isfinite(result.params).all()
    return (result.params if converged else None), result.mle_retvals["iterations"]


def _flattest_direction(model: Any, params: np.ndarray) -> tuple[float, np.ndarray]:
    """Where the likelihood has least curvature, relative to the spread of the columns, and how little."""
    from scipy.linalg import eigh

    places = [0, *(column + 1 for column in model.used)]
    spread = model.design.moments[np.ix_(places, places)] * model.design.rows
    curvature, directions = eigh(model.information(params), spread)
    return float(curvature[0]), directions[:, 0] * np.sqrt(np.diag(spread))


def _is_flat(model: Any, params: np.ndarray) -> bool:
    # A PD within e^-25 of 0 or 1 is rare, and without one no direction can be flat.
    model.information(params)
    return model.furthest > 25 and _flattest_direction(model, params)[0] < _FLAT


def _separating_variable(model: Any, params: np.ndarray, columns: Mapping[str, list[int]]) -> str:
    owners = [variable for variable, own in columns.items() for _ in own]
    moments = model.design.moments
    spread = np.sqrt(np.diag(moments) - moments[0] ** 2)[1:][model.used]
    # The parameter that has run furthest along the flat direction.
    runaway = np.abs(params[1:] * spread) * (np.abs(_flattest_direction(model, params)[1][1:]) + 1e-3)
    if model.nearest > 8:  # every row is fitted, so all directions are flat
        runaway = np.abs(params[1:] * spread)
    return owners[int(np.argmax(runaway))]
