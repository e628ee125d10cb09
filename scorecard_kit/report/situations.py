"""The template as it reads for a validation, whose score need not be a card, have PDs or have a development sample.

The standard wording is that of a card that `develop` made. Each table under [when] in pack.toml has the wording that
differs in one situation.
"""

import re
from dataclasses import replace
from typing import Any

import pandas as pd

from scorecard_kit.core.scorecard import Scorecard
from scorecard_kit.core.templates import shipped_template
from scorecard_kit.report.template import Template
from scorecard_kit.validation import calibration
from scorecard_kit.validation.axis import ScoreAxis
from scorecard_kit.validation.measurements import Measurements
from scorecard_kit.validation.scorer import CardScorer

_OMITTED_COLUMNS = {
    "without_model": ["pooled"],
    "grade_column": ["mean_score", "divergence"],  # the steps between grades have no size
    "without_pds": [*calibration.COLUMNS, "pd", "jeffreys_p_value", "binomial_p_value", "offset", "factor"],
}
_SHEETS_BY_OUTCOMES = {
    "sheet_on_known_outcomes": ("findings", "variables", "stepwise", "discovery"),
    "sheet_with_inferred_outcomes": ("binning", "correlation", "scorecard"),
}


def for_validation(template: Template, validation: Measurements, has_model: bool = False) -> Template:
    situations = _situations(validation, has_model)
    settings = template.settings
    for situation in situations:
        settings = _merged(settings, template["when"][situation])

    baseline = template.say("stored_baseline")
    if validation.baseline_sample:
        baseline = template.say("sample_as_baseline", sample=template.name(validation.baseline_sample).lower())
    scorer = validation.baseline.scorer
    first_sample = template.name(validation.performance.index[0]).lower()
    return replace(
        template,
        settings=settings,
        situations=situations,
        terms={"baseline": baseline, "first_sample": first_sample, "score": scorer.columns[0]},
        kinds=_kinds_of_scores(scorer.axis),
        omitted={column for situation in situations for column in _OMITTED_COLUMNS.get(situation, ())},
    )


def for_development(template: Template, card: Scorecard) -> Template:
    is_riskier = not card.scaling.higher_is_safer
    applies = {
        "base_points": card.base_points != 0,
        "higher_is_riskier": is_riskier,
        "riskier_card": is_riskier,
        "intercept_points": card.intercept_points != 0,
    }
    settings = template.settings
    for situation in filter(applies.__getitem__, applies):
        settings = _merged(settings, template["when"][situation])
    return replace(template, settings=settings)


def after_inference(template: Template) -> Template:
    """Each of these sheets says under its title whether its figures include inferred outcomes."""
    sheets = {
        key: {"intro": f"{template['sheet'][key]['intro']} {template['text'][label]}".strip()}
        for label, keys in _SHEETS_BY_OUTCOMES.items()
        for key in keys
    }
    return replace(template, settings=_merged(template.settings, {"sheet": sheets}))


def for_word(template: Template) -> Template:
    """The standard sentences speak of sections, where a workbook's speak of sheets."""
    standard, terms = shipped_template("pack"), template["word"]["terms"]
    reworded = {key: _reworded(template[key], standard[key], terms) for key in ("sheet", "table", "text", "when")}
    return replace(template, settings=_merged(template.settings | reworded, reworded["when"]["word"]))


def _reworded(wording: Any, standard: Any, terms: dict[str, str]) -> Any:
    if isinstance(wording, dict):
        return {key: _reworded(value, standard[key], terms) for key, value in wording.items()}
    if wording != standard:  # a bank may well write of a balance sheet
        return wording
    for term, in_word in terms.items():
        pattern = re.escape(term).replace(r"\*", r"(\S+)")
        replacement = in_word.replace("\\", r"\\").replace("*", r"\1" if "*" in term else "*")
        wording = re.sub(rf"(?<![\w{{]){pattern}(?![\w}}])", replacement, wording)  # and never a placeholder
    return wording


def with_whole_numbers(template: Template, profile: pd.DataFrame) -> Template:
    lowest = profile.loc[profile["whole_numbers"], "minimum"]
    return replace(template, lowest_whole_numbers={str(name): minimum for name, minimum in lowest.items()})


def _situations(validation: Measurements, has_model: bool) -> list[str]:
    """Where two of them word the same key, the later one holds."""
    scorer = validation.baseline.scorer
    applies = {
        "validation": True,
        "base_points": isinstance(scorer, CardScorer) and scorer.card.base_points != 0,
        "without_model": not has_model,
        "score_column": not isinstance(scorer, CardScorer),
        "higher_is_riskier": not scorer.axis.higher_is_safer,
        "riskier_card": isinstance(scorer, CardScorer) and not scorer.axis.higher_is_safer,
        "intercept_points": isinstance(scorer, CardScorer) and scorer.card.intercept_points != 0,
        "pd_column": scorer.axis.is_pd,
        "grade_column": bool(scorer.axis.grades),
        "without_pds": not scorer.has_pd,
        "only_baseline": list(validation.performance.index) == [validation.baseline_sample],
    }
    return [situation for situation, holds in applies.items() if holds]


def _kinds_of_scores(axis: ScoreAxis) -> dict[str, str]:
    if axis.is_pd:
        return dict.fromkeys(["score", "cutoff", "minimum", "maximum"], "finest_percent") | {
            "mean_score": "fine_percent"
        }
    if axis.grades:
        return {"score": "word", "cutoff": "word"}
    if axis.decimals is None:  # a column's scores may be of any size
        return {"mean_score": "amount"}
    return {}


def _merged(settings: dict[str, Any], wording: dict[str, Any]) -> dict[str, Any]:
    return settings | {
        key: _merged(settings[key], value) if isinstance(value, dict) else value for key, value in wording.items()
    }
