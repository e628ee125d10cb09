"""The look of each cell."""

from copy import copy
from typing import Any

from openpyxl.styles import Alignment, Border, Font, PatternFill, Side

from scorecard_kit.render.excel.formats import NUMBER_FORMATS
from scorecard_kit.render.excel.layout import Cell, Role
from scorecard_kit.report.document import Link
from scorecard_kit.report.template import Template

FONT_SIZES = {"title": 16, "heading": 12}
TEXT_SIZE = 10
_COLOUR_OF_ROLE = {"title": "accent", "heading": "accent", "note": "muted", "header": "header_text"}
_VERTICAL_ALIGNMENT = {"heading": "bottom", "note": "top", "paragraph": "top"}


class Styles:
    """Each look is built once; setting a cell's style attribute by attribute is most of openpyxl's time."""

    def __init__(self, template: Template) -> None:
        self.colours = template["colours"]
        self.font_name = template["page"]["font"]
        self.built: dict[tuple[str, Role, bool], Any] = {}

    def apply(self, target: Any, cell: Cell) -> None:
        kind = "link" if isinstance(cell.value, Link) else cell.kind
        role, is_indented = cell.role, cell.column > 0 and cell.role != "fact"
        if (kind, role, is_indented) in self.built:
            target._style = copy(self.built[kind, role, is_indented])
            return
        target.font = self._font(kind, role)
        target.alignment = _alignment(kind, role, is_indented)
        if kind in NUMBER_FORMATS and role != "header":
            target.number_format = NUMBER_FORMATS[kind]
        if fill := self._fill_colour(kind, role):
            target.fill = PatternFill("solid", fgColor=fill)
        if role in ("body", "first", "fact", "total"):
            top = Side("thin", color=self.colours["muted"]) if role in ("first", "total") else Side()
            target.border = Border(top=top, bottom=Side("hair", color=self.colours["rule"]))
        self.built[kind, role, is_indented] = copy(target._style)

    def _font(self, kind: str, role: Role) -> Font:
        return Font(
            name=self.font_name,
            size=FONT_SIZES.get(role, TEXT_SIZE),
            bold=role in ("title", "heading", "header", "total") or kind == "status fail",
            color=self.colours["accent" if kind == "link" else _COLOUR_OF_ROLE.get(role, "text")],
            underline="single" if kind == "link" else None,
        )

    def _fill_colour(self, kind: str, role: Role) -> Any:
        if role == "header":
            return self.colours["accent"]
        if kind.startswith("shade "):
            shades = self.colours["shades"]
            return shades[min(int(kind.removeprefix("shade ")), len(shades) - 1)]
        if kind.startswith("status ") or kind == "entry":
            return self.colours[kind.removeprefix("status ").replace(" ", "_")]
        return None


def _alignment(kind: str, role: Role, is_indented: bool) -> Alignment:
    is_number = kind in NUMBER_FORMATS or kind == "amount"
    is_on_the_right = is_number and kind != "setting"
    return Alignment(
        horizontal="right" if is_on_the_right and role != "fact" else "left",
        vertical=_VERTICAL_ALIGNMENT.get(role, "center"),
        wrap_text=not is_number or role == "header",
        indent=1 if is_indented and not is_on_the_right else 0,
    )
