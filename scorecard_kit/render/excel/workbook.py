"""Writing laid-out sheets with openpyxl."""

import datetime
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from openpyxl import Workbook
from openpyxl.drawing.image import Image
from openpyxl.formatting.rule import DataBarRule
from openpyxl.packaging.custom import StringProperty
from openpyxl.styles import Font
from openpyxl.utils import absolute_coordinate, get_column_letter, quote_sheetname
from openpyxl.utils.indexed_list import IndexedList
from openpyxl.workbook.defined_name import DefinedName
from openpyxl.worksheet.cell_range import CellRange
from openpyxl.worksheet.datavalidation import DataValidation
from openpyxl.worksheet.hyperlink import Hyperlink
from openpyxl.worksheet.page import PageMargins
from openpyxl.worksheet.pagebreak import Break
from openpyxl.worksheet.properties import PageSetupProperties
from openpyxl.worksheet.protection import SheetProtection
from openpyxl.worksheet.worksheet import Worksheet

from scorecard_kit.core.storage import FilePath, atomic_write
from scorecard_kit.render.excel.addresses import Addresses
from scorecard_kit.render.excel.charts import ChartDrawer
from scorecard_kit.render.excel.finishing import Finish, finished
from scorecard_kit.render.excel.grid import PAPERS, SIDE_MARGIN, TOP_MARGIN, Layout
from scorecard_kit.render.excel.layout import LOGO_HEIGHT, filtered_table, lay_out
from scorecard_kit.render.excel.stamp import CREATOR, stamp_properties
from scorecard_kit.render.excel.styles import Styles
from scorecard_kit.render.excel.typed_entries import WIDTHS
from scorecard_kit.render.formats import NUMBER_FORMATS, resolve, safe_text, width_of_font
from scorecard_kit.report.document import Entry, Formula, Link, Section, Table
from scorecard_kit.report.template import Template

# Column widths are in digits of the workbook's default font. Every system has Arial, or a font of the same widths.
_DEFAULT_FONT = Font(name="Arial", size=10, family=2)
_MOST_PAGE_BREAKS = 1026  # Excel's limit
_ZOOM = 115


def write_workbook(
    path: FilePath,
    sections: Sequence[Section],
    template: Template,
    title: str,
    properties: Mapping[str, str] | None = None,
) -> None:
    """Replaces whatever is at `path`. `save_workbook` checks that first."""
    workbook, styles, page = _new_workbook(title), Styles(template), template["page"]
    stretch = width_of_font(page["font"])
    paper, in_full = PAPERS[page["paper"]], template.say("cell_in_full")
    layouts = {
        section.name: lay_out(section, paper, stretch, section.logo and template.logo is not None, in_full)
        for section in sections
    }
    finishes = []
    for section in sections:
        worksheet, layout = workbook.create_sheet(section.name), layouts[section.name]
        _write_cells(worksheet, layout, styles, layouts)
        results = _write_formulas_and_entries(worksheet, layout)
        if section.logo and template.logo:
            _add_logo(worksheet, template.logo)
        _name_tables(workbook, worksheet, section, layout)
        _add_bars(worksheet, layout, template)
        drawer = ChartDrawer(worksheet, layout, template)
        for place in layout.charts:
            drawer.draw(place)
        _set_up_page(worksheet, section, layout, template)
        if section.locked:
            worksheet.protection = SheetProtection(sheet=True, formatColumns=False, formatRows=False)
        _add_header_and_footer(worksheet, title, template)
        finishes.append(Finish(worksheet, results, [template.described(place.chart) for place in layout.charts]))
    for key, text in {**(properties or {}), **stamp_properties(workbook, _entry_columns(sections))}.items():
        workbook.custom_doc_props.append(StringProperty(key, text))
    with atomic_write(path) as temporary:
        temporary.write_bytes(finished(workbook, finishes))


def _new_workbook(title: str) -> Workbook:
    workbook = Workbook()
    workbook.remove(workbook.active)
    workbook.properties.title = safe_text(title)
    workbook.properties.creator = CREATOR
    workbook._fonts = IndexedList([_DEFAULT_FONT])
    workbook._named_styles["Normal"].font = _DEFAULT_FONT
    return workbook


def _entry_columns(sections: Sequence[Section]) -> dict[str, list[int]]:
    """By table, the columns in which typing does not stop a later run: it is carried over, or only a trial."""
    return {
        table.name: [place for place, column in enumerate(table.columns) if column.kind == "entry"]
        for section in sections
        for table in section.tables
        if table.name in (*WIDTHS, "calculator")
    }


def _write_cells(worksheet: Worksheet, layout: Layout, styles: Styles, layouts: Mapping[str, Layout]) -> None:
    for column, width in enumerate(layout.widths, start=1):
        worksheet.column_dimensions[get_column_letter(column)].width = width
    for number, row in enumerate(layout.rows, start=1):
        worksheet.row_dimensions[number].height = row.height
        for cell in row.cells:
            first, last = cell.column + 1, cell.column + cell.span
            if isinstance(cell.value, Link) and cell.value.section not in layouts:
                cell = cell._replace(value=cell.value.text)
            target, value = styles.new_cell(worksheet, number, first, cell), cell.value
            if isinstance(value, Link):
                target.hyperlink = Hyperlink(target.coordinate, location=_location(value, layouts[value.section]))
                value = value.text
            if not isinstance(value, (Formula, Entry)):
                _set_value(target, value)
            if last > first:
                for column in range(first + 1, last + 1):
                    styles.new_cell(worksheet, number, column, cell)
                # merge_cells() would search all earlier merges and rebuild the borders that are already set.
                worksheet.merged_cells.ranges.add(CellRange(None, first, number, last, number))


