"""Opening the editor on a result or on a settings file, and what is handed back when it stops."""

import time
import warnings
import webbrowser
from pathlib import Path

from scorecard_kit.checks.policy import load_policy
from scorecard_kit.core.errors import ScorecardError, ScorecardWarning
from scorecard_kit.core.storage import FilePath
from scorecard_kit.editor.changes import Changes
from scorecard_kit.editor.destinations import Destination, ProjectFiles
from scorecard_kit.editor.draft import Draft
from scorecard_kit.editor.opened import Opened
from scorecard_kit.editor.server import serving
from scorecard_kit.editor.session import Session
from scorecard_kit.editor.settings_file import SettingsFile, as_toml
from scorecard_kit.editor.trail import trail
from scorecard_kit.editor.words import word
from scorecard_kit.workflows.development import Development
from scorecard_kit.workflows.outputs import check_run
from scorecard_kit.workflows.recipe import Recipe
from scorecard_kit.workflows.settings import Settings

_LAST_ANSWER = 0.3  # seconds in which the page hears that Done went well


def edit(result: Development, *, browser: bool = True, pack: FilePath | None = None) -> Development:
    """Shape the bins by hand on a page in the browser, and see the card change.

    It prints the page's link, and waits until you press Done or Quit there, or interrupt Python or its kernel.

    Args:
        result: What `develop` returned. It stays as it is.
        browser: Open the page too. With False, the link is only printed.
        pack: The .xlsx or .docx file that the page's button writes the pack to. Without it there is no button.

    Returns:
        What `develop` gives with the edits and their reasons. After an interrupt, edits that lack a reason are kept
        and flagged, and last edits that give no card are left out with a warning. After Quit, the edits are printed and
        left out.

    Examples:
        >>> result = sk.develop(sk.simulated_sample(1000), variables=["utilisation", "age"], solver="exact")
        >>> edited = sk.edit(result)  # doctest: +SKIP
    """
    session = session_on_result(result, pack)
    _run(session, browser)
    if session.has_quit:
        if session.draft.subjects:
            print(word("left_out_edits"), _as_text(session), sep="\n\n")
        return session.result(session.changes_in(Draft()))
    if comments := _trail(session):  # a result has no place for them
        print(comments, end="")
    return _last_sound_result(session)


def edit_file(path: FilePath, *, browser: bool = True) -> None:
    """The editor on a settings file. Edits that are not saved when it stops are printed."""
    session = session_on_file(path)
    _run(session, browser)
    if session.in_a_copy:
        print(session.in_a_copy)
    elif session.unsaved:
        print(word("unsaved_edits", file=Path(path).name), _as_text(session), sep="\n\n")
        saved, draft = session.saved, session.draft
        undone = [name for name in saved.bins if name not in draft.bins]
        undone += [name for name in saved.drop if name not in draft.decisions]
        if undone:
            print(word("taken_back", variables=", ".join(dict.fromkeys(undone))))
    elif session.has_saved:
        print(word("saved", file=path))


def session_on_result(result: Development, pack: FilePath | None = None) -> Session:
    if not isinstance(result, Development):
        raise ScorecardError(f"edit needs the result of develop, and was given a {type(result).__name__}.")
    check_run([], pack, "pack", overwrite=False)
    return Session(Opened(result._recipe), Destination(Path(pack).expanduser().absolute() if pack else None))


def session_on_file(path: FilePath) -> Session:
    if Path(path).suffix.lower() != ".toml":
        raise ScorecardError(
            f"{str(path)!r} is not a settings file. Make one from a loan file with scorecard-kit init."
        )
    file = SettingsFile(path)
    options = file.project.options()
    policy = load_policy(options.pop("policy"))
    recipe = Recipe(*file.project.samples, None, policy, Settings.from_options(options))
    return Session(Opened(recipe, file.workbook_variables()), ProjectFiles(file))


def _run(session: Session, browser: bool) -> None:
    with serving(session) as link:
        try:
            print(word("link", link=link), flush=True)
            if browser:
                webbrowser.open(link)
            while not session.ended.is_set():
                time.sleep(0.1)  # on Windows and in a notebook, an interrupt does not end a wait on a lock
            time.sleep(_LAST_ANSWER)
        except KeyboardInterrupt:
            pass


def _trail(session: Session) -> str:
    changes, given = session.changes(), session.opened.recipe.settings.given
    return "".join(comment for _, comment in trail(Changes().applied_to(given), changes))


def _as_text(session: Session) -> str:
    return _trail(session) + as_toml(session.changes())


def _last_sound_result(session: Session) -> Development:
    for draft in reversed(session.history[1 : session.position + 1]):
        try:
            return session.result(session.changes_in(draft))
        except ScorecardError as error:
            message = f"The last edit, to {draft.last!r}, is left out, because it gives no card. {error}"
            warnings.warn(message, ScorecardWarning, stacklevel=3)
    return session.result(session.changes_in(Draft()))
