"""Seeded random assemblies of jointed solids, and the figures by which they are judged."""

import copy
import math
import pickle
import random
from itertools import combinations
from typing import NamedTuple

import numpy as np
from scenes import DT, readings, run

from verletcli.kit import Scene, Solid, unit_circle

WIDTH, HEIGHT, SECONDS = 640, 480, 3
# The most that each figure may be.
BOUNDS = {
    "opening": 0.05,
    "energy gain": 0.01,
    "momentum drift": 1e-6,
    "angular momentum drift": 0.01,
    "sinking": 1,
    "speed": 1,
    "unlike twins": 0,
}
SHAPES = ("ball", "box", "capsule", "polygon", "arc", "parts")
# A gear and a pulley push on the field, so they change an assembly's momentum.
INNER_JOINTS = ("rod", "rope", "spring", "hinge", "slider", "wheel", "weld")
JOINTS = (*INNER_JOINTS, "pulley", "gear")


class Assembly(NamedTuple):
    scene: Scene
    # Discs that mark out the solids' outsides, each as a spot and a radius.
    discs: list
    # Functions that say how many pixels a joint has opened by.
    gauges: list
    # For each motor, the greatest speed at which it alone could carry a solid at the start.
    motor_speeds: list


def corners_of(width, height):
    return [(x * width / 2, y * height / 2, 0) for x in (-1, 1) for y in (-1, 1)]


def random_shape(pick):
    """The arguments for a solid at the origin, and the (x, y, radius) of discs that mark it out."""
    kind, long, short = pick.choice(SHAPES), pick.uniform(24, 90), pick.uniform(6, 22)
    if kind == "ball":
        return {"radius": short}, [(0, 0, short)]
    if kind == "box":
        return {"size": (long, short)}, corners_of(long, short)
    if kind == "capsule":
        ends = [(side * (long - short) / 2, 0, short / 2) for side in (-1, 1)]
        return {"size": (long, short), "capsule": True}, ends
    if kind == "polygon":
        corners = [way * pick.uniform(10, 35) for way in unit_circle(pick.randint(3, 8))]
        return {"corners": corners}, [(x, y, 0) for x, y in corners]
    if kind == "arc":
        radius, half, last = pick.uniform(18, 35), pick.uniform(2, 5), pick.randint(8, 26)
        spine = [(x, y, half) for x, y in unit_circle(32)[: last + 1] * (radius - half)]
        return {"radius": radius, "thickness": 2 * half, "arc": (0, math.tau * last / 32)}, spine
    handle = Solid(0, 0, size=(long / 2, 6))
    head = Solid(long / 4, 0, radius=short / 2, density=pick.choice([1, 8]))
    return {"parts": [handle, head]}, [*corners_of(long / 2, 6), (long / 4, 0, short / 2)]


def anywhere(pick, margin=0):
    return pick.uniform(margin, WIDTH - margin), pick.uniform(margin, HEIGHT - margin)


def scatter(assembly, pick):
    """Adds moving solids, clear of each other and of the walls."""
    lightest, decades, taken = pick.choice([1, 100]), pick.choice([0, 1, 2, 3, 3]), []
    for _ in range(pick.randint(2, 10)):
        shape, discs = random_shape(pick)
        solid = Solid(
            0,
            0,
            **shape,
            mass=lightest * 10 ** (decades * pick.choice([0, 1, pick.random()])),
            friction=pick.choice([None, 0, pick.uniform(0, 1.5)]),
            restitution=pick.choice([None, 0, 1, pick.random()]),
        )
        assembly.scene.add(solid)
        assembly.discs.extend((solid.at(x, y), radius) for x, y, radius in discs)
        reach = 2 + max(math.dist((x, y), centre(solid)) + radius for x, y, radius in discs)
        place = anywhere(pick, reach)
        while any(math.dist(place, other) < reach + its for other, its in taken):
            place = anywhere(pick, reach)
        taken.append((place, reach))
        solid.x, solid.y, solid.angle = *place, pick.uniform(-3, 3)
        solid.vx, solid.vy = pick.uniform(-300, 300), pick.uniform(-300, 300)
        solid.spin = pick.uniform(-5, 5)


def centre(solid):
    return solid.x, solid.y


def near(solid, pick):
    """A place at a solid's centre, on or beside it, or far from it."""
    lever = pick.choice([0, 15, 15, 150])
    return solid.x + pick.uniform(-lever, lever), solid.y + pick.uniform(-lever, lever)


def end_at(solid, place):
    """An end of a joint. The ground is a solid of None."""
    return solid.at(*place) if solid else place


def where(end):
    return end.place() if hasattr(end, "place") else end


def apart(first, second):
    return math.dist(where(first), where(second))


def off_axis(spot, origin, ahead):
    """How far a spot is from the line through two others that are a pixel apart."""
    (x, y), (x0, y0), (x1, y1) = where(spot), where(origin), where(ahead)
    return abs((x - x0) * (y1 - y0) - (y - y0) * (x1 - x0))


