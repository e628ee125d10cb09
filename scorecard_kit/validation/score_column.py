"""A score that is already in the data: a vendor's, an old model's PD, or a rating grade."""

from collections.abc import Mapping, Sequence, Set
from dataclasses import KW_ONLY, dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from scorecard_kit.core.errors import ScorecardError, check_choice, check_number, listing
from scorecard_kit.core.names import as_list, match_name
from scorecard_kit.core.numbers import MISSING_WORDS
from scorecard_kit.core.scaling import Scaling
from scorecard_kit.core.values import Code, has_number_type, level_key, level_text
from scorecard_kit.data.batch import Batch, Gathered, RowBatch
from scorecard_kit.data.outcome import spelling_counts
from scorecard_kit.data.roles import Roles
from scorecard_kit.data.rows import Rows
from scorecard_kit.data.sample import Sample
from scorecard_kit.data.samples import Samples
from scorecard_kit.data.special_codes import codes_by_column
from scorecard_kit.validation.axis import ScoreAxis
from scorecard_kit.validation.grade_order import in_order_of_pds, in_usual_order
from scorecard_kit.validation.scorer import GradeScorer, NumberScorer

MAX_GRADES = 100
_MOST_NUMBERED_GRADES = 30  # a column with no more whole numbers than this is a rating scale


