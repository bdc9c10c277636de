"""What reads a scene makes the same of it in metres as in pixels.

Each scene is written in pixels, and `u` is the length of a pixel in the scene's own units.
"""

import pickle
from io import BytesIO
from pathlib import Path

import numpy as np
import pytest
from hearing import loudness, mixed
from helpers import edit, frame, picture, simulation
from PIL import Image

import verletcli
from verletcli import VerletWarning
from verletcli.golden.trajectories import BodyChanges, TrajectoryRecorder
from verletcli.kit import (
    Board,
    Camera,
    Circle,
    Cutout,
    Lander,
    Scene,
    Solid,
    Speaker,
    Water,
    letters,
    ring,
)

at_two_scales = pytest.mark.parametrize("metre", [0.25, 200])


def scene_in(metre, gravity=0, walls=None):
    u = 1 / (metre or 1)
    walls = walls and tuple(side * u for side in walls)
    return Scene(metre=metre, gravity=gravity * u, walls=walls), u


def board_in(metre, fill, **settings):
    class Filled(Board):
        def build(self):
            self.scene, u = scene_in(metre, **settings)
            fill(self, self.add(self.scene), u)

    return Filled


def assert_look_alike(first, second):
    """Rounding may move an edge by a fraction of a pixel here and there."""
    assert len(np.unique(first)) > 10
    assert (np.abs(first.astype(int) - second).max(axis=2) > 40).sum() <= 5


@at_two_scales
@pytest.mark.parametrize(
    "camera",
    [
        lambda ball, u: Camera(ball, zoom=2),
        lambda ball, u: Camera(ball.at(ball.x + 9 * u, ball.y), lag=0),
        lambda ball, u: Camera((50 * u, -70 * u)),
        lambda ball, u: Camera([ball, (-300 * u, 0)]),
        lambda ball, u: Camera(ball, bounds=(None, None, 700 * u, 250 * u)),
    ],
)
def test_a_camera_takes_the_same_path(metre, camera):
    def fill(board, scene, u):
        ball = scene.add(Solid(100 * u, 100 * u, radius=12 * u))
        ball.vx = 900 * u
        board.add(camera(ball, u))

    def path(metre):
        run = simulation(board_in(metre, fill, gravity=300))
        views = [run.run_to(step) or run.transform for step in range(0, 61, 10)]
        return np.array([(view.scale, *view.point(0, 0)) for view in views])

    assert path(metre) == pytest.approx(path(None), abs=1e-6)


def drop_on_the_floor(board, scene, u):
    scene.add(Solid(90 * u, 300 * u, radius=24 * u, restitution=0.5))


def drop_a_mesh(board, scene, u):
    scene.add(ring((500 * u, 300 * u), 30 * u, 12, mass=50 * u * u, pressure=1))


def drop_in_water(board, scene, u):
    scene.add(Water(300 * u))
    scene.add(Solid(500 * u, 200 * u, radius=14 * u, density=0.5))


def play_by_hand(board, scene, u):
    speaker, ball = board.add(Speaker()), scene.add(Solid(600 * u, 0, radius=9 * u))
    speaker.note("C5", (40 * u, 200 * u))
    speaker.note("G5", ball, delay=0.2)
    ball.vy = 300 * u
    Lander(ball).bounce(0.5, speaker)


@at_two_scales
@pytest.mark.parametrize("fill", [drop_on_the_floor, drop_a_mesh, drop_in_water, play_by_hand])
def test_it_sounds_the_same(metre, fill):
    settings = {"gravity": 900, "walls": (0, -100, 640, 400)}
    usual, scaled = (mixed(board_in(m, fill, **settings), duration=0.6) for m in (None, metre))
    assert loudness(usual) > 0.005
    assert loudness(scaled - usual) < 0.01 * loudness(usual)


@pytest.mark.parametrize(("metre", "mass"), [(18, 0.5), (50, 0.5), (400, 0.005), (20, 1500)])
def test_everyday_masses_are_heard_well(metre, mass):
    def drop(metre, **weight):
        scene, u = scene_in(metre, gravity=900, walls=(0, 0, 640, 400))
        scene.add(Solid(320 * u, 300 * u, radius=16 * u, **weight))
        return loudness(mixed(scene, duration=0.6))

    assert 0.5 < drop(metre, mass=mass) / drop(None) < 2


