"""The overlays of `--show`, and the bodies that they go on."""

import math
from collections.abc import Sequence

from verletcli.board.overlay_base import BoardView, Overlay, Subject, body_of
from verletcli.board.overlays.arrows import BodyForces, Forces, Velocity
from verletcli.board.overlays.graphs import EnergyGraph, Graph
from verletcli.board.overlays.subjects import mass_of
from verletcli.board.overlays.trails import Trail
from verletcli.errors import VerletError, notice
from verletcli.physics.fluid import Fluid
from verletcli.physics.mesh import Mesh
from verletcli.physics.solid import Solid

# Arrows on more bodies than this would hide each other.
_MOST_SUBJECTS = 3


def ready_made(names: Sequence[str], board: BoardView) -> list[Overlay]:
    """Returns the overlays that `--show` names, less all that the board shows already."""
    if not board._added_scenes:
        raise VerletError("--show needs a board that has a scene")
    subjects, made = _subjects(board), list[Overlay]()
    loose = [each for each in subjects if isinstance(each, Solid | Mesh)]
    for name in names:
        if name == "energy":
            graphs = [each for each in board._overlays if isinstance(each, Graph)]
            if not any(graph._shows_energy(board) for graph in graphs):
                made.append(EnergyGraph())
        elif not (loose if name == "forces" else subjects):
            needed = "a loose solid or mesh" if name == "forces" else "something that can move"
            notice(f"--show {name} draws nothing, as it needs {needed} from the start")
        elif name == "forces":
            made += [BodyForces(bare)] if (bare := _without(Forces, loose, board)) else []
        else:
            kind = Trail if name == "trail" else Velocity
            made += [kind(bare)] if (bare := _without(kind, subjects, board)) else []
    return made


def _without(
    kind: type[Forces | Trail | Velocity], subjects: Sequence[Subject], board: BoardView
) -> list[Subject]:
    """The subjects whose bodies have no overlay of that kind."""
    overlays = [each for each in board._overlays if isinstance(each, kind)]
    served = {id(body_of(subject)) for each in overlays for subject in each._subjects}
    return [subject for subject in subjects if id(body_of(subject)) not in served]


def _subjects(board: BoardView) -> list[Subject]:
    """Returns the loose solids with names, or else the heaviest loose bodies, or else soft ones."""
    bodies = [body for scene in board._added_scenes for body in scene.bodies]
    loose = [b for b in bodies if isinstance(b, Solid | Mesh) and math.isfinite(mass_of(b))]
    heaviest = sorted(loose, key=lambda body: -mass_of(body))[:_MOST_SUBJECTS]
    # In a heap of like things, only what outweighs the rest is of interest.
    if len(loose) > _MOST_SUBJECTS:
        heaviest = [b for b in heaviest if mass_of(b) > 2 * mass_of(heaviest[-1])] or heaviest
    named = [body for body in loose if isinstance(body, Solid) and body.name]
    soft = [_part_to_watch(body) for body in bodies if isinstance(body, Mesh | Fluid)]
    return [*(named or heaviest)] or soft[:_MOST_SUBJECTS]


def _part_to_watch(body: Mesh | Fluid) -> Subject:
    """The free end of what hangs, or its middle if that end is pinned too."""
    if isinstance(body, Fluid) or (free := body._masses.inverse > 0).all():
        return body
    return body.at(-1 if free[-1] else len(free) // 2)
