"""The workbook of a shortlist's review."""

import pandas as pd

from scorecard_kit.core.findings import FAIL, NOT_TESTED, PASS, WARN, WORST_FIRST
from scorecard_kit.core.storage import FilePath
from scorecard_kit.options.about import About
from scorecard_kit.render.excel.carry_over import carry_over
from scorecard_kit.render.excel.earlier_workbook import check_workbook
from scorecard_kit.render.excel.formats import KINDS
from scorecard_kit.render.excel.workbook import write_workbook
from scorecard_kit.report.contents import ReviewResults
from scorecard_kit.report.document import Block, Paragraph, Sheet, Styled
from scorecard_kit.report.sections.binning import bin_table, hold_out_bins
from scorecard_kit.report.sections.correlation import correlation_tables
from scorecard_kit.report.sections.data import data
from scorecard_kit.report.sections.front import findings_sheet, open_findings, verdict
from scorecard_kit.report.sections.reproduction import reproduction
from scorecard_kit.report.sections.selection import agreement_table
from scorecard_kit.report.template import Template

_COLOUR_OF = {"drop": FAIL, "review": WARN, "keep": PASS}
_VERDICTS_ON_A_PAGE, _REASONS_ON_A_PAGE, _LEFT_OUT_NAMED, _VARIABLES_ACROSS = 25, 30, 8, 8


def write_review(review: ReviewResults, path: FilePath, template: Template, about: About, overwrite: bool) -> None:
    typed = check_workbook(path, "review", template, overwrite)
    name, bins = str(about.name) or template.say("unnamed"), hold_out_bins(review.validation)
    tables = [
        bin_table(review.binning[each], bins.get(each, {}), number, template, about.descriptions.get(each, ""))
        for number, each in enumerate(review.power.index, start=1)
    ]
    sheets = [
        _conclusion(review, name, template),
        _checks(review, template),
        findings_sheet(review.findings, template),
        _power(review, template),
        _redundancy(review, template),
        _alternatives(review, template),
        template.sheet("binning", tables) if tables else None,
        data(review, about, template),
        reproduction(review, about, template),
    ]
    carried, properties = carry_over(typed, [sheet for sheet in sheets if sheet], template)
    write_workbook(path, carried, template, name, properties)


def _story(review: ReviewResults, template: Template) -> str:
    sample, found = review.samples["development"], review.findings
    counts = {word: int((review.verdicts["verdict"] == word).sum()) for word in _COLOUR_OF}
    lines = [
        template.say("reviewed", count=len(review.verdicts), **counts)
        + " "
        + template.say("reviewed_on", rows=sample.rows, bads=sample.bads, candidates=len(review.profile))
    ]
    if review.validation:
        ginis = review.validation.performance["gini"]
        lines.append(template.say("shortlist_gini", gini=ginis.iloc[-1], sample=template.name(ginis.index[-1]).lower()))
    missed = found[(found["check"] == "left_out") & (found["status"] == WARN)]
    if len(missed):
        names = [f"{row.variable} ({row.value:.4f})" for row in missed.head(_LEFT_OUT_NAMED).itertuples()]
        names += [template.say("more", count=len(missed) - len(names))] * (len(missed) > len(names))
        lines[-1] += " " + template.say("left_on_the_table", names=template.listed(names))
    untested = found.groupby("check", sort=False)["status"].agg(lambda status: (status == NOT_TESTED).all())
    lines.append(verdict(found, template))
    if lacking := [template.name(check) for check in untested.index[untested] if check != "joint_checks"]:
        lines[-1] += " " + template.say("not_tested_checks", checks=template.listed(lacking))
    return "\n".join(lines)


