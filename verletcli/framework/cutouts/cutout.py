"""A picture, cut out along its outline to make bodies."""

import math
import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Unpack

import numpy as np
from numpy.typing import ArrayLike

from verletcli.checks import limits
from verletcli.drawing.artwork import find_artwork
from verletcli.drawing.stencil import Stencil
from verletcli.errors import VerletError, notice, quoted
from verletcli.framework.cutouts.bursting import burst, give_way
from verletcli.framework.cutouts.jellies import convex_hull, lattice, skin_weights
from verletcli.framework.cutouts.prints import RigidPrint, SoftPrint
from verletcli.framework.cutouts.shards import shattered
from verletcli.framework.cutouts.tracing import Part, traced
from verletcli.framework.loading import board_folder
from verletcli.images.stills import is_svg
from verletcli.maths.generator import Generator
from verletcli.maths.geometry import signed_area
from verletcli.maths.portable import Floats, total
from verletcli.maths.regions import Bitmap
from verletcli.physics import checking
from verletcli.physics.bodies.mesh import Fabric, Mesh
from verletcli.physics.bodies.solids import Solid, geometry_of, in_field
from verletcli.physics.scene import Scene
from verletcli.physics.stepping.readings import Hit

# It is a PNG, because an SVG's pixels are not promised to be the same on every machine.
OWN_MARK = Path(__file__).with_name("mark.png")
# A picture that is enlarged by more than this looks blurred.
_MOST_ENLARGEMENT = 2.0
# The stiffness of a jelly's springs at a firmness of 1, times the number that meet at a point.
_SPRINGINESS = 0.008
# In the field: the side of a jelly that has that stiffness, and the least gap between its points.
_USUAL_SIDE, _LEAST_GAP = 200.0, 18.0


