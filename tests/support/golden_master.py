"""The cards, findings and workbook cells that a change must keep, unless it means to change them.

After a change that is meant, run this file to write tests/golden again, and read the difference before committing it.
"""

import datetime
import json
import math
import tempfile
from pathlib import Path

import openpyxl

import scorecard_kit as sk
from scorecard_kit.cli import main

GOLDEN = Path(__file__).parents[1] / "golden"
DATE = "2025-01-31"


def cells_of(workbook):
    """A line for each row that holds anything. The libraries' versions and the day of the run are left out."""
    book = openpyxl.load_workbook(workbook)
    if "versions" in book.defined_names:
        ((sheet, cells),) = book.defined_names["versions"].destinations
        for _, version in (row[:2] for row in book[sheet][cells]):
            version.value = None
        ((sheet, cells),) = book.defined_names["versions_in_brief"].destinations
        book[sheet][cells][-1][0].value = None
    lines, today = [], datetime.date.today().isoformat()
    for sheet in book:
        for row in sheet.iter_rows():
            values = [
                None if isinstance(cell.value, datetime.date) or cell.value == today else cell.value for cell in row
            ]
            while values and values[-1] is None:
                values.pop()
            if values:
                lines.append([sheet.title, *values])
        lines.append([sheet.title, "charts", len(sheet._charts)])
    return lines


def demo(folder):
    """The card and the pack, which holds the findings."""
    assert main(["demo", "--out", str(folder / "demo.xlsx"), "--card", str(folder / "card.json")]) == 0
    card = json.loads((folder / "card.json").read_text("utf-8"))
    lines = [["card", key, card[key]] for key in ("scaling", "unseen_policy", "base_points", "development")]
    lines += [["card", "variable", variable] for variable in card["variables"]]
    return lines + cells_of(folder / "demo.xlsx")


def _samples():
    earlier, out_of_time = sk.simulated_sample(5000, seed=3).split_by_date("2024-07-01")
    return (*earlier.split(0.3, seed=3), out_of_time)


def review(folder):
    development, test, out_of_time = _samples()
    shortlist = ["utilisation", "age", "income", "channel", "contact_hour"]
    result = sk.review_shortlist(development, shortlist, test, out_of_time, resamples=3, shuffles=99, solver="exact")
    result.to_excel(folder / "review.xlsx", date=DATE)
    return cells_of(folder / "review.xlsx")


def monitoring(folder):
    card = sk.develop(_samples()[0], solver="exact").scorecard
    new = sk.simulate_portfolio(4000, seed=4)
    result = sk.monitor(card, new, date="opened", target="status", bad="Bad", good="Good")
    result.to_excel(folder / "monitoring.xlsx")
    # The checksum covers the last digits of the unrounded points, which differ between processors.
    lines = cells_of(folder / "monitoring.xlsx")
    return [["the card's own" if value == card.checksum else value for value in line] for line in lines]


def screening(folder):
    development = _samples()[0]
    sk.screen(development, sk.fit_binning(development, solver="exact")).to_excel(folder / "screening.xlsx")
    return cells_of(folder / "screening.xlsx")


MASTERS = {"demo": demo, "review": review, "monitoring": monitoring, "screening": screening}


def rounded(value):
    """To seven digits, beyond which libraries and processors differ."""
    if isinstance(value, dict):
        return {key: rounded(inner) for key, inner in value.items()}
    if isinstance(value, list):
        return [rounded(inner) for inner in value]
    return float(f"{value:.7g}") if isinstance(value, float) else value


def agrees(golden, now):
    if isinstance(golden, dict) and isinstance(now, dict):
        return golden.keys() == now.keys() and all(agrees(golden[key], now[key]) for key in golden)
    if isinstance(golden, list) and isinstance(now, list):
        return len(golden) == len(now) and all(map(agrees, golden, now))
    if isinstance(golden, int | float) and isinstance(now, int | float):
        return math.isclose(golden, now, rel_tol=1e-5, abs_tol=1e-9)
    return golden == now


def read(name):
    return [json.loads(line) for line in (GOLDEN / f"{name}.jsonl").read_text("utf-8").splitlines()]


if __name__ == "__main__":
    for name, make in MASTERS.items():
        with tempfile.TemporaryDirectory() as folder:
            lines = [json.dumps(rounded(line), ensure_ascii=False) for line in make(Path(folder))]
        (GOLDEN / f"{name}.jsonl").write_text("\n".join(lines) + "\n", "utf-8")
