"""The card and then the findings of the latest draft, worked out in the background by `develop`'s own steps."""

import threading
import traceback
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import pandas as pd

from scorecard_kit.core.counts import gini
from scorecard_kit.core.errors import ScorecardError
from scorecard_kit.core.findings import OPEN
from scorecard_kit.core.scorecard import Scorecard
from scorecard_kit.core.stopping import NoLongerWanted, only_while
from scorecard_kit.core.tables import rows_of
from scorecard_kit.editor.draft import Draft
from scorecard_kit.editor.opened import Opened
from scorecard_kit.workflows.develop import follow
from scorecard_kit.workflows.final_card import final_card
from scorecard_kit.workflows.modelling import Modelling, build_model
from scorecard_kit.workflows.recipe import Recipe

_FITS_KEPT = 30  # so that undo is immediate
_ANY_REASON = "Set in the editor."  # no figure depends on a reason


@dataclass(eq=False)
class Fit:
    """A draft's card, or why it has none. The findings come later, and are the open ones."""

    draft: Draft
    modelling: Modelling | None = None
    card: Scorecard | None = None
    error: str = ""
    findings: list[dict[str, Any]] | None = None
    on_hold_outs: pd.DataFrame | None = None

    @property
    def gini(self) -> float | None:
        """Of the printed points, on the development sample."""
        return self.card.scaling.sign * gini(self.card.development_counts) if self.card else None


class Refitter:
    """One thread does the work, and gives it up as soon as another draft is wanted.

    Attributes:
        first: The fit of the model as it was opened.
        latest: That of the draft that is wanted, or while that is being made, the one before.
        fitting: Held during any fit on the sample. Two at once would start from each other's coefficients.
    """

    def __init__(self, opened: Opened, changed: threading.Condition, announce: Callable[[], None]) -> None:
        self._opened, self._changed, self._announce = opened, changed, announce
        self.fitting = threading.Lock()
        self.first = self.latest = self._fit(Draft())
        self._fits = {Draft().key: self.first}
        self._wanted: tuple[Draft, bool] | None = None
        self._stopped = False
        self._thread = threading.Thread(target=self._work, name="scorecard-kit refit", daemon=True)
        self._thread.start()

    def want(self, draft: Draft, with_hold_outs: bool) -> None:
        """Call it with `changed` held."""
        self._wanted = draft, with_hold_outs
        self.latest = self.fit_of(draft) or self.latest
        self._changed.notify_all()

    def pause(self) -> None:
        """Leave the processor to an edit's table, until the next `want`."""
        self._wanted = None

    def stop(self) -> None:
        with self._changed:
            self._stopped, self._wanted = True, None
            self._changed.notify_all()
        self._thread.join()

    def fit_of(self, draft: Draft) -> Fit | None:
        return self._fits.get(draft.key)

    def is_checked(self, draft: Draft, with_hold_outs: bool) -> bool:
        fit = self.fit_of(draft)
        if fit is None:
            return False
        return bool(fit.error) or (fit.findings is not None and with_hold_outs == (fit.on_hold_outs is not None))

    def _has_work(self) -> bool:
        return self._stopped or (self._wanted is not None and not self.is_checked(*self._wanted))

    def _work(self) -> None:
        while True:
            with self._changed:
                self._changed.wait_for(self._has_work)
                wanted = self._wanted
            if self._stopped:
                return
            if wanted is not None:
                self._next_step(wanted)

    def _next_step(self, wanted: tuple[Draft, bool]) -> None:
        draft, with_hold_outs = wanted
        earlier = self.fit_of(draft)
        try:
            with self.fitting, only_while(lambda: self._wanted == wanted):
                fit = self._checked(earlier, with_hold_outs) if earlier else self._fit(draft)
        except NoLongerWanted:
            return
        with self._changed:
            self._fits[draft.key] = fit
            if earlier is self.first:
                self.first = fit
            if self._wanted == wanted:
                self.latest = fit
            if len(self._fits) > _FITS_KEPT:
                del self._fits[next(key for key, each in self._fits.items() if each not in (self.first, self.latest))]
            self._announce()

    def _recipe(self, draft: Draft) -> Recipe:
        return self._opened.recipe_with(draft.changes(lambda _: _ANY_REASON, (), self._opened.columns))

    def _fit(self, draft: Draft) -> Fit:
        try:
            recipe = self._recipe(draft)
            settings = recipe.settings.in_effect(bins_supplied=recipe.binning is not None)
            modelling = recipe.modelling
            if modelling is None or not modelling.holds_for(recipe.binning, settings, recipe.policy):
                modelling = build_model(self._opened.sample, recipe.binning, settings, recipe.policy)
            return Fit(draft, modelling, final_card(modelling.fitted.model, settings))
        except Exception as error:
            return Fit(draft, error=explained(error))

    def _checked(self, fit: Fit, with_hold_outs: bool) -> Fit:
        recipe = replace(self._recipe(fit.draft), modelling=fit.modelling)
        try:
            result = follow(recipe if with_hold_outs else replace(recipe, test=None, out_of_time=None))
        except Exception as error:
            return replace(fit, error=explained(error))
        findings = result.findings[result.findings["status"].isin(OPEN)]
        listed = [dict(row) for row in rows_of(findings[["id", "check", "variable", "status", "message"]])]
        return replace(fit, findings=listed, on_hold_outs=result.validation.performance if with_hold_outs else None)


def explained(error: Exception) -> str:
    """Any other error is a fault of ours. Its text might quote rows, so it stays in the terminal."""
    if isinstance(error, ScorecardError):
        return str(error)
    traceback.print_exception(error)
    return f"scorecard-kit met a {type(error).__name__}, which it has printed where you started the editor."
