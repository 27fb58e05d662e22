"""Translate λ between libraries, which scale the ridge objective differently."""

from typing import Any

import numpy as np

from shrinkbook import checks, labels
from shrinkbook.checks import Array
from shrinkbook.regression.inputs import read_target, read_weights

LIBRARIES = ("shrinkbook", "scikit-learn", "glmnet", "MASS", "statsmodels")


def convert_lam(
    lam: Any,
    *,
    to: str = "shrinkbook",
    source: str = "shrinkbook",
    n: int | None = None,
    y: Any = None,
    weights: Any = None,
    intercept: bool = True,
) -> float | Array:
    """The penalty that gives the same ridge fit in another library.

    Here λ is that of ‖y − b₀ − Xβ‖² + λ‖β‖², as in chapter 2.

    ============  ==========================================  =========
    Library       Call                                        Penalty
    ============  ==========================================  =========
    scikit-learn  ``Ridge(alpha)``                            λ
    MASS          ``lm.ridge(y ~ X, lambda)``                 λ
    statsmodels   ``fit_regularized(alpha=alpha, L1_wt=0)``   λ/n
    glmnet        ``glmnet(X, y, alpha=0, lambda)``           λ·sd(y)/n
    ============  ==========================================  =========

    sd(y) is the population standard deviation: glmnet divides y by it before fitting.
    With weights, it is weighted and n is the sum of the weights. ``lm.ridge``
    ignores weights, so with unequal ones no penalty gives the same fit in MASS.

    Parameters
    ----------
    lam : float or array
        The penalty, in the convention of `source`.
    to, source : str
        Each is "shrinkbook" or a library in the table; "sklearn" will also do.
    n : int, optional
        The number of rows fitted. Not needed if `y` or `weights` is given.
    y : array of shape (n,) or (n, t), optional
        The target, which glmnet's convention needs. Several targets mean
        ``family="mgaussian"``, which does not scale y and so takes λ/n.
    weights : array of shape (n,), optional
    intercept : bool
        Without an intercept, glmnet uses the root mean square of y for sd(y).

    Returns
    -------
    float, or an array of the shape of `lam`

    Notes
    -----
    The fits agree only if the columns are treated alike too. MASS always
    standardises, and glmnet does by default, as `ridge` does. scikit-learn and
    statsmodels never do. statsmodels also penalises a column of ones: give that
    column an alpha of 0. Without an intercept, glmnet still divides the columns by
    their standard deviations where `ridge` takes root mean squares, so turn
    standardising off in both.

    Examples
    --------
    >>> sb.convert_lam(10, to="statsmodels", n=200)
    0.05
    >>> sb.convert_lam(10, to="glmnet", y=[1, 1, 5, 5])
    5.0
    >>> sb.convert_lam(5, source="glmnet", y=[1, 1, 5, 5])
    10.0
    """
    lams = checks.non_negative(lam, "lam")
    to, source = _library(to, "to"), _library(source, "source")
    checks.require_switches(intercept=intercept)
    n, y, weights = _read_rows(n, y, weights)

    def unit(library: str) -> float:
        """The λ that a penalty of 1 in `library` amounts to."""
        if library == "MASS" and weights is not None:
            if np.ptp(weights):
                raise ValueError(
                    "MASS's lm.ridge ignores weights, so no penalty gives the weighted "
                    "fit. Leave weights out, or convert to glmnet."
                )
            return float(weights[0])
        if library not in ("statsmodels", "glmnet"):
            return 1
        if library == "glmnet" and y is None:
            raise ValueError("glmnet's penalty depends on the spread of y. Pass y=.")
        if n is None:
            raise ValueError(f"{library}'s penalty depends on the row count. Pass n=.")
        total = n if weights is None else float(weights.sum())
        return total / _spread(y, weights, intercept) if library == "glmnet" else total

    converted = lams * unit(source) / unit(to)
    return converted if lams.ndim else float(converted)


def _library(name: Any, argument: str) -> str:
    known = {library.lower(): library for library in LIBRARIES}
    known["sklearn"] = "scikit-learn"
    if str(name).lower() not in known:
        raise ValueError(
            f"{argument} must be one of {', '.join(LIBRARIES)}, not {name!r}."
        )
    return known[name.lower()]


def _read_rows(n: Any, y: Any, weights: Any) -> tuple[int | None, Any, Array | None]:
    """The row count, y as an n × t matrix and the weights; None where unknown."""
    labels.require_same_rows(y=y, weights=weights)
    if n is not None:
        n = checks.whole_number(n, "n", 1)
    if y is not None:
        y = read_target(y, None, checks.column_names(y), stay_lazy=False)
        y = checks.as_matrix(y[:, None] if y.ndim == 1 else y, "y")
        if n not in (None, len(y)):
            raise ValueError(f"n is {n} but y has {len(y)} rows. Leave n out.")
        n = len(y)
    if weights is not None:
        n = n or np.size(weights)
        weights = read_weights(weights, n)
    return n, y, weights


def _spread(y: Array, weights: Array | None, intercept: bool) -> float:
    """What glmnet divides y by."""
    if y.shape[1] > 1:
        return 1
    counted = y if weights is None else y[weights > 0]
    if not (np.ptp(counted) if intercept else counted.any()):
        raise ValueError("y is constant, and glmnet has no penalty for a constant y.")
    centre = np.average(y[:, 0], weights=weights) if intercept else 0
    return float(np.sqrt(np.average((y[:, 0] - centre) ** 2, weights=weights)))
