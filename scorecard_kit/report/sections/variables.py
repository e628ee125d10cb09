"""The Variables sheet."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from scorecard_kit.binning.encoding import FOLDS
from scorecard_kit.report.document import Answer, Section
from scorecard_kit.report.inferred import column_in_words
from scorecard_kit.report.section import section
from scorecard_kit.report.template import Template

_LEADING = ["variable", "stage", "iv", "iv_out_of_fold", "gini"]
_FURTHER = [
    *("strength", "ks", "bss", "wss", "power", "explained_variance"),
    *("ks_out_of_fold", "gini_out_of_fold", "power_out_of_fold", "p_value_out_of_fold"),
]
_IN_PRINT = ["variable", "strength", "ks", "bss", "wss", "power", "explained_variance"]


def count_candidates(funnel: pd.DataFrame) -> int:
    return int((funnel["stage"] != "declared").sum())


@section("variables")
def variables(
    template: Template, funnel: pd.DataFrame, settings: Mapping[str, Any], binning_supplied: bool = False
) -> Section:
    rows = funnel.reset_index()
    in_brief = template.table(
        "funnel_in_brief",
        rows.filter([*_LEADING, "reason"]).assign(variable=[column_in_words(name, template) for name in funnel.index]),
        named=["stage"],
        bars=["iv"],
        widest={"iv": 14, "reason": 42},
    )
    statistics = template.table("funnel_statistics", rows.dropna(subset="iv").filter(_IN_PRINT), named=["strength"])
    in_full = template.table(
        "funnel",
        rows.filter([*_LEADING, *_FURTHER, "reason"]),
        named=["stage", "strength"],
        printed=False,
        filtered=True,
    )
    by_stage = funnel["stage"].value_counts(sort=False).iloc[::-1]
    stages = "; ".join(f"{template.name(str(stage))} ({count:,})" for stage, count in by_stage.items())
    method = template.say("in_sample")
    if "iv_out_of_fold" in funnel:
        method = template.say("out_of_fold", folds=settings.get("folds", FOLDS))
    if settings.get("solver") == "optbinning" and not binning_supplied:
        method = f"{method} {template.say('two_solvers')}"
    candidates = count_candidates(funnel)
    answer = Answer(template.say("variables_kept", kept=by_stage.get("in model", 0), candidates=candidates))
    fill = {"stages": stages, "method": method}
    return template.section("variables", [answer, in_brief, statistics, in_full], fill, portrait=True, frozen_columns=1)
