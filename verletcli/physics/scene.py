"""The scene: one world in which solids, meshes and fluid all touch each other."""

import math
from collections import Counter
from collections.abc import Callable, Mapping
from copy import deepcopy
from typing import Any, ClassVar, Protocol, Self, TypeVar

import numpy as np
from numpy.typing import ArrayLike

from verletcli.errors import quoted
from verletcli.maths.geometry import lengths, pairs
from verletcli.maths.portable import Floats, hypot, total
from verletcli.physics.assemblies import Assemblies
from verletcli.physics.backend import kernel
from verletcli.physics.body import (
    Body,
    Guarded,
    Host,
    ReadOnlyList,
    Spot,
    Unhashed,
)
from verletcli.physics.fluid import Drain, Fluid, Tap
from verletcli.physics.joint_factory import AnyJoint, End, JointFactory
from verletcli.physics.joints import (
    Joint,
)
from verletcli.physics.mesh import Mesh
from verletcli.physics.mouse_joint import Grip, take_hold
from verletcli.physics.queries import Hit, RayHit, cast, link_energies
from verletcli.physics.solid import Solid, is_immovable
from verletcli.physics.stepper import Conditions, Stepper
from verletcli.physics.storage import (
    USUAL_PASSES,
    Layout,
    Roster,
    Walls,
    restore_snapshot,
    snapshot,
)
from verletcli.physics.validation import Check, between, number, optional, place, switch
from verletcli.physics.water import Water

Member = TypeVar("Member", bound=Solid | Mesh | Fluid | Water)

_USUAL_GRAVITY, _USUAL_DAMPING = 900.0, 1.0


class Environment(Protocol):
    """What a scene takes from its board."""

    @property
    def gravity(self) -> float: ...
    @property
    def damping(self) -> float: ...

    reduced_motion: bool
    width: int
    height: int


class _FrozenEnvironment:
    """A board's values as they are now, which a copy of a scene takes in its place."""

    def __init__(self, board: Environment) -> None:
        self.gravity, self.damping = board.gravity, board.damping
        self.reduced_motion = board.reduced_motion
        self.width, self.height = board.width, board.height
        self._board_id = id(board)

    def __deepcopy__(self, copies: dict[int, Any]) -> Any:
        """If the board is being copied too, the scene's copy follows the board's."""
        return copies.get(self._board_id, self)