class Cutout:
    """A picture, cut out along its outline. It makes bodies that a scene draws with the picture.

    Empty margins are left out, and so is a plain white, grey or black background.

    Args:
        file: The path of an SVG or another picture, or None for verletcli's own mark. A path given
            as text starts from the board's folder.
        centre: The (x, y) of its middle.
        size: The (width, height) of the box that it is fitted into, or one number for both.
    """

    size: tuple[float, float]
    """The width and height that it has, once it is fitted."""

    def __init__(
        self, file: str | os.PathLike[str] | None, centre: ArrayLike, size: ArrayLike
    ) -> None:
        path, middle = _path_of(file), np.array(checking.place(centre, "a cutout's centre"))
        room = checking.place(size if np.ndim(size) else np.full(2, size), "a cutout's size")
        if min(room) < 1:
            raise ValueError("a cutout's size must be at least 1")
        self._centre, self._tracing = middle, traced(find_artwork(path))
        x, y, width, height = self._tracing.ink
        # The field's units to a cell of the tracing, and where its cells start in the field.
        self._unit = min(room[0] / width, room[1] / height)
        self._origin = middle - np.array((x + width / 2, y + height / 2)) * self._unit
        self.size = width * self._unit, height * self._unit
        # Each solid that `shatter` may break, and the parts that are in it.
        self._breakable: list[tuple[Solid, list[Part]]] = []
        enlargement = self._unit * self._tracing.whole.scale
        if file and enlargement > _MOST_ENLARGEMENT and not is_svg(path):
            notice(
                f"{path.name} is drawn {enlargement:.1f} times as large as it is, so it will be "
                "blurred; use an SVG or a larger picture"
            )

    def solids(self, *, joined: bool = False, **material: Any) -> list[Solid]:
        """Returns a solid for each separate part, with its outline and holes, from left to right.

        Args:
            joined: Whether to return one solid, in which all the parts stay together.
            **material: Arguments for each `Solid`, such as `density`, `restitution` and `fixed`.
        """
        parts = self._tracing.parts
        if not joined:
            solids = [self._printed(self._solid(part, material), part.stencil) for part in parts]
            self._breakable += [(solid, [part]) for solid, part in zip(solids, parts, strict=True)]
            return solids
        pieces = [self._solid(part, {}) for part in parts]
        # A fixed solid turns about the place that it is given, so that must be its middle.
        x, y = self._centre.tolist()
        for piece in pieces:
            piece.x, piece.y = piece.x - x, piece.y - y
        solid = Solid(x, y, parts=pieces, **_unturned(material))
        self._breakable.append((solid, parts))
        return [self._printed(solid, self._tracing.whole)]

    def shards(self, count: int = 40, *, seed: int = 0, **material: Any) -> list[Solid]:
        """Returns solids that fit together into the picture, as if it had cracked.

        Args:
            count: About how many to make. Each separate part makes at least one.
            seed: Another number gives other cracks.
            **material: Arguments for each `Solid`, such as `density`, `restitution` and `friction`.
        """
        return self._shards(self._tracing.parts, *_cracking(count, seed), material)

    def shatter(self, scene: Scene, hit: Hit, count: int = 40, *, seed: int = 0) -> list[Solid]:
        """If a hit is on one of its `solids`, swaps that for shards which burst from the hit.

        It returns the shards. Any other hit, such as one on a shard, changes nothing.

        Args:
            scene: The scene that the solid is in.
            hit: One of that scene's `hits`.
            count: About how many shards to make of the solid.
            seed: Another number gives other cracks.
        """
        if not (isinstance(scene, Scene) and isinstance(hit, Hit)):
            raise TypeError(
                "shatter() takes a scene and one of its hits, as in shatter(scene, hit)"
            )
        count, random = _cracking(count, seed)
        struck = [
            (solid, parts)
            for solid, parts in self._breakable
            if (solid is hit.a or solid is hit.b) and solid in scene.solids
        ]
        if struck:
            give_way(struck[0][0], hit)
        added = []
        for solid, parts in struck:
            shards = self._shards(parts, count, random, _material_of(solid))
            self._move_onto(solid, shards)
            burst(solid, shards, hit, random)
            scene.remove(solid)
            added += [scene.add(shard) for shard in shards]
        return added

    def _move_onto(self, solid: Solid, shards: list[Solid]) -> None:
        """From where the cutout was made, to where that solid has the picture now."""
        shift = vars(solid)["_cutout_print"].origin - self._origin
        for shard in shards:
            shard.x, shard.y = in_field(solid, shift + np.array((shard.x, shard.y))).tolist()
            shard.angle = solid.angle

    def _shards(
        self, parts: Sequence[Part], count: int, random: Generator, material: dict[str, Any]
    ) -> list[Solid]:
        solids = []
        for part, shards in zip(parts, shattered(parts, count, random), strict=True):
            # A copy, which tells these shards from those of another call.
            whole = part.stencil.narrowed(part.stencil.mask)
            solids += [
                self._printed(self._solid(shard, material), shard.stencil, whole, len(shards))
                for shard in shards
            ]
        return solids

    def jellies(
        self,
        *,
        joined: bool = False,
        firmness: float = 1.0,
        density: float = 1.0,
        **fabric: Unpack[Fabric],
    ) -> list[Mesh]:
        """Returns a soft body for each separate part, which bends its picture as it bends.

        Args:
            joined: Whether to return one soft body, shaped like a band stretched round the parts.
            firmness: How stiff it is, from 0.05 to 20.
            density: Its mass for each square pixel.
            **fabric: How each behaves in a scene, as for `Mesh`.
        """
        firmness = checking.number(firmness, "firmness", 0.05, 20)
        density = checking.number(density, "density", 1e-9)
        parts, labels = self._tracing.parts, self._tracing.labels
        if joined:
            corners = np.concatenate([part.rings[0] for part in parts])
            parts = [Part([convex_hull(corners)], self._tracing.whole)]
            labels = np.zeros_like(labels)
        own: Fabric = {"thickness": 2.0, **fabric}
        return [
            self._jelly(part, (labels > 0) & (labels != part.label), firmness, density, own)
            for part in parts
        ]

    def _jelly(
        self, part: Part, others: Bitmap, firmness: float, density: float, fabric: Fabric
    ) -> Mesh:
        cells, a, b, gap = lattice(part.rings, others, _LEAST_GAP / self._unit)
        points = self._in_field(cells)
        area = total([signed_area(self._in_field(ring)) for ring in part.rings])
        mesh = Mesh(points, mass=density * area / len(points), **fabric)
        # A small body has less room in which to stop, so it needs stiffer springs.
        smallness = max(_USUAL_SIDE / float(np.ptp(points, axis=0).max()), 1)
        stiffness = firmness * _SPRINGINESS * smallness * smallness * len(points) / (2 * len(a))
        mesh.link(a, b, stiffness=min(stiffness, 0.5))
        weights = skin_weights(cells, gap, part.stencil)
        vars(mesh)["_cutout_print"] = SoftPrint(part.stencil, self._unit, weights)
        return mesh

    def _in_field(self, cells: Floats) -> Floats:
        placed: Floats = self._origin + cells * self._unit
        return placed

    def _solid(self, part: Part, material: dict[str, Any]) -> Solid:
        outline, *holes = map(self._in_field, part.rings)
        return Solid(0, 0, corners=outline, holes=holes, **_unturned(material))

    def _printed(
        self, solid: Solid, stencil: Stencil, whole: Stencil | None = None, shards: int = 1
    ) -> Solid:
        origin = self._origin - (solid.x, solid.y)
        vars(solid)["_cutout_print"] = RigidPrint(stencil, self._unit, origin, whole, shards)
        return solid


def _cracking(count: int, seed: int) -> tuple[int, Generator]:
    count = checking.count(count, "the count of shards", 1, limits.SHARDS)
    return count, Generator(checking.count(seed, "seed", 0, 2**32))


def _material_of(solid: Solid) -> dict[str, Any]:
    density = solid.mass / geometry_of(solid).area if solid.mass < math.inf else 1.0
    kept = {name: getattr(solid, name) for name in ("restitution", "friction", "colour", "group")}
    return kept | {"density": density}


def _unturned(material: dict[str, Any]) -> dict[str, Any]:
    if "angle" in material:
        raise ValueError("a cutout's solids start upright; set the `angle` of each afterwards")
    return material


def _path_of(file: object) -> Path:
    if file is None:
        return OWN_MARK
    if not isinstance(file, str | os.PathLike):
        raise ValueError(f"a Cutout needs a picture's path, not {quoted(file)}")
    path = board_folder() / file if isinstance(file, str) else Path(file)
    try:
        path.stat()
    except OSError as error:
        raise VerletError(f"cannot read {path}: {error.strerror}") from None
    return path
