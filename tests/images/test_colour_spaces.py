"""Colour profiles, primaries and HDR, against closed forms and Chromium."""

import struct
from io import BytesIO
from itertools import product
from pathlib import Path

import av
import numpy as np
import pytest
from coloraide.everything import ColorAll as Color
from helpers import picture
from PIL import Image, ImageCms, PngImagePlugin

from verletcli.images.decoding import open_image, upright
from verletcli.images.image_files import read_still
from verletcli.media.formats import read_stored

RED = (200, 60, 40)
D50 = (0.9642, 1, 0.8249)


def decode_picture(data, name):
    with open_image(BytesIO(data), name) as image:
        return upright(image)


def fixed(*numbers):
    return struct.pack(f">{len(numbers)}i", *(round(n * 65536) for n in numbers))


def profile(kinds, **tags):
    table, data, start = b"", b"", 132 + 12 * len(tags)
    for name, value in tags.items():
        table += name.encode() + struct.pack(">II", start + len(data), len(value))
        data += value + bytes(-len(value) % 4)
    head = struct.pack(">I4xI12s12x4s28x", start + len(data), 0x02100000, kinds, b"acsp")
    return (head + fixed(*D50)).ljust(128, b"\0") + struct.pack(">I", len(tags)) + table + data


def xyz(*numbers):
    return b"XYZ \0\0\0\0" + fixed(*numbers)


def curve(*entries):
    return struct.pack(f">4s4xI{len(entries)}H", b"curv", len(entries), *entries)


def rgb_profile(red, green, blue, shape):
    colours = {"rXYZ": xyz(*red), "gXYZ": xyz(*green), "bXYZ": xyz(*blue)}
    return profile(b"mntrRGB XYZ ", wtpt=xyz(*D50), **colours, rTRC=shape, gTRC=shape, bTRC=shape)


def linear(signal):
    return np.where(signal <= 0.04045, signal / 12.92, ((signal + 0.055) / 1.055) ** 2.4)


def in_srgb(space, shares):
    return np.array(Color(space, list(shares)).convert("srgb").clip().coords()) * 255


ADOBE = rgb_profile(
    (0.60974, 0.31111, 0.01947),
    (0.20528, 0.62567, 0.06087),
    (0.14919, 0.06322, 0.74457),
    curve(563),
)
# The primaries and the table of the sRGB profile that cameras and Photoshop embed.
TABULATED_SRGB = rgb_profile(
    (0.43607, 0.22249, 0.01392),
    (0.38515, 0.71687, 0.09708),
    (0.14307, 0.06061, 0.7141),
    curve(*np.rint(linear(np.arange(1024) / 1023) * 65535).astype(int)),
)
LINEAR_GREY = profile(b"mntrGRAYXYZ ", wtpt=xyz(*D50), kTRC=curve(256))
# A press whose cyan and black inks each take 40 from L*, and whose others do nothing.
PRESS = profile(
    b"prtrCMYKLab ",
    wtpt=xyz(*D50),
    A2B0=b"mft1\0\0\0\0\4\3\2\0"
    + fixed(*np.eye(3).flat)
    + bytes(range(256)) * 4
    + b"".join(bytes((255 - 102 * (c + k), 128, 128)) for c, _, _, k in product((0, 1), repeat=4))
    + bytes(range(256)) * 3,
)
ADOBE_RED = in_srgb("a98-rgb", np.divide(RED, 255))
HALF_LIGHT = in_srgb("srgb-linear", [128 / 255] * 3)


def saved(name, mode, colour, frames=1, **options):
    first, *rest = (Image.new(mode, (16, 16), colour) for _ in range(frames))
    for image in rest:
        image.putpixel((0, 0), 0)
    more = {"save_all": True, "append_images": rest} if rest else {}
    first.save(name, lossless=True, quality=100, **more, **options)
    return name


def middles(name):
    return np.array([load()[8, 8] for load in read_stored(Path(name)).decode()], int)


def png_chunks(**chunks):
    info = PngImagePlugin.PngInfo()
    for kind, data in chunks.items():
        info.add(kind.encode(), data)
    return info


@pytest.mark.parametrize("frames", [1, 2])
@pytest.mark.parametrize("name", ["a.png", "a.webp", "a.tiff", "a.avif"])
def test_an_rgb_profile_is_applied_and_alpha_is_kept(name, frames):
    found = middles(saved(name, "RGBA", (*RED, 100), frames, icc_profile=ADOBE))
    assert len(found) == frames
    assert np.abs(found - [*ADOBE_RED, 100]).max() < (2.5 if name == "a.avif" else 1)


