"""Running the notebooks, and building and serving the website and the print edition.

`build` starts Sphinx, which loads `extension`. That runs the notebooks (`outputs`,
`kernel`) and connects the features, one to a module. `sources` finds and copies the
book, `serve` serves it, and `tidy` prepares a notebook for a commit.
"""


class BookError(Exception):
    """A command failed for a reason that its message explains, with no traceback."""


class CellError(BookError):
    """A notebook stopped at one of its cells."""
