"""The ridge trace: the fit at many values of λ, from one decomposition (chapter 2)."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from shrinkbook.checks import Array, Names
from shrinkbook.filters import filtered_sum, ridge_filter
from shrinkbook.regression.fit import in_original_units
from shrinkbook.regression.inputs import read_lams, read_problem
from shrinkbook.spectral.centring import Scaling
from shrinkbook.spectral.systems.plain import System
from shrinkbook.spectral.systems.routes import PendingDf, ridge_system

GRID_SIZE = 100
MAX_FLOATS = 2**22  # 34 MB, for a working array or for what a second pass could redo


@dataclass(frozen=True, repr=False, eq=False)
class Path:
    """Ridge fits in the units of the data, one row per λ.

    Attributes
    ----------
    lams : array of shape (λs,)
    coefs : array of shape (λs, p), or (λs, p, t) for t targets
        For a pandas X and one target, a DataFrame with X's column names.
    intercepts : array of shape (λs,) or (λs, t)
    scales : array of shape (p,)
        What each column was divided by, as in `Fit`.
    columns : tuple or None
        The column names of X.
    """

    lams: Array
    coefs: Any
    intercepts: Array
    _df: Any
    scales: Array
    columns: Names

    @property
    def df(self) -> Array:
        """The degrees of freedom at each λ, as in `Fit`."""
        return np.ravel(self._df)

    def plot(self, ax: Any = None) -> Any:
        """Draw the penalised coefficients against λ, and return the axes."""
        from shrinkbook.figures.results import plot_path

        return plot_path(self, ax)

    def __repr__(self) -> str:
        df = ""
        if not isinstance(self._df, PendingDf):
            df = f"df from {self.df.max():.4g} to {self.df.min():.2g}, "
        return (
            f"Path({len(self.lams)} lams from {self.lams.min():.4g} to "
            f"{self.lams.max():.4g}, {df}columns={len(self.scales)})"
        )


def ridge_path(
    X: Any,
    y: Any,
    lams: Any = None,
    *,
    standardize: bool = True,
    intercept: bool = True,
    weights: Any = None,
) -> Path:
    """Fit ridge at every λ of a grid, for little more than the cost of one fit.

    The data and options are those of `ridge`. Chapter 2 reads the result, and
    chapter 7 shows why it is cheap.

    Parameters
    ----------
    lams : array of shape (λs,), optional
        The penalties, in any order. By default, 100 values evenly spaced in the
        logarithm from 1e-4·σ²min to 1e4·σ²max, over the nonzero singular values.

    Returns
    -------
    Path

    Examples
    --------
    >>> X, y = [[1, 0], [0, 1], [1, 1]], [1, 2, 3]
    >>> sb.ridge_path(X, y, [0, 1], standardize=False, intercept=False).coefs
    array([[1.   , 2.   ],
           [0.875, 1.375]])
    """
    problem, given = read_problem(X, y, weights, standardize, intercept)
    system = ridge_system(problem)
    lams = default_grid(system.decompose().s) if lams is None else read_lams(lams)
    gamma, df, scaling = along_path(system, lams[:, None])
    beta, intercepts = in_original_units(gamma, scaling)

    coefs: Any = beta.mT
    if given.one_target:
        coefs, intercepts = coefs[:, :, 0], intercepts[:, 0]
        if given.wants_pandas:
            import pandas as pd

            coefs = pd.DataFrame(coefs, pd.Index(lams, name="lam"), given.columns)
    return Path(lams, coefs, intercepts, df, scaling.scale, given.columns)


def along_path(system: System, lams: Array) -> tuple[Array, Any, Scaling]:
    """γ, of shape (λs, t, p), with the degrees of freedom and the scaling.

    `lams` has one row for each fit, and one column or one for each target.
    """
    if solved := system.solve(lams):  # a quicker way for large data, as in `ridge`
        return solved
    svd = system.decompose(accurate_from=lams.min())  # once, by Theorem 11.1
    f = ridge_filter(svd.s, lams)  # (2.4)
    return filtered_sum(f, svd.s, svd.Uty, svd.Vt), f.sum(axis=-1), svd.scaling


def in_batches(lams: Array, floats_each: int) -> list[Array]:
    """`lams` in runs short enough that their working arrays stay small."""
    size = max(MAX_FLOATS // floats_each, 1)
    return [lams[start : start + size] for start in range(0, len(lams), size)]


def by_target(losses: Array, per_target: bool) -> Array:
    """Losses with a last axis for the targets, averaged if these share one λ."""
    if per_target or losses.shape[-1] == 1:
        return losses
    return losses.mean(axis=-1, keepdims=True)


def default_grid(s: Array) -> Array:
    """From a λ that every direction ignores to one that silences them all."""
    smallest, largest = (s[-1], s[0]) if len(s) else (1.0, 1.0)
    return np.geomspace(1e-4 * smallest**2, 1e4 * largest**2, GRID_SIZE)
