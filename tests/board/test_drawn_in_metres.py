"""A scene in metres looks just like the same scene in pixels."""

import random
from copy import deepcopy

import numpy as np
import pytest
from helpers import frame

from verletcli.kit import (
    Board,
    Camera,
    Circle,
    Fluid,
    Scene,
    Solid,
    Water,
    block,
    chain,
    grid,
    placed,
    ring,
    solid_shapes,
)


class Maker:
    """Makes the same random parts in any unit. Its own numbers are pixels."""

    def __init__(self, seed, metre):
        self.dice, self.pixel = random.Random(seed), 1 / (metre or 1)
        self.scene = Scene(metre=metre, gravity=900 * self.pixel)

    def length(self, least, most):
        return self.dice.uniform(least, most) * self.pixel

    def place(self):
        return np.array((self.length(40, 600), self.length(40, 360)))

    def shapes(self):
        size = self.length(30, 90), self.length(4, 28)
        hole = np.array([(-6, -5), (7, -5), (0, 8)]) * self.pixel
        ball = Solid(self.length(10, 20), 0, radius=self.length(8, 16), colour="gold")
        return [
            {"radius": self.length(1, 8)},
            {"radius": self.length(8, 30)},
            {"size": size},
            {"size": size, "capsule": True},
            {"corners": hole * 3},
            {"corners": hole * 4, "holes": [hole]},
            {"radius": self.length(20, 40), "thickness": self.length(3, 15)},
            {"radius": self.length(20, 40), "thickness": self.length(3, 15), "arc": (0.3, 4)},
            {"parts": [Solid(0, 0, size=size), ball]},
        ]

    def solid(self, at=None, **options):
        at = self.place() if at is None else at
        return self.scene.add(Solid(*at, angle=self.dice.uniform(0, 6), **options))

    def ball(self, at=None):
        return self.solid(at, radius=self.length(12, 24))

    def solids(self):
        for kind in ({}, {"fixed": True}, {"sensor": True}, {"fixed": True, "belt": self.pixel}):
            for shape in self.shapes():
                self.solid(**shape, **kind)

    def crowd(self):
        for _ in range(300):
            self.solid(radius=self.length(1, 8))

    def joints(self):
        scene, travel = self.scene, (-self.length(5, 30), self.length(5, 30))
        scene.rod(self.ball(), self.place())
        scene.rope(self.ball(), self.ball()).length *= 1.2
        scene.spring(self.ball(), self.place(), stiffness=1)
        scene.hinge(self.ball(), self.ball(), at=self.place())
        scene.weld(self.ball(), self.ball())
        for limits in (None, travel):
            box = self.solid(**self.shapes()[2])
            scene.slider(box, (box.x, box.y), axis=(2, 1), limits=limits)
            scene.wheel(self.ball(), box, limits=limits)
        scene.pulley(self.ball(), self.ball(), over=(self.place(), self.place())).length *= 1.05
        driver, radius = self.ball(), self.length(10, 30)
        follower = self.solid((driver.x + driver.radius + radius, driver.y), radius=radius)
        scene.gear(driver, follower)
        scene.gear(self.ball(), self.ball())

    def meshes(self):
        corner, fabric = self.place(), {"thickness": self.length(2, 8)}
        self.scene.add(chain(self.place(), self.place(), 9, **fabric)).pin(0)
        self.scene.add(ring(self.place(), self.length(20, 50), 14, pressure=1, **fabric))
        self.scene.add(grid(corner, corner + self.length(40, 90), 5, 4, **fabric))
        self.scene.add(chain(self.place(), self.place(), 9))

    def liquids(self):
        corner, spacing = self.place() / 2, 6 * self.pixel
        self.scene.walls = (*(corner - spacing / 2), 620 * self.pixel, 390 * self.pixel)
        self.scene.add(Fluid(block(corner, corner + 87 * self.pixel, spacing), spacing=spacing))
        self.ball(corner + 90 * self.pixel)

    def water(self):
        level = self.length(200, 300)
        self.scene.add(Water(level))
        self.ball((self.length(100, 500), level - 40 * self.pixel)).vy = 400 * self.pixel
        self.scene.run_ahead(0.25)


def board_of(parts, seed, metre, zoom=None):
    class Made(Board):
        def build(self):
            maker = Maker(seed, metre)
            self.scene = self.add(maker.scene)
            getattr(maker, parts)()
            if zoom:
                self.add(Camera(zoom=zoom))

    return Made


def assert_alike(first, second):
    """Rounding may move an edge across one of a pixel's samples, here and there."""
    apart = np.abs(frame(first).astype(int) - frame(second)).max(axis=2)
    assert np.count_nonzero(apart > 2) < 30
    assert np.count_nonzero(frame(first) != frame(Scene())) > 2000


@pytest.mark.parametrize("parts", ["solids", "crowd", "joints", "meshes", "liquids", "water"])
@pytest.mark.parametrize(("seed", "metre", "zoom"), [(1, 50, None), (2, 730, 1.4), (3, 0.02, 0.8)])
def test_a_scene_looks_the_same_in_any_unit(parts, seed, metre, zoom):
    assert_alike(board_of(parts, seed, None, zoom), board_of(parts, seed, metre, zoom))


def test_a_board_draws_on_solids_in_pixels():
    def painted(metre):
        class Painted(board_of("solids", 4, metre)):
            def shapes(self):
                yield from solid_shapes(self.scene.solids, "tomato")
                for solid in self.scene.solids:
                    yield from placed(Circle((9, 0), 4, "white"), solid)
                    yield from placed(Circle((0, 9), 3, "lime"), solid.at(*solid.outline()[0]))

        return Painted

    assert_alike(painted(None), painted(50))


def test_shapes_are_placed_at_a_joints_fixed_end():
    scene = Scene(metre=50)
    rod = scene.rod(scene.add(Solid(3, 3, radius=0.2)), (2, 1))
    for joint in (rod, deepcopy(scene).joints[0]):
        (dot,) = placed(Circle((0, 0), 4, "red"), joint.b)
        assert tuple(dot[0]) == (100, 50)
