"""Builds and runs scenes for the tests. Run this file to print the hash of some random ones."""

import os
import pickle
import random
import subprocess
import sys
from contextlib import suppress
from functools import partial

import numpy as np

from verletcli.kit import Fluid, Mesh, Scene, Solid, Water, block, chain, grid, ring, unit_circle
from verletcli.support.hashing import digest

DT = 1 / 60


def run(scene, seconds, watch=lambda: 0, dt=DT):
    """What `watch` gave after each step."""
    seen = []
    for _ in range(round(seconds / dt)):
        scene.step(dt)
        seen.append(watch())
    return np.array(seen)


def assert_steps_alike_interpreted(scene):
    code = """
import pickle, sys
scene = pickle.load(sys.stdin.buffer)
for _ in range(3):
    scene.step(1 / 60)
sys.stdout.buffer.write(scene.positions().tobytes())
"""
    told = subprocess.check_output(
        [sys.executable, "-c", code],
        input=pickle.dumps(scene),
        env=os.environ | {"VERLETCLI_INTERPRET": "1"},
    )
    for _ in range(3):
        scene.step(DT)
    assert told == scene.positions().tobytes()


def floor(scene, level=0, width=2000):
    return scene.add(Solid(0, level + 10, size=(width, 20), fixed=True))


def bucket(scene, half=100, tall=200, wall=4):
    inner = [(-half, -tall), (-half, 0), (half, 0), (half, -tall)]
    outer = [(half + wall, -tall), (half + wall, wall), (-half - wall, wall), (-half - wall, -tall)]
    return scene.add(Solid(0, 0, corners=inner + outer, fixed=True))


def momentum(scene, masses):
    """`masses` has the mass of each mesh's points."""
    total = np.zeros(2)
    for body in scene.bodies:
        if isinstance(body, Solid):
            total += (body.mass * body.vx, body.mass * body.vy)
        else:
            each = body.particle_mass if isinstance(body, Fluid) else masses
            total += each * body.velocities.reshape(-1, 2).sum(axis=0)
    return total


def jumble(seed):
    """Bodies of every kind, dropped on top of each other in a box and joined at random."""
    pick = random.Random(seed)

    def place():
        return pick.uniform(40, 360), pick.uniform(40, 260)

    def surface():
        return {"friction": pick.choice([None, 0, 1.5]), "restitution": pick.choice([None, 0, 1])}

    scene = Scene(
        gravity=pick.choice([0, 900, 3000]),
        damping=pick.choice([1, 0.99]),
        walls=(0, 0, 400, 300),
        wind=pick.choice([None, (300, -50)]),
    )
    ends = [place()]
    for _ in range(pick.randint(2, 9)):
        star = [
            (c * (8, 24)[n % 2], s * (8, 24)[n % 2]) for n, (c, s) in enumerate(unit_circle(10))
        ]
        shape = pick.choice([
            {"radius": pick.uniform(3, 30)}, {"corners": star},
            {"size": (pick.uniform(3, 90), pick.uniform(3, 40))},
        ])  # fmt: skip
        solid = Solid(
            *place(),
            **shape,
            **surface(),
            angle=pick.uniform(0, 6),
            fixed=pick.random() < 0.2,
            density=pick.choice([0.05, 1, 8]),
        )
        if not scene.add(solid).fixed:
            solid.vx, solid.spin = pick.uniform(-900, 900), pick.uniform(-9, 9)
        ends += [solid, solid.at(solid.x + 2, solid.y + 1)]
    for _ in range(pick.randint(1, 3)):
        fabric = surface() | {"mass": pick.choice([5, 200]), "tear": pick.choice([None, 1.5])}
        fabric["passes"] = pick.choice([None, None, 3])
        x, y = place()
        mesh = pick.choice([
            chain((x, y), place(), 8, slack=1.1, **fabric),
            ring((x, y), 25, 10, pressure=1, **fabric),
            grid((x - 20, y - 20), (x + 20, y + 20), 3, 3, **fabric), Mesh([(x, y)], **fabric),
        ])  # fmt: skip
        scene.add(mesh).pin(*[0][: pick.randint(0, 1)])
        ends.append(mesh.at(-1))
    for density in [1, 3][: pick.randint(1, 2)]:
        x, y = place()
        scene.add(Fluid(block((x - 24, y - 24), (x + 24, y + 24), 8), spacing=8, density=density))
    if pick.random() < 0.3:
        scene.add(Water(200, width=400))
    for _ in range(pick.randint(0, 4)):
        a, b = pick.sample(ends, 2)
        join = pick.choice([
            scene.rod, scene.rope, partial(scene.spring, stiffness=9000, damping=50),
            partial(scene.hinge, limits=(-1, 1)), partial(scene.hinge, motor=3, strength=1e7),
        ])  # fmt: skip
        with suppress(ValueError):  # Both ends are on one body.
            join(a, b)
    return scene


