"""Jointed solids against the textbook, at several sizes and with masses up to 1,000 apart."""

import math
from itertools import pairwise

import numpy as np
import pytest
from scenes import DT, floor, momentum, run

from verletcli.kit import Scene, Solid

G = 900
# How far a pin may open, in pixels.
PLAY = 0.05
WALLS = (-400, -400, 400, 0)

ratios = pytest.mark.parametrize("ratio", [1, 30, 1000])
wide_ratios = pytest.mark.parametrize("ratio", [0.001, 1, 30, 1000])
restitutions = pytest.mark.parametrize("restitution", [0.5, 1])


def weight(scene):
    return G * sum(solid.mass for solid in scene.solids if not solid.fixed)


def speed(solid):
    return math.hypot(solid.vx, solid.vy)


def gap(joint):
    return math.dist(joint.a.place(), joint.b.place())


def period(values):
    """The mean period of a swing about 0, from the times at which it crosses that."""
    steps = np.flatnonzero(values[:-1] * values[1:] < 0)
    times = DT * (steps + values[steps] / (values[steps] - values[steps + 1]))
    return 2 * (times[-1] - times[0]) / (len(times) - 1)


# Beams and vehicles


@pytest.mark.parametrize("servos", [False, True])
@pytest.mark.parametrize(
    ("count", "size", "ratio"), [(2, (60, 30), 1), (16, (20, 6), 1), (10, (40, 10), 1000)]
)
def test_a_beam_does_not_droop(count, size, ratio, servos):
    scene, last = Scene(damping=1), (0, 0)
    for n in range(count):
        density = ratio if n == count - 1 else 1
        block = scene.add(Solid(size[0] * (n + 0.5), 0, size=size, density=density))
        if servos:
            scene.hinge(block, last, at=(size[0] * n, 0), seek=0)
        else:
            scene.weld(block, last)
        last = block
    assert np.abs(run(scene, 2, lambda: last.y)).max() < 0.1
    assert scene.joints[0].force == pytest.approx((0, -weight(scene)), abs=0.01 * weight(scene))


def vehicle(scene, mount, ratio, radius, drop):
    """A body of `ratio` times a wheel's mass, which clears the floor on fully pressed springs."""
    wheels = [scene.add(Solid(x, -radius - drop, radius=radius)) for x in (-70, 70)]
    body = Solid(0, -2 * radius - drop - 20, size=(160, 40), mass=ratio * wheels[0].mass)
    scene.add(body)
    for wheel in wheels:
        getattr(scene, mount)(wheel, body)
    return body, wheels


@ratios
@pytest.mark.parametrize("radius", [8, 20])
def test_a_cart_that_is_set_down_stands_still(radius, ratio):
    scene = Scene(walls=WALLS, damping=1)
    cart, wheels = vehicle(scene, "hinge", ratio, radius, drop=0)
    start = cart.y
    moved, tilts = np.abs(run(scene, 2, lambda: (math.hypot(cart.x, cart.y - start), cart.angle))).T
    assert moved.max() < 0.25
    assert tilts.max() < 0.002
    loads = [-wheel.contact_force[1] for wheel in wheels]
    assert loads == pytest.approx([weight(scene) / 2] * 2, rel=0.01)


@ratios
@pytest.mark.parametrize(
    ("mount", "radius", "drop"),
    [("hinge", 8, 30), ("hinge", 20, 150), ("wheel", 8, 0), ("wheel", 8, 30), ("wheel", 20, 150)],
)
def test_a_cart_or_a_sprung_truck_lands_and_settles(mount, radius, drop, ratio):
    scene = Scene(walls=WALLS, damping=1)
    body, _ = vehicle(scene, mount, ratio, radius, drop)
    start, first = body.y, scene.energy()
    heights, tilts, energies = run(scene, 3, lambda: (body.y, body.angle, scene.energy())).T
    assert heights.min() > start - PLAY
    assert (energies.max() - first) / weight(scene) < PLAY
    assert np.abs(tilts).max() < 0.05
    sag = G * body.mass / 2 / scene.joints[0].stiffness if mount == "wheel" else 0
    assert body.y == pytest.approx(start + drop + sag, abs=0.25)


