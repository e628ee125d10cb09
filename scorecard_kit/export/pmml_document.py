"""A card as a PMML 4.4 Scorecard."""

import re
import sys
from importlib import metadata
from typing import Any
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from scorecard_kit.core.errors import ScorecardError, check_number
from scorecard_kit.core.numbers import MISSING_WORDS
from scorecard_kit.core.rules import Test
from scorecard_kit.core.scorecard import Characteristic, Scorecard
from scorecard_kit.core.values import number_text
from scorecard_kit.export.printing import Outcome, outcomes

_OPERATORS = {"<": "lessThan", "<=": "lessOrEqual", ">": "greaterThan", ">=": "greaterOrEqual"}
_OPPOSITES = {
    "isMissing": "isNotMissing",
    "isNotMissing": "isMissing",
    "equal": "notEqual",
    "lessThan": "greaterOrEqual",
    "lessOrEqual": "greaterThan",
    "greaterThan": "lessOrEqual",
    "greaterOrEqual": "lessThan",
}
# XML cannot hold these, so in levels and in incoming values alike they become the replacement character.
_CONTROL, _STAND_IN = r"[\x00-\x1f\x7f-\x9f\ufffe\uffff]", "\ufffd"
# These are for the evaluator. They have no square brackets, at which pypmml cuts a constant short.
_CONTROL_PATTERN, _SPACES_PATTERN = r"\p{Cc}|\uFFFE|\uFFFF", r"(\s|\p{Z}|\x1C|\x1D|\x1E|\x1F|\x85)+"
_NUMBER_PATTERN = r"^(\+|-)?(\d+\.?\d*|\.\d+)((e|E)(\+|-)?\d+)?$"
_NUMBER_WORDS = {"true": 1, "false": 0, r"\+?inf(inity)?": sys.float_info.max, "-inf(inity)?": -sys.float_info.max}


def _add(parent: Element, tag: str, text: object = None, **attributes: Any) -> Element:
    element = SubElement(parent, tag, {key: _spelled(value) for key, value in attributes.items()})
    element.text = None if text is None else _spelled(text)
    return element


def _spelled(value: Any) -> str:
    return re.sub(_CONTROL, _STAND_IN, value) if isinstance(value, str) else number_text(value)


def pmml(card: Scorecard, *, name: str = "Scorecard", reasons: int = 4, cutoff: float | None = None) -> str:
    """XML text whose output fields are `score`, `pd` and `reason_1`, `reason_2`...

    Reasons are the card's reason codes, against the development mean or the applicants at `cutoff`. A card that
    does not know its development sample has none.
    """
    check_number("reasons", reasons, 0, whole=True)
    reasons = min(reasons, len(card.variables)) * bool(card.development_scores)
    outputs = ["score", *["pd"] * card.scaling.known, *(f"reason_{rank}" for rank in range(1, reasons + 1))]
    for variable in set(outputs) & set(card.variables):
        raise ScorecardError(
            f"The variable {variable!r} has the name of an output field. Rename it, and develop again."
        )

    root = Element("PMML", xmlns="http://www.dmg.org/PMML-4_4", version="4.4")
    _add(
        _add(root, "Header", description=f"{name}, checksum {card.checksum}"),
        "Application",
        name="scorecard_kit",
        version=metadata.version("scorecard-kit"),
    )
    dictionary = _add(root, "DataDictionary")
    model = _add(
        root,
        "Scorecard",
        modelName=name,
        functionName="regression",
        initialScore=card.base_points,
        useReasonCodes="true" if reasons else "false",
        reasonCodeAlgorithm="pointsBelow",
        baselineMethod="mean" if cutoff is None else "other",
    )
    schema, output, derived, characteristics = (
        _add(model, tag) for tag in ("MiningSchema", "Output", "LocalTransformations", "Characteristics")
    )
    _add_outputs(output, card, reasons)
    baselines = card.ranking_baselines(cutoff) if reasons else {}
    for code, (variable, part) in zip(card.reason_codes, card.characteristics.items(), strict=True):
        own = list(outcomes(part, card.unseen_policy, knows_types=False))
        fields = _add_fields(dictionary, derived, part, own)
        _add(schema, "MiningField", name=variable, invalidValueTreatment="returnInvalid")
        reason = {"reasonCode": code, "baselineScore": baselines[variable]} if reasons else {}
        characteristic = _add(characteristics, "Characteristic", name=f"{variable}_points", **reason)
        if reasons:
            _add(characteristic, "Extension", name="reason", value=part.reason or variable)
        _add_attributes(characteristic, own, variable, fields)
    if not len(derived):
        model.remove(derived)
    indent(root)
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{tostring(root, encoding="unicode")}\n'


