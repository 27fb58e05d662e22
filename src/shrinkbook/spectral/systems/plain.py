"""The route of the book: centre and scale X, and take the SVD of that Z itself.

It is also the most careful route, so the quicker ones fall back on it. Its one
difficulty is to tell small directions from rounding.
"""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from shrinkbook.checks import ROUNDING, Array, finite
from shrinkbook.spectral.centring import MAX_MAGNIFICATION, Mean, Scaling, centre
from shrinkbook.spectral.systems.graded import graded_svd
from shrinkbook.spectral.systems.problem import Decomposition, Problem


class System:
    """A ridge problem, ready to be decomposed. `routes.py` has one for large data."""

    @np.errstate(all="ignore")  # NaN and overflow are reported by `ridge_system`
    def __init__(self, problem: Problem) -> None:
        both, weight, mean = centred_rows(
            problem.X, problem.Y, problem.weights, problem.intercept
        )
        p = problem.X.shape[1]
        self._Xc, self._Yc = both[:, :p], both[:, p:]
        self.scaling = Scaling(
            weight, mean, (self._Xc**2).sum(axis=0), problem.standardize
        )
        self.problem = problem
        self._svd: Decomposition | None = None

    def decompose(self, accurate_from: float = 0) -> Decomposition:
        """The SVD of Z, accurate for every penalty from the given one up.

        This route is accurate for all, and only `LargeSystem` makes use of that limit.
        """
        if self._svd is None:
            U, s, Vt, rounding = nonzero_svd(self._Xc, self.scaling)
            self._svd = Decomposition(s, self._Yc.T @ U, Vt, self.scaling, rounding)
        return self._svd

    def solve(self, lams: ArrayLike) -> tuple[Array, Any, Scaling] | None:
        """γ, the degrees of freedom and the scaling, if solving beats decomposing.

        It never does here, but can in `LargeSystem`. The last axis of `lams`, if any,
        has one λ for all targets or one for each.
        """
        return None


def centred_rows(
    X: Any, Y: Any, weights: Array | None, intercept: bool
) -> tuple[Array, float, Mean]:
    """[X, Y] centred (Theorem 2.6) and times √w; then Σw and the means."""
    both, mean = centre(np.concatenate([X, Y], axis=1), weights, intercept)
    if weights is None:
        return both - mean.rest, len(both), mean
    return both - np.sqrt(weights)[:, None] * mean.rest, weights.sum(), mean


def nonzero_svd(centred: Array, scaling: Scaling) -> tuple[Array, Array, Array, Array]:
    """U, s and Vᵀ of Z without its null directions, and the rounding error of each uᵢ.

    The rank is decided on unit-variance columns, so that units play no part, and for
    one direction at a time. Storing x moves it by eps·|x|, so a direction counts only
    if it stands above the rounding of the columns that make it up. One cut-off for
    all would let a single nearly constant column wipe out the others.
    """
    sd = scaling.sd[scaling.varies]
    Z = centred[:, scaling.varies] / sd  # standardised, and without constant columns
    U, s, Vt = _svd(Z)
    keep = s > rounding_length(Vt, scaling)
    U, s, Vt = U[:, keep], s[keep], Vt[keep]
    if keep.any() and not scaling.standardize:  # only then: back to the units of X
        if scaling.imbalance > MAX_MAGNIFICATION:
            turn, s, Vt = graded_svd(s[:, None] * Vt, scaling)
        else:
            turn, s, Vt = _svd(s[:, None] * Vt * sd)
        U = U @ turn
    rounding = rounding_length(Vt if scaling.standardize else Vt * sd, scaling) / s
    return U, s, scaling.widen(Vt), rounding


def rounding_length(mixes: Array, scaling: Scaling) -> Array:
    """The length of the rounding error in Zv, for each row v of `mixes`."""
    stored = np.linalg.norm(mixes * scaling.size_over_sd, axis=1)
    computed = np.linalg.norm(mixes, axis=1) * np.sqrt(mixes.shape[1])
    return ROUNDING * np.sqrt(scaling.weight) * np.maximum(stored, computed)


def _svd(matrix: Array) -> tuple[Array, Array, Array]:
    """The thin SVD. LAPACK is quicker on the tall one of a matrix and its transpose."""
    m, n = matrix.shape
    if m < n:
        V, s, Ut = _svd(matrix.T)
        return Ut.T, s, V.T
    U, s, Vt = finite(np.linalg.svd(matrix, full_matrices=False))
    return U, s, Vt
