"""Fill the templates. Students' Markdown becomes HTML that runs and fetches nothing."""

import base64
import functools
import html
import re
from pathlib import Path
from typing import Any

import jinja2
import nh3
from latex2mathml.converter import convert
from markdown_it import MarkdownIt
from markupsafe import Markup
from mdit_py_plugins.amsmath import amsmath_plugin
from mdit_py_plugins.dollarmath import dollarmath_plugin

from shrinkbook.course.notebooks import PICTURE

MAX_TEXT = 100_000  # characters; longer text is shown as it was typed
MAX_FORMULA = 5_000
MACRO = re.compile(r"\\(?:def|(?:re)?new[a-z]+|Declare[A-Za-z]+)\b")  # may never end
ATTACHMENT = re.compile(r"!\[[^\]\n]{0,200}\]\(attachment:[^)\n]{0,200}\)")
ON_ITS_OWN = re.compile(rf"^{PICTURE.pattern}$", re.M)
MATHML = {
    *("math", "mrow", "mi", "mn", "mo", "mtext", "mspace", "mstyle", "mpadded"),
    *("msub", "msup", "msubsup", "munder", "mover", "munderover", "mfrac", "msqrt"),
    *("mroot", "mtable", "mtr", "mtd", "mphantom", "menclose"),
}
LAYOUT = {
    *("display", "displaystyle", "mathvariant", "stretchy", "fence", "form", "accent"),
    *("linethickness", "columnalign", "movablelimits", "minsize", "maxsize", "width"),
}
sanitise = functools.partial(
    nh3.clean,
    tags=(nh3.ALLOWED_TAGS - {"area", "map"}) | MATHML,
    attributes={"a": {"href"}, "img": {"src", "alt"}, "ol": {"start"}}
    | dict.fromkeys(MATHML, LAYOUT),
    attribute_filter=lambda tag, name, value: (
        None if name == "src" and not PICTURE.fullmatch(value) else value
    ),
    url_schemes={"http", "https"},
)


def _formula(latex: str, options: dict[str, Any]) -> str:
    """MathML, which browsers typeset with no script; or else the LaTeX as typed."""
    display = "block" if options["display_mode"] else "inline"
    if len(latex) <= MAX_FORMULA and not MACRO.search(latex):
        plain = re.sub(r"\{align(ed)?\}", "{align*}", latex)  # with no numbers
        plain = re.sub(r"(\\math[a-z]+) +(\w)", r"\1{\2}", plain)  # to keep its font
        try:
            return convert(plain, display=display)
        except Exception:  # it has many kinds for a slip in a formula
            pass
    return f"<code>{html.escape(latex)}</code>"


MARKDOWN = (
    MarkdownIt("commonmark")
    .enable(["table", "strikethrough"])
    .disable("reference")  # which lets a short text repeat a long one
    .use(dollarmath_plugin, double_inline=True, renderer=_formula)
    .use(amsmath_plugin, renderer=lambda text: _formula(text, {"display_mode": True}))
)


@functools.lru_cache(maxsize=256)
def markdown(text: str) -> Markup:
    """Render `text`. Its only pictures are those taken out of a notebook."""
    text = text.encode(errors="replace").decode()  # JSON can hold half a character
    cells = text.count("|") * text.count("\n")  # the most that a table could pad out to
    if len(text) > MAX_TEXT or cells > 2 * MAX_TEXT:
        return Markup("<pre>{}</pre>").format(text)
    text = ON_ITS_OWN.sub(r"![A picture](\g<0>)", ATTACHMENT.sub("", text))
    return Markup(sanitise(MARKDOWN.render(text)))


def with_pictures(page: str, folder: Path) -> str:
    """Put a page's pictures inside it, so that it can be sent alone."""
    seen = set()

    def embed(source: re.Match[str]) -> str:
        path = folder / source[1]
        if path in seen or not path.is_file():
            return ""
        seen.add(path)
        letters = base64.b64encode(path.read_bytes()).decode()
        return f'src="data:image/{path.suffix[1:]};base64,{letters}"'

    return re.sub(f'src="({PICTURE.pattern})"', embed, page)


def number(value: float | None) -> str:
    return "" if value is None else f"{round(value, 2):g}"


PAGES = jinja2.Environment(
    loader=jinja2.PackageLoader("shrinkbook.course.results"),
    autoescape=True,
    trim_blocks=True,
    lstrip_blocks=True,
)
PAGES.filters.update(number=number, markdown=markdown, pictures=PICTURE.findall)


def page(template: str, **values: object) -> str:
    return PAGES.get_template(template).render(values)
