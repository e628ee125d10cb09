"""All that the editor knows between requests: the history of edits, their reasons, and what has been saved."""

import hashlib
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

from scorecard_kit.binning.binning import Binning
from scorecard_kit.binning.variable import BinnedVariable
from scorecard_kit.core.errors import ScorecardError, listing
from scorecard_kit.editor.actions import Request, bin_edit
from scorecard_kit.editor.changes import Changes
from scorecard_kit.editor.destinations import Destination, Notice, SavedAsCopyError
from scorecard_kit.editor.draft import Decision, Draft, Subject
from scorecard_kit.editor.opened import Opened
from scorecard_kit.editor.reasons import Answer, Reasons
from scorecard_kit.editor.refitting import Fit, Refitter
from scorecard_kit.editor.words import word
from scorecard_kit.workflows.develop import follow
from scorecard_kit.workflows.development import Development

_DECISIONS: dict[str, Decision] = {"add": "force_in", "drop": "drop", "release": ""}


class OutOfDateError(ScorecardError):
    """The request was made on a page that no longer showed the latest state."""


def stamp_of(variable: BinnedVariable) -> str:
    return hashlib.sha256(repr((variable.bins, variable.set_points, variable.constraints)).encode()).hexdigest()[:16]


class Session:
    """Hold `changed` to read or change it.

    Attributes:
        revision: Counts the changes of draft. A command must name the revision that it was made on.
        tick: Counts everything that a page should draw.
        seen: The hold-outs that were asked for. Nothing takes one out.
        finished, has_quit, ended: Whether Done was pressed, or Quit, and whether the editor is stopping for any reason.
        in_a_copy: Says where the edits are, if Done found that the file had changed.
    """

    def __init__(self, opened: Opened, destination: Destination) -> None:
        self.opened, self.destination = opened, destination
        self.changed = threading.Condition()
        self.history, self.position = [Draft()], 0
        self.revision = self.tick = 0
        self.seen: list[str] = []
        self.reasons = Reasons(opened)
        self.saved, self.has_saved = self.changes(), False
        self.finished, self.ended = False, threading.Event()
        self.has_quit, self.in_a_copy = False, ""
        self.refitter = Refitter(opened, self.changed, self.announce)
        with self.changed:
            self._resume()

    @property
    def draft(self) -> Draft:
        return self.history[self.position]

    def announce(self) -> None:
        self.tick += 1
        self.changed.notify_all()

    def _resume(self) -> None:
        self.refitter.want(self.draft, bool(self.seen))

    def reason(self, subject: Subject) -> str:
        return self.reasons.answer(self.draft, subject).text

    @property
    def without_reason(self) -> list[Subject]:
        return [subject for subject in self.draft.subjects if not self.reason(subject).strip()]

    def changes(self) -> Changes:
        return self.changes_in(self.draft)

    def changes_in(self, draft: Draft) -> Changes:
        return draft.changes(lambda subject: self.reasons.in_full(draft, subject), self.seen, self.opened.columns)

    @property
    def unsaved(self) -> bool:
        return self.changes() != self.saved

    def binning_of(self, variable: str) -> Binning:
        """The bins that the page shows. A card may have joined the automatic ones, or split a weak forced variable."""
        fit, edits = self.refitter.latest, self.opened.edits_of(self.draft, variable)
        in_the_fit = fit.modelling is not None and variable in fit.modelling.fitted.binning
        if fit.modelling and in_the_fit and self.opened.edits_of(fit.draft, variable) == edits:
            return fit.modelling.fitted.binning
        return self.opened.binning_of(self.draft, variable)

    def why_locked(self, variable: str) -> str:
        if variable not in self.opened.automatic:
            return word("locked_as_discovered")
        return word("locked_by_workbook") if variable in self.opened.in_workbook else ""

    @contextmanager
    def _command(self, request: Request) -> Iterator[None]:
        with self.changed:
            if self.ended.is_set():
                raise ScorecardError("The editor is stopping, so nothing was done.")
            if request.get("revision", int) != self.revision:
                raise OutOfDateError("Another tab made an edit first, so nothing was done. The page now shows it.")
            yield
            self.announce()

    def _go_to(self, position: int) -> None:
        self.position, self.revision = position, self.revision + 1
        self._resume()

    def edit(self, request: Request) -> Notice | None:
        with self._command(request):
            self.refitter.pause()
            try:
                draft = self._edited(request)
                if draft == self.draft:
                    return Notice(word("no_change", variable=request.get("variable", str)), "inconclusive")
                self.history[self.position + 1 :] = [self.reasons.asked(self.draft, draft)]
                self._go_to(self.position + 1)
                return None
            finally:
                self._resume()

    def _edited(self, request: Request) -> Draft:
        opened, variable, action = self.opened, request.get("variable", str), request.get("action", str)
        if variable not in opened.automatic:
            raise ScorecardError(f"{variable[:80]!r} is no candidate that can be edited.")
        if action in _DECISIONS:
            as_opened = _DECISIONS[action] == opened.decisions.get(variable, "")
            return self.draft.with_decision(variable, _DECISIONS[action], as_opened=as_opened)
        if why := self.why_locked(variable):
            raise ScorecardError(why)
        if action == "automatic":
            return self.draft.with_bins(variable, None, as_opened=variable not in opened.overrides)
        binning = self.binning_of(variable)
        if request.get("stamp", str) != stamp_of(binning[variable]):
            raise OutOfDateError(
                f"The bins of {variable!r} had just changed, so nothing was done. Look, and try again."
            )
        draft = self.draft.with_bins(variable, bin_edit(request, binning, opened.sample, variable))
        edited = opened.binning_of(draft, variable)[variable]  # so that an edit that cannot be made is not kept
        return self.draft if stamp_of(edited) == stamp_of(binning[variable]) else draft

    def undo(self, request: Request) -> None:
        with self._command(request):
            if self.position:
                self._go_to(self.position - 1)

    def redo(self, request: Request) -> None:
        with self._command(request):
            if self.position + 1 < len(self.history):
                self._go_to(self.position + 1)

    def give_reason(self, request: Request) -> None:
        """A tab's keystrokes may overtake each other. Another tab must have seen the text that it replaces."""
        subject = Subject(request.get("variable", str), request.get("kind", str))
        new = Answer(request.get("text", str), request.get("tab", str), request.get("keystroke", int))
        with self.changed:
            if subject not in self.draft.subjects:
                raise OutOfDateError("That edit has been taken back, so it needs no reason.")
            old = self.reasons.answer(self.draft, subject)
            if old.tab != new.tab and old.text != request.get("was", str):
                raise OutOfDateError("Another tab changed this reason first. The page now shows its text.")
            if old.tab != new.tab or old.keystroke < new.keystroke:
                self.reasons.give(self.draft, subject, new)
            self.announce()

    def show_hold_outs(self, request: Request) -> None:
        """The look is on record before any figure is worked out, so that leaving without saving does not hide it."""
        with self._command(request):
            if request.get("confirmed", bool) is not True or not self.opened.hold_outs:
                raise ScorecardError("A hold-out is shown only if there is one, and after you confirm.")
            recorded = replace(self.saved, hold_outs_seen=tuple(self.opened.hold_outs))
            self.destination.record(recorded)
            self.saved, self.seen = recorded, self.opened.hold_outs
            self._resume()

    def _sound_fit(self) -> Fit:
        """The present draft's, once it is made. Waiting lets other requests in."""
        revision = self.revision
        self.changed.wait_for(lambda: self.refitter.fit_of(self.draft) or self.ended.is_set())
        fit = self.refitter.fit_of(self.draft)
        if fit is None or revision != self.revision:
            raise OutOfDateError("The edits changed meanwhile, so nothing was saved. Look, and try again.")
        if fit.error:
            raise ScorecardError(f"Nothing was saved, because these edits give no card. {fit.error}")
        if lacking := list(dict.fromkeys(subject.variable for subject in self.without_reason)):
            raise ScorecardError(f"Nothing was saved. First give a reason for the change to {listing(lacking)}.")
        return fit

    def _save(self) -> Fit:
        fit, changes = self._sound_fit(), self.changes()
        self.destination.save(changes)
        self.saved, self.has_saved = changes, True
        self.reasons.mark_saved(self.draft)
        return fit

    def save(self, request: Request) -> None:
        with self._command(request):
            if self.destination.file is None:
                raise ScorecardError("There is no settings file to save in. Done returns the result to Python.")
            self._save()

    def write_pack(self, request: Request) -> Notice:
        with self._command(request):
            if self.destination.pack is None:
                raise ScorecardError("There is no place for a pack. Give one as pack= to edit.")
            fit = self._save() if self.destination.file else self._sound_fit()
            changes = self.changes()
            self.reasons.mark_saved(self.draft)
        assert fit.card is not None
        with self.refitter.fitting:
            return self.destination.write_pack(lambda: self.result(changes), fit.card)

    def finish(self, request: Request) -> None:
        with self._command(request):
            try:
                if self.unsaved:
                    self._save()
            except SavedAsCopyError as error:
                self.in_a_copy = str(error)
            self.finished = True
            self.ended.set()

    def quit(self, request: Request) -> None:
        with self._command(request):
            if self.unsaved and request.get("confirmed", bool) is not True:
                raise ScorecardError("There are edits that are not saved, so the editor quits only after you confirm.")
            self.has_quit = True
            self.ended.set()

    def close(self) -> None:
        with self.changed:
            self.ended.set()
            self.announce()
        self.refitter.stop()

    def result(self, changes: Changes) -> Development:
        return follow(self.opened.recipe_with(changes))
