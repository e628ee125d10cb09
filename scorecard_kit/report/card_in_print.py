"""The card as someone would score an applicant with it by hand."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from scorecard_kit.binning.binning import Binning
from scorecard_kit.core.scorecard import Characteristic, Scorecard
from scorecard_kit.core.values import number_text
from scorecard_kit.report.document import Answer, Subheading, Table
from scorecard_kit.report.template import Template

_WIDEST = {"bin": 40, "points": 24}
_KIND_OF_DECIMALS = {1: "one", 2: "two", 3: "three", 4: "four"}


def how_to_use(card: Scorecard, template: Template) -> Answer:
    by_variable = [np.array(each.points)[~_refused(each, card)] for each in card.characteristics.values()]
    ends = [card.base_points + sum(end(points) for points in by_variable) for end in (min, max)]
    lowest, highest = map(number_text, card.scaling.total(np.array(ends)).tolist())
    sentences = [template.say("card_range", lowest=lowest, highest=highest)]
    if card.cutoff is None:
        sentences.append(template.say("card_without_cutoff"))
    else:
        key = "card_approves_from" if card.scaling.higher_is_safer else "card_approves_up_to"
        sentences.append(template.say(key, cutoff=number_text(card.cutoff)))
    if card.master_scale:
        sentences.append(template.say("card_has_grades"))
    return Answer(" ".join(sentences))


def base_points_table(card: Scorecard, template: Template) -> Table | None:
    """Apart from the card's table, whose bars they would dwarf."""
    if not card.base_points:
        return None
    row = {"item": template.heading("base_points"), "points": card.scaling.total(np.array([card.base_points]))}
    frame = pd.DataFrame(row | {"note": template.say("card_base_points")})
    return template.table("card_base_points", frame, kinds=_kinds(card), marked=[0])


def card_table(
    card: Scorecard, descriptions: Mapping[str, str], template: Template, binning: Binning | None = None
) -> Table:
    rows: list[dict[str, Any]] = []
    for name, characteristic in card.characteristics.items():
        heading = f"{name}: {descriptions[name]}" if descriptions.get(name) else name
        rows += [{"bin": Subheading(heading)}, *_rows_of_bins(characteristic, card, template, binning)]
    table = template.table(
        "card_in_print",
        pd.DataFrame(rows, dtype=object),
        kinds=_kinds(card) | {"flag": "text"},
        named=["flag"],
        bars=["points"],
        widest=_WIDEST,
    )
    if binning and any(binning[name].hand_points for name in card.variables):
        return replace(table, note=f"{table.note} {template.say('card_has_set_points')}")
    return table


def policy_flags(characteristic: Characteristic, card: Scorecard, binning: Binning | None) -> Iterator[str | None]:
    """For each bin, why it has no points of its own. Only the model's binning knows which were set by hand."""
    set_points = binning[characteristic.bins.variable].set_points if binning else ("",) * len(characteristic.bins)
    for by_policy, rows, choice in zip(characteristic.by_policy, characteristic.counts.rows, set_points, strict=True):
        if choice:
            yield f"{choice} by hand"
        elif not by_policy:
            yield None
        elif rows:
            yield f"{card.unseen_policy} for few rows"
        else:
            yield f"{card.unseen_policy} by policy"


def _rows_of_bins(
    characteristic: Characteristic, card: Scorecard, template: Template, binning: Binning | None
) -> Iterator[dict[str, Any]]:
    counts, refused = characteristic.counts, _refused(characteristic, card)
    points, flags = (
        card.scaling.total(np.array(characteristic.points)).tolist(),
        list(policy_flags(characteristic, card, binning)),
    )
    for place, label in enumerate(template.bin_labels(characteristic.bins)):
        yield {
            "bin": label,
            "points": template.say("card_refuses") if refused[place] else points[place],
            "share": counts.share[place] if counts.rows[place] else None,
            "bad_rate": counts.bad_rate[place],
            "flag": flags[place],
        }


def _refused(characteristic: Characteristic, card: Scorecard) -> np.ndarray:
    return np.asarray(characteristic.unseen & (card.unseen_policy == "error"))


def _kinds(card: Scorecard) -> dict[str, str]:
    return {"points": _KIND_OF_DECIMALS.get(card.scaling.decimals, "plain")}
