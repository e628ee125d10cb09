import numpy as np
import pandas as pd
import pytest
from scipy.stats import chi2

import scorecard_kit as sk
from scorecard_kit.core.applicants import edge_applicants, expected_scores


def table(*bins):
    return pd.DataFrame({"Characteristic": "age", "Attribute": bins, "Points": 10 * np.arange(1, len(bins) + 1)})


@pytest.mark.slow
def test_our_own_points_load_and_validate_alike(developed, loans, tmp_path):
    card = developed.scorecard
    card.points.to_csv(tmp_path / "points.csv", index=False)
    developed.to_excel(tmp_path / "pack.xlsx")
    applicants, scaling = edge_applicants(card), {"base_score": 600, "base_odds": 50, "pdo": 20}
    for theirs in (
        sk.read_points_table(tmp_path / "points.csv", **scaling),
        sk.read_points_table(tmp_path / "pack.xlsx", sheet="Scorecard", **scaling),
    ):
        expected = expected_scores(card, applicants).drop(columns="unseen")  # a table of points does not mark them
        pd.testing.assert_frame_equal(theirs.score(applicants, points=True), expected)
        performance, ours = sk.validate(theirs, *loans).performance, developed.validation.performance.copy()
        # Nothing says that a table's points were fitted on these rows, so the test keeps all its degrees of freedom.
        ours.at["development", "hosmer_lemeshow_p_value"] = chi2.sf(ours.at["development", "hosmer_lemeshow"], 10)
        of_out_of_fold = ["gini_out_of_fold", "gini_drop", "gini_drop_p_value"]  # which a table does not hold
        pd.testing.assert_frame_equal(performance.drop(columns=of_out_of_fold), ours.drop(columns=of_out_of_fold))


@pytest.mark.parametrize(
    ("bins", "points"),
    [
        (["(-inf, 30)", "[30, 40)", "[40, inf)"], [10, 20, 20, 30, 30]),
        (["(-inf,30]", "(30,40]", "(40,Inf]"], [10, 10, 20, 20, 30]),
        (["> 40", "30 <= age <= 40", "<30"], [30, 20, 20, 20, 10]),
        (["low - 29", "30 to 39", "40+"], [10, 20, 20, 30, 30]),
        (["\u2264 29", "(29, 30)", "30", "(30, inf)"], [10, 30, 40, 40, 40]),
    ],
)
@pytest.mark.parametrize("dtype", ["float64", "float32"])
def test_intervals_as_people_write_them(bins, points, dtype, tmp_path):
    card = sk.read_points_table(table(*bins))
    assert card.score(pd.DataFrame({"age": [29, 30, 30.001, 40, 41]}, dtype=dtype))["score"].tolist() == points
    card.save(tmp_path / "card.json")
    assert sk.Scorecard.load(tmp_path / "card.json") == card


@pytest.mark.parametrize(
    ("bins", "message"),
    [
        (["< 30", "[35, inf)"], "'age' leave a gap: '< 30' in row 2 and .* in row 3"),
        (["< 30", "> 30"], "leave a gap"),
        (["<= 30", ">= 30"], "overlap"),
        (["< 30", "30 - 40", "40 - 50", "> 50"], "overlap"),
        (["[18, 30)", "[30, inf)"], "gap below"),
        (["(-inf, 30)", "[30, inf)", "young"], "row 4 .* no interval"),
        (["own; rent", "rent"], "'rent' of 'age' is in more than one place"),
        (["own", "Missing", "rent or Missing"], "overlap"),
    ],
)
def test_gaps_and_overlaps_are_errors(bins, message):
    with pytest.raises(sk.ScorecardError, match=message):
        sk.read_points_table(table(*bins))


def test_base_points_levels_and_what_the_table_lacks(loans):
    rows = [
        ["basepoints", None, 400],
        ["housing", "Owner%,%Mortgage", 20.5],
        [None, "['Tenant' 'With family']", -3],
        ["utilisation", "< 50 or Missing", 12],
        [None, ">= 50", 0],
        [None, "Special -9", -7],
    ]
    source = pd.DataFrame(rows, columns=["variable", "bin", "points"])
    card, applicants = (
        sk.read_points_table(source),
        pd.DataFrame({"housing": ["Owner", "Tenant"], "utilisation": [None, -9]}),
    )
    assert card.score(applicants)["score"].tolist() == [432.5, 390]
    assert card.score(applicants)["pd"].isna().all()
    with pytest.raises(sk.ScorecardError, match="'housing' has 'Boat'"):
        card.score(applicants.assign(housing="Boat"))
    with pytest.warns(sk.ScorecardWarning, match="worst points"):
        assert sk.read_points_table(source, unseen="worst").score(applicants.assign(housing=None))[
            "score"
        ].tolist() == [409, 390]
    performance = sk.validate(card, *loans).performance
    assert (performance["gini"] > 0.1).all()
    assert performance["mean_pd"].isna().all()
    assert sk.with_development(card, loans[0]).reasons(applicants)["reason_1"].tolist()[1] == "utilisation"


def test_intervals_in_words_are_levels_in_anyone_elses_table(tmp_path):
    levels = ["Under 25", "25 to under 40", "40 or more"]
    table = pd.DataFrame({"variable": "band", "bin": levels, "points": [10, 20, 30]})
    table.to_excel(tmp_path / "theirs.xlsx", index=False)
    for source in (table, tmp_path / "theirs.xlsx"):
        assert sk.read_points_table(source).score(pd.DataFrame({"band": levels}))["score"].tolist() == [10, 20, 30]


@pytest.mark.slow
def test_a_pack_tells_its_levels_from_its_intervals(tmp_path):
    frame = pd.DataFrame({"band": ["Under 25", "25 or more"] * 600, "count": [0, 0, 1, 1, 2, 2] * 200})
    frame["bad"] = np.random.default_rng(0).random(1200) < 0.1 + 0.1 * frame["count"] + 0.2 * (frame.index % 2)
    result = sk.develop(sk.Sample(frame, "bad"), variables=["band", "count"], solver="exact")
    result.to_excel(tmp_path / "pack.xlsx")
    card = sk.read_points_table(tmp_path / "pack.xlsx", sheet="Scorecard")
    assert [card.characteristics[name].bins.kind for name in ("band", "count")] == ["categorical", "numeric"]
    assert card.score(frame)["score"].tolist() == result.scorecard.score(frame)["score"].tolist()
