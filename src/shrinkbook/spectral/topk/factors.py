"""From a user's matrix to one that is safe to square, and from V on to U and s."""

import operator
from typing import Any, TypeAlias

import numpy as np

from shrinkbook import checks
from shrinkbook.checks import Array, Matrix, column_names, is_dask, is_sparse
from shrinkbook.spectral.blocks import block_rows, gram, reduce_blocks
from shrinkbook.spectral.gram import is_nearly_diagonal
from shrinkbook.spectral.topk.centred import Centred, stored

Factors: TypeAlias = tuple[Matrix, Array, Array]  # U, s, Vt


def of_moderate_size(data: Any) -> tuple[Matrix, int, float]:
    """Check A. Return A / 2**exponent, the exponent, and that matrix's Σσᵢ²."""
    if isinstance(data, Centred):  # `centre` has checked it
        return data, 0, _sum_of_squares(data)
    A = checks.as_matrix(data, "A")
    if isinstance(A, np.ndarray) and not A.flags.forc:
        A = np.ascontiguousarray(A)  # a strided view would be copied in every product
    if is_dask(A):  # some of Dask's functions fail on a chunk of length 0
        A = A.rechunk([tuple(filter(None, sizes)) for sizes in A.chunks])
    if 1e-80 < (total := _sum_of_squares(A)) < 1e80:  # not true of NaN
        return A, 0, total
    checks.require_finite(A, "A", column_names(data))
    exponent = int(np.frexp(float(abs(A).max()))[1])
    half = exponent // 2  # in two steps, since 2**exponent itself may overflow
    A = A * 2.0**-half * 2.0 ** (half - exponent)
    return A, exponent, _sum_of_squares(A)


def _sum_of_squares(A: Matrix) -> float:
    if is_dask(A):
        return reduce_blocks(_sum_of_squares, operator.add, A)
    if isinstance(A, Centred):
        overlap = A.left @ (2 * (A.stored @ A.right) - A.left * (A.right @ A.right))
        return max(_sum_of_squares(A.stored) - float(overlap), 0)
    entries = A.data if is_sparse(A) else A.ravel(order="K")
    with np.errstate(all="ignore"):  # not by BLAS, whose threads Lanczos wants asleep
        return float(np.einsum("i,i", entries, entries))


def transposed(A: Matrix) -> Matrix:
    """Aᵀ, stored by rows if it is sparse."""
    if isinstance(A, Centred):
        return Centred(transposed(stored(A)), A.right, A.left)
    return A.T.tocsr() if is_sparse(A) else A.T


def signs(Vt: Array) -> Array:
    """The sign of each row's first entry within 1e-8 of the largest in size."""
    sizes = np.abs(Vt)
    first = np.argmax(sizes >= sizes.max(axis=1, keepdims=True) - 1e-8, axis=1)
    return np.sign(Vt[np.arange(len(Vt)), first])


def from_right_vectors(A: Matrix, Vt: Array) -> Factors:
    """Complete the SVD by Avᵢ = σᵢuᵢ. For a Dask array, U stays lazy.

    Dividing Avᵢ by a small σᵢ would magnify its rounding, and σᵢ may be 0. A QR
    decomposition of AV gives the same uᵢ and σᵢ, and keeps U orthonormal.
    """
    B = A @ np.ascontiguousarray(Vt.T)
    if len(Vt) == 0:
        return B, np.empty(0), Vt
    G = gram(B)
    if is_nearly_diagonal(G, 1e-13):  # QR by Cholesky, which is quicker and streams
        R: Matrix = np.linalg.cholesky(G, upper=True)
        order = np.argsort(-np.diag(R), kind="stable")
        return B @ np.linalg.inv(R)[:, order], np.diag(R)[order], Vt[order]
    if is_dask(B):
        B = B.rechunk((block_rows(len(Vt)), -1))
    U, R = np.linalg.qr(B)
    diagonal: Array = np.diag(np.asarray(R))
    order = np.argsort(-abs(diagonal), kind="stable")
    return (U * np.copysign(1, diagonal))[:, order], abs(diagonal)[order], Vt[order]
