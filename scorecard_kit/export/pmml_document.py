"""A card as a PMML 4.4 Scorecard."""

import re
import sys
from importlib import metadata
from typing import NamedTuple
from xml.etree.ElementTree import Element, indent, tostring

from scorecard_kit.core.errors import ScorecardError, check_number
from scorecard_kit.core.numbers import MISSING_WORDS
from scorecard_kit.core.rules import Test
from scorecard_kit.core.scorecard import Characteristic, Scorecard
from scorecard_kit.core.values import number_text
from scorecard_kit.export.printing import PointsStep, points_steps, reason_names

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
_AS_NUMBER = {"optype": "continuous", "dataType": "double"}
_AS_TEXT = {"optype": "categorical", "dataType": "string"}
_AS_FLAG = {"optype": "categorical", "dataType": "boolean"}

# XML cannot hold control characters, so in levels and in incoming values alike they become the replacement character.
_CONTROL_CHARACTERS = r"[\x00-\x1f\x7f-\x9f\ufffe\uffff]"
_REPLACEMENT = "\ufffd"

# The evaluator runs these patterns. They have no square brackets, at which pypmml cuts a constant short.
_CONTROL_PATTERN = r"\p{Cc}|\uFFFE|\uFFFF"
_SPACES_PATTERN = r"(\s|\p{Z}|\x1C|\x1D|\x1E|\x1F|\x85)+"
_NUMBER_PATTERN = r"^(\+|-)?(\d+\.?\d*|\.\d+)((e|E)(\+|-)?\d+)?$"
_NUMBER_WORDS = {"true": 1, "false": 0, r"\+?inf(inity)?": sys.float_info.max, "-inf(inity)?": -sys.float_info.max}


def pmml(card: Scorecard, *, name: str = "Scorecard", reasons: int = 4, cutoff: float | None = None) -> str:
    """The card as a PMML 4.4 Scorecard.

    Args:
        card: The scorecard.
        name: The model's name in the document.
        reasons: The most reason codes to give. A card that does not know its development sample gives none.
        cutoff: Measure reasons against the development applicants at this score, and not against the mean of all.

    Returns:
        XML text whose output fields are `score`, `pd`, `reason_1`, `reason_2` and so on.

    Examples:
        >>> table = pd.DataFrame({"variable": "age", "bin": ["< 30", ">= 30"], "points": [10, 25]})
        >>> document = sk.export.pmml(sk.read_points_table(table))
        >>> '<SimplePredicate field="age" operator="lessThan" value="30" />' in document
        True
    """
    check_number("reasons", reasons, 0, whole=True)
    reason_fields = reason_names(card, reasons) if card.development_scores else []
    _check_names(card, reason_fields)
    variables = [
        _Variable(characteristic, points_steps(characteristic, card.unseen_policy, knows_types=False))
        for characteristic in card.characteristics.values()
    ]
    application = _element("Application", name="scorecard_kit", version=metadata.version("scorecard-kit"))
    root = _element(
        "PMML",
        _element("Header", application, description=f"{name}, checksum {card.checksum}"),
        _element("DataDictionary", *(variable.data_field() for variable in variables)),
        _model(card, variables, name, reason_fields, cutoff),
        xmlns="http://www.dmg.org/PMML-4_4",
        version="4.4",
    )
    indent(root)
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{tostring(root, encoding="unicode")}\n'


def _check_names(card: Scorecard, reason_fields: list[str]) -> None:
    outputs = ["score", *reason_fields]
    if card.scaling.known:
        outputs.append("pd")
    clashing = [variable for variable in card.variables if variable in outputs]
    if clashing:
        raise ScorecardError(
            f"The variable {clashing[0]!r} has the name of an output field. Rename it, and develop again."
        )


def _model(
    card: Scorecard, variables: list["_Variable"], name: str, reason_fields: list[str], cutoff: float | None
) -> Element:
    model = _element(
        "Scorecard",
        modelName=name,
        functionName="regression",
        initialScore=card.base_points,
        useReasonCodes="true" if reason_fields else "false",
        reasonCodeAlgorithm="pointsBelow",
        baselineMethod="mean" if cutoff is None else "other",
    )
    inputs = [
        _element("MiningField", name=variable, invalidValueTreatment="returnInvalid") for variable in card.variables
    ]
    model.append(_element("MiningSchema", *inputs))
    model.append(_element("Output", *_output_fields(card, reason_fields)))
    derived_fields = [field for variable in variables for field in variable.derived_fields()]
    if derived_fields:
        model.append(_element("LocalTransformations", *derived_fields))

    baselines = card.ranking_baselines(cutoff) if reason_fields else {}
    characteristics = _element("Characteristics")
    for variable, reason_code in zip(variables, card.reason_codes, strict=True):
        characteristics.append(variable.characteristic(reason_code, baselines.get(variable.name)))
    model.append(characteristics)
    return model


