"""The recorded figure: a Matplotlib drawing for each value of one slider."""

import inspect
from collections.abc import Callable, Iterable, Sequence
from itertools import islice
from numbers import Real
from typing import TYPE_CHECKING, Any

import numpy as np
from matplotlib.figure import Figure

from shrinkbook.explorers import stills
from shrinkbook.explorers.alignment import share_layout, share_limits
from shrinkbook.explorers.summary import plotted_size, show_values
from shrinkbook.explorers.svg import Cutter
from shrinkbook.extras import require

if TYPE_CHECKING:
    from shrinkbook.explorers.widgets import Explorer

MAX_VALUES = 500
SYMBOLS = {"lam": "λ", "tau": "τ", "sigma": "σ", "theta": "θ", "rho": "ρ", "alpha": "α"}


def explore(
    draw: Callable[[Any], object],
    /,
    *,
    start: Any = None,
    label: str | None = None,
    **slider: Iterable[Any],
) -> "Explorer":
    """Put a slider on a Matplotlib drawing.

    Every frame is drawn now, so the slider answers at once and keeps working on
    a web page with no Python behind it. Chapter 2 shows how to make your own.

    Parameters
    ----------
    draw : callable
        ``draw(value)`` makes one or more figures, with `panel` or with pyplot.
        Its docstring describes the picture to readers who cannot see it. Axis
        limits that it does not set are widened to hold every frame.
    start : optional
        Where the slider starts: the value nearest to this. By default, halfway.
    label : str, optional
        The text beside the slider. By default its name, with ``lam`` as λ.
    **slider : sequence
        One keyword: the slider's name, and its 2 to 500 numbers or strings.

    Returns
    -------
    Explorer
        End a cell with it to show it. It prints the typical size of the plotted
        numbers in the first, starting and last frames, and over all frames.

    Examples
    --------
    >>> def draw(lam):
    ...     "Three filter factors, which fall as λ grows."
    ...     f = [s**2 / (s**2 + lam) for s in (3, 2, 1)]
    ...     sb.figures.panel().bar([1, 2, 3], f)
    >>> sb.explore(draw, lam=[0.1, 1, 10])  # doctest: +ELLIPSIS
    Explorer(λ: 3 values from 0.1 to 10, start 1; 1 panel; ...)
    """
    require("anywidget", "book")
    from shrinkbook.explorers.widgets import Explorer, RecordedView

    if not callable(draw):
        raise ValueError("draw must be a function: pass draw, not draw(...).")
    name, values = _slider_values(slider)
    first = _start_index(values, start)
    frames = [_figures(draw, name, value) for value in values]
    sizes = [plotted_size(figures) for figures in frames]
    share_limits(frames)
    share_layout(frames)
    still = stills.png([stills.render(figure) for figure in frames[first]])
    cutter = Cutter()
    label = SYMBOLS.get(name, name) if label is None else label
    view = RecordedView(
        label=label,
        readouts=show_values(values),
        index=first,
        alt=" ".join((inspect.getdoc(draw) or "A figure with a slider.").split()),
        frames=[
            [
                {"inches": f.get_size_inches().tolist(), "pieces": cutter.cut(f)}
                for f in figures
            ]
            for figures in frames
        ],
        pieces=list(cutter.pieces),
        definitions="".join(cutter.definitions),
    )
    shown, count = view.readouts, len(frames[first])
    overall = np.mean(sizes)
    summary = (
        f"{label}: {len(values)} values from {shown[0]} to {shown[-1]}, "
        f"start {shown[first]}; {count} panel{'s' * (count > 1)}; data size "
        f"{sizes[0]:.4g} → {sizes[first]:.4g} → {sizes[-1]:.4g}, overall {overall:.4g}"
    )
    return Explorer(view, still, summary)


def _slider_values(slider: dict[str, Iterable[Any]]) -> tuple[str, list[Any]]:
    if len(slider) != 1:
        raise ValueError(
            "explore takes exactly one slider, as in explore(draw, lam=[0.1, 1, 10]); "
            f"got {', '.join(slider) or 'none'}."
        )
    [(name, given)] = slider.items()
    if isinstance(given, str) or not np.iterable(given):
        raise ValueError(
            f"{name} must be a list of the slider's values; got {given!r}."
        )
    values = list(islice(given, MAX_VALUES + 1))
    if not 2 <= len(values) <= MAX_VALUES:
        count = "more" if len(values) > MAX_VALUES else len(values)
        raise ValueError(f"{name} needs 2 to {MAX_VALUES} values; got {count}.")
    for i, value in enumerate(values, 1):
        if not isinstance(value, str | Real | np.bool_) or value != value:
            raise ValueError(
                f"Value {i} of {name} must be a number or a string; got {value!r}."
            )
    return name, values


def _start_index(values: Sequence[Any], start: Any) -> int:
    if start is None:
        return len(values) // 2
    if np.ndim(start) == 0 and start in values:
        return values.index(start)
    if not all(isinstance(value, Real) for value in [start, *values]):
        raise ValueError(f"start must be one of the slider's values; got {start!r}.")
    low, high = min(values), max(values)
    nearest = int(np.argmin(np.abs(np.subtract(values, start))))
    if not (
        low <= start <= high or np.isclose(start, values[nearest], rtol=0.01, atol=0)
    ):
        raise ValueError(f"start must lie between {low:g} and {high:g}; got {start:g}.")
    return nearest


def _figures(draw: Callable[[Any], object], name: str, value: Any) -> list[Figure]:
    """Call `draw`, and take the figures that it made away from pyplot."""
    try:
        with stills.new_figures() as figures:
            draw(value)
    except Exception as error:
        error.add_note(f"explore was drawing the frame for {name} = {value}.")
        raise
    if not figures:
        raise ValueError(
            f"draw made no new figure for {name} = {value}. "
            "Start it with ax = panel() or plt.subplots()."
        )
    return figures
