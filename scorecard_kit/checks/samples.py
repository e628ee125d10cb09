"""Are the samples sound?"""

import math
from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd
from scipy.special import ndtr

from scorecard_kit.checks.chance import judged_beyond_chance
from scorecard_kit.checks.check import check, sample_name
from scorecard_kit.checks.evidence import ShortlistFigures
from scorecard_kit.checks.overlap import (
    count_distinct,
    row_hashes,
    share_identical_by_chance,
    share_of_repeats_by_chance,
)
from scorecard_kit.checks.policy import Policy
from scorecard_kit.core.expressions.derivation import Derivation
from scorecard_kit.core.findings import FAIL, INCONCLUSIVE, PASS, WARN, Finding, Status, not_tested
from scorecard_kit.core.tables import rows_by_name
from scorecard_kit.core.wording import Text, joined, say
from scorecard_kit.data.sample import Sample
from scorecard_kit.data.samples import DEVELOPMENT, TEST, Samples

MOST_ROWS_PER_CUSTOMER = 1.05  # up to here, customers are not taken to repeat
_HALF = 0.5 - 1e-12  # a hold-out fails if half or more of it is copied
_MOST_BY_CHANCE = 0.1  # where more rows than this match anyway, copies could hide among them


def _rarer_outcome(sample: Sample) -> tuple[int, Text]:
    goods = sample.rows - sample.bads
    return (sample.bads, say("findings.bads")) if sample.bads <= goods else (goods, say("findings.goods"))


@check()
def sample_size(known: Samples, policy: Policy) -> Iterator[Finding]:
    name, sample = next(iter(known.items()))
    subject = say("findings.development_as_subject")
    if name != DEVELOPMENT:
        subject = say("findings.sample_as_subject", sample=sample_name(name))
    rows, outcome = _rarer_outcome(sample)
    independent, least = rows * sample.customers / sample.rows, policy["sample"]["min_bads"]
    message = say("findings.sample_size", sample=subject, rows=rows, outcome=outcome)
    if independent != rows:
        message = say("findings.sample_size_repeated", sample=subject, rows=rows, outcome=outcome, worth=independent)
    yield Finding("sample_size", "", independent, least, PASS if independent >= least else WARN, message, name)


@check()
def bads_per_variable(
    development: Sample, variables: Sequence[str], policy: Policy, review: ShortlistFigures | None = None
) -> Iterator[Finding]:
    count = len(review.listed if review else variables)
    rows, outcome = _rarer_outcome(development)
    for_each = rows * development.customers / development.rows / max(count, 1)
    least = policy["sample"]["min_bads_per_variable"]
    message = say("findings.bads_per_variable", for_each=for_each, outcome=outcome, variables=count)
    yield Finding("bads_per_variable", "", for_each, least, PASS if for_each >= least else WARN, message, DEVELOPMENT)


@check()
def excluded_rows(known: Samples, policy: Policy) -> Iterator[Finding]:
    """A split keeps the count of the rows that it came from, so the same count is judged once."""
    most, judged = policy["sample"]["max_excluded_share"], set()
    for name, sample in known.items():
        on_purpose = sum(sample.exclusions.get(reason, 0) for reason in (*sample.rules, "immature"))
        excluded, supplied = sum(sample.exclusions.values()) - on_purpose, sample.rows_supplied - on_purpose
        if (excluded, supplied) not in judged:
            judged.add((excluded, supplied))
            message = say("findings.excluded_rows", excluded=excluded, supplied=supplied, sample=sample_name(name))
            share = excluded / supplied
            yield Finding("excluded_rows", "", share, most, PASS if share <= most else WARN, message, name)


@check()
def exclusion_rules(samples: Samples) -> Iterator[Finding]:
    """A rule that removes nothing may have a misspelt level. A hold-out without it is another population."""
    for name, rule in samples.first.rules.items():
        rows = sum(sample.exclusions.get(name, 0) for sample in samples.values())
        if not rows:
            yield Finding("exclusion_rule", "", 0, 1, WARN, say("findings.rule_removes_nothing", rule=name), group=name)
        if unlike := [label for label, sample in samples.items() if not _has_rule(sample, rule)]:
            message = say("findings.rule_not_everywhere", rule=name, sample=sample_name(unlike[0]))
            yield Finding("exclusion_rule", "", math.nan, math.nan, WARN, message, unlike[0], name)


def _has_rule(sample: Sample, rule: Derivation) -> bool:
    return any(each.expression == rule.expression for each in sample.rules.values())


