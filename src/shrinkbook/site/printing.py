"""The print edition: Sphinx lays the pages out as LaTeX, and XeLaTeX typesets them."""

import os
import re
import shutil
import subprocess
from itertools import groupby
from pathlib import Path
from typing import Any

from docutils import nodes
from sphinx import addnodes
from sphinx.application import Sphinx
from sphinx.config import Config
from sphinx.transforms.post_transforms import SphinxPostTransform
from sphinx.util.texescape import escape

from shrinkbook.site import BookError
from shrinkbook.site.sources import PACKAGE

# Debian's packages, each with a program or a TeX file which shows that it is there.
PROGRAMS = {"texlive-xetex": "xelatex", "latexmk": "latexmk"}
TEX_FILES = {
    "fonts-freefont-otf": "FreeSerif.otf",
    "texlive-fonts-recommended": "pzdr.tfm",
    "texlive-lang-chinese": "FandolSong-Regular.otf",
}
ELEMENTS = {
    "papersize": "a4paper",
    "pointsize": "11pt",
    "extraclassoptions": "openany",
    "babel": r"\usepackage[british]{babel}",
    "fncychap": "",
    "pxunit": "0.62bp",  # two panels of 350 px fill a line
    "maketitle": r"{\let\Huge\huge\sphinxmaketitle}",  # the title fits one line
    "makeindex": "",
    "printindex": "",
}
SLIDER = re.compile(r"Explorer\((?P<label>.+?): .*, start (?P<value>.+?);")
SHORT_CELL = 20  # a column with no more characters than this need not wrap
HALF_LINE = 45  # characters
LONG_TABLE = 30  # past this many rows, Sphinx lets a table run over pages


def configure(app: Sphinx, config: Config) -> None:
    """Choose the paper and the fonts."""
    preamble = (PACKAGE / "site" / "preamble.tex").read_text(encoding="utf-8")
    config.latex_elements = ELEMENTS | {"preamble": preamble}
    config.latex_domain_indices = False
    config.latex_table_style = ["booktabs"]
    config.latex_show_urls = "footnote"


def copy_fonts(app: Sphinx, error: Exception | None) -> None:
    """Borrow Matplotlib's DejaVu, which has the symbols that code and output use."""
    if not error and app.builder.format == "latex":
        import matplotlib

        for font in Path(matplotlib.get_data_path()).glob("fonts/ttf/DejaVuSans*.ttf"):
            shutil.copyfile(font, Path(app.outdir, font.name))


def _latex(text: str) -> nodes.raw:
    return nodes.raw("", text, format="latex")


class StillCaptions(SphinxPostTransform):
    """Say under each explorer's still where its slider stands."""

    default_priority = 3  # before MyST-NB keeps one format of each output
    formats = ("latex",)

    def run(self, **kwargs: Any) -> None:
        for form in list(self.document.findall(nodes.container)):
            if form.get("mime_type") != "text/plain":
                continue
            if slider := SLIDER.match(form.astext()):
                text = "A still of the explorer, with the slider “{label}” at {value}."
                caption = nodes.paragraph("", text.format_map(slider.groupdict()))
                output = form.parent
                output.parent.insert(
                    output.parent.index(output) + 1,
                    nodes.container("", caption, classes=["still"]),
                )