@pytest.mark.parametrize("density", [1, 10, 100])
def test_a_heavy_body_on_light_legs_gains_no_energy(density):
    scene = Scene(walls=WALLS, damping=1)
    body = scene.add(Solid(0, -200, size=(60, 60), density=density))
    for x in (-20, 20):
        above = body
        for y, limits in ((-170, (-0.7, 0.7)), (-135, (0, 1.2))):
            limb = scene.add(Solid(x, y + 17.5, size=(8, 35), capsule=True))
            scene.hinge(limb, above, at=(x, y), limits=limits)
            above = limb
    body.spin = 0.2
    first = scene.energy()
    energies, gaps = run(scene, 3, lambda: (scene.energy(), max(map(gap, scene.joints)))).T
    assert (energies.max() - first) / weight(scene) < 0.5
    assert gaps.max() < PLAY


# Motors


def stall_and_reverse(scene, hinges, angle, top):
    """Checks that each hinge's arm stops after turning that far, and then drives away again."""
    arms = [hinge.a.body for hinge in hinges]
    starts = np.array([arm.angle for arm in arms])

    def turned():
        return np.abs([arm.angle for arm in arms] - starts).mean()

    def watch():
        return turned(), max(abs(arm.spin) for arm in arms), max(map(gap, hinges))

    turns, spins, gaps = run(scene, 1.5, watch).T
    assert (turns.max(), turns[-1]) == pytest.approx((angle, angle), abs=0.01)
    assert spins.max() < 1.02 * top
    assert spins[-20:].max() < 0.02
    assert gaps.max() < PLAY
    for hinge, arm, start in zip(hinges, arms, starts, strict=True):
        hinge.seek, hinge.motor = None, math.copysign(1, start - arm.angle)
    run(scene, 0.1)
    assert turns[-1] - turned() == pytest.approx(0.1, abs=0.01)


@pytest.mark.parametrize(("drive", "top"), [({"motor": 2}, 2), ({"seek": 1}, 5)])
@pytest.mark.parametrize(("length", "density"), [(60, 1), (120, 0.01), (200, 10)])
def test_an_arm_stalls_on_the_floor(length, density, drive, top):
    scene = Scene(walls=WALLS)
    arm = scene.add(Solid(length / 2, -30, size=(length, 10), density=density))
    # Its lower corner lands when length * sin(angle) + 5 * cos(angle) is 30.
    angle = math.asin(30 / math.hypot(length, 5)) - math.atan(5 / length)
    stall_and_reverse(scene, [scene.hinge(arm, (0, -30), **drive)], angle, top)


@pytest.mark.parametrize("motor", [-20, -1, 20])
@pytest.mark.parametrize("length", [40, 120, 400])
def test_a_motor_stalls_at_its_limit(length, motor):
    scene = Scene()
    arm = scene.add(Solid(length / 2, 0, size=(length, 12), capsule=True))
    hinge = scene.hinge(arm, (0, 0), limits=(-0.6, 0.3), motor=motor)
    stall_and_reverse(scene, [hinge], 0.3 if motor > 0 else 0.6, abs(motor))


@ratios
@pytest.mark.parametrize("length", [80, 160])
def test_two_fingers_stall_on_each_other(length, ratio):
    scene, hinges = Scene(), []
    for side, density in ((-1, 1), (1, ratio)):
        finger = Solid(40 * side, length / 2, size=(10, length), capsule=True, density=density)
        hinges.append(scene.hinge(scene.add(finger), (40 * side, 0), motor=side))
    # Their round tips meet when the centre of each is 5 px from the middle.
    stall_and_reverse(scene, hinges, math.asin(35 / (length - 5)), 1)


loose_shapes = pytest.mark.parametrize(
    "shape", [{"size": (40, 40)}, {"radius": 20}], ids=["box", "ball"]
)


@wide_ratios
@loose_shapes
def test_an_arm_stalls_on_a_loose_solid(shape, ratio):
    scene = Scene(walls=WALLS)
    arm = scene.add(Solid(60 * math.cos(0.5), -45 - 60 * math.sin(0.5), size=(120, 10), angle=-0.5))
    load = scene.add(Solid(90, -20, **shape, mass=ratio * arm.mass))
    # The arm is level as it lands, so nothing squeezes the load out.
    stall_and_reverse(scene, [scene.hinge(arm, (0, -45), motor=1)], 0.5, 1)
    assert (load.x, load.y) == pytest.approx((90, -20), abs=1)
    assert speed(load) < 5


def ram_and_load(scene, shape, ratio, x, **drive):
    """A ram that is about to push a load along the floor from x."""
    ram = scene.add(Solid(x - 41, -20, size=(40, 20), friction=0, restitution=0))
    load = scene.add(Solid(x, -20, **shape, mass=ratio * ram.mass, restitution=0))
    return ram, load, scene.slider(ram, (ram.x, ram.y), **drive)