@check()
def sample_overlap(
    overlap: pd.DataFrame, known: Samples, candidates: Sequence[str], policy: Policy
) -> Iterator[Finding]:
    if overlap.empty:
        yield not_tested("sample_overlap", say("findings.no_hold_out"))
    for name, shared in rows_by_name(overlap).items():
        yield _shared_customers(name, shared["shared_customers"])
        copies = shared["copied_rows"]
        by_chance = share_identical_by_chance(known, known[name], candidates) if copies > 0 else 0.0
        yield _copied_rows(name, copies, shared["rows"], by_chance, policy["significance"] / len(overlap), policy)


def _shared_customers(hold_out: str, customers: float) -> Finding:
    sample = sample_name(hold_out)
    if math.isnan(customers):
        return not_tested("shared_customers", say("findings.no_id_in_both", sample=sample), sample=hold_out)
    status: Status = PASS
    if customers:
        # A customer may well apply again later, but a random test sample should hold other people.
        status = FAIL if hold_out == TEST else WARN
    message = say("findings.shared_customers", customers=customers, sample=sample)
    return Finding("shared_customers", "", customers, 0, status, message, hold_out)


def _copied_rows(hold_out: str, copies: float, rows: float, by_chance: float, level: float, policy: Policy) -> Finding:
    """The value is the share of copies beyond `by_chance`."""
    sample, most = sample_name(hold_out), policy["sample"]["max_copied_share"]
    too_coarse = not_tested("copied_rows", say("findings.too_coarse_for_copies", sample=sample), sample=hold_out)
    if math.isnan(copies):
        return too_coarse
    excess = max(copies / rows - by_chance, 0.0)
    # Development's rate is an estimate too, and its matches come in pairs.
    error = math.sqrt(2 * by_chance * (1 - by_chance) / rows)
    p_value = float(ndtr(-excess / error)) if error else 0.0
    _, status = judged_beyond_chance(excess, most, max(most, _HALF), p_value, level)
    if status in (PASS, INCONCLUSIVE) and by_chance > _MOST_BY_CHANCE:
        return too_coarse
    sentences = [say("findings.copied_rows", copies=copies, rows=rows, sample=sample)]
    if by_chance:
        sentences.append(say("variables.copies_by_chance", share=by_chance))
    return Finding("copied_rows", "", excess, most, status, joined(sentences), hold_out)


@check()
def repeated_customers(development: Sample, candidates: Sequence[str], policy: Policy) -> Iterator[Finding]:
    """Customers, or whole rows, that occur more than once in development."""
    if not development.roles.id:
        yield _repeated_rows(development.drawn() if development.streamed_from else development, candidates, policy)
        return
    if development.history.inference and development.customers == development.rows:
        yield not_tested("repeated_customers", say("findings.ids_after_inference"), sample=DEVELOPMENT)
        return
    rows_per_customer = development.rows / development.customers
    message = say("findings.rows_of_customers", rows=development.rows, customers=development.customers)
    status: Status = PASS
    if rows_per_customer > MOST_ROWS_PER_CUSTOMER:
        status, message = WARN, joined([message, say("findings.customers_counted_once")])
    yield Finding("repeated_customers", "", rows_per_customer, MOST_ROWS_PER_CUSTOMER, status, message, DEVELOPMENT)


def _repeated_rows(sample: Sample, candidates: Sequence[str], policy: Policy) -> Finding:
    hashes = row_hashes(sample, candidates)
    share, most = 1 - count_distinct(hashes) / len(hashes), 5 * policy["sample"]["max_copied_share"]
    if share > most and _are_beyond_chance(sample, candidates, hashes):
        message = joined([say("findings.repeated_rows", share=share), say("findings.declare_the_id")])
        return Finding("repeated_customers", "", share, most, WARN, message, DEVELOPMENT, unit="share")
    return not_tested("repeated_customers", say("findings.no_id"), sample=DEVELOPMENT)


def _are_beyond_chance(sample: Sample, candidates: Sequence[str], hashes: np.ndarray) -> bool:
    """Different customers seldom agree in three amounts, unless those are the zeros of dormant accounts."""
    repeats = sample.in_memory().take(np.flatnonzero(pd.Series(hashes).duplicated())[:10_000])
    amounts = [name for name in candidates if sample.kinds[name] == "numeric"]
    varied = sum(repeats.column(name).nunique() > 100 for name in amounts)
    return varied >= 3 or share_of_repeats_by_chance(sample, candidates) < 0.5


@check()
def hold_out_seen(samples: Samples, hold_outs_seen: Sequence[str]) -> Iterator[Finding]:
    """There is no pass, since nothing can show that a hold-out was never looked at."""
    for name in samples:
        if name in hold_outs_seen:
            message = say("findings.hold_out_seen", sample=sample_name(name))
            yield Finding("hold_out_seen", "", math.nan, math.nan, WARN, message, name)
