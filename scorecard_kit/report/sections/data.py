"""The Data sheet."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

import pandas as pd

from scorecard_kit.core.tables import Figures, rows_of
from scorecard_kit.core.values import level_text
from scorecard_kit.data.outcome_window import IMMATURE
from scorecard_kit.data.sample import Sample
from scorecard_kit.data.samples import Samples
from scorecard_kit.options.about import About
from scorecard_kit.report.document import Answer, Block, Chart, Charts, Paragraph, Section, Series, Styled, Table
from scorecard_kit.report.inferred import column_in_words, real_size
from scorecard_kit.report.kinds import KINDS
from scorecard_kit.report.section import section
from scorecard_kit.report.sections.cover import provided
from scorecard_kit.report.sections.derived import derived_variables
from scorecard_kit.report.template import Template
from scorecard_kit.validation.measurements import Measurements
from scorecard_kit.validation.score_column import ScoreColumn

_PROFILE = ["type", "distinct", "missing_share", "special_share", "minimum", "maximum"]


@section("data")
def data(
    template: Template,
    about: About,
    samples: Samples,
    profile: pd.DataFrame,
    overlap: pd.DataFrame | None = None,
    validation: Measurements | None = None,
    score_column: ScoreColumn | None = None,
    findings: pd.DataFrame | None = None,
) -> Section:
    if score_column is None:
        columns = _columns(profile[_PROFILE], samples.first.special_codes, template)
    else:
        alone = score_column.alone(samples)
        of_score = profile.loc[list(alone.columns), _PROFILE].dropna(axis="columns")
        columns = _columns(of_score, alone.special_codes, template)
    blocks = [
        _answer(samples, template),
        _definitions(samples.first, about, template),
        _what_was_drawn(samples, overlap, template),
        _sizes(samples, template),
        *_exclusions(samples, template),
        _waterfall(samples, template) if _some_are_elsewhere(samples) else None,
        _unscored(validation, template),
        _overlap(overlap, template),
        *_maturity(samples.first, findings, template),
        *_bad_rate_by_period(validation, template),
        derived_variables(samples.first.derivations, template),
        columns,
        None if _some_are_elsewhere(samples) else replace(_waterfall(samples, template), printed=False),
    ]
    return template.section("data", blocks, portrait=True, main=None if score_column else columns)


def _answer(samples: Samples, template: Template) -> Answer:
    name, sample = next(iter(samples.items()))
    if sample.history.inference:  # its rows are no longer those that were supplied
        size = real_size(sample)
        return Answer(
            template.say("data_with_declined", sample=template.name(name).lower(), bad_rate=sample.bad_rate, **size)
        )
    figures = {"rows": sample.rows, "bads": sample.bads, "bad_rate": sample.bad_rate}
    key = "data_in_brief_weighted" if sample.roles.weight else "data_in_brief"
    sentences = [template.say(key, sample=template.name(name).lower(), **figures)]
    if excluded := sum(sample.exclusions.values()):
        sentences.append(template.say("data_excluded", rows=excluded, supplied=sample.rows_supplied))
    else:
        sentences.append(template.say("data_none_excluded", supplied=sample.rows_supplied))
    return Answer(" ".join(sentences))


def _definitions(sample: Sample, about: About, template: Template) -> Table:
    none = template.name("none declared")
    given = {"data_population": about.population, "data_outcome_window": about.outcome_window}
    facts = {
        **{key: text for key, text in given.items() if text.strip()},
        "bad_definition": provided(about.bad_definition, template),
        "target": sample.target,
        "bad_labels": "; ".join(sample.outcome.bad_labels),
        "good_labels": "; ".join(sample.outcome.good_labels),
        "indeterminate_labels": "; ".join(sample.outcome.indeterminate_labels) or none,
        "weight": column_in_words(sample.roles.weight or none, template),
        "id": column_in_words(sample.roles.id or none, template),
        "date_column": sample.roles.date or none,
    }
    return template.facts("definitions", facts)


def _what_was_drawn(samples: Samples, overlap: pd.DataFrame | None, template: Template) -> Paragraph | None:
    sample = samples.first
    if sample.drawn().rows == sample.rows:
        return None
    sentences = [template.say("drawn", drawn=sample.drawn().rows, rows=sample.rows)]
    if sample.streamed_from:
        sentences.append(template.say("drawn_profile"))
    if overlap is not None and any(overlap["rows"][name] < samples[name].rows for name in overlap.index):
        sentences.append(template.say("drawn_overlap"))
    return Paragraph(" ".join(sentences), template.name("drawn"))


def _sizes(samples: Samples, template: Template) -> Table:
    rows = [
        {
            "sample": name,
            "rows": sample.rows,
            "bad_rows": sample.bads,
            "customers": sample.customers if sample.roles.id else None,
            "weighted_count": float(sample.totals.count) if sample.roles.weight else None,
            "bad_rate": sample.bad_rate,
            "origin": _origin(sample, template),
        }
        for name, sample in samples.items()
    ]
    sizes = pd.DataFrame(rows).dropna(axis="columns", how="all")
    kinds = {"customers": "integer", "weighted_count": "count", "origin": "text"}
    return template.table("samples", sizes, named=["sample"], kinds=kinds)


def _origin(sample: Sample, template: Template) -> str:
    """How the sample was cut from the rows supplied, in words."""
    steps = []
    for split in sample.history.splits:
        if "start" in split:
            steps.append(template.say("from_date" if split["held_out"] else "before_date", start=split["start"]))
        else:
            share = split["test"] if split["held_out"] else 1 - split["test"]
            key = "random_customers" if sample.roles.id else "random_rows"
            steps.append(template.say(key, share=share, seed=split["seed"]))
    return " ".join(steps) or template.say("all_rows")


def _by_origin(samples: Samples) -> list[list[str]]:
    """The names of the samples that were cut from each table that was supplied."""
    names_by_origin = defaultdict(list)
    for name, sample in samples.items():
        names_by_origin[tuple(sample.waterfall["rows"]), tuple(sample.rules)].append(name)
    return list(names_by_origin.values())


def _some_are_elsewhere(samples: Samples) -> bool:
    """Whether the samples do not add up to the rows that the exclusions left, so that a reader needs the difference."""
    return any(
        sum(samples[name].rows for name in names) != samples[names[0]].waterfall["rows_left"].iloc[-1]
        for names in _by_origin(samples)
    )


def _waterfall(samples: Samples, template: Template) -> Table:
    has_rules = any(sample.rules for sample in samples.values())
    steps = {
        name: {
            "rows_supplied": sample.rows_supplied,
            **({"by_rules": sum(sample.exclusions[rule] for rule in sample.rules)} if has_rules else {}),
            **{reason: rows for reason, rows in sample.exclusions.items() if reason not in sample.rules},
            "in_other_samples": sample.rows_supplied - sum(sample.exclusions.values()) - sample.rows,
            "rows_used": sample.rows,
        }
        for name, sample in samples.items()
    }
    frame = pd.DataFrame(steps).reset_index(names="item")
    return template.table("waterfall", frame, named=["item"], kinds=dict.fromkeys(samples, "integer"), total=True)


def _exclusions(samples: Samples, template: Template) -> Iterator[Table]:
    """A waterfall for each table that was supplied, if it has rules or lost rows."""
    for names in _by_origin(samples):
        sample = samples[names[0]]
        if not sample.rules and not any(sample.exclusions.values()):
            continue
        steps = sample.waterfall
        steps = steps[(steps["rows"] > 0) | steps["step"].isin(list(sample.rules))]
        in_words = [_step_in_words(step, sample, template) for step in rows_of(steps)]
        frame = pd.DataFrame(in_words, steps.index, ["item", "condition"]).join(steps.drop(columns=["step", "label"]))
        fill = {"samples": template.listed([template.name(name).lower() for name in names])}
        frame["condition"] = frame.pop("condition")  # long text goes last
        kinds = {"condition": "text", "rows_left": "integer", "bad_rate_left": KINDS["bad_rate"]}
        yield template.table("exclusions", frame, fill=fill, kinds=kinds, suffix=f"_{names[0]}")


def _step_in_words(step: Figures, sample: Sample, template: Template) -> tuple[str, str | None]:
    if step["step"] in sample.rules:
        return template.say("less_rule", rule=step["step"]), sample.rules[step["step"]].text
    if label := step["label"]:
        return template.say("less_rule", rule=label), template.say("has_label", target=sample.target, label=label)
    return template.name(step["step"]), None


def _unscored(validation: Measurements | None, template: Template) -> Table | None:
    if validation is None or validation.unscored.empty or not validation.unscored["rows"].any():
        return None
    return template.table("unscored", validation.unscored.reset_index(), named=["sample"])


def _overlap(overlap: pd.DataFrame | None, template: Template) -> Table | None:
    if overlap is None or overlap.empty:
        return None
    not_tested: Any = Styled(template.name("not tested"), "right")
    shared = overlap.astype(object).where(overlap.notna(), not_tested)
    return template.table("overlap", shared.reset_index(), named=["sample"])


def _maturity(sample: Sample, findings: pd.DataFrame | None, template: Template) -> Iterator[Block]:
    """What was declared, and then what the check of the outcome window found."""
    if window := sample.roles.window:
        immature = sample.exclusions.get(IMMATURE, 0)
        declared = template.say("maturity_declared", months=window.months, day=window.observed_on, rows=immature)
    else:
        declared = template.say("maturity_not_declared")
    yield Paragraph(declared, template.say("maturity_question"))
    if findings is not None:
        for found in rows_of(findings[findings["check"] == "outcome_window"]):
            status, message = template.name(found["status"]), template.translated(found["message"])
            yield Answer(f"{status}: {message}", found["status"])


def _bad_rate_by_period(validation: Measurements | None, template: Template) -> list[Block]:
    if validation is None or validation.periods.empty:
        return [template.in_place_of("bad_rate_by_period", template.say("no_dates"))] if validation else []
    names = list(validation.periods["sample"].unique())
    by_sample = validation.periods.pivot(index="period", columns="sample", values=["rows", "bad_rate"]).sort_index()
    columns, headings, kinds = {}, {}, {}
    for name in names:
        for figure, kind in (("rows", "integer"), ("bad_rate", "fine_percent")):
            key = f"{figure}_{name}"
            columns[key] = by_sample[figure][name]
            headings[key] = f"{template.name(name)}: {template.heading(figure).lower()}"
            kinds[key] = kind
    frame = pd.DataFrame(columns).reset_index()
    table = template.table("bad_rate_by_period", frame, headings=headings, kinds=kinds)
    series = [Series(template.name(name), "period", f"bad_rate_{name}", table, meaning=name) for name in names]
    chart = Chart(table.title, template.heading("period"), template.heading("bad_rate"), series, y_format="0.0%")
    return [Charts([chart]), table]


def _columns(profile: pd.DataFrame, special_codes: Mapping[str, Any], template: Template) -> Table:
    codes = ["; ".join(map(level_text, special_codes.get(name, ()))) for name in profile.index]
    frame = profile.assign(special_codes=codes).reset_index()
    return template.table("columns", frame, named=["type"], kinds={"special_codes": "text"})
