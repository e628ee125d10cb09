"""The Model, Scorecard and Levels sheets."""

import pandas as pd

from scorecard_kit.core.bins import LEVELS_IN_A_LABEL
from scorecard_kit.model.bin_effects import PRIOR_SPREAD
from scorecard_kit.pack.blocks import Paragraph, Sheet, Styled
from scorecard_kit.pack.contents import About, Results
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
        template.facts(
            "fit",
            facts | {"standard_errors": template.name(str(statistics["standard_errors"])), "convergence": convergence},
        ),
    ]
    return template.sheet("model", blocks, portrait=True)


def scorecard(results: Results, about: About, template: Template) -> Sheet:
    card, scaling = results.scorecard, results.scorecard.scaling
    rounding = results.validation.rounding.loc["development"]
    figures = {
        "points_rule": template.say("score_formula"),
        "rounding": template.say("rounded_to", decimals=scaling.decimals),
    }
    figures |= {name: getattr(scaling, name) for name in ("base_score", "base_odds", "pdo", "factor", "offset")}
    figures |= dict(rounding[["largest_difference", "gini_unrounded", "gini"]])
    points = card.points
    points["flag"] = [f"{card.unseen_policy} by policy" if unseen else None for unseen in points["by_policy"]]
    columns = ["variable", "bin", "points", "unrounded_points", "woe", "count", "share", "bad_rate", "flag"]
    main = template.table("points", points[columns], named=["flag"], kinds={"flag": "text"}, grouped=True)
    blocks = [
        template.table(
            "scaling",
            pd.DataFrame([figures]),
            headings={"gini": template.heading("gini_rounded")},
            kinds={"gini": "four"},
        ),
        main,
    ]
    return template.sheet("scorecard", blocks, portrait=True, main=main)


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
