"""A large picture's Aₖ, only as accurately as the eye needs.

`LazySVD` finds each layer to ten digits. A picture needs only a total error near that
of Aₖ, which a few Lanczos steps reach, with products in single precision.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from shrinkbook.spectral.topk.lanczos import Basis
from shrinkbook.spectral.topk.routes import LazySVD

Floats = NDArray[np.floating]

SPARE = 6  # vectors beyond k in each block
SINGLE_BLUR = 1e-5  # single precision hides an error below this share of the energy


def nearly_best(levels: NDArray[Any], k: int) -> tuple[Floats, Floats]:
    """Factors (m, k) and (k, n) whose squared error is within about 1% of Aₖ's."""
    if levels.size > 1_000_000 and min(levels.shape) >= 8 * (k + SPARE):
        A = levels.astype(np.float32)
        if (Vt := _in_single_precision(A, k)) is not None:
            return A @ Vt.T, Vt  # (6.6)
    U, s, Vt = LazySVD(levels).first(k)
    return U * s, Vt


def product_by_strips(left: Floats, right: Floats) -> Iterator[tuple[slice, Floats]]:
    """The rows of `left @ right`, few enough at a time to stay in the cache."""
    height = max(100_000 // right.shape[1], 1)
    for top in range(0, len(left), height):
        yield slice(top, top + height), left[top : top + height] @ right


def _in_single_precision(A: Floats, k: int) -> Floats | None:
    """Nearly the best k right vectors, or None if the error does not settle."""
    rng, block = np.random.default_rng(0), k + SPARE
    total = np.einsum("ij,ij->i", A, A).sum(dtype=np.float64)
    # Start from random sums of rows. Each row is in just one, so they cost little.
    weights = rng.standard_normal(len(A), dtype=np.float32)
    start = np.array([weights[i::block] @ A[i::block] for i in range(block)], float)

    def product(X: Floats) -> Any:
        return ((X.astype(np.float32) @ A.T) @ A).astype(np.float64)

    basis, before = Basis(start, start[:0], k, rng), 0.0
    for _ in range(6):
        basis.grow(product)
        s, Y = (part[:k] for part in basis.solve())
        if (error := total - s @ s) < SINGLE_BLUR * total:
            return None
        # AᵀAv/σ² is better than v, and is known without another product.
        moves = basis.residuals(Y) / s[:, None] ** 2
        gain = np.sum((s[:, None] * moves) ** 2) / error  # about what they promise
        # Stop if that is tiny, or is small and far below the last step's gain.
        if before and gain <= np.clip((before / error - 1) / 20, 0.0025, 0.025):
            L = np.linalg.cholesky(np.eye(k) + moves @ moves.T)
            better = basis.vectors(Y) + moves @ basis.following
            return (np.linalg.inv(L) @ better).astype(np.float32)
        before = error
    return None
