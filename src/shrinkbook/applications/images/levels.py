"""What a picture's numbers mean: which level is white, and in whose colours."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from shrinkbook import checks
from shrinkbook.extras import require

Pixels: TypeAlias = NDArray[Any]  # uint8 or uint16; (h, w), (h, w, 3) or (h, w, 4)


class Refusal(ValueError):
    """An error that is ready for the user, as a decoder's is not."""


def white_level(image: Any) -> int:
    """The level that stands for white: 65,535, 255 or 1."""
    levels = np.asarray(image)
    if levels.dtype.type is np.uint16:
        return 65_535
    # Noise may lift a picture with levels up to 1 a little past it.
    return 1 if levels.dtype.kind in "bf" and levels.max() < 4 else 255


def integer_levels(image: Any) -> Pixels:
    """The entries as uint8 or uint16."""
    dtype = np.asarray(image).dtype
    if dtype.kind == "u" and dtype.itemsize <= 2 and not np.ma.is_masked(image):
        return np.asarray(image, dtype.type)  # in this machine's byte order
    levels = checks.as_floats(image, "image")
    checks.require_finite(levels, "image")
    low, high, white = levels.min(), levels.max(), white_level(image)
    if low < -white / 510 or high > white + white / 510:  # by more than rounding
        raise Refusal(
            f"image has levels from {low:.4g} to {high:.4g}. They must run from 0 to "
            "255, or as floats from 0 to 1, or as uint16 from 0 to 65,535. Clip or "
            "rescale them."
        )
    return np.rint(levels * (255 / white)).clip(0, 255).astype(np.uint8)


def to_8_bits(pixels: Pixels) -> Pixels:
    if pixels.dtype == np.uint8:
        return pixels
    return np.rint(pixels / np.float32(257)).astype(np.uint8)


def colour_space(profile: bytes | None) -> str:
    """What an ICC profile describes: "gray", "rgb" or "cmyk"; "" for no profile."""
    return (profile or b"")[16:20].decode("latin-1").strip().lower()


def to_srgb(levels: Pixels, profile: bytes | None) -> Pixels:
    """The same colours in sRGB, which is what a viewer assumes without a profile."""
    codecs, space = require("imagecodecs", "data"), colour_space(profile)
    planes, count = np.atleast_3d(levels), {"gray": 1, "rgb": 3, "cmyk": 4}[space]
    colours = np.ascontiguousarray(planes[..., 0 if count == 1 else slice(count)])
    spaces = {"colorspace": space, "outcolorspace": "rgb"}
    try:
        rgb = codecs.cms_transform(
            colours, profile, codecs.cms_profile("srgb"), **spaces
        )
    except codecs.CmsError as error:
        raise ValueError(
            "The picture's colour profile is damaged, so its colours are unknown. "
            "Export it again, in sRGB."
        ) from error
    return np.dstack([rgb, planes[..., count:]])  # with any alpha