class PaperLayout(SphinxPostTransform):
    """Rearrange the pages for a reader who can neither scroll nor unfold."""

    default_priority = 900
    formats = ("latex",)

    def run(self, **kwargs: Any) -> None:
        self._chapters()
        for section in list(self.document.findall(nodes.section)):
            if section[0].astext() == "Exercises":
                self._solutions_last(section)
        for table in list(self.document.findall(nodes.table)):
            self._fit_columns(table)
        for quote in list(self.document.findall(nodes.block_quote)):
            quote.replace_self(nodes.container("", *quote, classes=["theorem"]))
        for box in self.document.findall(nodes.container):
            if box.get("nb_element") == "cell_code_output":
                self._figures_in_rows(box)
            elif "tag_hide-input" in box["classes"]:
                box.children.reverse()  # the result comes before its folded code

    def _chapters(self) -> None:
        # Sphinx takes the first heading for the book's title, and would make a
        # chapter of each section of the first page.
        first = self.document.next_node(nodes.section)
        book = nodes.section("", nodes.title("", self.config.html_title))
        first.parent.replace(first, book)
        book += first
        parts = self.config.external_site_map.root.subtrees
        captions = {part.files()[0]: part.caption for part in parts if part.caption}
        for page in list(self.document.findall(addnodes.start_of_file)):
            page.parent.remove(page)
            if caption := captions.get(page["docname"]):
                book += _latex(rf"\part{{{escape(caption, 'xelatex')}}}")
            book += page

    def _solutions_last(self, exercises: nodes.section) -> None:
        # Paper cannot fold a solution away, so they get a section of their own.
        solutions = nodes.section("", nodes.title("", "Solutions"))
        children, exercises.children = exercises.children, []
        home = exercises
        for child in children:
            if start := re.match(r"(?:# )?(Exercise|Solution) \d", child.astext()):
                home = exercises if start[1] == "Exercise" else solutions
            home += child
        if len(solutions) > 1:
            exercises.parent.insert(exercises.parent.index(exercises) + 1, solutions)

    def _fit_columns(self, table: nodes.table) -> None:
        # Left alone, LaTeX squeezes a short column until it runs into the next.
        rows = [row.children for row in table.findall(nodes.row)]
        columns = zip(*rows, strict=True)
        widths = [max(len(cell.astext()) for cell in column) for column in columns]
        if len(rows) > LONG_TABLE or max(widths) <= SHORT_CELL:
            return
        room = sum(width for width in widths if width <= SHORT_CELL) <= HALF_LINE
        spec = "".join("l" if room and width <= SHORT_CELL else "L" for width in widths)
        table.parent.insert(
            table.parent.index(table), addnodes.tabular_col_spec(spec=spec)
        )

    def _figures_in_rows(self, output: nodes.container) -> None:
        children, output.children = output.children, []
        runs = groupby(children, lambda node: isinstance(node, nodes.image))
        for are_figures, group in runs:
            if not are_figures:
                output.extend(group)
                continue
            row = nodes.paragraph("", "", _latex(r"{\centering "))
            for figure in group:
                row.extend([figure, _latex(r"\hspace{0pt}")])  # a place to wrap
            row += _latex(r"\par}")
            output.extend([_latex(r"\par\smallskip"), row])


def setup(app: Sphinx) -> None:
    """Connect the handlers."""
    app.connect("config-inited", configure)
    app.connect("build-finished", copy_fonts)
    app.add_post_transform(StillCaptions)
    app.add_post_transform(PaperLayout)


def _tex_finds(file: str) -> bool:
    finder = shutil.which("kpsewhich")
    return bool(finder and subprocess.run([finder, file], capture_output=True).stdout)


def require_tex() -> None:
    """Name the TeX packages that are missing, before a long build starts."""
    missing = [name for name, program in PROGRAMS.items() if not shutil.which(program)]
    missing += [name for name, file in TEX_FILES.items() if not _tex_finds(file)]
    if missing:
        raise BookError(
            "the PDF needs more of TeX. Install a full TeX Live, or on Debian or "
            f"Ubuntu run: sudo apt install {' '.join(missing)}"
        )


def typeset(source: Path) -> Path:
    """Turn the LaTeX file `source` into a PDF in which no character is missing."""
    print("Typesetting with XeLaTeX", flush=True)
    flags = ["-xelatex", "-norc", "-g", "-interaction=nonstopmode", "-halt-on-error"]
    run = subprocess.run(
        ["latexmk", *flags, source.name],
        cwd=source.parent,
        env=os.environ | {"max_print_line": "1000"},  # or TeX wraps its messages
        capture_output=True,
    )
    pdf, log = source.with_suffix(".pdf"), source.with_suffix(".log")
    text = log.read_text(encoding="utf-8", errors="replace")
    errors = re.findall(r"^! .*(?:\n.*){0,8}|^Missing character: .*", text, flags=re.M)
    if run.returncode or errors:
        pdf.unlink(missing_ok=True)
        source.with_suffix(".aux").unlink(missing_ok=True)  # it may be cut short
        found = "\n".join(dict.fromkeys(errors))
        raise BookError(f"typesetting failed; the whole story is in {log}\n{found}")
    return pdf
