from . import export, outcomes, plots, reject_inference, selection
from .binning import bin_edits
from .binning.binning import Binning
from .binning.constraints import Constraints
from .binning.edit import BinEdit
from .binning.fitting import fit_binning
from .binning.imported import from_optbinning
from .core.bins import Bins
from .core.errors import ScorecardError, ScorecardWarning
from .core.scorecard import Scorecard
from .data.points_table import read_points_table
from .data.sample import Sample
from .data.simulate import simulate_portfolio, simulated_sample
from .editor.launch import edit
from .estimators.adapters import ScorecardClassifier, VariableSelector, WoETransformer
from .io.reading import read_table
from .model.fitting import Model, fit_model
from .model.scaling import scale, with_development
from .model.shifting import shift
from .selection import Selection
from .validation.score_column import ScoreColumn
from .workflows.batch_scoring import score_file
from .workflows.bin_edits import read_bins, write_bins
from .workflows.compare import ScoreComparison, compare_scores
from .workflows.develop import develop
from .workflows.development import Development
from .workflows.fairness import fairness
from .workflows.fairness_result import Fairness
from .workflows.monitor import monitor
from .workflows.monitoring import Monitoring
from .workflows.project import Project
from .workflows.replay import Replay, replay
from .workflows.review.result import Review
from .workflows.review.shortlist import review_shortlist
from .workflows.screen import Screening, screen
from .workflows.settings import Settings
from .workflows.strategy import Strategy, strategy
from .workflows.suggest import suggest
from .workflows.validate import validate
from .workflows.validation import Validation

__version__: str

__all__ = [
    "BinEdit",
    "Binning",
    "Bins",
    "Constraints",
    "Development",
    "Fairness",
    "Model",
    "Monitoring",
    "Project",
    "Replay",
    "Review",
    "Sample",
    "ScoreColumn",
    "ScoreComparison",
    "Scorecard",
    "ScorecardClassifier",
    "ScorecardError",
    "ScorecardWarning",
    "Screening",
    "Selection",
    "Settings",
    "Strategy",
    "Validation",
    "VariableSelector",
    "WoETransformer",
    "bin_edits",
    "compare_scores",
    "develop",
    "edit",
    "export",
    "fairness",
    "fit_binning",
    "fit_model",
    "from_optbinning",
    "monitor",
    "outcomes",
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
    "strategy",
    "suggest",
    "validate",
    "with_development",
    "write_bins",
]
