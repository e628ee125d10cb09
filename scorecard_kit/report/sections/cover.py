"""The cover, with the sign-offs and the contents."""

import datetime
from collections.abc import Sequence

import pandas as pd

from scorecard_kit.data.samples import Samples
from scorecard_kit.options.about import About
from scorecard_kit.report.document import Link, Paragraph, Section, Table
from scorecard_kit.report.documentation import governance_lacking
from scorecard_kit.report.section import section
from scorecard_kit.report.sections.governance import for_the_cover
from scorecard_kit.report.template import Template

_PARTICULARS = (
    *("name", "model_id", "version", "status", "purpose", "population", "outcome_window"),
    *("owner", "date", "data_source"),
)
_EXPECTED = ("name", "version", "purpose", "owner", "data_source")  # besides the governance
_TO_SIGN = ("signer", "signed_on", "signature")


def provided(text: object, template: Template) -> object:
    """The analyst's text or date, or else the words "Not provided"."""
    if isinstance(text, datetime.date):
        return text
    return str(text) or template.name("not provided")


def sign_offs(template: Template) -> Table:
    roles = [template.name(role) for role in ("developer", "validator", "approver")]
    rows = pd.DataFrame({"role": roles, **dict.fromkeys(_TO_SIGN)})
    return template.table(
        "sign_offs", rows, kinds=dict.fromkeys(_TO_SIGN, "entry"), widest=dict.fromkeys(_TO_SIGN, 22), least_lines=2
    )


@section("cover")
def cover(template: Template, about: About, contents: Sequence[Section], samples: Samples | None = None) -> Section:
    particulars = {name: provided(getattr(about, name), template) for name in _PARTICULARS if about.has(name)}
    lacking = [template.heading(name) for name in _EXPECTED if not about.has(name)]
    lacking += governance_lacking(about, samples, template)
    links = pd.DataFrame(
        {
            "sheet": [Link(listed.name, listed.name) for listed in contents],
            "contents": [listed.contents for listed in contents],
        }
    )
    blocks = [
        template.facts("about", particulars),
        Paragraph(template.say("cover_lacks", lacking=", ".join(lacking))) if lacking else None,
        sign_offs(template),
        template.table("contents", links, lists_sections=True),
        *for_the_cover(about, template),
    ]
    fill = {"name": about.name or template.say("unnamed")}
    return template.section("cover", blocks, fill, portrait=True, one_page=True, logo=True)
