"""What the joints with a motor and limits share."""

import math
from collections.abc import Mapping
from typing import Any, ClassVar, NamedTuple

from verletcli.errors import notice, quoted
from verletcli.physics.bodies.rows import Cell
from verletcli.physics.bodies.spots import Spot
from verletcli.physics.checking import LARGEST, number
from verletcli.physics.joints.base import Joint
from verletcli.physics.kernels.tables import HUGE


class Drive(NamedTuple):
    limits: tuple[float, float] | None = None
    motor: float | None = None
    strength: float = LARGEST
    seek: float | None = None


class Motorised(Joint):
    # How fast it seeks if its motor has been given no speed.
    _USUAL_SPEED: ClassVar[float]

    motor = Cell("The speed of its motor. Setting None lets it move freely.")
    strength = Cell("The most torque or force of its motor. With 0, it moves freely.", 0)

    _CANNOT_BE_SET: ClassVar[Mapping[str, str]] = dict.fromkeys(
        ("at", "axis"), "remove it and make another"
    )

    def __init__(self, a: Spot, b: Spot, colour: object, drive: Drive, start: float = 0.0) -> None:
        """`start` is where the table's coordinate begins, from which limits and goals count."""
        super().__init__(a, b, colour)
        # The table's strength is 0 until there is a motor, and then becomes this.
        self._given_strength = min(number(drive.strength, "strength", 0, math.inf), LARGEST)
        self._start = start
        lower, upper = self._stops_for(drive.limits)
        self._declare(lower=lower, upper=upper, usual_speed=self._USUAL_SPEED)
        self._declare(
            goal=self._goal_for(drive.seek), aim=HUGE, motor_impulse=0.0, limit_impulse=0.0
        )
        # The limits as they were given, which the table has only after rounding.
        self._given_limits: tuple[Any, tuple[float, float]] = drive.limits, (lower, upper)
        if drive.motor is not None or drive.seek is not None:
            self.motor = drive.motor or 0.0

    def __setattr__(self, name: str, value: Any) -> None:
        if name == "motor" and value is None:
            super().__setattr__("motor", 0.0)
            if self._read("goal") == HUGE:
                super().__setattr__("strength", 0.0)
            return
        super().__setattr__(name, value)
        if name == "strength":
            self._given_strength = self.strength
        elif name == "motor" and not self.strength:
            self.strength = self._given_strength

    @property
    def limits(self) -> Any:
        """The least and the most that it may turn or slide from how it was made, or None."""
        (given, stops), (lower, upper) = self._given_limits, self._stops()
        if stops == (lower, upper):
            return given
        # A rewind has changed the table.
        low = lower - self._start if lower > -HUGE else -math.inf
        high = upper - self._start if upper < HUGE else math.inf
        return None if (low, high) == (-math.inf, math.inf) else (low, high)

    @limits.setter
    def limits(self, limits: Any) -> None:
        try:
            stops = self._stops_for(limits)
        except ValueError as fault:
            # Released boards may keep a value of their own under this name.
            notice(f"setting `limits` does not change this {self.kind}: {fault}")
            stops = self._stops()
        if stops != self._stops():
            self._before_change("limits")
            self._columns["lower"][self._row], self._columns["upper"][self._row] = stops
        self._given_limits = limits, stops

    @property
    def seek(self) -> Any:
        """The angle or travel that its motor goes to and holds, from how it was made, or None."""
        goal = self._read("goal")
        return vars(self).get("seek", goal - self._start if goal < HUGE else None)

    @seek.setter
    def seek(self, goal: Any) -> None:
        is_set = self._set_optional("seek", "goal", goal, self._goal_for)
        if is_set and goal is not None and not self.strength:
            self.strength = self._given_strength

    def _goal_for(self, goal: Any) -> float:
        return HUGE if goal is None else self._start + number(goal, "seek")

    def _stops(self) -> tuple[float, float]:
        """The limits as the table has them."""
        return self._read("lower"), self._read("upper")

    def _stops_for(self, limits: Any) -> tuple[float, float]:
        try:
            low, high = (-math.inf, math.inf) if limits is None else limits
        except (TypeError, ValueError):
            raise ValueError(f"limits must be (least, most), not {quoted(limits)}") from None
        low = number(low, "the lower limit", -math.inf, math.inf)
        high = number(high, "the upper limit", low, math.inf)
        lower, upper = (min(max(self._start + limit, -HUGE), HUGE) for limit in (low, high))
        return lower, upper
