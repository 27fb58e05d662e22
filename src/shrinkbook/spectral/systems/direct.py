"""Solve (ZᵀZ + λI)γ = Zᵀy without an SVD, which is quicker for a few values of λ.

Each solver returns None unless it is sure of its digits.
"""

from functools import partial

import numpy as np

from shrinkbook.checks import Array
from shrinkbook.spectral.centring import MAX_MAGNIFICATION
from shrinkbook.spectral.gram import inverse_factor
from shrinkbook.spectral.systems.problem import MAX_CONDITION
from shrinkbook.spectral.systems.tall import Tall
from shrinkbook.spectral.systems.wide import Penalised, Wide

TEN_DIGITS = 1e-10
GRADIENT_FLOOR = 1e-14  # as a share of ‖y‖; rounding allows little less


def by_cholesky(form: Tall | Wide, lam: float) -> tuple[Array, float] | None:
    """γ and the degrees of freedom, from the Gram matrix."""
    gram, diagonal = form.gram, form.gram.diagonal() + lam
    if not 0 < form.scaling.size_over_sd.max(initial=0) <= MAX_MAGNIFICATION:
        return None
    if not (gram.size and diagonal.min() > 0 and lam / MAX_CONDITION <= gram.trace()):
        return None  # at so large a λ, the difference that gives df would cancel
    unit = diagonal**-0.5  # on a unit diagonal, the condition number ignores units
    M = gram * unit
    M *= unit[:, None]
    np.fill_diagonal(M, 1)
    largest = np.linalg.norm(M)  # bounds the eigenvalues from above
    try:
        inverse = inverse_factor(M)
    except np.linalg.LinAlgError:
        return None
    squares = np.einsum("ij,ij->j", inverse, inverse)  # the diagonal of M⁻¹
    if not largest * _norm_squared(inverse, squares) <= MAX_CONDITION:
        return None
    solution = unit[:, None] * (inverse.T @ (inverse @ (unit[:, None] * form.right)))
    # df = Σ σ²/(σ² + λ) = size − λ·trace((gram + λI)⁻¹)
    return form.gamma(solution), max(len(gram) - squares @ (lam / diagonal), 0.0)


def _norm_squared(matrix: Array, column_squares: Array) -> float:
    """Nearly ‖matrix‖₂², by power iteration from its longest column (chapter 11)."""
    image = matrix[:, column_squares.argmax()]
    for _ in range(2):
        direction = image @ matrix
        image = matrix @ direction
    return float(image @ image / (direction @ direction))


def by_iteration(
    data: Penalised, y: Array, lam: float, steps: int, tolerance: float
) -> Array | None:
    """γ for one target, from at most about `steps` products with Z and with Zᵀ.

    Giving columns of uneven size a common one speeds the iteration up, but lets it
    drift along a direction that Z takes to 0. So unless its error is proved small, a
    second run from a random start measures it. Ten digits are sought, and an error of
    up to `tolerance` is accepted if there is no better way.
    """
    scaling, p = data.scaling, data.Z.shape[1]
    lengths = np.sqrt(scaling.weight) * scaling.sd * scaling.multiplier  # Z's columns
    sizes = np.where(scaling.varies, lengths**2 + lam, np.inf)
    run = partial(_conjugate_gradients, data, y, lam, sizes, steps)

    def plain() -> tuple[Array | None, float]:
        gamma, _ = run(1.0, np.zeros(p))
        return gamma, np.inf if gamma is None else 0

    def evened_out() -> tuple[Array | None, float]:
        gamma, is_proved = run(1 / sizes, np.zeros(p))
        if gamma is None or is_proved or not gamma.any():
            return gamma, np.inf if gamma is None else 0
        size = np.linalg.norm(lengths * gamma)
        jolt = np.random.default_rng(0).standard_normal(p) * size / np.sqrt(p * sizes)
        again, _ = run(1 / sizes, gamma + jolt)
        if again is None:
            return None, np.inf
        return gamma, float(np.linalg.norm(lengths * (again - gamma)) / size)

    ways = [evened_out, plain] if len(y) > p else [plain, evened_out]
    acceptable = None
    for way in ways if scaling.imbalance > 1 else [plain]:
        gamma, error = way()
        if error <= TEN_DIGITS:
            return gamma
        acceptable = gamma if error <= tolerance else acceptable
    return acceptable


def _conjugate_gradients(
    data: Penalised,
    y: Array,
    lam: float,
    sizes: Array,
    steps: int,
    preconditioner: Array | float,
    start: Array,
) -> tuple[Array | None, bool]:
    """γ, or None if `steps` run out, and whether it is proved right to ten digits.

    Unlike SciPy's ``cg``, this updates the residual y − Zγ and takes each gradient
    from that, so the condition number of Z is not squared.
    """
    Z, Zt, ones = data.Z, data.Z.T, data.ones

    def times(vector: Array) -> Array:
        image = Z @ vector
        if ones is not None:
            image -= (ones @ image) * ones
        return image

    gamma, residual = start.copy(), y - (times(start) if start.any() else 0)
    floor = GRADIENT_FLOOR**2 * (y @ y) * max(1, len(gamma) / len(y))
    direction, previous = np.zeros_like(gamma), 1.0
    for _ in range(steps):
        gradient = Zt @ residual - lam * gamma
        # No eigenvalue is below λ, so γ is within ‖gradient‖/λ of the answer.
        if (gradient @ gradient) ** 0.5 < TEN_DIGITS * lam * (gamma @ gamma) ** 0.5:
            return gamma, True
        if gradient @ (gradient / sizes) <= floor:
            return gamma, False
        downhill = preconditioner * gradient
        slope = float(gradient @ downhill)
        direction *= slope / previous
        direction += downhill
        image = times(direction)
        length = slope / (image @ image + lam * (direction @ direction))
        gamma += length * direction
        residual -= length * image
        previous = slope
    return None, False
