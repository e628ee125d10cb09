"""Rows in equal rows out, or there is an error with the line: whole, and in the pieces that scoring reads."""

import re

import numpy as np
import pandas as pd
import pytest

import scorecard_kit as sk
from scorecard_kit.cli import main
from scorecard_kit.io import delimited
from scorecard_kit.io.chunks import file_chunks

NAMES = ["id", "income", "age", "name"]


def in_chunks(path, **options):
    frames = [
        pd.DataFrame({name: chunk.values(name) for name in chunk.table.column_names})
        for chunk in file_chunks(path, **options)
    ]
    return pd.concat(frames, ignore_index=True)


@pytest.fixture(autouse=True)
def small_chunks(monkeypatch):
    monkeypatch.setattr(delimited, "_BLOCK_BYTES", 8)


@pytest.fixture(params=[sk.read_table, in_chunks], ids=["whole", "in chunks"])
def read(request, tmp_path):
    def reader(rows, separator=",", header=NAMES, **options):
        lines = [row if isinstance(row, str) else separator.join(map(str, row)) for row in [header, *rows]]
        (tmp_path / "loans.csv").write_text("\n".join(lines) + "\n", encoding="utf-8")
        return request.param(tmp_path / "loans.csv", **options)

    return reader


def applicants(count=300, seed=0):
    random = np.random.default_rng(seed)
    return [
        [f"A{row}", int(random.lognormal(10, 0.5)), int(random.integers(18, 80)), str(random.choice(["Ann", "Bo Li"]))]
        for row in range(count)
    ]


def sums(rows):
    return [sum(row[1] for row in rows), sum(row[2] for row in rows)]


@pytest.mark.parametrize("row", [0, 99, 250, 299])
@pytest.mark.parametrize("column", [0, 3])
def test_a_quote_that_never_closes_is_named(read, row, column):
    rows = applicants()
    rows[row][column] = '"Big Joe'
    with pytest.raises(sk.ScorecardError, match=f"Line {row + 2} .*quote that never closes"):
        read(rows)


@pytest.mark.parametrize(("first", "second"), [(99, 249), (250, 251), (3, 5)])
@pytest.mark.parametrize("marks", [('"', '"'), ('"Big Joe', '"Little Al'), ('"Big Joe', 'a 12"')])
def test_two_stray_quotes_do_not_swallow_the_rows_between(read, first, second, marks):
    rows = applicants()
    rows[first][3], rows[second][3] = marks
    with pytest.raises(sk.ScorecardError, match=f"Line {first + 2} .*closes only on line {second + 2}"):
        read(rows, "\t")


def test_line_breaks_and_inch_marks_in_values_are_read_and_lines_still_count(read):
    rows = applicants()
    rows[5][3], rows[260][3], rows[270][3] = '"12 High St,\nHull"', '"says ""no""\n\ntwice"', '12" screen'
    assert read(rows)["name"][[5, 260, 270]].tolist() == ["12 High St, Hull", 'says "no" twice', '12" screen']
    rows[280:280] = ["", "A,1"]
    with pytest.raises(sk.ScorecardError, match=r"Row 286 .*'A,1'.*skip_rows=\[286\]"):
        read(rows)
    assert len(read(rows, skip_rows=[286])) == 300


def test_a_value_that_looks_like_rows_can_be_kept(read):
    rows = applicants(20)
    rows[5][3] = '"Flat 1\n2, High St, Hull, UK"'
    with pytest.raises(sk.ScorecardError, match=r"keep_rows=\[7\]"):
        read(rows)
    assert len(read(rows, keep_rows=[7])) == 20


@pytest.mark.slow
@pytest.mark.parametrize(
    ("place", "row"),
    [
        (0, ["A", "NoHit", "NoHit", "Ann"]),
        (0, ["A", ".A", ".B", "Ann"]),
        (0, ["-"] * 4),
        (150, ["-"] * 4),
        (300, ["-"] * 4),
        (300, ["Sum", 21000, 40, "Ann"]),
        (300, ["A300", 21000, 40, "Total"]),
        (150, ["Total Cleaning Ltd", 21000, 40, "Ann"]),
        (300, ["A300", "", "", ""]),
        (300, ["", 21000, 40, ""]),
    ],
)
def test_an_unusual_applicant_is_kept(read, place, row):
    rows = applicants()
    rows.insert(place, row)
    assert read(rows)["id"].fillna("").tolist() == [each[0] for each in rows]


