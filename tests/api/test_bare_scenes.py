"""A scene with no board, as a source and in a notebook."""

import threading
from copy import deepcopy
from io import BytesIO

import numpy as np
import pytest
from helpers import decoded, frame, hashes, lines, picture, points

import verletcli
from verletcli import VerletError, VerletWarning
from verletcli.kit import Board, Fluid, Scene, Solid, Water


def ball_at(x, y, **settings):
    scene = Scene(**settings)
    scene.add(Solid(x, y, radius=20, colour="#ff0000", name="ball"))
    return scene


def red_in(pixels):
    """The (x, y) of each pixel of a red ball."""
    return np.argwhere((pixels[..., 0] > 150) & (pixels[..., 1] < 70))[:, ::-1]


def still(scene):
    return picture(BytesIO(scene._repr_png_()))


def test_a_scene_shows_itself_as_it_is_now():
    scene = ball_at(100, 100)
    assert red_in(still(scene)).mean(axis=0) == pytest.approx((100, 100), abs=4)
    for _ in range(30):
        scene.step(1 / 60)
    assert red_in(still(scene)).mean(axis=0) == pytest.approx((100, scene.solids[0].y), abs=4)


def test_an_empty_scene_shows_an_empty_field():
    assert still(Scene()).shape == (400, 640, 3)


@pytest.mark.parametrize("fixed", [False, True])
@pytest.mark.parametrize("place", [(-900, -700), (1500, 100), (320, 445), (0, 0)])
def test_a_body_outside_the_field_is_in_view(place, fixed):
    scene = ball_at(320, 200, gravity=0)
    scene.solids[0].colour = "#0000ff"
    scene.add(Solid(*place, radius=20, colour="#ff0000", fixed=fixed))
    pixels = still(scene)
    assert len(red_in(pixels)) > 50
    assert ((pixels[..., 2] > 150) & (pixels[..., 0] < 70)).sum() > 50


def test_an_endless_floor_does_not_shrink_the_view_to_nothing():
    scene = ball_at(3000, 900)
    scene.add(Solid(0, 1100, size=(100_000, 40), fixed=True, colour="#00ff00"))
    pixels = still(scene)
    assert len(red_in(pixels)) > 700
    assert (pixels[..., 1] > 200).all(axis=1).any()


def test_a_tap_and_deep_water_are_framed():
    scene = Scene()
    scene.add(Fluid(colour="#ff0000")).pour((-500, -500), (0, 100))
    assert len(red_in(frame(scene, 0.3))) > 100
    scene = ball_at(320, 900)
    scene.add(Water(1000, colour="#0000ff"))
    red, _, blue = still(scene)[-2, 320].astype(int)
    assert blue > red + 40


def test_a_clip_keeps_a_swing_in_view():
    scene = ball_at(600, 0, damping=1)
    scene.rod(scene.solids[0], (0, 0))
    seen = [red_in(pixels) for pixels in verletcli.Clip(scene, fps=5)]
    assert min(map(len, seen)) > 100
    assert np.ptp([spots[:, 0].mean() for spots in seen]) > 400


def test_a_given_field_is_the_view():
    scene = ball_at(1000, 700)
    pixels = frame(scene, field=(1200, 800))
    assert red_in(pixels).mean(axis=0) == pytest.approx((1000, 700), abs=4)
    with pytest.warns(VerletWarning, match="leave out `field`"):
        assert not len(red_in(frame(scene, field=(300, 300))))


def test_every_call_runs_a_copy():
    scene = ball_at(900, 100, walls=(0, 0, 1000, 500))
    twin = deepcopy(scene)
    assert verletcli.render(scene, duration=0.5).paths[0].name == "scene.gif"
    assert len(decoded("scene.gif")[0]) == 15
    measured = verletcli.measure(scene, frames=3)
    assert (measured.source, measured.moving_gaps) == ("scene", 2)
    assert measured.to_dict() == verletcli.measure(scene, frames=3).to_dict()
    assert hashes(scene, duration=1) == hashes(scene, duration=1)
    still(scene)
    traced = points(scene, duration=1)[-1]
    for _ in range(60):
        scene.step(1 / 60)
        twin.step(1 / 60)
    assert scene.positions().tolist() == twin.positions().tolist() == traced.tolist()


def test_a_clip_keeps_the_scene_that_it_was_given():
    scene = ball_at(100, 100)
    clip = verletcli.Clip(scene, duration=0.2)
    before = clip[-1]
    scene.solids[0].x = 500
    assert np.array_equal(clip[-1], before)


@pytest.mark.parametrize(
    "settings", [{"gravity": 9000, "damping": 0.3}, {"gravity": (50, -20)}, {"gravity": -5}, {}]
)
def test_its_own_gravity_and_damping_hold(settings):
    scene = ball_at(100, 100, **settings)
    traced = points(scene, duration=0.5)[-1]
    for _ in range(30):
        scene.step(1 / 60)
    assert traced.tolist() == scene.positions().tolist()


def test_a_scene_from_a_board_keeps_that_boards_gravity():
    scenes = []

    class Moon(Board):
        def build(self):
            scenes.append(self.add(ball_at(100, 100)))

    steps = verletcli.trace(Moon, set={"gravity": 150}, duration=0.5)
    assert hashes(scenes[0], duration=0.5) == [step.hash for step in steps]


def test_gravity_can_be_set_and_swept_unless_it_is_a_pair():
    scene = ball_at(100, 100, gravity=500)
    assert points(scene, set={"gravity": 0}, duration=0.5)[-1].tolist() == [[100, 100]]
    rows = verletcli.sweep(scene, "gravity", [0, 900], frames=3, size="64x40")
    assert [row.measurement.moving_gaps for row in rows] == [0, 2]
    with pytest.raises(VerletError, match="scene parameter 'gravity'"):
        verletcli.trace(ball_at(0, 0, gravity=(1, 1)), set={"gravity": 0})


def test_a_scene_can_be_audited():
    found = verletcli.audit(ball_at(100, 100), duration=0.5, size="64x40")
    assert (found.source, found.ok) == ("scene", True)


@pytest.mark.parametrize("place", [(100, 100), (-4000, 900)])
@pytest.mark.parametrize("reset", ["reset", "reset over 0.2s"])
def test_a_script_drags_a_named_solid_and_resets(place, reset):
    script = lines("move @ball", "down", "move 500 200 over 0.3s", "wait 0.2s", "up", reset)
    path = points(ball_at(*place, gravity=0), script=script, duration=1)[:, 0]
    assert path[29, 0] > place[0] + 150
    assert path[-1].tolist() == list(place)


def test_a_scene_that_cannot_run_gets_a_clear_error():
    # A wrong value is refused as it is set, unless it is put into a list in place.
    windy, walled = ball_at(100, 100, wind=[0, 0]), ball_at(100, 100, walls=[0, 0, 640, 400])
    windy.wind[0], walled.walls[2] = "north", -1
    with pytest.raises(VerletError, match="cannot run a copy of the scene: walls"):
        verletcli.Clip(walled)
    with pytest.raises(VerletError, match="cannot run a copy of the scene: wind"):
        verletcli.measure(windy)
    scene = ball_at(100, 100)
    scene.solids[0].lock = threading.Lock()
    with pytest.raises(VerletError, match=r"cannot run a copy of the scene: .*lock"):
        verletcli.trace(scene)
