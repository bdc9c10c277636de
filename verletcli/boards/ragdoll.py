import math
from collections.abc import Iterator

import numpy as np
from numpy.typing import ArrayLike, NDArray

from verletcli.kit import (
    Board,
    Circle,
    Mesh,
    Paint,
    Polygon,
    Real,
    Scene,
    Shape,
    Stroke,
    Whole,
    curve,
    ground,
    mean,
    mix,
    normalised,
    normals,
    shade,
    shadows,
    unit_circle,
)

Floats = NDArray[np.float64]
Colour = tuple[int, int, int, int]


# Each joint: where it stands, from between the feet, and how thick the body is there.
JOINTS = {
    "head": (0, -176, 24), "neck": (0, -148, 13), "hip": (0, -90, 13),
    "left-elbow": (-30, -122, 6), "left-hand": (-44, -88, 6.5),
    "right-elbow": (34, -166, 6), "right-hand": (50, -199, 6.5),
    "left-knee": (-14, -49, 8), "left-foot": (-18, -7, 7),
    "right-knee": (16, -49, 8), "right-foot": (22, -7, 7),
}  # fmt: skip
NUMBER = {name: number for number, name in enumerate(JOINTS)}
SIDES = ("left", "right")
BONES = [("head", "neck"), ("neck", "hip")] + [
    pair
    for side in SIDES
    for pair in (
        ("neck", f"{side}-elbow"), (f"{side}-elbow", f"{side}-hand"),
        ("hip", f"{side}-knee"), (f"{side}-knee", f"{side}-foot"),
    )
]  # fmt: skip
BONE_BAND = (0.97, 1.0)
# The least distance between joints that share no bone: how far the body can fold.
SPACERS = [("head", "hip", 84), ("left-knee", "right-knee", 15), ("left-foot", "right-foot", 14)]
SPACERS += [
    spacer
    for side in SIDES
    for spacer in (
        ("neck", f"{side}-hand", 38), ("hip", f"{side}-foot", 52),
        ("neck", f"{side}-knee", 72), ("head", f"{side}-elbow", 27),
    )
]  # fmt: skip

FAR_SIDE = -0.16
# Outlines, with y down the body from the neck or the foot. Curls are x, y and radius.
JUMPER = curve(
    np.array([(0, -5), (14, -1), (19, 14), (19, 38), (16, 55), (0, 57), (-16, 55), (-19, 38),
              (-19, 14), (-14, -1)], dtype=np.float64), 40, closed=True,
)  # fmt: skip
STRIPES = [[(-19.3, y), (19.3, y), (19.3, y + 5), (-19.3, y + 5)] for y in (16, 26, 36)]
PATCH = [(1, 31), (14, 33), (12, 46), (-1, 44)]
SHOE = curve(
    np.array([(-7, -12), (5, -11), (8, -5), (16, -2), (17, 5), (4, 6), (-8, 5), (-8, -4)],
             dtype=np.float64), 24, closed=True,
)  # fmt: skip
CURLS = np.array([(-19, -5, 8), (-15, -16, 10), (-3, -22, 11), (10, -20, 10), (19, -9, 9)])
FRINGE = np.array([(-15, -11, 6.5), (-6, -15, 8), (6, -16, 8), (15, -11, 6)])
FACE = unit_circle(32) * (21, 21.5) + (0, 2)
SMILE = unit_circle(20)[1:10] * (10, 7) + (0, 10)
# The head's speeds at which the face starts to gasp and is fully startled, at a size of 1.
CALM, STARTLED = 90.0, 260.0


