"""The held-out error of each fold, when ridge is fitted to other rows (chapter 4)."""

import operator
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from shrinkbook.checks import Array, Matrix
from shrinkbook.filters import filtered_sum, ridge_filter
from shrinkbook.regression.path import MAX_FLOATS, by_target, in_batches
from shrinkbook.regression.splits import Splits
from shrinkbook.spectral.blocks import reduce_blocks
from shrinkbook.spectral.centring import root_weights, total_weight
from shrinkbook.spectral.systems import routes
from shrinkbook.spectral.systems.folds import Folds, Training, in_turns
from shrinkbook.spectral.systems.plain import System
from shrinkbook.spectral.systems.problem import Problem
from shrinkbook.spectral.systems.routes import ridge_system, system_for


def pool(sums: Array, weights: Array, repeats: float = 1) -> tuple[Array, Array]:
    """The mean squared error and its standard error, from each fold's Σ w·error²."""
    mse, by_fold = sums.sum(axis=0) / weights.sum(), sums / weights[:, None, None]
    if len(sums) == 1:  # one split says nothing of how the error varies
        return mse, np.zeros_like(mse)
    return mse, by_fold.std(axis=0, ddof=1) / np.sqrt(len(sums) / repeats)


class RefittedFolds:
    """Cross-validation by its definition: fit each training set, and score its test."""

    def __init__(self, problem: Problem, splits: Splits) -> None:
        self.problem, self.splits, self.name = problem, splits, splits.name
        self.system = ridge_system(problem)
        self._kept: list[Array] = []  # each split's predictions, at all of `_lams`

    def mse_and_se(self, lams: Array, per_target: bool) -> tuple[Array, Array]:
        """The mean squared error at each λ, and its standard error."""
        self.problem, self._lams = _on_fewer_columns(self.system, lams.min()), lams
        tested = np.concatenate([test for _, test in self.splits])
        can_keep = len(tested) * len(lams) * self.problem.Y.shape[1] <= MAX_FLOATS
        sums, weights = [], []
        for train, test in self.splits:
            fits = _Fits(self.problem.take(train), lams)
            X, Y, w = self.problem.take(test).arrays
            rows = max(2**17 // max(X.shape[1], len(lams) * Y.shape[1]), 256)
            errors = reduce_blocks(
                fits.squared_errors, operator.add, X, Y, w, rows=rows
            )
            sums.append(by_target(errors, per_target))
            weights.append(total_weight(Y, w))
            if can_keep:
                self._kept.append(fits.predict(X))
        repeats = len(tested) / len(np.unique(tested))
        return pool(np.array(sums), np.array(weights), repeats)

    def predictions(self, lam: Array) -> Array:
        """Each row's mean held-out prediction, for one λ or one for each target."""
        totals, counts = np.zeros(self.problem.Y.shape), np.zeros(len(self.problem.Y))
        places = np.searchsorted(self._lams[:, 0], lam), np.arange(totals.shape[1])
        for number, (train, test) in enumerate(self.splits):
            if self._kept:
                found = self._kept[number][places]
            else:
                fits = _Fits(self.problem.take(train), lam[None])
                found = fits.predict(self.problem.X[test])[0]
            np.add.at(totals, test, found.T)
            np.add.at(counts, test, 1)
        return totals / np.where(counts, counts, np.nan)[:, None]


class _Fits:
    """Ridge on some rows at each of `lams`, ready to predict other rows."""

    def __init__(self, problem: Problem, lams: Array) -> None:
        system, self.lams, self.svd = system_for(problem), lams, None
        directions: Matrix
        if solved := system.solve(lams):
            gamma, _, self.scaling = solved
            directions = np.concatenate(gamma)
        else:
            self.svd = system.decompose(lams.min())
            self.scaling, directions = self.svd.scaling, self.svd.Vt
        self.columns = (directions * self.scaling.multiplier).T

    def _centred_predictions(self, X: Matrix) -> Iterator[Array]:
        """Arrays of shape (λs, t, rows), for a batch of λ at a time."""
        along = np.asarray(self.scaling.centred_times(X, self.columns)).T
        t, svd = len(self.scaling.y_mean), self.svd
        if svd is None:
            yield along.reshape(len(self.lams), t, -1)
            return
        for lams in in_batches(self.lams, 16 * t * max(along.shape)):
            # Zγ = Σ fᵢ (uᵢᵀy/σᵢ) Zvᵢ, by (7.1), without forming γ
            yield filtered_sum(ridge_filter(svd.s, lams), svd.s, svd.Uty, along)

    def predict(self, X: Matrix) -> Array:
        centred = np.vstack(list(self._centred_predictions(X)))
        return centred + self.scaling.y_mean[:, None]

    def squared_errors(self, X: Matrix, Y: Array, weights: Array | None) -> Array:
        """(λs, t): Σ w·error²."""
        Y = np.ascontiguousarray(self.scaling.centred_targets(Y).T)
        w = np.ones(Y.shape[1]) if weights is None else weights
        return np.vstack([(each - Y) ** 2 @ w for each in self._centred_predictions(X)])


def _on_fewer_columns(system: System, lam: float) -> Problem:
    """Wide data with UΣ in place of X, if every fold then gives the same errors.

    Rotating the columns changes no prediction of ridge. Standardising is the exception,
    and a fold's rank is safe to judge on rotated columns only if it is full.
    """
    problem, n = system.problem, system.problem.X.shape[0]
    if problem.standardize or routes.is_tall(problem) or routes.can_iterate(problem):
        return problem
    svd = system.decompose(lam)
    is_full = len(svd.s) == n - problem.intercept and np.all(svd.rounding < 1e-9)
    if svd.U is None or not is_full:
        return problem
    scores = svd.U * svd.s / root_weights(n, problem.weights)[:, None]
    return replace(problem, X=scores, columns=None)


class MergedFolds:
    """The same errors from one pass over a tall X, by a summary of each fold."""

    @staticmethod
    def suits(problem: Problem, splits: Splits, lams: Array | None) -> bool:
        iterates = lams is not None and routes.can_iterate(problem)
        return splits.labels is not None and routes.is_tall(problem) and not iterates

    def __init__(self, problem: Problem, splits: Splits) -> None:
        routes.require_decomposable(problem)
        self.problem, self.labels, self.name = problem, splits.labels, splits.name
        self._first = next(in_turns(problem, self.labels))
        self.system = ridge_system(problem, self._first.total)
        self._kept: Training | None = None

    def _turns(self, lam: float) -> Iterator[tuple[Folds, Training]]:
        """The folds in batches that fit in memory. The first, often all, is kept."""
        whole = self.system.decompose(lam)
        self._kept = self._kept or self._first.training(whole, lam)
        yield self._first, self._kept
        for folds in in_turns(self.problem, self.labels, skip=self._first.count):
            yield folds, folds.training(whole, lam)

    def mse_and_se(self, lams: Array, per_target: bool) -> tuple[Array, Array]:
        """The mean squared error at each λ, and its standard error."""
        sums, weights = [], []
        for folds, training in self._turns(lams.min()):
            errors = [
                folds.squared_errors(_coefs(training, batch), training.gap)
                for batch in in_batches(lams, training.Uty.size)
            ]
            sums.append(by_target(np.hstack(errors), per_target))
            weights.append(folds.weights)
        return pool(np.concatenate(sums), np.concatenate(weights))

    def predictions(self, lam: Array) -> Array:
        """Each row's held-out prediction, for one λ or one for each target."""
        predictions = np.empty(self.problem.Y.shape)
        for folds, training in self._turns(lam.min()):
            coefs = _coefs(training, lam[None])[:, 0]
            for numbers, found in folds.predictions(coefs, training.gap):
                predictions[numbers] = found
        return predictions


def _coefs(training: Training, lams: Array) -> Array:
    """β for each fold, λ and target, by (2.4) and (7.1)."""
    s, Uty = training.s[:, None, None], training.Uty[:, None]
    return filtered_sum(ridge_filter(s, lams), s, Uty, training.Vt)
