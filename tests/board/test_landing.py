import math

import pytest

from verletcli.kit import Lander, Scene, Solid


def test_a_lander_bounces_and_rocks_back_to_its_home():
    scene, dt = Scene(damping=1), 1 / 60
    lander = Lander(scene.add(Solid(50, 200, size=(20, 10), angle=0.5)))
    lander.put((80, 0, 0.9 + 3 * math.tau), (0, 0, 0))
    lander.unwind()
    assert lander.solid.angle == pytest.approx(0.9)
    rebounds = []
    for _ in range(180):
        scene.step(dt)
        lander.rock(20, 0.5, dt, sideways=True)
        if lander.solid.y > lander.home[1]:
            lander.bounce(0.5)
            rebounds.append(lander.solid.vy)
    assert rebounds[0] == pytest.approx(-0.5 * math.sqrt(2 * 900 * 200), rel=0.03)
    assert lander.pose == pytest.approx((50, 200, 0.5), abs=0.2)
    assert lander.in_field([(10, 0)])[0] == pytest.approx((58.8, 204.8), abs=0.2)
