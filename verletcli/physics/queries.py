"""What a board can ask of a scene: its hits, what touches what, contact forces, and ray casts."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from verletcli.maths.graphs import count_clusters
from verletcli.maths.portable import Floats, Indices, hypot, total
from verletcli.physics.backend import kernel
from verletcli.physics.fluid import Fluid
from verletcli.physics.kernels.geometry import TOUCHING
from verletcli.physics.kernels.tables import GROUND, NO_ROW, PARTICLE_CONTACT_GRACE
from verletcli.physics.layout import Layout
from verletcli.physics.mesh import Mesh
from verletcli.physics.solid import Solid
from verletcli.physics.water import Water

Force = tuple[float, float]
Member = Solid | Mesh | Fluid | Water

Place = tuple[float, float]


class Hit(NamedTuple):
    """A contact as it began. `Scene.hits` lists them.

    Attributes:
        a: One body. It is one that is free to move, if either is.
        b: The other, or None for one of the scene's walls.
        x: How far right it was.
        y: How far down it was.
        speed: How fast the two were closing there. Bodies that start in contact give one hit, with
            a speed near 0.
        impulse: How hard they pushed each other apart, as a mass times a speed. It is 0 for a
            sensor or for `Water`.
        time: When it was, in seconds from the start of the step. A hit on `Water` is timed only to
            the step.
    """

    a: Member
    b: Member | None
    x: float
    y: float
    speed: float
    impulse: float
    time: float


class RayHit(NamedTuple):
    """What a ray met, as `Scene.ray` returns it.

    Attributes:
        body: The body, or None for one of the scene's walls.
        x: How far right it met it.
        y: How far down it met it.
    """

    body: Member | None
    x: float
    y: float


class Readings:
    """The results of one step, worked out on demand from the tables as that step left them."""

    def __init__(self, layout: Layout, dt: float, wet: list[Hit], entries: list[Hit]) -> None:
        """`wet` has each body that is in water, and `entries` those of them that are new to it."""
        self._layout, self._dt, self.wet, self._entries = layout, dt, wet, entries
        # The tables' own step is longer than the board's under reduced motion.
        self._table_dt: float = layout.raw.dt

    @cached_property
    def hits(self) -> list[Hit]:
        raw, table, body_at = self._layout.raw, self._layout.events, self._layout.body_at
        names = "a", "b", "is_swapped", "x", "y", "speed", "impulse", "clock", "delay"
        columns = (getattr(table, name)[: table.raw.count].tolist() for name in names)
        hits = list(self._entries)
        for a, b, is_swapped, x, y, speed, impulse, clock, delay in zip(*columns, strict=True):
            a, b = (b, a) if is_swapped else (a, b)
            time = min((clock - raw.step_began + delay) / self._table_dt, 1.0) * self._dt
            hits.append(Hit(body_at(a), body_at(b) if b else None, x, y, speed, impulse, time))
        return sorted(hits, key=lambda hit: hit.time)

    def touching(self, body: Member) -> list[Member]:
        others = list(self._in_water.get(id(body), ()))
        if body not in self._layout:
            return others
        row = self._layout.row_of(body)
        (a, b, _), (owner, other, rows) = self._contacts.of(row), self._body_pairs.of(row)
        ends = np.append(a + b, (owner + other)[self._still_touch(owner, other, rows)]) - row
        ends = ends[(ends != GROUND) & (self._layout.bodies.is_vacant[ends] == 0)]
        return others + [self._layout.body_at(end) for end in ends.tolist()]

    def contact_force(self, solid: Solid) -> tuple[float, float]:
        layout = self._layout
        if solid not in layout:
            return 0.0, 0.0
        row, nodes, bodies, contacts = (
            layout.row_of(solid),
            layout.nodes,
            layout.bodies,
            layout.contacts,
        )
        x, y = [nodes.contact_x[row] / self._table_dt], [nodes.contact_y[row] / self._table_dt]
        # What sleeps goes on pressing as it did in its last substep.
        a, b, rows = self._contacts.of(row)
        rests = self._have_slept(a, b)
        a, b, rows = a[rests], b[rests], rows[rests]
        h = bodies.last_h[np.where(bodies.fixed[a], b, a)] * np.where(b == row, 1, -1)
        normal = (contacts.impulse1[rows] + contacts.impulse2[rows]) / h
        tangent, nx, ny = contacts.tangent_impulse[rows] / h, contacts.nx[rows], contacts.ny[rows]
        x.extend(nx * normal - ny * tangent)
        y.extend(ny * normal + nx * tangent)
        watcher, other, rows = self._body_pairs.of(row)
        is_recent = layout.body_pairs.touched_at[rows] >= layout.raw.step_began
        rests = self._have_slept(watcher, other) & self._still_touch(watcher, other, rows)
        rows = rows[(other == row) & (is_recent | rests)]
        return total([*x, *layout.body_pairs.force_x[rows]]), total(
            [*y, *layout.body_pairs.force_y[rows]]
        )

    def pressures_on(self, solid: Solid) -> list[tuple[Force, Force]]:
        """The normal force and the friction of each solid or wall on it, in the last substep."""
        if solid not in self._layout:
            return []
        row, bodies, contacts = (
            self._layout.row_of(solid),
            self._layout.bodies,
            self._layout.contacts,
        )
        a, b, rows = self._contacts.of(row)
        # The walls are pieces of one body, and each presses its own way.
        others = np.where(a == GROUND, -1 - contacts.piece_a[rows], a + b - row)
        pressures = []
        h = bodies.last_h[np.where(bodies.fixed[a], b, a)] * np.where(b == row, 1, -1)
        for other in np.unique(others):
            these = rows[chosen := others == other]
            normal = (contacts.impulse1[these] + contacts.impulse2[these]) / h[chosen]
            grip, nx, ny = (
                contacts.tangent_impulse[these] / h[chosen],
                contacts.nx[these],
                contacts.ny[these],
            )
            pressures.append(
                ((total(nx * normal), total(ny * normal)), (total(-ny * grip), total(nx * grip)))
            )
        return pressures

    def mouse_joint_force(self) -> Force:
        """Returns the mouse joint's force on the body that the pointer holds."""
        return -self._layout.joints.raw.force_x[0], -self._layout.joints.raw.force_y[0]

    def pulls_on(self, solid: Solid) -> list[tuple[str, tuple[float, float]]]:
        """Returns a solid's accelerations by attraction, and by water or wind."""
        if solid not in self._layout:
            return []
        raw, nodes, row = self._layout.raw, self._layout.nodes.raw, self._layout.row_of(solid)
        is_wet = id(solid) in self._in_water
        pulls = [("buoyancy" if is_wet else "wind", (nodes.push_x[row], nodes.push_y[row]))]
        if raw.attraction:
            x = nodes.free_fall_x[row] - raw.gravity_x - nodes.thrust_x[row]
            pulls.append(
                ("attraction", (x, nodes.free_fall_y[row] - raw.gravity_y - nodes.thrust_y[row]))
            )
        return pulls

    @cached_property
    def _in_water(self) -> dict[int, list[Member]]:
        """By its id, the waters that a body is in, or the bodies that are in a water."""
        partners = defaultdict(list)
        for body, water, *_ in self.wet:
            assert water
            partners[id(body)].append(water)
            partners[id(water)].append(body)
        return partners

    @cached_property
    def _contacts(self) -> "_Pairs":
        """The contacts between solids that are touching."""
        contacts = self._layout.contacts
        rows = np.flatnonzero(contacts.touched_at[: contacts.raw.count])
        rows = rows[contacts.touched_at[rows] >= self._moved_at(contacts.a[rows], contacts.b[rows])]
        return _Pairs(contacts.a[rows], contacts.b[rows], rows)

    @cached_property
    def _body_pairs(self) -> "_Pairs":
        """The pairs with a sensor, a mesh or a fluid that have touched of late."""
        pairs = self._layout.body_pairs
        rows = np.flatnonzero(pairs.touched_at[: pairs.raw.count])
        return _Pairs(pairs.owner[rows], pairs.other[rows], rows)

    def _still_touch(self, watcher: Indices, other: Indices, rows: Indices) -> NDArray[np.bool_]:
        grace = PARTICLE_CONTACT_GRACE * (watcher >= self._layout.bodies.raw.first_mesh)
        touched_at = self._layout.body_pairs.touched_at[rows]
        return np.asarray(touched_at + grace >= self._moved_at(watcher, other))

    def _have_slept(self, a: Indices, b: Indices) -> NDArray[np.bool_]:
        return np.less(self._moved_at(a, b), float(self._layout.raw.step_began))

    def _moved_at(self, a: Indices, b: Indices) -> NDArray[np.float64]:
        moved_at = self._layout.bodies.moved_at
        return np.asarray(np.maximum(moved_at[a], moved_at[b]))


