"""Let an author break the lines of %%say anywhere. Only a blank line ends a paragraph."""

import re

TAG = r"\{%(?:(?!%\}).)*?"  # up to its end
LONE_TAG = re.compile(rf"^[ \t]*({TAG})([-+]?%\}})\n", re.MULTILINE | re.DOTALL)
# A line that starts with a value or a tag gets this mark, since it may turn out to be empty.
COMPUTED = "\x1a"
COMPUTED_LINE = re.compile(r"^(?=[ \t]*\{[{%](?!-))", re.MULTILINE)
EMPTY_LINE = re.compile(rf"^[ \t]*{COMPUTED}[ \t{COMPUTED}]*\n", re.MULTILINE)
# "… is\n{{ n }}. Next" goes on with the sentence, though Markdown would start a list.
FALSE_LIST = re.compile(
    rf"^(?!#|[ {COMPUTED}]*\d+[.)] )(.*[\w,=])\n(?={COMPUTED} *\d+[.)]\s)", re.M
)
BREAK_BEFORE_PUNCTUATION = re.compile(r"(?<=\S)[ \t]*\n[ \t]*(?=[,.;:](\s|$))")

CODE_OR_FORMULA = re.compile(r"(`+).+?\1|(?<!\\)(\$\$?)(?:(?!\n\n).)+?(?<!\\)\2", re.DOTALL)
VALUE_AS_ARGUMENT = re.compile(r"(\\[a-zA-Z]+|[_^]|(?<=\}))(\{\{(?!\{).*?\}\})")
# Values are escaped for Markdown, but a formula is TeX, in which % starts a comment.
IN_TEX = {"&#43;": "+", "&#45;": "-", "&#61;": "=", "&#60;": r"\lt ", "&#62;": r"\gt "}


def to_template(cell: str) -> str:
    """The cell as Jinja's source, with every line at its own number."""
    cell = CODE_OR_FORMULA.sub(_group_arguments, cell)
    pieces, done = [], 0
    for found in LONE_TAG.finditer(cell):
        pieces.append(COMPUTED_LINE.sub(COMPUTED, cell[done : found.start()]))
        pieces.append(f"{found[1]}\n{found[2]}")  # inside the tag, the line's end prints nothing
        done = found.end()
    pieces.append(COMPUTED_LINE.sub(COMPUTED, cell[done:]))
    return "".join(pieces)


def to_markdown(said: str) -> str:
    """What the template printed, with its paragraphs whole and its formulas in TeX."""
    said = EMPTY_LINE.sub("", said)
    said = FALSE_LIST.sub(r"\1 ", said)
    said = said.replace(COMPUTED, "")
    said = BREAK_BEFORE_PUNCTUATION.sub("", said)
    return CODE_OR_FORMULA.sub(_values_in_tex, said).strip()


def _group_arguments(found: re.Match[str]) -> str:
    """Give 2^{{ n }} the braces that it seems to have, or TeX would raise only the first digit."""
    if found[0].startswith("`"):
        return found[0]
    return VALUE_AS_ARGUMENT.sub(r"\1{{ '{'|safe }}\2{{ '}'|safe }}", found[0])


def _values_in_tex(found: re.Match[str]) -> str:
    text = found[0]
    if text.startswith("`"):
        return text
    for escaped, tex in IN_TEX.items():
        text = text.replace(escaped, tex)
    return re.sub(r"(?<=\d)%", r"\\%", text)