@wide_ratios
@loose_shapes
def test_a_ram_stalls_on_a_loose_solid_at_a_wall(shape, ratio):
    scene = Scene(walls=WALLS, damping=1)
    ram, load, slider = ram_and_load(scene, shape, ratio, 330, motor=100)
    fronts, places, speeds = run(scene, 1.5, lambda: (ram.x + 20, load.x, speed(load))).T
    assert (fronts.max(), fronts[-1], places.max()) == pytest.approx((360, 360, 380), abs=1)
    assert speeds.max() < 105
    slider.motor = -100
    assert run(scene, 0.5, lambda: speed(load)).max() < 5
    assert ram.x + 20 == pytest.approx(fronts[-1] - 50, abs=1)


@wide_ratios
def test_a_stalled_ram_pushes_with_its_strength(ratio):
    scene = Scene(walls=WALLS, gravity=0)
    ram, _, _ = ram_and_load(scene, {"size": (40, 40)}, ratio, 380, motor=100, strength=1e6)
    run(scene, 0.4)
    assert ram.contact_force[0] == pytest.approx(-1e6, rel=0.02)


@ratios
def test_a_light_ram_pushes_a_load_at_its_speed(ratio):
    scene = Scene(walls=WALLS, damping=1)
    ram, load, _ = ram_and_load(scene, {"size": (40, 40)}, ratio, 0, motor=60)
    assert run(scene, 1, lambda: load.vx)[5:] == pytest.approx(60, rel=0.01)
    assert (ram.x, load.x) == pytest.approx((19, 59), abs=0.5)
    assert ram.contact_force[0] == pytest.approx(-0.4 * G * load.mass, rel=0.02)


@ratios
def test_a_light_platform_lifts_a_load_at_its_speed(ratio):
    scene = Scene(damping=1)
    deck = scene.add(Solid(0, 5, size=(120, 10), restitution=0))
    load = scene.add(Solid(30, -20, size=(40, 40), mass=ratio * deck.mass, restitution=0))
    scene.slider(deck, (0, 5), axis=(0, -1), motor=60)
    assert run(scene, 1, lambda: load.vy)[2:] == pytest.approx(-60, rel=0.01)
    assert (load.x, load.y) == pytest.approx((30, -80), abs=0.5)


@ratios
def test_a_light_arm_swings_a_load_up_at_its_speed(ratio):
    scene = Scene(damping=1)
    arm = scene.add(Solid(75, 0, size=(150, 6)))
    load = scene.add(Solid(165, 0, radius=15, mass=ratio * arm.mass))
    scene.weld(load, arm)
    scene.hinge(arm, (0, 0), motor=-1)
    assert run(scene, 1, lambda: speed(load)) == pytest.approx(165, rel=0.01)
    assert (load.x, load.y) == pytest.approx((165 * math.cos(1), -165 * math.sin(1)), abs=0.5)


# Far pins


@pytest.mark.parametrize(("radius", "lever"), [(20, 10), (20, 150), (3, 300)])
@pytest.mark.parametrize(
    ("drive", "spin", "top", "farthest"),
    [({"motor": 1}, 0, 1, 1), ({"seek": 0.5}, 0, 5, 0.5), ({"limits": (-0.2, 0.2)}, 4, 4, 0.2)],
)
def test_a_hinge_works_however_far_its_pin_is(drive, spin, top, farthest, radius, lever):
    scene = Scene(damping=1)
    ball = scene.add(Solid(0, lever, radius=radius))
    hinge = scene.hinge(ball, (0, 0), **drive)
    ball.vx, ball.spin = -spin * lever, spin
    seen = run(scene, 1, lambda: (ball.angle, speed(ball), gap(hinge)), dt=1 / 240)
    angle, fastest, widest = np.abs(seen).max(axis=0)
    assert angle == pytest.approx(farthest, abs=0.01)
    assert fastest < 1.01 * top * lever
    assert widest < PLAY


@pytest.mark.parametrize(("radius", "lever"), [(20, 10), (20, 150), (3, 300)])
def test_a_ball_on_a_far_pin_has_a_compound_pendulums_period(radius, lever):
    scene = Scene(damping=1)
    ball = scene.add(Solid(lever * math.sin(0.2), lever * math.cos(0.2), radius=radius))
    scene.hinge(ball, (0, 0), limits=(-1, 1))
    small = math.tau * math.sqrt((radius**2 / 2 + lever**2) / (G * lever))
    right = small * (1 + 0.2**2 / 16)
    assert period(run(scene, 5, lambda: ball.x)) == pytest.approx(right, rel=0.005)


