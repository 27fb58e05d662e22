import struct
import zlib

import numpy as np
import pytest
import tifffile
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays
from PIL import Image, ImageCms
from scipy import sparse
from skimage.metrics import peak_signal_noise_ratio

import shrinkbook as sb
from shrinkbook.spectral.topk import approximate, routes

COLOUR = np.random.default_rng(0).integers(256, size=(6, 9, 3), dtype=np.uint8)
GREY = COLOUR[..., 0]
DEEP = np.array([[0, 5140, 25700], [38550, 51400, 65535]], np.uint16)
INK = np.uint8([[[0, 0, 0, 0], [0, 0, 0, 255]], [[0, 0, 0, 255], [200, 30, 30, 0]]])


def by_lapack(channel, k):
    U, s, Vt = np.linalg.svd(channel.astype(float), full_matrices=False)
    return (U[:, :k] * s[:k]) @ Vt[:k]


def enlarged(name):
    return np.asarray(
        Image.fromarray(sb.datasets.photo(name).pixels).resize((1700, 600))
    )


@pytest.fixture
def through(tmp_path):
    """Save a picture to a file, and compress that with every layer kept."""

    def run(picture, suffix=".png", **options):
        picture.save(tmp_path / f"in{suffix}", **options)
        return sb.compress_image(tmp_path / f"in{suffix}")

    return run


def test_overshoot_is_clipped_and_does_not_wrap():
    steps = [[255, 255, 250, 0], [255, 245, 0, 0], [240, 0, 0, 10], [0, 0, 20, 255]]
    best = [[255, 249, 140, 14], [245, 197, 108, 0], [130, 104, 58, 3], [0, 0, 31, 254]]
    small = sb.compress_image(np.uint8(steps), 2)
    assert small.pixels.dtype == np.uint8
    assert small.pixels.tolist() == best


def test_a_colour_photo_matches_lapack_channel_by_channel():
    photo = sb.datasets.photo("chelsea").pixels
    before, small = photo.copy(), sb.compress_image(photo)
    exact = np.dstack([by_lapack(photo[..., c], 20) for c in range(3)])
    assert abs(small.pixels - exact.clip(0, 255)).max() <= 0.5 + 1e-5
    assert small.psnr == pytest.approx(peak_signal_noise_ratio(photo, small.pixels))
    assert small.ratio == pytest.approx(300 * 451 / (20 * 752))
    np.testing.assert_array_equal(photo, before)


@pytest.mark.parametrize("k", [1, 10, 50])
@pytest.mark.parametrize("name", ["camera", "grass", "noise"])
def test_a_large_picture_comes_within_a_twentieth_of_a_decibel(name, k, monkeypatch):
    monkeypatch.setattr(approximate, "LazySVD", lambda _: pytest.fail("the slow way"))
    noise = np.random.default_rng(0).integers(256, size=(1700, 600), dtype=np.uint8)
    photo = noise if name == "noise" else enlarged(name)
    exact = by_lapack(photo, k).round().clip(0, 255).astype(np.uint8)
    small = sb.compress_image(photo, k)
    assert small.psnr == pytest.approx(peak_signal_noise_ratio(photo, exact), abs=0.05)
    assert small.psnr == pytest.approx(peak_signal_noise_ratio(photo, small.pixels))


@pytest.mark.parametrize("rank", [0, 1, 20])
def test_a_large_picture_of_low_rank_comes_back_exactly(rank):
    squares = np.kron(np.diag(np.arange(20) < rank), np.full((51, 51), 200))
    assert sb.compress_image(squares, 20).psnr == np.inf


@given(
    arrays(st.sampled_from([np.uint8, np.uint16]), array_shapes(min_dims=2, max_dims=2))
)
def test_all_the_layers_give_the_picture_back(pixels):
    small = sb.compress_image(pixels, min(pixels.shape))
    np.testing.assert_array_equal(small.pixels, pixels, strict=True)
    assert small.psnr == np.inf


def test_energy_is_reached_in_every_channel():
    red, green = np.diag([200, 10, 10]), np.diag([200, 200, 10])
    assert sb.compress_image(np.dstack([red, green, red]), energy=0.9).k == 2


def test_energy_decomposes_each_channel_once(monkeypatch):
    grams, gram = [], routes._gram
    monkeypatch.setattr(routes, "_gram", lambda A: grams.append(A) or gram(A))
    photo = sb.datasets.photo("chelsea").pixels[::2, ::2]
    small = sb.compress_image(photo, energy=0.999)
    exact = np.dstack([by_lapack(photo[..., c], small.k) for c in range(3)])
    assert len(grams) == 3
    assert abs(small.pixels - exact.clip(0, 255)).max() <= 0.5 + 1e-5