class Scene(Body, JointFactory, Guarded):
    """Solids, meshes and fluid, which collide with each other and can be joined.

    On a board it is stepped, dragged and drawn with no more code. It also works with no board.
    Each argument is an attribute too, which can be set at any time. A copy or a pickle of a scene
    has bodies of its own, and steps to the same bits.

    Args:
        gravity: The downward pull, or an (x, y) pull, in pixels a second squared. By default it is
            the board's, or 900.
        damping: The share of its speed that a body keeps each 1/60 s. By default it is the board's,
            or 1, which is no air.
        walls: The left, top, right and bottom of an unseen box that nothing can leave. By default
            there is none.
        wind: The (x, y) velocity of the air, in pixels a second. Light things follow it soonest.
        essential: Whether it goes on moving under reduced motion. Otherwise only a drag moves it.
        substep_rate: The substeps a second, in place of the scene's own choice. With it, a body
            changes no bit of any other that it does not come near.
        attraction: The G with which each pair of solids pulls together, by G m₁ m₂ / r².
    """

    impact_spin: float
    """Scales the spin that an off-centre hit gives. 1 is true to life."""
    # Called with the length of each step, while that step's readings still hold.
    _after_step: Callable[[float], None] | None = None

    _CHECKS: ClassVar[Mapping[str, Check]] = {
        "walls": lambda value, _: _checked_walls(value),
        "wind": optional(place),
        "essential": switch,
        "substep_rate": optional(between(1, 1e6)),
        "attraction": number,
        "impact_spin": between(0),
    }
    _CANNOT_BE_SET: ClassVar[Mapping[str, str]] = dict.fromkeys(
        ("bodies", "solids", "joints"), "use add() and remove(), or another name for your own value"
    )

    def __init__(
        self,
        *,
        gravity: float | tuple[float, float] | None = None,
        damping: float | None = None,
        walls: Walls | None = None,
        wind: ArrayLike | None = None,
        essential: bool = False,
        substep_rate: float | None = None,
        attraction: float = 0.0,
    ) -> None:
        self.attraction, self.substep_rate = attraction, substep_rate
        self.gravity, self.damping = gravity, damping
        self.walls, self.wind, self.essential = walls, wind, essential
        self.impact_spin = 1.0
        self._members: dict[int, Solid | Mesh | Fluid | Water] = {}
        self._joints: list[Joint] = []
        # By its id, a number for each part that no other has had.
        self._serials: dict[int, int] = {}
        self._parts_made = 0
        # Between a `restore` and the next step, how many parts had been made by that state.
        self._parts_then: int | None = None
        # By serial, the uncoloured solids that have left, so that no other changes colour.
        self._vacancies: dict[float, int] = {}
        self._board: Environment | None = None
        self._stepper = Stepper()
        self._assemblies = Assemblies()
        self._as_host = self._new_host()
        self._grip: Grip | None = None
        self._is_laid_out = False

    def __getstate__(self) -> dict[str, Any]:
        """Each part is copied as if it were in no scene, so this notes where each belongs."""
        places = []
        if layout := self._stepper.layout:
            for table, parts in (("nodes", self.solids), ("joints", self._joints)):
                for part in parts:
                    if where := part._place_in_table(getattr(layout, table).column):
                        places.append((part, table, where))
        board = _FrozenEnvironment(self._board) if self._board else None
        serials = [self._serials[id(part)] for part in (*self._members.values(), *self._joints)]
        return vars(self) | {
            "_after_step": None,
            "_as_host": None,
            "_board": board,
            "_table_places": places,
            "_serials": serials,
        }

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self._members = {id(body): body for body in self._members.values()}
        self._as_host = self._new_host()
        parts = [*self._members.values(), *self._joints]
        self._serials = dict(zip(map(id, parts), state["_serials"], strict=True))
        for part in parts:
            part._host = self._as_host
        for part, table, where in vars(self).pop("_table_places"):
            part._point_at_table(getattr(self._stepper.layout, table).column, where)

    def __copy__(self) -> Self:
        """Two scenes cannot share a body, so every copy is deep."""
        return deepcopy(self)

    def _repr_png_(self) -> bytes:
        """Returns a still for a notebook, through the public interface as a user would."""
        import verletcli
        from verletcli.images.pixels import png_bytes

        rgb = verletcli.Clip(self, jobs=1)[0]
        return png_bytes(np.insert(rgb, 3, 255, axis=2))

    # Any, since a union would make a type error of `mass * scene.gravity`.
    @property
    def gravity(self) -> Any:
        """The downward pull, or the (x, y) pull if it was given so, in pixels a second squared."""
        if self._gravity is not None:
            return self._gravity
        return self._board.gravity if self._board else _USUAL_GRAVITY

    @gravity.setter
    def gravity(self, gravity: float | tuple[float, float] | None) -> None:
        if gravity is not None:
            _checked_gravity(gravity)
        self._gravity = gravity

    @property
    def damping(self) -> float:
        """The share of its speed that a body keeps each 1/60 s."""
        if self._damping is not None:
            return self._damping
        return self._board.damping if self._board else _USUAL_DAMPING

    @damping.setter
    def damping(self, damping: float | None) -> None:
        if damping is not None:
            number(damping, "damping", 0, 1)
        self._damping = damping

    @property
    def bodies(self) -> list[Solid | Mesh | Fluid | Water]:
        """All that has been added, in that order."""
        return ReadOnlyList(self._members.values())

    @property
    def solids(self) -> list[Solid]:
        """Its solids, in the order that they were added."""
        return ReadOnlyList([body for body in self._members.values() if isinstance(body, Solid)])

    @property
    def joints(self) -> list[Joint]:
        """Its joints, broken ones too, in the order that they were made."""
        return ReadOnlyList(self._joints)

    @property
    def hits(self) -> list[Hit]:
        """The contacts that began in the last step, in order of time.

        Each has `a`, `b`, `x`, `y`, `speed`, `impulse` and `time`. For a wall, `b` is None.
        """
        return ReadOnlyList(self._stepper.readings.hits if self._stepper.readings else ())

    def touching(self, body: Solid | Mesh | Fluid | Water) -> list[Solid | Mesh | Fluid | Water]:
        """The bodies in contact with `body` as the last step ended, in the order added."""
        if id(body) not in self._members:
            raise ValueError("that is not in this scene")
        found = self._stepper.readings.touching(body) if self._stepper.readings else []
        present = {id(other): other for other in found if id(other) in self._members}
        return [present[key] for key in sorted(present, key=self._serials.__getitem__)]

    def ray(self, start: ArrayLike, end: ArrayLike) -> RayHit | None:
        """The first thing that a line enters, with its `body`, `x` and `y`, or else None.

        Args:
            start: The (x, y) that it starts from. It passes out of any body that this is inside.
            end: The (x, y) at which it ends.
        """
        first, last = place(start, "a ray's start"), place(end, "a ray's end")
        return cast(self._loaded(), self._waters, first, last) if first != last else None

    def add(self, body: Member) -> Member:
        """Adds `body`, which is a `Solid`, a `Mesh`, a `Fluid` or `Water`, and returns it."""
        if not isinstance(body, Solid | Mesh | Fluid | Water):
            raise TypeError(
                f"a scene takes a Solid, a Mesh, a Fluid or Water, not {type(body).__name__}; "
                f"{_advice_on_adding(body)}"
            )
        if body._host:
            raise ValueError(f"this {type(body).__name__.lower()} is already in a scene")
        if isinstance(body, Fluid) and any(
            isinstance(other, Fluid) and other.spacing != body.spacing for other in self.bodies
        ):
            raise ValueError("all the fluids in a scene must have the same spacing")
        if isinstance(body, Mesh):
            body._take_area_as_full()
        self._register(body)
        self._stepper.keep_places()
        self._members[id(body)], self._is_laid_out = body, False
        return body

    def remove(self, part: Solid | Mesh | Fluid | Water | Joint) -> None:
        """Takes out `part`: a joint, or a body together with its joints."""
        if isinstance(part, Tap | Drain):
            raise TypeError("to stop a tap or a drain, set its `open` to False")
        if getattr(part, "_host", None) is not self._as_host:
            raise ValueError("that is not in this scene")
        if self._grip and self._grip.body is part:
            self.let_go(0.0, 0.0)
        if isinstance(part, Joint):
            self._joints.remove(part)
        else:
            for joint in self.joints:
                if part is joint.a.body or part is joint.b.body:
                    self.remove(joint)
            del self._members[id(part)]
        if isinstance(part, Solid | Joint):
            part._move_out_of_table()
        elif isinstance(part, Mesh):
            part._masses.are_in_table = False
        part._host = None
        serial = self._serials.pop(id(part))
        if isinstance(part, Solid) and part.colour is None and not is_immovable(part):
            self._vacancies[serial] = self._vacancies.get(serial, 0) + (not part.sensor)
        if (layout := self._stepper.layout) and part in layout:
            layout.gone.add(layout.row_of(part))
        self._lay_out_again(part)

    def step(self, dt: float) -> None:
        """Moves everything on by `dt` seconds, in as many substeps as the scene needs."""
        self._step(dt, bool(self._board and self._board.reduced_motion))
        if self._after_step:
            self._after_step(dt)

    def run_ahead(self, seconds: float) -> None:
        """Moves everything on by up to 600 `seconds`, even under reduced motion.

        Call it in `build`, so that the first frame shows things settled or already at work.
        """
        for _ in range(round(number(seconds, "seconds", 0, 600) * 60)):
            self._step(1 / 60, is_reduced=False)

    def _step(self, dt: float, is_reduced: bool) -> None:
        layout, conditions, self._parts_then = self._layout(), self._conditions(dt), None
        fluids = [body for _, body in self._roster.others if isinstance(body, Fluid)]
        taps = [tap for fluid in fluids for tap in fluid._taps]
        if layout.walls:
            for tap in taps:
                tap._refuse_outside(layout.walls)
        # The abyss is found as a step begins, by the gravity of the step before.
        is_steady = conditions.gravity == (layout.raw.gravity_x, layout.raw.gravity_y)
        self._stepper.step(conditions, self._grip, is_reduced, self.essential)
        if layout.joints.raw.has_broken:
            # Its two bodies collide again.
            self._is_laid_out = False
        if not fluids or layout.raw.follows_pointer:
            return
        if is_steady and not (layout.walls or any(conditions.wind or ()) or conditions.waters):
            self._drop_lost_particles(layout, fluids, taps)
        for fluid in fluids:
            fluid._pour_and_drain(conditions.dt, conditions.gravity, layout.walls)

    def _drop_lost_particles(self, layout: Layout, fluids: list[Fluid], taps: list[Tap]) -> None:
        """Takes out liquid that has fallen away. If nothing stays put, it has left nothing."""
        ends = [end for joint in self._joints if not joint.broken for end in (joint.a, joint.b)]
        places = [end.place() for end in ends if end.body is None]
        places += [place(tap.at, "a tap's place") for tap in taps]
        if not places and layout.nodes.inv_mass[1:-1].all():
            return
        down = layout.raw.down_x, layout.raw.down_y
        # The abyss allows for fixed solids and pins, but not for these.
        depth = layout.raw.abyss + max([0.0, *(x * down[0] + y * down[1] for x, y in places)])
        for fluid in fluids:
            if fluid.push is None and fluid is not self._held_body():
                fluid._drop_below(depth, down)

    def substeps(self, dt: float) -> int:
        """How many substeps a step of `dt` seconds would take now."""
        self._layout()
        return self._stepper.plan(self._conditions(dt))

    def energy(self, *, kinetic_only: bool = False) -> float:
        """The energy of motion, and unless `kinetic_only` that of height, springs and attraction.

        Height counts from the bottom of the board's field, or with no board from y = 0.
        """
        layout = self._loaded()
        nodes = layout.nodes
        moves, turns = nodes.inv_mass > 0, nodes.inv_inertia > 0
        vx, vy, spin = nodes.vx[moves], nodes.vy[moves], nodes.spin[turns]
        parts = [
            (vx * vx + vy * vy) / 2 / nodes.inv_mass[moves],
            spin * spin / 2 / nodes.inv_inertia[turns],
        ]
        if not kinetic_only:
            heights = (self._board.height if self._board else 0) - nodes.y[moves]
            gravity_x, gravity_y = self._gravity_vector()
            parts.append((heights * gravity_y - nodes.x[moves] * gravity_x) / nodes.inv_mass[moves])
            parts.append(
                np.array([joint._stored_energy() for joint in self._joints if not joint.broken])
            )
            parts.append(link_energies(layout))
            if self.attraction:
                parts.append(
                    np.array([float(self.attraction) * kernel("attraction_energy")(layout.raw)])
                )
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
        return [
            *snapshot(self._layout(), self._roster),
            self._axle_state().view(Unhashed),
            self._assemblies.state().view(Unhashed),
            np.full(1, self._parts_made, np.float64).view(Unhashed),
        ]

    def restore(self, state: list[Floats]) -> None:
        """Goes back to a `state` that it once had, with those of its parts that it had then."""
        *arrays, axles, overlapping, (parts_made,) = state
        if restore_snapshot(self._layout(), self._roster, arrays):
            self._is_laid_out = False
        for serial, was_on_axle in axles.astype(np.intp).tolist():
            if (solid := self._axled.get(serial)) and solid._is_on_axle() != was_on_axle:
                solid._carry_motion(to_axle=not was_on_axle)
        self._assemblies.restore(overlapping)
        self._stepper.readings, self._parts_then = None, int(parts_made)

    def distance_to(self, x: float, y: float) -> float:
        """Returns the distance from (`x`, `y`) to the nearest thing that can be dragged."""
        return self._nearest(x, y)[0]

    def hold(self, x: float, y: float) -> None:
        """Takes hold of whatever is nearest (`x`, `y`)."""
        self.let_go(0.0, 0.0)
        if (body := self._nearest(x, y)[1]) is not None:
            whole = (joint for joint in self._joints if not joint.broken)
            is_tied = any(body is end.body for joint in whole for end in (joint.a, joint.b))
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
            stepper.before_move,
            stepper.before_material_change,
            stepper.wake,
            self._lay_out_again,
            stepper.contact_force,
        )

    def _lay_out_again(self, part: object) -> None:
        """Marks the tables as outdated, since a part has come, gone or changed shape."""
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
                is_far = hypot(body.x - x, body.y - y) - body._geometry.bounding_radius > distance
                away = math.inf if is_far or is_immovable(body) else body.distance_to(x, y)
            elif isinstance(body, Water):
                continue
            elif isinstance(body, Fluid):
                away = float(lengths(body.positions() - (x, y)).min(initial=math.inf))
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
        if end.body and getattr(end.body, "_host", None) is not self._as_host:
            raise ValueError("add a body to the scene before you join it")
        if isinstance(end.body, Mesh):
            return end.body.at(end.point)
        x, y = place((end.x, end.y), "a spot")
        return end.body._spot(x, y) if isinstance(end.body, Solid) else Spot(None, 0, x, y)

    def _join(self, joint: AnyJoint, breaks: float | None = None) -> AnyJoint:
        joint.breaks = breaks
        self._register(joint)
        self._joints.append(joint)
        self._lay_out_again(joint)
        return joint

    def _register(self, part: Solid | Mesh | Fluid | Water | Joint) -> None:
        part._host = self._as_host
        self._serials[id(part)] = self._parts_made
        self._parts_made += 1

    def _conditions(self, dt: float) -> Conditions:
        return Conditions(
            number(dt, "dt", 1e-6, 1),
            self._gravity_vector(),
            float(self.attraction),
            number(self.damping, "damping", 0, 1),
            None if self.wind is None else place(self.wind, "wind"),
            self._waters,
            float(self.impact_spin),
            None if self.substep_rate is None else float(self.substep_rate),
        )

    def _layout(self) -> Layout:
        old, walls = self._stepper.layout, _checked_walls(self.walls)
        is_current = self._is_laid_out and not self._assemblies.is_outdated()
        if old and is_current and old.walls == walls and not old.is_outgrown():
            return old
        members = self._members.values()
        soft = [body for kind in (Mesh, Fluid) for body in members if isinstance(body, kind)]
        self._waters = [body for body in members if isinstance(body, Water)]
        solids, serials = self.solids, self._serials
        self._roster = Roster(
            np.array([serials[id(solid)] for solid in solids], np.float64),
            np.array([serials[id(joint)] for joint in self._joints], np.float64),
            [(serials[id(body)], body) for body in (*soft, *self._waters)],
        )
        self._axled = {serials[id(solid)]: solid for solid in solids if solid._axle}
        self._merge_vacancies()
        soft = [body for body in soft if body._motion.count]
        passing = self._assemblies.update(solids, self._joints, serials)
        self._stepper.adopt(layout := Layout(solids, soft, self._joints, walls, passing))
        self._is_laid_out = True
        return layout

    def _merge_vacancies(self) -> None:
        """Moves each vacancy on to the next solid, so that they never outnumber the solids."""
        later, vacancies = np.append(self._roster.solids, self._parts_made), Counter[float]()
        for serial, count in self._vacancies.items():
            vacancies[float(later[later.searchsorted(serial)])] += count
        self._vacancies = dict(vacancies)

    def _axle_state(self) -> Floats:
        """Returns which origin each solid that has two is using, since a release changes it."""
        rows = [(serial, solid._is_on_axle()) for serial, solid in self._axled.items()]
        return np.array(rows, np.float64).reshape(-1, 2)

    def _loaded(self) -> Layout:
        layout = self._layout()
        self._stepper.load_changes()
        return layout

    def _gravity_vector(self) -> tuple[float, float]:
        return _checked_gravity(self.gravity)

    def _is_yet_to_come(self, part: object) -> bool:
        """Whether a rewind has gone back to before the part was added."""
        return self._parts_then is not None and self._serials[id(part)] >= self._parts_then

    def _held_body(self) -> Solid | Mesh | Fluid | None:
        return self._grip.body if self._grip else None

    def _colours_skipped(self) -> list[int]:
        """For each solid, how many uncoloured ones have left from just before it."""
        self._layout()
        return [self._vacancies.get(serial, 0) for serial in self._roster.solids.tolist()]

    def _make_ready(self) -> None:
        """Checks its bodies and eases its meshes, as its first step would."""
        self._stepper.keep_places()
        self._loaded()


