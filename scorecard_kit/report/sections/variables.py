"""The Variables sheet."""

import re
from collections.abc import Mapping
from decimal import Decimal
from typing import Any

import pandas as pd

from scorecard_kit.binning.cross_fit import FOLDS
from scorecard_kit.core.wording import key_of
from scorecard_kit.report.document import Answer, Section
from scorecard_kit.report.section import section
from scorecard_kit.report.template import Template

# Both tables start with these, so that the frozen header holds for both.
_LEADING = ["variable", "stage", "iv", "iv_out_of_fold", "gini"]
_FURTHER = [
    *("strength", "ks", "bss", "wss", "power", "explained_variance"),
    *("ks_out_of_fold", "gini_out_of_fold", "power_out_of_fold", "p_value_out_of_fold"),
]
_WITH_EXPONENT = re.compile(r"(?<![\w.])\d(?:\.\d+)?e-\d\d+\b")
_SMALLEST_SPELLED = Decimal("1e-8")


@section("variables")
def variables(template: Template, funnel: pd.DataFrame, settings: Mapping[str, Any]) -> Section:
    rows = funnel.assign(reason=[without_exponents(reason, template) for reason in funnel["reason"]]).reset_index()
    in_brief = template.table(
        "funnel_in_brief",
        rows.filter([*_LEADING, "reason"]),
        named=["stage"],
        bars=["iv"],
        widest={"iv": 14, "reason": 42},
    )
    in_full = template.table(
        "funnel", rows.filter([*_LEADING, *_FURTHER, "reason"]), named=["stage", "strength"], printed=False
    )
    by_stage = funnel["stage"].value_counts(sort=False).iloc[::-1]
    stages = "; ".join(f"{template.name(str(stage))} ({count:,})" for stage, count in by_stage.items())
    method = template.say("in_sample")
    if "iv_out_of_fold" in funnel:
        method = template.say("out_of_fold", folds=settings.get("folds", FOLDS))
    candidates = int((funnel["stage"] != "declared").sum())
    answer = Answer(template.say("variables_kept", kept=by_stage.get("in model", 0), candidates=candidates))
    fill = {"stages": stages, "method": method}
    return template.section(
        "variables", [answer, in_brief, in_full], fill, portrait=True, frozen_columns=1, main=in_brief
    )


def without_exponents(reason: Any, template: Template) -> Any:
    """One of our reasons in the bank's words, with 0.000038 for 3.8e-05."""
    if not key_of(reason):
        return reason

    def spelled_out(found: re.Match[str]) -> str:
        number = Decimal(found[0])
        return f"{number:f}" if number >= _SMALLEST_SPELLED else f"<{_SMALLEST_SPELLED:f}"

    return _WITH_EXPONENT.sub(spelled_out, template.translated(reason))
