"""The Reject inference sheet."""

import pandas as pd

from scorecard_kit.core.bins import Bins
from scorecard_kit.data.samples import Samples
from scorecard_kit.report.document import Answer, Block, Chart, Charts, Section, Series
from scorecard_kit.report.section import section
from scorecard_kit.report.sections.reproduction import in_words
from scorecard_kit.report.template import Template
from scorecard_kit.validation.measurements import BANDS, Measurements

_FIGURES = ["rows", "bad_rate", "mean_pd", "gini", "gini_low", "gini_high", "ks"]


@section("inference")
def inference(
    template: Template,
    samples: Samples,
    validation: Measurements,
    known_validation: Measurements,
    inferred_bad_rates: pd.DataFrame,
) -> Section:
    settings = dict(samples.first.history.inference or {})
    method = settings.pop("method")
    facts = {"method": template.name(method), "assumption": template.say(f"assumes_{method}")}
    facts |= {key: in_words(value, template) for key, value in settings.items()}
    with_total = inferred_bad_rates.fillna({"band": template.name("total")})
    bands = [*_bands_in_words(validation, template), template.name("total")]
    rates = template.table("inferred_bad_rates", inferred_bad_rates.assign(band=bands), total=True, suffix="_in_words")
    meanings = {"known_bad_rate": "development", "inferred_bad_rate": "predicted"}
    bars = [Series(template.heading(key), "band", key, rates, "bar", meaning=meanings[key]) for key in meanings]
    blocks: list[Block] = [
        _answer(method, inferred_bad_rates, known_validation.performance, template),
        Charts([Chart(rates.title, template.heading("band"), template.heading("bad_rate"), bars)], "low"),
        rates,
        template.table("known_performance", known_validation.performance[_FIGURES].reset_index(), named=["sample"]),
        template.facts("assumptions", facts),
        template.table("inferred_bad_rates", with_total, total=True, printed=False),
    ]
    return template.section("inference", blocks, portrait=True)


def _bands_in_words(validation: Measurements, template: Template) -> list[str]:
    """Riskiest first."""
    bands = validation.baseline.bands(BANDS)
    if validation.baseline.scorer.axis.higher_is_safer:
        return template.bin_labels(bands, exact=True)[: bands.regular]
    # The cuts are of the score with its sign turned.
    cuts = tuple(0.0 - cut for cut in reversed(bands.cuts))
    as_shown = Bins("score", "numeric", cuts=cuts, closed_above=tuple(range(len(cuts))))
    return template.bin_labels(as_shown, exact=True)[: bands.regular][::-1]


def _answer(method: str, bad_rates: pd.DataFrame, performance: pd.DataFrame, template: Template) -> Answer:
    total, last_sample = bad_rates.iloc[-1], template.name(performance.index[-1]).lower()
    sentences = [template.say("inference_method", method=template.name(method).lower())]
    if total[["known_bad_rate", "inferred_bad_rate"]].notna().all():
        rates = {"known": total["known_bad_rate"], "inferred": total["inferred_bad_rate"]}
        sentences.append(template.say("inference_rates", **rates))
    sentences.append(template.say("inference_known_gini", gini=performance["gini"].iloc[-1], sample=last_sample))
    return Answer(" ".join(sentences))
