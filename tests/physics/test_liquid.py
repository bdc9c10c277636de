"""Liquid keeps its volume, and floats what is lighter than it."""

import math

import numpy as np
import pytest
from scenes import DT, run

from verletcli.kit import Fluid, Scene, Solid, block, ring

WIDTH, DEPTH = 200, 110


def fill(scene, distance_to, spacing=6):
    """A pool with its floor at y = 0, round whatever is in it."""
    places = block((0, -DEPTH), (WIDTH, 0), spacing)
    clear = [place for place in places if distance_to(*place) > 0.4 * spacing]
    return scene.add(Fluid(clear, spacing=spacing))


def level_of(liquid, displaced):
    """The y of the surface, from the liquid's volume and the area that a body displaces."""
    return -(len(liquid.points) * liquid.spacing**2 + displaced) / WIDTH


def sunken_share(solid, level):
    span = np.linspace(-solid.bounding_radius, solid.bounding_radius, 30)
    places = [(solid.x + dx, solid.y + dy) for dx in span for dy in span]
    return np.mean([y > level for x, y in places if solid.distance_to(x, y) < 0])


@pytest.mark.parametrize(
    ("shape", "density", "gravity", "spacing"),
    [
        ({"size": (40, 40)}, 0.85, 900, 6),
        ({"size": (70, 18)}, 0.6, 900, 6),
        ({"size": (90, 30)}, 0.88, 900, 6),
        ({"radius": 8}, 0.5, 900, 6),
        ({"radius": 18}, 0.2, 200, 6),
        ({"size": (36, 36)}, 0.4, 3000, 9),
        ({"corners": [(-25, 20), (0, -25), (25, 20)]}, 0.7, 900, 5),
    ],
)
def test_a_light_solid_rises_from_the_floor_and_floats_by_its_density(
    shape, density, gravity, spacing
):
    scene = Scene(walls=(0, -400, WIDTH, 0), gravity=gravity)
    solid = Solid(WIDTH / 2, 0, density=density, **shape)
    solid.y -= solid.radius if solid.round else solid.outline()[:, 1].max()
    liquid = fill(scene, scene.add(solid).distance_to, spacing)
    run(scene, 8)
    level = level_of(liquid, solid.mass)
    assert sunken_share(solid, level) == pytest.approx(density, abs=0.1)


@pytest.mark.parametrize("density", [0.3, 0.7, 1.5])
def test_a_soft_body_floats_or_sinks_by_its_mass_over_its_area(density):
    scene, radius, centre = Scene(walls=(0, -400, WIDTH, 0)), 28, (WIDTH / 2, -30)
    mass = density * ring(centre, radius, 20).area / 20
    jelly = scene.add(ring(centre, radius, 20, pressure=1, mass=mass))
    liquid = fill(scene, lambda *place: math.dist(place, centre) - radius - 2)
    run(scene, 8)
    x, y = jelly.points.T
    under = np.maximum(y, level_of(liquid, min(20 * mass, jelly.area)))
    area = np.sum((x - np.roll(x, -1)) * (under + np.roll(under, -1))) / 2
    assert area / jelly.area == pytest.approx(min(density, 1), abs=0.1)
    assert (y.max() > -12) == (density > 1)


@pytest.mark.parametrize("shape", [{"radius": 15}, {"size": (40, 30)}])
def test_a_solid_that_is_a_little_denser_sinks_to_the_bottom(shape):
    scene = Scene(walls=(0, -400, WIDTH, 0))
    solid = scene.add(Solid(WIDTH / 2, -DEPTH - 20, density=1.2, **shape))
    fill(scene, solid.distance_to)
    run(scene, 8)
    assert (solid.y + solid.radius if solid.round else solid.outline()[:, 1].max()) > -0.5


@pytest.mark.parametrize(
    ("depth", "gravity", "spacing"), [(300, 900, 6), (600, 900, 8), (240, 3000, 6), (60, 200, 4)]
)
def test_a_pool_keeps_its_volume(depth, gravity, spacing):
    width = 12 * spacing
    scene = Scene(walls=(0, -900, width, 0), gravity=gravity)
    liquid = scene.add(Fluid(block((0, -depth), (width, 0), spacing), spacing=spacing))
    run(scene, 4)
    volume = -2 * liquid.points[:, 1].mean() * width
    assert volume == pytest.approx(len(liquid.points) * spacing**2, rel=0.03)


@pytest.mark.parametrize(("radius", "points"), [(50, 24), (25, 12)])
def test_a_default_jelly_in_liquid_takes_at_most_three_times_the_substeps_of_a_ball(radius, points):
    def substeps(body):
        scene = Scene(walls=(0, -400, 400, 0))
        scene.add(Fluid(block((0, -100), (400, 0))))
        scene.add(body)
        return run(scene, 1.5, lambda: scene.substeps(DT)).sum()

    jelly = substeps(ring((200, -250), radius, points, pressure=1))
    assert jelly <= 3 * substeps(Solid(200, -250, radius=radius))


def test_what_lies_sunken_has_no_speed():
    scene = Scene(walls=(0, 0, 200, 400), damping=0.99)
    scene.add(Fluid(block((0, 280), (200, 400), 8), spacing=8))
    plank = scene.add(Solid(100, 254, size=(70, 6), density=1.5))
    run(scene, 12)
    assert (plank.y, plank.vy) == pytest.approx((397, 0), abs=0.5)
