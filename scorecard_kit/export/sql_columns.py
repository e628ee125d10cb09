"""A card as SQL expressions, in stages of which each reads the ones before."""

from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby
from typing import NamedTuple

import numpy as np

from scorecard_kit.core.rules import Rules, Test
from scorecard_kit.core.scorecard import Characteristic, Scorecard, UnseenPolicy
from scorecard_kit.export.dialect import Dialect, among, indent_continuation, number
from scorecard_kit.export.printing import PointsStep, Ranking, letters_to_fold, points_steps, reason_names, reason_text

VALUES = "card_values"
POINTS = "card_points"
RANKS = "card_ranks"
TOTALS = "card_totals"
Stage = dict[str, str]  # each new column's name, and its expression
Refer = Callable[[str, str], str]  # takes a stage and a column's name, and gives how a later stage spells that column

_CUTS_OF_A_FLAG = ((0,), (0.5,), (1,))
_ROOM_FOR_ENDINGS = 13  # bytes that a shortened stem leaves for its position and for an ending such as _points


class When(NamedTuple):
    condition: str
    result: str


def case(branches: list[When], otherwise: str | None = None) -> str:
    lines = [f"WHEN {branch.condition} THEN {branch.result}" for branch in branches]
    if otherwise is not None:
        lines.append(f"ELSE {otherwise}")
    if len(branches) == 1:
        return f"CASE {' '.join(lines)} END"
    return "\n  ".join(["CASE", *lines]) + "\nEND"


