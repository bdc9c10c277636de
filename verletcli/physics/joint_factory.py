"""The methods by which a scene makes its joints, such as `Scene.hinge`."""

from abc import ABC, abstractmethod
from typing import TypeVar

from numpy.typing import ArrayLike

from verletcli.physics.body import Spot, distance_between
from verletcli.physics.joints import (
    Drive,
    Gear,
    Hinge,
    Joint,
    Pulley,
    Rod,
    Rope,
    Slider,
    Spring,
    Weld,
    Wheel,
    ZeroLengthRod,
    pinned_at,
)
from verletcli.physics.solid import Solid
from verletcli.physics.validation import LARGEST, BodyColour, place

End = Solid | Spot | ArrayLike


AnyJoint = TypeVar("AnyJoint", bound=Joint)


class JointFactory(ABC):
    """The part of `Scene` that makes joints."""

    @abstractmethod
    def _spot(self, end: End) -> Spot:
        """Returns an end as a spot, once it is checked to be in this scene."""

    @abstractmethod
    def _join(self, joint: AnyJoint, breaks: float | None) -> AnyJoint: ...

    def rod(self, a: End, b: End, *, breaks: float | None = None, colour: BodyColour = None) -> Rod:
        """Keeps two ends at their present distance.

        If they start in one place, it is solved as a hinge, and its `length` stays 0.

        Args:
            a: One end: a solid (its centre), `solid.at(x, y)`, `mesh.at(number)` or a fixed (x, y).
            b: The other end.
            breaks: The force at which it lets go. By default it never does.
            colour: The name of one of the board's colours, or a CSS colour.
        """
        first, second = self._spot(a), self._spot(b)
        if distance_between(first, second) < 1e-6:
            return self._join(ZeroLengthRod(first, second, colour), breaks)
        return self._join(Rod(first, second, colour), breaks)

    def rope(
        self, a: End, b: End, *, breaks: float | None = None, colour: BodyColour = None
    ) -> Rope:
        """Keeps two ends no farther apart than they are now. Nothing collides with it.

        Args:
            a: One end, as for `rod`.
            b: The other end.
            breaks: The force at which it lets go. By default it never does.
            colour: The name of one of the board's colours, or a CSS colour.
        """
        return self._join(Rope(self._spot(a), self._spot(b), colour), breaks)

    def spring(
        self,
        a: End,
        b: End,
        *,
        stiffness: float,
        damping: float = 0.0,
        breaks: float | None = None,
        colour: BodyColour = None,
    ) -> Spring:
        """Pulls two ends towards their present distance.

        Args:
            a: One end, as for `rod`.
            b: The other end.
            stiffness: Its force for each unit of length that it is stretched. A mass m swings with
                a period of 2π√(m / stiffness).
            damping: Its force for each unit of speed at which it stretches.
            breaks: The force at which it lets go. By default it never does.
            colour: The name of one of the board's colours, or a CSS colour.
        """
        spring = Spring(self._spot(a), self._spot(b), colour)
        spring.stiffness, spring.damping = stiffness, damping
        return self._join(spring, breaks)

    def hinge(
        self,
        a: End,
        b: End,
        *,
        at: ArrayLike | None = None,
        limits: tuple[float, float] | None = None,
        motor: float | None = None,
        strength: float = LARGEST,
        seek: float | None = None,
        breaks: float | None = None,
        colour: BodyColour = None,
    ) -> Hinge:
        """Pins two ends together, and lets them turn. They no longer collide with each other.

        A motor that is given no `strength` reaches its speed at once, and lifts up to 20 times the
        weight of all that it is joined to or touches. If it is blocked it stalls, and it drives on
        when the way is clear. A `motor` of 0 is a brake, which by default holds any load.

        Args:
            a: One end, as for `rod`.
            b: The other end.
            at: The (x, y) of the pin. By default it is whichever end is a spot or a fixed place, or
                else the centre of `a`.
            limits: The least and the most that the hinge may turn from how it is now, in radians.
            motor: Turns the hinge at this many radians a second. Both this and `limits` mean the
                first end that can turn, clockwise, compared with the other.
            strength: The most torque that the motor has. By default, all that it needs.
            seek: An angle from how it is now, which the motor turns to and holds. `motor` is then
                its top speed, which is 5 by default.
            breaks: The force at which it lets go. By default it never does.
            colour: The name of one of the board's colours, or a CSS colour.
        """
        ends = [self._spot(a), self._spot(b)]
        if at is None:
            at = ends[isinstance(a, Solid) and not isinstance(b, Solid)].place()
        first, second = pinned_at(ends, *place(at, "at"))
        return self._join(
            Hinge(first, second, colour, Drive(limits, motor, strength, seek)), breaks
        )

    def slider(
        self,
        a: End,
        b: End,
        *,
        axis: ArrayLike = (1, 0),
        limits: tuple[float, float] | None = None,
        motor: float | None = None,
        strength: float = LARGEST,
        seek: float | None = None,
        breaks: float | None = None,
        colour: BodyColour = None,
    ) -> Slider:
        """Lets one end slide along an axis, without turning. The two no longer collide.

        Its motor works as a hinge's does. If `a` cannot move and `b` can, the two are exchanged.

        Args:
            a: The end that slides, as for `rod`.
            b: The solid or the fixed place that the axis belongs to.
            axis: The (x, y) direction in which it slides. It passes through where `a` is now.
            limits: The least and the most that it may slide from there.
            motor: Slides it at this speed.
            strength: The most force that the motor has. By default, all that it needs.
            seek: A distance along the axis, which the motor slides to and holds. `motor` is then
                its top speed, which by default is 300 pixels a second in the picture.
            breaks: The force at which it lets go. By default it never does.
            colour: The name of one of the board's colours, or a CSS colour.
        """
        drive = Drive(limits, motor, strength, seek)
        return self._join(Slider(self._spot(a), self._spot(b), colour, drive, axis), breaks)

    def wheel(
        self,
        a: End,
        b: End,
        *,
        axis: ArrayLike = (0, 1),
        limits: tuple[float, float] | None = None,
        stiffness: float | None = None,
        damping: float | None = None,
        motor: float | None = None,
        strength: float = LARGEST,
        breaks: float | None = None,
        colour: BodyColour = None,
    ) -> Wheel:
        """Mounts a wheel on a sprung axle, where it is now. The two no longer collide.

        Args:
            a: The wheel.
            b: The chassis.
            axis: The (x, y) direction in which the axle gives.
            limits: Its least and most travel. By default that is 3/4 of the radius each way.
            stiffness: The spring's force for each unit of travel. By default it suits a two-wheeled
                chassis.
            damping: Its force for each unit of speed. By default a bounce dies in one swing.
            motor: Turns the wheel clockwise at this many radians a second.
            strength: The most torque that the motor has. By default, all that it needs.
            breaks: The force at which it lets go. By default it never does.
            colour: The name of one of the board's colours, or a CSS colour.
        """
        wheel = Wheel(self._spot(a), self._spot(b), colour, Drive(limits, motor, strength), axis)
        wheel._set_suspension(stiffness, damping)
        return self._join(wheel, breaks)

    def weld(
        self, a: End, b: End, *, breaks: float | None = None, colour: BodyColour = None
    ) -> Weld:
        """Holds two ends as one, just as they lie now. They no longer collide with each other.

        If they never need to part, one `Solid` with `parts` is quicker.

        Args:
            a: One end, as for `rod`.
            b: The other end.
            breaks: The force at which it lets go. By default it never does.
            colour: The name of one of the board's colours, or a CSS colour.
        """
        return self._join(Weld(self._spot(a), self._spot(b), colour), breaks)

    def pulley(
        self,
        a: End,
        b: End,
        *,
        over: tuple[ArrayLike, ArrayLike],
        breaks: float | None = None,
        colour: BodyColour = None,
    ) -> Pulley:
        """Runs one rope from an end over two fixed places to another end.

        Each end stops short of its wheel. Set the joint's `length` to wind the rope in.

        Args:
            a: One end, as for `rod`.
            b: The other end.
            over: The (x, y) that `a` hangs from, and the (x, y) that `b` does.
            breaks: The force at which it lets go. By default it never does.
            colour: The name of one of the board's colours, or a CSS colour.
        """
        return self._join(Pulley(self._spot(a), self._spot(b), colour, over), breaks)

    def gear(
        self,
        a: Solid,
        b: Solid,
        *,
        ratio: float | None = None,
        breaks: float | None = None,
        colour: BodyColour = None,
    ) -> Gear:
        """Ties two solids' turns together. They no longer collide, and each needs its own hinge.

        It ties their angles in the field, so it cannot make planetary gears. Balls that touch are
        drawn with teeth, and balls that are apart with a belt.

        Args:
            a: One solid.
            b: The other.
            ratio: How many times as fast as `a` it turns `b`, the other way. Below 0, they turn the
                same way. By default it is `a`'s radius over `b`'s.
            breaks: The force at which it lets go. By default it never does.
            colour: The name of one of the board's colours, or a CSS colour.
        """
        return self._join(Gear(self._spot(a), self._spot(b), colour, ratio), breaks)
