"""The whole job from Parquet: its time and memory, or its passes.

python tests/benchmarks/streamed.py time ROWS [FOLDER]
python tests/benchmarks/streamed.py passes [ROWS]

The files are made in FOLDER, if one is given, and are used again by a later run. It must hold no others.
"""

import sys
import tempfile
from pathlib import Path

from portfolio import developed, parquet_portfolio, peak_megabytes, timed, wide_portfolio

import scorecard_kit as sk

sys.path.append(str(Path(__file__).parents[1] / "support"))


def time(scratch, rows, folder=None):
    parquet_portfolio(folder or scratch, int(rows))
    seconds, card = timed(lambda: developed(sk.Sample.from_parquet(folder or scratch, "bad")))
    print(f"{seconds:.1f} s, peak {peak_megabytes():.0f} MB, {len(card.variables)} variables")


def passes(scratch, rows=250_000):
    from passes import counting_passes

    frame = wide_portfolio(int(rows), 20)
    with_text = frame.assign(x1="level " + frame["x1"].clip(upper=9).astype(str))
    with_ids = frame.assign(customer=frame.index // 2)
    books = {
        "numbers": (frame, {}),
        "a text column": (with_text, {}),
        "customers repeat": (with_ids, {"id": "customer"}),
    }
    for label, (book, roles) in books.items():
        book.to_parquet(path := Path(scratch, "book.parquet"))
        with counting_passes() as declaring:
            sample = sk.Sample.from_parquet(path, "bad", **roles)
        with counting_passes() as splitting:
            sides = sample.split(0.3, seed=1)
        with counting_passes() as developing:
            result = sk.develop(*sides)
        with counting_passes() as writing:
            result.to_excel(Path(scratch, f"{label}.xlsx"))
        print(f"{label}: declaring {declaring}; split {splitting}; develop {developing}; pack {writing}")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        {"time": time, "passes": passes}[sys.argv[1]](temporary, *sys.argv[2:])
