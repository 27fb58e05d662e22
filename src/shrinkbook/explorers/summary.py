"""Describe a slider's values and a figure's data in a few stable digits."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection, PathCollection, QuadMesh
from matplotlib.figure import Figure
from matplotlib.patches import Ellipse, Rectangle
from matplotlib.quiver import Quiver

from shrinkbook.checks import Array

SUPERSCRIPTS = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")
NOISE = 3e-7  # smaller numbers may be rounding error, which differs between machines


def show_values(values: Sequence[Any]) -> list[str]:
    """Write `values` with three digits, or as many more as tell them apart.

    Examples
    --------
    >>> show_values([0.00001, 0.5, 1234.5, 2.5e7])
    ['10⁻⁵', '0.5', '1,230', '2.5×10⁷']
    """
    for digits in range(3, 18):
        texts = [_show(value, digits) for value in values]
        if len(set(texts)) >= len(set(values)):
            break
    return texts


def _show(value: Any, digits: int) -> str:
    if isinstance(value, str | bool | np.bool_):
        return str(value)
    if isinstance(value, int | np.integer):
        return f"{value:,}".replace("-", "−")
    rounded = float(f"{float(value):.{digits}g}") + 0.0
    if np.isinf(rounded):
        return "∞" if rounded > 0 else "−∞"
    if rounded == 0 or 1e-3 <= abs(rounded) < 1e6:
        return f"{rounded:,}".removesuffix(".0").replace("-", "−")
    factor, power = f"{rounded:.{digits - 1}e}".split("e")
    factor = factor.rstrip("0").rstrip(".").replace("-", "−")
    return f"{factor}×10{str(int(power)).translate(SUPERSCRIPTS)}".removeprefix("1×")


def plotted_size(figures: Sequence[Figure]) -> float:
    """Return one number that changes when anything plotted in `figures` does.

    Each set of numbers, such as a line's y values, has a root mean square. Their
    geometric mean is returned, so that large sets do not hide small ones.
    """
    sizes = []
    for ax in (ax for figure in figures for ax in figure.axes):
        if ax.get_label() != "<colorbar>":  # Matplotlib's own label for one
            for numbers in _plotted(ax):
                values = _floats(numbers)
                finite = values[np.isfinite(values)]
                sizes.append(np.linalg.norm(finite) / np.sqrt(finite.size or 1))
    logs = [np.log(size) for size in sizes if size > NOISE]
    return float(np.exp(np.mean(logs))) if logs else 0.0


def _plotted(ax: Axes) -> Iterator[Any]:
    """Yield the numbers that the caller gave, and none that Matplotlib derived."""
    points = [line.get_xydata() for line in ax.lines]
    for collection in ax.collections:
        if isinstance(collection, PathCollection):
            points.append(collection.get_offsets())
        elif isinstance(collection, LineCollection):
            points += collection.get_segments()
        elif isinstance(collection, Quiver):
            yield from (collection.U, collection.V)
        elif isinstance(collection, QuadMesh):
            yield collection.get_array()
    for xy in points:
        x, y = _floats(xy).reshape(-1, 2).T
        yield _scaled(x, ax.get_xscale())
        yield _scaled(y, ax.get_yscale())
    for patch in ax.patches:
        if isinstance(patch, Rectangle | Ellipse):
            yield [patch.get_width(), patch.get_height()]
    for image in ax.images:
        yield image.get_array()


def _floats(numbers: Any) -> Array:
    return np.ma.filled(np.ma.asarray(numbers, float), np.nan)


def _scaled(numbers: Array, scale: str) -> Array:
    return np.log10(np.maximum(numbers, NOISE)) if scale == "log" else numbers
