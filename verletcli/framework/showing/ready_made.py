"""The overlays that `--show` puts on any board that has a scene."""

from collections.abc import Mapping, Sequence

from verletcli.errors import VerletError, notice
from verletcli.framework.board import Board, scenes_of
from verletcli.framework.showing.base import Onlooker
from verletcli.framework.showing.graph import Graph
from verletcli.framework.showing.subjects import Subject
from verletcli.framework.showing.tracks import Trail
from verletcli.framework.showing.vectors import Forces, Velocity
from verletcli.maths.portable import total
from verletcli.physics.bodies.fluid import Fluid
from verletcli.physics.bodies.mesh import Mesh, masses_of
from verletcli.physics.bodies.solids import Solid, is_immovable

# Arrows on more bodies than this would hide each other.
_MOST_SUBJECTS = 3


class _EnergyGraph(Graph):
    def _read(self, board: Board) -> Mapping[str, object]:
        kinetic = total([scene.energy(kinetic_only=True) for scene in scenes_of(board)])
        whole = total([scene.energy() for scene in scenes_of(board)])
        return {"kinetic": kinetic, "potential": whole - kinetic, "total": whole}


def ready_made(names: Sequence[str], board: Board) -> list[Onlooker]:
    if not scenes_of(board):
        raise VerletError("--show needs a board that has a scene")
    subjects, made = _subjects(board), list[Onlooker]()
    solids = [subject for subject in subjects if isinstance(subject, Solid)]
    for name in names:
        if name == "energy":
            made.append(_EnergyGraph())
        elif not (solids if name == "forces" else subjects):
            needed = "a loose solid" if name == "forces" else "something that can move"
            notice(f"--show {name} draws nothing, as it needs {needed} from the start")
        elif name == "forces":
            made.append(Forces(solids))
        else:
            made.append(Trail(subjects) if name == "trail" else Velocity(subjects))
    return made


def _subjects(board: Board) -> list[Subject]:
    """The loose solids that have names; or else the heaviest; or else the soft bodies."""
    bodies = [body for scene in scenes_of(board) for body in scene.bodies]
    loose = [body for body in bodies if isinstance(body, Solid) and not is_immovable(body)]
    heaviest = sorted(loose, key=lambda solid: -solid.mass)[:_MOST_SUBJECTS]
    # In a heap of like things, only what outweighs the rest is of interest.
    if len(loose) > _MOST_SUBJECTS:
        heaviest = [solid for solid in heaviest if solid.mass > 2 * heaviest[-1].mass] or heaviest
    soft = [_part_to_watch(body) for body in bodies if isinstance(body, Mesh | Fluid)]
    return [*([solid for solid in loose if solid.name] or heaviest)] or soft[:_MOST_SUBJECTS]


def _part_to_watch(body: Mesh | Fluid) -> Subject:
    """The free end of what hangs, or its middle if that end is pinned too."""
    if isinstance(body, Fluid) or (free := masses_of(body).inverse > 0).all():
        return body
    return body.at(-1 if free[-1] else len(free) // 2)
