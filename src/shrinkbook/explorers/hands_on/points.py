"""Drag the points, and see least squares swing while ridge holds (chapter 2)."""

from typing import Any

import numpy as np
import traitlets
from numpy.typing import ArrayLike

import shrinkbook as sb
from shrinkbook import checks
from shrinkbook.checks import Array
from shrinkbook.explorers.hands_on.widget import HandsOn, Numbers, finite_array, script
from shrinkbook.figures import colors, panel

MAX_DEGREE = 9


class DragPoints(HandsOn):
    """Fit the columns x, x², … to points that the reader moves, as `sb.ridge` does.

    Attributes
    ----------
    points : array of shape (n, 2)
        Where the points now are, as rows (x, y).
    lam : float
        The penalty λ of the ridge fit.

    Examples
    --------
    >>> from shrinkbook.explorers.hands_on import DragPoints
    >>> DragPoints([-1, 0, 1], [-1, 0, 1], degree=1, lam=3)
    Explorer(hands on: 3 points, degree 1, λ = 3; ‖γ‖ 0.82 → 0.41)
    """

    _esm = script("points.js")
    points = Numbers()
    lam = traitlets.Float(min=0, max=1e300).tag(sync=True)
    start = Numbers()
    limits = Numbers()
    degree = traitlets.Int().tag(sync=True)

    def __init__(self, x: ArrayLike, y: ArrayLike, *, degree: int, lam: float) -> None:
        x = finite_array(x, "x", None)
        points = np.column_stack([x, finite_array(y, "y", len(x))])
        low, high = points.min(axis=0), points.max(axis=0)
        room = np.where(high > low, high - low, 1) * [0.06, 1]
        super().__init__(
            points=points,
            start=points,
            limits=np.column_stack([low - room, high + room]),
            degree=checks.whole_number(degree, "degree", 1, MAX_DEGREE),
            lam=checks.one_non_negative(lam, "lam"),
            alt="Points to drag, with the curves that least squares and ridge fit.",
        )

    def _powers(self, x: Array) -> Array:
        return x[:, None] ** np.arange(1, self.degree + 1)

    def _fits(self) -> list[Any]:
        x, y = self.points.T
        return [sb.ridge(self._powers(x), y, lam) for lam in (0, self.lam)]

    def _describe(self) -> str:
        sd = self._powers(self.points[:, 0]).std(axis=0)
        sizes = [f"{np.linalg.norm(fit.coef * sd):.2f}" for fit in self._fits()]
        setting = f"{len(self.points)} points, degree {self.degree}, λ = {self.lam:g}"
        return f"{setting}; ‖γ‖ {' → '.join(sizes)}"

    def _draw(self) -> None:
        ax = panel(xlabel="x", ylabel="y", xlim=self.limits[0], ylim=self.limits[1])
        grid = np.linspace(self.limits[0, 0], self.limits[0, 1], 200)
        plain, ridge = (fit.predict(self._powers(grid)) for fit in self._fits())
        ax.plot(grid, plain, color=colors.LEAST_SQUARES, label="least squares")
        ax.plot(grid, ridge, color=colors.RIDGE, label=f"ridge, λ = {self.lam:g}")
        ax.plot(*self.points.T, "o", color=colors.TRUTH)
        ax.legend()