def _conclusion(review: ReviewResults, name: str, template: Template) -> Sheet:
    found = review.findings
    still_open = found[found["status"].isin([FAIL, WARN])]
    shown = review.verdicts.sort_values("verdict", key=lambda words: words.map(list(_COLOUR_OF).index), kind="stable")
    shown = shown.head(_VERDICTS_ON_A_PAGE).reset_index()
    each = max(_REASONS_ON_A_PAGE // len(shown), 1)
    for place, variable in shown["variable"].items():
        if len(reasons := still_open.loc[still_open["variable"] == variable, "message"].unique()) > each:
            shown.at[place, "reasons"] = " ".join(
                [*reasons[:each], template.say("more_reasons", count=len(reasons) - each)]
            )
    shown["verdict"] = [Styled(template.name(word), f"status {_COLOUR_OF[word]}") for word in shown["verdict"]]
    blocks: list[Block] = [Paragraph(_story(review, template)), template.table("verdicts", shown)]
    if more := len(review.verdicts) - len(shown):
        blocks.append(Paragraph(template.say("more_verdicts", count=more)))
    general = still_open[~still_open["variable"].isin(review.verdicts.index) & (still_open["check"] != "left_out")]
    blocks += open_findings(general, template, "other_findings")
    return template.sheet("conclusion", blocks, {"name": name}, portrait=True, one_page=True)


def _checks(review: ReviewResults, template: Template) -> Sheet:
    names, found = list(review.verdicts.index), review.findings
    worst = found[found["variable"].isin(names)].drop_duplicates(["check", "variable"])  # they come worst first
    grid = worst.pivot(index="check", columns="variable", values="status").reindex(worst["check"].unique())
    styled = {status: Styled(template.name(status), f"status {status}") for status in WORST_FIRST}
    tables = []
    for start in range(0, len(names), _VARIABLES_ACROSS):
        across = {f"variable_{place}": name for place, name in enumerate(names[start : start + _VARIABLES_ACROSS])}
        frame = pd.DataFrame(
            {"check": grid.index, **{key: list(map(styled.get, grid[name])) for key, name in across.items()}}
        )
        tables.append(
            template.table(
                "checks",
                frame,
                headings=across,
                kinds=dict.fromkeys(across, "word"),
                named=["check"],
                suffix=f"_{start + 1}",
            )
        )
    return template.sheet("checks", tables, portrait=True)


def _power(review: ReviewResults, template: Template) -> Sheet | None:
    power = review.power.reset_index()
    if power.empty:
        return None
    parts = {
        f"{measure}_{part}": (measure, part)
        for measure in ("iv", "ks", "gini", "power")
        for part in ("low", "high", "rank")
    }
    inside = power[
        [column for column in power if column in parts or column in ("variable", "iv", "ks", "gini", "power")]
    ]
    kinds = {key: "integer" if part == "rank" else KINDS[measure] for key, (measure, part) in parts.items()}
    headings = {key: template.heading(part) for key, (_, part) in parts.items()}
    elsewhere = [
        "variable",
        "iv",
        "iv_out_of_fold",
        "noise_iv",
        "noise_p_value",
        "gini",
        "gini_out_of_fold",
        "gini_test",
        "gini_out_of_time",
    ]
    joint = ["variable", "estimate", "vif", "cluster", "gini_gain", "joint_p_value"]
    blocks = [
        template.table(
            "intervals", inside, fill={"candidates": len(review.binning.variables)}, headings=headings, kinds=kinds
        ),
        template.table("other_rows", power.filter(elsewhere), fill={"shuffles": review.settings["shuffles"]}),
        template.table("joint", power[joint]) if review.model else None,
    ]
    return template.sheet("power", blocks)


def _redundancy(review: ReviewResults, template: Template) -> Sheet | None:
    psi = review.stability
    if psi.index.empty:
        return None
    shifts: Block = Paragraph(template.name("not tested"), template["table"]["shortlist_psi"]["title"])
    if len(psi.columns):
        shifts = template.table("shortlist_psi", psi.reset_index(), kinds=dict.fromkeys(psi.columns, "four"))
    return template.sheet("redundancy", [*correlation_tables(review.correlation, template), shifts], portrait=True)


def _alternatives(review: ReviewResults, template: Template) -> Sheet:
    blocks: list[Block] = [Paragraph(template.say("no_challenge"), template["table"]["challenge"]["title"])]
    if review.challenger and len(review.challenge):
        headings = {"gini": template.heading("challenger_gini"), "other_gini": template.heading("shortlist_gini")}
        fill = {"names": template.listed(review.challenger.variables)}
        blocks = [
            template.table("challenge", review.challenge.reset_index(), fill=fill, headings=headings, named=["sample"])
        ]
    if len(review.left_out):
        blocks.append(template.table("left_out", review.left_out.reset_index()))
    if len(review.frequency):
        picked = review.frequency.sort_values(ascending=False, kind="stable").rename("frequency").reset_index()
        listed = picked["variable"].isin(review.verdicts.index)
        shown = picked.assign(listed=listed)[listed | (picked["frequency"] > 0)]
        blocks.append(template.table("frequency", shown, fill={"resamples": review.settings["resamples"]}))
    return template.sheet("alternatives", [*blocks, agreement_table(review.selections, template)], portrait=True)
