"""monitor: a saved card on new applicants."""

import datetime
import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Unpack

import numpy as np
import pandas as pd
from scipy.stats import binom

from scorecard_kit.checks.evidence import Comparison, Evidence
from scorecard_kit.checks.groups import levels_by_kind
from scorecard_kit.checks.policy import Policy, load_policy
from scorecard_kit.checks.run import run_checks
from scorecard_kit.core.counts import ks
from scorecard_kit.core.errors import ScorecardError
from scorecard_kit.core.long_tails import tail_shares
from scorecard_kit.core.master_scale import MasterScale
from scorecard_kit.core.names import Table
from scorecard_kit.core.scorecard import Scorecard
from scorecard_kit.core.storage import FilePath
from scorecard_kit.core.tables import Figures, rows_of
from scorecard_kit.core.weighting import as_sampled, bad_weight_of
from scorecard_kit.core.wording import say
from scorecard_kit.data.sample import Sample
from scorecard_kit.data.samples import OUT_OF_TIME
from scorecard_kit.validation.baseline import Baseline
from scorecard_kit.validation.final_card import approval_figures
from scorecard_kit.validation.groups import ALL, Group, Grouping, Period, PeriodsTogether, unit_of
from scorecard_kit.validation.measurements import BANDS, Measurer, labelled
from scorecard_kit.validation.migration import Migration
from scorecard_kit.validation.monitored import Monitored
from scorecard_kit.validation.new_rows import are_development_rows, new_levels, spread_by_group
from scorecard_kit.validation.oversampling import is_as_sampled
from scorecard_kit.validation.variables import variable_stability
from scorecard_kit.workflows.monitored_rows import MonitoredRoles, read_new_rows
from scorecard_kit.workflows.monitoring import Monitoring

_LATEST_SHARE = 0.25  # of the periods with outcomes
_MEASURED_ON_ALL_ROWS = ["psi", "psi_p_value", "effective_size", "mean_score", "count", "sample"]
_APPROVAL = ["approval_rate", "approval_change", "approval_p_value"]


@dataclass(frozen=True, eq=False)
class _Measured:
    """All the new rows, or one period of them."""

    figures: Figures
    variables: pd.DataFrame
    ranking: pd.DataFrame | None = None
    grades: pd.DataFrame | None = None


