"""Circles, lines and polygons, against the area, the place and the colour they should have."""

import math

import numpy as np
import pytest
from canvas import BLACK, BLUE, CLEAR, FAINT, RED, WHITE, area, centre, drawn, ink, placings

from verletcli.drawing.shapes import GradientPolygon
from verletcli.kit import (
    Circle,
    Line,
    Liquid,
    Polygon,
    Sheet,
    Stroke,
    cell_corners,
    pairs,
    spread,
)

LATTICE = pairs(spread(-10, 110, 9), spread(-10, 110, 9)[:, None])
CRUMPLED = LATTICE + np.random.default_rng(1).uniform(-4, 4, LATTICE.shape)


@pytest.mark.parametrize("scale", [1, 2, 3])
@pytest.mark.parametrize("corner", [10, 10.1, 10.125, 10.5, 10.9, 0])
def test_a_square_of_two_covers_four(corner, scale):
    square = np.array([(0, 0), (2, 0), (2, 2), (0, 2)]) + corner
    for corners in (square, square[::-1]):
        assert area(Polygon(corners, WHITE), scale) == pytest.approx(4, abs=0.02)


@pytest.mark.parametrize("scale", [1, 1.5, 3])
@pytest.mark.parametrize("size", [1, 2.3, 3.7, 9, 30])
def test_figures_cover_their_area_at_any_size_place_and_angle(size, scale):
    errors = []
    for at, way in placings():
        start, end, side = at - 20 * way, at + 20 * way, way[::-1] * (1, -1) * size
        capsule = 40 * size + math.pi * size * size / 4
        errors.append(
            [
                area(shape, scale) / true - 1
                for shape, true in (
                    (Circle(at, size, WHITE), math.pi * size * size),
                    (Polygon([start, at + side, end, at - side], WHITE), 40 * size),
                    (Line(start, end, size, WHITE, round_ends=False), 40 * size),
                    (Line(start, end, size, WHITE), capsule),
                    (Line(start, end, size, FAINT), 0.4 * capsule),
                    (Stroke([start, at, end], size, FAINT), 0.4 * capsule),
                )
            ]
        )
    # An edge falls on a quarter pixel, as often to one side as to the other.
    assert np.abs(errors).max() < 0.25 / (size * scale)
    assert np.abs(np.mean(errors, axis=0)).max() < 0.03


@pytest.mark.parametrize("width", [0.05, 0.2, 0.4])
def test_a_hairline_is_as_faint_as_it_is_thin(width):
    ends = [(at - 40 * way, at + 40 * way) for at, way in placings()]
    for shapes in ([Line(*e, width, WHITE) for e in ends], [Stroke(e, width, WHITE) for e in ends]):
        assert np.mean(list(map(area, shapes))) == pytest.approx(80 * width, rel=0.06)


@pytest.mark.parametrize("colour", [WHITE, FAINT])
def test_what_has_no_size_draws_nothing(colour):
    assert not drawn(
        Circle((50, 50), 0, colour),
        Line((9, 9), (80, 70), 0, colour),
        Line((9, 9), (9, 9), 5, colour, round_ends=False),
        Stroke([(9, 9), (80, 70), (9, 70)], 0, colour),
        Polygon([(9, 9), (50, 50), (70, 70), (20, 20)], colour),
        Liquid([(50, 50)], 0, colour, colour, colour),
    )[..., :3].any()


def test_a_bow_tie_is_drawn_though_its_signed_area_is_nothing():
    tie = Polygon([(10, 10), (90, 90), (90, 10), (10, 90)], WHITE)
    assert area(tie) == pytest.approx(3200, abs=1)


def test_the_middle_of_a_star_drawn_in_one_line_is_left_empty():
    star = [(50 + 40 * math.sin(turn), 50 - 40 * math.cos(turn)) for turn in np.arange(5) * 2.5133]
    assert drawn(Polygon(star, WHITE))[[20, 50], 50, 0].tolist() == [255, 0]


@pytest.mark.parametrize("radius", [0.3, 0.6, 1.1, 2.5])
def test_a_small_dot_keeps_its_area_as_it_moves(radius):
    areas = [area(Circle(at, radius, WHITE)) for at, _ in placings()]
    assert areas == pytest.approx([math.pi * radius * radius] * 16, rel=0.05)


@pytest.mark.parametrize("grid", [LATTICE, CRUMPLED])
def test_polygons_that_share_an_edge_show_no_seam(grid):
    cells = cell_corners(grid)
    for corners in (cells, cells[:, :, [[0, 1, 2], [3, 2, 0]]]):
        assert (drawn(Polygon(corners, WHITE)) == 255).all()
        assert (drawn(Polygon(corners, FAINT))[..., 0] == 102).all()
    assert (drawn(Sheet(grid, FAINT))[..., 0] == 102).all()


def test_a_translucent_stroke_or_line_is_even():
    zigzag = [(10, 10), (50, 30), (12, 50), (80, 80), (60, 10), (20, 80)]
    for shape in (Stroke(zigzag, 9, FAINT, closed=True), Line((20, 20), (70, 60), 15, FAINT)):
        assert drawn(shape)[..., 0].max() == 102


@pytest.mark.parametrize("colours", [(RED, BLUE), (FAINT, BLUE), (RED, FAINT)])
def test_each_line_is_drawn_whole_in_its_turn(colours):
    starts, ends = [(10, 50), (50, 10)], [(50, 50), (50, 90)]
    apart = [Line(*line, 12, colour) for *line, colour in zip(starts, ends, colours, strict=True)]
    assert np.array_equal(drawn(Line(starts, ends, 12, colours)), drawn(*apart))


@pytest.mark.parametrize("scale", [0.3, 1, 1.37])
def test_the_dots_are_behind_everything(scale):
    bare = drawn(scale=scale, dots=RED)
    assert bare[..., 0].any()
    everywhere = [(-5, -5), (105, -5), (105, 105), (-5, 105)]
    for shape in (
        Polygon(everywhere, BLACK),
        Sheet(LATTICE, BLACK),
        GradientPolygon(everywhere, BLACK, BLACK),
    ):
        assert not drawn(shape, scale=scale, dots=RED)[..., :3].any()
    assert np.array_equal(drawn(Polygon(everywhere, CLEAR), scale=scale, dots=RED), bare)


@pytest.mark.parametrize(
    ("shape", "area"),
    [
        (Circle((50.3, 50), 20, WHITE), math.pi * 400),
        (Line((20, 30), (80.6, 70), 6, WHITE, round_ends=False), math.hypot(60.6, 40) * 6),
        (Stroke([(20, 50), (50, 50), (80.6, 50)], 8, WHITE), 60.6 * 8 + math.pi * 16),
        (Polygon([(20.3, 20), (80.3, 20), (80.3, 80), (20.3, 80)], (255, 255, 255, 102)), 1440),
    ],
)
def test_a_shape_covers_its_true_area_in_its_true_place(shape, area):
    cover = ink(shape)
    assert cover.sum() == pytest.approx(area, rel=0.005, abs=0)
    assert centre(cover) == pytest.approx((50.3, 50), abs=0.1)
    assert len(np.unique(cover)) > 2
