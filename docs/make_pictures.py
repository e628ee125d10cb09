"""Makes the README's pictures on the demo's loans: python docs/make_pictures.py [pack] [editor]

The pack's need LibreOffice and poppler's pdftotext and pdftoppm. The editor's needs Playwright and Chromium.
"""

import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from PIL import Image, ImageOps
from playwright.sync_api import sync_playwright

import scorecard_kit as sk
from scorecard_kit.cli import main
from scorecard_kit.editor.launch import session_on_file
from scorecard_kit.editor.server import serving

SHEETS = ("Summary", "Binning", "Discrimination")
PICTURES = Path(__file__).parent / "pictures"
SETTINGS = """
data.file = "loans.csv"
sample = {{ target = "status", bad = "Bad", good = "Good", date = "{date}", special_codes = [-9, -1] }}
binning.max_bins = 7
split.out_of_time = "2024-07-01"
selection.drop.old_score = "The score in use"
"""


def run(*command: object) -> str:
    return subprocess.run(list(map(str, command)), check=True, capture_output=True, text=True).stdout


def pack_pictures(scratch: str) -> None:
    pack, pdf, page = (Path(scratch, name) for name in ("demo.xlsx", "demo.pdf", "page.png"))
    main(["demo", "--out", str(pack)])
    run("soffice", "--headless", "--convert-to", "pdf", "--outdir", scratch, pack)
    headers = [text.strip().partition("\n")[0] for text in run("pdftotext", "-layout", pdf, "-").split("\f")]
    for sheet in SHEETS:
        number = next(number for number, header in enumerate(headers, start=1) if header.endswith(sheet))
        run(
            "pdftoppm",
            "-png",
            "-singlefile",
            "-r",
            100,
            "-f",
            number,
            pdf,
            page.with_suffix(""),
        )
        with Image.open(page) as image:
            framed = ImageOps.expand(image.convert("RGB"), 1, "grey").quantize(64)
            framed.save(PICTURES / f"{sheet.lower()}.png", optimize=True)


def editor_picture(scratch: str) -> None:
    sk.simulate_portfolio().to_csv(Path(scratch, "loans.csv"), index=False)
    settings, picture = Path(scratch, "model.toml"), Path(scratch, "editor.png")
    settings.write_text(SETTINGS.format(date=sk.simulated_sample(200).roles.date))
    with serving(session_on_file(settings)) as link, sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": 1440, "height": 900})
        page.goto(f"{link}#variable=utilisation")
        page.wait_for_selector("body[data-working='']")
        page.click("[data-key='merge-2']")
        page.fill("[data-key='reason-bins']", "Too close in risk to keep apart")
        page.wait_for_selector("body[data-revision='1'][data-working='']")
        page.wait_for_selector("#status:text-is('Not saved')")
        page.locator("[data-key='reason-bins']").blur()
        page.mouse.move(0, 0)
        page.screenshot(path=picture)
    with Image.open(picture) as image:
        ImageOps.expand(image.convert("RGB"), 1, "grey").save(PICTURES / "editor.png", optimize=True)


for name, make in {"pack": pack_pictures, "editor": editor_picture}.items():
    if name in (sys.argv[1:] or [name]):
        with tempfile.TemporaryDirectory() as folder:
            make(folder)
