"""More rows than columns: a small summary of the rows stands in for them.

Rows are summed up by their weight, their means and their spread about those means.
Summaries merge exactly (Theorem 11.5), so blocks, folds and Dask chunks all use them.
`Moments` are quick. A `Triangle` is slower, and has twice the digits.
"""

import operator
from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from shrinkbook.checks import ROUNDING, Array, Matrix, dense
from shrinkbook.spectral.blocks import gram_rows, reduce_blocks, upper_factor
from shrinkbook.spectral.centring import (
    MAX_MAGNIFICATION,
    Mean,
    Scaling,
    centre,
    total_weight,
)
from shrinkbook.spectral.systems.plain import centred_rows, nonzero_svd, rounding_length
from shrinkbook.spectral.systems.problem import MAX_CONDITION, Decomposition, Problem

FEW_ROWS = 1000  # up to here, a triangle costs too little to be worth avoiding


class Moments(NamedTuple):
    """For centred and weighted X and Y."""

    weight: float
    mean: Mean  # of the p columns of X, then of the t targets
    products: Array  # [XᵀX, XᵀY]
    y_squares: Array  # the diagonal of YᵀY


class Triangle(NamedTuple):
    """For centred and weighted X = QR and Y."""

    weight: float
    mean: Mean
    R: Array  # [R, QᵀY], with at most p rows
    leftover: Array  # each target's sum of squares outside the span of Q


@np.errstate(all="ignore")  # NaN and overflow are reported once, from the sums
def moments_of(X: Matrix, Y: Array, weights: Array | None, intercept: bool) -> Moments:
    (Xc, x_mean), (Yc, y_mean) = (centre(A, weights, intercept) for A in (X, Y))
    mean = Mean(*map(np.concatenate, zip(x_mean, y_mean, strict=True)))
    weight = total_weight(Y, weights)
    products = np.concatenate([dense(Xc.T @ Xc), Xc.T @ Yc], axis=1)
    products -= weight * x_mean.rest[:, None] * mean.rest  # Theorem 11.2
    y_squares = np.einsum("ij,ij->j", Yc, Yc) - weight * y_mean.rest**2
    return Moments(weight, mean, products, y_squares)


def triangle_of(
    X: Matrix, Y: Array, weights: Array | None, intercept: bool
) -> Triangle:
    both, weight, mean = centred_rows(dense(X), Y, weights, intercept)
    return Triangle(weight, mean, *_factor([both], X.shape[1]))


@np.errstate(all="ignore")
def merge_moments(*parts: Moments) -> Moments:
    weight, mean, between = _pool(parts)
    p = len(parts[0].products)
    products, y_squares = between[:, :p].T @ between, (between[:, p:] ** 2).sum(axis=0)
    for part in parts:
        products += part.products
        y_squares += part.y_squares
    return Moments(weight, mean, products, y_squares)


def merge_triangles(*parts: Triangle) -> Triangle:
    weight, mean, between = _pool(parts)
    p = len(mean.shift) - len(parts[0].leftover)
    R, leftover = _factor([*(part.R for part in parts), between], p)
    return Triangle(weight, mean, R, leftover + sum(part.leftover for part in parts))


def _pool(parts: Sequence[Moments | Triangle]) -> tuple[float, Mean, Array]:
    """The weight and mean of all parts, and rows whose spread is that between them."""
    weights = np.array([part.weight for part in parts], dtype=float)
    shifts, rests = np.array([part.mean for part in parts]).swapaxes(0, 1)
    base = weights.argmax()  # the heaviest part's mean is the nearest to the new one
    gaps = (shifts - shifts[base]) + (rests - rests[base])
    move = weights @ gaps / weights.sum()
    between = np.sqrt(weights)[:, None] * (gaps - move)
    return weights.sum(), Mean(shifts[base], rests[base] + move), between


def _factor(blocks: list[Array], p: int) -> tuple[Array, Array]:
    R = upper_factor(*blocks)
    return R[:p].copy(), (R[p:, p:] ** 2).sum(axis=0)


