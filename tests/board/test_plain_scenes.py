"""A scene that its board does nothing to draw still looks finished."""

import copy
import itertools
import pickle

import numpy as np
import pytest
from coloraide import Color
from helpers import frame

from verletcli.drawing import colours
from verletcli.kit import Board, Camera, Scene, Solid, Stroke, ground

DT = 1 / 60
NAMED = colours.resolve({}, "dark", {})
FIXTURE = NAMED["fixture"][:3]


def picture(scene, shapes=Board.shapes, zoom=None, **options):
    """Draws a scene as it is now, on a plain background."""

    class Still(Board):
        def build(self):
            self.add(copy.deepcopy(scene))
            if zoom:
                self.add(Camera((320, 200), zoom=zoom))

    Still.shapes = shapes
    return frame(Still, colour={"dots": "transparent"}, **options).astype(int)


def inked(pixels):
    return (pixels != NAMED["background"][:3]).any(axis=2)


def row_of_balls(count):
    scene = Scene(gravity=0)
    return scene, [scene.add(Solid(20 + 20 * n, 50, radius=3.5)) for n in range(count)]


def paints(scene, balls, **options):
    pixels = picture(scene, **options)
    return [tuple(pixels[50, round(ball.x)].tolist()) for ball in balls]


@pytest.mark.parametrize("theme", colours.THEMES)
def test_a_dozen_solids_can_be_told_apart(theme):
    named = colours.resolve({}, theme, {})
    *dozen, fixture, background = (
        Color("srgb", np.divide(paint[:3], 255))
        for paint in (
            *paints(*row_of_balls(12), theme=theme),
            named["fixture"],
            named["background"],
        )
    )
    apart = [a.delta_e(b, method="2000") for a, b in itertools.combinations([*dozen, fixture], 2)]
    assert min(apart) > 14
    assert min(paint.contrast(background) for paint in dozen) > 2


@pytest.mark.parametrize(
    ("name", "value"), [("colour", "red"), ("fixed", True), ("sensor", True), ("mass", np.inf)]
)
def test_changing_one_solid_leaves_the_others_their_colours(name, value):
    scene, balls = row_of_balls(6)
    before, was = paints(scene, balls), getattr(balls[1], name)
    scene.step(DT)
    setattr(balls[1], name, value)
    after = paints(scene, balls)
    assert [n for n in range(6) if after[n] != before[n]] == [1]
    setattr(balls[1], name, was)
    assert paints(scene, balls) == before


def test_solids_that_are_released_take_colours_that_are_still_free():
    scene = Scene(gravity=0)
    balls = [scene.add(Solid(20 + 20 * n, 50, radius=3.5, fixed=n % 3 > 0)) for n in range(12)]
    before = paints(scene, balls)
    for ball in balls:
        ball.fixed = False
    after = paints(scene, balls)
    assert after[::3] == before[::3]
    assert len(set(after)) == 12


def test_walls_inside_the_picture_are_drawn_just_outside_the_room():
    pixels = picture(Scene(walls=(100, -50, 500, 300)))
    expected = np.zeros((400, 640), bool)
    expected[:302, 98:502] = True
    expected[:300, 100:500] = False
    assert np.array_equal(inked(pixels), expected)
    assert {tuple(pixels[at]) for at in ((9, 99), (9, 500), (300, 200))} == {FIXTURE}


def test_walls_at_the_edge_show_only_once_a_camera_draws_back():
    scene = Scene(walls=(0, 0, 640, 400))
    assert not inked(picture(scene)).any()
    assert inked(picture(scene, zoom=0.5))[200].nonzero()[0].tolist() == [159, 480]


@pytest.mark.parametrize(
    ("walls", "own"),
    [
        ((0, 0, 640, 330), lambda board: ground(board, 330)),
        ((0, 0, 640, 330), lambda board: ground(board, 300)),
        (
            (50, 50, 300, 200),
            lambda _: [Stroke([(50, 50), (300, 50), (300, 200), (50, 200)], 5, "red", closed=True)],
        ),
    ],
)
def test_what_a_board_draws_first_still_covers_the_walls(walls, own):
    def shapes(board):
        yield from own(board)
        yield from Board.shapes(board)

    assert np.array_equal(picture(Scene(walls=walls), shapes), picture(Scene(), shapes))


@pytest.mark.parametrize("colour", [None, "teal"])
@pytest.mark.parametrize(
    "other",
    [
        {"x": 300, "y": 180, "size": (40, 120), "angle": 0.4},
        {"x": 300, "y": 155, "size": (40, 50)},
        {"x": 300, "y": 170, "radius": 35},
        {"x": 300, "y": 185, "radius": 4},
        {"x": 300, "y": 170, "radius": 45, "thickness": 14},
    ],
)
def test_fixed_solids_that_meet_have_one_outline(other, colour):
    scene = Scene()
    solids = [Solid(300, 200, size=(200, 40)), Solid(**other)]
    for solid in solids:
        solid.fixed, solid.colour = True, colour
        scene.add(solid)
    pixels = picture(scene)
    y, x = np.mgrid[110:250, 190:410]
    covered = np.vectorize(lambda x, y: min(each.distance_to(x, y) for each in solids) < 0.01)
    inside = covered(x[::2, ::2], y[::2, ::2])
    deep = np.logical_and.reduce(
        [np.roll(inside, by, (0, 1)) for by in itertools.product((-1, 0, 1), repeat=2)]
    )
    face = pixels[200, 220]
    assert (pixels[110:250:2, 190:410:2][deep] == face).all()
    assert (pixels[220, 220] > face).all()


