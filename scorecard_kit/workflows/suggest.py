"""`suggest`: derived variables that would improve a card."""

import pandas as pd

from scorecard_kit.core.errors import ScorecardError
from scorecard_kit.workflows.development import Development
from scorecard_kit.workflows.searching import search_beside
from scorecard_kit.workflows.settings import Settings


def suggest(result: Development) -> pd.DataFrame:
    """Search the card's residuals for ratios, rules on two variables, and suppressors.

    Only the development sample's known outcomes are searched. To accept a row, give its name and expression to
    `Sample(derive=)`. `develop(discover=True)` accepts them all.

    Args:
        result: What `develop` returned.

    Returns:
        A row for each derived variable, in the order found; none if nothing is beyond chance. `gini_gain` is what it
        adds, out of fold, to the card and the rows above it. `kind` is "ratio", "rule" or "suppressor". `meaning` says
        what it is in words, and `reason` what to tell an applicant whom it costs points. `goes_against` says where
        it takes points away although an input by itself is safer there, and is otherwise blank. `chi_square` is its
        score test, and `p_value` the chance of one as large among so many tried. `gini_gain` allows for the search.

    Examples:
        >>> loans = sk.simulate_portfolio(1000)[["status", "utilisation"]]
        >>> result = sk.develop(sk.Sample(loans, "status", bad="Bad", good="Good"), solver="exact")
        >>> found = sk.suggest(result)
        >>> dict(zip(found["name"], found["expression"]))  # for derive=. One variable makes no pair.
        {}
    """
    if not isinstance(result, Development):
        raise ScorecardError(f"suggest takes the result of develop, not a {type(result).__name__}.")
    settings = Settings.from_options(result.settings)
    return search_beside(result.model, result.usable_variables, settings, result.binning_supplied).table
