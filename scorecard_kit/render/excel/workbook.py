"""Writing laid-out sheets with openpyxl."""

import io
from collections.abc import Mapping, Sequence
from copy import copy
from pathlib import Path
from typing import Any

from openpyxl import Workbook
from openpyxl.drawing.image import Image
from openpyxl.packaging.custom import StringProperty
from openpyxl.styles import Alignment, Border, Font, PatternFill, Side
from openpyxl.utils import get_column_letter, quote_sheetname
from openpyxl.workbook.defined_name import DefinedName
from openpyxl.worksheet.cell_range import CellRange
from openpyxl.worksheet.datavalidation import DataValidation
from openpyxl.worksheet.hyperlink import Hyperlink
from openpyxl.worksheet.page import PageMargins
from openpyxl.worksheet.pagebreak import Break
from openpyxl.worksheet.properties import PageSetupProperties
from openpyxl.worksheet.worksheet import Worksheet

from scorecard_kit.core.storage import FilePath, atomic_write
from scorecard_kit.render.excel.addresses import Addresses
from scorecard_kit.render.excel.charts import ChartDrawer
from scorecard_kit.render.excel.formats import NUMBER_FORMATS, resolve, safe_text
from scorecard_kit.render.excel.layout import LOGO_HEIGHT, SIDE_MARGIN, TOP_MARGIN, Cell, Layout, has_filter, lay_out
from scorecard_kit.render.excel.stamp import CREATOR, stamp_properties
from scorecard_kit.render.excel.typed_entries import WIDTHS
from scorecard_kit.report.document import Entry, Formula, Link, Sheet, Table
from scorecard_kit.report.template import PAPERS, Template

FONT_SIZES, TEXT_SIZE = {"title": 16, "heading": 12}, 10
FONT_WIDTHS = {"calibri": 1.0, "carlito": 1.0, "times new roman": 1.03, "arial": 1.12, "aptos": 1.1}
_WIDTH_OF_OTHER_FONTS = 1.28  # Verdana's, the widest in common use


class _Styles:
    """Each look is built once; setting a cell's style attribute by attribute is most of openpyxl's time."""

    def __init__(self, template: Template) -> None:
        self.colours, self.font = template["colours"], template["page"]["font"]
        self.known: dict[tuple[str, str, bool], Any] = {}

    def apply(self, target: Any, cell: Cell, indented: bool) -> None:
        key = ("link" if isinstance(cell.value, Link) else cell.kind, cell.role, indented)
        if key in self.known:
            target._style = copy(self.known[key])
            return
        kind, role, colours = key[0], cell.role, self.colours
        colour = {"title": "accent", "heading": "accent", "note": "muted", "header": "header_text"}.get(role, "text")
        target.font = Font(
            name=self.font,
            size=FONT_SIZES.get(role, TEXT_SIZE),
            bold=role in ("title", "heading", "header", "total") or kind == "status fail",
            color=colours["accent" if kind == "link" else colour],
            underline="single" if kind == "link" else None,
        )
        number = kind in NUMBER_FORMATS or kind == "amount"
        if kind in NUMBER_FORMATS and role != "header":
            target.number_format = NUMBER_FORMATS[kind]
        target.alignment = Alignment(
            horizontal="right" if number and role != "fact" and kind != "setting" else "left",
            vertical={"heading": "bottom", "note": "top", "paragraph": "top"}.get(role, "center"),
            wrap_text=not number or role == "header",
            indent=int(indented and (kind == "setting" or not number)),
        )
        fill = colours["accent"] if role == "header" else colours.get(kind.removeprefix("status ").replace(" ", "_"))
        if role == "header" or kind.startswith("status ") or kind == "entry":
            target.fill = PatternFill("solid", fgColor=fill)
        if kind.startswith("shade "):
            shades = colours["shades"]
            target.fill = PatternFill("solid", fgColor=shades[min(int(kind[-1]), len(shades) - 1)])
        if role in ("body", "first", "fact", "total"):
            strong = Side("thin", color=colours["muted"]) if role in ("first", "total") else Side()
            target.border = Border(top=strong, bottom=Side("hair", color=colours["rule"]))
        self.known[key] = copy(target._style)


def write_workbook(
    path: FilePath, sheets: Sequence[Sheet], template: Template, name: str, properties: Mapping[str, str] | None = None
) -> None:
    """Replaces whatever is at `path`, so `check_workbook` comes first."""
    workbook, styles = Workbook(), _Styles(template)
    workbook.remove(workbook.active)
    workbook.properties.title, workbook.properties.creator = safe_text(name), CREATOR
    # The layout measures in Calibri. For a wider font it plans a narrower page, and every column is then widened.
    _, paper_width, paper_height = PAPERS[template["page"]["paper"]]
    stretch = FONT_WIDTHS.get(template["page"]["font"].lower(), _WIDTH_OF_OTHER_FONTS)
    for sheet in sheets:
        worksheet = workbook.create_sheet(sheet.name)
        layout = lay_out(sheet, (paper_width, paper_height), stretch, bool(sheet.logo and template.logo))
        _write_cells(worksheet, layout, styles)
        _write_formulas(worksheet, layout)
        if sheet.logo and template.logo:
            _add_logo(worksheet, template.logo)
        _name_tables(workbook, worksheet, sheet, layout)
        drawer = ChartDrawer(worksheet, layout, template["colours"], template["page"]["font"])
        for place in layout.charts:
            drawer.draw(place)
        _set_up_page(worksheet, sheet, layout, template, name)
    for key, text in {**(properties or {}), **stamp_properties(workbook, _entry_columns(sheets))}.items():
        workbook.custom_doc_props.append(StringProperty(key, text))
    with atomic_write(path) as temporary:
        content = io.BytesIO()
        workbook.save(content)
        temporary.write_bytes(content.getbuffer())


