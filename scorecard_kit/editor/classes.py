"""A variable's fine classes and labels as the page may see them: nothing that tells of one customer."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from scorecard_kit.binning.binning import Binning
from scorecard_kit.binning.counting import count_bins
from scorecard_kit.core.bins import LEVELS_IN_A_LABEL, Bins
from scorecard_kit.core.plain_labels import plain_interval, plain_labels
from scorecard_kit.core.tables import Figures, rows_of
from scorecard_kit.core.wording import say
from scorecard_kit.data.sample import Sample
from scorecard_kit.editor.words import word

FEWEST_ROWS = 5  # with fewer, a level is not named, and a class or a period has no bad rate


@dataclass(frozen=True)
class FineClass:
    """An interval from `start`, a level, or all the rare levels of a bin."""

    label: str
    bin: int
    rows: int
    share: float
    bad_rate: float | None
    start: float | None = None
    levels: tuple[str, ...] = ()


def classes_of(binning: Binning, sample: Sample, variable: str) -> list[FineClass]:
    """Those of the regular bins, in the bins' order. Within a bin, levels run from the safest."""
    table = binning.fine_table(sample, variable)
    rows = rows_of(table[table["special"].isna()])

    def pooled(label: str, parts: Sequence[Figures], **more: Any) -> FineClass:
        size, count, bads, share = (sum(part[key] for part in parts) for key in ("rows", "count", "bads", "share"))
        bad_rate = bads / count if size >= FEWEST_ROWS and count else None
        return FineClass(label, int(parts[0]["bin"]), int(size), share, bad_rate, **more)

    if binning[variable].bins.kind == "numeric":
        return [pooled(plain_interval(row["label"]), [row], start=row["low"]) for row in rows]
    classes = []
    for number in range(binning[variable].bins.regular):
        own = [row for row in rows if row["bin"] == number]
        common = sorted((row for row in own if row["rows"] >= FEWEST_ROWS), key=lambda row: row["bad_rate"])
        classes += [pooled(row["level"], [row], levels=(row["level"],)) for row in common]
        if rare := [row for row in own if row["rows"] < FEWEST_ROWS]:
            label = word("rare_levels", count=len(rare))
            classes.append(pooled(label, rare, levels=tuple(row["level"] for row in rare)))
    return classes


def labels_of(bins: Bins, sample: Sample) -> list[str]:
    """The pack's labels, but a group that holds rare levels names only the others, largest first."""
    labels = [str(label) for label in plain_labels(bins)]
    if bins.kind == "numeric":
        return labels
    levels = [level for group in bins.groups for level in group]
    alone = replace(bins, groups=tuple((level,) for level in levels), missing_and_special_bins=())
    rows = dict(zip(levels, count_bins(sample, alone).rows, strict=False))
    for number, (group, parts) in enumerate(zip(bins.groups, bins.contents([], ""), strict=False)):
        common = sorted((level for level in group if rows[level] >= FEWEST_ROWS), key=lambda level: -rows[level])
        if len(common) < len(group):
            named = common[:LEVELS_IN_A_LABEL]
            key = "more_levels" if named else "rare_levels"
            labels[number] = "; ".join([word(key, levels="; ".join(named), count=len(group) - len(named)), *parts[1:]])
    return labels


def without_rare_levels(message: str, bins: Bins, sample: Sample) -> str:
    """A sentence about the variable, with the page's labels for its bins."""
    if bins.kind == "numeric":
        return str(message)
    for full, shown in zip(plain_labels(bins), labels_of(bins, sample), strict=True):
        message = message.replace(say("bins.quoted", label=full), say("bins.quoted", label=shown))
    return message
