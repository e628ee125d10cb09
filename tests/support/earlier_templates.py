"""Run this file to write templates/retired.toml again, after a key of pack.toml has gone or lost a placeholder."""

import json
import subprocess
import tomllib
from pathlib import Path
from string import Formatter

from scorecard_kit.core.templates import shipped_template
from scorecard_kit.options.labels import setting_labels

ROOT = Path(__file__).resolve().parents[2]
LAST_RELEASE = "590f3da"  # move it on with each release
HEADING = """\
# The keys of earlier pack.toml files that are gone or have lost a placeholder, each with the wordings that it had.
# A bank's copy may still hold them. tests/support/earlier_templates.py writes this file.
"""


def _git(*arguments):
    return subprocess.run(["git", *arguments], cwd=ROOT, check=True, capture_output=True, encoding="utf-8").stdout


def earlier_copies():
    """Every pack.toml up to the last release, the oldest first."""
    commits = _git("log", "--reverse", "--format=%H", LAST_RELEASE, "--", "templates/pack.toml").split()
    return [_git("show", f"{commit}:templates/pack.toml") for commit in commits]


def flattened(settings, prefix=""):
    for key, value in settings.items():
        if isinstance(value, dict):
            yield from flattened(value, f"{prefix}{key}.")
        else:
            yield prefix + key, value


def _placeholders(value):
    return {name for _, name, _, _ in Formatter().parse(value) if name is not None} if isinstance(value, str) else set()


def retired(copies):
    today, found = dict(flattened(shipped_template("pack") | {"settings": setting_labels()})), {}
    for copy in copies:
        for key, value in flattened(tomllib.loads(copy)):
            fits = (
                key in today and type(value) is type(today[key]) and _placeholders(value) <= _placeholders(today[key])
            )
            if not fits and not key.startswith("translations.") and value not in found.setdefault(key, []):
                found[key].append(value)
    return found


if __name__ == "__main__":
    keys = sorted(retired(earlier_copies()).items())
    lines = [f"{json.dumps(key)} = {json.dumps(values, ensure_ascii=False)}\n" for key, values in keys]
    (ROOT / "templates" / "retired.toml").write_text(HEADING + "".join(lines), encoding="utf-8")
