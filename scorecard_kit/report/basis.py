"""What a Summary's figures rest on: what was built or validated, on which rows, and how its score is read."""

import math
from collections.abc import Iterator, Mapping
from typing import Any

import pandas as pd

from scorecard_kit.core.scaling import Scaling
from scorecard_kit.core.scorecard import Scorecard
from scorecard_kit.core.tables import rows_by_name
from scorecard_kit.core.values import number_text
from scorecard_kit.data.sample import Sample
from scorecard_kit.data.samples import DEVELOPMENT, Samples
from scorecard_kit.discovery.result import Discovery
from scorecard_kit.report.in_brief import has_hold_out, lead_sample, sentences, some_names
from scorecard_kit.report.inferred import development_ginis, real_size
from scorecard_kit.report.template import Template
from scorecard_kit.selection import Selection
from scorecard_kit.validation.measurements import Measurements
from scorecard_kit.validation.scorer import CardScorer, Scorer

_NAMES_IN_A_SENTENCE = 6


def of_development(
    card: Scorecard,
    validation: Measurements,
    sample: Sample,
    candidates: int,
    selections: Mapping[str, Selection],
    settings: Mapping[str, Any],
    discovery: Discovery | None,
    template: Template,
) -> str:
    found = [each.name for each in discovery.taken] if discovery else []
    honest_gini = ""
    if validation.baseline.gini_out_of_fold is not None and not has_hold_out(validation):
        gini, fitted = validation.baseline.discrimination["gini"], validation.performance["gini"][DEVELOPMENT]
        honest_gini = template.say("honest_gini", gini=gini, fitted=fitted)
    return sentences(
        _what_was_built(card, sample, candidates, template),
        _how_chosen(selections, settings, template),
        template.say("discovered", names=some_names(found, _NAMES_IN_A_SENTENCE, template)) if found else "",
        _scaled(card.scaling, template),
        honest_gini,
    )


def of_validation(
    validation: Measurements, samples: Samples, candidates: int, has_model: bool, template: Template
) -> str:
    scorer = validation.baseline.scorer
    if has_model and isinstance(scorer, CardScorer):
        subject = _what_was_built(scorer.card, samples.development, candidates, template)
    else:
        subject = sentences(_what_was_validated(scorer, template), _weighted(samples.first, template))
    return sentences(
        subject,
        *_source_of_pds(scorer, template),
        *_baseline(validation, samples, template),
        _unscored(validation.unscored, template),
    )


def _what_was_built(card: Scorecard, sample: Sample, candidates: int, template: Template) -> str:
    names = some_names(card.variables, _NAMES_IN_A_SENTENCE, template)
    developed_on = "developed_with_declined" if sample.history.inference else "developed_on"
    return sentences(
        template.say("built", count=len(card.variables), candidates=candidates, names=names),
        template.say(developed_on, **real_size(sample), bad_rate=sample.bad_rate),
        _weighted(sample, template),
    )


def _weighted(sample: Sample, template: Template) -> str:
    has_own_weights = sample.weighted and not sample.history.inference
    return template.say("weighted", weight=sample.roles.weight) if has_own_weights else ""


def _how_chosen(selections: Mapping[str, Selection], settings: Mapping[str, Any], template: Template) -> str:
    if settings["chain"] is not None:
        return template.say("chosen_by_chain", methods=template.listed([template.name(label) for label in selections]))
    key = "chosen_out_of_fold" if settings["cross_fit"] else "chosen_in_sample"
    return template.say(key, method=template.name(settings["direction"]).lower())


def _scaled(scaling: Scaling, template: Template) -> str:
    return template.say("scaled", base_score=scaling.base_score, base_odds=scaling.base_odds, pdo=scaling.pdo)


def inference(samples: Samples, validation: Measurements, known: Measurements | None, template: Template) -> str:
    """Whether the figures of the lead sample include inferred outcomes, or only those of another sample do."""
    name = lead_sample(validation)
    if not (settings := samples[name].history.inference or samples.first.history.inference):
        return ""
    method, sample = template.name(settings["method"]).lower(), template.name(name).lower()
    if not samples[name].history.inference:
        first = template.name(next(iter(samples))).lower()
        text = template.say("inferred_elsewhere", method=method, sample=sample, first=first)
    elif known is None:
        text = template.say("partly_inferred", method=method)
    else:
        text = template.say("inferred", method=method, gini=known.performance["gini"][name], sample=sample)
    if known is None:
        return text
    return sentences(text, template.say("findings_on_known_outcomes"), development_ginis(validation, known, template))


def _what_was_validated(scorer: Scorer, template: Template) -> str:
    axis, column = scorer.axis, scorer.columns[0]
    if isinstance(scorer, CardScorer):
        return template.say("validated_card", names=some_names(scorer.columns, _NAMES_IN_A_SENTENCE, template))
    if axis.grades:
        return template.say("validated_grades", column=column, count=len(axis.grades), grades=", ".join(axis.grades))
    if axis.is_pd:
        return template.say("validated_pds", column=column)
    return template.say("validated_score" if axis.higher_is_safer else "validated_risk_score", column=column)


def _source_of_pds(scorer: Scorer, template: Template) -> Iterator[str]:
    if isinstance(scorer, CardScorer) and scorer.card.base_points:
        yield template.say("has_base_points", points=number_text(scorer.card.base_points))
    if scorer.scaling is not None:
        yield template.say("pds_from_scaling")
        yield _scaled(scorer.scaling, template)
    elif not scorer.has_pd:
        yield template.say("pds_not_tested")
    elif scorer.axis.grades:
        yield template.say("pds_of_grades")


def _baseline(validation: Measurements, samples: Samples, template: Template) -> Iterator[str]:
    total, name = validation.baseline.counts.total, validation.baseline_sample
    size = {"rows": int(total.rows), "bads": int(total.bad_rows)}
    if name is None:
        yield template.say("baseline_is_stored", **size)
        return
    if samples[name].history.inference:
        yield template.say("baseline_has_declined", sample=template.name(name).lower(), **real_size(samples[name]))
    else:
        yield template.say("baseline_is_sample", sample=template.name(name).lower(), **size)
    if not math.isclose(total.bad_rate, validation.performance["bad_rate"][name], rel_tol=1e-6):
        yield template.say("baseline_is_reweighted", bad_rate=float(total.bad_rate))


def _unscored(unscored: pd.DataFrame, template: Template) -> str:
    if unscored.empty:  # a card scores every row
        return ""
    counts = [
        template.say("unscored_in", rows=figures["rows"], share=figures["share"], sample=template.name(name).lower())
        for name, figures in rows_by_name(unscored).items()
        if figures["rows"]
    ]
    return template.say("unscored", counts=template.listed(counts)) if counts else template.say("all_scored")
