"""Draw a filter, and see the signal that it recovers (chapter 7)."""

import numpy as np
from numpy.typing import ArrayLike

from shrinkbook import checks
from shrinkbook.checks import Array
from shrinkbook.explorers.bulk import pack
from shrinkbook.explorers.hands_on.widget import HandsOn, Numbers, finite_array, script
from shrinkbook.figures import colors
from shrinkbook.figures.filters import draw_recovery
from shrinkbook.filters import filter_factors


class DrawFilter(HandsOn):
    """Recover `truth` from y = X·truth + noise, by (7.1) with the reader's own filter.

    The rivals are ridge at `lam`, truncation at `k`, and the ideal filter (7.5) for
    noise of standard deviation `tau`. The filter starts as truncation at `start`.

    Attributes
    ----------
    f : array of shape (r,)
        The reader's factor for each positive singular value of X.

    Examples
    --------
    >>> from shrinkbook.explorers.hands_on import DrawFilter
    >>> X, y = [[2, 2], [1, 0], [0, 1]], [3, 5, 1]
    >>> DrawFilter(X, y, [1, 0], tau=1, lam=3, k=1, start=0)
    Explorer(hands on: 2 factors, Σf = 0.0; error 1.000, against 0.354, 1.000, 0.508)
    """

    _esm = script("filter.js")
    f = Numbers()

    def __init__(
        self,
        X: ArrayLike,
        y: ArrayLike,
        truth: ArrayLike,
        *,
        tau: float,
        lam: float,
        k: int,
        start: int = 1,
    ) -> None:
        X = finite_array(X, "X", None, None)
        y, truth = (
            finite_array(y, "y", len(X)),
            finite_array(truth, "truth", X.shape[1]),
        )
        if not (checks.one_non_negative(tau, "tau") and truth.any() and X.any()):
            raise ValueError("None of X, truth and tau may be zero.")
        U, s, Vt = np.linalg.svd(X, full_matrices=False)
        r = np.linalg.matrix_rank(X)
        U, s, Vt = U[:, :r], s[:r], Vt[:r]
        signal = (s * (Vt @ truth)) ** 2
        self._truth, self._weights, self._Vt = truth, y @ U / s, Vt
        self._rivals = {
            "ridge": filter_factors(s, lam=lam),
            "truncation": filter_factors(s, k=k),
            "ideal": signal / (signal + tau**2),  # (7.5)
        }
        super().__init__(
            f=filter_factors(s, k=checks.whole_number(start, "start", 0, r)),
            bulk=pack(
                Vt=Vt.round(8),
                weights=self._weights,
                noise=tau / s,
                truth=truth,
                rivals=list(self._rivals.items()),
            ),
            alt="A filter to draw, and the signal that it recovers beside the truth.",
        )

    def _recover(self, f: Array) -> Array:
        return (f * self._weights) @ self._Vt  # (7.1)

    def _describe(self) -> str:
        misses = self._recover(np.array([self.f, *self._rivals.values()])) - self._truth
        errors = np.linalg.norm(misses, axis=1) / np.linalg.norm(self._truth)
        yours, *rivals = (f"{error:.3f}" for error in errors)
        setting = f"{len(self.f)} factors, Σf = {self.f.sum():.1f}"
        return f"{setting}; error {yours}, against {', '.join(rivals)}"

    def _draw(self) -> None:
        estimate = self._recover(self.f)
        draw_recovery(
            self.f, estimate, self._truth, color=colors.MARK, title="your filter"
        )
