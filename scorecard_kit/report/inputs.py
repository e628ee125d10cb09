"""Everything that a section may ask for, by the name of its parameter."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields
from typing import Any

import pandas as pd

from scorecard_kit.binning.binning import Binning
from scorecard_kit.checks.policy import Policy
from scorecard_kit.core.scorecard import Scorecard
from scorecard_kit.data.samples import Samples
from scorecard_kit.discovery.result import Discovery
from scorecard_kit.model.fitting import Model
from scorecard_kit.options.about import About
from scorecard_kit.outcomes import BadFlag, RollRates, Vintages
from scorecard_kit.report.document import DocumentKind, Section
from scorecard_kit.report.documentation import governance_lacking, warn_of_text_without_a_sheet, with_missing_text
from scorecard_kit.report.situations import after_inference, for_development, for_validation, with_whole_numbers
from scorecard_kit.report.template import Template
from scorecard_kit.selection import Selection
from scorecard_kit.validation.fairness.figures import FairnessFigures
from scorecard_kit.validation.measurements import Measurements
from scorecard_kit.validation.monitored import Monitored
from scorecard_kit.validation.score_column import ScoreColumn
from scorecard_kit.validation.side_by_side import ComparedScores
from scorecard_kit.validation.strategy import StrategyFigures


@dataclass(frozen=True, repr=False, eq=False)
class Inputs:
    """Each is the result's attribute of that name, which its class describes. None does not exist for this result."""

    kind: DocumentKind
    template: Template
    about: About
    contents: Sequence[Section] | None = None  # the other sections, once they are built
    outcomes: Sequence[BadFlag | RollRates | Vintages] | None = None  # given to `to_excel`

    findings: pd.DataFrame | None = None
    samples: Samples | None = None
    profile: pd.DataFrame | None = None
    overlap: pd.DataFrame | None = None
    settings: Mapping[str, Any] | None = None
    policy: Policy | None = None
    validation: Measurements | None = None
    score_column: ScoreColumn | None = None
    scorecard: Scorecard | None = None
    binning: Binning | None = None
    binning_supplied: bool | None = None
    correlation: pd.DataFrame | None = None
    model: Model | None = None
    funnel: pd.DataFrame | None = None
    selections: Mapping[str, Selection] | None = None
    known_validation: Measurements | None = None
    inferred_bad_rates: pd.DataFrame | None = None
    strategy: StrategyFigures | None = None
    fairness: FairnessFigures | None = None
    discovery: Discovery | None = None
    benchmark: pd.DataFrame | None = None

    # Of a review
    verdicts: pd.DataFrame | None = None
    power: pd.DataFrame | None = None
    frequency: pd.Series | None = None
    left_out: pd.DataFrame | None = None
    challenge: pd.DataFrame | None = None
    challenger: Scorecard | None = None
    stability: pd.DataFrame | None = None  # monitoring has its own

    # Of monitoring
    overall: pd.Series | None = None
    periods: pd.DataFrame | None = None
    period_stability: pd.DataFrame | None = None
    new_levels: pd.DataFrame | None = None
    grades: pd.DataFrame | None = None
    migration: pd.DataFrame | None = None
    development: Mapping[str, float] | None = None
    monitored: Monitored | None = None

    # Of a comparison of scores
    compared: ComparedScores | None = None

    # Of a screening
    set_aside: Mapping[str, str] | None = None

    @classmethod
    def of(cls, kind: DocumentKind, result: object, template: Template, about: About) -> "Inputs":
        available: dict[str, Any] = {field.name: getattr(result, field.name, None) for field in fields(cls)}
        if isinstance(result, StrategyFigures):
            available["strategy"] = result
        if isinstance(result, ComparedScores):
            available["compared"] = result
        if isinstance(result, Measurements):
            available["validation"] = result
            template = for_validation(template, result, has_model=available["model"] is not None)
        elif available["scorecard"] is not None:
            template = for_development(template, available["scorecard"])
        if available["known_validation"] is not None:
            template = after_inference(template)
        if kind in ("pack", "validation"):
            about = about.over(template["governance"])
            warn_of_text_without_a_sheet(about, template)
        if available["profile"] is not None:
            template = with_whole_numbers(template, available["profile"])
        if available["scorecard"] is not None and available["model"] is not None:  # a development pack
            variables, lacking = (
                available["scorecard"].variables,
                governance_lacking(about, available["samples"], template),
            )
            available["findings"] = with_missing_text(available["findings"], about, variables, lacking)
        named: dict[str, Any] = available | {"kind": kind, "template": template, "about": about}
        return cls(**named)
