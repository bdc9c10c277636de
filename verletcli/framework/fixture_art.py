"""How fixed solids, belts and sensors look: flat and quiet, so that what moves stands out."""

from collections.abc import Iterator, Sequence

import numpy as np

from verletcli.drawing import colours
from verletcli.drawing.colours import fade, mix, shade, shades
from verletcli.drawing.shapes import Circle, Line, Polygon, Shape, Stroke
from verletcli.framework.body_colours import Palette
from verletcli.framework.solid_art import inset, keyhole
from verletcli.maths.geometry import lengths, rolled, unit_circle
from verletcli.maths.portable import Floats
from verletcli.physics.bodies.solids import Solid, belt_travel, geometry_of, in_field

# From one dash to the next, and the most dashes round any outline.
_TREAD, _SENSOR_DASH, _MOST_DASHES = 26.0, 10.0, 2000


def fixtures(solids: Sequence[Solid], palette: Palette) -> Iterator[Shape]:
    fixture = palette.named["fixture"]
    slab = mix(palette.named["ground"], fixture, 0.3)
    for solid in (solid for solid in solids if not geometry_of(solid).is_ball):
        is_thick, figures = geometry_of(solid).half_thickness > 5, _figures_of(solid)
        paints = [palette.of(wish, slab if is_thick else fixture) for _, wish in figures]
        edges: list[Shape] = [
            Stroke(
                ring,
                1.25 if len(figures) == 1 else 2.5,
                fixture if wish is None else shade(paint, 0.3),
                closed=True,
            )
            for (rings, wish), paint in zip(figures, paints, strict=True)
            for ring in rings
            if is_thick
        ]
        faces = [
            Polygon(keyhole(rings), paint)
            for (rings, _), paint in zip(figures, paints, strict=True)
        ]
        # Parts hide each other's edges where they meet.
        yield from [*faces, *edges] if len(figures) == 1 else [*edges, *faces]
    if pegs := [solid for solid in solids if geometry_of(solid).is_ball]:
        centres = np.array([(peg.x, peg.y) for peg in pegs])
        radii = np.array([geometry_of(peg).bounding_radius for peg in pegs])
        paints = [palette.of(peg.colour, fixture) for peg in pegs]
        yield Circle(centres, radii, paints)
        yield Circle(centres - 0.3 * radii[:, None], 0.3 * radii, shades(paints, 0.35))


def tread(solid: Solid, palette: Palette) -> Iterator[Shape]:
    """A belt's marks, which run with its surface."""
    paint = mix(palette.named["fixture"], palette.named["ink"], 0.55)
    width = min(geometry_of(solid).half_thickness * 0.4, 3.5)
    for ring in (ring for rings, _ in _figures_of(solid) for ring in rings):
        track = inset(ring, width / 2)
        yield Stroke(track, width, shade(palette.named["fixture"], -0.1), closed=True)
        yield Line(*_dashes(track, _TREAD, belt_travel(solid), 0.3), width, paint)


def sensor_shapes(sensor: Solid, palette: Palette) -> Iterator[Shape]:
    for rings, wish in _figures_of(sensor):
        paint = palette.of(wish, colours.TEAL)
        yield Polygon(keyhole(rings), fade(paint, 0.14))
        for ring in rings:
            yield Line(*_dashes(ring, _SENSOR_DASH, 0.0, 0.5), 1.5, fade(paint, 0.85))


def _figures_of(solid: Solid) -> list[tuple[list[Floats], object]]:
    """Each part's rings in the field, and the colour that it asks for."""
    shape = geometry_of(solid)
    if not shape.figures:
        outline = unit_circle(48) * shape.bounding_radius if shape.is_ball else shape.outline
        return [([in_field(solid, outline)], solid.colour)]
    return [
        ([in_field(solid, ring) for ring in rings], solid.colour if wish is None else wish)
        for rings, _, wish in shape.figures
    ]


def _dashes(ring: Floats, pitch: float, offset: float, share: float) -> tuple[Floats, Floats]:
    """Their starts and ends. A whole number of them goes round."""
    edges = rolled(ring, 1) - ring
    reached = np.append(0.0, lengths(edges).cumsum())
    count = min(max(round(reached[-1] / pitch), 3), _MOST_DASHES)

    def places(along: float) -> Floats:
        distances = (offset + (np.arange(count) + along) * (reached[-1] / count)) % reached[-1]
        edge = np.minimum(reached.searchsorted(distances, "right") - 1, len(ring) - 1)
        way = (distances - reached[edge]) / np.maximum(np.diff(reached)[edge], 1e-12)
        found: Floats = ring[edge] + edges[edge] * way[:, None]
        return found

    return places(0.0), places(share)
