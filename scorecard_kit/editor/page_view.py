"""The session as the page draws it. This is all that the browser is ever sent."""

import math
from collections import Counter
from typing import Any

import numpy as np

from scorecard_kit.binning.binning import Binning
from scorecard_kit.core.tables import rows_by_name
from scorecard_kit.data.samples import Samples
from scorecard_kit.editor.classes import without_rare_levels
from scorecard_kit.editor.draft import Subject
from scorecard_kit.editor.refitting import Fit
from scorecard_kit.editor.session import Session, stamp_of
from scorecard_kit.editor.variable_view import View, bins_view
from scorecard_kit.editor.words import in_page_words, word

_VIEWS_KEPT = 50
_OF_THE_BINS = ("single_bin", "trend", "empty_bin", "pure_bin", "thin_bin")  # these come at once, with the table


class PageView:
    def __init__(self, session: Session) -> None:
        self._session = session
        self._bins_views: dict[str, View] = {}
        self._checked: Fit | None = None  # its findings stay on the page, faded, until the next are there

    def state(self, chosen: str) -> View:
        """Call it with the session's lock held. Without a known variable, it shows the first."""
        session, destination = self._session, self._session.destination
        fit = session.refitter.latest
        is_checked = session.refitter.is_checked(session.draft, bool(session.seen))
        if fit.findings is not None or fit.error:
            self._checked = fit
        findings = self._findings()
        variables = self._variables(fit, findings)
        if chosen not in {each["name"] for each in variables}:
            chosen = variables[0]["name"]
        state = {
            "tick": session.tick,
            "revision": session.revision,
            "title": destination.file.name if destination.file else session.opened.sample.target,
            "file": destination.file and destination.file.name,
            "pack": destination.pack and str(destination.pack),
            "undo": session.draft.last if session.position else None,
            "redo": next((draft.last for draft in session.history[session.position + 1 :]), None),
            "unsaved": session.unsaved,
            "has_saved": session.has_saved,
            "without_reason": [subject._asdict() for subject in session.without_reason],
            "ended": session.ended.is_set(),
            "finished": session.finished,
            "has_quit": session.has_quit,
            "in_a_copy": session.in_a_copy,
            "inferred": bool(session.opened.sample.history.inference),
            "variables": variables,
            "variable": self._variable(fit, chosen, findings if is_checked else []),
            "card": self._card(fit),
            "findings": {"pending": not is_checked, "items": findings},
            "hold_outs": {"names": session.opened.hold_outs, "shown": bool(session.seen), "rows": self._hold_outs()},
        }
        plain: View = _as_json(state)
        return plain

    def _findings(self) -> list[View]:
        fit, first = self._checked, self._session.refitter.first
        if fit is None or fit.findings is None or fit.modelling is None:
            return []
        binning, sample = fit.modelling.fitted.binning, fit.modelling.fitted.model.sample
        is_comparable = first.findings is not None and (first.on_hold_outs is None) == (fit.on_hold_outs is None)
        at_first = {finding["id"] for finding in first.findings or ()}
        items = []
        for finding in fit.findings:
            name, message = finding["variable"], in_page_words(finding["message"])
            if name in binning:
                message = without_rare_levels(message, binning[name].bins, sample)
            items.append(finding | {"message": message, "is_new": is_comparable and finding["id"] not in at_first})
        return sorted(items, key=lambda item: (item["status"] != "fail", not item["is_new"]))

    def _variables(self, fit: Fit, findings: list[View]) -> list[View]:
        """In the order of their automatic IV, so that an edit moves none."""
        session, opened = self._session, self._session.opened
        in_card = self._in_last_card(fit)
        counts = Counter(finding["variable"] for finding in findings)
        names = dict.fromkeys([*opened.automatic.variables, *in_card])
        ordered = sorted(names, key=lambda name: (name not in in_card, -self._automatic_iv(name)))
        return [
            {
                "name": name,
                "in_card": name in in_card,
                "iv": session.binning_of(name)[name].iv,
                "findings": counts[name],
                "edited": opened.is_by_hand(session.draft, name),
                "decision": opened.decision_on(session.draft, name),
            }
            for name in ordered
        ]

    def _in_card(self, fit: Fit) -> list[str]:
        return fit.card.variables if fit.card else []

    def _in_last_card(self, fit: Fit) -> list[str]:
        """While the edits give no card, the list keeps to the last one that they gave."""
        session = self._session
        fits = [fit, *map(session.refitter.fit_of, reversed(session.history[: session.position + 1]))]
        return next((each.card.variables for each in fits if each and each.card), [])

    def _automatic_iv(self, name: str) -> float:
        if supplied := self._session.opened.supplied_edits(name):
            return supplied[0].iv_before
        automatic = self._session.opened.automatic
        return (automatic if name in automatic else self._session.binning_of(name))[name].iv

    def _bins_view(self, binning: Binning, name: str) -> View:
        stamp = stamp_of(binning[name])
        if stamp not in self._bins_views:
            if len(self._bins_views) >= _VIEWS_KEPT:
                del self._bins_views[next(iter(self._bins_views))]
            sample = self._session.opened.sample.with_derived(binning.derivations)
            self._bins_views[stamp] = bins_view(binning, sample, name) | {"stamp": stamp}
        return self._bins_views[stamp]

    def _variable(self, fit: Fit, name: str, findings: list[View]) -> View:
        session, opened = self._session, self._session.opened
        binning = session.binning_of(name)
        view = self._bins_view(binning, name)
        characteristic = fit.card.characteristics.get(name) if fit.card else None
        has_these_bins = characteristic is not None and characteristic.bins == binning[name].bins
        from_card = [each for each in findings if each["variable"] == name and each["check"] not in _OF_THE_BINS]
        return view | {
            "name": name,
            "in_card": name in self._in_last_card(fit),
            "no_card": fit.card is None,
            "why": "" if characteristic else in_page_words(self._why_out(fit, name)),
            "locked": session.why_locked(name),
            "discovered": name not in opened.automatic,
            "edited": opened.is_by_hand(session.draft, name),
            "can_go_back": bool(opened.edits_of(session.draft, name)),
            "supplied": opened.recipe.binning is not None,
            "decision": opened.decision_on(session.draft, name),
            "automatic_iv": self._automatic_iv(name),
            "points": characteristic.points if characteristic and has_these_bins else None,
            "problems": view["problems"] + from_card,
            "recorded": self._recorded(name),
            "reasons": [
                {"kind": subject.kind, "text": session.reason(subject), "earlier": self._earlier(subject)}
                for subject in session.draft.subjects
                if subject.variable == name
            ],
        }

    def _earlier(self, subject: Subject) -> str:
        """What to read before giving this reason: the one that is taken back, or those that are kept."""
        session, opened, name = self._session, self._session.opened, subject.variable
        if subject.kind == "automatic":
            return _on_record("bins", opened.override_reasons(name))
        if subject.kind == "release":
            return _on_record(opened.decisions[name], [opened.decision_reason(name)])
        carried = session.reasons.carried(session.draft, subject)
        return word("carried", reasons="; ".join(carried)) if carried else ""

    def _recorded(self, name: str) -> list[str]:
        """What was decided before the editor opened, and has not been touched since."""
        opened, draft, lines = self._session.opened, self._session.draft, []
        if supplied := opened.supplied_edits(name):
            lines.append(_on_record("supplied", [entry.reason for entry in supplied]))
        if name in opened.overrides and name not in draft.bins:
            lines.append(_on_record("bins", opened.override_reasons(name)))
        if name in opened.decisions and name not in draft.decisions:
            lines.append(_on_record(opened.decisions[name], [opened.decision_reason(name)]))
        return lines

    def _why_out(self, fit: Fit, name: str) -> str:
        if fit.draft.decisions.get(name) == "drop":
            return word("dropped")
        if fit.modelling is None or name not in fit.modelling.fitted.funnel.exits:
            return ""
        reason, binning = fit.modelling.fitted.funnel.exits[name].reason, fit.modelling.fitted.binning
        return (
            without_rare_levels(reason, binning[name].bins, self._session.opened.sample) if name in binning else reason
        )

    def _card(self, fit: Fit) -> View:
        session, first = self._session, self._session.refitter.first
        pending = fit.draft != session.draft
        before = session.refitter.fit_of(session.history[session.position - 1]) if session.position > 1 else None
        now, at_first = self._in_card(fit), self._in_card(first)

        def change_since(earlier: Fit | None) -> float | None:
            if earlier is None or earlier.gini is None or fit.gini is None or fit.draft == earlier.draft:
                return None
            return fit.gini - earlier.gini

        return {
            "pending": pending,
            "error": in_page_words(fit.error),
            "exists": fit.card is not None,
            "gini": fit.gini,
            "change": change_since(first),
            "last_change": None if pending else change_since(before),
            "out_of_fold": fit.card and fit.card.gini_out_of_fold,
            "by_hand": any(session.opened.is_by_hand(fit.draft, name) for name in now),
            "entered": [name for name in now if name not in at_first] if at_first else [],
            "left": [
                {"name": name, "why": in_page_words(self._why_out(fit, name))}
                for name in at_first
                if now and name not in now
            ],
        }

    def _hold_outs(self) -> list[View]:
        if not self._session.seen or self._checked is None or self._checked.on_hold_outs is None:
            return []
        figures = rows_by_name(self._checked.on_hold_outs[["rows", "bad_rate", "gini", "psi"]])
        opened = self._session.opened
        samples = Samples(opened.sample, opened.recipe.test, opened.recipe.out_of_time)
        inferred = [name for name, sample in samples.items() if sample.history.inference]
        return [{"sample": name, "inferred": name in inferred, **row} for name, row in figures.items()]


def _on_record(kind: str, reasons: list[str]) -> str:
    return word(f"recorded_{kind}", reasons="; ".join(filter(None, reasons)) or word("no_reason_given"))


def _as_json(value: Any) -> Any:
    """With Python's own numbers, and None for those that JSON cannot hold."""
    if isinstance(value, dict):
        return {key: _as_json(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_as_json(item) for item in value]
    if isinstance(value, np.generic):
        value = value.item()
    return None if isinstance(value, float) and not math.isfinite(value) else value
