"""The one loop behind forward, backward and bidirectional stepwise regression."""

import math
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import count
from typing import Literal, NamedTuple

from scorecard_kit.core.errors import ScorecardError
from scorecard_kit.core.progress import progress
from scorecard_kit.core.wording import Text, say
from scorecard_kit.model.design import Design, all_columns
from scorecard_kit.model.estimating import WRONG_SIGN, sign_offender, unfit_variables
from scorecard_kit.model.logit import LogitFit, SeparationError, fit_logit
from scorecard_kit.model.shared_passes import approach_together, is_known, near_maximum
from scorecard_kit.model.significance import (
    Evidence,
    are_tested,
    evidence,
    score_tests,
    score_tests_together,
    wald_test,
)
from scorecard_kit.selection.reasons import FORCED_IN, as_text, as_texts
from scorecard_kit.selection.stepwise_forecast import Forecast
from scorecard_kit.selection.stepwise_rules import StepRules, entry_level

SEPARATION = say("selection.separation")
_ROWS_FOR_A_TERM = 5  # with fewer of the rarer outcome, a full model can separate by chance


class TooManyCandidatesError(ScorecardError):
    """Backward selection has no full model to start from."""


class RunnerUp(NamedTuple):
    variable: str | None = None
    value: float = math.nan  # its p-value, AIC or BIC, whichever decided the step


class Move(NamedTuple):
    """A variable that enters or leaves, and the model that results."""

    action: Literal["enter", "remove"]
    variable: str
    evidence: Evidence
    fit: LogitFit
    reason: Text
    runner_up: RunnerUp = RunnerUp()


def _runner_up(behind: Sequence[str], tests: Mapping[str, Evidence]) -> RunnerUp:
    return RunnerUp(behind[0], tests[behind[0]].p_value) if behind else RunnerUp()


