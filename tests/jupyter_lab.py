"""Start `nbhelpers explore` on loopback, open it in Chromium, and run every cell."""

import os
import re
import shutil
import subprocess
import sys
import time
from contextlib import contextmanager

from playwright.sync_api import expect, sync_playwright

CHROMIUM = (
    shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
)
NO_NETWORK = [
    "--disable-background-networking",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]
QUIET_LAB = [
    "--no-browser",
    "--allow-root",
    "--LabApp.news_url=None",
    "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
    "--LabApp.extension_manager=readonly",
]


@contextmanager
def explorer_page(folder, **env):
    for name in "JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR", "JUPYTER_RUNTIME_DIR", "IPYTHONDIR":
        env[name] = str(folder / "jupyter")
    command = [
        sys.executable,
        "-m",
        "nbhelpers",
        "explore",
        "--folder",
        folder / "notebooks",
        "--",
        *QUIET_LAB,
    ]
    log = folder / "log"
    with log.open("w") as file:
        server = subprocess.Popen(command, env=os.environ | env, stdout=file, stderr=file)
    try:
        while not (
            found := re.search(r"(http://127\.0\.0\.1:\d+\S*\?token=\w+)\s", log.read_text())
        ):
            assert server.poll() is None, log.read_text()
            time.sleep(0.2)
        with sync_playwright() as playwright:
            browser = playwright.chromium.launch(executable_path=CHROMIUM, args=NO_NETWORK)
            page = browser.new_page(viewport={"width": 1400, "height": 5200})
            page.set_default_timeout(120_000)
            expect.set_options(timeout=120_000)
            page.goto(found[1])  # the printed address
            page.get_by_text("| Idle").wait_for()
            page.get_by_role("menuitem", name="Run", exact=True).click()
            page.locator(".lm-Menu").get_by_text("Run All Cells", exact=True).click()
            expect(page.locator(".jp-RenderedImage, [data-mime-type$=stderr]")).to_have_count(2)
            yield page
    finally:
        server.terminate()
        server.wait()


def draw(page, *points):
    page.get_by_role("button", name="Clear", exact=True).click()
    expect(page.locator(".nbh-draw")).to_contain_text("Draw a digit")
    box = page.locator(".nbh-canvas canvas").bounding_box()
    for i, (x, y) in enumerate(points):
        page.mouse.move(box["x"] + x, box["y"] + y, steps=5)
        if not i:
            page.mouse.down()
    page.mouse.up()


def run_cell(page, containing, source):
    editor = page.locator(".jp-CodeCell .cm-content", has_text=containing)
    editor.fill(source)
    editor.press("Control+Enter")


def set_k(page, k):
    readout = page.locator(".nbh-tune .widget-readout")
    readout.fill(str(k))
    readout.press("Enter")
