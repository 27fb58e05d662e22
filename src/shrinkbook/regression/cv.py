"""Choose λ by the error on rows that a fit has not seen (chapter 4)."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from shrinkbook.checks import Array, require_switches
from shrinkbook.regression.fit import Fit, as_fit, in_original_units, span
from shrinkbook.regression.inputs import Given, read_lams, read_problem
from shrinkbook.regression.k_fold import MergedFolds, RefittedFolds
from shrinkbook.regression.leave_one_out import Shortcut, gcv_errors, loo_errors
from shrinkbook.regression.path import along_path, default_grid
from shrinkbook.regression.splits import read_splits
from shrinkbook.spectral.systems.plain import System

SHORTCUTS = {
    "loo": ("leave-one-out", loo_errors),  # eᵢ/(1 − hᵢ): Theorem 4.3 and (4.2)
    "gcv": ("GCV", gcv_errors),  # eᵢ/(1 − d/n), (4.3)
}


@dataclass(frozen=True, repr=False, eq=False)
class CrossValidation:
    """The held-out error at each λ, and two fits chosen by it.

    Attributes
    ----------
    lams : array of shape (λs,)
        The grid.
    mse : array of shape (λs,)
        The weighted mean squared error over all held-out rows. With ``per_target``
        it has shape (λs, t), and so has `se`.
    se : array of shape (λs,)
        Its standard error: the sample standard deviation of the K folds' errors
        over √K. For leave-one-out and GCV, every row is a fold. Holding the same
        rows out again adds no data, so K counts the folds of one repeat.
    best : Fit
        The fit to all rows at the λ of least error; in a tie, the largest such λ.
    one_se : Fit
        The fit at the largest λ whose error is within one standard error of the least.
    predictions : array of shape (n,) or (n, t)
        Each row's prediction at the best λ, by a fit that has not seen it; for GCV,
        that of leave-one-out. A row that is held out several times gets their mean,
        and one that never is, or has weight 0, gets NaN.
    method : str
    """

    lams: Array
    mse: Array
    se: Array
    best: Fit
    one_se: Fit
    predictions: Array
    method: str

    def plot(self, ax: Any = None) -> Any:
        """Draw the error against λ with both choices marked, and return the axes."""
        from shrinkbook.figures.results import plot_cv

        return plot_cv(self, ax)

    def __repr__(self) -> str:
        summary = (
            f"CrossValidation({self.method}, {len(self.lams)} lams: best "
            f"lam={span(self.best.lam)} with mse={self.mse.min(axis=0).mean():.4g}, "
            f"one_se lam={span(self.one_se.lam)})"
        )
        whose = "A target's" if np.ndim(self.best.lam) else "The"
        edges = {self.lams.min(): "smallest", self.lams.max(): "largest"}
        for lam, edge in edges.items():
            if np.any(self.best.lam == lam):
                summary += f"\n{whose} best λ is on the edge of the grid: its {edge}."
        return summary


def ridge_cv(
    X: Any,
    y: Any,
    lams: Any = None,
    *,
    folds: Any = "loo",
    seed: int = 0,
    per_target: bool = False,
    standardize: bool = True,
    intercept: bool = True,
    weights: Any = None,
) -> CrossValidation:
    """Choose λ by cross-validation, and refit on all rows. Chapter 4 explains how.

    The data and other options are those of `ridge`.

    Parameters
    ----------
    lams : array of shape (λs,), optional
        The penalties to try. The default is that of `ridge_path`.
    folds : "loo", "gcv", int, array of shape (n,), splitter, or (train, test) pairs
        "loo" leaves out one row at a time, refitting the intercept but keeping the
        scales of all rows. "gcv" is the mean squared residual over (1 − d/n)², where d
        counts the intercept: (4.3), reported as infinite at d = n. A count makes that
        many random folds, and a label per row makes one fold per label. Any other
        splits, forward or repeated, come from a scikit-learn splitter or as pairs of
        row positions. Except for "loo" and "gcv", each fold learns its means and scales
        from its training rows.
    seed : int
        Fixes the random folds.
    per_target : bool
        Choose one λ for each target. By default they share one.

    Returns
    -------
    CrossValidation

    Examples
    --------
    >>> X = [[1, 4], [2, 1], [3, 5], [5, 2], [6, 7], [8, 3]]
    >>> y = [3, 5, 4, 4, 9, 8]
    >>> cv = sb.ridge_cv(X, y, [0.01, 1, 100])
    >>> cv.best.lam
    1.0
    >>> forward = [([0, 1, 2], [3]), ([0, 1, 2, 3], [4, 5])]
    >>> sb.ridge_cv(X, y, [1e9], folds=forward).predictions.round(2)
    array([nan, nan, nan,  4.,  4.,  4.])
    """
    problem, given = read_problem(X, y, weights, standardize, intercept, folds=folds)
    require_switches(per_target=per_target)
    if problem.X.shape[0] < 2:
        raise ValueError("X has 1 row of positive weight. Cross-validation needs 2.")
    grid = None if lams is None else read_lams(lams)

    scheme: Shortcut | MergedFolds | RefittedFolds
    if isinstance(folds, str) and folds.lower() in SHORTCUTS:
        scheme = Shortcut(problem, *SHORTCUTS[folds.lower()])
    else:
        splits = read_splits(folds, X, y, given, seed)
        can_merge = MergedFolds.suits(problem, splits, grid)
        scheme = (MergedFolds if can_merge else RefittedFolds)(problem, splits)

    grid = default_grid(scheme.system.decompose().s) if grid is None else grid
    sorted_lams, given_order = np.unique(grid, return_inverse=True)
    mse, se = scheme.mse_and_se(sorted_lams[:, None], per_target)  # (λs, 1 or t)
    best_lam, one_se_lam = choose(sorted_lams, mse, se)

    predictions = np.full((given.n_rows, problem.Y.shape[1]), np.nan)
    predictions[... if given.used is None else given.used] = scheme.predictions(
        best_lam
    )
    chosen = [best_lam, one_se_lam]
    if given.one_target:
        predictions = predictions[:, 0]
    if given.one_target or not per_target:
        mse, se, chosen = mse[:, 0], se[:, 0], [lam.item() for lam in chosen]
    best, one_se = (_refit(scheme.system, given, lam) for lam in chosen)
    mse, se = mse[given_order], se[given_order]
    return CrossValidation(grid, mse, se, best, one_se, predictions, scheme.name)


def choose(lams: Array, mse: Array, se: Array) -> tuple[Any, Any]:
    """For each column of `mse`, the λ of least error and the one-standard-error λ.

    Each is the largest λ that qualifies, which gives the simplest fit. `lams` rises.
    """

    def last_within(limit: Array) -> np.ndarray:
        return len(lams) - 1 - np.argmax(mse[::-1] <= limit, axis=0)

    least = mse.min(axis=0)
    at_best = last_within(least)
    limit = least + se[at_best, np.arange(len(least))]  # the one-standard-error rule
    return lams[at_best], lams[last_within(limit)]


def _refit(system: System, given: Given, lam: Any) -> Fit:
    gamma, df, scaling = along_path(system, np.atleast_2d(lam))
    return as_fit(*in_original_units(gamma[0], scaling), scaling, given, lam, df)
