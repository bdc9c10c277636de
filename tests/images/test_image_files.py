"""A file of several frames is never taken for one picture in silence."""

from pathlib import Path

import numpy as np
import pytest
from helpers import save_animation, save_folder, square_frames
from PIL import Image

import verletcli
from verletcli import VerletError, VerletWarning
from verletcli.images.image_files import read_still
from verletcli.media.formats import read_stored

pytestmark = pytest.mark.filterwarnings("error::verletcli.VerletWarning")


def all_frames(name):
    return np.array([load()[..., :3] for load in read_stored(Path(name)).decode()])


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


def test_the_notice_reaches_the_user_of_a_board():
    with pytest.warns(VerletWarning, match=r"a\.gif holds several pictures"):
        verletcli.render("flag", "out.png", at=0, size="32x20", set={"image": several("a.gif")})


def test_a_cameras_extra_views_get_one_notice_for_the_folder():
    Path("frames").mkdir()
    for index in range(3):
        several("a.mpo").rename(f"frames/{index}.jpg")
    with pytest.warns(VerletWarning, match=r"0\.jpg, like 2 more, holds several") as caught:
        assert len(all_frames("frames")) == 3
    assert len(caught) == 1
