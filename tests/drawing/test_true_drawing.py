"""Each shape against the area, the place and the colour that it should have."""

import math
from pathlib import Path

import numpy as np
import pytest
from helpers import frame
from PIL import Image

from verletcli.drawing.raster import Canvas
from verletcli.drawing.shapes import GradientPolygon
from verletcli.drawing.validation import checked
from verletcli.kit import (
    Circle,
    Line,
    Liquid,
    Picture,
    Polygon,
    Sheet,
    Stroke,
    VerletError,
    cell_corners,
    pairs,
    spread,
)

BLACK, WHITE, FAINT = (0, 0, 0, 255), (255, 255, 255, 255), (255, 255, 255, 102)
RED, BLUE, CLEAR = (255, 0, 0, 255), (0, 0, 255, 255), (0, 0, 0, 0)
SQUARE = pairs(spread(10, 90, 2), spread(10, 90, 2)[:, None])
LATTICE = pairs(spread(-10, 110, 9), spread(-10, 110, 9)[:, None])
CRUMPLED = LATTICE + np.random.default_rng(1).uniform(-4, 4, LATTICE.shape)


def drawn(*shapes, scale=1, background=BLACK, dots=CLEAR):
    return Canvas((100, 100), (int(100 * scale),) * 2, background, dots).draw(shapes)


def area(shape, scale=1):
    return drawn(shape, scale=scale)[..., 0].sum() / 255 / scale**2


def placings():
    """Centres and directions."""
    for x, y, turn in np.random.default_rng(0).random((16, 3)):
        yield np.array((50 + x, 50 + y)), np.array((math.cos(7 * turn), math.sin(7 * turn)))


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


def test_a_sheet_has_its_true_area_its_pattern_and_its_holes():
    assert area(Sheet(SQUARE * 0.77, WHITE)) == pytest.approx(6400 * 0.77**2, rel=0.003)
    pixels = drawn(Sheet(SQUARE, [[RED, BLUE], [WHITE, CLEAR]]))
    corners = pixels[[30, 30, 70, 70], [30, 70, 30, 70]]
    assert list(map(tuple, corners)) == [RED, BLUE, WHITE, BLACK]
    assert area(Sheet(SQUARE, WHITE, cells=[[0, 1, 3, 3]])) == pytest.approx(3200, rel=0.003)
    assert area(Sheet(SQUARE, WHITE, cells=[])) == 0


@pytest.mark.parametrize(("scale", "step"), [(1, 4), (3, 1)])
def test_light_is_blended_across_a_sheet(scale, step):
    pixels = drawn(Sheet(SQUARE, WHITE, [[0, -0.5]] * 2), scale=scale)
    row = pixels[50, 10 * scale : 90 * scale, 0].astype(int)
    along = (np.arange(len(row)) + 0.5) / len(row)
    assert row == pytest.approx(255 - (255 - 18) / 2 * along, abs=step)
    assert np.abs(np.diff(row)).max() <= step


@pytest.mark.parametrize(
    "shape",
    [Sheet(SQUARE[0], RED), Sheet(SQUARE, []), Sheet(SQUARE, RED, math.nan),
     Sheet(SQUARE, RED, cells=[[0, 1, 2, 4]])],
)  # fmt: skip
def test_a_faulty_sheet_is_named(shape):
    with pytest.raises(VerletError, match="Sheet"):
        checked(shape, Path())


def test_a_sheets_pattern_may_be_css():
    sheet = checked(Sheet(SQUARE, [["red"], ["blue"]]), Path())
    assert np.array_equal(drawn(sheet), drawn(Sheet(SQUARE, [[RED], [BLUE]])))


@pytest.mark.parametrize(("backing", "alpha"), [(CLEAR, 0), (FAINT, 102), (BLUE, 255)])
def test_a_pictures_backing_keeps_its_transparency(backing, alpha):
    logo = np.zeros((20, 20, 4), dtype=np.uint8)
    logo[5:15, 5:15] = RED
    Image.fromarray(logo).save("logo.png")
    picture = Picture(Path("logo.png").resolve(), SQUARE, 1, backing, -0.2)
    pixels = drawn(picture, background=CLEAR)
    assert pixels[[20, 50], [20, 50], 3] == pytest.approx((alpha, 255), abs=1)


def test_a_transparent_cloth_is_transparent():
    clear = {"colour": {"cloth": "transparent"}, "background": "transparent", "pointer": False}
    assert not frame("cloth", **clear)[60:290, :, 3].any()
    assert frame("flag", **clear)[172, 150, 3] == 0


@pytest.mark.parametrize("radius", [9, 14, 30, 60])
def test_a_lone_drop_is_round_and_keeps_its_size_as_it_moves(radius):
    areas = [area(Liquid([at + 3 * way], radius, WHITE, WHITE, WHITE)) for at, way in placings()]
    assert areas == pytest.approx([np.mean(areas)] * 16, rel=0.06)
    assert 0.25 < math.sqrt(np.mean(areas) / math.pi) / radius < 0.45
