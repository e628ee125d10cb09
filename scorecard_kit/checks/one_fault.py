"""From a check's findings on many samples, periods and segments to one finding for each fault."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from scorecard_kit.checks.evidence import Comparison
from scorecard_kit.core.findings import FAIL, INCONCLUSIVE, NOT_TESTED, PASS, WARN, WORST_FIRST, Finding
from scorecard_kit.core.wording import Text, joined, say
from scorecard_kit.validation.groups import ALL

_MOST_NAMED = 6


class Judged(NamedTuple):
    comparison: Comparison
    finding: Finding


def is_fault(finding: Finding) -> bool:
    return finding.status in (FAIL, WARN)


def one_for_each_fault(judged: Sequence[Judged]) -> list[Finding]:
    """A period or segment joins its sample's finding if that is a fault too. The others of one kind share a finding."""
    wholes = [each for each in judged if each.comparison.group == ALL]
    latest = [each for each in judged if each.comparison.is_latest]
    parts = [each for each in judged if each.comparison.group != ALL and not each.comparison.is_latest]
    parts.sort(key=lambda each: _rank(each.finding))
    unexplained = [each for each in parts if is_fault(each.finding)]

    findings = []
    for whole in wholes:
        within = [each for each in unexplained if is_fault(whole.finding) and _same_fault(each, whole)]
        unexplained = [each for each in unexplained if not any(each is other for other in within)]
        findings.append(_with_others(whole.finding, within))

    by_fault: dict[tuple[str, str, str, bool], list[Judged]] = defaultdict(list)
    for each in unexplained:
        by_fault[each.finding.check, each.finding.variable, each.comparison.group.kind, _is_above(each)].append(each)
    findings += [_with_others(worst.finding, others) for worst, *others in by_fault.values()]

    # The newest periods together speak only where neither the whole nor a period shows their fault.
    shown = [each for each in [*wholes, *parts] if is_fault(each.finding)]
    findings += [
        each.finding
        for each in latest
        if is_fault(each.finding) and not any(_same_fault(each, other) for other in shown)
    ]
    return [*findings, *_where_nothing_was_found(parts)]


def _fault(finding: Finding) -> tuple[str, str, str]:
    return finding.check, finding.variable, finding.sample


def _is_above(judged: Judged) -> bool:
    """Which way a check of two sides missed. PDs that are too low and PDs that are too high are two faults."""
    figures = judged.comparison.figures
    if judged.finding.check == "calibration":
        return bool(figures["bad_rate"] > figures["mean_pd"])
    return judged.finding.check == "calibration_slope" and bool(figures["slope"] > 1)


def _same_fault(one: Judged, other: Judged) -> bool:
    return _fault(one.finding) == _fault(other.finding) and _is_above(one) == _is_above(other)


def _rank(finding: Finding) -> tuple[int, float]:
    """Worst first: furthest past its threshold, or of those that pass, nearest to it."""
    distance = abs(finding.value - finding.threshold) if finding.status != NOT_TESTED else 0.0
    return WORST_FIRST.index(finding.status), distance if finding.status == PASS else -distance


def _listed(places: Sequence[str]) -> str:
    named = list(places[:_MOST_NAMED])
    if len(places) > _MOST_NAMED:
        named.append(say("findings.and_more", count=len(places) - _MOST_NAMED))
    return joined(named, "; ")


def _holding(message: str, findings: Iterable[Finding]) -> Text:
    """The same sentence, with the findings that it stands for, so that a sheet can shade each where it stands."""
    text = message if isinstance(message, Text) else joined([message])
    return Text(text, text.key, {**text.values, "gathered": [each._asdict() for each in findings]})


def _with_others(finding: Finding, others: Sequence[Judged]) -> Finding:
    if not others:
        return finding
    places = _listed([each.comparison.where for each in others])
    gathered = [finding, *(each.finding for each in others)]
    message = joined([finding.message, _holding(say("findings.also_shows", places=places), gathered)])
    worst = min([finding, others[0].finding], key=lambda each: WORST_FIRST.index(each.status))
    if worst is not finding:  # the figures must be those that gave the status
        message = joined([message, worst.message])
    return finding._replace(value=worst.value, threshold=worst.threshold, status=worst.status, message=message)


def _where_nothing_was_found(parts: Sequence[Judged]) -> Iterator[Finding]:
    """One row for all the periods, and one for all the segments, of a check that found no fault in them."""
    by_kind: dict[tuple[str, str], list[Judged]] = defaultdict(list)
    for each in parts:
        by_kind[each.finding.check, each.comparison.group.kind].append(each)
    for (_, kind), members in by_kind.items():
        worst_of_group = {each.comparison.where: each.finding for each in reversed(members)}
        findings = sorted(worst_of_group.values(), key=_rank)
        untested = sorted(where for where, finding in worst_of_group.items() if finding.status == NOT_TESTED)
        if not is_fault(findings[0]):
            yield _summary(
                findings, untested, say("findings.periods") if kind == "period" else say("findings.segments")
            )


def _summary(findings: Sequence[Finding], untested: Sequence[str], groups: Text) -> Finding:
    tested = [finding for finding in findings if finding.status != NOT_TESTED]
    if not tested:
        return findings[0]._replace(
            variable="", sample="", group=groups, message=say("findings.none_tested", groups=groups)
        )
    worst, past = tested[0], sum(finding.status == INCONCLUSIVE for finding in tested)
    if past:
        sentences = [say("findings.some_inconclusive", count=past, tested=len(tested), groups=groups), worst.message]
    else:
        sentences = [say("findings.all_within", tested=len(tested), groups=groups), worst.message]
    sentences[0] = _holding(sentences[0], tested[:past])
    if untested:
        sentences.append(say("findings.others_untested", places=_listed(untested)))
    return worst._replace(variable=worst.variable if past else "", sample="", group=groups, message=joined(sentences))


def without_repeats(
    findings: Sequence[Finding], judged: Sequence[Judged], explained_by: Mapping[str, Sequence[str]]
) -> list[Finding]:
    """A fault that another check has found too becomes a sentence of that check's finding."""
    in_one_place = {(_fault(finding), finding.group): finding.message for _, finding in judged}
    kept = list(findings)
    for repeat in filter(is_fault, findings):
        same_faults = [(check, repeat.variable, repeat.sample) for check in explained_by.get(repeat.check, ())]
        # A variable's fault is one wherever it shows. One of the whole score must be on the same rows.
        about_the_same = (finding for finding in kept if repeat.variable or finding.group == repeat.group)
        first = next((each for each in about_the_same if is_fault(each) and _fault(each) in same_faults), None)
        if first is not None:
            message = joined([first.message, _holding(in_one_place[_fault(repeat), repeat.group], [repeat])])
            kept = [each._replace(message=message) if each is first else each for each in kept if each is not repeat]
    return kept
