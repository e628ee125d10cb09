"""The Model sheet."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import pandas as pd

from scorecard_kit.core.scorecard import Scorecard
from scorecard_kit.core.values import number_text
from scorecard_kit.discovery.result import Discovery
from scorecard_kit.model.bin_effects import PRIOR_SPREAD
from scorecard_kit.model.fitting import Model
from scorecard_kit.options.about import About
from scorecard_kit.report.breached_terms import with_breaches
from scorecard_kit.report.charts.variables import contribution_chart
from scorecard_kit.report.document import Answer, Block, Charts, Paragraph, Section, Styled, Table
from scorecard_kit.report.section import section
from scorecard_kit.report.sections.discovery import benchmark_in_words
from scorecard_kit.report.set_points import set_points_of_card
from scorecard_kit.report.template import Template
from scorecard_kit.validation.measurements import Measurements

_MOST_NAMED = 4
_STATISTIC_KINDS = {
    "rows": "integer",
    "parameters": "integer",
    "log_likelihood": "two",
    "null_log_likelihood": "two",
    "pseudo_r_squared": "four",
    "aic": "one",
    "bic": "one",
    "iterations": "integer",
}


@section("model")
def regression(
    template: Template,
    about: About,
    model: Model,
    scorecard: Scorecard,
    validation: Measurements,
    settings: Mapping[str, Any],
    discovery: Discovery | None = None,
    benchmark: pd.DataFrame | None = None,
    findings: pd.DataFrame | None = None,
) -> Section:
    was_shrunk = settings.get("shrink", model.shrinkage < 1)
    blocks = [
        _answer(model, template),
        Charts([contribution_chart(model.contributions, template)], "low"),
        _fit_by_bin(model, validation, template) if model.fit == "bins" else None,
        _coefficients(model, findings, template),
        set_points_of_card(model, template),
        _shrinkage(model, was_shrunk, scorecard, discovery, template),
        Paragraph(benchmark_in_words(benchmark, template), template.heading("against_boosting")),
        *_descriptions(model.variables, about, template),
        _contributions(model, scorecard, template),
        _fit(model, template),
    ]
    return template.section("model", blocks, portrait=True)


def _answer(model: Model, template: Template) -> Answer:
    shares = model.contributions["share"].dropna()
    sentences = [template.say("model_size", count=len(model.variables))]
    if len(shares) > 1:
        sentences.append(template.say("model_leader", variable=shares.idxmax(), share=shares.max()))
    if (model.coefficients["estimate"].iloc[1:] < 0).all():
        sentences.append(template.say("model_signs_as_expected"))
    else:
        sentences.append(template.say("model_sign_reversed"))
    return Answer(" ".join(sentences))


def _fit_by_bin(model: Model, validation: Measurements, template: Template) -> Paragraph:
    card_gini = validation.rounding["gini_unrounded"].iloc[0]
    text = template.say("fit_bins", spread=PRIOR_SPREAD, gini=model.statistics["gini"], card_gini=card_gini)
    return Paragraph(text, template.name("fit_bins"))


def _coefficients(model: Model, findings: pd.DataFrame | None, template: Template) -> Table:
    terms = model.coefficients.reset_index()
    terms.loc[0, "term"] = template.name("intercept")
    signs = ["as expected" if estimate < 0 else "reversed" for estimate in terms["estimate"].iloc[1:]]
    terms["sign"] = pd.Series([None, *map(template.name, signs)])
    p_value = "p_value_out_of_fold" if "p_value_out_of_fold" in terms else "p_value"
    figures = {"coefficient_sign": "estimate", "coefficient_significance": p_value, "vif": "vif"}
    return template.table("coefficients", with_breaches(terms, findings, figures), kinds={"sign": "right"})


def _shrinkage(
    model: Model, was_shrunk: bool, card: Scorecard, discovery: Discovery | None, template: Template
) -> Paragraph:
    assert model.effects is not None
    text = template.say("not_shrunk")
    if was_shrunk and discovery and discovery.taken:
        figures = {"shrinkage": model.shrinkage, "searched": discovery.shrinkage, "intercept": model.effects.intercept}
        text = template.say("shrunk_after_search", **figures)
    elif was_shrunk:
        text = template.say("shrunk", shrinkage=model.shrinkage, intercept=model.effects.intercept)
    points = round(card.base_points - card.intercept_points, 9)
    if points and card.score_range:
        text += f" {template.say('then_rescaled', points=number_text(-points))}"
    elif points:
        text += f" {template.say('then_shifted', points=number_text(points))}"
    return Paragraph(text, template.heading("shrinkage"))


def _contributions(model: Model, card: Scorecard, template: Template) -> Table:
    points = card.points.groupby("variable", sort=False)["points"]
    rows = model.contributions.assign(points_range=points.max() - points.min()).reset_index()
    headings = {"share": template.heading("deviance_share")}
    return template.table("contributions", rows, kinds={"points_range": "plain"}, headings=headings)


def _descriptions(names: Sequence[str], about: About, template: Template) -> Iterator[Block]:
    given = {"description": about.descriptions, "rationale": about.rationales}
    lines = {
        name: [f"{template.heading(key)}: {texts[name]}" for key, texts in given.items() if texts.get(name)]
        for name in names
    }
    rows = [(name, "\n".join(its_lines)) for name, its_lines in lines.items() if its_lines]
    if not rows:
        yield template.in_place_of("descriptions", template.name("not provided"))
        return
    yield template.table("descriptions", pd.DataFrame(rows, columns=["term", "note"]), header=False)
    lacking = [name for name in names if len(lines[name]) < len(given)]
    if len(lacking) > _MOST_NAMED:
        lacking[_MOST_NAMED - 1 :] = [template.say("model_more_variables", count=len(lacking) - _MOST_NAMED + 1)]
    if lacking:
        yield Paragraph(template.say("model_undescribed", names=template.listed(lacking)))


def _fit(model: Model, template: Template) -> Table:
    statistics = model.statistics
    facts: dict[str, object] = {name: Styled(statistics[name], kind) for name, kind in _STATISTIC_KINDS.items()}
    facts["standard_errors"] = template.name(str(statistics["standard_errors"]))
    facts["convergence"] = template.say("separated" if statistics["separation"] else "converged")
    return template.facts("fit", facts)
