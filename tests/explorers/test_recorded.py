import base64
import io
import itertools
import re

import matplotlib.pyplot as plt
import numpy as np
import pytest
from PIL import Image

from shrinkbook import explore
from shrinkbook.explorers.summary import plotted_size, show_values
from shrinkbook.figures import panel


def line(lam):
    """A line that
    grows steeper."""
    panel().plot([0, 1], [0, lam])


def markup(explorer, index):
    view = explorer.view
    return "".join(view.pieces[i] for p in view.frames[index] for i in p["pieces"])


def test_a_notebook_gets_the_widget_a_still_and_a_summary():
    explorer = explore(line, lam=[1, 4, 16], start=5)
    data, metadata = explorer._repr_mimebundle_()
    assert "application/vnd.jupyter.widget-view+json" in data
    assert Image.open(io.BytesIO(base64.b64decode(data["image/png"]))).width == 700
    assert metadata["image/png"] == {"width": 350, "alt": "A line that grows steeper."}
    # The x values have size √(1/2) and the y values λ√(1/2), so the mean is √(λ/2).
    assert data["text/plain"] == (
        "Explorer(λ: 3 values from 1 to 16, start 4; 1 panel; "
        "data size 0.7071 → 1.414 → 2.828, overall 1.65)"
    )
    assert plt.get_fignums() == []


@pytest.mark.parametrize(
    "plot",
    [
        lambda ax, y: ax.plot([1e5, 2e5], y),
        lambda ax, y: ax.loglog([1, 2], y),
        lambda ax, y: ax.scatter([1, 2], y),
        lambda ax, y: ax.barh(["a", "b"], y),
        lambda ax, y: ax.vlines([1, 2], 0, y),
        lambda ax, y: ax.imshow([y]),
    ],
)
def test_the_summary_notices_a_change_but_not_rounding(plot):
    def summary(factor):
        def draw(k):
            plot(panel(), [factor * k / 70, factor / 30])

        return repr(explore(draw, k=[1, 2]))

    assert summary(1 + 1e-12) == summary(1) != summary(1.05)


def test_axes_stay_still_and_hold_every_frame():
    drawn = []

    def draw(k):
        drawn.append(panel(xlim=(0, k), title="two\nlines" if k == 1 else ""))
        drawn[-1].plot([0, 1], [0, 10.0**k])

    explore(draw, k=[1, 2, 4])
    assert len({ax.get_position().bounds for ax in drawn}) == 1
    assert len({ax.get_ylim() for ax in drawn}) == 1
    assert drawn[0].get_ylim()[1] >= 1e4
    assert [ax.get_xlim() for ax in drawn] == [(0, 1), (0, 2), (0, 4)]
    drawn[0].figure.draw_without_rendering()
    assert drawn[0].title.get_window_extent().y1 <= drawn[0].figure.bbox.y1


def test_what_frames_share_is_sent_once():
    def draw(lam):
        ax = panel()
        ax.plot(np.random.default_rng(0).random((100, 5)))
        ax.axvline(lam)

    explorer = explore(draw, lam=[10, 20, 30, 40])
    assert len("".join(explorer.view.pieces)) < 1.1 * len(markup(explorer, 0))


def test_frames_may_differ_in_structure():
    def draw(step):
        _, axes = plt.subplots(1, len(step), squeeze=False)
        axes[0, 0].scatter([1], [2])
        if step == "ab":
            panel().imshow(np.random.default_rng(0).random((150, 150)))
        plt.show()

    explorer = explore(draw, step=["a", "ab", "abc"], start="a")
    assert [len(frame) for frame in explorer.view.frames] == [1, 2, 1]
    assert "data:image/webp" in markup(explorer, 1)
    used = set(re.findall(r'(?:href="|url\()#(\w+)', "".join(explorer.view.pieces)))
    assert used and used <= set(re.findall(r'id="(\w+)"', explorer.view.definitions))


def test_ink_follows_the_page_except_on_an_image():
    def draw(k):
        ax = panel(title="title")
        ax.imshow([[k]])
        ax.text(0, 0, "cell")

    svg = markup(explore(draw, k=[1, 2]), 0)
    assert "currentColor" in svg and "#000000" not in svg
    assert re.search(r"fill: #010101[^<]*>cell<", svg)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({}, "exactly one slider"),
        ({"lam": [1, 2], "k": [1, 2]}, "got lam, k"),
        ({"lam": 3}, "lam must be a list"),
        ({"lam": [1]}, "2 to 500 values; got 1"),
        ({"lam": itertools.count()}, "2 to 500 values; got more"),
        ({"lam": [1, np.nan]}, "Value 2 of lam"),
        ({"lam": np.eye(2)}, "Value 1 of lam"),
        ({"lam": [1, 2], "start": 7}, "between 1 and 2"),
        ({"lam": [1, 2], "start": "a"}, "one of the slider's values"),
        ({"lam": [1, 2], "start": [1]}, "one of the slider's values"),
    ],
)
def test_a_bad_slider_is_refused(options, message):
    with pytest.raises(ValueError, match=message):
        explore(line, **options)


def test_a_bad_drawing_is_reported_and_other_figures_are_left_alone():
    mine = plt.figure()
    with pytest.raises(ValueError, match="must be a function"):
        explore(None, k=[1, 2])
    with pytest.raises(ValueError, match="no new figure for k = 1"):
        explore(lambda k: None, k=[1, 2])
    with pytest.raises(ZeroDivisionError, match="frame for k = 0"):
        explore(lambda k: panel().plot(1 / k), k=[1, 0])
    assert plt.get_fignums() == [mine.number]


def test_readouts_tell_values_apart():
    assert show_values([1.0001, 1.0002]) == ["1.0001", "1.0002"]
    assert show_values([-0.0, -2e-9, np.inf, 1234]) == ["0", "−2×10⁻⁹", "∞", "1,234"]


def test_a_colour_bar_is_not_counted_as_data():
    ax = panel()
    ax.figure.colorbar(ax.imshow([[3, 3], [3, -3]]))
    assert plotted_size([ax.figure]) == pytest.approx(3)
