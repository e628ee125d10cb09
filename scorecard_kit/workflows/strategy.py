"""strategy: what each cut-off approves and earns, and which is best."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from typing import Any, Unpack

import numpy as np
import pandas as pd

from scorecard_kit.core.display import as_html
from scorecard_kit.core.errors import ScorecardError, check_number, listing
from scorecard_kit.core.scorecard import Scorecard
from scorecard_kit.core.storage import FilePath
from scorecard_kit.core.values import level_text
from scorecard_kit.core.wording import Text, joined, say
from scorecard_kit.data.batch import Batch
from scorecard_kit.data.sample import Sample, check_sample
from scorecard_kit.data.samples import DEVELOPMENT, Samples
from scorecard_kit.options.about import About, AboutOptions
from scorecard_kit.options.tables import model_fields
from scorecard_kit.validation import strategy as words
from scorecard_kit.validation.axis import ScoreAxis
from scorecard_kit.validation.loan_terms import LoanTerms, check_share
from scorecard_kit.validation.oversampling import real_mix_for
from scorecard_kit.validation.profit import NO_CHOICE, Book, Limits, Loans, Uncertainty
from scorecard_kit.validation.score_column import ScoreColumn
from scorecard_kit.validation.scorer import CardScorer
from scorecard_kit.validation.strategy import Cutoff, StrategyFigures
from scorecard_kit.workflows.measuring import measure_score
from scorecard_kit.workflows.outputs import Report, Reported


@dataclass(frozen=True, repr=False, eq=False)
class Strategy(StrategyFigures, Reported):
    """What each cut-off approves and earns.

    Attributes:
        table: A row for each distinct score, loosest first: `cutoff`, `approval_rate`, `bad_rate`, `approved`,
            `exposure`, `income`, `loss`, `loss_rate` (of the exposure), `profit` and `profit_per_applicant`.
        choices: The same columns for "best", "chosen", the "loosest" and "strictest" ends of the interval, and
            "approve_all".
        best_cutoff: The most profitable within the limits. None if they cannot be met or no cut-off is profitable.
        interval: Its 95% interval, from the loosest cut-off to the strictest.
        optimism: By how much choosing it on these rows flatters its profit on them.
        expected_profit, profit_interval: Its profit less the optimism, with a 95% interval.
        default_rate: The bad rate that the outcomes were reweighted to, if they were.
        rows_without_score: How many were left out.
        answer, notes: The result in sentences, and what it rests on.
        axis: Which way the score runs.
        sample_name: From `develop`, the sample that it was measured on.

    Examples:
        >>> plan = sk.strategy(sk.ScoreColumn("old_score"), sk.simulated_sample(2000), margin=0.08, lgd=0.6)
        >>> list(plan.choices.index)
        ['best', 'loosest', 'strictest', 'approve_all']
    """

    def to_excel(
        self,
        path: FilePath,
        *,
        template: FilePath | None = None,
        overwrite: bool = False,
        **about: Unpack[AboutOptions],
    ) -> None:
        """Write the answer, the profit curve and the table. The arguments are those of `Development.to_excel`.

        Examples:
            >>> plan = sk.strategy(sk.ScoreColumn("old_score"), sk.simulated_sample(2000), margin=0.08, lgd=0.6)
            >>> plan.to_excel("strategy.xlsx")
            >>> pd.ExcelFile("strategy.xlsx").sheet_names
            ['Strategy']
        """
        self._report(about).to_excel(path, template, overwrite)

    def _report(self, about: AboutOptions) -> Report:
        return Report("strategy", self, About.from_options(about, []))

    def _brief(self) -> pd.DataFrame:
        shown: dict[str, Any] = {"cutoff": words.cutoff_text, "approval_rate": "{:.1%}".format}
        shown |= {"bad_rate": "{:.2%}".format, "loss": words.money, "profit": words.money}
        return pd.DataFrame({name: self.choices[name].map(text, na_action="ignore") for name, text in shown.items()})

    def _repr_html_(self) -> str:
        return as_html(*self.answer, self._brief(), *self.notes)

    def __repr__(self) -> str:
        table = self._brief().to_string(index_names=False, na_rep="")
        return "\n\n".join(["\n".join(self.answer), table, "\n".join(self.notes)])


def strategy(
    card: Scorecard | ScoreColumn,
    sample: Sample,
    *,
    exposure: float | str = 1,
    margin: float | str,
    lgd: float | str,
    max_bad_rate: float | None = None,
    min_approval_rate: float | None = None,
    cutoff: Cutoff | None = None,
    default_rate: float | None = None,
    oversampled: bool | None = None,
    seed: int = 0,
) -> Strategy:
    """The approval rate, bad rate, loss and profit at every cut-off, and the best cut-off with its interval.

        profit = sum over approved goods of weight * exposure * margin
               - sum over approved bads of weight * exposure * lgd

    An applicant is approved at the cut-off or on its safer side.

    Args:
        card: A `Scorecard`, or a `ScoreColumn` for a score, a PD or a rating grade that is in the data.
        sample: Loans with their outcomes; best a hold-out.
        exposure: The amount lent, as a number or a column, which may be a derived one.
        margin: The share of the exposure that a good loan earns over its life, as a number or a column.
        lgd: The share of the exposure that a bad loan loses, likewise.
        max_bad_rate: A cap on the bad rate among the approved.
        min_approval_rate: A floor on the share approved.
        cutoff: A cut-off to set beside the best, on the score's own scale. By default the card's.
        default_rate: Reweight goods and bads to this bad rate.
        oversampled: For a card built on oversampled bads: whether this sample has them too, so that they are weighted
            back as the card's were. It must be given if the sample's bad rate leaves that in doubt.
        seed: Of the bootstrap, which resamples customers.

    Examples:
        >>> loans = pd.DataFrame({"score": [1] * 20 + [2] * 80, "bad": [1] * 12 + [0] * 88, "amount": 1000})
        >>> loans.loc[98:, "bad"] = 1
        >>> plan = sk.strategy(sk.ScoreColumn("score"), sk.Sample(loans, "bad"), exposure="amount", margin=0.1, lgd=0.5)
        >>> plan.best_cutoff, plan.table["profit"].tolist()
        (2.0, [1600.0, 6800.0])
    """
    if not isinstance(card, Scorecard | ScoreColumn):
        hint = f"ScoreColumn({card!r})" if isinstance(card, str) else "a Scorecard or a ScoreColumn"
        raise ScorecardError(f"A {type(card).__name__} has no cut-offs. Give {hint}, and then the sample.")
    check_sample(sample)
    limits = _checked_limits(max_bad_rate, min_approval_rate)
    check_share("default_rate", default_rate)
    check_number("default_rate", default_rate, 0, 1, optional=True, exclusive=True)
    check_number("seed", seed, 0, whole=True)
    if isinstance(card, Scorecard):
        sample = sample.with_derived(card.derivations)
        cutoff = card.cutoff if cutoff is None else cutoff
    sample, about_the_mix = real_mix_for([card], sample, oversampled if default_rate is None else False)
    terms = LoanTerms.of(sample, exposure, margin, lgd)
    scorer = CardScorer(card) if isinstance(card, Scorecard) else card.scorer_on(Samples(sample))
    chosen_score = None if cutoff is None else _as_score(cutoff, scorer.axis)

    loans = Loans(sample, scorer, terms)
    scores, by_score, unscored = loans.by_score()
    _check_score(card, sample, by_score)
    observed = Book.of(by_score)
    rate_note = [*about_the_mix, *_about_the_rate(card, default_rate, float(observed.bad_rate[0]))]
    book = observed.at_default_rate(default_rate)

    best = int(limits.best_in(book))
    uncertainty = None if best == NO_CHOICE else Uncertainty.of(loans, scores, book, limits, default_rate, seed)
    places = {"best": best} if uncertainty else {}
    if chosen_score is not None:
        places["chosen"] = int(np.searchsorted(scores, chosen_score))
    if uncertainty:
        places |= {"loosest": uncertainty.loosest, "strictest": uncertainty.strictest}
    places["approve_all"] = 0
    table = book.table()
    choices = table.iloc[list(places.values())].set_axis(pd.Index(list(places), name="choice"))
    scores_of_choices = [chosen_score if name == "chosen" else scores[place] for name, place in places.items()]
    choices.insert(0, "cutoff", scorer.axis.named(np.array(scores_of_choices, dtype=float)))
    table = table.iloc[:-1]  # the last row approves none
    table.insert(0, "cutoff", scorer.axis.named(scores.astype(float)))

    answer = words.about_the_best(choices, uncertainty, limits) if uncertainty else [words.why_no_best(book, limits)]
    paragraphs = [joined(answer)]
    if "chosen" in places:
        paragraphs.append(joined(words.about_the_chosen(choices, limits.met_by(book)[places["chosen"]], limits)))
    notes = [words.definition(terms, scorer.axis), *rate_note, *_about_the_sample(sample, unscored)]
    if uncertainty and uncertainty.loosest == 0 and not sample.history.inference:
        notes.append(say("strategy.at_the_edge"))
    cutoffs = dict(zip(places, choices["cutoff"].tolist(), strict=True))
    return Strategy(
        table=table,
        choices=choices,
        best_cutoff=cutoffs.get("best"),
        interval=(cutoffs["loosest"], cutoffs["strictest"]) if uncertainty else None,
        expected_profit=float(book.profit[best]) - uncertainty.optimism if uncertainty else None,
        profit_interval=uncertainty.profit_interval if uncertainty else None,
        optimism=uncertainty.optimism if uncertainty else None,
        default_rate=sample.bad_rate if about_the_mix else default_rate,
        rows_without_score=unscored,
        answer=paragraphs,
        notes=notes,
        axis=scorer.axis,
    )


def _checked_limits(max_bad_rate: float | None, min_approval_rate: float | None) -> Limits:
    check_share("max_bad_rate", max_bad_rate)
    check_share("min_approval_rate", min_approval_rate)
    return Limits(max_bad_rate, min_approval_rate)


def _as_score(cutoff: Cutoff, axis: ScoreAxis) -> float:
    """From the user's scale to the one on which higher is safer."""
    if axis.grades:
        if level_text(cutoff) not in axis.grades:
            raise ScorecardError(f"cutoff={cutoff!r} is not a grade. Give one of {listing(axis.grades, 30)}.")
        return -1.0 - axis.grades.index(level_text(cutoff))
    check_number("cutoff", cutoff)
    if axis.is_pd:
        check_share("cutoff", float(cutoff))
    return float(axis.shown(float(cutoff)))


