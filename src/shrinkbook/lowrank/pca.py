"""Principal components: the truncated SVD of centred columns (chapters 5 and 13)."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse

from shrinkbook import checks, labels
from shrinkbook.checks import Array, Matrix, Names
from shrinkbook.lowrank.truncation import truncated_svd
from shrinkbook.spectral.centring import Scaling
from shrinkbook.spectral.topk.centred import centred, centred_like


@dataclass(frozen=True, eq=False, repr=False)
class Components:
    """The first k principal components of a table with n rows and p columns.

    With Z = UΣVᵀ for the centred, and perhaps standardised, table:

    Attributes
    ----------
    loadings : array of shape (p, k)
        The principal directions vᵢ, as columns of length 1. The entry of greatest
        size in each is positive.
    scores : array of shape (n, k)
        Each row's position along them, ZV = UΣ. It is a Dask array if X was a tall one.
    shares : array of shape (k,)
        Each component's share of the total variance, σᵢ²/Σσⱼ².
    variances : array of shape (k,)
        The variance of each column of scores, σᵢ²/n.
    columns : tuple or None
        The column names of X. If X was a pandas DataFrame, the four arrays above are
        labelled by its columns, by its index and by PC1, PC2 and so on.
    """

    loadings: Any
    scores: Any
    shares: Any
    variances: Any
    columns: Names
    _scaling: Scaling

    @property
    def k(self) -> int:
        """The number of components kept."""
        return len(self.shares)

    @property
    def means(self) -> Array:
        """What was subtracted from each column."""
        return self._scaling.x_mean

    @property
    def scales(self) -> Array:
        """What each column was then divided by: 1, unless it was standardised."""
        return self._scaling.scale

    def transform(self, rows: Any) -> Any:
        """The scores of new rows: centre and scale them as X was, and multiply by V.

        Parameters
        ----------
        rows : array of shape (r, p), or (p,) for one row
            Dense, sparse or Dask. A table's columns are matched by name.

        Returns
        -------
        array of shape (r, k), or (k,) for one row; labelled if `rows` is pandas'
        """
        if np.ndim(rows) == 1:
            return _first(self.transform(_one_row(rows)))
        matrix = labels.as_rows(rows, "rows", self.columns, len(self.means))
        scores = centred_like(matrix, self._scaling) @ np.asarray(self.loadings)
        return _like(rows, scores, _names(self.k))

    def inverse_transform(self, scores: Any) -> Any:
        """The rows with these scores, in the units of X: means + scales·(scores Vᵀ).

        With fewer components than the rank, this gives back a row of X only roughly.

        Parameters
        ----------
        scores : array of shape (r, k), or (k,) for one row

        Returns
        -------
        array of shape (r, p), or (p,) for one row; labelled if `scores` is pandas'
        """
        if np.ndim(scores) == 1:
            return _first(self.inverse_transform(_one_row(scores)))
        names = _names(self.k)
        is_named = not set(names).isdisjoint(checks.column_names(scores) or ())
        matrix = labels.as_rows(scores, "scores", names if is_named else None, self.k)
        rows = matrix @ (np.asarray(self.loadings).T * self.scales) + self.means
        return _like(scores, rows, self.columns)

    def plot(self, ax: Any = None) -> Any:
        """Draw the scree plot, each component's share, and return the axes."""
        from shrinkbook.figures.results import plot_scree

        return plot_scree(self, ax)

    def biplot(self, ax: Any = None, *, groups: Any = None) -> Any:
        """Draw the rows and the columns on the first two components.

        The rows are points at their scores. The columns are arrows along their
        loadings, all stretched by one factor; of more than 12, the longest are drawn.

        Parameters
        ----------
        groups : array of shape (n,), optional
            A label for each row, to colour it by. The 6 commonest get colours.

        Returns
        -------
        The Matplotlib axes
        """
        from shrinkbook.figures.results import plot_biplot

        return plot_biplot(self, ax, groups)

    def __repr__(self) -> str:
        n, p = self.scores.shape[0], len(self.means)
        shares = [f"{share:.1%}" for share in self.shares]
        listed = " + ".join(shares[:4] + ["…"] * (self.k > 4))
        return (
            f"Components(k={self.k} of a {n:,} × {p:,} table, with "
            f"{listed}{f' = {sum(self.shares):.1%}' * (self.k > 1)} of its variance)"
        )


def pca(
    X: Any,
    k: int | None = None,
    *,
    energy: float | None = None,
    standardize: bool = False,
    seed: int = 0,
) -> Components:
    """The directions in which a table's rows vary most, and each row's place on them.

    This is `truncated_svd` of the centred columns (Theorem 5.6). Chapter 13 maps a
    table with it.

    Parameters
    ----------
    X : array, DataFrame, sparse matrix or Dask array of shape (n, p)
        Numbers with no gaps. A sparse matrix is not filled in.
    k : int, optional
        The number of components, from 1 to min(n, p). By default all of them, but a
        sparse X needs `k` or `energy`.
    energy : float, optional
        In place of `k`: the fewest components that hold this share of the variance.
    standardize : bool
        Also divide each column by its population standard deviation. Do so if the
        columns have different units, or the one with the largest numbers takes over.
    seed : int
        As in `truncated_svd`.

    Returns
    -------
    Components

    Examples
    --------
    >>> found = sb.pca([[13, 24], [7, 16], [10, 20]], k=1)
    >>> found
    Components(k=1 of a 3 × 2 table, with 100.0% of its variance)
    >>> found.loadings
    array([[0.6],
           [0.8]])
    >>> found.transform([16, 28])
    array([10.])
    >>> found.inverse_transform([-5])
    array([ 7., 16.])
    """
    columns = checks.column_names(X)
    matrix = checks.as_matrix(X, "X")
    checks.require_finite(matrix, "X", columns)
    n = matrix.shape[0]
    if k is not None and energy is not None:
        raise ValueError("Give k or energy, not both.")
    if k is None and energy is None:
        if sparse.issparse(matrix):
            raise ValueError(
                "All the scores of a sparse X would take as much room as X filled in. "
                "Give k, the number of components, or energy."
            )
        k = min(matrix.shape)
    checks.require_switches(standardize=standardize)

    Z, scaling = centred(matrix, standardize)
    if not scaling.varies.any():
        raise ValueError("No column of X varies. Give at least two different rows.")
    low = truncated_svd(Z, k, energy=energy, seed=seed)
    loadings, scores = low.Vt.T, low.U * low.s
    shares, variances = low.shares, low.s**2 / n

    if checks.is_a(X, "pandas", "DataFrame"):
        import pandas as pd

        names = _names(low.k)
        loadings = pd.DataFrame(loadings, X.columns, names)
        scores = _like(X, scores, names)
        shares, variances = pd.Series(shares, names), pd.Series(variances, names)
    return Components(loadings, scores, shares, variances, columns, scaling)


def _names(k: int) -> list[str]:
    return [f"PC{i}" for i in range(1, k + 1)]


def _like(data: Any, values: Matrix, columns: Names) -> Any:
    """`values` with the index of `data`, if that is a pandas DataFrame."""
    if not checks.is_a(data, "pandas", "DataFrame"):
        return values
    import pandas as pd

    return pd.DataFrame(values, data.index, columns, copy=False)


def _one_row(row: Any) -> Any:
    if checks.is_a(row, "pandas", "Series"):
        return row.to_frame().T
    return checks.as_floats(row, "The row").reshape((1, -1))


def _first(rows: Any) -> Any:
    return getattr(rows, "iloc", rows)[0]
