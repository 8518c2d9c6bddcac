"""The findings as a notebook, from which the command exports a page."""

from collections import Counter
from collections.abc import Iterator

from nbformat import NotebookNode, v4

from ..text import counted, escape, html_table, listing
from .finding import Finding, table
from .slips import SLIPS


def page(findings: dict[str, Finding], title: str) -> NotebookNode:
    texts = [f"# A check of Naive Bayes with {escape(title)}"]
    if len(findings) > 1:
        texts += _summary(findings)
    else:
        texts += [f"## {escape(name)}\n\n{one._repr_markdown_()}" for name, one in findings.items()]
    return v4.new_notebook(cells=[v4.new_markdown_cell(text) for text in texts])


def _summary(findings: dict[str, Finding]) -> Iterator[str]:
    verdicts = Counter(finding.verdict for finding in findings.values())
    shares = listing(f"{n} *{verdict}*" for verdict, n in verdicts.most_common())
    yield f"The verdicts on {len(findings)} files: {shares}."
    yield html_table(table(findings)[["file", "verdict", "k", "slips", "accuracy", "agreement"]])

    slips = Counter(slip for finding in findings.values() for slip in finding.slips)
    lines = [
        f"- **{s}** ({counted(n, 'file')}). {escape(SLIPS[s])}" for s, n in slips.most_common()
    ]
    notes = [f"- **{escape(name)}**: {escape(f.note)}" for name, f in findings.items() if f.note]
    for heading, items in ("Slips", lines), ("Notes", notes):
        if items:
            yield "\n".join([f"## {heading}\n", *items])
