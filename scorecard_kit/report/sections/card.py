"""The Model, Scorecard and Levels sheets."""

from collections.abc import Iterator
from functools import partial

import numpy as np
import pandas as pd

from scorecard_kit.core.bins import BADS_AS_EVIDENCE, LEVELS_IN_A_LABEL
from scorecard_kit.core.scorecard import Characteristic, Scorecard
from scorecard_kit.model.bin_effects import PRIOR_SPREAD
from scorecard_kit.options.about import About
from scorecard_kit.report.contents import Results
from scorecard_kit.report.document import Block, Cells, Formula, Paragraph, Sheet, Styled
from scorecard_kit.report.sections.rebuilt import agreement, woe_formula
from scorecard_kit.report.template import Template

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
        Paragraph(_shrinkage(results, template), template.heading("shrinkage")),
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


def _shrinkage(results: Results, template: Template) -> str:
    if not results.settings["shrink"]:
        return template.say("not_shrunk")
    assert results.model.effects is not None
    return template.say("shrunk", shrinkage=results.model.shrinkage, intercept=results.model.effects.intercept)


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
    figures["shrinkage"] = Styled(results.model.shrinkage, "four")
    points, parts = card.points, card.characteristics.values()
    points["goods"], points["bads"] = np.hstack([part.counts.sums[:2] for part in parts])
    points["flag"] = list(_policy_flags(card))
    by_bin = results.model.fit == "bins"
    log_odds = np.concatenate([results.model.effects.by_bin[name] for name in card.variables])
    points["log_odds"] = log_odds / results.model.shrinkage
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
    headings = {"gini": template.heading("gini_rounded"), "intercept": template.heading("card_intercept")}
    blocks = [template.table("scaling", pd.DataFrame([figures]), headings=headings, kinds={"gini": "four"}), main]
    return template.sheet("scorecard", blocks, portrait=True, main=main)


def _policy_flags(card: Scorecard) -> Iterator[str | None]:
    for part in card.characteristics.values():
        for by_policy, rows in zip(part.by_policy, part.counts.rows, strict=True):
            yield f"{card.unseen_policy} {'for few rows' if rows else 'by policy'}" if by_policy else None


def _rebuilt_points(card: Scorecard, by_bin: bool) -> Iterator[Formula]:
    def points(first: int, part: Characteristic, place: int, cells: Cells) -> str:
        offset, factor, intercept, shrinkage, count = (
            cells.at(key, 0, "scaling") for key in ("offset", "factor", "intercept", "shrinkage", "variables")
        )
        neutral = f"({offset}-{factor}*{intercept})/{count}"
        woe = woe_formula(cells, first, first + len(part.bins) - 1, part.counts[place], part.counts.total)
        log_odds = cells.at("log_odds") if by_bin else f"{cells.at('estimate')}*({woe})"
        own = f"{neutral}-{factor}*{shrinkage}*{log_odds}"
        if not part.by_policy[place]:
            return own
        lowest = (
            f"MIN({','.join(cells.at('points_rebuilt', first + int(row)) for row in np.flatnonzero(~part.unseen))})"
        )
        if card.unseen_policy == "worst":
            return f"MIN({neutral},{lowest})"
        return f"MIN({neutral},MAX({lowest},{own}))" if part.counts.bad_rows[place] >= BADS_AS_EVIDENCE else neutral

    first = 0
    for part in card.characteristics.values():
        yield from (Formula(partial(points, first, part, place), "000.00") for place in range(len(part.bins)))
        first += len(part.bins)


def levels(results: Results, about: About, template: Template) -> Sheet | None:
    """Every level of the groups that are too long for a label, and which of them were pooled as rare."""
    rows = []
    for name, part in results.scorecard.characteristics.items():
        rare = set(results.binning[name].rare_levels)
        rows += [
            {"variable": name, "level": level, "points": part.points[place], "pooled": level in rare}
            for place, group in enumerate(part.bins.groups)
            if len(group) > LEVELS_IN_A_LABEL
            for level in group
        ]
    if not rows:
        return None
    table = template.table("levels", pd.DataFrame(rows), grouped=True)
    return template.sheet("levels", [table], portrait=True, main=table)
