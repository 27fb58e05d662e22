"""What the site offers to take away, each with the line that installs the package.

A build cannot know where the site will be hosted. So the line names a wheel on the
reader's disk, and static/downloads.js puts the wheel's address in its place.
"""

import shutil
from pathlib import Path
from typing import Any

import nbformat
from nbformat import NotebookNode
from sphinx.application import Sphinx

from shrinkbook.saving import write_whole, zipped
from shrinkbook.site.sources import ASSIGNMENTS, SETTINGS, add_assignments, files_in
from shrinkbook.site.wheel import wheel_name, write_wheel

TEACHING = "book/reference/teaching"  # a book without this page has no assignments
INSTALL = """\
# Installs the book's package, if you lack it. Its wheel is on the book's website,
# under "Get the book". If an explorer then shows no picture, reload this tab.
import importlib.metadata

if not list(importlib.metadata.distributions(name="shrinkbook")):
    %pip install "{}\""""
# A student copy is handed in and run, so it gets words and no code.
ADVICE = 'If you lack the book\'s package, run this once in a cell: `%pip install "{}"`'


def requirement(folder: str = "./") -> str:
    """What to give pip, if the wheel is in `folder`."""
    return f"{folder}{wheel_name()}[book]"


def with_install_line(notebook: bytes, folder: str, *, code: bool = True) -> bytes:
    """The notebook, with a first cell that installs the wheel in `folder`."""
    copy: NotebookNode = nbformat.reads(notebook.decode("utf-8"), as_version=4)
    new = nbformat.v4.new_code_cell if code else nbformat.v4.new_markdown_cell
    cell = new((INSTALL if code else ADVICE).format(requirement(folder)), id="install")
    if copy.nbformat_minor < 5:  # cells had no ids then
        del cell["id"]
    copy.cells.insert(0, cell)
    return nbformat.writes(copy).encode("utf-8")


def write_zip(path: Path, files: dict[str, bytes], wheel: Path) -> None:
    """Zip `files` and the wheel, in one folder that is named as the zip is."""
    entries = {wheel.name: wheel.read_bytes()}
    for name, content in files.items():
        if name.endswith(".ipynb"):
            is_page = name.startswith("book/") and ASSIGNMENTS not in Path(name).parents
            content = with_install_line(content, "../" * name.count("/"), code=is_page)
        entries[name] = content
    write_whole(path, zipped({f"{path.stem}/{n}": c for n, c in entries.items()}))


def _contents(files: list[Path], root: Path) -> dict[str, bytes]:
    return {file.relative_to(root).as_posix(): file.read_bytes() for file in files}


def student_copies(build: Path, stamp: str) -> dict[str, bytes]:
    """The assignments' files, which are made again only when `stamp` changes."""
    folder, made_from = build / "assignments", build / "assignments.stamp"
    if not made_from.exists() or made_from.read_text(encoding="utf-8") != stamp:
        shutil.rmtree(folder, ignore_errors=True)
    add_assignments(folder)
    made_from.write_text(stamp, encoding="utf-8")
    return _contents(files_in(folder), folder)


class DownloadWriter:
    """The handlers of one build; `stamp` changes whenever the package does."""

    def __init__(self, app: Sphinx, stamp: str) -> None:
        self.site, self.stamp = Path(app.outdir), stamp
        self.archive = self.site / "downloads" / "shrinkbook-book.zip"

    def page(
        self, app: Sphinx, name: str, template: str, context: dict[str, Any], tree: Any
    ) -> None:
        """Tell a page about the wheel. If it is one of the book's, the zip is stale."""
        context.update(wheel=wheel_name(), requirement=requirement())
        if tree is not None:
            self.archive.unlink(missing_ok=True)

    def finish(self, app: Sphinx, error: Exception | None) -> None:
        """Write the notebooks, the wheel and the zips. Only listed pages go in."""
        if error or self.archive.exists():
            return
        root, pages = Path(app.srcdir), sorted(app.env.found_docs)
        sources = [Path(app.env.doc2path(name)) for name in pages]
        book = _contents([*sources, *(root / name for name in SETTINGS)], root)
        for name, content in book.items():
            if name.endswith(".ipynb"):
                notebook = with_install_line(content, "./")
                write_whole(self.site / "_sources" / name, notebook)
        copies = (
            student_copies(self.site.parent, self.stamp) if TEACHING in pages else {}
        )
        book |= {f"{ASSIGNMENTS.as_posix()}/{n}": data for n, data in copies.items()}
        wheel = write_wheel(self.archive.parent, book)
        if copies:
            write_zip(self.site / "assignments.zip", copies, wheel)
        write_zip(self.archive, book, wheel)  # last, as it shows that all are there


def setup(app: Sphinx, stamp: str) -> None:
    """Connect the handlers."""

    def start(app: Sphinx) -> None:
        if app.builder.format == "html":
            downloads = DownloadWriter(app, stamp)
            app.config.html_additional_pages["get"] = "get.html"
            app.connect("html-page-context", downloads.page)
            app.connect("build-finished", downloads.finish)

    app.connect("builder-inited", start)
