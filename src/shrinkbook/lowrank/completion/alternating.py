"""Minimise (14.9) at a given λ, by alternating ridge regressions (chapter 14)."""

import numpy as np

from shrinkbook.checks import Array
from shrinkbook.lowrank.completion.inputs import Rescaled
from shrinkbook.spectral.gaps import Cells, layers_above, ridge_step, svd_of_product

SMALLEST = 1e-9  # the least λ worth solving for, as a share of the noise edge
ROUGH = 1e-3  # the tolerance of a fit that only leads to another
SETTLED = 0.03  # how far above λ the strongest layer of the residual may be left
MAX_ROUNDS = 500
MAX_NUMBERS = 100_000_000  # in P and Q; the work needs about ten copies, or 8 GB


class Factors:
    """A guess at the minimiser of (14.9), and the steps that improve it.

    The guess for cell (i, j) is level + bᵢ + cⱼ + pᵢᵀqⱼ. Between steps the factors
    are those of Theorem 14.2, P = UΣ^½ and Q = VΣ^½, with `s` on the diagonal of Σ.
    """

    def __init__(self, table: Rescaled, k: int, seed: int) -> None:
        cells, values, offsets = table.cells, table.values, table.centred
        self.cells, self.max_rank, self.offsets = cells, k, offsets
        self.rng = np.random.default_rng(seed)
        m, n = cells.shape
        self.P, self.Q, self.s = np.zeros((m, 0)), np.zeros((n, 0)), np.zeros(0)
        self.level, self.b, self.c = 0.0, np.zeros(m), np.zeros(n)
        self.residual = values
        # By (8.2), about the strongest layer of noise of size 1 in these cells.
        self.edge = sum(
            np.sqrt(len(values) / np.count_nonzero(np.bincount(side)))
            for side in (cells.rows, cells.columns)
        )
        self.lam = self.edge
        for _ in range(3 * offsets):
            self.alternate()
        self.lam = max(self._strongest_layer(), self.edge)  # about where no layer pays

    @property
    def nu(self) -> float:
        """The price of the offsets. A small λ says that there is little noise."""
        return 5 * min(1, self.lam / self.edge) ** 2

    def objective(self) -> float:
        """(14.9), in which ‖P‖² + ‖Q‖² is twice the sum of the singular values."""
        offsets = self.b @ self.b + self.c @ self.c
        rss = self.residual @ self.residual
        return float(rss + 2 * self.lam * self.s.sum() + self.nu * offsets)

    def predict(self, cells: Cells) -> Array:
        offsets = self.level + self.b[cells.rows] + self.c[cells.columns]
        return offsets + cells.of(self.P, self.Q)

    def descend_to(self, lam: float, tol: float) -> float:
        """Minimise at `lam`, by way of larger λ, whose answers have fewer layers."""
        lam = float(np.clip(lam, SMALLEST * self.edge, self.lam / SMALLEST))
        while self.lam > 3 * lam:
            self.minimise(self.lam / 2, max(tol, ROUGH))
        return self.minimise(lam, tol)

    def minimise(self, lam: float, tol: float) -> float:
        """Go downhill until a round gains under the share `tol`; return its gain."""
        self.lam = lam
        for _ in range(MAX_ROUNDS):
            before = self.objective()
            for _ in range(3):
                self.alternate()
            self.revise_layers()
            gain = 1 - self.objective() / before if before else 0.0
            if gain <= tol:
                break
        return gain

    def settle(self) -> bool:
        """Go on until the residual passes the test of Theorem 14.4, if it will.

        At a tiny λ the objective can fall very slowly while still far from its least.
        """
        if self.lam > self.edge / 100 or len(self.s) == self.max_rank:
            return True
        for _ in range(MAX_ROUNDS):
            if self._strongest_layer() <= (1 + SETTLED) * self.lam:
                return True
            self.minimise(self.lam, np.inf)  # one round
        return False

    def _strongest_layer(self) -> float:
        """Nearly ‖E‖₂, for the residual E."""
        E, none = self.cells.matrix(self.residual), (self.P[:, :0], self.Q[:, :0])
        return layers_above(E, 0, *none, self.rng)[1].max(initial=0)

    def alternate(self) -> None:
        """One sweep of alternating ridge regressions, which never goes uphill."""
        Q, self.c = self._regress(self.cells.T, self.Q, self.c, self.P)  # (14.3)
        P, self.b = self._regress(self.cells, self.P, self.b, Q)  # (14.3)
        if self.offsets:
            P, self.c = self._trade(P, Q, self.c)
            Q, self.b = self._trade(Q, P, self.b)
            self.level += self.residual.mean()
            self.residual = self.residual - self.residual.mean()
        self._balance(P, Q)

    def _regress(
        self, cells: Cells, P: Array, b: Array, Q: Array
    ) -> tuple[Array, Array]:
        """Improve each row's coefficients on Q, with its offset as the intercept."""
        X = np.column_stack([Q, np.full(len(Q), float(self.offsets))])
        prices = np.append(np.full(Q.shape[1], self.lam), self.nu)
        coefs, self.residual = ridge_step(
            cells, self.residual, np.column_stack([P, b]), X, prices
        )
        return coefs[:, :-1], coefs[:, -1]

    def _trade(self, P: Array, Q: Array, c: Array) -> tuple[Array, Array]:
        """Add w to each pᵢ and take Qw from c: the same fit, at the least penalty."""
        centred, m = Q - Q.mean(axis=0), len(P)
        M = self.nu * (centred.T @ centred) + self.lam * m * np.eye(Q.shape[1])
        w = np.linalg.solve(M, self.nu * (c @ centred) - self.lam * P.sum(axis=0))
        c = c - Q @ w
        self.level += c.mean()
        return P + w, c - c.mean()

    def _balance(self, P: Array, Q: Array) -> None:
        """Take the cheapest factors that have the product PQᵀ (Theorem 14.2)."""
        U, self.s, V = svd_of_product(P, Q)
        self.P, self.Q = U * np.sqrt(self.s), V * np.sqrt(self.s)

    def revise_layers(self) -> None:
        """Add the layers that are worth their price, and drop those that are not."""
        cells, lam, E = self.cells, self.lam, self.cells.matrix(self.residual)
        U, V = self.P / np.sqrt(self.s), self.Q / np.sqrt(self.s)
        # Theorem 14.4: at the minimum, the residual has no layer stronger than λ.
        new_U, _, new_V = layers_above(E, lam, U, V, self.rng)
        room = min(self.max_rank - len(self.s), max(2 * len(self.s), 24))
        U, V = np.hstack([U, new_U[:, :room]]), np.hstack([V, new_V[:, :room]])
        if U.size + V.size > MAX_NUMBERS:
            raise ValueError(
                f"Factors of rank {U.shape[1]} would need more than 8 GB of work. "
                f"Raise lam, or limit the rank: k={MAX_NUMBERS // sum(cells.shape)}."
            )
        s = np.append(self.s, np.zeros(U.shape[1] - len(self.s)))

        # Each layer's best strength. With no gaps `seen` is 1, and this is (14.7).
        pull = np.einsum("il,il->l", U, E @ V)
        seen = np.einsum("il,il->l", U**2, cells.ones @ V**2)
        step = np.maximum(s + (pull - lam) / seen, 0) - s
        # With gaps the layers overlap, so the steps together may go too far.
        change = cells.of(U * step, V)
        slope, curvature = (pull - lam) @ step, change @ change
        length = 1 if curvature <= 1.8 * slope else slope / curvature
        self.residual = self.residual - length * change
        s += length * step
        self._balance(U[:, s > 0] * np.sqrt(s[s > 0]), V[:, s > 0] * np.sqrt(s[s > 0]))
