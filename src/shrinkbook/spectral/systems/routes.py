"""Pick the route for a ridge problem from its shape. There is no solver option."""

from copy import deepcopy
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from shrinkbook.checks import Array, is_dask, is_sparse, require_finite
from shrinkbook.filters import ridge_filter
from shrinkbook.spectral.centring import Scaling
from shrinkbook.spectral.gram import eigen
from shrinkbook.spectral.systems.direct import by_cholesky, by_iteration
from shrinkbook.spectral.systems.plain import System
from shrinkbook.spectral.systems.problem import MAX_CONDITION, Decomposition, Problem
from shrinkbook.spectral.systems.tall import Moments, Tall
from shrinkbook.spectral.systems.wide import Penalised, Wide

# A decomposition holds a few square matrices with the shorter side of X.
MAX_DENSE_SIDE = 20_000
MAX_SPARSE_SIDE = 5_000
MAX_STEPS = 10_000  # of an iteration that has no decomposition to fall back on
LARGEST = 1e140  # squares must neither overflow nor, at 1 / LARGEST, underflow
SMALL_WORK = 3e4  # multiplications in a Gram matrix, below which no detour pays
SMALL_SPARSE_SIDE = 200  # below this, iterating does not pay


def system_for(problem: Problem, moments: Moments | None = None) -> System:
    """The book's route for a small, tall array, and detours for anything else."""
    n, p = problem.X.shape
    if isinstance(problem.X, np.ndarray) and p < n and n * p * p <= SMALL_WORK:
        return System(problem)
    return LargeSystem(problem, moments)


def ridge_system(problem: Problem, moments: Moments | None = None) -> System:
    """The system of a user's data, which is refused if it has no finite fit.

    A NaN or an infinity anywhere shows in the means and scales, so sound data is not
    read a second time.
    """
    system = system_for(problem, moments)
    sizes = system.scaling.sd + np.abs(system.scaling.x_mean)
    if not sizes.max() < LARGEST:
        require_finite(problem.X, "X", problem.columns)
        _refuse_size(int(np.argmin(sizes < LARGEST)), "large")
    if sizes.min() < 1 / LARGEST:
        suspects = np.flatnonzero(sizes < 1 / LARGEST)
        non_zero = np.asarray((problem.X[:, suspects] != 0).sum(axis=0))
        if non_zero.any():
            _refuse_size(suspects[non_zero.argmax()], "small")
    return system


def _refuse_size(column: int, word: str) -> None:
    raise ValueError(
        f"The values in column {column + 1} of X are too {word} to square. Change its "
        f"units, so that their size is between {1 / LARGEST:.0e} and {LARGEST:.0e}."
    )


