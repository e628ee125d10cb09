"""compare_scores: any number of scores side by side on the same rows."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import pandas as pd

from scorecard_kit.core.display import as_html
from scorecard_kit.core.errors import ScorecardError, check_number, listing
from scorecard_kit.core.names import as_list, match_names
from scorecard_kit.core.scorecard import Scorecard
from scorecard_kit.core.storage import FilePath
from scorecard_kit.core.tables import rows_by_name
from scorecard_kit.data.known_outcomes import known_outcomes
from scorecard_kit.data.sample import Sample, check_sample
from scorecard_kit.data.samples import Samples
from scorecard_kit.options.about import About, AboutOptions
from scorecard_kit.validation.card_differences import card_differences
from scorecard_kit.validation.oversampling import real_mix_for
from scorecard_kit.validation.score_column import ScoreColumn
from scorecard_kit.validation.scorer import CardScorer, Scorer
from scorecard_kit.validation.side_by_side import ComparedScores, SideBySide
from scorecard_kit.workflows.measuring import check_direction
from scorecard_kit.workflows.outputs import Report, Reported

APPROVAL_RATES = (0.5, 0.6, 0.7, 0.8, 0.9)
_SHOWN = ["gini", "gini_low", "gini_high", "difference", "p_value", "mean_pd", "bad_rate", "unscored_rows"]


@dataclass(frozen=True, repr=False, eq=False)
class ScoreComparison(ComparedScores, Reported):
    """What `compare_scores` returns.

    Attributes:
        table: By name: Gini with its 95% interval, KS and calibration. `difference` is the score's Gini less that of
            `against`, with DeLong's interval and two-sided `p_value`. `unscored_rows` are those that it cannot score.
            `fitted_here` marks a card that was developed on this very sample, which flatters it.
        swaps: By name and approval rate: the cut-off and the bad rate of those approved, and the same of `against`
            as `other_cutoff` and `other_bad_rate`. Swapped in are approved by the named score only.
        variables: By card and variable: "added", "removed", "other bins", "other points" or "same".
        points: The bins whose points differ. `other_points` are those of `against_card`.
        against, against_card: The score that the others are set against, and the card that other cards are.
        rows_left_out: The rows that no figure counts, because a score is missing or the outcome was inferred.
        notes: Says so if oversampled bads were weighted back.

    Examples:
        >>> loans = sk.simulated_sample(1000)
        >>> scores = {"Old": sk.ScoreColumn("old_score"), "Age": sk.ScoreColumn("age")}
        >>> sk.compare_scores(scores, loans).against
        'Old'
    """

    def to_excel(self, path: FilePath, *, template: FilePath | None = None, overwrite: bool = False) -> None:
        """Write the comparison as a workbook.

        Args:
            path, template, overwrite: As in `Development.to_excel`.

        Examples:
            >>> scores = {"Old": sk.ScoreColumn("old_score"), "Age": sk.ScoreColumn("age")}
            >>> sk.compare_scores(scores, sk.simulated_sample(1000)).to_excel("comparison.xlsx")
            >>> pd.ExcelFile("comparison.xlsx").sheet_names[0]
            'Comparison'
        """
        self._report({}).to_excel(path, template, overwrite)

    def _report(self, about: AboutOptions) -> Report:
        return Report("comparison", self, About.from_options(about, []))

    def _heading(self) -> str:
        rows = self.table["rows"].iloc[0]
        heading = f"{len(self.table)} scores against {self.against}, on {rows:,} rows ({self.rows_left_out:,} left out)"
        if flattered := list(self.table.index[self.table["fitted_here"]]):
            heading += f". Developed on these rows, and so flattered: {', '.join(flattered)}"
        return "\n".join([heading, *self.notes])

    def _shown(self) -> pd.DataFrame:
        return self.table[_SHOWN].dropna(axis="columns", how="all")

    def _repr_html_(self) -> str:
        return as_html(self._heading(), self._shown())

    def __repr__(self) -> str:
        return f"{self._heading()}\n{self._shown().round(4).to_string(index_names=False, na_rep='')}"


def compare_scores(
    scores: Mapping[str, Scorecard | ScoreColumn],
    sample: Sample,
    *,
    against: str | None = None,
    approval_rates: Sequence[float] = APPROVAL_RATES,
    oversampled: bool | None = None,
) -> ScoreComparison:
    """Set scores side by side, on the rows that every one of them can score.

    Args:
        scores: By name, two or more of what `validate` takes: a `Scorecard` or a `ScoreColumn`.
        sample: Rows that none of the scores was developed on. After reject inference, only known outcomes count.
        against: The name of the score that the others are tested against. By default the first.
        approval_rates: Where to count the swap sets. Of those tied at a cut-off, the share is approved that makes the
            rate exact.
        oversampled: For a card built on oversampled bads: whether this sample has them too, so that they are weighted
            back as the card's were. It must be given if the sample's bad rate leaves that in doubt.

    Returns:
        The figures of each score, the swap sets, and for cards the variables and points that differ.

    Examples:
        >>> dev, test = sk.simulated_sample(2000).split()
        >>> card = sk.develop(dev, variables=["utilisation", "age"], solver="exact").scorecard
        >>> comparison = sk.compare_scores({"Old": sk.ScoreColumn("old_score"), "New": card}, test)
        >>> list(comparison.table.index)
        ['Old', 'New']
    """
    _check_scores(scores)
    check_sample(sample)
    against = next(iter(scores)) if against is None else against
    if against not in list(scores):
        raise ScorecardError(f"against={against!r} is none of the scores. Give one of {listing(scores)}.")
    rates = as_list(approval_rates)
    if not rates:
        raise ScorecardError("approval_rates= is empty. Give one or more, as in [0.7, 0.8].")
    for rate in rates:
        check_number("approval_rates", rate, 0, 1, exclusive=True)

    cards = {name: score for name, score in scores.items() if isinstance(score, Scorecard)}
    known, notes = real_mix_for(cards.values(), known_outcomes(sample), oversampled)
    scorers = {name: _scorer(name, score, known) for name, score in scores.items()}
    side_by_side = SideBySide.on(known, scorers)
    table = side_by_side.table(against)
    for name, figures in rows_by_name(table).items():
        score = scores[name]
        if isinstance(score, ScoreColumn) and score.direction_is_assumed:
            check_direction(score, figures, scorers[name].axis.grades)
    against_card = against if against in cards else next(iter(cards), None)
    differences = card_differences(cards, against_card)
    return ScoreComparison(
        table=table,
        swaps=side_by_side.swap_sets(against, rates),
        variables=differences.variables,
        points=differences.points,
        against=against,
        against_card=against_card,
        rows_left_out=sample.rows - int(table["rows"].iloc[0]),
        notes=notes,
    )


def _check_scores(scores: object) -> None:
    if not isinstance(scores, Mapping) or len(scores) < 2:
        raise ScorecardError("Give two or more scores by name, as in {'Old': ScoreColumn('old_score'), 'New': card}.")
    for name, score in scores.items():
        if not isinstance(name, str) or not name.strip():
            raise ScorecardError(f"A score is named {name!r}. Give each a name in words, such as 'New'.")
        if not isinstance(score, Scorecard | ScoreColumn):
            hint = f"ScoreColumn({score!r})" if isinstance(score, str) else "a ScoreColumn, or a result's .scorecard"
            raise ScorecardError(f"{name!r} is a {type(score).__name__}, which cannot be compared. Give {hint}.")


def _scorer(name: str, score: Scorecard | ScoreColumn, sample: Sample) -> Scorer:
    if isinstance(score, ScoreColumn):
        return score.scorer_on(Samples(test=sample), f"the score {name!r}")
    match_names(score.columns, sample.columns, f"the sample, which the card {name!r} needs")
    return CardScorer(score)
