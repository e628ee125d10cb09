"""From what was done on the page to a `BinEdit`."""

from collections.abc import Mapping, Sequence
from typing import Any, TypeVar

from scorecard_kit.binning import bin_edits
from scorecard_kit.binning.binning import Binning
from scorecard_kit.binning.edit import BinEdit
from scorecard_kit.binning.hand_made import names_of_special
from scorecard_kit.core.errors import ScorecardError
from scorecard_kit.data.sample import Sample
from scorecard_kit.editor.classes import classes_of

Item = TypeVar("Item")
LIMITS = ("max_bins", "min_bin_share", "min_bads", "trend", "keep_order")


class Request:
    """A request's body, whose fields are checked as they are read."""

    def __init__(self, body: object) -> None:
        if not isinstance(body, Mapping):
            raise ScorecardError("The request is not a JSON object.")
        self._body = body

    def get(self, name: str, *kinds: type) -> Any:
        value = self._body.get(name)
        if type(value) not in kinds:
            raise ScorecardError(f"The request needs {name!r}, of type {kinds[0].__name__}.")
        return value


def _item(items: Sequence[Item], place: object, what: str) -> Item:
    if type(place) is not int or not 0 <= place < len(items):
        raise ScorecardError(f"There is no such {what}. Give a number from 0 to {len(items) - 1}.")
    return items[place]


def bin_edit(request: Request, binning: Binning, sample: Sample, variable: str) -> BinEdit:
    """`binning` holds the variable's bins as the page shows them."""
    bins = binning[variable].bins

    def special() -> str:
        return _item(names_of_special(bins), request.get("special", int), "special value")

    def target() -> int | None:
        if (number := request.get("to", int, type(None))) is None:
            return None
        return _item(range(len(bins) - (bins.kind == "categorical")), number, "bin")

    match action := request.get("action", str):
        case "merge":
            first, second = (_item(range(bins.regular), request.get(key, int), "bin") for key in ("first", "second"))
            return bin_edits.merge_bins(binning, variable, first, second)
        case "split" if bins.kind == "numeric":
            return bin_edits.split_bin(binning, variable, request.get("at", float, int), sample=sample)
        case "move_cut":
            old = _item(bins.cuts, request.get("cut", int), "cut")
            return bin_edits.move_cut(binning, variable, old, request.get("to", float, int), sample=sample)
        case "move_levels" if bins.kind == "categorical":
            classes = classes_of(binning, sample, variable)
            chosen = [_item(classes, place, "level") for place in request.get("classes", list)]
            levels = [name for each in chosen for name in each.levels]
            return _safest_first(_levels_moved(binning, sample, variable, levels, target()), binning, sample)
        case "move_special":
            return bin_edits.move_special(binning, variable, special(), target())
        case "set_points":
            return bin_edits.set_points(binning, variable, special(), request.get("points", str))
        case "rebin":
            return bin_edits.rebin(binning, variable, **_limits(request, binning, variable))
    raise ScorecardError(f"{action[:40]!r} is not an edit that {variable!r} can take.")


def _levels_moved(binning: Binning, sample: Sample, variable: str, levels: list[str], to: int | None) -> BinEdit:
    """Several levels move as one: they are set apart, and then merged with the group."""
    groups = binning[variable].bins.groups
    if to is None:
        return bin_edits.split_bin(binning, variable, levels)
    stays = _item(groups, to, "group")
    if not (moving := [level for level in levels if level not in stays]):
        raise ScorecardError(f"Those levels are in bin {to + 1} already.")
    apart = binning.override(sample, **bin_edits.split_bin(binning, variable, moving))
    number_of = {level: number for number, group in enumerate(apart[variable].bins.groups) for level in group}
    return bin_edits.merge_bins(apart, variable, number_of[stays[0]], number_of[moving[0]])


def _safest_first(edit: BinEdit, binning: Binning, sample: Sample) -> BinEdit:
    """A new group takes its place in the order of risk, as automatic groups do."""
    edited = binning.override(sample, **edit)[edit["variable"]]
    bad_rates, groups = edited.counts.bad_rate, edited.bins.groups
    edit["groups"] = [list(groups[number]) for number in bad_rates[: len(groups)].argsort(kind="stable")]
    return edit


def _limits(request: Request, binning: Binning, variable: str) -> dict[str, Any]:
    """Only those that differ from the variable's own, so that the settings file shows what was decided."""
    given, own = request.get("limits", dict), binning[variable].own_constraints
    if not given.keys() <= set(LIMITS):
        raise ScorecardError(f"The page sets only these limits: {', '.join(LIMITS)}.")
    return {name: None if given.get(name) == getattr(own, name) else given.get(name) for name in LIMITS}
