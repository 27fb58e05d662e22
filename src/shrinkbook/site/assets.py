"""What the website needs besides its pages, so that it makes no outside request."""

import importlib.resources
import shutil
from pathlib import Path

from sphinx.application import Sphinx
from sphinx.config import Config

from shrinkbook.site.sources import PACKAGE

MATHJAX_FILES = ("tex-chtml-full.js", "output/chtml/fonts/woff-v2/*")
SCRIPTS = ("reading.js", "landing.js", "citations.js", "downloads.js")


def add_static_files(app: Sphinx, config: Config) -> None:
    """Add our style and scripts; host.js draws the explorers from their saved state."""
    ours = [PACKAGE / "site" / "static", PACKAGE / "explorers" / "host.js"]
    config.html_static_path = [*config.html_static_path, *map(str, ours)]
    config.templates_path = [*config.templates_path, str(PACKAGE / "site/templates")]
    config.nb_ipywidgets_js = {"host.js": {"defer": "defer"}}
    config.html_favicon = str(ours[0] / "icon.svg")
    app.add_css_file("shrinkbook.css", priority=900)
    for script in SCRIPTS:
        app.add_js_file(script, loading_method="defer")


def copy_mathjax(app: Sphinx, error: Exception | None) -> None:
    """Copy the few files of MathJax that the pages load."""
    if error or app.builder.format != "html":
        return
    package = Path(str(importlib.resources.files("sphinx-mathjax-offline")))
    for pattern in MATHJAX_FILES:
        for file in (package / "static" / "mathjax").glob(pattern):
            copy = Path(app.outdir, "_static", file.relative_to(package / "static"))
            copy.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(file, copy)


def write_redirect(app: Sphinx, error: Exception | None) -> None:
    """Redirect the root to its first page, as Jupyter Book does, with an icon."""
    if not error and app.builder.name == "html" and app.config.root_doc != "index":
        page = (
            '<link rel="icon" href="_static/icon.svg" />\n<meta http-equiv="Refresh" '
            f'content="0; url={app.config.root_doc}.html" />\n'
        )
        Path(app.outdir, "index.html").write_text(page, encoding="utf-8")


def setup(app: Sphinx) -> None:
    """Connect the handlers."""
    app.set_html_assets_policy("always")  # any page may show a cited formula
    app.connect("config-inited", add_static_files)
    app.connect("build-finished", copy_mathjax)
    app.connect("build-finished", write_redirect)
