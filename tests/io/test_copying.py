"""A scored file spells its numbers as its source's format asks."""

import gzip
import zipfile

import pandas as pd
import pytest

import scorecard_kit as sk


def zipped(path):
    with zipfile.ZipFile(path.with_suffix(".zip"), "w") as archive:
        archive.write(path, path.name)
    return path.with_suffix(".zip")


def gzipped(path):
    packed = path.with_name(f"{path.name}.gz")
    packed.write_bytes(gzip.compress(path.read_bytes()))
    return packed


@pytest.mark.parametrize("pack", [lambda path: path, zipped, gzipped], ids=["plain", "zip", "gzip"])
@pytest.mark.parametrize(("ending", "first_row"), [("xlsx", '"1.5",10,'), ("csv", '"1,5";10;')])
def test_only_a_text_file_hands_on_its_decimal_comma(tmp_path, pack, ending, first_row):
    card = sk.read_points_table(pd.DataFrame({"variable": "x", "bin": ["< 2", ">= 2"], "points": [10, 20]}))
    applicants = pd.DataFrame({"x": ["1,5", "2,25", "0,75"], "name": ["Ann", "Bo", "Cy"]})
    source = tmp_path / f"applicants.{ending}"
    (applicants.to_excel if ending == "xlsx" else applicants.to_csv)(source, index=False)
    sk.score_file(card, pack(source), tmp_path / "scored.csv", keep=["x"])
    assert (tmp_path / "scored.csv").read_text().splitlines()[1].startswith(first_row)
