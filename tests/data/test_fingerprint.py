import pandas as pd

import scorecard_kit as sk
from scorecard_kit.data.fingerprint import fingerprint


def with_target(values):
    return pd.DataFrame({"x": range(len(values)), "status": values})


def test_the_fingerprint_follows_values_and_not_types():
    frame = with_target([0, 1, 0]).assign(kind=["a", None, "b"])
    original = fingerprint(sk.Sample(frame, "status"))
    assert fingerprint(sk.Sample(frame.convert_dtypes().iloc[:, ::-1], "status")) == original
    assert fingerprint(sk.Sample(frame.assign(x=[0, 1, 3]), "status")) != original
