"""Turn a line through a cloud of points, and try to beat Eckart–Young (chapter 6)."""

import numpy as np
import traitlets
from numpy.typing import ArrayLike

from shrinkbook.checks import Array
from shrinkbook.explorers.hands_on.widget import HandsOn, Numbers, finite_array, script
from shrinkbook.figures import colors, label_lines, panel


class TurnLine(HandsOn):
    """Project the rows of an m × 2 matrix on a line through 0, to get one of rank one.

    Attributes
    ----------
    angle : float
        The direction of the reader's line, in degrees anticlockwise from the x axis.

    Examples
    --------
    >>> from shrinkbook.explorers.hands_on import TurnLine
    >>> TurnLine([[3, 1], [1, 3], [2, 2]], angle=0)
    Explorer(hands on: 3 points, line at 0°; squared error 14.00, least 4.00)
    """

    _esm = script("line.js")
    A = Numbers()
    angle = traitlets.Float().tag(sync=True)

    def __init__(self, A: ArrayLike, *, angle: float = 0) -> None:
        A = finite_array(A, "A", None, 2)
        if not A.any():
            raise ValueError("A is all zeros, so every line fits it. Give other rows.")
        super().__init__(
            A=A,
            angle=float(finite_array(angle, "angle")),
            alt="A line through a cloud of points, and its error beside the least.",
        )

    def _feet(self, angle: float) -> Array:
        w = np.array([np.cos(np.radians(angle)), np.sin(np.radians(angle))])
        return np.outer(self.A @ w, w)

    def _error(self, angle: float) -> float:
        return float(np.sum((self.A - self._feet(angle)) ** 2))

    def _least(self) -> float:
        return float(np.sum(np.linalg.svd(self.A, compute_uv=False)[1:] ** 2))

    def _describe(self) -> str:
        errors = f"{self._error(self.angle):.2f}, least {self._least():.2f}"
        return f"{len(self.A)} points, line at {self.angle:g}°; squared error {errors}"

    def _draw(self) -> None:
        reach = 1.1 * np.linalg.norm(self.A, axis=1).max() * np.array([-1, 1])
        cloud = panel(xlim=reach, ylim=reach, aspect="equal")
        misses = np.stack([self.A, self._feet(self.angle)])
        cloud.plot(misses[..., 0], misses[..., 1], color=colors.ERROR, linewidth=0.7)
        cloud.axline((0, 0), slope=np.tan(np.radians(self.angle)), color=colors.MARK)
        cloud.plot(*self.A.T, "o", color=colors.DATA)
        ax = panel(xlabel="angle (degrees)", ylabel="squared error")
        ax.plot([self._error(angle) for angle in range(181)], color=colors.DATA)
        ax.axhline(self._least(), ls="--", c=colors.TRUNCATION, label="Eckart–Young")
        ax.plot(self.angle % 180, self._error(self.angle), "o", color=colors.MARK)
        ax.set_ylim(bottom=0)
        label_lines(ax)
