"""One world in which solids, meshes and fluid all touch each other."""

import math
from copy import deepcopy
from typing import Any, Self, TypeVar

import numpy as np
from numpy.typing import ArrayLike

from verletcli.errors import quoted
from verletcli.maths.geometry import lengths, pairs
from verletcli.maths.portable import Floats, hypot, total
from verletcli.physics.bodies.body import Body, Unhashed
from verletcli.physics.bodies.fluid import Fluid
from verletcli.physics.bodies.listing import Listing
from verletcli.physics.bodies.mesh import Mesh, masses_of, take_area_as_full
from verletcli.physics.bodies.parts import Host, host_of, set_host
from verletcli.physics.bodies.rows import move_out_of_table, seat_in_table, take_seat
from verletcli.physics.bodies.slips import Watched
from verletcli.physics.bodies.solids import MOTION, Solid, geometry_of, is_immovable
from verletcli.physics.bodies.spots import Spot, distance_between
from verletcli.physics.bodies.water import Water
from verletcli.physics.checking import LARGEST, number, place
from verletcli.physics.joints import Hinge, Joint, Rod, Rope, Spring
from verletcli.physics.joints.base import SETTINGS
from verletcli.physics.joints.hinges import pinned_at, zero_length_rod
from verletcli.physics.joints.springs import stored_energy
from verletcli.physics.setting import FrozenSetting, Setting
from verletcli.physics.stepping.grips import Grip, take_hold
from verletcli.physics.stepping.stepper import Conditions, Stepper
from verletcli.physics.tables.layout import Layout, Walls

Member = TypeVar("Member", bound=Solid | Mesh | Fluid | Water)
End = Solid | Spot | ArrayLike

_USUAL_GRAVITY, _USUAL_DAMPING = 900.0, 0.99


