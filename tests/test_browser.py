import json

import pytest
from jupyter_lab import CHROMIUM, draw, explorer_page, set_k
from playwright.sync_api import expect

from nbhelpers import evaluate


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

        draw(page, (40, 170), (36, 225))  # small, and in a corner
        expect(drawing).to_contain_text("Read as “1”")
        draw(page, (60, 50), (190, 45), (110, 215))
        expect(drawing).to_contain_text("Read as “7”")
        expect(drawing.locator("img")).to_be_visible()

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

        explain.get_by_label("test image").fill(str(run.mistakes[3]))
        explain.get_by_label("test image").press("Enter")
        expect(explain).to_contain_text(f"Image {run.mistakes[3]} is")
        explain.get_by_role("button", name="Next mistake").click()
        expect(explain).to_contain_text(f"Image {run.mistakes[4]} is")

        samples = page.locator(".nbh-samples")
        before = samples.get_attribute("src")
        page.get_by_role("button", name="Again").click()
        expect(samples).not_to_have_attribute("src", before)

        expect(page.get_by_role("row", name="deskew+edges")).to_be_visible()
        expect(page.locator("[data-mime-type$=stderr]")).to_have_count(0)
