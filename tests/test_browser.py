import json

import pytest

from nbhelpers import FeatureSet, evaluate

pytest.importorskip("playwright", reason="no browser: install requirements-dev.txt")
from jupyter_lab import CHROMIUM, draw, explorer_page, run_cell, set_k
from playwright.sync_api import expect

EDITED = """class Edges(FeatureSet):
    n_values = 29
    def codes(self, images): return ({}).sum(axis=2)
FEATURE_SETS["edges"] = Edges"""


class InkPerRow(FeatureSet):
    n_values = 29

    def codes(self, images):
        return (images > 0).sum(axis=2)


@pytest.mark.skipif(not CHROMIUM, reason="no browser: install Chromium to test the explorer in it")
def test_the_tour(tmp_path, sample):
    foreign = tmp_path / "foreign/kernels/python3/kernel.json"
    foreign.parent.mkdir(parents=True)
    foreign.write_text(json.dumps({"argv": ["false"], "display_name": "x", "language": "python"}))
    env = {
        "NBHELPERS_DATA": str(tmp_path),
        "JUPYTER_PATH": str(tmp_path / "foreign"),
        "MPLBACKEND": "Agg",
    }
    with explorer_page(tmp_path, **env) as page:
        tune, compare, explain, drawing = (
            page.locator(f".nbh-{name}") for name in ["tune", "compare", "explain", "draw"]
        )
        expect(tune).to_contain_text(repr(evaluate(sample, "overlap-3x3")))

        draw(page, (20, 195), (40, 170), (40, 225))  # small, in a corner, and with a long flag
        expect(drawing).to_contain_text("“1”")
        draw(page, (60, 50), (190, 45), (110, 215))
        expect(drawing).to_contain_text("Read as “7”")
        draw(page, (30, 30), (75, 220), (125, 60), (175, 220), (220, 30))  # a W
        expect(drawing).to_contain_text("Unsure.")
        expect(drawing.locator("b")).to_have_count(0)
        expect(drawing.locator("img")).to_be_visible()
        drawing.get_by_role("button", name="Clear").click()
        drawing.locator("canvas").click(button="right")
        page.keyboard.press("Escape")

        set_k(page, 10)
        run = evaluate(sample, "overlap-3x3", 10)
        expect(tune).to_contain_text(repr(run))
        cell = compare.get_by_title("5 read as 3")
        expect(cell).to_have_text(f"{run.confusion().iloc[5, 3]:.1f}")

        cell.click()
        expect(compare).to_contain_text(
            f"“5” read as “3”: {run.confusion_counts().iloc[5, 3]} test"
        )
        expect(compare.locator("img:visible")).to_have_count(2)
        expect(drawing).to_contain_text("Draw a digit")  # the right-click drew nothing

        compare.get_by_title("1 read as 1").click()
        expect(compare).to_contain_text("“1” read as “1”")
        images = compare.locator("img").last
        page.wait_for_timeout(500)  # the picture follows the words
        first_page = images.get_attribute("src")
        compare.get_by_label("page").fill("2")
        compare.get_by_label("page").press("Enter")
        expect(images).not_to_have_attribute("src", first_page)

        explain.get_by_label("test image").fill(str(run.mistakes[3]))
        explain.get_by_label("test image").press("Enter")
        expect(explain).to_contain_text(f"Image {run.mistakes[3]} is")
        explain.get_by_role("button", name="Next mistake").click()
        expect(explain).to_contain_text(f"mistake 5 of {len(run.mistakes)}")

        samples = page.locator(".nbh-imagine img")
        before = samples.get_attribute("src")
        page.get_by_role("button", name="Again").click()
        expect(samples).not_to_have_attribute("src", before)

        expect(page.get_by_text("deskew+edges on ", exact=False)).to_be_visible()
        expect(page.locator("[data-mime-type$=stderr]")).to_have_count(0)

        reload = tune.get_by_role("button", name="Reload")
        reload.click()
        tune.get_by_label("features").select_option("edges")
        expect(tune).to_contain_text("edges on sample, k = 10")
        run_cell(page, "class Edges", EDITED.format("images > 0"))
        reload.click()
        expect(tune).to_contain_text(f"{evaluate(sample, InkPerRow(), 10).accuracy:.1%} of")
        tune.get_by_label("flatten").check()
        expect(tune).to_contain_text("flatten+edges on sample")
        run_cell(page, "class Edges", EDITED.format("imgs > 0"))
        reload.click()
        expect(tune).to_contain_text("line 3: NameError")
        expect(tune.locator("progress")).to_have_count(0)