def svd_of_triangle(triangle: Triangle, standardize: bool) -> Decomposition:
    weight, mean, both, leftover = triangle
    R, QtY = np.hsplit(both, [-len(leftover)])
    scaling = Scaling(weight, mean, (R**2).sum(axis=0), standardize)
    U, s, Vt, rounding = nonzero_svd(R, scaling)
    return Decomposition(s, QtY.T @ U, Vt, scaling, rounding)


class Tall:
    """The primal form (2.2): `gram` is ZᵀZ and `right` ZᵀY, less constant columns."""

    @np.errstate(all="ignore")
    def __init__(self, problem: Problem, moments: Moments | None = None) -> None:
        if moments is None:
            step = partial(moments_of, intercept=problem.intercept)
            rows = gram_rows(problem.X)
            moments = reduce_blocks(step, merge_moments, *problem.arrays, rows=rows)
        weight, mean, products, _ = moments
        self.problem = problem
        self.scaling = Scaling(weight, mean, products.diagonal(), problem.standardize)
        p, varies, scale = len(products), self.scaling.varies, self.scaling.scale
        gram, right = products[:, :p], products[:, p:]
        if not varies.all():
            gram, right, scale = gram[varies][:, varies], right[varies], scale[varies]
        if problem.standardize:
            gram, right = gram / scale / scale[:, None], right / scale[:, None]
        self.gram, self.right = gram, right

    def gamma(self, solution: Array) -> Array:
        """(t, p) coefficients of Z, from (gram + λI)⁻¹ right."""
        return self.scaling.widen(solution.T)

    def from_eigen(self, s: Array, V: Array) -> Decomposition:
        Uty = self.right.T @ V / s  # uᵢ = Zvᵢ/σᵢ
        rounding = ROUNDING * (s[0] / s) ** 2
        return Decomposition(s, Uty, self.scaling.widen(V.T), self.scaling, rounding)

    def from_rows(self, s: Array, V: Array, lam: float) -> Decomposition:
        """A second pass over the rows, for when squares lose too many digits."""
        problem = self.problem
        rank = np.count_nonzero(s**2 * MAX_CONDITION >= s[:1] ** 2)
        if len(problem.Y) > FEW_ROWS and self._are_null(
            s[:rank], *np.hsplit(V, [rank])
        ):
            return self.from_eigen(s[:rank], V[:, :rank])
        step = partial(triangle_of, intercept=problem.intercept)
        triangle = reduce_blocks(step, merge_triangles, *problem.arrays)
        return svd_of_triangle(triangle, problem.standardize)

    def _are_null(self, s: Array, strong: Array, weak: Array) -> bool:
        """Whether Z takes the `weak` directions to 0, as with one-hot columns.

        Squares cannot tell 1e-8·σ₁ from 0, but a product with the rows can, at a
        fraction of the cost of their triangle.
        """
        scaling = self.scaling
        magnification = max(scaling.size_over_sd.max(initial=0), scaling.imbalance)
        if not (weak.size and magnification <= MAX_MAGNIFICATION):
            return False
        mix = weak @ np.random.default_rng(0).standard_normal(weak.shape[1])
        beta = scaling.widen(mix) * scaling.multiplier
        level = scaling.x_mean @ beta

        def step(X: Matrix, weights: Array | None) -> Array:
            image = X @ beta - level
            weighted = image if weights is None else weights * image
            return np.append(
                weighted @ X - weighted.sum() * scaling.x_mean, weighted @ image
            )

        X, _, weights = self.problem.arrays
        sums = reduce_blocks(step, operator.add, X, weights, rows=gram_rows(X))
        # Rounding mixed a little of the strong directions in. Take their part away.
        along_u = (sums[:-1] * scaling.multiplier)[scaling.varies] @ strong / s
        noise = rounding_length((beta * scaling.sd)[None, scaling.varies], scaling)[0]
        return sums[-1] - along_u @ along_u <= noise**2
