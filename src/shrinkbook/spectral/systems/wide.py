"""More columns than rows: the n × n matrix ZZᵀ of the dual form (2.5)."""

import numpy as np

from shrinkbook.checks import ROUNDING, Array, Matrix, dense, finite, is_sparse
from shrinkbook.spectral.centring import (
    MAX_MAGNIFICATION,
    Mean,
    Scaling,
    centre,
    centre_lightly,
    root_weights,
    total_weight,
    weight_rows,
    with_entries,
)
from shrinkbook.spectral.gram import is_nearly_diagonal
from shrinkbook.spectral.systems.plain import nonzero_svd
from shrinkbook.spectral.systems.problem import Decomposition, Problem

MAX_FILLED_ENTRIES = 25_000_000  # 200 MB: a larger sparse matrix is never made dense
CLEAR = 1e-10  # a σ of this share of σ₁ stands clear of unmagnified rounding


class Penalised:
    """Z written out, sparse if X is, and the centred and weighted targets Y.

    Part of each mean is still in Z. It lies along `ones`, the intercept's column at
    unit length, so projecting that vector out finishes the centring.
    """

    @np.errstate(all="ignore")  # NaN and overflow are reported once, from the sums
    def __init__(self, problem: Problem) -> None:
        X, Y, weights = problem.arrays
        weight = total_weight(Y, weights)
        if is_sparse(X):
            Z, x_mean, squares = centre_lightly(X, weights, problem.intercept)
        else:
            Z, x_mean = centre(X, weights, problem.intercept)
            squares = np.einsum("ij,ij->j", Z, Z) - weight * x_mean.rest**2
        _, y_mean = centre(Y, weights, problem.intercept)
        mean = Mean(*map(np.concatenate, zip(x_mean, y_mean, strict=True)))
        scaling = self.scaling = Scaling(weight, mean, squares, problem.standardize)
        if is_sparse(Z):
            Z = with_entries(Z, Z.data * scaling.multiplier.take(Z.indices))
            Z = Z.tocsc() if len(Y) > len(squares) else Z  # long runs multiply faster
        elif problem.standardize or not scaling.varies.all():
            Z *= scaling.multiplier
        self.Z, self.Y = Z, weight_rows(scaling.centred_targets(dense(Y)), weights)
        ones = root_weights(len(Y), weights) / np.sqrt(weight)
        self.ones = ones if problem.intercept else None

    def drop_mean(self, rows: Array) -> Array:
        """The n `rows` in a basis of the n − 1 directions orthogonal to `ones`."""
        return rows if self.ones is None else _reflect(self.ones, rows)[1:]

    def restore(self, rows: Array) -> Array:
        """From the basis of `drop_mean` back to n rows."""
        if self.ones is None:
            return rows
        return _reflect(self.ones, np.pad(rows, ((1, 0), (0, 0))))


def _reflect(unit: Array, rows: Array) -> Array:
    """Apply the reflection that lays `unit` along the first axis."""
    normal = unit.copy()
    normal[0] += 1
    return rows - normal[:, None] * (normal @ rows / normal[0])


class Product:
    """left @ right, which acts as that matrix would without being written out."""

    __array_ufunc__, ndim = None, 2  # NumPy then leaves ``@`` to this class

    def __init__(self, left: Matrix, right: Matrix) -> None:
        self.left, self.right = left, right
        self.shape = left.shape[0], right.shape[1]

    def __rmatmul__(self, rows: Matrix) -> Array:
        return rows @ self.left @ self.right

    def __mul__(self, row: Array) -> "Product":
        return Product(self.left, self.right * row)

    @property
    def T(self) -> "Product":
        return Product(self.right.T, self.left.T)


class Wide:
    """The dual form: `gram` is ZZᵀ and `right` is Y, less the intercept's direction."""

    @np.errstate(all="ignore")
    def __init__(self, data: Penalised) -> None:
        self.data, self.scaling = data, data.scaling
        self.gram = data.drop_mean(data.drop_mean(dense(data.Z @ data.Z.T)).T)
        self.right = data.drop_mean(data.Y)

    def gamma(self, solution: Array) -> Array:
        """(t, p) coefficients of Z, from (gram + λI)⁻¹ right."""
        return self.data.restore(solution).T @ self.data.Z

    def from_eigen(self, s: Array, U: Array) -> Decomposition:
        data, U = self.data, self.data.restore(U)
        Vt = Product((U / s).T, data.Z)  # vᵢ = Zᵀuᵢ/σᵢ, and V is as large as X
        rounding = ROUNDING * (s[:1] / s) ** 2
        return Decomposition(s, data.Y.T @ U, Vt, self.scaling, rounding, U)

    def from_rows(self, s: Array, U: Array, lam: float) -> Decomposition:
        """An SVD of Z itself, for when squares lose too many digits."""
        data, (n, p) = self.data, self.data.Z.shape
        if is_sparse(data.Z) and n * p > MAX_FILLED_ENTRIES:
            return self._without_null(s, U, lam)
        is_balanced = self.scaling.imbalance <= MAX_MAGNIFICATION
        if is_balanced and (svd := self._by_squaring_twice(data.restore(U))):
            return svd
        centred = data.drop_mean(dense(data.Z)) * self.scaling.scale
        U, s, Vt, rounding = nonzero_svd(centred, self.scaling)
        U = data.restore(U)
        return Decomposition(s, data.Y.T @ U, Vt, self.scaling, rounding, U)

    def _by_squaring_twice(self, U: Array) -> Decomposition | None:
        """Several times as quick, if the rough U leaves B = UᵀZ nearly orthogonal rows.

        Then BBᵀ = LLᵀ is accurate, and the small L has B's values and left vectors.
        """
        B = U.T @ self.data.Z
        gram = B @ B.T
        magnification = (
            self.scaling.size_over_sd.max(initial=1) * self.scaling.imbalance
        )
        if not is_nearly_diagonal(gram, CLEAR * magnification):
            return None
        turn, s, _ = finite(np.linalg.svd(np.linalg.cholesky(gram)))
        U, Vt = U @ turn, Product((turn / s).T, B)
        rounding = ROUNDING * magnification * s[0] / s
        return Decomposition(s, self.data.Y.T @ U, Vt, self.scaling, rounding, U)

    def _without_null(self, s: Array, U: Array, lam: float) -> Decomposition:
        """Drop the directions that repeated or empty rows leave, if that is enough.

        Squares cannot tell 1e-8·σ₁ from 0, so Z itself is asked about them.
        """
        keep = (s > 1e-6 * s[0]) & self.scaling.varies.any()
        mix = U[:, ~keep] @ np.random.default_rng(0).standard_normal(((~keep).sum(), 1))
        are_null = np.linalg.norm(self.gamma(mix)) <= 1e-10 * s[0] * len(s) ** 0.5
        if are_null and (s[0] ** 2 + lam) / 1e9 <= s[keep].min(initial=s[0]) ** 2 + lam:
            return self.from_eigen(s[keep], U[:, keep])
        n, p = self.data.Z.shape
        raise ValueError(
            f"X is sparse, {n:,} × {p:,}, and too ill-conditioned for an accurate "
            "answer without making it dense. Standardise it, use a larger lam and "
            f"k-fold cross-validation, or pass X.toarray() ({8e-9 * n * p:,.1f} GB)."
        )
