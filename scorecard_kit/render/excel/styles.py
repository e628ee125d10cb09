"""The look of each cell."""

from typing import Any

from openpyxl.cell import Cell as SheetCell
from openpyxl.styles import Alignment, Border, Font, PatternFill, Protection, Side

from scorecard_kit.render.colours import colour_of_shade
from scorecard_kit.render.excel.grid import Cell, Role
from scorecard_kit.render.excel.rows import BOLD_ROLES, FONT_SIZES, TEXT_SIZE
from scorecard_kit.render.formats import NUMBER_FORMATS
from scorecard_kit.report.document import Link
from scorecard_kit.report.template import Template

_TEXT_COLOURS = dict.fromkeys(["title", "heading", "subheading", "headline"], "accent")
_TEXT_COLOURS |= {"note": "muted", "header": "header_text", "group": "header_text"}
_FILLS = dict.fromkeys(["answer", "subheading", "headline label", "headline", "headline note"], "panel")
_FILLS |= {"header": "accent", "group": "accent", "marked": "chosen"}
_VERTICAL_ALIGNMENT = {"heading": "bottom", "note": "top", "paragraph": "top"}
_VERTICAL_ALIGNMENT |= {"headline label": "bottom", "headline note": "top"}


class Styles:
    """Each look is built once; setting a cell's style attribute by attribute is most of openpyxl's time."""

    def __init__(self, template: Template) -> None:
        self.colours = template["colours"]
        self.font_name = template["page"]["font"]
        self.built: dict[tuple[str, Role, str, bool], Any] = {}

    def new_cell(self, worksheet: Any, row: int, column: int, cell: Cell) -> SheetCell:
        """A blank cell with the look of `cell`, added to the sheet."""
        kind, role = "link" if isinstance(cell.value, Link) else cell.kind, cell.role
        is_indented = role == "answer" or (cell.column > 0 and role != "fact")
        look = (kind, role, cell.shade, is_indented)
        if look not in self.built:
            self.built[look] = self._style(SheetCell(worksheet), *look)
        target = SheetCell(worksheet, row, column, style_array=self.built[look])
        worksheet._add_cell(target)
        return target

    def _style(self, target: SheetCell, kind: str, role: Role, shade: str, is_indented: bool) -> Any:
        target.font = self._font(kind, role, shade)
        target.alignment = _alignment(kind, role, is_indented)
        target.border = self._border(role)
        if kind in NUMBER_FORMATS and role != "header":
            target.number_format = NUMBER_FORMATS[kind]
        if kind == "entry" and role != "header":
            target.protection = Protection(locked=False)
        if fill := self._fill_colour(kind, role, shade):
            target.fill = PatternFill("solid", fgColor=fill)
        return target._style

    def _font(self, kind: str, role: Role, shade: str) -> Font:
        return Font(
            name=self.font_name,
            size=FONT_SIZES.get(role, TEXT_SIZE),
            bold=role in BOLD_ROLES or (shade == "fail" and not role.startswith("headline")),
            color=self.colours["accent" if kind == "link" else _TEXT_COLOURS.get(role, "text")],
            underline="single" if kind == "link" else None,
        )

    def _fill_colour(self, kind: str, role: Role, shade: str) -> Any:
        if shade:
            return colour_of_shade(shade, self.colours)
        if role in _FILLS:
            return self.colours[_FILLS[role]]
        return self.colours["entry"] if kind == "entry" else None

    def _border(self, role: Role) -> Border:
        if role in ("body", "first", "fact", "marked", "total"):
            top = Side("thin", color=self.colours["muted"]) if role in ("first", "total") else Side()
            return Border(top=top, bottom=Side("hair", color=self.colours["rule"]))
        if role == "group" or role.startswith("headline"):
            gap = Side("thin" if role == "group" else "thick", color="FFFFFF")
            return Border(left=gap, right=gap)
        return Border()


def _alignment(kind: str, role: Role, is_indented: bool) -> Alignment:
    vertical = _VERTICAL_ALIGNMENT.get(role, "center")
    if role == "group" or role.startswith("headline"):
        return Alignment(
            horizontal="center", vertical=vertical, wrap_text=role != "headline", shrink_to_fit=role == "headline"
        )
    is_number = kind in NUMBER_FORMATS or kind == "amount"
    is_on_the_right = is_number and kind != "setting"
    return Alignment(
        horizontal="right" if is_on_the_right and role != "fact" else "left",
        vertical=vertical,
        wrap_text=not is_number or role == "header",
        indent=1 if is_indented and not is_on_the_right else 0,
    )
