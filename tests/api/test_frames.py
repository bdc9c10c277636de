"""Rendering frames that a program supplies, and indexing a clip."""

import itertools
import tracemalloc
from pathlib import Path

import numpy as np
import pytest
from helpers import decoded, picture, save_animation, square_frames
from PIL import Image

import verletcli
from verletcli import VerletError

SQUARES = square_frames(6)


def test_one_pass_of_a_generator_serves_every_output():
    def reusing_one_buffer():
        buffer = np.empty_like(SQUARES[0])
        for pixels in SQUARES:
            buffer[:] = pixels
            yield buffer

    outs = ["a.apng", "a.gif", "a.png"]
    verletcli.render(reusing_one_buffer(), outs, fps=10, at=0.3, sheet="s.png", max_size="9kB")
    for path in outs[:2]:
        frames, delays = decoded(path)
        assert np.array_equal(frames, SQUARES)
        assert delays == [100] * 6
    assert np.array_equal(picture("a.png"), SQUARES[3])


def test_endless_frames_stop_at_the_duration_or_the_still():
    images = itertools.cycle(map(Image.fromarray, SQUARES))
    verletcli.render(images, "a.apng", fps=10, start=0.2, duration=0.4, speed=2, size="50x25")
    assert np.shape(decoded("a.apng")[0]) == (2, 25, 50, 3)
    assert verletcli.render(itertools.cycle(SQUARES), at=1).paths == (Path("frames.png"),)


@pytest.mark.slow
def test_frames_are_not_held_in_memory():
    frames = (np.full((400, 400, 3), n % 256, np.uint8) for n in range(300))
    tracemalloc.start()
    verletcli.render(frames, "a.gif")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 300 * 400 * 400


def test_a_clip_keeps_its_rate_its_transparency_and_its_file():
    clip = verletcli.Clip("title", fps=10, duration=0.4, size="80x50", background="transparent")
    verletcli.render(clip[::2], "a.apng")
    frames, delays = decoded("a.apng", "RGBA")
    assert (delays, frames[0][0, -1, 3]) == ([200, 200], 0)
    with pytest.raises(VerletError, match=r"a\.apng"):
        verletcli.render(verletcli.Clip("a.apng")[::-1], "a.apng")


@pytest.mark.parametrize(
    ("frames", "options", "message"),
    [
        ([], {}, "no frames"),
        (SQUARES[0], {}, "is one colour frame"),
        ([SQUARES[0], SQUARES[1, :9]], {}, "frame 1 is 100x9, but the first is 100x50"),
        (SQUARES / 255, {}, "not float64"),
        (["rope", "flag"], {}, "one source, or frames"),
        (SQUARES, {"seed": 1}, "--seed does not apply"),
        (SQUARES, {"duration": 9}, "past its end"),
    ],
)
def test_bad_frames_are_refused(frames, options, message):
    with pytest.raises(VerletError, match=message):
        verletcli.render(frames, "a.gif", **options)
    assert not list(Path().iterdir())


@pytest.mark.parametrize("is_board", [True, False])
@pytest.mark.slow
def test_a_clip_is_indexed_as_a_list_is(is_board):
    source = "title" if is_board else save_animation("a.apng", square_frames(8), duration=200)
    clip = verletcli.Clip(source, start=0.1, duration=1.4, size="64x40", jobs=1)
    frames = list(clip)
    for index in (0, 17, -1, -42, np.int64(5)):
        assert np.array_equal(clip[index], frames[index])
    for part in (np.s_[3:9], np.s_[-5:], np.s_[::7], np.s_[::-1], np.s_[30:2:-9], np.s_[9:3]):
        assert len(clip[part]) == len(frames[part])
        assert np.array_equal(list(clip[part]), frames[part])
    assert np.array_equal(clip[10:][::2][-1], frames[10:][::2][-1])
    assert np.array_equal(next(reversed(clip)), frames[-1])
    assert clip[::3].fps == 10
    assert clip[:3]._repr_html_().startswith("<img")
    for index in (42, -43):
        with pytest.raises(IndexError, match=f"42 frames has no frame {index}"):
            clip[index]
    with pytest.raises(TypeError):
        clip[0.5]
