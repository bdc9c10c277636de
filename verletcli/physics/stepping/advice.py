"""Says which part of a scene is making it take very many substeps, and what to do about it."""

from verletcli.errors import notice
from verletcli.physics.bodies.fluid import Fluid
from verletcli.physics.bodies.mesh import Mesh
from verletcli.physics.bodies.points import motion_of
from verletcli.physics.bodies.solids import Solid, geometry_of, is_immovable
from verletcli.physics.joints import Spring
from verletcli.physics.tables.layout import Layout

# Substeps a second: 25 times what a few solids take.
_VERY_MANY = 6000.0
# A hard hit needs that many for a moment, which is no cause for a warning.
_SECONDS_OF_SPEED = 0.5


class Adviser:
    """It speaks once in a scene's life."""

    def __init__(self) -> None:
        self._seconds, self._has_spoken = 0.0, False

    def watch(self, layout: Layout, rate: float, dt: float) -> None:
        if rate <= _VERY_MANY or self._has_spoken:
            return
        self._seconds += dt
        if layout.raw.hardest_joint or layout.raw.hardest_body or self._seconds > _SECONDS_OF_SPEED:
            self._has_spoken = True
            notice(
                f"this scene takes {rate:,.0f} substeps a second, and so runs slowly, because "
                f"{_cause_and_cure(layout)}, or choose the rate yourself with Scene(substep_rate=)"
            )


def _cause_and_cure(layout: Layout) -> str:
    if layout.raw.hardest_joint:
        joint = layout.joint_list[layout.raw.hardest_joint - 1]
        name = f"the {joint.kind} at {_place(*joint.a.place())}"
        if isinstance(joint, Spring):
            return f"{name} is very stiff for its load; lower its stiffness or use a rod"
        return f"{name} holds something heavy by something light; give the light one more mass"
    if not layout.raw.hardest_body:
        loose = [solid for solid in layout.solids if not is_immovable(solid)]
        thinnest = min(loose, key=lambda solid: geometry_of(solid).half_thickness, default=None)
        name = _name(thinnest or layout.soft[0]) if loose or layout.soft else "everything else"
        return f"something is moving very fast for the size of {name}; slow it down"
    body = [*layout.solids, *layout.soft][layout.raw.hardest_body - 1]
    if isinstance(body, Mesh):
        return f"{_name(body)} is light for its load; give it a larger mass or a larger give"
    if isinstance(body, Fluid):
        return f"{_name(body)} is stiff for its spacing; lower its stiffness or widen its spacing"
    return f"{_name(body)} is in a very slender tower; make the tower lower or wider"


def _name(body: Solid | Mesh | Fluid) -> str:
    if isinstance(body, Solid):
        return f"the solid '{body.name}'" if body.name else f"the solid at {_place(body.x, body.y)}"
    motion = motion_of(body)
    kind = type(body).__name__.lower()
    return f"the {kind} of {motion.count:,} points at {_place(*motion.now[:, 0])}"


def _place(x: float, y: float) -> str:
    return f"({x:.0f}, {y:.0f})"
