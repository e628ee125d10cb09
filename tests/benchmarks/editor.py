"""How soon the editor answers an edit, through its server: python tests/benchmarks/editor.py [rows] [columns]"""

import json
import sys
import time
from urllib.request import Request, urlopen

import numpy as np
import pandas as pd
from portfolio import wide_portfolio

import scorecard_kit as sk
from scorecard_kit.editor.launch import session_on_result
from scorecard_kit.editor.server import serving


def main(rows=100_000, columns=20):
    frame = wide_portfolio(int(rows), int(columns))
    frame["date"] = pd.Timestamp("2023-01-01") + pd.to_timedelta(np.arange(len(frame)) % 720, unit="D")
    result = sk.develop(sk.Sample(frame, "bad", date="date"), solver="exact")
    with serving(session_on_result(result)) as link:

        def ask(path, body=None):
            request = Request(link + path, body and json.dumps(body).encode(), {"Content-Type": "application/json"})
            with urlopen(request) as response:
                return json.load(response)["state"]

        def wait_for(part, state):
            while state[part]["pending"]:
                state = ask(f"state?variable={state['variable']['name']}&after={state['tick']}")
            return state

        def split(name):
            state = ask(f"state?variable={name}")
            view = state["variable"]
            at = next(each["start"] for each in view["classes"][1:] if each["start"] not in view["cuts"])
            body = {
                "revision": state["revision"],
                "variable": name,
                "stamp": view["stamp"],
                "action": "split",
                "at": at,
            }
            start = np.array([time.perf_counter(), time.process_time()])
            return start, ask(f"edit?variable={name}", body)

        wait_for("findings", ask("state"))
        times = []
        for pace, parts in {"after a pause": ["card", "findings"], "during the last edit's checks": ["card"]}.items():
            for name in result.scorecard.variables[:4] * 2:
                start, state = split(name)
                times.append((pace, "table", *([time.perf_counter(), time.process_time()] - start)))
                for part in parts:
                    state = wait_for(part, state)
                    times.append((pace, part, *([time.perf_counter(), time.process_time()] - start)))
    table = pd.DataFrame(times, columns=["edit", "answer", "seconds", "cpu_seconds"])
    print(table.groupby(["edit", "answer"], sort=False).agg(["median", "max"]).round(3))


if __name__ == "__main__":
    main(*sys.argv[1:])
