"""Sliders, welds, pulleys, gears, wheels, motors, belts, and joints that break."""

import copy
import math
import pickle

import numpy as np
import pytest
from scenes import DT, floor, run

from verletcli.kit import Fluid, Mesh, Scene, Solid, chain


def atwood(scene, light, heavy, **options):
    a = scene.add(Solid(-40, 1000, size=(20, 20), density=light))
    b = scene.add(Solid(40, 1000, size=(20, 20), density=heavy))
    return a, b, scene.pulley(a, b, over=((-40, 0), (40, 0)), **options)


@pytest.mark.parametrize(("light", "heavy"), [(1, 1.05), (1, 2), (0.1, 5)])
def test_an_atwood_machine(light, heavy):
    scene = Scene(damping=1)
    a, b, rope = atwood(scene, light, heavy)
    run(scene, 1)
    acceleration = 900 * (heavy - light) / (heavy + light)
    assert (b.vy, 2 * (b.y - 1000), -a.vy) == pytest.approx([acceleration] * 3, rel=0.005)
    assert rope.force[1] == pytest.approx(-a.mass * (900 + acceleration), rel=0.002)


def test_a_pulley_goes_slack_and_stops_its_ends_short():
    scene = Scene()
    a, b, _ = atwood(scene, 1, 3)
    a.vy = b.vy = -300
    run(scene, 0.2)
    assert a.y == b.y < 970
    run(scene, 12)
    assert (a.y, b.y) == pytest.approx((32, 1968), abs=0.2)


@pytest.mark.parametrize("angle", [0.1, 0.6, 2.5])
def test_a_block_on_a_sloping_slider(angle):
    scene, (c, s) = Scene(damping=1), (math.cos(angle), math.sin(angle))
    box = scene.add(Solid(0, 0, size=(40, 20)))
    slider = scene.slider(box.at(15, 5), (0, 0), axis=(3 * c, 3 * s))
    run(scene, 1)
    assert (box.x, box.y) == pytest.approx((450 * s * c, 450 * s * s), rel=0.002)
    assert box.angle == pytest.approx(0, abs=1e-9)
    assert math.hypot(*slider.force) == pytest.approx(box.mass * 900 * abs(c), rel=0.002)


def test_a_sliders_motor_runs_to_its_limit_and_a_weak_one_stalls():
    scene = Scene()
    strong, weak = (scene.add(Solid(x, 0, size=(20, 20))) for x in (0, 100))
    scene.slider(strong, (0, 0), axis=(0, -1), limits=(0, 120), motor=100)
    scene.slider(
        weak, (100, 0), axis=(0, -1), limits=(0, 120), motor=100, strength=0.98 * 400 * 900
    )
    run(scene, 1)
    assert strong.y == pytest.approx(-100, abs=0.01)
    run(scene, 1)
    assert (strong.y, weak.y) == pytest.approx((-120, 0), abs=0.01)


def test_a_bead_flies_out_along_a_turning_slider():
    scene = Scene(gravity=0, damping=1)
    arm, bead = scene.add(Solid(0, 0, size=(20, 20), fixed=True)), scene.add(Solid(30, 0, radius=4))
    scene.slider(bead, arm)
    arm.spin, bead.spin, bead.vy = 2, 2, 60
    run(scene, 1)
    assert math.hypot(bead.x, bead.y) == pytest.approx(30 * math.cosh(2), rel=0.005)
    assert (math.atan2(bead.y, bead.x), bead.angle) == pytest.approx((2, 2), abs=1e-4)


def test_a_crank_drives_a_piston_true():
    scene = Scene()
    crank, piston = scene.add(Solid(0, 0, radius=40)), scene.add(Solid(130, 0, size=(40, 30)))
    scene.hinge(crank, (0, 0), motor=6)
    scene.slider(piston, (130, 0))
    scene.rod(crank.at(30, 0), piston)
    angle, x, y = run(scene, 5, lambda: (crank.angle, piston.x, piston.y)).T
    assert x == pytest.approx(
        30 * np.cos(angle) + np.sqrt(100**2 - (30 * np.sin(angle)) ** 2), abs=0.1
    )
    assert (angle[-1], np.abs(y).max()) == pytest.approx((30, 0), abs=0.01)


