"""What overlays ask about the bodies that they watch: their scene, scale and colour."""

import math
from collections.abc import Sequence

from verletcli.board.overlay_base import BoardView, Subject, body_of
from verletcli.board.solid_looks import looks_of
from verletcli.board.solid_renderer import BodyColours
from verletcli.drawing import colours
from verletcli.drawing.colours import Colour, rgba
from verletcli.maths.portable import total
from verletcli.physics.mesh import Mesh
from verletcli.physics.scene import Scene
from verletcli.physics.solid import Solid, is_immovable


def scene_of(subject: Subject, board: BoardView) -> Scene | None:
    """The scene that has a subject now. A rewind may have gone back to before it was added."""
    body = body_of(subject)
    for scene in board._added_scenes:
        if id(body) in scene._roster.serials and not scene._is_yet_to_come(body):
            return scene
    return None


def scale_of(subject: Subject) -> float:
    """The pixels in each of a subject's units of length."""
    return subject._scale


def mass_of(body: Solid | Mesh) -> float:
    """A body's mass, which is infinite if it is fixed or has a pin."""
    if isinstance(body, Solid):
        return math.inf if is_immovable(body) else body.mass
    inverse = body._masses.inverse
    return total(1 / inverse) if inverse.all() else math.inf


def metre_of(board: BoardView) -> float | None:
    """The `metre` of the board's first scene that has one."""
    return next((scene.metre for scene in board._added_scenes if scene.metre), None)


def paints_of(subjects: Sequence[Subject], board: BoardView) -> list[Colour]:
    """The colour of each subject's body."""
    palette, bodies = BodyColours(board.colour), list(map(body_of, subjects))
    own: dict[int, Colour] = {}
    for scene in board._added_scenes:
        keys = [id(b) for b in bodies if isinstance(b, Solid) and id(b) in scene._roster.serials]
        rows = scene._solid_serials().searchsorted([scene._roster.serials[key] for key in keys])
        paints = looks_of(scene, palette)["paint"][rows]
        own |= zip(keys, map(rgba, paints.tolist()), strict=True)
    return [
        own.get(id(body)) or palette.of(getattr(body, "colour", None), colours.SKY)
        for body in bodies
    ]


def lightness(paint: Colour) -> float:
    """How light a colour looks, from 0 to 1. A gamma of 2 needs no platform's `pow`."""
    red, green, blue, _ = paint
    return math.sqrt(0.2126 * red * red + 0.7152 * green * green + 0.0722 * blue * blue) / 255
