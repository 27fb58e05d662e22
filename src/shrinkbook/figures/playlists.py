"""A picture of a ranked list, for chapter 10."""

from collections.abc import Sequence

from matplotlib.axes import Axes

from shrinkbook.figures import colors


def show_list(
    ax: Axes, names: Sequence[str], hits: Sequence[bool], liked: Sequence[bool]
) -> None:
    """Write out a list from the top, marking the hits and the items not liked.

    Examples
    --------
    >>> from matplotlib.figure import Figure
    >>> from shrinkbook.figures.playlists import show_list
    >>> ax = Figure().add_subplot()
    >>> show_list(ax, ["jazz 001", "rap 004"], [True, False], [True, False])
    >>> [text.get_text() for text in ax.texts]
    ['1', 'jazz 001', 'hit', '2', 'rap 004', 'wrong genre']
    """
    for place, (name, hit, like) in enumerate(zip(names, hits, liked, strict=True), 1):
        verdict = "hit" if hit else "" if like else "wrong genre"
        ax.text(0.16, place, str(place), ha="right", va="center")
        ax.text(0.22, place, name, va="center", parse_math=False)
        color = colors.MARK if hit else colors.ERROR
        ax.text(0.6, place, verdict, va="center", color=color, weight="bold")
    ax.set(xlim=(0, 1), ylim=(len(names) + 0.6, 0.4))
    ax.set_axis_off()
