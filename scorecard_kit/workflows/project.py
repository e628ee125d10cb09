"""A model as one settings file."""

import warnings
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from scorecard_kit.binning.binning import Binning
from scorecard_kit.binning.fitting import fit_binning
from scorecard_kit.core.errors import ScorecardError, ScorecardWarning
from scorecard_kit.core.storage import FilePath
from scorecard_kit.core.values import level_text
from scorecard_kit.data.draws import hold_outs
from scorecard_kit.data.from_file import open_file
from scorecard_kit.data.profile import profile_columns
from scorecard_kit.data.sample import Sample
from scorecard_kit.model.fitting import ForcedSignError
from scorecard_kit.options.about import About
from scorecard_kit.report.template import SHIPPED
from scorecard_kit.workflows.bin_edits import as_overrides, edited_rows, edited_workbooks
from scorecard_kit.workflows.develop import develop
from scorecard_kit.workflows.development import Development
from scorecard_kit.workflows.funnel import NothingQualifiesError
from scorecard_kit.workflows.outputs import check_run
from scorecard_kit.workflows.project_file import read_project_file

_FILES = ("file", "test_file", "out_of_time_file")


@dataclass(frozen=True)
class Project:
    """A checked settings file. Its paths are taken from its own folder."""

    path: Path
    settings: Mapping[str, Any]

    @classmethod
    def load(cls, path: FilePath) -> "Project":
        return cls(Path(path).expanduser(), read_project_file(path))

    def _table(self, name: str, *without: str) -> dict[str, Any]:
        return {key: value for key, value in self.settings.get(name, {}).items() if key not in without}

    def file(self, table: str, key: str, default: str | None = None) -> Path | None:
        name = self._table(table).get(key, default)
        return self.path.parent / Path(name).expanduser() if name else None

    @property
    def inputs(self) -> list[Path]:
        """The settings file, and the files that it names for reading."""
        named = [self.file("binning", "edits"), *(self.file("data", key) for key in _FILES)]
        if isinstance(self._table("validation").get("policy"), str):
            named.append(self.file("validation", "policy"))
        if self._table("pack").get("template") not in SHIPPED:
            named.append(self.file("pack", "template"))
        return [self.path, *filter(None, named)]

    @cached_property
    def samples(self) -> tuple[Sample, Sample | None, Sample | None]:
        """Development, test and out of time."""
        files, split = [self.file("data", key) for key in _FILES], self._table("split")
        for key, file in zip(("test", "out_of_time"), files[1:], strict=True):
            if file and split.get(key):
                raise ScorecardError(f"{str(self.path)!r} has both data.{key}_file and split.{key}. Keep one.")
        whole, test, later = (
            file and open_file(file, **self._table("data", *_FILES)).sample(**self._table("sample")) for file in files
        )
        assert isinstance(whole, Sample)
        drawn = hold_outs(
            whole, split.get("test", 0 if files[1] else 0.3), split.get("out_of_time"), split.get("seed", 0)
        )
        return drawn[0], test or drawn[1], later or drawn[2]

    def binning(self) -> Binning:
        """The bins that the model gives, as its pack shows them. Where it gives no card, the candidates'."""
        try:
            return self.develop().binning
        except (NothingQualifiesError, ForcedSignError):
            profile = profile_columns(self.samples[0])
            return self._bins_of(list(profile.index[profile["unusable"] == ""]), self._overrides())

    def _bins_of(self, names: Sequence[str], overrides: Sequence[Any]) -> Binning:
        sample, variables = self.samples[0], [*names, *(entry.get("variable") for entry in overrides)]
        expected = self._table("selection").get("expected")
        binning = fit_binning(sample, variables=variables, expected=expected, **self._table("binning", "edits"))
        for entry in overrides:
            binning = binning.override(sample, **entry)
        return binning

    def _overrides(self) -> list[dict[str, Any]]:
        """The file's own, and then the edits in its workbook."""
        own, sample = self.settings.get("overrides", []), self.samples[0]
        if not (workbook := self.file("binning", "edits")):
            return own
        edited = edited_rows(workbook)
        before = self._bins_of([name for name in edited if name in sample.variables], own)
        return [*own, *as_overrides(edited, sample, before)]

    def develop(self) -> Development:
        """The results, with nothing written."""
        reasons = [level_text(entry.get("reason")) for entry in self.settings.get("overrides", [])]
        for workbook in [] if self.file("binning", "edits") else edited_workbooks(self.path.parent, reasons):
            warnings.warn(
                f'{workbook.name!r} has edits that are not used. To apply them, put edits = "{workbook.name}" under '
                f"[binning] in {self.path.name!r}, with no # before it.",
                ScorecardWarning,
                stacklevel=2,
            )
        policy = self._table("validation").get("policy")
        options = self._table("selection") | self._table("scorecard", "out") | self._table("validation", "policy")
        options |= self._table("binning", "edits") | {"overrides": self._overrides()}
        return develop(
            *self.samples, policy=self.file("validation", "policy") if isinstance(policy, str) else policy, **options
        )

    def run(
        self,
        out: FilePath | None = None,
        card: FilePath | None = None,
        template: FilePath | None = None,
        *,
        overwrite: bool = False,
    ) -> Development:
        """Develop, and write the pack and the card. The arguments replace the file's own.

        `overwrite` is as in `Development.to_excel`, and also allows an output to replace an input.
        """
        out, card = self.outputs(out, card)
        template = template or self._table("pack").get("template")
        if template == self._table("pack").get("template") and template not in SHIPPED:
            template = self.file("pack", "template")
        check_run(self.inputs, out, "pack", template, card, overwrite=overwrite)
        about = {"data_source": Path(self.settings["data"]["file"]).name} | self._table("pack", "out", "template")
        About.from_options(about, self.samples[0].columns)
        result = self.develop()
        result.to_excel(out, template=template, overwrite=overwrite, **about)
        if card:
            result.scorecard.save(card, overwrite=overwrite)
        return result

    def outputs(self, out: FilePath | None, card: FilePath | None) -> tuple[FilePath, FilePath | None]:
        return out or self.file("pack", "out") or self.path.with_suffix(".xlsx"), card or self.file("scorecard", "out")