def _output_fields(card: Scorecard, reason_fields: list[str]) -> list[Element]:
    scaling = card.scaling
    if scaling.decimals:  # rounded, because a floating-point error in the sum could tip a cut-off
        steps_in_a_point = 10**scaling.decimals
        in_steps = _apply("round", _apply("*", _field("sum of points"), steps_in_a_point))
        score = _apply("/", in_steps, steps_in_a_point)
        fields = [
            _element("OutputField", name="sum of points", feature="predictedValue", **_AS_NUMBER),
            _element("OutputField", score, name="score", feature="transformedValue", **_AS_NUMBER),
        ]
    else:
        fields = [_element("OutputField", name="score", feature="predictedValue", **_AS_NUMBER)]
    if scaling.known:
        log_odds = _apply("/", _apply("-", _field("score"), scaling.offset), scaling.factor)
        probability = _apply("/", 1, _apply("+", 1, _apply("exp", log_odds)))
        fields.append(_element("OutputField", probability, name="pd", feature="transformedValue", **_AS_NUMBER))
    for rank, name in enumerate(reason_fields, start=1):
        fields.append(_element("OutputField", name=name, feature="reasonCode", rank=rank, **_AS_TEXT))
    return fields


class _Predicate(NamedTuple):
    field: str
    operator: str
    value: str | float | None = None

    def opposite(self) -> "_Predicate":
        return self._replace(operator=_OPPOSITES[self.operator])

    def element(self) -> Element:
        if self.value is None:
            return _element("SimplePredicate", field=self.field, operator=self.operator)
        return _element("SimplePredicate", field=self.field, operator=self.operator, value=self.value)


class _Variable:
    """One variable's input field, the fields derived from it, and the points of its bins."""

    def __init__(self, characteristic: Characteristic, steps: list[PointsStep]) -> None:
        bins = characteristic.bins
        self.name = bins.variable
        self.rules = bins.rules
        self.reason = characteristic.reason or self.name
        self.steps = steps
        # A flag is declared as text, so that "true" can be read as 1.
        self.is_text = not self.rules.is_numeric or bool(self.rules.texts) or bins.cuts == (1,)
        self.fields = self._field_for_each_test()

    def _field_for_each_test(self) -> dict[Test, str]:
        if not self.is_text:
            return {Test.NUMBER: self.name}
        fields = {Test.TEXT: f"{self.name} (as a level)"}
        if self.rules.reads_like_amounts:
            fields[Test.MISSING_WORD] = f"{self.name} (in small letters)"
        if self._operands(Test.MARK):
            fields[Test.MARK] = f"{self.name} (has a sign)"
        if self.rules.is_numeric or self.rules.numbers or self.rules.typed_numbers:
            fields[Test.NUMBER] = f"{self.name} (as a number)"
        return fields

    def _operands(self, test: Test) -> list[str]:
        return [text for step in self.steps if step.test is test for text in step.operand]

    def data_field(self) -> Element:
        if not self.is_text:
            words = {spell(word) for word in MISSING_WORDS for spell in (str.lower, str.upper, str.title)} | {"NaN"}
            missing_values = [_element("Value", value=word, property="missing") for word in sorted(words)]
            return _element("DataField", *missing_values, name=self.name, **_AS_NUMBER)
        levels = self._operands(Test.TEXT)
        if len(set(map(_as_xml_text, levels))) < len(levels):
            raise ScorecardError(
                f"Levels of {self.name!r} differ only by control characters, which XML cannot hold. Clean the data, "
                "and develop again."
            )
        return _element("DataField", name=self.name, **_AS_TEXT)

    def derived_fields(self) -> list[Element]:
        if not self.is_text:
            return []
        level_field = self.fields[Test.TEXT]
        level = _tidied(self.name)
        if not self.rules.case_sensitive:
            level = _case_folded(level)
        derived = [_element("DerivedField", level, name=level_field, **_AS_TEXT)]
        if Test.MISSING_WORD in self.fields:
            lowered = _apply("lowercase", _field(level_field))
            derived.append(_element("DerivedField", lowered, name=self.fields[Test.MISSING_WORD], **_AS_TEXT))
        if Test.MARK in self.fields:
            signs = "|".join(map(re.escape, self._operands(Test.MARK)))
            has_sign = _apply("matches", _field(level_field), f".*({signs}).*")
            derived.append(_element("DerivedField", has_sign, name=self.fields[Test.MARK], **_AS_FLAG))
        if Test.NUMBER in self.fields:
            number = _number_spelled_by(level_field)
            derived.append(_element("DerivedField", number, name=self.fields[Test.NUMBER], **_AS_NUMBER))
        return derived

    def characteristic(self, reason_code: str, baseline: float | None) -> Element:
        """Without a baseline, the variable gives no reason."""
        name = f"{self.name}_points"
        if baseline is None:
            return _element("Characteristic", *self._attributes(), name=name)
        wording = _element("Extension", name="reason", value=self.reason)
        return _element(
            "Characteristic", wording, *self._attributes(), name=name, reasonCode=reason_code, baselineScore=baseline
        )

    def _attributes(self) -> list[Element]:
        """One for each step that gives points. A refused value matches none, which makes the result invalid."""
        attributes = []
        refused: list[_Predicate] = []
        for step in self.steps:
            predicates = self._predicates(step)
            if step.points is None:
                refused += predicates
            elif predicates or step.test is Test.OTHERWISE:
                condition = _any_of(predicates) if predicates else _element("True")
                if refused and step.test is not Test.TEXT:
                    condition = _compound("and", *map(_unless, refused), condition)
                attributes.append(_element("Attribute", condition, partialScore=step.points))
        return attributes

    def _predicates(self, step: PointsStep) -> list[_Predicate]:
        """The step's test holds if any of these does. There are none where the field's type rules it out."""
        match step.test:
            case Test.MISSING if self.is_text:
                return [_Predicate(self.name, "isMissing"), _Predicate(self.fields[Test.TEXT], "equal", "")]
            case Test.MISSING:
                return [_Predicate(self.name, "isMissing")]
            case Test.MARK:
                return [_Predicate(self.fields[Test.MARK], "equal", "true")]
            case Test.COMPARE:
                return [_Predicate(self.fields[Test.NUMBER], _OPERATORS[step.operand.operator], step.operand.cut)]
            case Test.ANY_NUMBER:
                return [_Predicate(self.fields[Test.NUMBER], "isNotMissing")]
            case test if test in self.fields:
                return [_Predicate(self.fields[test], "equal", value) for value in step.operand]
        return []


