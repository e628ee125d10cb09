"""After reject inference: which figures include inferred outcomes, and the words that say so."""

from scorecard_kit.data.known_outcomes import ADDED_COLUMNS, known_outcomes
from scorecard_kit.data.sample import Sample
from scorecard_kit.data.samples import Samples
from scorecard_kit.report.template import Template
from scorecard_kit.validation.measurements import Measurements


def real_size(sample: Sample) -> dict[str, int]:
    """The `rows` and `bads` that were observed. A declined applicant is no loan, and may have two rows."""
    known = known_outcomes(sample)
    return {"rows": known.rows, "bads": known.bads}


def column_in_words(name: str, template: Template) -> str:
    """The analyst never named the columns that inference adds."""
    return template.name(name) if name in ADDED_COLUMNS else name


def whether_declined_count(samples: Samples, template: Template) -> str:
    """For a sheet that has the figures of every sample."""
    inferred = [template.name(name).lower() for name, sample in samples.items() if sample.history.inference]
    booked = [template.name(name).lower() for name, sample in samples.items() if not sample.history.inference]
    if not inferred:
        return template.say("declined_in_none")
    assumed = template.say("declined_assumed_in", samples=template.listed(inferred))
    return f"{assumed} {template.say('declined_not_in', samples=template.listed(booked))}" if booked else assumed


def development_ginis(validation: Measurements, known: Measurements | None, template: Template) -> str:
    """Which is which, since a pack has up to three. Blank without inference."""
    if known is None:
        return ""
    name = validation.performance.index[0]
    ginis = {"gini": validation.performance["gini"][name], "known": known.performance["gini"][name]}
    text = template.say("ginis_after_inference", sample=template.name(name).lower(), **ginis)
    if name != validation.fitted_on or validation.baseline.gini_out_of_fold is None:
        return text
    return f"{text} {template.say('out_of_fold_after_inference', gini=validation.baseline.gini_out_of_fold)}"
