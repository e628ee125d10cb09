"""When a reason is asked for, and which earlier ones go with it."""

import itertools
from dataclasses import replace
from typing import NamedTuple

from scorecard_kit.editor.draft import Draft, Subject
from scorecard_kit.editor.opened import Opened
from scorecard_kit.editor.words import word


class Answer(NamedTuple):
    text: str = ""
    tab: str = ""
    keystroke: int = 0


class Reasons:
    """A run of edits to a variable's bins is one question, until it is saved or taken back."""

    def __init__(self, opened: Opened) -> None:
        self._opened = opened
        self._answers: dict[int, Answer] = {}
        self._saved: set[int] = set()
        self._numbers = itertools.count()

    def asked(self, before: Draft, draft: Draft) -> Draft:
        """The draft, with the questions that its last edit raises."""
        opened, name = self._opened, draft.last
        is_cleared = Subject(name, "automatic") in before.questions or draft.bins.get(name, {}) is None
        is_due = {
            "automatic": is_cleared,
            "bins": bool(draft.bins.get(name)),
            "release": name in draft.decisions and name in opened.decisions,
            "force_in": draft.decisions.get(name) == "force_in",
            "drop": draft.decisions.get(name) == "drop",
        }
        questions = {subject: each for subject, each in before.questions.items() if subject.variable != name}
        for subject in (Subject(name, kind) for kind, due in is_due.items() if due):
            numbers = before.questions.get(subject, ())
            is_reshaped = subject.kind == "bins" and draft.bins != before.bins
            is_new = not numbers or (is_reshaped and numbers[-1] in self._saved)
            questions[subject] = (*numbers, next(self._numbers)) if is_new else numbers
        return replace(draft, questions=questions)

    def mark_saved(self, draft: Draft) -> None:
        self._saved.update(numbers[-1] for numbers in draft.questions.values())

    def answer(self, draft: Draft, subject: Subject) -> Answer:
        return self._answers.get(draft.questions[subject][-1], Answer())

    def give(self, draft: Draft, subject: Subject, answer: Answer) -> None:
        self._answers[draft.questions[subject][-1]] = answer

    def carried(self, draft: Draft, subject: Subject) -> list[str]:
        """The reasons of the edits that this one builds on."""
        builds_on_record = subject.kind == "bins" and Subject(subject.variable, "automatic") not in draft.questions
        recorded = self._opened.override_reasons(subject.variable) if builds_on_record else []
        saved = [self._answers.get(number, Answer()).text.strip() for number in draft.questions[subject][:-1]]
        return [reason for reason in dict.fromkeys(recorded + saved) if reason]

    def in_full(self, draft: Draft, subject: Subject) -> str:
        """Blank for bins or an added variable with no reason at all, since `develop` has a finding for those."""
        carried, text = self.carried(draft, subject), self.answer(draft, subject).text.strip()
        if not text and carried:
            text = word("no_later_reason_given")
        elif not text and subject.kind not in ("bins", "force_in"):
            text = word("no_reason_given")
        return "; ".join([*(reason.removesuffix(".") for reason in carried if reason != text), text])
