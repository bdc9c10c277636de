"""A revolute joint, with a motor and limits."""

import math
from collections.abc import Mapping
from typing import Any, ClassVar

from verletcli.errors import notice, quoted
from verletcli.physics.bodies.rows import Cell
from verletcli.physics.bodies.solids import Solid, is_immovable
from verletcli.physics.bodies.spots import Spot
from verletcli.physics.checking import LARGEST, number
from verletcli.physics.joints.base import Joint, collide_unless_overlapping
from verletcli.physics.kernels.hinges import HINGE
from verletcli.physics.kernels.tables import HUGE


class Hinge(Joint):
    kind, _KERNEL = "hinge", HINGE

    motor = Cell("The speed of its motor, in radians a second. Setting None lets it turn freely.")
    strength = Cell("The most torque of its motor. With 0, it turns freely.", 0)

    _CANNOT_BE_SET: ClassVar[Mapping[str, str]] = {"at": "remove it and make another"}

    def __init__(
        self,
        a: Spot,
        b: Spot,
        colour: object = None,
        limits: tuple[float, float] | None = None,
        strength: float = LARGEST,
    ) -> None:
        super().__init__(a, b, colour)
        # The table's strength is 0 until there is a motor, and then becomes this.
        self._given_strength = strength
        self._start_angle: float = getattr(a.body, "angle", 0.0) - getattr(b.body, "angle", 0.0)
        lower, upper = self._stops_for(limits)
        self._columns |= {"lower": [lower], "upper": [upper]}
        # The limits as they were given, which the table has only after rounding.
        self._given_limits: tuple[Any, tuple[float, float]] = limits, (lower, upper)

    def __setattr__(self, name: str, value: Any) -> None:
        if name == "motor" and value is None:
            super().__setattr__("motor", 0.0)
            super().__setattr__("strength", 0.0)
            return
        super().__setattr__(name, value)
        if name == "strength":
            self._given_strength = self.strength
        elif name == "motor" and not self.strength:
            self.strength = self._given_strength

    @property
    def limits(self) -> Any:
        """The least and the most that it may turn from how it was made, in radians, or None."""
        (given, stops), (lower, upper) = self._given_limits, self._stops()
        if stops == (lower, upper):
            return given
        # A rewind has changed the table.
        low = lower - self._start_angle if lower > -HUGE else -math.inf
        high = upper - self._start_angle if upper < HUGE else math.inf
        return None if (low, high) == (-math.inf, math.inf) else (low, high)

    @limits.setter
    def limits(self, limits: Any) -> None:
        try:
            stops = self._stops_for(limits)
        except ValueError as fault:
            # Released boards may keep a value of their own under this name.
            notice(f"setting `limits` does not change this hinge: {fault}")
            stops = self._stops()
        if stops != self._stops():
            self._before_change("limits")
            self._columns["lower"][self._row], self._columns["upper"][self._row] = stops
        self._given_limits = limits, stops

    def _stops(self) -> tuple[float, float]:
        """The least and the most of a's angle less b's, as the table has them."""
        return self._columns["lower"][self._row], self._columns["upper"][self._row]

    def _stops_for(self, limits: Any) -> tuple[float, float]:
        try:
            low, high = (-math.inf, math.inf) if limits is None else limits
        except (TypeError, ValueError):
            raise ValueError(f"limits must be (least, most), not {quoted(limits)}") from None
        low = number(low, "the lower limit", -math.inf, math.inf)
        high = number(high, "the upper limit", low, math.inf)
        lower, upper = (min(max(self._start_angle + limit, -HUGE), HUGE) for limit in (low, high))
        return lower, upper


def pinned_at(ends: list[Spot], x: float, y: float) -> list[Spot]:
    """The ends moved to the pin. One that can turn comes first, since the motor means that one."""

    def moved(end: Spot) -> Spot:
        if isinstance(end.body, Solid):
            return end.body.at(x, y)
        return end if end.body else Spot(None, 0, x, y)

    def can_turn(end: Spot) -> bool:
        return isinstance(end.body, Solid) and not is_immovable(end.body)

    return sorted(map(moved, ends), key=lambda end: not can_turn(end))


def zero_length_rod(a: Spot, b: Spot, colour: object) -> Hinge:
    """A rod of no length has no direction, and so is a hinge."""
    hinge = Hinge(a, b, colour)
    collide_unless_overlapping(hinge)
    return hinge