def _check_score(card: Scorecard | ScoreColumn, sample: Sample, by_score: Mapping[str, np.ndarray]) -> None:
    """A column that ranks backwards, or scores only one outcome, gets the error that `validate` gives it."""
    if isinstance(card, Scorecard):
        return
    goods, bads = by_score["goods"], by_score["bads"]
    pairs, pairs_in_order = goods.sum() * bads.sum(), goods @ (np.cumsum(bads) - bads / 2)
    if not pairs or (card.direction_is_assumed and pairs_in_order < pairs / 2):
        measure_score(card, Samples(sample))


def _about_the_rate(card: Scorecard | ScoreColumn, given: float | None, observed: float) -> list[Text]:
    if given is not None:
        return [say("strategy.reweighted", observed=observed, rate=given)]
    if isinstance(card, Scorecard) and card.calibration is not None and not card.calibration.oversampled:
        return [say("strategy.other_climate", observed=observed, rate=card.calibration.default_rate)]
    return []


def _about_the_sample(sample: Sample, unscored: int) -> list[Text]:
    history, notes = sample.history, []
    if sample.roles.weight and not history.inference:
        notes.append(say("strategy.weighted", column=sample.roles.weight))
    if unscored:
        notes.append(say("strategy.unscored", rows=unscored))
    if history.inference:
        notes.append(say("strategy.inferred", method=history.inference["method"].replace("_", " ")))
    else:
        notes.append(say("strategy.booked_only"))
    if history.inference or (history.splits and not any(split["held_out"] for split in history.splits)):
        notes.append(say("strategy.development"))
    return notes