def test_a_palette_and_a_bmp_take_their_profiles():
    image = Image.new("P", (16, 16))
    image.putpalette(RED)
    image.save("a.png", icc_profile=ADOBE)
    header = struct.pack("<IiiHH40x4s52xII4x", 124, 16, 16, 1, 24, b"DEBM", 892, len(ADOBE))
    start = struct.pack("<2sI4xI", b"BM", 906 + len(ADOBE), 138)
    Path("a.bmp").write_bytes(start + header + bytes(RED[::-1]) * 256 + ADOBE)
    for name in ("a.png", "a.bmp"):
        assert np.abs(decode_picture(Path(name).read_bytes(), name) - [*ADOBE_RED, 255]).max() < 1


@pytest.mark.parametrize(
    ("name", "mode", "colour", "frames", "alpha"),
    [
        ("a.jpg", "L", 128, 1, 255),
        ("a.png", "LA", (128, 9), 1, 9),
        ("a.png", "I;16", 128 * 257, 1, 255),
        ("a.tiff", "LA", (128, 9), 2, 9),
    ],
)
def test_a_grey_profile_is_applied(name, mode, colour, frames, alpha):
    found = middles(saved(name, mode, colour, frames, icc_profile=LINEAR_GREY))
    assert np.abs(found - [*HALF_LIGHT, alpha]).max() < 1


@pytest.mark.parametrize(("name", "frames"), [("a.jpg", 1), ("a.tiff", 1), ("a.tiff", 2)])
def test_a_cmyk_profile_is_applied(name, frames):
    found = middles(saved(name, "CMYK", (255, 0, 0, 0), frames, icc_profile=PRESS))
    assert np.abs(found - [*in_srgb("lab", (60, 0, 0)), 255]).max() < 1.5


def test_each_page_of_a_tiff_has_its_own_profile():
    first, second = Image.new("RGB", (16, 16), RED), Image.new("RGB", (16, 16), RED)
    first.info["icc_profile"] = ADOBE
    first.save("a.tiff", save_all=True, append_images=[second])
    assert np.abs(middles("a.tiff")[:, :3] - [ADOBE_RED, RED]).max() < 1


@pytest.mark.parametrize(
    "options",
    [
        {"icc_profile": ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()},
        {"icc_profile": TABULATED_SRGB},
        {"icc_profile": ADOBE[:200]},
        {"icc_profile": b"nonsense"},
        {"icc_profile": LINEAR_GREY},
        {"icc_profile": PRESS},
        {"pnginfo": png_chunks(gAMA=(45455).to_bytes(4))},
        {"pnginfo": png_chunks(gAMA=bytes(4), cHRM=bytes(32))},
        {"pnginfo": png_chunks(cICP=b"\1\15\0\1"), "icc_profile": ADOBE},
    ],
)
def test_srgb_and_broken_or_unsuited_profiles_change_no_bit(options, monkeypatch):
    noise, file = np.random.default_rng(1).integers(0, 256, (64, 64, 4), np.uint8), BytesIO()
    Image.fromarray(noise).save(file, "PNG", **options)
    assert np.array_equal(decode_picture(file.getvalue(), "noise"), noise)
    # Once the profile is known, nothing is converted.
    monkeypatch.delattr(ImageCms.ImageCmsTransform, "apply")
    assert np.array_equal(decode_picture(file.getvalue(), "noise"), noise)


def test_pictures_are_as_chromium_shows_them(tab):
    adobe = struct.pack(">8I", 31270, 32900, 64000, 33000, 21000, 71000, 15000, 6000)
    names = [
        saved("adobe.jpg", "RGB", RED, icc_profile=ADOBE),
        saved("adobe.webp", "RGB", RED, icc_profile=ADOBE),
        saved("grey.png", "L", 128, icc_profile=LINEAR_GREY),
        saved("grey-as-rgb.png", "L", 20, icc_profile=ADOBE),
        saved("press.jpg", "CMYK", (255, 0, 0, 0), icc_profile=PRESS),
        saved("broken.png", "RGB", RED, icc_profile=ADOBE[:200]),
        saved("unsuited.jpg", "RGB", RED, icc_profile=LINEAR_GREY),
        saved("p3.png", "RGB", RED, 2, pnginfo=png_chunks(cICP=b"\14\15\0\1")),
        saved("linear.png", "RGB", RED, pnginfo=png_chunks(gAMA=(100000).to_bytes(4))),
        saved("wide.png", "RGB", RED, pnginfo=png_chunks(gAMA=(55556).to_bytes(4), cHRM=adobe)),
    ]
    Path("a.html").write_text('<body style="margin: 0">' + "".join(f"<img src={n}>" for n in names))
    tab.goto(Path("a.html").resolve().as_uri())
    tab.screenshot(path="shot.png")
    shown = zip(names, picture("shot.png")[8, 8::16, :3], strict=False)
    errors = {name: np.abs(middles(name)[:, :3] - theirs).max() for name, theirs in shown}
    assert not {name: error for name, error in errors.items() if error > 2}