class Scene(Body, Watched):
    """Solids, meshes and fluid, which collide with each other and can be joined.

    On a board it is stepped, dragged and drawn with no more code. It also works with no board.
    Each argument is an attribute too, which can be set at any time. A copy or a pickle of a scene
    has bodies of its own, and steps to the same bits.

    Args:
        gravity: The downward pull, in pixels a second squared. By default it is the board's,
            or 900.
        damping: The share of its speed that a body keeps each 1/60 s. By default it is the board's,
            or 0.99.
        walls: The left, top, right and bottom of an unseen box that nothing can leave. By default
            there is none.
        wind: The (x, y) velocity of the air, in pixels a second. Light things follow it soonest.
        essential: Whether it goes on moving under reduced motion. Otherwise only a drag moves it.
        substep_rate: The substeps a second, in place of the scene's own choice. With it, a body
            changes no bit of any other that it does not come near.
    """

    impact_spin: float
    """Scales the spin that an off-centre hit gives. 1 is true to life."""

    def __init__(
        self,
        *,
        gravity: float | None = None,
        damping: float | None = None,
        walls: Walls | None = None,
        wind: ArrayLike | None = None,
        essential: bool = False,
        substep_rate: float | None = None,
    ) -> None:
        self.substep_rate = substep_rate
        self._gravity, self._damping = gravity, damping
        self.walls, self.wind, self.essential = walls, wind, essential
        self.impact_spin = 1.0
        self._members: dict[int, Solid | Mesh | Fluid | Water] = {}
        self._joints: list[Joint] = []
        # A number for each joint that no other has had, by which a state knows it.
        self._serials: list[int] = []
        self._joints_made = 0
        self._board: Setting | None = None
        self._stepper = Stepper()
        self._as_host = self._new_host()
        self._grip: Grip | None = None
        self._is_laid_out = False

    def __getstate__(self) -> dict[str, Any]:
        """Each part is copied as if it were in no scene, so this notes where each belongs."""
        seats = []
        if layout := self._stepper.layout:
            for table, parts in (("nodes", self.solids), ("joints", self._joints)):
                for part in parts:
                    if seat := seat_in_table(part, getattr(layout, table).column):
                        seats.append((part, table, seat))
        board = FrozenSetting(self._board) if self._board else None
        return vars(self) | {"_as_host": None, "_board": board, "_seats": seats}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self._members = {id(body): body for body in self._members.values()}
        self._as_host = self._new_host()
        for part in (*self._members.values(), *self._joints):
            set_host(part, self._as_host)
        for part, table, seat in vars(self).pop("_seats"):
            take_seat(part, getattr(self._stepper.layout, table).column, seat)

    def __copy__(self) -> Self:
        """Two scenes cannot share a body, so every copy is deep."""
        return deepcopy(self)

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
        return Listing(self._members.values())

    @property
    def solids(self) -> list[Solid]:
        """Its solids, in the order that they were added."""
        return Listing([body for body in self._members.values() if isinstance(body, Solid)])

    @property
    def joints(self) -> list[Joint]:
        """Its rods, ropes, springs and hinges, in the order that they were made."""
        return Listing(self._joints)

    def add(self, body: Member) -> Member:
        """Adds `body`, which is a `Solid`, a `Mesh`, a `Fluid` or `Water`, and returns it."""
        if not isinstance(body, Solid | Mesh | Fluid | Water):
            raise TypeError(
                f"a scene takes a Solid, a Mesh, a Fluid or Water, not {type(body).__name__}"
            )
        if host_of(body):
            raise ValueError(f"this {type(body).__name__.lower()} is already in a scene")
        if isinstance(body, Fluid) and any(
            isinstance(other, Fluid) and other.spacing != body.spacing for other in self.bodies
        ):
            raise ValueError("all the fluids in a scene must have the same spacing")
        if isinstance(body, Mesh):
            take_area_as_full(body)
        set_host(body, self._as_host)
        self._stepper.keep_places()
        self._members[id(body)], self._is_laid_out = body, False
        return body

    def remove(self, part: Solid | Mesh | Fluid | Water | Joint) -> None:
        """Takes out `part`: a joint, or a body together with its joints."""
        if host_of(part) is not self._as_host:
            raise ValueError("that is not in this scene")
        if self._grip and self._grip.body is part:
            self.let_go(0.0, 0.0)
        if isinstance(part, Joint):
            index = self._joints.index(part)
            del self._joints[index], self._serials[index]
        else:
            for joint in self.joints:
                if part is joint.a.body or part is joint.b.body:
                    self.remove(joint)
            del self._members[id(part)]
        if isinstance(part, Solid | Joint):
            move_out_of_table(part)
        elif isinstance(part, Mesh):
            masses_of(part).are_in_table = False
        set_host(part, None)
        self._lay_out_again(part)

    def rod(self, a: End, b: End, *, colour: object = None) -> Joint:
        """Keeps two ends at their present distance.

        Args:
            a: One end: a solid (its centre), `solid.at(x, y)`, `mesh.at(number)` or a fixed (x, y).
            b: The other end.
            colour: The name of one of the board's colours, or a CSS colour.
        """
        first, second = self._spot(a), self._spot(b)
        if distance_between(first, second) < 1e-6:
            return self._join(zero_length_rod(first, second, colour))
        return self._join(Rod(first, second, colour))

    def rope(self, a: End, b: End, *, colour: object = None) -> Joint:
        """Keeps two ends no farther apart than they are now. Nothing collides with it.

        Args:
            a: One end, as for `rod`.
            b: The other end.
            colour: The name of one of the board's colours, or a CSS colour.
        """
        return self._join(Rope(self._spot(a), self._spot(b), colour))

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
        spring = Spring(self._spot(a), self._spot(b), colour)
        spring.stiffness, spring.damping = stiffness, damping
        return self._join(spring)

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
        first, second = pinned_at(ends, *place(at, "at"))
        hinge = Hinge(first, second, colour, limits, min(strength, LARGEST))
        if motor is not None:
            hinge.motor = motor
        return self._join(hinge)

    def step(self, dt: float) -> None:
        """Moves everything on by `dt` seconds, in as many substeps as the scene needs."""
        is_reduced = bool(self._board and self._board.reduced_motion)
        self._layout()
        self._stepper.step(self._conditions(dt), self._grip, is_reduced, self.essential)

    def substeps(self, dt: float) -> int:
        """How many substeps a step of `dt` seconds would take now."""
        self._layout()
        return self._stepper.plan(self._conditions(dt))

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
            springs = (joint for joint in self._joints if isinstance(joint, Spring))
            parts.append(np.array([stored_energy(spring) for spring in springs]))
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
        """Every number that describes its bodies' places and motion, and its joints' settings."""
        layout = self._layout()
        rows = slice(1, len(layout.solids) + 1)
        motion = [getattr(layout.nodes, name)[rows] for name in MOTION if layout.solids]
        others = [array for body in (*layout.soft, *self._waters) for array in body.state()]
        settings = [self._serials, *(getattr(layout.joints, name)[1:-1] for name in SETTINGS)]
        # A setting shows in the hash by what it does to the bodies.
        return [*motion, *others, np.array(settings, dtype=np.float64).view(Unhashed)]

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
        serials, *settings = next(arrays)
        _, now, then = np.intersect1d(self._serials, serials, return_indices=True)
        for name, values in zip(SETTINGS, settings, strict=True):
            getattr(layout.joints, name)[now + 1] = values[then]
        layout.wake_all()

    def distance_to(self, x: float, y: float) -> float:
        """From the place (`x`, `y`) to the nearest thing that can be dragged."""
        return self._nearest(x, y)[0]

    def hold(self, x: float, y: float) -> None:
        """Takes hold of whatever is nearest (`x`, `y`)."""
        self.let_go(0.0, 0.0)
        if (body := self._nearest(x, y)[1]) is not None:
            is_tied = any(body is end.body for joint in self._joints for end in (joint.a, joint.b))
            self._grip = take_hold(body, *place((x, y), "the hand"), is_tied)

    def drag(self, x: float, y: float) -> None:
        """Says that the hand will be at (`x`, `y`) by the end of the next step."""
        if self._grip:
            self._grip.move(*place((x, y), "the hand"))

    def let_go(self, vx: float, vy: float) -> None:
        """Throws what is held, at (`vx`, `vy`) pixels a second."""
        if grip := self._grip:
            self._grip = None
            grip.let_go(vx, vy, self._layout())

    def _new_host(self) -> Host:
        stepper = self._stepper
        return Host(
            self.remove,
            stepper.before_move,
            stepper.before_material_change,
            stepper.wake,
            self._lay_out_again,
        )

    def _lay_out_again(self, part: object) -> None:
        """Call when that part has come, gone or changed its shape."""
        self._is_laid_out = False
        if isinstance(part, Joint):
            self._stepper.wake(part.a.body)
            self._stepper.wake(part.b.body)
        elif isinstance(part, Water):
            self._stepper.wake_all()
        elif layout := self._stepper.layout:
            layout.outdate(part)

    def _nearest(self, x: float, y: float) -> tuple[float, Solid | Mesh | Fluid | None]:
        distance, nearest = math.inf, None
        for body in self._members.values():
            if isinstance(body, Solid):
                is_far = (
                    hypot(body.x - x, body.y - y) - geometry_of(body).bounding_radius > distance
                )
                away = math.inf if is_far or is_immovable(body) else body.distance_to(x, y)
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
        if end.body and host_of(end.body) is not self._as_host:
            raise ValueError("add a body to the scene before you join it")
        if isinstance(end.body, Mesh):
            return end.body.at(end.point)
        return Spot(end.body, 0, *place(end[2:], "a spot"))

    def _join(self, joint: Joint) -> Joint:
        set_host(joint, self._as_host)
        self._joints.append(joint)
        self._serials.append(self._joints_made)
        self._joints_made += 1
        self._lay_out_again(joint)
        return joint

    def _conditions(self, dt: float) -> Conditions:
        return Conditions(
            number(dt, "dt", 1e-6, 1),
            number(self.gravity, "gravity", -1e9, 1e9),
            number(self.damping, "damping", 0, 1),
            None if self.wind is None else place(self.wind, "wind"),
            self._waters,
            number(self.impact_spin, "impact_spin", 0),
            None if (rate := self.substep_rate) is None else number(rate, "substep_rate", 1, 1e6),
        )

    def _layout(self) -> Layout:
        old, walls = self._stepper.layout, _checked_walls(self.walls)
        if old and self._is_laid_out and old.walls == walls and not old.relinked_meshes():
            return old
        members = self._members.values()
        soft = [body for kind in (Mesh, Fluid) for body in members if isinstance(body, kind)]
        self._waters = [body for body in members if isinstance(body, Water)]
        self._stepper.adopt(layout := Layout(self.solids, soft, self._joints, walls))
        self._is_laid_out = True
        return layout

    def _loaded(self) -> Layout:
        layout = self._layout()
        self._stepper.load_changes()
        return layout


def put_on_board(scene: Scene, board: Setting) -> None:
    scene._board = board


def board_of(scene: Scene) -> Setting | None:
    return scene._board


def make_ready(scene: Scene) -> None:
    """Checks its bodies and eases its meshes, as its first step would."""
    scene._stepper.keep_places()
    scene._loaded()


def wake_all(scene: Scene) -> None:
    scene._stepper.wake_all()


def _checked_walls(walls: Walls | None) -> Walls | None:
    if walls is None:
        return None
    if not hasattr(walls, "__len__") or len(walls) != 4:
        raise ValueError(f"walls must be (left, top, right, bottom), not {quoted(walls)}")
    left, top, right, bottom = (number(side, "a wall", -1e9, 1e9) for side in walls)
    if right <= left or bottom <= top:
        raise ValueError("walls are the left, top, right and bottom of a box with room inside it")
    return left, top, right, bottom