@dataclass(frozen=True)
class ScoreColumn:
    """A column that holds a score, a PD or a rating grade, for `validate`.

    A row whose value is missing, or is one of the sample's special codes for the column, has no score. It is left out
    and counted.

    Args:
        name: The column. Numbers are a score, and text is rating grades.
        is_pd: The numbers are probabilities of default, from 0 to 1.
        higher_is_safer: Say False if a higher number is riskier, as in grades from 1 for the best. By default a
            higher number is safer, and it is an error if the outcomes show the opposite.
        order: The grades from safest to riskiest, where their names do not show it.
        pds: The PD of each grade, so that calibration can be tested. Without `order`, it gives their order too.
        base_score, base_odds, pdo: The scaling of a score, as in `scale`, so that calibration can be tested.

    Examples:
        >>> loans = sk.simulated_sample(2000)
        >>> check = sk.validate(sk.ScoreColumn("old_score"), loans)
        >>> round(float(check.performance.at["development", "gini"]), 1)
        0.3
    """

    name: str
    _: KW_ONLY
    is_pd: bool = False
    higher_is_safer: bool | None = None
    order: Sequence[str | int] | None = None
    pds: Mapping[Any, float] | None = None
    base_score: float | None = None
    base_odds: float | None = None
    pdo: float | None = None

    def __post_init__(self) -> None:
        if not isinstance(self.name, str):
            raise ScorecardError(
                f"ScoreColumn takes the name of a column, not a {type(self.name).__name__}. Add the scores to the "
                "frame, and give that column's name."
            )
        check_choice("is_pd", self.is_pd, (True, False))
        check_choice("higher_is_safer", self.higher_is_safer, (True, False, None))
        meanings = {"is_pd": self.is_pd, "order or pds": self._lists_grades, "a scaling": self._scaling() is not None}
        given = [meaning for meaning, is_given in meanings.items() if is_given]
        if len(given) > 1:
            raise ScorecardError(f"{self.name!r} is given both {given[0]} and {given[1]}. Keep the one that fits it.")
        if given and self.higher_is_safer is not None and self.higher_is_safer != (self.pdo is not None):
            raise ScorecardError(
                f"higher_is_safer={self.higher_is_safer} contradicts {given[0]} for {self.name!r}. Leave it out."
            )
        if isinstance(self.order, str | Set):
            raise ScorecardError(
                f"order={self.order!r} is no list. Give the grades from safest to riskiest, as in ['A', 'B', 'C']."
            )
        if self.pds is not None and not isinstance(self.pds, Mapping):
            raise ScorecardError("pds= is not valid. Give each grade with its PD, as in {'A': 0.01, 'B': 0.05}.")
        for grade, risk in (self.pds or {}).items():
            check_number(f"The PD of grade {grade}, pds[{grade!r}]", risk, 0, 1)

    @property
    def _lists_grades(self) -> bool:
        return self.order is not None or self.pds is not None

    @property
    def direction_is_assumed(self) -> bool:
        return self.higher_is_safer is None and not (self.is_pd or self._lists_grades or self.pdo)

    def _scaling(self) -> Scaling | None:
        if self.base_score is None and self.base_odds is None and self.pdo is None:
            return None
        if self.base_score is None or self.base_odds is None or self.pdo is None:
            raise ScorecardError(f"The scaling of {self.name!r} is not whole. Give base_score=, base_odds= and pdo=.")
        return Scaling.checked(self.base_score, self.base_odds, self.pdo, None)

    def alone(self, samples: Samples, option: str = "the score", sample: Sample | None = None) -> Rows[RowBatch]:
        """The column of one sample, by default the first, as a table of its own and typed as any candidate is."""
        codes, source = self._special_codes(samples, option), samples.first if sample is None else sample
        column = match_name(self.name, source.columns, f"the sample ({option})")
        frame = (source.drawn() if source.streamed_from else source).in_memory().column(column).to_frame()
        declared = {
            role: [column] if column in getattr(source.roles, role) else [] for role in ("numeric", "case_sensitive")
        }
        return Rows(
            frame,
            Roles(
                numeric=declared["numeric"],
                case_sensitive=declared["case_sensitive"],
                categorical=[column] if self._lists_grades or column in source.roles.categorical else [],
                special_codes={column: codes},
            ),
        )

    def scorer_on(self, samples: Samples, option: str = "the score") -> NumberScorer | GradeScorer:
        """What reads the column, once its values have shown whether it holds numbers or grades.

        `option` is how an error refers to the column.
        """
        alone = self.alone(samples, option)
        (column,) = alone.columns
        kind, codes = alone.kinds[column], alone.special_codes.get(column, ())
        if kind == "numeric":
            higher_is_safer = not self.is_pd and self.higher_is_safer is not False
            if (scaling := self._scaling()) is not None:
                scaling.warn_if_upside_down()
            scorer = NumberScorer(column, ScoreAxis(higher_is_safer, self.is_pd), codes, scaling)
            if scorer.has_pd:
                return scorer
            return replace(scorer, axis=replace(scorer.axis, numbered_grades=_numbered_grades(scorer, samples)))
        if kind != "categorical" or self.is_pd or self.pdo is not None:
            example = alone.frame[column].dropna().head(1).tolist()
            raise ScorecardError(
                f"Column {column!r} holds values such as {listing(example)}, which are not numbers. Name the column of "
                "the score or the PD. For rating grades, give each one's PD in pds=."
            )
        if self.higher_is_safer:
            raise ScorecardError(
                f"Column {column!r} holds grades, of which a 'higher' one may mean the first or the last. Leave out "
                "higher_is_safer=, and list them from safest to riskiest in order= if their names do not show it."
            )
        case_sensitive = column in alone.roles.case_sensitive
        grades = self._listed_grades() or self._grades_in(samples, alone, codes, case_sensitive)
        if len({level_key(grade, case_sensitive) for grade in grades}) < len(grades):
            raise ScorecardError(f"The grades of {column!r} are {listing(grades, 30)}. List each of them once.")
        _check_numbers_tell_grades_apart(alone.frame[column], grades)
        axis = ScoreAxis(higher_is_safer=False, grades=tuple(grades))
        return GradeScorer(column, axis, codes, self._pd_of_grade(), case_sensitive)

    def _special_codes(self, samples: Samples, option: str) -> list[Any]:
        """Those that any sample declares for the column, which every sample must have."""
        codes = []
        for name, sample in samples.items():
            column = match_name(self.name, sample.columns, f"the {name} sample ({option})")
            role = sample.roles.by_column.get(column, "ignored")
            if role != "ignored":
                raise ScorecardError(f"{column!r} is the sample's {role}, so it cannot be the score. Name another.")
            codes += codes_by_column(sample.roles.special_codes, sample.columns, [column]).get(column, [])
        return codes

    def _pd_of_grade(self) -> dict[str, float] | None:
        return None if self.pds is None else {level_text(grade): float(risk) for grade, risk in self.pds.items()}

    def _listed_grades(self) -> list[str]:
        pd_of_grade = self._pd_of_grade()
        grades = [level_text(grade) for grade in as_list(self.order)]
        if pd_of_grade is None:
            return grades
        if grades and set(grades) != set(pd_of_grade):
            odd = min(set(grades) ^ set(pd_of_grade))
            raise ScorecardError(f"Grade {odd!r} of {self.name!r} is in only one of order= and pds=. Put it in both.")
        return grades or in_order_of_pds(self.name, pd_of_grade)

    def _grades_in(
        self, samples: Samples, alone: Rows[RowBatch], codes: Sequence[Code], case_sensitive: bool
    ) -> list[str]:
        """The grades of all the samples, safest first."""
        (column,) = alone.columns
        no_grade = {level_key(level_text(code), case_sensitive) for code in codes}
        spelling_of: dict[str, str] = {}
        for sample in samples.values():
            for text in _spellings(sample, column):
                key = level_key(text, case_sensitive)
                if key not in no_grade and text.lower() not in MISSING_WORDS:
                    spelling_of.setdefault(key, text)
        if not spelling_of:
            raise ScorecardError(f"Column {column!r} has no score in any row. Name the column that holds it.")

        categories = samples.first.ordered_categories(column)
        if not categories:
            return in_usual_order(column, list(spelling_of.values()))
        keys = (level_key(level_text(grade), case_sensitive) for grade in categories)
        return [spelling_of[key] for key in dict.fromkeys(keys) if key in spelling_of]


