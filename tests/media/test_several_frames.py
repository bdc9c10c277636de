"""What imageio reads, and the rule that several frames are never taken for one in silence."""

import subprocess
import sys
from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest
from helpers import frame, save_animation, save_folder, square_frames
from PIL import Image, ImageOps

import verletcli
from verletcli import VerletError, VerletWarning
from verletcli.images.image_files import read_still, still_size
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


def several(name):
    if name.startswith("joined"):
        Image.fromarray(square_frames()[0]).save(name)
        Path(name).write_bytes(Path(name).read_bytes() * 2)
    else:
        save_animation(name, square_frames())
    return Path(name)


ANIMATED = ["a.gif", "a.png", "a.webp", "a.avif", "a.tiff"]
JOINED = ["joined.jpg", "joined.png", "joined.ppm"]


@pytest.mark.parametrize("name", ANIMATED + JOINED)
def test_several_frames_in_a_folder_are_an_error(name):
    save_folder("frames", square_frames())
    several(name).rename(Path("frames", name))
    with pytest.raises(VerletError, match=f"{name} holds several frames"):
        verletcli.measure("frames")


@pytest.mark.parametrize("name", JOINED)
def test_pictures_joined_end_to_end_are_an_error(name):
    with pytest.raises(VerletError, match=f"{name} holds several frames"):
        read_stored(several(name))


@pytest.mark.parametrize("name", [*ANIMATED, *JOINED, "a.mpo"])
def test_several_frames_as_a_picture_get_a_notice(name):
    with pytest.warns(VerletWarning, match=f"{name} holds several pictures"):
        assert np.array_equal(read_still(several(name))[..., :3] > 128, square_frames()[0] > 128)
    with pytest.warns(VerletWarning, match=f"{name} holds several pictures"):
        verletcli.render("flag", "out.png", at=0, size="32x20", set={"image": name})


def test_a_cameras_extra_views_get_one_notice_for_the_folder():
    Path("frames").mkdir()
    for index in range(3):
        several("a.mpo").rename(f"frames/{index}.jpg")
    with pytest.warns(VerletWarning, match=r"0\.jpg, like 2 more, holds several") as caught:
        assert len(all_frames("frames")) == 3
    assert len(caught) == 1


@pytest.mark.parametrize("line", ["--help", "render rope --duration 0.1 --size 32x20"])
def test_imageio_is_imported_only_for_its_files(line):
    code = f"import sys, verletcli.cli as c; c.run({line.split()}); print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert "verletcli.cli" in modules
    assert "imageio" not in modules