def random_drive(assembly, pick, kind, pin, *, powered):
    """The limits and the motor of a hinge, a slider or a wheel. With no power, it may brake."""
    solids = assembly.scene.solids
    lever = max(math.dist(pin, spot.place()) + radius for spot, radius in assembly.discs)
    travel, drive = {"hinge": 1.5, "slider": 80, "wheel": 20}[kind], {}
    if pick.random() < 0.5:
        drive["limits"] = [side * travel * pick.choice([0, pick.random(), 1]) for side in (-1, 1)]
    if powered:
        speed = pick.uniform(30, 300) if kind == "slider" else pick.uniform(0.5, 5)
        assembly.motor_speeds.append(speed if kind == "slider" else speed * lever)
        if kind != "wheel" and pick.random() < 0.5:
            drive |= {"motor": speed, "seek": pick.uniform(-travel, travel)}
        else:
            drive["motor"] = pick.choice([-speed, speed])
    elif pick.random() < 0.2:
        drive["motor"] = 0
    if "motor" in drive and pick.random() < 0.5:
        force = 900 * pick.choice(solids).mass * pick.choice([0.1, 1, 10])
        drive["strength"] = force if kind == "slider" else force * 50
    return drive


def join(assembly, pick, kind, a, b, *, powered):
    """Joins `a` to `b`, or to the ground if that is None. The joint starts satisfied."""
    scene, gauges = assembly.scene, assembly.gauges
    pin = near(pick.choice([a, b or a]), pick)
    if kind == "gear":
        scene.gear(a, b, ratio=pick.choice([None, 1, -1, pick.uniform(0.3, 3)]))
    elif kind in ("hinge", "weld"):
        ends = a.at(*pin), end_at(b, pin)
        if kind == "hinge":
            scene.hinge(*ends, at=pin, **random_drive(assembly, pick, kind, pin, powered=powered))
        else:
            # The weld chooses its own seam, and it is there that it must not open.
            weld = scene.weld(*ends)
            ends = weld.a, weld.b
        gauges.append(lambda: apart(*ends))
    elif kind in ("slider", "wheel"):
        pin = pick.choice([centre(a), pin]) if kind == "slider" else centre(a)
        x, y = pick.choice(unit_circle(24).tolist())
        ends = a.at(*pin), end_at(b, pin), end_at(b, (pin[0] + x, pin[1] + y))
        drive = random_drive(assembly, pick, kind, pin, powered=powered)
        getattr(scene, kind)(*ends[:2], axis=(x, y), **drive)
        gauges.append(lambda: off_axis(*ends))
    else:
        ends = a.at(*near(a, pick)), end_at(b, near(b, pick) if b else anywhere(pick))
        length = apart(*ends)
        if kind == "spring":
            mass, rate = pick.choice([a, b or a]).mass, pick.uniform(3, 30)
            damping = 2 * mass * rate * pick.choice([0, 0.1, 1])
            scene.spring(*ends, stiffness=mass * rate * rate, damping=damping)
        elif kind == "rod":
            scene.rod(*ends)
            gauges.append(lambda: abs(apart(*ends) - length))
        elif kind == "rope":
            scene.rope(*ends)
            gauges.append(lambda: apart(*ends) - length)
        else:
            over = [(x + pick.uniform(-80, 80), y - 120) for x, y in map(where, ends)]
            scene.pulley(*ends, over=over)
            length = sum(map(apart, ends, over))
            gauges.append(lambda: sum(map(apart, ends, over)) - length)


def assemble(seed, family):
    """A tree of joints, to which loops, repeated joints and anchors may be added."""
    pick, is_free = random.Random(f"{family} {seed}"), family == "free"
    gravity = 0 if is_free else pick.choice([0, 900, 900])
    scene = Scene(gravity=gravity, damping=1, walls=None if is_free else (0, 0, WIDTH, HEIGHT))
    assembly = Assembly(scene, [], [], [])
    scatter(assembly, pick)
    solids, kinds = list(scene.solids), INNER_JOINTS if is_free else JOINTS
    # Few kinds at a time make pure linkages, which an even mixture would seldom do.
    kinds = pick.choice([kinds, kinds, ["hinge", *pick.sample(kinds, 2)]])
    pairs = [(solid, pick.choice(solids[:n])) for n, solid in enumerate(solids) if n]
    pairs += pick.choices(list(combinations(solids, 2)), k=pick.choice([0, 0, 1, 3]))
    if not is_free:
        pairs += [(pick.choice(solids), None) for _ in range(pick.choice([0, 1, 1, 2]))]
    plan = [
        (pick.choice([k for k in kinds if b or k not in ("gear", "pulley")]), a, b, pick.random())
        for a, b in pairs
    ]
    if family == "driven":
        plan[0] = (pick.choice(["hinge", "slider", "wheel"]), *plan[0][1:])
    if pick.random() < 0.25:
        plan.append(pick.choice(plan))
    for kind, a, b, key in plan:
        # A joint that is in the plan twice has one key, so the second is wholly redundant.
        own = random.Random(key)
        powered = family == "driven" and (own.random() < 0.5 or key == plan[0][3])
        join(assembly, own, kind, a, b, powered=powered)
    return assembly


