"""From a result to its Document: the sections that the template lists and the result has the inputs for."""

import inspect
import pkgutil
from dataclasses import replace
from importlib import import_module
from typing import Any

from scorecard_kit.core.calling import arguments_for
from scorecard_kit.core.errors import ScorecardError, listing
from scorecard_kit.core.progress import progress
from scorecard_kit.report import sections
from scorecard_kit.report.document import Document, DocumentKind, Section
from scorecard_kit.report.evidence_links import with_evidence_links
from scorecard_kit.report.inputs import Inputs
from scorecard_kit.report.section import DECLARED, Builder
from scorecard_kit.report.template_checks import warn_of_unknown_patterns

# Importing a module declares its sections.
for _module in pkgutil.iter_modules(sections.__path__, f"{sections.__name__}."):
    import_module(_module.name)


def build_document(inputs: Inputs) -> Document:
    template = inputs.template
    warn_of_unknown_patterns(template.translations)
    keys = template["sheets_of"].get(inputs.kind, template["sheets"])
    built = _sections([builder_of(key, inputs.kind) for key in keys], inputs)
    built = with_evidence_links(built, template)
    if not built:
        raise ScorecardError(
            f"This result has nothing for the template's sheets, which are {listing(keys)}. List others, or leave out "
            "template=."
        )
    title = str(inputs.about.name) or template.say("unnamed")
    if inputs.kind in ("screening", "comparison"):  # it is about no one scorecard
        title = built[0].title
    cutoff = None if inputs.scorecard is None else inputs.scorecard.cutoff
    return Document(title, inputs.kind, built, _what_is_signed_for(inputs), cutoff=cutoff)


def builder_of(key: str, kind: DocumentKind) -> Builder:
    return DECLARED.get((key, kind)) or DECLARED[key, None]


def _sections(builders: list[Builder], inputs: Inputs) -> list[Section]:
    """Those that list the contents are built last."""
    last = [builder for builder in builders if "contents" in inspect.signature(builder).parameters]
    first = [builder for builder in builders if builder not in last]
    built = {builder: _call(builder, inputs) for builder in progress(first, "Pack", "sheet")}
    with_contents = replace(inputs, contents=[section for section in built.values() if section])
    built |= {builder: _call(builder, with_contents) for builder in last}
    return [section for builder in builders if (section := built[builder])]


def _call(builder: Builder, inputs: Inputs) -> Section | None:
    arguments = arguments_for(builder, vars(inputs))
    return None if arguments is None else builder(**arguments)


def _what_is_signed_for(inputs: Inputs) -> list[list[Any]]:
    """A pack is signed for its card, and a validation for one score with its figures on one set of samples."""
    card = inputs.scorecard
    points = [] if card is None else card.points[["variable", "bin", "points"]].to_numpy().tolist()
    if inputs.kind != "validation" or inputs.validation is None:
        return points if inputs.kind == "pack" else []
    figures = inputs.validation.performance[["rows", "bad_rows", "gini", "mean_score", "mean_pd"]].reset_index()
    return [inputs.validation.baseline.scorer.columns, *figures.to_numpy().tolist(), *points]
