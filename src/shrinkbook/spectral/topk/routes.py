"""The largest singular values of a matrix and their vectors, by the quickest route.

Every route finds the right vectors V of a tall matrix, and `factors` does the rest.

=============  ==========================================================
Block Lanczos  two long sides
Gram matrix    a short side, a flat spectrum or a large k; Dask arrays
LAPACK's SVD   small matrices; and after a blocked QR, when the wanted
               values are too small for the Gram matrix
=============  ==========================================================
"""

import operator
from contextlib import nullcontext
from typing import Any

import numpy as np
from scipy import linalg

from shrinkbook.checks import EPS, Array, Matrix, dense, finite, is_dask, is_sparse
from shrinkbook.spectral.blocks import gram, reduce_blocks, upper_factor
from shrinkbook.spectral.gram import eigen
from shrinkbook.spectral.topk import costs, factors
from shrinkbook.spectral.topk.centred import Centred, stored
from shrinkbook.spectral.topk.lanczos import RESOLVED, lanczos
from shrinkbook.spectral.topk.products import Pieces, in_pieces

VISIBLE = 2e-7  # AᵀA gives two digits of a σ that is this share of the largest
SHARE_ERROR = 1e-13  # what rounding may add to a share of Σσᵢ²


class LazySVD:
    """The SVD of a user's matrix, worked out only as far as it is asked for.

    Layers that one call has found serve the next.
    """

    def __init__(self, data: Any, seed: int = 0) -> None:
        A, self.exponent, self.total = factors.of_moderate_size(data)
        self.is_turned = A.shape[0] < A.shape[1]
        self.A = factors.transposed(A) if self.is_turned else A
        self.m, self.n = self.A.shape  # m ≥ n
        self.s, self.Vt = np.empty(0), np.empty((0, self.n))  # found so far
        self.seed = seed
        self.pieces: Pieces | None = None  # of A, if Lanczos has been used

    def first(self, k: int) -> factors.Factors:
        """Uₖ, the k largest singular values, and Vₖᵀ."""
        U, s, Vt = self._layers(k)
        if self.is_turned:
            U, Vt = Vt.T, np.asarray(U).T
        signs = factors.signs(Vt)
        U *= signs
        return U, self._in_original_units(s), Vt * signs[:, None]

    def shares(self, s: Array) -> Array:
        """σᵢ²/‖A‖² for each of the singular values `s`, without overflow."""
        return np.ldexp(s, -self.exponent) ** 2 / (self.total or 1)

    def all_values(self) -> Array:
        """All the singular values, to two digits or more; 0 for rounding alone."""
        costs.require_room(stored(self.A), None)
        if not costs.is_small(self.A):
            s = self._by_gram(self.n)
            if s[-1] >= VISIBLE * self._size_in_gram(s):
                return self._in_original_units(self._without_rounding(s))
        self._by_qr()
        return self._in_original_units(self._without_rounding(self.s))

    def leading_values(self, share: float) -> tuple[Array, float]:
        """Enough of the largest values to hold `share` of Σσᵢ², and the share left."""
        A, k = stored(self.A), 16
        has_tried_gram = costs.is_small(A)
        while True:
            if costs.is_far_below_all(A, k):
                self._find(k)
                if len(self.s) == k and self.s[-1] < RESOLVED * self.s[0]:
                    # Past the rank, Lanczos finds its own errors. They are not in AV.
                    _, self.s, self.Vt = self._layers(k)
            else:
                costs.require_room(A, None)
                self._by_qr() if has_tried_gram else self._by_gram(self.n)
                has_tried_gram = True
            s = self._in_original_units(self._without_rounding(self.s))
            if len(s) == self.n or 0 in s:
                return s, 0
            shares = self.shares(s)
            left = max(1 - shares.sum(), SHARE_ERROR)
            if left <= 1 - share:
                return s, left
            # No later layer holds more than the last one found.
            more = (left - SHARE_ERROR - (1 - share)) / shares.min(initial=1)
            k = int(min(max(3 * k, len(s) + more), self.n))

    def _layers(self, k: int) -> factors.Factors:
        self._find(k)
        with self.pieces.on_threads() if self.pieces else nullcontext(self.A) as A:
            return factors.from_right_vectors(A, self.Vt[:k])

    def _find(self, k: int) -> None:
        """Try the routes in order of cost, until k layers are known."""
        A = stored(self.A)
        costs.require_room(A, k)
        if len(self.s) < k and not costs.is_small(A):
            self._by_lanczos(k, costs.by_gram(A, k))
            if len(self.s) < k:
                self._by_gram(k)
            if len(self.s) < k:
                self._by_lanczos(k, costs.by_qr(A))
        if len(self.s) < k:
            self._by_qr()

    def _by_lanczos(self, k: int, budget: float) -> None:
        """Find k layers, unless they would cost more than `budget`."""
        A = stored(self.A)
        if is_dask(A) or costs.by_lanczos(A, k) > budget:
            return
        patience, block = budget / costs.lanczos_step(A, k), costs.block(A, k)
        known = self.s, self.Vt
        with in_pieces(self.A).on_threads() as pieces:
            found = lanczos(
                pieces.gram_product, known, k, block, self.seed, patience, pieces.each
            )
        if found:
            (self.s, self.Vt), self.pieces = found, pieces

    def _by_gram(self, k: int) -> Array:
        """Keep the layers that rounding in AᵀA leaves sharp. Return k or more σᵢ."""
        G, found = _gram(self.A), None
        patience = costs.eigenvectors(self.n) / costs.lanczos_step(G, k, passes=1)
        if patience > costs.fewest_steps(G, k):
            none, block = (self.s[:0], self.Vt[:0]), costs.block(G, k)
            found = lanczos(lambda X: X @ G, none, k, block, self.seed, patience)
        s, V = eigen(G) if found is None else (found[0], found[1].T)
        is_sharp = s >= RESOLVED * self._size_in_gram(s)
        self.s, self.Vt = s[is_sharp], V.T[: is_sharp.sum()]
        return s

    def _size_in_gram(self, s: Array) -> float:
        """σ₁, or more if AᵀA is a difference of larger squares."""
        if isinstance(A := self.A, Centred) and s[0]:
            return s[0] + (A.left @ A.left) * (A.right @ A.right) / s[0]
        return s[0]

    def _by_qr(self) -> None:
        """Find every layer, from the R of A = QR."""
        R = reduce_blocks(lambda rows: upper_factor(_dense(rows)), upper_factor, self.A)
        _, self.s, self.Vt = finite(linalg.svd(R, check_finite=False))

    def _without_rounding(self, s: Array) -> Array:
        level = s.max(initial=0) * EPS * max(self.m, 10) if self.total else np.inf
        return np.where(s > level, s, 0)

    def _in_original_units(self, s: Array) -> Array:
        with np.errstate(over="ignore"):
            s = np.ldexp(s, self.exponent)
        if np.isinf(s).any():
            raise ValueError(
                "A's largest singular value is too large for float64. Scale A down."
            )
        return s


def _dense(A: Matrix) -> Array:
    if isinstance(A, Centred):
        return dense(A.stored) - np.outer(A.left, A.right)
    return dense(A)


def _gram(A: Matrix) -> Array:
    if isinstance(A, Centred):
        half = np.outer(A.left @ A.stored - A.left @ A.left * A.right / 2, A.right)
        return _gram(A.stored) - half - half.T
    if is_sparse(A) and costs.sparse_gram(A) > costs.dense_gram(A):
        return reduce_blocks(lambda block: gram(block.toarray()), operator.add, A)
    return A.T @ A if isinstance(A, np.ndarray) else gram(A)
