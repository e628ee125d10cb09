"""What all exports say about the card that they come from."""

import json

import pytest
from helpers import STORED

import scorecard_kit as sk


@pytest.mark.parametrize("version", [1, 2])
def test_every_export_names_the_checksum_of_the_saved_card(version):
    path = STORED / f"card_v{version}.json"
    card, checksum = sk.Scorecard.load(path), json.loads(path.read_text())["checksum"]
    for text in (sk.export.sql(card), sk.export.sas(card), sk.export.pmml(card), sk.export.self_check(card)):
        assert checksum in text
    assert card.with_reasons({"housing": "Home"}).checksum != checksum


def test_a_card_has_its_checksum_before_it_is_saved(towns, tmp_path):
    before = towns.checksum
    towns.save(tmp_path / "card.json")
    assert json.loads((tmp_path / "card.json").read_text())["checksum"] == before