# Loops, and joints that repeat or contradict each other


@pytest.mark.parametrize(
    ("stages", "angle", "ratio"), [(1, 0.8, 1), (3, 0.2, 1), (3, 0.2, 1000), (6, 0.5, 30)]
)
def test_a_scissor_lift_keeps_its_height(stages, angle, ratio):
    scene = Scene(damping=1)
    width, rise = 150 * math.cos(angle), 150 * math.sin(angle)

    def part(x, y, size, **options):
        return scene.add(Solid(x, y, size=size, group=1, **options))

    foot = part(width, 0, (12, 12))
    scene.slider(foot, (width, 0), seek=0)
    left, right, pins = (0, 0), foot, []
    for stage in range(stages):
        middle = width / 2, -rise * (stage + 0.5)
        rising, falling = (part(*middle, (150, 8), angle=turn) for turn in (-angle, angle))
        pins.append(scene.hinge(rising, left, at=(0, -rise * stage)))
        pins.append(scene.hinge(falling, right, at=(width, -rise * stage)))
        pins.append(scene.hinge(rising, falling, at=middle))
        left, right = falling, rising
    top = -rise * stages
    deck = part(width / 2, top, (180, 10), mass=ratio * left.mass)
    shoe = part(width, top, (12, 12))
    pins += [scene.hinge(deck, left, at=(0, top)), scene.hinge(shoe, right)]
    scene.slider(shoe, deck)
    # By virtual work, the thrust at the feet is the energy of height times cot(angle) / rise.
    thrust = sum(-G * solid.mass * solid.y for solid in scene.solids) / math.tan(angle) / rise
    sags, gaps = run(scene, 2, lambda: (abs(deck.y - top), max(map(gap, pins)))).T
    assert sags.max() < 0.25
    assert gaps.max() < PLAY
    assert pins[0].force[0] == pytest.approx(thrust, rel=0.02)


@wide_ratios
@pytest.mark.parametrize("length", [60, 200])
def test_a_parallelogram_of_three_bars_swings_as_a_pendulum(length, ratio):
    scene = Scene(damping=1)
    x, y = length * math.sin(0.3), length * math.cos(0.3)
    beam = scene.add(Solid(x, y, size=(180, 10), mass=100 * ratio))
    for pin in (-80, 0, 80):
        bar = scene.add(Solid(pin + x / 2, y / 2, size=(6, length), angle=-0.3, mass=100))
        scene.hinge(bar, (pin, 0))
        scene.hinge(bar, beam, at=(pin + x, y))
    inertia = 3 * (bar.inertia + bar.mass * length**2 / 4) + beam.mass * length**2
    torque = G * length * (3 * bar.mass / 2 + beam.mass)
    right = math.tau * math.sqrt(inertia / torque) * (1 + 0.3**2 / 16)
    places, tilts = run(scene, 4, lambda: (beam.x, beam.angle)).T
    assert period(places) == pytest.approx(right, rel=0.005)
    assert np.abs(places[-100:]).max() == pytest.approx(x, rel=0.01)
    assert np.abs(tilts).max() < 0.001


@wide_ratios
@pytest.mark.parametrize("kind", ["weld", "slider"])
def test_a_gear_across_a_weld_or_a_slider_stops_all_turning(kind, ratio):
    scene = Scene(gravity=0, damping=1)
    a = scene.add(Solid(0, 0, radius=10, mass=100))
    b = scene.add(Solid(150, 0, radius=6, mass=100 * ratio))
    scene.weld(a, b) if kind == "weld" else scene.slider(a, b, axis=(0, 1))
    scene.gear(a, b)
    a.vy, b.vx, b.vy = 120, 60, -180
    vx, vy = momentum(scene, 0) / (a.mass + b.mass)
    run(scene, 1)
    right = (vx, vy, vx, vy) if kind == "weld" else (vx, 120, vx, -180)
    assert (a.vx, a.vy, b.vx, b.vy) == pytest.approx(right, abs=0.5)
    assert (a.angle, b.angle, a.spin, b.spin) == pytest.approx([0] * 4, abs=0.005)


@ratios
@pytest.mark.parametrize("drive", [{}, {"motor": 3}, {"motor": 3, "strength": 1e6}])
def test_three_gears_in_a_ring_lock(drive, ratio):
    scene, gears = Scene(damping=1), []
    for x, density, options in ((0, 1, drive), (100, ratio, {}), (200, 1, {})):
        gears.append(scene.add(Solid(x, 0, radius=20, density=density)))
        scene.hinge(gears[-1], (x, 0), **options)
    for n in range(3):
        scene.gear(gears[n - 1], gears[n])
    gears[1].spin = 4
    assert np.abs(run(scene, 1, lambda: [gear.angle for gear in gears])).max() < 0.005


