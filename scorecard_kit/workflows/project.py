"""A model as one settings file."""

import warnings
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from scorecard_kit.binning.binning import Binning
from scorecard_kit.binning.edit import BinEdit
from scorecard_kit.binning.fitting import fit_binning
from scorecard_kit.checks.policy import load_policy
from scorecard_kit.core.errors import ScorecardError, ScorecardWarning
from scorecard_kit.core.storage import FilePath
from scorecard_kit.core.values import level_text
from scorecard_kit.data.draws import hold_outs
from scorecard_kit.data.from_file import OpenedFile, open_file
from scorecard_kit.data.profile import profile_columns
from scorecard_kit.data.sample import Sample
from scorecard_kit.model.fitting import ForcedSignError
from scorecard_kit.options.about import About
from scorecard_kit.options.tables import TEST_SHARE
from scorecard_kit.report.template import SHIPPED
from scorecard_kit.workflows.bin_edits import as_overrides, edited_rows, edited_workbooks
from scorecard_kit.workflows.develop import develop
from scorecard_kit.workflows.development import Development
from scorecard_kit.workflows.funnel import NothingQualifiesError
from scorecard_kit.workflows.outputs import check_run, write_report
from scorecard_kit.workflows.project_file import check_settings, develop_options, read_project_file
from scorecard_kit.workflows.settings import Settings

_FILES = ("file", "test_file", "out_of_time_file")
_HOLD_OUTS = ("test", "out_of_time")


class ProjectSamples(NamedTuple):
    development: Sample
    test: Sample | None
    out_of_time: Sample | None


