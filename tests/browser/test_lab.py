"""An explorer in a live JupyterLab, started by `shrinkbook lab`."""

import shutil
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.browser.jupyterlab import jupyterlab, run_all

ROOT = Path(__file__).resolve().parents[2]


@pytest.fixture
def lab(browser, tmp_path):
    """The address of a JupyterLab on a copy of the first page."""
    (tmp_path / "book").mkdir()
    for name in ("_config.yml", "book/index.ipynb"):
        shutil.copy(ROOT / name, tmp_path / name)
    with jupyterlab(tmp_path, "shrinkbook", "lab") as address:
        yield address


def test_a_slider_moves_the_picture_in_jupyterlab(browser, lab):
    page, errors = run_all(browser, lab)
    page.evaluate("jupyterapp.shell.currentWidget.content.scrollToItem(0)")
    explorer = page.locator(".sb-explorer").first
    slider, picture = explorer.get_by_role("slider"), explorer.locator(".sb-picture")
    slider.press("Home")
    expect(picture).to_have_attribute("data-index", "0")
    before = picture.screenshot()
    slider.press("End")
    expect(picture).not_to_have_attribute("data-index", "0")
    assert picture.screenshot() != before
    assert errors == []