@ratios
@pytest.mark.parametrize("kind", ["hinge", "weld", "slider"])
def test_a_motor_cannot_turn_what_another_joint_holds(kind, ratio):
    scene = Scene(damping=1)
    bar = scene.add(Solid(50, 0, size=(100, 10), density=ratio))
    scene.hinge(bar, (0, 0), motor=3)
    getattr(scene, kind)(bar, (100, 0))
    tip = bar.at(100, 0)
    assert run(scene, 1, lambda: math.dist(tip.place(), (100, 0))).max() < PLAY


@pytest.mark.parametrize("length", [60, 99])
def test_rods_that_cannot_both_reach_hold_still(length):
    scene = Scene(damping=1)
    ball = scene.add(Solid(0, 0, radius=10))
    for x in (-100, 100):
        scene.rod(ball, (x, 0)).length = length
    away, speeds = run(scene, 2, lambda: (math.hypot(ball.x, ball.y), speed(ball))).T
    assert away.max() < 101 - length
    assert speeds[-30:].max() < 1


# Ropes, springs and dampers


def beads_on_ropes(scene, count, ratio, way):
    last = (0, 0)
    for n in range(1, count + 1):
        mass = ratio if n == count else 1
        bead = scene.add(Solid(20 * n * way[0], 20 * n * way[1], radius=3, mass=mass, group=1))
        scene.rope(bead, last)
        last = bead
    return last


@ratios
@pytest.mark.parametrize("count", [3, 20])
def test_ropes_in_series_bear_a_heavy_end(count, ratio):
    scene = Scene(damping=1)
    end = beads_on_ropes(scene, count, ratio, (0, 1))
    assert run(scene, 1, lambda: end.y) == pytest.approx(20 * count, abs=0.1)
    assert scene.joints[0].force[1] == pytest.approx(-weight(scene), rel=0.005)


@ratios
@pytest.mark.parametrize("count", [3, 20])
def test_ropes_in_series_swing_a_heavy_end(count, ratio):
    scene = Scene(damping=1)
    end = beads_on_ropes(scene, count, ratio, (1, 0))
    first, swing = scene.energy(), sum(G * bead.mass * bead.x for bead in scene.solids)
    seen = run(scene, 2.6, lambda: (scene.energy(), max(map(gap, scene.joints)), -end.x))
    energy, longest, reach = seen.max(axis=0)
    assert energy - first < 0.005 * swing
    assert longest < 20 + PLAY
    # With next to nothing in the beads, it is a simple pendulum, and comes level again.
    assert reach > (0.98 if ratio == 1000 else 0.5) * 20 * count


@wide_ratios
@pytest.mark.parametrize("damping_ratio", [0.5, 1])
def test_a_damped_spring_that_hangs_from_another_obeys_hookes_law(damping_ratio, ratio):
    scene = Scene(damping=1)
    upper = scene.add(Solid(0, 100, radius=10, mass=100))
    lower = scene.add(Solid(0, 200, radius=10, mass=100 * ratio))
    for a, b, load in ((upper, (0, 0), upper.mass + lower.mass), (lower, upper, lower.mass)):
        scene.spring(a, b, stiffness=100 * load, damping=20 * damping_ratio * load)
    run(scene, 4)
    assert (upper.y - 100, lower.y - upper.y - 100) == pytest.approx([G / 100] * 2, rel=0.005)


@ratios
@pytest.mark.parametrize("rate", [1, 3])
def test_a_damper_on_a_light_part_slows_all_that_is_welded_to_it(rate, ratio):
    scene = Scene(gravity=0, damping=1)
    light = scene.add(Solid(100, 0, size=(20, 20)))
    heavy = scene.add(Solid(120, 0, size=(20, 20), density=ratio))
    scene.weld(light, heavy)
    scene.spring(light, (0, 0), stiffness=0, damping=rate * (light.mass + heavy.mass))
    light.vx = heavy.vx = 200
    run(scene, 0.5)
    left = math.exp(-rate / 2)
    assert (heavy.vx, heavy.x - 120) == pytest.approx((200 * left, 200 * (1 - left) / rate), 0.01)


