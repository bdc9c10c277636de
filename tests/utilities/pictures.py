"""Seeded jumbles of shapes, which reach past the frame. Given a count, it draws that many."""

import sys

import numpy as np

from verletcli.drawing.raster import Canvas
from verletcli.drawing.shapes import Pool
from verletcli.kit import Circle, Line, Liquid, Polygon, Sheet, Stroke


def jumble(seed):
    random = np.random.default_rng(seed)

    def places(*shape):
        points = random.uniform(-20, 120, (*shape, 2))
        kind = random.random(points.shape)
        return np.select((kind < 0.03, kind < 0.3), (points * 1e6, points.round()), points)

    def colours(count):
        channels = random.integers(0, 256, (count, 4), dtype=np.uint8)
        channels[::3, 3] = 255
        return channels

    def colour():
        return tuple(random.permutation(colours(3))[0].tolist())

    def sizes(count):
        return np.square(random.uniform(0, 4, count)) - 0.1

    shapes = [
        Circle(places(30), sizes(30), colours(30)),
        Line(places(12), places(12), sizes(12), colours(12), round_ends=bool(seed % 2)),
        *(Stroke(places(count), sizes(1)[0], colour(), count > 5) for count in (0, 1, 2, 5, 9)),
        *(Polygon(places(2, sides), colours(2)) for sides in (1, 2, 3, 7)),
        Sheet(places(3, 4), colours(6).reshape(2, 3, 4), random.uniform(-1, 1, (3, 4))),
        Liquid(places(40), random.uniform(1, 30), colour(), colour(), colour()),
    ]
    paints, rims = ([colour() for _ in range(3)] for _ in range(2))
    ring = places(4)
    edges = np.stack((ring, np.roll(ring, -1, axis=0)), axis=1)
    shapes.append(Pool(places(90), random.uniform(1, 14), (50, 30, 10), paints, rims, [], edges))
    return [shapes[index] for index in random.permutation(len(shapes))]


if __name__ == "__main__":
    for seed in range(int(sys.argv[1])):
        Canvas((100, 100), (1 + seed % 300, 200), (0, 0, 0, 255)).draw(jumble(seed))