class LargeSystem(System):
    """Detours by way of a Gram matrix or an iteration. Each checks its own accuracy.

    `moments` may be given for a tall problem whose rows have been summed up already.
    """

    def __init__(self, problem: Problem, moments: Moments | None = None) -> None:
        self.problem = problem
        self._form: Tall | Wide | None = None
        self._sparse: Penalised | None = None
        self._svd, self._accurate_from = None, 0.0
        if moments is None and can_iterate(problem):
            self._sparse = Penalised(problem)
            self.scaling = self._sparse.scaling
        else:
            self._form = self._square_form(moments)
            self.scaling = self._form.scaling

    def _square_form(self, moments: Moments | None = None) -> Tall | Wide:
        """The smaller of the p × p and the n × n system."""
        require_decomposable(self.problem)
        if is_tall(self.problem):
            return Tall(self.problem, moments)
        return Wide(self._sparse or Penalised(self.problem))

    def decompose(self, accurate_from: float = 0) -> Decomposition:
        lam = accurate_from
        if self._svd is None or lam < self._accurate_from:
            form = self._form = self._form or self._square_form()
            s, vectors = eigen(form.gram)
            if form.scaling.condition(s, lam) <= MAX_CONDITION:
                self._svd = form.from_eigen(s, vectors)
            else:
                self._svd = form.from_rows(s, vectors, lam)
            self._accurate_from = lam
        return self._svd

    def solve(self, lams: ArrayLike) -> tuple[Array, Any, Scaling] | None:
        lams, (n, p) = np.asarray(lams), self.problem.X.shape
        if self._svd is not None:
            return None
        if self._sparse and (gamma := self._iterate(self._sparse, lams)) is not None:
            if min(n, p) > MAX_SPARSE_SIDE:
                return gamma, np.full(lams.shape, np.nan), self.scaling
            return gamma, PendingDf(self.problem, lams), self.scaling
        if lams.size == 1 and n * p * min(n, p) > SMALL_WORK:
            self._form = self._form or self._square_form()
            if found := by_cholesky(self._form, lams.item()):
                gamma = found[0].reshape(*lams.shape[:-1], -1, p)
                return gamma, np.full(lams.shape, found[1]), self.scaling
        return None

    def _iterate(self, data: Penalised, lams: Array) -> Array | None:
        """Give the iteration as many steps as cost what the exact answer would."""
        (n, p), side = data.Z.shape, min(data.Z.shape)
        jobs = np.broadcast(lams, np.arange(data.Y.shape[1]))
        steps, tolerance = MAX_STEPS, 1e-6
        if side <= MAX_SPARSE_SIDE:  # costs are in rough nanoseconds
            nnz, factoring = data.Z.size, side**3 / (30 if lams.size == 1 else 6)
            exact = factoring + 40 * side**2 + 10 * nnz * (2 + nnz / max(n, p))
            steps = int(exact / (nnz + 3 * (n + p) + 20_000) / jobs.size)
            tolerance = 0
        gammas = []
        for lam, target in jobs:
            y = np.ascontiguousarray(data.Y[:, target])
            if (gamma := by_iteration(data, y, lam, steps, tolerance)) is not None:
                gammas.append(gamma)
            elif side <= MAX_SPARSE_SIDE:
                return None
            else:
                raise ValueError(
                    f"X is sparse and {n:,} × {p:,}, so it is solved iteratively, and "
                    f"at lam = {lam:g} that does not converge. Standardise it, or use "
                    "a larger lam."
                )
        return np.reshape(gammas, (*jobs.shape, p))


class PendingDf:
    """Degrees of freedom that are found only when `np.asarray` asks for them.

    They take a decomposition, which can cost a thousand times as much as the fit.
    """

    def __init__(self, problem: Problem, lams: Array) -> None:
        self._lams = lams
        self._source: Problem | Array = deepcopy(problem)  # the user's X may change

    def __array__(self, dtype: Any = None, copy: Any = None) -> Array:
        if isinstance(self._source, Problem):
            svd = system_for(self._source).decompose(self._lams.min())
            self._source = ridge_filter(svd.s, self._lams).sum(axis=-1)
        return np.asarray(self._source, dtype)

    def __reduce__(self) -> tuple[Any, ...]:
        return np.array, (np.asarray(self),)  # a saved fit must not carry its data


def is_tall(problem: Problem) -> bool:
    n, p = problem.X.shape
    return n > p or is_dask(problem.X)


def can_iterate(problem: Problem) -> bool:
    side = min(SMALL_SPARSE_SIDE, MAX_SPARSE_SIDE)
    return is_sparse(problem.X) and min(problem.X.shape) > side


def require_decomposable(problem: Problem) -> None:
    n, p = problem.X.shape
    if is_sparse(problem.X) and min(n, p) > MAX_SPARSE_SIDE:
        raise ValueError(
            f"X is sparse and {n:,} × {p:,}, but leave-one-out, GCV, pcr, df= and the "
            f"default grid need one side of at most {MAX_SPARSE_SIDE:,}. Give your own "
            "lams (and a count of folds to ridge_cv): those are solved iteratively."
        )
    if (p if is_tall(problem) else n) > MAX_DENSE_SIDE:
        raise ValueError(
            f"X is {n:,} × {p:,}, but ridge needs at most {MAX_DENSE_SIDE:,} columns "
            "(or, in memory, rows). Reduce it with truncated_svd first."
        )