@pytest.mark.parametrize("ratio", [None, 1, 1000])
@pytest.mark.parametrize(("pace", "dt"), [(50, 1 / 60), (200, 1 / 60), (50, 1 / 240)])
def test_a_winch_lifts_smoothly_at_its_speed(pace, dt, ratio):
    scene = Scene(damping=1)
    load = scene.add(Solid(0, 300, radius=8))
    winch = scene.rope(load, (0, 0))
    if ratio:
        hook, load = load, scene.add(Solid(0, 340, size=(40, 40), mass=ratio * load.mass))
        scene.rod(load, hook)
    start, seen = load.y, []
    for step in range(1, round(1 / dt) + 1):
        winch.length -= pace * dt
        scene.step(dt)
        seen.append((start - pace * dt * step - load.y, -load.vy, -winch.force[1]))
    lags, speeds, forces = np.array(seen[5:]).T
    assert np.abs(lags).max() < 0.1
    assert speeds == pytest.approx(pace, rel=0.02)
    assert forces == pytest.approx(weight(scene), rel=0.02)


# Hits


def after_hit(ratio, restitution):
    """The speeds of a ball and of a target of `ratio` times its mass, which it hit at 200."""
    return 200 * (1 - restitution * ratio) / (1 + ratio), 200 * (1 + restitution) / (1 + ratio)


def throw(scene, y, restitution):
    """Hits a bar that is 10 px wide and stands at x = 0."""
    ball = scene.add(Solid(-19, y, radius=5, mass=100, restitution=restitution, friction=0))
    ball.vx = 200
    run(scene, 0.1)
    return ball


@wide_ratios
@restitutions
@pytest.mark.parametrize(("length", "along"), [(200, 190), (200, 80), (80, 60)])
def test_a_ball_hits_a_pivoted_rod(length, along, restitution, ratio):
    scene = Scene(gravity=0, damping=1)
    rod = scene.add(Solid(0, length / 2, size=(10, length), mass=100 * ratio))
    scene.hinge(rod, (0, 0))
    ball = throw(scene, along, restitution)
    felt = (rod.inertia + rod.mass * length**2 / 4) / along**2
    right = after_hit(felt / ball.mass, restitution)
    assert (ball.vx, -rod.spin * along) == pytest.approx(right, rel=0.01, abs=0.1)


@wide_ratios
@restitutions
@pytest.mark.parametrize("along", [0, 100])
def test_a_ball_hits_a_piston_off_its_centre(along, restitution, ratio):
    scene = Scene(gravity=0, damping=1)
    piston = scene.add(Solid(0, 0, size=(10, 240), mass=100 * ratio))
    scene.slider(piston, (0, 0))
    ball = throw(scene, along, restitution)
    assert (ball.vx, piston.vx) == pytest.approx(after_hit(ratio, restitution), rel=0.01, abs=0.1)


@wide_ratios
@restitutions
@pytest.mark.parametrize("along", [30, 85])
def test_a_ball_bounces_off_a_flipper_at_its_limit_as_off_a_floor(along, restitution, ratio):
    scene = Scene(damping=1)
    flipper = scene.add(Solid(50, 6, size=(100, 12), mass=100 * ratio))
    scene.hinge(flipper, (0, 6), limits=(-1, 0))
    ball = scene.add(Solid(along, -108, radius=8, mass=100, restitution=restitution))
    # It lands after 0.47 s, and is at the top of its bounce no later than as long again.
    heights = run(scene, 1.1, lambda: -8 - ball.y)
    assert heights[29:].max() == pytest.approx(100 * restitution**2, rel=0.02)


@restitutions
@pytest.mark.parametrize("kind", ["rod", "hinge"])
@pytest.mark.parametrize(("length", "angle"), [(150, 0), (150, 0.5), (60, 0.9)])
def test_a_pendulum_rebounds_from_a_wall(length, angle, kind, restitution):
    scene = Scene(damping=1)
    scene.add(Solid(-length * math.sin(angle) - 20, length, size=(20, 2 * length), fixed=True))
    bob = scene.add(Solid(length, 0, radius=10, restitution=restitution, friction=0))
    getattr(scene, kind)(bob, (0, 0))
    first, at_wall = scene.energy(), G * bob.mass * length * math.cos(angle)
    # It reaches the wall after 1.85 to 2.6 times the root of length over gravity.
    run(scene, 3.2 * math.sqrt(length / G))
    assert (first - scene.energy()) / at_wall == pytest.approx(1 - restitution**2, abs=0.01)


