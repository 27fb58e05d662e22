"""Centred and scaled columns as a matrix that is never written out (chapter 11).

What `centre_lightly` leaves of the means is subtracted after each product, so a sparse
matrix stays sparse.
"""

from dataclasses import dataclass

import numpy as np

from shrinkbook.checks import Array, Matrix, is_dask, is_sparse
from shrinkbook.spectral.centring import Scaling, centre_lightly, subtract

SPREADS = 3  # a mean of up to so many spreads costs squares at most one digit


@dataclass(frozen=True)
class Centred:
    """The matrix `stored` − `left` `right`ᵀ, which is never formed."""

    stored: Matrix  # NumPy or sparse
    left: Array
    right: Array
    __array_ufunc__ = None  # so that NumPy hands X @ self to __rmatmul__

    @property
    def shape(self) -> tuple[int, int]:
        return self.stored.shape

    @property
    def T(self) -> "Centred":
        return Centred(self.stored.T, self.right, self.left)

    def __getitem__(self, rows: slice) -> "Centred":
        return Centred(self.stored[rows], self.left[rows], self.right)

    def __matmul__(self, M: Array) -> Array:
        return self.stored @ M - np.multiply.outer(self.left, self.right @ M)

    def __rmatmul__(self, X: Array) -> Array:
        return X @ self.stored - np.multiply.outer(X @ self.left, self.right)


def stored(A: Matrix) -> Matrix:
    """The entries that a product with A has to read."""
    return A.stored if isinstance(A, Centred) else A


def centred(X: Matrix, standardize: bool = False) -> tuple[Matrix, Scaling]:
    """(X − mean) / scale for a finite X, in a form that `truncated_svd` takes."""
    m = X.shape[0]
    shifted, mean, squares = centre_lightly(X, None, intercept=True, spreads=SPREADS)
    scaling = Scaling(m, mean, squares, standardize)
    sizes = np.maximum(scaling.sd, abs(scaling.x_mean))
    sizes = sizes if standardize else sizes.max()  # of the columns that matter
    if np.any(~(sizes < 1e60) | ((sizes < 1e-60) & (scaling.x_mean != 0))):
        raise ValueError("X has a column too large or small to square. Rescale it.")
    return _from_shifted(shifted, scaling), scaling


def centred_like(rows: Matrix, scaling: Scaling) -> Matrix:
    """The same for new rows, by the means and scales of X."""
    return _from_shifted(subtract(rows, scaling.mean.shift), scaling)


def _from_shifted(shifted: Matrix, scaling: Scaling) -> Matrix:
    rest, multiplier = scaling.mean.rest, scaling.multiplier
    if is_dask(shifted):
        return (shifted - rest) * multiplier
    if np.any(multiplier != 1):
        shifted = shifted * multiplier
    shifted = shifted.tocsr() if is_sparse(shifted) else shifted
    return Centred(shifted, np.ones(shifted.shape[0]), rest * multiplier)
