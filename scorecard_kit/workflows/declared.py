"""The columns that the analyst rules out before any work starts."""

from collections.abc import Mapping

from scorecard_kit.core.errors import ScorecardError
from scorecard_kit.core.names import match_name, match_names
from scorecard_kit.core.wording import say
from scorecard_kit.data.sample import Sample
from scorecard_kit.workflows.funnel import DECLARED, Funnel
from scorecard_kit.workflows.settings import Settings


def declared_candidates(sample: Sample, settings: Settings) -> Funnel:
    """The funnel after the columns that the analyst has ruled out."""
    funnel = Funnel(sample, sample.candidates(settings.forced), _why_forced(sample, settings))
    funnel.drop(DECLARED, dropped_variables(sample, settings), even_if_forced=True)
    not_asked_for = set(sample.variables) - set(sample.candidates(settings.options["variables"]))
    funnel.drop(DECLARED, dict.fromkeys(not_asked_for, say("funnel.not_asked_for")))
    funnel.drop(DECLARED, dict.fromkeys(sample.roles.protected, say("funnel.protected")))
    funnel.drop(DECLARED, _made_from_protected(sample))
    existing_score = match_names(settings.options["existing_score"], sample.columns, "the sample (existing_score=)")
    funnel.drop(DECLARED, dict.fromkeys(existing_score, say("funnel.existing_score")))
    return funnel


def _why_forced(sample: Sample, settings: Settings) -> dict[str, str]:
    forced = settings.options["force_in"]
    if not isinstance(forced, Mapping):
        return {}
    return {sample.candidates([name])[0]: why for name, why in forced.items() if why.strip()}


def dropped_variables(sample: Sample, settings: Settings) -> dict[str, str]:
    """Those named in `drop` and those derived from them, each with the funnel's reason."""
    judgements = _judgements(sample, settings.options["drop"])
    reasons: dict[str, str] = {}
    for name in sample.derivations:
        if columns := [column for column in sample.made_from(name) if column in judgements]:
            reasons[name] = say("funnel.made_from_dropped", column=columns[0], why=judgements[columns[0]])
    return reasons | {name: say("funnel.dropped", why=why) for name, why in judgements.items()}


def like_dropped(sample: Sample, finds: list[str], settings: Settings) -> dict[str, str]:
    """The finds that would bring a dropped derived variable back under another name, each with the reason."""
    reasons: dict[str, str] = {}
    for dropped in dropped_variables(sample, settings):
        for name in finds:
            if set(sample.sources_of(name)) == set(sample.sources_of(dropped)):
                reasons[name] = say("funnel.like_dropped", variable=dropped)
    return reasons


def _judgements(sample: Sample, drop: Mapping[str, str]) -> dict[str, str]:
    """By each column's name in the sample. An ignored column may be dropped, for what is derived from it."""
    judgements = {}
    for given, why in drop.items():
        name = match_name(given, sample.columns, "the sample (drop=)")
        role = sample.roles.by_column.get(name, "ignored")
        if role != "ignored":
            raise ScorecardError(f"{name!r} is the sample's {role}, and no candidate. Take it out of drop=.")
        if not why.strip():
            raise ScorecardError(f"drop= gives no reason for {name!r}. Give one, as in {{{name!r}: 'Not verified'}}.")
        judgements[name] = why
    return judgements


def _made_from_protected(sample: Sample) -> dict[str, str]:
    reasons: dict[str, str] = {}
    for name, derivation in sample.derivations.items():
        if columns := [column for column in derivation.made_from if column in sample.roles.protected]:
            reasons[name] = say("findings.made_from_protected", column=columns[0])
    return reasons