@dataclass(frozen=True)
class _Variable:
    """The expressions for one variable. `<stem>_value` is its number, or for a category its level."""

    characteristic: Characteristic
    stem: str
    trusted: bool  # whether its column is known to have the type that the card expects
    policy: UnseenPolicy
    dialect: Dialect
    refer: Refer

    @property
    def _rules(self) -> Rules:
        return self.characteristic.bins.rules

    @cached_property
    def _steps(self) -> list[PointsStep]:
        return points_steps(self.characteristic, self.policy, self.dialect.knows_types)

    @cached_property
    def _letters(self) -> dict[str, str]:
        return letters_to_fold(self.characteristic)

    @property
    def _is_read_one_way(self) -> bool:
        """Whether it is read only as a number or only as text, and not as both."""
        if self._rules.is_numeric:
            may_be_boolean = self.characteristic.bins.cuts in _CUTS_OF_A_FLAG
            return self.trusted and not self._rules.texts and not may_be_boolean
        return not self._rules.numbers and not self._rules.typed_numbers

    @property
    def _nan_is_ambiguous(self) -> bool:
        """Held as a number NaN is missing, while as text it is a level like any other."""
        return self.dialect.has_nan and not self._rules.reads_like_amounts

    def readings(self, column: str) -> Stage:
        """The variable's columns in the first stage."""
        return self._amount_readings(column) if self._rules.is_numeric else self._level_readings(column)

    def _amount_readings(self, column: str) -> Stage:
        dialect = self.dialect
        if not self._is_read_one_way:
            return {
                f"{self.stem}_value": dialect.number_in(column),
                f"{self.stem}_text": dialect.tidy(dialect.as_text(column)),
            }
        limits = np.array([*self.characteristic.bins.cuts, *self._rules.numbers])
        with np.errstate(over="ignore"):
            moved_by_single_precision = bool((limits != limits.astype(np.float32)).any())
        return {f"{self.stem}_value": dialect.amount(column, precise=moved_by_single_precision)}

    def _level_readings(self, column: str) -> Stage:
        dialect = self.dialect
        level = dialect.folded(dialect.tidy(dialect.as_text(column)), self._letters)
        is_surely_text = self._is_read_one_way and self.trusted
        if dialect.knows_types and self._nan_is_ambiguous and not is_surely_text:
            is_nan = f"{dialect.holds_number(column)} AND LOWER({dialect.as_text(column)}) = 'nan'"
            level = case([When(is_nan, "NULL")], level)
        readings = {f"{self.stem}_value": level}
        if not self._is_read_one_way:
            readings[f"{self.stem}_number"] = dialect.number_in(column)
        if self._rules.typed_numbers and dialect.knows_types:
            readings[f"{self.stem}_held"] = case([When(dialect.holds_number(column), "1")], "0")
        return readings

    def _reading(self, ending: str) -> str:
        return self.refer(VALUES, f"{self.stem}_{ending}")

    def _conditions(self, step: PointsStep) -> list[str]:
        """The step's test holds if any of these does. There are none where the column's type rules it out."""
        dialect = self.dialect
        operand = step.operand
        text = self._reading("text" if self._rules.is_numeric and not self._is_read_one_way else "value")
        amount = self._reading("value" if self._rules.is_numeric else "number")
        match step.test:
            case Test.MISSING:
                return [f"{text} IS NULL"]
            case Test.TEXT:
                return dialect.is_level(text, operand, self._letters, self.characteristic.bins.case_sensitive)
            case Test.MISSING_WORD if not self._is_read_one_way:
                return [among(f"LOWER({text})", list(map(dialect.level_literal, operand)))]
            case Test.MARK:
                return [" OR ".join(dialect.contains(text, sign) for sign in operand)]
            case Test.HELD_NUMBER:
                return [f"{self._reading('held')} = 1 AND ({among(amount, list(map(dialect.limit, operand)))})"]
            case Test.NUMBER:
                return [among(amount, list(map(dialect.limit, operand)))]
            case Test.COMPARE:
                return [f"{amount} {operand.operator} {dialect.limit(operand.cut)}"]
            case Test.ANY_NUMBER:
                return [f"{amount} IS NOT NULL"]
        return []

    def _conditions_of(self, test: Test) -> list[str]:
        return [condition for step in self._steps if step.test is test for condition in self._conditions(step)]

    def _refusals(self) -> Iterator[str]:
        """The conditions under which this engine could misread the value, so that it gets no points."""
        value = self._reading("value")
        if self._rules.is_numeric and self._is_read_one_way and (is_stray_text := self.dialect.is_no_amount(value)):
            yield is_stray_text
        could_be_nan = self._nan_is_ambiguous and not self._is_read_one_way and not self.dialect.knows_types
        if could_be_nan and "nan" not in map(str.lower, self._rules.texts):
            yield f"LOWER({value}) = 'nan'"

    def points(self) -> str:
        branches = [When(condition, "NULL") for condition in self._refusals()]
        otherwise = None
        for step in self._steps:
            points = "NULL" if step.points is None else number(step.points)
            branches += [When(condition, points) for condition in self._conditions(step)]
            if step.test is Test.OTHERWISE:
                otherwise = points
        return case(branches, otherwise)

    def is_unseen(self) -> str:
        """An expression that is 1 for an unseen value and 0 for any other. Blank if no value is unseen."""
        steps = list(self._steps)
        unseen_otherwise = steps[-1].unseen
        while steps and steps[-1].unseen == unseen_otherwise:  # the ELSE covers these
            steps.pop()
        branches = [
            When(condition, str(int(step.unseen)))
            for step in _with_levels_pooled(steps)
            for condition in self._conditions(step)
        ]
        if branches:
            return case(branches, str(int(unseen_otherwise)))
        return "1" if unseen_otherwise else ""

    def is_missing(self) -> str:
        (is_null,) = self._conditions_of(Test.MISSING)
        is_missing_word = self._conditions_of(Test.MISSING_WORD)
        if not is_missing_word:
            return is_null
        if self._rules.is_numeric:  # a special code may be such a word, as NA is
            is_missing_word += [f"NOT ({is_code})" for is_code in self._conditions_of(Test.TEXT)]
        return f"({is_null} OR {' AND '.join(is_missing_word)})"


def _with_levels_pooled(steps: list[PointsStep]) -> Iterator[PointsStep]:
    """Neighbouring steps for levels become one list, where only `unseen` matters and they agree on it."""
    for (test, _), neighbours in groupby(steps, key=lambda step: (step.test, step.unseen)):
        alike = list(neighbours)
        if test is Test.TEXT:
            yield alike[0]._replace(operand=[level for step in alike for level in step.operand])
        else:
            yield from alike