def machinery(seed):
    """A jumble, with the shapes, joints, forces and taps of machines thrown in."""
    scene, pick = jumble(seed), random.Random(-seed - 1)

    def place():
        return pick.uniform(40, 360), pick.uniform(40, 260)

    for _ in range(pick.randint(2, 5)):
        shape = pick.choice([
            {"size": (pick.uniform(5, 70), pick.uniform(5, 40)), "capsule": True},
            {"radius": 30, "thickness": pick.uniform(2, 20), "arc": pick.choice([None, (1, 5)])},
            {"size": (40, 40), "holes": [unit_circle(5) * 12]}, {"radius": pick.uniform(4, 20)},
            {"parts": [Solid(0, 0, size=(40, 6)), Solid(20, 0, radius=9, density=3)]},
        ])  # fmt: skip
        switches = {name: pick.random() < 0.2 for name in ("sensor", "fixed", "fixed_rotation")}
        solid = scene.add(Solid(*place(), **shape, **switches, belt=pick.choice([0, 0, 200])))
        solid.push = pick.choice([None, (500, -900)])
    meshes = [body for body in scene.bodies if isinstance(body, Mesh)]
    for mesh in [mesh for mesh in meshes if mesh.points.ndim == 2][:1]:
        mesh.self_collision = True
    ends = [place(), *scene.solids, *(mesh.at(0) for mesh in meshes)]
    for _ in range(pick.randint(2, 5)):
        join = pick.choice([
            scene.weld, scene.gear, partial(scene.pulley, over=(place(), place())),
            partial(scene.slider, axis=place(), limits=(-20, 40), motor=90, strength=1e6),
            partial(scene.wheel, motor=5, strength=1e7), partial(scene.hinge, seek=1, strength=1e7),
        ])  # fmt: skip
        with suppress(ValueError):  # Those ends do not suit that joint.
            join(*pick.sample(ends, 2), breaks=pick.choice([None, 1e6]))
    fluid = scene.add(Fluid(spacing=8))
    fluid.pour(place(), (pick.uniform(-200, 200), 150))
    fluid.drain((0, 200), (200, 300))
    scene.attraction = pick.choice([0, 500])
    scene.gravity = pick.choice([scene.gravity, (600, -300)])
    return scene


def readings(scene):
    """All the numbers that a board can read after a step."""
    numbers = [number for hit in scene.hits for number in hit[2:]]
    numbers += [len(scene.touching(body)) for body in scene.bodies]
    numbers += [part for solid in scene.solids for part in solid.contact_force]
    numbers += [part for joint in scene.joints for part in joint.force]
    return np.array([*numbers, *(scene.ray((200, 150), (900, 400)) or [None])[1:], scene.energy()])


def stirred(seed, steps, make=jumble):
    """Yields a jumble after each step, while a hand drags things about."""
    scene, pick = make(seed), random.Random(seed)
    for step in range(steps):
        if step % 20 == 5:
            scene.hold(pick.uniform(0, 400), pick.uniform(0, 300))
        elif step % 20 == 15:
            scene.let_go(pick.uniform(-900, 900), -500)
        scene.drag(pick.uniform(100, 200), pick.uniform(100, 200))
        scene.step(DT)
        yield scene


def fingerprints(seeds, steps):
    """Of a jumble for each seed, and then of machinery for each."""
    runs = [
        [
            array + 0.0
            for scene in stirred(seed, steps, make)
            for array in (*scene.state(), readings(scene))
        ]
        for make in (jumble, machinery)
        for seed in seeds
    ]
    return [digest(*(array.tobytes() for array in arrays)) for arrays in runs]


if __name__ == "__main__":
    print(*fingerprints(range(int(sys.argv[1])), int(sys.argv[2])))
