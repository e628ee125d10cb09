"""A card as SQL expressions, in stages of which each reads the ones before."""

from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import dropwhile, groupby

import numpy as np

from scorecard_kit.core.rules import Test
from scorecard_kit.core.scorecard import Characteristic, Scorecard
from scorecard_kit.export.dialect import Dialect, among, number
from scorecard_kit.export.printing import Outcome, Ranking, letters_to_fold, may_be_boolean, outcomes, wording

VALUES, POINTS, RANKS, TOTALS = "card_values", "card_points", "card_ranks", "card_totals"
Stage = dict[str, str]  # each new column's name, and its expression
Refer = Callable[[str, str], str]  # from a stage and a column's name, to how a later stage spells it


def case(branches: list[tuple[str, str]], otherwise: str | None = None) -> str:
    lines = [f"WHEN {condition} THEN {result}" for condition, result in branches]
    lines += [] if otherwise is None else [f"ELSE {otherwise}"]
    return f"CASE {' '.join(lines)} END" if len(branches) == 1 else "\n  ".join(["CASE", *lines]) + "\nEND"


def _indented(expression: str) -> str:
    return expression.replace("\n", "\n  ")


@dataclass(frozen=True)
class _Variable:
    """How one variable is read. `<stem>_value` is its number, or for a category its level."""

    part: Characteristic
    stem: str
    trusted: bool  # that its column has the type that the card knows
    policy: str
    dialect: Dialect
    refer: Refer

    @property
    def is_plain(self) -> bool:
        """Whether it need be read in one way only: not as text and as a number."""
        rules = self.part.bins.rules
        if rules.is_numeric:
            return self.trusted and not rules.texts and not may_be_boolean(self.part)
        return not rules.numbers and not rules.held_numbers

    @property
    def _nan_needs_care(self) -> bool:
        """Held as a number NaN is missing, while as text it is a level like any other."""
        return self.dialect.has_nan and not self.part.bins.rules.reads_like_amounts

    def readings(self, column: str) -> Stage:
        dialect, rules, value = self.dialect, self.part.bins.rules, f"{self.stem}_value"
        text = dialect.tidy(dialect.as_text(column))
        if rules.is_numeric and self.is_plain:
            limits = np.array([*self.part.bins.cuts, *rules.numbers])
            with np.errstate(over="ignore"):
                return {value: dialect.amount(column, precise=bool((limits != limits.astype(np.float32)).any()))}
        if rules.is_numeric:
            return {value: dialect.number_in(column), f"{self.stem}_text": text}

        level = dialect.folded(text, self._letters)
        if dialect.knows_types and self._nan_needs_care and not (self.is_plain and self.trusted):
            is_nan = f"{dialect.holds_number(column)} AND LOWER({dialect.as_text(column)}) = 'nan'"
            level = case([(is_nan, "NULL")], level)
        readings = {value: level}
        if not self.is_plain:
            readings[f"{self.stem}_number"] = dialect.number_in(column)
        if rules.held_numbers and dialect.knows_types:
            readings[f"{self.stem}_held"] = case([(dialect.holds_number(column), "1")], "0")
        return readings

    def _read(self, ending: str) -> str:
        return self.refer(VALUES, f"{self.stem}_{ending}")

    def _conditions(self, outcome: Outcome) -> list[str]:
        """Any of them makes the test hold. There are none where the column's type rules it out."""
        dialect, operand, is_numeric = self.dialect, outcome.operand, self.part.bins.rules.is_numeric
        text = self._read("text" if is_numeric and not self.is_plain else "value")
        amount = self._read("value" if is_numeric else "number")
        match outcome.test:
            case Test.MISSING:
                return [f"{text} IS NULL"]
            case Test.TEXT:
                return dialect.is_level(text, operand, self._letters, self.part.bins.case_sensitive)
            case Test.MISSING_WORD:
                return [] if self.is_plain else [among(f"LOWER({text})", list(map(dialect.level_literal, operand)))]
            case Test.MARK:
                return [" OR ".join(dialect.contains(text, sign) for sign in operand)]
            case Test.HELD_NUMBER:
                return [f"{self._read('held')} = 1 AND ({among(amount, list(map(dialect.limit, operand)))})"]
            case Test.NUMBER:
                return [among(amount, list(map(dialect.limit, operand)))]
            case Test.COMPARE:
                return [f"{amount} {operand[0]} {dialect.limit(operand[1])}"]
            case Test.ANY_NUMBER:
                return [f"{amount} IS NOT NULL"]
        return []

    @cached_property
    def _letters(self) -> dict[str, str]:
        return letters_to_fold(self.part)

    @cached_property
    def _outcomes(self) -> list[Outcome]:
        return list(outcomes(self.part, self.policy, self.dialect.knows_types))

    def _refusals(self) -> Iterator[str]:
        dialect, rules, value = self.dialect, self.part.bins.rules, self._read("value")
        if rules.is_numeric and self.is_plain and (stray := dialect.is_no_amount(value)):
            yield stray
        could_be_nan = self._nan_needs_care and not self.is_plain and not dialect.knows_types
        if could_be_nan and "nan" not in map(str.lower, rules.texts):
            yield f"LOWER({value}) = 'nan'"

    def points(self) -> str:
        branches, otherwise = [(condition, "NULL") for condition in self._refusals()], None
        for outcome in self._outcomes:
            result = "NULL" if outcome.points is None else number(outcome.points)
            branches += [(condition, result) for condition in self._conditions(outcome)]
            if outcome.test is Test.OTHERWISE:
                otherwise = result
        return case(branches, otherwise)

    def is_unseen(self) -> str:
        """1 or 0; or blank where it is always 0."""
        last = self._outcomes[-1].unseen
        needed = reversed(list(dropwhile(lambda outcome: outcome.unseen == last, reversed(self._outcomes))))
        branches = []
        for (test, unseen), run in groupby(needed, key=lambda outcome: (outcome.test, outcome.unseen)):
            alike = list(run)
            if test is Test.TEXT:  # one list of all the known levels
                alike = [alike[0]._replace(operand=[text for each in alike for text in each.operand])]
            branches += [(condition, str(int(unseen))) for each in alike for condition in self._conditions(each)]
        return case(branches, str(int(last))) if branches else "1" if last else ""

    def is_missing(self) -> str:
        tests = (each for each in self._outcomes if each.test in (Test.MISSING, Test.MISSING_WORD))
        conditions = [condition for each in tests for condition in self._conditions(each)]
        if len(conditions) == 1:
            return conditions[0]
        words = [each for each in self._outcomes if each.test is Test.TEXT and self.part.bins.kind == "numeric"]
        codes = [condition for each in words for condition in self._conditions(each)]  # such as a code named NA
        return f"({conditions[0]} OR {' AND '.join([conditions[1], *(f'NOT ({code})' for code in codes)])})"


