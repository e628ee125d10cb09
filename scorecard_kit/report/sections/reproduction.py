"""The Reproduction sheet."""

import platform
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from importlib import metadata
from itertools import zip_longest
from typing import Any, NamedTuple

import pandas as pd

from scorecard_kit.binning.joining import MIN_LOG_ODDS_GAP
from scorecard_kit.checks.policy import Policy, threshold_fields
from scorecard_kit.core.names import as_list
from scorecard_kit.core.option import Field, fields_of
from scorecard_kit.data.fingerprint import fingerprint
from scorecard_kit.data.roles import Roles
from scorecard_kit.data.samples import Samples
from scorecard_kit.options.develop import DevelopOptions
from scorecard_kit.options.labels import automatic_settings
from scorecard_kit.options.validation import MeasuringOptions, ReviewOptions, ScoreOptions
from scorecard_kit.report.document import Answer, Block, DocumentKind, Section, Table
from scorecard_kit.report.inferred import column_in_words
from scorecard_kit.report.section import section
from scorecard_kit.report.template import Template
from scorecard_kit.report.thresholds import applied_thresholds
from scorecard_kit.validation.score_column import ScoreColumn

_LIBRARIES = (
    *("scorecard-kit", "numpy", "pandas", "scipy", "statsmodels"),
    *("optbinning", "ortools", "scikit-learn", "openpyxl"),
)
_OPTIONS_OF: dict[str, tuple[type, ...]] = {
    "pack": (DevelopOptions,),
    "review": (DevelopOptions, ReviewOptions),
    "validation": (DevelopOptions, ScoreOptions, MeasuringOptions),
}
_NOT_SET: tuple[Any, ...] = (None, (), [], {})
_WIDEST_MEANING, _WIDEST_VALUE = 44, 14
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
    of_the_sample = {**samples.first.declaration, **samples.first.history.reading}
    listed = {
        "thresholds": _settings(thresholds, threshold_fields()),
        "settings": _settings(of_the_run, fields_of(*_OPTIONS_OF.get(kind, _OPTIONS_OF["validation"]))),
        "sample_settings": _settings(of_the_sample, fields_of(Roles)),
    }
    versions = library_versions()
    in_a_line = ", ".join(f"{library} {version}" for library, version in versions.items() if version)
    blocks: list[Block | None] = [
        _answer(listed["settings"], listed["thresholds"], template),
        _chosen([setting for each in listed.values() for setting in each if not setting.is_default], template),
        template.facts("fingerprints", {template.name(name): fingerprint(sample) for name, sample in samples.items()}),
        _across("versions_in_brief", template.heading("libraries"), in_a_line, template),
        _at_their_defaults("run", [*listed["sample_settings"], *listed["settings"]], template),
        _not_set([*listed["sample_settings"], *listed["settings"]], template),
        _at_their_defaults("thresholds", listed["thresholds"], template),
        formulas_table([key for key in template["formulas"] if key not in unused], template),
    ]
    by_library = pd.DataFrame(list(versions.items()), columns=["item", "fact"])
    for_programs = [
        template.table("versions", by_library, kinds={"fact": "text"}, header=False),
        settings_table("sample_settings", of_the_sample, template),
        settings_table("settings", of_the_run, template),
        settings_table("thresholds", thresholds, template),
    ]
    blocks += [replace(table, printed=False) for table in for_programs]
    replay = template.say("replay") if kind == "pack" else ""
    return template.section("reproduction", blocks, {"replay": replay}, portrait=True)


class _Setting(NamedTuple):
    name: str
    value: Any
    default: Any

    @property
    def is_default(self) -> bool:
        return bool(self.value == self.default or (self.value in _NOT_SET and self.default in _NOT_SET))


def _settings(values: Mapping[str, Any], fields: Mapping[str, Field]) -> list[_Setting]:
    defaults = {name: field.default() for name, field in fields.items()}
    if values.get("min_log_odds_gap") == MIN_LOG_ODDS_GAP:  # what its default of automatic stands for
        defaults["min_log_odds_gap"] = MIN_LOG_ODDS_GAP
    return [_Setting(name, value, defaults.get(name)) for name, value in _flattened(values)]


def _answer(settings: Sequence[_Setting], thresholds: Sequence[_Setting], template: Template) -> Answer:
    options = len({setting.name.partition(".")[0] for setting in settings if not setting.is_default})
    moved = sum(not threshold.is_default for threshold in thresholds)
    sentences = [
        template.say("some_settings_chosen", count=options) if options else template.say("no_settings_chosen"),
        template.say("some_thresholds_moved", count=moved) if moved else template.say("no_thresholds_moved"),
    ]
    return Answer(" ".join(sentences))


