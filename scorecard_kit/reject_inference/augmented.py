"""The sample of known and inferred outcomes, and how to tell them apart again."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from scorecard_kit.core.bins import Bins
from scorecard_kit.core.counts import Counts, ratio
from scorecard_kit.core.errors import ScorecardError, check_number
from scorecard_kit.core.names import as_pandas, column_of
from scorecard_kit.core.scorecard import Scorecard
from scorecard_kit.core.values import distinct_texts
from scorecard_kit.data.row_reader import read_weights
from scorecard_kit.data.sample import Sample, check_sample
from scorecard_kit.io.dates import as_dates

APPLICANT, WEIGHT, KNOWN_WEIGHT = "(applicant)", "(weight)", "(known weight)"


@dataclass(frozen=True, eq=False)
class Applicants:
    """Accepts and rejects, scored by the first card."""

    accepts: Sample
    rejects: pd.DataFrame
    card: Scorecard
    accept_scores: np.ndarray
    accept_weights: np.ndarray
    reject_scores: np.ndarray
    reject_weights: np.ndarray

    @classmethod
    def of(cls, accepts: Sample, rejects: pd.DataFrame, card: Scorecard, reject_weight: float | None) -> "Applicants":
        check_sample(accepts, "accepts")
        rejects = as_pandas(rejects)
        check_number("reject_weight", reject_weight, 0, optional=True, exclusive=True)
        if rejects.empty or accepts.history.inference:
            raise ScorecardError("Give accepts with known outcomes only, and at least one declined applicant.")
        rows = accepts.in_memory()
        weights = np.full(len(rejects), reject_weight or 1.0)
        if accepts.roles.weight and reject_weight is None:
            if accepts.roles.weight not in rejects:
                raise ScorecardError(
                    f"The accepts have weights, and the rejects lack {accepts.roles.weight!r}. Add it, or give "
                    "reject_weight=."
                )
            weights = read_weights(rejects[accepts.roles.weight], np.ones(len(rejects), dtype=bool))
        own = np.ones(accepts.rows) if rows.weight is None else rows.weight
        reject_scores = card.score(card.read_numbers(rejects))["score"].to_numpy()
        return cls(accepts, rejects, card, card.total_points(rows.frame), own, reject_scores, weights)

    def reject_risk(self, odds_factor: float) -> np.ndarray:
        if not self.card.scaling.known:
            raise ScorecardError("This method needs the first card's PDs. Give read_points_table its scaling.")
        return with_odds(self.card.scaling.probability_of_default(self.reject_scores), odds_factor)

    def sample(
        self,
        method: str,
        settings: dict[str, Any],
        which: np.ndarray,
        bad: np.ndarray,
        share: Any = 1.0,
        factor: Any = 1.0,
    ) -> Sample:
        """The accepts with their weights times `factor`, then the rejects at `which` with theirs times `share`."""
        accepts, rows = self.accepts, self.accepts.in_memory()
        optional = [name for name in accepts.roles.by_column if name != accepts.target]
        columns = {name: column_of(self.rejects, name) for name in accepts.variables if len(which)}
        columns |= {name: self.rejects[name] for name in optional if name in self.rejects}
        known, inferred = (
            rows.frame.reset_index(drop=True),
            pd.DataFrame(columns, self.rejects.index).reset_index(drop=True),
        )
        for frame, weights, outcome, side in (
            (known, self.accept_weights, rows.bad, "accept"),
            (inferred, self.reject_weights, False, "reject"),
        ):
            positions, ids = distinct_texts(
                frame[accepts.roles.id] if accepts.roles.id in frame else pd.Series("", frame.index)
            )
            frame[APPLICANT] = [
                f"customer {ids[at]}" if ids[at] else f"{side} {row}" for row, at in enumerate(positions)
            ]
            frame[WEIGHT], frame[KNOWN_WEIGHT], frame[accepts.target] = weights, weights * (side == "accept"), outcome
            if accepts.roles.date in frame:
                frame[accepts.roles.date] = as_dates(frame[accepts.roles.date], accepts.roles.date_format).astype(
                    "datetime64[s]"
                )
        known[WEIGHT] *= factor
        inferred = inferred.iloc[which].assign(**{accepts.target: bad, WEIGHT: self.reject_weights[which] * share})
        frame = pd.concat([known, inferred] if len(which) else [known], ignore_index=True)
        frame[accepts.target] = np.where(
            frame[accepts.target], accepts.outcome.bad_labels[0], accepts.outcome.good_labels[0]
        )

        roles: dict[str, Any] = {
            "bad": accepts.outcome.bad_labels[0],
            "good": accepts.outcome.good_labels[0],
            "weight": WEIGHT,
            "id": APPLICANT,
            "date_format": None,
        }
        roles["ignore"] = [*(name for name in optional if name != accepts.roles.date), KNOWN_WEIGHT]
        roles["categorical"] = [name for name, kind in accepts.kinds.items() if kind == "categorical"]
        sample = Sample(frame, **accepts.declaration | roles)
        inference = {
            "method": method,
            "accepts": accepts.rows,
            "rejects": len(self.rejects),
            "first_card": self.card.variables,
            **settings,
        }
        return sample.with_history(inference=inference)


def with_odds(risk: np.ndarray, factor: float) -> np.ndarray:
    check_number("odds_factor", factor, 0, exclusive=True)
    return risk * factor / (risk * factor + 1 - risk)


def known_outcomes(sample: Sample) -> Sample:
    """The accepted applicants, with the weights that they had before the inference."""
    if not sample.history.inference:
        return sample
    weights = sample.in_memory().frame[KNOWN_WEIGHT].to_numpy(dtype=float)
    return sample.take(weights > 0, weights)


def known_against_inferred(sample: Sample, card: Scorecard, bands: Bins) -> pd.DataFrame:
    """By score band. Under reweighting, the inferred part is the weight that was added."""
    rows = sample.in_memory()
    band, known = bands.assign(pd.Series(card.total_points(rows.frame))), rows.frame[KNOWN_WEIGHT].to_numpy(dtype=float)
    table: dict[str, Any] = {"band": [*bands.labels[: bands.regular], None]}
    for side, weights in (("known", known), ("inferred", rows.frame[WEIGHT].to_numpy(dtype=float) - known)):
        counts = Counts.tally(band, bands.regular, rows.bad, weights)
        count, bads = (np.append(part, part.sum()) for part in (counts.count, counts.bads))
        table |= {f"{side}_count": list(count), f"{side}_bad_rate": list(ratio(bads, count))}
    return pd.DataFrame(table)
