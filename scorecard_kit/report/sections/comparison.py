"""The sheets of a comparison of scores."""

from typing import Any

from scorecard_kit.core.tables import rows_by_name
from scorecard_kit.report.document import Answer, Block, Chart, Charts, Paragraph, Section, Series, Table
from scorecard_kit.report.score_tables import plain_band
from scorecard_kit.report.section import section
from scorecard_kit.report.template import Template
from scorecard_kit.validation.side_by_side import ComparedScores

_RANKING = ["gini", "gini_low", "gini_high", "ks", "difference", "ci_low", "ci_high", "p_value"]
_CALIBRATION = ["mean_pd", "bad_rate", "calibration_p_value", "slope", "intercept", "brier"]
_SWAPS = [
    *("approval_rate", "bad_rate", "other_bad_rate"),
    *("swap_in_share", "swap_in_bad_rate", "swap_out_share", "swap_out_bad_rate"),
]


@section("comparison")
def comparison(template: Template, compared: ComparedScores) -> Section:
    table, against = compared.table, compared.against
    headings = {"name": template.heading("score"), "other_bad_rate": template.say("bad_rate_of", name=against)}
    blocks: list[Block] = [Answer(" ".join(_answer(compared, template)))]
    blocks += [Paragraph(template.translated(note)) for note in compared.notes]
    ranking = table[_RANKING].reset_index()
    blocks.append(template.table("compared_ranking", ranking, fill={"against": against}, headings=headings))
    blocks.append(Charts([_gini_chart(compared, template)], "low"))
    with_pds = table[_CALIBRATION].dropna(subset="mean_pd").reset_index()
    if with_pds.empty:
        blocks.append(template.in_place_of("compared_calibration", template.say("compared_without_pds")))
    else:
        blocks.append(template.table("compared_calibration", with_pds, headings=headings))
    for number, (name, swaps) in enumerate(compared.swaps.groupby("name", sort=False), start=1):
        blocks.append(
            template.table(
                "compared_swaps",
                swaps[_SWAPS],
                fill={"name": name, "against": against},
                headings=headings | {"bad_rate": template.say("bad_rate_of", name=name)},
                kinds={"other_bad_rate": "fine_percent"},
                suffix=f"_{number}",
            )
        )
    fill = {"rows": int(table["rows"].iloc[0]), "left_out": compared.rows_left_out}
    return template.section("comparison", blocks, fill, portrait=True)


def _gini_chart(compared: ComparedScores, template: Template) -> Chart:
    table, interval = compared.table, ("gini_low", "gini_high")
    data = Table.of_data({"name": table.index, **{key: table[key] for key in ("gini", *interval)}})
    bars = Series("", "name", "gini", data, "bar", meaning="bars", interval=interval)
    x_title, y_title = template.heading("score"), template.heading("gini")
    y_range = (-1 if table["gini_low"].min() < 0 else 0, 1)
    return Chart(template.say("compared_gini_chart"), x_title, y_title, [bars], y_range=y_range, y_format="0.0")


def _answer(compared: ComparedScores, template: Template) -> list[str]:
    verdicts, cautions = [], []
    for name, row in rows_by_name(compared.table).items():
        if name != compared.against:
            key = "compared_alike"
            if row["ci_low"] > 0:
                key = "compared_better"
            elif row["ci_high"] < 0:
                key = "compared_worse"
            other_gini = row["gini"] - row["difference"]
            verdicts.append(
                template.say(key, name=name, against=compared.against, gini=row["gini"], other_gini=other_gini)
            )
        if row["fitted_here"]:
            cautions.append(template.say("compared_fitted_here", name=name))
        if row["unscored_rows"]:
            cautions.append(template.say("compared_unscored", name=name, rows=row["unscored_rows"]))
    return [*verdicts, *cautions]


@section("card_differences")
def differences_of_cards(template: Template, compared: ComparedScores) -> Section | None:
    if compared.variables.empty:
        return None
    blocks: list[Block] = []
    for number, (name, variables) in enumerate(compared.variables.groupby("name", sort=False), start=1):
        shared: dict[str, Any] = {"fill": {"name": name, "against": compared.against_card}, "suffix": f"_{number}"}
        blocks.append(template.table("compared_variables", variables.drop(columns="name"), named=["change"], **shared))
        points = compared.points[compared.points["name"] == name][["variable", "bin", "other_points", "points"]]
        if not points.empty:
            points = points.assign(bin=[plain_band(label, template) for label in points["bin"]])
            headings = {"points": str(name), "other_points": str(compared.against_card)}
            kinds = {"other_points": "plain"}
            blocks.append(template.table("compared_points", points, headings=headings, kinds=kinds, **shared))
    return template.section("card_differences", blocks, portrait=True)