def _chosen(settings: Sequence[_Setting], template: Template) -> Table:
    rows = [
        (_meaning(name, template), _shown(name, default, template), name, _in_print(name, value, template))
        for name, value, default in settings
    ]
    frame = pd.DataFrame(rows, columns=["setting", "its_default", "setting_name", "value"], dtype=object)
    widest = {"setting": _WIDEST_MEANING, "its_default": _WIDEST_VALUE, "setting_name": _WIDEST_MEANING, "value": 24}
    return template.table("settings_chosen", frame, kinds={"value": "text"}, widest=widest)


def _in_print(name: str, value: Any, template: Template) -> Any:
    """The unprinted tables keep each value as a script gives it."""
    if name == "grades" and isinstance(value, list | tuple):
        return "; ".join(_grade_in_words(grade, template) for grade in value)
    if name in ("weight", "id", "ignore"):
        return "; ".join(column_in_words(str(column), template) for column in as_list(value))
    return _shown(name, value, template)


def _grade_in_words(grade: Mapping[str, Any], template: Template) -> str:
    text = template.say("grade_up_to", grade=grade["grade"], max_pd=_percentage(grade["max_pd"]))
    return text if grade.get("pd") is None else f"{text} {template.say('grade_own_pd', pd=_percentage(grade['pd']))}"


def _percentage(share: float) -> str:
    return f"{100 * share:.6g}%"


def _defaults_in_words(settings: Sequence[_Setting], template: Template) -> list[tuple[str, Any]]:
    at_default = [setting for setting in settings if setting.is_default]
    return [(_meaning(name, template), _shown(name, value, template)) for name, value, _ in at_default]


def _not_set(settings: Sequence[_Setting], template: Template) -> Table | None:
    not_set = template.name("not set")
    meanings = dict.fromkeys(meaning for meaning, value in _defaults_in_words(settings, template) if value == not_set)
    return _across("defaults_of_none", not_set, "; ".join(meanings), template) if meanings else None


def _across(key: str, heading: str, text: str, template: Template) -> Table:
    """One cell as wide as the page. Unlike a paragraph it has a name, by which a replay passes over it."""
    return template.table(key, pd.DataFrame({"fact": [text]}), kinds={"fact": "text"}, headings={"fact": heading})


def _at_their_defaults(key: str, settings: Sequence[_Setting], template: Template) -> Table | None:
    """Those that have a value, in two halves side by side."""
    pairs = [pair for pair in _defaults_in_words(settings, template) if pair[1] != template.name("not set")]
    if not pairs:
        return None
    half = (len(pairs) + 1) // 2
    rows = [(*left, *right) for left, right in zip_longest(pairs[:half], pairs[half:], fillvalue=(None, None))]
    widest = {
        "left": _WIDEST_MEANING,
        "left_value": _WIDEST_VALUE,
        "right": _WIDEST_MEANING,
        "right_value": _WIDEST_VALUE,
    }
    headings = dict(zip(widest, [template.heading("setting"), template.heading("value")] * 2, strict=True))
    frame = pd.DataFrame(rows, columns=list(widest), dtype=object)
    return template.table(f"defaults_of_{key}", frame, headings=headings, widest=widest)


def _as_declared(settings: Mapping[str, Any], column: ScoreColumn, template: Template) -> dict[str, Any]:
    """Without the arguments of `ScoreColumn` that were not given, and with the grades' PDs as percentages."""
    declared = {key: value for key, value in settings.items() if value is not None or not hasattr(column, key)}
    if column.order is not None:
        declared["order"] = as_list(column.order)
    if column.pds is not None:
        declared["pds"] = pairs_in_words({grade: _percentage(risk) for grade, risk in column.pds.items()}, template)
    return declared


def formulas_table(keys: Iterable[str], template: Template) -> Table:
    formulas = {template.heading(key): template["formulas"][key] for key in keys if key not in template.omitted}
    return template.facts("formulas", formulas)


def settings_table(key: str, settings: Mapping[str, Any], template: Template) -> Table:
    """Each setting in words, beside the name that repeats it."""
    rows = [(_meaning(name, template), name, _shown(name, value, template)) for name, value in _flattened(settings)]
    frame = pd.DataFrame(rows, columns=["setting", "setting_name", "value"], dtype=object)
    return template.table(key, frame, kinds={"value": "text"})


def _meaning(name: str, template: Template) -> str:
    return str(template["settings"].get(name) or template.name(name.replace(".", ": ")))


def _shown(name: str, value: Any, template: Template) -> Any:
    is_automatic = value is None and (name == "period" or name in automatic_settings())
    return template.name("automatic") if is_automatic else in_words(value, template)


def _flattened(settings: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in settings.items():
        if key == "force_in" and isinstance(value, Mapping):  # in one row, since a variable may have no reason
            yield f"{prefix}{key}", [f"{name} ({why})" if why.strip() else name for name, why in value.items()]
        elif isinstance(value, Mapping) and value:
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
