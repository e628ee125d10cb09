"""The Reproduction sheet."""

import platform
from collections.abc import Iterable, Iterator, Mapping
from importlib import metadata
from typing import Any

import pandas as pd

from scorecard_kit.checks.policy import Policy
from scorecard_kit.core.names import as_list
from scorecard_kit.data.fingerprint import fingerprint
from scorecard_kit.data.samples import Samples
from scorecard_kit.options.labels import automatic_settings
from scorecard_kit.report.document import DocumentKind, Section, Table
from scorecard_kit.report.section import section
from scorecard_kit.report.template import Template
from scorecard_kit.report.thresholds import applied_thresholds
from scorecard_kit.validation.score_column import ScoreColumn

_LIBRARIES = (
    *("scorecard-kit", "numpy", "pandas", "scipy", "statsmodels"),
    *("optbinning", "ortools", "scikit-learn", "openpyxl"),
)
# The formulas of figures that a validation does not have, by its situation.
_UNUSED_FORMULAS = {
    "without_model": ("bss", "wss", "power", "points", "vif"),
    "score_column": ("woe", "iv"),
}


@section("reproduction")
def reproduction(
    template: Template,
    kind: DocumentKind,
    samples: Samples,
    settings: Mapping[str, Any],
    policy: Policy,
    findings: pd.DataFrame,
    score_column: ScoreColumn | None = None,
) -> Section:
    of_the_run = {key: value for key, value in settings.items() if key != "overrides"}
    thresholds = applied_thresholds(policy, findings, of_a_column=score_column is not None)
    if score_column is not None:
        of_the_run = _as_declared(of_the_run, score_column, template)
    unused = {key for situation in template.situations for key in _UNUSED_FORMULAS.get(situation, ())}
    versions = pd.DataFrame(list(library_versions().items()), columns=["item", "fact"])
    blocks = [
        template.facts("fingerprints", {template.name(name): fingerprint(sample) for name, sample in samples.items()}),
        template.table("versions", versions, kinds={"fact": "text"}, header=False),
        settings_table("sample_settings", {**samples.first.declaration, **samples.first.history.reading}, template),
        settings_table("settings", of_the_run, template),
        settings_table("thresholds", thresholds, template),
        formulas_table([key for key in template["formulas"] if key not in unused], template),
    ]
    replay = template.say("replay") if kind == "pack" else ""
    return template.section("reproduction", blocks, {"replay": replay}, portrait=True)


def _as_declared(settings: Mapping[str, Any], column: ScoreColumn, template: Template) -> dict[str, Any]:
    """Without the arguments of `ScoreColumn` that were not given, and with the grades' PDs as percentages."""
    declared = {key: value for key, value in settings.items() if value is not None or not hasattr(column, key)}
    if column.order is not None:
        declared["order"] = as_list(column.order)
    if column.pds is not None:
        declared["pds"] = pairs_in_words({grade: f"{100 * risk:.6g}%" for grade, risk in column.pds.items()}, template)
    return declared


def formulas_table(keys: Iterable[str], template: Template) -> Table:
    formulas = {template.heading(key): template["formulas"][key] for key in keys if key not in template.omitted}
    return template.facts("formulas", formulas)


def settings_table(key: str, settings: Mapping[str, Any], template: Template) -> Table:
    """Each setting in words, beside the name that repeats it."""
    rows, automatic = [], {*automatic_settings(), "period"}
    for name, value in _flattened(settings):
        meaning = template["settings"].get(name) or template.name(name.replace(".", ": "))
        is_automatic = value is None and name in automatic
        rows.append((meaning, name, template.name("automatic") if is_automatic else in_words(value, template)))
    frame = pd.DataFrame(rows, columns=["setting", "setting_name", "value"], dtype=object)
    return template.table(key, frame, kinds={"value": "text"})


def _flattened(settings: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in settings.items():
        if isinstance(value, Mapping) and value:
            yield from _flattened(value, f"{prefix}{key}.")
        else:
            yield f"{prefix}{key}", value


def in_words(value: Any, template: Template) -> Any:
    """A setting as a reader would write it."""
    not_set = template.name("not set")
    if isinstance(value, bool):
        return template.name("yes" if value else "no")
    if isinstance(value, Mapping):
        return f"({pairs_in_words(value, template)})" if value else not_set
    if isinstance(value, list | tuple):
        return "; ".join(str(in_words(item, template)) for item in value) or not_set
    return not_set if value is None else value


def pairs_in_words(settings: Mapping[Any, Any], template: Template) -> str:
    return "; ".join(f"{key}: {in_words(value, template)}" for key, value in settings.items())


def library_versions() -> dict[str, str | None]:
    versions: dict[str, str | None] = {"Python": platform.python_version()}
    return versions | {library: _version(library) for library in _LIBRARIES}


def _version(library: str) -> str | None:
    try:
        return metadata.version(library)
    except metadata.PackageNotFoundError:
        return None
