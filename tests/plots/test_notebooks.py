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
    lasso, pca = (
        method(loans[0], binning, variables=["age", "income"]) for method in (sk.selection.lasso, sk.selection.pca)
    )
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


def test_users_text_stays_text():
    frame = logistic_frame(1500, {"<b>$x^$": 1})
    result = sk.develop(sk.Sample(frame, "bad"), solver="exact")
    drawn(plots.bins, result.binning, "<b>$x^$")
    for each in (result, result.binning, result.model, result.scorecard, result.selections["forward"]):
        assert "<table" in each._repr_html_()
        assert "&lt;b&gt;$x^$" in each._repr_html_()
        assert "<b>$x^$" in repr(each)
    assert "gini" in result.validation._repr_html_()
