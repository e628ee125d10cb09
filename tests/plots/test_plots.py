"""Each plot shows the figures of its result."""

import numpy as np
import pytest
from helpers import logistic_frame
from matplotlib.figure import Figure

import scorecard_kit as sk
from scorecard_kit import plots


def drawn(plot, *arguments, **options):
    ax = Figure().subplots()
    assert plot(*arguments, ax=ax, **options) is ax
    assert ax.get_title()
    ax.figure.draw_without_rendering()
    return ax


def heights(ax):
    return [bar.get_height() for bar in ax.patches]


def test_plots_of_variables_show_the_results(developed, loans):
    binning, runs = developed.binning, developed.selections
    ax, table = drawn(plots.bins, binning, "utilisation"), binning.table("utilisation")
    assert (heights(ax), list(ax.figure.axes[1].lines[1].get_ydata())) == (
        list(table["share"]),
        list(table["bad_rate"]),
    )
    assert [bar.get_width() for bar in drawn(plots.ranking, runs["information_value"], top=3).patches] == list(
        runs["information_value"].table["statistic"][:3]
    )
    np.testing.assert_array_equal(
        drawn(plots.correlation, developed.correlation).images[0].get_array(), developed.correlation
    )
    assert list(drawn(plots.stepwise_path, runs["forward"], measure="aic").lines[0].get_ydata()[1:]) == list(
        runs["forward"].steps["aic"]
    )
    lasso = sk.selection.lasso(loans[0], binning, variables=["age", "income"], penalty=0.001)
    pca = sk.selection.pca(loans[0], binning, variables=["age", "income"])
    assert sorted(text.get_text() for text in drawn(plots.lasso_path, lasso).get_legend().texts) == ["age", "income"]
    assert heights(drawn(plots.pca_variance, pca)) == list(pca.details["variance"]["share"])
    with pytest.raises(sk.ScorecardError, match="selection.lasso"):
        plots.lasso_path(pca)


def test_plots_of_performance_show_the_results(developed):
    check = developed.validation
    x, y = drawn(plots.roc, check).lines[1].get_data()
    assert np.diff(x) @ (y[1:] + y[:-1]) / 2 == pytest.approx(check.performance.at["test", "auc"], abs=0.002)
    assert np.ptp(drawn(plots.ks, check, sample="test").lines[2].get_ydata()) == pytest.approx(
        check.performance.at["test", "ks"]
    )
    assert sum(heights(drawn(plots.score_distribution, check))) == pytest.approx(2)
    np.testing.assert_allclose(
        drawn(plots.calibration, check).collections[0].get_offsets(),
        check.grades.query("sample == 'development'")[["pd", "bad_rate"]],
    )
    assert list(drawn(plots.psi, check).lines[2].get_ydata()) == list(
        check.periods.query("sample == 'out_of_time'")["psi"]
    )


def legend(ax):
    return [text.get_text() for text in ax.get_legend().texts]


def test_plots_state_the_figures_that_a_workbook_has_in_its_tables(developed):
    check = developed.validation
    test = check.performance.loc["test"]
    assert f"Test: Gini {test['gini']:.3f}" in legend(drawn(plots.roc, check))
    assert f"KS {test['ks']:.3f} at {test['ks_score']:g}" in legend(drawn(plots.ks, check, sample="test"))
    assert list(drawn(plots.psi, check).lines[-1].get_ydata()) == [0.1, 0.1]
    (above,) = drawn(plots.bins, developed.binning, "age").child_axes
    woe = developed.binning.table("age")["woe"]
    assert [label.get_text() for label in above.get_xticklabels()] == [f"{value:.2f}" for value in woe]


def test_the_lasso_path_marks_the_penalty_that_cross_validation_chose(developed, loans):
    run = sk.selection.lasso(loans[0], developed.binning, variables=["age", "income"])
    assert drawn(plots.lasso_path, run).lines[-1].get_xdata()[0] == run.details["chosen_penalty"].iloc[0, 0]


def test_the_ks_curves_of_a_pd_and_of_grades_start_at_the_riskiest():
    frame = logistic_frame(1500, {"x": 1})
    frame["risk"] = 1 / (1 + np.exp(1.5 - frame["x"]))
    frame["grade"] = np.array(list("ABC"))[np.digitize(frame["x"], [-0.5, 0.5])]
    sample = sk.Sample(frame, "bad")
    assert drawn(plots.ks, sk.validate(sk.ScoreColumn("risk", is_pd=True), sample)).xaxis_inverted()
    by_grade = drawn(plots.ks, sk.validate(sk.ScoreColumn("grade"), sample))
    assert [label.get_text() for label in by_grade.get_xticklabels()] == ["C", "B", "A"]


def test_users_text_stays_text():
    frame = logistic_frame(1500, {"<b>$x^$": 1})
    result = sk.develop(sk.Sample(frame, "bad"), solver="exact")
    drawn(plots.bins, result.binning, "<b>$x^$")
    for each in (result, result.binning, result.model, result.scorecard, result.selections["forward"]):
        assert "<table" in each._repr_html_()
        assert "&lt;b&gt;$x^$" in each._repr_html_()
        assert "<b>$x^$" in repr(each)
    assert "gini" in result.validation._repr_html_()