@pytest.mark.parametrize("kind", ["rod", "rope"])
@pytest.mark.parametrize(("ratio", "shot"), [(1, 400), (30, 3000), (1000, 5000)])
def test_a_ballistic_pendulum(ratio, shot, kind):
    scene = Scene(damping=1)
    bob = scene.add(Solid(0, 200, radius=20, mass=10 * ratio, restitution=0))
    getattr(scene, kind)(bob, (0, 0))
    bullet = scene.add(Solid(-30, 200, radius=4, mass=10, restitution=0, friction=0))
    bullet.vx, bullet.push = shot, (0, -G)
    run(scene, 2 * DT)
    scene.remove(bullet)
    rise = (shot / (1 + ratio)) ** 2 / (2 * G)
    reach = math.sqrt(200**2 - (200 - rise) ** 2)
    assert run(scene, 1, lambda: bob.x).max() == pytest.approx(reach, rel=0.01)


@pytest.mark.parametrize("restitution", [0, 0.5, 0.9, 1])
@pytest.mark.parametrize("friction", [0.05, 1])
def test_friction_acts_in_a_bounce(friction, restitution):
    scene = Scene(gravity=0, damping=1)
    floor(scene)
    ball = scene.add(Solid(0, -52, radius=20, friction=friction, restitution=restitution))
    ball.vx, ball.vy = 150, 300
    run(scene, 0.3)
    # Friction takes what Coulomb's law allows, up to the third that makes a disc roll.
    lost = min(friction * (1 + restitution) * 300, 150 / 3)
    right = 150 - lost, -300 * restitution, 2 * lost
    assert (ball.vx, ball.vy, 20 * ball.spin) == pytest.approx(right, abs=1)


@wide_ratios
@pytest.mark.parametrize("kind", [None, "hinge", "weld", "rod", "slider"])
@pytest.mark.parametrize("velocity", [(0, 0), (70, -40)])
def test_removing_an_overlap_changes_no_momentum(velocity, kind, ratio):
    scene = Scene(gravity=0, damping=1)
    bar = scene.add(Solid(0, 0, size=(100, 20), mass=100))
    ball = scene.add(Solid(30, -17, radius=15, mass=100 * ratio))
    if kind:
        other = scene.add(Solid(-80, 10, size=(40, 20), mass=100))
        getattr(scene, kind)(bar.at(-50, 0), other)
    for solid in scene.solids:
        solid.vx, solid.vy = velocity
    masses = [solid.mass for solid in scene.solids]

    def centre():
        return np.average([(solid.x, solid.y) for solid in scene.solids], axis=0, weights=masses)

    start = centre()
    seen = run(scene, 1, lambda: momentum(scene, 0) / sum(masses))
    assert np.abs(seen - velocity).max() < 1e-6
    assert centre() - start == pytest.approx(velocity, abs=0.01)
    assert bar.distance_to(ball.x, ball.y) > 14.5
    # About the moving centre of mass there was no angular momentum, and so there is none now.
    (x, y), (vx, vy) = centre(), velocity
    angular = sum(
        s.inertia * s.spin + s.mass * ((s.x - x) * (s.vy - vy) - (s.y - y) * (s.vx - vx))
        for s in scene.solids
    )
    assert abs(angular) < 0.001 * bar.inertia


# Fast shots, and forces


def shoot(vx, vy):
    scene = Scene(damping=1)
    ball = scene.add(Solid(0, 0, radius=10))
    ball.vx, ball.vy = vx, vy
    run(scene, 1)
    return ball


@pytest.mark.parametrize(("vx", "vy"), [(900, -300), (9000, -3000), (-30_000, 40_000), (50_000, 0)])
def test_a_fast_shot_flies_true(vx, vy):
    ball = shoot(vx, vy)
    assert (ball.x, ball.y, ball.vx, ball.vy) == pytest.approx((vx, vy + G / 2, vx, vy + G))


@pytest.mark.parametrize(("vx", "vy"), [(1_000_001, 0), (0, -2_000_000)])
def test_a_shot_of_over_a_million_pixels_a_second_is_an_error(vx, vy):
    with pytest.raises(ValueError, match=r"speed|fast|v[xy]"):
        shoot(vx, vy)


def first_and_moved(scene, watch, dt):
    """What `watch` gives in the first step, later on, and just after all solids are moved."""
    seen = run(scene, 0.2, watch, dt=dt)
    for solid in scene.solids:
        solid.x += 30
    return np.array([seen[0], seen[-1], *run(scene, dt, watch, dt=dt)])


steps = pytest.mark.parametrize("dt", [1 / 60, 1 / 240])


