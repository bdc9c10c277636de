"""Reading GIF, APNG, WebP and folders, and telling a file's format by its content."""

import struct
import sys
import zlib
from pathlib import Path

import numpy as np
import pytest
from helpers import frame, save_animation, save_folder, square_frames
from PIL import Image

import verletcli
from verletcli import VerletError
from verletcli.media.formats import read_stored

RED, GREEN, BLUE, CLEAR = [255, 0, 0, 255], [0, 255, 0, 255], [0, 0, 255, 255], [0, 0, 0, 0]


def stored(path):
    """Each frame's top row, and each frame's delay in milliseconds."""
    found = read_stored(Path(path))
    ends = [*found.starts[1:], found.length]
    delays = [(end - start) * 1000 for start, end in zip(found.starts, ends, strict=True)]
    return [load()[0].tolist() for load in found.decode()], delays


def gif(*frames):
    """Three pixels wide. A frame is a place, its entries (0 is clear), a disposal and a delay."""
    data = (
        b"GIF89a"
        + struct.pack("<HHBBB", 3, 1, 0x81, 1, 0)
        + bytes([0, 0, 0, *RED[:3], *GREEN[:3], *BLUE[:3]])
    )
    for x, entries, disposal, delay in frames:
        data += b"\x21\xf9" + struct.pack("<BBHBB", 4, disposal << 2 | 1, delay, 0, 0)
        data += struct.pack("<BHHHHBB", 0x2C, x, 0, len(entries), 1, 0, 2)
        data += (
            Image.frombytes("L", (len(entries), 1), bytes(entries)).tobytes("gif", "L", 2) + b"\0"
        )
    Path("made.gif").write_bytes(data + b";")
    return "made.gif"


def apng(*frames, default=None):
    """Three pixels wide. A frame is a place, its pixels, a disposal and a blend."""

    def chunk(kind, data):
        return (
            struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))
        )

    def packed(pixels):
        return zlib.compress(b"\0" + b"".join(map(bytes, pixels)))

    data = b"\x89PNG\r\n\x1a\n" + chunk(b"IHDR", struct.pack(">IIBB3x", 3, 1, 8, 6))
    data += chunk(b"acTL", struct.pack(">II", len(frames), 0)) + chunk(
        b"IDAT", packed(default or [RED] * 3)
    )
    for index, (x, pixels, disposal, blend) in enumerate(frames):
        control = (2 * index, len(pixels), 1, x, 0, index + 1, 0 if index else 4, disposal, blend)
        data += chunk(b"fcTL", struct.pack(">IIIIIHHBB", *control))
        data += chunk(b"fdAT", struct.pack(">I", 2 * index + 1) + packed(pixels))
    Path("made.png").write_bytes(data + chunk(b"IEND", b""))
    return "made.png"


def test_gif_disposal_transparency_and_delays():
    frames, delays = stored(
        gif(
            (0, [1, 1, 1], 1, 0),
            (0, [0, 2], 3, 1),
            (2, [3], 2, 2),
            (0, [2], 0, 250),
            (2, [3, 3], 0, 5),
        )
    )
    assert frames == [
        [RED] * 3, [RED, GREEN, RED], [RED, RED, BLUE], [GREEN, RED, CLEAR], [GREEN, RED, BLUE]
    ]  # fmt: skip
    assert delays == [100, 100, 20, 2500, 50]


def test_apng_default_image_disposal_and_blending():
    frames, delays = stored(
        apng(
            (0, [GREEN] * 3, 0, 0),
            (1, [RED], 2, 1),
            (2, [[0, 255, 0, 1]], 1, 1),
            (0, [CLEAR], 0, 0),
        )
    )
    assert frames == [[GREEN] * 3, [GREEN, RED, GREEN], [GREEN] * 3, [CLEAR, GREEN, CLEAR]]
    assert delays == [250, 20, 30, 40]


@pytest.mark.parametrize(
    ("kind", "options"), [("GIF", {}), ("PNG", {}), ("WEBP", {"lossless": True})]
)
def test_it_goes_by_content_not_by_the_ending(kind, options):
    save_animation(
        "clip.mp4", square_frames(), format=kind, duration=[100, 200, 300, 400], **options
    )
    assert stored("clip.mp4")[1] == [100, 200, 300, 400]
    assert np.array_equal(frame("clip.mp4", 0.3), square_frames()[2])


