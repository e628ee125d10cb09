"""The status that the findings give a figure, so that a sheet shades a breach by no rule of its own."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import pandas as pd

from scorecard_kit.core.findings import NOT_TESTED, OPEN, PASS, WORST_FIRST
from scorecard_kit.core.tables import Figures, rows_of
from scorecard_kit.core.wording import Text, key_of, sentences_of
from scorecard_kit.report.document import Answer, Column, Styled, Table
from scorecard_kit.report.template import Template
from scorecard_kit.validation.measurements import Measurements

_ALSO_SHOWS = "findings.also_shows"
# The figures that these judge do not depend on the baseline's rows, so inference in another sample leaves them alone.
_OF_ONE_SAMPLE = ("gini", "gini_drop", "segment_gini", "existing_score", "calibration", "calibration_slope")


class Place(NamedTuple):
    """What a figure is of. The group is a period or a segment."""

    sample: str
    group: str = ""
    variable: str = ""


def places_of(frame: pd.DataFrame, sample: str = "") -> list[Place]:
    """Of each row. `sample` is for a frame without that column."""
    places = []
    for row in rows_of(frame):
        groups = [row[kind] for kind in ("period", "segment") if isinstance(row.get(kind), str)]
        places.append(Place(row.get("sample", sample), groups[0] if groups else "", row.get("variable", "")))
    return places


def worst(statuses: Collection[str]) -> str:
    """Blank if there is none."""
    return next((status for status in WORST_FIRST if status in statuses), "")


@dataclass(frozen=True, eq=False)
class Statuses:
    """The findings, by the figure that each is about.

    Attributes:
        inferred: The samples whose figures include inferred outcomes, which the findings leave out.
    """

    findings: pd.DataFrame
    template: Template
    by_place: Mapping[tuple[str, Place], str]
    by_check: Mapping[str, set[str]]
    inferred: Sequence[str] = ()

    @classmethod
    def of(cls, findings: pd.DataFrame, template: Template) -> "Statuses":
        by_place: dict[tuple[str, Place], str] = {}
        by_check: dict[str, set[str]] = defaultdict(set)
        for row in rows_of(findings):
            # A finding takes the worst status of those that it gathers, so each place's own comes after it.
            of_row = {}
            for each in _with_gathered(row):
                of_row[each["check"], Place(each["sample"], each["group"], each["variable"])] = each["status"]
                by_check[each["check"]].add(each["status"])
            for key, status in of_row.items():
                by_place[key] = worst([status, by_place.get(key, "")])
        return cls(findings, template, by_place, by_check)

    def beside(self, shown: Measurements, known: Measurements | None) -> "Statuses":
        """For the figures `shown`. After reject inference the findings are on `known`, and judge only what is alike."""
        if known is None:
            return self
        counts = shown.performance["count"]
        inferred = [str(name) for name in counts.index[counts != known.performance["count"]]]
        has_own_grades = shown.grade_origin == "master_scale"
        checks = (*_OF_ONE_SAMPLE, "grade_calibration") if has_own_grades else _OF_ONE_SAMPLE
        by_place = {
            (check, place): status
            for (check, place), status in self.by_place.items()
            if check in checks and place.sample not in inferred
        }
        return replace(self, by_place=by_place, inferred=inferred)

    def at(self, checks: Sequence[str], place: Place) -> str:
        """The worst of these checks' open findings on a figure; blank if there is none."""
        status = self._worst_at(checks, place)
        return status if status in OPEN else ""

    def _worst_at(self, checks: Sequence[str], place: Place) -> str:
        return worst([self.by_place.get((check, place), "") for check in checks])

    def headline(
        self, key: str, label: str, figure: float, kind: str, note: str, checks: Sequence[str], place: Place
    ) -> Table:
        """Its note starts with the status, if a check of the figure is open or was not tested."""
        if (status := self._worst_at(checks, place)) not in ("", PASS):
            note = self.template.say("summary_with_status", status=self.template.name(status), note=note)
        return self.template.headline(key, label, figure, kind, note, self.at(checks, place))

    def shade(self, table: Table, places: Sequence[Place], checks: Mapping[str, Sequence[str]]) -> Table:
        """`checks` has those that judge each column."""
        return self.shaded(table, [{key: self.at(names, place) for key, names in checks.items()} for place in places])

    def shaded(self, table: Table, statuses: Sequence[Mapping[str, str]]) -> Table:
        """With each row's statuses by column. If any is open, a last column has each row's worst in words."""
        keys = [column.key for column in table.columns]
        in_words = [worst([status for key, status in of_row.items() if key in keys]) for of_row in statuses]
        if not any(in_words):
            return table
        rows = []
        for row, of_row, status in zip(table.rows, statuses, in_words, strict=True):
            cells = [
                Styled(value, shade=of_row[key]) if of_row.get(key) else value
                for key, value in zip(keys, row, strict=True)
            ]
            rows.append([*cells, self.template.status(status) if status else None])
        column = Column("open_status", self.template.heading("open_status"), "status")
        note = f"{table.note} {self.template.say('shading_is_status')}".strip()
        return replace(table, columns=[*table.columns, column], rows=rows, note=note)

    def of_grades(self, sample: str, grades: Sequence[str]) -> list[str]:
        """For each grade, the status of the sample's finding that names it."""
        found = self.findings
        statuses = dict.fromkeys(grades, "")
        for row in rows_of(found[(found["check"] == "grade_calibration") & (found["sample"] == sample)]):
            if not row["group"]:
                status = self.at(["grade_calibration"], Place(sample))
                statuses |= dict.fromkeys(_grades_named(row["message"], grades), status)
        return [statuses[grade] for grade in grades]

    def answer(self, sentences: Sequence[str], checks: Sequence[str], with_passes: bool = True) -> Answer:
        """The sentences, and then what came of these checks. It has the colour of a pass only if all of them passed."""
        template = self.template
        outcomes = {check: self._outcome(check) for check in checks}
        said = [sentence for sentence in sentences if sentence]
        for outcome in (*OPEN, NOT_TESTED, *((PASS, "partly") if with_passes else ())):
            if names := [template.name(check) for check in checks if outcomes[check] == outcome]:
                said.append(template.say(f"checks_{outcome.replace(' ', '_')}", checks="; ".join(names)))
        if self.inferred:
            samples = template.listed([template.name(name).lower() for name in self.inferred])
            said.append(template.say("checks_on_known_outcomes", samples=samples))
        found = set(outcomes.values()) - {""}
        status = PASS if found == {PASS} and with_passes else worst(found & set(OPEN))
        return Answer(" ".join(said), status)

    def _outcome(self, check: str) -> str:
        statuses = self.by_check.get(check, set())
        return "partly" if statuses == {PASS, NOT_TESTED} else worst(statuses)


def _with_gathered(finding: Figures) -> Iterator[Figures]:
    """A fault that shows in several places, or to several checks, is one finding, whose message holds the others."""
    yield finding
    yield from _gathered_in(finding["message"])


def _gathered_in(message: str) -> Iterator[Figures]:
    if isinstance(message, Text):
        for each in message.values.get("gathered", ()):
            yield from _with_gathered(each)
        for part in message.values.get("parts", ()):
            yield from _gathered_in(part)


def _grades_named(message: str, grades: Sequence[str]) -> Iterator[str]:
    for sentence in sentences_of(message):
        if not isinstance(sentence, Text):
            continue
        values = sentence.values
        if key_of(sentence) == _ALSO_SHOWS:  # what follows is about a period or a segment
            return
        if values.get("grade") in grades:
            yield from grades[grades.index(values["grade"]) : grades.index(values.get("last", values["grade"])) + 1]
        yield from (grade for grade in grades if f", {grade}, " in f", {values.get('grades', '')}, ")