def test_welded_solids_move_as_one_solid_of_both():
    welded, whole = Scene(gravity=0, damping=1), Scene(gravity=0, damping=1)
    handle, head = (
        welded.add(Solid(0, 0, size=(100, 10))),
        welded.add(Solid(60, 0, radius=10, density=8)),
    )
    welded.weld(handle, head)
    hammer = whole.add(
        Solid(0, 0, parts=[Solid(0, 0, size=(100, 10)), Solid(60, 0, radius=10, density=8)])
    )
    tip = hammer.at(60, 0)
    for scene, struck in ((welded, handle), (whole, hammer)):
        struck.kick((0, 60_000), at=(-40, 0))
        run(scene, 2)
    assert (handle.angle, head.angle) == pytest.approx([hammer.angle] * 2, rel=0.005)
    assert (head.x, head.y) == pytest.approx(tip.place(), abs=0.3)


def test_a_welded_beam_holds_itself_out():
    scene, last = Scene(), (0, 0)
    for n in range(5):
        scene.weld(block := scene.add(Solid(20 + 40 * n, 0, size=(40, 20))), last)
        last = block
    assert np.abs(run(scene, 3, lambda: last.y)).max() < 2


@pytest.mark.parametrize("ratio", [2, 0.37, -3])
def test_a_gear_keeps_its_ratio_over_100_turns_under_load(ratio):
    scene = Scene()
    a, b = scene.add(Solid(0, 0, radius=40)), scene.add(Solid(60, 0, radius=20))
    scene.hinge(a, (0, 0), motor=math.tau * 5)
    scene.hinge(b, (60, 0), motor=0, strength=1e7)
    scene.gear(a, b, ratio=ratio)
    run(scene, 20)
    assert (a.angle, b.angle) == pytest.approx((100 * math.tau, -100 * math.tau * ratio), abs=0.05)


def test_gears_trade_speed_for_torque():
    scene = Scene(gravity=0, damping=1)
    a, b = scene.add(Solid(0, 0, radius=40)), scene.add(Solid(60, 0, radius=20))
    scene.hinge(a, (0, 0), motor=1000, strength=1e7)
    scene.hinge(b, (60, 0))
    gear = scene.gear(a, b)
    run(scene, 1)
    assert a.spin == pytest.approx(1e7 / (a.inertia + 4 * b.inertia), rel=0.005)
    assert gear.force == pytest.approx((0, b.inertia * b.spin / 20), abs=0.005 * 1e7 / 40)


def test_a_car_sags_on_its_springs_and_drives_at_its_wheels_speed():
    scene = Scene(damping=1)
    floor(scene, width=9000)
    car = scene.add(Solid(0, -45, size=(120, 20)))
    for x in (-45, 45):
        wheel = scene.add(Solid(x, -20, radius=20, friction=1))
        axle = scene.wheel(wheel, car, motor=10, strength=2e7)
    run(scene, 6)
    assert car.vx == pytest.approx(200, rel=0.002)
    assert car.y + 45 == pytest.approx(car.mass * 900 / 2 / axle.stiffness, abs=0.1)


@pytest.mark.parametrize("strength", [1e15, 4e8])
def test_a_motor_seeks_an_angle_and_holds_it_under_load(strength):
    scene = Scene()
    arm = scene.add(Solid(50, 0, size=(100, 10), angle=0.2))
    servo = scene.hinge(arm, (0, 0), seek=-1, motor=2, strength=strength)
    angles = run(scene, 2, lambda: arm.angle - 0.2)
    assert (angles[14], angles[-1], angles.min()) == pytest.approx((-0.5, -1, -1), abs=0.02)
    servo.seek = 0.5
    run(scene, 2)
    assert (arm.angle, servo.seek) == pytest.approx((0.7, 0.5), abs=1e-3)


