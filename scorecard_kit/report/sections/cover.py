"""The cover, with the sign-offs and the contents."""

import datetime
from collections.abc import Sequence

import pandas as pd

from scorecard_kit.options.about import About
from scorecard_kit.report.document import Link, Section
from scorecard_kit.report.section import section
from scorecard_kit.report.template import Template

_PARTICULARS = ("name", "version", "purpose", "owner", "date", "data_source")
_TO_SIGN = ("signer", "signed_on", "signature")


def provided(text: object, template: Template) -> object:
    """The analyst's text or date, or else the words "Not provided"."""
    if isinstance(text, datetime.date):
        return text
    return str(text) or template.name("not provided")


@section("cover")
def cover(template: Template, about: About, contents: Sequence[Section]) -> Section:
    particulars = {name: provided(getattr(about, name), template) for name in _PARTICULARS}
    roles = [template.name(role) for role in ("developer", "validator", "approver")]
    sign_offs = pd.DataFrame({"role": roles, **dict.fromkeys(_TO_SIGN)})
    links = pd.DataFrame(
        {
            "sheet": [Link(listed.name, listed.name) for listed in contents],
            "contents": [listed.contents for listed in contents],
        }
    )
    blocks = [
        template.facts("about", particulars),
        template.table("sign_offs", sign_offs, kinds=dict.fromkeys(_TO_SIGN, "entry"), least_lines=2),
        template.table("contents", links),
    ]
    fill = {"name": about.name or template.say("unnamed")}
    return template.section("cover", blocks, fill, portrait=True, one_page=True, logo=True)
