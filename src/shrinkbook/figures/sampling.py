"""Pictures of how a fit varies from sample to sample, for chapter 3."""

import numpy as np
from matplotlib.axes import Axes

from shrinkbook.checks import Array
from shrinkbook.figures import colors
from shrinkbook.figures.line_labels import label_lines


def draw_bundle(
    ax: Axes, x: Array, curves: Array, truth: Array, *, color: str = colors.RIDGE
) -> None:
    """Draw many fitted curves, faintly, under the true one.

    Parameters
    ----------
    x, truth : ndarray of shape (m,)
    curves : ndarray of shape (samples, m)
    """
    ax.plot(x, curves.T, color=color, linewidth=0.8, alpha=0.45)
    ax.plot(x, truth, color=colors.TRUTH, label="truth")
    ax.legend(loc="lower left")  # a label on the line would sit inside the bundle


def draw_tradeoff(
    ax: Axes, lams: Array, bias2: Array, variance: Array, *, noise: float, mark: float
) -> None:
    """Draw bias², variance, noise and their sum against λ, with a line at `mark`.

    The title gives their values there.

    Parameters
    ----------
    lams, bias2, variance : ndarray of shape (m,)
    noise : float
        The variance of the noise, τ².
    """
    floor = np.full(len(lams), noise)
    ax.plot(lams, floor, color=colors.DATA, linestyle=":", label="noise")
    ax.plot(lams, bias2, color=colors.BIAS, label="bias²")
    ax.plot(lams, variance, color=colors.VARIANCE, label="variance")
    ax.plot(lams, bias2 + variance + floor, color=colors.ERROR, label="error")
    ax.axvline(mark, color=colors.MARK)
    b, v = (np.interp(mark, lams, part) for part in (bias2, variance))
    ax.set_title(f"bias² {b:.3f}, variance {v:.3f}\nerror {b + v + noise:.3f}")
    label_lines(ax)


def draw_intervals(
    ax: Axes, estimates: Array, margin: float, truth: float, *, color: str
) -> None:
    """Draw each estimate ± `margin`. Those that miss the truth are heavy and crossed.

    Parameters
    ----------
    estimates : ndarray of shape (samples,)
    """
    sample = np.arange(1, len(estimates) + 1)
    missed = np.abs(estimates - truth) > margin
    for rows, marker, width, alpha in [(~missed, ".", 1, 0.5), (missed, "x", 1.8, 1)]:
        at, centre = sample[rows], estimates[rows]
        ax.vlines(at, centre - margin, centre + margin, color, lw=width, alpha=alpha)
        ax.plot(at, centre, marker, color=color, alpha=alpha)
    ax.axhline(truth, color=colors.TRUTH, linewidth=1, label="truth")
    ax.legend(loc="lower left")
