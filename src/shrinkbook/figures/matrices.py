"""Pictures of small matrices, for chapters 5 and 6."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba
from matplotlib.patches import Rectangle
from numpy.typing import ArrayLike

from shrinkbook.figures import colors

POSITIVE, NEGATIVE = colors.UNNAMED[:2]


def show_table(ax: Axes, table: ArrayLike, *, limit: float) -> None:
    """Write out a small matrix, with each cell shaded by its sign and size.

    Parameters
    ----------
    ax : Axes
    table : array of shape (m, n)
        Shown to one decimal place, with rows and columns counted from 1.
    limit : float
        The size that gets the deepest shade. Give tables the same limit to
        compare them.

    Examples
    --------
    >>> from matplotlib.figure import Figure
    >>> from shrinkbook.figures.matrices import show_table
    >>> ax = Figure().add_subplot()
    >>> show_table(ax, [[3, -1.26]], limit=3)
    >>> [text.get_text() for text in ax.texts]
    ['3.0', '−1.3']
    """
    table = np.asarray(table, dtype=float)
    m, n = table.shape
    for (row, column), entry in np.ndenumerate(table):
        x, y = column + 1, row + 1
        # A translucent shade keeps the number readable on light and dark pages.
        depth = 0.6 * min(abs(entry) / limit, 1)
        shade = to_rgba(POSITIVE if entry >= 0 else NEGATIVE, depth)
        ax.add_patch(Rectangle((x - 0.48, y - 0.47), 0.96, 0.94, facecolor=shade))
        ax.text(x, y, f"{entry:z.1f}".replace("-", "−"), ha="center", va="center")
    ax.set(xticks=range(1, n + 1), yticks=range(1, m + 1))
    ax.set(xlim=(0.5, n + 0.5), ylim=(m + 0.5, 0.5))
    ax.tick_params(length=0)
    ax.spines[:].set_visible(False)


def show_rows_on_line(ax: Axes, rows: ArrayLike, direction: ArrayLike) -> None:
    """Draw rows as numbered points, joined to their projections on a line through 0.

    Parameters
    ----------
    ax : Axes
    rows : array of shape (m, 2)
    direction : array of shape (2,)
        A vector along the line.
    """
    rows = np.asarray(rows, dtype=float)
    w = np.asarray(direction) / np.linalg.norm(direction)
    for number, row in enumerate(rows, start=1):
        ax.plot(*np.column_stack([row, (row @ w) * w]), "--", color=colors.ERROR)
        ax.annotate(str(number), row, xytext=(-3, 7), textcoords="offset points")
    ax.axline((0, 0), tuple(w), color=colors.TRUNCATION)
    ax.scatter(rows[:, 0], rows[:, 1], color=colors.DATA, zorder=3)
    limits = 1.2 * min(rows.min(), 0), 1.2 * max(rows.max(), 0)
    ax.set(xlim=limits, ylim=limits, aspect="equal")


def show_circle(ax: Axes, matrix: ArrayLike, vectors: ArrayLike = ()) -> None:
    """Draw what a matrix makes of the unit circle and twelve of its spokes.

    Parameters
    ----------
    ax : Axes
    matrix : array of shape (2, 2)
    vectors : array of shape (count, 2), optional
        Vectors to follow too. The image of each is a numbered, coloured spoke.
    """
    matrix = np.asarray(matrix, dtype=float)
    angles = np.linspace(0, 2 * np.pi, 121)
    outline = matrix @ np.array([np.cos(angles), np.sin(angles)])
    ax.plot(*outline, color=colors.TRUTH, linewidth=1.1)
    for x, y in outline.T[:-1:10]:
        ax.plot([0, x], [0, y], color=colors.DATA, linewidth=0.6)
    for i, vector in enumerate(np.asarray(vectors)):
        x, y = matrix @ vector
        color = colors.UNNAMED[i]
        ax.plot([0, x], [0, y], color=color, linewidth=2.2, marker="o", markevery=[1])
        beyond = 1 + 0.4 / (np.hypot(x, y) or 1)
        ax.text(
            beyond * x, beyond * y, str(i + 1), color=color, ha="center", va="center"
        )
    ax.set_aspect("equal")
