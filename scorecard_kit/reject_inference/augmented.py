"""The sample of known and inferred outcomes, and how to tell them apart again."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
import pandas as pd

from scorecard_kit.core.bins import Bins
from scorecard_kit.core.counts import Counts, ratio
from scorecard_kit.core.dates import as_dates
from scorecard_kit.core.errors import ScorecardError, check_number
from scorecard_kit.core.expressions.derivation import Derivation
from scorecard_kit.core.names import as_pandas, column_of
from scorecard_kit.core.scorecard import Scorecard
from scorecard_kit.core.values import distinct_texts, level_text
from scorecard_kit.data.exclusions import not_excluded
from scorecard_kit.data.known_outcomes import APPLICANT, KNOWN_WEIGHT, WEIGHT
from scorecard_kit.data.row_reader import read_weights
from scorecard_kit.data.sample import Sample, check_sample


@dataclass(frozen=True, eq=False)
class InferredRows:
    """The rows that stand for the rejects. One reject may have several."""

    reject: np.ndarray  # each row's position among the rejects
    bad: np.ndarray
    share: np.ndarray | float = 1.0  # of that reject's weight


@dataclass(frozen=True, eq=False)
class Applicants:
    """Accepts and rejects, scored by the first card."""

    accepts: Sample
    rejects: pd.DataFrame
    card: Scorecard
    accept_scores: np.ndarray  # these and the rejects' are negated where a higher score is riskier
    accept_weights: np.ndarray
    reject_scores: np.ndarray
    reject_weights: np.ndarray
    rejects_excluded: int

    @classmethod
    def of(cls, accepts: Sample, rejects: pd.DataFrame, card: Scorecard, reject_weight: float | None) -> "Applicants":
        check_sample(accepts, "accepts")
        rejects = as_pandas(rejects)
        check_number("reject_weight", reject_weight, 0, optional=True, exclusive=True)
        if rejects.empty or accepts.history.inference:
            raise ScorecardError("Give accepts with known outcomes only, and at least one declined applicant.")
        accepted = accepts.in_memory()
        is_left = not_excluded(rejects, _rules_for_rejects(accepts, rejects))
        if not is_left.any():
            raise ScorecardError(
                "The accepts' exclude= removes every declined applicant. Give rejects that are in scope."
            )
        rejects = rejects[is_left]
        reject_weights = _reject_weights(rejects, accepts.roles.weight, reject_weight)
        reject_scores = card.score(card.read_numbers(rejects))["score"].to_numpy()
        return cls(
            accepts=accepts,
            rejects=rejects,
            card=card,
            accept_scores=card.scaling.sign * card.total_points(accepted.frame),
            accept_weights=np.ones(accepts.rows) if accepted.weight is None else accepted.weight,
            reject_scores=card.scaling.sign * reject_scores,
            reject_weights=reject_weights,
            rejects_excluded=int((~is_left).sum()),
        )

    def reject_risk(self, odds_factor: float) -> np.ndarray:
        """Each reject's PD, at the card's odds of bad times `odds_factor`."""
        if not self.card.scaling.known:
            raise ScorecardError("This method needs the first card's PDs. Give read_points_table its scaling.")
        scaling = self.card.scaling
        return with_odds(scaling.probability_of_default(scaling.sign * self.reject_scores), odds_factor)

    def sample(
        self,
        method: str,
        settings: Mapping[str, float],
        inferred: InferredRows | None,
        accept_factors: np.ndarray | float = 1.0,
    ) -> Sample:
        """The accepts, with their weights times `accept_factors`, and then any inferred rows."""
        target = self.accepts.target
        frame = self._accept_rows(accept_factors)
        if inferred is not None:
            frame = pd.concat([frame, self._reject_rows(inferred)], ignore_index=True)
        outcome = self.accepts.outcome
        frame[target] = np.where(frame[target], outcome.bad_labels[0], outcome.good_labels[0])
        inference = {
            "method": method,
            "accepts": self.accepts.rows,
            "rejects": len(self.rejects),
            **({"rejects_excluded": self.rejects_excluded} if self.rejects_excluded else {}),
            "first_card": self.card.variables,
            **settings,
        }
        sample = Sample(frame, **self._declaration()).with_derived(self.accepts.derivations)
        return sample.with_history(inference=inference, table=self.accepts.history.table)

    @property
    def _role_columns(self) -> list[str]:
        """The accepts' weight, id, date and ignored columns, which the rejects need not have."""
        return [name for name in self.accepts.roles.by_column if name != self.accepts.target]

    def _accept_rows(self, factors: np.ndarray | float) -> pd.DataFrame:
        accepted = self.accepts.in_memory()
        frame = self._with_ids_and_dates(self.accepts.frame, "accept")
        frame[WEIGHT] = self.accept_weights * factors
        frame[KNOWN_WEIGHT] = self.accept_weights
        frame[self.accepts.target] = accepted.bad
        return frame

    def _reject_rows(self, inferred: InferredRows) -> pd.DataFrame:
        needed = [column for name in self.accepts.variables for column in self.accepts.sources_of(name)]
        columns = {name: column_of(self.rejects, name) for name in needed}
        columns |= {name: self.rejects[name] for name in self._role_columns if name in self.rejects}
        frame = self._with_ids_and_dates(pd.DataFrame(columns, self.rejects.index), "reject")
        added = {
            WEIGHT: self.reject_weights[inferred.reject] * inferred.share,
            KNOWN_WEIGHT: np.zeros(len(inferred.reject)),
            self.accepts.target: inferred.bad,
        }
        return frame.iloc[inferred.reject].assign(**added)

    def _with_ids_and_dates(self, frame: pd.DataFrame, side: Literal["accept", "reject"]) -> pd.DataFrame:
        """A copy in which every row names its applicant, and dates have one type on both sides."""
        roles = self.accepts.roles
        frame = frame.reset_index(drop=True)
        has_ids = roles.id is not None and roles.id in frame
        positions, ids = distinct_texts(frame[roles.id] if has_ids else pd.Series("", frame.index))
        # An id stays as it is, so that a customer who is also in a hold-out is still seen to be.
        frame[APPLICANT] = [ids[position] or f"({side} {row})" for row, position in enumerate(positions)]
        if roles.date is not None and roles.date in frame:
            frame[roles.date] = as_dates(frame[roles.date], roles.date_format).astype("datetime64[s]")
        return frame

    def _declaration(self) -> dict[str, Any]:
        """The accepts' roles, with the new weight and id. The earlier ones stay as ignored columns."""
        accepts = self.accepts
        return accepts.declaration | {
            "bad": accepts.outcome.bad_labels[0],
            "good": accepts.outcome.good_labels[0],
            "weight": WEIGHT,
            "id": APPLICANT,
            "date_format": None,
            "outcome_months": None,  # the accepts are mature already, and an inferred outcome has no window
            "observed_on": None,
            "ignore": [*(name for name in self._role_columns if name != accepts.roles.date), KNOWN_WEIGHT],
            "categorical": [name for name in accepts.frame.columns if accepts.kinds.get(name) == "categorical"],
            "exclude": None,  # both sides have met the rules already
        }


