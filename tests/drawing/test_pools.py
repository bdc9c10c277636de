"""A scene's liquids, as they come out in a file."""

import numpy as np
import pytest
from PIL import Image

import verletcli
from verletcli.kit import Board, Fluid, Scene, Solid, block, placed

LEFT, RIGHT, SURFACE, BORDER, FLOOR = 40, 160, 60, 96, 144


def layers(spacing=6, walls=(LEFT, 0, RIGHT, FLOOR)):
    """Red oil on blue water."""
    scene = Scene(walls=walls)
    for top, bottom, density, colour in (
        (BORDER, FLOOR, 1, "#00f"),
        (SURFACE, BORDER, 0.8, "#f00"),
    ):
        points = block((LEFT, top), (RIGHT, bottom), spacing)
        scene.add(Fluid(points, spacing=spacing, density=density, colour=colour))
    return scene


def in_a_tank(thickness, colour):
    scene, half = layers(walls=None), thickness / 2
    for x in (LEFT - half, RIGHT + half):
        scene.add(Solid(x, 90, size=(thickness, 130), fixed=True, colour=colour))
    scene.add(Solid(100, FLOOR + half, size=(150, thickness), fixed=True, colour=colour))
    return scene


@pytest.fixture
def decoded(tmp_path):
    def decode(scene, scale=1, shift=None, **options):
        class Tank(Board):
            def build(self):
                self.add(scene)

            def shapes(self):
                return placed(super().shapes(), shift) if shift else super().shapes()

        file, size = tmp_path / "tank.png", f"{200 * scale}x{200 * scale}"
        verletcli.render(Tank, file, field="200x200", size=size, jobs=1, **options)
        with Image.open(file) as image:
            return np.asarray(image.convert("RGB")).astype(int)

    return decode


def is_liquid(pixels):
    return np.abs(pixels[..., 0] - pixels[..., 2]) > 90


@pytest.mark.parametrize("theme", ["dark", "light"])
@pytest.mark.parametrize(("spacing", "scale"), [(3, 1), (6, 1), (6, 4), (12, 2)])
def test_two_liquids_fill_the_walls_with_one_thin_line_between(decoded, spacing, scale, theme):
    pixels = decoded(layers(spacing), scale, theme=theme)
    left, right, surface, border, floor = (scale * n for n in (LEFT, RIGHT, SURFACE, BORDER, FLOOR))
    wet = is_liquid(pixels)
    assert not (wet[:, :left].any())
    assert not (wet[:, right:].any())
    assert not (wet[floor:].any())
    inside = wet[:, left:right]
    # The surface is drawn half a spacing high, and is level right up to the walls.
    tops = inside.argmax(axis=0)
    assert np.abs(tops - surface).max() <= 0.5 * spacing * scale + 1
    assert np.ptp(tops) <= 0.25 * spacing * scale + 1
    reach = (spacing // 4 + 1) * scale
    assert inside[surface + scale : border - reach].all()
    assert (~inside[surface + scale : floor]).sum(axis=0).max() <= 2 * scale
    # The water is of one colour, up to the line and into the corners.
    water = pixels[border + reach : floor, left:right]
    assert np.ptp(water[..., 2]) <= 16
    assert water[..., 2].min() > 230
    assert water[..., 0].max() < 50


@pytest.mark.parametrize(("thickness", "colour"), [(5, "#888"), (20, "#888"), (8, "transparent")])
def test_liquid_fills_a_tank_of_solids_and_does_not_show_outside(decoded, thickness, colour):
    pixels = decoded(in_a_tank(thickness, colour), 2)
    wet = is_liquid(pixels)
    assert wet.sum() == wet[:, 2 * LEFT : 2 * RIGHT][: 2 * FLOOR].sum()
    # A fixed solid's edge line covers the first 2.5 pixels.
    water = pixels[2 * BORDER + 6 : 2 * FLOOR - 3, 2 * LEFT + 3 : 2 * RIGHT - 3]
    assert water[..., 2].min() > 230
    assert water[..., 0].max() < 30


def test_two_fluids_that_are_alike_show_no_line(decoded):
    scene = layers()
    scene.bodies[1].colour, scene.bodies[1].density = "#00f", 1
    pixels = decoded(scene)[BORDER - 8 : BORDER + 8, LEFT:RIGHT]
    assert pixels[..., 0].max() < 20


def test_the_walls_move_with_a_picture_that_is_placed(decoded):
    moved, still = is_liquid(decoded(layers(), shift=(16, 8))), is_liquid(decoded(layers()))
    assert still.any()
    assert np.array_equal(moved[8:, 16:], still[:-8, :-16])
