"""Turns the board's moves of a fixed solid into a velocity, so that it pushes what it meets."""

from typing import Any

from verletcli.maths.portable import PI, hypot
from verletcli.physics.bodies.solids import MOTION, Solid, is_immovable
from verletcli.physics.tables.layout import Layout

# A fixed solid that the board moves faster than this, in pixels a second, has jumped.
_FASTEST_SWEEP = 6000.0

Pose = tuple[float, float, float]


class Sweeps:
    def __init__(self) -> None:
        # By its id, each fixed solid that the board has moved, and where the last step left it.
        self._moved: dict[int, tuple[Solid, Pose]] = {}
        # By its row, the place and velocity that the board gave each one that is being swept.
        self._goals: dict[int, list[float]] = {}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, _moved={id(move[0]): move for move in state["_moved"].values()})

    def note(self, solid: Solid) -> None:
        """Call before the board moves it."""
        self._moved.setdefault(id(solid), (solid, (solid.x, solid.y, solid.angle)))

    def forget(self) -> None:
        """The moves so far were only to put things in their places."""
        self._moved.clear()

    def begin(self, layout: Layout, dt: float) -> None:
        """Puts each back where it was, with the velocity that takes it to its new place in `dt`."""
        self._goals.clear()
        columns = [getattr(layout.nodes, name) for name in MOTION]
        for solid, before in self._moved.values():
            if solid not in layout or not is_immovable(solid):
                continue
            row = layout.row_of(solid)
            goal = [float(column[row]) for column in columns]
            dx, dy, turn = (now - then for now, then in zip(goal[:3], before, strict=True))
            # The short way round, since a board may keep its angles within one turn.
            turn -= round(turn / (2 * PI)) * (2 * PI)
            speeds = [dx / dt, dy / dt, turn / dt]
            if any(speeds) and hypot(speeds[0], speeds[1]) < _FASTEST_SWEEP:
                self._goals[row], layout.bodies.still_for[row] = goal, 0.0
                for column, value in zip(columns, (*before, *speeds), strict=True):
                    column[row] = value

    def end(self, layout: Layout) -> None:
        """Leaves each exactly as the board set it."""
        for row, goal in self._goals.items():
            for name, value in zip(MOTION, goal, strict=True):
                getattr(layout.nodes, name)[row] = value
        self._moved.clear()
        self._goals.clear()
