"""Why a stepwise search stopped, and why each variable is in or out."""

from scorecard_kit.core.wording import Text, joined, say
from scorecard_kit.model.significance import Evidence
from scorecard_kit.selection.reasons import FORCED_IN, as_text
from scorecard_kit.selection.stepwise_search import Search


def search_note(search: Search) -> Text:
    if search.firth:
        return joined([_why_stopped(search), say("selection.firth")])
    return _why_stopped(search)


def _why_stopped(search: Search) -> Text:
    rules = search.rules
    if move := search.repeating_move:
        if move.action == "remove":
            return say("selection.removal_would_repeat", variable=move.variable)
        return say("selection.entry_would_repeat", variable=move.variable)
    if not search.pool:
        return say("selection.nothing_to_fit")
    if rules.direction != "backward" and search.full:
        return say("selection.stopped_when_full", limit=rules.max_variables)
    if rules.direction == "forward" and not search.outside:
        return say("selection.all_entered")
    if rules.direction == "backward" and not search.removable:
        return say("selection.all_removed")
    if rules.criterion != "p_value":
        return say("selection.no_step_lowers", criterion=rules.criterion.upper())
    if rules.direction == "backward":
        return say("selection.all_stay", p_stay=rules.p_stay)
    if rules.direction == "bidirectional" and search.removable:
        return say("selection.all_stay_and_no_other_enters", p_stay=rules.p_stay, p_enter=rules.p_enter)
    if search.model.variables:
        return say("selection.no_other_enters", p_enter=rules.p_enter)
    return say("selection.none_enters", p_enter=rules.p_enter)


def variable_reason(search: Search, name: str, test_to_enter: Evidence | None) -> Text:
    """`test_to_enter` is beside the final model, and None for a variable that is in it or collinear with it."""
    steps = [step for step, move in enumerate(search.moves, start=1) if move.variable == name]
    if name in search.forced:
        return FORCED_IN
    if name in search.model.columns:
        return say("selection.entered_at_step", step=steps[-1]) if steps else say("selection.never_removed")
    if name in search.barred:
        return search.barred[name]
    if steps:
        return joined([say("selection.removed_at_step", step=steps[-1]), search.moves[steps[-1] - 1].reason])
    if test_to_enter is None:
        return as_text(search.design.collinear_reason(name, search.model.variables))
    return _why_never_entered(search, name, test_to_enter)


def _why_never_entered(search: Search, name: str, test: Evidence) -> Text:
    rules = search.rules
    if name in search.refused:
        return search.refused[name]
    if search.check_signs and not test.expected_sign:
        return say("selection.adds_nothing")
    if rules.criterion == "p_value" and test.p_value > rules.p_enter:
        return say("selection.adds_too_little", p_value=test.p_value, p_enter=rules.p_enter)
    if search.full:
        return say("selection.already_full", limit=rules.max_variables)
    if rules.criterion == "p_value":
        return say("selection.repeated_before_its_turn")
    return say("selection.would_not_lower", criterion=rules.criterion.upper())
