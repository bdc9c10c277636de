"""The scene: one world in which solids, meshes and fluid all touch each other."""

import math
from collections.abc import Callable, Mapping
from copy import deepcopy
from typing import Any, ClassVar, Protocol, Self, TypeVar

import numpy as np
from numpy.typing import ArrayLike

from verletcli.errors import quoted
from verletcli.maths.geometry import lengths, pairs
from verletcli.maths.portable import Floats, hypot, total
from verletcli.physics.backend import kernel
from verletcli.physics.body import (
    Body,
    Guarded,
    ReadOnlyList,
    Spot,
)
from verletcli.physics.fluid import Drain, Fluid, Tap
from verletcli.physics.joint_factory import AnyJoint, End, JointFactory
from verletcli.physics.joints import (
    Joint,
)
from verletcli.physics.layout import Layout, Walls
from verletcli.physics.loading import USUAL_PASSES
from verletcli.physics.loose_ends import LooseEnds
from verletcli.physics.mesh import Mesh
from verletcli.physics.mouse_joint import Grip, take_hold
from verletcli.physics.queries import Hit, RayHit, cast, link_energies
from verletcli.physics.roster import Roster
from verletcli.physics.solid import Solid, is_immovable
from verletcli.physics.stepper import Conditions, Stepper
from verletcli.physics.validation import Check, between, number, optional, place, switch
from verletcli.physics.water import Water
from verletcli.support.terminal import progress

Member = TypeVar("Member", bound=Solid | Mesh | Fluid | Water)

# In pixels a second squared, and in metres a second squared.
USUAL_GRAVITY, EARTH_GRAVITY = 900.0, 9.81
USUAL_DAMPING = 1.0


class Environment(Protocol):
    """What a scene takes from its board."""

    reduced_motion: bool
    width: int
    height: int

    def _setting(self, name: str) -> float | None:
        """Its `gravity` or its `damping`, or None if it leaves that to each scene."""


class _FrozenEnvironment:
    """A board's values as they are now, which a copy of a scene takes in its place."""

    def __init__(self, board: Environment) -> None:
        self._settings = {name: board._setting(name) for name in ("gravity", "damping")}
        self.reduced_motion = board.reduced_motion
        self.width, self.height = board.width, board.height
        self._board_id = id(board)

    def _setting(self, name: str) -> float | None:
        return self._settings[name]

    def __deepcopy__(self, copies: dict[int, Any]) -> Any:
        """If the board is being copied too, the scene's copy follows the board's."""
        return copies.get(self._board_id, self)


