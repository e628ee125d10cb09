"""Fitting one logistic regression on a design, with separation found and not returned as numbers."""

import math
import warnings
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from scorecard_kit.core.collector import collector_paused
from scorecard_kit.core.errors import ScorecardError
from scorecard_kit.core.process_settings import shared_by_threads
from scorecard_kit.data.batch import Gathered
from scorecard_kit.model.columns import DesignBatch
from scorecard_kit.model.derivatives import gini_of_places, places, score_products
from scorecard_kit.model.design import Design, all_columns
from scorecard_kit.model.firth import Penalised
from scorecard_kit.model.shared_passes import near_maximum

if TYPE_CHECKING:
    from scorecard_kit.model.likelihood import BatchLogit

_NEWTON_STEPS = 40
_TOLERANCE = 1e-7  # on the last step; Newton's next would be about its square
_FLAT = 1e-13  # information this small, relative to that of the null model, means a PD of 0 or 1


class SeparationError(ScorecardError):
    def __init__(self, variable: str, even_with_firth: bool = False) -> None:
        self.variable, self.even_with_firth = variable, even_with_firth
        remedy = "merge those values, leave it out, or fit with separation='firth'."
        if even_with_firth:
            remedy = "bin it or leave it out. Firth's penalised fit does not settle either."
        super().__init__(
            f"Separation on {variable!r}: some of its values, alone or with other variables, are all good or all "
            f"bad, so its coefficient has no finite estimate. Check it for leakage, then {remedy}"
        )

    def __reduce__(self) -> tuple[Any, ...]:
        return SeparationError, (self.variable, self.even_with_firth)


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
    # On a large sample, from the fit's last pass.
    gini_of_pass: float | None = None
    score_products: np.ndarray | None = None
    # By column, from its score test: the parameters one Newton step after it enters.
    next_steps: dict[int, np.ndarray] = field(default_factory=dict)

    @property
    def variables(self) -> list[str]:
        return list(self.columns)

    @cached_property
    def used(self) -> list[int]:
        """The design's columns that are in the fit."""
        return all_columns(self.columns)

    def positions(self, variable: str) -> list[int]:
        """Where the variable's parameters are."""
        return [self.used.index(column) + 1 for column in self.columns[variable]]

    @cached_property
    def covariance(self) -> np.ndarray:
        """The inverse information; under weights or repeated customers, the sandwich (HC0, summed by customer)."""
        inverse = np.linalg.inv(self.information)
        if not self.design.robust or self.firth:  # under separation the residuals vanish, and a sandwich with them
            classical: np.ndarray = inverse * self.design.repetition
            return classical
        products = self.score_products
        if products is None:
            products = self.design.summarise(partial(score_products, self.params), self.used)
        sandwich: np.ndarray = inverse @ products @ inverse
        return sandwich

    def criterion(self, name: str) -> float:
        """AIC or BIC. Where customers repeat, the likelihood and the rows count each customer's information once."""
        repetition = self.design.repetition
        penalty = 2 if name == "aic" else math.log(self.design.rows / repetition)
        return -2 * self.log_likelihood / repetition + penalty * len(self.params)

    @cached_property
    def gini(self) -> float:
        if self.gini_of_pass is not None:
            return self.gini_of_pass
        params = self.params
        folds = self.design.fold_count

        def rows(batch: DesignBatch) -> list[Gathered]:
            return [Gathered([part]) for part in (places(batch, batch.x @ params, folds), batch.bad > 0, batch.weight)]

        return gini_of_places(*(np.concatenate(field.parts) for field in self.design.summarise(rows, self.used)))

    def wrong_signs(self) -> list[str]:
        """The WoE variables whose coefficient would give the riskier bin more points."""
        return [variable for variable in self.columns if self.params[self.positions(variable)[0]] >= 0]


def fit_logit(design: Design, variables: Sequence[str], start: LogitFit | None = None, firth: bool = False) -> LogitFit:
    """Maximise the likelihood in statsmodels, from `start` if given. Collinear variables are left out of the fit."""
    return design.cached(("fit", tuple(variables), firth), lambda: _fit(design, variables, start, firth))


def fit_without(logit: LogitFit, variable: str) -> LogitFit:
    """For its likelihood and its Gini. Its information is less exact than a test needs, which spares a pass."""
    others = [other for other in logit.variables if other != variable]
    return _fit(logit.design, others, logit, logit.firth, needs_information=False)


class _Maximum(NamedTuple):
    params: np.ndarray
    iterations: int


