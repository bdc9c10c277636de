"""What a release lets users rely on. Add to tests/released; never change what is there."""

import inspect
import json
import shutil
from pathlib import Path
from typing import get_origin

import click
import numpy as np
import pytest
from helpers import ROOT, simulation

import verletcli
from verletcli import kit
from verletcli.api.measure import MeasureOptions
from verletcli.cli.commands import cli
from verletcli.options.audit import ScopeOptions
from verletcli.physics.queries import Hit

RELEASED = ROOT / "tests" / "released"
# Nothing in these was wrong, so no later release may change a bit of their state.
MESH_BOARDS = [
    "golden-1/beads",
    *(f"golden-1-kit/{n}" for n in ("bridge", "sheet", "sheet-reduced")),
]


class Still(kit.Body):
    def positions(self):
        return []

    def state(self):
        return []


def documented_members():
    """Each kind of object that users are handed, one of that kind, and its members."""
    board = simulation(RELEASED / "golden-1/beads.py").board
    solid = kit.Solid(0, 0, radius=1)
    measurement = verletcli.measure("rope", frames=2, size="16x10")
    audit = verletcli.audit("flag", duration=0.2, size="64x40")
    check = audit.checks["reduced-motion"]
    return {
        "Audit": (audit, "to_dict ok"),
        "Audit.checks": (check, "name status message findings"),
        "Audit.checks.findings": (check.findings[0], "status message start end box element"),
        "kit.Board": (
            board,
            "build step shapes handles stats positions add demo colours reach width height unit dt "
            "time demo_under_reduced_motion gravity damping reduced_motion pointer colour random",
        ),
        "kit.Board.pointer": (board.pointer, "x y present pressed moved"),
        "kit.Board.random": (board.random, "uniform below"),
        "kit.Letter": (kit.letters("a", (0, 0), 9)[0], "text x y width outlines solid"),
        "kit.Mesh": (
            board.string,
            "points velocities torn link pin step follow confine bump at area "
            "links push pinch held self_collision",
        ),
        "kit.Solid": (
            solid,
            "x y angle vx vy spin mass radius density at outline distance_to "
            "push kick contact_force sensor belt fixed_rotation",
        ),
        "kit.Solid.box": (kit.Solid(0, 0, size=(1, 1)), "size"),
        "kit.Scene": (
            scene := kit.Scene(),
            "add remove rod rope spring hinge step substeps energy bodies solids joints gravity "
            "damping walls wind essential impact_spin substep_rate attraction hits touching ray "
            "run_ahead slider wheel weld pulley gear",
        ),
        "kit.Scene.joint": (
            scene.rod(scene.add(kit.Solid(9, 9, radius=1)), (0, 0)),
            "length stiffness damping motor strength force breaks broken",
        ),
        "kit.Scene.hinge.joint": (scene.hinge(scene.solids[0], (0, 0)), "limits seek"),
        "kit.Scene.gear.joint": (
            scene.gear(scene.solids[0], scene.add(kit.Solid(0, 9, radius=9))),
            "ratio",
        ),
        "kit.Scene.ray.result": (scene.ray((-20, 9), (0, 9)), "body x y"),
        "kit.Scene.hits": (Hit(*range(7)), "a b x y speed impulse time"),
        "kit.Fluid.pour.tap": (kit.Fluid().pour((0, 0), (0, 1)), "at velocity width open"),
        "kit.Fluid.drain.drain": (kit.Fluid().drain((0, 0), (1, 1)), "top_left bottom_right open"),
        "kit.Fluid": (
            kit.Fluid([(0, 0)]),
            "points velocities push clusters particle_mass spacing smoothing density pour drain",
        ),
        "kit.Cutout": (kit.Cutout(None, (0, 0), 100), "solids jellies shards shatter size"),
        "kit.Camera": (kit.Camera(), "follow zoom lag bounds"),
        "kit.Speaker": (kit.Speaker(), "knocks knock note play"),
        "kit.Water": (kit.Water(0), "submerged height"),
        "kit.Body": (Still(), "positions state distance_to hold drag let_go"),
        "kit.World": (kit.World([solid], 0, 0, 9, 9), "solids step"),
        "Clip": (verletcli.Clip("rope"), "fps __len__ __iter__"),
        "GoldenResult": (verletcli.GoldenResult(case="a", status="passed"), "ok"),
        "Measurement": (measurement, "to_dict window whereabouts ok"),
        "Measurement.per_gap": (measurement.per_gap[0], "t area_pct intensity"),
    }