class _Pairs:
    """Rows of a table that each join two bodies, sorted so that one body's are quick to find."""

    def __init__(self, a: Indices, b: Indices, rows: Indices) -> None:
        self._columns = np.array((a, b, rows), np.intp)
        ends = self._columns[:2].T.ravel()
        order = ends.argsort(kind="stable")
        self._ends, self._order = ends[order], order // 2

    def of(self, body: int) -> Indices:
        """Returns the two bodies and the row of each pair that a body is in."""
        first, last = self._ends.searchsorted((body, body + 1)).tolist()
        return self._columns[:, self._order[first:last]]


def link_energies(layout: Layout) -> Floats:
    """The elastic energy of each link of a chain."""
    nodes, links, bodies = layout.nodes, layout.links, layout.bodies
    owners = nodes.body[links.a]
    rows = np.flatnonzero(bodies.is_chain[owners] & links.intact)
    a, b, rest, owners = links.a[rows], links.b[rows], links.rest[rows], owners[rows]
    stretch = hypot(nodes.x[b] - nodes.x[a], nodes.y[b] - nodes.y[a]) - rest
    shortest = TOUCHING * layout.pixel
    stiffness = bodies.chain_strength[owners] / (bodies.give[owners] * np.maximum(rest, shortest))
    energies: Floats = stiffness * stretch * stretch / 2
    return energies


