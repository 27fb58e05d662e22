"""The plots behind ``path.plot()``, ``cv.plot()`` and ``low.plot()``."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.ticker import MaxNLocator

from shrinkbook.checks import Array
from shrinkbook.explorers.summary import show_values
from shrinkbook.figures import colors
from shrinkbook.figures.line_labels import label_lines
from shrinkbook.figures.style import panel

MAX_LABELS = 12
LABEL_LENGTH = 24


def plot_path(path: Any, ax: Axes | None = None) -> Axes:
    """Draw the ridge trace: each standardised coefficient against λ (chapter 2).

    Of more than 12 lines, the 8 that get furthest from zero are named and the
    rest are grey. Several targets give one line for each column and target.

    Examples
    --------
    >>> path = sb.ridge_path([[1, 2], [2, 1], [4, 5]], [1, 2, 3], [0.1, 1, 10])
    >>> [line.get_label() for line in path.plot().lines]
    ['column 1', 'column 2']
    """
    ax = panel(wide=True) if ax is None else ax
    order = np.argsort(path.lams)
    lams = np.asarray(path.lams)[order]
    coefs = np.atleast_3d(path.coefs)[order] * np.asarray(path.scales)[:, None]
    targets = coefs.shape[2]
    lines = coefs.reshape(len(lams), -1).T
    count = len(lines) if len(lines) <= MAX_LABELS else len(colors.SERIES)
    by_size = np.argsort(-np.abs(lines).max(axis=1), kind="stable")
    if len(rest := lines[by_size[count:]]):
        curves = np.stack(np.broadcast_arrays(lams, rest), axis=2)
        grey = LineCollection(list(curves), color=colors.DATA, lw=0.5, alpha=0.4)
        ax.add_collection(grey)
    for i, line in enumerate(sorted(by_size[:count])):
        column, target = divmod(line, targets)
        name = column_label(path.columns, column)
        ax.plot(
            lams,
            lines[line],
            color=colors.SERIES[i % len(colors.SERIES)],
            marker="o" if len(lams) == 1 else None,
            label=name if targets == 1 else f"{name}, target {target + 1}",
        )
    _lam_axis(ax, lams)
    scaled = np.any(np.asarray(path.scales) != 1)
    ax.set_ylabel("standardised coefficient" if scaled else "coefficient")
    label_lines(ax)
    return ax


def plot_cv(cv: Any, ax: Axes | None = None) -> Axes:
    """Draw the validation curve, within one standard error (chapter 4).

    The best λ and the one-standard-error λ are marked. An infinite error leaves
    a gap, and errors over 20 times the least run off the top. With a λ for each
    target, each gets a curve.

    Examples
    --------
    >>> X = [[1, 4], [2, 1], [3, 5], [5, 2], [6, 7], [8, 3]]
    >>> ax = sb.ridge_cv(X, [3, 5, 4, 4, 9, 8], [0.01, 1, 100]).plot()
    >>> ax.get_legend().get_texts()[0].get_text()
    'best: λ = 1'
    """
    ax = panel(wide=True) if ax is None else ax
    order = np.argsort(cv.lams)
    lams, mse, se = (np.asarray(a, float)[order] for a in (cv.lams, cv.mse, cv.se))
    mse, se = (np.where(np.isfinite(a), a, np.nan) for a in (mse, se))
    marker = "." if len(lams) < 15 else None
    if mse.ndim == 2:  # targets have their own units, so each is set against its best
        mse = mse / np.maximum(np.nanmin(mse, axis=0), np.finfo(float).tiny)
        ax.plot(lams, mse, color=colors.RIDGE, lw=0.8, alpha=0.6, marker=marker)
        best = cv.best.lam
        ax.plot(best, np.ones_like(best), "o", color=colors.MARK, label="best λ")
        ax.set_ylabel("each target's error over its least")
    else:
        ax.fill_between(lams, mse - se, mse + se, color=colors.RIDGE, alpha=0.15, lw=0)
        ax.plot(lams, mse, color=colors.RIDGE, marker=marker)
        for name, fit, style in [("best", cv.best, "-"), ("one s.e.", cv.one_se, "--")]:
            label = f"{name}: λ = {show_values([fit.lam])[0]}"
            ax.axvline(fit.lam, color=colors.MARK, ls=style, lw=1.2, label=label)
        ax.set_ylabel("cross-validated mean squared error")
    _lam_axis(ax, lams)
    least = np.nanmin(mse, initial=np.inf)
    if least > 0 and ax.get_ylim()[1] > 20 * least:
        ax.set_ylim(0, 20 * least)
    ax.legend()
    return ax


def plot_truncation(low: Any, ax: Axes | None = None) -> Axes:
    """Draw the singular values that a truncation kept (chapter 6).

    The scale is logarithmic if they span more than a factor of 30, and none is zero.

    Examples
    --------
    >>> sb.truncated_svd([[4, 0], [0, 3]], 1).plot().get_title()
    'k = 1 keeps 64.00% of the energy'
    """
    ax = panel() if ax is None else ax
    s = np.asarray(low.s)
    marker = "o" if len(s) <= 40 else None
    ax.plot(np.arange(1, len(s) + 1), s, color=colors.TRUNCATION, marker=marker)
    if len(s) and 1e-13 * s[0] < s[-1] < s[0] / 30:
        ax.set_yscale("log")
    else:
        ax.set_ylim(0, 1.05 * s.max(initial=0) or 1)
    ax.xaxis.set_major_locator(MaxNLocator("auto", integer=True, min_n_ticks=1))
    ax.set(xlabel="layer $i$", ylabel=r"singular value $\sigma_i$")
    ax.set_title(f"k = {len(s)} keeps {low.energy:.2%} of the energy")
    return ax


def _lam_axis(ax: Axes, lams: Array) -> None:
    """Use a logarithmic axis, with a linear stretch at the left if λ = 0 is there."""
    positive = lams[lams > 0]
    if len(positive) == len(lams):
        ax.set_xscale("log")
    elif len(positive):
        decade = 10 ** np.floor(np.log10(positive[0]))
        span = np.log10(positive[-1] / decade)
        ax.set_xscale("symlog", linthresh=decade, linscale=max(span / 7, 0.5))
        powers = decade * 10 ** np.arange(0, span + 1e-9, span // 6 + 1)
        ax.set_xticks([0, *powers])
        ax.set_xlim(-decade / 5, 1.5 * positive[-1])
    ax.set_xlabel("λ")


def column_label(columns: Any, column: int) -> str:
    """Return a name that Matplotlib will show as it is: "$" would start a formula."""
    name = f"column {column + 1}" if columns is None else str(columns[column])
    name = " ".join(name.split())
    if len(name) > LABEL_LENGTH:
        name = f"{name[: LABEL_LENGTH // 2]}…{name[-LABEL_LENGTH // 2 + 1 :]}"
    # A label that is empty or starts with "_" would be left out.
    return (" " if name[:1] in "_" else "") + name.replace("$", r"\$")
