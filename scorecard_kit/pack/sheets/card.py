"""The Model, Scorecard and Levels sheets."""

from collections.abc import Iterator
from functools import partial

import numpy as np
import pandas as pd

from scorecard_kit.core.bins import LEVELS_IN_A_LABEL
from scorecard_kit.core.scorecard import Characteristic, Scorecard
from scorecard_kit.model.bin_effects import PRIOR_SPREAD
from scorecard_kit.pack.blocks import Block, Cells, Formula, Paragraph, Sheet, Styled
from scorecard_kit.pack.contents import About, Results
from scorecard_kit.pack.sheets.rebuilt import agreement, woe_formula
from scorecard_kit.pack.template import Template

_STATISTIC_KINDS = {
    "rows": "integer",
    "parameters": "integer",
    "log_likelihood": "two",
    "null_log_likelihood": "two",
    "pseudo_r_squared": "four",
    "aic": "one",
    "bic": "one",
    "iterations": "integer",
}


def model(results: Results, about: About, template: Template) -> Sheet:
    fitted, statistics = results.model, results.model.statistics
    terms = fitted.coefficients.reset_index()
    terms.loc[0, "term"] = template.name("intercept")
    terms["sign"] = [None, *("as expected" if estimate < 0 else "reversed" for estimate in terms["estimate"][1:])]
    points = results.scorecard.points.groupby("variable", sort=False)["points"]
    contributions = fitted.contributions.assign(points_range=points.max() - points.min()).reset_index()
    facts = {name: Styled(statistics[name], kind) for name, kind in _STATISTIC_KINDS.items()}
    convergence = template.say("separated" if statistics["separation"] else "converged")
    by_bin = template.say(
        "fit_bins",
        spread=PRIOR_SPREAD,
        gini=statistics["gini"],
        card_gini=results.validation.rounding["gini_unrounded"].iloc[0],
    )
    blocks = [
        Paragraph(by_bin, template.name("fit_bins")) if fitted.fit == "bins" else None,
        template.table("coefficients", terms, named=["sign"]),
        template.table(
            "contributions",
            contributions,
            kinds={"points_range": "plain"},
            headings={"share": template.heading("deviance_share")},
        ),
        _descriptions(fitted.variables, about, template),
        template.facts(
            "fit",
            facts | {"standard_errors": template.name(str(statistics["standard_errors"])), "convergence": convergence},
        ),
    ]
    return template.sheet("model", blocks, portrait=True)


def _descriptions(names: list[str], about: About, template: Template) -> Block:
    title, absent = template["table"]["descriptions"]["title"], template.name("not provided")
    if not about.descriptions and not about.rationales:
        return Paragraph(absent, title)
    texts = {"description": about.descriptions, "rationale": about.rationales}
    said = [
        "\n".join(f"{template.heading(key)}: {own.get(name, absent)}" for key, own in texts.items()) for name in names
    ]
    frame = pd.DataFrame({"variable": names, "rationale": said})
    return template.table("descriptions", frame, header=False)


def scorecard(results: Results, about: About, template: Template) -> Sheet:
    card, scaling = results.scorecard, results.scorecard.scaling
    rounding = results.validation.rounding.loc["development"]
    figures: dict[str, object] = {
        "points_rule": template.say("score_formula"),
        "rounding": template.say("rounded_to", decimals=scaling.decimals),
    }
    figures |= {name: getattr(scaling, name) for name in ("base_score", "base_odds", "pdo", "factor", "offset")}
    figures |= dict(rounding[["largest_difference", "gini_unrounded", "gini"]])
    assert results.model.effects is not None
    figures |= {"intercept": Styled(results.model.effects.intercept, "four"), "variables": len(card.variables)}
    points, parts = card.points, card.characteristics.values()
    points["goods"], points["bads"] = np.hstack([part.counts.sums[:2] for part in parts])
    points["flag"] = [f"{card.unseen_policy} by policy" if unseen else None for unseen in points["by_policy"]]
    by_bin = results.model.fit == "bins"
    points["log_odds"] = np.concatenate([results.model.effects.by_bin[name] for name in card.variables])
    points["estimate"] = results.model.coefficients["estimate"].loc[points["variable"]].to_numpy()
    points["points_rebuilt"] = list(_rebuilt_points(card, by_bin))
    points["agrees"] = Formula(
        lambda cells: agreement(
            f"ABS({cells.at('points_rebuilt')}-{cells.at('points')})<=0.5*10^-{scaling.decimals}+1E-9", template
        ),
        "Yes",
    )
    columns = ["variable", "bin", "points", "goods", "bads", "bad_rate", "woe", "log_odds" if by_bin else "estimate"]
    columns += ["unrounded_points", "points_rebuilt", "agrees", "flag"]
    main = template.table("points", points[columns], named=["flag"], kinds={"flag": "word"}, grouped=True)
    headings = {"gini": template.heading("gini_rounded")}
    blocks = [template.table("scaling", pd.DataFrame([figures]), headings=headings, kinds={"gini": "four"}), main]
    return template.sheet("scorecard", blocks, portrait=True, main=main)


def _rebuilt_points(card: Scorecard, by_bin: bool) -> Iterator[Formula]:
    def points(first: int, part: Characteristic, place: int, cells: Cells) -> str:
        if part.by_policy[place] and card.unseen_policy == "worst":
            seen = (cells.at("points_rebuilt", first + int(row)) for row in np.flatnonzero(~part.unseen))
            return f"MIN({','.join(seen)})"
        offset, factor, intercept, count = (
            cells.at(key, 0, "scaling") for key in ("offset", "factor", "intercept", "variables")
        )
        woe = woe_formula(cells, first, first + len(part.bins) - 1, part.counts[place], part.counts.total)
        log_odds = cells.at("log_odds") if by_bin else f"{cells.at('estimate')}*({woe})"
        return f"({offset}-{factor}*{intercept})/{count}-{factor}*{log_odds}"

    first = 0
    for part in card.characteristics.values():
        yield from (Formula(partial(points, first, part, place), "000.00") for place in range(len(part.bins)))
        first += len(part.bins)


def levels(results: Results, about: About, template: Template) -> Sheet | None:
    """Every level of the groups that are too long for a label."""
    rows = [
        {"variable": name, "level": level, "points": part.points[place]}
        for name, part in results.scorecard.characteristics.items()
        for place, group in enumerate(part.bins.groups)
        if len(group) > LEVELS_IN_A_LABEL
        for level in group
    ]
    if not rows:
        return None
    table = template.table("levels", pd.DataFrame(rows), grouped=True)
    return template.sheet("levels", [table], portrait=True, main=table)
