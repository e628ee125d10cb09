"""The one loop behind forward, backward and bidirectional stepwise regression."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import count
from typing import Any, NamedTuple

from scorecard_kit.core.errors import ScorecardError, check_choice, check_number
from scorecard_kit.core.progress import progress
from scorecard_kit.core.wording import say
from scorecard_kit.model.design import Design
from scorecard_kit.model.fitting import WRONG_SIGN, sign_offender, unfit_variables
from scorecard_kit.model.logit import LogitFit, SeparationError, fit_logit
from scorecard_kit.model.significance import Evidence, evidence, score_tests, wald_test

DIRECTIONS = ("forward", "backward", "bidirectional")
CRITERIA = ("p_value", "aic", "bic")
FALSE_DISCOVERY_RATE, FIRST_ENTRY, LOOSEST_LEVEL = 0.15, 0.05, 0.05
SEPARATION = say("selection.separation")
_ROWS_FOR_A_TERM = 5  # with fewer of the rarer outcome, a full model can separate by chance


class TooManyCandidatesError(ScorecardError):
    """Backward selection has no full model to start from."""


@dataclass(frozen=True)
class StepRules:
    direction: str
    criterion: str
    p_enter: float
    p_stay: float
    max_variables: int | None
    max_vif: float | None
    sign_check: bool

    def __post_init__(self) -> None:
        check_choice("direction", self.direction, DIRECTIONS)
        check_choice("criterion", self.criterion, CRITERIA)
        check_number("p_enter", self.p_enter, 0, 1)
        check_number("p_stay", self.p_stay, 0, 1)
        check_number("max_variables", self.max_variables, 1, whole=True, optional=True)
        check_number("max_vif", self.max_vif, 1, optional=True)


def entry_level(place: int, tried: int) -> float:
    """The p-value at which a variable may be the `place`-th to enter, of `tried` candidates.

    These are Benjamini and Gavrilov's levels, which hold the expected share of false entrants to the false discovery
    rate. The first is stricter, so that a list of pure noise gives any model only one time in twenty.
    """
    rate, place = FALSE_DISCOVERY_RATE, min(place, tried)
    level = FIRST_ENTRY / tried if place == 1 else place * rate / (tried + 1 - place * (1 - rate))
    return float(f"{min(level, LOOSEST_LEVEL):.2g}")


class Move(NamedTuple):
    action: str
    variable: str
    evidence: Evidence
    fit: LogitFit
    reason: str
    runner_up: str | None = None
    runner_up_value: float = math.nan  # its p-value, AIC or BIC, whichever decided the step


class Search:
    """Holds the current model and the trail that led to it."""

    def __init__(
        self, design: Design, names: Sequence[str], forced: Sequence[str], rules: StepRules, separating: Sequence[str]
    ) -> None:
        if rules.max_variables is not None and len(forced) > rules.max_variables:
            raise ScorecardError(
                f"force_in= has {len(forced)} variables, more than max_variables={rules.max_variables}. Change one."
            )
        self.design, self.forced, self.rules = design, list(forced), rules
        self.check_signs = rules.sign_check and design.on_woe
        unfit_variables(design, forced, forced)
        self.pool = [name for name in names if name in design.columns]
        # Out-of-fold WoE blurs a separation that the final fit would meet, so the caller names those variables.
        self.barred = {name: SEPARATION for name in separating if name not in forced} | dict(design.unusable)
        self.refused: dict[str, str] = {}  # by the last attempt to enter
        self.trail: list[dict[str, Any]] = []
        self.firth = False
        self.model = fit_logit(design, [])
        self.start = self.model

    def run(self) -> str:
        """Step until nothing changes, and say why it stopped."""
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
                verb = "Removing" if move.action == "remove" else "Entering"
                return f"{verb} {move.variable} gives a model that was tried before, so the steps would repeat."
            visited.add(frozenset(self.model.variables))
        return self._why_stopped()

    def automatic_level(self, tried: int) -> float:
        """Step forward while each entrant meets the level for its place, and give the first level that none met."""
        self.rules = replace(self.rules, direction="forward")
        self._begin()
        while True:
            self.rules = replace(self.rules, p_enter=entry_level(len(self._free) + 1, tried))
            if (move := self._strongest()) is None:
                return self.rules.p_enter
            self.model = move.fit

    def _fit(self, variables: Sequence[str]) -> LogitFit:
        return fit_logit(self.design, variables, self.model, self.firth)

    def _begin(self) -> None:
        for name in self.forced:
            try:
                fit = self._fit([*self.model.variables, name])
            except SeparationError:
                self.firth = True
                fit = self._fit([*self.model.variables, name])
            self._take(Move("enter", name, wald_test(fit, name), fit, "Forced in."))
        if self.rules.direction == "backward":
            self.model = self.start = self._full_model()

    def _full_model(self) -> LogitFit:
        """Every candidate but the collinear ones and those that separate."""
        scarce = self.design.scarcer_rows
        while True:
            names = [name for name in dict.fromkeys(self.forced + self.pool) if name not in self.barred]
            unfit = unfit_variables(self.design, names, self.forced)
            kept = [name for name in names if name not in unfit]
            terms = sum(len(self.design.columns[name]) for name in kept)
            if terms >= scarce and len(kept) > len(self.forced) + 1:
                raise self._too_many(names)
            try:
                fit = self._fit(kept)
            except SeparationError as error:
                free = [name for name in kept if name not in self.forced]
                blamed = error.variable if error.variable in free else free[-1]
                if terms * _ROWS_FOR_A_TERM > scarce and not self._separates_alone(blamed):
                    raise self._too_many(names) from error
                self.barred[blamed] = SEPARATION
            else:
                self.barred |= unfit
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
        self.model = fit = move.fit
        self.trail.append(
            {
                "action": move.action,
                "variable": move.variable,
                "statistic": move.evidence.statistic,
                "p_value": move.evidence.p_value,
                "aic": fit.criterion("aic"),
                "bic": fit.criterion("bic"),
                "gini": fit.gini,
                "df": move.evidence.df,
                "variables": len(fit.variables),
                "runner_up": move.runner_up,
                "runner_up_value": move.runner_up_value,
                "reason": move.reason,
            }
        )

    @property
    def _free(self) -> list[str]:
        return [name for name in self.model.variables if name not in self.forced]

    @property
    def outside(self) -> list[str]:
        return [name for name in self.pool if name not in self.model.columns and name not in self.barred]

    @property
    def full(self) -> bool:
        return self.rules.max_variables is not None and len(self.model.variables) >= self.rules.max_variables

    def _without(self, name: str) -> LogitFit:
        return self._fit([other for other in self.model.variables if other != name])

    def test_to_stay(self, name: str) -> Evidence:
        fit = self.model
        if len(fit.used) < sum(len(self.design.columns[other]) for other in fit.variables):
            # Variables share a column, such as an indicator for missing. Credit this one only with its own.
            fit = self._fit([*(other for other in fit.variables if other != name), name])
            if name not in fit.columns:
                return Evidence(0.0, 1.0, 0, True)
        return wald_test(fit, name)

    def _next_move(self) -> Move | None:
        if required := self._required_removal():
            return required
        removes, enters = self.rules.direction != "forward", self.rules.direction != "backward" and not self.full
        self.refused = {}
        if self.rules.criterion == "p_value":
            if removes and any(self.test_to_stay(name).p_value > self.rules.p_stay for name in self._free):
                return self._weakest()
            return self._strongest() if enters else None
        best = self._best_by_criterion([*(self._removals() if removes else ()), *(self._entries() if enters else ())])
        improves = best and self._criterion(best.fit) < self._criterion(self.model) - 1e-9
        return best if improves else None

    def _required_removal(self) -> Move | None:
        """A removal that the sign check, the VIF limit or the maximum count demands."""
        rules, model = self.rules, self.model
        if not self._free:
            return None
        if self.check_signs and (name := sign_offender(model, self.forced)):
            return Move("remove", name, self.test_to_stay(name), self._without(name), WRONG_SIGN)
        if rules.max_vif is not None:
            vif = self.design.vif(model.columns)
            name = max(reversed(self._free), key=lambda free: round(vif[free], 9))
            if vif[name] > rules.max_vif:
                reason = f"Its VIF of {vif[name]:.3g} is above {rules.max_vif:g}."
                return Move("remove", name, self.test_to_stay(name), self._without(name), reason)
        if rules.max_variables is not None and len(model.variables) > rules.max_variables:
            move = self._weakest() if rules.criterion == "p_value" else self._best_by_criterion(list(self._removals()))
            return move and move._replace(reason=f"The weakest while there are more than {rules.max_variables}.")
        return None

    def _weakest(self) -> Move | None:
        tests = {name: self.test_to_stay(name) for name in self._free}
        order = sorted(tests, key=lambda name: tests[name].weakness)[::-1]
        if not order:
            return None
        name = order[0]
        reason = f"Its p-value to stay, {tests[name].p_value:.3g}, is above {self.rules.p_stay:g}."
        runner_up = (order[1], tests[order[1]].p_value) if len(order) > 1 else ()
        return Move("remove", name, tests[name], self._without(name), reason, *runner_up)

    def _strongest(self) -> Move | None:
        tests = score_tests(self.model, self.outside)
        eligible = [name for name, test in tests.items() if test.expected_sign or not self.check_signs]
        order = sorted(eligible, key=lambda name: tests[name].weakness)
        for place, name in enumerate(order):
            if not tests[name].p_value <= self.rules.p_enter:
                break
            if fit := self._fit_with(name):
                runner_up = (order[place + 1], tests[order[place + 1]].p_value) if place + 1 < len(order) else ()
                return Move("enter", name, tests[name], fit, "The smallest p-value to enter.", *runner_up)
        return None

    def _fit_with(self, name: str) -> LogitFit | None:
        """The model with one more variable, unless a rule refuses it."""
        names, limit = [*self.model.variables, name], self.rules.max_vif
        columns = self.design.independent_columns(names)
        if not columns[name]:
            return None
        if limit is not None:
            after, before = self.design.vif(columns), self.design.vif(self.model.columns)
            # Forced variables may be over the limit among themselves; that is not the newcomer's doing.
            over = {other: vif for other, vif in after.items() if vif > limit and before.get(other, 0) <= limit}
            if over:
                self.refused[name] = f"It would raise a VIF to {max(over.values()):.3g}, above {limit:g}."
                return None
        try:
            fit = self._fit(names)
        except SeparationError:
            self.refused[name] = SEPARATION
            return None
        # A forced variable's sign is judged in the final fit, and keeps no other variable out.
        excused = [*self.forced, *self.model.wrong_signs()]
        reversed_now = [other for other in fit.wrong_signs() if other not in excused] if self.check_signs else []
        # Only the bidirectional search can remove a variable that the newcomer turns round.
        stuck = [other for other in reversed_now if other == name or self.rules.direction == "forward"]
        if stuck:
            self.refused[name] = (
                "Wrong sign beside the others." if name in stuck else f"It would reverse the sign of {stuck[0]}."
            )
            return None
        return fit

    def _criterion(self, fit: LogitFit) -> float:
        return fit.criterion(self.rules.criterion)

    def _likelihood_ratio(self, name: str, larger: LogitFit, smaller: LogitFit) -> Evidence:
        chi_square = 2 * (larger.log_likelihood - smaller.log_likelihood) / self.design.repetition
        expected_sign = bool(larger.params[larger.positions(name)[0]] < 0)
        return evidence(self.design, name, chi_square, max(len(larger.used) - len(smaller.used), 1), expected_sign)

    def _removals(self) -> Iterator[Move]:
        for name in reversed(self._free):  # of two that tie, the later goes
            fit = self._without(name)
            reason = f"The {self.rules.criterion.upper()} is lowest without it."
            yield Move("remove", name, self._likelihood_ratio(name, self.model, fit), fit, reason)

    def _entries(self) -> Iterator[Move]:
        for name in self.outside:
            if fit := self._fit_with(name):
                reason = f"The {self.rules.criterion.upper()} is lowest with it."
                yield Move("enter", name, self._likelihood_ratio(name, fit, self.model), fit, reason)

    def _best_by_criterion(self, moves: list[Move]) -> Move | None:
        moves.sort(key=lambda move: round(self._criterion(move.fit), 7))
        if len(moves) < 2:
            return moves[0] if moves else None
        return moves[0]._replace(runner_up=moves[1].variable, runner_up_value=self._criterion(moves[1].fit))

    def _why_stopped(self) -> str:
        rules = self.rules
        if not self.pool:
            return "No candidate can be fitted."
        if rules.direction != "backward" and self.full:
            return f"The model has the most variables allowed, {rules.max_variables}."
        if rules.direction == "forward" and not self.outside:
            return "Every candidate has entered."
        if rules.direction == "backward" and not self._free:
            return "Every variable that could be removed has been."
        if rules.criterion != "p_value":
            return f"No step that is allowed lowers the {rules.criterion.upper()}."
        enter = (
            f"no {'other ' * bool(self.model.variables)}candidate qualifies to enter at a p-value of {rules.p_enter:g}"
        )
        stay = f"every variable qualifies to stay at a p-value of {rules.p_stay:g}"
        both = f"{stay}, and {enter}" if self._free else enter
        text = {"forward": enter, "backward": stay, "bidirectional": both}[rules.direction]
        return f"{text[0].upper()}{text[1:]}."