class Scene(Body, JointFactory, Guarded):
    """Solids, meshes and fluid, which collide with each other and can be joined.

    On a board it is stepped, dragged and drawn with no more code. It also works with no board. Each
    argument is an attribute too, and all but `metre` can be set at any time.

    Its unit of length is a pixel of the field, or a metre if it has a `metre`. Its bodies and
    joints measure every place, size and speed in that unit, and times in seconds. The y axis points
    down, and angles are in radians, clockwise. Defaults and tolerances are the same size in the
    picture with either unit. Solids rest up to 0.05 pixels apart, and those under 4 pixels thick
    rest closer in proportion.

    A write to a scene, a body or a joint either takes effect or raises. A wrong value raises
    `ValueError`, and an attribute that cannot change raises `AttributeError`. What is wrong only in
    combination, or an array that is spoilt in place, raises at the next step. A name of your own,
    as in `ball.score = 0`, is kept, with a warning if it looks like a slip.

    Bodies that touch or are joined fall asleep together once all have been still for half a second.
    They wake when they are touched, held or changed. Nothing sleeps while it gains speed, or in a
    scene with wind, water or attraction. All of a scene's fluids sleep and wake together.

    A copy or a pickle has bodies of its own, and steps to the same bits in the same version of
    verletcli. It is on no board, and keeps the gravity and damping that the board had. A copy of
    one body is in no scene.

    Args:
        metre: The pixels in a metre, up to 10,000. With it, all the numbers of the scene and of its
            bodies and joints are in metres, kilograms and seconds. Without it, lengths are in
            pixels.
        gravity: The downward pull, or an (x, y) pull, as an acceleration. By default it is the
            board's, or else 9.81 with a `metre` and 900 without.
        damping: The share of its speed that a body keeps each 1/60 s. By default it is the board's,
            or 1, which is no air.
        walls: The left, top, right and bottom of a box that nothing can leave. By default there is
            none.
        wind: The (x, y) velocity of the air. Light things follow it soonest. Still air, (0, 0),
            slows things, and None drags nothing.
        essential: Whether it goes on moving under reduced motion. Otherwise only a drag moves it.
        substep_rate: The substeps a second, in place of the scene's own choice. With it, a body
            changes no bit of any other that it does not come near, except that one pool can wake
            another.
        attraction: The G with which each pair of solids pulls together, by G m₁ m₂ / r². Fixed
            solids pull too. A step's time grows with the square of the number of solids.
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
    ) | {"metre": "give it when you make the scene"}

    def __init__(
        self,
        *,
        metre: float | None = None,
        gravity: float | tuple[float, float] | None = None,
        damping: float | None = None,
        walls: Walls | None = None,
        wind: ArrayLike | None = None,
        essential: bool = False,
        substep_rate: float | None = None,
        attraction: float = 0.0,
    ) -> None:
        self._metre = None if metre is None else number(metre, "metre", 1e-6, 1e4)
        # The pixels in each of its units of length.
        self._scale = self._metre or 1.0
        self.attraction, self.substep_rate = attraction, substep_rate
        self.gravity, self.damping = gravity, damping
        self.walls, self.wind, self.essential = walls, wind, essential
        self.impact_spin = 1.0
        self._stepper = Stepper()
        self._roster = Roster(self._stepper, 1 / self._scale)
        self._loose_ends = LooseEnds()
        # Between a `restore` and the next step, how many parts had been made by that state.
        self._parts_then: int | None = None
        self._board: Environment | None = None
        self._grip: Grip | None = None

    def __getstate__(self) -> dict[str, Any]:
        board = _FrozenEnvironment(self._board) if self._board else None
        return vars(self) | {"_after_step": None, "_board": board}

    def __copy__(self) -> Self:
        """Two scenes cannot share a body, so every copy is deep."""
        return deepcopy(self)

    def _repr_png_(self) -> bytes:
        """Returns a still for a notebook, through the public interface as a user would."""
        import verletcli
        from verletcli.images.pixels import png_bytes

        rgb = verletcli.Clip(self, jobs=1)[0]
        return png_bytes(np.insert(rgb, 3, 255, axis=2))

    @property
    def metre(self) -> float | None:
        """The pixels in a metre, or None if the scene counts in pixels."""
        return self._metre

    # Any, since a union would make a type error of `mass * scene.gravity`.
    @property
    def gravity(self) -> Any:
        """The downward pull, or the (x, y) pull if it was given so, as an acceleration."""
        if self._gravity is not None:
            return self._gravity
        return self._from_board("gravity", EARTH_GRAVITY if self._metre else USUAL_GRAVITY)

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
        return self._from_board("damping", USUAL_DAMPING)

    @damping.setter
    def damping(self, damping: float | None) -> None:
        if damping is not None:
            number(damping, "damping", 0, 1)
        self._damping = damping

    @property
    def bodies(self) -> list[Solid | Mesh | Fluid | Water]:
        """All that has been added, in that order.

        Like `solids` and `joints`, it is a read-only snapshot, so a loop over it may remove bodies.
        """
        return self._roster.listed("members")

    @property
    def solids(self) -> list[Solid]:
        """Its solids, in the order that they were added."""
        return self._roster.listed("solids")

    @property
    def joints(self) -> list[Joint]:
        """Its joints, broken ones too, in the order that they were made."""
        return self._roster.listed("joints")

    @property
    def hits(self) -> list[Hit]:
        """The contacts that began in the last step, in order of time.

        None is missed, however brief, and a contact that goes on is not reported again. A mesh or a
        fluid counts as one body, however many of its points land.
        """
        return ReadOnlyList(self._stepper.readings.hits if self._stepper.readings else ())

    def touching(self, body: Solid | Mesh | Fluid | Water) -> list[Solid | Mesh | Fluid | Water]:
        """The bodies in contact with `body` as the last step ended, in the order added.

        The scene's walls are not bodies, so they are left out.
        """
        if id(body) not in self._roster.members:
            raise _not_here(body)
        found = self._stepper.readings.touching(body) if self._stepper.readings else []
        present = {id(other): other for other in found if id(other) in self._roster.members}
        return [present[key] for key in sorted(present, key=self._roster.serials.__getitem__)]

    def ray(self, start: ArrayLike, end: ArrayLike) -> RayHit | None:
        """The first thing that a line enters, with its `body`, `x` and `y`, or else None.

        It passes through sensors. The inside of a mesh is its links, and whatever they enclose in a
        grid, a braced mesh or a ring with a pressure.

        Args:
            start: The (x, y) that it starts from. It passes out of any body that this is inside.
            end: The (x, y) at which it ends.
        """
        first, last = place(start, "a ray's start"), place(end, "a ray's end")
        return cast(self._loaded(), self._roster.waters, first, last) if first != last else None

    def add(self, body: Member) -> Member:
        """Adds `body`, which is a `Solid`, a `Mesh`, a `Fluid` or `Water`, and returns it.

        This works in mid-run too. A script's rewind hides a body as it passes the moment when that
        was added, and those that were removed return only as the rewind ends.
        """
        if not isinstance(body, Solid | Mesh | Fluid | Water):
            raise TypeError(
                f"a scene takes a Solid, a Mesh, a Fluid or Water, not {type(body).__name__}; "
                f"{_advice_on_adding(body)}"
            )
        if body._host:
            raise ValueError(f"this {type(body).__name__.lower()} is already in a scene")
        body._take_scale(self._scale)
        if isinstance(body, Fluid) and any(
            other.spacing != body.spacing for other in self._roster.fluids
        ):
            raise ValueError("all the fluids in a scene must have the same spacing")
        self._roster.add(body)
        self._stepper.keep_places()
        return body

    def remove(self, part: Solid | Mesh | Fluid | Water | Joint) -> None:
        """Takes out `part`: a joint, or a body together with its joints."""
        if isinstance(part, Tap | Drain):
            raise TypeError("to stop a tap or a drain, set its `open` to False")
        if getattr(part, "_host", None) is not self._roster.host:
            raise _not_here(part)
        if self._grip and self._grip.body is part:
            self.let_go(0.0, 0.0)
        self._roster.remove(part)

    def step(self, dt: float) -> None:
        """Moves everything on by `dt` seconds, in as many substeps as the scene needs."""
        self._step(dt, bool(self._board and self._board.reduced_motion))
        if self._after_step:
            self._after_step(dt)

    def run_ahead(
        self, seconds: float, *, dt: float = 1 / 60, before_step: Callable[[], object] | None = None
    ) -> None:
        """Moves everything on by up to 600 `seconds`, even under reduced motion.

        Call it in `build`, so that the first frame shows things settled or already at work. A
        long run shows its progress on a terminal.

        Args:
            seconds: How far to run, which is rounded to a whole number of steps.
            dt: The length of each step.
            before_step: A function to call before each step, such as one that adds bodies.
        """
        steps = round(number(seconds, "seconds", 0, 600) / number(dt, "dt", 1e-6, 1))
        with progress("looking ahead", steps) as report:
            for done in range(steps):
                if before_step:
                    before_step()
                self._step(dt, is_reduced=False)
                report(done + 1)

    def _step(self, dt: float, is_reduced: bool) -> None:
        layout, conditions, self._parts_then = self._layout(), self._conditions(dt), None
        fluids = self._roster.fluids
        taps = [tap for fluid in fluids for tap in fluid._taps]
        if layout.walls:
            for tap in taps:
                tap._refuse_outside(layout.walls)
        # The abyss is found as a step begins, by the gravity of the step before.
        is_steady = conditions.gravity == (layout.raw.gravity_x, layout.raw.gravity_y)
        self._stepper.step(conditions, self._grip, is_reduced, self.essential)
        if self._loose_ends and (self._grip or not layout.raw.follows_pointer):
            self._loose_ends.step(dt, conditions.gravity, layout.walls, self._obstacles(layout))
        if layout.joints.raw.has_broken:
            self._loose_ends.take_in(self._joints_by_serial())
            # Its two bodies collide again.
            self._roster.needs_reconnecting, layout.joints.raw.has_broken = True, 0
        if not fluids or layout.raw.follows_pointer:
            return
        if is_steady and not (layout.walls or any(conditions.wind or ()) or conditions.waters):
            self._drop_lost_particles(layout, fluids, taps)
        for fluid in fluids:
            fluid._pour_and_drain(conditions.dt, conditions.gravity, layout.walls)

    def _obstacles(self, layout: Layout) -> list[Solid]:
        """Returns the fixed solids that stop things."""
        rows, solids = np.flatnonzero(layout.nodes.inv_mass[layout.solid_rows()] == 0), self.solids
        return [solids[row] for row in rows.tolist() if not solids[row].sensor]

    def _joints_by_serial(self) -> dict[int, Joint]:
        return {self._roster.serials[key]: joint for key, joint in self._roster.joints.items()}

    def _drop_lost_particles(self, layout: Layout, fluids: list[Fluid], taps: list[Tap]) -> None:
        """Takes out liquid that has fallen away. If nothing stays put, it has left nothing."""
        ends = [end for joint in self.joints if not joint.broken for end in (joint.a, joint.b)]
        places = [end.place() for end in ends if end.body is None]
        places += [place(tap.at, "a tap's place") for tap in taps]
        nodes = layout.nodes
        held = nodes.raw.count - np.count_nonzero(nodes.inv_mass) - nodes.raw.vacancies
        # The ground is always one of those.
        if not places and held == 1:
            return
        down = layout.raw.down_x, layout.raw.down_y
        # The abyss allows for fixed solids and pins, but not for these.
        depth = layout.raw.abyss + max([0.0, *(x * down[0] + y * down[1] for x, y in places)])
        for fluid in fluids:
            if fluid.push is None and fluid is not self._held_body():
                fluid._drop_below(depth, down)

    def substeps(self, dt: float) -> int:
        """How many substeps a step of `dt` seconds would take now.

        The scene takes as many as its fastest, stiffest or most heavily loaded part needs. If that
        is over 6,000 a second, it warns once, and names the part and the cure. Materials do not
        depend on the number, but a chaotic scene takes another course when it changes.
        """
        self._layout()
        return self._stepper.plan(self._conditions(dt))

    def energy(self, *, kinetic_only: bool = False) -> float:
        """The energy of motion, and unless `kinetic_only` that of height, springs and attraction.

        Height counts from the bottom of the board's field, or with no board from y = 0.

        It is in joules if the scene has a `metre`. The stretch of a chain counts as a spring's
        does.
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
            heights = (self._board.height / self._scale if self._board else 0) - nodes.y[moves]
            gravity_x, gravity_y = self._gravity_vector()
            parts.append((heights * gravity_y - nodes.x[moves] * gravity_x) / nodes.inv_mass[moves])
            parts.append(
                np.array([joint._stored_energy() for joint in self.joints if not joint.broken])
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
        rows = layout.solid_rows()
        centres = pairs(layout.nodes.x[rows], layout.nodes.y[rows])
        others = sorted(self._roster.others, key=lambda other: other[0])
        ends = layout.bodies.serial[rows].searchsorted([serial for serial, _ in others]).tolist()
        parts = []
        for (_, body), start, end in zip(others, [0, *ends], ends, strict=False):
            parts += [centres[start:end], body.positions()]
        return np.concatenate((*parts, centres[ends[-1] :])) if others else centres

    def state(self) -> list[Floats]:
        """Every number that describes its bodies' places and motion, and its joints' settings."""
        return [*self._roster.state(self._layout()), self._loose_ends.state()]

    def restore(self, state: list[Floats]) -> None:
        """Goes back to a `state` that it once had, with those of its parts that it had then."""
        *parts, loose_ends = state
        self._stepper.readings, self._parts_then = None, self._roster.restore(self._layout(), parts)
        self._loose_ends.restore(loose_ends, self._joints_by_serial())

    def distance_to(self, x: float, y: float) -> float:
        """Returns the distance from (`x`, `y`) to the nearest thing that can be dragged."""
        return self._nearest(x, y)[0]

    def hold(self, x: float, y: float) -> None:
        """Takes hold of whatever is nearest (`x`, `y`).

        A solid with no joint is pulled by its centre. One with a joint is pulled where it was
        pressed, and gently, so that its joints hold. A mesh's nearest point is pulled with a
        limited force, unless the mesh has `tear` or `passes`, when it goes wherever the hand does.
        A fluid's particles within 30 pixels are carried along. Fixed solids, pinned points and
        `Water` cannot be held.
        """
        self.let_go(0.0, 0.0)
        if (body := self._nearest(x, y)[1]) is not None:
            whole = (joint for joint in self.joints if not joint.broken)
            is_tied = any(body is end.body for joint in whole for end in (joint.a, joint.b))
            self._grip = take_hold(body, *place((x, y), "the hand"), is_tied)

    def drag(self, x: float, y: float) -> None:
        """Says that the hand will be at (`x`, `y`) by the end of the next step."""
        if self._grip:
            self._grip.move(*place((x, y), "the hand"))

    def let_go(self, vx: float, vy: float) -> None:
        """Throws what is held, at a velocity of (`vx`, `vy`) in the scene's units."""
        if grip := self._grip:
            self._grip = None
            grip.let_go(vx, vy, self._layout())

    def _nearest(self, x: float, y: float) -> tuple[float, Solid | Mesh | Fluid | None]:
        distance, nearest = math.inf, None
        for body in self._roster.members.values():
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
        if end.body and getattr(end.body, "_host", None) is not self._roster.host:
            raise ValueError("add a body to the scene before you join it")
        if isinstance(end.body, Mesh):
            return end.body.at(end.point)
        x, y = place((end.x, end.y), "a spot")
        return end.body._spot(x, y) if isinstance(end.body, Solid) else Spot(None, 0, x, y)

    def _join(self, joint: AnyJoint, breaks: float | None = None) -> AnyJoint:
        joint.breaks = breaks
        self._roster.add(joint)
        return joint

    def _from_board(self, name: str, usual: float) -> float:
        setting = self._board._setting(name) if self._board else None
        return usual if setting is None else setting

    def _conditions(self, dt: float) -> Conditions:
        return Conditions(
            number(dt, "dt", 1e-6, 1),
            self._gravity_vector(),
            float(self.attraction),
            number(self.damping, "damping", 0, 1),
            None if self.wind is None else place(self.wind, "wind"),
            self._roster.waters,
            float(self.impact_spin),
            None if self.substep_rate is None else float(self.substep_rate),
        )

    def _layout(self) -> Layout:
        return self._roster.layout(_checked_walls(self.walls))

    def _solid_column(self, name: str) -> Floats:
        """One of the numbers of each solid's motion, in the order of `solids`."""
        layout = self._layout()
        column: Floats = getattr(layout.nodes, name)[layout.solid_rows()]
        return column

    def _solid_serials(self) -> Floats:
        layout = self._layout()
        return layout.bodies.serial[layout.solid_rows()]

    def _loaded(self) -> Layout:
        layout = self._layout()
        self._stepper.load_changes()
        return layout

    def _gravity_vector(self) -> tuple[float, float]:
        return _checked_gravity(self.gravity)

    def _is_yet_to_come(self, part: object) -> bool:
        """Whether a rewind has gone back to before the part was added."""
        return self._parts_then is not None and self._roster.serials[id(part)] >= self._parts_then

    def _held_body(self) -> Solid | Mesh | Fluid | None:
        return self._grip.body if self._grip else None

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


def _not_here(thing: object) -> ValueError:
    if isinstance(thing, Joint):
        reason = "removing a body removes its joints too, so test `joint in scene.joints` first"
        return ValueError(f"this {thing.kind} is not in this scene; {reason}")
    if isinstance(thing, Solid | Mesh | Fluid | Water):
        return ValueError(f"this {type(thing).__name__.lower()} is not in this scene")
    return ValueError(f"{quoted(thing)} is not in this scene; give one body or joint at a time")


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
