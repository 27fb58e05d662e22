"""The blurred message on the book's first page."""

from collections.abc import Callable

import matplotlib.pyplot as plt
import numpy as np

from shrinkbook.checks import Array
from shrinkbook.figures import colors
from shrinkbook.figures.line_labels import label_lines
from shrinkbook.figures.style import NARROW, panel

MESSAGE = """
#.....#####..####..####....###..####....#...#..###..####..#####
#.....#.....#.....#.........#..#........##.##.#...#.#...#.#....
#.....#.....#.....#.........#..#........#.#.#.#...#.#...#.#....
#.....####...###...###......#...###.....#.#.#.#...#.####..####.
#.....#.........#.....#.....#......#....#...#.#...#.#.#...#....
#.....#.........#.....#.....#......#....#...#.#...#.#..#..#....
#####.#####.####..####.....###.####.....#...#..###..#...#.#####
"""


def blurred_message(seed: int = 0) -> tuple[Array, Array, Array]:
    """Smear a picture of three words sideways, and add faint noise.

    Returns
    -------
    X : ndarray, shape (p, p)
        The blur.
    Y : ndarray, shape (p, t)
        ``X @ truth`` plus noise. Each column is one row of the blurred picture.
    truth : ndarray, shape (p, t)
        The message, with 1 for ink and 0 for paper.
    """
    letters = np.array([[dot == "#" for dot in row] for row in MESSAGE.split()])
    truth = np.kron(np.pad(letters, ((2, 2), (4, 4))), np.ones((2, 2))).T
    positions = np.arange(len(truth))
    X = 1 / (1 + ((positions[:, None] - positions) / 5) ** 2)
    X /= X.sum(axis=1).max()
    noise = 0.0002 * np.random.default_rng(seed).standard_normal(truth.shape)
    return X, X @ truth + noise, truth


def draw_filters(
    s: Array, Y: Array, factors: list[Array], solve: Callable[[Array], Array]
) -> None:
    """Draw the data above ridge's and truncation's answers, and their two filters."""
    names, inks = ["ridge", "truncation"], [colors.RIDGE, colors.TRUNCATION]
    fits = [solve(f) for f in factors]
    figure = plt.figure(figsize=(NARROW[0], 2.5), layout="none")
    strips = zip(
        ["the blurred message", *names], ["black", *inks], [Y, *fits], strict=True
    )
    for i, (name, ink, picture) in enumerate(strips):
        ax = figure.add_axes((0.01, 0.68 - i / 3, 0.98, 0.22))
        ax.imshow(picture.T, cmap="gray_r", vmin=0, vmax=1, interpolation="none")
        ax.set_axis_off()
        ax.set_title(name, color=ink, loc="left", pad=3, weight="bold")

    ax = panel(
        height=2.5, xscale="log", xlim=(1.2 * s[0], s[-1] / 1.2), ylim=(-0.05, 1.2)
    )
    ax.set(xlabel="singular value σ (strong → weak)", ylabel="share kept")
    ax.set_yticks([0, 0.5, 1])
    for name, ink, f in zip(names, inks, factors, strict=True):
        ax.plot(s, f, color=ink, label=name)
    label_lines(ax)
