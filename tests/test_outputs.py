"""An output is shown, or its place is marked and the console names its cell."""

import io

import nbformat
import pytest
from exporting import as_html, executed, exported, pictures_in, png, ran, shown, words
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_output
from PIL import Image
from pypdf import PdfReader

from nbhelpers.errors import NotebookFailed
from nbhelpers.report.kernels import Kernels
from nbhelpers.report.pictures import picture_bytes
from nbhelpers.report.widgets import WIDGET_STATE, WIDGET_VIEW

IMPORTS = "import ipywidgets as w, matplotlib.pyplot as plt, numpy as np, pandas as pd"
INTERACT = """
@w.interact(k=(1, 9), kind=["pixels", "patches"])
def _(k=3, kind="patches"):
    print("k is", k)
    plt.plot([1, k])
    plt.show()
"""
TABS = """
first, second = w.Output(), w.Output()
with first:
    print("in the first")
with second:
    display(pd.DataFrame({"in a table": [7]}))
hidden = w.HTML("hidden", layout={"display": "none"})
tabs = w.Tab([first, w.VBox([second, w.Password(value="hunter2"), w.HTML("<i>note</i>"), hidden])])
tabs.set_title(0, "<One>")
tabs
"""


@pytest.fixture(scope="module")
def kernels():
    with Kernels() as kernels:
        yield kernels


def stream(text, name="stdout"):
    return new_output("stream", name=name, text=text)


def test_widgets_show_what_they_saved(kernels, tmp_path, capsys):
    notebook = executed(kernels, tmp_path, IMPORTS, INTERACT, TABS)
    html, pdf = exported(tmp_path, *notebook.cells, **notebook.metadata)
    for text in words(html.main), pdf:
        assert text.startswith("k: 3 kind: patches k is 3 <One> in the first in a table 0 7")
        assert "[not shown: the widget Password] note" in text and "hidden" not in text
    assert len(html("img")) == pictures_in(tmp_path / "r.pdf") == 1
    assert capsys.readouterr().err.startswith("r.ipynb: Cell 3: not shown: the widget Password.")


def test_colab_s_and_ipywidgets_7_s_state_is_read(tmp_path):
    printed = {"output_type": "stream", "name": "stdout", "text": ["one\n", "two"]}
    state = {
        "a": {"model_name": "TabModel", "state": {"children": ["IPY_MODEL_b"]}},
        "b": {"model_name": "OutputModel", "state": {"outputs": [printed]}},
    }
    state["a"]["state"]["_titles"] = {"0": "Title"}
    cell = ran("tab", shown(WIDGET_VIEW, {"model_id": "a"}))
    html, _ = exported(tmp_path, cell, widgets={WIDGET_STATE: state})
    assert words(html.main) == "Title one two"


@pytest.mark.parametrize(
    ("data", "what"),
    [
        ({WIDGET_VIEW: {"model_id": "a"}, "text/plain": "Tab(children=…)"}, "state was not saved"),
        ({"application/vnd.plotly.v1+json": {"data": []}}, "plotly"),
        ({"application/vnd.vegalite.v5+json": {}, "text/plain": "<VegaLite 5>"}, "vegalite"),
        ({"text/html": '<div id="a"></div><SCRIPT>draw("a")</SCRIPT>'}, "a script"),
        ({"application/javascript": "draw()", "text/plain": "<Javascript>"}, "javascript"),
        ({"text/html": '<iframe src="map.html"></iframe>'}, "<iframe>"),
        ({"text/html": '<video src="a.mp4"></video>'}, "<video>"),
        ({"text/html": "<textarea>notes</textarea>"}, "<textarea>"),
        ({"application/pdf": "AAAA"}, "application/pdf"),
    ],
)
def test_what_only_a_browser_can_draw_is_marked(tmp_path, capsys, data, what):
    html = as_html(tmp_path, [ran("1"), ran("chart", new_output("display_data", data))])
    (mark,) = html(class_="gap")
    assert what in mark.text and words(html) == mark.text
    assert not html(["script", "iframe", "video"])
    (message,) = capsys.readouterr().err.splitlines()
    assert message.startswith("r.ipynb: Cell 2: not shown") and what in message


def test_a_damaged_output_is_marked(tmp_path):
    cell = ran("f()", stream("lost"))
    cell.outputs[0].output_type = "Stream"
    notebook = new_notebook()
    notebook.cells.append(cell)
    assert words(as_html(tmp_path, notebook)) == "[not shown: an output that is damaged]"


def test_a_task_list_needs_no_browser(tmp_path, capsys):
    _, pdf = exported(tmp_path, new_markdown_cell("- [x] done\n- [ ] open"))
    assert "☒ done" in pdf and "☐ open" in pdf
    assert not capsys.readouterr().err


def test_a_chart_s_still_picture_is_taken_if_it_has_one(tmp_path, capsys):
    data = {"text/html": "<script>draw()</script>", "image/png": png()}
    html = as_html(tmp_path, [ran("chart", new_output("display_data", data))])
    assert (len(html("img")), words(html), capsys.readouterr().err) == (1, "", "")