def cast(layout: Layout, waters: Sequence[Water], start: Place, end: Place) -> RayHit | None:
    """Returns the first thing that the line from `start` to `end` enters, or None."""
    (x, y), dx, dy = start, end[0] - start[0], end[1] - start[1]
    row, least = _first_entered(layout, x, y, dx, dy)
    body: Member | None = layout.body_at(row) if row > 0 else None
    for water in waters:
        if (share := _share_to_surface(water, start, dx, dy)) < least:
            body, least = water, share
    return None if row == NO_ROW and body is None else RayHit(body, x + dx * least, y + dy * least)


def _first_entered(layout: Layout, x: float, y: float, dx: float, dy: float) -> tuple[int, float]:
    """Casts a ray, and casts it again without each mesh that it met only on its way out."""
    bodies, intact, hidden = layout.bodies.raw, layout.links.intact, []
    try:
        while True:
            row, share = kernel("cast_ray")(layout.raw, x, y, dx, dy)
            if not (bodies.first_mesh <= row < bodies.first_fluid and _encloses(layout, row, x, y)):
                return row, share
            links = slice(bodies.first_link[row], bodies.first_link[row + 1])
            hidden.append((links, intact[links].copy()))
            intact[links] = 0
    finally:
        for links, was in hidden:
            intact[links] = was


def _encloses(layout: Layout, row: int, x: float, y: float) -> bool:
    """Whether a loop of a mesh's whole links runs round a place.

    A bare loop with no pressure is hollow, as a hoop is.
    """
    mesh = layout.meshes[row]
    links = slice(*layout.bodies.first_link[row : row + 2].tolist())
    nodes, count = layout.nodes_of(mesh), mesh._motion.count
    if not (mesh.pressure or mesh.points.ndim == 3 or mesh._ordered().count > count):
        return False
    xs, ys = layout.nodes.x[nodes] - x, layout.nodes.y[nodes] - y
    if not (xs.min() < 0 < xs.max() and ys.min() < 0 < ys.max()):
        return False
    is_whole = layout.links.intact[links] != 0
    a, b = (ends[links][is_whole] - nodes.start for ends in (layout.links.a, layout.links.b))
    is_right = (xs[a] * ys[b] - ys[a] * xs[b]) * (ys[b] - ys[a]) > 0
    crosses = ((ys[a] > 0) != (ys[b] > 0)) & is_right
    # Take two copies of the mesh, and let each link that crosses the line to the right of the place
    # lead to the other copy. A loop round the place crosses an odd number of times, and joins them.
    doubled = np.append(a, a + count), np.append(b + count * crosses, b + count * ~crosses)
    return count_clusters(2 * count, *doubled) < 2 * count_clusters(count, a, b)


def _share_to_surface(water: Water, start: Place, dx: float, dy: float) -> float:
    """Returns the share of a ray that lies before it enters the water from above."""
    # Only the part of the ray that is among the waves can meet them.
    levels = water._crest_and_trough()
    first, last = (min(max((y - start[1]) / dy, 0), 1) for y in levels) if dy else (0, 1)
    left, right = sorted((start[0] + first * dx, start[0] + last * dx))
    pixel = 1 / water._scale
    x, y = (water._surface_between(left - pixel, right + pixel, most=100_000) - start).T
    aside = x * dy - y * dx
    crosses = np.flatnonzero((aside[:-1] <= 0) & (aside[1:] > 0))
    between = aside[crosses] / (aside[crosses] - aside[crosses + 1])
    along = x * dx + y * dy
    shares = (along[crosses] + np.diff(along)[crosses] * between) / (dx * dx + dy * dy)
    return float(shares[(shares > 0) & (shares <= 1)].min(initial=np.inf))
