"""Rebuilding a pack's model from its record, to see whether the figures come out the same."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import reduce
from os import PathLike
from typing import Any, TypeAlias

import pandas as pd

from scorecard_kit.binning.binning import Binning
from scorecard_kit.core.display import as_html
from scorecard_kit.core.errors import ScorecardError
from scorecard_kit.core.storage import FilePath
from scorecard_kit.core.tables import rows_of
from scorecard_kit.data.fingerprint import fingerprint
from scorecard_kit.data.sample import Sample
from scorecard_kit.io.reading import read_table
from scorecard_kit.options.about import About
from scorecard_kit.render.excel.differences import differences
from scorecard_kit.render.excel.record import read_pack
from scorecard_kit.report.build import build_document
from scorecard_kit.report.inputs import Inputs
from scorecard_kit.report.sections.outcome import TABLE_PREFIX
from scorecard_kit.report.sections.reproduction import library_versions
from scorecard_kit.report.template import template_with
from scorecard_kit.workflows.card_bins import BINNING_SETTINGS
from scorecard_kit.workflows.develop import develop
from scorecard_kit.workflows.development import Development
from scorecard_kit.workflows.earlier_records import from_version_1
from scorecard_kit.workflows.settings import Settings

Data: TypeAlias = FilePath | pd.DataFrame
_SHOWN = 40
_OURS = "scorecard-kit"


@dataclass(frozen=True, repr=False, eq=False)
class Replay:
    """A pack against the same development run again.

    Attributes:
        differences: A row for each figure or formula that differs: sheet, table, row, column, in_pack and replayed.
        compared: How many figures were compared.
        other_data: The samples whose fingerprint differs.
        other_versions: The libraries whose version differs.
        result: The development as it is now.
        earlier_format: The pack is of an earlier format, so only its figures were compared, and not its tests.
        outcome_unchecked: The pack has an Outcome sheet, which was not compared, since the arrears are not replayed.
        written_by: The version of scorecard_kit that wrote the pack. Blank if the pack does not say.
    """

    differences: pd.DataFrame
    compared: int
    other_data: list[str]
    other_versions: list[str]
    result: Development
    earlier_format: bool = False
    outcome_unchecked: bool = False
    written_by: str = ""

    @property
    def same(self) -> bool:
        """Whether the data and every figure compared are the pack's."""
        return self.differences.empty and not self.other_data

    def report(self, limit: int | None = None) -> str:
        """What differs, in words, with the first `limit` of the figures."""
        lines = self._of_another_version()
        lines += [
            f"The {name.replace('_', '-')} sample is not the pack's: its fingerprint differs."
            for name in self.other_data
        ]
        lines += [f"Made with another version: {text}." for text in self.other_versions if not text.startswith(_OURS)]
        if self.outcome_unchecked:
            lines.append("The Outcome sheet and the making of the bad flag were not checked: they need the arrears.")
        for row in rows_of(self.differences.iloc[:limit]):
            place = ", ".join(str(row[key]) for key in ("sheet", "table", "row", "column") if row[key])
            lines.append(f"{place}: {_in_words(row['in_pack'])} in the pack, {_in_words(row['replayed'])} now")
        count = len(self.differences)
        if count:
            lines.append("1 figure differs." if count == 1 else f"{count:,} figures differ.")
        else:
            lines.append(f"None of the {self.compared:,} figures differs.")
        return "\n".join(lines)

    def _of_another_version(self) -> list[str]:
        now, lines = library_versions()[_OURS], []
        if self.written_by not in ("", now):
            lines.append(f"Another version of scorecard_kit wrote this pack: {self.written_by}. This is {now}.")
        elif self.earlier_format:
            lines.append("Another version of scorecard_kit wrote this pack.")
        if self.earlier_format:
            lines.append(
                "The pack has an earlier format, so its sentences, findings, p-values, formulas and settings are not "
                "compared. The changelog lists the corrections since, which can move its figures."
            )
        return lines

    def _repr_html_(self) -> str:
        return as_html(self.report(0), self.differences)

    def __repr__(self) -> str:
        return self.report(_SHOWN)


def _in_words(value: object) -> str:
    if value is None:
        return "nothing"
    return f"{value:.8g}" if isinstance(value, float) else repr(value)


