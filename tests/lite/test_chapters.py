"""Each chapter prints in Chromium what it prints in the book."""

import json

import pytest
from playwright.sync_api import expect

from tests.lite.visitor import CHAPTERS, ROOT, code_cells, printed

QUICK = ("01-least-squares.ipynb",)
NEEDS_DASK = "Dask needs a local install: it cannot run in a browser.\n"
WIDGET = "application/vnd.jupyter.widget-view+json"


@pytest.mark.parametrize(
    "name",
    [pytest.param(n, marks=[] if n in QUICK else pytest.mark.slow) for n in CHAPTERS],
)
def test_a_chapter_prints_the_books_numbers_and_no_warning(visitor, name):
    book = code_cells(json.loads((ROOT / "book" / name).read_bytes()))
    visitor.open(name, run=True)
    cells = visitor.finish()

    differences = []
    for ours, theirs in zip(cells, book, strict=True):
        source = "".join(theirs["source"])
        expected = NEEDS_DASK if "dask" in source else printed(theirs)
        if printed(ours) != expected:
            differences.append(
                f"{source[:70]}…\n{printed(ours)}in the book:\n{expected}"
            )
    assert not differences, "\n".join(differences)

    outputs = [output.get("data", {}) for cell in cells for output in cell["outputs"]]
    assert all(isinstance(data.get("image/png", ""), str) for data in outputs)
    explorers = sum(WIDGET in data for data in outputs)
    drawn = visitor.page.locator(
        ".jp-OutputArea-output:has(.sb-explorer :is(svg, canvas, input))"
    )
    expect(drawn).to_have_count(explorers)
