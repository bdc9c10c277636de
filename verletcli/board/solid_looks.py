"""How each of a scene's solids looks, as arrays that last from one frame to the next.

A solid is read once, when it is first drawn, so a frame makes no Python call for each solid.
"""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from verletcli.board.solid_renderer import CYCLE, BodyColours
from verletcli.drawing.colours import Colour
from verletcli.physics.scene import Scene
from verletcli.physics.solid import Solid, is_immovable

# A row of `_LOOK` for each solid.
Looks = NDArray[np.void]

_FLAGS = ("ball", "box", "compound", "fixed", "sensor", "belt", "printed", "coloured")
_LOOK = np.dtype(
    [
        ("radius", np.float64),
        ("halves", np.float64, 2),
        ("paint", np.uint8, 4),
        *((f"is_{flag}", np.bool_) for flag in _FLAGS),
    ],
    align=True,
)


class _Cached(NamedTuple):
    """It holds no solid, since a solid would keep its scene alive."""

    version: int
    named: Mapping[str, Colour]
    serials: NDArray[Any]
    looks: Looks


_cache: WeakKeyDictionary[Scene, _Cached] = WeakKeyDictionary()


def looks_of(scene: Scene, palette: BodyColours) -> Looks:
    """Returns the looks of `scene.solids`, in order, in pixels. The array must not be changed."""
    serials, version = np.array(scene._solid_serials()), scene._roster.looks_version
    old, looks = _cache.get(scene), np.empty(0, _LOOK)
    if old and len(old.looks) and (old.version, old.named) == (version, palette.named):
        # Serials rise, so the solids that have stayed come before all the new ones.
        stayed = serials[: serials.searchsorted(old.serials[-1], "right")]
        looks = old.looks
        if len(stayed) < len(looks):
            looks = looks.take(old.serials.searchsorted(stayed))
    if len(looks) < len(serials):
        new = _read(scene.solids[len(looks) :], scene._scale, palette)
        looks = np.concatenate((looks, new), dtype=_LOOK)
    _cache[scene] = _Cached(version, dict(palette.named), serials, looks)
    return looks


def _usual_colour(solid: Solid, palette: BodyColours) -> tuple[str, str] | Colour:
    if solid._colour_number is None or is_immovable(solid) or solid.sensor:
        return palette.named["fixture"]
    return CYCLE[solid._colour_number % len(CYCLE)]


def _read(solids: Sequence[Solid], scale: float, palette: BodyColours) -> Looks:
    rows = [
        (
            (shape := solid._geometry).bounding_radius,
            (shape.half_width, shape.half_height),
            palette.of(solid.colour, _usual_colour(solid, palette)),
            shape.is_ball,
            shape.is_box,
            bool(shape.figures),
            is_immovable(solid),
            solid.sensor,
            solid._is_belt,
            solid._cutout_print is not None and solid.colour is None,
            solid.colour is not None,
        )
        for solid in solids
    ]
    looks = np.array(rows, _LOOK)
    looks["radius"] *= scale
    looks["halves"] *= scale
    return looks
