"""Rough costs of the routes to the top k singular vectors of a tall matrix.

The unit is about a nanosecond on one core. Only the ratios matter, and they decide
only the speed: every route reaches the same accuracy.
"""

import numpy as np
from scipy import sparse

from shrinkbook.checks import Matrix, is_dask, is_sparse
from shrinkbook.spectral.topk.lanczos import basis_size
from shrinkbook.spectral.topk.products import FEW_ROWS

CACHED_ENTRIES = 2_000_000  # a dense matrix up to this size stays in the cache
MAX_BYTES = 8e9  # of working memory for a sparse or Dask matrix
MAX_GRAM_SIDE = 5_000  # of a sparse matrix for which Lanczos would also do


def require_room(A: Matrix, k: int | None) -> None:
    """Refuse work that would dwarf a sparse or Dask matrix.

    The work is finding k layers or, if k is None, all the singular values.
    """
    m, n = A.shape
    entries = 6 * n * n if k is None or is_dask(A) else (2 * m + 6 * n) * k
    if isinstance(A, np.ndarray) or 8 * entries <= MAX_BYTES:
        return
    wanted = "all the singular values" if k is None else f"{k:,} layers"
    way_out = "Pass it as a NumPy or sparse array" if is_dask(A) else "Give a smaller k"
    raise ValueError(
        f"A has sides of {m:,} and {n:,}, so finding {wanted} needs about "
        f"{8 * entries / 1e9:,.1f} GB, and the limit is {MAX_BYTES / 1e9:.0f} GB. "
        f"{way_out} to truncated_svd."
    )


def is_small(A: Matrix) -> bool:
    """Is LAPACK done before another route has begun?"""
    return not is_dask(A) and A.shape[0] * A.shape[1] ** 2 <= 50_000


def block(A: Matrix, k: int) -> int:
    """Vectors in a Lanczos block: more cost less each, but converge more slowly."""
    if is_sparse(A):
        by_pairs, width = (100 if A.nnz <= CACHED_ENTRIES / 10 else 9), 4
    else:
        by_pairs, width = (9, 4) if A.size <= CACHED_ENTRIES else (1, 8)
    if k <= by_pairs:
        return min(k, 2)  # one alone cannot notice a repeated value
    fits_the_cache = A.shape[1] < 50_000
    return 2 * width if k > 30 and fits_the_cache else width


def lanczos_step(A: Matrix, k: int, passes: int = 2) -> float:
    """One product with A and Aᵀ, and the work on the basis that follows it."""
    (m, n), width = A.shape, block(A, k)
    size = basis_size(k, width)
    product = A.nnz * (2 + width / 2) if is_sparse(A) else _two_passes(m * n, width)
    on_basis = _two_passes(n * size, width) + eigenvectors(size) / 20
    return product * passes / 2 + on_basis + 5e4


def _two_passes(entries: int, width: int) -> float:
    if width > FEW_ROWS:
        return entries * (1 + width / 15)
    return entries * (width + (entries > CACHED_ENTRIES)) / 6


def fewest_steps(A: Matrix, k: int) -> float:
    """The Lanczos steps that a quickly falling spectrum takes."""
    return 7 + 2 * k / block(A, k)


def by_lanczos(A: Matrix, k: int) -> float:
    return fewest_steps(A, k) * lanczos_step(A, k)


def is_far_below_all(A: Matrix, k: int) -> bool:
    """Do k layers cost much less than the whole spectrum?"""
    n = A.shape[1]
    if is_dask(A) or 8 * k > n:
        return False
    return 3 * by_lanczos(A, k) < forming_gram(A) + eigenvectors(n)


def dense_gram(A: Matrix) -> float:
    m, n = A.shape
    return m * n * (1 + n / 50)


def sparse_gram(A: sparse.csr_array) -> float:
    row_lengths = np.diff(A.indptr).astype(np.float64)
    return float(5 * row_lengths @ row_lengths + 20 * A.nnz)


def forming_gram(A: Matrix) -> float:
    return min(dense_gram(A), sparse_gram(A)) if is_sparse(A) else dense_gram(A)


def eigenvectors(n: int) -> float:
    return n * n * (30 + n / 10)


def by_gram(A: Matrix, k: int) -> float:
    """Forming AᵀA, then finding k of its eigenvectors."""
    n = A.shape[1]
    if is_sparse(A) and n > MAX_GRAM_SIDE:
        return np.inf
    return forming_gram(A) + min(eigenvectors(n), n * n * (70 + k))


def by_qr(A: Matrix) -> float:
    return 4 * dense_gram(A) + 3 * eigenvectors(A.shape[1])
