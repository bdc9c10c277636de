from collections.abc import Iterator
from itertools import product

import numpy as np

from verletcli.kit import (
    Board,
    Circle,
    Colour,
    Floats,
    Paint,
    Polygon,
    Real,
    Scene,
    Shape,
    Stroke,
    curve,
    ground,
    mean,
    mix,
    ring,
    shade,
    shadows,
)

POINTS = 32
# The rim's pull towards a round shape, a second squared.
FIRMNESS = 150.0
# Squeezed below this share of its area, it is eased back so that it cannot turn inside out.
LEAST_AREA = 0.45
# Bubbles inside: the rim point that each lies towards, how far towards it, and its radius.
BUBBLES = ((3, 0.55, 5.5), (5, 0.36, 3.0), (1, 0.42, 2.2), (12, 0.5, 3.6), (14, 0.62, 2.0))
FLAVOURS = ("#9a7bf7", "#ffb13b", "#2fd3a5", "#4db2ff")
# From one jelly to the next, and the two sizes of those at the sides, in radii of the middle one.
PITCH, SMALLER, LARGER = 2.6, 0.62, 0.78
GROUND = 44.0
# The floor starts this far behind the jellies, so that they stand on their shadows.
HORIZON = 9.0


class Jelly(Board):
    """A ring of links that any missing area pushes outward; press it or drag it."""

    pressure = Real(1, 0.2, 5, "how hard missing area pushes on the rim")
    gravity = Real(900, 0, 2000, "downward pull, in pixels a second squared")
    damping = Real(0.985, 0.5, 1, "share of its speed that a body keeps each 1/60 s")

    colours = {
        "jelly": Paint(("#ff5c93", "#ea5590"), "its body"),
        "gloss": Paint("#fff6f0", "the highlight, and the tint of the outline"),
    }

    def build(self) -> None:
        self.floor = self.height - GROUND * self.unit
        self.reach = radius = min(0.26 * self.height, 0.31 * self.width)
        x, y = self.width / 2, self.floor - radius
        scene = self.add(Scene(walls=(0, 0, self.width, self.floor)))
        main = Blob(scene, x, y, radius, self.colour["jelly"])
        self.blobs = [main, *self.neighbours(scene, x, radius)]
        self.mesh = main.mesh
        self.demo = self.demo_script(x, y, radius)

    def neighbours(self, scene: Scene, middle: float, radius: float) -> Iterator["Blob"]:
        """A wide field has room for smaller ones on each side."""
        each_side = int(middle / radius / PITCH - 0.35)
        places = product(range(1, each_side + 1), (-1, 1))
        for number, (place, way) in enumerate(places, start=1):
            small = radius * (SMALLER if (place + (way > 0)) % 2 else LARGER)
            fruit = mix(self.colour["jelly"], FLAVOURS[number % len(FLAVOURS)], 0.9)
            x = middle + way * place * PITCH * radius
            yield Blob(scene, x, self.floor - small, small, fruit)

    def demo_script(self, x: float, y: float, radius: float) -> str:
        """Lifts and drops the jelly that is at (`x`, `y`), and then squashes it."""
        swing = min(0.42 * self.width - radius, 3.4 * radius)
        high = max(0.1 * self.height, y - 3.3 * radius)
        # A long lift is spread over both moves, or the jelly would overtake the pointer and fold.
        halfway = high + 0.5 * max(y - high - 2.1 * min(radius, 104), 0)
        squash = f"""
              move @top over 0.5s ease in-out
              down
              move {x:.0f} {y - 0.9 * radius:.0f} over 0.7s ease in-out
              move by 0 {0.65 * radius:.0f} over 0.35s ease in-out
              wait 0.1s
              up
              move by 0 {-0.75 * radius:.0f} over 0.25s ease out"""
        # Those that it has knocked aside can only be put back by rewinding.
        ending = squash.lstrip() if len(self.blobs) == 1 else "reset over 1.9s"
        return f"""
            move @top
            repeat forever
              down
              move {x - 0.85 * swing:.0f} {halfway:.0f} over 0.6s ease in-out
              move {x - 0.3 * swing:.0f} {high:.0f} over 0.45s ease in-out
              up
              move by {0.5 * radius:.0f} 0 over 0.65s ease out
              {ending}
              move @top over 0.4s ease in-out
            end
        """

    def step(self) -> None:
        for blob in self.blobs:
            blob.mesh.pressure = self.pressure
            blob.mesh.push = blob.towards_round() * FIRMNESS
        super().step()
        for blob in self.blobs:
            blob.unfold()

    def handles(self) -> dict[str, Floats]:
        right, bottom, left, top = self.mesh.points[:: POINTS // 4]
        centre = self.blobs[0].centroid()
        return {"top": top, "left": left, "right": right, "bottom": bottom, "centre": centre}

    def stats(self) -> dict[str, float]:
        return {"area_ratio": self.blobs[0].area_ratio()}

    def shapes(self) -> Iterator[Shape]:
        horizon = self.floor - HORIZON * self.unit
        yield from ground(self, horizon)
        for blob in self.blobs:
            centre, rim = blob.centroid(), curve(blob.mesh.points, POINTS * 2, closed=True)
            lift = self.floor - rim[:, 1].max()
            yield shadows(self, horizon, centre[0], np.ptp(rim[:, 0]) * 1.05, lift)
            yield from blob.flesh(centre, rim - centre)
            yield from blob.gloss(centre, rim - centre, self.colour["gloss"])
            outline = mix(blob.fruit, self.colour["gloss"], 0.45)
            yield Stroke(rim, 3 * self.unit, outline, closed=True)


class Blob:
    """One jelly: a ring that remembers its round shape, and how it is drawn."""

    def __init__(self, scene: Scene, x: float, y: float, radius: float, fruit: Colour) -> None:
        self.radius, self.fruit = radius, fruit
        self.mesh = scene.add(
            ring((x, y), radius, POINTS, passes=2, give=0.02, thickness=3, friction=0.6)
        )
        numbers = np.arange(POINTS)
        self.mesh.link(numbers, (numbers + 2) % POINTS, stiffness=0.5)
        self.round = self.mesh.points - (x, y)
        self.full_area = self.mesh.area

    def unfold(self) -> None:
        while self.area_ratio() < LEAST_AREA or (not self.mesh.held and self.is_folded()):
            self.mesh.points = self.mesh.points + self.towards_round() * 0.2
            self.mesh.velocities *= 0.8

    def is_folded(self) -> bool:
        """Whether the rim doubles back anywhere. Pressure would hold such a loop for good."""
        x, y = (self.mesh.points - self.centroid()).T
        return bool((x * np.roll(y, -1) < y * np.roll(x, -1)).any())

    def towards_round(self) -> Floats:
        return self.round + self.centroid() - self.mesh.points

    def centroid(self) -> Floats:
        return np.array([mean(axis) for axis in self.mesh.points.T])

    def area_ratio(self) -> float:
        return self.mesh.area / self.full_area

    def flesh(self, centre: Floats, arms: Floats) -> Iterator[Shape]:
        """Draws its body. Light enters at the top left and glows through to the far side."""
        fruit, u = self.fruit, self.radius / 90
        yield Polygon(centre + arms, shade(fruit, -0.26))
        yield Polygon(centre + arms * 0.94 - (2 * u, 3.5 * u), fruit)
        yield Polygon(centre + crescent(arms[2:23], 0.82, 0.16), shade(fruit, 0.095))
        towards, share, radius = np.array(BUBBLES).T
        bubbles = centre + arms[towards.astype(int) * 2] * share[:, None]
        yield Circle(bubbles, radius * u, shade(fruit, 0.36))

    def gloss(self, centre: Floats, arms: Floats, colour: Colour) -> Iterator[Shape]:
        yield Polygon(centre + crescent(arms[34:45], 0.8, 0.15), colour)
        yield Circle(centre + arms[47] * 0.75, 0.047 * self.radius, colour)


def crescent(arms: Floats, edge: float, depth: float) -> Floats:
    """Returns an outline along `arms` at the share `edge`, whose way back bows to the centre."""
    along = np.arange(len(arms)) / (len(arms) - 1)
    inner = arms * (edge - depth * 2 * np.sqrt(along * (1 - along)))[:, None]
    return np.concatenate((arms * edge, inner[::-1]))