class Ragdoll(Board):
    """A jointed figure whose links keep within a band; drag any joint."""

    passes = Whole(8, 1, 100, "times that every link is relaxed in a step")
    gravity = Real(1000, 0, 4000, "downward pull, in pixels a second squared")
    damping = Real(0.992, 0.5, 1, "share of its speed that a body keeps each 1/60 s")

    colours = {
        "shirt": Paint(("#f7705f", "#e5533f"), "the jumper, the soles and the nose"),
        "trousers": Paint(("#5b93d6", "#35619e"), "the trousers"),
        "skin": Paint(("#f0c9a0", "#dfa877"), "the face, neck and arms"),
        "hair": Paint(("#a5622f", "#4a2f27"), "the hair, eyes and mouth"),
        "shoes": Paint(("#f4ecdc", "#232838"), "the shoes"),
    }

    def build(self) -> None:
        self.size = u = min(self.height / 330, self.width / 330)
        self.floor = self.height - 42 * self.unit
        x = self.width / 2 - 70 * self.unit
        joints = np.array(list(JOINTS.values())) * u
        self.girth = joints[:, 2]
        scene = self.add(Scene(walls=(0, -self.height, self.width, self.floor)))
        places = joints[:, :2] + (x, self.floor)
        self.mesh = scene.add(Mesh(places, thickness=2 * self.girth, friction=0.8, give=0.006))
        self.mesh.passes = self.passes
        self.bones = self.mesh.link(*numbers(BONES), band=BONE_BAND)
        least = [spacer[2] * u for spacer in SPACERS]
        self.mesh.link(*numbers(SPACERS), length=least, band=(1, math.inf))
        swing, high = min(0.33 * self.width, 190 * u), max(0.1 * self.height, self.floor - 460 * u)
        self.demo = f"""
            move @right-foot
            repeat forever
              down
              move by {120 * u:.0f} {-50 * u:.0f} over 0.45s ease in-out
              move {self.width / 2 + 0.45 * swing:.0f} {high:.0f} over 0.75s ease in-out
              move {self.width / 2 - 0.3 * swing:.0f} {high:.0f} over 0.7s ease in-out
              up
              move by {25 * u:.0f} {20 * u:.0f} over 0.9s ease out
              reset over 1s
              move @right-foot over 0.2s ease out
            end
        """

    def step(self) -> None:
        self.mesh.passes = self.passes
        super().step()

    def handles(self) -> dict[str, Floats]:
        return dict(zip(JOINTS, self.mesh.points, strict=True))

    def stats(self) -> dict[str, float]:
        """The mean share by which bones are longer than their band allows."""
        ratio = self.bones.lengths(self.mesh.points.T) / self.bones.rest
        return {"stretch": mean(np.maximum(ratio - 1, 0))}

    def shapes(self) -> Iterator[Shape]:
        x, y = self.mesh.points.T
        middle, lift = (x.min() + x.max()) / 2, self.floor - y.max()
        yield from ground(self, self.floor)
        yield shadows(self, self.floor, middle, np.ptp(x) + 30 * self.size, lift)
        yield from self.arm("left", FAR_SIDE)
        yield from self.leg("left", FAR_SIDE)
        yield from self.leg("right", 0)
        yield from self.jumper()
        yield from self.arm("right", 0)
        yield from self.head()

    def joint(self, name: str) -> Floats:
        place: Floats = self.mesh.points[NUMBER[name]]
        return place

    def along(self, origin: Floats, down: Floats, outline: ArrayLike) -> Floats:
        """An outline that is drawn upright about (0, 0), turned so that its y runs along `down`."""
        # Plain floats, since a NumPy call costs more than the sums for one direction.
        x, y = down.tolist()
        scale = self.size / max(math.sqrt(x * x + y * y), 1e-9)
        x, y, points = x * scale, y * scale, np.asarray(outline, dtype=np.float64)
        placed: Floats = origin + points[..., :1] * (y, -x) + points[..., 1:] * (x, y)
        return placed

    def limb(self, places: list[Floats], radii: list[float], colour: Colour) -> Iterator[Shape]:
        """Rounded at each of `places`, and tapering from one to the next."""
        at, radius = np.array(places), np.array(radii)[:, None] * self.size
        side = normals(np.diff(at, axis=0))
        start, end = side * radius[:-1], side * radius[1:]
        corners = (at[:-1] + start, at[1:] + end, at[1:] - end, at[:-1] - start)
        yield Polygon(np.stack(corners, axis=1), colour)
        yield Circle(at, radius, colour)

    def arm(self, side: str, light: float) -> Iterator[Shape]:
        neck, elbow, hand = (self.joint(n) for n in ("neck", f"{side}-elbow", f"{side}-hand"))
        skin, wool = (shade(self.colour[name], light) for name in ("skin", "shirt"))
        shoulder, cuff = neck + (elbow - neck) * 0.3, hand + (elbow - hand) * 0.3
        thumb = self.along(hand, hand - elbow, (6 if side == "left" else -6, -3))
        yield from self.limb([cuff, hand, thumb], [4.5, 7, 2.8], skin)
        yield from self.limb([shoulder, elbow, cuff], [9.5, 7.5, 6.5], shade(wool, -0.08))
        band = self.along(cuff, hand - elbow, [(-4.5, 2), (4.5, 2)])
        yield Stroke(band, 6.5 * self.size, shade(wool, 0.75 + light))

    def leg(self, side: str, light: float) -> Iterator[Shape]:
        hip, knee, foot = (self.joint(n) for n in ("hip", f"{side}-knee", f"{side}-foot"))
        denim, shoe = (shade(self.colour[name], light) for name in ("trousers", "shoes"))
        down, outward = foot - knee, np.array((1 if side == "right" else -1, 1))
        yield Polygon(self.along(foot, down, SHOE * outward), shoe)
        sole = self.along(foot, down, np.array([(-7, 5), (16, 5)]) * outward)
        yield Stroke(sole, 4 * self.size, shade(self.colour["shirt"], light))
        ankle = foot - normalised(down) * 16 * self.size
        yield from self.limb([hip, knee, ankle], [12.5, 9, 7], denim)
        turn_up = self.along(ankle, down, [(-5, 4), (5, 4)])
        yield Stroke(turn_up, 7 * self.size, shade(denim, 0.45))

    def jumper(self) -> Iterator[Shape]:
        neck, hip, wool = self.joint("neck"), self.joint("hip"), self.colour["shirt"]
        yield Polygon(self.along(neck, hip - neck, JUMPER), wool)
        yield Polygon(self.along(neck, hip - neck, STRIPES), shade(wool, 0.75))
        yield Polygon(self.along(neck, hip - neck, PATCH), shade(self.colour["trousers"], 0.2))
        hem = self.along(neck, hip - neck, [(-14, 55), (14, 55)])
        yield Stroke(hem, 7 * self.size, shade(wool, -0.2))

    def head(self) -> Iterator[Shape]:
        head, neck, size = self.joint("head"), self.joint("neck"), self.size
        skin, hair = self.colour["skin"], self.colour["hair"]

        def on_face(outline: ArrayLike) -> Floats:
            return self.along(head, neck - head, outline)

        yield Stroke(on_face([(-7, 25), (7, 25)]), 9 * size, shade(self.colour["shirt"], -0.2))
        yield Circle(on_face(CURLS[:, :2]), CURLS[:, 2] * size, hair)
        yield Circle(on_face([(-21, 4), (21, 4)]), 4.5 * size, shade(skin, -0.1))
        yield Polygon(on_face(FACE), skin)
        yield Circle(on_face(FRINGE[:, :2]), FRINGE[:, 2] * size, hair)
        yield Circle(
            on_face([(-15, 9), (15.5, 9)]), 3.4 * size, mix(skin, self.colour["shirt"], 0.4)
        )
        # Button eyes, a felt nose and a sewn smile say that it is a toy.
        eyes, dark = np.array([[(-8.0, 1.0)], [(8.0, 1.0)]]), shade(hair, -0.7)
        fright = self.fright()
        if fright:
            yield Circle(on_face(eyes), (4.5 + 2.5 * fright) * size, shade(skin, 1))
        yield Circle(on_face(eyes), 3.9 * size, dark)
        yield Circle(on_face(eyes - (1.1, 1.3)), 1.2 * size, shade(skin, 1))
        yield Polygon(on_face([(0, 4.5), (3.6, 10.5), (-3.6, 10.5)]), self.colour["shirt"])
        if fright:
            yield Circle(on_face((0, 16.5)), (2.5 + 2 * fright) * size, dark)
        else:
            yield Stroke(on_face(SMILE), 1.4 * size, dark)

    def fright(self) -> float:
        """From 0 to 1, by how fast the head is moving."""
        vx, vy = self.mesh.velocities[NUMBER["head"]].tolist()
        speed = math.sqrt(vx * vx + vy * vy) / self.size
        return min(max((speed - CALM) / (STARTLED - CALM), 0.0), 1.0)


def numbers(links: list[tuple[str, str]] | list[tuple[str, str, int]]) -> list[list[int]]:
    return [[NUMBER[link[0]] for link in links], [NUMBER[link[1]] for link in links]]
