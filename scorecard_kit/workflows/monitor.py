"""The steps of monitoring."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from scorecard_kit.checks.monitoring import drift_findings
from scorecard_kit.checks.policy import load_policy
from scorecard_kit.core.counts import ks
from scorecard_kit.core.display import as_html
from scorecard_kit.core.errors import ScorecardError, check_choice
from scorecard_kit.core.findings import FAIL, PASS, WARN, findings_table
from scorecard_kit.core.long_tails import tail_shares
from scorecard_kit.core.names import as_pandas, column_of
from scorecard_kit.core.numbers import MISSING_WORDS
from scorecard_kit.core.scorecard import Scorecard
from scorecard_kit.core.storage import FilePath
from scorecard_kit.core.values import distinct_texts
from scorecard_kit.data.batch import Batch
from scorecard_kit.data.sample import Sample
from scorecard_kit.io.dates import period_unit
from scorecard_kit.report.contents import About, MonitoringResults
from scorecard_kit.report.template import load_template
from scorecard_kit.validation.scored import ALL
from scorecard_kit.validation.tallies import Tallies
from scorecard_kit.validation.validate import PERIODS, Yardstick, labelled, measure, variable_stability

_NEW_LEVELS = 10
_STAND_IN = "(no outcome)"
_OF_ALL_ROWS = ["psi", "psi_p_value", "mean_score", "count", "sample"]


class Monitoring(MonitoringResults):
    """The results of `monitor`, which can write their workbook."""

    @property
    def failed(self) -> bool:
        return bool((self.findings["status"] == FAIL).any())

    def to_excel(
        self, path: FilePath, *, template: FilePath | None = None, overwrite: bool = False, **about: Any
    ) -> None:
        """`template`, `overwrite` and the analyst's text are as in `Development.to_excel`."""
        from scorecard_kit.report.monitoring import write_monitoring

        write_monitoring(
            self, path, load_template(template), About.from_options(about, list(self.stability["variable"])), overwrite
        )

    def _table(self) -> pd.DataFrame:
        table = pd.concat([self.periods, labelled(self.overall.to_dict(), period="All")]).set_index("period")
        return (
            table.filter(["rows", "mean_score", "psi", "bad_rate", "mean_pd", "gini", "ks"])
            .astype(float)
            .astype({"rows": int})
        )

    def _repr_html_(self) -> str:
        return as_html(self._table(), "Open findings", self.findings[self.findings["status"] != PASS])

    def __repr__(self) -> str:
        still_open = self.findings[self.findings["status"].isin([FAIL, WARN])].itertuples()
        lines = [f"{row.status.title()}: {row.variable}{': ' * bool(row.variable)}{row.message}" for row in still_open]
        return "\n".join([self._table().round(4).to_string(index_names=False), *(lines or ["No drift was found."])])


