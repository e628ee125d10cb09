"""The model-development pack: its sheets, in the template's order."""

from collections.abc import Callable

from scorecard_kit.core.progress import progress
from scorecard_kit.core.storage import FilePath
from scorecard_kit.options.about import About
from scorecard_kit.render.excel.carry_over import carry_over
from scorecard_kit.render.excel.earlier_workbook import check_workbook
from scorecard_kit.render.excel.record import as_properties, replay_record
from scorecard_kit.render.excel.workbook import write_workbook
from scorecard_kit.report.contents import Results
from scorecard_kit.report.document import Sheet
from scorecard_kit.report.sections import (
    binning,
    calculator,
    calibration,
    card,
    correlation,
    data,
    front,
    inference,
    performance,
    reproduction,
    selection,
    stability,
    use,
)
from scorecard_kit.report.template import Template

# A builder returns None where there is nothing for its sheet to show.
BUILDERS: dict[str, Callable[[Results, About, Template], Sheet | None]] = {
    "summary": front.summary,
    "findings": front.findings,
    "data": data.data,
    "inference": inference.inference,
    "variables": selection.variables,
    "binning": binning.binning,
    "stepwise": selection.stepwise,
    "model": card.model,
    "scorecard": card.scorecard,
    "levels": card.levels,
    "discrimination": performance.discrimination,
    "correlation": correlation.correlation,
    "calculator": calculator.calculator,
    "calibration": calibration.calibration,
    "stability": stability.stability,
    "cutoff": use.cutoff,
    "implementation": use.implementation,
    "reproduction": reproduction.reproduction,
}


def build_sheets(results: Results, template: Template, about: About) -> list[Sheet]:
    keys = [key for key in template["sheets"] if key != "cover"]
    built = {key: BUILDERS[key](results, about, template) for key in progress(keys, "Pack", "sheet")}
    sheets = {key: sheet for key, sheet in built.items() if sheet}
    sheets["cover"] = front.cover(about, template, list(sheets))
    return [sheets[key] for key in template["sheets"] if key in sheets]


def write_pack(results: Results, path: FilePath, template: Template, about: About, overwrite: bool) -> None:
    typed = check_workbook(path, "pack", template, overwrite)
    sheets = build_sheets(results, template, about)
    record = as_properties(replay_record(results, template, about, sheets))
    # After the record, since what people typed is no part of what replay builds again.
    sheets, properties = carry_over(typed, sheets, template)
    write_workbook(path, sheets, template, str(about.name) or template.say("unnamed"), record | properties)