@pytest.mark.parametrize(
    "form",
    [
        GREY / 255,
        GREY * 1.0,
        GREY.tolist(),
        GREY[..., None],
        Image.fromarray(GREY),
        Image.fromarray(GREY.astype(np.int32)),
        sparse.csr_array(GREY),
    ],
)
def test_every_form_of_array_gives_the_same_picture(form):
    np.testing.assert_array_equal(sb.compress_image(form).pixels, GREY, strict=True)


@pytest.mark.parametrize("suffix", [".png", ".tif", ".pgm"])
def test_16_bit_grey_is_kept(through, suffix):
    picture = Image.fromarray(DEEP.astype(np.int32) if suffix == ".pgm" else DEEP)
    np.testing.assert_array_equal(through(picture, suffix).pixels, DEEP, strict=True)


def deep_png(levels):
    def chunk(body):
        return struct.pack(">I", len(body) - 4) + body + zlib.crc32(body).to_bytes(4)

    h, w, channels = levels.shape
    header = struct.pack(">IIBB3x", w, h, 16, {2: 4, 3: 2, 4: 6}[channels])
    rows = b"".join(b"\0" + row.astype(">u2").tobytes() for row in levels)
    bodies = [b"IHDR" + header, b"IDAT" + zlib.compress(rows), b"IEND"]
    return b"\x89PNG\r\n\x1a\n" + b"".join(map(chunk, bodies))


@pytest.mark.parametrize("channels", [3, 4])
@pytest.mark.parametrize(
    "tiff", [None, {}, {"byteorder": ">"}, {"compression": "zlib", "predictor": True}]
)
def test_16_bit_colour_is_kept(tmp_path, channels, tiff):
    levels = np.random.default_rng(0).integers(2**16, size=(6, 9, channels), dtype="u2")
    path = tmp_path / "deep"
    if tiff is None:
        path.write_bytes(deep_png(levels))
    else:
        tifffile.imwrite(path, levels, photometric="rgb", rowsperstrip=2, **tiff)
    np.testing.assert_array_equal(sb.compress_image(path).pixels, levels, strict=True)


def test_16_bit_grey_with_alpha_is_kept(tmp_path):
    levels = np.dstack([DEEP, DEEP[::-1] | 1])
    (tmp_path / "a.png").write_bytes(deep_png(levels))
    tifffile.imwrite(tmp_path / "a.tif", levels, extrasamples=["unassalpha"])
    for path in tmp_path.iterdir():
        pixels = sb.compress_image(path).pixels
        np.testing.assert_array_equal(pixels, levels[..., [0, 0, 0, 1]], strict=True)


def test_a_format_that_cannot_hold_the_picture_writes_nothing(tmp_path):
    for name in ("a.xbm", "a.h5", "a.ico"):
        with pytest.raises(ValueError, match=r"in \.png"):
            sb.compress_image(COLOUR).save(tmp_path / name)
    assert not any(tmp_path.iterdir())


def test_16_bits_are_scaled_for_a_format_of_8_only_when_asked(tmp_path):
    small = sb.compress_image(DEEP.astype(">u2"))
    with pytest.raises(ValueError, match=r"16 bits.*eight_bits=True"):
        small.save(tmp_path / "a.bmp")
    for name, expected in {"a.png": DEEP, "a.bmp": DEEP // 257}.items():
        small.save(tmp_path / name, eight_bits=name == "a.bmp")
        with Image.open(tmp_path / name) as saved:
            np.testing.assert_array_equal(saved, expected)


def test_ink_on_a_clear_background_stays_visible(through, tmp_path):
    small = through(Image.fromarray(INK))
    np.testing.assert_array_equal(small.pixels[..., 3], INK[..., 3])
    small.save(tmp_path / "flat.bmp")
    with Image.open(tmp_path / "flat.bmp") as saved:
        np.testing.assert_array_equal(saved, np.dstack([255 * np.eye(2)] * 3))


def test_hidden_colours_change_nothing():
    alpha = np.where(GREY > 80, 255, 0).astype(np.uint8)
    blacked = np.dstack([COLOUR * (alpha > 0)[..., None], alpha])
    one, other = (
        sb.compress_image(p, 2) for p in (np.dstack([COLOUR, alpha]), blacked)
    )
    np.testing.assert_array_equal(one.pixels, other.pixels)
    seen = peak_signal_noise_ratio(COLOUR[alpha > 0], one.pixels[alpha > 0, :3])
    assert one.psnr == pytest.approx(seen)
    assert one.ratio == pytest.approx(4 * 54 / (3 * 2 * 16 + 54))


def test_a_palette_gives_its_colours_and_its_clear_entry(through):
    picture = Image.fromarray(np.uint8([[0, 1]]))
    picture.putpalette([200, 0, 0, 0, 90, 250])
    assert through(picture, ".gif").pixels.tolist() == [[[200, 0, 0], [0, 90, 250]]]
    assert through(picture, transparency=0).pixels[0, :, 3].tolist() == [0, 255]


@pytest.mark.parametrize(
    "mode, colour, pixel",
    [
        ("1", 1, 255),
        ("F", 0.2, 51),
        ("LA", (70, 128), [70, 70, 70, 128]),
        ("CMYK", (255, 0, 0, 0), [0, 255, 255]),
    ],
)
def test_other_modes(through, mode, colour, pixel):
    assert (
        through(Image.new(mode, (3, 2), colour), ".tif").pixels[0, 0].tolist() == pixel
    )


@pytest.mark.parametrize("suffix", [".png", ".tif", ".jpg"])
@pytest.mark.parametrize("orientation, turns", [(3, 2), (6, -1), (8, 1)])
def test_a_rotated_photo_is_turned_upright(through, suffix, orientation, turns):
    exif = Image.Exif()
    exif[274] = orientation
    stored = through(Image.fromarray(COLOUR), suffix).pixels
    upright = through(Image.fromarray(COLOUR), suffix, exif=exif).pixels
    np.testing.assert_array_equal(upright, np.rot90(stored, turns))


def test_saving_keeps_the_colour_profile_and_drops_exif(through, tmp_path):
    profile = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    exif = Image.Exif()
    exif[274] = 6
    small = through(Image.fromarray(COLOUR), ".jpg", icc_profile=profile, exif=exif)
    small.save(tmp_path / "out.JPG")
    with Image.open(tmp_path / "out.JPG") as saved:
        assert saved.info["icc_profile"] == profile
        assert saved.size == (6, 9)
        assert not saved.getexif()


def test_a_full_disk_leaves_the_old_picture_whole(tmp_path):
    resource = pytest.importorskip("resource")
    path, small = tmp_path / "mine.png", sb.compress_image(COLOUR, 2)
    path.write_bytes(b"precious")
    usual = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (20, usual[1]))  # bytes in a file
    try:
        with pytest.raises(OSError, match="too large"):
            small.save(path, overwrite=True)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, usual)
    assert [file.read_bytes() for file in tmp_path.iterdir()] == [b"precious"]


