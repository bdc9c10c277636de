"""One world in which solids, meshes and fluid all touch each other."""

import math
from typing import Protocol, TypeVar

import numpy as np
from numpy.typing import ArrayLike

from verletcli.errors import quoted
from verletcli.maths.geometry import lengths, pairs
from verletcli.maths.portable import Floats, hypot, total
from verletcli.physics.body import Body
from verletcli.physics.checking import LARGEST, number, place
from verletcli.physics.fluid import Fluid
from verletcli.physics.hand import Hand, take_hold
from verletcli.physics.joints import Joint, Spot
from verletcli.physics.layout import Layout, Walls
from verletcli.physics.mesh import Mesh
from verletcli.physics.solids import MOTION, Solid
from verletcli.physics.stepping import Conditions, Stepper
from verletcli.physics.water import Water

Member = TypeVar("Member", bound=Solid | Mesh | Fluid | Water)
End = Solid | Spot | ArrayLike

_USUAL_GRAVITY, _USUAL_DAMPING = 900.0, 0.99


class Setting(Protocol):
    """What a scene takes from its board."""

    @property
    def gravity(self) -> float: ...
    @property
    def damping(self) -> float: ...

    reduced_motion: bool
    height: int


class Scene(Body):
    """Solids, meshes and fluid, which collide with each other and can be joined.

    On a board it is stepped, dragged and drawn with no more code. It also works with no board.
    Each argument is an attribute too, which can be set at any time.

    Args:
        gravity: The downward pull, in pixels a second squared. By default it is the board's,
            or 900.
        damping: The share of its speed that a body keeps each 1/60 s. By default it is the board's,
            or 0.99.
        walls: The left, top, right and bottom of an unseen box that nothing can leave. By default
            there is none.
        wind: The (x, y) velocity of the air, in pixels a second. Light things follow it soonest.
        essential: Whether it goes on moving under reduced motion. Otherwise only a drag moves it.
    """

    def __init__(
        self,
        *,
        gravity: float | None = None,
        damping: float | None = None,
        walls: Walls | None = None,
        wind: ArrayLike | None = None,
        essential: bool = False,
    ) -> None:
        self._gravity, self._damping = gravity, damping
        self.walls, self.wind, self.essential = walls, wind, essential
        self.impact_spin = 1.0
        """Scales the spin that an off-centre hit gives. 1 is true to life."""
        self._members: dict[int, Solid | Mesh | Fluid | Water] = {}
        self._joints: list[Joint] = []
        self._board: Setting | None = None
        self._stepper = Stepper()
        self._hand: Hand | None = None
        self._is_laid_out = False

    @property
    def gravity(self) -> float:
        """The downward pull, in pixels a second squared."""
        if self._gravity is not None:
            return self._gravity
        return self._board.gravity if self._board else _USUAL_GRAVITY

    @gravity.setter
    def gravity(self, gravity: float | None) -> None:
        self._gravity = gravity

    @property
    def damping(self) -> float:
        """The share of its speed that a body keeps each 1/60 s."""
        if self._damping is not None:
            return self._damping
        return self._board.damping if self._board else _USUAL_DAMPING

    @damping.setter
    def damping(self, damping: float | None) -> None:
        self._damping = damping

    @property
    def bodies(self) -> list[Solid | Mesh | Fluid | Water]:
        """All that has been added, in that order."""
        return list(self._members.values())

    @property
    def solids(self) -> list[Solid]:
        """Its solids, in the order that they were added."""
        return [body for body in self._members.values() if isinstance(body, Solid)]

    @property
    def joints(self) -> list[Joint]:
        """Its rods, ropes, springs and hinges, in the order that they were made."""
        return list(self._joints)

    def add(self, body: Member) -> Member:
        """Adds `body`, which is a `Solid`, a `Mesh`, a `Fluid` or `Water`, and returns it."""
        if not isinstance(body, Solid | Mesh | Fluid | Water):
            raise TypeError(
                f"a scene takes a Solid, a Mesh, a Fluid or Water, not {type(body).__name__}"
            )
        if body._scene:
            raise ValueError(f"this {type(body).__name__.lower()} is already in a scene")
        if isinstance(body, Fluid) and any(
            isinstance(other, Fluid) and other.spacing != body.spacing for other in self.bodies
        ):
            raise ValueError("all the fluids in a scene must have the same spacing")
        if isinstance(body, Mesh):
            body._full_area = body.area if body.links else 0.0
        body._scene, self._members[id(body)], self._is_laid_out = self, body, False
        return body

    def remove(self, part: Solid | Mesh | Fluid | Water | Joint) -> None:
        """Takes out `part`: a joint, or a body together with its joints."""
        if getattr(part, "_scene", None) is not self:
            raise ValueError("that is not in this scene")
        if self._hand and self._hand.body is part:
            self.let_go(0.0, 0.0)
        if isinstance(part, Joint):
            self._joints.remove(part)
        else:
            for joint in self.joints:
                if part is joint.a.body or part is joint.b.body:
                    self.remove(joint)
            del self._members[id(part)]
        if isinstance(part, Solid | Joint):
            part._leave_scene()
        elif isinstance(part, Mesh):
            part._weighed = False
        part._scene, self._is_laid_out = None, False

    def rod(self, a: End, b: End, *, colour: object = None) -> Joint:
        """Keeps two ends at their present distance.

        Args:
            a: One end: a solid (its centre), `solid.at(x, y)`, `mesh.at(number)` or a fixed (x, y).
            b: The other end.
            colour: The name of one of the board's colours, or a CSS colour.
        """
        return self._tie("rod", a, b, colour)

    def rope(self, a: End, b: End, *, colour: object = None) -> Joint:
        """Keeps two ends no farther apart than they are now. Nothing collides with it.

        Args:
            a: One end, as for `rod`.
            b: The other end.
            colour: The name of one of the board's colours, or a CSS colour.
        """
        return self._tie("rope", a, b, colour)

    def spring(
        self, a: End, b: End, *, stiffness: float, damping: float = 0.0, colour: object = None
    ) -> Joint:
        """Pulls two ends towards their present distance.

        Args:
            a: One end, as for `rod`.
            b: The other end.
            stiffness: Its force for each pixel of stretch. A mass m swings with a period of
                2π√(m / stiffness).
            damping: Its force for each pixel a second that it stretches.
            colour: The name of one of the board's colours, or a CSS colour.
        """
        return self._tie("spring", a, b, colour, stiffness=stiffness, damping=damping)

    def hinge(
        self,
        a: End,
        b: End,
        *,
        at: ArrayLike | None = None,
        limits: tuple[float, float] | None = None,
        motor: float | None = None,
        strength: float = LARGEST,
        colour: object = None,
    ) -> Joint:
        """Pins two ends together, and lets them turn. They no longer collide with each other.

        Args:
            a: One end, as for `rod`.
            b: The other end.
            at: The (x, y) of the pin. By default it is whichever end is a spot or a fixed place,
                or else the centre of `a`.
            limits: The least and the most that the hinge may turn from how it is now, in radians.
            motor: Turns the hinge at this many radians a second. Both this and `limits` mean the
                first end that can turn, clockwise, compared with the other.
            strength: The most torque that the motor has. By default, nothing can stop it.
            colour: The name of one of the board's colours, or a CSS colour.
        """
        ends = [self._spot(a), self._spot(b)]
        if at is None:
            at = ends[isinstance(a, Solid) and not isinstance(b, Solid)].place()
        x, y = place(at, "at")
        ends = [
            end
            if isinstance(end.body, Mesh)
            else end.body.at(x, y)
            if end.body
            else Spot(None, 0, x, y)
            for end in ends
        ]
        ends.sort(key=lambda end: not isinstance(end.body, Solid) or end.body._is_immovable)
        joint = Joint("hinge", ends[0], ends[1], colour)
        if motor is not None:
            joint.motor, joint.strength = motor, min(strength, LARGEST)
        if limits is not None:
            first, second = (getattr(end.body, "angle", 0.0) for end in ends)
            lower = number(limits[0], "the lower limit", -math.inf, math.inf)
            upper = number(limits[1], "the upper limit", lower, math.inf)
            joint._limits = (first - second + lower, first - second + upper)
        return self._join(joint)

    def step(self, dt: float) -> None:
        """Moves everything on by `dt` seconds, in as many substeps as the scene needs."""
        is_reduced = bool(self._board and self._board.reduced_motion)
        self._stepper.step(
            self._layout(), self._conditions(dt), self._hand, is_reduced, self.essential
        )

    def substeps(self, dt: float) -> int:
        """How many substeps a step of `dt` seconds would take now."""
        return self._stepper.plan(self._layout(), self._conditions(dt))

    def energy(self, *, kinetic_only: bool = False) -> float:
        """The energy of motion, and unless `kinetic_only` that of height and of springs too.

        Height counts from the bottom of the board's field, or with no board from y = 0.
        """
        nodes = self._loaded().nodes
        moves, turns = nodes.inv_mass > 0, nodes.inv_inertia > 0
        vx, vy, spin = nodes.vx[moves], nodes.vy[moves], nodes.spin[turns]
        parts = [
            (vx * vx + vy * vy) / 2 / nodes.inv_mass[moves],
            spin * spin / 2 / nodes.inv_inertia[turns],
        ]
        if not kinetic_only:
            heights = (self._board.height if self._board else 0) - nodes.y[moves]
            parts.append(heights * self.gravity / nodes.inv_mass[moves])
            for spring in (joint for joint in self._joints if joint.kind == "spring"):
                stretch = _distance(spring.a, spring.b) - spring.length
                parts.append(np.array([spring.stiffness * stretch * stretch / 2]))
        return total(np.concatenate(parts))

    def positions(self) -> Floats:
        """The centre of each solid and the points of each mesh and fluid, in the order added."""
        layout = self._layout()
        x, y = layout.nodes.x, layout.nodes.y
        if not layout.soft:
            return pairs(x[1:-1], y[1:-1])
        parts = [
            [(body.x, body.y)] if isinstance(body, Solid) else body.positions()
            for body in self._members.values()
        ]
        return np.concatenate(parts)

    def state(self) -> list[Floats]:
        """Every number that describes where its bodies are and how they move."""
        layout = self._layout()
        rows = slice(1, len(layout.solids) + 1)
        motion = [getattr(layout.nodes, name)[rows] for name in MOTION if layout.solids]
        return motion + [array for body in (*layout.soft, *self._waters) for array in body.state()]

    def restore(self, state: list[Floats]) -> None:
        """Goes back to a `state` that it once had, if it still has the bodies that it had then."""
        layout = self._layout()
        if len(state) != len(self.state()) or (
            layout.solids and len(state[0]) != len(layout.solids)
        ):
            return
        arrays = iter(state)
        for name in MOTION if layout.solids else ():
            getattr(layout.nodes, name)[1 : len(layout.solids) + 1] = next(arrays)
        for body in (*layout.soft, *self._waters):
            body.restore([next(arrays) for _ in body.state()])

    def distance_to(self, x: float, y: float) -> float:
        """From the place (`x`, `y`) to the nearest thing that can be dragged."""
        return self._nearest(x, y)[0]

    def hold(self, x: float, y: float) -> None:
        """Takes hold of whatever is nearest (`x`, `y`)."""
        self.let_go(0.0, 0.0)
        if (body := self._nearest(x, y)[1]) is not None:
            is_tied = any(body is end.body for joint in self._joints for end in (joint.a, joint.b))
            self._hand = take_hold(body, *place((x, y), "the hand"), is_tied)

    def drag(self, x: float, y: float) -> None:
        """Says that the hand will be at (`x`, `y`) by the end of the next step."""
        if self._hand:
            self._hand.move(*place((x, y), "the hand"))

    def let_go(self, vx: float, vy: float) -> None:
        """Throws what is held, at (`vx`, `vy`) pixels a second."""
        if hand := self._hand:
            self._hand = None
            hand.let_go(vx, vy, self._layout())

    def _nearest(self, x: float, y: float) -> tuple[float, Solid | Mesh | Fluid | None]:
        distance, nearest = math.inf, None
        for body in self._members.values():
            if isinstance(body, Solid):
                is_far = hypot(body.x - x, body.y - y) - body.bounding_radius > distance
                away = math.inf if is_far or body._is_immovable else body.distance_to(x, y)
            elif isinstance(body, Water):
                continue
            elif isinstance(body, Fluid):
                away = float(lengths(body.positions() - (x, y)).min())
            else:
                away = body.distance_to(x, y)
            if away < distance:
                distance, nearest = away, body
        return distance, nearest

    def _spot(self, end: End) -> Spot:
        if isinstance(end, Mesh | Fluid):
            raise TypeError("say which of a mesh's points to join, as in mesh.at(0)")
        if isinstance(end, Solid):
            end = Spot(end)
        if not isinstance(end, Spot):
            return Spot(None, 0, *place(end, "a fixed end"))
        if end.body and end.body._scene is not self:
            raise ValueError("add a body to the scene before you join it")
        if isinstance(end.body, Mesh):
            return end.body.at(end.point)
        return Spot(end.body, 0, *place(end[2:], "a spot"))

    def _tie(self, kind: str, a: End, b: End, colour: object, **numbers: float) -> Joint:
        first, second = self._spot(a), self._spot(b)
        length = _distance(first, second)
        # A rod of no length has no direction, and is a hinge.
        kind = "hinge" if kind == "rod" and length < 1e-6 else kind
        joint = Joint(kind, first, second, colour, length=length, **numbers)
        if isinstance(first.body, Solid) and isinstance(second.body, Solid):
            joint._excludes = _overlap(first.body, second.body) or _overlap(second.body, first.body)
        return self._join(joint)

    def _join(self, joint: Joint) -> Joint:
        if joint.a[:2] == joint.b[:2]:
            raise ValueError("a joint needs ends on two different bodies or points")
        joint._scene, self._is_laid_out = self, False
        self._joints.append(joint)
        return joint

    def _conditions(self, dt: float) -> Conditions:
        return Conditions(
            number(dt, "dt", 1e-6, 1),
            number(self.gravity, "gravity", -1e9, 1e9),
            number(self.damping, "damping", 0, 1),
            None if self.wind is None else place(self.wind, "wind"),
            self._waters,
            number(self.impact_spin, "impact_spin", 0),
        )

    def _layout(self) -> Layout:
        old, walls = self._stepper.layout, _checked_walls(self.walls)
        if old and self._is_laid_out and old.walls == walls and old.is_current():
            return old
        members = self._members.values()
        soft = [body for kind in (Mesh, Fluid) for body in members if isinstance(body, kind)]
        self._waters = [body for body in members if isinstance(body, Water)]
        self._stepper.layout = layout = Layout(self.solids, soft, self._joints, walls)
        if old:
            layout.inherit_contacts(old)
        self._is_laid_out = True
        return layout

    def _loaded(self) -> Layout:
        layout = self._layout()
        self._stepper.load_changes(layout)
        return layout

    def _disturb(self, solid: Solid) -> None:
        self._stepper.disturb(solid)

    def _refresh(self, solid: Solid) -> None:
        self._stepper.refreshed[id(solid)] = solid

    def _wake_all(self) -> None:
        self._stepper.wake_all()


def _distance(a: Spot, b: Spot) -> float:
    (x0, y0), (x1, y1) = a.place(), b.place()
    return hypot(x1 - x0, y1 - y0)


def _overlap(solid: Solid, other: Solid) -> bool:
    """Whether the centre or a corner of one, or the rim of a ball, lies well inside the other."""
    rim = solid.bounding_radius if solid.round else 0.0
    spots = [(solid.x, solid.y), *solid.outline().tolist()]
    return any(other.distance_to(x, y) < rim - 0.5 for x, y in spots)


def _checked_walls(walls: Walls | None) -> Walls | None:
    if walls is None:
        return None
    if not hasattr(walls, "__len__") or len(walls) != 4:
        raise ValueError(f"walls must be (left, top, right, bottom), not {quoted(walls)}")
    left, top, right, bottom = (number(side, "a wall", -1e9, 1e9) for side in walls)
    if right <= left or bottom <= top:
        raise ValueError("walls are the left, top, right and bottom of a box with room inside it")
    return left, top, right, bottom
