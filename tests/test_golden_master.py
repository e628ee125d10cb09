"""The demo's card, findings and pack stay as they are, and so do the other workbooks."""

import pytest
from golden_master import MASTERS, agrees, read


@pytest.mark.parametrize("name", MASTERS)
def test_every_cell_is_as_in_the_golden_master(name, tmp_path):
    golden, now = read(name), MASTERS[name](tmp_path)
    for golden_line, line in zip(golden, now, strict=False):
        assert agrees(golden_line, line), f"\nwas {golden_line}\nnow {line}"
    assert len(now) == len(golden)
