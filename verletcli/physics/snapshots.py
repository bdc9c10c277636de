"""Saves the state of a scene's parts as arrays, and goes back to it."""

from collections.abc import Sequence

import numpy as np

from verletcli.maths.portable import Floats, Indices
from verletcli.physics.body import Unhashed
from verletcli.physics.fluid import Fluid
from verletcli.physics.joints import SETTINGS
from verletcli.physics.kernels.tables import (
    UNUSED,
)
from verletcli.physics.layout import Layout
from verletcli.physics.mesh import Mesh
from verletcli.physics.solid import MOTION
from verletcli.physics.water import Water

# A scene's meshes, fluids and waters, each with the number by which a state knows it again.
Others = Sequence[tuple[int, Mesh | Fluid | Water]]


def snapshot(layout: Layout, others: Others) -> list[Floats]:
    """Returns the state of a scene's parts as arrays."""
    rows, joints = layout.solid_rows(), _joint_rows(layout)
    motion = [getattr(layout.nodes, name)[rows] for name in MOTION if layout.solids]
    states = {serial: body.state() for serial, body in others}
    # A setting shows in the hash by what it does to the bodies.
    unhashed = (
        [layout.bodies.serial[rows], layout.nodes.travelled[rows]],
        [getattr(layout.joints, name)[joints] for name in ("serial", *SETTINGS)],
        [(serial, len(state)) for serial, state in states.items()],
    )
    arrays = [array for state in states.values() for array in state]
    return [*motion, *arrays, *(np.array(each, np.float64).view(Unhashed) for each in unhashed)]


def restore_snapshot(layout: Layout, others: Others, state: list[Floats]) -> bool:
    """Restores the parts that it had then and still has. Returns whether that mended a joint."""
    *arrays, (solids, travelled), (joints, *settings), counts = state
    left, broken, rows = iter(arrays), layout.joints.broken.copy(), layout.solid_rows()
    _, now, then = np.intersect1d(layout.bodies.serial[rows], solids, return_indices=True)
    for name in MOTION if len(solids) else ():
        getattr(layout.nodes, name)[rows[now]] = next(left)[then]
    layout.nodes.travelled[rows[now]] = travelled[then]
    by_serial = dict(others)
    for serial, length in counts.astype(np.intp).tolist():
        own = [next(left) for _ in range(length)]
        if serial in by_serial:
            by_serial[serial].restore(own)
    rows = _joint_rows(layout)
    _, now, then = np.intersect1d(layout.joints.serial[rows], joints, return_indices=True)
    for name, values in zip(SETTINGS, settings, strict=True):
        getattr(layout.joints, name)[rows[now]] = values[then]
    layout.joints.last_length[:], layout.joints.last_change[:] = layout.joints.length, 0.0
    layout.wake_all()
    return not np.array_equal(broken, layout.joints.broken)


def _joint_rows(layout: Layout) -> Indices:
    return np.flatnonzero(layout.joints.kind[1:] != UNUSED) + 1
