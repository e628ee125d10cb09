"""Where the edits and the pack go. The page never names a path."""

from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from scorecard_kit.core.errors import ScorecardError
from scorecard_kit.core.scorecard import Scorecard
from scorecard_kit.editor.changes import Changes
from scorecard_kit.editor.settings_file import ChangedMeanwhile, SettingsFile
from scorecard_kit.editor.words import word
from scorecard_kit.workflows.development import Development
from scorecard_kit.workflows.outputs import write_report
from scorecard_kit.workflows.project import Project


class Notice(NamedTuple):
    message: str
    kind: str = "pass"


class SavedAsCopyError(ScorecardError):
    """The file had changed, so the edits are in a copy beside it."""


class Destination:
    """From Python: the edits stay in the session until the result is returned."""

    file: Path | None = None

    def __init__(self, pack: Path | None) -> None:
        self.pack = pack

    def record(self, changes: Changes) -> None:
        """Keep what was already saved, with a look at the hold-outs."""

    def save(self, changes: Changes) -> None:
        """Keep these changes in place of all earlier ones."""

    def write_pack(self, result: Callable[[], Development], shown: Scorecard) -> Notice:
        assert self.pack is not None
        write_report(result(), self.pack, None, {}, overwrite=False)
        return Notice(word("wrote", files=self.pack))


class ProjectFiles(Destination):
    """A settings file, and the outputs that it names."""

    def __init__(self, settings: SettingsFile) -> None:
        super().__init__(Path(settings.project.outputs(None, None)[0]))
        self.file, self._settings = settings.path, settings
        self._copies: list[tuple[Changes, Path]] = []

    def record(self, changes: Changes) -> None:
        try:
            self._settings.save(changes)
        except ChangedMeanwhile as error:
            raise ScorecardError(word("cannot_record", file=self._settings.path.name)) from error

    def save(self, changes: Changes) -> None:
        try:
            self._settings.save(changes)
        except ChangedMeanwhile as error:
            copy = next((path for earlier, path in self._copies if earlier == changes and path.exists()), None)
            if copy is None:
                copy = self._settings.save_copy(changes)
                self._copies.append((changes, copy))
            message = word("changed_meanwhile", file=self._settings.path.name, copy=copy.name)
            raise SavedAsCopyError(message) from error

    def write_pack(self, result: Callable[[], Development], shown: Scorecard) -> Notice:
        """From the saved file and its loans, read again, so that it is what `develop` will give."""
        project = Project.load(self._settings.path)
        developed = project.develop()
        files = " and ".join(map(str, project.write(developed)))
        if developed.scorecard.points.equals(shown.points):
            return Notice(word("wrote", files=files))
        return Notice(word("pack_differs", files=files), "warn")
