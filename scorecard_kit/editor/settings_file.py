"""Saving the editor's changes in a settings file, whole or not at all."""

import codecs
import itertools
import os
import stat
import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from tomlkit.exceptions import TOMLKitError

from scorecard_kit.core.errors import ScorecardError, listing
from scorecard_kit.core.storage import FilePath, atomic_write
from scorecard_kit.editor.changes import Changes
from scorecard_kit.editor.toml_statements import LINE_END, Keys
from scorecard_kit.editor.toml_text import TomlText
from scorecard_kit.editor.trail import trail
from scorecard_kit.workflows.bin_edits import edited_rows
from scorecard_kit.workflows.project import Project
from scorecard_kit.workflows.project_file import check_settings, develop_options
from scorecard_kit.workflows.settings import Settings

_FORCE_IN, _DROP, _SEEN = ("selection", "force_in"), ("selection", "drop"), ("validation", "hold_outs_seen")


class ChangedMeanwhile(ScorecardError):
    """The file is no longer as it was read. `save_copy` keeps both sides."""


class SettingsFile:
    """Each save applies its changes to the file as it was first read, so that an edit can be undone after a save.

    The edits in the workbook of `[binning] edits` are applied after the file's, and would overrule them. So the bins
    of `workbook_variables()` cannot be saved, and an editor should not offer to change them.

    Attributes:
        path: The file.
        project: What it says.

    Examples:
        >>> with open("model.toml", "w") as file:
        ...     print('data.file = "loans.csv"', 'sample.target = "bad"', sep="\\n", file=file)
        >>> SettingsFile("model.toml").save(Changes(drop={"age": "Against policy"}))
        >>> sk.Project.load("model.toml").settings["selection"]
        {'drop': {'age': 'Against policy'}}
    """

    def __init__(self, path: FilePath) -> None:
        self.path = Path(path).expanduser().absolute()
        try:
            self._start = self._content = self.path.read_bytes()
            self.project = self._project_of(self._content)
        except OSError as error:
            raise ScorecardError(f"Cannot read {str(path)!r}: {error.strerror}. Check the path.") from error
        except (UnicodeError, tomllib.TOMLDecodeError) as error:
            raise ScorecardError(f"{str(path)!r} is not valid TOML in UTF-8: {error}. Correct it.") from error

    def workbook_variables(self) -> list[str]:
        """Those whose bins the workbook of `[binning] edits` sets, as it is now."""
        workbook = self.project.file("binning", "edits")
        return list(edited_rows(workbook)) if workbook else []

    def has_changed(self) -> bool:
        """Whether something else has changed or removed the file."""
        try:
            return self.path.read_bytes() != self._content
        except OSError:
            return True

    def save(self, changes: Changes) -> None:
        """Write the changes, or raise `ChangedMeanwhile`. After any error the file is as it was."""
        content = self._with(changes)
        self._check_unchanged()
        if content == self._content:
            return
        # The mode counts too, because an administrator has access to every file.
        if not (self.path.stat().st_mode & stat.S_IWUSR and os.access(self.path, os.W_OK)):
            raise ScorecardError(f"Cannot save {str(self.path)!r}: it is read-only. Make it writable, or save a copy.")
        with atomic_write(self.path) as temporary:
            temporary.touch(0o600)  # it takes the file's own permissions once it is whole
            temporary.write_bytes(content)
            self._check_unchanged()
        self._content, self.project = content, self._project_of(content)

    def save_copy(self, changes: Changes) -> Path:
        """Write the whole file as it was read, with the changes, beside it under a name that is not in use."""
        content = self._with(changes)
        copy = self._new_file()
        try:
            with atomic_write(copy) as temporary:
                temporary.touch(0o600)
                temporary.write_bytes(content)
        except ScorecardError:
            copy.unlink()
            raise
        return copy

    def _new_file(self) -> Path:
        mode = stat.S_IMODE(self.path.stat().st_mode) | stat.S_IWUSR if self.path.exists() else 0o666
        numbers = itertools.count(2)
        copy = self.path.with_name(f"{self.path.stem}_edited.toml")
        while True:
            try:
                copy.touch(mode, exist_ok=False)
            except FileExistsError:
                copy = self.path.with_name(f"{self.path.stem}_edited_{next(numbers)}.toml")
            except OSError as error:
                raise ScorecardError(
                    f"Cannot write {str(copy)!r}: {error.strerror}. Make its folder writable, and save again."
                ) from error
            else:
                return copy

    def _check_unchanged(self) -> None:
        if self.has_changed():
            raise ChangedMeanwhile(
                f"{str(self.path)!r} has changed since it was opened, so nothing was saved. Save a copy with your "
                "edits, and compare the two."
            )

    def _project_of(self, content: bytes) -> Project:
        settings = tomllib.loads(LINE_END.sub("\n", content.decode("utf-8-sig")))  # as a text file is read
        check_settings(settings, repr(str(self.path)))
        return Project(self.path, settings)

    def _with(self, changes: Changes) -> bytes:
        """The file's new content, once it has been read back."""
        changes.check_reasons()
        self._check_workbook(changes)
        base = self._start
        before = develop_options(self._project_of(base).settings)
        wanted = changes.applied_to(before)
        Settings.from_options(wanted)
        mark = codecs.BOM_UTF8 if base.startswith(codecs.BOM_UTF8) else b""
        refusal = ScorecardError(
            f"Cannot write these edits into {str(self.path)!r} so that they read back exactly. The file is unchanged. "
            f"Put them in by hand:\n\n{as_toml(changes)}"
        )
        try:
            content = mark + _edited(base.decode("utf-8-sig"), before, changes).encode()
            settings = self._project_of(content).settings
        except (ValueError, LookupError, TOMLKitError, ScorecardError) as error:
            raise refusal from error
        options = develop_options(settings)
        is_in_order = list(options["force_in"]) == list(wanted["force_in"])  # which is the order of the card
        if options != wanted or not is_in_order or _the_rest(settings) != _the_rest(self.project.settings):
            raise refusal
        return content

    def _check_workbook(self, changes: Changes) -> None:
        held = self.workbook_variables() if changes.bins else []
        if overruled := [name for name in changes.bins if any(changes.means(other, name) for other in held)]:
            workbook = self.project.settings["binning"]["edits"]
            raise ScorecardError(
                f"The bins of {listing(overruled)} are set in {workbook!r}, which would overrule this edit. Change "
                f"them there, or take edits = out of [binning] in {self.path.name!r}."
            )


