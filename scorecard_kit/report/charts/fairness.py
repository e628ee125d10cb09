"""The chart of approval rates by group."""

from scorecard_kit.report.document import Chart, Series, Table
from scorecard_kit.report.score_tables import plain_band
from scorecard_kit.report.template import Template
from scorecard_kit.validation.fairness.figures import FairnessFigures


def approval_by_group(fairness: FairnessFigures, template: Template) -> Chart:
    """Groups that were not tested are pale."""
    rows = fairness.table.dropna(subset="approval_rate")
    labels = rows["column"] + ": " + [plain_band(group, template, of_variable=True) for group in rows["group"]]
    data = Table.of_data({"group": labels, "approval_rate": rows["approval_rate"], "tested": rows["tested"]})
    return Chart(
        template.say("approval_by_group", cutoff=fairness.cutoff),
        template.heading("group"),
        template.heading("approval_rate"),
        [Series("", "group", "approval_rate", data, "bar", emphasis="tested")],
        y_range=(0, 1),
        horizontal=True,
    )
