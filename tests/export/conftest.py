"""A card that several exports' tests share."""

import pandas as pd
import pytest

import scorecard_kit as sk


@pytest.fixture(scope="module")
def towns():
    """A card whose names have capitals, and whose levels need more than ASCII and more than Latin-1."""
    bins = [["DEBTINC", "< 30.5", 50], ["DEBTINC", ">= 30.5", 20], ["Município", "São Paulo", 10]]
    bins += [["Município", "Łódź", 5], ["Município", "Essen", 3], ["Município", "Else", 1]]
    table = pd.DataFrame(bins, columns=["variable", "bin", "points"])
    return sk.read_points_table(table, base_score=40, base_odds=1, pdo=10)
