"""The mosaic's balls come to rest as the picture."""

from pathlib import Path

import numpy as np
import pytest
from helpers import frame, hashes, lines, simulation, stat
from PIL import Image

import verletcli
from verletcli.boards.mosaic import resting_places

RED, GREEN, BLUE, WHITE = (230, 40, 40), (40, 200, 80), (40, 80, 230), (255, 255, 255)
# Enough for the solver to treat them as a crowd.
FEW = {"balls": 300}
AT_REST = 6.2


def finished(**options):
    run = simulation("mosaic", **options)
    run.run_to(round(AT_REST / run.board.dt))
    return run


def colours_in(pixels, box, *shares):
    """The colour round each place, which is given in shares of the box."""
    left, top, right, bottom = box
    places = [(int(left + (right - left) * x), int(top + (bottom - top) * y)) for x, y in shares]
    return np.array([np.median(pixels[y - 5 : y + 6, x - 5 : x + 6], (0, 1)) for x, y in places])


@pytest.mark.parametrize(
    "options",
    [{}, {"dt": 0.033, "seed": 3}, {"dt": "1/144", "field": (300, 700)}, {"field": (4000, 200)}],
)
def test_the_pour_ends_where_the_look_ahead_did_and_fills_its_box(options):
    run = finished(set=FEW, **options)
    spout, places = run.board.spout, run.points()
    assert np.array_equal(places, resting_places(spout.pour))
    left, top, right, bottom = spout.pour.box
    assert len(places) == FEW["balls"]
    assert (places > (left, 0)).all()
    assert (places < (right, bottom)).all()
    assert places[:, 1].mean() == pytest.approx((top + bottom) / 2, abs=0.05 * (bottom - top))


def test_the_last_frames_are_the_picture_for_over_a_second():
    Image.fromarray(np.uint8([[RED, GREEN], [BLUE, WHITE]])).resize((300, 200), 0).save("a.png")
    options = {"set": FEW | {"image": "a.png"}}
    frames = list(verletcli.Clip("mosaic", fps=10, **options))
    assert all(np.array_equal(each, frames[-1]) for each in frames[-12:])
    box = simulation("mosaic", **options).board.spout.pour.box
    assert (box[2] - box[0]) / (box[3] - box[1]) == pytest.approx(1.5)
    quarters = [(x, y) for y in (0.3, 0.75) for x in (0.25, 0.75)]
    assert np.abs(colours_in(frames[-1], box, *quarters) - [RED, GREEN, BLUE, WHITE]).max() < 45


@pytest.mark.parametrize("theme", ["dark", "light"])
@pytest.mark.parametrize("ink", [(0, 0, 0), WHITE])
def test_a_transparent_logo_is_framed_and_stands_out(ink, theme):
    Path("a.svg").write_text(
        '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 400 100">'
        f'<circle cx="60" cy="50" r="40" fill="rgb{ink}"/></svg>'
    )
    options = {"set": FEW | {"image": "a.svg"}, "theme": theme, "reduced_motion": True}
    box = simulation("mosaic", **options).board.spout.pour.box
    assert box[2] - box[0] == pytest.approx(box[3] - box[1], rel=0.05)
    middle, corner = colours_in(frame("mosaic", **options), box, (0.5, 0.5), (0.07, 0.93))
    assert np.abs(middle - ink).max() < 45
    assert np.abs(middle - corner).min() > 130


@pytest.mark.parametrize("size", [(1, 1), (900, 2), (2, 900)])
def test_a_picture_of_any_shape_gets_a_box_that_holds_balls(size):
    Image.new("RGB", size, RED).save("a.png")
    run = finished(set={"balls": 20, "image": "a.png"})
    assert (run.board.paints[:, :3] == RED).all()
    left, top, right, bottom = run.board.spout.pour.box
    assert 1 / 6.1 < (right - left) / (bottom - top) < 6.1
    assert ((left < run.points()[:, 0]) & (run.points()[:, 0] < right)).all()


def test_it_looks_ahead_once_for_any_number_of_runs():
    resting_places.cache_clear()
    hashes("mosaic", set={"balls": 20}, script=lines("wait 0.1s", "reset"), duration=0.2)
    frame("mosaic", set={"balls": 20}, theme="light")
    assert resting_places.cache_info().misses == 1


def test_the_pointer_stirs_the_picture_but_cannot_spoil_the_pour():
    stir = lines("move @left", "down", "move @right over 0.3s", "up")
    alone = finished(set=FEW).points()
    early = lines("wait 3s", "move 200 370", "down", "move 400 300 over 1s", "up")
    assert np.array_equal(finished(set=FEW, script=early).points(), alone)
    run = finished(set=FEW, script=lines("wait 6.3s") + stir)
    assert run.stats()["whole"]
    run.run_to(420)
    assert not run.stats()["whole"]
    assert np.abs(run.points() - alone).max() > 30


def test_under_reduced_motion_it_is_the_finished_picture():
    last = frame("mosaic", 7, set=FEW)
    assert np.array_equal(frame("mosaic", set=FEW, reduced_motion=True), last)
    switch = lines("wait 1s", "set reduced_motion on")
    assert np.array_equal(frame("mosaic", 1.1, set=FEW, script=switch), last)


def test_a_rewind_takes_the_balls_back():
    script = lines("wait 1s", "reset over 0.5s")
    poured = stat("mosaic", "poured", set=FEW, script=script, duration=1.5)
    assert poured[60] > poured[75] > poured[88]


def test_workers_draw_the_same_frames():
    one, two = (list(verletcli.Clip("mosaic", set=FEW, duration=1, jobs=n)) for n in (1, 2))
    assert np.array_equal(one, two)
