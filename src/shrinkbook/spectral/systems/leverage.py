"""Each row's leverage h and residual in the least-squares fit, with all their digits.

Chapter 4's shortcuts build the errors at every λ from these.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from shrinkbook.checks import ROUNDING, Array
from shrinkbook.spectral.blocks import reduce_blocks, row_numbers, upper_factor
from shrinkbook.spectral.centring import root_weights, weight_rows
from shrinkbook.spectral.systems.problem import Decomposition, Problem, take_rows

CLOSE = 1e-3  # a row whose 1 − h is below this is worked out again, with more care


class Rows(NamedTuple):
    """Some rows' part in the least-squares fit, weighted by √w."""

    numbers: np.ndarray  # (rows,), their places in the problem
    U: Array  # (rows, r)
    ones: Array  # (rows,), the intercept's column of U; 0 without an intercept
    one_minus_h: Array  # (rows,), 1 − h
    residuals: Array  # (rows, t)

    def where(self, chosen: np.ndarray) -> "Rows":
        return Rows(*take_rows(np.flatnonzero(chosen), *self))


def residual_df(problem: Problem, svd: Decomposition) -> int:
    """n less the number of parameters. At 0, least squares fits every row exactly."""
    return problem.X.shape[0] - problem.intercept - len(svd.s)


def sum_over_rows(
    step: Callable[[Rows, Array], Any], problem: Problem, svd: Decomposition, width: int
) -> Any:
    """Add up ``step(rows, Uty)`` over blocks of rows, where a row needs `width` floats.

    The rows of leverage 1 come in a block of their own.
    """

    def on_block(rows: Rows) -> tuple[Any, list[Rows]]:
        is_close = rows.one_minus_h < CLOSE
        if not is_close.any():
            return step(rows, svd.Uty), []
        return step(rows.where(~is_close), svd.Uty), [rows.where(is_close)]

    def merge(a: Any, b: Any) -> tuple[Any, list[Rows]]:
        return a[0] + b[0], a[1] + b[1]

    height = max(2**16 // max(width, problem.X.shape[1]), min(len(svd.s), 1024), 256)
    total, parts = _reduce_rows(on_block, merge, problem, svd, height)
    if not parts:
        return total
    close = Rows(*map(np.concatenate, zip(*parts, strict=True)))
    close, Uty = _without_cancelling(close, problem, svd)
    is_one = close.one_minus_h == 0
    return total + step(close.where(is_one), Uty) + step(close.where(~is_one), Uty)


def _reduce_rows(
    step: Callable[[Rows], Any],
    merge: Callable[[Any, Any], Any],
    problem: Problem,
    svd: Decomposition,
    height: int | None = None,
) -> Any:
    """Merge `step` over blocks of rows. Tall data rebuilds U = ZVΣ⁻¹ block by block."""
    scaling, is_exact = svd.scaling, residual_df(problem, svd) <= 0
    matrix = problem.X if svd.U is None else svd.U
    to_U = (svd.Vt * scaling.multiplier).T / svd.s if svd.U is None else None
    ones_scale = problem.intercept / np.sqrt(scaling.weight)

    def on_block(U: Array, Y: Array, weights: Any, numbers: np.ndarray) -> Any:
        if to_U is not None:
            U = weight_rows(scaling.centred_times(U, to_U), weights)
        ones = root_weights(len(Y), weights) * ones_scale
        one_minus_h = 1 - ones**2 - np.einsum("ij,ij->i", U, U)
        residuals = weight_rows(scaling.centred_targets(Y), weights) - U @ svd.Uty.T
        if is_exact:
            one_minus_h[:] = 0
        return step(Rows(numbers, U, ones, one_minus_h, residuals))

    aligned = problem.Y, problem.weights, row_numbers(matrix)
    return reduce_blocks(on_block, merge, matrix, *aligned, rows=height)


def _without_cancelling(
    close: Rows, problem: Problem, svd: Decomposition
) -> tuple[Rows, Array]:
    """The `close` rows again, found without subtracting, and the Uty that suits them.

    Complete U to a square orthogonal matrix. Its rows have length 1, so 1 − h is the
    sum of squares of a row's added entries. To keep that matrix small, the triangle
    of a QR decomposition stands in for all the other rows.
    """
    if svd.U is not None and residual_df(problem, svd) <= 0:
        return close._replace(residuals=0 * close.residuals), svd.Uty

    def table(rows: Rows) -> Array:
        ones = [rows.ones] if problem.intercept else []
        return np.column_stack([*ones, rows.U, rows.residuals])

    def others(rows: Rows) -> Array:
        return upper_factor(table(rows)[~np.isin(rows.numbers, close.numbers)])

    triangle = _reduce_rows(others, upper_factor, problem, svd)
    Q, R = np.linalg.qr(np.vstack([table(close), triangle]), mode="complete")
    start, end = problem.intercept, problem.intercept + len(svd.s)
    U, added = Q[: len(close.U), start:end], Q[: len(close.U), end:]
    UtY = R[start:end, start:end] @ svd.Uty.T + R[start:end, end:]
    one_minus_h, residuals = (added**2).sum(axis=1), added @ R[end:, end:]
    # Each row is judged by the rounding of the directions that it takes part in.
    is_one = one_minus_h <= 100 * (U**2 @ svd.rounding**2 + ROUNDING**2)
    one_minus_h[is_one], residuals[is_one] = 0, 0
    return Rows(close.numbers, U, close.ones, one_minus_h, residuals), UtY.T