def _given_to_develop(options: Mapping[str, Any]) -> dict[str, Any]:
    return {name: options[name] for name in model_fields("strategy") if options[name] is not None}


def check_strategy(samples: Samples, options: Mapping[str, Any]) -> None:
    """The options of `develop` and the columns that they name, so that a slip does not cost the run."""
    given = _given_to_develop(options)
    if not given:
        return
    if missing := [f"{name}=" for name in ("margin", "lgd") if name not in given]:
        raise ScorecardError(f"{next(iter(given))}= asks for a strategy. Give {' and '.join(missing)} too.")
    _checked_limits(options["max_bad_rate"], options["min_approval_rate"])
    check_number("seed", options["seed"], 0, whole=True)
    sample = list(samples.values())[-1]
    terms = LoanTerms.of(sample, given.get("exposure", 1), given["margin"], given["lgd"])

    def read(batch: Batch) -> None:
        terms.amounts(batch, np.ones(len(batch), dtype=bool))

    sample.summarise(read, terms.columns)


def strategy_of_card(
    card: Scorecard, samples: Samples, options: Mapping[str, Any], oversampled: Collection[str]
) -> Strategy | None:
    """For `develop`: on the out-of-time sample, or else the test sample, or else development."""
    given = _given_to_develop(options)
    if not given:
        return None
    name = list(samples)[-1]
    result = strategy(
        card, samples[name], **given, cutoff=options["cutoff"], oversampled=name in oversampled, seed=options["seed"]
    )
    notes = [note for note in result.notes if note.key != "strategy.development"]
    if name == DEVELOPMENT:
        notes.append(say("strategy.development"))
    return replace(result, sample_name=name, notes=notes)
