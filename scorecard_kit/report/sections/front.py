"""Cover, Summary and Findings."""

import datetime
from collections.abc import Sequence

import pandas as pd

from scorecard_kit.core.findings import FAIL, NOT_TESTED, PASS, WARN
from scorecard_kit.core.names import as_list
from scorecard_kit.options.about import About
from scorecard_kit.report.contents import Results
from scorecard_kit.report.document import Link, Paragraph, Sheet, Table
from scorecard_kit.report.template import Template

_FINDINGS_IN_SUMMARY = 12
_NAMES_IN_A_SENTENCE = 30


def provided(text: object, template: Template) -> object:
    return template.name("not provided") if text == "" else text if isinstance(text, datetime.date) else str(text)


def cover(about: About, template: Template, sheets: Sequence[str], key: str = "cover") -> Sheet:
    facts = {
        name: provided(getattr(about, name), template)
        for name in ("name", "version", "purpose", "owner", "date", "data_source")
    }
    roles = [template.name(role) for role in ("developer", "validator", "approver")]
    sign_offs = pd.DataFrame({"role": roles, "signer": None, "signed_on": None, "signature": None})
    words = [template["sheet"][sheet] for sheet in sheets]
    contents = pd.DataFrame(
        {
            "sheet": [Link(each["name"], each["name"]) for each in words],
            "contents": [each["contents"] for each in words],
        }
    )
    blocks = [
        template.facts("about", facts),
        template.table(
            "sign_offs", sign_offs, kinds=dict.fromkeys(["signer", "signed_on", "signature"], "entry"), least_lines=2
        ),
        template.table("contents", contents),
    ]
    return template.sheet(
        key, blocks, {"name": about.name or template.say("unnamed")}, portrait=True, one_page=True, logo=True
    )


def _story(results: Results, template: Template) -> str:
    card, performance, sample = results.scorecard, results.validation.performance, results.samples["development"]
    names = card.variables
    if len(names) > _NAMES_IN_A_SENTENCE:
        names = [*names[:_NAMES_IN_A_SENTENCE], template.say("more", count=len(names) - _NAMES_IN_A_SENTENCE)]
    method = template.name(results.settings["direction"]).lower()
    chosen = template.say("chosen_out_of_fold" if results.settings["cross_fit"] else "chosen_in_sample", method=method)
    if results.settings["chain"] is not None:
        chosen = template.say(
            "chosen_by_chain", methods=template.listed([template.name(label) for label in results.selections])
        )
    sentences = [
        template.say("built", count=len(card.variables), candidates=len(results.profile), names=template.listed(names))
        + " "
        + template.say("developed_on", rows=sample.rows, bads=sample.bads, bad_rate=sample.bad_rate)
        + (f" {template.say('weighted', weight=sample.roles.weight)}" if sample.weighted else ""),
        chosen
        + " "
        + template.say("scaled", **{key: getattr(card.scaling, key) for key in ("base_score", "base_odds", "pdo")}),
    ]
    hold_outs = performance.drop(index="development")
    for name, figures in hold_outs.iterrows():
        said = {key: figures[key] for key in ("gini", "gini_low", "gini_high", "ks", "bad_rate", "mean_pd", "psi")}
        before = performance.at["development", "gini"]
        sentences.append(template.say("hold_out", sample=template.name(name).lower(), development_gini=before, **said))
    if hold_outs.empty:
        sentences.append(template.say("no_hold_out", gini=performance.at["development", "gini"]))
    if results.known_validation and sample.history.inference:
        known, method = (
            results.known_validation.performance["gini"],
            template.name(sample.history.inference["method"]).lower(),
        )
        sentences.append(
            template.say("inferred", method=method, gini=known.iloc[-1], sample=template.name(known.index[-1]).lower())
        )
    sentences.append(verdict(results.findings, template))
    if ((results.findings["check"] == "calibration") & (results.findings["status"] == FAIL)).any():
        sentences[-1] += f" {template.say('recalibrate')}"
    return "\n".join(sentences)


def verdict(findings: pd.DataFrame, template: Template) -> str:
    status = findings["status"]
    counts = {key.replace(" ", "_"): int((status == key).sum()) for key in (FAIL, WARN, NOT_TESTED, PASS)}
    failed = [template.name(check) for check in dict.fromkeys(findings.loc[status == FAIL, "check"])]
    named = f" {template.say('failed_checks', checks=template.listed(failed))}" if failed else ""
    return (
        template.say("findings_count", checks=len(status), **{f"{key}_count": n for key, n in counts.items()}) + named
    )


def open_findings(findings: pd.DataFrame, template: Template, key: str = "open_findings") -> list[Table | Paragraph]:
    still_open = findings[findings["status"] != PASS]
    if still_open.empty:
        return [Paragraph(template.say("no_open_findings"), template["table"][key]["title"])]
    shown = still_open.head(_FINDINGS_IN_SUMMARY)
    messages = [
        f"{variable}: {template.translated(message)}" if variable else message
        for variable, message in shown[["variable", "message"]].to_numpy()
    ]
    table = template.table(key, shown[["check", "status"]].assign(message=messages), named=["check"])
    more = len(still_open) - len(shown)
    return [table, Paragraph(template.say("more_findings", count=more))] if more else [table]


def summary(results: Results, about: About, template: Template) -> Sheet:
    performance = results.validation.performance.reset_index()
    discrimination = performance[["sample", "rows", "gini", "gini_low", "gini_high", "ks", "ks_low", "ks_high"]]
    calibration = performance[["sample", "bad_rows", "bad_rate", "mean_pd", "calibration_p_value", "psi"]]
    blocks = [
        Paragraph(_story(results, template)),
        template.table("summary_discrimination", discrimination, named=["sample"]),
        template.table("summary_calibration", calibration, named=["sample"]),
        *open_findings(results.findings, template),
        Paragraph(
            "\n".join(map(str, as_list(about.limitations))) or template.name("not provided"),
            template.say("limitations"),
        ),
    ]
    return template.sheet("summary", blocks, portrait=True, one_page=True)


def findings_sheet(findings: pd.DataFrame, template: Template) -> Sheet:
    columns = ["check", "variable", "value", "threshold", "status", "message"]
    table = template.table("findings", findings[columns].assign(response=None), named=["check"])
    return template.sheet("findings", [table], main=table)


def findings(results: Results, about: About, template: Template) -> Sheet:
    return findings_sheet(results.findings, template)