def test_a_trace_and_a_sweep_keep_small_numbers(cli):
    Path("seed.py").write_text(
        "from verletcli.kit import *\n"
        "class Seed(Board):\n"
        "    def build(self):\n"
        "        self.scene = self.add(Scene(metre=5000, gravity=0))\n"
        "        self.scene.add(Solid(0.01, 0.02, radius=0.002, mass=3e-6)).vx = 0.0012\n"
        "    def stats(self):\n"
        "        seed = self.scene.solids[0]\n"
        "        return {'energy': self.scene.energy(), 'velocity': [seed.vx, seed.vy]}\n"
    )
    row = cli("trace seed.py --bodies --csv --start 1 --duration 0").out.split()[-1].split(",")
    assert list(map(float, row[3:])) == pytest.approx([0.0112, 0.02, 0, 0.0012, 0, 0, 3e-6])
    table = cli("sweep seed.py --vary seed=1 --frames 2 --size 160x100").out
    assert table.split()[-6:] == ["2.16e-12"] * 3 + ["0.0012,0"] * 3


def recorded(metre, shift=0, growth=0, pixel=None):
    def fill(board, scene, u):
        u = pixel or u
        scene.add(Solid((101.37 + shift) * u, 90 * u, radius=(20 + growth) * u)).vx = 31 * u
        scene.add(ring((300 * u, 200 * u), 30 * u, 7))

    run = simulation(board_in(metre, fill))
    recorder = TrajectoryRecorder(run, 6)
    for step in range(7):
        run.run_to(step)
        recorder.add(run)
    return recorder.packed()


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        ({}, {"shift": 0.02}, "`solid1` is 0.0004 m further right at 0 s"),
        ({}, {"growth": 5}, "`solid1` is 0.2 m wider and 0.2 m taller at 0 s"),
        ({"metre": None}, {}, "no body is 2e-05 m or more from where it was"),
        ({"metre": 73, "pixel": 0.02}, {}, "no body is 2e-05 m or more from where it was"),
        ({"metre": 73, "pixel": 0.02}, {"shift": -50}, "`solid1` is 1 m further left at 0 s"),
    ],
)
def test_a_golden_says_what_moved_in_metres(old, new, said):
    before, after = (recorded(**{"metre": 50, **given}) for given in (old, new))
    assert BodyChanges(before, after, 1 / 60).lines() == [said]


def test_a_golden_outlines_a_body_where_it_is_drawn():
    (change,) = BodyChanges(recorded(50), recorded(50, shift=40), 1 / 60).listed
    assert change.new.corners(0)[::2] == pytest.approx(np.array([(121.37, 70), (161.37, 110)]))


def test_a_stored_golden_fails_in_metres():
    Path("drift.py").write_text(
        "from verletcli.kit import *\n"
        "class Drift(Board, duration=1):\n"
        "    def build(self):\n"
        "        scene = self.add(Scene(metre=50, gravity=0))\n"
        "        scene.add(Solid(2, 2, radius=0.4, name='ball')).vx = 1.0\n"
    )
    verletcli.add_golden("a", "drift.py", size="160x100")
    assert verletcli.check_goldens()[0].cause is None
    edit("drift.py", "1.0", "1.6")
    said = "`ball` is 0.01 m further right at 0.017 s, and up to 0.6 m away at 1 s"
    assert said in verletcli.check_goldens()[0].message


@at_two_scales
@pytest.mark.parametrize("speed", [0.6, 60])
def test_an_audit_tells_motion_by_the_pixel(metre, speed):
    def verdict(metre):
        class Blinking(Board):
            def build(self):
                scene, self.u = scene_in(metre)
                self.ball = self.add(scene).add(Solid(0, 0, radius=self.u))

            def step(self):
                self.ball.x += speed * self.u * self.dt

            def shapes(self):
                # With a new number of shapes, only the points can tell whether anything moves.
                count = round(self.time * 60) % 2
                return [Circle((320, 200), 80, self.colour["ink"])] * count

        audit = verletcli.audit(Blinking, only="reduced-motion", duration=0.2, size="160x100")
        return audit.checks["reduced-motion"].message

    assert verdict(metre) == verdict(None)


@at_two_scales
@pytest.mark.parametrize("left", [0, -900])
def test_a_bare_scene_is_framed_alike(metre, left):
    def swing(metre):
        scene, u = scene_in(metre, gravity=900, walls=(left, 0, 640, 400))
        bob = scene.add(Solid((left + 500) * u, 60 * u, radius=20 * u))
        scene.rod(bob, ((left + 300) * u, 60 * u))
        return scene

    assert_look_alike(frame(swing(metre), 0.3), frame(swing(None), 0.3))
    assert_look_alike(*(picture(BytesIO(swing(m)._repr_png_())) for m in (metre, None)))


