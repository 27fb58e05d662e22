"""Read a file, a Pillow image or an array as a viewer would show it.

Pillow keeps only 8 bits of each colour, so deeper PNG and TIFF files are decoded by
imagecodecs and tifffile.
"""

import os
import re
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from shrinkbook.applications.images.levels import (
    Pixels,
    Refusal,
    colour_space,
    integer_levels,
    to_srgb,
    white_level,
)
from shrinkbook.extras import require

Image = require("PIL.Image", "data")

MAX_PIXELS = 150_000_000
BITS, PHOTOMETRIC, ORIENTATION, PROFILE = 258, 262, 274, 34675  # TIFF tags
WHITE_IS_ZERO, BLACK_IS_ZERO, RGB, CMYK = 0, 1, 2, 5  # the values of PHOTOMETRIC
COLOUR_PLANES = {WHITE_IS_ZERO: 1, BLACK_IS_ZERO: 1, RGB: 3, CMYK: 4}
OTHER_DEEP_COLOUR = {  # how a header says that a channel has over 8 bits
    "PPM": rb"\AP[36](?:(?:\s|#[^\n]*\n)+\d+){2}(?:\s|#[^\n]*\n)+(?:\d{4}|[3-9]\d\d)",
    "SGI": rb"\A...\x02",
    "JPEG2000": rb"\xff\x4f\xff\x51.{38}[\x08-\x25]",
}


class Stored(NamedTuple):
    """A picture's levels, and what its file says about showing them."""

    levels: Any  # grey, RGB or CMYK, then any alpha
    profile: bytes | None = None
    orientation: int = 1
    is_cmyk: bool = False


def read_picture(image: Any) -> tuple[Pixels, bytes | None]:
    """Upright grey, RGB or RGBA pixels, and the colour profile that goes with them."""
    if isinstance(image, str | os.PathLike):
        stored = _from_file(Path(image).expanduser())
    elif isinstance(image, Image.Image):
        _require_room(image.size, "image")
        with _plain_errors("image"):
            stored = _from_pillow(image)
    else:
        stored = _from_array(image)
    levels = _upright(np.atleast_3d(integer_levels(stored.levels)), stored.orientation)
    space = "cmyk" if stored.is_cmyk else "gray" if levels.shape[2] < 3 else "rgb"
    profile = stored.profile if colour_space(stored.profile) == space else None
    if profile and (stored.is_cmyk or levels.shape[2] == 2):  # these must become RGB
        return to_srgb(levels, profile), None
    if stored.is_cmyk:  # with no profile, each ink takes away its share of the light
        light = ~levels[..., :3] * (~levels[..., 3:4] / np.float32(white_level(levels)))
        levels = np.dstack([np.rint(light).astype(levels.dtype), levels[..., 4:]])
    if levels.shape[2] == 2:  # grey and alpha
        levels = levels[..., [0, 0, 0, 1]]
    return levels[..., 0] if levels.shape[2] == 1 else levels, profile


def _upright(levels: Pixels, orientation: int) -> Pixels:
    """Undo the turn or mirroring that an EXIF orientation, from 1 to 8, records."""
    if orientation in (5, 6, 7, 8):
        levels = levels.swapaxes(0, 1)
    if orientation in (3, 4, 7, 8):
        levels = levels[::-1]
    return levels[:, ::-1] if orientation in (2, 3, 6, 7) else levels


def _from_array(image: Any) -> Stored:
    shape = np.shape(image)
    if len(shape) < 2 or shape[2:] not in [(), (1,), (2,), (3,), (4,)] or 0 in shape:
        raise ValueError(
            "image must be a file's path, or an array of shape (h, w) for grey, or "
            f"(h, w, 3) or (h, w, 4) for colour. It is a {type(image).__name__} of "
            f"shape {shape}."
        )
    _require_room(shape, "image")
    return Stored(image.toarray() if sparse.issparse(image) else image)


def _from_file(path: Path) -> Stored:
    with path.open("rb") as file, _plain_errors(path.name):
        header = file.read(8192)
        if re.match(rb"II[*+]\0|MM\0[*+]", header):
            with require("tifffile", "data").TiffFile(path) as tiff:
                if np.max(tiff.pages[0].bitspersample) > 8:
                    return _from_deep_tiff(tiff.pages[0], path.name)
        Image.init()
        formats = [kind for kind in Image.ID if kind != "EPS"]  # EPS is a program
        picture = Image.open(file, formats=formats)
        _require_room(picture.size, path.name)
        if picture.format == "PNG" and header[24] == 16:
            levels = require("imagecodecs", "data").png_decode(path.read_bytes())
            return Stored(levels, _profile(picture), _orientation(picture))
        deep = OTHER_DEEP_COLOUR.get(picture.format)
        if deep and picture.mode != "I;16" and re.search(deep, header, re.DOTALL):
            raise _cannot_keep(path.name)
        return _from_pillow(picture)


