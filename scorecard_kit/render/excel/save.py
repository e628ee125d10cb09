"""The one way in which a Document becomes a workbook."""

from collections.abc import Collection

from scorecard_kit.core.collector import collector_paused
from scorecard_kit.core.storage import FilePath
from scorecard_kit.render.excel import bin_workbook, record
from scorecard_kit.render.excel.carry_over import carry_over, signed_property
from scorecard_kit.render.excel.earlier_workbook import check_workbook
from scorecard_kit.render.excel.manifest import Manifest
from scorecard_kit.render.excel.workbook import write_workbook
from scorecard_kit.report.document import Document
from scorecard_kit.report.template import Template


@collector_paused()
def save_workbook(
    document: Document, path: FilePath, template: Template, overwrite: bool, reasons: Collection[str] = ()
) -> None:
    """Check what lies at `path`, carry over what was typed there, and write. `reasons` is as in `check_workbook`."""
    typed = check_workbook(path, document.kind, template, overwrite, reasons)
    properties = _properties_of_kind(document)
    document = carry_over(typed, document, template)
    properties |= signed_property(typed, document) | Manifest.of(document).as_properties()
    write_workbook(path, document.sections, template, document.title, properties)


def _properties_of_kind(document: Document) -> dict[str, str]:
    """Taken before the carry-over, since what people typed is no part of what a replay builds again."""
    if document.kind == "bins":
        return {bin_workbook.VERSION_PROPERTY: str(bin_workbook.FORMAT_VERSION)}
    if document.replay_record is None:
        return {}
    columns = {name: [column.key for column in table.columns] for name, table in document.tables.items()}
    return record.as_properties({"version": record.FORMAT_VERSION, **document.replay_record, "columns": columns})
