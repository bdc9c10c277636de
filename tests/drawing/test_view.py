"""Every kind of shape is declared, and it and the pointer follow a pan and a zoom."""

from pathlib import Path
from typing import NamedTuple, get_args

import numpy as np
import pytest
from helpers import simulation
from PIL import Image

from verletcli import VerletError
from verletcli.board.cutout_skins import printed_shapes
from verletcli.drawing import shapes
from verletcli.drawing.raster import Canvas
from verletcli.drawing.shapes import KINDS, shape
from verletcli.drawing.validation import checked
from verletcli.drawing.view import DisplayList, Transform
from verletcli.kit import Cutout
from verletcli.pointer.script import parse

BLACK, RED, BLUE = (0, 0, 0, 255), (255, 60, 0, 255), (0, 90, 255, 255)
PAN_AND_ZOOM = Transform(2, (-48, -32))
CORNERS = [(35, 30), (60, 32), (33, 55), (62, 58)]
GRID = np.reshape(CORNERS, (2, 2, 2))
SAMPLES = {
    shapes.Circle: ((45, 40), 9, RED),
    shapes.Line: ((35, 30), (60, 50), 3, RED),
    shapes.Arrow: ((35, 30), (60, 50), 3, RED),
    shapes.Stroke: (CORNERS, 2, RED),
    shapes.Polygon: (CORNERS[:3], RED),
    shapes.Label: ("Hi", (35, 40), 14, RED),
    shapes.Glyphs: ("abcd", CORNERS, 12, RED, None, 0.5),
    shapes.Sprite: ("print.png", (45, 40), (20, 12), 0.5),
    shapes.GradientPolygon: (CORNERS[:3], BLUE, BLUE),
    shapes.Liquid: (CORNERS, 9, BLUE, RED, RED),
    shapes.Pool: (CORNERS, 12, (2, 2), [BLUE, RED], [RED, BLUE], [], []),
    shapes.Sheet: (GRID, [RED, BLUE]),
    shapes.Picture: ("print.png", GRID, 1, BLUE),
    shapes.ImageFragment: next(printed_shapes(Cutout(None, (48, 42), 40).solids(joined=True))),
}


@pytest.mark.parametrize("kind", KINDS)
def test_a_pan_and_a_zoom_show_part_of_a_larger_picture(kind, tmp_path):
    Image.radial_gradient("L").save(tmp_path / "print.png")
    drawn = [checked(kind(*SAMPLES[kind]), tmp_path)]
    canvas = Canvas((100, 100), (100, 100), BLACK, dots=(255, 255, 255, 80))
    seen = canvas.draw_list(DisplayList(drawn, PAN_AND_ZOOM))
    assert (seen != canvas.draw_list(DisplayList([], PAN_AND_ZOOM))).sum() > 100
    larger = canvas._replace(size=(200, 200)).draw(drawn)
    assert np.abs(seen.astype(int) - larger[32:132, 48:148]).max() <= 1


def test_the_pointer_and_the_handles_follow():
    run = simulation("rope", demo=False, pointer=True)
    name, (x, y) = next(iter(run.handles().items()))
    run.transform = PAN_AND_ZOOM
    assert run.handles()[name] == pytest.approx((2 * x - 48, 2 * y - 32))
    run.player.append(parse(f"move @{name}\nwait 0.1s\nmove 152 68", "a script"))
    run.run_to(1)
    assert (run.board.pointer.x, run.board.pointer.y) == pytest.approx((x, y))
    run.run_to(12)
    assert (run.board.pointer.x, run.board.pointer.y) == (100, 50)
    assert tuple(run.display_list().overlays[-1].corners[0]) == (152, 68)
    assert run.display_list().transform == PAN_AND_ZOOM


def test_overlays_stay_put():
    canvas, dot = Canvas((100, 100), (100, 100), BLACK), [shapes.Circle((45, 40), 9, RED)]
    assert np.array_equal(canvas.draw_list(DisplayList([], PAN_AND_ZOOM, dot)), canvas.draw(dot))


def test_the_shape_type_names_every_kind():
    assert set(get_args(shapes.Shape)) == set(KINDS)


def test_what_is_not_declared_raises():
    class Star(NamedTuple):
        centre: tuple
        file: Path

    with pytest.raises(VerletError, match="not Star"):
        Canvas((9, 9), (9, 9), BLACK).draw([Star((1, 1), Path())])
    with pytest.raises(TypeError, match="exactly one role"):
        shape(painter="stars.paint_star", geometry="centre")(Star)
