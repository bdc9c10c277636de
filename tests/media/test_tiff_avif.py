"""Reading animated AVIF and the pages of a TIFF."""

from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest
from helpers import frame, save_animation, square_frames
from PIL import Image, ImageOps

import verletcli
from verletcli import VerletError
from verletcli.images.image_files import still_size
from verletcli.media.formats import read_stored

pytestmark = pytest.mark.filterwarnings("error::verletcli.VerletWarning")


def all_frames(name):
    return np.array([load()[..., :3] for load in read_stored(Path(name)).decode()])


def test_an_animated_avif_keeps_its_timing():
    save_animation("a.avif", square_frames(), duration=[100, 400, 10, 250], quality=95)
    found = read_stored(Path("a.avif"))
    assert [time * 1000 for time in (*found.starts, found.length)] == [0, 100, 500, 600, 850]
    assert np.array_equal(all_frames("a.avif") > 128, square_frames() > 128)
    assert np.array_equal(frame("a.avif", 0.55) > 128, square_frames()[2] > 128)


@pytest.mark.parametrize("options", [{}, {"compression": "tiff_lzw"}, {"big_tiff": True}])
def test_the_pages_of_a_tiff_are_frames_without_timing(options):
    save_animation("a.tiff", square_frames(), **options)
    assert np.array_equal(list(verletcli.Clip("a.tiff")), square_frames())
    found = read_stored(Path("a.tiff"))
    assert (found.timed, found.length) == (False, Fraction(4))


def test_pages_may_differ_in_depth_but_not_in_size():
    frames = square_frames(3, colour=(128, 128, 128))
    save_animation("a.tiff", [frames[0], frames[1, ..., 0] * np.uint16(257), frames[2, ..., 0]])
    assert np.array_equal(all_frames("a.tiff"), frames)
    save_animation("b.tiff", [frames[0], frames[1, :9, :7]])
    with pytest.raises(VerletError, match=r"frame 2 of b\.tiff is 7x9 but the first is 100x50"):
        read_stored(Path("b.tiff"))


def test_a_thumbnail_is_not_a_page():
    first, second = map(Image.fromarray, square_frames(2))
    small = first.reduce(5)
    small.encoderinfo = {"tiffinfo": {254: 1}}
    first.save("a.tiff", save_all=True, append_images=[small, second])
    assert np.array_equal(all_frames("a.tiff"), square_frames(2))


@pytest.mark.parametrize("orientation", range(1, 9))
@pytest.mark.parametrize("mode", ["L", "RGB", "RGBA"])
@pytest.mark.parametrize("name", ["a.tiff", "a.avif"])
def test_exif_rotation_gives_the_size_and_the_pixels(name, mode, orientation):
    image = Image.fromarray(square_frames(2)[1, 15:]).convert(mode)
    image.getexif()[0x0112] = orientation
    true = np.asarray(ImageOps.exif_transpose(image).convert("RGB")) > 128
    for count in (1, 2):
        tags = {"exif": image.getexif().tobytes()}
        if name == "a.avif" and count == 2:
            # Pillow crashes as it writes this one with EXIF.
            tags = {"xmp": f'<x tiff:Orientation="{orientation}"/>'.encode()}
        image.save(name, save_all=True, append_images=[image.copy()] * (count - 1), **tags)
        assert still_size(Path(name)) == read_stored(Path(name)).size == true.shape[1::-1]
        assert np.array_equal(all_frames(name) > 128, [true] * count)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "options"), [("a.avif", {}), ("a.tiff", {}), ("a.tiff", {"compression": "tiff_lzw"})]
)
def test_never_some_frames_of_a_truncated_file(name, options):
    save_animation(name, square_frames(step=1)[:, 18:22, :8], **options)
    whole = Path(name).read_bytes()
    # Pillow pads the end of a TIFF with up to 16 bytes.
    for length in range(0, len(whole) - 16, 3):
        Path(name).write_bytes(whole[:length])
        with pytest.raises(VerletError, match=f"{name} is (empty|truncated|damaged)"):
            all_frames(name)
