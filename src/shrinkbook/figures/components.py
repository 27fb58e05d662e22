"""The scree plot and the biplot, behind ``found.plot()`` and ``found.biplot()``."""

from collections import Counter
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator, PercentFormatter

from shrinkbook import labels
from shrinkbook.figures import colors
from shrinkbook.figures.line_labels import label_lines
from shrinkbook.figures.results import column_label
from shrinkbook.figures.style import panel

MAX_ARROWS = 12
MAX_POINTS = 5_000
INKS = (*colors.UNNAMED[:3], colors.MARK, colors.ERROR, colors.UNNAMED[3])
MARKERS = "os^vDP"  # so that colour is not the only difference between groups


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
        name = column_label(found.columns, j)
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
    shown = [column_label(common, i) for i in range(len(common))]
    if (is_rare := ~np.isin(names, common)).any():
        dots.append(ax.scatter(*points[is_rare].T, color=colors.DATA, **style))
        shown.append("others")
    ax.legend(dots, shown, loc="lower left", bbox_to_anchor=(0, 1), ncols=3)
