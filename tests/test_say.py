"""The %%say magic, in a kernel."""

import re
from unittest.mock import Mock

import nbformat
import pytest
from exporting import as_html, executed

from nbhelpers.errors import InputError, NotebookFailed
from nbhelpers.report import NOTEBOOKS
from nbhelpers.story import say

SETUP = "import pandas as pd\nfrom nbhelpers.story import show\nname, n = '*a* <b>$x$', 1234"


@pytest.fixture(scope="module")
def said(kernels, tmp_path_factory):
    folder = tmp_path_factory.mktemp("say")
    return lambda *cells: as_html(folder, executed(kernels, folder, SETUP, *cells))


def test_values_stay_text_and_the_rest_is_markdown(said):
    html = said("%%say\n**{{ name }}**, {{ n }}, {{ 0.9996|pct }}, $k^2$ {{ 1|counted('class') }}")
    assert html.strong.text == "*a* <b>$x$"
    assert ", 1,234, 99.96%, " in html.text and "1 class" in html.text
    assert len(html.select("math")) == 1 and not html.select("b, em")


def test_a_section_that_does_not_apply_prints_nothing(said):
    assert said("%%say if n < 0\n## Gone {{ missing }}", "%%say if n\nHere.").text.split() == [
        "Here."
    ]


def test_tags_on_their_own_lines_do_not_break_a_paragraph(said):
    html = said("%%say\nOne\n{% if n %}\ntwo\n{% endif %}\nthree.\n\nFour.")
    assert [p.text.split() for p in html.select("p")] == [["One", "two", "three."], ["Four."]]


def test_macros_last_and_figures_keep_their_place(said):
    html = said(
        "%%say\n{% macro twice(x) %}*{{ x }}* {{ x }}{% endmacro %}",
        "%%say\nBefore {{ twice('_') }}\n{{ show(pd.DataFrame({'a': [7]}), 'Table') }}\nafter",
    )
    assert " ".join(html.get_text(" ").split()) == "Before _ _ Table 1. Table a 7 after"


@pytest.mark.parametrize(
    ("cell", "message"),
    [("%%say\n{{ nmae }}", "'nmae' is undefined"), ("%%say when n\nx", "%%say if CONDITION")],
)
def test_mistakes_are_errors(said, cell, message):
    with pytest.raises(NotebookFailed, match=message):
        said(cell)


@pytest.mark.parametrize("path", sorted(NOTEBOOKS.glob("*.ipynb")), ids=lambda path: path.name)
def test_notebooks_have_no_outputs_and_their_prose_starts_collapsed(path):
    for cell in nbformat.read(path, 4).cells:
        assert not cell.get("outputs")
        hidden = cell.metadata.get("jupyter", {}).get("source_hidden", False)
        assert hidden == cell.source.startswith("%%say")


def paragraphs(html):
    return [" ".join(p.text.split()) for p in html.select("p, li")]


@pytest.mark.parametrize(
    ("broken", "whole"),
    [
        ("One\n{{ 'never' if n < 0 else '' }}\ntwo.", "One two."),
        ("One\n{% if n < 0 %}never{% endif %}\n  {{ None }}\ntwo.", "One two."),
        ("One\n{% if n > 0\n   and n < 2000 %}\ntwo\n{% endif %}\nthree.", "One two three."),
        ("One {{ [1, 2]\n    |listing }}\n    two.", "One 1 and 2 two."),
        ("One\n{% if n %}\n, two\n{% endif %}\n. Three.", "One, two. Three."),
        ("The best k is\n{{ 1 }}. It wins.", "The best k is 1. It wins."),
        ("It gains\n{{ 0.02|points }} **two\npoints**.", "It gains +2.0 two points."),
    ],
)
def test_lines_may_be_broken_anywhere(said, broken, whole):
    html = said(f"%%say\n{broken}\n\nNext.")
    assert paragraphs(html) == [whole, "Next."]
    assert not html.select("li, pre")


def test_computed_lists_are_still_lists(said):
    html = said("%%say\nSteps:\n{% for i in [1, 2] %}\n{{ i }}. step\n{% endfor %}")
    assert [item.text for item in html.ol("li")] == ["step", "step"]


def test_values_in_formulas_are_tex(said):
    html = said("%%say\n$a = {{ 0.774|pct }} + 1$, $p {{ 0|p }}$, `$5%$` and {{ 0.5|pct }}")
    first, second = (formula.annotation.text for formula in html("math"))
    assert (first, second.split()) == (r"a = 77.4\% + 1", ["p", r"\lt", "0.001"])
    assert html.text.strip().endswith("$5%$ and 50.0%")


def test_a_value_is_one_argument_in_tex(said):
    html = said("%%say\n$2^{{ 12 }} \\frac{{ 10 }}{{ 7 * 3 }}$ _{{ n }}_")
    assert html.annotation.text == r"2^{12} \frac{10}{21}"
    assert html.em.text == "1,234"