@pytest.mark.parametrize("share_blank", [0.001, 0.1])
def test_round_amounts_that_add_up_by_chance_are_no_totals(tmp_path, share_blank):
    random, rows = np.random.default_rng(0), 50_000
    frame = pd.DataFrame({"home": np.where(random.random(rows) < share_blank, None, "own")})
    frame["loan"], frame["cards"] = random.lognormal(2, 0.8, rows).round() * 1000, random.poisson(1, rows)
    frame.to_csv(tmp_path / "loans.csv", index=False)
    assert len(sk.read_table(tmp_path / "loans.csv")) == rows


def test_a_level_named_average_is_no_total(read):
    rows = [[["Good", "Average", "Poor"][row % 3], *rest] for row, (_, *rest) in enumerate(applicants(299))]
    assert len(read(rows)) == 299


@pytest.mark.parametrize("each", [1, 1000])
def test_a_file_sorted_by_rating_may_end_in_average(read, each):
    ratings = np.repeat(["Good", "Poor", "Average"], each).tolist()
    rows = [[rating, *rest] for rating, (_, *rest) in zip(ratings, applicants(3 * each), strict=True)]
    rows[-1][1:3] = 900_000, 99
    if each > 1:
        rows[-500][3] = ""
    assert read(rows)["id"].tolist() == ratings


def test_an_average_under_ratings_is_still_known_by_its_amounts(read):
    rows = [[["Good", "Poor"][row % 2], *rest] for row, (_, *rest) in enumerate(ROWS)]
    with pytest.raises(sk.ScorecardError, match="row 302 looks like a total or an average"):
        read([*rows, ["Average", *MEANS, "Ann"]])


@pytest.mark.parametrize("place", [50, 250, 299])
@pytest.mark.parametrize("name", ["Min Chen", "Max Weber"])
def test_an_applicant_whose_name_starts_like_a_label_is_kept(read, name, place):
    rows = [[own, income, age, "rent"] for _, income, age, own in applicants()]
    rows[place][0], rows[place][3] = name, ""
    assert read(rows, header=["name", "income", "age", "home"])["name"].tolist() == [row[0] for row in rows]


def test_an_applicant_that_equals_numbered_names_is_kept(read):
    assert read([[1, 2], [4, 1]], header=[7, 8], header_row=0)["1"].tolist() == [7, 1, 4]


def test_a_first_applicant_of_words_is_not_taken_for_the_header(read):
    with pytest.raises(sk.ScorecardError, match="no header.*header_row=0"):
        read([["rent", "Hull"], ["own", "York"], ["rent", "York"]], header=["own", "Hull"])


@pytest.mark.parametrize(("header", "name"), [(["id", "income", "", ""], "Zed"), (["id", "", "", ""], "Ann")])
def test_a_header_with_unnamed_columns_is_not_taken_for_a_title(read, header, name):
    rows = [["B1", "NoHit", "Thin", name], *applicants()]
    with pytest.raises(sk.ScorecardError, match="header_row=1 or header_row=2"):
        read(rows, header=header)
    assert read(rows, header=header, header_row=1, keep_rows=[2])["id"].tolist() == [row[0] for row in rows]


ROWS = applicants()
MEANS = [round(total / 300, 1) for total in sums(ROWS)]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("place", "row"),
    [
        (300, ["Total", *sums(ROWS), ""]),
        (300, ["", *sums(ROWS), ""]),
        (300, ["", sums(ROWS)[0], "", ""]),
        (300, [300, *sums(ROWS), "all"]),
        (300, ["Average", *MEANS, ""]),
        (300, ["Average", 23000, 48, "-"]),
        (300, ["", *MEANS, ""]),
        (300, ["Mean", *MEANS, "all"]),
        (0, ["Total", *sums(ROWS), ""]),
        (0, ["", *sums(ROWS), ""]),
        (0, ["", sums(ROWS)[0], "", ""]),
        (0, ["All", *sums(ROWS), "Ann"]),
        (0, ["Portfolio", sums(ROWS)[0], MEANS[1], ""]),
        (300, ["TRAILER", 300, "", ""]),
        (300, ["TRL", 300, "", ""]),
        (300, ["Std dev", 13012.5, 17.9, ""]),
        (300, ["Skewness", 1.7, 0.1, ""]),
        (300, ["", "", 17, ""]),
        (150, ["North Total", *sums(ROWS[:150]), ""]),
        (150, ["", *sums(ROWS[147:150]), ""]),
        (150, ["North", *sums(ROWS[100:150]), "Ann"]),
        (150, ["----"] * 4),
        (150, ["Checked up to here", "", "", ""]),
        (300, ["Confidential", "", "", ""]),
        (0, ["", "EUR", "EUR", ""]),
        (0, ["A", "NoHit", "Thin", "Ann"]),
    ],
)
def test_a_doubtful_row_is_neither_dropped_nor_read_until_the_analyst_says(read, place, row):
    rows, line = [*ROWS[:place], row, *ROWS[place:]], place + 2
    with pytest.raises(sk.ScorecardError, match=rf"row {line} looks.*skip_rows=\[{line}\].*keep_rows=\[{line}\]"):
        read(rows)
    assert read(rows, skip_rows=[line]).to_numpy().tolist() == ROWS
    assert len(read(rows, keep_rows=[line])) == len(read(rows, keep_rows="all")) == 301


