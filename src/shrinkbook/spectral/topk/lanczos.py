"""Block Lanczos: the top right singular vectors from products with AᵀA (chapter 11).

Multiply a few random vectors by AᵀA again and again, keep an orthonormal basis of
all that turns up, and solve the small eigenproblem that AᵀA has in this basis. A
block of vectors costs little more than one, since both read A once. Every vector
here is a row.
"""

import numpy as np
from numpy.random import Generator

from shrinkbook.checks import EPS, Array, finite
from shrinkbook.spectral.gram import eigen
from shrinkbook.spectral.topk.products import Map, Product, in_pieces

TOLERANCE = 5e-11  # for ‖Aᵀu − σv‖ / σ₁, which bounds the error of σ / σ₁
RESOLVED = 3e-5  # rounding in AᵀA blurs any σ below this share of the largest
MAX_STEPS = 20_000

Pairs = tuple[Array, Array]  # singular values (k,) and their right vectors (k, n)


def basis_size(k: int, block: int) -> int:
    """How many vectors the basis holds before it is cut back to the best ones."""
    return 2 * k + 20 * block


class Basis:
    """A growing orthonormal basis Q, kept orthogonal to some `known` vectors."""

    def __init__(
        self, start: Array, known: Array, k: int, rng: Generator, each: Map = map
    ) -> None:
        self.k, self.rng, self.each = k, rng, each
        self.block, capacity = len(start), basis_size(k, len(start))
        self.rows = np.empty((len(known) + capacity, start.shape[1]))
        self.rows[: len(known)] = known
        self.Q, self.known = self.rows[len(known) :], len(known)
        self.T = np.zeros((capacity, capacity))  # the lower triangle of Q AᵀA Qᵀ
        self.size = self.recent = 0
        self.following = self._orthonormal(start)

    def grow(self, product: Product) -> None:
        """Add the following block, and multiply it to find the one after."""
        if self.size + self.block > len(self.Q):  # restart from the best vectors
            s, Y = self.solve()
            self.size, self.recent = self.k + (len(self.Q) - self.k) // 4, 0
            self.Q[: self.size] = self.vectors(Y[: self.size])
            self.T[:] = 0
            np.fill_diagonal(self.T[: self.size], s[: self.size] ** 2)
        newest = slice(self.size, self.size + self.block)
        self.Q[newest], self.size = self.following, newest.stop
        # The product overlaps only the recent part of the basis, up to rounding.
        self.W = np.ascontiguousarray(product(self.following))
        recent = slice(self.recent, self.size)
        self.T[newest, recent] = self.W @ self.Q[recent].T
        self.W -= self.T[newest, recent] @ self.Q[recent]
        self.following, self.recent = self._orthonormal(self.W), newest.start

    def _orthonormal(self, W: Array) -> Array:
        """As many orthonormal rows as W has, spanning its part outside the basis."""
        inside = in_pieces(self.rows[: self.known + self.size], self.each).gram_product
        while True:
            length = np.linalg.norm(W) / np.sqrt(len(W))
            W = W - inside(W)
            squares, P = finite(np.linalg.eigh(W @ W.T))
            if squares[0] > 1e-12 * length**2:
                W = (P / np.sqrt(squares)).T @ W
                if squares[0] > 1e-3 * length**2:  # little has cancelled
                    return W
            else:  # where nothing is left of a row, noise gives it a new direction
                size = EPS * length / W.shape[1] or 1
                W = np.linalg.qr((W + size * self.rng.standard_normal(W.shape)).T).Q.T

    def solve(self) -> Pairs:
        """The best singular values so far, and their vectors' coordinates Y in Q."""
        s, Y = eigen(self.T[: self.size, : self.size])
        return s, np.ascontiguousarray(Y.T)

    def vectors(self, Y: Array) -> Array:
        return Y @ self.Q[: Y.shape[1]]

    def residuals(self, Y: Array) -> Array:
        """AᵀAv − σ²v for each of these vectors, as coordinates in `following`."""
        return Y[:, -self.block :] @ (self.W @ self.following.T)


def lanczos(
    product: Product,
    known: Pairs,
    k: int,
    block: int,
    seed: int,
    patience: float,
    each: Map = map,
) -> Pairs | None:
    """The k largest singular values and their vectors, going on from `known` ones.

    Gives up with None if n is too small for the basis, or as soon as more than
    `patience` further products seem to be needed.
    """
    (s, Vt), n = known, known[1].shape[1]
    if n < k + basis_size(k, block) + 2 * block:
        return None
    rng = np.random.default_rng([seed, len(s)])
    while len(s) < k:  # values too small to resolve are found with the rest set aside
        basis = Basis(rng.standard_normal((block, n)), Vt, k - len(s), rng, each)
        if (found := _converge(basis, product, s.max(initial=0), patience)) is None:
            return None
        s, Vt = np.append(s, found[0]), np.vstack([Vt, found[1]])
    order = np.argsort(-s, kind="stable")  # a later round can turn up missed copies
    s, Vt = s[order], Vt[order]
    if _may_hide_copies(s, block):
        none, wider = (s[:0], Vt[:0]), min(4 * block, k)
        return lanczos(product, none, k, wider, seed, patience, each)
    return s, Vt


def _may_hide_copies(s: Array, block: int) -> bool:
    """A block finds at most `block` copies of a repeated value: did it hit that?

    More copies of the last value would change nothing, so they do not count.
    """
    first, last = s[: max(len(s) - block, 0)], s[block - 1 : -1]
    is_full = first - last <= 1e3 * TOLERANCE * np.sqrt(s[0] * first)
    is_full |= first - last <= 10 * TOLERANCE * s[0]
    return bool(np.any(is_full & (last - s[-1] > TOLERANCE * s[0])))


def _converge(
    basis: Basis, product: Product, largest_known: float, patience: float
) -> Pairs | None:
    """Grow `basis` until all that it can resolve of its top k are within TOLERANCE."""
    next_check = 1 + basis.k // basis.block
    for step in range(1, MAX_STEPS):
        basis.grow(product)
        if step < next_check:
            continue
        s, Y = basis.solve()
        count = int(np.sum(s[: basis.k] >= RESOLVED * s[0]))
        allowed = TOLERANCE * max(largest_known, s[0])
        excess = np.linalg.norm(basis.residuals(Y[:count]), axis=1) / allowed
        excess = np.max(excess / np.maximum(s[:count], allowed))
        if excess <= 1:
            return s[:count], basis.vectors(Y[:count])
        left = _steps_left(excess, s[count - 1], s[: count + basis.block][-1])
        if min(left, 4 * step) > patience:
            return None
        next_check = step + int(min(left / 2, step / 3))
    raise np.linalg.LinAlgError(
        f"The SVD did not converge in {MAX_STEPS:,} steps: the singular values lie "
        "too close together. Try a larger k."
    )


def _steps_left(excess: float, wanted: float, beyond: float) -> float:
    """Steps to divide a residual by `excess`, at the rate that the gap promises."""
    if beyond <= EPS * wanted:
        return 0
    return float(np.log(excess) / max(2 * np.arccosh(wanted / beyond), EPS))