def test_a_misspelled_magic_is_named(kernels, tmp_path, capsys):
    with pytest.raises(NotebookFailed, match="Cell magic `%%sya` not found"):
        executed(kernels, tmp_path, "%%sya\nMy paragraph.")
    cells = nbformat.read(tmp_path / "run.ipynb", 4).cells
    html = as_html(tmp_path, [cell for cell in cells if cell.cell_type == "code"])
    assert words(html) == "[this cell failed: Cell magic `%%sya` not found]"
    assert capsys.readouterr().err.startswith("r.ipynb: Cell 1: this cell failed")


def test_a_skipped_cell_need_not_have_run(kernels, tmp_path):
    skipped = new_code_cell("1 / 0", metadata={"tags": ["skip-execution"]})
    assert words(as_html(tmp_path, executed(kernels, tmp_path, skipped, "7"))) == "7"


@pytest.mark.parametrize("name", ["stdout", "stderr"])
@pytest.mark.parametrize(
    ("pieces", "left"),
    [
        (["\r10%", "\r50%", "\r100%\n", "done"], "100%\ndone"),
        (["epoch 1\r", "epoch 2\r"], "epoch 2"),
        (["one\r\ntwo\r\n"], "one\ntwo\n"),
        (["10\b\b\r99"], "99"),
    ],
)
def test_progress_overwrites_itself(tmp_path, name, pieces, left):
    html = as_html(tmp_path, [ran("f()", *(stream(piece, name) for piece in pieces))])
    assert html.pre.text == left


def test_a_progress_bar_that_clears_itself_leaves_nothing(tmp_path):
    bar = [stream(piece, "stderr") for piece in ["\r10%", "\r100%", "\r    ", "\r"]]
    html = as_html(tmp_path, [ran("f()", bar[0], stream("result"), *bar[1:])])
    assert [pre.text for pre in html("pre")] == ["result"]


def test_of_stderr_only_warnings_are_left_out(tmp_path, capsys):
    text = "before\n/ann/a.py:3: UserWarning: one\n\ntwo\n  warn(text)\nafter /ann/b.csv\n"
    html = as_html(tmp_path, [ran("f()", stream(text, "stderr"))])
    assert html.pre.text == "before\nafter …/b.csv\n"
    assert capsys.readouterr().err.startswith("r.ipynb: Cell 1: a warning is left out.")


def test_the_echo_of_a_plotting_call_stays_out(kernels, tmp_path):
    calls = ["plt.title('a')", "plt.plot([1])", "plt.hist([1])", "plt.legend(['a'])", "plt.gca()"]
    calls += ["plt.axis('off')", "plt.xlim(0, 2)", "plt.boxplot([1])", "plt.bar([1], [1])"]
    calls += ["plt.xticks([0])", "plt.subplots(1, 2)[1]", "plt.annotate('a', (0, 0))"]
    calls += ["ax = plt.gca()\nax.set(xlim=(0, 1), title='a')", "plt.subplots()"]
    html = as_html(tmp_path, executed(kernels, tmp_path, IMPORTS, *calls))
    assert (len(html("img")), words(html)) == (len(calls), "")


def test_values_that_only_look_like_an_echo_are_shown(kernels, tmp_path):
    cells = [
        "(0.0, 1.0)",
        "plt.xlim()",
        "{'right': 0.9, 'ax': plt.gca()}",
        "print('Text(0, 1)')",
    ]
    html = as_html(tmp_path, executed(kernels, tmp_path, IMPORTS, *cells))
    assert len(html("pre")) == len(cells)


@pytest.mark.parametrize(
    ("name", "kind", "mode"),
    [
        ("a.jpg", "png", "RGB"),
        ("a.png", "jpeg", "RGB"),
        ("a.webp", "webp", "RGB"),
        ("a.tif", "tiff", "CMYK"),
        ("a.jpg", "jpeg", "CMYK"),
        ("a.gif", "gif", "P"),
        ("no-ending", "bmp", "RGB"),
    ],
)
def test_a_picture_s_type_comes_from_its_content(tmp_path, name, kind, mode):
    Image.new("RGB", (16, 16), "red").convert(mode).save(tmp_path / name, kind)
    html, _ = exported(tmp_path, new_markdown_cell(f"![a]({name})"))
    in_page = Image.open(io.BytesIO(picture_bytes(html.img)))
    assert html.img["src"].startswith(f"data:image/{in_page.format.lower()};")
    (in_pdf,) = PdfReader(tmp_path / "r.pdf").pages[0].images
    for image in in_page, in_pdf.image:
        assert image.convert("RGB").getpixel((8, 8)) == pytest.approx((255, 0, 0), abs=4)


def test_a_damaged_picture_is_marked(tmp_path, capsys):
    Image.effect_noise((99, 99), 50).save(tmp_path / "a.png")
    (tmp_path / "a.png").write_bytes((tmp_path / "a.png").read_bytes()[:999])
    _, pdf = exported(tmp_path, new_markdown_cell("![sketch](a.png)"))
    assert "[picture not included: sketch]" in pdf
    assert "Cell 1: picture not included: sketch. a.png is not readable" in capsys.readouterr().err