def test_a_brake_holds_a_load_that_is_far_from_its_pin():
    scene = Scene()
    arm, ball = scene.add(Solid(100, 0, size=(200, 10))), scene.add(Solid(100, 300, radius=10))
    scene.hinge(arm, (0, 0), motor=0)
    scene.rope(arm.at(200, 0), scene.add(Solid(200, 100, radius=20, density=5)))
    scene.hinge(ball, (0, 300), motor=-0.05)
    run(scene, 10)
    assert (arm.angle, ball.angle) == pytest.approx((0, -0.5), abs=1e-3)


@pytest.mark.parametrize("speed", [120, -60, 1])
@pytest.mark.parametrize("kind", ["box", "rope"])
def test_a_belt_carries_things_at_its_speed(kind, speed):
    scene = Scene(damping=1)
    belt = scene.add(Solid(0, 10, size=(2000, 20), fixed=True))
    load = scene.add(Solid(0, -10, size=(30, 20)) if kind == "box" else chain((0, -2), (40, -2), 5))
    run(scene, 2)
    belt.belt = speed
    run(scene, 3)
    assert (load.vx if kind == "box" else load.velocities[2, 0]) == pytest.approx(speed, rel=0.002)
    assert (belt.x, belt.angle) == (0, 0)


def test_a_belts_underside_runs_the_other_way():
    scene = Scene(gravity=-900, damping=1)
    box = scene.add(Solid(0, 20, size=(30, 20)))
    scene.add(Solid(0, 0, size=(2000, 20), fixed=True, belt=100))
    run(scene, 2)
    assert box.vx == pytest.approx(-100, rel=0.002)


@pytest.mark.parametrize(("share", "breaks"), [(1.005, False), (0.995, True)])
@pytest.mark.parametrize("kind", ["rod", "rope", "hinge", "weld", "slider", "pulley"])
def test_a_joint_breaks_at_its_load_and_not_below(kind, share, breaks):
    scene = Scene()
    ball = scene.add(Solid(0, 100, radius=10))
    options = {"over": ((0, 0), (50, 0))} if kind == "pulley" else {}
    end = (50, 100) if options else (0, 0)
    joint = getattr(scene, kind)(ball, end, breaks=share * ball.mass * 900, **options)
    run(scene, 1)
    assert (joint.broken, ball.y > 200, joint.force == (0, 0)) == (breaks,) * 3


def test_a_weak_joint_hardly_slows_what_breaks_it():
    scene = Scene(gravity=0, damping=1)
    pane, ball = (
        scene.add(Solid(100, 0, size=(4, 25))),
        scene.add(Solid(0, 0, radius=20, restitution=0)),
    )
    weld, ball.vx = scene.weld(pane, (100, 0), breaks=1e5), 1000
    run(scene, 0.3)
    assert weld.broken
    assert ball.vx == pytest.approx(1000 * ball.mass / (ball.mass + pane.mass), rel=0.01)


def test_bodies_collide_again_when_their_joint_breaks_and_a_rewind_mends_it():
    scene = Scene()
    shelf, ball = floor(scene), scene.add(Solid(0, -100, radius=10))
    weld, start = scene.weld(ball, shelf), [array.copy() for array in scene.state()]
    weld.breaks = 1
    run(scene, 3)
    assert (weld.broken, ball.y) == (True, pytest.approx(-10, abs=0.1))
    scene.restore(start)
    run(scene, 1)
    assert (weld.broken, weld.breaks, ball.y) == (False, None, pytest.approx(-100, abs=0.01))


def chain_reaction(stages):
    scene = Scene(substep_rate=480)
    floor(scene, width=9000)
    piston = scene.add(Solid(0, -20, size=(30, 30)))
    scene.slider(piston, (0, -20), limits=(0, 60), motor=400)
    scene.add(Solid(40, -12, radius=12, density=4))
    for n in range(4):
        scene.add(Solid(140 + 30 * n, -30, size=(8, 60)))
    if stages > 1:
        scene.add(Solid(1500, -10, size=(200, 10), fixed=True, belt=80))
        scene.add(Solid(1500, -40, size=(40, 16), capsule=True))
        scene.add(Solid(150, -30, size=(60, 60), fixed=True, sensor=True))
        scene.add(Fluid()).pour((2000, -100), (0, 200))
        a, b = (scene.add(Solid(x, -300, radius=10, density=x / 1000)) for x in (2500, 2600))
        scene.pulley(a, b, over=((2500, -400), (2600, -400)))
        scene.rod(scene.add(Solid(3000, -50, radius=9)), (3000, -90), breaks=9000)
    return scene


