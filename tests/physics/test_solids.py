"""Solids in a scene, against closed forms."""

import math

import numpy as np
import pytest
from scenes import DT, floor, run

from verletcli.kit import Scene, Solid


@pytest.mark.parametrize("hung", [False, True])
@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize("struck", [1, 2])
def test_a_cradle_sends_off_as_many_as_came_in(struck, order, hung):
    scene = Scene(damping=1, gravity=None if hung else 0)
    balls = [Solid(40 * n, 300, radius=20, restitution=1) for n in range(5)]
    for ball in balls[::order]:
        scene.add(ball)
        if hung:
            scene.rod((ball.x, 50), ball)
    for ball in balls[:struck]:
        ball.vx = 300
    run(scene, 0.05)
    assert [ball.vx for ball in balls] == pytest.approx([0] * (5 - struck) + [300] * struck, abs=3)


@pytest.mark.parametrize(("gravity", "speed"), [(0, 300), (0, 3), (0, 1500), (900, 300), (900, 0)])
def test_elastic_balls_in_a_box_keep_their_energy(gravity, speed):
    scene, random = Scene(damping=1, gravity=gravity), np.random.default_rng(1)
    for x, y, size in (
        (0, 10, (440, 20)),
        (0, -410, (440, 20)),
        (-210, -200, (20, 400)),
        (210, -200, (20, 400)),
    ):
        scene.add(Solid(x, y, size=size, fixed=True))
    for n in range(30):
        x, y = n % 6 * 60 - 150 + random.uniform(-9, 9), n // 6 * -60 - 40
        ball = scene.add(Solid(x, y, radius=random.uniform(8, 18), restitution=1, friction=0))
        ball.vx, ball.vy = random.uniform(-speed, speed, 2)

    def energy():
        return sum(
            ball.mass
            * (
                (ball.vx**2 + ball.vy**2 + (ball.spin * ball.half_width) ** 2 / 2) / 2
                - gravity * (ball.y + ball.half_width)
            )
            for ball in scene.solids[4:]
        )

    start = energy()
    assert run(scene, 30, energy) == pytest.approx(start, rel=0.02)


@pytest.mark.parametrize("shape", [{"radius": 10}, {"size": (40, 20)}])
@pytest.mark.parametrize("restitution", [0, 0.3, 0.85, 1])
def test_rebound_height(restitution, shape):
    scene = Scene(damping=1)
    floor(scene)
    solid = scene.add(Solid(0, -310, restitution=restitution, **shape))
    heights = run(scene, 1.8, lambda: -solid.y - 10)
    assert heights[50:].max() == pytest.approx(300 * restitution**2, rel=0.01, abs=0.1)
    assert solid.angle == pytest.approx(0, abs=1e-6)


def on_a_slope(angle, **solid):
    scene = Scene(damping=1)
    scene.add(Solid(0, 0, size=(4000, 20), angle=angle, fixed=True))
    body = scene.add(Solid(30 * math.sin(angle), -30 * math.cos(angle), angle=angle, **solid))
    run(scene, 1.5)
    return math.hypot(body.vx, body.vy) / 1.5


@pytest.mark.parametrize("angle", [0.1, 0.3, 0.6])
def test_a_disc_rolls_down_a_slope(angle):
    assert on_a_slope(angle, radius=20) == pytest.approx(2 / 3 * 900 * math.sin(angle), rel=0.005)


@pytest.mark.parametrize("friction", [0, 0.2, 0.5])
def test_a_box_slides_or_sticks_by_its_own_friction(friction):
    expected = max(900 * (math.sin(0.4) - friction * math.cos(0.4)), 0)
    assert on_a_slope(0.4, size=(40, 40), friction=friction) == pytest.approx(expected, abs=1)


@pytest.mark.parametrize(("side", "stagger"), [(30, 0), (30, 2), (20, 1.5), (50, 4)])
def test_a_stack_of_15_stands_even_if_it_may_not_sleep(side, stagger):
    scene, random = Scene(damping=1), np.random.default_rng(2)
    floor(scene)
    for level in range(15):
        x = random.uniform(-stagger, stagger)
        top = scene.add(Solid(x, -side * (level + 0.5), size=(side, side)))
    run(scene, 30, lambda: scene._stepper.wake_all())
    assert (top.x, top.y) == pytest.approx((x, -side * 14.5), abs=0.5)


@pytest.mark.parametrize("radius", [2, 6, 25])
def test_a_fast_ball_does_not_pass_through_a_thin_wall(radius):
    for start in range(0, 34, 3):
        scene = Scene(damping=1, gravity=0)
        scene.add(Solid(300, 0, size=(1, 400), fixed=True))
        ball = scene.add(Solid(start, 0, radius=radius))
        ball.vx = 2000
        assert run(scene, 0.3, lambda ball=ball: ball.x).max() < 300 - radius


L_SHAPE = [(0, 0), (20, 0), (20, 40), (60, 40), (60, 60), (0, 60)]


