"""`Cutout`: a picture, cut out along its outline to make solids, shards or jellies.

The helpers come in the order that a picture meets them. They trace its separate parts, crack those
along straight lines so that the shards fit exactly, and throw the shards apart from a hit.
"""

import math
import os
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple, Unpack

import numpy as np
from numpy.typing import ArrayLike, DTypeLike
from PIL import Image

from verletcli import limits
from verletcli.board.cutout_skins import Jelly, Mould, RigidPrint
from verletcli.board.loader import board_folder, note_artwork
from verletcli.drawing.artwork import RGB, Artwork, Stencil, find_artwork, traced_pixels, whole_of
from verletcli.drawing.fill import coverage
from verletcli.drawing.fonts import FontLike, found_from, key_of
from verletcli.errors import VerletError, quoted
from verletcli.images.image_files import is_svg
from verletcli.images.pixels import Pixels, bounds
from verletcli.images.typefaces import GivenFonts
from verletcli.maths import polygons
from verletcli.maths.geometry import lengths, normalised, pairs, rolled, signed_area
from verletcli.maths.polygons import HalfPlane, convex_hull, cut
from verletcli.maths.portable import PI, Floats, cos, mean, sin, total
from verletcli.maths.random_numbers import Generator
from verletcli.maths.regions import Bitmap, Labels, labelled, outlines, shared_out, widened
from verletcli.physics import validation
from verletcli.physics.mesh import Fabric, Mesh
from verletcli.physics.queries import Hit
from verletcli.physics.scene import Scene
from verletcli.physics.solid import Solid, SolidOptions, is_immovable
from verletcli.values import Box

_LEAST_SIZE = 0.001
# With more parts than this, those that are nearest each other are joined.
_MOST_PARTS = 120
# A part or a hole is a speck if it is smaller than a square of this share of the longer side.
_SPECK = 1 / 140
# Dividing an outline into convex pieces takes time with the square of its corners, or worse.
_MOST_CORNERS = 260
# In cells: how far an outline may stray, at the first try and at the second.
_TOLERANCES = (0.8, 1.4)

# The cracks that are tried on a piece: the best of the first few is taken, or else any that works.
_FEW_CRACKS, _MOST_CRACKS = 3, 24
# In cells. A smaller shard would be dust.
_LEAST_SHARD_AREA = 6.0
# A shard of more than this many times the mean area is cracked again.
_MOST_OVER_MEAN = 4

_Rings = list[Floats]

# A thing that breaks gives way, so this share of the hit's impulse is taken back.
_GIVING_WAY = 0.7
# The share of the hit's energy that throws the shards apart. More would make new energy.
_BURSTING = 0.4
# Shares of the hit's speed: the least and the most at which the shards part, on the whole.
_SLOWEST, _FASTEST = 0.1, 0.7
# In pixels: how far each way a surface is felt, to find which way it faces.
_PROBE = 2.0

# It is a PNG, because an SVG's pixels are not promised to be the same on every machine.
OWN_MARK = Path(__file__).with_name("mark.png")


class _Part(NamedTuple):
    """A separate part of a picture. Its rings are in cells: a clockwise outline, then its holes."""

    rings: list[Floats]
    stencil: Stencil
    # Its number in the tracing's labels.
    label: int = 0


class _Tracing(NamedTuple):
    """A picture's parts, as they were found in a grid of cells."""

    parts: list[_Part]
    whole: Stencil
    # The box around all the parts, and which of them each cell is in.
    ink: Box
    labels: Labels