def monitor(
    card: Scorecard,
    new: Table | Sample,
    *,
    period: Period | None = None,
    grades: MasterScale | None = None,
    policy: FilePath | Mapping[str, Any] | None = None,
    **roles: Unpack[MonitoredRoles],
) -> Monitoring:
    """Compare new rows, by period, with the development counts that the card stores.

    Args:
        card: A card that knows its development sample, as every saved card of ours does.
        new: A DataFrame, whose rows all count for stability even without an outcome; or a `Sample`.
        period, grades, policy: As in `validate`. The card's own grades and cut-off are used unasked.
        roles: For a DataFrame: `date`, `date_format`, `target`, `bad`, `good`, `weight`, `id` or `exclude`, as in
            `Sample`. `derive` and `special_codes` tell the rules of `exclude` about columns that the card lacks.
            With `outcome_months` and `observed_on`, immature rows count for stability and not for performance.

    Examples:
        >>> card = sk.develop(sk.simulated_sample(2000), solver="exact").scorecard
        >>> result = sk.monitor(card, sk.simulate_portfolio(2000, seed=1), date="opened", period="year")
        >>> result.periods["period"].tolist()
        ['2023', '2024']
    """
    if not isinstance(card, Scorecard) or not card.development_scores:
        raise ScorecardError(
            "Monitoring needs a Scorecard that knows its development sample. Load one, or use with_development."
        )
    thresholds, checksum = load_policy(policy), card.checksum
    new_rows = read_new_rows(card, new, {role: value for role, value in roles.items() if value is not None})
    all_rows, with_outcomes = new_rows.all_rows, new_rows.with_outcomes
    if card.unseen_policy == "error":
        card = replace(card, unseen_policy="worst")  # to count such values, not to stop at them
    baseline = Baseline.of_card(card)
    measurer, grouping = Measurer.of(baseline, BANDS, grades), Grouping(unit_of(period, all_rows.date_range))

    # An oversampled card's own rows are not the mix that it expects. Their scores are held against development's as
    # sampled, and their outcomes are weighted back.
    is_oversampled = False
    if with_outcomes is not None and (is_oversampled := is_as_sampled(card, with_outcomes)):
        with_outcomes = with_outcomes.with_bads_weighted(bad_weight_of(card))
    elif with_outcomes is None and bad_weight_of(card) != 1:
        is_oversampled = are_development_rows(as_sampled(card), all_rows)
    are_all_its_own = is_oversampled and all_rows.rows == card.development_counts.rows.sum()
    expected = as_sampled(card) if are_all_its_own else card
    of_stability = replace(measurer, baseline=Baseline.of_card(expected))

    measured = {}
    spreads = spread_by_group(card, all_rows, measurer.bands, grouping)
    for group, spread in spreads.items():
        inflation = spread.repeats.inflation
        stability = of_stability.score_stability(spread.by_band, inflation)
        figures = {"rows": spread.rows, **stability, "mean_score": spread.mean_score}
        if card.cutoff is not None:
            rate, size = spread.approved / float(spread.by_band.count.sum()), stability["effective_size"]
            figures |= approval_figures(expected, rate, size, baseline.inflation_beside(inflation))
        variables = variable_stability(expected, spread.by_bin, baseline.inflation_beside(inflation), inflation)
        measured[group] = _Measured(figures, variables)
    grade_table = grade_pairs = known_periods = None
    latest = {}
    if with_outcomes is not None:
        tables = measurer.tables_of(with_outcomes, OUT_OF_TIME, grouping).tables
        (grade_table,), (grade_pairs,) = tables["grades"], tables["grade_pairs"]
        _add_outcomes(measured, tables)
        latest = _latest_periods(measurer, with_outcomes, grouping, measured)
        if period == "year":  # too few to show an unfinished outcome window
            tables = measurer.tables_of(with_outcomes, OUT_OF_TIME, Grouping(unit_of(None, all_rows.date_range))).tables
        known_periods = pd.concat(tables.get("periods", [pd.DataFrame()]))
    migration = Migration.of(card, all_rows, measurer.grades, grouping.period_unit or "M")

    comparisons = list(_comparisons(card, measurer, measured | latest, thresholds))
    by_period = {group.label: each for group, each in measured.items() if group != ALL}
    period_rows = [{"period": label, **each.figures} for label, each in by_period.items()]
    period_stability = [labelled(each.variables, period=label) for label, each in by_period.items()]
    evidence = Evidence(
        thresholds,
        periods=comparisons,
        migration=migration,
        grade_pairs=grade_pairs,
        by_period=known_periods,
        one_outcome=new_rows.one_outcome,
        as_sampled=is_oversampled,
    )
    return Monitoring(
        overall=pd.Series(
            {**measured[ALL].figures, "immature_rows": new_rows.immature, "excluded_rows": new_rows.excluded}
        ),
        periods=pd.DataFrame(period_rows, columns=["period", *measured[ALL].figures]),
        stability=measured[ALL].variables,
        period_stability=pd.concat(period_stability, ignore_index=True) if by_period else pd.DataFrame(),
        new_levels=new_levels(card, all_rows),
        grades=pd.DataFrame() if grade_table is None else grade_table,
        migration=pd.DataFrame() if migration is None else migration.table(measurer.grades),
        findings=run_checks(evidence),
        development=_development_figures(baseline, expected),
        policy=thresholds,
        monitored=Monitored(
            checksum,
            tuple(card.variables),
            dates=tuple(str(day) for day in all_rows.date_range.astype("datetime64[D]")),
            fingerprint=f"{spreads[ALL].digest:016x}",
            run_on=datetime.date.today(),
        ),
    )


