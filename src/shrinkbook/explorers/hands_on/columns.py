"""Drag the columns of a 2 × 2 matrix, and see its SVD follow (chapter 5)."""

import numpy as np
import traitlets
from numpy.typing import ArrayLike

from shrinkbook.explorers.hands_on.widget import HandsOn, Numbers, finite_array, script
from shrinkbook.figures import colors, panel
from shrinkbook.figures.matrices import show_circle


class DragColumns(HandsOn):
    """The ellipse, the singular values and the singular vectors of a 2 × 2 matrix.

    Attributes
    ----------
    A : array of shape (2, 2)
        The matrix as the reader has left it.

    Examples
    --------
    >>> from shrinkbook.explorers.hands_on import DragColumns
    >>> DragColumns([[2, 3], [0, 2]])
    Explorer(hands on: columns (2, 0) and (3, 2); σ = 4.00 and 1.00)
    """

    _esm = script("columns.js")
    A = Numbers()
    start = Numbers()
    reach = traitlets.Float().tag(sync=True)  # of the axes

    def __init__(self, A: ArrayLike) -> None:
        A = finite_array(A, "A", 2, 2)
        super().__init__(
            A=A,
            start=A,
            reach=1.25 * max(4, float(np.linalg.norm(A, 2))),
            alt="The unit circle, and the ellipse that a matrix makes of it.",
        )

    def _describe(self) -> str:
        columns = " and ".join(f"({x:.3g}, {y:.3g})" for x, y in self.A.T)
        s = np.linalg.svd(self.A, compute_uv=False)
        return f"columns {columns}; σ = {s[0]:.2f} and {s[1]:.2f}"

    def _draw(self) -> None:
        limits = np.array([-self.reach, self.reach])
        ax = panel(title="Every $Ax$", xlim=limits, ylim=0.8 * limits)
        show_circle(ax, self.A, np.linalg.svd(self.A).Vh)
        ax.plot(*self.A, "o", color=colors.MARK, markersize=7, label="the columns")
        ax.legend(loc="upper left")
