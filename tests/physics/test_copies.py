"""A copy or a pickle of a scene steps to the same bits as the scene."""

import copy
import os
import pickle
import subprocess
import sys

import pytest
from helpers import simulation

from verletcli.kit import Fluid, Scene, Solid, Water, block, chain, ring

COPIERS = pytest.mark.parametrize(
    "copied",
    [copy.deepcopy, lambda value: pickle.loads(pickle.dumps(value))],
    ids=["deepcopy", "pickle"],
)


def bits_after(scene, steps):
    for _ in range(steps):
        scene.step(1 / 60)
    return [array.tobytes() for array in scene.state()]


def pile():
    scene = Scene(walls=(0, 0, 400, 300))
    for level in range(4):
        scene.add(Solid(100 + level, 289 - 21 * level, size=(40, 20)))
    scene.add(ring((300, 270), 25, 10, pressure=1, mass=30))
    return scene


def medley():
    scene = pile()
    scene.add(Solid(200, 280, size=(10, 40), fixed=True))
    scene.add(Fluid(block((10, 270), (60, 300), 10), spacing=10))
    line = scene.add(chain((180, 40), (260, 40), 6, mass=50, tear=3))
    line.pin(0)
    scene.hinge(scene.add(Solid(270, 40, radius=10)), line.at(-1), limits=(-2, 2))
    return scene


@COPIERS
@pytest.mark.parametrize("steps", [0, 20, 400], ids=["new", "settling", "asleep"])
def test_a_pile_and_its_twin_step_alike(copied, steps):
    scene = pile()
    bits_after(scene, steps)
    twin = copied(scene)
    assert bits_after(twin, 10) == bits_after(scene, 10)
    for each in (twin, scene):
        each.solids[3].vx = 200
    assert bits_after(twin, 20) == bits_after(scene, 20)


@COPIERS
@pytest.mark.parametrize("held", [(103, 226), (228, 45), (30, 290), (300, 250)])
def test_a_twin_carries_the_hand_and_changes_that_are_not_yet_stepped(copied, held):
    scene = medley()
    bits_after(scene, 3)
    scene.hold(*held)
    scene.drag(150, 150)
    bits_after(scene, 3)
    scene.solids[0].density = 5
    scene.solids[4].x += 2
    twin = copied(scene)
    for each in (twin, scene):
        each.solids[4].x += 2
    assert bits_after(twin, 5) == bits_after(scene, 5)
    scene.remove(scene.solids[1])
    scene.rope(scene.add(Solid(50, 50, radius=8)), (50, 0))
    twin = copied(scene)
    for each in (twin, scene):
        each.let_go(100, 0)
    assert bits_after(twin, 5) == bits_after(scene, 5)


@COPIERS
def test_a_twin_makes_the_splash_that_is_due(copied):
    scene = Scene()
    scene.add(Water(100))
    scene.add(Solid(200, 40, radius=10)).vy = 400
    for _ in range(15):
        twin = copied(scene)
        assert bits_after(twin, 1) == bits_after(scene, 1)
    assert scene.bodies[0].splashes


@COPIERS
def test_a_copy_of_one_body_is_in_no_scene(copied):
    scene = medley()
    scene.add(Water(900))
    before, other = bits_after(scene, 2), Scene()
    for body in scene.bodies:
        other.add(copied(body))
    bits_after(other, 2)
    assert bits_after(scene, 0) == before


@COPIERS
def test_a_body_that_keeps_its_scene_is_copied_with_it(copied):
    scene = pile()
    bits_after(scene, 2)
    box = scene.solids[3]
    box.home = scene
    twin = copied(box)
    twin.vx = box.vx = 90
    assert bits_after(twin.home, 5) == bits_after(scene, 5)
    assert twin.x == box.x


DROP = """
from verletcli.kit import Board, Scene, Solid

class Drop(Board):
    def build(self):
        self.scene = self.add(Scene())
        self.scene.add(Solid(0, 0, radius=5))
"""


@COPIERS
def test_a_twin_keeps_what_its_board_gave_it(copied, tmp_path):
    (file := tmp_path / "drop.py").write_text(DROP)
    scene = simulation(file, set={"gravity": 123}).board.scene
    twin = copied(scene)
    assert bits_after(twin, 5) == bits_after(scene, 5)
    assert (twin.gravity, twin.energy()) == (123, scene.energy())


def test_a_pickle_steps_alike_in_an_interpreted_process():
    scene = medley()
    bits_after(scene, 5)
    program = (
        "import pickle, sys; scene = pickle.load(sys.stdin.buffer); scene.step(1 / 60); "
        "pickle.dump(scene, sys.stdout.buffer)"
    )
    done = subprocess.run(
        [sys.executable, "-c", program],
        input=pickle.dumps(scene),
        stdout=subprocess.PIPE,
        env=os.environ | {"VERLETCLI_INTERPRET": "1"},
        check=True,
    )
    assert bits_after(pickle.loads(done.stdout), 4) == bits_after(scene, 5)