@dataclass(frozen=True)
class Project:
    """A checked settings file. Its paths are taken from its own folder.

    Attributes:
        path: The file.
        settings: Its tables and keys.

    Examples:
        >>> sk.simulate_portfolio(1000).to_csv("loans.csv", index=False)
        >>> with open("model.toml", "w") as file:
        ...     print('data.file = "loans.csv"', file=file)
        ...     print('sample = { target = "status", bad = "Bad", good = "Good" }', file=file)
        >>> sk.Project.load("model.toml").samples.development.target
        'status'
    """

    path: Path
    settings: Mapping[str, Any]

    @classmethod
    def load(cls, path: FilePath) -> "Project":
        """Read a settings file. An unknown key or a value of the wrong type is an error that names the key."""
        return cls(Path(path).expanduser(), read_project_file(path))

    def changed(self, **tables: Mapping[str, Any]) -> "Project":
        """The project with these keys in place of its own, as in `changed(binning={"max_bins": 6})`.

        A hold-out that is given under `split` also takes the place of one in a file of its own.
        """
        settings = dict(self.settings)
        settings["data"] = self._table("data", *(f"{name}_file" for name in tables.get("split", {})))
        for name, keys in tables.items():
            settings[name] = {**settings.get(name, {}), **keys}
        check_settings(settings, f"{str(self.path)!r}, with the changes,")
        return replace(self, settings=settings)

    def _table(self, name: str, *without: str) -> dict[str, Any]:
        return {key: value for key, value in self.settings.get(name, {}).items() if key not in without}

    def file(self, table: str, key: str, default: str | None = None) -> Path | None:
        """The path that a key names, from the settings file's folder."""
        name = self._table(table).get(key, default)
        return self.path.parent / Path(name).expanduser() if name else None

    @property
    def _policy(self) -> Path | Mapping[str, Any] | None:
        policy: str | Mapping[str, Any] | None = self._table("validation").get("policy")
        return self.file("validation", "policy") if isinstance(policy, str) else policy

    @property
    def _template(self) -> FilePath | None:
        name: str | None = self._table("pack").get("template")
        return name if name in SHIPPED else self.file("pack", "template")

    @property
    def inputs(self) -> list[Path]:
        """The settings file, and the files that it names for reading."""
        data = [self.file("data", key) for key in _FILES]
        named = [self.path, self.file("binning", "edits"), *data, self._policy, self._template]
        return [path for path in named if isinstance(path, Path)]

    def opened(self, key: str = "file") -> OpenedFile:
        """The file of loans that this key of [data] names, read with that table's options."""
        path = self.file("data", key)
        if path is None:
            raise ScorecardError(f'{str(self.path)!r} lacks data.{key}. Add {key} = "..." under [data].')
        return open_file(path, **self._table("data", *_FILES))

    @cached_property
    def samples(self) -> ProjectSamples:
        """Development, test and out of time."""
        split, roles = self._table("split"), self._table("sample")
        with_a_file = [name for name in _HOLD_OUTS if self.file("data", f"{name}_file")]
        for name in with_a_file:
            if split.get(name):
                raise ScorecardError(f"{str(self.path)!r} has both data.{name}_file and split.{name}. Keep one.")
        whole = self.opened().sample(**roles)
        from_files = {name: self.opened(f"{name}_file").sample(**roles) for name in with_a_file}
        share = split.get("test", 0 if "test" in from_files else TEST_SHARE)
        development, test, later = hold_outs(whole, share, split.get("out_of_time"), split.get("seed", 0))
        return ProjectSamples(development, from_files.get("test", test), from_files.get("out_of_time", later))

    def binning(self) -> Binning:
        """The bins that the model gives, as its pack shows them. Where it gives no card, the candidates'."""
        try:
            return self.develop().binning
        except (NothingQualifiesError, ForcedSignError):
            profile = profile_columns(self.samples.development)
            return self._bins_of(list(profile.index[profile["unusable"] == ""]), self._overrides())

    def _bins_of(self, names: Sequence[str], overrides: Sequence[BinEdit]) -> Binning:
        sample = self.samples.development
        variables = [*names, *(override["variable"] for override in overrides)]
        expected = self._table("selection").get("expected")
        binning = fit_binning(sample, variables=variables, expected=expected, **self._table("binning", "edits"))
        for override in overrides:
            binning = binning.override(sample, **override)
        return binning

    def _overrides(self) -> list[BinEdit]:
        """Those in the file, and then the edits in its workbook."""
        in_file: list[BinEdit] = self.settings.get("overrides", [])
        workbook = self.file("binning", "edits")
        if workbook is None:
            return in_file
        sample = self.samples.development
        edited = edited_rows(workbook)
        before = self._bins_of([name for name in edited if name in sample.variables], in_file)
        return [*in_file, *as_overrides(edited, sample, before)]

    def _checked_options(self) -> dict[str, Any]:
        """The file's options of `develop`. Checking them here saves reading the loans for a run that cannot start."""
        options = develop_options(self.settings)
        Settings.from_options(options)
        load_policy(self._policy)
        return options

    def _warn_of_unused_edits(self) -> None:
        if self.file("binning", "edits"):
            return
        reasons = [level_text(override.get("reason")) for override in self.settings.get("overrides", [])]
        for workbook in edited_workbooks(self.path.parent, reasons):
            warnings.warn(
                f'{workbook.name!r} has edits that are not used. To apply them, put edits = "{workbook.name}" under '
                f"[binning] in {self.path.name!r}, with no # before it.",
                ScorecardWarning,
                stacklevel=3,
            )

    def options(self) -> dict[str, Any]:
        """The keywords of `develop` that the file gives, with its `policy` and the edits in its workbook."""
        return self._checked_options() | {"overrides": self._overrides(), "policy": self._policy}

    def develop(self) -> Development:
        """The results, with nothing written."""
        self._warn_of_unused_edits()
        options = self.options()  # before the loans are read
        return develop(*self.samples, **options)

    def run(
        self,
        out: FilePath | None = None,
        card: FilePath | None = None,
        template: FilePath | None = None,
        *,
        overwrite: bool = False,
        word: FilePath | None = None,
        styles: FilePath | None = None,
    ) -> Development:
        """Develop, and write the pack and the card.

        Args:
            out, card, template: The pack, the saved card and the template, in place of the file's own. A pack
                whose name ends in .docx is written in Word.
            word, styles: Likewise a Word document beside the pack, and your own document for its styles.
            overwrite: As in `Development.to_excel`. It also allows an output to replace an input.
        """
        return self._written(self.develop, out, card, template, overwrite, word, styles)

    def write(self, result: Development, *, overwrite: bool = False) -> list[Path]:
        """Write what `run` writes, after the same checks, from a result that is already made. Returns the files."""
        self._written(lambda: result, None, None, None, overwrite, None, None)
        out, card = self.outputs(None, None)
        return [Path(path) for path in (out, self.file("pack", "word"), card) if path]

    def _written(
        self,
        make: Callable[[], Development],
        out: FilePath | None,
        card: FilePath | None,
        template: FilePath | None,
        overwrite: bool,
        word: FilePath | None,
        styles: FilePath | None,
    ) -> Development:
        """`make` is called once every check has passed."""
        out, card = self.outputs(out, card)
        template = template or self._template
        word, styles = word or self.file("pack", "word"), styles or self.file("pack", "styles")
        check_run(self.inputs, out, "pack", template, card, overwrite=overwrite, word=word, styles=styles)
        self._checked_options()
        about: dict[str, Any] = {"data_source": Path(self.settings["data"]["file"]).name} | self._table(
            "pack", "out", "word", "styles", "template"
        )
        About.from_options(about, self.samples.development.columns)
        result = make()
        write_report(result, out, template, about, overwrite=overwrite, word=word, styles=styles)
        if card:
            result.scorecard.save(card, overwrite=overwrite)
        return result

    def outputs(self, out: FilePath | None, card: FilePath | None) -> tuple[FilePath, FilePath | None]:
        """Where `run` writes the pack and the card, given these arguments."""
        return out or self.file("pack", "out") or self.path.with_suffix(".xlsx"), card or self.file("scorecard", "out")