def column_stems(card: Scorecard, sources: Mapping[str, str], dialect: Dialect, prefix: str) -> dict[str, str]:
    """How the names of each variable's new columns begin: with its own name, wherever the engine allows that."""
    longest_ending = "_points" if dialect.lateral else "_points_0123ab"  # a working column may have a tag

    def as_compared(stem: str) -> str:
        return dialect.stored_name(stem) if dialect.heeds_case_of_names else stem.lower()

    stems: dict[str, str] = {}

    def is_usable(stem: str) -> bool:
        is_taken = as_compared(stem) in map(as_compared, stems.values())
        return not is_taken and dialect.is_valid_name(stem + longest_ending)

    for position, name in enumerate(card.variables, start=1):
        source_bytes = f"{prefix}{sources[name]}".encode()
        shortened = source_bytes[: dialect.longest_name - _ROOM_FOR_ENDINGS].decode(errors="ignore")
        preferred = [f"{prefix}{name}", f"{shortened}_{position}"]
        stems[name] = next(filter(is_usable, preferred), f"{prefix}variable_{position}")
    return stems


def scoring_stages(
    card: Scorecard,
    dialect: Dialect,
    *,
    columns: Mapping[str, str],
    stems: Mapping[str, str],
    refer: Refer,
    trusted: Collection[str],
    rankings: Mapping[str, Ranking],
    reasons: int,
    prefix: str,
) -> dict[str, Stage]:
    """The values, points, ranks and totals, in that order. There are ranks only if there are reasons.

    `columns` spells each variable's column in SQL, and `trusted` names the variables whose column has the right type.
    """
    variables = {
        name: _Variable(characteristic, stems[name], name in trusted, card.unseen_policy, dialect, refer)
        for name, characteristic in card.characteristics.items()
    }
    stages: dict[str, Stage] = {VALUES: {}, POINTS: {}}
    for name, variable in variables.items():
        stages[VALUES] |= variable.readings(columns[name])
        stages[POINTS][f"{variable.stem}_points"] = variable.points()
    stages[POINTS][f"{prefix}unseen"] = _unseen(list(variables.values()))

    points = {name: refer(POINTS, f"{stem}_points") for name, stem in stems.items()}
    if rankings:
        stages[RANKS] = {f"{stems[name]}_rank": _rank(name, ranking, points) for name, ranking in rankings.items()}

    score = _score(card, dialect, points)
    stages[TOTALS] = {f"{prefix}score": score, f"{prefix}pd": _probability_of_default(card, dialect, score)}
    for rank, reason in enumerate(reason_names(card, reasons), start=1):
        ranks = {name: refer(RANKS, f"{stem}_rank") for name, stem in stems.items()}
        stages[TOTALS][prefix + reason] = _reason(card, dialect, rank, points, ranks)
    return stages


def _unseen(variables: list[_Variable]) -> str:
    all_missing = "\n    AND ".join(variable.is_missing() for variable in variables)
    terms = [variable.is_unseen() for variable in variables]
    count = "\n+ ".join(term for term in terms if term) or "0"
    return f"CASE\n  WHEN {all_missing} THEN {len(variables)}\n  ELSE {indent_continuation(count, 4)}\nEND"


def _rank(name: str, ranking: Ranking, points: Mapping[str, str]) -> str:
    """1 for the variable that lost most points, and NULL for one that lost none."""
    others_lost_more = [
        case([When(f"{points[other]} - {points[name]} < {number(limit)}", "1")], "0")
        for other, limit in ranking.beaten_below.items()
    ]
    return case([When(f"{points[name]} < {number(ranking.loses_below)}", "\n  + ".join(["1", *others_lost_more]))])


def _score(card: Scorecard, dialect: Dialect, points: Mapping[str, str]) -> str:
    terms = list(points.values())
    if card.base_points:
        terms.append(number(card.base_points))
    total = "\n  + ".join(terms)
    if card.scaling.decimals:
        return dialect.as_double(f"ROUND({total}, {card.scaling.decimals})")
    return total


def _probability_of_default(card: Scorecard, dialect: Dialect, score: str) -> str:
    scaling = card.scaling
    if not scaling.known:
        return dialect.as_double("NULL")
    log_odds = f"({dialect.as_double(score)} - {number(scaling.offset)}) / {number(scaling.factor)}"
    return f"1 / (1 + EXP({log_odds}))"


def _reason(card: Scorecard, dialect: Dialect, rank: int, points: Mapping[str, str], ranks: Mapping[str, str]) -> str:
    """The wording of the variable that has this rank. An applicant without a score has no reasons."""
    branches = [When(f"{' + '.join(points.values())} IS NULL", "NULL")]
    for name, characteristic in card.characteristics.items():
        branches.append(When(f"{ranks[name]} = {rank}", dialect.literal(reason_text(characteristic))))
    return case(branches)
