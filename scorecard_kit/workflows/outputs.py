"""What a run checks about its workbook and its card before it starts, so that a slip does not cost the run."""

from collections.abc import Iterable

from scorecard_kit.core.storage import FilePath, check_json, check_not_input
from scorecard_kit.report.template import SHIPPED, load_template


def check_run(
    inputs: Iterable[FilePath | None],
    workbook: FilePath | None,
    kind: str,
    template: FilePath | None = None,
    card: FilePath | None = None,
    *,
    overwrite: bool,
) -> None:
    """`kind` is as in `check_workbook`. The template and its logo count as inputs."""
    from scorecard_kit.render.excel.earlier_workbook import check_workbook

    layout = load_template(template)
    own_template = None if template in SHIPPED else template
    check_not_input([*inputs, own_template, layout.logo], workbook, card, overwrite=overwrite)
    if workbook:
        check_workbook(workbook, kind, layout, overwrite)
    if card:
        check_json(card, "scorecard", overwrite)
