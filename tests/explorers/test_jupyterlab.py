"""In JupyterLab, Python shares an explorer's state, and a saved one leaves a still."""

import nbformat
import pytest
from playwright.sync_api import expect

from tests.browser.jupyterlab import jupyterlab, run_all

RUN = """async (code) => {
  const { kernel } = jupyterapp.shell.currentWidget.sessionContext.session;
  const reply = await kernel.requestExecute({ code }).done;
  return reply.content.evalue ?? reply.content.status;
}"""
CELLS = [
    "from shrinkbook.explorers.hands_on import DragColumns\n"
    "matrix = DragColumns([[2, 3], [0, 2]])\nmatrix",
    "import shrinkbook as sb\nsb.figures.explore_layers([[9, 0], [0, 200]])",
]


@pytest.fixture
def lab(tmp_path):
    """The address of a notebook of two explorers, in a JupyterLab of its own."""
    notebook = nbformat.v4.new_notebook(
        cells=list(map(nbformat.v4.new_code_cell, CELLS))
    )
    notebook.metadata.kernelspec = {"name": "python3", "display_name": "Python 3"}
    nbformat.write(notebook, tmp_path / "two.ipynb")
    with jupyterlab(tmp_path, "jupyterlab") as address:
        yield address.replace("?", "/tree/two.ipynb?")


@pytest.mark.slow
def test_python_shares_the_state_and_a_reopened_notebook_shows_stills(browser, lab):
    page, _ = run_all(browser, lab)
    stills = page.locator(".sb-stand-in img").locator("visible=true")
    page.locator(".sb-picture").wait_for()
    expect(stills).to_have_count(0)

    column = page.get_by_role("slider", name="Column 2")
    column.press("ArrowDown")  # JupyterLab would take this key to the next cell
    expect(column).to_be_focused()
    expect(column).to_have_attribute("aria-valuetext", "(3.00, 1.90)")
    assert page.evaluate(RUN, "assert matrix.A.tolist() == [[2, 3], [0, 1.9]]") == "ok"
    assert page.evaluate(RUN, "matrix.A = [[1, 2], [2, 4]]") == "ok"
    page.get_by_text("Rank 1").wait_for()

    page.evaluate("jupyterapp.commands.execute('docmanager:save')")
    page.evaluate("jupyterapp.shell.currentWidget.sessionContext.shutdown()")
    page.goto(lab)
    errors = page.get_by_text("model not found")
    errors.nth(1).wait_for(state="attached")
    expect(errors.locator("visible=true")).to_have_count(0)
    expect(stills).to_have_count(2)
    page.close()
