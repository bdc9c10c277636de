"""The parts of a scene, and keeping its tables in step with them as they come and go.

A part that leaves is taken out of the tables at once. One that comes waits until they are next
needed, so that a board can finish setting it up.
"""

from bisect import insort
from typing import Any

import numpy as np

from verletcli import limits
from verletcli.maths.portable import Floats
from verletcli.physics.assemblies import Assemblies
from verletcli.physics.body import Host, PartList, Unhashed
from verletcli.physics.fluid import Fluid
from verletcli.physics.joints import Joint
from verletcli.physics.layout import Layout, Part, Walls
from verletcli.physics.mesh import Mesh
from verletcli.physics.queries import Member
from verletcli.physics.snapshots import restore_snapshot, snapshot
from verletcli.physics.solid import Solid, is_immovable
from verletcli.physics.stepper import Stepper
from verletcli.physics.water import Water


class Roster:
    """A scene's bodies and joints, in the order that they came."""

    def __init__(self, stepper: Stepper, pixel: float) -> None:
        self._stepper, self._pixel, self._assemblies = stepper, pixel, Assemblies()
        self.host = self._new_host()
        # These four are by id. A serial is a number that no other part has had.
        self.members: dict[int, Member] = {}
        self.solids: dict[int, Solid] = {}
        self.joints: dict[int, Joint] = {}
        self.serials: dict[int, int] = {}
        self.parts_made = 0
        # The meshes, then the fluids, then the waters, each with its serial.
        self.others: list[tuple[int, Mesh | Fluid | Water]] = []
        self.fluids: list[Fluid] = []
        self.waters: list[Water] = []
        # It rises whenever the board changes how any solid is drawn.
        self.looks_version = 0
        self._colours_dealt = 0
        self._lists: dict[str, PartList[Any]] = {}
        self._mesh_points = 0
        # These two are by serial.
        self._joints_of: dict[int, dict[int, Joint]] = {}
        self._axled: dict[int, Solid] = {}
        # What the tables have yet to take in.
        self._arrivals: dict[int, Part] = {}
        self._rejoined: set[int] = set()
        self._is_laid_out = self.needs_reconnecting = self._have_fluids_changed = False
        # The kinds of part that have been added since the first layout, and so get spare rows.
        self._growing: set[type] = set()

    def __getstate__(self) -> dict[str, Any]:
        """Each part is copied as if it were in no scene, so this notes where each belongs."""
        places = []
        if layout := self._stepper.layout:
            for table, parts in (("nodes", self.solids), ("joints", self.joints)):
                for part in parts.values():
                    if where := part._place_in_table(getattr(layout, table).column):
                        places.append((part, table, where))
        serials = [self.serials[id(part)] for part in self._parts()]
        return vars(self) | {"host": None, "_lists": {}, "places": places, "serials": serials}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        for name in ("members", "solids", "joints"):
            vars(self)[name] = {id(part): part for part in state[name].values()}
        self.host = self._new_host()
        self.serials = dict(zip(map(id, self._parts()), state["serials"], strict=True))
        for part in self._parts():
            part._host = self.host
        for part, table, where in vars(self).pop("places"):
            part._point_at_table(getattr(self._stepper.layout, table).column, where)

    def _parts(self) -> list[Member | Joint]:
        return [*self.members.values(), *self.joints.values()]

    def listed(self, name: str) -> PartList[Any]:
        """Returns its `members`, `solids` or `joints` as a list for a board."""
        if name not in self._lists:
            self._lists[name] = PartList(vars(self)[name])
        return self._lists[name]

    # Coming and going

    def add(self, part: Member | Joint) -> None:
        serial = self.parts_made
        if isinstance(part, Solid):
            self._refuse_too_many(1)
            self.members[id(part)] = self.solids[id(part)] = part
            vars(part)["_colour_number"] = None
            self._deal_colour(part)
            if part._axle:
                self._axled[serial] = part
        elif isinstance(part, Joint):
            limits.refuse_over(len(self.joints) + 1, limits.ELEMENTS, "joints", "use fewer")
            self.joints[id(part)] = part
            for body in self._note_ends(part):
                self._joints_of.setdefault(body, {})[serial] = part
        else:
            self._add_other(part, serial)
        self.serials[id(part)], self.parts_made, vars(part)["_host"] = serial, serial + 1, self.host
        if self._stepper.layout and isinstance(part, Part):
            self._arrivals[serial] = part
        self._forget_lists()

    def _add_other(self, body: Mesh | Fluid | Water, serial: int) -> None:
        if isinstance(body, Water):
            self.waters.append(body)
        else:
            self._refuse_too_many(body._motion.count)
        if isinstance(body, Mesh):
            body._take_area_as_full()
            self._mesh_points += body._motion.count
        elif isinstance(body, Fluid):
            self.fluids.append(body)
            self._is_laid_out = False
        self.members[id(body)] = body
        insort(self.others, (serial, body), key=lambda other: _rank(other[1]))

    def remove(self, part: Member | Joint) -> None:
        serial, layout = self.serials[id(part)], self._stepper.layout
        for joint in list(self._joints_of.get(serial, {}).values()):
            self.remove(joint)
        self._joints_of.pop(serial, None)
        self._forget_lists()
        if isinstance(part, Joint):
            if layout:
                layout.take_out_joint(part)
            part._move_out_of_table()
            del self.joints[id(part)]
            for body in self._note_ends(part):
                del self._joints_of[body][serial]
        elif isinstance(part, Solid):
            del self.members[id(part)], self.solids[id(part)]
            self._axled.pop(serial, None)
            part._move_out_of_table()
            if layout and part in layout:
                layout.take_out_solid(part)
        else:
            self._remove_other(part, serial)
        part._host = None
        del self.serials[id(part)]
        self._arrivals.pop(serial, None)

    def _remove_other(self, body: Mesh | Fluid | Water, serial: int) -> None:
        del self.members[id(body)]
        self.others.remove((serial, body))
        layout = self._stepper.layout
        if isinstance(body, Water):
            self.waters.remove(body)
            self._stepper.wake_all()
        elif isinstance(body, Mesh):
            body._masses.are_in_table = False
            self._mesh_points -= body._motion.count
            if layout and body in layout:
                layout.take_out_mesh(body)
        else:
            self.fluids.remove(body)
            self._is_laid_out = False
            if layout and body in layout:
                layout.take_out_fluid(body)

    def _note_ends(self, joint: Joint) -> set[int]:
        """Wakes the bodies of a joint that comes or goes, and returns their serials."""
        bodies = [end.body for end in (joint.a, joint.b) if end.body]
        for body in bodies:
            self._stepper.wake(body)
        serials = {self.serials[id(body)] for body in bodies}
        self._rejoined |= serials
        return serials

    def _forget_lists(self) -> None:
        while self._lists:
            self._lists.popitem()[1].by_id = None

    def _refuse_too_many(self, more: int) -> None:
        count = len(self.solids) + self._mesh_points + more
        for fluid in self.fluids:
            count += fluid._motion.count
        limits.refuse_over(count, limits.ELEMENTS, "solids and points in a scene", "use fewer")

    # What the parts tell it

    def _new_host(self) -> Host:
        stepper = self._stepper
        return Host(
            stepper.before_move,
            stepper.before_material_change,
            stepper.wake,
            self._after_new_look,
            self._lay_out_again,
            stepper.contact_force,
        )

    def _after_new_look(self, solid: Solid) -> None:
        self.looks_version += 1
        self._deal_colour(solid)

    def _deal_colour(self, solid: Solid) -> None:
        """Gives a loose solid with no colour the next in the cycle, to keep while it stays."""
        is_plain = solid.colour is None and not (is_immovable(solid) or solid.sensor)
        if is_plain and solid._colour_number is None:
            vars(solid)["_colour_number"] = self._colours_dealt
            self._colours_dealt += 1

    def _lay_out_again(self, body: Solid | Fluid) -> None:
        """Marks the tables as outdated, since a fluid's particles or a solid's origin changed."""
        if isinstance(body, Fluid):
            self._have_fluids_changed = True
        elif layout := self._stepper.layout:
            self._is_laid_out = False
            layout.outdate(body)

    # The tables

    def layout(self, walls: Walls | None) -> Layout:
        """Brings the tables up to date, in place if they have room."""
        layout = self._stepper.layout
        is_sound = layout and self._is_laid_out and layout.walls == walls
        if not (layout and is_sound and self._has_room(layout) and not layout.is_outgrown()):
            layout = self._lay_out_afresh(walls)
        if self._have_fluids_changed:
            self._stepper.sync.reload_fluids()
            self._have_fluids_changed = False
        if self._arrivals:
            # Should a mesh be refused, the tables are left half filled.
            self._is_laid_out = False
            self._stepper.admit(self._arrivals)
            self._is_laid_out, self._arrivals = True, {}
        if self.needs_reconnecting or self._assemblies.is_outdated():
            self._rejoined |= {*self._joints_of, *self._assemblies.known_bodies()}
        if self._rejoined or self.needs_reconnecting:
            self._reconnect()
            layout.exclude(self._assemblies.state())
            self.needs_reconnecting, self._stepper.sync.needs_order = False, True
        return layout

    def _reconnect(self) -> None:
        """Updates the assemblies that have gained or lost a joint."""
        bodies, left, joints = self._rejoined, list(self._rejoined), dict[int, Joint]()
        while left:
            joints |= (own := self._joints_of.get(left.pop(), {}))
            ends = (end.body for joint in own.values() for end in (joint.a, joint.b) if end.body)
            left += (found := {self.serials[id(body)] for body in ends} - bodies)
            bodies |= found
        self._assemblies.update(bodies, joints, self.serials)
        self._rejoined = set()

    def _has_room(self, layout: Layout) -> bool:
        if not (self._arrivals or layout.departed or self._have_fluids_changed):
            return True
        for part in self._arrivals.values():
            self._growing.add(next(kind for kind in (Solid, Mesh, Joint) if isinstance(part, kind)))
        if self._have_fluids_changed:
            self._growing.add(Fluid)
            if not layout.has_room_for_particles([f for f in self.fluids if f._motion.count]):
                return False
        return layout.has_room_for(self._arrivals.values())

    def _lay_out_afresh(self, walls: Walls | None) -> Layout:
        """Makes new tables, with no vacancies among the parts and with new spare room."""
        self._refuse_too_many(0)
        self._is_laid_out = False
        parts = {self.serials[id(part)]: part for part in self._parts() if isinstance(part, Part)}
        fluids = [fluid for fluid in self.fluids if fluid._motion.count]
        layout = Layout(parts.values(), fluids, walls, self._growing, self._pixel)
        self._stepper.adopt(layout, parts)
        self._is_laid_out = self.needs_reconnecting = True
        self._have_fluids_changed, self._arrivals = False, {}
        return layout

    # States

    def state(self, layout: Layout) -> list[Floats]:
        # A solid that has two origins changes from one to the other when it is released.
        origins = [(serial, solid._is_on_axle()) for serial, solid in self._axled.items()]
        return [
            *snapshot(layout, self.others),
            np.array(origins, np.float64).reshape(-1, 2).view(Unhashed),
            self._assemblies.state().view(Unhashed),
            np.full(1, self.parts_made, np.float64).view(Unhashed),
        ]

    def restore(self, layout: Layout, state: list[Floats]) -> int:
        """Goes back to a state, and returns how many parts had been made by then."""
        *arrays, origins, overlapping, (parts_made,) = state
        self.needs_reconnecting |= restore_snapshot(layout, self.others, arrays)
        for serial, was_on_axle in origins.astype(np.intp).tolist():
            if (solid := self._axled.get(serial)) and solid._is_on_axle() != was_on_axle:
                solid._carry_motion(to_axle=not was_on_axle)
        self._assemblies.restore(overlapping)
        return int(parts_made)


def _rank(body: Mesh | Fluid | Water) -> int:
    return 0 if isinstance(body, Mesh) else 1 if isinstance(body, Fluid) else 2
