"""How long the explorer takes to redraw, measured in Chromium on the default data set."""

import statistics
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

from playwright.sync_api import Page

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from jupyter_lab import explorer_page, set_k

# The page keeps the time, so that Playwright's own delays do not count.
STOPWATCH = """selector => {
  window.took = null;
  for (const type of ["keydown", "click"])
    addEventListener(type, event => { window.acted = event.timeStamp }, {capture: true});
  const stop = () => { window.took = performance.now() - window.acted };
  document.querySelector(selector).addEventListener("load", stop, {once: true});
}"""


def redraw_seconds(page: Page, picture: str, act: Callable[[int], None]) -> float:
    """The median time from a key press or click until the new picture has loaded."""
    times = []
    for i in range(5):
        page.wait_for_timeout(1500)  # the other panels follow
        page.evaluate(STOPWATCH, picture)
        act(i)
        times.append(page.wait_for_function("window.took", polling=200).json_value() / 1000)
    return statistics.median(times)


def enter(page: Page, label: str, value: int) -> None:
    page.get_by_label(label, exact=True).fill(str(value))
    page.keyboard.press("Enter")


def choose_cell(page: Page, true: int) -> None:
    page.get_by_title(f"{true} read as 8").last.click()


with tempfile.TemporaryDirectory() as scratch, explorer_page(Path(scratch)) as page:
    for title, picture, act in [
        ("moving k", ".nbh-tune img", lambda i: set_k(page, [1, 0.01, 5, 0.1, 10][i])),
        ("choosing an image", ".nbh-explain img", lambda i: enter(page, "test image", 100 + i)),
        ("choosing a cell", ".nbh-compare img", lambda i: choose_cell(page, i)),
        ("a new patch set", ".nbh-tune img", lambda i: enter(page, "rows", [2, 4, 5, 6, 1][i])),
    ]:
        print(f"{title}: {redraw_seconds(page, picture, act):.2f} s")
