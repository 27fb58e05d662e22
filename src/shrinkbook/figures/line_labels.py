"""Write each line's label where the line runs. All lengths are in points."""

from collections.abc import Sequence

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.backend_bases import RendererBase
from matplotlib.collections import LineCollection, PathCollection
from matplotlib.lines import Line2D
from matplotlib.text import Text
from matplotlib.transforms import Affine2D, Transform
from numpy.typing import NDArray

from shrinkbook.checks import Array

BACKING = {"facecolor": "white", "edgecolor": "none", "alpha": 0.7, "pad": 0.5}
STEP = 2.0  # between the spots that are tried, and between points on a curve
GAP = 2.0  # kept clear around a label
SPACE = 5.0  # more between labels on one line, or they read as a phrase
NEAR = 4.0  # a label further than this from its curve gets a stroke
CROWDED = 14.0  # curves closer than this are hard to tell apart
ANCHORS = 32  # points of a curve that its label may be attached to


def label_lines(ax: Axes) -> None:
    """Name each labelled line of `ax` beside the line, in its colour.

    Labels stay inside the axes and clear of each other. One that finds no room
    next to its line is joined to it by a thin stroke. They are placed when the
    figure is drawn, so limits may still be changed after this call.

    Examples
    --------
    >>> import io
    >>> import matplotlib.pyplot as plt
    >>> ax = sb.figures.panel()
    >>> lines = ax.plot([[0, 1], [2, 0]], label=["rising", "falling"])
    >>> sb.figures.label_lines(ax)
    >>> file = io.StringIO()
    >>> ax.figure.savefig(file, format="svg")
    >>> "rising" in file.getvalue()
    True
    >>> plt.close(ax.figure)
    """
    if not any(isinstance(artist, LineLabels) for artist in ax.artists):
        ax.add_artist(LineLabels(ax))


class LineLabels(Artist):
    """The labels of one pair of axes, placed from its lower left corner."""

    zorder = 4

    def __init__(self, ax: Axes) -> None:
        super().__init__()
        self.ax = ax
        self.set_in_layout(False)

    def draw(self, renderer: RendererBase) -> None:
        for artist in self.arrange(renderer):
            artist.draw(renderer)

    def arrange(self, renderer: RendererBase) -> list[Artist]:
        """Return the placed labels, and the strokes that join them to their lines."""
        ax = self.ax
        to_screen = Affine2D().scale(ax.figure.dpi / 72).translate(*ax.bbox.p0)
        to_points = to_screen.inverted()
        room = to_points.transform(ax.bbox.p1)
        texts, curves, clutter = [], [], [np.empty((0, 2))]
        for line in ax.lines:
            curve = _curve(line, to_points, room)
            if len(curve) and not str(line.get_label()).startswith("_"):
                curves.append(curve)
                texts.append(self._text(line, to_screen))
            elif line.get_transform() is ax.transData:
                clutter.append(curve)  # labels do not dodge a sliding axvline
        for group in ax.collections:
            if isinstance(group, PathCollection):
                to_here = group.get_offset_transform() + to_points
                clutter.append(to_here.transform(np.asarray(group.get_offsets())))
            elif isinstance(group, LineCollection):
                to_here = group.get_transform() + to_points
                clutter += [
                    to_here.transform(path.vertices) for path in group.get_paths()
                ]

        def box(artist: Artist) -> Array:
            return to_points.transform(artist.get_window_extent(renderer).get_points())

        sizes = [np.ptp(box(text), axis=0) for text in texts]
        taken = [box(artist) for artist in [*ax.texts, ax.get_legend()] if artist]
        spots = _place(sizes, curves, np.vstack(clutter), taken, room)
        strokes: list[Artist] = []
        for text, (centre, stroke) in zip(texts, spots, strict=True):
            text.set_position(tuple(centre))
            if stroke is not None:
                color = text.get_color()
                strokes.append(Line2D(*stroke.T, lw=0.5, c=color, transform=to_screen))
        return [*strokes, *texts]

    def _text(self, line: Line2D, transform: Transform) -> Text:
        text = Text(text=str(line.get_label()), color=line.get_color())
        text.set(figure=self.ax.figure, transform=transform, bbox=BACKING)
        text.set(ha="center", va="center", size=8.5 if len(self.ax.lines) < 8 else 7.5)
        return text


def _curve(line: Line2D, to_points: Transform, room: Array) -> Array:
    """Return points along the part of `line` that can be seen, shape (m, 2)."""
    if not line.get_visible():
        return np.empty((0, 2))
    corners = (line.get_transform() + to_points).transform(line.get_path().vertices)
    points = corners = np.where(np.isfinite(corners), corners, np.nan)
    if line.get_linestyle() != "None" and len(corners) > 1:
        lengths = np.nan_to_num(np.hypot(*np.diff(corners, axis=0).T))
        along = np.r_[0, np.cumsum(np.minimum(lengths, 4 * room.sum()))]
        stops = np.linspace(0, along[-1], min(int(along[-1] / STEP) + 2, 4000))
        points = np.column_stack([np.interp(stops, along, c) for c in corners.T])
    return points[((points >= -0.5) & (points <= room + 0.5)).all(axis=1)]


