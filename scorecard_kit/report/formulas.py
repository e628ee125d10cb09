"""The formulas that rebuild WoE, IV and points from the counts beside them, each with the result that it gives."""

from collections.abc import Callable, Iterator, Mapping
from functools import partial

import numpy as np

from scorecard_kit.binning.set_points import NEUTRAL, WORST
from scorecard_kit.core.bins import BADS_AS_EVIDENCE
from scorecard_kit.core.counts import Counts, information_values, weight_of_evidence
from scorecard_kit.core.scorecard import Characteristic, Scorecard
from scorecard_kit.model.fitting import Model
from scorecard_kit.report.document import Cells, Formula
from scorecard_kit.report.template import Template

_TOLERANCE = 1e-9  # the 1E-9 of the formulas
_LONGEST_CONSTANT = 120  # Excel allows 255 characters, and each quote is doubled


def quoted(text: str) -> str:
    """A word of the template as a constant in a formula."""
    return '"' + text[:_LONGEST_CONSTANT].replace('"', '""') + '"'


def agreement(condition: Callable[[Cells], str], holds: bool, template: Template) -> Formula:
    yes, no = template.name("yes")[:_LONGEST_CONSTANT], template.name("no").upper()[:_LONGEST_CONSTANT]
    return Formula(
        lambda cells: f"IF({condition(cells)},{quoted(yes)},{quoted(no)})", "Yes", result=yes if holds else no
    )


def _share(cells: Cells, column: str, first: int, last: int) -> str:
    """This row's share of the goods or of the bads in rows `first` to `last`."""
    return f"{cells.at(column)}/SUM({cells.span(column, first, last)})"


def _woe(counts: Counts, total: Counts, first: int, last: int, cells: Cells) -> str:
    if not counts.rows:
        return f"{cells.at('goods')}+{cells.at('bads')}"
    top_up = ""
    if counts.pure:
        lacking = total.good_rows if counts.bad_rows else total.bad_rows
        top_up = f"+0.5/{lacking:.0f}"
    return f"LN(({_share(cells, 'goods', first, last)}{top_up})/({_share(cells, 'bads', first, last)}{top_up}))"


def rebuilt_woe_and_iv(
    counts: Counts, stated: Mapping[str, np.ndarray], template: Template
) -> dict[str, list[Formula | None]]:
    """Three columns for a table with a row for each of these bins, and then a total. `stated` has its woe and iv."""
    last = len(counts) - 1

    def iv(cells: Cells) -> str:
        return f"({_share(cells, 'goods', 0, last)}-{_share(cells, 'bads', 0, last)})*{cells.at('woe_rebuilt')}"

    def total_iv(cells: Cells) -> str:
        return f"SUM({cells.span('iv_rebuilt', 0, last)})"

    def is_same(key: str, cells: Cells) -> str:
        return f"ABS({cells.at(f'{key}_rebuilt')}-{cells.at(key)})<1E-9"

    def both_are_same(cells: Cells) -> str:
        return f"AND({is_same('woe', cells)},{is_same('iv', cells)})"

    woes, ivs = weight_of_evidence(counts), information_values(counts)
    woe_agrees = abs(woes - stated["woe"][:-1]) < _TOLERANCE
    iv_agrees = abs(np.append(ivs, ivs.sum()) - stated["iv"]) < _TOLERANCE
    woe_formulas = [
        Formula(partial(_woe, counts[row], counts.total, 0, last), result=woe) for row, woe in enumerate(woes.tolist())
    ]
    return {
        "woe_rebuilt": [*woe_formulas, None],
        "iv_rebuilt": [
            *(Formula(iv, result=part) for part in ivs.tolist()),
            Formula(total_iv, result=float(ivs.sum())),
        ],
        "agrees": [
            *(agreement(both_are_same, holds, template) for holds in woe_agrees & iv_agrees[:-1]),
            agreement(partial(is_same, "iv"), iv_agrees[-1], template),
        ],
    }


def points_agree(rebuilt: Formula, points: float, decimals: int, template: Template) -> Formula:
    def within_rounding(cells: Cells) -> str:
        return f"ABS({cells.at('points_rebuilt')}-{cells.at('points')})<=0.5*10^-{decimals}+1E-9"

    assert isinstance(rebuilt.result, float)
    return agreement(within_rounding, abs(rebuilt.result - points) <= 0.5 * 10**-decimals + _TOLERANCE, template)


