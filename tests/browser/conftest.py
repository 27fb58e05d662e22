"""A reader in a real browser, who notes everything that goes wrong."""

import subprocess
import sys
from pathlib import Path

import pytest
from axe_playwright_python.sync_playwright import Axe
from filelock import FileLock

from shrinkbook.site.serve import serving
from tests.browser import probes

ROOT = Path(__file__).resolve().parents[2]
BUILD = [sys.executable, "-m", "shrinkbook", "build", "--strict"]
DESKTOP = {"viewport": {"width": 1280, "height": 900}}
PHONE = {"viewport": {"width": 320, "height": 740}, "has_touch": True}
SLIDERS = ".cell_output .widget-slider input[type=range]"


class Reader:
    """One browser tab on the site at `address`."""

    def __init__(self, browser, address, **device):
        self.address = address
        self.page = browser.new_page(reduced_motion="reduce", **device)
        self.complaints = []
        self.page.on("pageerror", lambda error: self.complaints.append(str(error)))
        self.page.on("console", self._note_error)
        self.page.on("request", self._note_outside_request)

    def _note_error(self, message):
        if message.type == "error":
            self.complaints.append(f"{message.text} ({message.location['url']})")

    def _note_outside_request(self, request):
        if not request.url.startswith((self.address, "data:", "blob:")):
            self.complaints.append(f"outside request: {request.url}")

    def open(self, path):
        """Load a page, unfold its solutions, and wait for maths and explorers."""
        self.page.goto(self.address + path)
        self.settle()

    def settle(self):
        self.page.wait_for_load_state()
        self.page.evaluate(probes.SETTLED)

    def sliders(self, count):
        sliders = self.page.locator(SLIDERS)
        if count:
            sliders.nth(count - 1).wait_for()
        return sliders.all()

    def picture(self, slider):
        """What the explorer draws, without the slider and its label."""
        output = slider.locator("xpath=ancestor::*[contains(@class, 'cell_output')][1]")
        self.page.evaluate(probes.PAINTED)
        drawings = output.locator("canvas, img, svg:not(svg svg)").locator(
            "visible=true"
        )
        return [drawing.screenshot() for drawing in drawings.all()]

    def broken_maths(self):
        return self.page.evaluate(probes.BROKEN_MATHS)

    def overflow(self):
        """What runs off the screen, or is cut with no sign."""
        return self.page.evaluate(probes.OVERFLOW)

    def enlarge_text(self):
        self.page.evaluate(probes.DOUBLE_TEXT)

    def barriers(self):
        """The serious and critical findings of axe-core."""
        self.page.evaluate(probes.PAINTED)
        # MathJax draws each glyph as an element, and gives screen readers MathML.
        options = {"resultTypes": ["violations"], "preload": False}
        found = (
            Axe()
            .run(self.page, {"exclude": ["mjx-math"]}, options)
            .response["violations"]
        )
        return [
            f"{finding['id']}: {node['html'][:120]} {node['failureSummary'][:250]}"
            for finding in found
            if finding["impact"] in ("serious", "critical")
            for node in finding["nodes"][:3]
        ]


@pytest.fixture(scope="session")
def built_site():
    """The address of the freshly built site, which sits under a URL prefix."""
    (ROOT / "_build").mkdir(exist_ok=True)
    with FileLock(ROOT / "_build/.lock"):  # one worker builds, and the rest wait
        run = subprocess.run(BUILD, cwd=ROOT, capture_output=True, encoding="utf-8")
    assert run.returncode == 0, run.stderr
    with serving(ROOT / "_build") as address:
        yield address + "html/"


@pytest.fixture
def site(browser, request):
    """The same address, but nothing is built if there is no Chromium."""
    return request.getfixturevalue("built_site")


@pytest.fixture
def visit(browser):
    """Make readers, and fail if any of them met a console error or left the site."""
    readers = []

    def visit(address, phone=False, **options):
        readers.append(
            Reader(browser, address, **options, **PHONE if phone else DESKTOP)
        )
        return readers[-1]

    yield visit
    for reader in readers:
        reader.page.close()
    assert [complaint for reader in readers for complaint in reader.complaints] == []