def monitor(
    card: Scorecard,
    new: pd.DataFrame | Sample,
    *,
    period: str | None = None,
    grades: Any = None,
    policy: FilePath | Mapping[str, Any] | None = None,
    **roles: Any,
) -> Monitoring:
    """Compare new rows, by period, with the development counts that the card stores.

    Args:
        new: A DataFrame, whose rows all count for stability even without an outcome; or a `Sample`.
        roles: For a DataFrame: `date`, `date_format`, `target`, `bad`, `good`, `weight` or `id`, as in `Sample`.
        period, grades: As in `validate`.
    """
    check_choice("period", period or "month", list(PERIODS))
    if not isinstance(card, Scorecard) or not card.development_scores:
        raise ScorecardError(
            "Monitoring needs a Scorecard that knows its development sample. Load one, or use with_development."
        )
    limits, (everyone, known) = load_policy(policy), _samples(card, new, roles)
    card = replace(card, unseen_policy="worst") if card.unseen_policy == "error" else card  # to count them, not to stop
    yardstick, tallies = (
        Yardstick.of(card, 10, grades),
        Tallies(card, PERIODS[period] if period else period_unit(everyone.date_range), None),
    )
    repetition = everyone.rows / everyone.customers

    figures, variables = {}, {}
    for group, (scores, by_bin) in sorted(everyone.summarise(tallies, card.variables)[0].items()):
        figures[group] = {
            "rows": int(scores.counts.rows.sum()),
            **yardstick.score_stability(scores.values, scores.counts, repetition),
        }
        variables[group] = variable_stability(card, by_bin, repetition)
    grade_table = pd.DataFrame()
    for key, table in measure(yardstick, known, "out_of_time", tallies) if known is not None else ():
        if key in ("performance", "periods"):
            found = table.drop(columns=_OF_ALL_ROWS).rename(columns={"rows": "known_rows"}).iloc[0].to_dict()
            figures[("period", found.pop("period")) if key == "periods" else ALL] |= found
        grade_table = table if key == "grades" else grade_table

    counts, by_period = card.development_counts, [group for group in figures if group != ALL]
    development = {
        **yardstick.development,
        "rows": float(counts.rows.sum()),
        "ks": ks(counts),
        "bad_rate": float(counts.total.bad_rate),
        "mean_score": float(counts.share @ card.development_scores),
    }
    where = {ALL: "overall"} | {group: f"in {group[1]}" for group in by_period if len(by_period) > 1}
    findings = drift_findings(
        {words: pd.Series(figures[group]) for group, words in where.items()},
        {words: variables[group] for group, words in where.items()},
        development,
        {name: tail_shares(part.bins, part.counts, repetition).sum() for name, part in card.characteristics.items()},
        repetition,
        limits,
    )
    return Monitoring(
        overall=pd.Series(figures[ALL]),
        periods=pd.DataFrame(
            [{"period": group[1], **figures[group]} for group in by_period], columns=["period", *figures[ALL]]
        ),
        stability=variables[ALL],
        period_stability=pd.concat(
            [labelled(variables[group], period=group[1]) for group in by_period] or [pd.DataFrame()], ignore_index=True
        ),
        new_levels=_new_levels(card, everyone),
        grades=grade_table,
        findings=findings_table(findings),
        development=development,
        policy=limits,
    )


def _samples(card: Scorecard, new: pd.DataFrame | Sample, roles: dict[str, Any]) -> tuple[Sample, Sample | None]:
    """All the rows, and those with an outcome."""
    roles = {role: value for role, value in roles.items() if value is not None}
    if isinstance(new, Sample):
        if roles:
            raise ScorecardError(f"A Sample has its roles already, so {min(roles)}= has no effect. Leave it out.")
        return new, new
    for role in roles.keys() - {"date", "date_format", "target", "bad", "good", "weight", "id"}:
        raise ScorecardError(
            f"monitor has no option {role!r}. It takes date, date_format, target, bad, good, weight and id."
        )
    new = as_pandas(new)
    for name in card.variables:
        column_of(new, name)
    if len(new) < 2:
        raise ScorecardError("Monitoring needs at least two rows. Give the applicants of one or more periods.")
    outcome = {role: roles.pop(role) for role in ("target", "bad", "good") if role in roles}
    roles["ignore"] = list(map(str, new.columns))  # the card knows its variables' types
    # Stability does not use the outcome, so a stand-in lets every row count.
    everyone = Sample(new.assign(**{_STAND_IN: np.arange(len(new)) % 2}), _STAND_IN, **roles)
    labels = distinct_texts(column_of(new, outcome["target"]))[1] if "target" in outcome else []
    return everyone, Sample(new, **outcome, **roles) if len(
        {text for text in labels if text.lower() not in MISSING_WORDS}
    ) > 1 else None


def _new_levels(card: Scorecard, sample: Sample) -> pd.DataFrame:
    parts = {name: part for name, part in card.characteristics.items() if part.bins.kind == "categorical"}

    def summary(batch: Batch) -> dict[str, dict[str, int]]:
        found = {}
        for name, part in parts.items():
            column = column_of(batch.frame, name)
            positions, texts = distinct_texts(column[part.bins.assign(column) == len(part.bins) - 1])
            found[name] = dict(Counter(np.array(texts, dtype=object)[positions]))
        return found

    counted = sample.summarise(summary, list(parts))
    rows = [
        (name, level, count) for name in counted for level, count in Counter(counted[name]).most_common(_NEW_LEVELS)
    ]
    return pd.DataFrame(rows, columns=["variable", "level", "rows"])