@lru_cache(maxsize=16)
def _traced(artwork: Artwork) -> _Tracing:
    pixels, scale = traced_pixels(artwork)
    alpha, side = pixels[..., 3], max(pixels.shape[:2]) * _SPECK
    # Beside the strongest nearby, so that hairlines and pale parts count, and soft shadows do not.
    nearby = widened(alpha, 2)
    is_edged = (nearby >= 24) & (255 - widened(255 - alpha, 2) <= nearby // 8)
    is_ink = (alpha > int(alpha.max()) * 0.45) | (is_edged & (alpha > nearby // 2))
    labels = _parts_of(is_ink | _is_flat_tint(alpha), side * side)
    if not (ink := bounds(labels > 0)):
        raise VerletError(f"{artwork.file} is blank, so there is nothing to cut out of it")
    # Shadows, specks and soft edges go with the nearest part.
    is_shown = widened(alpha > 0, 2)
    owners = shared_out(labels, is_shown)
    parts = []
    for number in range(1, int(labels.max()) + 1):
        own = labels == number
        tones = () if _is_wisp(alpha, own, labels) else (_tones(pixels[own]),)
        stencil = Stencil(artwork, scale, tones).narrowed(owners == number)
        parts.append(_Part(_rings_of(own, side * side), stencil, number))
    parts.sort(key=lambda part: part.rings[0].min(axis=0).tolist())
    page = Stencil(artwork, scale, tuple(tones for part in parts for tones in part.stencil.tones))
    return _Tracing(parts, page.narrowed(is_shown), ink, labels)


def _is_flat_tint(alpha: Pixels) -> Bitmap:
    """Marks what is evenly translucent, unlike a shadow or a glow, which fades."""
    is_flat = (widened(alpha, 3) == 255 - widened(255 - alpha, 3)) & (alpha >= 24)
    tint: Bitmap = widened(is_flat, 3)
    return tint


def _is_wisp(alpha: Pixels, own: Bitmap, labels: Labels) -> bool:
    """Whether a part is too small and faint to be missed, as the cut edge of a shadow is."""
    is_small = np.count_nonzero(own) < 0.01 * np.count_nonzero(labels)
    return bool(is_small and alpha[own].max() < int(alpha.max()) * 0.45)


def _parts_of(ink: Bitmap, speck: float) -> Labels:
    while True:
        labels = labelled(ink)
        areas = np.bincount(labels.ravel(), minlength=2)
        areas[0] = 0
        is_kept = areas >= max(min(speck, areas.max()), 1)
        # A picture made of fine dots is one thing, and not its largest dot.
        is_dust = np.count_nonzero(is_kept[labels]) < 0.8 * np.count_nonzero(ink)
        if np.count_nonzero(is_kept) <= _MOST_PARTS and not is_dust:
            numbers: Labels = (is_kept.cumsum() * is_kept).astype(np.int32)[labels]
            return numbers
        ink = widened(ink)


def _rings_of(region: Bitmap, speck: float) -> list[Floats]:
    """Returns a region's outline and holes, thickening it until a solid can have them."""
    x, y, width, height = bounds(region) or (0, 0, 0, 0)
    region = region[y : y + height, x : x + width]
    added = 0
    while True:
        exact = sorted(outlines(region), key=signed_area, reverse=True)
        exact = [exact[0], *(hole for hole in exact[1:] if -signed_area(hole) >= speck)]
        for tolerance in _TOLERANCES:
            rings = [polygons.simplified(ring, tolerance) for ring in exact]
            if len(np.concatenate(rings)) <= _MOST_CORNERS and _is_solid(rings):
                return [ring + np.array((x - added, y - added)) for ring in rings]
        region, added = widened(np.pad(region, 1)), added + 1


def _is_solid(rings: Sequence[Floats]) -> bool:
    """Whether a solid can have that outline and those holes."""
    try:
        for ring in rings:
            polygons.simple_polygon(ring)
        polygons.check_holes(rings[0], rings[1:])
    except ValueError:
        return False
    return signed_area(rings[0]) > 0 and all(signed_area(hole) < 0 for hole in rings[1:])


def _tones(pixels: Pixels) -> tuple[RGB, RGB]:
    """Returns a dark and a light colour of a part, leaving out its edges and highlights."""
    opaque = pixels[pixels[:, 3] > pixels[:, 3].max() // 2].astype(np.int32)
    colours = opaque[:, :3] * 255 // opaque[:, 3:]
    order = (3 * colours[:, 0] + 6 * colours[:, 1] + colours[:, 2]).argsort(kind="stable")
    dark, light = colours[order[[len(order) // 12, -1 - len(order) // 12]]].tolist()
    return tuple(dark), tuple(light)


def _shattered(parts: Sequence[_Part], count: int, random: Generator) -> list[list[_Part]]:
    """The shards of each part. The largest is cracked until there are `count`, if any can be.

    Many small parts can use up that number, so one that is still very large is cracked anyway.
    """
    shards = [[part] for part in parts]
    waiting = [(_area(part.rings), number, part) for number, part in enumerate(parts)]
    too_large = _MOST_OVER_MEAN * total([area for area, _, _ in waiting]) / count
    while waiting:
        area, number, largest = waiting.pop(int(np.argmax([area for area, _, _ in waiting])))
        room = count - len([shard for each in shards for shard in each])
        if room <= 0 and area <= too_large:
            break
        if pieces := _cracked(largest, room + 1 if area <= too_large else count, random):
            shards[number] = [each for each in shards[number] if each is not largest] + pieces
            waiting += [(_area(piece.rings), number, piece) for piece in pieces]
    return shards


def _cracked(part: _Part, most_pieces: int, random: Generator) -> list[_Part]:
    cracks = []
    for tries in range(1, _MOST_CRACKS + 1):
        line = _line_across(part.rings[0], random)
        sides = [(side, cut(part.rings, side)) for side in (line, line.opposite())]
        pieces = [polygon for _, polygons in sides for polygon in polygons]
        if 2 <= len(pieces) <= most_pieces and all(map(_is_shard, pieces)):
            cracks.append((min(map(_thickness, pieces)), sides))
        if cracks and tries >= _FEW_CRACKS:
            _, sides = max(cracks, key=lambda crack: crack[0])
            return [piece for side, found in sides for piece in _pieces(part.stencil, side, found)]
    return []


def _line_across(outline: Floats, random: Generator) -> HalfPlane:
    angle = random.uniform(0, PI)
    x, y = cos(angle), sin(angle)
    along = HalfPlane(x, y, 0).depth(*outline.T)
    return HalfPlane(x, y, float(along.min() + np.ptp(along) * random.uniform(0.3, 0.7)))


def _pieces(stencil: Stencil, side: HalfPlane, polygons: list[_Rings]) -> Iterator[_Part]:
    """Where one side falls into several polygons, each shows the cells that are nearest to it."""
    left, top = stencil.left, stencil.top
    x = np.arange(left, left + stencil.width, dtype=np.float64) + 0.5
    y = np.arange(top, top + stencil.height, dtype=np.float64) + 0.5
    mask = stencil.mask & (side.depth(x, y[:, None]) > -2)
    owners = mask.astype(np.int32)
    if len(polygons) > 1:
        seeds, box = np.zeros_like(owners), (left, top, left + stencil.width, top + stencil.height)
        for number, rings in enumerate(polygons, start=1):
            ends = np.concatenate([rolled(ring, 1) for ring in rings])
            seeds[coverage(np.concatenate(rings), ends, box) > 0] = number
        owners = shared_out(seeds, mask & seeds.any())
    for number, rings in enumerate(polygons, start=1):
        yield _Part(rings, replace(stencil.narrowed(owners == number), cuts=(*stencil.cuts, side)))


def _is_shard(rings: _Rings) -> bool:
    return _area(rings) >= _LEAST_SHARD_AREA and _is_solid(rings)


def _area(rings: _Rings) -> float:
    return total([signed_area(ring) for ring in rings])


def _thickness(rings: _Rings) -> float:
    return _area(rings) / total([total(lengths(rolled(ring, 1) - ring)) for ring in rings])


def _give_way(solid: Solid, hit: Hit) -> None:
    """Takes back most of a hit's impulse, so that what breaks a thing goes on through it."""
    other = hit.b if hit.a is solid else hit.a
    impulse = _inward(solid, hit) * hit.impulse * _GIVING_WAY
    if isinstance(other, Solid):
        other.kick(impulse)
    if isinstance(other, Solid | None):
        solid.kick(-impulse, (hit.x, hit.y))


class _Wreck(NamedTuple):
    """The shards of a body, which lie and move as their places in it did."""

    shards: list[Solid]
    centre: Floats
    # How far the body reached from its centre, and the way into it at the hit.
    reach: float
    inward: Floats
    is_held: bool


def _burst(wreck: _Wreck, hit: Hit, random: Generator) -> None:
    """Adds to each shard's motion a throw away from the hit."""
    shards, centre, reach, inward, is_held = wreck
    places = np.array([(shard.x, shard.y) for shard in shards])
    masses = np.array([shard.mass for shard in shards])
    mass = total(masses)
    # From a little outside, so that those beside the hit go forward as well as aside.
    away = places - (np.array((hit.x, hit.y)) - inward * reach / 8)
    scatter = np.array([[random.uniform(-1, 1) for _ in range(3)] for _ in shards])
    throws = (normalised(away) + 0.45 * scatter[:, :2]) / (1 + lengths(away) / reach)[:, None]
    # It swells too, or the near shards would only pile into the far ones.
    throws += (places - centre) * (0.7 / reach)
    if not is_held:
        # Nothing holds it, so bursting adds nothing to its momentum.
        throws -= np.array([total(axis * masses) for axis in throws.T]) / mass
    usual = math.sqrt(total(masses * lengths(throws) * lengths(throws)) / mass)
    speed = math.sqrt(_BURSTING * hit.impulse * hit.speed / mass)
    throws *= min(max(speed, _SLOWEST * hit.speed), _FASTEST * hit.speed) / max(usual, 1e-6)
    spins = scatter[:, 2] * lengths(throws) * 3 / reach
    for shard, (vx, vy), spin in zip(shards, throws.tolist(), spins.tolist(), strict=True):
        shard.vx, shard.vy, shard.spin = shard.vx + vx, shard.vy + vy, shard.spin + spin


def _move_as(jelly: Jelly, shards: Sequence[Solid], outlines: Sequence[Floats]) -> None:
    """Gives each shard the rigid motion that best fits the jelly's along its outline of cells."""
    for shard, cells in zip(shards, outlines, strict=True):
        x, y = (axis - mean(axis) for axis in jelly._carried(cells, jelly.points).T)
        vx, vy = jelly._carried(cells, jelly.velocities).T
        shard.vx, shard.vy = mean(vx), mean(vy)
        shard.spin = total(x * vy - y * vx) / (total(x * x + y * y) or 1)
    # A jelly's mass is at its points and theirs is spread out, so the momenta differ a little.
    vx, vy = map(mean, np.asarray(jelly.velocities).T)
    vx -= total([shard.mass * shard.vx for shard in shards]) / jelly._mass
    vy -= total([shard.mass * shard.vy for shard in shards]) / jelly._mass
    for shard in shards:
        shard.vx, shard.vy = shard.vx + vx, shard.vy + vy


def _inward(solid: Solid, hit: Hit) -> Floats:
    """The way into the solid, square to its surface at the hit."""
    probe = _PROBE / solid._scale
    slopes = [
        solid.distance_to(hit.x - dx, hit.y - dy) - solid.distance_to(hit.x + dx, hit.y + dy)
        for dx, dy in ((probe, 0), (0, probe))
    ]
    return normalised(np.array(slopes))


class Cutout:
    """A picture, cut out along its outline. It makes bodies that a scene draws with the picture.

    Empty margins are left out, and so is a plain white, grey or black background.
    `np.asarray(cutout)` is the whole picture with those left in, as rows of (r, g, b, a). Its
    centre and size are in the units of the scene that its bodies go into.

    The background's colour is taken out inside letters too, but other detail in that colour, such
    as white lettering on a badge, is kept. A flat picture cannot always tell a hole from white
    paint, so use transparency to be exact. On any other opaque background, the picture is one
    rectangular tile.

    Each separate part becomes a body, and above 120 parts the nearest are joined. Shadows, glows
    and specks ride with the nearest part, and nothing collides with them. Hairlines collide a
    little thicker than they are drawn. A body that is given a `colour` is drawn plainly in it,
    which shows its outline.

    Args:
        file: The path of an SVG or another picture, or None for verletcli's own mark. A path given
            as text starts from the board's folder.
        centre: The (x, y) of its middle.
        size: The (width, height) of the box that it is fitted into, or one number for both.
        font: The path of the font file for an SVG's live text, or a list of them. Each sets the
            text that names it, or else all the text that has no font of its own.
    """

    size: tuple[float, float]
    """The width and height that it has, once it is fitted."""

    def __init__(
        self,
        file: str | os.PathLike[str] | None,
        centre: ArrayLike,
        size: ArrayLike,
        *,
        font: FontLike = None,
    ) -> None:
        path, middle = _path_of(file), np.array(validation.place(centre, "a cutout's centre"))
        room = validation.place(size if np.ndim(size) else np.full(2, size), "a cutout's size")
        if min(room) < _LEAST_SIZE:
            raise ValueError(f"a cutout's size must be at least {_LEAST_SIZE}")
        self._centre, self._tracing = middle, _traced(find_artwork(path, _fonts_of(font)))
        note_artwork(self._tracing.whole.artwork)
        x, y, width, height = self._tracing.ink
        # The scene's units to a cell of the tracing, and where its cells start in the scene.
        self._unit = min(room[0] / width, room[1] / height)
        self._origin = middle - np.array((x + width / 2, y + height / 2)) * self._unit
        self.size = width * self._unit, height * self._unit
        # The bodies that `shatter` may break carry this. A list of them would only ever grow.
        self._mark = object()
        self._may_blur = bool(file) and not is_svg(path)

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> Pixels:
        """Its whole picture, uncut, as rows of (r, g, b, a). A large one is shrunk."""
        artwork = self._tracing.whole.artwork
        whole = whole_of(artwork.file, artwork.fonts)
        pixels, _ = traced_pixels(whole)
        premultiplied = Image.frombytes("RGBa", pixels.shape[1::-1], pixels.tobytes())
        return np.array(premultiplied.convert("RGBA"), dtype)

    def solids(self, *, joined: bool = False, **material: Unpack[SolidOptions]) -> list[Solid]:
        """Returns a solid for each separate part, with its outline and holes, from left to right.

        Args:
            joined: Whether to return one solid, in which all the parts stay together.
            **material: Arguments for each `Solid`, such as `density`, `restitution` and `fixed`.
        """
        parts = self._tracing.parts
        if not joined:
            return [self._breakable(self._solid(part, material), part.stencil) for part in parts]
        pieces = [self._solid(part, {}) for part in parts]
        # A fixed solid turns about the place that it is given, so that must be its middle.
        x, y = self._centre.tolist()
        for piece in pieces:
            piece.x, piece.y = piece.x - x, piece.y - y
        solid = Solid(x, y, parts=pieces, **_unturned(material))
        return [self._breakable(solid, self._tracing.whole)]

    def shards(
        self, count: int = 40, *, seed: int = 0, **material: Unpack[SolidOptions]
    ) -> list[Solid]:
        """Returns solids that fit together into the picture, as if it had cracked.

        Args:
            count: About how many to make. Each separate part makes at least one.
            seed: Another number gives other cracks.
            **material: Arguments for each `Solid`, such as `density`, `restitution` and `friction`.
        """
        return self._shards(self._tracing.parts, *_cracking(count, seed), material)

    def shatter(self, scene: Scene, hit: Hit, count: int = 40, *, seed: int = 0) -> list[Solid]:
        """If a hit is on one of its `solids` or `jellies`, swaps that for shards which burst.

        It returns the shards. Any other hit, such as one on a shard, changes nothing.

        The body leaves the scene with its joints. Its shards are loose, keep its motion and
        material, and burst faster from a harder hit. A solid that struck a solid goes on through. A
        jelly's shards are rigid and keep the bend that it had. Together they have its mass, and its
        momentum unless it was pinned.

        Args:
            scene: The scene that the body is in.
            hit: One of that scene's `hits`.
            count: About how many shards to make of the body.
            seed: Another number gives other cracks.
        """
        if not (isinstance(scene, Scene) and isinstance(hit, Hit)):
            raise TypeError(
                "shatter() takes a scene and one of its hits, as in shatter(scene, hit)"
            )
        count, random = _cracking(count, seed)
        struck = [
            body
            for body in (hit.a, hit.b)
            if isinstance(body, Solid | Jelly) and body._host is scene._roster.host
            if body._cutout_print and body._cutout_print.maker is self._mark
        ]
        struck.sort(key=lambda body: scene._roster.serials[id(body)])
        # A jelly has given way already.
        if struck and isinstance(struck[0], Solid):
            _give_way(struck[0], hit)
        added, every = [], self._tracing.parts
        for body in struck:
            parts = [part for part in every if part.stencil == body._cutout_print.stencil] or every
            if isinstance(body, Solid):
                wreck = self._broken_solid(body, parts, hit, count, random)
            else:
                wreck = _broken_jelly(body, parts, hit, count, random)
            _burst(wreck, hit, random)
            scene.remove(body)
            added += [scene.add(shard) for shard in wreck.shards]
        return added

    def _broken_solid(
        self, solid: Solid, parts: Sequence[_Part], hit: Hit, count: int, random: Generator
    ) -> _Wreck:
        shards = self._shards(parts, count, random, _material_of(solid))
        shift = solid._cutout_print.origin - self._origin
        for shard in shards:
            shard.x, shard.y = solid._in_field(shift + np.array((shard.x, shard.y))).tolist()
            shard.angle, shard.spin = solid.angle, solid.spin
            shard.vx = solid.vx + (solid.y - shard.y) * solid.spin
            shard.vy = solid.vy + (shard.x - solid.x) * solid.spin
        centre, reach = np.array((solid.x, solid.y)), solid._geometry.bounding_radius
        return _Wreck(shards, centre, reach, _inward(solid, hit), is_immovable(solid))

    def _shards(
        self, parts: Sequence[_Part], count: int, random: Generator, material: SolidOptions
    ) -> list[Solid]:
        solids = []
        for part, shards in zip(parts, _shattered(parts, count, random), strict=True):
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

        A jelly's springs collide too, so small things cannot enter its notches and holes. Small
        jellies can sink into each other, and a heap of dozens is very slow, so join a logo of many
        parts. Its points are made anew as it joins a scene with a `metre`, so add it before you
        pin, link or number them.

        Args:
            joined: Whether to return one soft body, shaped like a band stretched round the parts.
            firmness: How stiff it is, from 0.05 to 20.
            density: Its mass for each unit of area.
            **fabric: How each behaves in a scene, as for `Mesh`.
        """
        firmness = validation.number(firmness, "firmness", 0.05, 20)
        density = validation.number(density, "density", 1e-9)
        parts, labels = self._tracing.parts, self._tracing.labels
        if joined:
            corners = np.concatenate([part.rings[0] for part in parts])
            parts = [_Part([convex_hull(corners)], self._tracing.whole)]
            labels = np.zeros_like(labels)
        shared = labels, self._origin, self._unit, self._may_blur, firmness, density, self._mark
        moulds = (Mould(part.rings, part.stencil, part.label, *shared) for part in parts)
        return [Jelly(mould, fabric) for mould in moulds]

    def _in_field(self, cells: Floats) -> Floats:
        placed: Floats = self._origin + cells * self._unit
        return placed

    def _solid(self, part: _Part, material: SolidOptions) -> Solid:
        outline, *holes = map(self._in_field, part.rings)
        return Solid(0, 0, corners=outline, holes=holes, **_unturned(material))

    def _breakable(self, solid: Solid, stencil: Stencil) -> Solid:
        picture = self._printed(solid, stencil)._cutout_print
        solid._cutout_print = picture._replace(maker=self._mark)
        return solid

    def _printed(
        self, solid: Solid, stencil: Stencil, whole: Stencil | None = None, shards: int = 1
    ) -> Solid:
        origin = self._origin - (solid.x, solid.y)
        solid._cutout_print = RigidPrint(stencil, self._unit, self._may_blur, origin, whole, shards)
        return solid


def _broken_jelly(
    jelly: Jelly, parts: Sequence[_Part], hit: Hit, count: int, random: Generator
) -> _Wreck:
    """The shards are rigid, and keep for good the bend that their places in the jelly had."""
    families = _shattered(parts, count, random)
    pieces = [piece for family in families for piece in family]
    shapes = [_bent_rings(jelly, piece.rings) for piece in pieces]
    density = jelly._mass / total([_area(rings) for rings in shapes])
    material = SolidOptions(density=density, colour=jelly.colour, group=jelly.group)
    if jelly.friction is not None:
        material["friction"] = jelly.friction
    if jelly.restitution is not None:
        material["restitution"] = jelly.restitution
    shards = [Solid(0, 0, corners=outline, holes=holes, **material) for outline, *holes in shapes]
    unprinted, mould = iter(shards), jelly._mould
    for part, family in zip(parts, families, strict=True):
        # A copy, which tells these shards from those of another call.
        whole = part.stencil.narrowed(part.stencil.mask)
        whole_grid = jelly._bent_grid(whole)
        for piece, shard in zip(family, unprinted, strict=False):
            origin, bends = -pairs(shard.x, shard.y), (jelly._bent_grid(piece.stencil), whole_grid)
            shard._cutout_print = RigidPrint(
                piece.stencil, mould.unit, mould.may_blur, origin, whole, len(family), bends=bends
            )
    _move_as(jelly, shards, [piece.rings[0] for piece in pieces])
    centre = pairs(*map(mean, jelly.points.T))
    reach, inward = float(lengths(jelly.points - centre).max()), centre - (hit.x, hit.y)
    return _Wreck(shards, centre, reach, normalised(inward), not jelly._masses.inverse.all())


def _bent_rings(jelly: Jelly, rings: _Rings) -> _Rings:
    """Where a shard's rings are in the scene. One that is folded over keeps its own shape."""
    bent, unit = [jelly._bent_ring(ring) for ring in rings], jelly._mould.unit
    if all(len(ring) > 2 for ring in bent) and _is_shard([ring / unit for ring in bent]):
        return bent
    middle = pairs(*map(mean, rings[0].T))
    return [jelly._carried(middle, jelly.points) + (ring - middle) * unit for ring in rings]


def _cracking(count: int, seed: int) -> tuple[int, Generator]:
    count = validation.count(count, "the count of shards", 1, limits.SHARDS)
    return count, Generator(validation.count(seed, "seed", 0, 2**32))


def _material_of(solid: Solid) -> SolidOptions:
    density = solid.mass / solid._geometry.area if solid.mass < math.inf else 1.0
    return SolidOptions(
        density=density,
        restitution=solid.restitution,
        friction=solid.friction,
        colour=solid.colour,
        group=solid.group,
    )


def _unturned(material: SolidOptions) -> SolidOptions:
    if "angle" in material:
        raise ValueError("a cutout's solids start upright; set the `angle` of each afterwards")
    return material


def _fonts_of(font: FontLike) -> GivenFonts:
    keys = key_of(found_from(board_folder(), font))
    if any(axes for _, _, axes in keys):
        raise ValueError("give a Cutout's font with no axes, since its SVG sets the weight")
    return tuple((Path(file), modified) for file, modified, _ in keys)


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
