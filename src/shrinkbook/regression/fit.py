"""One fit: ridge at a given λ (chapter 2), or truncation at a given k (chapter 7)."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from shrinkbook import checks, labels
from shrinkbook.checks import Array, Names
from shrinkbook.filters import filtered_sum, ridge_filter, truncation_filter
from shrinkbook.regression.inputs import Given, read_problem
from shrinkbook.spectral.centring import Scaling
from shrinkbook.spectral.systems.routes import PendingDf, ridge_system


@dataclass(frozen=True, repr=False, eq=False)
class Fit:
    """A linear model, in the units of the data.

    Attributes
    ----------
    coef : array of shape (p,), or (p, t) for t targets
        A pandas Series or DataFrame, labelled by column, if X was a pandas DataFrame.
    intercept : float, or array of shape (t,)
    lam : float
        The penalty λ; 0 for `pcr`. With ``per_target``, an array of shape (t,).
    scales : array of shape (p,)
        What each column was divided by: ``coef * scales`` is what λ penalises.
    columns : tuple or None
        The column names of X.
    k : int or None
        The number of directions that `pcr` was asked to keep.
    """

    coef: Any
    intercept: Any
    lam: Any
    _df: Any
    scales: Array
    columns: Names
    k: int | None = None

    @property
    def df(self) -> Any:
        """The degrees of freedom, Σ σᵢ²/(σᵢ² + λ), not counting the intercept.

        A large sparse X is fitted without its singular values. They are found when
        you first ask for this, unless both its sides are over 5,000: then it is NaN.
        """
        df = np.asarray(self._df).reshape(np.shape(self.lam))
        return df if df.ndim else float(df)

    def predict(self, X: Any) -> Any:
        """Predict y for the rows of X. A table's columns are matched by name.

        The result has shape (n,) or (n, t), and is a Dask array if X is one.
        """
        X = labels.as_rows(X, "X", self.columns, len(self.coef))
        return X @ np.asarray(self.coef) + self.intercept

    def __repr__(self) -> str:
        setting = f"lam={span(self.lam)}" if self.k is None else f"k={self.k}"
        df = "" if isinstance(self._df, PendingDf) else f"df={span(self.df)}, "
        return f"Fit({setting}, {df}columns={len(self.coef)})"


def span(values: Any) -> str:
    """One number, or the least and the greatest of several."""
    if np.ndim(values):
        return f"{np.min(values):.4g} to {np.max(values):.4g}"
    return f"{values:.4g}"


def ridge(
    X: Any,
    y: Any,
    lam: float | None = None,
    *,
    df: float | None = None,
    standardize: bool = True,
    intercept: bool = True,
    weights: Any = None,
) -> Fit:
    """Minimise ‖y − b₀ − Xβ‖² + λ‖β‖². Chapter 2 derives the answer.

    By default the penalty acts on standardised columns. The coefficients come back in
    the units of X.

    Parameters
    ----------
    X : array, DataFrame, sparse matrix or Dask array of shape (n, p)
    y : array of shape (n,), or (n, t) for t targets
    lam : float
        The penalty λ. At 0 the fit is the limit from above: least squares, and of
        minimum norm if there are many solutions.
    df : float
        In place of `lam`: the degrees of freedom that λ is to give, above 0 and at
        most the rank of X. The intercept is not counted.
    standardize : bool
        Penalise the coefficients of columns divided by their population standard
        deviation, so that the units of X do not matter.
    intercept : bool
        Fit b₀, which is never penalised. A constant column then gets the coefficient
        0. Without it nothing is centred, and the scale is the root mean square. With
        both options off, β is (XᵀX + λI)⁻¹Xᵀy.
    weights : array of shape (n,), optional
        Weight 2 counts a row twice and weight 0 deletes it, in means and scales too.

    Returns
    -------
    Fit

    Examples
    --------
    >>> X, y = [[1, 0], [0, 1], [1, 1]], [1, 2, 3]
    >>> fit = sb.ridge(X, y, 1, standardize=False, intercept=False)
    >>> fit.coef
    array([0.875, 1.375])
    >>> fit.predict([[2, 2]])
    array([4.5])
    >>> sb.ridge(X, y, df=1.25, standardize=False, intercept=False)
    Fit(lam=1, df=1.25, columns=2)
    """
    if (lam is None) == (df is None):
        raise ValueError("Give exactly one of lam, the penalty, and df.")
    problem, given = read_problem(X, y, weights, standardize, intercept)
    system = ridge_system(problem)  # centres (Theorem 2.6), and finds the scales
    if df is not None:
        lam = lam_for_df(system.decompose().s, checks.one_non_negative(df, "df"))
    lam = checks.one_non_negative(lam, "lam")

    # Find γ, the coefficients of Z, which is X centred and scaled.
    if solved := system.solve(lam):  # quicker, unless X is small: solve (2.2) itself
        gamma, degrees, scaling = solved
    else:
        svd = system.decompose(accurate_from=lam)  # Z = UΣVᵀ, and svd.s holds the σᵢ
        f = ridge_filter(svd.s, lam)  # fᵢ = σᵢ²/(σᵢ² + λ), (2.4)
        # Least squares has uᵢᵀy/σᵢ along each vᵢ. Keep the share fᵢ of it, and add up.
        gamma = filtered_sum(f, svd.s, svd.Uty, svd.Vt)  # (7.1)
        degrees, scaling = f.sum(), svd.scaling
    beta, b0 = in_original_units(gamma, scaling)  # (2.7)
    return as_fit(beta, b0, scaling, given, lam=lam, df=degrees)


def lam_for_df(s: Array, df: float) -> float:
    """The λ at which Σ σᵢ²/(σᵢ² + λ), which falls from the rank to 0, equals `df`."""
    from scipy.optimize import brentq

    rank = len(s)
    if not 0 < df <= rank:
        raise ValueError(
            f"df must be above 0 and at most {rank}, the rank of X, but is {df:g}."
        )
    if df == rank:
        return 0.0

    def excess(log_lam: float) -> float:
        return ridge_filter(s, np.exp(log_lam)).sum() - df

    # If all σᵢ were equal, λ would be σ²(rank − df)/df. So it lies between these.
    low, high = 2 * np.log(s[[-1, 0]]) + np.log((rank - df) / df)
    return float(np.exp(brentq(excess, low - 1, high + 1, xtol=1e-14)))


def pcr(
    X: Any,
    y: Any,
    k: int,
    *,
    standardize: bool = True,
    intercept: bool = True,
    weights: Any = None,
) -> Fit:
    """Principal components regression: least squares in the top k directions only.

    This is truncation used as a regression; see chapter 7. The data and options are
    those of `ridge`.

    Parameters
    ----------
    k : int
        From 1 to min(n, p). At the rank of X and above, the fit is least squares.

    Returns
    -------
    Fit

    Examples
    --------
    >>> X, y = [[2, 0], [0, 1], [0, 0]], [4, 3, 1]
    >>> sb.pcr(X, y, 1, standardize=False, intercept=False).coef
    array([2., 0.])
    """
    problem, given = read_problem(X, y, weights, standardize, intercept)
    k = checks.whole_number(k, "k", 1, min(problem.X.shape))
    svd = ridge_system(problem).decompose()
    f = truncation_filter(svd.s, k)
    gamma = filtered_sum(f, svd.s, svd.Uty, svd.Vt)  # (7.1)
    beta, b0 = in_original_units(gamma, svd.scaling)
    return as_fit(beta, b0, svd.scaling, given, lam=0.0, df=f.sum(), k=k)


def in_original_units(gamma: Array, scaling: Scaling) -> tuple[Array, Array]:
    """βⱼ = γⱼ/sⱼ and b₀ = ȳ − x̄ᵀβ, which is (2.7); sⱼ is a scale. Overwrites γ."""
    beta = np.multiply(gamma, scaling.multiplier, out=gamma)  # 1/sⱼ, or 0 if constant
    return beta, scaling.y_mean - beta @ scaling.x_mean


def as_fit(
    beta: Array,
    b0: Array,
    scaling: Scaling,
    given: Given,
    lam: Any,
    df: Any,
    k: int | None = None,
) -> Fit:
    """The fit with (t, p) coefficients β, in the shapes and names of the given data."""
    beta = beta.T + 0.0  # adding 0 turns -0. into 0.
    coef, intercept = (beta[:, 0], float(b0[0])) if given.one_target else (beta, b0)
    if given.wants_pandas:
        import pandas as pd

        index = pd.Index(given.columns)
        if given.one_target:
            coef = pd.Series(coef, index)
        else:
            coef = pd.DataFrame(coef, index, given.targets)
    return Fit(coef, intercept, lam, df, scaling.scale, given.columns, k)