def _check_numbers_tell_grades_apart(column: pd.Series, grades: Sequence[str]) -> None:
    """Once they are read as numbers, the grades 1.1 and 1.10 are one."""
    if not has_number_type(column):
        return
    numbers = pd.to_numeric(pd.Series(grades, index=list(grades)), errors="coerce").dropna()
    if (alike := numbers[numbers.duplicated(keep=False)]).size:
        raise ScorecardError(
            f"Column {column.name!r} was read as numbers, in which the grades {listing(alike.index[:2])} are one. "
            f"Read it as text, with text=[{column.name!r}]."
        )


def _numbered_grades(scorer: NumberScorer, samples: Samples) -> tuple[float, ...]:
    """The scores of all the samples, if they are a few whole numbers."""

    def first_few(batch: Batch) -> Gathered:
        scores = np.unique(scorer.scores(batch.frame))
        return Gathered([scores[~np.isnan(scores)][: _MOST_NUMBERED_GRADES + 1]])

    scores = np.array([])
    for sample in samples.values():
        scores = np.unique(np.concatenate([scores, *sample.summarise(first_few, scorer.columns).parts]))
        if len(scores) > _MOST_NUMBERED_GRADES or (scores % 1).any():
            return ()
    return tuple(scores.tolist())


def _spellings(sample: Sample, column: str) -> list[str]:
    """Commonest first."""

    def counted(batch: Batch) -> dict[str, int]:
        rows = spelling_counts(batch.column(column))
        if len({text.casefold() for text in rows}) > MAX_GRADES + len(MISSING_WORDS):
            raise ScorecardError(
                f"Column {column!r} holds text with more than {MAX_GRADES} values, such as {listing(rows, 3)}, so it "
                "is neither a score nor rating grades. Name the column that is."
            )
        return rows

    rows = sample.summarise(counted, [column])
    return sorted((text for text in rows if rows[text]), key=lambda text: (-rows[text], text))