def test_later_stages_leave_the_first_stages_bits_alone():
    short, long = (
        run(scene, 2, lambda scene=scene: scene.positions()[:7])
        for scene in map(chain_reaction, (1, 2))
    )
    assert short[-1, -1, 1] > -20
    assert np.array_equal(short, long)


@pytest.mark.parametrize(
    "twin_of", [copy.deepcopy, lambda scene: pickle.loads(pickle.dumps(scene))]
)
def test_a_copy_of_a_machine_has_the_same_hits_and_bits(twin_of):
    scene = chain_reaction(2)
    run(scene, 0.3)
    twin = twin_of(scene)
    first, second = (
        [
            ([hit[2:] for hit in each.hits], each.positions().tobytes(), each.step(DT))
            for _ in range(40)
        ]
        for each in (scene, twin)
    )
    assert first == second
    assert any(hits for hits, *_ in first)


def test_a_machine_at_rest_sleeps():
    scene = Scene()
    atwood(scene, 1, 1)
    scene.slider(scene.add(Solid(300, 0, radius=9)), (300, 0), axis=(0, 1), limits=(0, 20))
    scene.weld(scene.add(Solid(400, 0, radius=9)), (420, 0))
    scene.hinge(scene.add(Solid(500, 0, size=(50, 9))), (480, 0), seek=1)
    run(scene, 4)
    assert scene.energy(kinetic_only=True) == 0


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda s, a, b: s.pulley(a, a.at(1, 1), over=((0, 0), (9, 0))), "two different bodies"),
        (lambda s, a, b: s.pulley(a, b, over=(0, 0)), "two \\(x, y\\) places"),
        (lambda s, a, b: s.pulley(a, b, over=((0, math.nan), (9, 0))), "finite"),
        (lambda s, a, b: s.slider(a, b, axis=(0, 0)), "some length"),
        (lambda s, a, b: s.slider(a, b, axis=(math.nan, 0)), "axis must be finite"),
        (lambda s, a, b: s.slider(a, b, limits=(5, 1)), "upper limit"),
        (
            lambda s, a, b: s.slider(a, s.add(Mesh([(0, 0)])).at(0)),
            "on a solid or at a fixed place",
        ),
        (lambda s, a, b: s.gear(a, b, ratio=0), "must not be 0"),
        (lambda s, a, b: s.gear(a, (0, 0)), "two solids"),
        (lambda s, a, b: s.wheel((0, 0), a), "a wheel must be a solid"),
        (lambda s, a, b: s.weld(a, b, breaks=-1), "breaks must be"),
        (lambda s, a, b: s.hinge(a, b, seek=math.nan), "seek must be"),
        (lambda s, a, b: setattr(a, "push", (math.nan, 0)), "push must be finite"),
        (lambda s, a, b: setattr(a, "belt", math.nan), "belt must be"),
        (lambda s, a, b: setattr(s, "attraction", math.nan), "attraction must be"),
        (lambda s, a, b: a.kick(5), "impulse must be an \\(x, y\\) pair"),
        (lambda s, a, b: s.ray((0, 0), (math.inf, 0)), "end must be finite"),
        (lambda s, a, b: s.touching(Solid(0, 0, radius=1)), "not in this scene"),
        (lambda s, a, b: Scene(gravity=(1, 2, 3)).step(DT), "gravity must be an"),
    ],
)
def test_bad_input_gets_a_clear_error_and_leaves_the_scene_whole(make, message):
    scene = Scene()
    a, b = scene.add(Solid(0, 50, radius=5)), scene.add(Solid(50, 50, radius=5))
    with pytest.raises(ValueError, match=message):
        make(scene, a, b)
    run(scene, 0.1)
    assert (scene.joints, a.y) == ([], b.y)