def described(name, value):
    """The name, and all that a caller relies on: each argument, its place and its default."""
    yield name
    # Users annotate with these, and never call them.
    if get_origin(value) or value is kit.Joint:
        return
    if not callable(value) or (isinstance(value, type) and issubclass(value, Exception)):
        return
    for place, argument in enumerate(inspect.signature(value).parameters.values(), start=1):
        yield f"{name}({argument.name})"
        if argument.kind in (argument.POSITIONAL_OR_KEYWORD, argument.VAR_POSITIONAL):
            yield f"{name}({argument.name}) is argument {place}"
        if argument.default is not argument.empty:
            yield f"{name}({argument.name}) defaults to {argument.default!r}"


def surface():
    """A line for each name, member, argument, flag, JSON key and board parameter."""
    for module in (verletcli, kit):
        for name in module.__all__:
            yield from described(f"{module.__name__}.{name}", getattr(module, name))
    for owner, (instance, members) in documented_members().items():
        for member in members.split():
            yield from described(f"verletcli.{owner}.{member}", getattr(instance, member))
    yield from (f"option {name}" for name in MeasureOptions.__annotations__)
    yield from (f"audit option {name}" for name in ScopeOptions.__annotations__)
    commands = [("verletcli", cli)]
    for path, command in commands:
        if isinstance(command, click.Group):
            commands += [(f"{path} {name}", sub) for name, sub in command.commands.items()]
        for option in command.params:
            yield from (f"{path} {flag}" for flag in (*option.opts, *option.secondary_opts))
    for board in verletcli.list_boards():
        about = verletcli.info(board["name"])
        for part in ("parameters", "handles", "stats", "colours"):
            yield from (f"{board['name']} {part} {name}" for name in about[part])
    for command, keys in {
        "list": board,
        "info": about,
        "info parameters": about["parameters"]["gravity"],
        "measure": verletcli.measure("rope", frames=2, size="16x10").to_dict(),
    }.items():
        yield from (f"json {command} {key}" for key in keys)


def listed(file):
    return set((RELEASED / file).read_text().splitlines())


def test_nothing_that_was_released_is_gone():
    assert listed("surface.txt") - set(surface()) == set()


def test_nothing_becomes_public_by_accident():
    """A deliberate addition goes at the end of surface.txt."""
    assert set(surface()) - listed("surface.txt") == set()


@pytest.mark.parametrize("case", MESH_BOARDS)
def test_a_released_board_of_meshes_keeps_its_state_hashes(case):
    folder = shutil.copytree((RELEASED / case).parent, "golden")
    record = Path(folder, Path(case).name, "record.json")
    released = json.loads(record.read_text())["states"]
    shutil.rmtree(record.parent)
    verletcli.update_goldens(record.parent.name, dir=folder)
    assert json.loads(record.read_text())["states"] == released


def test_a_released_worlds_solids_fall_as_they_did():
    """Which way a tumbling box goes hangs on the least change, so at rest only heights match."""
    steps = list(verletcli.trace(RELEASED / "golden-1-kit/crates.py", duration=4))
    assert steps[20].points == pytest.approx(
        np.array([[100.0, 150.0], [200.0, 300.0], [270.0, 300.0], [340.0, 300.0]]), abs=1e-6
    )
    assert steps[-1].points[:, 1] == pytest.approx([316, 320, 320, 320], abs=0.2)
