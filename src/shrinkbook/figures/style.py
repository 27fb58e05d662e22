"""The book's Matplotlib style, and panels that fit a phone."""

from typing import Any

import matplotlib.pyplot as plt
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from shrinkbook.explorers.stills import use_in_notebook
from shrinkbook.figures import colors

NARROW = (3.5, 2.9)  # inches, shown at 100 pixels each
WIDE = (6.4, 3.2)

STYLE: dict[Any, Any] = {
    "figure.figsize": WIDE,
    "figure.dpi": 100,
    "figure.constrained_layout.use": True,
    "font.size": 9,
    "axes.titlesize": 9.5,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.linewidth": 0.7,
    "axes.prop_cycle": plt.cycler(color=colors.SERIES),
    "xtick.labelsize": 8.5,
    "ytick.labelsize": 8.5,
    "grid.color": colors.DATA,
    "grid.alpha": 0.3,
    "lines.linewidth": 1.6,
    "lines.markersize": 4.5,
    "legend.frameon": False,
    "legend.fontsize": 8.5,
}


def use_style() -> None:
    """Draw every later figure in the book's style.

    In a notebook, figures also become sharp on dense screens and small on disk.

    Examples
    --------
    >>> import matplotlib.pyplot as plt
    >>> with plt.rc_context():
    ...     sb.figures.use_style()
    ...     plt.rcParams["axes.spines.top"]
    False
    """
    plt.close(plt.figure())  # start the backend now, or it would undo what follows
    plt.rcParams.update(STYLE)
    use_in_notebook()


def panel(*, wide: bool = False, height: float | None = None, **settings: Any) -> Axes:
    """Make a figure with one pair of axes, and return the axes.

    Parameters
    ----------
    wide : bool
        Fill the width of the text. By default the panel fits a phone, and two
        of them sit side by side where there is room.
    height : float, optional
        The height in inches.
    **settings
        Passed to ``ax.set``: `xlabel`, `xscale`, `ylim`, `title` and so on.

    Examples
    --------
    >>> import matplotlib.pyplot as plt
    >>> ax = sb.figures.panel(xlabel="λ", xscale="log")
    >>> ax.get_xscale()
    'log'
    >>> plt.close(ax.figure)
    """
    width, usual_height = WIDE if wide else NARROW
    figure: Figure = plt.figure(
        figsize=(width, height or usual_height), layout="constrained"
    )
    ax = figure.add_subplot()
    # Scales go first: limits that suit a linear axis may not suit a logarithmic one.
    ax.set(**dict(sorted(settings.items(), key=lambda item: "scale" not in item[0])))
    return ax
