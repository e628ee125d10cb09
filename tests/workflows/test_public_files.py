"""Each public file, scored with its own card, gives the same by the command and in Python."""

import pytest
from helpers import shared

import scorecard_kit as sk
from scorecard_kit.cli import main
from scorecard_kit.core.applicants import expected_scores

MANGLED = ["margem_bruta_acumulada", "diferenca_percentual_risco", "percentualRisco"]
# The roles of each file, and any options that it is read with.
FILES = {
    "hmeq.csv": ({"target": "BAD"}, {}),
    "german.csv": ({"target": "creditability", "bad": "bad"}, {}),
    "taiwan.csv": ({"target": "default.payment.next.month", "categorical": ["EDUCATION", "PAY_0"]}, {}),
    "heloc.csv": ({"target": "RiskPerformance", "bad": "Bad", "special_codes": [-7, -8, -9]}, {}),
    "lending_club_2018.csv.gz": ({"target": "loan_status"}, {}),
    "polish.csv.gz": ({"target": "class"}, {}),
    "irish_applications.csv.gz": ({"target": "status", "bad": "B", "good": "G"}, {}),
    "india_companies.csv.gz": ({"target": "Default"}, {}),
    "nigeria_repeat_loans.csv.gz": ({"target": "bad"}, {}),
    "kaggle_customers.csv": ({"target": "label"}, {}),
    "kaggle_payments.csv": ({"target": "OVD_t1", "bad": 1, "good": 0}, {}),  # it has no outcome of its own
    "titanic.csv": ({"target": "Survived", "categorical": ["Pclass"]}, {}),
    "ionosphere.csv": ({"target": "35", "bad": "b"}, {"header_row": 0}),
    "as-saved/australian_semicolon_comma.csv": ({"target": "A15", "categorical": ["A4", "A5"]}, {}),
    "as-saved/bankloan_pt_cp1252.csv": ({"target": "Incumprimento"}, {"encoding": "cp1252"}),
    "as-saved/bankloan_zh.xls": ({"target": "违约"}, {}),
    "as-saved/bankloan_zh_utf8bom.csv": ({"target": "违约", "bad": "是"}, {}),
    "as-saved/credit_approval_title_rows.xlsx": ({"target": "Decision", "bad": "Reject"}, {}),
    "as-saved/hmeq.sas7bdat": ({"target": "BAD"}, {}),
    "as-saved/solicitacao_br_mangled_numbers.csv": ({"target": "risco_medio", "bad": 1, "ignore": MANGLED}, {}),
}


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore::scorecard_kit.ScorecardWarning")
@pytest.mark.parametrize("name", FILES)
def test_the_command_and_python_agree(name, tmp_path):
    path, (roles, reading) = shared(f"data/{name}"), FILES[name]
    frame = sk.read_table(path, **reading)
    card = sk.develop(
        sk.Sample(frame, **roles), solver="exact", cross_fit=False, max_candidates=12, p_enter=0.3
    ).scorecard
    card.save(tmp_path / "card.json")
    flags = [f"--{key.replace('_', '-')}={value}" for key, value in reading.items()]
    out = tmp_path / "out.csv"
    assert main(["score", str(tmp_path / "card.json"), str(path), "--out", str(out), "--prefix", "card_", *flags]) == 0
    found, expected = sk.read_table(out), expected_scores(card, frame)
    for figure in ("score", "pd", "unseen"):
        assert found[f"card_{figure}"].tolist() == pytest.approx(expected[figure].tolist(), rel=1e-12)
    assert expected_scores(card, found)["score"].tolist() == expected["score"].tolist()