def _any_of(predicates: list[_Predicate]) -> Element:
    if len(predicates) == 1:
        return predicates[0].element()
    return _compound("or", *(predicate.element() for predicate in predicates))


def _unless(refused: _Predicate) -> Element:
    """True also where the field is missing: text that spells no number is not a refused number."""
    return _compound("surrogate", refused.opposite().element(), _element("True"))


def _tidied(field: str) -> Element:
    """As `level_text` does it."""
    single_spaced = _apply("replace", _field(field), _SPACES_PATTERN, " ")
    single_spaced.set("mapMissingTo", "")  # JPMML's functions refuse a missing value
    return _apply("trimBlanks", _apply("replace", single_spaced, _CONTROL_PATTERN, _REPLACEMENT))


def _case_folded(text: Element) -> Element:
    """As `fold_case` does it."""
    without_sharp_s = _apply("replace", _apply("lowercase", text), "ß", "ss")
    return _apply("replace", without_sharp_s, "\u03c2", "\u03c3")


def _number_spelled_by(field: str) -> Element:
    """The number that the field's text spells, or else missing."""
    number = _apply("if", _apply("matches", _field(field), _NUMBER_PATTERN), _field(field))
    for word, value in reversed(_NUMBER_WORDS.items()):
        number = _apply("if", _apply("matches", _field(field), f"(?i)^{word}$"), value, number)
    return number


def _element(tag: str, /, *children: Element, **attributes: str | float) -> Element:
    element = Element(tag, {key: _as_xml_text(value) for key, value in attributes.items()})
    element.extend(children)
    return element


def _as_xml_text(value: str | float) -> str:
    return re.sub(_CONTROL_CHARACTERS, _REPLACEMENT, value) if isinstance(value, str) else number_text(value)


def _apply(function: str, *arguments: Element | str | float) -> Element:
    """A call of one of PMML's functions. Plain text and numbers become constants."""
    elements = [argument if isinstance(argument, Element) else _constant(argument) for argument in arguments]
    return _element("Apply", *elements, function=function)


def _constant(value: str | float) -> Element:
    constant = _element("Constant", dataType="string" if isinstance(value, str) else "double")
    constant.text = _as_xml_text(value)
    return constant


def _field(name: str) -> Element:
    return _element("FieldRef", field=name)


def _compound(operator: str, *predicates: Element) -> Element:
    return _element("CompoundPredicate", *predicates, booleanOperator=operator)
