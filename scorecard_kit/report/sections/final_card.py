"""What several sheets say of a card's shift and its grades."""

from collections.abc import Iterator

import numpy as np

from scorecard_kit.core.scorecard import Scorecard
from scorecard_kit.core.values import number_text
from scorecard_kit.report.document import Block, Paragraph, Table
from scorecard_kit.report.template import Template
from scorecard_kit.validation.measurements import Measurements
from scorecard_kit.validation.scorer import CardScorer


def shift_in_words(validation: Measurements, template: Template) -> str:
    scorer = validation.baseline.scorer
    return " ".join(_shift(scorer.card, validation, template)) if isinstance(scorer, CardScorer) else ""


def _shift(card: Scorecard, validation: Measurements, template: Template) -> Iterator[str]:
    if (shift := card.calibration) is None:
        return
    scores, counts = np.array(card.development_scores), card.development_counts
    before, after = (
        float(counts.share @ card.scaling.probability_of_default(each)) for each in (scores - shift.points, scores)
    )
    yield template.say(
        "shifted_to", points=number_text(shift.points), rate=shift.default_rate, before=before, after=after
    )
    if shift.bad_weight != 1:
        yield template.say("shifted_for_sampling", weight=shift.bad_weight)
    if names := [template.name(name).lower() for name in validation.reweighted]:
        yield template.say("weighted_back", samples=template.listed(names))
    if shift.climate_points:
        bad_rate = float(counts.total.bad_rate)
        key = "margin_of_conservatism" if after > bad_rate else "no_margin"
        yield template.say(key, margin=abs(after / bad_rate - 1), bad_rate=bad_rate)


def before_and_after(validation: Measurements, template: Template) -> list[Block]:
    scorer, figures = validation.baseline.scorer, validation.performance.reset_index()
    if not isinstance(scorer, CardScorer) or scorer.card.calibration is None:
        return []
    sentences = list(_shift(scorer.card, validation, template))
    if scorer.card.calibration.climate_points:
        sentences.append(template.say("findings_allow_for_shift"))
    rows = figures[["sample", "bad_rate", "mean_pd_before"]].assign(
        mean_pd_after=figures["mean_pd"], pd_margin=figures["mean_pd"] / figures["bad_rate"] - 1
    )
    return [Paragraph(" ".join(sentences)), template.table("shift", rows, named=["sample"])]


def master_scale_table(card: Scorecard, template: Template) -> Table | None:
    if not card.master_scale:
        return None
    rows = card.grades.rename(columns={"max_pd": "highest_pd"})
    return template.table("master_scale", rows.drop(columns="pd") if rows["pd"].isna().all() else rows)
