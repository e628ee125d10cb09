"""The Reject inference sheet."""

from scorecard_kit.options.about import About
from scorecard_kit.report.contents import Results
from scorecard_kit.report.document import Block, Chart, Charts, Series, Sheet
from scorecard_kit.report.sections.reproduction import in_words
from scorecard_kit.report.template import Template

_FIGURES = ["rows", "bad_rate", "mean_pd", "gini", "gini_low", "gini_high", "ks"]


def inference(results: Results, about: About, template: Template) -> Sheet | None:
    settings = dict(results.samples["development"].history.inference or {})
    if results.known_validation is None or results.inferred_bad_rates is None:
        return None
    method = settings.pop("method")
    facts = {"method": template.name(method), "assumption": template.say(f"assumes_{method}")}
    rates = template.table(
        "inferred_bad_rates", results.inferred_bad_rates.fillna({"band": template.name("total")}), total=True
    )
    series = [
        Series(template.heading(key), "band", key, rates, "bar") for key in ("known_bad_rate", "inferred_bad_rate")
    ]
    blocks: list[Block] = [
        template.facts("assumptions", facts | {key: in_words(value, template) for key, value in settings.items()}),
        template.table(
            "known_performance", results.known_validation.performance[_FIGURES].reset_index(), named=["sample"]
        ),
        rates,
        Charts([Chart(rates.title, template.heading("band"), template.heading("bad_rate"), series)]),
    ]
    return template.sheet("inference", blocks, portrait=True)