@steps
@pytest.mark.parametrize("ratio", [None, 1, 1000])
def test_a_contact_force_is_right_at_once(ratio, dt):
    scene = Scene(walls=WALLS, damping=1)
    crate = scene.add(Solid(0, -10, size=(60, 20)))
    if ratio:
        scene.weld(scene.add(Solid(0, -30, size=(20, 20), density=3 * ratio)), crate)
    forces = first_and_moved(scene, lambda: crate.contact_force[1], dt)
    assert forces == pytest.approx(-weight(scene), rel=0.01)


@steps
@pytest.mark.parametrize("ratio", [1, 1000])
@pytest.mark.parametrize("kind", ["rod", "rope", "hinge", "weld", "slider"])
def test_a_joints_force_is_right_at_once(kind, ratio, dt):
    scene = Scene(damping=1)
    trolley = scene.add(Solid(0, 0, size=(20, 20)))
    load = scene.add(Solid(0, 60, size=(20, 20), density=ratio))
    rail, hanger = scene.slider(trolley, (0, 0)), getattr(scene, kind)(load, trolley)
    on_rail, on_hanger = first_and_moved(scene, lambda: (rail.force[1], hanger.force[1]), dt).T
    assert on_rail == pytest.approx(-weight(scene), rel=0.01)
    assert on_hanger == pytest.approx(-G * load.mass, rel=0.01)


# What is taut, redundant or overloaded


def bridge(scene, planks, sag, **options):
    pins = [(40 * n, sag * math.sin(math.pi * n / planks)) for n in range(planks + 1)]
    last = pins[0]
    for (x0, y0), (x1, y1) in pairwise(pins):
        size, angle = (math.hypot(x1 - x0, y1 - y0), 8), math.atan2(y1 - y0, x1 - x0)
        plank = scene.add(Solid((x0 + x1) / 2, (y0 + y1) / 2, size=size, angle=angle))
        scene.hinge(plank, last, at=(x0, y0), **options)
        last = plank
    scene.hinge(last, pins[-1], **options)


@pytest.mark.parametrize("planks", [2, 10])
def test_a_level_bridge_with_no_slack_holds_a_crate_still(planks):
    bridge(scene := Scene(), planks, 0)
    crate = scene.add(Solid(20 * planks + 20, -19, size=(30, 30)))
    run(scene, 3)
    assert (crate.x, crate.y) == pytest.approx((20 * planks + 20, -19), abs=0.5)
    assert max(map(speed, scene.solids)) < 1
    assert max(map(gap, scene.joints)) < PLAY


def test_an_overloaded_bridge_breaks_in_one_place():
    bridge(scene := Scene(), 9, 20, breaks=2e7)
    push = 0
    while not any(joint.broken for joint in scene.joints):
        scene.solids[4].push = (0, push := push + 40)
        scene.step(DT)
    assert sum(joint.broken for joint in scene.joints) == 1


def test_like_ropes_bear_a_level_beam_alike_on_both_sides():
    scene = Scene()
    beam = scene.add(Solid(0, 100, size=(200, 10)))
    ropes = [scene.rope(beam.at(x, 100), (x, 0)) for x in (-90, -30, 30, 90)]
    run(scene, 1)
    shares = [-rope.force[1] / weight(scene) for rope in ropes]
    assert shares == pytest.approx(shares[::-1], abs=0.001)
    assert sum(shares) == pytest.approx(1)


@pytest.mark.parametrize("cut", [2, 20, 150])
def test_a_rope_that_is_shortened_once_does_not_throw_its_load(cut):
    scene = Scene()
    rope = scene.rope(ball := scene.add(Solid(0, 200, radius=10)), (0, 0))
    run(scene, 0.1)
    rope.length -= cut
    assert run(scene, 0.5, lambda: ball.y) == pytest.approx(200 - cut, abs=0.05)


@pytest.mark.parametrize("tilt", [0.001, 0.2])
def test_a_capsule_comes_to_lie_still_on_both_ends(tilt):
    scene = Scene()
    floor(scene)
    capsule = scene.add(Solid(0, -20, size=(70, 10), capsule=True, angle=tilt))
    assert run(scene, 1.5, lambda: capsule.y).max() < -4.9
    assert (capsule.angle, scene.energy(kinetic_only=True)) == (pytest.approx(0, abs=0.002), 0)


def test_what_falls_for_ever_takes_no_more_substeps_and_raises_nothing():
    scene = Scene()
    floor(scene, width=100)
    scene.add(Solid(0, -5, radius=5))
    lost = scene.add(Solid(200, 0, radius=5))
    run(scene, 600, dt=0.5)
    assert lost.vy == pytest.approx(600 * G)
    assert scene.substeps(DT) < 16
