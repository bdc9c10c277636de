"""A machine on a board: its picture, its rewind, dragging it, and reduced motion."""

import numpy as np
import pytest
from helpers import frame, hashes, lines, simulation

from verletcli.kit import Board, Fluid, Scene, Solid


class Works(Board):
    def build(self):
        self.scene = scene = self.add(Scene(walls=(0, 0, 640, 400), attraction=1))
        weights = [scene.add(Solid(x, 200, size=(30, 30))) for x in (40, 120)]
        scene.pulley(*weights, over=((40, 30), (120, 30)))
        scene.slider(scene.add(Solid(300, 60, size=(30, 30), name="piston")), (300, 60))
        gears = [scene.add(Solid(x, 200, radius=30, colour="red")) for x in (250, 310)]
        for gear, motor in zip(gears, (2, None), strict=True):
            scene.hinge(gear, (gear.x, gear.y), motor=motor)
        scene.gear(*gears)
        self.rod = scene.rod(scene.add(Solid(450, 100, radius=10)), (450, 20), breaks=1000)
        scene.add(Solid(300, 380, size=(200, 20), fixed=True, belt=60))
        scene.add(Solid(560, 60, radius=40, thickness=10, colour="red")).push = (0, -900)
        scene.add(Fluid()).pour((580, 300), (0, 100))


def is_red(pixels):
    red, green, _ = np.moveaxis(pixels[..., :3].astype(int), -1, 0)
    return red > green + 100


@pytest.mark.parametrize("theme", ["dark", "light"])
def test_rings_have_holes_and_gears_have_teeth(theme):
    red = is_red(np.asarray(frame(Works, theme=theme)))
    assert (red[60, 560], red[60, 560 + 35], red[60 - 35, 560]) == (False, True, True)
    angles = np.linspace(1, 5.3, 400)
    rim = red[
        np.round(199.5 + 31 * np.sin(angles)).astype(int),
        np.round(249.5 + 31 * np.cos(angles)).astype(int),
    ]
    assert 0.2 < rim.mean() < 0.6


def test_a_broken_joint_is_not_drawn_and_a_belt_is_seen_to_run():
    first, later = (np.asarray(frame(Works, at=at)) for at in (0, 0.2))
    assert np.ptp(first[50, 445:456, 0]) > 50
    assert np.ptp(later[50, 445:456, 0]) < 20
    assert np.array_equal(first[376:384, 220:380], later[376:384, 220:380])
    assert not np.array_equal(first[370:374, 220:380], later[370:374, 220:380])


def test_a_rewind_ends_with_the_first_picture():
    script = lines("wait 1s", "reset over 1s")
    run = simulation(Works, script=script)
    run.run_to(60)
    assert run.board.rod.broken
    run.run_to(119)
    assert not run.board.rod.broken
    first, last = (np.asarray(frame(Works, at=at, script=script)) for at in (0, 119 / 60))
    assert np.array_equal(first, last)


@pytest.mark.parametrize("reduced_motion", [False, True])
def test_a_piston_can_be_dragged_only_along_its_axis(reduced_motion):
    script = lines("move @piston", "down", "move by 80 50 over 0.5s")
    run = simulation(Works, script=script, reduced_motion=reduced_motion)
    run.run_to(90)
    assert run.points()[2] == pytest.approx((380, 60), abs=1)


def test_under_reduced_motion_nothing_runs_by_itself():
    assert len(set(hashes(Works, reduced_motion=True, duration=1))) == 1
    assert np.array_equal(*(frame(Works, at=at, reduced_motion=True) for at in (0, 1)))


class Visitors(Board):
    def build(self):
        self.scene = self.add(Scene(gravity=0, damping=1))
        self.balls = [self.scene.add(Solid(100 * n, 100, radius=20)) for n in (1, 2, 3)]
        self.scene.add(Solid(0, 300, radius=5, colour="grey")).vx = 100

    def step(self):
        super().step()
        if round(self.time / self.dt) == 30:
            self.scene.remove(self.balls[0])
            self.scene.add(Solid(500, 100, radius=20, colour="red"))


def test_solids_keep_their_colours_when_another_is_removed():
    before, after = (np.asarray(frame(Visitors, at=at)) for at in (0, 1))
    assert np.array_equal(before[70:130, 170:330], after[70:130, 170:330])
    assert not np.array_equal(before[100, 100], after[100, 100])


def test_a_rewind_hides_a_body_from_before_it_was_added():
    script = lines("wait 1s", "reset over 1s")
    seen = [is_red(np.asarray(frame(Visitors, at=at, script=script)))[90, 500] for at in (1.3, 1.7)]
    assert seen == [True, False]


@pytest.mark.parametrize("reduced_motion", [False, True])
def test_a_scene_can_run_ahead_of_its_first_frame(reduced_motion):
    class Late(Board):
        def build(self):
            scene = self.add(Scene(damping=1))
            scene.add(Solid(100, 0, radius=5))
            scene.run_ahead(0.5)

    run = simulation(Late, reduced_motion=reduced_motion)
    assert run.points()[0] == pytest.approx((100, 900 * 0.5 * 0.5 / 2))


def test_running_ahead_can_add_bodies_at_a_step_of_its_own():
    scene = Scene()
    scene.run_ahead(
        0.3, dt=0.1, before_step=lambda: scene.add(Solid(50 * len(scene.solids), 0, radius=5))
    )
    assert scene.positions()[:, 1] == pytest.approx([450 * t * t for t in (0.3, 0.2, 0.1)])
