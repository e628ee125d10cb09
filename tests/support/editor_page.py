"""The editor as its tests use it: a project on disk, a client of its server, and Chromium."""

import http.client
import json
import shutil
from contextlib import contextmanager
from urllib.parse import urlencode, urlsplit

from helpers import unavailable

import scorecard_kit as sk

SETTINGS = """\
# Personal loans
[data]
file = "loans.csv"  # as extracted

[sample]
target = "status"
bad = "Bad"
good = "Good"
date = "{date}"

[binning]
solver = "exact"

[selection]
variables = ["utilisation", "age", "income", "housing", "purpose", "currency"]
"""
QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]


def project_in(folder, more=""):
    loans = sk.simulate_portfolio(4000, seed=1)
    loans.to_csv(folder / "loans.csv", index=False)
    path = folder / "model.toml"
    path.write_text(SETTINGS.format(date=sk.simulated_sample(200).roles.date) + more, "utf-8")
    return path


class Client:
    """Does what the page does, and keeps all that it was sent."""

    def __init__(self, link):
        self.address, self.received, self.keystroke = urlsplit(link), "", 0

    def send(self, method, path, body=None, headers=None):
        connection = http.client.HTTPConnection(self.address.hostname, self.address.port, timeout=120)
        try:
            full = path if path.startswith("/") else self.address.path + path
            connection.request(method, full, body, {"Content-Type": "application/json", **(headers or {})})
            response = connection.getresponse()
            response.text = response.read().decode()
        finally:
            connection.close()
        self.received += response.text
        return response

    def state(self, variable="", **more):
        return json.loads(self.send("GET", f"state?{urlencode({'variable': variable, **more})}").text)["state"]

    def settled(self, variable="", part="findings"):
        state = self.state(variable)
        while state[part]["pending"]:
            state = self.state(variable, after=state["tick"])
        return state

    def post(self, command, **body):
        if "revision" not in body:
            body["revision"] = self.state()["revision"]
        response = self.send("POST", f"{command}?{urlencode({'variable': body.get('variable', '')})}", json.dumps(body))
        return {"status": response.status, **json.loads(response.text)}

    def edit(self, variable, action, **details):
        stamp = self.settled(variable, "card")["variable"]["stamp"]
        answer = self.post("edit", variable=variable, action=action, stamp=stamp, **details)
        assert answer["status"] == 200, answer["error"]
        return answer["state"]

    def reason(self, variable, text, kind="bins", tab="one", was=""):
        self.keystroke += 1
        return self.post("reason", variable=variable, kind=kind, text=text, tab=tab, was=was, keystroke=self.keystroke)


@contextmanager
def chromium():
    if not shutil.which("chromium"):
        unavailable("Chromium is not installed.")
    try:
        from playwright.sync_api import sync_playwright
    except ImportError:
        unavailable("Playwright is not installed.")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=QUIET)
        yield browser
        browser.close()


def settle(page, revision):
    """Wait until the page shows this revision, with its card and its findings."""
    page.wait_for_selector(f"body[data-revision='{revision}'][data-working='']")


def drag(page, handle, pixels):
    box = handle.locator(".flag").bounding_box()
    x, y = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
    page.mouse.move(x, y)
    page.mouse.down()
    page.mouse.move(x + pixels, y, steps=4)
    page.mouse.up()
