"""The analyst's own rules: what must be in, what must be out, and which way risk should run."""

from collections.abc import Mapping, Sequence
from typing import Any, Unpack

import numpy as np
import pandas as pd

from scorecard_kit.binning.binning import Binning
from scorecard_kit.binning.fitting import ExpectedTrend, expected_directions
from scorecard_kit.core.errors import ScorecardError
from scorecard_kit.core.wording import Text, joined, say
from scorecard_kit.data.sample import Sample
from scorecard_kit.selection.association import spearman
from scorecard_kit.selection.inputs import Fitting, Inputs
from scorecard_kit.selection.ranking import SIGNIFICANCE
from scorecard_kit.selection.result import Selection, build_selection
from scorecard_kit.selection.streaming import needs_rows


def _no_direction_to_test(sample: Sample, binning: Binning | None, options: Mapping[str, Any]) -> bool:
    return not options.get("expected")


@needs_rows(unless=_no_direction_to_test)
def business_rules(
    sample: Sample,
    binning: Binning | None = None,
    *,
    variables: Sequence[str] | None = None,
    include: Mapping[str, str] | None = None,
    exclude: Mapping[str, str] | None = None,
    expected: Mapping[str, ExpectedTrend] | None = None,
    **fitting: Unpack[Fitting],
) -> Selection:
    """Keep every variable but those excluded, and those whose data contradict their expected direction at 5%.

    Args:
        sample: The development rows.
        binning: It only supplies the candidates, since the method reads raw values.
        variables: The candidates. By default, all of them.
        include: Variables that must stay, even if contradicted, each with its reason.
        exclude: Variables that must go, each with its reason.
        expected: "ascending" where the bad rate should rise with the variable, "descending" where it should fall.
        **fitting: `cross_fit`, `folds` and `seed`, as for every method.

    Returns:
        The variables kept, the included ones first. Where a direction is expected, `statistic` is the rank
        correlation of the raw values with being bad, beside `expected`, `observed` and `contradicted`.

    Examples:
        >>> result = sk.selection.business_rules(
        ...     sk.simulated_sample(1000),
        ...     variables=["age", "region", "utilisation"],
        ...     exclude={"region": "A proxy for ethnicity"},
        ...     expected={"utilisation": "ascending"},
        ... )
        >>> result.selected
        ['age', 'utilisation']
    """
    names = Inputs.of(sample, binning, variables, fitting).names
    included = _with_reasons(sample, "include", include)
    excluded = _with_reasons(sample, "exclude", exclude)
    directions = expected_directions(sample, expected)
    in_both = [name for name in included if name in excluded]
    if in_both:
        raise ScorecardError(f"{in_both[0]!r} is in both include= and exclude=. Put it in one.")
    inputs = Inputs.of(sample, None, list(dict.fromkeys([*names, *included])), fitting)
    tests = _test_directions(inputs, directions)

    reasons = {}
    for name in inputs.names:
        sentences = []
        if name in included:
            sentences.append(say("selection.included", reason=included[name].rstrip(".")))
        if name in excluded:
            sentences.append(say("selection.excluded", reason=excluded[name].rstrip(".")))
        if name in tests.index:
            sentences.append(_direction_reason(tests, name))
        reasons[name] = joined(sentences) if sentences else say("selection.no_rule")

    dropped = {*excluded, *tests.index[tests["contradicted"]]}
    selected = [name for name in inputs.names if name in included]
    selected += [name for name in inputs.names if name not in included and name not in dropped]
    return build_selection(
        "business_rules",
        inputs,
        tests.drop(columns="reason"),
        order=selected,
        selected=selected,
        reasons=reasons,
        settings={"include": included, "exclude": excluded, "expected": directions},
    )


def _with_reasons(sample: Sample, option: str, given: Mapping[str, str] | None) -> dict[str, str]:
    """The analyst's reasons, checked, under the sample's spelling of each name."""
    if not given:
        return {}
    if not isinstance(given, Mapping) or not all(isinstance(text, str) and text.strip() for text in given.values()):
        raise ScorecardError(
            f"{option}={given!r} is not valid. Give each variable with its text, as in {{'age': 'the reason'}}."
        )
    return {sample.candidates([name])[0]: text for name, text in given.items()}


def _test_directions(inputs: Inputs, directions: Mapping[str, str]) -> pd.DataFrame:
    """Spearman's test of each candidate that has an expected direction."""
    table = spearman(inputs.sample, variables=[name for name in inputs.names if name in directions]).table
    tests = table[["statistic", "p_value", "reason", "rows_left_out"]].copy()
    tests["expected"] = pd.Series(directions, dtype=object).reindex(tests.index)
    tests["observed"] = pd.Series(np.sign(tests["statistic"])).map({1: "ascending", -1: "descending"})
    tests["contradicted"] = (tests["observed"] != tests["expected"]) & (tests["p_value"] <= SIGNIFICANCE)
    return tests


def _direction_reason(tests: pd.DataFrame, name: str) -> Text:
    if np.isnan(tests["statistic"][name]):
        return joined([say("selection.direction_not_tested"), tests["reason"][name]])
    if not tests["contradicted"][name]:
        return say("selection.direction_not_contradicted")
    if tests["expected"][name] == "ascending":
        return say("selection.not_ascending", p_value=tests["p_value"][name])
    return say("selection.not_descending", p_value=tests["p_value"][name])