def stems(card: Scorecard, sources: Mapping[str, str], dialect: Dialect, prefix: str) -> dict[str, str]:
    """What each variable's new columns are named after: its own name, wherever the engine allows that."""
    ending = "_points" if dialect.lateral else "_points_0123ab"  # the longest, with the tag of a name in between

    def as_compared(stem: str) -> str:
        return dialect.stored_name(stem) if dialect.heeds_case_of_names else stem.lower()

    found: dict[str, str] = {}
    for place, name in enumerate(card.variables, start=1):
        shortened = f"{prefix}{sources[name]}".encode()[: dialect.longest_name - 13].decode(errors="ignore")
        choices = (f"{prefix}{name}", f"{shortened}_{place}", f"{prefix}variable_{place}")
        free = (stem for stem in choices if as_compared(stem) not in map(as_compared, found.values()))
        found[name] = next((stem for stem in free if dialect.is_valid_name(stem + ending)), choices[-1])
    return found


def stages(
    card: Scorecard,
    dialect: Dialect,
    columns: Mapping[str, str],
    stem_of: Mapping[str, str],
    refer: Refer,
    *,
    trusted: Collection[str],
    rankings: Mapping[str, Ranking],
    reasons: int,
    prefix: str,
) -> dict[str, Stage]:
    """`columns` spells each variable's column in SQL, and `trusted` names those that have the card's own type."""
    variables = {
        name: _Variable(part, stem_of[name], name in trusted, card.unseen_policy, dialect, refer)
        for name, part in card.characteristics.items()
    }
    points_of = {name: refer(POINTS, f"{stem}_points") for name, stem in stem_of.items()}
    values = {key: value for name, each in variables.items() for key, value in each.readings(columns[name]).items()}
    points = {f"{each.stem}_points": each.points() for each in variables.values()}
    found = {VALUES: values, POINTS: points | {f"{prefix}unseen": _unseen(list(variables.values()))}}
    if rankings:
        found[RANKS] = {f"{stem_of[name]}_rank": _rank(name, each, points_of) for name, each in rankings.items()}

    terms = [*points_of.values(), *([number(card.base_points)] if card.base_points else [])]
    score, scaling = "\n  + ".join(terms), card.scaling
    if scaling.decimals:
        score = dialect.as_double(f"ROUND({score}, {scaling.decimals})")
    risk = dialect.as_double("NULL")
    if scaling.known:
        log_odds = f"({dialect.as_double(score)} - {number(scaling.offset)}) / {number(scaling.factor)}"
        risk = f"1 / (1 + EXP({log_odds}))"
    totals = {f"{prefix}score": score, f"{prefix}pd": risk}
    for rank in range(1, min(reasons, len(variables)) + 1):
        branches = [
            (f"{refer(RANKS, f'{stem_of[name]}_rank')} = {rank}", dialect.literal(wording(part)))
            for name, part in card.characteristics.items()
        ]
        totals[f"{prefix}reason_{rank}"] = case([(f"{' + '.join(points_of.values())} IS NULL", "NULL"), *branches])
    return found | {TOTALS: totals}


def _unseen(variables: list[_Variable]) -> str:
    all_blank = "\n    AND ".join(each.is_missing() for each in variables)
    count = "\n+ ".join(filter(None, (each.is_unseen() for each in variables))) or "0"
    return f"CASE\n  WHEN {all_blank} THEN {len(variables)}\n  ELSE {_indented(_indented(count))}\nEND"


def _rank(name: str, ranking: Ranking, points_of: Mapping[str, str]) -> str:
    """1 for the variable that lost most points, and NULL for one that lost none."""
    own = points_of[name]
    beaten = [
        case([(f"{points_of[other]} - {own} < {number(limit)}", "1")], "0")
        for other, limit in ranking.beaten_below.items()
    ]
    return case([(f"{own} < {number(ranking.loses_below)}", "\n  + ".join(["1", *beaten]))])