def replay(
    pack: FilePath, data: Data, *, test: Data | None = None, out_of_time: Data | None = None, **reading: Any
) -> Replay:
    """Develop again with the settings that a pack records, and compare every figure and formula.

    Nothing in the pack is executed.

    Args:
        pack: A workbook that `Development.to_excel` wrote.
        data: The loans that the development sample was drawn from, as a file or a DataFrame.
        test, out_of_time: The same for a hold-out that did not come from those loans.
        reading: Options of `read_table`, in place of the recorded ones.

    Returns:
        The figures that differ, and the development as it is now.

    Examples:
        >>> frame = sk.simulate_portfolio(1000)[["status", "utilisation"]]
        >>> sk.develop(sk.Sample(frame, "status", bad="Bad", good="Good"), solver="exact").to_excel("replayed.xlsx")
        >>> sk.replay("replayed.xlsx", frame).same
        True
    """
    stored = read_pack(pack)
    record = stored.record
    given = {"development": data, "test": test, "out_of_time": out_of_time}
    try:
        samples = _samples(record["samples"], given, reading)
        other_data = [name for name, sample in samples.items() if fingerprint(sample) != record["fingerprints"][name]]
        if record["version"] == 1:
            record = from_version_1(stored, samples["development"])
            samples = _samples(record["samples"], given, reading)
        binning = record["binning"] and Binning.from_dict(record["binning"]).recount(samples["development"])
        options = Settings.from_options(record["settings"]).changed_options()
        policy = dict(record["policy"])
        if binning:  # it has its limits and its overrides already
            options = {name: value for name, value in options.items() if name not in (*BINNING_SETTINGS, "overrides")}
        template = template_with(record["template"], "The pack's template")
        about = About.from_options(record["about"], samples["development"].columns)
    except (KeyError, TypeError, AttributeError) as error:
        raise ScorecardError(
            f"The replay record of {str(pack)!r} is damaged ({error!r}). Use the pack as it was written."
        ) from error
    result = develop(
        samples["development"],
        samples.get("test"),
        samples.get("out_of_time"),
        binning=binning,
        policy=policy,
        **options,
    )
    tables = {name: cells for name, cells in stored.tables.items() if not name.startswith(TABLE_PREFIX)}
    has_outcome = any(name.startswith(TABLE_PREFIX) for name in record["columns"])
    stored = replace(stored, tables=tables)
    different, compared = differences(stored, build_document(Inputs.of("pack", result, template, about)))
    versions = {str(row[0]): row[-1] for row in stored.tables.get("versions", ())}
    other_versions, written_by = _other_versions(versions), str(versions.get(_OURS) or "")
    return Replay(different, compared, other_data, other_versions, result, stored.is_earlier, has_outcome, written_by)


def _other_versions(versions: Mapping[str, Any]) -> list[str]:
    now = library_versions()
    return [
        f"{library} {then}, now {now.get(library)}" for library, then in versions.items() if then != now.get(library)
    ]


def _samples(
    recorded: Mapping[str, Any], given: Mapping[str, Data | None], reading: Mapping[str, Any]
) -> dict[str, Sample]:
    before_splits: dict[str, Sample] = {}
    samples: dict[str, Sample] = {}
    for name, entry in recorded.items():
        source = entry["source"]
        if given[name] is not None and source != name:
            raise ScorecardError(f"The pack's {name} sample was split from the {source} data. Leave out {name}=.")
        if source not in before_splits:
            if (data := given[source]) is None:
                raise ScorecardError(
                    f"The pack's {name} sample came from other data than development. Give them with {source}=."
                )
            sample = _declared(data, entry, reading)
            before_splits[source] = sample.with_history(reading=entry["reading"])
        # The inference is recorded last, since earlier releases allowed a split after it.
        side = reduce(_side_of_split, entry["splits"], before_splits[source])
        table = samples.get(entry.get("table", source), side).history.table
        samples[name] = side.with_history(inference=entry["inference"], table=table)
    return samples


def _declared(data: Data, entry: Mapping[str, Any], reading: Mapping[str, Any]) -> Sample:
    if isinstance(data, str | PathLike):
        if entry["streamed"]:
            return Sample.from_parquet(data, **entry["declaration"])
        return Sample(read_table(data, **{**entry["reading"], **reading}), **entry["declaration"])
    if entry["streamed"] and not isinstance(data, pd.DataFrame):
        return Sample.from_spark(data, **entry["declaration"])
    return Sample(data, **entry["declaration"])


def _side_of_split(sample: Sample, split: Mapping[str, Any]) -> Sample:
    if "start" in split:
        kept, held_out = sample.split_by_date(split["start"])
    else:
        kept, held_out = sample.split(split["test"], split["seed"])
    return held_out if split["held_out"] else kept