def test_saving_never_overwrites_unasked(tmp_path):
    path, small = tmp_path / "mine.png", sb.compress_image(COLOUR, 2)
    path.write_text("precious")
    with pytest.raises(FileExistsError, match="overwrite=True"):
        small.save(path)
    assert path.read_text() == "precious"
    small.save(path, overwrite=True)
    np.testing.assert_array_equal(sb.compress_image(path).pixels, small.pixels)
    with pytest.raises(ValueError, match="picture format"):
        small.save(tmp_path / "mine.txt")
    assert list(tmp_path.iterdir()) == [path]


def test_a_file_that_is_no_whole_picture_is_refused(tmp_path):
    path = tmp_path / "photo.png"
    with pytest.raises(FileNotFoundError):
        sb.compress_image(path)
    Image.fromarray(COLOUR).save(path)
    postscript = b"%!PS-Adobe-3.0 EPSF-3.0\n%%BoundingBox: 0 0 9 9\n"
    contents = {path.read_bytes()[:90]: "damaged", b"": "not a", postscript: "not a"}
    for content, message in contents.items():
        path.write_bytes(content)
        with pytest.raises(ValueError, match=f"photo.png is {message}"):
            sb.compress_image(path)


@pytest.mark.parametrize("side", [12_500, 100_000])
def test_too_many_pixels_are_refused_from_the_header_alone(tmp_path, side):
    path = tmp_path / "huge.png"
    Image.new("L", (1, 1)).save(path)
    png = path.read_bytes()
    header = b"IHDR" + struct.pack(">II", side, side) + png[24:29]
    path.write_bytes(
        png[:12] + header + struct.pack(">I", zlib.crc32(header)) + png[33:]
    )
    for image in (path, np.broadcast_to(0.0, (side, side))):
        with pytest.raises(ValueError, match="limit of 150,000,000 pixels"):
            sb.compress_image(image)


@pytest.mark.parametrize(
    "image, options, message",
    [
        (GREY, {"k": 7}, "from 1 to 6"),
        (GREY, {"k": 2, "energy": 0.9}, "not both"),
        (GREY, {"energy": 90}, "Write 90% as 0.9"),
        (GREY[0], {}, "shape"),
        (GREY[:0], {}, "shape"),
        (COLOUR.T, {}, "shape"),
        (None, {}, "NoneType"),
        ([[0, np.nan]], {}, "row 1, column 2"),
        ([[-1.0, 1.0]], {}, "from -1 to 1"),
        ([[0, 4000]], {}, "from 0 to 4000"),
    ],
)
def test_bad_input_is_named(image, options, message):
    with pytest.raises(ValueError, match=message):
        sb.compress_image(image, **options)


@pytest.mark.parametrize("pixels", [COLOUR, DEEP.astype(">u2")], ids=["8", "swapped"])
def test_pixels_have_numpys_own_dtype(pixels):
    """Matplotlib 3.9 cannot draw an array whose dtype is only equal to it."""
    assert sb.compress_image(pixels, 1).pixels.dtype is np.dtype(pixels.dtype.type)