def test_braces_that_are_meant_are_no_typo(said):
    cell = "`{ n|pct }}` {% raw %}}}{% endraw %} {{ {'a': {'b': 1}}.a.b }} {a} $x_{q|p}^{y_{i}}$"
    assert said(f"%%say\n{cell}").p.text.startswith("{ n|pct }} }} 1 {a}")


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("{{ nmae }}", "'nmae' is undefined"),
        ("{{ [name.uper] }}", "has no attribute 'uper'"),
        ("{{ {'a': (nmae,)} }}", "'nmae' is undefined"),
        ("{{ pd.Series([1]).max }}", "Call it: max()"),
        ("{{ show }}", "Call it: show()"),
        ("{{ [0.5]|map('pct') }}", "Add |listing"),
        ("{{ n|percent }}", "No filter named 'percent'"),
        ("{{ n / 0 }}", "ZeroDivisionError"),
        ("{ n|pct }}", "a brace is missing"),
        ("{ n }}", "a brace is missing"),
        ("{ n|fixed(2) }", "a brace is missing"),
        ("$a = { n|pct }}$", "a brace is missing"),
        ("{ if n %}", "a brace is missing"),
        ("{{ n n }}", "expected token"),
        ("{{ broken() }}", "KeyError: 'x'"),
        (r"$\frac{{b}}{c}$", "TeX's braces"),
        (r"$x^{{{ n }}}$", "TeX's braces"),
        (r"$\text{#ink}$", "{# starts a comment"),
    ],
)
def test_a_mistake_gets_a_short_message_with_its_line(shell, line, message):
    cell = f"Fine.\n{{% if n %}}\n{{% set a = 1 %}}\n\n{{% endif %}}\nSo {line}\nMore.\n"
    with pytest.raises(InputError) as raised:
        say("", cell)
    (shown,) = raised.value._render_traceback_()
    first, text, *hint = shown.split("\n")
    assert first.startswith("%%say, line 7: ") and text.strip() == f"So {line}"
    assert message in shown and len(hint) <= 1


@pytest.fixture
def shell(monkeypatch):
    names = {}
    exec(SETUP, names)
    exec("def broken():\n    return {}['x']", names)
    monkeypatch.setattr("nbhelpers.story.magic.get_ipython", lambda: Mock(user_ns=names))


def test_a_mistake_in_the_condition_or_an_earlier_macro_names_this_cell_s_line(shell):
    with pytest.raises(InputError, match=r"line 1: NameError.*\n    %%say if nmae"):
        say("if nmae", "Text.\n")
    say("", "\n\n\n{% macro m() %}{{ nmae }}{% endmacro %}\n")
    with pytest.raises(InputError, match=r"line 3: 'nmae' is undefined\n    {{ m\(\) }}"):
        say("", "Text.\n{{ m() }}\n")


def test_the_notebook_keeps_only_the_short_message(said):
    with pytest.raises(NotebookFailed) as failure:
        said("%%say\nFine.\n{{ nmae }}")
    (error,) = nbformat.read(failure.value.args[1], 4).cells[-1].outputs
    assert error.traceback == ["%%say, line 3: 'nmae' is undefined\n    {{ nmae }}"]


def test_a_pyplot_figure_is_shown_once(said):
    html = said("import matplotlib.pyplot as plt\nfig, ax = plt.subplots()\nshow(fig, 'Once.')")
    assert len(html("img")) == len(html("figure")) == 1


def test_prose_cites_figures_and_tables_by_number(said, capsys):
    html = said(
        "from matplotlib.figure import Figure\nfig = Figure((1, 1))\ntable = pd.DataFrame([7])",
        "%%say\nSee [the rates](#figure:Rates) and [the maps](#figure:odds).",
        "for each in 'first', 'Rates', 'odds', 'odds', 'odds', 'first': show(fig, 'C', each)",
        "show(table, 'T'); show(table, 'T', 'rates')",
        "%%say\nSee [it](#table:rates), [them](#figure:first) and [the chart](#figure:gone).",
    )
    assert paragraphs(html) == [
        "See Figure 2 and Figures 3 to 5.",
        "See Table 2, Figures 1 and 6 and the chart [no figure is named “gone”].",
    ]
    cited = [html.find(id=link["href"][1:]).strong.text for link in html("a")]
    assert cited == ["Figure 2.", "Figure 3.", "Table 2.", "Figure 1."]
    assert "Cell 6: no figure is named “gone”" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("index", "row"),
    [
        ("[5]", ["7"]),
        ("['cat']", ["cat", "7"]),
        ("pd.Index([5], name='k')", ["5", "7"]),
        ("pd.Index([7], name='k')", ["7"]),
    ],
)
def test_a_table_keeps_its_row_labels(said, index, row):
    html = said(f"show(pd.DataFrame({{'k': [7]}}, {index}), 'T')")
    assert [cell.text for cell in html("td")] == row


def test_the_manual_s_filters_give_what_it_says(said):
    manual = (NOTEBOOKS.parent / "docs/writing.md").read_text("utf-8")
    rows = re.findall(r"^\| `\w+` \| `(.+)` \| (.+) \|$", manual.replace(r"\|", "|"), re.MULTILINE)
    html = said("%%say\n" + "\n\n".join(f"{{{{ {example} }}}}" for example, _ in rows))
    assert len(rows) > 10
    assert paragraphs(html) == [result for _, result in rows]