def as_toml(changes: Changes) -> str:
    """The lines that the changes put into a settings file. What they take out is not shown.

    Examples:
        >>> print(as_toml(Changes(force_in={"age": "Policy"})), end="")
        [selection]
        force_in.age = "Policy"
    """
    return _edited("", develop_options({}), changes)


def _edited(text: str, before: Mapping[str, Any], changes: Changes) -> str:
    toml, after = TomlText(text), changes.applied_to(before)
    for keys, comment in trail(before, changes):
        toml.comment(keys, comment)
    _write_overrides(toml, before["overrides"], changes)
    _write_forced(toml, before["force_in"], after["force_in"])
    _write_entries(toml, _DROP, before["drop"], after["drop"])
    if after["hold_outs_seen"] != before["hold_outs_seen"]:
        toml.set(_SEEN, after["hold_outs_seen"])
    return str(toml)


def _write_overrides(toml: TomlText, before: list[dict[str, Any]], changes: Changes) -> None:
    overrides = list(before)
    for name in changes.bins:
        places, edit = changes.places_of(name, overrides), changes.edit_of(name)
        for place in reversed(places if edit is None else places[1:]):
            toml.remove(("overrides", place))
            del overrides[place]
        if edit is not None and places:
            _write_entries(toml, ("overrides", places[0]), overrides[places[0]], edit)
        elif edit is not None:
            toml.append("overrides", len(overrides), edit)
            overrides.append(edit)


def _write_forced(toml: TomlText, before: list[str] | dict[str, str], after: list[str] | dict[str, str]) -> None:
    if isinstance(before, dict):
        _write_entries(toml, _FORCE_IN, before, after if isinstance(after, dict) else {})
    elif isinstance(after, dict):
        toml.set_table(_FORCE_IN, after)
    else:
        for place, name in reversed(list(enumerate(before))):
            if name not in after:
                toml.remove((*_FORCE_IN, place))


def _write_entries(toml: TomlText, table: Keys, before: Mapping[str, Any], after: Mapping[str, Any]) -> None:
    """Only those that differ. The new ones come first, so that they find their place beside the old."""
    for key, value in after.items():
        if key not in before or repr(before[key]) != repr(value):  # 1, 1.0 and true are equal, but other levels
            toml.set((*table, key), value)
    for key in before:
        if key not in after:
            toml.remove((*table, key))


def _the_rest(settings: Mapping[str, Any]) -> dict[Keys, str]:
    """Every setting that a save must leave alone. As text, since nan is not equal to itself."""
    rest: dict[Keys, str] = {}
    for name, value in settings.items():
        if isinstance(value, Mapping):
            rest |= {(name, key): repr(item) for key, item in value.items()}
        else:
            rest[name,] = repr(value)
    return {keys: value for keys, value in rest.items() if keys not in (_FORCE_IN, _DROP, _SEEN, ("overrides",))}
