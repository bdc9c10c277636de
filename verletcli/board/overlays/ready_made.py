"""The overlays of `--show`, and the bodies that they go on."""

from collections.abc import Sequence

from verletcli.board.overlay_base import (
    BoardView,
    Overlay,
    Subject,
)
from verletcli.board.overlays.arrows import Forces, Velocity
from verletcli.board.overlays.graphs import EnergyGraph
from verletcli.board.overlays.trails import Trail
from verletcli.errors import VerletError, notice
from verletcli.physics.fluid import Fluid
from verletcli.physics.mesh import Mesh
from verletcli.physics.solid import Solid, is_immovable

# Arrows on more bodies than this would hide each other.
_MOST_SUBJECTS = 3


def ready_made(names: Sequence[str], board: BoardView) -> list[Overlay]:
    """Returns the overlays that `--show` names, aimed at the board's most telling bodies."""
    if not board._added_scenes:
        raise VerletError("--show needs a board that has a scene")
    subjects, made = _subjects(board), list[Overlay]()
    solids = [subject for subject in subjects if isinstance(subject, Solid)]
    for name in names:
        if name == "energy":
            made.append(EnergyGraph())
        elif not (solids if name == "forces" else subjects):
            needed = "a loose solid" if name == "forces" else "something that can move"
            notice(f"--show {name} draws nothing, as it needs {needed} from the start")
        elif name == "forces":
            made.append(Forces(solids))
        else:
            made.append(Trail(subjects) if name == "trail" else Velocity(subjects))
    return made


def _subjects(board: BoardView) -> list[Subject]:
    """Returns the loose solids with names, or else the heaviest, or else the soft bodies."""
    bodies = [body for scene in board._added_scenes for body in scene.bodies]
    loose = [body for body in bodies if isinstance(body, Solid) and not is_immovable(body)]
    heaviest = sorted(loose, key=lambda solid: -solid.mass)[:_MOST_SUBJECTS]
    # In a heap of like things, only what outweighs the rest is of interest.
    if len(loose) > _MOST_SUBJECTS:
        heaviest = [solid for solid in heaviest if solid.mass > 2 * heaviest[-1].mass] or heaviest
    soft = [_part_to_watch(body) for body in bodies if isinstance(body, Mesh | Fluid)]
    return [*([solid for solid in loose if solid.name] or heaviest)] or soft[:_MOST_SUBJECTS]


def _part_to_watch(body: Mesh | Fluid) -> Subject:
    """The free end of what hangs, or its middle if that end is pinned too."""
    if isinstance(body, Fluid) or (free := body._masses.inverse > 0).all():
        return body
    return body.at(-1 if free[-1] else len(free) // 2)
