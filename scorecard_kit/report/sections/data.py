"""The Data sheet."""

from collections.abc import Mapping

import pandas as pd

from scorecard_kit.core.values import level_text
from scorecard_kit.data.sample import Sample
from scorecard_kit.options.about import About
from scorecard_kit.report.contents import Results, ReviewResults
from scorecard_kit.report.document import Block, Chart, Charts, Paragraph, Series, Sheet, Styled, Table
from scorecard_kit.report.sections.front import provided
from scorecard_kit.report.template import Template


def origin(sample: Sample, template: Template) -> str:
    """How the sample was cut from the rows supplied, in words."""
    steps = []
    for split in sample.history.splits:
        if "start" in split:
            steps.append(template.say("from_date" if split["held_out"] else "before_date", start=split["start"]))
        else:
            share = split["test"] if split["held_out"] else 1 - split["test"]
            steps.append(
                template.say("random_customers" if sample.roles.id else "random_rows", share=share, seed=split["seed"])
            )
    return " ".join(steps) or template.say("all_rows")


def definitions(sample: Sample, about: About, template: Template) -> Table:
    none = template.name("none declared")
    facts = {
        "bad_definition": provided(about.bad_definition, template),
        "target": sample.target,
        "bad_labels": "; ".join(sample.outcome.bad_labels),
        "good_labels": "; ".join(sample.outcome.good_labels),
        "indeterminate_labels": "; ".join(sample.outcome.indeterminate_labels) or none,
        "weight": sample.roles.weight or none,
        "id": sample.roles.id or none,
        "date_column": sample.roles.date or none,
    }
    return template.facts("definitions", facts)


def sample_tables(samples: Mapping[str, Sample], overlap: pd.DataFrame, template: Template) -> list[Block]:
    sizes = pd.DataFrame(
        {
            "sample": name,
            "rows": sample.rows,
            "bad_rows": sample.bads,
            "customers": sample.customers if sample.roles.id else None,
            "weighted_count": float(sample.totals.count) if sample.roles.weight else None,
            "bad_rate": sample.bad_rate,
            "origin": origin(sample, template),
        }
        for name, sample in samples.items()
    ).dropna(axis="columns", how="all")
    waterfall = pd.DataFrame(
        {
            name: {
                "rows_supplied": sample.rows_supplied,
                **sample.exclusions,
                "in_other_samples": sample.rows_supplied - sum(sample.exclusions.values()) - sample.rows,
                "rows_used": sample.rows,
            }
            for name, sample in samples.items()
        }
    )
    kinds = {"customers": "integer", "weighted_count": "count", "origin": "text"}
    blocks: list[Block] = [
        template.table("samples", sizes, named=["sample"], kinds=kinds),
        template.table(
            "waterfall",
            waterfall.reset_index(names="item"),
            named=["item"],
            kinds=dict.fromkeys(samples, "integer"),
            total=True,
        ),
    ]
    if len(overlap):
        shared = overlap.astype(object).where(overlap.notna(), Styled(template.name("not tested"), "right"))
        blocks.append(template.table("overlap", shared.reset_index(), named=["sample"]))
    return blocks


def _periods(results: Results | ReviewResults, template: Template) -> list[Block]:
    periods = results.validation.periods if results.validation else pd.DataFrame()
    if periods.empty:
        return [Paragraph(template.say("no_dates"), template["table"]["bad_rate_by_period"]["title"])]
    names = list(dict.fromkeys(periods["sample"]))
    wide = periods.pivot(index="period", columns="sample", values=["rows", "bad_rate"]).sort_index()
    keys = {f"{figure}_{name}": (figure, name) for name in names for figure in ("rows", "bad_rate")}
    table = template.table(
        "bad_rate_by_period",
        pd.DataFrame({key: wide[column] for key, column in keys.items()}).reset_index(),
        headings={
            key: f"{template.name(name)}: {template.heading(figure).lower()}" for key, (figure, name) in keys.items()
        },
        kinds={key: "integer" if figure == "rows" else "fine_percent" for key, (figure, _) in keys.items()},
    )
    series = [Series(template.name(name), "period", f"bad_rate_{name}", table) for name in names]
    return [table, Charts([Chart(table.title, template.heading("period"), template.heading("bad_rate"), series)])]


def _what_was_drawn(results: Results | ReviewResults, template: Template) -> Paragraph | None:
    sample = results.samples["development"]
    if sample.drawn().rows == sample.rows:
        return None
    said = [
        template.say("drawn", drawn=sample.drawn().rows, rows=sample.rows),
        *[template.say("drawn_profile")] * bool(sample.streamed_from),
    ]
    if any(results.overlap.at[name, "rows"] < results.samples[name].rows for name in results.overlap.index):
        said.append(template.say("drawn_overlap"))
    return Paragraph(" ".join(said), template.name("drawn"))


def data(results: Results | ReviewResults, about: About, template: Template) -> Sheet:
    sample, profile = results.samples["development"], results.profile
    codes = ["; ".join(map(level_text, sample.special_codes.get(name, ()))) for name in profile.index]
    columns = profile[["type", "distinct", "missing_share", "special_share", "minimum", "maximum"]].assign(
        special_codes=codes
    )
    main = template.table("columns", columns.reset_index(), named=["type"], kinds={"special_codes": "text"})
    blocks = [
        definitions(sample, about, template),
        _what_was_drawn(results, template),
        *sample_tables(results.samples, results.overlap, template),
        *_periods(results, template),
        main,
    ]
    return template.sheet("data", blocks, portrait=True, main=main)
