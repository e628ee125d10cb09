"""The models that a stepwise search of a large sample is likely to visit, so that they can share their passes.

A forecast decides nothing. The search makes every test on all the rows, and where it turns another way, it asks for a
new forecast from there.
"""

from collections.abc import Callable, Sequence

import numpy as np

from scorecard_kit.model.approximation import Approximation
from scorecard_kit.model.design import Design, all_columns, blocks_of
from scorecard_kit.model.known_fits import NearMaximum
from scorecard_kit.model.shared_passes import approach_together, is_known, near_maximum
from scorecard_kit.model.significance import Evidence, chi_square_of, evidence

_SLACK = 1.5  # a model too many costs less than the passes for one that was missed


class Forecast:
    """From the model of all the candidates, which is fitted on every row."""

    def __init__(self, design: Design, columns: dict[str, list[int]], full: NearMaximum, check_signs: bool) -> None:
        self.design, self.columns, self.check_signs = design, columns, check_signs
        self.near_full = Approximation(design.drawn(full.terms), full.params, full.derivatives)
        self.positions = {
            name: list(range(block.start + 1, block.stop + 1)) for name, block in blocks_of(columns).items()
        }
        # What weights and repeated customers do to each variance.
        self.inflation = np.ones(len(full.params))
        if full.score_products is not None:
            self.inflation = np.diag(full.score_products) / np.diag(full.derivatives.information)

    @classmethod
    def of(cls, design: Design, names: Sequence[str], check_signs: bool) -> "Forecast | None":
        """None on a small sample, and where the candidates have no model together."""
        if design.known is None:
            return None
        approach_together(design, [all_columns({name: design.columns[name] for name in names}), []])
        columns = {name: own for name, own in design.independent_columns(names).items() if own}
        full = near_maximum(design, all_columns(columns))
        return cls(design, columns, full, check_signs) if full else None

    def entries(self, model: Sequence[str], level: Callable[[int], float], most: int | None) -> list[list[str]]:
        """This model and those that follow it forward. `level` gives the p-value to enter a model of each size."""
        path = [list(model)]
        while set(model) < self.columns.keys() and (most is None or len(model) < most):
            tests = self._tests_to_enter(model)
            eligible = [name for name, test in tests.items() if test.expected_sign or not self.check_signs]
            best = min(eligible, key=lambda name: tests[name].sort_key, default=None)
            if best is None or not tests[best].p_value <= _SLACK * level(len(model)):
                break
            model = [*model, best]
            if self._is_known(model):
                break
            path.append(model)
        return path

    def removals(self, model: Sequence[str], forced: Sequence[str], level: float, most: int | None) -> list[list[str]]:
        """This model and those that follow it backward. `level` is the p-value to stay."""
        path = [list(model)]
        while set(model) <= self.columns.keys() and (tests := self._tests_to_stay(model, forced)):
            wrong = [name for name, test in tests.items() if self.check_signs and not test.expected_sign]
            if wrong:
                leaving = max(wrong, key=lambda name: abs(tests[name].statistic))
            else:
                leaving = max(tests, key=lambda name: tests[name].sort_key)
                if tests[leaving].p_value <= level / _SLACK and (most is None or len(model) <= most):
                    break
            model = [name for name in model if name != leaving]
            if self._is_known(model):
                break
            path.append(model)
        return path

    def _is_known(self, model: Sequence[str]) -> bool:
        """The path has then met an earlier one. The two ends were fitted before any path."""
        is_an_end = len(model) in (0, len(self.columns))
        return not is_an_end and is_known(self.design, [column for name in model for column in self.columns[name]])

    def _fitted(self, model: Sequence[str]) -> tuple[list[int], np.ndarray, np.ndarray]:
        """The positions of its parameters, all the parameters, and the information of all."""
        free = [0, *(position for name in model for position in self.positions[name])]
        params = self.near_full.maximum(free)
        return free, params, self.near_full.information(params)

    def _tests_to_enter(self, model: Sequence[str]) -> dict[str, Evidence]:
        free, params, information = self._fitted(model)
        explained = np.linalg.pinv(information[np.ix_(free, free)], hermitian=True) @ information[free]
        score = self.near_full.score(params)
        score, variance = score - score[free] @ explained, information - information[:, free] @ explained
        return {name: self._test(name, score, variance) for name in self.columns if name not in model}

    def _tests_to_stay(self, model: Sequence[str], forced: Sequence[str]) -> dict[str, Evidence]:
        free, params, information = self._fitted(model)
        covariance = np.zeros_like(information)
        covariance[np.ix_(free, free)] = np.linalg.pinv(information[np.ix_(free, free)], hermitian=True)
        return {name: self._test(name, params, covariance) for name in model if name not in forced}

    def _test(self, name: str, vector: np.ndarray, variance: np.ndarray) -> Evidence:
        own = self.positions[name]
        chi_square = chi_square_of(vector[own], variance[np.ix_(own, own)]) / self.inflation[own].mean()
        return evidence(self.design, name, chi_square, len(own), bool(vector[own[0]] < 0))