class Search:
    """Holds the current model and the moves that led to it."""

    def __init__(
        self, design: Design, names: Sequence[str], forced: Sequence[str], rules: StepRules, separating: Sequence[str]
    ) -> None:
        if rules.max_variables is not None and len(forced) > rules.max_variables:
            raise ScorecardError(
                f"force_in= has {len(forced)} variables, more than max_variables={rules.max_variables}. Change one."
            )
        self.design = design
        self.forced = list(forced)
        self.rules = rules
        self.check_signs = rules.sign_check and design.on_woe
        self.pool = [name for name in names if name in design.columns]
        # Out-of-fold WoE blurs a separation that the final fit would meet, so the caller names those variables.
        self.barred = {name: SEPARATION for name in separating if name not in forced} | as_texts(design.unusable)
        usable = [name for name in dict.fromkeys(self.forced + self.pool) if name not in self.barred]
        self.forecast = Forecast.of(design, usable, self.check_signs) if rules.criterion == "p_value" else None
        unfit_variables(design, forced, forced)  # raises if a forced variable cannot be fitted
        self.tried: int | None = None  # set while the level to enter is being found
        self.refused: dict[str, Text] = {}  # by the last attempt to enter
        self.moves: list[Move] = []
        self.repeating_move: Move | None = None  # set if the search ended by coming back to an earlier model
        self.firth = False
        self.model = fit_logit(design, [])
        self.start = self.model

    def run(self) -> None:
        """Step until no move is left, or until a model would repeat."""
        self._begin()
        visited = {frozenset(self.model.variables)}
        for _ in progress(count(), f"Stepwise, {self.rules.direction}", "step"):
            move = self._next_move()
            if move is None:
                break
            repeats = frozenset(move.fit.variables) in visited
            # As in SAS, a variable that fails the test to stay does go, even if that ends the search.
            if not repeats or move.action == "remove":
                self._take(move)
            if repeats:
                while forced_out := self._required_removal():
                    self._take(forced_out)
                self.repeating_move = move
                break
            visited.add(frozenset(self.model.variables))

    def automatic_level(self, tried: int) -> float:
        """Step forward while each entrant meets the level for its place, and give the first level that none met."""
        self.rules = replace(self.rules, direction="forward")
        self.tried = tried
        self._begin()
        while True:
            self.rules = replace(self.rules, p_enter=self._level_to_enter(len(self.model.variables)))
            if (move := self._strongest()) is None:
                return self.rules.p_enter
            self.model = move.fit

    def _level_to_enter(self, size: int) -> float:
        """For a model of this many variables."""
        return self.rules.p_enter if self.tried is None else entry_level(size - len(self.forced) + 1, self.tried)

    def _columns_of(self, variables: Sequence[str]) -> list[int]:
        return all_columns(self.design.independent_columns(variables))

    def _share_passes(self, models: Sequence[Sequence[str]]) -> None:
        """On a large sample, so that fitting each of these then needs no pass of its own."""
        if self.design.is_large and not self.firth:
            approach_together(self.design, [self._columns_of(variables) for variables in models])

    def _prepare_entries(self, variables: Sequence[str]) -> None:
        """Fit and test together the models that are likely to follow from this one."""
        if self.forecast is None or self.firth:
            return
        path = self.forecast.entries(variables, self._level_to_enter, self.rules.max_variables)
        self._share_passes(path)
        fits = []
        for model in path:
            if near_maximum(self.design, self._columns_of(model)):
                with suppress(SeparationError):  # the search meets it again, if it comes this way
                    fits.append(self._fit(model))
        if fits:
            score_tests_together([(fit, self._outside_of(fit)) for fit in fits])

    def _prepare_removals(self, variables: Sequence[str]) -> None:
        if self.forecast is not None and not self.firth and self.rules.direction == "backward":
            self._share_passes(
                self.forecast.removals(variables, self.forced, self.rules.p_stay, self.rules.max_variables)
            )

    def _is_new(self, variables: Sequence[str]) -> bool:
        return self.forecast is not None and not is_known(self.design, self._columns_of(variables))

    def _fit(self, variables: Sequence[str]) -> LogitFit:
        return fit_logit(self.design, variables, self.model, self.firth)

    def _begin(self) -> None:
        self._share_passes([self.forced[: place + 1] for place in range(len(self.forced))])
        for name in self.forced:
            try:
                fit = self._fit([*self.model.variables, name])
            except SeparationError:
                self.firth = True
                fit = self._fit([*self.model.variables, name])
            self._take(Move("enter", name, wald_test(fit, name), fit, FORCED_IN))
        if self.rules.direction == "backward":
            self.model = self.start = self._full_model()

    def _full_model(self) -> LogitFit:
        """Every candidate but the collinear ones and those that separate."""
        rarer_rows = self.design.scarcer_rows
        while True:
            names = [name for name in dict.fromkeys(self.forced + self.pool) if name not in self.barred]
            unfit = unfit_variables(self.design, names, self.forced)
            kept = [name for name in names if name not in unfit]
            terms = sum(len(self.design.columns[name]) for name in kept)
            if terms >= rarer_rows and len(kept) > len(self.forced) + 1:
                raise self._too_many(names)
            try:
                fit = self._fit(kept)
            except SeparationError as error:
                removable = [name for name in kept if name not in self.forced]
                blamed = error.variable if error.variable in removable else removable[-1]
                if terms * _ROWS_FOR_A_TERM > rarer_rows and not self._separates_alone(blamed):
                    raise self._too_many(names) from error
                self.barred[blamed] = SEPARATION
            else:
                self.barred |= as_texts(unfit)
                return fit

    def _separates_alone(self, name: str) -> bool:
        try:
            fit_logit(self.design, [name])
        except SeparationError:
            return True
        return False

    def _too_many(self, names: Sequence[str]) -> TooManyCandidatesError:
        return TooManyCandidatesError(
            f"Backward selection starts from a full model, and {len(names):,} candidates are too many for "
            f"{self.design.rows:,} rows with {self.design.scarcer_rows:,} of the rarer outcome. Screen them first and "
            "pass fewer in variables=, or select forward or bidirectionally."
        )

    def _take(self, move: Move) -> None:
        self.model = move.fit
        self.moves.append(move)

    @property
    def removable(self) -> list[str]:
        return [name for name in self.model.variables if name not in self.forced]

    @property
    def outside(self) -> list[str]:
        """The candidates that may yet enter."""
        return self._outside_of(self.model)

    def _outside_of(self, fit: LogitFit) -> list[str]:
        return [name for name in self.pool if name not in fit.columns and name not in self.barred]

    @property
    def full(self) -> bool:
        return self.rules.max_variables is not None and len(self.model.variables) >= self.rules.max_variables

    def _without(self, name: str) -> LogitFit:
        others = self._others(name)
        if self._is_new(others):
            self._prepare_removals(others)
        return self._fit(others)

    def _others(self, name: str) -> list[str]:
        return [other for other in self.model.variables if other != name]

    def test_to_stay(self, name: str) -> Evidence:
        fit = self.model
        if len(fit.used) < sum(len(self.design.columns[other]) for other in fit.variables):
            # Variables share a column, such as an indicator for missing. Credit this one only with its own.
            fit = self._fit([*(other for other in fit.variables if other != name), name])
            if name not in fit.columns:
                return Evidence(statistic=0.0, p_value=1.0, df=0, expected_sign=True)
        return wald_test(fit, name)

    def _next_move(self) -> Move | None:
        if required := self._required_removal():
            return required
        may_remove = self.rules.direction != "forward"
        may_enter = self.rules.direction != "backward" and not self.full
        self.refused = {}
        if self.rules.criterion == "p_value":
            if may_remove and any(self.test_to_stay(name).p_value > self.rules.p_stay for name in self.removable):
                return self._weakest()
            return self._strongest() if may_enter else None
        moves: list[Move] = []
        if may_remove:
            moves += self._removals()
        if may_enter:
            moves += self._entries()
        if not moves:
            return None
        best = self._best_by_criterion(moves)
        return best if self._criterion(best.fit) < self._criterion(self.model) - 1e-9 else None

    def _required_removal(self) -> Move | None:
        """A removal that the sign check, the VIF limit or the maximum count demands."""
        rules = self.rules
        if not self.removable:
            return None
        if self.check_signs and (name := sign_offender(self.model, self.forced)):
            return Move("remove", name, self.test_to_stay(name), self._without(name), as_text(WRONG_SIGN))
        if rules.max_vif is not None:
            vif = self.design.vif(self.model.columns)
            name = max(reversed(self.removable), key=lambda variable: round(vif[variable], 9))
            if vif[name] > rules.max_vif:
                reason = say("selection.removed_for_vif", vif=vif[name], limit=rules.max_vif)
                return Move("remove", name, self.test_to_stay(name), self._without(name), reason)
        if rules.max_variables is not None and len(self.model.variables) > rules.max_variables:
            move = self._weakest() if rules.criterion == "p_value" else self._best_by_criterion(list(self._removals()))
            return move._replace(reason=say("selection.removed_for_size", limit=rules.max_variables))
        return None

    def _weakest(self) -> Move:
        """The removal of the variable with the largest p-value to stay."""
        tests = {name: self.test_to_stay(name) for name in self.removable}
        name, *behind = sorted(tests, key=lambda name: tests[name].sort_key)[::-1]  # of two that tie, the later goes
        reason = say("selection.fails_to_stay", p_value=tests[name].p_value, p_stay=self.rules.p_stay)
        return Move("remove", name, tests[name], self._without(name), reason, _runner_up(behind, tests))

    def _strongest(self) -> Move | None:
        """The entry of the variable with the smallest p-value that meets the level and that no rule refuses."""
        if not are_tested(self.model, self.outside):
            self._prepare_entries(self.model.variables)
        tests = score_tests(self.model, self.outside)
        eligible = [name for name, test in tests.items() if test.expected_sign or not self.check_signs]
        order = sorted(eligible, key=lambda name: tests[name].sort_key)
        for place, name in enumerate(order):
            if not tests[name].p_value <= self.rules.p_enter:  # a p-value of NaN fails too
                break
            if fit := self._fit_with(name):
                runner_up = _runner_up(order[place + 1 :], tests)
                return Move("enter", name, tests[name], fit, say("selection.smallest_p_value"), runner_up)
        return None

    def _fit_with(self, name: str) -> LogitFit | None:
        """The model with one more variable, unless a rule refuses it."""
        names = [*self.model.variables, name]
        columns = self.design.independent_columns(names)
        if not columns[name]:
            return None
        if reason := self._vif_refusal(columns):
            self.refused[name] = reason
            return None
        try:
            if self._is_new(names):
                self._prepare_entries(names)
            fit = self._fit(names)
        except SeparationError:
            self.refused[name] = SEPARATION
            return None
        if reason := self._sign_refusal(name, fit):
            self.refused[name] = reason
            return None
        return fit

    def _vif_refusal(self, columns: Mapping[str, list[int]]) -> Text | None:
        limit = self.rules.max_vif
        if limit is None:
            return None
        before = self.design.vif(self.model.columns)
        # Forced variables may be over the limit among themselves; that is not the newcomer's doing.
        raised = [vif for name, vif in self.design.vif(columns).items() if vif > limit and before.get(name, 0) <= limit]
        return say("selection.would_raise_vif", vif=max(raised), limit=limit) if raised else None

    def _sign_refusal(self, newcomer: str, fit: LogitFit) -> Text | None:
        if not self.check_signs:
            return None
        # A forced variable's sign is judged in the final fit, and keeps no other variable out.
        excused = [*self.forced, *self.model.wrong_signs()]
        newly_wrong = [name for name in fit.wrong_signs() if name not in excused]
        if newcomer in newly_wrong:
            return say("selection.wrong_sign_beside_others")
        # Only the bidirectional search can remove a variable that the newcomer turns round.
        if newly_wrong and self.rules.direction == "forward":
            return say("selection.would_reverse_sign", variable=newly_wrong[0])
        return None

    def _criterion(self, fit: LogitFit) -> float:
        return fit.criterion(self.rules.criterion)

    def _likelihood_ratio(self, name: str, larger: LogitFit, smaller: LogitFit) -> Evidence:
        chi_square = 2 * (larger.log_likelihood - smaller.log_likelihood) / self.design.repetition
        expected_sign = bool(larger.params[larger.positions(name)[0]] < 0)
        return evidence(self.design, name, chi_square, max(len(larger.used) - len(smaller.used), 1), expected_sign)

    def _removals(self) -> Iterator[Move]:
        self._share_passes([self._others(name) for name in self.removable])
        for name in reversed(self.removable):  # of two that tie, the later goes
            fit = self._without(name)
            reason = say("selection.lowest_without", criterion=self.rules.criterion.upper())
            yield Move("remove", name, self._likelihood_ratio(name, self.model, fit), fit, reason)

    def _entries(self) -> Iterator[Move]:
        self._share_passes([[*self.model.variables, name] for name in self.outside])
        for name in self.outside:
            if fit := self._fit_with(name):
                reason = say("selection.lowest_with", criterion=self.rules.criterion.upper())
                yield Move("enter", name, self._likelihood_ratio(name, fit, self.model), fit, reason)

    def _best_by_criterion(self, moves: Sequence[Move]) -> Move:
        best, *behind = sorted(moves, key=lambda move: round(self._criterion(move.fit), 7))
        if not behind:
            return best
        return best._replace(runner_up=RunnerUp(behind[0].variable, self._criterion(behind[0].fit)))
