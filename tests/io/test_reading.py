import pandas as pd
import pytest

import scorecard_kit as sk
from scorecard_kit.data.fingerprint import fingerprint


def read(tmp_path, text, **options):
    path = tmp_path / "loans.csv"
    path.write_bytes(text if isinstance(text, bytes) else text.encode())
    return sk.read_table(path, **options)


@pytest.mark.parametrize("ending", ["csv", "csv.gz", "xlsx", "parquet"])
def test_every_format_gives_the_same_sample(tmp_path, ending):
    frame, path = sk.simulate_portfolio(300), tmp_path / f"loans.{ending}"
    {"xlsx": frame.to_excel, "parquet": frame.to_parquet}.get(ending, frame.to_csv)(path, index=False)
    roles = {"target": "status", "bad": "Bad", "good": "Good", "id": "customer_id", "date": "opened"}
    assert fingerprint(sk.Sample(sk.read_table(path), **roles)) == fingerprint(sk.Sample(frame, **roles))


def test_categories_survive_and_missing_words_among_numbers_do_not(tmp_path):
    frame = read(
        tmp_path,
        (
            "country,housing,branch,n\nNA,None,01,NA\nDE,Own,001,NULL\nFR,,1,Missing\nNA,Own,2,#N/A\nDE,Own,2,.\nDE,Own,2,7\n"
        ),
    )
    assert frame.iloc[0, :3].tolist() == ["NA", "None", "01"]
    assert frame["branch"].nunique() == 4
    assert frame["n"].isna().tolist() == [True] * 5 + [False]


def test_long_ids_stay_exact(tmp_path):
    ids = read(tmp_path, "id,x\n1234567890123456789,1\n,2\n1234567890123456788,3\n")["id"]
    assert [str(ids[0]), str(ids[2])] == ["1234567890123456789", "1234567890123456788"]


def test_no_column_shifts_or_hides(tmp_path):
    assert read(tmp_path, "a,b\n1,2,\n3,4,\n").to_dict("list") == {"a": [1, 3], "b": [2, 4]}
    with pytest.raises(sk.ScorecardError, match="columns named 'a'"):
        read(tmp_path, "a,b,a\n1,2,3\n")
    with pytest.raises(sk.ScorecardError, match="loans.csv"):
        read(tmp_path, "a,b\n1,2,3\n4,5,6\n")


def test_the_encoding_is_not_guessed(tmp_path):
    text = "educação,x\nmédio,1\n".encode("cp1252")
    with pytest.raises(sk.ScorecardError, match="encoding="):
        read(tmp_path, text)
    assert read(tmp_path, text, encoding="cp1252").loc[0, "educação"] == "médio"


def test_several_sheets_need_a_name(tmp_path):
    with pd.ExcelWriter(tmp_path / "two.xlsx") as book:
        for name in ("first", "second"):
            pd.DataFrame({name: [1, 2], "other": [3, 4]}).to_excel(book, sheet_name=name, index=False)
    with pytest.raises(sk.ScorecardError, match="'first', 'second'.*sheet="):
        sk.read_table(tmp_path / "two.xlsx")
    assert list(sk.read_table(tmp_path / "two.xlsx", sheet="second")) == ["second", "other"]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", b""),
        ("a.csv", b"x,y\n"),
        ("a.xlsx", b"text"),
        ("a.parquet", b"text"),
        ("a.csv.gz", b"text"),
        ("a.pdf", b"text"),
    ],
)
def test_a_broken_file_is_named(tmp_path, name, content):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(sk.ScorecardError, match=name):
        sk.read_table(tmp_path / name)


@pytest.mark.parametrize("reader", [sk.read_table, lambda rows: sk.Sample.from_parquet(rows, "bad")])
def test_a_frame_in_place_of_a_path_is_told_where_frames_go(reader):
    with pytest.raises(sk.ScorecardError, match="path of a file and got DataFrame.*to Sample"):
        reader(pd.DataFrame({"bad": [0, 1]}))
