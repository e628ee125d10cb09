"""Copied columns and repeated rows."""

from scorecard_kit import selection


def test_relabelled_and_mirrored_columns_and_repeated_rows_are_found(flawed):
    copies = selection.duplicates(flawed)
    assert copies.table["copy_of"].dropna().to_dict() == {"relabelled": "grade", "mirrored": "x"}
    assert copies.details["rows"].to_numpy().tolist() == [[3000, 0], [3001, 1], [3002, 2]]