def _location(link: Link, layout: Layout) -> str:
    """A table's cells, which brings them all into view; or else the top of the sheet."""
    linked = [table for table, rows in layout.body_rows.items() if table.name == link.table and rows]
    return f"{quote_sheetname(link.section)}!{_cells_of(linked[0], layout).coord if linked else 'A1'}"


def _cells_of(table: Table, layout: Layout) -> CellRange:
    """With its header."""
    rows, left = layout.body_rows[table], layout.first_column.get(table, 0)
    return CellRange(None, left + 1, rows[0] if table.header else rows[0] + 1, left + len(table.columns), rows[-1] + 1)


def _write_formulas_and_entries(worksheet: Worksheet, layout: Layout) -> dict[str, float | str | bool]:
    """Gives each formula's result, by its cell."""
    results = {}
    for table, rows in layout.body_rows.items():
        for place, number in enumerate(rows):
            addresses = Addresses(layout, table, place)
            for cell in layout.rows[number].cells:
                if isinstance(cell.value, Formula):
                    target = worksheet.cell(number + 1, cell.column + 1)
                    target.value = safe_text(f"={cell.value.text(addresses)}")
                    results[target.coordinate] = cell.value.result
                elif isinstance(cell.value, Entry):
                    _write_entry(worksheet.cell(number + 1, cell.column + 1), cell.value, addresses)
    return results


def _write_entry(target: Any, entry: Entry, addresses: Addresses) -> None:
    _set_value(target, resolve(entry.value, "entry").value)
    target.number_format = "@" if entry.as_text else "General"  # so that a typed 01 stays 01
    if isinstance(entry.value, datetime.date):
        target.number_format = NUMBER_FORMATS["date"]
    if entry.choices:  # other values may be typed too, to see what an unseen one gets
        choices = DataValidation(
            type="list", formula1=entry.choices(addresses), allow_blank=True, showErrorMessage=False
        )
        choices.add(target)
        target.parent.add_data_validation(choices)


def _add_logo(worksheet: Worksheet, logo: Path) -> None:
    image = Image(logo)
    shrink = min((LOGO_HEIGHT - 8) / 0.75 / image.height, 400 / image.width)
    image.width, image.height = image.width * shrink, image.height * shrink
    worksheet.add_image(image, "A1")


def _set_value(target: Any, value: Any) -> None:
    if not isinstance(value, str):
        target.value = value
        return
    target.value = safe_text(value)
    # openpyxl takes "=1+1" for a formula and "#N/A" for an error. The prefix keeps it text when edited, too.
    target.data_type = "s"
    if value[0] in "=+-@#":
        target.quotePrefix = True


def _name_tables(workbook: Workbook, worksheet: Worksheet, section: Section, layout: Layout) -> None:
    filtered = filtered_table(section)
    for table, rows in layout.body_rows.items():
        if rows:
            cells = _cells_of(table, layout).coord
            place = f"{quote_sheetname(section.name)}!{absolute_coordinate(cells)}"
            workbook.defined_names.add(DefinedName(table.name, attr_text=place))
            if table is filtered:
                worksheet.auto_filter.ref = cells


def _add_bars(worksheet: Worksheet, layout: Layout, template: Template) -> None:
    for table, rows in layout.body_rows.items():
        barred = rows[:-1] if table.total else rows
        for place, column in enumerate(table.columns, start=1):
            if column.bars and barred:
                colour = template["colours"]["goods"]
                rule = DataBarRule("min", None, "max", None, colour)
                cells = CellRange(None, place, barred[0] + 1, place, barred[-1] + 1)
                worksheet.conditional_formatting.add(cells.coord, rule)


def _set_up_page(worksheet: Worksheet, section: Section, layout: Layout, template: Template) -> None:
    worksheet.sheet_view.showGridLines = False
    worksheet.sheet_view.zoomScale = _ZOOM
    worksheet.freeze_panes = f"{get_column_letter(section.frozen_columns + 1)}{layout.frozen_rows + 1}"
    worksheet.print_area = f"A1:{get_column_letter(layout.printed_columns)}{max(layout.printed_rows, 2)}"
    worksheet.print_title_rows = f"{layout.repeated_rows.start + 1}:{layout.repeated_rows.stop}"
    for row in layout.breaks[:_MOST_PAGE_BREAKS]:
        worksheet.row_breaks.append(Break(id=row))
    worksheet.sheet_properties.pageSetUpPr = PageSetupProperties(fitToPage=True)
    setup = worksheet.page_setup
    setup.orientation = "portrait" if layout.portrait else "landscape"
    setup.paperSize = PAPERS[template["page"]["paper"]].code
    setup.fitToWidth = 1
    setup.fitToHeight = 1 if layout.one_page else 0  # 0 is as many pages as it takes
    side, top = SIDE_MARGIN / 72, TOP_MARGIN / 72
    worksheet.page_margins = PageMargins(left=side, right=side, top=top, bottom=top, header=0.3, footer=0.3)


def _add_header_and_footer(worksheet: Worksheet, title: str, template: Template) -> None:
    """In these, & starts a code, and the whole must stay under 255 characters."""
    short_title = " ".join(safe_text(title).split())[:90].replace("&", "&&")
    page_number = template.say("page", page="\0P", pages="\0N").replace("&", "&&").replace("\0", "&")
    worksheet.HeaderFooter.scaleWithDoc = False
    for corner, text in (
        (worksheet.oddHeader.left, short_title),
        (worksheet.oddHeader.right, "&A"),  # the sheet's name
        (worksheet.oddFooter.right, page_number),
    ):
        corner.text = text
        corner.size = 8
        corner.font = f"{template['page']['font']},Regular"
