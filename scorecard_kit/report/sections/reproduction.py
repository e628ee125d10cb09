"""The Reproduction sheet."""

import platform
from collections.abc import Iterator, Mapping
from importlib import metadata
from typing import Any

import pandas as pd

from scorecard_kit.data.fingerprint import fingerprint
from scorecard_kit.data.sample import Sample
from scorecard_kit.options.about import About
from scorecard_kit.options.labels import automatic_settings
from scorecard_kit.report.contents import Results, ReviewResults
from scorecard_kit.report.document import Sheet, Table
from scorecard_kit.report.template import Template

_LIBRARIES = (
    "scorecard-kit",
    "numpy",
    "pandas",
    "scipy",
    "statsmodels",
    "optbinning",
    "ortools",
    "scikit-learn",
    "openpyxl",
)


def in_words(value: Any, template: Template) -> Any:
    """A setting as a reader would write it."""
    if isinstance(value, bool):
        return template.name("yes" if value else "no")
    if isinstance(value, Mapping):
        parts = [f"{key}: {in_words(inner, template)}" for key, inner in value.items()]
        return f"({'; '.join(parts)})" if parts else template.name("not set")
    if isinstance(value, list | tuple):
        return "; ".join(str(in_words(item, template)) for item in value) or template.name("not set")
    return template.name("not set") if value is None else value


def _flat(settings: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in settings.items():
        if isinstance(value, Mapping) and value:
            yield from _flat(value, f"{prefix}{key}.")
        else:
            yield prefix + key, value


def settings_table(key: str, settings: Mapping[str, Any], template: Template, **options: Any) -> Table:
    """Each setting in words, beside the name that repeats it."""
    rows = []
    for name, value in _flat(settings):
        meaning = template["settings"].get(name) or template.name(name.replace(".", ": "))
        automatic = value is None and name in automatic_settings()
        rows.append((meaning, name, template.name("automatic") if automatic else in_words(value, template)))
    frame = pd.DataFrame(rows, columns=["setting", "setting_name", "value"], dtype=object)
    return template.table(key, frame, kinds={"value": "text"}, **options)


def _version(library: str) -> str | None:
    try:
        return metadata.version(library)
    except metadata.PackageNotFoundError:
        return None


def library_versions() -> dict[str, str | None]:
    return {"Python": platform.python_version()} | {library: _version(library) for library in _LIBRARIES}


def provenance(samples: Mapping[str, Sample], template: Template) -> list[Table]:
    versions = library_versions()
    listed = pd.DataFrame({"item": versions.keys(), "fact": versions.values()})
    fingerprints = {template.name(name): fingerprint(sample) for name, sample in samples.items()}
    return [
        template.facts("fingerprints", fingerprints),
        template.table("versions", listed, kinds={"fact": "text"}, header=False),
    ]


def reproduction(results: Results | ReviewResults, about: About, template: Template) -> Sheet:
    development = results.samples["development"]
    formulas = {template.heading(name): formula for name, formula in template["formulas"].items()}
    blocks = [
        *provenance(results.samples, template),
        settings_table("sample_settings", development.declaration | development.history.reading, template),
        settings_table(
            "settings", {key: value for key, value in results.settings.items() if key != "overrides"}, template
        ),
        settings_table("thresholds", results.policy, template),
        template.facts("formulas", formulas),
    ]
    return template.sheet(
        "reproduction", blocks, {"replay": template.say("replay") * hasattr(results, "funnel")}, portrait=True
    )
