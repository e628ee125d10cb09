"""A value reaches the same bin whatever type its column has."""

import numpy as np
import pandas as pd
import pytest
from helpers import card_of, logistic_frame

import scorecard_kit as sk


@pytest.mark.parametrize(
    "convert",
    [
        pd.DataFrame.convert_dtypes,
        lambda frame: frame.convert_dtypes(dtype_backend="pyarrow"),
        lambda frame: frame.astype("category"),
        lambda frame: frame.astype(object),
        lambda frame: frame.astype({"flag": bool}),
        lambda frame: frame.astype({"flag": "boolean"}),
        lambda frame: frame.astype({"code": str, "amount": "string"}),
        lambda frame: (
            frame.astype({"code": float}).astype({"code": str}).assign(code=lambda f: f["code"].str.removesuffix(".0"))
        ),
        lambda frame: frame.iloc[:, ::-1],
    ],
)
def test_the_type_of_a_column_changes_no_score(convert):
    base = logistic_frame(1500, {"amount": 0.8, "flag": 0.8, "code": 0.8, "home": 0.8})
    frame = base.assign(
        amount=base["amount"].round(1).where(base.index % 9 > 0),
        flag=(base["flag"] > 0).astype(int),
        code=np.digitize(base["code"], [-0.5, 0.5]) * 10,
        home=pd.Series(np.where(base["home"] > 0, "rent", "own")).where(base.index % 7 > 0),
    )
    card = card_of(sk.Sample(frame, "bad", categorical=["code"]))
    expected = card.score(frame)
    pd.testing.assert_frame_equal(card.score(convert(frame)), expected)
    pd.testing.assert_frame_equal(card.score(convert(frame).iloc[[9]]), expected.iloc[[9]])
    pd.testing.assert_frame_equal(
        card_of(sk.Sample(convert(frame), "bad", categorical=["code"])).score(frame), expected
    )


def test_codes_match_by_value_only_where_spelling_is_lost():
    numbers = sk.Bins("code", "categorical", groups=(("1",), ("2",)))
    assert numbers.assign(pd.Series(["1.0", "02", "3"])).tolist() == [0, 1, 3]
    spelled = sk.Bins("code", "categorical", groups=(("01",), ("001",), ("02",)))
    assert spelled.assign(pd.Series(["001", "2"])).tolist() == [1, 4]
    assert spelled.assign(pd.Series([2])).tolist() == [2]
    with pytest.raises(sk.ScorecardError, match="'01' or '001'"):
        spelled.assign(pd.Series([1]))