def test_a_bare_scene_takes_its_gravity_in_metres():
    scene = Scene(metre=50)
    scene.add(Solid(1, 1, radius=0.2))
    for settings, pull in (({}, 9.81), ({"gravity": 1.62}, 1.62)):
        *_, last = verletcli.trace(scene, bodies=True, duration=1, set=settings)
        assert last["vy"] == pytest.approx(pull)
    assert "m/s²" in verletcli.info(scene)["parameters"]["gravity"]["meaning"]


def test_a_bare_pond_is_framed_alike():
    def pond(metre):
        scene, u = scene_in(metre, gravity=900)
        scene.add(Water(700 * u))
        scene.add(Solid(300 * u, 500 * u, size=(80 * u, 40 * u), density=0.4))
        return frame(scene, 1)

    assert_look_alike(pond(100), pond(None))


def cut_out(metre, make, **settings):
    scene, u = scene_in(metre, **settings)
    for body in make(Cutout(None, (320 * u, 200 * u), 260 * u)):
        scene.add(body)
    return scene


@at_two_scales
@pytest.mark.parametrize(
    "make",
    [
        Cutout.solids,
        lambda cutout: cutout.solids(joined=True),
        lambda cutout: cutout.shards(8),
        Cutout.jellies,
    ],
)
def test_a_cutout_is_drawn_alike(metre, make):
    assert_look_alike(*(frame(cut_out(m, make), field="640x400") for m in (metre, None)))


@at_two_scales
def test_a_jelly_has_the_same_points_and_springs(metre):
    usual, scaled = (cut_out(m, Cutout.jellies) for m in (None, metre))
    for was, now in zip(usual.bodies, pickle.loads(pickle.dumps(scaled)).bodies, strict=True):
        assert now.points * metre == pytest.approx(was.points)
        assert now.thickness * metre == pytest.approx(was.thickness)
        assert now.links[0].stiffness == pytest.approx(was.links[0].stiffness)


def test_a_jelly_keeps_what_it_was_given_before_it_joined():
    def jelly():
        return Cutout(None, (3, 2), 2).jellies(joined=True, thickness=0.05, friction=0.9)[0]

    plain, moved = Scene(metre=100).add(jelly()), jelly()
    moved.points = moved.points[:, ::-1] * (-1, 1)
    moved.velocities, moved.push = (2, -1), (0, 3)
    Scene(metre=100).add(moved)
    assert moved.points == pytest.approx(plain.points[:, ::-1] * (-1, 1))
    assert moved.velocities - (2, -1) == pytest.approx(0, abs=1e-9)
    assert (moved.thickness, moved.friction, moved.push) == (0.05, 0.9, (0, 3))
    pinned = jelly()
    pinned.pin(0)
    with pytest.raises(ValueError, match="add it to the scene before you pin"):
        Scene(metre=100).add(pinned)


@at_two_scales
def test_a_cutout_bursts_alike(metre):
    def burst(metre):
        scene, u = scene_in(metre)
        cutout = Cutout(None, (320 * u, 200 * u), 260 * u)
        scene.add(*cutout.solids(joined=True, fixed=True))
        scene.add(Solid(120 * u, 170 * u, radius=20 * u)).vx = 900 * u
        while not scene.hits:
            scene.step(1 / 60)
        shards = cutout.shatter(scene, scene.hits[0], 8)
        return np.array([(shard.x, shard.y, shard.vx, shard.vy) for shard in shards]) / u

    assert burst(metre) == pytest.approx(burst(None), abs=0.1)


def test_a_picture_is_blurred_by_its_size_in_pixels():
    Image.new("RGB", (40, 40), "#ff8000").save("tile.png")
    scene = Scene(metre=100)
    scene.add(*Cutout("tile.png", (3, 2), 2).solids())
    with pytest.warns(VerletWarning, match=r"tile\.png is drawn 5\.0 times as large"):
        frame(scene)


@at_two_scales
@pytest.mark.parametrize("is_one_solid", [False, True])
def test_letters_are_as_smooth(metre, is_one_solid):
    def word(metre):
        scene, u = scene_in(metre)
        row = letters("Qi", (320 * u, 200 * u), 300 * u, "centre")
        solids = [letter.solid(angle=0.1) for letter in row]
        for solid in [Solid(0, 0, parts=solids)] if is_one_solid else solids:
            scene.add(solid)
        return frame(scene, field="640x400")

    assert_look_alike(word(metre), word(None))
