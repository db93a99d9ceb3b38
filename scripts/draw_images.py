"""Redraw docs/images: the figures that the docs' own examples save, and a screenshot of the report.

Needs the `test` extra, and Chromium on the PATH.
"""

import contextlib
import io
import re
import runpy
import subprocess
import sys
import tempfile
from pathlib import Path

import matplotlib
from PIL import Image

ROOT = Path(__file__).resolve().parents[1]
ILLUSTRATED = ("tutorial.md", "plots.md")


def run_examples(page: Path) -> None:
    names: dict[str, object] = {}
    for code in re.findall(r"^```python\n(.*?)^```$", page.read_text(encoding="utf-8"), re.M | re.S):
        with contextlib.redirect_stdout(io.StringIO()):
            exec(code, names)


def photograph_report() -> None:
    """The top of the report on the demo data, down to the end of the slider's plots."""
    cutline = [sys.executable, "-c", "from cutline.cli import main; main()"]
    for arguments in (
        "demo --csv demo.csv",
        "report demo.csv --pos-label malignant --score logistic --html report.html",
    ):
        subprocess.run([*cutline, *arguments.split()], check=True, stdout=subprocess.DEVNULL)
    with runpy.run_path(str(ROOT / "tests" / "browsers.py"))["browsers"]() as launched:
        page = launched("chromium").new_page(viewport={"width": 1100, "height": 800})
        page.goto(Path("report.html").resolve().as_uri())
        box = page.locator(".explorer").bounding_box()
        top = {"x": 0, "y": 0, "width": 1100, "height": box["y"] + box["height"] + 20}
        page.screenshot(path="report.png", full_page=True, clip=top)


def main() -> None:
    matplotlib.use("Agg")
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        for name in ILLUSTRATED:
            run_examples(ROOT / "docs" / name)
        photograph_report()
        for drawn in Path().glob("*.png"):
            Image.open(drawn).convert("RGB").save(ROOT / "docs" / "images" / drawn.name, optimize=True)


if __name__ == "__main__":
    main()