def rebuilt_points(card: Scorecard, model: Model) -> Iterator[Formula]:
    """For each bin of the card, in a table on the sheet of the table named scaling."""
    riskier, safer = ("MIN", "MAX") if card.scaling.higher_is_safer else ("MAX", "MIN")

    def points(characteristic: Characteristic, first: int, place: int, cells: Cells) -> str:
        offset, factor, intercept, shrinkage, variables = (
            cells.at(key, 0, "scaling") for key in ("offset", "factor", "intercept", "shrinkage", "variables")
        )
        counts, last = characteristic.counts, first + len(characteristic.bins) - 1
        apart = f"-{cells.at('intercept_points', 0, 'scaling')}" if card.intercept_points else ""
        neutral = f"({offset}-{factor}*{intercept}{apart})/{variables}"
        if model.fit == "bins":
            log_odds = cells.at("log_odds")
        else:
            log_odds = f"{cells.at('estimate')}*({_woe(counts[place], counts.total, first, last, cells)})"
        fitted = f"{neutral}-{factor}*{shrinkage}*{log_odds}"
        assert model.binning is not None
        variable = model.binning[characteristic.bins.variable]
        if variable.set_points[place] == NEUTRAL:
            return neutral
        if variable.set_points[place] == WORST:
            rivals = [neutral]
            for rival in np.flatnonzero(variable.sets_own_points).tolist():
                if not variable.set_points[rival]:
                    rivals.append(cells.at("points_rebuilt", first + rival))
                elif model.fit == "bins":
                    rivals.append(f"{neutral}-{factor}*{shrinkage}*{cells.at('log_odds', first + rival)}")
                else:  # from its WoE, since its points would refer back to these
                    effect = f"{cells.at('estimate')}*{cells.at('woe', first + rival)}"
                    rivals.append(f"{neutral}-{factor}*{shrinkage}*{effect}")
            return f"{riskier}({','.join(rivals)})"
        if not characteristic.by_policy[place]:
            return fitted

        fitted_rows = first + np.flatnonzero(~characteristic.unseen)
        worst = f"{riskier}({','.join(cells.at('points_rebuilt', int(row)) for row in fitted_rows)})"
        if card.unseen_policy == "worst":
            return f"{riskier}({neutral},{worst})"
        if counts.bad_rows[place] >= BADS_AS_EVIDENCE:
            return f"{riskier}({neutral},{safer}({worst},{fitted}))"
        return neutral

    first = 0
    for name, characteristic in card.characteristics.items():
        for place, result in enumerate(_results_of_points(card, model, name)):
            yield Formula(partial(points, characteristic, first, place), "000.00", result=result)
        first += len(characteristic.bins)


def _results_of_points(card: Scorecard, model: Model, name: str) -> list[float]:
    """By the formulas' own steps, and not from the card's points, which they are there to check."""
    assert model.effects is not None
    scaling, characteristic = card.scaling, card.characteristics[name]
    riskier, safer = (np.minimum, np.maximum) if scaling.higher_is_safer else (np.maximum, np.minimum)
    neutral = (scaling.offset - scaling.factor * model.effects.intercept - card.intercept_points) / len(card.variables)
    log_odds = model.effects.by_bin[name]
    if model.fit != "bins":
        log_odds = model.shrinkage * model.coefficients["estimate"][name] * weight_of_evidence(characteristic.counts)
    fitted = neutral - scaling.factor * log_odds
    assert model.binning is not None
    variable = model.binning[name]
    worst, set_points = riskier.reduce(fitted[variable.sets_own_points], initial=neutral), np.array(variable.set_points)
    fitted = np.select([set_points == NEUTRAL, set_points == WORST], [neutral, worst], fitted)
    by_policy = worst
    if card.unseen_policy != "worst":
        has_evidence = characteristic.counts.bad_rows >= BADS_AS_EVIDENCE
        by_policy = np.where(has_evidence, riskier(neutral, safer(worst, fitted)), neutral)
    return list(map(float, np.where(characteristic.unseen, by_policy, fitted)))
