"""Every page of the built site, as a reader meets it. Each is loaded only twice."""

import ast
import doctest
import re
from pathlib import Path

import pytest
from playwright.sync_api import expect
from sphinx_external_toc.parsing import parse_toc_yaml

from tests.browser import probes

ROOT = Path(__file__).resolve().parents[2]
PAGES = list(parse_toc_yaml(ROOT / "_toc.yml"))
ON_A_PHONE = ("book/index", "book/02-ridge", "book/08-images", "book/reference/api")


def explorers_in(name, kind="(?!hands on)"):
    """Count them in the committed notebook, not in the page under test."""
    (source,) = ROOT.glob(f"{name}.*")
    return len(
        re.findall(rf'     "Explorer\({kind}', source.read_text(encoding="utf-8"))
    )


def open_page(reader, name):
    """Load a page, and wait for its explorers; return their sliders."""
    reader.open(f"{name}.html")
    hands_on = reader.page.locator(".sb-hands-on .sb-panels:has(*)")
    expect(hands_on).to_have_count(explorers_in(name, "hands on"))
    sliders = reader.sliders(explorers_in(name))
    assert len(sliders) == explorers_in(name)
    return sliders


@pytest.mark.parametrize("name", PAGES)
def test_page_on_a_light_desktop(visit, site, name):
    reader = visit(site, color_scheme="light")
    for slider in open_page(reader, name):
        slider.press("Home")
        before = reader.picture(slider)
        slider.press("ArrowRight")
        assert slider.input_value() != slider.get_attribute("min")
        slider.press("End")
        assert reader.picture(slider) != before
    assert reader.broken_maths() == []
    assert reader.page.evaluate(probes.PLAIN_CITATIONS) == []
    assert reader.page.evaluate(probes.IDLE_TAB_STOPS) == []
    assert reader.page.evaluate(probes.FAINT_LABELS) == []
    assert reader.barriers() == []
    assert reader.overflow() == []
    reader.enlarge_text()
    assert reader.overflow() == []


@pytest.mark.parametrize(
    "name",
    [pytest.param(n, marks=[] if n in ON_A_PHONE else pytest.mark.slow) for n in PAGES],
)
def test_page_on_a_dark_phone(visit, site, name):
    reader = visit(site, phone=True, color_scheme="dark")
    sliders = open_page(reader, name)
    expect(reader.page.locator("html")).to_have_attribute("data-theme", "dark")
    for slider in sliders:
        box, pictures = slider.bounding_box(), []
        for across in (0.1, 0.9):
            slider.tap(position={"x": across * box["width"], "y": box["height"] / 2})
            pictures.append(reader.picture(slider))
        assert pictures[0] != pictures[1]
    assert reader.page.evaluate(probes.FAINT_LABELS) == []
    assert reader.barriers() == []
    assert reader.overflow() == []
    reader.enlarge_text()
    assert reader.overflow() == []


def test_the_copy_button_takes_an_example_without_prompts_or_output(visit, site):
    reader = visit(site, permissions=["clipboard-read", "clipboard-write"])
    reader.open("book/reference/api.html")
    examples = reader.page.locator("article .highlight").filter(has_text=">>>").all()
    assert examples
    for example in examples:
        shown = doctest.DocTestParser().get_examples(
            example.locator("pre").inner_text()
        )
        example.locator("button.copybtn").dispatch_event("click")
        copied = reader.page.evaluate("navigator.clipboard.readText()")
        code = "".join(step.source for step in shown)
        assert ast.dump(ast.parse(copied)) == ast.dump(ast.parse(code))


def test_the_checks_see_a_spoilt_page(visit, site):
    reader = visit(site, phone=True)
    reader.open("book/index.html")
    reader.page.locator("article").evaluate(
        r"""article => article.insertAdjacentHTML("beforeend",
        `<p style="width: 900px; color: #eee">Wide, pale, and with $x^2$ left raw</p>
         <p>By Theorem 5.5</p><pre style="width: 40px">2.3e-08 is cut</pre>
         <div class="sb-explorer"><svg><text fill="#ccc">pale</text></svg></div>
         <span class="math" tabindex="0">\\(x\\)</span>`)"""
    )
    assert len(reader.broken_maths()) == 2
    assert {finding[:3] for finding in reader.overflow()} >= {"off", "cut"}
    for probe in (probes.PLAIN_CITATIONS, probes.IDLE_TAB_STOPS, probes.FAINT_LABELS):
        assert len(reader.page.evaluate(probe)) == 1
    assert any(finding.startswith("color-contrast") for finding in reader.barriers())
