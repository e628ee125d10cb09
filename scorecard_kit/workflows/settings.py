"""Every choice that `develop` takes, as plain data."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field, fields, replace
from typing import Any

from scorecard_kit.binning.coarse_classes import SOLVERS
from scorecard_kit.binning.constraints import CONSTRAINT_NAMES, Constraints
from scorecard_kit.binning.cross_fit import FOLDS, Folds
from scorecard_kit.binning.joining import MIN_LOG_ODDS_GAP
from scorecard_kit.core.errors import ScorecardError, check_choice, check_number, listing, suggestion
from scorecard_kit.core.names import as_list
from scorecard_kit.core.scaling import Scaling
from scorecard_kit.core.scorecard import UNSEEN_POLICIES
from scorecard_kit.model.fitting import FITS
from scorecard_kit.selection.stepwise_search import DIRECTIONS, StepRules
from scorecard_kit.validation.grades import master_scale
from scorecard_kit.workflows.stages import read_stages

_OVERRIDE_KEYS = ("variable", "cuts", "groups", "merge", "reason")


@dataclass(frozen=True)
class Settings:
    """The options of `develop`. Each is checked before any work starts.

    Attributes:
        variables: The candidates; by default every column without a role.
        force_in: Variables that pass every screen and stay in the model.
        expected: "ascending" or "descending" by variable: how the bad rate should move. It is the trend of the
            bins unless a constraint names another, and a finding says if the data contradict it.
        solver, constraints, limits: As in `fit_binning`. `limits` gathers `max_bins`, `min_bin_share` and the rest.
        overrides: Applied to the bins in turn. Each is a mapping of `variable` and the arguments of `Binning.override`.
        chain: Selection methods to run in turn, in place of the three screens and three stepwise runs. Each is a
            name in `selection.METHODS`, a pair `("lasso", {"penalty": 0.01})`, or a mapping with a "method" key.
        min_iv: The IV below which a variable is screened out.
        max_correlation: Of two variables whose WoE correlate beyond this, the weaker is screened out.
        max_candidates: How many of the best by BSS/WSS go on to stepwise.
        direction: Which of the three stepwise runs gives the model.
        criterion, p_enter, p_stay, max_variables, max_vif, cross_fit, folds, seed: As in `selection.stepwise`.
        fit, shrink: As in `fit_model`. With `cross_fit=False` nothing is shrunk.
        min_log_odds_gap: Neighbouring bins whose log-odds in the card differ by less are joined. By default 0.07,
            or 0 with `cross_fit=False`. Bins that the analyst supplies or overrides are never joined.
        base_score, base_odds, pdo, decimals, unseen: As in `scale`.
        reasons: The bank's wording for each variable as a reason for a low score.
        grades, segment, existing_score, existing_higher_is_safer: As in `validate`.
    """

    variables: Sequence[str] | None = None
    force_in: Sequence[str] = ()
    expected: Mapping[str, str] = field(default_factory=dict)
    solver: str = "optbinning"
    limits: Mapping[str, Any] = field(default_factory=dict)
    constraints: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)
    overrides: Sequence[Mapping[str, Any]] = ()
    chain: Sequence[Any] | None = None
    min_iv: float = 0.005
    max_correlation: float = 0.9
    max_candidates: int = 50
    direction: str = "bidirectional"
    criterion: str = "p_value"
    p_enter: float | None = None
    p_stay: float | None = None
    max_variables: int | None = None
    max_vif: float | None = None
    cross_fit: bool = True
    folds: int = FOLDS
    seed: int = 0
    fit: str = "woe"
    shrink: bool = True
    min_log_odds_gap: float | None = None
    base_score: float = 600
    base_odds: float = 50
    pdo: float = 20
    decimals: int | None = None
    unseen: str = "neutral"
    reasons: Mapping[str, str] = field(default_factory=dict)
    grades: Any = None
    segment: str | None = None
    existing_score: str | None = None
    existing_higher_is_safer: bool = True

    def __post_init__(self) -> None:
        object.__setattr__(self, "force_in", as_list(self.force_in))
        object.__setattr__(self, "variables", None if self.variables is None else as_list(self.variables))
        object.__setattr__(self, "grades", master_scale(self.grades))
        object.__setattr__(self, "overrides", list(self.overrides))
        for entry in self.overrides:
            if not isinstance(entry, Mapping) or not {"variable"} <= entry.keys() <= set(_OVERRIDE_KEYS):
                raise ScorecardError(
                    f"The override {entry!r} is not valid. Give a mapping with {listing(_OVERRIDE_KEYS)}."
                )
        check_choice("solver", self.solver, SOLVERS)
        Constraints().changed(self.limits)
        if self.chain is not None:
            object.__setattr__(self, "chain", read_stages(self.chain))
            self._check_chain(self.chain)
        check_number("min_iv", self.min_iv, 0)
        check_number("max_correlation", self.max_correlation, 0, 1)
        check_number("max_candidates", self.max_candidates, 1, whole=True)
        StepRules(
            self.direction, self.criterion, self.p_enter or 0, self.p_stay or 0, self.max_variables, self.max_vif, True
        )
        Folds(self.folds, self.seed)
        check_choice("fit", self.fit, FITS)
        check_choice("shrink", self.shrink, (True, False))
        check_number("min_log_odds_gap", self.min_log_odds_gap, 0, optional=True)
        Scaling.checked(self.base_score, self.base_odds, self.pdo, self.decimals)
        check_choice("unseen", self.unseen, UNSEEN_POLICIES)

    def _check_chain(self, chain: Sequence[Mapping[str, Any]]) -> None:
        idle = ["min_iv", "max_correlation", "max_candidates", "direction"]
        if not any(stage["method"] in DIRECTIONS for stage in chain):
            idle += ["criterion", "p_enter", "p_stay", "max_variables", "max_vif"]
        for name in idle:
            if getattr(self, name) != getattr(Settings, name):
                raise ScorecardError(
                    f"{name}= has no effect on this chain=. Give it as an option of a stage, or leave it out."
                )
        for stage in chain:
            if stage.get("other") is not None:
                raise ScorecardError(
                    "Inside develop, stability compares the periods of the development sample, so that no hold-out "
                    "influences selection. Leave out other=, and declare date= on the sample."
                )
            for name in stage.keys() & {"variables", "force_in"}:
                raise ScorecardError(f"The stage {stage['method']!r} has {name}=. Give that to develop itself.")

    @property
    def forced(self) -> list[str]:
        """`force_in`, and what a business rule includes."""
        return [*as_list(self.force_in), *(name for stage in self.chain or () for name in stage.get("include") or ())]

    @property
    def directions(self) -> dict[str, str]:
        """`expected`, and what a business rule expects."""
        declared = [*(stage.get("expected") for stage in self.chain or ()), self.expected]
        return {name: way for each in declared if isinstance(each, Mapping) for name, way in each.items()}

    def in_effect(self, bins_supplied: bool) -> "Settings":
        """With the options that follow from others filled in."""
        gap = self.min_log_odds_gap
        if gap is None:
            gap = MIN_LOG_ODDS_GAP if self.cross_fit and not bins_supplied else 0.0
        idle = [*self.limits, *(["constraints"] if self.constraints else []), *(["min_log_odds_gap"] if gap else [])]
        if bins_supplied and idle:
            raise ScorecardError(
                f"binning= is used as it is, so {listing(idle)} would have no effect. Pass limits to fit_binning "
                "instead, or let develop fit the bins and give your own in overrides=."
            )
        return replace(self, min_log_odds_gap=gap, shrink=self.shrink and self.cross_fit)

    @classmethod
    def from_options(cls, options: Mapping[str, Any]) -> "Settings":
        known = [option.name for option in fields(cls) if option.name != "limits"]
        for name in options:
            if name not in (*known, *CONSTRAINT_NAMES):
                raise ScorecardError(f"develop has no option {name!r}. {suggestion(name, [*known, *CONSTRAINT_NAMES])}")
        limits = {name: value for name, value in options.items() if name in CONSTRAINT_NAMES}
        return cls(limits=limits, **{name: value for name, value in options.items() if name in known})

    def pick(self, *names: str) -> dict[str, Any]:
        return {name: getattr(self, name) for name in names}

    def as_options(self) -> dict[str, Any]:
        """Every option of `develop` with its value, the defaults included."""
        options = asdict(self)
        limits = asdict(Constraints().changed(options.pop("limits")))
        return {**options, **limits}

    def changed_options(self) -> dict[str, Any]:
        """The options that differ from the defaults."""
        defaults = Settings().as_options()
        return {name: value for name, value in self.as_options().items() if value != defaults[name]}