def _fit(
    design: Design, variables: Sequence[str], start: LogitFit | None, firth: bool, needs_information: bool = True
) -> LogitFit:
    # Imported here to keep statsmodels out of the command that scores a file.
    with collector_paused():
        from scorecard_kit.model.likelihood import BatchLogit

    columns = {variable: numbers for variable, numbers in design.independent_columns(variables).items() if numbers}
    used = all_columns(columns)
    null_params = np.zeros(1 + len(used))
    null_params[0] = math.log(design.bad_rate / (1 - design.bad_rate))
    near = None
    if firth:
        model = BatchLogit(design, used)
        maximum = _penalised_maximum(model, null_params, columns)
    else:
        model = BatchLogit(design, used, reuse_within=design.negligible_step(needs_information))
        if near := near_maximum(design, used):
            model.resume(near.params, near.derivatives)
            first_params = near.params
        else:
            first_params = null_params if start is None else _warm_start(start, used)
        maximum = _newton(model, first_params) or _maximum_by_climbing(model, null_params, columns)
    derivatives, _ = model.derivatives_near(maximum.params)
    fit = LogitFit(
        design=design,
        columns=columns,
        params=maximum.params,
        information=derivatives.information,
        log_likelihood=model.loglike(maximum.params),
        iterations=maximum.iterations + (near.passes - 1 if near else 0),
        firth=firth,
    )
    model.release()
    if near and derivatives is near.derivatives:
        return replace(fit, gini_of_pass=near.gini, score_products=near.score_products)
    return replace(fit, gini_of_pass=derivatives.ranking.gini) if derivatives.ranking else fit


def _warm_start(start: LogitFit, used: list[int]) -> np.ndarray:
    """One Newton step from a fit with a column more or fewer."""
    if used and used[:-1] == start.used and used[-1] in start.next_steps:
        return start.next_steps[used[-1]]
    params = start.params
    removed = [position for position, column in enumerate(start.used, start=1) if column not in used]
    if removed and not start.firth:
        inverse = np.linalg.inv(start.information)
        params = params - inverse[:, removed] @ np.linalg.solve(inverse[np.ix_(removed, removed)], params[removed])
    by_column = dict(zip(start.used, params[1:], strict=True))
    return np.array([params[0], *(by_column.get(column, 0.0) for column in used)])


def _maximise(model: "BatchLogit", start: np.ndarray, **options: object) -> Any:
    """statsmodels' result, whether or not it converged."""
    with _without_warnings(), np.errstate(all="ignore"):
        return model.fit(start_params=start, disp=False, warn_convergence=False, **options)


@shared_by_threads
def _without_warnings() -> Iterator[None]:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # the caller judges convergence
        yield


def _newton(model: "BatchLogit", start: np.ndarray) -> _Maximum | None:
    """None if it does not converge, or stops where the likelihood is flat."""
    try:
        result = _maximise(model, start, method="newton", maxiter=_NEWTON_STEPS, tol=_TOLERANCE, ridge_factor=0)
    except np.linalg.LinAlgError:
        return None
    if not result.mle_retvals["converged"] or not np.isfinite(result.params).all() or _is_flat(model, result.params):
        return None
    return _Maximum(result.params, result.mle_retvals["iterations"])


def _maximum_by_climbing(model: "BatchLogit", start: np.ndarray, columns: Mapping[str, list[int]]) -> _Maximum:
    """Newton can overshoot. A method that only ever climbs gets near the maximum, if there is one."""
    near = _maximise(
        model, start, method="minimize", min_method="trust-exact", gtol=1e-7, maxiter=60, skip_hessian=True
    )
    maximum = _newton(model, near.params)
    if maximum is None:
        raise SeparationError(_separating_variable(model, near.params, columns))
    return maximum


def _penalised_maximum(model: "BatchLogit", start: np.ndarray, columns: Mapping[str, list[int]]) -> _Maximum:
    likelihood = Penalised(model, partial(_is_flat, model))
    params, steps = likelihood.maximum(start)
    if not likelihood.is_maximum(params):
        raise SeparationError(_separating_variable(model, params, columns), even_with_firth=True)
    return _Maximum(params, steps)


def _flattest_direction(model: "BatchLogit", params: np.ndarray) -> tuple[float, np.ndarray]:
    """The likelihood's least curvature, relative to the spread of the columns, and the direction that has it."""
    from scipy.linalg import eigh

    positions = [0, *(column + 1 for column in model.used)]
    spread = model.design.moments[np.ix_(positions, positions)] * model.design.rows
    curvature, directions = eigh(model.information(params), spread)
    return float(curvature[0]), directions[:, 0] * np.sqrt(np.diag(spread))


def _is_flat(model: "BatchLogit", params: np.ndarray) -> bool:
    derivatives, _ = model.derivatives_near(params)
    # A PD within e^-25 of 0 or 1 is rare, and without one no direction can be flat.
    if not derivatives.max_abs_log_odds > 25:
        return False
    curvature, _ = _flattest_direction(model, params)
    return curvature < _FLAT


def _separating_variable(model: "BatchLogit", params: np.ndarray, columns: Mapping[str, list[int]]) -> str:
    """The variable whose parameter has run furthest along the flat direction."""
    variable_of_column = [variable for variable, numbers in columns.items() for _ in numbers]
    moments = model.design.moments
    variance = np.diag(moments) - moments[0] ** 2
    deviation = np.sqrt(np.maximum(variance, 0))[1:][model.used]  # rounding can take a constant's variance below 0
    distance = np.abs(params[1:] * deviation)
    derivatives, _ = model.derivatives_near(params)
    every_row_is_fitted = derivatives.min_abs_log_odds > 8  # all directions are then flat
    if not every_row_is_fitted:
        _, direction = _flattest_direction(model, params)
        distance = distance * (np.abs(direction[1:]) + 1e-3)
    return variable_of_column[int(np.argmax(distance))]
