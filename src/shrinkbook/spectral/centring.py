"""The means and scales that turn the columns of X into those of Z (chapters 2 and 11).

Z is X centred, weighted by √w and divided by each column's scale. Ridge and PCA both
decompose it. A mean is taken away in two steps, so that a large one costs no digits.
"""

import operator
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from shrinkbook.checks import ROUNDING, Array, Matrix, is_dask, is_sparse
from shrinkbook.spectral.blocks import reduce_blocks

MAX_MAGNIFICATION = 1e3  # of rounding; past this, judge conditioning as if λ were 0
MAX_OFFSET = 1e10  # size over spread; past this, even a large σ may be only rounding


class Mean(NamedTuple):
    """shift + rest. As one float, a mean near 1e8 would have only 8 decimals."""

    shift: Array  # subtracted from the data
    rest: Array  # the small mean that then remains


def centre(X: Matrix, weights: Array | None, intercept: bool) -> tuple[Matrix, Mean]:
    """√w·(X − shift), a copy if X is dense, and the means x̄ = shift + rest.

    The shift is x̄ as first computed. The caller must still subtract the small rest.
    """
    if is_sparse(X):
        return centre_lightly(X, weights, intercept)[:2]
    n, p = X.shape
    if not intercept:
        return weight_rows(X.copy(), weights), Mean(np.zeros(p), np.zeros(p))
    shares = np.full(n, 1 / n) if weights is None else weights / weights.sum()
    shift = shares @ X
    shifted = X - shift
    mean = Mean(shift, shares @ shifted)
    return shifted if weights is None else weight_rows(shifted, weights), mean


@np.errstate(all="ignore")  # NaN and overflow show in the result
def centre_lightly(
    X: Matrix, weights: Array | None, intercept: bool, spreads: float = 1
) -> tuple[Matrix, Mean, Array]:
    """Like `centre`, with each column's Σ w·(x − x̄)² too, and with less copying.

    A column is shifted only if its mean is over `spreads` standard deviations, since
    a smaller rest costs little accuracy. A sparse column with such a mean is mostly
    full already. Only a sparse X may have weights.
    """
    weight, none = total_weight(X, weights), np.zeros(X.shape[1])
    rest, squares = _column_sums(X, weights) / weight
    rest = rest if intercept else none
    shift = np.where(rest**2 > spreads**2 * (squares - rest**2), rest, 0)
    if shift.any():
        X = subtract(X, shift)
        rest, squares = _column_sums(X, weights) / weight
    return weight_rows(X, weights), Mean(shift, rest), weight * (squares - rest**2)


def _column_sums(X: Matrix, weights: Array | None) -> Array:
    """Two rows: Σ w·x and Σ w·x², for each column."""
    if is_dask(X):
        return reduce_blocks(_column_sums, operator.add, X, weights)
    w = np.ones(X.shape[0]) if weights is None else weights
    with np.errstate(all="ignore"):
        if is_sparse(X):
            return np.array([w @ X, w @ with_entries(X, X.data**2)])
        return np.array([w @ X, np.einsum("ij,ij->j", X, X)])


def subtract(X: Matrix, shift: Array) -> Matrix:
    """X − shift. A sparse X fills in only where the shift is not zero."""
    if not shift.any():
        return X
    if not is_sparse(X):
        return X - shift
    ones = sparse.csr_array(np.ones((X.shape[0], 1)))
    return X - ones @ sparse.csr_array(shift[None, :])


def with_entries(X: sparse.csr_array, entries: np.ndarray) -> sparse.csr_array:
    """A sparse matrix with other `entries` in the same places."""
    return sparse.csr_array((entries, X.indices, X.indptr), X.shape)


def weight_rows(X: Any, weights: Array | None) -> Any:
    """Each row times √w, so that weighted squares become plain squares.

    A dense X is overwritten.
    """
    if weights is None:
        return X
    if is_sparse(X):
        return with_entries(X, X.data * np.repeat(np.sqrt(weights), np.diff(X.indptr)))
    X *= np.sqrt(weights)[:, None]
    return X


def total_weight(rows: Matrix, weights: Array | None) -> float:
    return rows.shape[0] if weights is None else weights.sum()


def root_weights(n: int, weights: Array | None) -> Array:
    return np.ones(n) if weights is None else np.sqrt(weights)


class Scaling:
    """The means and scales of the columns.

    `mean` holds the p columns of X and then the targets. `squares` holds each column's
    weighted sum of squares about its mean, and `weight` is Σw.
    """

    @np.errstate(all="ignore")  # NaN and overflow are reported by `ridge_system`
    def __init__(
        self, weight: float, mean: Mean, squares: Array, standardize: bool
    ) -> None:
        p, means = len(squares), mean.shift + mean.rest
        self.weight, self.mean, self.standardize = weight, mean, standardize
        self.x_mean, self.y_mean = means[:p], means[p:]
        self.sd = np.sqrt(np.maximum(squares, 0) / weight)
        self.varies = self.sd > ROUNDING * np.abs(self.x_mean)
        self.scale = np.where(self.varies & standardize, self.sd, 1.0)
        self.multiplier = self.varies / self.scale  # 0 for a constant column
        sd = self.sd[self.varies]
        # Two things magnify rounding: a column's size over its spread, and the widest
        # penalised column's spread over the narrowest one's.
        self.size_over_sd = np.sqrt(1 + (self.x_mean[self.varies] / sd) ** 2)
        self.imbalance = 1 if standardize or not sd.size else sd.max() / sd.min()

    def condition(self, s: Array, lam: float) -> Any:
        """The condition number of ZᵀZ + λI, or of a stack of them.

        It is infinite if forming ZᵀZ from these columns would lose too many digits.
        """
        offset = self.size_over_sd.max(initial=0)
        if s.size == 0 or not 0 < offset < MAX_OFFSET:
            return np.inf
        if max(offset, self.imbalance) > MAX_MAGNIFICATION:
            lam = 0
        with np.errstate(over="ignore"):
            return (s[..., 0] ** 2 + lam) / (s[..., -1] ** 2 + lam)

    def centred_times(self, block: Matrix, matrix: Array) -> Array:
        """(block − the means of X) @ matrix."""
        shift, rest = (part[: len(self.sd)] for part in self.mean)
        if not is_sparse(block):
            return (block - shift) @ matrix - rest[None] @ matrix
        early = np.where(np.abs(shift) > self.sd, shift, 0)  # the mostly full columns
        return subtract(block, early) @ matrix - (shift - early + rest)[None] @ matrix

    def centred_targets(self, Y: Array) -> Array:
        shift, rest = (part[len(self.sd) :] for part in self.mean)
        return Y - shift - rest

    def widen(self, rows: Array) -> Array:
        """Put zeros in the places of the constant columns, which `rows` lacks."""
        if rows.shape[-1] == len(self.varies):
            return rows
        full = np.zeros((*rows.shape[:-1], len(self.varies)))
        full[..., self.varies] = rows
        return full
