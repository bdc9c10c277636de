"""`Water` has no ends."""

import numpy as np
import pytest
from scenes import DT, run

import verletcli
from verletcli.kit import Board, Camera, Scene, Solid, Water


@pytest.mark.parametrize(
    ("field", "x", "zoom"),
    [("1600x400", None, 1), ("640x400", -5000, 1), ("640x400", 90_000, 3), ("640x400", 0, 1e-4)],
)
def test_it_fills_the_width_of_any_view(field, x, zoom):
    class Sea(Board):
        def build(self):
            self.add(Scene()).add(Water(200, colour="#0000ff"))
            if x is not None:
                self.add(Camera((x, 200), zoom=zoom))

    pixels = verletcli.Clip(Sea, field=field, jobs=1)[0].astype(int)
    is_blue = pixels[..., 2] > pixels[..., 0] + 40
    assert is_blue[-len(pixels) // 3 :].all()
    assert not is_blue[: len(pixels) // 3].any()


def dropped_at(x):
    scene = Scene()
    water = scene.add(Water(200, waves=0))
    scene.add(Solid(x, 100, radius=20, density=3))
    return scene, water


def ripples(water, x):
    return np.array([water.height(x + aside) - 200 for aside in range(-200, 201, 8)])


@pytest.mark.parametrize("x", [-4000, 0, 640, 80_000])
def test_a_splash_is_the_same_anywhere(x):
    (scene, water), (middle, known) = dropped_at(x), dropped_at(320)
    for each in (scene, middle):
        run(each, 1)
    assert [splash.x for splash in water.splashes] == [x]
    assert np.ptp(ripples(known, 320)) > 3
    assert ripples(water, x) == pytest.approx(ripples(known, 320), abs=1e-6)


def test_ripples_far_away_are_rewound_and_are_forgotten_once_they_die():
    scene, water = dropped_at(-4000)
    size = sum(array.size for array in water.state())
    run(scene, 1)
    state, then = [array.copy() for array in scene.state()], ripples(water, -4000)
    run(scene, 11)
    assert sum(array.size for array in water.state()) == size
    scene.restore(state)
    assert np.array_equal(ripples(water, -4000), then)


@pytest.mark.parametrize("x", [-3000.5, 9000.5])
def test_the_swell_goes_on_and_a_ray_meets_it(x):
    scene = Scene()
    water = scene.add(Water(200))
    scene.step(DT)
    assert np.ptp(ripples(water, x)) > 5
    for aside in (0, 300):
        hit = scene.ray((x, 0), (x + aside, 400))
        assert hit.body is water
        assert hit.y == pytest.approx(water.height(hit.x))
