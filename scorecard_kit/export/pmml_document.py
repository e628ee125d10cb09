"""A card as a PMML 4.4 Scorecard."""

import re
from importlib import metadata
from typing import Any
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from scorecard_kit.core.errors import ScorecardError, check_number
from scorecard_kit.core.numbers import MISSING_WORDS
from scorecard_kit.core.scorecard import Characteristic, Scorecard
from scorecard_kit.core.values import number_text
from scorecard_kit.export.rules import Rule, rules

_OPERATORS = {"<": "lessThan", "<=": "lessOrEqual", ">": "greaterThan", ">=": "greaterOrEqual"}
_OPPOSITES = {
    "isMissing": "isNotMissing",
    "equal": "notEqual",
    "lessThan": "greaterOrEqual",
    "lessOrEqual": "greaterThan",
}
# XML cannot hold these, so in levels and in incoming values alike they become the replacement character.
_CONTROL, _STAND_IN = r"[\x00-\x1f\x7f-\x9f\ufffe\uffff]", "\ufffd"
# These are for the evaluator. They have no square brackets, at which pypmml cuts a constant short.
_CONTROL_PATTERN, _SPACES_PATTERN = r"\p{Cc}|\uFFFE|\uFFFF", r"(\s|\p{Z}|\x1C|\x1D|\x1E|\x1F|\x85)+"
_NUMBER_PATTERN = r"^(\+|-)?(\d+\.?\d*|\.\d+)((e|E)(\+|-)?\d+)?$"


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
        _add(root, "Header", description=name),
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
    baselines = card.baselines(cutoff) if reasons else {}
    for code, (variable, part) in zip(card.reason_codes, card.characteristics.items(), strict=True):
        own = list(rules(part, card.unseen_policy))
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


def _add_fields(dictionary: Element, derived: Element, part: Characteristic, own: list[Rule]) -> dict[str, str]:
    """Declare the input, and give the field that each kind of test reads."""
    name, numeric = part.bins.variable, part.bins.kind == "numeric"
    texts = [text for rule in own if rule.test == "text" for text in rule.operand]
    numbers = [number for rule in own if rule.test == "number" for number in rule.operand]
    # Levels that are all plain numbers are codes in a column of numbers. A flag is text, so that true can be 1.
    flag = numeric and part.bins.cuts == (1,)
    as_number = (not texts and not flag) or (not numeric and sorted(texts) == sorted(map(number_text, numbers)))
    kinds = (
        {"optype": "continuous", "dataType": "double"} if as_number else {"optype": "categorical", "dataType": "string"}
    )
    field = _add(dictionary, "DataField", name=name, **kinds)
    words = {spell(word) for word in MISSING_WORDS for spell in (str.lower, str.upper, str.title)} | {"NaN"}
    for word in sorted(words - set(texts)) if numeric else ():
        _add(field, "Value", value=word, property="missing")
    if as_number:
        return {"number": name}

    if len(set(map(_spelled, texts))) < len(texts):
        raise ScorecardError(
            f"Levels of {name!r} differ only by control characters, which XML cannot hold. Clean the data, and "
            "develop again."
        )
    fields = {"text": f"{name} (as a level)"}
    level = _add(derived, "DerivedField", name=fields["text"], optype="categorical", dataType="string")
    held = _apply(_apply(level if part.bins.case_sensitive else _case_folded(level), "trimBlanks"), "replace")
    _add(spaced := _apply(held, "replace"), "FieldRef", field=name)
    for parent, pattern, new in ((spaced, _SPACES_PATTERN, " "), (held, _CONTROL_PATTERN, _STAND_IN)):
        _constant(parent, pattern)
        _constant(parent, new)
    if numeric:
        fields["number"] = f"{name} (as a number)"
        choice = _apply(
            _add(derived, "DerivedField", name=fields["number"], optype="continuous", dataType="double"), "if"
        )
        for pattern, value in [("(?i)^true$", 1), ("(?i)^false$", 0)] * flag:
            _add(matches := _apply(choice, "matches"), "FieldRef", field=fields["text"])
            _constant(matches, pattern)
            _constant(choice, value)
            choice = _apply(choice, "if")
        _add(matches := _apply(choice, "matches"), "FieldRef", field=fields["text"])
        _constant(matches, _NUMBER_PATTERN)
        _add(choice, "FieldRef", field=fields["text"])
    return fields


def _case_folded(parent: Element) -> Element:
    """As `fold_case` does it. What is to be folded goes into the element returned."""
    sigma = _apply(parent, "replace")
    lowered = _apply(_apply(sigma, "replace"), "lowercase")
    for call, old, new in ((sigma, "\u03c2", "\u03c3"), (sigma[0], "ß", "ss")):
        _constant(call, old)
        _constant(call, new)
    return lowered


def _add_attributes(characteristic: Element, own: list[Rule], variable: str, fields: dict[str, str]) -> None:
    """A value that the card refuses matches no attribute, which makes the result invalid."""
    refused: list[dict[str, Any]] = []
    for test, operand, points in own:
        if test == "missing":
            tests = [{"field": variable, "operator": "isMissing"}]
            tests += [{"field": fields["text"], "operator": "equal", "value": ""}] if "text" in fields else []
        elif test in ("text", "number") and test in fields:
            tests = [{"field": fields[test], "operator": "equal", "value": value} for value in operand]
        elif test == "any number":
            tests = [{"field": fields["number"], "operator": "isNotMissing"}]
        elif test in _OPERATORS:
            tests = [{"field": fields["number"], "operator": _OPERATORS[test], "value": operand}]
        elif test == "else":
            tests = []
        else:
            continue
        if points is None:
            refused += tests
            continue
        parent = _add(characteristic, "Attribute", partialScore=points)
        if refused and test in (*_OPERATORS, "any number", "else"):
            parent = _add(parent, "CompoundPredicate", booleanOperator="and")
            for each in refused:
                _add(parent, "SimplePredicate", **each | {"operator": _OPPOSITES[each["operator"]]})
        parent = _add(parent, "CompoundPredicate", booleanOperator="or") if len(tests) > 1 else parent
        for each in tests:
            _add(parent, "SimplePredicate", **each)
        if not tests:
            _add(parent, "True")
