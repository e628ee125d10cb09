"""Variables that say the same thing."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from scorecard_kit.binning.binning import Binning
from scorecard_kit.binning.cross_fit import FOLDS
from scorecard_kit.core.errors import check_number
from scorecard_kit.data.sample import Sample
from scorecard_kit.selection.inputs import Inputs
from scorecard_kit.selection.result import Selection, figures_table, selection_table
from scorecard_kit.selection.univariate import information_value


def correlation_filter(
    sample: Sample,
    binning: Binning | None = None,
    *,
    variables: Sequence[str] | None = None,
    threshold: float = 0.8,
    force_in: Sequence[str] = (),
    cross_fit: bool = True,
    folds: int = FOLDS,
    seed: int = 0,
) -> Selection:
    """From the largest IV down, keep each variable unless it correlates beyond `threshold` with one already kept."""
    check_number("threshold", threshold, 0, 1)
    inputs = Inputs.of(sample, binning, variables, cross_fit=cross_fit, folds=folds, seed=seed)
    forced = sample.candidates(force_in)
    strength = information_value(sample, binning, **inputs.settings).table["statistic"]
    design = inputs.in_sample().design()
    first = [columns[0] for columns in design.columns.values()]
    matrix = pd.DataFrame(design.correlation[np.ix_(first, first)], list(design.columns), list(design.columns))
    order = sorted((name for name in strength.index if name in matrix), key=lambda name: name not in forced)
    kept: list[str] = []
    rows, reasons = {}, dict(design.unusable)
    for name in order:
        partner = matrix.loc[name, kept].abs().idxmax() if kept else None
        correlation = matrix.at[name, partner] if kept else 0.0
        rows[name] = {"statistic": correlation, "partner": partner, "iv": strength[name]}
        if abs(correlation) > threshold and name not in forced:
            why = "is forced in" if partner in forced else "is at least as strong"
            reasons[name] = f"Correlation {correlation:.2f} with {partner}, which {why}."
        else:
            reasons[name] = (
                "Forced in." if name in forced else f"No correlation beyond {threshold:g} with a stronger variable."
            )
            kept.append(name)
    table = selection_table(inputs, figures_table(rows, ["statistic", "partner", "iv"]), order, kept, reasons)
    settings = inputs.settings | {"threshold": threshold, "force_in": forced}
    return Selection("correlation_filter", table, kept, settings, details={"correlation": matrix})
