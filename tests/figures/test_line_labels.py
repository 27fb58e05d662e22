from itertools import combinations

import numpy as np
import pytest
from matplotlib.text import Text

from shrinkbook.figures import label_lines, panel

LAMS = np.logspace(-3, 4, 30)


def arranged(ax):
    """The box of each label by its text, and the strokes that lead to lines."""
    ax.figure.canvas.draw()
    renderer = ax.figure.canvas.get_renderer()
    [labels] = ax.artists
    artists = labels.arrange(renderer)
    texts = [a for a in artists if isinstance(a, Text)]
    boxes = {text.get_text(): text.get_window_extent(renderer) for text in texts}
    return boxes, [a for a in artists if a not in texts]


@pytest.mark.parametrize("count", [1, 8, 20])
@pytest.mark.parametrize("spread", [0, 1])
def test_labels_neither_overlap_nor_leave_the_axes(count, spread):
    sizes = 1 + spread * np.random.default_rng(count).normal(size=count)
    ax = panel(xscale="log")
    for i, size in enumerate(sizes):
        ax.plot(LAMS, size / (1 + LAMS), label=f"long name {i}")
    label_lines(ax)
    boxes, _ = arranged(ax)
    assert len(boxes) == count
    assert not any(a.overlaps(b) for a, b in combinations(boxes.values(), 2))
    for box in boxes.values():
        assert ax.bbox.contains(*box.p0) and ax.bbox.contains(*box.p1)


def test_a_label_sits_beside_its_line_after_the_limits_change():
    ax = panel()
    ax.plot([0, 1], [1, 1], label="low")
    ax.axhline(3, label="high")
    label_lines(ax)
    label_lines(ax)
    ax.set(xlim=(0.4, 0.5), ylim=(0, 10))
    boxes, strokes = arranged(ax)
    for name, height in [("low", 1), ("high", 3)]:
        y = ax.transData.transform((0, height))[1]
        assert 0 < max(boxes[name].y0 - y, y - boxes[name].y1) < 9
    assert not strokes


def test_lines_that_cannot_be_seen_get_no_label():
    ax = panel(ylim=(0, 1))
    ax.plot([0, 1], [5, 6], label="off the top")
    ax.plot([0, 1], [np.nan, np.inf], label="missing")
    ax.plot([], [], label="empty")
    ax.plot([0, 1], [0.2, 0.2])
    ax.plot([0, 0.3, 0.6, 1], [0.5, 0.6, np.nan, 0.5], label="broken")
    ax.plot([0.9], [0.9], "o", label="dot")
    label_lines(ax)
    assert set(arranged(ax)[0]) == {"broken", "dot"}
