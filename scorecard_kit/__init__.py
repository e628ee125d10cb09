"""Credit scorecards, from a loan file to points and a model-development pack."""

from typing import Any

from scorecard_kit import export, plots, reject_inference, selection
from scorecard_kit.binning.binning import Binning
from scorecard_kit.binning.constraints import Constraints
from scorecard_kit.binning.fitting import fit_binning
from scorecard_kit.binning.imported import from_optbinning
from scorecard_kit.core.bins import Bins
from scorecard_kit.core.errors import ScorecardError, ScorecardWarning
from scorecard_kit.core.scorecard import Scorecard
from scorecard_kit.data.points_table import read_points_table
from scorecard_kit.data.sample import Sample
from scorecard_kit.data.simulate import simulate_portfolio, simulated_sample
from scorecard_kit.io.reading import read_table
from scorecard_kit.model.fitting import Model, fit_model
from scorecard_kit.model.scaling import scale, shift, with_development
from scorecard_kit.selection import Selection
from scorecard_kit.validation.validate import Validation, validate
from scorecard_kit.workflows.batch_scoring import score_file
from scorecard_kit.workflows.bin_edits import read_bins, write_bins
from scorecard_kit.workflows.develop import develop
from scorecard_kit.workflows.development import Development
from scorecard_kit.workflows.monitor import Monitoring, monitor
from scorecard_kit.workflows.project import Project
from scorecard_kit.workflows.replay import Replay, replay
from scorecard_kit.workflows.review.shortlist import review_shortlist
from scorecard_kit.workflows.review.verdicts import Review
from scorecard_kit.workflows.screen import Screening, screen
from scorecard_kit.workflows.settings import Settings

__all__ = [
    "Binning",
    "Bins",
    "Constraints",
    "Development",
    "Model",
    "Monitoring",
    "Project",
    "Replay",
    "Review",
    "Sample",
    "Scorecard",
    "ScorecardError",
    "ScorecardWarning",
    "Screening",
    "Selection",
    "Settings",
    "Validation",
    "develop",
    "export",
    "fit_binning",
    "fit_model",
    "from_optbinning",
    "monitor",
    "plots",
    "read_bins",
    "read_points_table",
    "read_table",
    "reject_inference",
    "replay",
    "review_shortlist",
    "scale",
    "score_file",
    "screen",
    "selection",
    "shift",
    "simulate_portfolio",
    "simulated_sample",
    "validate",
    "with_development",
    "write_bins",
]


def __getattr__(name: str) -> Any:
    """The estimators load scikit-learn, which scoring does not need."""
    if name not in ("WoETransformer", "VariableSelector", "ScorecardClassifier"):
        raise AttributeError(f"module 'scorecard_kit' has no attribute {name!r}")
    from scorecard_kit.estimators import adapters

    return getattr(adapters, name)