def opening(assembly):
    """How far the worst joint is from holding, in pixels."""
    return np.max([0, *(gauge() for gauge in assembly.gauges)])


def sinking(assembly):
    """How far the deepest solid is into a wall, in pixels."""
    x, y, radius = np.array([(*spot.place(), radius) for spot, radius in assembly.discs]).T
    return np.max(np.max([-x, -y, x - WIDTH, y - HEIGHT], axis=0) + radius, initial=0)


def energy_scale(scene):
    """The energy of motion, and what every solid would gain by falling to the floor."""
    fall = sum(solid.mass * scene.gravity * (HEIGHT - solid.y) for solid in scene.solids)
    return scene.energy(kinetic_only=True) + fall


def momenta(scene):
    """Each solid's momentum in x and y, and its orbit and spin about the centre of mass."""
    mass, inertia, x, y, vx, vy, spin = np.array(
        [(s.mass, s.inertia, s.x, s.y, s.vx, s.vy, s.spin) for s in scene.solids]
    ).T
    x, y = x - np.average(x, weights=mass), y - np.average(y, weights=mass)
    return np.array([mass * vx, mass * vy, mass * x * vy, -mass * y * vx, inertia * spin])


def speed_bound(assembly):
    """A speed that only a flung assembly passes, as the root of its mean square by mass.

    A solid may have its first speed, that of a fall from top to floor, and what all the motors add
    in series. One light part may rightly go much faster, when it is whipped or squeezed.
    """
    scene = assembly.scene
    start = max(math.hypot(solid.vx, solid.vy) for solid in scene.solids)
    return start + math.sqrt(2 * scene.gravity * HEIGHT) + sum(assembly.motor_speeds)


def passive(seed):
    """The most that the energy rises above its lowest so far, as a share of its scale."""
    assembly = assemble(seed, "passive")
    scene = assembly.scene
    first, scale = scene.energy(), energy_scale(scene)
    energies, openings = run(scene, SECONDS, lambda: (scene.energy(), opening(assembly))).T
    gains = energies - np.minimum(np.minimum.accumulate(energies), first)
    return {"energy gain": gains.max() / scale, "opening": openings.max()}


def free(seed):
    """The most that each momentum strays, as a share of the summed sizes of its first terms."""
    assembly = assemble(seed, "free")
    scene = assembly.scene
    first = momenta(scene)
    seen = run(scene, SECONDS, lambda: (*(momenta(scene) - first).sum(axis=1), opening(assembly)))
    return {
        "momentum drift": np.hypot(*seen.T[:2]).max() / np.hypot(*first[:2]).sum(),
        "angular momentum drift": np.abs(seen.T[2:5].sum(axis=0)).max() / np.abs(first[2:]).sum(),
        "opening": seen.T[5].max(),
    }


def driven(seed):
    """How deep the motors push anything into a wall, and the mean speed as a share of its bound."""
    assembly = assemble(seed, "driven")
    scene, bound = assembly.scene, speed_bound(assembly)

    def watch():
        squares = [solid.vx**2 + solid.vy**2 for solid in scene.solids]
        speed = math.sqrt(np.average(squares, weights=[solid.mass for solid in scene.solids]))
        return sinking(assembly), speed / bound, opening(assembly)

    worst = run(scene, SECONDS, watch).max(axis=0)
    return dict(zip(("sinking", "speed", "opening"), worst, strict=True))


def bits(scene):
    return [array.tobytes() for array in (*scene.state(), readings(scene))]


def twins(seed):
    """How many of a deep copy and a pickle, taken in mid-run, ever differ from the original."""
    assembly = assemble(seed, ("passive", "free", "driven")[seed % 3])
    scene, unlike = assembly.scene, set()
    openings = list(run(scene, random.Random(seed).uniform(0.1, 1), lambda: opening(assembly)))
    copies = copy.deepcopy(scene), pickle.loads(pickle.dumps(scene))
    for _ in range(60):
        for each in (scene, *copies):
            each.step(DT)
        openings.append(opening(assembly))
        original = bits(scene)
        unlike |= {number for number, twin in enumerate(copies) if bits(twin) != original}
    return {"unlike twins": len(unlike), "opening": np.max(openings)}


FAMILIES = {"passive": passive, "free": free, "driven": driven, "twins": twins}


def faults(figures):
    """The figures that are over their bounds, or are not numbers."""
    return {name: float(value) for name, value in figures.items() if not value <= BOUNDS[name]}
