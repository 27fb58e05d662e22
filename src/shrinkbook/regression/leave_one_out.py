"""Leave-one-out and GCV errors at every λ, from one decomposition (chapter 4).

Near λ = 0 a residual eᵢ and its 1 − hᵢ can both be tiny, and subtracting would cancel
every digit. So each is its value for least squares plus a part that ridge adds, where
gⱼ = 1 − fⱼ = λ/(σⱼ² + λ) is the share of direction j that ridge gives up:

    eᵢ     = (eᵢ of least squares)     + Σⱼ uᵢⱼ gⱼ (uⱼᵀy)
    1 − hᵢ = (1 − hᵢ of least squares) + Σⱼ uᵢⱼ² gⱼ

Errors have the shape (rows, λs, targets).
"""

from collections.abc import Callable

import numpy as np

from shrinkbook.checks import Array, is_dask
from shrinkbook.regression.path import MAX_FLOATS, by_target, in_batches
from shrinkbook.spectral.centring import root_weights
from shrinkbook.spectral.systems.leverage import Rows, residual_df, sum_over_rows
from shrinkbook.spectral.systems.problem import Decomposition, Problem
from shrinkbook.spectral.systems.routes import ridge_system


def loo_errors(
    rows: Rows, Uty: Array, lams: Array, problem: Problem, svd: Decomposition
) -> Array:
    """eᵢ/(1 − hᵢ), each row's error when it is left out. (4.2) is its mean square."""
    if rows.one_minus_h.any():
        g = given_up(svd.s, lams)
    else:  # least squares fits these rows exactly; gⱼ/g₁ gives the same, even at λ = 0
        g = (svd.s[:1] ** 2 + lams[..., None]) / (svd.s**2 + lams[..., None])
    e = _add_up(rows.residuals, rows.U, g * Uty)  # `rows` has those of least squares
    one_minus_h = _add_up(rows.one_minus_h[:, None], rows.U**2, g)
    return np.divide(e, one_minus_h, out=e)


def gcv_errors(
    rows: Rows, Uty: Array, lams: Array, problem: Problem, svd: Decomposition
) -> Array:
    """eᵢ/(1 − d/n), with the average leverage for each hᵢ. (4.3) is its mean square."""
    g = given_up(svd.s, lams)
    e = _add_up(rows.residuals, rows.U, g * Uty)
    n_minus_d = residual_df(problem, svd) + g.sum(axis=-1)
    divisor = n_minus_d / problem.X.shape[0]  # 1 − d/n
    return np.divide(e, divisor, out=np.full_like(e, np.inf), where=divisor > 0)


def given_up(s: Array, lams: Array) -> Array:
    """gⱼ = λ/(σⱼ² + λ), which is 1 − fⱼ without the subtraction."""
    return lams[..., None] / (s**2 + lams[..., None])


def _add_up(of_least_squares: Array, U: Array, terms: Array) -> Array:
    """of_least_squares + Σⱼ Uᵢⱼ termsⱼ, for `terms` of shape (λs, targets, r)."""
    m, t, r = terms.shape
    total = (U @ terms.reshape(m * t, r).T).reshape(len(U), m, t)
    total += of_least_squares[:, None]
    return total


class Shortcut:
    """Cross-validation by one of the two formulas above, with no refitting."""

    def __init__(
        self, problem: Problem, name: str, formula: Callable[..., Array]
    ) -> None:
        self.problem, self.name, self._formula = problem, name, formula
        self.system = ridge_system(problem)
        self._kept: list[tuple[Rows, Array]] = []  # all blocks, if they are small

    def mse_and_se(self, lams: Array, per_target: bool) -> tuple[Array, Array]:
        """The mean squared error at each λ, and its standard error."""
        problem, svd, formula = self.problem, self.system.decompose(), self._formula
        n, t = problem.Y.shape
        batches = in_batches(lams, 4096 * t)
        can_keep = n * (len(svd.s) + t) <= MAX_FLOATS and not is_dask(problem.X)

        def sums(errors: Array) -> Array:
            losses = by_target(np.square(errors, out=errors), per_target)
            total = np.einsum("i...->...", losses)
            return np.array([total, np.einsum("i...,i...", losses, losses)])

        def step(rows: Rows, Uty: Array) -> Array:
            if can_keep:
                self._kept.append((rows, Uty))
            errors = (formula(rows, Uty, batch, problem, svd) for batch in batches)
            return np.hstack(list(map(sums, errors)))

        total, squares = sum_over_rows(step, problem, svd, len(batches[0]) * t)
        with np.errstate(invalid="ignore"):
            variance = np.maximum(squares - total**2 / n, 0) / (n - 1)
        se = np.where(total < np.inf, np.sqrt(n * variance), np.inf)
        return total / svd.scaling.weight, se / svd.scaling.weight

    def predictions(self, lam: Array) -> Array:
        """Each row's leave-one-out prediction, for one λ or one for each target."""
        problem, svd = self.problem, self.system.decompose()

        def step(rows: Rows, Uty: Array) -> list[tuple[np.ndarray, Array]]:
            errors = loo_errors(rows, Uty, lam[None], problem, svd)
            return [(rows.numbers, errors[:, 0])]

        errors = np.empty(problem.Y.shape)
        blocks = [step(*block)[0] for block in self._kept]
        for numbers, found in blocks or sum_over_rows(step, problem, svd, len(lam)):
            errors[numbers] = found
        errors /= root_weights(len(errors), problem.weights)[:, None]
        return np.asarray(problem.Y) - errors
