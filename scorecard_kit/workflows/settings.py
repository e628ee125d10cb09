"""Every choice that `develop` takes, as plain data."""

import copy
from collections.abc import Mapping
from typing import Any, Unpack, cast

from scorecard_kit.binning.constraints import CONSTRAINT_NAMES, Limits
from scorecard_kit.binning.edit import check_keys
from scorecard_kit.binning.joining import MIN_LOG_ODDS_GAP
from scorecard_kit.core.errors import ScorecardError, listing, suggestion
from scorecard_kit.core.master_scale import master_scale
from scorecard_kit.core.names import as_list
from scorecard_kit.core.option import defaults_of, fields_of, with_attributes
from scorecard_kit.options.checking import checked
from scorecard_kit.options.develop import DevelopOptions
from scorecard_kit.selection.stepwise_rules import DIRECTIONS
from scorecard_kit.workflows.stages import check_stage, read_stages

STEPWISE_RULES = ("criterion", "p_enter", "p_stay", "max_variables", "max_vif")
_REPLACED_BY_A_CHAIN = ("min_iv", "max_correlation", "max_candidates", "direction")
_FIELDS = fields_of(DevelopOptions)


class Settings:
    """The options of `develop`, checked, with the defaults filled in.

    A stage of `chain` is a name in `selection.METHODS`, a pair such as `("lasso", {"penalty": 0.01})`, or a mapping
    with a "method" key. `grades` may also be rows, as in `validate`.

    Examples:
        >>> settings = sk.Settings(pdo=40, force_in="age")
        >>> settings.pdo, settings.max_bins
        (40, 10)
        >>> settings.changed_options()
        {'force_in': ['age'], 'pdo': 40}
    """

    def __init__(self, **options: Unpack[DevelopOptions]) -> None:
        self._given = {name: _read(name, value) for name, value in options.items()}
        self.options = cast(DevelopOptions, defaults_of(DevelopOptions) | self._given)
        self._check_constraints()
        self._check_overrides()
        if self.stages:
            self._check_chain()

    @classmethod
    def from_options(cls, options: Mapping[str, Any]) -> "Settings":
        """From options whose names are not known in advance, such as those of a file."""
        return cls(**options)

    def __getattr__(self, name: str) -> Any:
        if name not in _FIELDS:
            raise AttributeError(name)
        return self.pick(name)[name]

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Settings) and self.options == other.options

    def __repr__(self) -> str:
        return f"Settings({', '.join(f'{name}={value!r}' for name, value in self.changed_options().items())})"

    def _check_constraints(self) -> None:
        fields = fields_of(Limits)
        for variable, limits in self.options["constraints"].items():
            for name, value in limits.items():
                fields[name].check_range(value, f"constraints[{variable!r}][{name!r}]")

    def _check_overrides(self) -> None:
        for override in self.options["overrides"]:
            check_keys(override["variable"], override)
            limits: Mapping[str, Any] = override.get("limits") or {}
            for name, value in limits.items():
                fields_of(Limits)[name].check_range(value, f"limits[{name!r}] of {override['variable']!r}")

    def _check_chain(self) -> None:
        unused = list(_REPLACED_BY_A_CHAIN)
        if not any(stage["method"] in DIRECTIONS for stage in self.stages):
            unused += STEPWISE_RULES
        for name, value in self.pick(*unused).items():
            if value != _FIELDS[name].default():
                raise ScorecardError(
                    f"{name}= has no effect on this chain=. Give it as an option of a stage, or leave it out."
                )
        shared = {name: _FIELDS[name] for name in (*STEPWISE_RULES, "cross_fit", "folds", "seed")}
        for stage in self.stages:
            if stage.get("other") is not None:
                raise ScorecardError(
                    "Inside develop, stability compares the periods of the development sample, so that no hold-out "
                    "influences selection. Leave out other=, and declare date= on the sample."
                )
            if misplaced := stage.keys() & {"variables", "force_in"}:
                raise ScorecardError(
                    f"The stage {stage['method']!r} has {min(misplaced)}=. Give that to develop itself."
                )
            check_stage(stage, shared)

    @property
    def stages(self) -> list[dict[str, Any]]:
        """The stages of `chain`, each as `{"method": name, **options}`. There are none in the standard run."""
        return cast(list[dict[str, Any]], self.options["chain"] or [])

    @property
    def given(self) -> dict[str, Any]:
        """The options that were given, even if at their defaults."""
        return copy.deepcopy(self._given)

    @property
    def limits(self) -> dict[str, Any]:
        """The binning limits that were given."""
        return {name: value for name, value in self._given.items() if name in CONSTRAINT_NAMES}

    @property
    def forced(self) -> list[str]:
        """`force_in`, and what a business rule includes."""
        names = list(self.options["force_in"])
        for stage in self.stages:
            names += stage.get("include") or []
        return names

    @property
    def directions(self) -> dict[str, Any]:
        """`expected`, and what a business rule expects."""
        directions: dict[str, Any] = {}
        for stage in self.stages:
            directions.update(stage.get("expected") or {})
        return directions | dict(self.options["expected"])

    def in_effect(self, bins_supplied: bool) -> "Settings":
        """With the options that follow from others filled in."""
        options = self.options
        gap = options["min_log_odds_gap"]
        if gap is None:
            gap = MIN_LOG_ODDS_GAP if options["cross_fit"] and not bins_supplied else 0.0
        for_new_bins = list(self.limits)
        if options["constraints"]:
            for_new_bins.append("constraints")
        if gap:
            for_new_bins.append("min_log_odds_gap")
        if bins_supplied and for_new_bins:
            raise ScorecardError(
                f"binning= is used as it is, so {listing(for_new_bins)} would have no effect. Pass limits to "
                "fit_binning instead, or let develop fit the bins and give your own in overrides=."
            )
        shrink = options["shrink"] and options["cross_fit"]
        return self.from_options(self._given | {"min_log_odds_gap": gap, "shrink": shrink})

    def pick(self, *names: str) -> dict[str, Any]:
        """These options with their values, to pass on as keywords."""
        values: Mapping[str, Any] = self.options
        return {name: values[name] for name in names}

    def as_options(self) -> dict[str, Any]:
        """Every option of `develop` with its value, the defaults included."""
        return copy.deepcopy(dict(self.options))

    def changed_options(self) -> dict[str, Any]:
        """The options that differ from the defaults."""
        return {name: value for name, value in self.as_options().items() if value != _FIELDS[name].default()}


Settings.__doc__ = with_attributes(Settings.__doc__, DevelopOptions)


def _read(name: str, value: Any) -> Any:
    """One option as plain data. A chain and a master scale have several forms, and a reader of their own."""
    if name not in _FIELDS:
        raise ScorecardError(f"develop has no option {name!r}. {suggestion(name, _FIELDS)}")
    if name == "chain" and value is not None:
        return read_stages(value)
    if name == "grades":
        return master_scale(value)
    if name == "force_in" and not isinstance(value, Mapping):
        value = as_list(value)
    return checked(_FIELDS[name], value)
