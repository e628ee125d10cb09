"""What a loan earns or loses: its exposure, margin and loss given default, each a number or a column."""

import math
from dataclasses import dataclass

import numpy as np

from scorecard_kit.core.errors import ScorecardError, check_number
from scorecard_kit.core.names import match_name
from scorecard_kit.core.values import DERIVED_CODES, Code, as_code, as_numbers, first_row, is_number
from scorecard_kit.data.batch import Batch
from scorecard_kit.data.sample import Sample
from scorecard_kit.data.special_codes import codes_by_column


@dataclass(frozen=True)
class Term:
    """One of the three. `given` is a number, or the name of a column."""

    option: str
    given: float | str
    highest: float
    special_codes: tuple[Code, ...] = ()

    @classmethod
    def of(cls, option: str, given: float | str, highest: float, sample: Sample) -> "Term":
        if not isinstance(given, str):
            if not is_number(given):
                raise ScorecardError(
                    f"{option}= is a {type(given).__name__}. Give a number, or the name of a column of the sample."
                )
            if highest == 1:
                check_share(option, given)
            else:
                check_number(option, given, 0, exclusive=True)
            return cls(option, float(given), highest)

        column = match_name(given, sample.columns, f"the sample ({option}=)")
        role = sample.roles.by_column.get(column, "ignored")
        if role != "ignored":
            raise ScorecardError(f"{column!r} is the sample's {role}, so it cannot be {option}=. Name another column.")
        codes = codes_by_column(sample.roles.special_codes, sample.columns, [column]).get(column, [])
        if column in sample.derivations:
            codes = [*codes, *DERIVED_CODES]
        return cls(option, column, highest, tuple(as_code(code, "numeric") for code in codes))

    def values(self, batch: Batch, needed: np.ndarray) -> np.ndarray:
        """Zero in the rows that do not need it, so a good loan may have no loss given default."""
        if not isinstance(self.given, str):
            return np.where(needed, self.given, 0.0)
        column = batch.column(self.given)
        numbers, rows_of_codes = as_numbers(column, self.special_codes)

        def refuse(wrong: np.ndarray, what: str, remedy: str) -> None:
            if wrong.any():
                raise ScorecardError(
                    f"Column {self.given!r} ({self.option}=) has {what} in {first_row(column, wrong)} "
                    f"({wrong.sum():,} such rows). {remedy}"
                )

        fill = "Give those rows a value, as in a column of derive=, or remove them with exclude=."
        for code, rows in zip(self.special_codes, rows_of_codes, strict=True):
            refuse(rows & needed, f"the special code {DERIVED_CODES.get(code, code)!r}", fill)
        values = np.where(needed, numbers.astype(float), 0.0)
        refuse(np.isnan(values), "a blank", fill)
        refuse(np.isinf(values), "an infinite value", fill)
        refuse(values < 0, f"the negative value {values.min():g}", fill)
        refuse(values > self.highest, f"values up to {values.max():g}", "Give shares from 0 to 1: 8% is 0.08.")
        return values


def check_share(option: str, value: float | None) -> None:
    if value is not None and is_number(value) and 1 < value <= 100:
        raise ScorecardError(f"{option}={value:g} is above 1. Give a share: {value:g}% is {value / 100:g}.")
    check_number(option, value, 0, 1, optional=True)


@dataclass(frozen=True)
class LoanTerms:
    """A good loan earns exposure x margin, and a bad one loses exposure x lgd."""

    exposure: Term
    margin: Term
    lgd: Term

    @classmethod
    def of(cls, sample: Sample, exposure: float | str, margin: float | str, lgd: float | str) -> "LoanTerms":
        return cls(
            Term.of("exposure", exposure, math.inf, sample),
            Term.of("margin", margin, 1, sample),
            Term.of("lgd", lgd, 1, sample),
        )

    @property
    def columns(self) -> list[str]:
        return list(dict.fromkeys(term.given for term in vars(self).values() if isinstance(term.given, str)))

    def amounts(self, batch: Batch, used: np.ndarray) -> dict[str, np.ndarray]:
        """What each of the rows `used` adds to the totals, with its weight."""
        weight = np.ones(len(batch)) if batch.weight is None else batch.weight
        good, bad = used & ~batch.bad, used & batch.bad
        exposure = weight * self.exposure.values(batch, used)
        amounts = {
            "goods": weight * good,
            "bads": weight * bad,
            "good_exposure": exposure * good,
            "bad_exposure": exposure * bad,
            "income": exposure * self.margin.values(batch, good),
            "loss": exposure * self.lgd.values(batch, bad),
        }
        return {name: values[used] for name, values in amounts.items()}
