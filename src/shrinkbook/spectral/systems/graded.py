"""A detour for unscaled columns that differ greatly in size."""

import numpy as np
from scipy.linalg import lapack, qr

from shrinkbook.checks import ROUNDING, Array
from shrinkbook.cores import one_blas_thread
from shrinkbook.spectral.centring import Scaling


@one_blas_thread()
def graded_svd(core: Array, scaling: Scaling) -> tuple[Array, Array, Array]:
    """The SVD of `core` with each column times its standard deviation.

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
    """Q and R of `core`, and which columns depend on the others.

    Their entries of R at the level of rounding are set to 0. In its own units, the
    rounding left in a copy of a huge column could outweigh the small columns, and be
    fitted in their place.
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
    noise = (
        ROUNDING * np.sqrt(scaling.weight) * np.maximum(scaling.size_over_sd, p**0.5)
    )
    return Q, np.where(is_dependent & (tails <= noise), 0, R), is_dependent
