"""Rebuilding a pack's model from its record, to see whether the figures come out the same."""

from collections.abc import Mapping
from dataclasses import dataclass
from os import PathLike
from typing import Any, TypeAlias

import pandas as pd

from scorecard_kit.binning.binning import Binning
from scorecard_kit.core.display import as_html
from scorecard_kit.core.errors import ScorecardError
from scorecard_kit.core.storage import FilePath
from scorecard_kit.data.fingerprint import fingerprint
from scorecard_kit.data.sample import Sample
from scorecard_kit.io.reading import read_table
from scorecard_kit.options.about import About
from scorecard_kit.report.template import template_with
from scorecard_kit.workflows.card_bins import BINNING_SETTINGS
from scorecard_kit.workflows.develop import develop
from scorecard_kit.workflows.development import Development
from scorecard_kit.workflows.earlier_records import from_version_1
from scorecard_kit.workflows.settings import Settings

Data: TypeAlias = FilePath | pd.DataFrame
_SHOWN = 40


@dataclass(frozen=True, repr=False, eq=False)
class Replay:
    """`differences` has a row for each figure that differs: sheet, table, row, column, in_pack and replayed."""

    differences: pd.DataFrame
    compared: int
    other_data: list[str]  # the samples whose fingerprint differs
    other_versions: list[str]
    result: Development
    earlier_format: bool = False  # its wording and its lists of settings were then not compared

    @property
    def same(self) -> bool:
        return self.differences.empty and not self.other_data

    def report(self, limit: int | None = None) -> str:
        lines = [
            f"The {name.replace('_', '-')} sample is not the pack's: its fingerprint differs."
            for name in self.other_data
        ]
        lines += [f"Made with another version: {text}." for text in self.other_versions]
        if self.earlier_format:
            lines.append(
                "The pack has an earlier format, so its sentences, findings and settings are not compared. The "
                "changelog lists the corrections since, which can move its figures."
            )
        for row in self.differences.iloc[:limit].itertuples():
            place = ", ".join(str(part) for part in (row.sheet, row.table, row.row, row.column) if part)
            before, after = (
                f"{value:.8g}" if isinstance(value, float) else "nothing" if value is None else repr(value)
                for value in (row.in_pack, row.replayed)
            )
            lines.append(f"{place}: {before} in the pack, {after} now")
        count = len(self.differences)
        return "\n".join(
            [*lines, f"{count:,} figures differ." if count else f"None of the {self.compared:,} figures differs."]
        )

    def _repr_html_(self) -> str:
        return as_html(self.report(0), self.differences)

    def __repr__(self) -> str:
        return self.report(_SHOWN)


def replay(
    pack: FilePath, data: Data, *, test: Data | None = None, out_of_time: Data | None = None, **reading: Any
) -> Replay:
    """Develop again with the settings that a pack records, and compare every figure. Nothing in the pack is executed.

    Args:
        data: The loans that the development sample was drawn from, as a file or a DataFrame.
        test, out_of_time: The same for a hold-out that did not come from those loans.
        reading: Options of `read_table`, in place of the recorded ones.
    """
    from scorecard_kit.render.excel.differences import differences
    from scorecard_kit.render.excel.record import read_pack
    from scorecard_kit.report.development import build_sheets
    from scorecard_kit.report.sections.reproduction import library_versions

    stored = read_pack(pack)
    record, given = stored.record, {"development": data, "test": test, "out_of_time": out_of_time}
    try:
        samples = _samples(record["samples"], given, reading)
        other_data = [name for name, sample in samples.items() if fingerprint(sample) != record["fingerprints"][name]]
        if record["version"] == 1:
            record = from_version_1(stored, samples["development"])
            samples = _samples(record["samples"], given, reading)
        binning = record["binning"] and Binning.from_dict(record["binning"]).recount(samples["development"])
        options, policy = Settings.from_options(record["settings"]).changed_options(), dict(record["policy"])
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
    now = library_versions()
    versions = [
        f"{name} {then}, now {now.get(name)}"
        for name, then in stored.tables.get("versions", ())
        if then != now.get(name)
    ]
    return Replay(
        *differences(stored, build_sheets(result, template, about)), other_data, versions, result, stored.is_earlier
    )


def _samples(
    recorded: Mapping[str, Any], given: Mapping[str, Data | None], reading: Mapping[str, Any]
) -> dict[str, Sample]:
    whole: dict[str, Sample] = {}
    samples = {}
    for name, entry in recorded.items():
        source = entry["source"]
        if given[name] is not None and source != name:
            raise ScorecardError(f"The pack's {name} sample was split from the {source} data. Leave out {name}=.")
        if source not in whole:
            if (data := given[source]) is None:
                raise ScorecardError(
                    f"The pack's {name} sample came from other data than development. Give them with {source}=."
                )
            if entry["streamed"] and not isinstance(data, pd.DataFrame):
                stream = Sample.from_parquet if isinstance(data, str | PathLike) else Sample.from_spark
                whole[source] = stream(data, **entry["declaration"])
            else:
                is_file = isinstance(data, str | PathLike)
                frame = read_table(data, **entry["reading"] | dict(reading)) if is_file else data
                whole[source] = Sample(frame, **entry["declaration"])
            whole[source] = whole[source].with_history(reading=entry["reading"], inference=entry["inference"])
        sample = whole[source]
        for split in entry["splits"]:
            sides = (
                sample.split_by_date(split["start"]) if "start" in split else sample.split(split["test"], split["seed"])
            )
            sample = sides[split["held_out"]]
        samples[name] = sample
    return samples