@pytest.mark.parametrize("corners", [L_SHAPE, L_SHAPE[::-1], [*L_SHAPE, (0, 30), (0, 0)]])
def test_a_polygon_has_its_true_mass_centre_and_inertia(corners):
    solid = Solid(100, 200, corners=corners, density=2)
    assert (solid.mass, solid.x, solid.y) == pytest.approx((4000, 122, 238))
    # Two boxes, by the parallel axis theorem.
    parts = 1200 * (4000 / 12 + 12**2 + 8**2) + 800 * (2000 / 12 + 18**2 + 12**2)
    assert solid.inertia == pytest.approx(2 * parts)
    assert [solid.distance_to(x, 220) for x in (105, 130)] == pytest.approx([-5, 10])


@pytest.mark.parametrize("seed", range(20))
def test_any_simple_polygon_is_cut_into_convex_pieces_that_fill_it(seed):
    random = np.random.default_rng(seed)
    angles = np.linspace(0, 2 * math.pi, random.integers(4, 40), endpoint=False)
    corners = np.round(
        np.c_[np.cos(angles), np.sin(angles)] * random.uniform(30, 90, (len(angles), 1))
    )
    solid, areas = Solid(0, 0, corners=corners), []
    for piece in solid._geometry.pieces:
        (x, y), edge = piece[:, :2].T, np.roll(piece[:, :2], -1, 0) - piece[:, :2]
        after = np.roll(edge, -1, 0)
        assert (edge[:, 0] * after[:, 1] - edge[:, 1] * after[:, 0] > -1e-6).all()
        areas.append((x * edge[:, 1] - y * edge[:, 0]).sum() / 2)
    assert sum(areas) == pytest.approx(solid.area)


def test_a_ball_rests_in_the_crook_of_a_loose_polygon():
    scene = Scene()
    floor(scene)
    scene.add(Solid(0, -70, corners=L_SHAPE))
    ball = scene.add(Solid(35, -90, radius=10))
    run(scene, 1.5)
    assert ball.y == pytest.approx(-30, abs=0.2)


@pytest.mark.parametrize("by", ["place", "velocity"])
def test_a_fixed_solid_that_the_board_moves_pushes_and_carries(by):
    scene = Scene(damping=1)
    belt, plough = floor(scene), scene.add(Solid(-100, -220, size=(20, 38), fixed=True))
    floor(scene, -200)
    rider, pushed = (scene.add(Solid(0, y, size=(20, 20))) for y in (-10, -210))
    run(scene, 1)
    for _ in range(120):
        for solid in (belt, plough):
            if by == "place":
                solid.x += 100 * DT
            else:
                solid.vx = 100
        scene.step(DT)
    assert (plough.x, pushed.x, rider.vx) == pytest.approx((100, 120, 100), abs=0.3)


@pytest.mark.parametrize(
    "change",
    [
        lambda scene, shelf, box: scene.remove(shelf),
        lambda scene, shelf, box: setattr(shelf, "x", 5000),
        lambda scene, shelf, box: setattr(shelf, "fixed", False),
        lambda scene, shelf, box: setattr(scene, "gravity", -900),
        lambda scene, shelf, box: setattr(box, "vy", -400),
        lambda scene, shelf, box: setattr(box, "group", 1),
        lambda scene, shelf, box: setattr(scene.add(Solid(-90, -11, radius=9)), "vx", 3000),
    ],
)
def test_what_has_settled_is_exactly_still_until_something_disturbs_it(change):
    scene = Scene()
    shelf, box = floor(scene), scene.add(Solid(0, -40, size=(20, 20), angle=0.3))
    shelf.group = 1
    run(scene, 3)
    still = run(scene, 1, lambda: (box.x, box.y, box.angle, box.vx, box.vy, box.spin))
    assert (still == still[0]).all()
    assert not still[0, 3:].any()
    change(scene, shelf, box)
    run(scene, 0.3)
    assert math.dist((box.x, box.y), still[0, :2]) > 20


@pytest.mark.parametrize("bump", [0, 0.01, 30])
def test_boxes_stand_on_ground_that_is_drawn_with_many_corners(bump):
    scene, x = Scene(), np.linspace(-300, 300, 101)
    surface = np.c_[x, -bump * np.sin(x / 20) ** 2 * (abs(x) > 63)]
    scene.add(Solid(0, 0, corners=[*surface, (300, 80), (-300, 80)], fixed=True))
    boxes = [scene.add(Solid(10, -15 - 30 * level, size=(30, 30))) for level in range(4)]
    run(scene, 3)
    assert (boxes[-1].x, boxes[-1].y) == pytest.approx((10, -105), abs=0.3)


def test_a_box_slides_over_the_seams_of_a_tiled_floor():
    scene = Scene(damping=1)
    for tile in range(30):
        scene.add(Solid(30 * tile, 15, size=(30, 30), fixed=True))
    box = scene.add(Solid(0, -10, size=(20, 20), friction=0))
    box.vx = 200
    run(scene, 3)
    assert (box.vx, box.angle) == pytest.approx((200, 0), abs=0.01)
