"""A scene's state as a list of arrays, and the way back to it."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from verletcli.maths.portable import Floats
from verletcli.physics.bodies.body import Unhashed
from verletcli.physics.bodies.fluid import Fluid
from verletcli.physics.bodies.mesh import Mesh
from verletcli.physics.bodies.solids import MOTION
from verletcli.physics.bodies.water import Water
from verletcli.physics.joints.base import SETTINGS
from verletcli.physics.tables.layout import Layout


class Roster(NamedTuple):
    """A scene's parts, by numbers that no others have had, so that a state can know them again."""

    solids: Floats
    joints: Floats
    others: Sequence[tuple[int, Mesh | Fluid | Water]]


def snapshot(layout: Layout, roster: Roster) -> list[Floats]:
    rows = slice(1, len(layout.solids) + 1)
    motion = [getattr(layout.nodes, name)[rows] for name in MOTION if layout.solids]
    states = {serial: body.state() for serial, body in roster.others}
    # A setting shows in the hash by what it does to the bodies.
    unhashed = (
        [roster.solids, layout.nodes.travelled[rows]],
        [roster.joints, *(getattr(layout.joints, name)[1:-1] for name in SETTINGS)],
        [(serial, len(state)) for serial, state in states.items()],
    )
    others = [array for state in states.values() for array in state]
    return [*motion, *others, *(np.array(each, np.float64).view(Unhashed) for each in unhashed)]


def go_back(layout: Layout, roster: Roster, state: list[Floats]) -> bool:
    """Restores the parts that it had then and still has. Returns whether that mended a joint."""
    *arrays, (solids, travelled), (joints, *settings), counts = state
    left, broken = iter(arrays), layout.joints.broken.copy()
    _, now, then = np.intersect1d(roster.solids, solids, return_indices=True)
    for name in MOTION if len(solids) else ():
        getattr(layout.nodes, name)[now + 1] = next(left)[then]
    layout.nodes.travelled[now + 1] = travelled[then]
    others = dict(roster.others)
    for serial, count in counts.astype(np.intp).tolist():
        own = [next(left) for _ in range(count)]
        if serial in others:
            others[serial].restore(own)
    _, now, then = np.intersect1d(roster.joints, joints, return_indices=True)
    for name, values in zip(SETTINGS, settings, strict=True):
        getattr(layout.joints, name)[now + 1] = values[then]
    layout.wake_all()
    return not np.array_equal(broken, layout.joints.broken)
