"""The plots behind each result's ``.plot()``, and the biplot of `pca`."""

from collections import Counter
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.ticker import MaxNLocator, PercentFormatter

from shrinkbook import labels
from shrinkbook.checks import Array
from shrinkbook.explorers.summary import show_values
from shrinkbook.figures import colors
from shrinkbook.figures.line_labels import label_lines
from shrinkbook.figures.style import panel

MAX_LABELS = 12
LABEL_LENGTH = 24
MAX_ARROWS = 12
MAX_POINTS = 5_000
INKS = (*colors.UNNAMED[:3], colors.MARK, colors.ERROR, colors.UNNAMED[3])
MARKERS = "os^vDP"  # so that colour is not the only difference between groups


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
        name = _column_label(path.columns, column)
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


def plot_scree(found: Any, ax: Axes | None = None) -> Axes:
    """Draw each component's share of the variance, and their running total."""
    ax = panel() if ax is None else ax
    shares = np.asarray(found.shares)
    order, marker = np.arange(1, found.k + 1), "o" if found.k <= 40 else None
    ax.plot(order, shares, color=colors.TRUNCATION, marker=marker, label="each")
    total = shares.cumsum()
    ax.plot(order, total, color=colors.BASELINE, marker=marker, label="running total")
    ax.set(xlabel="component", ylabel="share of the variance", ylim=(0, 1.05))
    ax.xaxis.set_major_locator(MaxNLocator("auto", integer=True, min_n_ticks=1))
    ax.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    label_lines(ax)
    return ax


def plot_biplot(found: Any, ax: Axes | None = None, groups: Any = None) -> Axes:
    """Draw the rows at their first two scores, and the columns as arrows.

    Of more than 5,000 rows, a fixed random sample is drawn.
    """
    n = found.scores.shape[0]
    if found.k < 2:
        raise ValueError(
            "A biplot needs 2 components, and there is 1. Pass k=2 to pca."
        )
    if groups is not None and np.shape(groups) != (n,):
        raise ValueError(
            f"groups must have a label for each of the {n} rows, but has shape "
            f"{np.shape(groups)}."
        )
    labels.require_same_rows(scores=found.scores, groups=groups)
    ax = panel(wide=True, height=4) if ax is None else ax
    rows = np.sort(np.random.default_rng(0).choice(n, min(n, MAX_POINTS), False))
    points = np.asarray(getattr(found.scores, "iloc", found.scores)[rows])[:, :2]
    _draw_rows(ax, points, None if groups is None else np.asarray(groups)[rows])

    loadings = np.asarray(found.loadings)[:, :2]
    lengths = np.hypot(*loadings.T)
    stretch = np.quantile(np.hypot(*points.T), 0.98) / lengths.max()
    for j in np.sort(np.argsort(-lengths, kind="stable")[:MAX_ARROWS]):
        x, y = stretch * loadings[j]
        name = _column_label(found.columns, j)
        ax.plot([0, x], [0, y], color=colors.TRUTH, lw=1)
        # Only the tip is labelled, so that a name cannot stray to another arrow.
        ax.plot([0.95 * x, x], [0.95 * y, y], color=colors.TRUTH, lw=1, label=name)
        head = {"arrowstyle": "-|>", "color": colors.TRUTH, "shrinkA": 0, "shrinkB": 0}
        ax.annotate("", (x, y), (0.99 * x, 0.99 * y), arrowprops=head)
    first, second = np.asarray(found.shares)[:2]
    ax.set(xlabel=f"PC1 ({first:.0%})", ylabel=f"PC2 ({second:.0%})")
    ax.set_aspect("equal", adjustable="datalim")  # so that angles are true
    label_lines(ax)
    return ax


def _draw_rows(ax: Axes, points: np.ndarray, groups: np.ndarray | None) -> None:
    style: dict[str, Any] = {"s": 12, "alpha": 0.6, "lw": 0}
    if groups is None:
        ax.scatter(*points.T, color=colors.DATA, **style)
        return
    names = np.array([str(group) for group in groups])
    common = sorted(name for name, _ in Counter(names).most_common(len(INKS)))
    dots = [
        ax.scatter(*points[names == name].T, color=ink, marker=marker, **style)
        for name, ink, marker in zip(common, INKS, MARKERS, strict=False)
    ]
    shown = [_column_label(common, i) for i in range(len(common))]
    if (is_rare := ~np.isin(names, common)).any():
        dots.append(ax.scatter(*points[is_rare].T, color=colors.DATA, **style))
        shown.append("others")
    ax.legend(dots, shown, loc="lower left", bbox_to_anchor=(0, 1), ncols=3)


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


def _column_label(columns: Any, column: int) -> str:
    """Return a name that Matplotlib will show as it is: "$" would start a formula."""
    name = f"column {column + 1}" if columns is None else str(columns[column])
    name = " ".join(name.split())
    if len(name) > LABEL_LENGTH:
        name = f"{name[: LABEL_LENGTH // 2]}…{name[-LABEL_LENGTH // 2 + 1 :]}"
    # A label that is empty or starts with "_" would be left out.
    return (" " if name[:1] in "_" else "") + name.replace("$", r"\$")