def _apply(parent: Element, function: str) -> Element:
    return _add(parent, "Apply", function=function)


def _constant(parent: Element, value: Any) -> None:
    _add(parent, "Constant", value, dataType="string" if isinstance(value, str) else "double")


def _add_outputs(output: Element, card: Scorecard, reasons: int) -> None:
    number = {"optype": "continuous", "dataType": "double"}
    _add(
        output,
        "OutputField",
        name="sum of points" if card.scaling.decimals else "score",
        feature="predictedValue",
        **number,
    )
    if card.scaling.decimals:  # free of floating-point dust, which could tip a cut-off
        rounded = _apply(_add(output, "OutputField", name="score", feature="transformedValue", **number), "/")
        _add(scaled := _apply(_apply(rounded, "round"), "*"), "FieldRef", field="sum of points")
        for parent in (scaled, rounded):
            _constant(parent, 10**card.scaling.decimals)
    if card.scaling.known:
        risk = _apply(_add(output, "OutputField", name="pd", feature="transformedValue", **number), "/")
        _constant(risk, 1)
        _constant(odds := _apply(risk, "+"), 1)
        log_odds = _apply(_apply(odds, "exp"), "/")
        _add(above := _apply(log_odds, "-"), "FieldRef", field="score")
        _constant(above, card.scaling.offset)
        _constant(log_odds, card.scaling.factor)
    for rank in range(1, reasons + 1):
        _add(
            output,
            "OutputField",
            name=f"reason_{rank}",
            feature="reasonCode",
            rank=rank,
            optype="categorical",
            dataType="string",
        )


def _add_fields(dictionary: Element, derived: Element, part: Characteristic, own: list[Outcome]) -> dict[Test, str]:
    """Declare the input, and give the field that each kind of test reads."""
    name, rules = part.bins.variable, part.bins.rules
    if rules.is_numeric and not rules.texts and part.bins.cuts != (1,):  # a flag is text, so that true can be 1
        field = _add(dictionary, "DataField", name=name, optype="continuous", dataType="double")
        words = {spell(word) for word in MISSING_WORDS for spell in (str.lower, str.upper, str.title)} | {"NaN"}
        for word in sorted(words):
            _add(field, "Value", value=word, property="missing")
        return {Test.NUMBER: name}

    texts = [text for outcome in own if outcome.test is Test.TEXT for text in outcome.operand]
    if len(set(map(_spelled, texts))) < len(texts):
        raise ScorecardError(
            f"Levels of {name!r} differ only by control characters, which XML cannot hold. Clean the data, and "
            "develop again."
        )
    as_text = {"optype": "categorical", "dataType": "string"}
    _add(dictionary, "DataField", name=name, **as_text)
    fields = {Test.TEXT: f"{name} (as a level)"}
    level = _add(derived, "DerivedField", name=fields[Test.TEXT], **as_text)
    held = _apply(_apply(level if rules.case_sensitive else _case_folded(level), "trimBlanks"), "replace")
    # JPMML's functions refuse a missing value, so it becomes blank text at the first.
    _add(spaced := _add(held, "Apply", function="replace", mapMissingTo=""), "FieldRef", field=name)
    for parent, pattern, new in ((spaced, _SPACES_PATTERN, " "), (held, _CONTROL_PATTERN, _STAND_IN)):
        _constant(parent, pattern)
        _constant(parent, new)
    if rules.reads_like_amounts:
        fields[Test.MISSING_WORD] = f"{name} (in small letters)"
        small = _add(derived, "DerivedField", name=fields[Test.MISSING_WORD], **as_text)
        _add(_apply(small, "lowercase"), "FieldRef", field=fields[Test.TEXT])
    for outcome in own:
        if outcome.test is Test.MARK:
            fields[Test.MARK] = f"{name} (has a sign)"
            signed = _add(derived, "DerivedField", name=fields[Test.MARK], optype="categorical", dataType="boolean")
            _add(matches := _apply(signed, "matches"), "FieldRef", field=fields[Test.TEXT])
            _constant(matches, f".*({'|'.join(map(re.escape, outcome.operand))}).*")
    if rules.is_numeric or rules.numbers or rules.held_numbers:
        fields[Test.NUMBER] = f"{name} (as a number)"
        number = _add(derived, "DerivedField", name=fields[Test.NUMBER], optype="continuous", dataType="double")
        _add_number(number, fields[Test.TEXT])
    return fields


