"""The words that the Reproduction sheet has for each setting."""

from scorecard_kit.checks.policy import threshold_fields
from scorecard_kit.core.option import Option, fields_of
from scorecard_kit.data.roles import Roles
from scorecard_kit.options.develop import DevelopOptions
from scorecard_kit.options.validation import MeasuringOptions, ReviewOptions, ScoreOptions


def _labelled_options() -> dict[str, Option]:
    fields = fields_of(Roles, ScoreOptions, DevelopOptions, MeasuringOptions, ReviewOptions) | threshold_fields()
    return {name: field.option for name, field in fields.items() if field.option.label}


def setting_labels() -> dict[str, str]:
    """By name. A template may change them under [settings]."""
    return {"score": "Column validated"} | {name: option.label for name, option in _labelled_options().items()}


def automatic_settings() -> set[str]:
    """Those for which None means that the value follows from the data."""
    return {name for name, option in _labelled_options().items() if option.automatic}
