import os
import shutil
import subprocess
import zipfile
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pytest
from lxml import etree

import scorecard_kit as sk
from scorecard_kit.binning.cross_fit import encode
from scorecard_kit.binning.encoding import Folds
from scorecard_kit.core.applicants import expected_scores

ROOT = Path(__file__).resolve().parents[2]
STORED = ROOT / "tests" / "stored"


def unavailable(reason):
    """Skip on a user's machine; in CI, everything must be there."""
    if os.environ.get("CI"):
        pytest.fail(reason)
    pytest.skip(reason)


def shared(name):
    path = ROOT.parent / "shared" / name
    if not path.exists():
        unavailable(f"needs the public data in ../shared ({name})")
    return path


def read_shared(name):
    return sk.read_table(shared(name))


def libreoffice(source, to, folder):
    """Convert a file. A workbook that is saved again is recalculated: LibreOffice would keep the stored results."""
    program = shutil.which("soffice")
    if not program:
        unavailable("needs LibreOffice")
    profile = f"-env:UserInstallation={(folder / 'profile').as_uri()}"
    out = folder / "converted"
    if source.suffix == ".xlsx" and to == "xlsx":
        source = without_results(source, folder / "without_results" / source.name)
    subprocess.run(
        [program, profile, "--headless", "--convert-to", to, "--outdir", out, source],
        check=True,
        capture_output=True,
        timeout=300,
    )
    return out / f"{source.stem}.{to}"


def without_results(source, path):
    """A copy in which no formula has a stored result."""
    path.parent.mkdir(exist_ok=True)
    with zipfile.ZipFile(source) as package, zipfile.ZipFile(path, "w") as copy:
        for name in package.namelist():
            part = package.read(name)
            if name.startswith("xl/worksheets/sheet"):
                sheet = etree.fromstring(part)
                for result in sheet.xpath("//*[local-name()='f']/../*[local-name()='v']"):
                    result.getparent().attrib.pop("t", None)
                    result.getparent().remove(result)
                part = etree.tostring(sheet)
            copy.writestr(name, part)
    return path


def counted(*groups):
    """Rows from (value, rows, bads) triples, in columns x and bad."""
    x = [value for value, rows, _ in groups for _ in range(rows)]
    bad = [int(row < bads) for _, rows, bads in groups for row in range(rows)]
    return pd.DataFrame({"x": x, "bad": bad})


def sample_of(*groups, **roles):
    return sk.Sample(counted(*groups), "bad", **roles)


def logistic_frame(rows, effects, seed=0, intercept=-1.5):
    """Independent normal columns, named and weighted by `effects`, and an outcome that follows from them."""
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame(rng.normal(size=(rows, len(effects))), columns=list(effects))
    log_odds = intercept + frame.to_numpy() @ np.array(list(effects.values()), dtype=float)
    return frame.assign(bad=(rng.random(rows) < 1 / (1 + np.exp(-log_odds))).astype(int))


def loans_frame(rows, seed, **more_effects):
    """A stationary book: six variables with slopes from 0.55 to 0.2, and about 5% bad."""
    effects = {f"x{place}": slope for place, slope in enumerate(np.linspace(0.55, 0.2, 6))}
    return logistic_frame(rows, effects | more_effects, seed, intercept=-3.35)


def short_list_frame(seed):
    """2,000 rows of seven real and five noise columns."""
    real = {f"real_{place}": slope for place, slope in enumerate(np.linspace(0.6, 0.3, 7))}
    return logistic_frame(2000, real | {f"noise_{place}": 0 for place in range(5)}, seed)


def calibration_slope(card, frame):
    import statsmodels.api as sm

    risk = expected_scores(card, frame)["pd"]
    return sm.Logit(frame["bad"], sm.add_constant(np.log(risk / (1 - risk)))).fit(disp=0).params.iloc[1]


def card_of(sample, binning=None, shrink=True, **scaling):
    binning = binning or sk.fit_binning(sample, solver="exact")
    return sk.scale(sk.fit_model(sample, binning, separation="firth", shrink=shrink), **scaling)


def read_tables(path, **options):
    """Every named table of a workbook, as lists of rows."""
    book, tables = openpyxl.load_workbook(path, **options), {}
    for name, defined in book.defined_names.items():
        ((sheet, cells),) = defined.destinations
        found = book[sheet][cells]
        tables[name] = [[cell.value for cell in row] for row in found] if isinstance(found, tuple) else [[found.value]]
    return tables


def as_frame(rows):
    """A table without the header rows that repeat after page breaks."""
    return pd.DataFrame([row for row in rows[1:] if row != rows[0]], columns=rows[0])


def fold_of_rows(sample):
    return sample.folds(10, 0).part_of(sample.in_memory())


def out_of_fold_woe(sample, variable):
    """By fold and row: what each fold's bins give every row."""
    encoding = encode(sample, variable, Folds())
    return encoding.woe.reshape(10, -1)[:, encoding.classes.assign(sample.frame[variable.bins.variable])]