def _add_number(parent: Element, text_field: str) -> None:
    """The number that the text spells, or else missing."""

    def if_matches(parent: Element, pattern: str) -> Element:
        choice = _apply(parent, "if")
        _add(matches := _apply(choice, "matches"), "FieldRef", field=text_field)
        _constant(matches, pattern)
        return choice

    for word, value in _NUMBER_WORDS.items():
        parent = if_matches(parent, f"(?i)^{word}$")
        _constant(parent, value)
    _add(if_matches(parent, _NUMBER_PATTERN), "FieldRef", field=text_field)


def _case_folded(parent: Element) -> Element:
    """As `fold_case` does it. What is to be folded goes into the element returned."""
    sigma = _apply(parent, "replace")
    lowered = _apply(_apply(sigma, "replace"), "lowercase")
    for call, old, new in ((sigma, "\u03c2", "\u03c3"), (sigma[0], "ß", "ss")):
        _constant(call, old)
        _constant(call, new)
    return lowered


def _predicates(outcome: Outcome, variable: str, fields: dict[Test, str]) -> list[dict[str, Any]]:
    """Any of them makes the test hold. There are none where the field's type rules it out."""
    test, operand = outcome.test, outcome.operand
    if test is Test.MISSING:
        blank = [{"field": fields[Test.TEXT], "operator": "equal", "value": ""}] if Test.TEXT in fields else []
        return [{"field": variable, "operator": "isMissing"}, *blank]
    if test is Test.MARK:
        return [{"field": fields[test], "operator": "equal", "value": "true"}]
    if test is Test.COMPARE:
        return [{"field": fields[Test.NUMBER], "operator": _OPERATORS[operand[0]], "value": operand[1]}]
    if test is Test.ANY_NUMBER:
        return [{"field": fields[Test.NUMBER], "operator": "isNotMissing"}]
    return [{"field": fields[test], "operator": "equal", "value": value} for value in operand] if test in fields else []


def _add_attributes(characteristic: Element, own: list[Outcome], variable: str, fields: dict[Test, str]) -> None:
    """A value that the card refuses matches no attribute, which makes the result invalid."""
    refused: list[dict[str, Any]] = []
    for outcome in own:
        predicates = _predicates(outcome, variable, fields)
        if outcome.points is None:
            refused += predicates
            continue
        if not predicates and outcome.test is not Test.OTHERWISE:
            continue
        parent = _add(characteristic, "Attribute", partialScore=outcome.points)
        if refused and outcome.test is not Test.TEXT:
            parent = _add(parent, "CompoundPredicate", booleanOperator="and")
            for each in refused:
                # Text that spells no number is not a refused number either.
                unless = _add(parent, "CompoundPredicate", booleanOperator="surrogate")
                _add(unless, "SimplePredicate", **each | {"operator": _OPPOSITES[each["operator"]]})
                _add(unless, "True")
        parent = _add(parent, "CompoundPredicate", booleanOperator="or") if len(predicates) > 1 else parent
        for each in predicates:
            _add(parent, "SimplePredicate", **each)
        if not predicates:
            _add(parent, "True")
