"""How long the explorer takes to redraw, measured in Chromium on the default data set.

python benchmarks/explorer.py [FOLDER] also saves a screenshot of each panel there.
"""

import statistics
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from playwright.sync_api import Page

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from jupyter_lab import draw, explorer_page, set_k

CHANGED = "([selector, old]) => document.querySelector(selector).src !== old"


def redraw_seconds(page: Page, picture: str, act: Callable[[int], None]) -> float:
    """The median time from an action to the picture's new content."""
    times = []
    for i in range(5):
        old, start = page.locator(picture).get_attribute("src"), time.perf_counter()
        act(i)
        page.wait_for_function(CHANGED, arg=[picture, old])
        times.append(time.perf_counter() - start)
        page.wait_for_timeout(1500)  # the other panels follow
    return statistics.median(times)


def enter(page: Page, label: str, value: int) -> None:
    page.get_by_label(label, exact=True).fill(str(value))
    page.keyboard.press("Enter")


with tempfile.TemporaryDirectory() as scratch, explorer_page(Path(scratch)) as page:
    draw(page, (60, 50), (190, 45), (110, 215))
    page.wait_for_timeout(2000)
    for name in ["tune", "compare", "explain", "draw", "imagine"] if sys.argv[1:] else []:
        page.locator(f".nbh-{name}").screenshot(path=Path(sys.argv[1], f"explorer-{name}.png"))
    for title, picture, act in [
        ("moving k", ".nbh-rates", lambda i: set_k(page, [1, 0.01, 5, 0.1, 10][i])),
        ("choosing an image", ".nbh-explain img", lambda i: enter(page, "test image", 100 + i)),
        (
            "choosing a cell",
            ".nbh-maps",
            lambda i: page.get_by_title(f"{i} read as 8").last.click(),
        ),
        ("a new patch set", ".nbh-rates", lambda i: enter(page, "rows", [2, 4, 5, 6, 1][i])),
    ]:
        print(f"{title}: {redraw_seconds(page, picture, act):.2f} s")
