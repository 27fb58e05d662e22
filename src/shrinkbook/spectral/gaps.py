"""Quick linear algebra on the known entries of a matrix with gaps.

Time and memory grow with the known entries and the factors, never with m × n.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from scipy import sparse

from shrinkbook.checks import EPS, Array, finite
from shrinkbook.spectral.gram import eigen
from shrinkbook.spectral.topk.lanczos import Basis

CACHED = 2**15  # the numbers in a block of work that stays in the processor's cache
CROWDED = 0.04  # above this share known, whole rows of PQᵀ beat picking out entries
OVERSHOOT = 1.4  # any multiple of the best step below 2 still goes down a parabola
LANCZOS_STEPS = 6


def dots(P: Array, Q: Array, rows: Any, columns: Any) -> Array:
    """The entries (rows[t], columns[t]) of PQᵀ, without forming it."""
    found = np.empty(len(rows))
    size = CACHED // max(P.shape[1], 1) + 1
    for start in range(0, len(rows), size):
        part = slice(start, start + size)
        found[part] = np.vecdot(P.take(rows[part], 0), Q.take(columns[part], 0))
    return found


@dataclass(frozen=True, eq=False)
class Cells:
    """The places of the known entries, sorted by row or, if `flipped`, by column."""

    rows: Any
    columns: Any
    shape: tuple[int, int]
    flipped: bool = False

    @cached_property
    def T(self) -> "Cells":
        """The same cells, in the same order, as places in the transpose."""
        return Cells(self.columns, self.rows, self.shape[::-1], not self.flipped)

    def __getitem__(self, chosen: Any) -> "Cells":
        return Cells(self.rows[chosen], self.columns[chosen], self.shape, self.flipped)

    @cached_property
    def starts(self) -> Any:
        """Where each row's cells begin."""
        return np.searchsorted(self.rows, np.arange(self.shape[0] + 1)).astype(
            self.rows.dtype
        )

    @cached_property
    def ones(self) -> Any:
        return self.T.ones.T if self.flipped else self.matrix(np.ones(len(self.rows)))

    def matrix(self, values: Array) -> Any:
        """The sparse matrix with `values` in these cells, and zeros in the gaps."""
        if self.flipped:
            return sparse.csc_array((values, self.rows, self.T.starts), self.shape)
        return sparse.csr_array((values, self.columns, self.starts), self.shape)

    def row_sums(self, values: Array) -> Array:
        return np.bincount(self.rows, values, self.shape[0]).astype(float, copy=False)

    def of(self, P: Array, Q: Array) -> Array:
        """The entries of PQᵀ in these cells."""
        m, n = self.shape
        if self.flipped:
            return self.T.of(Q, P)
        if len(self.rows) < CROWDED * m * n:
            return dots(P, Q, self.rows, self.columns)
        found, height = np.empty(len(self.rows)), max(4 * CACHED // n, 16)
        for top in range(0, m, height):
            part = slice(self.starts[top], self.starts[min(top + height, m)])
            places = (self.rows[part] - top).astype(np.intp) * n + self.columns[part]
            found[part] = (P[top : top + height] @ Q.T).take(places)
        return found


def ridge_step(
    cells: Cells, residual: Array, P: Array, Q: Array, prices: Array
) -> tuple[Array, Array]:
    """Move every row of P towards its own ridge solution; return P and the residual.

    `prices` holds the λ of each column of P. Solving a row's equations would cost k²
    for each entry. Q's columns are orthogonal, so the equations are nearly diagonal,
    and one step that divides by the diagonal does almost as well, for a cost of k.
    """
    downhill = cells.matrix(residual) @ Q
    downhill -= prices * P
    step = cells.ones @ Q**2
    step += prices
    np.divide(downhill, step, out=step)
    change = cells.of(step, Q)
    slope = np.vecdot(downhill, step)
    curvature = cells.row_sums(change**2) + np.square(step, out=downhill) @ prices
    length = OVERSHOOT * slope / np.where(curvature > 0, curvature, 1)
    step *= length[:, None]
    step += P
    return step, residual - length[cells.rows] * change


def svd_of_product(P: Array, Q: Array) -> tuple[Array, Array, Array]:
    """U, s and V of PQᵀ, from k × k matrices, without layers lost in rounding."""
    left, right = _root(P.T @ P), _root(Q.T @ Q)
    W, s, Zt = finite(np.linalg.svd(left.T @ right))
    kept = s > 1000 * EPS * s.max(initial=0)
    s = s[kept]
    return P @ (right @ Zt[kept].T / s), s, Q @ (left @ W[:, kept] / s)


def _root(gram: Array) -> Array:
    squares, vectors = finite(np.linalg.eigh(gram))
    return vectors * np.sqrt(squares.clip(0))


def layers_above(
    E: Any, floor: float, U: Array, V: Array, rng: np.random.Generator
) -> tuple[Array, Array, Array]:
    """U, s and V of E's strongest layers above `floor`, outside the given U and V.

    A few steps of block Lanczos give rough layers, which is all that a start needs.
    """
    if E.shape[0] > E.shape[1]:
        return layers_above(E.T, floor, V, U, rng)[::-1]
    m, k = U.shape
    width = max(8, k // 4)

    def product(X: Array) -> Array:
        return (E @ (E.T @ X.T)).T

    if k + (LANCZOS_STEPS + 1) * width > m:  # there are few other directions: take all
        others = np.linalg.qr(U, mode="complete").Q[:, k:].T
        s, W = eigen(product(others) @ others.T)
        found = W.T[s > floor] @ others
    else:
        basis = Basis(rng.standard_normal((m, width)).T, U.T, 0, rng)
        for _ in range(LANCZOS_STEPS):
            basis.grow(product)
        s, Y = basis.solve()
        found = basis.vectors(Y[s > floor])
    s = s[s > floor]
    return found.T, s, E.T @ found.T / s