def _place(
    sizes: Sequence[Array],
    curves: Sequence[Array],
    clutter: Array,
    taken: Sequence[Array],
    room: Array,
) -> list[tuple[Array, Array | None]]:
    """Choose where each label goes.

    Parameters
    ----------
    sizes : arrays of shape (2,)
        The width and height of each label.
    curves : arrays of shape (m, 2)
        Points on each label's curve.
    clutter : array of shape (m, 2)
        Other points, better left uncovered.
    taken : arrays of shape (2, 2)
        Lower and upper corners of boxes that must stay uncovered.
    room : array of shape (2,)
        The width and height of the axes.

    Returns
    -------
    list of (centre, stroke)
        The stroke's two ends, shape (2, 2), or None if the label needs none.
    """
    xs, ys = (np.arange(0, side + STEP, STEP) for side in room)
    inks = [_ink(curve, xs, ys) for curve in curves]
    all_ink = sum(inks, 0.5 * _ink(clutter, xs, ys))
    totals = np.pad(all_ink.cumsum(0).cumsum(1), ((1, 0), (1, 0)))
    anchors = [_anchors(i, curves, room) for i in range(len(curves))]
    boxes, spots = list(taken), {}
    # The curve that is hardest to single out chooses first.
    for i in sorted(range(len(curves)), key=lambda i: -anchors[i][1].min()):
        half = sizes[i] / 2 + GAP
        points, doubt = anchors[i]
        x, y = _centres(half[0], room[0]), _centres(half[1], room[1])
        dx = np.maximum(abs(x - points[:, :1]) - half[0], 0).astype(np.float32)
        dy = np.maximum(abs(y - points[:, 1:]) - half[1], 0).astype(np.float32)
        reach = np.sqrt(dx[:, :, None] ** 2 + dy[:, None, :] ** 2)
        reach += doubt[:, None, None].astype(np.float32)
        cost = reach.min(axis=0) + 4 * _covered(totals, x, y, half)
        for low, high in boxes:
            across = (x + half[0] > low[0] - SPACE) & (x - half[0] < high[0] + SPACE)
            up = (y + half[1] > low[1]) & (y - half[1] < high[1])
            cost[np.ix_(across, up)] += 1e5
        column, row = np.unravel_index(cost.argmin(), cost.shape)
        centre = np.array([x[column], y[row]])
        box = np.array([centre - sizes[i] / 2, centre + sizes[i] / 2])
        boxes.append(box)
        spots[i] = (
            centre,
            _stroke(box, points[reach[:, column, row].argmin()], i, curves),
        )
    return [spots[i] for i in range(len(curves))]


def _centres(half: float, side: float) -> Array:
    """Return the centres at which a label fits, or the middle if there are none."""
    return np.arange(min(half, side / 2), max(side - half, side / 2) + 1e-9, STEP)


def _ink(points: Array, xs: Array, ys: Array) -> Array:
    """Return a grid with 1 in each cell that holds a point."""
    cells = np.floor(points[np.isfinite(points).all(axis=1)] / STEP)
    cells = cells[((cells >= 0) & (cells < [len(xs), len(ys)])).all(axis=1)]
    grid = np.zeros((len(xs), len(ys)))
    grid[tuple(cells.astype(int).T)] = 1
    return grid


def _covered(totals: Array, x: Array, y: Array, half: Array) -> Array:
    """Return the ink under a label at each centre, from running totals of ink."""

    def cells(at: Array, axis: int) -> NDArray[np.int_]:
        return np.clip(np.rint(at / STEP).astype(int), 0, totals.shape[axis] - 1)

    strips = totals[cells(x + half[0], 0)] - totals[cells(x - half[0], 0)]
    return strips[:, cells(y + half[1], 1)] - strips[:, cells(y - half[1], 1)]


def _others(i: int, curves: Sequence[Array]) -> Array:
    return np.vstack([[[-1e6, -1e6]], *curves[:i], *curves[i + 1 :]])


def _anchors(i: int, curves: Sequence[Array], room: Array) -> tuple[Array, Array]:
    """Return points of curve `i`, and how poor each is as a place for its label."""
    points = curves[i][np.linspace(0, len(curves[i]) - 1, ANCHORS).astype(int)]
    others = _others(i, curves)
    squares = (points[:, :1] - others[:, 0]) ** 2 + (points[:, 1:] - others[:, 1]) ** 2
    clearance = np.sqrt(squares.min(axis=1))
    crowding = 60 * np.maximum(1 - clearance / CROWDED, 0) ** 2
    # Among equally clear spots, prefer the top right.
    return points, crowding + (1 - points / room) @ [4, 1]


def _stroke(box: Array, anchor: Array, i: int, curves: Sequence[Array]) -> Array | None:
    """Join a label's box to `anchor`, unless curve `i` is plainly the nearest."""

    def distance(points: Array) -> float:
        return np.hypot(*(points - np.clip(points, *box)).T).min()

    own = distance(curves[i])
    if own <= GAP + NEAR and own + GAP < distance(_others(i, curves)):
        return None
    return np.array([np.clip(anchor, *box), anchor])