def _entry_columns(sheets: Sequence[Sheet]) -> dict[str, list[int]]:
    """By table, the columns in which typing does not stop a later run: it is carried over, or only a trial."""
    tables = [block for sheet in sheets for block in sheet.blocks if isinstance(block, Table)]
    return {
        table.name: [place for place, column in enumerate(table.columns) if column.kind == "entry"]
        for table in tables
        if table.name in (*WIDTHS, "calculator")
    }


def _write_cells(worksheet: Worksheet, layout: Layout, styles: _Styles) -> None:
    for column, width in enumerate(layout.widths, start=1):
        worksheet.column_dimensions[get_column_letter(column)].width = width
    for number, row in enumerate(layout.rows, start=1):
        worksheet.row_dimensions[number].height = row.height
        for cell in row.cells:
            for column in range(cell.column + cell.span, cell.column, -1):
                target = worksheet.cell(number, column)
                styles.apply(target, cell, indented=cell.column > 0 and cell.role != "fact")
            _set_value(target, cell.value)
            if cell.span > 1:
                # merge_cells() would search all earlier merges and rebuild the borders that are already set.
                worksheet.merged_cells.ranges.add(CellRange(None, column, number, column + cell.span - 1, number))


def _write_formulas(worksheet: Worksheet, layout: Layout) -> None:
    for table, rows in layout.body_rows.items():
        for place, number in enumerate(rows):
            for cell in layout.rows[number].cells:
                if not isinstance(cell.value, Formula | Entry):
                    continue
                target, cells = worksheet.cell(number + 1, cell.column + 1), Addresses(layout, table, place)
                if isinstance(cell.value, Formula):
                    target.value = f"={cell.value.text(cells)}"
                    continue
                _set_value(target, resolve(cell.value.value, "entry")[0])
                target.number_format = "@" if cell.value.as_text else "General"  # so that a typed 01 stays 01
                if cell.value.choices:  # other values may be typed too, to see what an unseen one gets
                    choices = DataValidation(
                        type="list", formula1=cell.value.choices(cells), allow_blank=True, showErrorMessage=False
                    )
                    choices.add(target)
                    worksheet.add_data_validation(choices)


def _add_logo(worksheet: Worksheet, logo: Path) -> None:
    image = Image(logo)
    shrink = min((LOGO_HEIGHT - 8) / 0.75 / image.height, 400 / image.width)
    image.width, image.height = image.width * shrink, image.height * shrink
    worksheet.add_image(image, "A1")


def _set_value(target: Any, value: Any) -> None:
    if isinstance(value, Formula | Entry):
        return
    if isinstance(value, Link):
        target.hyperlink = Hyperlink(target.coordinate, location=f"{quote_sheetname(value.sheet)}!A1")
        value = value.text
    target.value = value
    if isinstance(value, str):
        # openpyxl takes "=1+1" for a formula and "#N/A" for an error. The prefix keeps it text when edited, too.
        target.data_type = "s"
        if value[0] in "=+-@#":
            target.quotePrefix = True


def _name_tables(workbook: Workbook, worksheet: Worksheet, sheet: Sheet, layout: Layout) -> None:
    for table, rows in layout.body_rows.items():
        if rows:
            cells = f"$A${rows[0] + 1 - table.header}:${get_column_letter(len(table.columns))}${rows[-1] + 1}"
            workbook.defined_names.add(DefinedName(table.name, attr_text=f"{quote_sheetname(sheet.name)}!{cells}"))
            if table is sheet.main and has_filter(sheet):
                worksheet.auto_filter.ref = cells.replace("$", "")


def _set_up_page(worksheet: Worksheet, sheet: Sheet, layout: Layout, template: Template, name: str) -> None:
    worksheet.sheet_view.showGridLines = False
    worksheet.freeze_panes = f"A{layout.frozen_rows + 1}"
    worksheet.print_area = f"A1:{get_column_letter(len(layout.widths))}{max(layout.printed_rows, 2)}"
    worksheet.print_title_rows = f"{layout.repeated_row + 1}:{layout.repeated_row + 1}"
    for row in layout.breaks:
        worksheet.row_breaks.append(Break(id=row))
    worksheet.sheet_properties.pageSetUpPr = PageSetupProperties(fitToPage=True)
    setup = worksheet.page_setup
    setup.orientation = "portrait" if sheet.portrait else "landscape"
    setup.paperSize, setup.fitToWidth, setup.fitToHeight = PAPERS[template["page"]["paper"]][0], 1, int(sheet.one_page)
    side, top = SIDE_MARGIN / 72, TOP_MARGIN / 72
    worksheet.page_margins = PageMargins(left=side, right=side, top=top, bottom=top, header=0.3, footer=0.3)

    def literal(text: str) -> str:
        """In a header, & starts a code, and the whole must stay under 255 characters."""
        return " ".join(safe_text(text).split())[:90].replace("&", "&&")

    worksheet.HeaderFooter.scaleWithDoc = False
    for part, text in (
        (worksheet.oddHeader.left, literal(name)),
        (worksheet.oddHeader.right, "&A"),
        (
            worksheet.oddFooter.right,
            template.say("page", page="\0P", pages="\0N").replace("&", "&&").replace("\0", "&"),
        ),
    ):
        part.text, part.size, part.font = text, 8, f"{template['page']['font']},Regular"
