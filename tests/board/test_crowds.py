"""Many solids are drawn, named and recorded without a Python call for each."""

import gc
import random
import sys
import tracemalloc
import weakref

import numpy as np
import pytest
from helpers import frame, simulation

import verletcli
from verletcli.board import solid_looks
from verletcli.board.scene_renderer import scene_shapes
from verletcli.board.solid_renderer import BodyColours, sensor_shapes
from verletcli.drawing import colours
from verletcli.drawing.raster import Canvas
from verletcli.golden.trajectories import TrajectoryRecorder
from verletcli.kit import Board, Camera, Cutout, Scene, Solid, Trail, chain

NAMED = colours.resolve({}, "dark", {})
CANVAS = Canvas((200, 120), (200, 120), NAMED["background"])
KINDS = (
    {},
    {"colour": None},
    {"fixed": True},
    {"sensor": True},
    {"radius": None, "size": (3, 4)},
    {"radius": None, "corners": [(0, 0), (3, 0), (0, 3)]},
)


def drawn(scene, named=NAMED):
    return CANVAS.draw(list(scene_shapes(scene, named)))


def calls_in(action):
    calls = []
    sys.setprofile(lambda _, event, __: event == "call" and calls.append(event))
    try:
        action()
    finally:
        sys.setprofile(None)
    return len(calls)


def turnover(count, swapped=1):
    class Turnover(Board):
        """Swaps its oldest solids for new ones at each step."""

        def build(self):
            self.scene, self.made = self.add(Scene(gravity=0)), 0
            hero = self.scene.add(Solid(-20, -20, radius=7, name="hero"))
            self.scene.add(chain((-90, -50), (-40, -50), 5))
            self.add(Trail(hero))
            self.add(Camera((320, 200), zoom=0.9))
            for _ in range(count):
                self.make()

        def make(self):
            down, across = divmod(self.made % count, 70)
            look = {"radius": 2, "colour": (across, down, 9, 255)} | KINDS[self.made % len(KINDS)]
            self.scene.add(Solid(9 * across, 9 * down, **look))
            self.made += 1

        def step(self):
            for old in self.scene.solids[1 : 1 + swapped]:
                self.scene.remove(old)
                self.make()
            super().step()

    return Turnover


def test_a_frame_takes_no_more_calls_for_ten_times_the_solids():
    def calls(count):
        run = simulation(turnover(count))
        for step in (1, 2, 3):
            run.run_to(step)
            made = calls_in(lambda: run.canvas().draw_list(run.display_list()))
        return made

    assert calls(2000) < calls(200) + 100


def test_a_golden_looks_at_no_unnamed_body_in_a_step_that_it_leaves_out():
    run = simulation(turnover(3000))
    recorder = TrajectoryRecorder(run, 600)
    for step in range(10):
        run.run_to(step)
        made = calls_in(lambda: recorder.add(run))
    assert made < 150


def test_a_trace_remembers_nothing_of_bodies_that_have_left():
    rows = verletcli.trace(turnover(20, swapped=20), bodies=True, duration=60)

    def bytes_held_at(step):
        assert any(row["step"] == step for row in rows)
        gc.collect()
        return tracemalloc.get_traced_memory()[0]

    tracemalloc.start()
    try:
        early, late = bytes_held_at(30), bytes_held_at(130)
    finally:
        tracemalloc.stop()
    # 2,000 bodies have come and gone, and a name alone would take 50 bytes.
    assert late - early < 2000 * 25


@pytest.mark.parametrize("seed", range(3))
def test_remembered_looks_follow_every_change(seed):
    dice, scene, named = random.Random(seed), Scene(), dict(NAMED)
    changes = {
        "colour": (None, "ink", "red", "transparent", (9, 200, 9, 128)),
        "radius": (2, 5, 9),
        "fixed": (True, False),
        "sensor": (True, False),
        "mass": (1, np.inf),
        "belt": (0, 30),
        "x": (20, 150),
    }
    for _ in range(80):
        for _ in range(dice.randrange(3)):
            scene.add(Solid(dice.uniform(0, 200), dice.uniform(0, 120), radius=dice.uniform(2, 9)))
        for solid in dice.sample(scene.solids, min(dice.randrange(3), len(scene.solids))):
            scene.remove(solid)
            if dice.random() < 0.4:
                solid.colour = dice.choice(changes["colour"])
                scene.add(solid)
        if scene.solids and dice.random() < 0.5:
            name = dice.choice(list(changes))
            setattr(dice.choice(scene.solids), name, dice.choice(changes[name]))
        if dice.random() < 0.1:
            named["ink"] = (dice.randrange(256), dice.randrange(256), 0, 255)
        remembered = drawn(scene, named)
        solid_looks._cache.clear()
        assert np.array_equal(remembered, drawn(scene, named))


def test_a_cutout_does_not_keep_its_solids_alive():
    cutout = Cutout(None, (100, 100), 80)
    watched = [
        weakref.ref(solid) for joined in (False, True) for solid in cutout.solids(joined=joined)
    ]
    gc.collect()
    assert {each() for each in watched} == {None}


def test_drawing_does_not_keep_a_scene_alive():
    scene = Scene()
    scene.add(Solid(9, 9, radius=5))
    drawn(scene)
    watched = weakref.ref(scene)
    del scene
    gc.collect()
    assert watched() is None


@pytest.mark.parametrize("radius", [0.8, 2, 3.9])
@pytest.mark.parametrize("with_large", [False, True])
def test_a_tiny_ball_adds_its_own_colour_over_its_own_area(radius, with_large):
    scene, paint = Scene(), np.array((250, 120, 40))
    scene.add(Solid(20.3, 20.6, radius=radius, colour=(*paint.tolist(), 255)))
    if with_large:
        scene.add(Solid(100, 100, radius=20))
    light = frame(scene, field="640x400", background="black")[:40, :40].sum(axis=(0, 1))
    assert light == pytest.approx(paint * np.pi * radius**2, rel=0.02)


def test_round_sensors_look_the_same_together_as_alone():
    scene = Scene()
    for n, colour in enumerate((None, "gold", None, (200, 9, 9, 99))):
        scene.add(Solid(25 + 47 * n, 60, radius=9 + n % 2 * 9, angle=n, colour=colour, sensor=True))
    alone = [shape for each in scene.solids for shape in sensor_shapes(each, BodyColours(NAMED))]
    assert np.abs(drawn(scene).astype(int) - CANVAS.draw(alone)).max() <= 1
