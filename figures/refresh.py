"""Remake this folder from the course data: make figures. It needs Chromium for the screenshot."""

import shutil
import sys
import tempfile
from pathlib import Path

from PIL import Image

from nbhelpers.cli import main

HERE = Path(__file__).parent
sys.path.append(str(HERE.parent / "tests"))
from jupyter_lab import draw, explorer_page  # noqa: E402

PICTURES = {"findings": "figures", "odds": "runs/digits-pixels/figures"}


def report(out: Path) -> None:
    if failure := main(["report", "--dataset", "digits", "faces", "--out", str(out)]):
        sys.exit(failure)
    shutil.copyfile(out / "report.pdf", HERE / "report.pdf")
    for name, folder in PICTURES.items():
        shutil.copyfile(next(out.glob(f"{folder}/??-{name}.png")), HERE / f"{name}.png")


def screenshot(scratch: Path) -> None:
    with explorer_page(scratch) as page:
        draw(page, (60, 50), (190, 45), (110, 215))
        page.locator(".nbh-draw img").wait_for()
        page.wait_for_timeout(1000)
        for name in "tune", "draw":
            page.locator(f".nbh-{name}").screenshot(path=scratch / f"{name}.png")
    top, bottom = Image.open(scratch / "tune.png"), Image.open(scratch / "draw.png")
    both = Image.new("RGB", (top.width + 24, top.height + bottom.height + 48), "white")
    both.paste(top, (12, 12))
    both.paste(bottom, (12, top.height + 36))
    both.save(HERE / "explorer.png", optimize=True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        report(Path(folder, "out"))
        screenshot(Path(folder))