def test_remarks_beside_the_table_are_no_applicants(read):
    rows = [[*row, "", ""] for row in ROWS] + [["", "", "", "", "rate", 0.05]]
    with pytest.raises(sk.ScorecardError, match=r"row 302 looks like a note"):
        read(rows, header=[*NAMES, "", ""])


def test_a_total_of_many_rows_of_numbers_alone_is_named(read):
    rows = [row[1:3] for row in applicants(3000)]
    with pytest.raises(sk.ScorecardError, match=r"skip_rows=\[3002\]"):
        read([*rows, np.sum(rows, axis=0)], header=["income", "age"])


def test_one_error_lists_every_subtotal_and_leaving_out_one_excuses_no_other(read):
    rows = []
    for start in (0, 100, 200):
        rows += [*ROWS[start : start + 100], ["Subtotal", *sums(ROWS[start : start + 100]), ""]]
    for skipped in ([], [102]):
        with pytest.raises(sk.ScorecardError, match=r"skip_rows=\[102, 203, 304\]"):
            read(rows, skip_rows=skipped)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"skip_rows": 2}, "Give a list"),
        ({"skip_rows": [0]}, "counted from 1"),
        ({"skip_rows": ["Total"]}, "whole number"),
        ({"skip_rows": [400]}, "ends at row 301"),
        ({"skip_rows": [5], "keep_rows": [5]}, "in both"),
    ],
)
def test_rows_that_cannot_be_meant_are_refused(read, options, message):
    with pytest.raises(sk.ScorecardError, match=message):
        read(ROWS, **options)


@pytest.mark.parametrize("ending", ["csv", "xlsx"])
def test_scoring_keeps_a_blank_applicant_but_not_the_blank_rows_after_the_last(tmp_path, ending):
    blank, path = [None] * 4, tmp_path / f"loans.{ending}"
    frame = pd.DataFrame([blank, *ROWS[:9], *[blank] * 900, *ROWS[9:], blank, blank], columns=NAMES)
    frame.to_csv(path, index=False) if ending == "csv" else frame.to_excel(path, index=False)
    pd.testing.assert_frame_equal(in_chunks(path), frame[:-2], check_dtype=False)
    assert len(sk.read_table(path)) == 300
    assert len(sk.read_table(path, keep_rows="all")) == 1201


@pytest.mark.parametrize("reader", [sk.read_table, in_chunks])
@pytest.mark.parametrize("stray", [[None, None, 17, None], ["Q4", 17, None, None]])
def test_stray_cells_below_a_sheet_make_no_applicants_of_the_rows_between(tmp_path, reader, stray):
    pd.DataFrame([*ROWS, *[[None] * 4] * 98, stray], columns=NAMES).to_excel(tmp_path / "loans.xlsx", index=False)
    with pytest.raises(sk.ScorecardError, match=r"row 400 looks like a note.*skip_rows=\[400\]"):
        reader(tmp_path / "loans.xlsx")
    assert reader(tmp_path / "loans.xlsx", skip_rows=[400]).to_numpy().tolist() == ROWS


def test_scoring_keeps_the_empty_line_of_a_single_column(tmp_path):
    (tmp_path / "ages.csv").write_text("age\n30\n\n40\n\n")
    assert in_chunks(tmp_path / "ages.csv")["age"].fillna(0).tolist() == [30, 0, 40]


