"""What a Gram matrix AᵀA gives quickly: singular values, and (AᵀA + λI)⁻¹.

Squaring A squares its condition number (chapter 1), so callers check that they can
afford the lost digits.
"""

import numpy as np
from scipy import sparse

from shrinkbook.checks import EPS, Array, finite

BLOCK = 512  # rows of a large square table to work on at once


def eigen(gram: Array) -> tuple[Array, Array]:
    """The singular values of A, descending, and its vectors vᵢ as columns.

    `gram` is AᵀA, or a stack of such. A value that rounding made 0 or negative comes
    back as a tiny positive one.
    """
    squares, V = finite(np.linalg.eigh(gram))
    floor = np.maximum(EPS**2 * squares[..., -1:], np.finfo(float).tiny)
    return np.sqrt(np.maximum(squares[..., ::-1], floor)), V[..., ::-1].copy()


def is_nearly_diagonal(gram: Array, share: float) -> bool:
    """Are A's columns nearly orthogonal, and each over this `share` of the longest?

    If so, squaring has cost no digits, however much their lengths differ.
    """
    lengths = np.sqrt(np.diag(gram))
    if not lengths.size or lengths.min() <= share * lengths.max():
        return False
    cosines = gram / np.outer(lengths, lengths)
    return bool(np.linalg.norm(cosines - np.eye(len(gram))) < 0.5)


def inverse_factor(M: Array) -> Array:
    """Overwrite M = LLᵀ with L⁻¹, half by half, so that M⁻¹ is L⁻ᵀL⁻¹.

    SciPy has this, but on a BLAS of its own, whose threads then compete with NumPy's
    for the cores and double the time of a fit.
    """
    if len(M) <= 64:
        M[:] = np.linalg.inv(np.linalg.cholesky(M))
        return M
    half = len(M) // 2
    top, spare, link, low = (
        M[rows, columns]
        for rows in (slice(half), slice(half, None))
        for columns in (slice(half), slice(half, None))
    )
    np.matmul(inverse_factor(top), link.T, out=spare)  # L's lower left, transposed
    low -= spare.T @ spare
    np.matmul(inverse_factor(low), -spare.T @ top, out=link)
    spare[:] = 0
    return M


def ridge_inverse(A: sparse.csr_array, lam: float) -> Array:
    """(AᵀA + λI)⁻¹ for a sparse A and λ > 0, by way of the smaller Gram matrix."""
    m, n = A.shape
    columns = A.T.tocsr()
    if 3 * m < n:  # few rows: (I − Aᵀ(AAᵀ + λI)⁻¹A)/λ, by Theorem 2.5
        P = columns @ np.ascontiguousarray((columns @ ridge_inverse(columns, lam)).T)
        P[np.diag_indices(n)] -= 1
        P /= -lam
        return P
    P = np.zeros((n, n))
    for start in range(0, n, BLOCK):  # all of AᵀA, as sparse, may be larger
        (columns[start : start + BLOCK] @ A).toarray(out=P[start : start + BLOCK])
    P[np.diag_indices(n)] += lam
    inverse_factor(P)
    for start in range(0, n, BLOCK):  # L⁻ᵀL⁻¹ in place: a block needs only later rows
        rows, end = slice(start, start + BLOCK), start + BLOCK
        P[rows, :end] = P[start:, rows].T @ P[start:, :end]
        P[:start, rows] = P[rows, :start].T
    return P
