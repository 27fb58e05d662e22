"""The search index: a Pagefind record for each section, with an id on each passage.

Records are made from the page's tree and not from its HTML, so that a formula can
be given as a reader would type it. static/search.js shows the results.
"""

import json
import re
import shutil
import subprocess
import sys
from collections.abc import Iterator
from html import escape
from itertools import count
from pathlib import Path

from docutils import nodes
from sphinx import addnodes
from sphinx.application import Sphinx
from sphinx.util import logging

from shrinkbook.saving import write_whole
from shrinkbook.site.citations import TAG
from shrinkbook.site.formulas import plain_formula

PASSAGE = (
    nodes.paragraph,
    nodes.row,
    nodes.term,
    nodes.math_block,
    nodes.literal_block,
    nodes.doctest_block,
    addnodes.desc_signature,
)
KINDS: dict[type, str] = {
    nodes.literal_block: "code",
    nodes.doctest_block: "code",
    nodes.math_block: "formula",
}
LAYOUT = re.compile(r"\\\w+{(equation\*|aligned|gathered)}|\\tag{.*?}|&|\\\\")


def _words(node: nodes.Node) -> str:
    if isinstance(node, nodes.math):
        return plain_formula(node.astext())
    if isinstance(node, nodes.math_block):
        tags = "".join(f" ({number})" for number in TAG.findall(node.astext()))
        return plain_formula(LAYOUT.sub(" ", node.astext())) + tags
    if isinstance(node, nodes.raw):
        return ""
    if isinstance(node, nodes.Text):
        return node.astext()
    if isinstance(node, addnodes.desc_parameterlist):
        return f" ({', '.join(map(_words, node.children))})"
    gap = " · " if isinstance(node, nodes.row) else ""
    return gap.join(map(_words, node.children))


def _passages(parent: nodes.Element) -> Iterator[nodes.Element]:
    for node in parent.children:
        if isinstance(node, PASSAGE):
            yield node
        elif isinstance(node, nodes.Element) and not (
            isinstance(node, nodes.section)
            or node.get("nb_element") == "cell_code_output"
        ):
            yield from _passages(node)


def _taught(passage: nodes.Element) -> list[str]:
    """What a passage introduces: its number, its bold terms, or a name of the API."""
    if isinstance(passage, nodes.math_block):
        return [f"({number})" for number in TAG.findall(passage.astext())]
    names = passage.findall(lambda n: isinstance(n, nodes.strong | addnodes.desc_name))
    terms, text = [_words(name) for name in names], _words(passage)
    initials = (
        re.search(rf"{re.escape(term)},? \(?([A-Z]{{2,}})", text) for term in terms
    )
    return terms + [found[1] for found in initials if found]


def _record(
    section: nodes.section, address: str, page: str, numbers: Iterator[int]
) -> str:
    heading = _words(section[0])
    body = [_span(section["ids"][0], 10, escape(heading))]
    taught = {section["ids"][0]: [heading]}
    for passage in _passages(section):
        kind = KINDS.get(type(passage), "passage")
        if not passage["ids"]:
            passage["ids"].append(f"{kind}-{next(numbers)}")
        name, text = passage["ids"][0], escape(_words(passage))
        if terms := _taught(passage):
            taught[name] = terms
        for term in terms:  # with the rest of its word, which Pagefind would split
            word = rf"[^\s<>]*{re.escape(escape(term))}[^\s<>]*"
            text = re.sub(word, r'<b data-pagefind-weight="7">\g<0></b>', text, count=1)
        body.append(_span(name, 0.3 if kind == "code" else 1, text))
    facts = {"title": heading, "page": page, "address": address}
    facts["taught"] = json.dumps(taught, ensure_ascii=False)
    head = "".join(
        f'<meta data-pagefind-meta="{key}[content]" content="{escape(value)}">'
        for key, value in facts.items()
    )
    return f'<html lang="en"><head>{head}</head><body>{" ".join(body)}</body></html>'


def _span(name: str, weight: float, html: str) -> str:
    # Pagefind would add a full stop to a paragraph.
    return f'<span id="{name}" data-pagefind-weight="{weight}">{html}</span>'


class SearchIndex:
    """The records of the pages, kept beside the site, and the index made from them."""

    def __init__(self, app: Sphinx) -> None:
        self.records = Path(app.outdir).parent / "search"
        self.index = Path(app.outdir, "pagefind")

    def purge(self, app: Sphinx, env: object, name: str) -> None:
        """Forget a page, and with it the index."""
        for folder in (self.records / name, self.index):
            shutil.rmtree(folder, ignore_errors=True)

    def add(self, app: Sphinx, tree: nodes.document, name: str) -> None:
        """Write the records of a page that is about to be written itself."""
        self.purge(app, app.env, name)
        numbers = count(1)
        address, page = app.builder.get_target_uri(name), _words(app.env.titles[name])
        for number, section in enumerate(tree.findall(nodes.section)):
            record = _record(section, address, page, numbers)
            write_whole(self.records / name / f"{number}.html", record.encode())

    def finish(self, app: Sphinx, error: Exception | None) -> None:
        """Run Pagefind, unless its index still holds."""
        if error or (self.index / "pagefind-entry.json").exists():
            return
        options = [f"--site={self.records}", f"--output-path={self.index}", "--silent"]
        run = subprocess.run(
            [sys.executable, "-m", "pagefind", *options],
            capture_output=True,
            encoding="utf-8",
        )
        if run.returncode:
            logging.getLogger(__name__).warning(f"there is no search: {run.stderr}")


def setup(app: Sphinx) -> None:
    """Put this search in the place of Sphinx's own."""

    def start(app: Sphinx) -> None:
        if app.builder.format == "html":
            index = SearchIndex(app)
            app.builder.search = False  # type: ignore[attr-defined]
            app.config.html_additional_pages["search"] = "search.html"
            app.connect("env-purge-doc", index.purge)
            app.connect("doctree-resolved", index.add)
            app.connect("build-finished", index.finish)

    app.connect("builder-inited", start)