def test_a_late_value_settles_the_type_of_every_chunk(tmp_path):
    early = ["1.200", "7", "01/02/2024", "5", "", "1", "true", ""]
    late = ["1.200,5", "007", "13/02/2024", "NoHit", "x", "", "false", "beside"]
    lines = ["amount;branch;day;bureau;rare;count;flag;"]
    lines += [";".join([*early[:3], str(row % 40), *early[4:]]) for row in range(2000)]
    (tmp_path / "loans.csv").write_text("\n".join([*lines, ";".join(late)]))
    chunks, whole = list(file_chunks(tmp_path / "loans.csv")), sk.read_table(tmp_path / "loans.csv")
    assert len(chunks) > 5
    assert (chunks[0].decimal, whole["amount"][0], whole["day"][0].month) == (",", 1200, 2)
    for name in whole:
        pd.testing.assert_series_equal(chunks[0].values(name), whole[name][: len(chunks[0].table)], check_names=False)


def damaged(rows, random, separator):
    """As people do it: a stray quote, a short row, a note or a subtotal, once or several times."""
    cells = [[str(cell) for cell in row] for row in rows]
    added = {}
    for _ in range(random.integers(1, 4)):
        row = int(random.integers(2, len(rows)))
        column, damage = int(random.integers(len(cells[row]))), random.choice(["quote", "short", "note", "subtotal"])
        if damage == "quote":
            cells[row][column] = random.choice(['"', '"Big Joe', 'Joe"', '"Big" Joe']) if column else f'"A{row}'
        elif damage == "short":
            cells[row] = cells[row][: max(column, 1)]
        elif damage == "note":
            note = random.choice(["Checked by the branch", "Source: core system", '"Provisional', "DRAFT"])
            added[row] = [note, *[""] * random.choice([0, 3])]
        else:
            label = random.choice(["", "Subtotal", "Total", "Sum", "East Total"])
            added[row] = [label, *map(str, sums(rows[random.integers(row - 1) : row + 1])), ""]
    lines = []
    for row, own in enumerate(cells):
        lines += [own, added[row]] if row in added else [own]
    return [separator.join(line) for line in lines]


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(10))
def test_a_damaged_file_gives_every_applicant_or_an_error_with_the_line(read, seed):
    random = np.random.default_rng(seed)
    for _ in range(15):
        rows, separator = applicants(random.choice([6, 40, 400]), random.integers(1000)), random.choice(list(",;\t|"))
        assert read(rows, separator).to_numpy().tolist() == rows
        try:
            outcome = read(damaged(rows, random, separator), separator)["id"].tolist()
        except sk.ScorecardError as error:
            outcome = str(error)
        assert outcome == [row[0] for row in rows] or re.search(r"(?i)\b(?:line|row) \d+", str(outcome)), outcome


def test_the_rows_left_out_reach_the_command_the_settings_and_the_replay(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    frame = pd.DataFrame(applicants(600), columns=NAMES)
    frame["bad"] = (np.random.default_rng(1).random(600) < frame["age"] / 150).astype(int)
    frame.to_csv("loans.csv", index=False)
    with open("loans.csv", "a") as file:
        file.write(f"Total,{frame['income'].sum()},,,\n")
    assert main(["init", "loans.csv", "--target", "bad"]) == 2
    assert "--skip-rows" in capsys.readouterr().err
    assert main(["init", "loans.csv", "--target", "bad", "--skip-rows", "602"]) == 0
    settings = (tmp_path / "model.toml").read_text()
    assert "\nskip_rows = [602]" in settings
    assert main(["develop", "model.toml"]) == 0
    assert main(["replay", "model.xlsx", "loans.csv"]) == 0
    assert main(["score", "model.json", "loans.csv", "--out", "scored.csv", "--skip-rows=-1"]) == 0
    assert sk.read_table("scored.csv")["id"].tolist() == frame["id"].tolist()

    (tmp_path / "model.toml").write_text(settings.replace("# test_file", "test_file"))
    assert main(["develop", "model.toml"]) == 2
    assert "skip_rows and several files" in capsys.readouterr().err


def test_dashes_and_blanks_under_the_names_may_be_units(tmp_path):
    (tmp_path / "loans.csv").write_text("id,age,town\n,-,\n" + "".join(f"A{row},{20 + row},Hull\n" for row in range(9)))
    with pytest.raises(sk.ScorecardError, match="row 2 looks like .*units"):
        sk.read_table(tmp_path / "loans.csv")
