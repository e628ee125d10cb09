"""What `develop` returns."""

from typing import Any

from scorecard_kit.core.display import as_html
from scorecard_kit.core.findings import FAIL, WARN
from scorecard_kit.core.storage import FilePath
from scorecard_kit.report.contents import About, Results
from scorecard_kit.report.template import load_template


class Development(Results):
    """The `Results` of `develop`, which can write their pack."""

    def to_excel(
        self, path: FilePath, *, template: FilePath | None = None, overwrite: bool = False, **about: Any
    ) -> None:
        """Write the model-development pack. The file appears whole or not at all.

        Args:
            template: A TOML file that changes keys of templates/pack.toml, or "committee" for the short summary.
            overwrite: Replace the file even if it is read-only, is not ours, or has additions that would be lost.
                Responses and sign-offs in an earlier pack are carried over either way.
            about: The analyst's own text, by the names in `About`: `name=`, `purpose=`, `owner=`...
        """
        from scorecard_kit.report.development import write_pack

        write_pack(
            self,
            path,
            load_template(template),
            About.from_options(about, self.samples["development"].columns),
            overwrite,
        )

    def _variable_table(self) -> str:
        points = self.scorecard.points.groupby("variable", sort=False)["points"].agg(
            fewest_points="min", most_points="max"
        )
        table = self.funnel.loc[points.index, ["bins", "iv", "trend"]].astype({"bins": int}).round(3).join(points)
        return table.to_string(index_names=False)

    def _repr_html_(self) -> str:
        return as_html(
            repr(self).partition("\n")[0],
            self.validation.performance[["rows", "bad_rate", "mean_pd", "gini", "ks", "psi"]],
            "Open findings",
            self.findings[self.findings["status"].isin([FAIL, WARN])],
        )

    def __repr__(self) -> str:
        variables, status = self.scorecard.variables, self.findings["status"]
        shown = self.validation.performance[["rows", "bad_rate", "gini", "ks", "psi"]].round(4)
        still_open = [
            "\n  " + ": ".join(filter(None, ["Failed" if row.status == FAIL else "Warning", row.variable, row.message]))
            for row in self.findings[status.isin([FAIL, WARN])].itertuples()
        ]
        return (
            f"Scorecard on {len(variables)} of {len(self.profile):,} candidates: {', '.join(variables)}\n\n"
            f"{shown.to_string(index_names=False)}\n\n{self._variable_table()}\n\n"
            f"Shrinkage of the log-odds: {self.model.shrinkage:.3f}\n\n"
            f"Findings: {(status == FAIL).sum()} failed, {(status == WARN).sum()} with a warning{''.join(still_open)}"
        )
