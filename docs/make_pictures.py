"""Makes the README's pictures from the demo pack. It needs LibreOffice and poppler's pdftotext and pdftoppm."""

import subprocess
import tempfile
from pathlib import Path

from PIL import Image, ImageOps

from scorecard_kit.cli import main

SHEETS = ("Summary", "Binning", "Discrimination")


def run(*command: object) -> str:
    return subprocess.run(list(map(str, command)), check=True, capture_output=True, text=True).stdout


with tempfile.TemporaryDirectory() as scratch:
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
            framed.save(Path(__file__).parent / "pictures" / f"{sheet.lower()}.png", optimize=True)
