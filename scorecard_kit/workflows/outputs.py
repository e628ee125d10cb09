"""A run's files: what is checked before it starts, so that a slip does not cost the run, and the writing."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Unpack

from scorecard_kit.core.errors import ScorecardError
from scorecard_kit.core.storage import FilePath, check_json, check_not_input
from scorecard_kit.options.about import About, AboutOptions
from scorecard_kit.render.excel.earlier_workbook import check_workbook
from scorecard_kit.render.excel.save import save_workbook
from scorecard_kit.report.build import build_document
from scorecard_kit.report.document import DocumentKind
from scorecard_kit.report.inputs import Inputs
from scorecard_kit.report.situations import for_word
from scorecard_kit.report.template import SHIPPED, Template, load_template
from scorecard_kit.workflows.pack_outcomes import OutcomeResult
from scorecard_kit.workflows.replay_record import Replayable, replay_record


def is_word(path: FilePath | None) -> bool:
    return path is not None and Path(path).suffix.lower() == ".docx"


def check_run(
    inputs: Iterable[FilePath | None],
    out: FilePath | None,
    kind: str,
    template: FilePath | None = None,
    card: FilePath | None = None,
    *,
    overwrite: bool,
    word: FilePath | None = None,
    styles: FilePath | None = None,
) -> None:
    """`kind` is as in `check_workbook`. The template, its logo and the styles count as inputs.

    `out` is a workbook or a Word document, by its ending. `word` is a Word document beside it.
    """
    layout = load_template(template)
    own_template, styles = None if template in SHIPPED else template, styles or layout.styles
    if word:
        _check_document(word, styles, overwrite)
    if out and is_word(out) and kind != "bins":
        _check_document(out, styles, overwrite)
    check_not_input([*inputs, own_template, layout.logo, styles], out, word, card, overwrite=overwrite)
    if out and kind == "bins" and is_word(out):
        raise ScorecardError(f"Cannot write the bins to {str(out)!r}. Give a name that ends in .xlsx.")
    if out and not is_word(out):
        check_workbook(out, kind, layout, overwrite)
    if card:
        check_json(card, "scorecard", overwrite)


def _check_document(path: FilePath, styles: FilePath | None, overwrite: bool) -> None:
    from scorecard_kit.render.word.save import check_document  # imports python-docx and Matplotlib

    check_document(path, styles, overwrite)


@dataclass(frozen=True)
class Report:
    """A result with the analyst's text, to be written in either format."""

    kind: DocumentKind
    result: object
    about: About
    outcomes: Sequence[OutcomeResult] = ()

    def _inputs(self, template: Template) -> Inputs:
        return replace(Inputs.of(self.kind, self.result, template, self.about), outcomes=self.outcomes or None)

    def to_excel(self, path: FilePath, template: FilePath | None, overwrite: bool) -> None:
        inputs = self._inputs(load_template(template))
        document = build_document(inputs)
        if isinstance(self.result, Replayable):
            document = replace(document, replay_record=replay_record(self.result, inputs.template, self.about))
        save_workbook(document, path, inputs.template, overwrite)

    def to_word(self, path: FilePath, template: FilePath | None, styles: FilePath | None, overwrite: bool) -> None:
        from scorecard_kit.render.word.save import save_document  # imports python-docx and Matplotlib

        layout = for_word(load_template(template))
        styles = styles or layout.styles
        _check_document(path, styles, overwrite)
        inputs = self._inputs(layout)
        save_document(build_document(inputs), path, inputs.template, styles, overwrite, str(self.about.owner))


class Reported(ABC):
    """A result that has a report."""

    @abstractmethod
    def _report(self, about: AboutOptions) -> Report: ...

    def to_word(
        self,
        path: FilePath,
        *,
        template: FilePath | None = None,
        styles: FilePath | None = None,
        overwrite: bool = False,
        **about: Unpack[AboutOptions],
    ) -> None:
        """Write what `to_excel` writes, as a Word document. The arguments are those of `Development.to_word`.

        Examples:
            >>> sk.validate(sk.ScoreColumn("old_score"), sk.simulated_sample(1000)).to_word("validation.docx")
        """
        self._report(about).to_word(path, template, styles, overwrite)


def write_report(
    result: Reported,
    out: FilePath,
    template: FilePath | None,
    about: Any,
    *,
    overwrite: bool,
    word: FilePath | None = None,
    styles: FilePath | None = None,
) -> None:
    """`out` and `word` are as in `check_run`, and `about` has the keywords of the analyst's text."""
    report = result._report(about)
    for path in filter(None, [out, word]):
        if is_word(path):
            report.to_word(path, template, styles, overwrite)
        else:
            report.to_excel(path, template, overwrite)