def _from_pillow(picture: Any) -> Stored:
    picture.load()
    profile, orientation = _profile(picture), _orientation(picture)
    if picture.mode.startswith(("I", "F")):  # deep grey, which `convert` would clip
        levels = np.atleast_3d(picture)
        if picture.format in ("PNG", "PPM") and picture.mode == "I":
            levels = levels.astype(np.uint16)
        if (clear := picture.info.get("transparency")) is not None:
            levels = np.dstack([levels, 65_535 * (levels != clear)]).astype(np.uint16)
        tags = getattr(picture, "tag_v2", {})
        return Stored(_deep_levels(levels, tags), profile, orientation)
    mode = "L" if Image.getmodebase(picture.mode) == "L" else "RGB"
    mode += "A" * picture.has_transparency_data
    if picture.mode not in (mode, "CMYK"):
        picture = picture.convert(mode)
    return Stored(np.asarray(picture), profile, orientation, picture.mode == "CMYK")


def _from_deep_tiff(page: Any, name: str) -> Stored:
    _require_room((page.imagelength, page.imagewidth), name)
    colours = COLOUR_PLANES.get(page.photometric)
    if colours is None or page.axes not in ("YX", "YXS", "SYX"):
        raise _cannot_keep(name)
    tags = {tag.code: tag.value for tag in page.tags}
    levels = np.atleast_3d(page.asarray())
    if page.axes == "SYX":  # stored one plane after another
        levels = np.moveaxis(levels, 0, 2)
    # An extra sample is 1 for alpha that has been multiplied in, 2 for plain alpha.
    alpha = next(iter(page.extrasamples), 2)
    levels = _deep_levels(levels[..., : colours + (alpha > 0)], tags)
    if alpha == 1:
        white = white_level(levels)
        straight = levels[..., :-1] / np.maximum(levels[..., -1:], 1) * white
        levels[..., :-1] = np.rint(straight).clip(0, white)
    return Stored(levels, tags.get(PROFILE), tags.get(ORIENTATION, 1), colours == 4)


def _deep_levels(levels: Any, tags: Any) -> Pixels:
    """Levels from black at 0 to white at the top, whichever way TIFF `tags` say."""
    bits = np.max(tags.get(BITS, 16))
    if levels.dtype.kind == "u" and bits < 16:
        levels = np.rint(levels * (65_535 / (2**bits - 1))).astype(np.uint16)
    if levels.dtype.kind in "iu" and levels.min() >= 0 and 255 < levels.max() < 2**16:
        levels = levels.astype(np.uint16)
    levels = integer_levels(levels)
    if tags.get(PHOTOMETRIC) == WHITE_IS_ZERO:
        return np.dstack([~levels[..., 0], levels[..., 1:]])
    return levels


def _orientation(picture: Any) -> int:
    # Pillow turns a TIFF upright as it loads, and then removes the tag.
    return picture.getexif().get(ORIENTATION, 1)


def _profile(picture: Any) -> bytes | None:
    """The ICC profile, or one made from a PNG's own gamma and primary colours."""
    info = picture.info
    if "icc_profile" in info or "srgb" in info or not info.get("gamma"):
        return info.get("icc_profile")
    srgb = (0.3127, 0.329, 0.64, 0.33, 0.3, 0.6, 0.15, 0.06)  # white, R, G, B as x, y
    gamma, points = 1 / info["gamma"], info.get("chromaticity", srgb)
    if np.allclose([gamma, *points], [2.2, *srgb], atol=0.01):
        return None
    xyY = np.column_stack([np.reshape(points, (4, 2)), np.ones(4)])
    space = "gray" if picture.mode[0] in "1LI" else "rgb"
    return require("imagecodecs", "data").cms_profile(
        space, whitepoint=list(xyY[0]), primaries=list(xyY[1:].flat), gamma=gamma
    )


@contextmanager
def _plain_errors(name: str) -> Iterator[None]:
    try:
        with warnings.catch_warnings():  # our own limit takes the place of Pillow's
            warnings.simplefilter("ignore", Image.DecompressionBombWarning)
            yield
    except Image.DecompressionBombError:
        raise _too_large(name) from None
    except Image.UnidentifiedImageError:
        raise ValueError(
            f"{name} is not a picture that Pillow can read. If it is one, such as "
            "HEIC or SVG, export it as PNG or JPEG."
        ) from None
    except (Refusal, ImportError, MemoryError):
        raise
    except Exception as error:  # each decoder has errors of its own
        raise ValueError(f"{name} is damaged or incomplete: {error}") from error


def _require_room(sides: tuple[int, ...], name: str) -> None:
    if sides[0] * sides[1] > MAX_PIXELS:
        raise _too_large(name)


def _too_large(name: str) -> Refusal:
    return Refusal(f"{name} is past the limit of {MAX_PIXELS:,} pixels. Shrink it.")


def _cannot_keep(name: str) -> Refusal:
    return Refusal(
        f"{name} stores up to 16 bits a channel in a form that cannot be read in full. "
        "Export it as an RGB PNG or TIFF, or pass a uint16 array."
    )
