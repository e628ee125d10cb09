"""What `review_shortlist` returns, and the verdict that follows from a variable's findings."""

from collections.abc import Sequence
from typing import Any

import pandas as pd

from scorecard_kit.core.display import as_html
from scorecard_kit.core.findings import FAIL, NOT_TESTED, PASS, WARN
from scorecard_kit.core.storage import FilePath
from scorecard_kit.report.contents import About, ReviewResults
from scorecard_kit.report.template import load_template


def verdict_table(names: Sequence[str], findings: pd.DataFrame) -> pd.DataFrame:
    """Drop on any failure, review on any warning, and otherwise keep."""
    rows = []
    for name in names:
        own = findings[findings["variable"] == name]
        count = own["status"].value_counts().reindex([FAIL, WARN, PASS, NOT_TESTED], fill_value=0)
        verdict, reasons = (
            "drop" if count[FAIL] else "review" if count[WARN] else "keep",
            own["message"][own["status"].isin([FAIL, WARN])],
        )
        passed = (
            f"It passed all {count[PASS]} checks that could be made"
            + f"; {count[NOT_TESTED]} lacked their input" * bool(count[NOT_TESTED])
        )
        rows.append((verdict, " ".join(dict.fromkeys(reasons)) or f"{passed}."))
    return pd.DataFrame(rows, pd.Index(names, name="variable"), ["verdict", "reasons"])


class Review(ReviewResults):
    """The results of `review_shortlist`, which can write their workbook."""

    @property
    def failed(self) -> bool:
        return bool((self.findings["status"] == FAIL).any())

    def to_excel(
        self, path: FilePath, *, template: FilePath | None = None, overwrite: bool = False, **about: Any
    ) -> None:
        """Write the review. `template`, `overwrite` and the analyst's text are as in `Development.to_excel`."""
        from scorecard_kit.report.review import write_review

        write_review(
            self,
            path,
            load_template(template),
            About.from_options(about, self.samples["development"].columns),
            overwrite,
        )

    def _repr_html_(self) -> str:
        return as_html(self.verdicts, "Open findings", self.findings[self.findings["status"].isin([FAIL, WARN])])

    def __repr__(self) -> str:
        width, found = max(map(len, self.verdicts.index)), self.findings
        lines = [f"{name:{width}}  {verdict:6}  {reasons}" for name, verdict, reasons in self.verdicts.itertuples()]
        others = found[found["status"].isin([FAIL, WARN]) & ~found["variable"].isin(self.verdicts.index)]
        lines += [
            f"{row.status.title()}: {row.variable}{': ' * bool(row.variable)}{row.message}"
            for row in others.itertuples()
        ]
        return "\n".join([*lines, f"Checks not tested: {found.loc[found['status'] == NOT_TESTED, 'check'].nunique()}"])