def hang(scene: Scene, sheet: Mesh, dt: float) -> None:
    """Pins a grid's top row, and gives it the sag that its weight will, so that it does not bounce.

    Args:
        scene: The scene that it is in.
        sheet: The grid.
        dt: The step that the scene will take, on which the sag depends.
    """
    if not isinstance(sheet, Mesh) or sheet.points.ndim != 3:
        raise ValueError("hang() needs a grid; to hang a chain, pin its end with chain.pin(0)")
    rows, cols = sheet.points.shape[:2]
    sheet.pin(np.arange(cols))
    interval, passes = dt / scene.substeps(dt), sheet.passes or USUAL_PASSES
    # Each link carries the points below it, and its passes share out what they fall in a substep.
    stretch = np.arange(rows - 1, 0, -1.0) * (
        scene._gravity_vector()[1] * interval * interval / passes
    )
    sheet.points[1:, :, 1] += stretch.cumsum()[:, None]
    sheet.velocities = (0, 0)


def _advice_on_adding(thing: object) -> str:
    if hasattr(thing, "__iter__") and not isinstance(thing, str):
        return "add them one at a time, as in `for body in bodies: scene.add(body)`"
    # By name, since the physics does not know these classes.
    return {
        "Letter": "add its solid, as in `scene.add(letter.solid())`",
        "Cutout": "add its solids, as in `for solid in cutout.solids(): scene.add(solid)`",
    }.get(type(thing).__name__, "give a camera or an overlay to the board's own add()")


def _checked_walls(walls: Walls | None) -> Walls | None:
    if walls is None:
        return None
    if not hasattr(walls, "__len__") or len(walls) != 4:
        raise ValueError(f"walls must be (left, top, right, bottom), not {quoted(walls)}")
    left, top, right, bottom = (number(side, "a wall", -1e9, 1e9) for side in walls)
    if right <= left or bottom <= top:
        raise ValueError("walls are the left, top, right and bottom of a box with room inside it")
    return left, top, right, bottom


def _checked_gravity(gravity: Any) -> tuple[float, float]:
    is_pair = isinstance(gravity, tuple | list) or np.ndim(gravity) > 0
    x, y = place(gravity, "gravity") if is_pair else (0.0, gravity)
    return number(x, "gravity", -1e9, 1e9), number(y, "gravity", -1e9, 1e9)