def _rules_for_rejects(accepts: Sample, rejects: pd.DataFrame) -> dict[str, Derivation]:
    """Those that can be put to a declined applicant. One that every reject meets only picked out the accepts."""
    known = {level_text(name).casefold() for name in rejects.columns} - {accepts.target.casefold()}
    return {
        name: rule
        for name, rule in accepts.rules.items()
        if all(level_text(column).casefold() in known for column in rule.columns) and not rule.is_true(rejects).all()
    }


def _reject_weights(rejects: pd.DataFrame, weight_column: str | None, reject_weight: float | None) -> np.ndarray:
    if reject_weight is not None or not weight_column:
        return np.full(len(rejects), reject_weight or 1.0)
    if weight_column not in rejects:
        raise ScorecardError(
            f"The accepts have weights, and the rejects lack {weight_column!r}. Add it, or give reject_weight=."
        )
    return read_weights(rejects[weight_column], np.ones(len(rejects), dtype=bool))


def with_odds(risk: np.ndarray, factor: float) -> np.ndarray:
    """The PDs whose odds are `factor` times those of `risk`."""
    check_number("odds_factor", factor, 0, exclusive=True)
    adjusted: np.ndarray = risk * factor / (risk * factor + 1 - risk)
    return adjusted


def known_against_inferred(sample: Sample, card: Scorecard, bands: Bins, labels: list[str]) -> pd.DataFrame:
    """Counts and bad rates by score band, and in total. Under reweighting, the weight that was added is inferred."""
    batch = sample.in_memory()
    band = bands.assign(pd.Series(card.scaling.sign * card.total_points(batch.frame)))
    known_weights = batch.frame[KNOWN_WEIGHT].to_numpy(dtype=float)
    inferred_weights = batch.frame[WEIGHT].to_numpy(dtype=float) - known_weights
    table = pd.DataFrame({"band": [*labels, None]})
    for side, weights in (("known", known_weights), ("inferred", inferred_weights)):
        counts = Counts.tally(band, bands.regular, batch.bad, weights)
        count = np.append(counts.count, counts.count.sum())
        bads = np.append(counts.bads, counts.bads.sum())
        table[f"{side}_count"] = count
        table[f"{side}_bad_rate"] = ratio(bads, count)
    return table
