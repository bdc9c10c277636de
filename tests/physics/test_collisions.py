import math

import pytest

from verletcli.kit import Scene, Solid
from verletcli.physics.water import cap_share

DT = 1 / 60


def boxed(solids, *, gravity=0, restitution=0.5, friction=0.4, impact_spin=1):
    scene = Scene(gravity=gravity, damping=1, walls=(-5000, -5000, 5000, 0))
    scene.impact_spin = impact_spin
    for solid in solids:
        scene.add(solid).restitution, solid.friction = restitution, friction
    return scene


def run(solids, seconds, **options):
    scene = boxed(solids, **options)
    for _ in range(round(seconds / DT)):
        scene.step(DT)
    return scene


@pytest.mark.parametrize("restitution", [0.3, 0.5, 0.85])
def test_rebound_height(restitution):
    ball = Solid(0, -310, radius=10)
    scene = boxed([ball], gravity=900, restitution=restitution)
    heights = []
    for _ in range(110):
        scene.step(DT)
        heights.append(-ball.y - 10)
    assert max(heights[52:]) == pytest.approx(300 * restitution**2, rel=0.04)


@pytest.mark.parametrize("impact_spin", [0, 1, 5])
def test_a_hit_conserves_momentum_and_gains_no_energy(impact_spin):
    ball, box = Solid(0, -500, radius=15, density=3), Solid(100, -488, size=(40, 30), angle=0.4)
    ball.vx = 400
    scene = run([ball, box], 0.5, impact_spin=impact_spin)
    assert box.vx > 100
    assert ball.mass * ball.vx + box.mass * box.vx == pytest.approx(ball.mass * 400)
    assert ball.mass * ball.vy + box.mass * box.vy == pytest.approx(0, abs=1e-6)
    assert scene.energy(kinetic_only=True) < ball.mass * 400**2 / 2


def test_equal_balls_swap_velocities():
    first, second = Solid(0, -500, radius=10), Solid(90, -500, radius=10)
    first.vx = 300
    run([first, second], 0.5, restitution=1)
    assert (first.vx, second.vx) == pytest.approx((0, 300), abs=1e-6)


def spin_from_a_high_hit(angle=0.0, **options):
    ball, box = Solid(0, -504, radius=10), Solid(80, -500, size=(40, 40), angle=angle)
    ball.vx = 400
    run([ball, box], 0.3, friction=0, **options)
    return box.spin


def test_a_box_spins_the_same_way_however_it_is_turned():
    spins = [spin_from_a_high_hit(quarter * math.pi / 2) for quarter in range(4)]
    assert spins[0] > 0.5
    assert spins == pytest.approx([spins[0]] * 4)


def test_impact_spin_scales_the_spin():
    true = spin_from_a_high_hit()
    scaled = [spin_from_a_high_hit(impact_spin=scale) for scale in (0, 0.5, 2)]
    assert scaled == pytest.approx([0, true / 2, true * 2], abs=1e-9)


def test_a_sliding_disc_rolls_on_at_two_thirds_of_its_speed():
    ball = Solid(0, -20, radius=20)
    ball.vx = 300
    run([ball], 1.5, gravity=900)
    assert (ball.vx, ball.spin * 20) == pytest.approx((200, 200), rel=0.01)


@pytest.mark.parametrize("angle", [0.2, 0.7, 1.1, 2.5])
def test_a_box_settles_flat(angle):
    box = Solid(0, -150, size=(40, 40), angle=angle)
    run([box], 5, gravity=900)
    assert math.sin(2 * box.angle) == pytest.approx(0, abs=0.01)
    assert box.y == pytest.approx(-20, abs=0.1)


def test_a_stack_stands():
    boxes = [Solid(0, -15 - 30 * level, size=(30, 30)) for level in range(8)]
    run(boxes, 20, gravity=900)
    assert (boxes[-1].x, boxes[-1].y) == pytest.approx((0, -225), abs=1)


def test_a_fast_ball_does_not_pass_through_a_thin_box():
    ball, wall = Solid(0, -500, radius=4), Solid(300, -500, size=(4, 200), density=1e6)
    ball.vx = 2000
    run([ball, wall], 0.5)
    assert ball.x < 300


def test_the_cap_of_a_circle():
    assert [cap_share(depth) for depth in (-1, 0, 1)] == pytest.approx([0, 0.5, 1])
    assert cap_share(-0.5) == pytest.approx(1 / 3 - math.sqrt(3) / (4 * math.pi))
