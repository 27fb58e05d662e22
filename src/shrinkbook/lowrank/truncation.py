"""Keep the k largest layers σᵢuᵢvᵢᵀ of a matrix (chapter 6)."""

import numbers
from dataclasses import dataclass
from typing import Any

import numpy as np

from shrinkbook import checks, labels
from shrinkbook.checks import Array, Matrix, Names, column_names
from shrinkbook.labels import match_columns
from shrinkbook.spectral.topk.routes import SHARE_ERROR, LazySVD


@dataclass(frozen=True, eq=False, repr=False)
class Truncation:
    """The first k layers of the SVD of an m × n matrix A.

    Attributes
    ----------
    U : array of shape (m, k)
        The left singular vectors, as orthonormal columns. If A is a tall Dask
        array, so is U, and none of it is held in memory until you compute it.
    s : array of shape (k,)
        The singular values, largest first.
    Vt : array of shape (k, n)
        The right singular vectors, as orthonormal rows. Each row's largest entry in
        size is positive; in a tie to within 1e-8, the first.
    energy : float
        The share of Σσᵢ² that these layers hold; 1 for a matrix of zeros.
    columns : tuple or None
        The names of A's columns, if it was a DataFrame.
    """

    U: Matrix
    s: Array
    Vt: Array
    energy: float
    columns: Names

    @property
    def k(self) -> int:
        """The number of layers kept."""
        return len(self.s)

    @property
    def shares(self) -> Array:
        """Each layer's own share of Σσᵢ². They add up to `energy`, unless A is 0."""
        if not self.s.any():
            return np.zeros(self.k)
        squares = (self.s / self.s[0]) ** 2
        return self.energy * squares / squares.sum()

    def reconstruct(self) -> Matrix:
        """The dense m × n matrix Aₖ = UₖΣₖVₖᵀ; a Dask array if U is one."""
        return (self.U * self.s) @ self.Vt  # (6.2)

    def transform(self, rows: Any) -> Matrix:
        """The k coordinates of each row, ``rows @ Vt.T``. For A they are UₖΣₖ.

        Parameters
        ----------
        rows : array of shape (rows, n), or (n,) for one row
            Dense, sparse or Dask. If A was a DataFrame, the columns of a DataFrame
            and the labels of a Series are matched by name.

        Returns
        -------
        array of shape (rows, k), or (k,) for one row
        """
        if np.ndim(rows := self._by_name(rows)) == 1:
            return self.transform(rows.reshape((1, -1)))[0]
        matrix = labels.as_rows(rows, "rows", None, self.Vt.shape[1])
        return matrix @ self.Vt.T  # AVₖ in (6.6)

    def _by_name(self, rows: Any) -> Matrix:
        if self.columns is not None and checks.is_pandas(rows) and rows.ndim == 1:
            return self._by_name(rows.to_frame().T)[0]
        return checks.as_floats(match_columns(rows, self.columns, "rows"), "rows")

    def plot(self, ax: Any = None) -> Any:
        """Draw the singular values, and return the Matplotlib axes."""
        from shrinkbook.figures.results import plot_truncation

        return plot_truncation(self, ax)

    def __repr__(self) -> str:
        m, n = self.U.shape[0], self.Vt.shape[1]
        return f"Truncation(k={self.k} of a {m} × {n} matrix, energy={self.energy:.4f})"


def truncated_svd(
    A: Any, k: int | None = None, *, energy: float | None = None, seed: int = 0
) -> Truncation:
    """The best approximation of rank k to a matrix: its k largest layers.

    Aₖ = σ₁u₁v₁ᵀ + … + σₖuₖvₖᵀ, which is equation (6.2).

    Nothing is centred or scaled. Each singular value is right to 1e-10 of the
    largest, and a repeated value appears as often as it occurs. Chapter 6 has the
    theory, and chapter 11 the methods for large matrices.

    Parameters
    ----------
    A : array of shape (m, n)
        A NumPy array, a DataFrame, a SciPy sparse matrix or a Dask array. A sparse
        or Dask matrix is refused if the work would need more than 8 GB.
    k : int, optional
        The number of layers to keep, from 1 to min(m, n).
    energy : float, optional
        In place of `k`: keep the fewest layers that hold this share of Σσᵢ².
        It must be above 0 and at most 1. At 1, every layer that is not zero is kept.
    seed : int
        Seeds the starting vectors for a large matrix. Beyond rounding, it affects
        only the vectors of repeated or zero singular values, which are not unique.

    Returns
    -------
    Truncation

    Examples
    --------
    >>> low = sb.truncated_svd([[3, 0], [0, 4], [0, 0]], k=1)
    >>> low
    Truncation(k=1 of a 3 × 2 matrix, energy=0.6400)
    >>> low.s
    array([4.])
    >>> low.transform([1, 2])
    array([2.])
    >>> sb.truncated_svd([[3, 0], [0, 4], [0, 0]], energy=0.9).k
    2
    """
    if (k is None) == (energy is None):
        raise ValueError(
            "Give exactly one of k, the number of layers to keep, and energy, the "
            "share of the squared singular values to keep."
        )
    svd = LazySVD(A, checks.whole_number(seed, "seed", 0))  # chapter 11 picks the route
    if energy is not None:
        k = energy_rule(svd, energy)
    U, s, Vt = svd.first(checks.whole_number(k, "k", 1, min(svd.m, svd.n)))  # (6.2)
    return Truncation(U, s, Vt, energy_kept(svd, s), column_names(A))


def energy_kept(svd: LazySVD, s: Array) -> float:
    """The share (σ₁² + … + σₖ²) / (σ₁² + … + σᵣ²) of equation (6.5)."""
    return min(float(svd.shares(s).sum()), 1.0) if svd.total else 1.0


def energy_rule(svd: LazySVD, energy: Any) -> int:
    """The smallest k whose share (6.5) reaches `energy`."""
    is_number = isinstance(energy, numbers.Real) and not isinstance(energy, bool)
    if not (is_number and 0 < energy <= 1):
        raise ValueError(
            f"energy must be a share above 0 and at most 1, not {energy!r}. "
            "Write 90% as 0.9."
        )
    s, rest = svd.leading_values(float(energy))  # later layers hold the share `rest`
    # lost[k] = (σₖ₊₁² + … + σᵣ²)/(σ₁² + … + σᵣ²), summed from the small end.
    lost = np.cumsum(np.append(svd.shares(s), rest)[::-1])[::-1]
    allowed = 1 - energy + (SHARE_ERROR if energy < 1 else 0)  # forgive rounding
    return max(int(np.argmax(lost <= allowed)), 1)  # (6.5): share = 1 − lost
