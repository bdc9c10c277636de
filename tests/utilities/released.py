"""The interface that was released, and today's objects to hold it against."""

import tomllib

from helpers import ROOT, simulation

import verletcli
from verletcli import kit

RELEASED = ROOT / "tests" / "released"
INTERFACE = tomllib.loads((RELEASED / "interface.toml").read_text("utf-8"))


class Still(kit.Body):
    def positions(self):
        return []

    def state(self):
        return []


def released_members(owner):
    """Each member's name, with its arguments if it is called and otherwise None."""
    for line in INTERFACE["members"][owner].splitlines():
        name, is_called, arguments = line.partition("(")
        if is_called:
            yield name, arguments.removesuffix(")")
        else:
            yield from ((name, None) for name in line.split())


def handed_out():
    """One of each kind of object that users are handed, got as they would get it."""
    board = simulation(RELEASED / "golden-4/fall.py").board
    measurement = verletcli.measure("rope", frames=2, size="16x10")
    audit = verletcli.audit("flag", duration=0.2, size="64x40", only="reduced-motion")
    check = audit.checks["reduced-motion"]
    scene, bouncing = kit.Scene(), kit.Scene(walls=(0, 0, 20, 20))
    ball, wheel = scene.add(kit.Solid(9, 9, radius=1)), scene.add(kit.Solid(0, 30, radius=9))
    bouncing.add(kit.Solid(10, 15, radius=2)).vy = 300
    bouncing.step(1 / 60)
    return {
        "Audit": audit,
        "Board": board,
        "Body": Still(),
        "Box": kit.Solid(0, 0, size=(1, 1)),
        "Camera": kit.Camera(),
        "Check": check,
        "Clip": verletcli.Clip("rope"),
        "Cutout": kit.Cutout(None, (0, 0), 100),
        "Drain": kit.Fluid().drain((0, 0), (1, 1)),
        "Finding": check.findings[0],
        "Fluid": kit.Fluid([(0, 0)]),
        "Gap": measurement.per_gap[0],
        "Gear": scene.gear(ball, wheel),
        "GoldenResult": verletcli.GoldenResult(case="a", status="passed"),
        "Hinge": scene.hinge(ball, (0, 0)),
        "Hit": bouncing.hits[0],
        "Letter": kit.letters("a", (0, 0), 9)[0],
        "Measurement": measurement,
        "Mesh": kit.chain((0, 0), (9, 0), 3),
        "Pointer": board.pointer,
        "Random": board.random,
        "RayHit": scene.ray((-20, 9), (20, 9)),
        "Rod": scene.rod(ball, (0, 0)),
        "Scene": scene,
        "Solid": ball,
        "Speaker": kit.Speaker(),
        "Spring": scene.spring(ball, (0, 0), stiffness=1),
        "Tap": kit.Fluid().pour((0, 0), (0, 1)),
        "Water": kit.Water(0),
    }