def test_a_peg_that_stands_clear_is_still_a_peg():
    alone, beside = Scene(), Scene()
    beside.add(Solid(300, 200, size=(300, 20), angle=0.7, fixed=True))
    for scene in (alone, beside):
        scene.add(Solid(380, 140, radius=9, fixed=True))
    assert np.array_equal(*(picture(scene)[125:155, 365:395] for scene in (alone, beside)))


@pytest.mark.parametrize("kind", ["hinge", "weld"])
@pytest.mark.parametrize("length", [8, 16, 40])
def test_a_pin_hides_little_of_a_small_limb(kind, length):
    def limbs(colour):
        scene = Scene()
        ends = [
            scene.add(Solid(300 + side * length / 2, 200, size=(length, length / 3))).at(300, 200)
            for side in (-1, 1)
        ]
        getattr(scene, kind)(*ends, colour=colour)
        return picture(scene, zoom=4)

    hidden = (limbs(None) != limbs("transparent")).any(axis=2).sum() / 16
    assert 0.04 < hidden / (length * length / 3) < 0.2


def snapping(metre=None, anchor=(300, 40), **options):
    """A hidden ball on a rope of 200 px, which snaps at once."""
    pixel = 1 / (metre or 1)
    scene = Scene(metre=metre, gravity=900 * pixel, **options)
    ball = scene.add(Solid(300 * pixel, 240 * pixel, radius=10 * pixel, colour="transparent"))
    rope = scene.rope(np.multiply(anchor, pixel), ball, breaks=ball.mass * 100 * pixel)
    return scene, ball, rope


def extent(marks):
    y, x = marks.nonzero()
    return x.min(), y.min(), x.max() + 1, y.max() + 1


def rope_in(scene):
    pixels = picture(scene)
    return pixels[..., 0] - pixels[..., 2] > 30


@pytest.mark.parametrize("metre", [None, 50])
def test_half_of_a_snapped_rope_comes_to_hang_from_its_stud(metre):
    scene, _, rope = snapping(metre, anchor=(180, 80))
    scene.run_ahead(0.2)
    assert rope.broken
    assert rope_in(scene).sum() == pytest.approx(200 * 2.5, rel=0.2)
    scene.run_ahead(6)
    assert extent(rope_in(scene)) == pytest.approx((179, 84, 181, 181), abs=1.5)


@pytest.mark.parametrize(
    "floor", [None, {"size": (600, 4)}, {"size": (600, 60)}, {"radius": 3000}], ids=str
)
def test_the_other_half_comes_to_lie_on_the_floor(floor):
    scene, ball, _ = snapping(walls=None if floor else (0, 0, 640, 350))
    if floor:
        solid = scene.add(Solid(300, 0, fixed=True, **floor))
        solid.y = 350 + solid.half_height
    scene.run_ahead(3)
    left, top, right, bottom = extent(rope_in(scene)[200:])
    assert 338 <= top + 200 < bottom + 200 <= 353
    assert ball.x - 101 < left < right < ball.x + 101


def test_a_snapped_pulley_keeps_its_wheels_and_drops_its_rope():
    scene = Scene(walls=(0, 0, 640, 400))
    a, b = (scene.add(Solid(x, 200, radius=12, colour="blue")) for x in (250, 350))
    scene.pulley(a, b, over=((250, 50), (350, 50)), breaks=1)
    scene.run_ahead(3)
    assert inked(picture(scene))[61, [261, 339]].all()
    assert extent(rope_in(scene))[1] > 380


def test_a_snapped_rope_moves_no_body():
    (kept, _, _), (cleared, _, rope) = (snapping(walls=(0, 0, 640, 400)) for _ in range(2))
    for scene in (kept, cleared):
        scene.step(DT)
    cleared.remove(rope)
    assert not inked(picture(cleared)).any()
    for scene in (kept, cleared):
        scene.run_ahead(2)
    assert np.array_equal(kept.positions(), cleared.positions())


def test_a_snapped_rope_follows_a_rewind_and_a_copy():
    scene, _, _ = snapping()
    moments = []
    for _ in range(4):
        moments.append(([np.array(array) for array in scene.state()], picture(scene)))
        twin = pickle.loads(pickle.dumps(scene))
        for each in (scene, twin):
            each.run_ahead(0.15)
        assert np.array_equal(picture(twin), picture(scene))
        assert not np.array_equal(picture(scene), moments[-1][1])
    for index in (2, 0, 3, 1):
        scene.restore(moments[index][0])
        assert np.array_equal(picture(scene), moments[index][1])
    scene.run_ahead(0.15)
    assert np.array_equal(picture(scene), moments[2][1])