def flat_video(name, codec, samples, bits=8, **tags):
    layout = "yuv420p10le" if bits == 10 else "yuv420p"
    with av.open(name, "w") as file:
        stream = file.add_stream(codec, 10, {"crf": "4", "b": "2M", "qp": "0"}, pix_fmt=layout)
        stream.codec_context.width = stream.codec_context.height = 32
        for key, value in ({"colorspace": 1, "color_trc": 13, "color_range": 1} | tags).items():
            setattr(stream.codec_context, key, value)
        for number in range(2):
            frame = av.VideoFrame(32, 32, layout)
            frame.pts = number
            for plane, value in zip(frame.planes, samples, strict=True):
                np.frombuffer(plane, "<u2" if bits == 10 else "u1")[:] = value
            file.mux(stream.encode(frame))
        file.mux(stream.encode(None))
    return name


@pytest.mark.parametrize(("tag", "level"), [(1, 5), (2, 20)])
def test_the_range_of_vp8_is_its_containers(tag, level):
    found = middles(flat_video("a.webm", "libvpx", (20, 128, 128), color_range=tag))
    assert np.abs(found[:, :3] - level).max() <= 1


@pytest.mark.parametrize(("name", "codec"), [("a.mp4", "libx264"), ("a.webm", "libvpx")])
@pytest.mark.parametrize(
    ("tag", "space"), [(1, "srgb"), (5, "srgb"), (6, "srgb"), (12, "display-p3"), (9, "rec2020")]
)
def test_a_videos_primaries_are_applied(name, codec, tag, space):
    y, u, v = (120 - 16) / 219, (117 - 128) / 224, (170 - 128) / 224
    stored = np.array([y + 1.5748 * v, y - 0.1873 * u - 0.4681 * v, y + 1.8556 * u])
    found = middles(flat_video(name, codec, (120, 117, 170), color_primaries=tag))
    assert np.abs(found - [*in_srgb(f"{space}-linear", linear(stored)), 255]).max() < 1


def pq(nits):
    power = (nits / 10_000) ** 0.1593017578125
    return ((0.8359375 + 18.8515625 * power) / (1 + 18.6875 * power)) ** 78.84375


def hlg(nits):
    scene = (nits / 1000) ** (1 / 1.2)
    if scene <= 1 / 12:
        return np.sqrt(3 * scene)
    return 0.17883277 * np.log(12 * scene - 0.28466892) + 0.55991073


@pytest.mark.parametrize(("transfer", "signal"), [(16, pq), (18, hlg)])
@pytest.mark.parametrize(
    ("nits", "light"), [(0, 0), (26, 26 / 203), (150, 150 / 203), (203, 0.875), (1000, 0.986)]
)
@pytest.mark.parametrize("full", [False, True])
def test_hdr_video_keeps_its_midtones_and_rolls_off(transfer, signal, nits, light, full):
    luma = round(1023 * signal(nits) if full else 64 + 876 * signal(nits))
    tags = {"colorspace": 9, "color_primaries": 9, "color_trc": transfer, "color_range": 1 + full}
    found = middles(flat_video("a.mp4", "libx264", (luma, 512, 512), 10, **tags))
    assert np.abs(found - [*in_srgb("srgb-linear", [light] * 3), 255]).max() < 1


@pytest.mark.parametrize(("name", "frames"), [("a.avif", 1), ("a.avif", 2), ("a.png", 1)])
def test_an_hdr_picture_keeps_its_colour(name, frames):
    wide = Color("srgb", [0.8, 0.5, 0.4]).convert("rec2020-linear").coords()
    stored = tuple(round(255 * pq(203 * share)) for share in wide)
    saved(name, "RGB", stored, frames, pnginfo=png_chunks(cICP=b"\11\20\0\1"))
    data = Path(name).read_bytes()
    Path(name).write_bytes(data.replace(b"nclx\0\1\0\15", b"nclx\0\11\0\20"))
    with Image.open(name) as image:
        # An AVIF rounds its levels, and one of PQ's is worth several of sRGB's.
        decoded = np.divide(image.getpixel((8, 8)), 255)
    right = Color("rec2100-pq", list(decoded)).convert("srgb").coords()
    assert np.abs(middles(name) - np.multiply([*right, 1], 255)).max() < 1
    assert np.array_equal(read_still(Path(name))[8, 8], middles(name)[0])
