"""The route of the book: centre and scale X, and take the SVD of that Z itself.

It is also the most careful route, so the quicker ones fall back on it. Its one
difficulty is to tell small directions from rounding.
"""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy.linalg import lapack, qr

from shrinkbook.checks import ROUNDING, Array, finite
from shrinkbook.cores import one_blas_thread
from shrinkbook.spectral.centring import MAX_MAGNIFICATION, Mean, Scaling, centre
from shrinkbook.spectral.systems.problem import Decomposition, Problem


class System:
    """A ridge problem, ready to be decomposed. `routes.py` has one for large data."""

    @np.errstate(all="ignore")  # NaN and overflow are reported by `ridge_system`
    def __init__(self, problem: Problem) -> None:
        both, weight, mean = centred_rows(
            problem.X, problem.Y, problem.weights, problem.intercept
        )
        p = problem.X.shape[1]
        self._X, self._Y = both[:, :p], both[:, p:]
        self.scaling = Scaling(
            weight, mean, (self._X**2).sum(axis=0), problem.standardize
        )
        self.problem = problem
        self._svd: Decomposition | None = None

    def decompose(self, accurate_from: float = 0) -> Decomposition:
        """The SVD of Z, accurate enough for every penalty from the given one up."""
        if self._svd is None:
            U, s, Vt, rounding = nonzero_svd(self._X, self.scaling)
            self._svd = Decomposition(s, self._Y.T @ U, Vt, self.scaling, rounding)
        return self._svd

    def solve(self, lams: ArrayLike) -> tuple[Array, Any, Scaling] | None:
        """γ, the degrees of freedom and the scaling, if solving beats decomposing.

        The last axis of `lams`, if any, has one λ for all targets or one for each.
        On small data it never does.
        """
        return None


def centred_rows(
    X: Any, Y: Any, weights: Array | None, intercept: bool
) -> tuple[Array, float, Mean]:
    """√w·([X, Y] − their means), then Σw and the means."""
    both, mean = centre(np.concatenate([X, Y], axis=1), weights, intercept)
    if weights is None:
        return both - mean.rest, len(both), mean
    return both - np.sqrt(weights)[:, None] * mean.rest, weights.sum(), mean


def nonzero_svd(centred: Array, scaling: Scaling) -> tuple[Array, Array, Array, Array]:
    """U, s and Vᵀ of ``centred / scale`` without its null directions; U's rounding.

    The rank is decided on unit-variance columns, so that units play no part, and for
    one direction at a time. Storing x moves it by eps·|x|, so a direction counts only
    if it stands above the rounding of the columns that make it up. One cut-off for
    all would let a single nearly constant column wipe out the others.
    """
    sd = scaling.sd[scaling.varies]
    U, s, Vt = _svd(centred[:, scaling.varies] / sd)
    keep = s > rounding_length(Vt, scaling)
    U, s, Vt = U[:, keep], s[keep], Vt[keep]
    if keep.any() and not scaling.standardize:  # back to the units that λ acts on
        if scaling.imbalance > MAX_MAGNIFICATION:
            turn, s, Vt = _graded_svd(s[:, None] * Vt, scaling)
        else:
            turn, s, Vt = _svd(s[:, None] * Vt * sd)
        U = U @ turn
    rounding = rounding_length(Vt if scaling.standardize else Vt * sd, scaling) / s
    return U, s, scaling.widen(Vt), rounding


def rounding_length(mixes: Array, scaling: Scaling) -> Array:
    """The length of the rounding in each mix (row) of the unit-variance columns."""
    stored = np.linalg.norm(mixes * scaling.offsets, axis=1)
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


@one_blas_thread()
def _graded_svd(core: Array, scaling: Scaling) -> tuple[Array, Array, Array]:
    """The SVD of ``core * sd``, whose columns differ greatly in size.

    The usual SVD is accurate only relative to σ₁. Jacobi's method, with the largest
    independent columns first, keeps the digits of the small singular values too.
    """
    sd = scaling.sd[scaling.varies]
    Q, R, is_dependent = _staircase(core, scaling)
    order = np.lexsort((-sd, is_dependent))
    s, V, U, work, _, failed = lapack.dgejsv((R * sd).T[order], joba=0, jobr=0, jobp=0)
    if failed:
        raise np.linalg.LinAlgError("The SVD did not converge.")
    return Q @ U, s * (work[0] / work[1]), V[np.argsort(order)].T


def _staircase(core: Array, scaling: Scaling) -> tuple[Array, Array, np.ndarray]:
    """Q and R of `core`, and which columns the others make up. Those end in zeros.

    In its own units, the rounding left in a copy of a huge column could outweigh the
    small columns, and be fitted in their place.
    """
    r, p = core.shape
    if r == p:
        return np.eye(r), core, np.zeros(p, dtype=bool)
    sd = scaling.sd[scaling.varies]
    # Large columns go first, but never by so much that their rounding is picked.
    priority = (sd / sd.max()) ** min(1, 4 / np.log10(scaling.imbalance))
    Q, R, order = qr(core * priority, mode="economic", pivoting=True)
    places = np.argsort(order)
    R, is_dependent = R[:, places] / priority, places >= r
    tails = np.sqrt(np.cumsum(R[::-1] ** 2, axis=0)[::-1])
    noise = ROUNDING * np.sqrt(scaling.weight) * np.maximum(scaling.offsets, p**0.5)
    return Q, np.where(is_dependent & (tails <= noise), 0, R), is_dependent
