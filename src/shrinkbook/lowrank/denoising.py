"""Drop the layers that hold more noise than signal (chapter 8).

The threshold is that of Gavish and Donoho. For a large matrix of low rank plus
independent noise, no other cut-off leaves a smaller squared error.
"""

from dataclasses import dataclass
from typing import Any, NoReturn

import numpy as np
from scipy import special

from shrinkbook import checks
from shrinkbook.checks import Array, Matrix, column_names
from shrinkbook.lowrank.truncation import Truncation, energy_kept
from shrinkbook.spectral.topk.routes import LazySVD

CHANCE = 1e-4  # that one singular value of even noise is judged too small
LEAST_ROUGHNESS = 0.85  # not 1, since signal raises the estimate of τ a little
FEWEST_DEGREES = 20  # of freedom in the dropped layers, to judge them by


@dataclass(frozen=True, eq=False, repr=False)
class Denoised(Truncation):
    """A `Truncation` that also tells how its k was chosen.

    Attributes
    ----------
    noise : float
        The standard deviation τ of the noise in one entry, as given or estimated.
    threshold : float
        The singular values above this were kept.
    """

    noise: float
    threshold: float


def denoise(A: Any, *, noise: float | None = None) -> Denoised:
    """Truncate a noisy matrix of low rank at the Gavish–Donoho threshold.

    Chapter 8 has the derivation, and shows where the rule fails.

    Parameters
    ----------
    A : array of shape (m, n)
        As for `truncated_svd`.
    noise : float, optional
        The standard deviation τ of the noise in one entry. By default it is
        estimated from the median singular value. If the layers that this would drop
        do not look like noise, it is estimated from those below a clear gap, and if
        there is none, a ValueError asks for `noise`. So it does for an array in memory
        whose neighbouring entries are too alike for that much noise, as in a texture.

    Returns
    -------
    Denoised
        A truncation whose k is 0 if nothing stands out from the noise.

    Examples
    --------
    >>> import numpy as np
    >>> rng = np.random.default_rng(0)
    >>> signal = rng.normal(size=(200, 3)) @ rng.normal(size=(3, 100))
    >>> clean = sb.denoise(signal + rng.normal(scale=0.5, size=(200, 100)))
    >>> clean.k, round(clean.noise, 1)
    (3, 0.5)
    >>> sb.denoise(rng.normal(size=(200, 100)), noise=1).k
    0
    """
    tau = None if noise is None else checks.one_non_negative(noise, "noise")
    svd = LazySVD(A)
    s = svd.all_values()
    if tau is None:
        tau = estimate_noise(s, svd.m)
        require_rough_enough(checks.as_matrix(A, "A"), tau)
    threshold = best_threshold(tau, svd.m, svd.n)
    U, s, Vt = svd.first(int(np.sum(s > threshold)))
    return Denoised(U, s, Vt, energy_kept(svd, s), column_names(A), tau, threshold)


def best_threshold(tau: float, m: int, n: int) -> float:
    """The threshold for m ≥ n. For a square matrix it is (4/√3) τ√n, as in (8.5)."""
    ratio = n / m
    root = np.sqrt(ratio**2 + 14 * ratio + 1)
    constant = np.sqrt(2 * (ratio + 1) + 8 * ratio / (ratio + 1 + root))
    return float(constant * tau * np.sqrt(m))  # (8.5)


def estimate_noise(s: Array, m: int) -> float:
    """The τ for which noise would have the same median singular value.

    That takes most layers to be noise. Where they are not, set aside the r layers
    above a gap: the rest are those of an (m − r) × (n − r) matrix of noise.
    """
    n = len(s)
    for r in [0, *(1 + np.flatnonzero(s[:-1] > 2 * s[1:]))]:
        tau = float(np.median(s[r:]) / noise_quantiles(m - r, n - r, 0.5))
        k = int(np.sum(s > best_threshold(tau, m, n)))
        if tau == 0 or (k >= r and looks_like_noise(s[k:] / tau, m - k)):
            return tau
    _ask_for_noise("its weakest layers are too few, or too unequal to be noise")


def require_rough_enough(A: Matrix, tau: float) -> None:
    """Refuse a τ that A is too smooth to hold: a texture has noise's singular values.

    With independent noise, (a − b − c + d)/2 over each 2 × 2 square of entries has a
    root mean square of at least τ, whatever the signal.
    """
    if isinstance(A, np.ndarray) and tau > 0:
        contrasts = np.diff(np.diff(A / tau, axis=0), axis=1) / 2
        luck = 4 / np.sqrt(contrasts.size)
        if np.sqrt(np.mean(contrasts**2)) < LEAST_ROUGHNESS - luck:
            _ask_for_noise("its weakest layers are a texture, too smooth to be noise")


def _ask_for_noise(reason: str) -> NoReturn:
    raise ValueError(
        f"The noise in A cannot be estimated: {reason}. Give noise=, the standard "
        "deviation of the noise in one entry, or choose k yourself with truncated_svd."
    )


def looks_like_noise(s: Array, m: int) -> bool:
    """Are these values all as large as those of an m × len(s) matrix of unit noise?

    Signal only raises them, so a value that is too small shows that τ is too large.
    Real noise is uneven, so the more values there are, the more is excused: up to a
    fifth of each, and all of the last one in 20, for empty or repeated columns.
    """
    n = len(s)
    if n < 2 or m * n < FEWEST_DEGREES:
        return False
    j = np.arange(n, n // 20, -1)  # the place of each value, from the small end
    degrees = j * (m - n + j)  # the j-th varies about as χ with this many does
    luck = np.sqrt(special.chdtri(degrees, 1 - CHANCE) / degrees)
    typical = noise_quantiles(m, n, (j - 0.5) / n)
    return bool(np.all(s[: len(j)] >= (1 - min(n / 200, 0.2)) * luck * typical))


def noise_quantiles(m: int, n: int, shares: Any) -> Array:
    """The σ below which these shares of an m × n unit noise's values lie, for m ≥ n.

    This is the Marchenko–Pastur law. An angle from 0 to π sweeps σ² from (√m − √n)²
    to the square of the edge (8.2), and makes the density smooth.
    """
    angles = np.linspace(0, np.pi, 4001)
    squares = m + n - 2 * np.sqrt(m * n) * np.cos(angles)
    density = np.sin(angles[1::2]) ** 2 / squares[1::2]  # at the middle of each step
    below = np.append(0, np.cumsum(density)) / density.sum()
    return np.sqrt(np.interp(shares, below, squares[::2]))