def _add_outcomes(measured: dict[Group, _Measured], tables: Mapping[str, Sequence[pd.DataFrame]]) -> None:
    performance = [*tables["performance"], *tables.get("periods", ())]
    grade_tables = [*tables["grades"], *tables.get("period_grades", ())]
    for table, ranking, grades in zip(performance, tables["variable_ranking"], grade_tables, strict=True):
        of_outcomes = table.drop(columns=[*_MEASURED_ON_ALL_ROWS, *_APPROVAL], errors="ignore")
        (figures,) = rows_of(of_outcomes.rename(columns={"rows": "known_rows"}))
        group = Group("period", figures.pop("period")) if "period" in figures else ALL
        before = measured[group]
        measured[group] = _Measured(
            before.figures | figures, before.variables, ranking if len(ranking) else None, grades
        )


def _latest_periods(
    measurer: Measurer, sample: Sample, grouping: Grouping, measured: Mapping[Group, _Measured]
) -> dict[Group, _Measured]:
    """The outcomes of the newest periods together, if those are two or more."""
    dated = [group for group in measured if group != ALL and group.label != "No date"]
    known = [group.label for group in dated if "gini" in measured[group].figures]
    count = math.ceil(len(known) * _LATEST_SHARE)
    if count < 2:
        return {}
    label = say("maturity.span", first=known[-count], last=known[-1])
    together = PeriodsTogether(grouping.period_unit, members=tuple(known[-count:]), label=label)
    tables = measurer.tables_of(sample, OUT_OF_TIME, together).tables
    (figures,), ranking = rows_of(tables["periods"][0]), tables["variable_ranking"][-1]
    return {
        Group("latest", label): _Measured(
            figures, pd.DataFrame(), ranking if len(ranking) else None, tables["period_grades"][0]
        )
    }


def _comparisons(
    card: Scorecard,
    measurer: Measurer,
    measured: Mapping[Group, _Measured],
    policy: Policy,
) -> Iterator[Comparison]:
    """All the rows, and then each period and the latest together, if there are several."""
    groups = list(measured) if len(measured) > 2 else [ALL]
    levels = levels_by_kind(groups, policy)
    before_where = say("findings.in_development")
    if card.gini_out_of_fold is not None:
        before_where = say("findings.out_of_fold_in_development")
    for group in groups:
        where = say("findings.overall") if group == ALL else say("findings.in_period", period=group.label)
        figures, level = measured[group].figures, levels[group.kind]
        yield Comparison(
            sample="new",
            group=group,
            where=where,
            subject=say("findings.business_as_subject", where=where),
            figures=figures,
            before=measurer.baseline.before(),
            before_where=before_where,
            level=level,
            variables=None if group.kind == "latest" else measured[group].variables,
            ranking=measured[group].ranking,
            grades=measured[group].grades,
            unseen_by_chance=_unseen_by_chance(card, figures["effective_size"], level / len(card.variables)),
        )


def _unseen_by_chance(card: Scorecard, effective_rows: float, level: float) -> dict[str, float]:
    """By variable: the share that its rare levels and its thin bins explain, with an exact margin for chance."""
    shares, rows = {}, max(math.floor(effective_rows), 1)
    for name, characteristic in card.characteristics.items():
        counts = characteristic.counts
        tail = tail_shares(characteristic.bins, counts, card.development_inflation or 1.0).sum()
        usual = min(float(tail + counts.share[characteristic.unseen].sum()), 1.0)
        shares[name] = float(binom.isf(level, rows, usual)) / rows if usual else 0.0
    return shares


def _development_figures(baseline: Baseline, card: Scorecard) -> dict[str, float]:
    counts, rate = baseline.counts, card.approval_rate
    return {
        **baseline.discrimination,
        "rows": float(counts.rows.sum()),
        "ks": ks(counts),
        "bad_rate": float(counts.total.bad_rate),
        "mean_score": float(card.development_counts.share @ np.array(card.development_scores)),
        **({} if rate is None or card.cutoff is None else {"cutoff": card.cutoff, "approval_rate": rate}),
    }
