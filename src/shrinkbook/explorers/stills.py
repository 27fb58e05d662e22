"""Turn figures into pictures that are sharp on screen and small on disk."""

import io
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import QuadMesh
from matplotlib.figure import Figure
from matplotlib.image import AxesImage
from matplotlib.transforms import BboxTransformFrom
from PIL import Image

SHARPNESS = 2  # stored pixels per pixel of the page
PHOTO_SIDE = 100  # an image at least this wide and high counts as a photo

Still = tuple[bytes, dict[str, int]]  # a file's bytes, and its width on the page


@contextmanager
def new_figures() -> Iterator[list[Figure]]:
    """Yield a list, which in the end takes the block's figures away from pyplot."""
    before, figures = set(plt.get_fignums()), list[Figure]()
    # A habitual plt.show() would display and close them.
    show, plt.show = plt.show, lambda *args, **options: None
    try:
        yield figures
    finally:
        plt.show = show
        figures += [plt.figure(n) for n in plt.get_fignums() if n not in before]
        for figure in figures:
            plt.close(figure)


def render(figure: Figure) -> Image.Image:
    """Draw `figure` on white, which keeps it readable on a dark page."""
    file = io.BytesIO()
    figure.savefig(
        file,
        format="tiff",  # uncompressed, so quick
        dpi=100 * SHARPNESS,
        facecolor="white",
        bbox_inches=None if figure.get_layout_engine() else "tight",
    )
    return Image.open(file).convert("RGB")


def png(pictures: Sequence[Image.Image], sharpness: int = SHARPNESS) -> Still:
    """Set `pictures` two to a row in one PNG of 256 colours."""
    width = max(each.width for each in pictures)
    height = max(each.height for each in pictures)
    columns = min(len(pictures), 2 if width <= 450 * sharpness else 1)
    rows = -(-len(pictures) // columns)
    sheet = Image.new("RGB", (columns * width, rows * height), "white")
    for i, each in enumerate(pictures):
        sheet.paste(each, (i % columns * width, i // columns * height))
    file = io.BytesIO()
    sheet.quantize(method=Image.Quantize.MAXCOVERAGE).save(file, "png")
    return file.getvalue(), {"width": sheet.width // sharpness}


def use_in_notebook() -> None:
    """Have IPython, if it is running, show plots as PNG and photos as JPEG."""
    shell = sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None
    if shell is None:
        return
    formats = shell.display_formatter.formatters
    formats["image/png"].for_type(
        Figure, lambda figure: None if _has_photo(figure) else _still(figure)
    )
    formats["image/jpeg"].for_type(
        Figure, lambda figure: _still(figure) if _has_photo(figure) else None
    )


def _still(figure: Figure) -> tuple[bytes, dict[str, Any]]:
    """The figure's file, with its width and the areas whose tones are data."""
    image = render(figure)
    file, size = _jpeg(image) if _has_photo(figure) else png([image])
    return file, {**size, "tones": _tones(figure)}


def _tones(figure: Figure) -> list[list[float]]:
    """Left, bottom, right and top of each image, as shares of the figure's size.

    A dark page turns the rest of the figure light on dark, and leaves these alone.
    """
    whole = figure.bbox
    if not figure.get_layout_engine():  # the picture is cropped
        inches = figure.get_tightbbox().padded(plt.rcParams["savefig.pad_inches"])
        whole = inches.transformed(figure.dpi_scale_trans)
    boxes = [
        artist.get_tightbbox() if isinstance(artist, AxesImage) else ax.bbox
        for ax in figure.findobj(Axes)
        for artist in (*ax.images, *ax.collections)
        if isinstance(artist, AxesImage | QuadMesh)
    ]
    shares = BboxTransformFrom(whole)
    return [
        np.round(box.transformed(shares).extents, 4).tolist() for box in boxes if box
    ]


def _jpeg(image: Image.Image) -> Still:
    file = io.BytesIO()
    image.save(file, "jpeg", quality=85, optimize=True)
    return file.getvalue(), {"width": image.width // SHARPNESS}


def _has_photo(figure: Figure) -> bool:
    images = [image for ax in figure.axes for image in ax.images]
    return any(min(image.get_size()) >= PHOTO_SIDE for image in images)