def test_a_lossy_webp_with_alpha():
    frames = np.dstack((square_frames(1)[0], square_frames(1)[0][..., 0]))
    save_animation("a.webp", [frames, frames[:, ::-1]], duration=100, quality=90)
    assert np.array_equal(
        frame("a.webp", 0.1, background="transparent")[..., 3], frames[:, ::-1, 3]
    )


def test_an_ordinary_untidy_folder():
    frames = square_frames(12, step=8, colour=(128, 128, 128))
    save_folder("é frames", frames, "frame{}.png")

    def resave(index, image, name=None, **options):
        Path(f"é frames/frame{index}.png").unlink()
        image.save(f"é frames/{name or f'frame{index}.png'}", **options)

    upright = Image.Exif()
    upright[0x0112] = 6
    resave(1, Image.fromarray(frames[1]).convert("L"), "Frame1.PNG")
    resave(2, Image.fromarray(frames[2]).quantize())
    resave(3, Image.fromarray(frames[3]).convert("RGBA"), "frame3.tif")
    resave(4, Image.fromarray(frames[4, ..., 0].astype(np.uint16) * 257))
    resave(5, Image.fromarray(np.rot90(frames[5])), exif=upright)
    resave(6, Image.fromarray(frames[6]), "frame6", format="BMP")
    for stray in (".DS_Store", "._frame1.png", "Thumbs.db", "notes.txt"):
        Path("é frames", stray).write_bytes(b"\0\1stray")
    Path("é frames/more").mkdir()
    assert np.array_equal(list(verletcli.Clip("é frames")), frames)
    assert np.array_equal(list(verletcli.Clip("é frames/frame1?.png")), frames[10:])


def test_a_folder_that_cannot_be_measured_names_the_file():
    save_folder("frames", square_frames())
    whole = Path("frames/2.png").read_bytes()
    for data, problem in (
        (b"", "is empty"),
        (whole[:70], "is truncated"),
        (whole[:-14], "is truncated"),
    ):
        Path("frames/2.png").write_bytes(data)
        with pytest.raises(VerletError, match=f"2.png {problem}"):
            verletcli.measure("frames")
    Image.new("RGB", (7, 9)).save("frames/2.png")
    with pytest.raises(VerletError, match=r"2\.png is 7x9 but 0\.png is 100x50"):
        verletcli.measure("frames")
    with pytest.raises(VerletError, match=r"1\.png has a single frame"):
        verletcli.measure("frames/1.png")
    with pytest.raises(VerletError, match="no pictures"):
        verletcli.measure("frames/*.jpg")


@pytest.mark.parametrize("name", ["a.gif", "a.apng", "a.webp", "a.mp4", "a.webm"])
def test_never_figures_from_part_of_a_file(name):
    verletcli.render("rope", name, duration=1, size="80x50")
    whole = Path(name).read_bytes()
    for length in (0, 5, 20, *range(40, len(whole), len(whole) // 23), len(whole) - 1):
        Path(name).write_bytes(whole[:length])
        with pytest.raises(VerletError, match=f"{name} is (empty|truncated|damaged)"):
            verletcli.measure(name, frames=2)


def test_a_small_file_that_claims_a_huge_picture_is_refused():
    data = bytearray(Path(gif((0, [1], 0, 9), (1, [1], 0, 9))).read_bytes())
    data[6:10] = b"\xff" * 4
    Path("huge.gif").write_bytes(data)
    with pytest.raises(VerletError, match="65535x65535 is over the limit"):
        verletcli.measure("huge.gif")


def test_without_the_video_extra_the_message_says_how_to_get_it(cli, monkeypatch):
    cli("render rope --duration 0.2 --size 32x20 --out a.mp4")
    monkeypatch.setitem(sys.modules, "av", None)
    for module in ("video_reader", "video_writer"):
        monkeypatch.delitem(sys.modules, f"verletcli.media.{module}", raising=False)
    for command in ("measure a.mp4", "render rope --out b.webm"):
        assert 'pip install ".[video]"' in cli(command, code=2).err
