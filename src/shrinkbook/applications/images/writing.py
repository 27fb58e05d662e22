"""Write a picture at its own depth and in its own colours, or refuse."""

import io
import zlib
from pathlib import Path
from typing import Any

import numpy as np

from shrinkbook.applications.images.levels import (
    Pixels,
    colour_space,
    to_8_bits,
    to_srgb,
)
from shrinkbook.extras import require
from shrinkbook.saving import write_whole

Image = require("PIL.Image", "data")

WITH_ALPHA = {"PNG", "TIFF", "WEBP", "AVIF"}
WITH_PROFILE = {"gray": {"PNG", "TIFF", "JPEG"}, "rgb": WITH_ALPHA | {"JPEG"}}
PREVIEW_SIDE = 800  # pixels; a whole photo would add tens of megabytes to a notebook


def write_picture(
    pixels: Pixels, path: Any, profile: bytes | None, *, overwrite: bool
) -> None:
    """Write `pixels` in the format that the suffix of `path` names."""
    path = Path(path).expanduser()
    kind = Image.registered_extensions().get(path.suffix.lower())
    if kind not in Image.SAVE or kind in ("ICO", "ICNS"):  # an icon would be resized
        raise ValueError(
            f"{path.name} does not name a picture format. End it in .png or .jpg."
        )
    encode = _in_16_bits if pixels.dtype == np.uint16 else _in_8_bits
    try:
        encoded = encode(pixels, kind, profile)
    except (OSError, ValueError) as error:
        raise ValueError(
            f"{kind} cannot hold this picture ({error}). End {path.name} in .png."
        ) from error
    if overwrite and path.exists():
        write_whole(path, encoded, sync=True)
        return
    try:
        with path.open("xb") as file:
            file.write(encoded)
    except FileExistsError:
        raise FileExistsError(
            f"{path} exists. Choose another name, or pass overwrite=True."
        ) from None


def preview(pixels: Pixels, profile: bytes | None) -> bytes:
    """A PNG file of the picture, shrunk if it is large."""
    picture = Image.fromarray(to_8_bits(pixels))
    picture.thumbnail((PREVIEW_SIDE, PREVIEW_SIDE))
    return _in_8_bits(np.asarray(picture), "PNG", profile)


def _in_8_bits(pixels: Pixels, kind: str, profile: bytes | None) -> bytes:
    if profile and kind not in WITH_PROFILE[colour_space(profile)]:
        pixels, profile = to_srgb(pixels, profile), None
    picture, file = Image.fromarray(pixels), io.BytesIO()
    if picture.mode == "RGBA" and kind not in WITH_ALPHA:
        paper = Image.new("RGBA", picture.size, "white")
        picture = Image.alpha_composite(paper, picture).convert("RGB")
    options = {"quality": 95} if kind in ("JPEG", "WEBP", "AVIF") else {}
    picture.save(file, kind, icc_profile=profile, **options)
    return file.getvalue()


def _in_16_bits(pixels: Pixels, kind: str, profile: bytes | None) -> bytes:
    if kind == "TIFF":
        file, colours = io.BytesIO(), "rgb" if pixels.ndim == 3 else "minisblack"
        tifffile = require("tifffile", "data")
        tifffile.imwrite(file, pixels, photometric=colours, iccprofile=profile)
        return file.getvalue()
    if kind != "PNG":
        raise ValueError("it has 16 bits a channel, unless you pass eight_bits=True")
    png = require("imagecodecs", "data").png_encode(np.ascontiguousarray(pixels))
    if not profile:
        return png
    # The encoder takes no profile, so its chunk goes in after the 33 bytes of header.
    body = b"iCCP" + b"profile\0\0" + zlib.compress(profile)
    chunk = (len(body) - 4).to_bytes(4) + body + zlib.crc32(body).to_bytes(4)
    return png[:33] + chunk + png[33:]
