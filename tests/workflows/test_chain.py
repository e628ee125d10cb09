from functools import partial

import pandas as pd
import pytest
from helpers import as_frame, logistic_frame, read_tables

import scorecard_kit as sk
from scorecard_kit.cli import main
from scorecard_kit.workflows.stages import options_of


@pytest.fixture(scope="module")
def sample():
    return sk.Sample(logistic_frame(3000, {"a": 1, "b": 0.6, "c": 0.4, "d": 0.3, "noise": 0}).assign(fixed=1), "bad")


def test_methods_that_rank_alike_share_a_vote(sample):
    matrix = sk.screen(
        sample, methods=[(name, {"top": 2}) for name in ("discriminating_power", "anova_f", "pearson", "ks")]
    ).matrix
    assert matrix["votes"].to_dict() == {"a": 2, "b": 2, "c": 0, "d": 0, "noise": 0}
    assert matrix["anova_f_rank"].tolist() == matrix["pearson_rank"].tolist() == [1, 2, 3, 4, 5]


def test_each_stage_of_a_chain_is_in_the_funnel_and_the_pack(sample, tmp_path):
    chain = [
        {"method": "business_rules", "exclude": {"b": "Not allowed"}, "include": {"d": "Policy"}},
        "information_value",
        partial(sk.selection.information_value, top=1),
        (sk.selection.lasso, {"penalty": 0.001}),
    ]
    result = sk.develop(sample, chain=chain, solver="exact")
    assert result.scorecard.variables == ["d", "a"]
    assert result.funnel.loc[["b", "noise", "c"], "stage"].tolist() == [
        "business_rules",
        "information_value",
        "information_value_2",
    ]
    result.to_excel(tmp_path / "pack.xlsx")
    tables = read_tables(tmp_path / "pack.xlsx")
    assert as_frame(tables["methods"])["Method"].tolist() == ["Business rules", "IV", "IV 2", "LASSO"]
    assert as_frame(tables["funnel"]).set_index("Variable").loc["b", ["Stage", "Reason"]].tolist() == [
        "Business rules",
        "Excluded: Not allowed.",
    ]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"chain": ["laso"]}, "Did you mean 'lasso'"),
        ({"chain": []}, "empty"),
        ({"chain": ["ks"], "min_iv": 0.1}, "min_iv= has no effect"),
        ({"chain": [("stability", {"other": 1})]}, "no hold-out influences"),
        ({"chain": [("lasso", {"penalti": 1})]}, "'lasso' has no option 'penalti'. Did you mean 'penalty'"),
        ({"chain": [("ks", {"top": "2"})]}, "In the stage 'ks', top='2' is not valid. Give a whole number"),
        ({"chain": [("forward", {"p_enter": 5})]}, "In the stage 'forward', p_enter=5.*at most 1"),
    ],
)
def test_a_faulty_chain_is_refused(sample, options, message):
    with pytest.raises(sk.ScorecardError, match=message):
        sk.develop(sample, **options)


def test_the_options_of_every_method_can_be_read():
    for method in sk.selection.METHODS:
        assert {"variables", "cross_fit", "folds", "seed"} <= set(options_of(method)), method


def test_the_screen_command_prints_and_writes_the_votes(sample, tmp_path, capsys):
    sample.frame.to_csv(tmp_path / "loans.csv", index=False)
    out = tmp_path / "screen.xlsx"
    assert (
        main(
            [
                "screen",
                str(tmp_path / "loans.csv"),
                "--target",
                "bad",
                "--methods",
                "ks,lasso",
                "forward",
                "--out",
                str(out),
            ]
        )
        == 0
    )
    lines = [line.split() for line in capsys.readouterr().out.splitlines()]
    assert lines[:2] == [["ks", "lasso", "forward", "votes"], ["a", "yes", "yes", "yes", "3"]]
    tables = read_tables(out)
    assert tables["votes"][1] == ["a", 3, "Yes (1)", "Yes (1)", "Yes (1)"]
    assert tables["set_aside"][1][0] == "fixed"
    assert pd.crosstab(*(as_frame(tables["screening_detail"])[key] for key in ("Method", "Variable"))).shape == (3, 5)
