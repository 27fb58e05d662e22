"""Pictures of search results and of weighted terms, for chapter 9."""

import textwrap
from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from numpy.typing import ArrayLike

from shrinkbook.figures import colors
from shrinkbook.figures.matrices import NEGATIVE, POSITIVE


def show_results(ax: Axes, texts: Sequence[str], marked: Sequence[bool]) -> None:
    """List the opening words of each text, with a dot that is filled if it is marked.

    Examples
    --------
    >>> from matplotlib.figure import Figure
    >>> from shrinkbook.figures.search import show_results
    >>> ax = Figure().add_subplot()
    >>> show_results(ax, ["Only  $2,\\ndown from $3"], [True])
    >>> ax.texts[0].get_text()
    'Only $2, down from $3'
    """
    for row, (text, is_marked) in enumerate(zip(texts, marked, strict=True)):
        lines = textwrap.wrap(" ".join(text.split()), 47, max_lines=2, placeholder=" …")
        face = colors.MARK if is_marked else "none"
        ax.plot(0.025, row, "o", color=colors.MARK, markerfacecolor=face, markersize=7)
        ax.text(0.07, row, "\n".join(lines), va="center", size=8, parse_math=False)
    ax.set(xlim=(0, 1), ylim=(max(len(texts), 1) - 0.5, -0.5))
    ax.axis("off")


def show_terms(ax: Axes, terms: ArrayLike, weights: ArrayLike, count: int = 10) -> None:
    """Draw a named bar for each of the `count` weights of greatest size.

    Examples
    --------
    >>> from matplotlib.figure import Figure
    >>> from shrinkbook.figures.search import show_terms
    >>> ax = Figure().add_subplot()
    >>> show_terms(ax, ["cat", "dog", "tea"], [-0.9, 0.1, 0.4], count=2)
    >>> [text.get_text() for text in ax.texts]
    ['tea', 'cat']
    """
    terms, weights = np.asarray(terms), np.asarray(weights, dtype=float)
    largest = np.argsort(-abs(weights), kind="stable")[:count]
    shown = largest[np.argsort(-weights[largest], kind="stable")]
    for row, j in enumerate(shown):
        term, weight = terms[j], weights[j]
        ax.barh(row, weight, color=POSITIVE if weight >= 0 else NEGATIVE)
        # Each name sits across the zero line from its bar.
        offset, side = (-4, "right") if weight >= 0 else (4, "left")
        place: dict[str, Any] = {"xytext": (offset, 0), "textcoords": "offset points"}
        ax.annotate(term, (0, row), ha=side, va="center", parse_math=False, **place)
    ax.set(yticks=[], ylim=(len(shown) - 0.4, -0.6))
    ax.spines["left"].set_position("zero")
